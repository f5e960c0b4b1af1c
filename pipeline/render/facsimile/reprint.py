"""One card, or one page of a sheet, from its scan to its PDF page."""

import datetime
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import cv2
import msgspec
import numpy as np
from PIL import Image, ImageOps

from pipeline.config.sizes import Size
from pipeline.errors import Message
from pipeline.language import load_language
from pipeline.model.document import Card, Sheet
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.geometry import Array, corners, mapped
from pipeline.model.naming import Area
from pipeline.model.reading import Origin, PrintedText
from pipeline.model.wording import wording_of
from pipeline.render.facsimile.assets import Assets
from pipeline.render.facsimile.changes import Change, corrected_words
from pipeline.render.facsimile.checking import ReadBack, misread_words, unseen_words
from pipeline.render.facsimile.cleaning import corner_radius, evenly_lit, without_surroundings
from pipeline.render.facsimile.groups import NoRoomError
from pipeline.render.facsimile.icons import Icons
from pipeline.render.facsimile.margins import Edge, date_mark
from pipeline.render.facsimile.pages import Pages
from pipeline.render.facsimile.painting import Painted, PlacedWord
from pipeline.render.facsimile.repaint import Repainter
from pipeline.render.facsimile.room import up_to_its_frame
from pipeline.render.facsimile.sizing import pixels_per_mm
from pipeline.render.facsimile.sprite import paint
from pipeline.render.facsimile.strokes import grown
from pipeline.render.facsimile.type.setting import MissingLettersError
from pipeline.render.facsimile.type.stock import Stock
from pipeline.render.html import cropping

# Pixels of a repainted stroke's surroundings that are laid over a drawing, so that no edge of the old one peeps out.
_PATCH_MARGIN = 2


class Outcome(msgspec.Struct):
    page: int
    failure: Message | None = None
    missing: str = ""
    # Each repainted area, in millimetres from the page's top left corner.
    areas: list[tuple[float, float, float, float]] = []
    doubts: list[Doubt] = []


class Plan(msgspec.Struct):
    """All that a page depends on, but for the deck's type."""

    origin: Origin
    digests: list[str]
    changes: list[Change]
    areas: list[Area]
    revised: datetime.date | None
    picture: str | None
    trim: Size
    bleed: float
    to_page: list[float]
    # Where the owner's mark goes.
    edge: Edge | None

    @property
    def is_repainted(self) -> bool:
        return any(change.differs for change in self.changes)

    def area(self, part: str) -> Area:
        """What the [[area]] entries say of a text. Later ones add to earlier ones."""
        own = [area for area in self.areas if area.part in (None, part)]
        return Area(**{key: value for area in own for key, value in msgspec.structs.asdict(area).items() if value})


def changes_of(owner: Card | Sheet, origin: Origin, is_first: bool = True) -> list[Change]:
    """What is to be repainted on a scan. A sheet's first page answers for the parts that are on none."""
    wording = wording_of(owner)
    labels = {section.role: section.label or "" for section in owner.sections} if isinstance(owner, Card) else {}
    elsewhere = {part for page in owner.pages for part in page.shown} if isinstance(owner, Sheet) else set()
    parts = {
        part: "" for part in wording if part in origin.shown or (is_first and part not in elsewhere)
    } | origin.shown
    return [
        Change(part, origin.shown.get(part, ""), wording.get(part, ""), labels.get(part, ""), origin.foreign.get(part))
        for part in parts
    ]


@contextmanager
def _repeatably() -> Iterator[None]:
    """Turns off Intel's routines in this thread. Their rounding depends on where an array lies in memory."""
    was_on = cv2.ipp.useIPP()
    cv2.ipp.setUseIPP(False)
    try:
        yield
    finally:
        cv2.ipp.setUseIPP(was_on)


@dataclass
class Reprinter:
    assets: Assets
    stock: Stock
    read: ReadBack

    @_repeatably()
    def add(self, pages: Pages, owner: Card | Sheet, plan: Plan) -> Outcome:
        origin, to_page, outcome = plan.origin, np.reshape(plan.to_page, (3, 3)), Outcome(pages.count)
        scan, scale = self.assets.picture(origin), pixels_per_mm(to_page)
        picture, done = self._repainted(owner, plan, scale, outcome)
        texts = [text for text in origin.texts if not any(text in each.texts for each in done)]
        outlines = [np.array(line.polygon) for text in texts for line in text.lines]
        outlines += [outline for each in done for outline in each.outlines]
        if plan.picture and isinstance(owner, Card):
            picture = self._with_picture(picture, owner, plan.picture, outlines, outcome)
        page = pages.add(Size(*np.add(plan.trim, 2 * plan.bleed).tolist()), to_page)
        if origin.drawing and self.assets.pictures.find(origin.drawing.pdf):
            cleaned, radius = (
                (without_surroundings(scan, scale, False), corner_radius(scan, scale)) if plan.bleed else (None, 0)
            )
            page.drawing(origin.drawing, self.assets.path(origin.drawing.pdf).read_bytes(), scan, cleaned, radius)
            if picture is not scan and (is_changed := (picture != scan).any(axis=2)).any():
                layers, to_scan = _patch(picture, grown(is_changed, _PATCH_MARGIN))
                page.overlay(layers, to_page @ to_scan)
        else:
            picture = evenly_lit(picture) if origin.is_photo else picture
            picture = without_surroundings(picture, scale, origin.is_photo) if plan.bleed else picture
            page.scan(picture, bool(plan.bleed))
        if plan.revised:
            phrases, to_trim = (
                self.assets.theme.phrases,
                np.array([[1, 0, -plan.bleed], [0, 1, -plan.bleed], [0, 0, 1]]),
            )
            text = phrases["revised"] + plan.revised.strftime(phrases["date"])
            layers, place = date_mark(text, picture, to_trim @ to_page, outlines, plan.trim, plan.edge)
            page.overlay(layers, place := np.linalg.inv(to_trim) @ place)
            foot = mapped(corners((0, 0, *layers.shape[1::-1]))[[3, 2]], np.linalg.inv(to_page) @ place).tolist()
            done.append(Painted([], words=[PlacedWord(text, foot[0], foot[1], scale)]))
        page.searchable(words_to_search(texts, done, plan.changes))
        return outcome

    def _repainted(
        self, owner: Card | Sheet, plan: Plan, scale: float, outcome: Outcome
    ) -> tuple[Array, list[Painted]]:
        """The scan with its changes painted, or as it is if that cannot be done."""
        if not plan.is_repainted:
            return self.assets.picture(plan.origin), []
        icons = Icons(self.assets.document, self.assets.icon)
        fonts, spaces = self.assets.fonts, load_language(self.assets.document.lang).space_before
        painter = Repainter(owner, plan.origin, plan.changes, self.stock, icons, plan.area, fonts, scale, spaces)
        try:
            picture = painter.repainted()
        except NoRoomError as error:
            outcome.failure = error.args[0]
        except MissingLettersError as error:
            outcome.missing = "".join(sorted(error.args[0]))
        else:
            for each in painter.done:
                outcome.areas.append(_on_the_page(each.touched, plan))
                misread = filter(None, (misread_words(check, self.read) for check in each.checks))
                outcome.doubts += [Doubt(words, Reason.REPAINT_UNSURE, []) for words in misread]
            unseen = filter(None, (unseen_words(change, plan.origin) for change in plan.changes))
            outcome.doubts += [Doubt(words, Reason.REPAINT_UNSURE, []) for words in unseen]
            return picture, painter.done
        return self.assets.picture(plan.origin), []

    def _with_picture(self, scan: Array, card: Card, name: str, outlines: list[Array], outcome: Outcome) -> Array:
        """Lays a new picture in the place of the card's own, but for the words that stand on it."""
        if not (box := card.scan and card.scan.illustration):
            outcome.failure = outcome.failure or Message.of("no-art-to-replace", name=name)
            return scan
        left, top, right, bottom = up_to_its_frame(scan, box)
        whole, size = (
            Image.fromarray(self.assets.layers(name, Message.of("card", card=card.id))),
            (right - left, bottom - top),
        )
        subject = cropping.around(card.focus) or cropping.subject_of(whole)
        centering = cropping.shares(whole.width / whole.height, size[0] / size[1], subject)
        fitted = ImageOps.pad(whole, size) if card.fit == "whole" else ImageOps.fit(whole, size, centering=centering)
        layers = np.asarray(Image.alpha_composite(Image.new("RGBA", fitted.size, "white"), fitted), np.float32).copy()
        layers[..., 3] = 1
        for outline in outlines:
            cv2.fillConvexPoly(layers, np.round(outline - (left, top)).astype(np.int32), (0, 0, 0, 0))
        picture = scan.copy()
        paint(picture, np.s_[top:bottom, left:right], layers[: len(scan) - top, : scan.shape[1] - left])
        return picture


def _on_the_page(box: tuple[int, ...], plan: Plan) -> tuple[float, float, float, float]:
    points = mapped(corners(box), np.reshape(plan.to_page, (3, 3)))
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    return left, top, right, bottom


def _patch(picture: Array, mask: Array) -> tuple[Array, Array]:
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    window = np.s_[top : top + height, left : left + width]
    # Viewers blend in what lies just outside the mask; the rest is left out.
    colours = np.where(grown(mask[window], _PATCH_MARGIN)[..., None], picture[window], 255)
    return np.dstack([colours, mask[window] * 255]).astype(np.uint8), np.array([[1, 0, left], [0, 1, top], [0, 0, 1]])


def words_to_search(texts: list[PrintedText], done: list[Painted], changes: list[Change]) -> list[PlacedWord]:
    """The corrected words to lay over the scan, block by block from the top."""
    blocks = [each.words for each in done]
    for change in changes:
        printed = [
            (line, word)
            for t in texts
            if t.part == change.part and not t.is_twin
            for line in t.lines
            for word in line.words
        ]
        corrected = corrected_words([word.text for _, word in printed], change.shown, change.label)
        blocks.append([])
        for (line, word), text in zip(printed, corrected, strict=True):
            start, run = np.array(line.baseline[0], float), np.subtract(line.baseline[1], line.baseline[0])
            run = run / np.hypot(*run) if run.any() else np.array([1, 0])
            reach = (corners(word.box) - start) @ run
            first, last = (tuple(start + run * length) for length in (reach.min(), reach.max()))
            blocks[-1] += [PlacedWord(text, first, last, line.size)] if text else []
    return [word for block in sorted(filter(None, blocks), key=lambda block: block[0].start[1]) for word in block]
