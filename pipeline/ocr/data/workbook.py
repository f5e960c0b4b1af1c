"""An XLSX file's tabs, less their hidden rows and columns."""

import math
import re
import warnings
import zipfile
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from pipeline.errors import Message, Notice, RetirageError, first_few
from pipeline.ocr.data.delimited import MOST_CELLS, Rows
from pipeline.ocr.data.tabular import Spans

_LARGEST_UNPACKED = 20_000_000
_MOST_NAMED = 8
_RAISED = str.maketrans("0123456789+-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻")


@dataclass
class Tab:
    rows: Rows
    spans: Spans = field(default_factory=dict)
    # Each row's number in the spreadsheet, where some are hidden.
    numbers: list[int] = field(default_factory=list)
    hides_columns: bool = False

    def number(self, index: int) -> int:
        return self.numbers[index] if self.numbers else index + 1


def raised(text: str) -> str:
    return text.translate(_RAISED)


def stressed(parts: list[tuple[str, str]]) -> str:
    """A cell's words, each run between its stars. A cell that is bold all through is a heading, not a stress."""
    if len({stars for words, stars in parts if words.strip()}) < 2:
        return "".join(words for words, _ in parts)
    return "".join(re.sub(r"\S(?:.*\S)?", rf"{stars}\g<0>{stars}", words) for words, stars in parts)


def read_workbook(path: Path, notices: list[Notice], keeps_hidden: bool = False) -> list[Tab]:
    import openpyxl

    try:
        with warnings.catch_warnings(), path.open("rb") as file:
            warnings.simplefilter("ignore")
            _check_size(path)
            workbook = openpyxl.load_workbook(file, data_only=True, rich_text=True)
            formulas = openpyxl.load_workbook(file)
    except RetirageError:
        raise
    except Exception as error:  # A damaged workbook fails in any of the zip, XML and model layers.
        raise RetirageError.of("damaged-workbook", path, suffix=".xlsx") from error
    tabs = []
    for sheet in workbook.worksheets:
        if sheet.sheet_state == "visible":
            for dimensions in (sheet.row_dimensions, sheet.column_dimensions) if keeps_hidden else ():
                dimensions.clear()
            tabs.append(_tab_of(sheet, formulas[sheet.title], path, notices))
        elif _filled(sheet):
            notices.append(Message.of("hidden-tab", file=path, tab=sheet.title))
    return [tab for tab in tabs if any(map(any, tab.rows))]


def _filled(sheet: Any) -> list[Any]:
    # The public ways to go through cells make one for every place up to the last that has a colour or a border.
    return [cell for cell in sheet._cells.values() if cell.value is not None]


def _tab_of(sheet: Any, formulas: Any, path: Path, notices: list[Notice]) -> Tab:
    from pipeline.ocr.data.shown import is_struck, shown

    cells = _filled(formulas)
    merges = sheet.merged_cells.ranges
    height = max([0, *(cell.row for cell in cells), *(merge.max_row for merge in merges)])
    width = max([0, *(cell.column for cell in cells), *(merge.max_col for merge in merges)])
    if height * width > MOST_CELLS:
        raise RetirageError.of("tab-too-large", path, tab=sheet.title, cells=MOST_CELLS)
    hidden_rows = {number for number, row in sheet.row_dimensions.items() if row.hidden}
    hidden_columns = {
        x for each in sheet.column_dimensions.values() if each.hidden for x in range(each.min, each.max + 1)
    }
    ys = {y: index for index, y in enumerate(y for y in range(1, height + 1) if y not in hidden_rows)}
    xs = {x: index for index, x in enumerate(x for x in range(1, width + 1) if x not in hidden_columns)}
    tab = Tab([[""] * len(xs) for _ in ys], numbers=list(ys))
    # A merged cell shows in the first of its places that is not hidden.
    places = {(y, x): (ys[y], xs[x]) for y, x in product(ys, xs)}
    for merge in merges:
        down = [ys[y] for y in range(merge.min_row, merge.max_row + 1) if y in ys]
        across = [xs[x] for x in range(merge.min_col, merge.max_col + 1) if x in xs]
        if down and across:
            places[merge.min_row, merge.min_col] = down[0], across[0]
            tab.spans[down[0], across[0]] = len(down), len(across)
    left_out: dict[str, list[object]] = {"hidden-row": [], "hidden-column": [], "struck-cell": []}
    for source in cells:
        cell = sheet.cell(source.row, source.column)
        if (place := places.get((cell.row, cell.column))) is None:
            is_row = cell.row in hidden_rows
            left_out["hidden-row" if is_row else "hidden-column"].append(cell.row if is_row else cell.column_letter)
            continue
        # A program that is no spreadsheet saves formulas without their results.
        if cell.value is None and cell.data_type == "n":
            raise RetirageError.of("formula-no-result", path, cell=cell.coordinate, tab=sheet.title)
        tab.rows[place[0]][place[1]] = shown(cell)
        left_out["struck-cell"] += [cell.coordinate] if is_struck(cell) else []
    tab.hides_columns = bool(left_out["hidden-column"])
    tell_left_out(left_out, sheet.title, path, notices)
    return tab


def tell_left_out(left_out: dict[str, list[object]], title: str, path: Path, notices: list[Notice]) -> None:
    for what, found in left_out.items():
        if names := list(map(str, dict.fromkeys(found))):
            notices.append(
                Message.of("left-out", file=path, tab=title, what=Message(what), names=first_few(names, _MOST_NAMED))
            )


def _check_size(path: Path) -> None:
    """Refuses a workbook that is too large to load. Loading makes an object of every cell, even under a merge."""
    from openpyxl.worksheet.cell_range import CellRange

    with zipfile.ZipFile(path) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
        is_too_large = sum(part.file_size for part in parts) > _LARGEST_UNPACKED
        merges = (ref for part in parts for ref in re.findall(rb'mergeCell ref="([A-Z\d:]+)"', archive.read(part)))
        if is_too_large or sum(math.prod(CellRange(ref.decode()).size.values()) for ref in merges) > MOST_CELLS:
            raise RetirageError.of("too-many-cells", path, cells=MOST_CELLS)
