"""One page, from pixels to the phrases of each card or of the whole sheet."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np
from msgspec.structs import replace

from pipeline.model.boxes import centre, holds
from pipeline.model.corrections import Settings
from pipeline.model.geometry import Array, View, bounds, corners, grey, hex_colour, mapped, quad_size
from pipeline.model.png import png
from pipeline.model.reading import Box, Word
from pipeline.ocr.scan.cards import cardfinder
from pipeline.ocr.scan.finding import SMALL_PICTURE, CardSearch
from pipeline.ocr.scan.lines.linecut import LineCut
from pipeline.ocr.scan.lines.panels import Panels
from pipeline.ocr.scan.lines.phrase import Phrase
from pipeline.ocr.scan.lines.quads import clipped, moved, upright_options
from pipeline.ocr.scan.lines.reader import Reader
from pipeline.ocr.scan.load import straighten
from pipeline.ocr.scan.load.crosscheck import borne_out
from pipeline.ocr.scan.load.files import Page
from pipeline.ocr.scan.load.merge_layer import from_layer, words_in
from pipeline.ocr.scan.overlay import overlay
from pipeline.ocr.scan.records import GLANCE, CardScan, Cut, PageGrid, PageScan
from pipeline.ocr.scan.tables.cutting import cut_sheet
from pipeline.ocr.scan.tables.ink import capital_height
from pipeline.storage.cache import Cache

# Longer sides in pixels: at which the detector looks at a page, a card and a sheet, and at which a sheet is read.
_PAGE_LOOK, _CARD_LOOK, _SHEET_LOOK = 1280, 672, 2000
_SHEET_SIDE = 3508
# The height of a sheet's capitals in pixels: when the detector looks at it, and at least when it is read.
_CAPITALS_SEEN, _CAPITALS_READ = 16, 30
# A line is found well from this height in the detector's look.
_WELL_SEEN = 12
_LONG_LINE, _MANY_LINES = 3, 30
# As a share of a page.
_HUGE = 0.08
_SMALLEST_PAGE = 32
_CARD_MILLIMETRES, _SHEET_MILLIMETRES = (25, 220), (50, 1500)
_WHOLE_PICTURE = 0.9
_AROUND_A_STRAY_LINE = (-20, -12, 20, 12)
# Letters in a row that make a detected line text: as a rule, and on a card that has no long line.
_LETTERS_OF_TEXT, _LETTERS_ON_A_PICTURE = 3, 1
# One line in so many may lie outside a photographed sheet.
_STRAY_LINES = 10
# As a share of a card's width: how far outside it the middle of one of its lines may be.
_LINE_SLACK = 0.5
# A card that was seen at this share of _CARD_LOOK counts as the whole picture.
_NEARLY_A_FULL_LOOK = 0.85
# Of the lines that a text layer leaves, so many are sampled. If more than the second read as text, all are read.
_SAMPLED_LINES, _MOSTLY_TEXT = 8, 4
# A sheet is enlarged only by more than this factor.
_WORTH_ENLARGING = 1.1
# In pixels: the step at which a crop's colour is sampled, and how close the corners of butted cards are.
_COLOUR_STEP, _BUTTED = 8, 2
# The lines of so many cards wait in memory to be read.
_CARDS_AT_ONCE = 5


class _Unread(NamedTuple):
    cut: LineCut
    # Where its phrases go, and their panel.
    owner: list[Phrase]
    panel: int = 0


def read_pages(pages: list[Page], settings: Settings, reader: Reader, cache: Cache) -> list[PageScan]:
    """Reads several pages. The lines of all the pages go to the reader in one stream."""
    cutters = [_PageCutter(page, settings, reader, cache) for page in pages]
    owners = []

    def cuts(cutter: _PageCutter) -> Iterator[LineCut]:
        for line in cutter.lines():
            owners.append((line.owner, line.panel))
            yield line.cut

    for phrases, (owner, panel) in zip(reader.read(map(cuts, cutters)), owners, strict=True):
        # A stray detection may read a part of the text layer again.
        typed = [word.box for phrase in owner for word in phrase.words if word.box and word.confidence is None]
        owner += [replace(p, panel=panel) for p in phrases if not any(holds(box, centre(p.box)) for box in typed)]
    return [cutter.scan for cutter in cutters]


@dataclass
class _PageCutter:
    page: Page
    settings: Settings
    reader: Reader
    cache: Cache
    scan: PageScan = field(init=False)

    def lines(self) -> Iterator[_Unread]:
        """Fills `scan` with all but the words of these lines."""
        image, settings = self.page.image, self.settings
        if min(image.shape[:2]) < _SMALLEST_PAGE or self.page.outlines == []:
            self._lines: list[Array] = []
            return self._cards(View.of(image), [])
        self._look = _CARD_LOOK if max(image.shape) <= SMALL_PICTURE else _PAGE_LOOK
        self._lines = [line for line in self.reader.detector.find(image, self._look) if not self._is_a_picture(line)]
        turns = straighten.quarter_turns(View.of(image), self._lines, self.reader.signs)
        view = View.of(image).turned(turns if settings.rotate is None else settings.rotate // 90)
        if self.page.outlines:
            drawn = np.array(self.page.outlines) / 100 * image.shape[1::-1]
            return self._cards(view, [mapped(quad, view.matrix) for quad in drawn], may_be_turned=True)
        if self.page.grid:
            return self._cards_like(view, self.page.grid)
        may_hold_cards = settings.kind not in ("sheet", "text")
        if may_hold_cards and not settings.grid and (quad := (search := self._search(view)).lone_card()) is not None:
            if not search.is_a_chart(quad):
                return self._cards(view, [quad])
            may_hold_cards = False
        search = self._search(view := self._straightened(view))
        if not may_hold_cards or not (quads := search.cards()):
            return self._sheet(view)
        if halves := search.halves(quads):
            return self._cards(view, halves, may_be_turned=True, are_halves=True)
        return self._cards(view, quads, len(quads) > 1 and search.is_turned(quads[0]) != search.is_turned(quads[-1]))

    def _search(self, view: View) -> CardSearch:
        return CardSearch(self.page, self.settings, self.reader.signs, view, self._lines)

    def _straightened(self, view: View) -> View:
        if self.page.is_digital:
            return view
        return straighten.deskewed(straighten.without_background(view, partial(self._is_text_outside, view)))

    def _cards_like(self, view: View, grid: PageGrid) -> Iterator[_Unread]:
        if grid.boxes:
            view = self._straightened(view.turned(int(np.less(*view.size) != np.less(*grid.size))))
        if quads := self._search(view).cards_like(grid):
            return self._cards(view, quads)
        self._lines = []
        return self._cards(view, [])

    def _is_text_outside(self, view: View, quad: Array) -> bool:
        """Whether text lies outside an outline. Around a photographed sheet, a few words do not count."""
        others = [line for line in moved(self._lines, view) if not _is_in(line, quad)]
        worded = (
            line for line in others if self.reader.looks_like_text(LineCut.of(view.image, line), _LETTERS_OF_TEXT)
        )
        allowed = len(self._lines) // _STRAY_LINES if self.page.is_photo else 0
        return next(islice(worded, allowed, None), None) is not None

    def _is_a_picture(self, line: Array) -> bool:
        """Whether a detected line of huge letters is only a row of like pictures."""
        image = self.page.image
        is_huge = self._look == _PAGE_LOOK and min(quad_size(line)) > _HUGE * max(image.shape)
        return is_huge and not self.reader.looks_like_text(LineCut.of(image, line), _LETTERS_OF_TEXT)

    def _cards(
        self, view: View, quads: list[Array], may_be_turned: bool = False, are_halves: bool = False
    ) -> Iterator[_Unread]:
        self.scan = PageScan(self.cache.keep(overlay(view, quads, are_cards=True)), view.size, [])
        cut_out = partial(self._card, view, quads, may_be_turned)
        for start in range(0, len(quads), _CARDS_AT_ONCE):
            for card, unread in self.reader.pool.map(cut_out, quads[start : start + _CARDS_AT_ONCE]):
                card.is_a_half = are_halves
                self.scan.cards.append(card)
                yield from unread
        for line in moved(self._lines, view):
            if not any(_is_in(line, quad) for quad in quads):
                margin = view.flattened(corners(np.add(bounds(line), _AROUND_A_STRAY_LINE)))
                phrases, lines = self._typed(margin, moved(self._lines, margin))
                self.scan.phrases += phrases
                yield from (_Unread(LineCut.of(margin.image, own), self.scan.phrases) for own in lines[:1])

    def _card(self, view: View, quads: list[Array], may_be_turned: bool, quad: Array) -> tuple[CardScan, list[_Unread]]:
        card, lines = self._upright(view.flattened(quad), _is_loose(quad, quads), may_be_turned)
        panels = Panels(card.image)
        phrases, lines = self._typed(card, lines)
        for phrase in phrases:
            phrase.panel = panels.around(phrase.box)
        cuts = panels.lines(upright_options(card.image, lines, self.reader.signs))
        unread = [_Unread(cut, phrases, panels.around(bounds(cut.strip.quad))) for cut in cuts]
        return self._crop(card, phrases, bounds(quad), _CARD_MILLIMETRES), unread

    def _upright(self, card: View, is_loose: bool, may_be_turned: bool) -> tuple[View, list[Array]]:
        """A card set upright, and its lines.

        A loose card may lie any way up. The detector looks at it again, unless it was seen well enough.
        """
        box = (0, 0, *card.size)
        lines = [part for line in moved(self._lines, card, _LINE_SLACK) if (part := clipped(line, box)) is not None]
        seen = self._look / max(self.page.image.shape)
        is_whole_picture = max(card.size) * seen > _NEARLY_A_FULL_LOOK * _CARD_LOOK
        is_plain = all(min(quad_size(line)) * seen > _WELL_SEEN for line in lines) and cardfinder.is_plain(card.image)
        if not (is_whole_picture and self._look == _CARD_LOOK) and not is_plain and not self.page.layer:
            lines = self.reader.detector.find(card.image, _CARD_LOOK)
        are_level = all(quad_size(line)[0] > quad_size(line)[1] / 2 for line in lines)
        if not may_be_turned and (self.page.layer or is_whole_picture or (are_level and not is_loose)):
            return card, lines
        turned = card.turned(straighten.quarter_turns(card, lines, self.reader.signs))
        return turned, moved([mapped(line, np.linalg.inv(card.matrix)) for line in lines], turned)

    def _typed(self, view: View, lines: list[Array]) -> tuple[list[Phrase], list[Array]]:
        """The phrases of the text layer, and the lines that are left to read."""
        words: list[Word] = words_in(view, self.page.layer)
        if not self.page.layer:
            # With no long line, it may be all picture, as a back is.
            has_text = any(max(sides) > _LONG_LINE * min(sides) for sides in map(quad_size, lines))
            return [], [
                line
                for line in lines
                if has_text or self.reader.looks_like_text(LineCut.of(view.image, line), _LETTERS_ON_A_PICTURE)
            ]
        marks = [bounds(mark) for mark in moved(list(map(corners, self.page.drawn.marks)), view)]
        phrases, lines = from_layer(borne_out(words, lines, view.image, self.reader), marks, lines, view.image)

        def is_text(line: Array) -> bool:
            return self.reader.looks_like_text(LineCut.of(view.image, line), _LETTERS_OF_TEXT)

        # Where much of the text is in pictures, all lines are read, as on a scan.
        is_mostly_pictured = (
            len(lines) > _MANY_LINES
            and sum(map(is_text, lines[:: len(lines) // _SAMPLED_LINES][:_SAMPLED_LINES])) > _MOSTLY_TEXT
        )
        return phrases, lines if is_mostly_pictured else list(filter(is_text, lines))

    def _crop(self, view: View, phrases: list[Phrase], box: Box, limits: tuple[int, int]) -> CardScan:
        """Keeps a card's picture. Its size in millimetres is believed within `limits`."""
        on_the_page = mapped(corners((0, 0, *view.size)), np.linalg.inv(view.matrix))
        width, height = (round(side * (self.page.pixel or 0), 1) for side in quad_size(on_the_page))
        millimetres = (width, height) if limits[0] < min(width, height) <= max(width, height) < limits[1] else None
        is_cut_out = math.prod(view.size) < _WHOLE_PICTURE * self.page.image[..., 0].size
        # A photographed sheet of paper has had its light evened out already.
        is_photo = view.source is self.page.image and (self.page.is_photo or (is_cut_out and not self.page.pixel))
        tiny = cv2.resize(grey(view.image), GLANCE, interpolation=cv2.INTER_AREA).tobytes()
        crop, cut = self.cache.keep(png(view.image)), Cut(view.matrix.ravel().tolist(), is_photo)
        colour = hex_colour(view.image[::_COLOUR_STEP, ::_COLOUR_STEP].mean(axis=(0, 1)))
        return CardScan(phrases, crop, view.size, box, millimetres, tiny, cardfinder.is_plain(view.image), cut, colour)

    def _sheet(self, view: View) -> Iterator[_Unread]:
        size = capital_height(moved(self._lines, view))
        if (scale := min(_SHEET_SIDE / max(view.size), _CAPITALS_READ / size)) > _WORTH_ENLARGING:
            view, size = view.flattened(corners((0, 0, *view.size)), scale), size * scale
        lines = moved(self._lines, view)
        look = min(_SHEET_LOOK, round(max(view.size) * _CAPITALS_SEEN / size))
        if lines and (not self.page.layer or self._typed(view, lines)[1]):
            lines = self.reader.detector.find(view.image, look)
        typed, unread = self._typed(view, lines)
        sheet = cut_sheet(view.image, lines, unread, typed, self.reader)
        if self.settings.kind == "text":
            sheet.plan.tables = []
        boxes = [*(cell.box for table in sheet.plan.tables for cell in table), *sheet.plan.panels, *sheet.plan.diagrams]
        drawn = overlay(view, list(map(corners, boxes)), are_cards=False)
        self.scan = PageScan(self.cache.keep(drawn), view.size, sheet.phrases, [], sheet.plan)
        self.scan.whole = self._crop(view, [], (0, 0, *view.size), _SHEET_MILLIMETRES)
        return (_Unread(cut, sheet.phrases) for cut in sheet.cuts)


def _is_loose(quad: Array, quads: list[Array]) -> bool:
    """Whether a card stands apart, and is not butted to the next as on a printed sheet."""
    return not any(
        np.linalg.norm(quad[:, None] - other[None], axis=2).min() < _BUTTED for other in quads if other is not quad
    )


def _is_in(line: Array, quad: Array) -> bool:
    return cv2.pointPolygonTest(quad.astype(np.float32), line.mean(axis=0).tolist(), False) >= 0
