"""Fits each card's text, down to the theme's smallest size, and gives the picture what is left."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pipeline.errors import Message, RetirageError
from pipeline.model.document import Card, Deck
from pipeline.render.faces.fields import ROW, Fields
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
    """A page to each face, even one that is left with a `failure`."""
    ranges = {
        name: (max(smallest, largest * frame.scale**0.7), smallest)
        for name, (largest, smallest) in {
            "text": theme.settings.card_text,
            "title": theme.settings.card_title,
            "number": (11.5, 4.5),
            "footer": (6.5, 4.5),
            "left": (11.5, 4.5),
            "above": (9, 5.5),
            "below": (9, 5.5),
        }.items()
    }

    def lay_out(tried: list[Face], is_measuring: bool = False) -> tuple["LaidOut", list[dict[str, "Fit"]]]:
        layout = theme.lay_out("cards.html.j2", faces=tried, deck=deck, frame=frame, measuring=is_measuring)
        fits = list(layout.fits())
        if len(fits) != len(tried) or not all("text" in fit and fit.keys() <= ranges.keys() for fit in fits):
            raise RetirageError.of("theme-unfittable", names=", ".join(ranges))
        return layout, fits

    for face in faces:
        face.sizes = {name: _rounded(largest) for name, (largest, _) in ranges.items()}
    for face, fits in zip(faces, lay_out(faces, is_measuring=True)[1], strict=True):
        _share_the_body(face, fits["text"].height, ranges["text"], frame)
        _shrink(face, {name: fit for name, fit in fits.items() if name != "text"}, ranges, frame)
    pages: dict[int, tuple[LaidOut, int]] = {}
    unfitted = faces
    while unfitted:
        tried, unfitted = unfitted, []
        layout, all_fits = lay_out(tried)
        for index, (face, fits) in enumerate(zip(tried, all_fits, strict=True)):
            pages[id(face)] = layout, index
            if stuck := _shrink(face, fits, ranges, frame):
                face.failure = Message.of("too-long", what=Message(f"face-{stuck}"), points=ranges[stuck][1])
                face.excess = fits[stuck].height_share if stuck == "text" and fits[stuck].width_share <= 1 else 0
            elif any(fit.overflows for fit in fits.values()):
                unfitted.append(face)
    return layout.with_pages([pages[id(face)] for face in faces])


def _share_the_body(face: Face, measured: float, limits: tuple[float, float], frame: Frame) -> None:
    largest, smallest = face.sizes["text"], limits[1]
    body = frame.foot - frame.body
    usable = frame.stamp - frame.body - (_PADDING + face.fields.rows * ROW) * frame.scale
    if not face.card.sections:
        face.room = round(frame.stamp - frame.body - 1, 1)
        return

    def size_leaving(share: float) -> float:
        return min(largest, _rounded(largest * ((usable - share * body) / max(1, measured)) ** (1 / _GROWTH)))

    comfortable = largest - _COMFORT * (largest - smallest)
    size = size_leaving(_ILLUSTRATION if face.picture else _ORNAMENT)
    if size < comfortable:
        size = min(comfortable, size_leaving(_ORNAMENT if face.picture else 0))
    size = size * _ENLARGED if measured < _BRIEF * body else size
    size = face.sizes["text"] = max(smallest, _rounded(size))
    # Some slack, since the height at this size is only an estimate.
    spare = usable - measured * (size / largest) ** _GROWTH * (1.02 if size == largest else 1.07) - frame.scale
    most = _MOST_PICTURE * body
    if face.picture and face.card.fit == "card":
        most = body
    elif face.picture:
        most = min(0.75 * body, max(0.5 * body, 1.05 * (frame.width - 2 * frame.safe) / face.picture.shape))
    face.room = round(min(spare, most), 1) if spare >= _LEAST_PICTURE * body else 0


def _shrink(face: Face, fits: dict[str, "Fit"], ranges: dict[str, tuple[float, float]], frame: Frame) -> str | None:
    """Makes room for what overflows. Names the part for which no more can be made."""
    for name, fit in fits.items():
        if not fit.overflows:
            continue
        size, smallest = face.sizes[name], ranges[name][1]
        if name == "text" and face.room and fit.width_share <= 1:
            room = round(face.room - fit.height * (1 - 1 / fit.height_share) - 0.5, 1)
            room = room if room >= _LEAST_PICTURE * (frame.foot - frame.body) else 0
            if room or not face.picture or size <= smallest:
                face.room = room
                continue
        if size <= smallest:
            return name
        # A title keeps its number of lines, so its height goes as its size.
        factor = max(
            fit.width_share,
            min(fit.height_share, 1.5) ** (1 / _GROWTH) if name == "text" else min(fit.height_share, 1.15),
        )
        face.sizes[name] = max(smallest, min(size - _SIZE_STEP, _rounded(size / factor)))
    return None


def _rounded(size: float) -> float:
    return math.floor(size / _SIZE_STEP) * _SIZE_STEP
