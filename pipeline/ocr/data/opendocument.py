"""An ODS file's tabs, less their hidden rows and columns. The file stores each cell as it is shown."""

import re
import unicodedata
import zipfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from pipeline.errors import Message, Notice, RetirageError
from pipeline.ocr.data.delimited import check_size
from pipeline.ocr.data.workbook import Tab, raised, stressed, tell_left_out

_ROWS, _COLUMNS = "descendant::table:table-row", "descendant::table:table-column"
_CELLS = "table:table-cell|table:covered-table-cell"
_STRUCK, _SUPERSCRIPT = "~", "^"
_LARGEST_XML = 40_000_000


def read_opendocument(path: Path, notices: list[Notice], keeps_hidden: bool = False) -> list[Tab]:
    import odfdo

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist() if part.filename.endswith(".xml")) > _LARGEST_XML:
                raise RetirageError.of("workbook-too-large", path)
        document = odfdo.Document(path)
        tables = document.body.tables
        styles = {style.name: style for style in document.get_styles(automatic=True) if hasattr(style, "name")}
    except RetirageError:
        raise
    except Exception as error:  # A damaged file fails in any of the zip, XML and model layers.
        raise RetirageError.of("damaged-workbook", path, suffix=".ods") from error
    looks = {name: _look_of(style) for name, style in styles.items() if name}
    tabs = []
    for table in tables:
        if table.style in styles and styles[table.style].get_elements("style:table-properties[@table:display='false']"):
            notices.append(Message.of("hidden-tab", file=path, tab=table.name))
        else:
            tabs.append(_tab_of(table, looks, path, notices, keeps_hidden))
    return [tab for tab in tabs if any(map(any, tab.rows))]


def _look_of(style: Any) -> str:
    """Its stars in our markup, or that it is struck out or raised."""
    font: dict[str, str] = next((each.attributes for each in style.get_elements("style:text-properties")), {})
    if any(font.get(f"style:text-line-through-{key}", "none") != "none" for key in ("style", "type")):
        return _STRUCK
    if re.match("super|[1-9]", font.get("style:text-position", "")):
        return _SUPERSCRIPT
    return ("**" if font.get("fo:font-weight") == "bold" else "") + (
        "*" if font.get("fo:font-style") == "italic" else ""
    )


def _repeated(elements: list[Any], key: str) -> Iterator[tuple[range, Any]]:
    """Each element with the range of rows or columns that it fills. The last may fill a million empty ones."""
    start = 0
    for element in elements:
        yield range(start, start := start + int(element.get_attribute(f"table:number-{key}-repeated") or 1)), element


def _is_hidden(element: Any) -> bool:
    return element.get_attribute("table:visibility") in ("collapse", "filter")


def _tab_of(table: Any, looks: dict[str, str], path: Path, notices: list[Notice], keeps_hidden: bool) -> Tab:
    rows = list(_repeated(table.get_elements(_ROWS), "rows"))
    cells = [
        (ys, xs, cell, _runs_of(cell, looks))
        for ys, row in rows
        for xs, cell in _repeated(row.get_elements(_CELLS), "columns")
        if cell.tag == "table:table-cell"
    ]
    filled = [each for each in cells if any(text.strip() for text, _ in each[3])]
    height, width = max([0, *(each[0].stop for each in filled)]), max([0, *(each[1].stop for each in filled)])
    check_size(height * width, width, path)
    lines = rows, list(_repeated(table.get_elements(_COLUMNS), "columns"))
    hidden = [[] if keeps_hidden else [places for places, each in own if _is_hidden(each)] for own in lines]
    down, across = (
        {place: index for index, place in enumerate(p for p in range(count) if not any(p in each for each in own))}
        for count, own in zip((height, width), hidden, strict=True)
    )
    tab = Tab([[""] * len(across) for _ in down], numbers=[y + 1 for y in down])
    left_out: dict[str, list[object]] = {"hidden-row": [], "hidden-column": [], "struck-row": []}
    for y, x, cell, runs in ((y, x, cell, runs) for ys, xs, cell, runs in filled for y in ys for x in xs):
        if y not in down or x not in across:
            left_out["hidden-column" if y in down else "hidden-row"].append(x + 1 if y in down else y + 1)
            continue
        tab.rows[down[y]][across[x]] = _marked_up(runs)
        left_out["struck-row"] += [y + 1] if any(look == _STRUCK for _, look in runs) else []
        high, wide = (int(cell.get_attribute(f"table:number-{key}-spanned") or 1) for key in ("rows", "columns"))
        if high * wide > 1:
            tab.spans[down[y], across[x]] = sum(y <= p < y + high for p in down), sum(x <= p < x + wide for p in across)
    tab.hides_columns = bool(left_out["hidden-column"])
    tell_left_out(left_out, table.name, path, notices)
    return tab


def _runs_of(cell: Any, looks: dict[str, str]) -> list[tuple[str, str]]:
    """A cell's runs of text, each with its look. The cell's comment is left out."""

    def runs(element: Any, look: str) -> Iterator[tuple[str, str]]:
        look = looks.get(element.get_attribute("text:style-name"), look)
        blanks = {"text:s": " ", "text:tab": " ", "text:line-break": "\n"}
        yield blanks.get(element.tag, element.text or ""), look
        for child in element.children:
            yield from runs(child, look)
            yield child.tail or "", look

    is_struck = looks.get(cell.get_attribute("table:style-name")) == _STRUCK
    paragraphs = ([*runs(each, _STRUCK if is_struck else ""), ("\n", "")] for each in cell.get_elements("text:p"))
    return [run for paragraph in paragraphs for run in paragraph if run[0]][:-1]


def _marked_up(runs: list[tuple[str, str]]) -> str:
    runs = [(raised(text), "") if look == _SUPERSCRIPT else (text, look) for text, look in runs if look != _STRUCK]
    kept = groupby(runs, key=lambda run: run[1])
    parts = [("".join(text for text, _ in own), stars) for stars, own in kept]
    return unicodedata.normalize("NFC", stressed(parts))
