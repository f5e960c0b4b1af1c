"""Cuts CSV and tab-separated text into cells.

Python's csv module would let one stray quote swallow the rows below it, and take the quotes off "Charge" in a sentence.
"""

import re
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

from pipeline.errors import RetirageError

Rows = list[list[str]]
MOST_CELLS = 200_000
_MOST_COLUMNS = 1_000
_SEPARATORS = ";,\t|"
# In characters: the header row is within this much of the top.
_TOP = 5000


def check_size(cells: int, columns: int, where: object = None) -> None:
    if cells > MOST_CELLS or columns > _MOST_COLUMNS:
        raise RetirageError.of("table-too-large", where, cells=MOST_CELLS, columns=_MOST_COLUMNS)


def csv_rows(text: str, path: Path, has_header: Callable[[Rows], bool], keeps_stray_quotes: bool = False) -> Rows:
    """The separator is the one under which a header row appears, or else the commonest."""
    text = re.sub(r"(?i)\Asep=.\n", "\n", text)
    separators = sorted(_SEPARATORS, key=text.count, reverse=True)
    separator = next((each for each in separators if has_header(_cut(text[:_TOP], each)[0])), separators[0])
    rows, strays = _cut(text, separator, lambda cell, row: not _holds_rows(cell, row, separator))
    if strays and not keeps_stray_quotes:
        line = text.count("\n", 0, strays[0]) + 1
        raise RetirageError.of("open-quote", f"{path}:{line}", line=line)
    return rows


def tabbed_rows(text: str) -> Rows:
    """A spreadsheet quotes a cell that holds a line end or a quote; a person's quotes are just text."""
    typed = [line.split("\t") for line in text.split("\n")]
    cells = [cell for row in typed for cell in row]
    opened = [cell for cell in cells if cell.startswith('"')]
    if not any('""' in cell or cell.count('"') == 1 for cell in opened) and len(opened) <= len(cells) / 3:
        return typed
    # A stray quote and an inch mark further on look like a quoted cell too. They give a row another width.
    readings = [_cut(text, "\t", lambda cell, row: "\t" not in cell)[0], typed, _cut(text, "\t")[0]]
    return next((rows for rows in readings if _is_regular(rows)), readings[0])


def _cut(
    text: str, separator: str, is_a_cell: Callable[[str, list[str]], bool] = lambda cell, row: True
) -> tuple[Rows, list[int]]:
    """The rows, and where each stray quote is. `is_a_cell` is given what stands between quotes, and the row above."""
    ends = re.escape(separator) + "\n"
    in_quotes, bare = re.compile(rf' *"([^"]*(?:""[^"]*)*)" *(?=[{ends}]|\Z)'), re.compile(f"[^{ends}]*")
    rows: Rows = [[]]
    above: list[str] = []
    strays = []
    at = 0
    while at <= len(text):
        quoted = in_quotes.match(text, at)
        match = quoted if quoted and is_a_cell(quoted[1], above) else bare.match(text, at)
        assert match
        if match is not quoted and match[0].lstrip(" ").startswith('"') and match[0].count('"') % 2:
            strays.append(at)
        rows[-1].append(match[1].replace('""', '"') if match is quoted else match[0])
        if text.startswith("\n", match.end()):
            above = rows[-1] if any(rows[-1]) else above
            rows.append([])
        at = match.end() + 1
    return rows, strays


def _holds_rows(cell: str, above: list[str], separator: str) -> bool:
    """Whether the lines of a quoted cell are rows, caught between a stray quote and an inch mark."""
    lines = [line for line in cell.split("\n")[1:] if line.strip()]
    # In a sentence, a comma or a semicolon has a space after it.
    counts = [len(re.findall(rf"{re.escape(separator)}(?! )", line)) + 1 for line in lines]
    is_measure = re.search(r"\d$", cell) is not None
    return (
        bool(lines)
        and all(count == len(above) for count in counts[:-1])
        and (len(above) == 1 or (is_measure and 1 < counts[-1] <= len(above)))
    )


def _is_regular(rows: Rows) -> bool:
    return all(len(above) == len(row) for above, row in pairwise(rows) if any(above) and any(row))
