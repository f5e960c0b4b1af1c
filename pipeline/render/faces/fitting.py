"""Fits each card's text, down to the theme's smallest size, and gives the picture what is left."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from pipeline.errors import Message, RetirageError
from pipeline.model.document import Card, Deck
from pipeline.render.faces.fields import ROW, Fields
from pipeline.render.faces.forecast import text_height, title_size
from pipeline.render.faces.frame import Frame, Look
from pipeline.render.html.pictures import Picture
from pipeline.render.html.theme import Theme

if TYPE_CHECKING:
    from pipeline.render.html.engine import Fit, LaidOut

_SIZE_STEP = 0.25
# A text's height grows about as this power of its type size.
_GROWTH = 1.75
# Shares of the body that the picture may take.
_LEAST_PICTURE, _ORNAMENT, _ILLUSTRATION, _MOST_PICTURE = 0.13, 0.24, 0.4, 0.64
# Type shrinks this far down its range to make room for a mere ornament.
_COMFORT = 0.6
_PADDING = 1.7
# A line or two are set this much larger, so as not to look lost.
_BRIEF, _ENLARGED = 0.1, 1.25
# A text is given this much more than its forecast height. One that is out by this share and a line is set again.
_SLACK, _FAR_OUT, _A_LINE = 1.03, 0.12, 4
# In points, largest then smallest: the type of a corner's badge, of the footer, and of a row of fields.
_BADGE_SIZES, _FOOTER_SIZES, _ROW_SIZES = (11.5, 4.5), (6.5, 4.5), (9, 5.5)
# The largest type grows as this power of the card's scale.
_TYPE_SCALING = 0.7
# A picture may be this many times as high as it would be at full width, within these shares of the body.
_PICTURE_SLACK, _LOWEST_CAP, _HIGHEST_CAP = 1.05, 0.5, 0.75
# As shares of the box's height: the most overflow that one round makes up for, in the rules and in other parts.
_MOST_TEXT_OVERFLOW, _MOST_OTHER_OVERFLOW = 1.5, 1.15
# In millimetres: what a picture gives up beyond the text's overflow.
_EXTRA_ROOM = 0.5

# A text's height in millimetres, for a type size in points.
_Height = Callable[[float], float]


class DoesNotFitError(RetirageError):
    """The cards can still be had as a draft."""


@dataclass
class Face:
    """What the card template is given for each card."""

    card: Card
    look: Look
    picture: Picture | None
    # Type sizes in points, and the height of the picture area in millimetres.
    sizes: dict[str, float] = field(default_factory=dict)
    room: float = 0
    # What still does not fit at its smallest size; and, if that is the rules, how many faces they would fill.
    failure: Message | None = None
    excess: float = 0

    @property
    def fields(self) -> Fields:
        return Fields.of(self.card)


def fit_faces(faces: list[Face], deck: Deck, frame: Frame, theme: Theme) -> "LaidOut":
    """Fits each face's text and lays out a page for each, even for one that is left with a `failure`."""
    ranges = {
        name: (max(smallest, largest * frame.scale**_TYPE_SCALING), smallest)
        for name, (largest, smallest) in {
            "text": theme.settings.card_text,
            "title": theme.settings.card_title,
            "number": _BADGE_SIZES,
            "footer": _FOOTER_SIZES,
            "left": _BADGE_SIZES,
            "above": _ROW_SIZES,
            "below": _ROW_SIZES,
        }.items()
    }

    def lay_out(tried: list[Face]) -> tuple["LaidOut", list[dict[str, "Fit"]]]:
        # Users' copies of the template may still ask for `measuring`.
        layout = theme.lay_out("cards.html.j2", faces=tried, deck=deck, frame=frame, measuring=False)
        fits = list(layout.fits())
        if len(fits) != len(tried) or not all("text" in fit and fit.keys() <= ranges.keys() for fit in fits):
            raise RetirageError.of("theme-unfittable", names=", ".join(ranges))
        return layout, fits

    in_text, in_titles = theme.letter_widths
    forecasts = {id(face): partial(text_height, face.card, in_text, frame) for face in faces}
    for face in faces:
        face.sizes = {name: _rounded(largest) for name, (largest, _) in ranges.items()}
        foretold = max(ranges["title"][1], _rounded(title_size(face.card, in_titles, frame)))
        face.sizes["title"] = min(face.sizes["title"], foretold)
        _share_the_body(face, forecasts[id(face)], ranges["text"], frame)
    pages: dict[int, tuple[LaidOut, int]] = {}
    unfitted = faces
    while unfitted:
        tried, unfitted = unfitted, []
        layout, all_fits = lay_out(tried)
        for index, (face, fits) in enumerate(zip(tried, all_fits, strict=True)):
            pages[id(face)] = layout, index
            if (forecast := forecasts.pop(id(face), None)) and (mended := _mended(forecast, face, fits["text"])):
                _share_the_body(face, mended, ranges["text"], frame)
                unfitted.append(face)
            elif stuck := _shrink(face, fits, ranges, frame):
                face.failure = Message.of("too-long", what=Message(f"face-{stuck}"), points=ranges[stuck][1])
                face.excess = fits[stuck].height_share if stuck == "text" and fits[stuck].width_share <= 1 else 0
            elif any(fit.overflows for fit in fits.values()):
                unfitted.append(face)
    return layout.with_pages([pages[id(face)] for face in faces])


def _mended(forecast: _Height, face: Face, fit: "Fit") -> _Height | None:
    """A better forecast, if that one was far out, as it is where a theme sets its text in a way of its own."""
    expected = forecast(face.sizes["text"])
    if abs(fit.height - expected) <= _FAR_OUT * expected + _A_LINE or not expected:
        return None
    return lambda size: forecast(size) * fit.height / expected


def _share_the_body(face: Face, height_at: _Height, limits: tuple[float, float], frame: Frame) -> None:
    largest, smallest = _rounded(limits[0]), limits[1]
    body = frame.foot - frame.body
    usable = frame.stamp - frame.body - (_PADDING + face.fields.rows * ROW) * frame.scale
    if not face.card.sections:
        face.room = round(frame.stamp - frame.body - 1, 1)
        return

    def spare_at(size: float) -> float:
        return usable - height_at(size) * _SLACK - frame.scale

    def size_leaving(share: float) -> float:
        size = largest
        while size > smallest and spare_at(size) < share * body:
            size -= _SIZE_STEP
        return size

    comfortable = largest - _COMFORT * (largest - smallest)
    size = size_leaving(_ILLUSTRATION if face.picture else _ORNAMENT)
    if size < comfortable:
        size = min(comfortable, size_leaving(_ORNAMENT if face.picture else 0))
    size = size * _ENLARGED if height_at(largest) < _BRIEF * body else size
    size = face.sizes["text"] = max(smallest, _rounded(size))
    most = _MOST_PICTURE * body
    if face.picture and face.card.fit == "card":
        most = body
    elif face.picture:
        at_full_width = _PICTURE_SLACK * (frame.width - 2 * frame.safe) / face.picture.shape
        most = min(_HIGHEST_CAP * body, max(_LOWEST_CAP * body, at_full_width))
    # In whole millimetres, so that cards share their drawings.
    spare = spare_at(size)
    face.room = min(round(most, 1), math.floor(spare)) if spare >= _LEAST_PICTURE * body else 0


def _shrink(face: Face, fits: dict[str, "Fit"], ranges: dict[str, tuple[float, float]], frame: Frame) -> str | None:
    """Makes room for what overflows. Names the part for which no more can be made."""
    for name, fit in fits.items():
        if not fit.overflows:
            continue
        size, smallest = face.sizes[name], ranges[name][1]
        if name == "text" and face.room and fit.width_share <= 1:
            room = round(face.room - fit.height * (1 - 1 / fit.height_share) - _EXTRA_ROOM, 1)
            room = room if room >= _LEAST_PICTURE * (frame.foot - frame.body) else 0
            if room or not face.picture or size <= smallest:
                face.room = room
                continue
        if size <= smallest:
            return name
        # A title keeps its number of lines, so its height goes as its size.
        factor = max(
            fit.width_share,
            min(fit.height_share, _MOST_TEXT_OVERFLOW) ** (1 / _GROWTH)
            if name == "text"
            else min(fit.height_share, _MOST_OTHER_OVERFLOW),
        )
        face.sizes[name] = max(smallest, min(size - _SIZE_STEP, _rounded(size / factor)))
    return None


def _rounded(size: float) -> float:
    return math.floor(size / _SIZE_STEP) * _SIZE_STEP
