"""Groups a sheet's blocks into bands, which take the page's whole width or share it in two columns."""

import math
from dataclasses import dataclass
from itertools import accumulate, groupby

from pipeline.model.document import Prose, Sheet, Table
from pipeline.text.markup import plain

_MOST_ROWS_KEPT_WHOLE = 25
# In letters: the width of a column, what sentences can wrap down to, and a cell's padding.
_COLUMN, _WRAPPED, _PADDING = 56, 20, 2
# In lines: the room around a row and around a block.
_ROW_GAP, _BLOCK_GAP = 0.3, 0.7
# In lines. Longer prose may run from one column into the next, and a taller column onto the next page.
_SHORT_PROSE, _TALLEST_COLUMN = 4, 45


@dataclass
class Band:
    blocks: list[Table | Prose]
    columns: int
    # The index of the block that starts the second column. With none, the page's layout balances them.
    turn: int | None = None


def bands_of(sheet: Sheet) -> list[Band]:
    bands = []
    for is_narrow, group in groupby(sheet.blocks, key=_is_narrow):
        blocks = list(group)
        has_columns = is_narrow and sum(isinstance(block, Table) for block in blocks) > 1
        bands.append(Band(blocks, 2, _turn(blocks)) if has_columns else Band(blocks, 1))
    return bands


def _is_narrow(block: Table | Prose) -> bool:
    if isinstance(block, Prose):
        return True
    needed = sum(min(length, _WRAPPED) + _PADDING for length in _longest_cells(block))
    has_spans = any(cell.colspan > 1 for row in block.rows for cell in row)
    return needed <= _COLUMN and len(block.rows) <= _MOST_ROWS_KEPT_WHOLE and not has_spans


def _turn(blocks: list[Table | Prose]) -> int | None:
    """The index of the block that starts the second column, or None to leave that to WeasyPrint.

    WeasyPrint balances columns of whole tables a pixel at a time, with a layout for each, which takes seconds.
    """
    heights = list(map(_lines_in, blocks))
    if any(isinstance(block, Prose) and lines > _SHORT_PROSE for block, lines in zip(blocks, heights, strict=True)):
        return None
    tallest, turn = min(
        (max(above, sum(heights) - above), index)
        for index, (block, above) in enumerate(zip(blocks[:-1], accumulate(heights), strict=False), 1)
        if not (isinstance(block, Prose) and block.heading)
    )
    return turn if tallest <= _TALLEST_COLUMN else None


def _lines_in(block: Table | Prose) -> float:
    """An estimate of its height in one column."""
    if isinstance(block, Prose):
        return _wrapped(block.text, _COLUMN) + _BLOCK_GAP
    longest = _longest_cells(block)
    least = [min(length, _WRAPPED // 2) for length in longest]
    spare = (_COLUMN - _PADDING * len(least) - sum(least)) / max(1, sum(longest) - sum(least))
    rows = [1.0] * len(block.rows)
    for y, x, cell in block.placed():
        width = least[x] + spare * (longest[x] - least[x])
        rows[y] = max(rows[y], _wrapped(cell.text, width) / cell.rowspan)
    return sum(rows) + (1 if block.caption else 0) + _ROW_GAP * len(rows) + _BLOCK_GAP


def _wrapped(text: str, width: float) -> int:
    return sum(math.ceil(len(line) / max(1, width)) for line in plain(text).split("\n"))


def _longest_cells(table: Table) -> list[int]:
    """The length of each column's longest cell."""
    longest = [0] * table.width
    for _, x, cell in table.placed():
        longest[x] = max(longest[x], len(plain(cell.text)))
    return longest
