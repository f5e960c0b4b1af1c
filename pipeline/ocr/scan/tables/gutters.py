"""Tells the gutter between a page's columns from a channel between a table's."""

import statistics
from itertools import pairwise

from pipeline.model.boxes import centre, union
from pipeline.model.reading import Box
from pipeline.ocr.scan.layout.flow import Row, rows_of
from pipeline.ocr.scan.lines.phrase import Phrase
from pipeline.ocr.scan.tables.aligned import best_run, is_heading

# In heights of a capital.
_NARROWEST, _NARROWEST_COLUMN, _SAME_LINE = 1.0, 8, 0.35
_WORDS_OF_PROSE, _FULL_LINE = 4, 0.8
_MOST_TRIED = 24
# As shares of the lines: two sides stand apart if fewer are level with each other, or if more of those run on as prose.
_IN_STEP, _RUNNING_ON = 0.55, 0.35
# In heights of a capital: the least height that two columns share, and how far apart two uneven tables end.
_SHORTEST_GUTTER, _UNEVEN = 2, 3
# A gutter between two tables is this many times wider than their own channels.
_WIDER = 1.3
# In pixels: below any page.
_FAR_BELOW = 1 << 30


def find_gutter(phrases: list[Phrase], solids: list[Box], size: float, rules: list[Box]) -> tuple[int, int, int] | None:
    """The blank that parts two columns.

    Its x, its top and its bottom. `solids` are ruled tables, panels and pictures, which nothing else runs into.
    """
    boxes = [*(phrase.box for phrase in phrases), *solids]
    found: dict[frozenset[Box], tuple[int, int, int, int]] = {}
    for x in sorted({box[2] + 1 for box in boxes}):
        crossing = sorted(
            box[1::2] for box in boxes if box[0] < x + (0 if box in solids else _NARROWEST * size) and box[2] > x
        )
        top = 0
        for start, end in [*crossing, (_FAR_BELOW, 0)]:
            own = [box for box in boxes if top <= centre(box)[1] < start]
            left = frozenset(box for box in own if box[2] <= x)
            if left and len(left) < len(own):
                height = min(sum(box[3] - box[1] for box in side) for side in (left, set(own) - left))
                found.setdefault(left, (height, x, top, start))
            top = max(top, end)
    for _, x, top, bottom in sorted(found.values(), reverse=True)[:_MOST_TRIED]:
        own = [box for box in boxes if top <= centre(box)[1] < bottom]
        sides = [union(box for box in own if (box[2] <= x) == is_left) for is_left in (True, False)]
        if min(sides[0][3], sides[1][3]) - max(sides[0][1], sides[1][1]) < _SHORTEST_GUTTER * size:
            continue
        if any(solid in own for solid in solids):
            return x, top, bottom
        left_rows, right_rows = (
            rows_of([p for p in phrases if p.box in own and (p.box[2] <= x) == is_left]) for is_left in (True, False)
        )
        across = sum(r[0] < sides[0][2] and r[2] > sides[1][0] and sides[0][1] < r[1] < sides[0][3] for r in rules)
        is_wide = all(side[2] - side[0] > _NARROWEST_COLUMN * size for side in sides)
        if across < 2 and is_wide and _stand_apart(left_rows, right_rows, sides[1][0] - sides[0][2], size):
            return x, top, bottom
    return None


def _stand_apart(left: list[Row], right: list[Row], gap: int, size: float) -> bool:
    """Whether each side is prose or a table by itself, with lines that do not follow those of the other."""
    tables = [best_run(rows, size) for rows in (left, right)]
    is_prose = [_is_prose(rows) for rows in (left, right)]
    if all(is_prose):
        return True
    if not all(table or prose for table, prose in zip(tables, is_prose, strict=True)):
        return False
    pairs = [(one, other) for one in left for other in right if abs(_foot(one) - _foot(other)) < _SAME_LINE * size]
    if len(pairs) < _IN_STEP * min(len(left), len(right)):
        return True
    if any(is_prose):
        # A cell's last line is short, but prose runs on past the rows beside it.
        side = is_prose.index(True)
        rows = (left, right)[side]
        width = max(row.box[2] - row.box[0] for row in rows)
        run_on = [
            row
            for above, row in pairwise(rows)
            if above.box[2] - above.box[0] > _FULL_LINE * width and row.text[0].islower()
        ]
        return sum(pair[side] in run_on for pair in pairs) > _RUNNING_ON * len(pairs)
    assert tables[0] and tables[1]
    if left[tables[0].start].text == right[tables[1].start].text:
        return True
    is_titled = all(len(rows[0].phrases) == 1 and is_heading(rows[0], size) for rows in (left, right))
    blanks = [
        min(
            other.box[0] - one.box[2]
            for row in rows
            for one, other in _neighbours(row)
            if one.box[2] < cut < other.box[0]
        )
        for rows, table in zip((left, right), tables, strict=True)
        for cut in (table.cuts if table else [])
        if any(one.box[2] < cut < other.box[0] for row in rows for one, other in _neighbours(row))
    ]
    is_uneven = abs(left[tables[0].end - 1].box[3] - right[tables[1].end - 1].box[3]) > _UNEVEN * size
    return is_titled and (is_uneven or gap > _WIDER * max(blanks, default=0))


def _neighbours(row: Row) -> list[tuple[Phrase, Phrase]]:
    return list(pairwise(sorted(row.phrases, key=lambda phrase: phrase.box[0])))


def _is_prose(rows: list[Row]) -> bool:
    return (
        len(rows) > 1
        and statistics.median((len(row.words) if len(row.phrases) == 1 else 0) for row in rows) >= _WORDS_OF_PROSE
    )


def _foot(row: Row) -> float:
    return row.main.lettering.baseline[0][1]
