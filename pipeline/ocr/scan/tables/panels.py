"""What the rules of a sheet enclose: the cells of a table, or panels that are each read by themselves."""

import numpy as np

from pipeline.model.boxes import centre, holds, union
from pipeline.model.geometry import runs
from pipeline.model.reading import Box
from pipeline.ocr.scan.tables.rules import RuledCell

# In heights of a capital.
_NARROWEST_PANEL, _LOWEST_PANEL, _TOUCHING = 13, 5, 1.2
_MOST_LINES_IN_A_ROW, _MOST_COMPOUND = 3, 0.35
# A space with this many pieces to a line holds more than one cell.
_PIECES_TO_A_LINE = 1.5


def is_fully_ruled(table: list[RuledCell], pieces: list[Box], level_rules: list[Box], size: float) -> bool:
    """Whether rules close in each cell. Between stripes, frames or upright rules alone, one space holds many cells."""
    left, top, right, bottom = union(cell.box for cell in table)
    across = [
        rule for rule in level_rules if top + size < rule[1] < bottom - size and rule[0] < right and rule[2] > left
    ]
    beyond = [(rule[0], top, left, bottom) for rule in across] + [(right, top, rule[2], bottom) for rule in across]
    if (
        sum(any(holds(box, centre(piece)) for piece in pieces) for box in beyond if box[2] - box[0] > size)
        > len(across) / 2
    ):
        # With no frame around it, its outer columns are open.
        return False
    own = [[piece for piece in pieces if holds(cell.box, centre(piece))] for cell in table]
    if sum(map(bool, own)) < 2 or _line_count([piece for inside in own for piece in inside]) < 2:
        # A band of headings belongs to the rows under it.
        return False
    # Strokes that run through words are no rules.
    cut = sum(
        max(cell.box[0] - piece[0], piece[2] - cell.box[2]) > size / 2
        for cell, inside in zip(table, own, strict=True)
        for piece in inside
    )
    fewest: dict[int, int] = {}
    for cell, inside in zip(table, own, strict=True):
        if inside:
            fewest[cell.row] = min(fewest.get(cell.row, len(inside)), _line_count(inside))
    compound = sum(
        len(inside)
        for cell, inside in zip(table, own, strict=True)
        if inside
        and (fewest[cell.row] > _MOST_LINES_IN_A_ROW or len(inside) >= _PIECES_TO_A_LINE * _line_count(inside))
    )
    total = sum(map(len, own))
    return max(compound, cut) <= _MOST_COMPOUND * total


def _line_count(pieces: list[Box]) -> int:
    used = np.zeros(max(piece[3] for piece in pieces) + 1, bool)
    for _, top, _, bottom in pieces:
        middle, reach = (top + bottom) // 2, max(2, max(box[3] - box[1] for box in pieces) // 4)
        used[max(0, middle - reach) : middle + reach] = True
    return len(runs(used))


def find_panels(spaces: list[Box], pieces: list[Box], size: float) -> list[Box]:
    """The spaces between rules that are large enough for panels. One beside a narrow space is a table's column."""
    tall = [box for box in spaces if box[3] - box[1] > _LOWEST_PANEL * size]
    tall = [box for box in tall if sum(holds(box, centre(piece)) for piece in pieces) > 1]
    columns = [box for box in tall if box[2] - box[0] < _NARROWEST_PANEL * size]
    for _ in tall:
        columns += [box for box in tall if box not in columns and any(_is_beside(box, c, size) for c in columns)]
    panels: list[Box] = []
    for box in sorted((box for box in spaces if box not in columns), key=lambda box: box[1]):
        # A rule across a panel may be one of its table's, as under the headings.
        above = [
            p for p in panels if max(abs(p[0] - box[0]), abs(p[2] - box[2]), abs(box[1] - p[3])) < _TOUCHING * size
        ]
        panels = [*(panel for panel in panels if panel not in above), union([box, *above])]
    return [panel for panel in panels if any(holds(panel, centre(box)) for box in tall if box not in columns)]


def _is_beside(one: Box, other: Box, size: float) -> bool:
    gap = max(one[0] - other[2], other[0] - one[2])
    return max(abs(gap), abs(one[1] - other[1]), abs(one[3] - other[3])) < _TOUCHING * size
