"""Cuts tab-separated text into cells."""

import re
from collections import Counter

from pipeline.errors import RetirageError

MOST_CELLS = 200_000
_QUOTED = re.compile(r'"((?:[^"]|"")*)" *(?=[\t\n]|\Z)')
_PLAIN = re.compile(r"[^\t\n]*")


def check_size(cells: int, where: object = None) -> None:
    if cells > MOST_CELLS:
        raise RetirageError(f"a table has over {MOST_CELLS:,} cells", "Delete what is unused, or split it.", where)


def tabbed_rows(text: str) -> list[list[str]]:
    """A spreadsheet quotes a cell that holds a line end or a quote; a person's quotes are just text."""
    typed = [line.split("\t") for line in text.split("\n")]
    cells = [cell for row in typed for cell in row]
    opened = [cell for cell in cells if cell.startswith('"')]
    if not any('""' in cell or cell.count('"') == 1 for cell in opened) and len(opened) <= len(cells) / 3:
        return typed
    rows: list[list[str]] = [[]]
    at = 0
    while at <= len(text):
        quoted = _QUOTED.match(text, at)
        # A quoted cell never holds a tab in practice: that is a stray quote, closed by an inch mark further on.
        match = quoted if quoted and "\t" not in quoted[1] else _PLAIN.match(text, at)
        assert match
        rows[-1].append(match[1].replace('""', '"') if match is quoted else match[0])
        rows += [[]] * (text[match.end() : match.end() + 1] == "\n")
        at = match.end() + 1
    # The same pair of marks, at the end of one row and the start of the next, would join them.
    return typed if _misfits(typed) < _misfits(rows) and _misfits(typed) == 0 else rows


def _misfits(rows: list[list[str]]) -> int:
    widths = Counter(len(row) for row in rows if any(row))
    return widths.total() - max(widths.values(), default=0)
