"""Ruled tables: lines, then the cells that they enclose, then tables of cells that touch."""

from dataclasses import dataclass

import cv2
import numpy as np

from pipeline.model.geometry import Array, centre, components, grey, holds, morph
from pipeline.model.reading import Box

# As shares of the page's longer side.
_SHORTEST_RULE = 0.016
_THICKEST_RULE = 0.003
_SMALLEST_CELL = 0.006
_FAINTEST_RULE = 7
# Rows of a table are lower than this; a card's text box is taller.
_TALLEST_ROW = 0.055


@dataclass
class RuledCell:
    box: Box
    row: int
    column: int
    rowspan: int
    colspan: int
    has_ink: bool = False


def find_rulings(image: Array) -> tuple[Array, Array]:
    """Masks of the level and the upright rules. The edge of a shaded band counts as one."""
    tones = grey(image)
    length, thickness = round(_SHORTEST_RULE * max(tones.shape)), round(_THICKEST_RULE * max(tones.shape))
    level, upright = _level_strokes(tones), _strokes(tones, (1, length * 3 // 4), (thickness, 1))
    return _meeting(level, None, 2 * length), _meeting(upright, level, 2 * length)


def _level_strokes(tones: Array) -> Array:
    side = max(tones.shape)
    return _strokes(tones, (round(_SHORTEST_RULE * side), 1), (1, round(_THICKEST_RULE * side)))


def _strokes(tones: Array, along: tuple[int, int], across: tuple[int, int]) -> Array:
    # Closing along the rule wipes out letters, which are shorter, and leaves rules and bands.
    smooth = morph(cv2.blur(tones, (min(along[0], 3), min(along[1], 3))), cv2.MORPH_CLOSE, *along)
    thin = morph(smooth, cv2.MORPH_BLACKHAT, *across) > _FAINTEST_RULE
    step = morph(smooth, cv2.MORPH_GRADIENT, min(across[0], 3), min(across[1], 3)) > 45
    return morph((thin | step).view(np.uint8), cv2.MORPH_OPEN, *along)


def _meeting(rules: Array, crossing: Array | None, length: int) -> Array:
    """A short level stroke may be a row of serifs, and a short upright one a capital, unless it meets a rule."""
    labels, stats = components(rules)
    is_rule = stats[:, 2:4].max(axis=1) >= (length if crossing is not None else 0.75 * length)
    if crossing is not None:
        is_rule[labels[morph(morph(crossing, cv2.MORPH_OPEN, length, 1), cv2.MORPH_DILATE, 1, 5) > 0]] = True
    is_rule[0] = False
    return np.asarray(is_rule.view(np.uint8).take(labels))


def find_tables(level: Array, upright: Array) -> list[list[RuledCell]]:
    side = max(level.shape)
    gap = round(_THICKEST_RULE * side)
    rules = morph(level, cv2.MORPH_DILATE, gap, 1) | morph(upright, cv2.MORPH_DILATE, 1, gap)
    stats = components(1 - rules, connectivity=4)[1]
    boxes: list[Box] = [
        (x, y, x + w, y + h)
        for x, y, w, h, area in stats[1:].tolist()
        if min(w, h) > _SMALLEST_CELL * side
        and area > 0.75 * w * h
        and x
        and y
        and x + w < level.shape[1]
        and y + h < len(level)
    ]
    # A frame around other cells is no cell.
    boxes = [box for box in boxes if not any(other != box and holds(box, centre(other)) for other in boxes)]
    joined = np.zeros(rules.shape, np.uint8)
    for left, top, right, bottom in boxes:
        joined[max(0, top - gap) : bottom + gap, max(0, left - gap) : right + gap] = 1
    _, labels = cv2.connectedComponents(joined)
    groups: dict[int, list[Box]] = {}
    for box in boxes:
        groups.setdefault(int(labels[box[1], box[0]]), []).append(box)
    tables = [group for group in groups.values() if len(group) > 1]
    return [_gridded(group, 0.8 * _SMALLEST_CELL * side) for group in tables]


def is_mostly_tables(image: Array, lines: Array) -> bool:
    """Whether half the lines of text stand in the rows of ruled tables. `lines` are in shares of the longer side."""
    side = max(image.shape)
    reach = round(_TALLEST_ROW * side)
    middles = (
        np.clip((lines[:, :2] + lines[:, 2:]) / 2 * side, 0, np.array(image.shape[1::-1]) - 1).astype(int).tolist()
    )
    # Most pages of cards are told by the level rules alone, in a third of the time.
    level = _level_strokes(grey(image))
    if (
        sum(level[max(0, y - reach) : y, x].any() and level[y : y + reach, x].any() for x, y in middles)
        <= len(lines) / 2
    ):
        return False
    rows = [c.box for table in find_tables(*find_rulings(image)) for c in table if c.box[3] - c.box[1] < reach]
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
    return sorted(cells, key=lambda cell: (cell.row, cell.column))
