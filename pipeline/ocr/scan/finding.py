"""Where the cards are on one page, by all the evidence that it gives."""

from dataclasses import dataclass, replace

import numpy as np

from pipeline.model.boxes import union
from pipeline.model.corrections import Settings
from pipeline.model.geometry import Array, View, bounds, corners, mapped, quad_size
from pipeline.model.reading import Box
from pipeline.ocr.scan.cards import borrowed, cardfinder, frames
from pipeline.ocr.scan.cards.folds import halves_of
from pipeline.ocr.scan.cards.lattice import filled_cells
from pipeline.ocr.scan.cards.shapes import edges_of
from pipeline.ocr.scan.lines.engines import SignReader
from pipeline.ocr.scan.lines.quads import moved
from pipeline.ocr.scan.load import straighten
from pipeline.ocr.scan.load.files import Page
from pipeline.ocr.scan.records import PageGrid
from pipeline.ocr.scan.tables.charts import is_a_chart
from pipeline.ocr.scan.tables.rules import is_mostly_tables

# Longer sides in pixels, at which cards and tables are sought, and the one card of a small picture.
_LAYOUT_SIDE, _TABLES_SIDE, _GLANCE_SIDE = 1200, 2000, 700
# A picture this small is likely to be one card.
SMALL_PICTURE = 1600
# More frames of one size than this are cards, even if they hold tables.
_MOST_CHARTS = 3
# In millimetres. A page of no stated size is taken for A4.
_NARROWEST_CARD, _NARROWEST_SHEET, _USUAL_PAGE = 32, 180, 297
# In heights of a detected line: the room at its two ends together, and the height of its letters.
_ROOM_AT_THE_ENDS, _LETTERS_HEIGHT = 0.3, 0.8
# Likewise: only a line longer than this counts in the search for cards.
_SHORTEST_LINE = 2
# As a share of a card's width: how far outside it the middle of one of its lines may be.
_LINE_SLACK = 0.5


@dataclass
class CardSearch:
    page: Page
    settings: Settings
    signs: SignReader
    view: View
    # As they were detected, on the loaded page.
    detected: list[Array]
    side: int = _LAYOUT_SIDE

    def __post_init__(self) -> None:
        self._small, self._scale = self.view.shrunk(self.side)
        quads = np.array(moved(self.detected, self.view)).reshape(-1, 4, 2) * self._scale
        widths, heights = np.array([quad_size(quad) for quad in quads]).reshape(-1, 2).T
        # The detector leaves room around the letters.
        halves = np.column_stack([widths - _ROOM_AT_THE_ENDS * heights, _LETTERS_HEIGHT * heights]) / 2
        boxes = np.hstack([quads.mean(axis=1) - halves, quads.mean(axis=1) + halves])
        self._lines = np.maximum(0, boxes[widths > _SHORTEST_LINE * heights]).astype(int)
        self._pixel = self.page.pixel / self._scale if self.page.pixel else _USUAL_PAGE / max(self._small.shape)

    def lone_card(self) -> Array | None:
        """The outline of a picture's only card, if it has but one.

        It is sought before straightening, which would take a slanted title for skew and a text box for paper.
        """
        small, lines = self._small, self._lines
        is_a_sheet = self.page.is_digital and min(small.shape[:2]) * self._pixel > _NARROWEST_SHEET
        if is_a_sheet or not cardfinder.is_card_like(small, lines):
            return None
        if cardfinder.may_hold_several(small, lines):
            parts = cardfinder.separate_cards(small, lines) or cardfinder.cards_in_grid(small, lines, None)
            if len(parts) > 1 and cardfinder.are_several(small, parts, lines):
                return None
        elif max(self.view.size) <= SMALL_PICTURE:
            glance = replace(self, side=_GLANCE_SIDE)
            small, lines = glance._small, glance._lines
        # Each side has its own scale, so that a picture which is all card is not resampled.
        return np.asarray(cardfinder.single_card(small, lines, True)[0] * self.view.size / small.shape[1::-1])

    def cards(self) -> list[Array]:
        lines = cardfinder.close_boxes(self._small, self._lines)
        if self.settings.grid:
            columns, rows = map(int, self.settings.grid.lower().replace("×", "x").split("x"))
            return [quad / self._scale for quad in cardfinder.cards_in_grid(self._small, lines, (columns, rows))]
        seen = self._seen(lines)
        quads = [quad / self._scale for quad in self._drawn(lines, seen or [], seen is None) or seen or []]
        if quads and min(quad_size(quads[0])) * self._scale * self._pixel < _NARROWEST_CARD:
            # The cells of one small chart may pass for a grid of cards.
            return [] if self.is_a_chart(corners(union(map(bounds, quads)))) else quads
        return [] if len(quads) <= _MOST_CHARTS and any(map(self.is_a_chart, quads)) else quads

    def cards_like(self, grid: PageGrid) -> list[Array]:
        if grid.is_all_card:
            return [corners((0, 0, *self.view.size))]
        if not grid.boxes:
            return [] if (card := self.lone_card()) is None else [card]
        cells = borrowed.fitted(grid, self._small, cardfinder.close_boxes(self._small, self._lines))
        return cardfinder.in_reading_order([corners(cell) / self._scale for cell in cells])

    def halves(self, quads: list[Array]) -> list[Array]:
        """The fronts and backs, where each outline holds both."""
        if self.settings.grid or self.settings.backs == []:
            return []
        outlines = [quad * self._scale for quad in quads]
        pixel = self._pixel if self.page.pixel else None
        found = halves_of(self._small, outlines, self._lines, pixel, lambda q: self.is_turned(q / self._scale))
        return [half / self._scale for half in found]

    def is_turned(self, quad: Array) -> bool:
        card = self.view.flattened(quad)
        lines = moved(self.detected, card, _LINE_SLACK)
        return bool(lines and straighten.quarter_turns(card, lines, self.signs))

    def is_a_chart(self, quad: Array) -> bool:
        card = self.view.flattened(quad)
        return not self.settings.kind and is_a_chart(card.image, moved(self.detected, card))

    def _seen(self, lines: Array) -> list[Array] | None:
        """Finds cards by their edges and their pitch. A page of tables has none."""
        small, is_deck = self._small, self.settings.kind == "deck"
        if not (quads := cardfinder.separate_cards(small, lines)):
            quads = cardfinder.cards_in_grid(small, lines, None)
            are_cards = is_deck or (len(quads) > _MOST_CHARTS and frames.is_a_usual_size(bounds(quads[0]), self._pixel))
            if not are_cards and is_mostly_tables(self.view.shrunk(_TABLES_SIDE)[0], lines / max(small.shape)):
                return None
            if not quads or cardfinder.text_runs_through(small, quads, lines):
                return cardfinder.single_card(small, lines, is_deck)
        if len(quads) == 2 and len(lines) and not cardfinder.are_several(small, quads, lines):
            return cardfinder.single_card(small, lines, is_deck) or quads
        return quads

    def _drawn(self, lines: Array, seen: list[Array], has_tables: bool) -> list[Array]:
        """Finds cards by what a PDF draws, where that is more exact than what was seen, or gives other cards."""

        def placed(boxes: list[Box]) -> list[Box]:
            return [bounds(mapped(corners(box), self.view.matrix) * self._scale) for box in boxes]

        drawn = self.page.drawn
        options = placed([*drawn.frames, *drawn.pictures]) + frames.between_cuts(placed(drawn.lines), self._pixel)
        boxes = frames.framed_cards(options, lines, self._pixel)
        boxes = boxes and filled_cells(boxes, edges_of(self._small) > 0)
        if len(boxes) < 2:
            return []
        is_exact = frames.is_a_usual_size(boxes[0], self._pixel) and len(boxes) >= len(seen)
        is_other = len(boxes) > len(seen) and not has_tables
        is_closer = len(boxes) == len(seen) and frames.leaves_out_a_gutter(boxes[0], bounds(seen[0]))
        return cardfinder.in_reading_order(list(map(corners, boxes))) if is_exact or is_other or is_closer else []
