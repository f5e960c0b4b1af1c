"""Cuts tab-separated text into cells."""

import re
from itertools import pairwise

from pipeline.errors import RetirageError

MOST_CELLS = 200_000
_MOST_COLUMNS = 1_000
_QUOTED = re.compile(r'"((?:[^"]|"")*)" *(?=[\t\n]|\Z)')
_PLAIN = re.compile(r"[^\t\n]*")


def check_size(cells: int, columns: int, where: object = None) -> None:
    if cells > MOST_CELLS or columns > _MOST_COLUMNS:
        cause = f"a table has over {MOST_CELLS:,} cells or {_MOST_COLUMNS:,} columns"
        raise RetirageError(cause, "Delete what is unused, or split it.", where)


def tabbed_rows(text: str) -> list[list[str]]:
    """A spreadsheet quotes a cell that holds a line end or a quote; a person's quotes are just text."""
    typed = [line.split("\t") for line in text.split("\n")]
    cells = [cell for row in typed for cell in row]
    opened = [cell for cell in cells if cell.startswith('"')]
    if not any('""' in cell or cell.count('"') == 1 for cell in opened) and len(opened) <= len(cells) / 3:
        return typed
    # A stray quote and an inch mark further on look like a quoted cell too. They give a row another width.
    readings = [_unquoted(text, may_hold_tab=False), typed, _unquoted(text, may_hold_tab=True)]
    return next((rows for rows in readings if _is_regular(rows)), readings[0])


def _unquoted(text: str, may_hold_tab: bool) -> list[list[str]]:
    rows: list[list[str]] = [[]]
    at = 0
    while at <= len(text):
        quoted = _QUOTED.match(text, at)
        match = quoted if quoted and (may_hold_tab or "\t" not in quoted[1]) else _PLAIN.match(text, at)
        assert match
        rows[-1].append(match[1].replace('""', '"') if match is quoted else match[0])
        rows += [[]] * text.startswith("\n", match.end())
        at = match.end() + 1
    return rows


def _is_regular(rows: list[list[str]]) -> bool:
    return all(len(above) == len(row) for above, row in pairwise(rows) if any(above) and any(row))
