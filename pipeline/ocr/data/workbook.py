"""An XLSX file's cells, as the spreadsheet shows them."""

import datetime
import math
import re
import unicodedata
import warnings
import zipfile
from pathlib import Path
from typing import Any

from pipeline.errors import RetirageError
from pipeline.ocr.data.delimited import MOST_CELLS

_LARGEST_UNPACKED = 20_000_000


def read_workbook(path: Path) -> list[tuple[list[list[str]], list[Any]]]:
    """Each visible tab's rows and merged ranges."""
    import openpyxl

    try:
        with warnings.catch_warnings(), path.open("rb") as file:
            warnings.simplefilter("ignore")
            _check_size(path)
            workbook = openpyxl.load_workbook(file, data_only=True)
            formulas = openpyxl.load_workbook(file)
    except RetirageError:
        raise
    except Exception as error:  # A damaged workbook fails in any of the zip, XML and model layers.
        remedy = "Save it again as .xlsx, with no password."
        raise RetirageError("this workbook is damaged or encrypted", remedy, path) from error
    tabs = []
    for tab in (tab for tab in workbook.worksheets if tab.sheet_state == "visible"):
        if tab.max_row * tab.max_column > MOST_CELLS:
            raise RetirageError(f'tab "{tab.title}" has over {MOST_CELLS:,} cells', "Delete what is unused.", path)
        # A program that is no spreadsheet saves formulas without their results.
        for cell in (cell for row in tab.iter_rows() for cell in row if cell.value is None and cell.data_type == "n"):
            if formulas[tab.title][cell.coordinate].data_type == "f":
                cause = f'the formula in {cell.coordinate} of "{tab.title}" has no result'
                raise RetirageError(cause, "Open the workbook in a spreadsheet, and save it again.", path)
        rows = [[_shown(cell.value, cell.number_format) for cell in row] for row in tab.iter_rows()]
        if any(map(any, rows)):
            tabs.append((rows, list(tab.merged_cells.ranges)))
    return tabs


def _check_size(path: Path) -> None:
    """Before loading, which makes an object of every cell, those that a merge covers included."""
    from openpyxl.worksheet.cell_range import CellRange

    with zipfile.ZipFile(path) as archive:
        parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
        is_too_large = sum(part.file_size for part in parts) > _LARGEST_UNPACKED
        merges = (ref for part in parts for ref in re.findall(rb'mergeCell ref="([A-Z\d:]+)"', archive.read(part)))
        if is_too_large or sum(math.prod(CellRange(ref.decode()).size.values()) for ref in merges) > MOST_CELLS:
            raise RetirageError(f"this workbook has over {MOST_CELLS:,} cells", "Delete what is unused.", path)


def _shown(value: object, number_format: str) -> str:
    if isinstance(value, datetime.date):
        return f"{value:%d/%m/%Y}"
    if isinstance(value, int | float):
        if "%" in number_format:
            return f"{value * 100:.12g} %"
        return f"{value:+.12g}" if re.match(r'["\\]?\+', number_format) and value else f"{value:.12g}"
    text = "" if value is None else str(value).replace("_x000D_", "").replace("\r", "")
    return unicodedata.normalize("NFC", text)
