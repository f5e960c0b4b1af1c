"""Ruled tables: lines, then the cells that they enclose, then tables of cells that touch."""

from dataclasses import dataclass

import cv2
import numpy as np

from pipeline.model.boxes import centre, holds
from pipeline.model.geometry import Array, components, grey, morph
from pipeline.model.reading import Box

# As shares of the page's longer side.
_SHORTEST_RULE = 0.016
_THICKEST_RULE = 0.003
_SMALLEST_CELL = 0.006
_FAINTEST_RULE = 7
# Rows of a table are lower than this; a card's text box is taller.
_TALLEST_ROW = 0.055
_OUT_OF_STEP = 0.25
# In tones of grey: the least step at the edge of a shaded band.
_FAINTEST_STEP = 45
# A level rule is at least this share of the length that an upright one needs by itself.
_SHORTER_IF_LEVEL = 0.75
# In pixels: the height of the kernel within which an upright stroke meets a level rule.
_MEETING_KERNEL = 5
# A space fills the first share of its box, or else has rules along the second share of its top and of its bottom.
_FILLS_ITS_BOX, _FRAMED = 0.75, 0.6
# As a share of the smallest cell: cells that start this close are in one row or column.
_SAME_START = 0.8


@dataclass
class RuledCell:
    box: Box
    row: int
    column: int
    rowspan: int
    colspan: int


def find_rulings(image: Array, side: int) -> tuple[Array, Array]:
    """Masks of the level and the upright rules, as on a page this long. The edge of a shaded band counts as one."""
    tones = grey(image)
    length, thickness = round(_SHORTEST_RULE * side), round(_THICKEST_RULE * side)
    level, upright = _level_strokes(tones, side), _strokes(tones, (1, length * 3 // 4), (thickness, 1))
    return _meeting(level, None, 2 * length), _meeting(upright, level, 2 * length)


def _level_strokes(tones: Array, side: int) -> Array:
    return _strokes(tones, (round(_SHORTEST_RULE * side), 1), (1, round(_THICKEST_RULE * side)))


def _strokes(tones: Array, along: tuple[int, int], across: tuple[int, int]) -> Array:
    # Closing along the rule wipes out letters, which are shorter, and leaves rules and bands.
    smooth = morph(cv2.blur(tones, (min(along[0], 3), min(along[1], 3))), cv2.MORPH_CLOSE, *along)
    thin = morph(smooth, cv2.MORPH_BLACKHAT, *across) > _FAINTEST_RULE
    step = morph(smooth, cv2.MORPH_GRADIENT, min(across[0], 3), min(across[1], 3)) > _FAINTEST_STEP
    return morph((thin | step).view(np.uint8), cv2.MORPH_OPEN, *along)


def _meeting(rules: Array, crossing: Array | None, length: int) -> Array:
    """The strokes that are rules.

    A short level stroke may be a row of serifs, and a short upright one a capital, unless it meets a rule.
    """
    labels, stats = components(rules)
    is_rule = stats[:, 2:4].max(axis=1) >= (length if crossing is not None else _SHORTER_IF_LEVEL * length)
    if crossing is not None:
        is_met = morph(morph(crossing, cv2.MORPH_OPEN, length, 1), cv2.MORPH_DILATE, 1, _MEETING_KERNEL) > 0
        is_rule[labels[is_met]] = True
    is_rule[0] = False
    return np.asarray(is_rule.view(np.uint8).take(labels))


def enclosed(level: Array, upright: Array, side: int) -> list[Box]:
    """The spaces that rules close in, each a cell or a panel."""
    gap = round(_THICKEST_RULE * side)
    rules = morph(level, cv2.MORPH_DILATE, gap, 1) | morph(upright, cv2.MORPH_DILATE, 1, gap)
    stats = components(1 - rules, connectivity=4)[1]
    return [
        (x, y, x + w, y + h)
        for x, y, w, h, area in stats[1:].tolist()
        if min(w, h) > _SMALLEST_CELL * side
        and (area > _FILLS_ITS_BOX * w * h or _is_framed(rules, (x, y, x + w, y + h)))
    ]


def _is_framed(rules: Array, box: Box) -> bool:
    left, top, right, bottom = box
    sides = rules[top - 2 : top + 3, left:right], rules[bottom - 3 : bottom + 2, left:right]
    return all(each.size and each.any(axis=0).mean() > _FRAMED for each in sides)


def tables_of(spaces: list[Box], side: int, shape: tuple[int, ...]) -> list[list[RuledCell]]:
    spaces = [box for box in spaces if min(*box[:2], shape[1] - box[2], shape[0] - box[3]) > 0]
    gap = round(_THICKEST_RULE * side)
    # A frame around other cells is no cell.
    boxes = [
        box
        for box in spaces
        if not any(
            other != box and holds(box, centre(other)) and other[2] - other[0] < box[2] - box[0] for other in spaces
        )
    ]
    joined = np.zeros(shape[:2], np.uint8)
    for left, top, right, bottom in boxes:
        joined[max(0, top - gap) : bottom + gap, max(0, left - gap) : right + gap] = 1
    _, labels = cv2.connectedComponents(joined)
    groups: dict[int, list[Box]] = {}
    for box in boxes:
        groups.setdefault(int(labels[box[1], box[0]]), []).append(box)
    tables = [part for group in groups.values() for part in _side_by_side(group, gap) if len(part) > 1]
    return [_gridded(group, _SAME_START * _SMALLEST_CELL * side) for group in tables]


def _side_by_side(boxes: list[Box], gap: int) -> list[list[Box]]:
    """Parts two tables that all but touch. Their rows fall out of step, which shows where."""
    for x in sorted({box[2] for box in boxes}):
        left, right = [box for box in boxes if box[2] <= x], [box for box in boxes if box[0] >= x]
        if right and len(left) + len(right) == len(boxes):
            one, other = (np.array([box[1] for box in part]) for part in (left, right))
            apart = abs(one[:, None] - other) > gap / 2
            if min(apart.all(axis=0).mean(), apart.all(axis=1).mean()) > _OUT_OF_STEP:
                return [left, *_side_by_side(right, gap)]
    return [boxes]


def is_mostly_tables(image: Array, lines: Array) -> bool:
    """Whether half the lines of text stand in the rows of ruled tables. `lines` are in shares of the longer side."""
    side = max(image.shape)
    reach = round(_TALLEST_ROW * side)
    middles = (
        np.clip((lines[:, :2] + lines[:, 2:]) / 2 * side, 0, np.array(image.shape[1::-1]) - 1).astype(int).tolist()
    )
    # Most pages of cards are told by the level rules alone, in a third of the time.
    level = _level_strokes(grey(image), side)
    if (
        sum(level[max(0, y - reach) : y, x].any() and level[y : y + reach, x].any() for x, y in middles)
        <= len(lines) / 2
    ):
        return False
    tables = tables_of(enclosed(*find_rulings(image, side), side), side, image.shape)
    rows = [c.box for table in tables for c in table if c.box[3] - c.box[1] < reach]
    return sum(any(holds(row, middle) for row in rows) for middle in middles) > len(lines) / 2


def _gridded(boxes: list[Box], tolerance: float) -> list[RuledCell]:
    def starts(axis: int) -> Array:
        values = np.sort([box[axis] for box in boxes])
        return np.asarray(values[np.concatenate([[True], np.diff(values) > tolerance])])

    xs, ys = starts(0), starts(1)
    cells = []
    for left, top, right, bottom in boxes:
        column, row = int(np.searchsorted(xs, left, "right")) - 1, int(np.searchsorted(ys, top, "right")) - 1
        colspan = max(1, int(np.searchsorted(xs, right - tolerance)) - column)
        rowspan = max(1, int(np.searchsorted(ys, bottom - tolerance)) - row)
        cells.append(RuledCell((left, top, right, bottom), row, column, rowspan, colspan))
    # A cell that has lost one of its rules is still a cell.
    taken = {(c.row + y, c.column + x) for c in cells for y in range(c.rowspan) for x in range(c.colspan)}
    ends = [*xs[1:].tolist(), max(box[2] for box in boxes)], [*ys[1:].tolist(), max(box[3] for box in boxes)]
    for row, column in set(np.ndindex(len(ys), len(xs))) - taken:
        cells.append(RuledCell((int(xs[column]), int(ys[row]), ends[0][column], ends[1][row]), row, column, 1, 1))
    return sorted(cells, key=lambda cell: (cell.row, cell.column))
