"""Tells a chart from a card, which it resembles in shape and in the size of its type."""

import numpy as np

from pipeline.model.geometry import Array, quad_size, shrunk
from pipeline.ocr.scan.cards.cardfinder import is_plain
from pipeline.ocr.scan.tables.ink import Ink, Piece

_SIDE = 900
# In heights of a capital.
_IN_LINE = 0.6
_FEWEST_CELLS, _FEWEST_ROWS = 12, 4
# A line that is this many times taller than wide is not level.
_SIDEWAYS = 1.6


def is_a_chart(image: Array, lines: list[Array]) -> bool:
    """Whether most of its text stands in rows and columns."""
    small, scale = shrunk(image, _SIDE)
    level = [line * scale for line in lines if quad_size(line)[1] < _SIDEWAYS * quad_size(line)[0]]
    if len(lines) < _FEWEST_ROWS + 1 or not level:
        return False
    if not is_plain(small) and _side_by_side(level) < 2 * _FEWEST_ROWS:
        return False
    ink = Ink(small, level)
    pieces = ink.pieces(level)[0]
    detected = [piece for piece in pieces if piece.line]
    # The grain of a picture may fall in line too, but no detector takes it for text.
    return _are_cells(detected, ink.size) or (is_plain(small) and _are_cells(pieces, ink.size))


def _side_by_side(lines: list[Array]) -> int:
    """How many lines have another beside them. That is quick to tell, and rules out most illustrated cards."""
    ys, heights = np.array([(line[:, 1].mean(), quad_size(line)[1]) for line in lines]).T
    return int(((abs(ys[:, None] - ys) < heights / 2).sum(axis=1) > 1).sum())


def _are_cells(pieces: list[Piece], size: float) -> bool:
    if len(pieces) < _FEWEST_CELLS:
        return False
    boxes = np.array([piece.box for piece in pieces], float)
    left, right, x, y = *boxes[:, ::2].T, boxes[:, ::2].mean(axis=1), boxes[:, 1::2].mean(axis=1)

    def in_line(places: Array) -> Array:
        return np.asarray(abs(places[:, None] - places) < _IN_LINE * size)

    in_a_row = in_line(y).sum(axis=1) > 1
    in_columns = np.max([(in_line(places) & in_a_row).sum(axis=1) for places in (left, x, right)], axis=0)
    return bool((in_a_row & (in_columns >= _FEWEST_ROWS)).sum() >= max(_FEWEST_CELLS, len(pieces) / 2))
