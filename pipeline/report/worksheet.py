"""The sheet to translate, as a CSV file or as a workbook with the cards' pictures."""

import io
import math
from itertools import groupby
from pathlib import Path
from typing import Any

import msgspec
from PIL import Image

from pipeline.model.reading import Icon
from pipeline.model.worksheet import COLUMN, Row
from pipeline.report.outputs import csv_of

# The columns that come before the translation, and the widths of all of ours, in letters.
_BEFORE, _WIDTHS = 4, (20, 30, 14, 55, 55, 32)
# In pixels as they are shown. A picture has twice as many, so that one can zoom in.
_CARD, _ICON = (205, 290), (40, 40)
# In pixels: how much higher than a picture its rows are.
_UNDER_A_PICTURE = 8
# In points.
_LINE, _PIXEL, _FONT_SIZE = 15, 0.75, 11
# A row is made high enough for a text this many times as long as its own.
_TEXT_SLACK = 1.3
_JPEG_QUALITY = 70


def _table(rows: list[Row]) -> list[list[str]]:
    names = list(dict.fromkeys(name for row in rows for name in row.others))
    before, after, headings = names[:_BEFORE], names[_BEFORE:], rows[0].memo.headings
    table = [[*before, headings.typed, headings.to_check, *after, COLUMN]]
    for row in rows:
        first, last = ([row.others.get(name, "") for name in own] for own in (before, after))
        table.append([*first, row.typed, row.to_check, *last, msgspec.json.encode(row.memo).decode()])
    return table


def as_csv(rows: list[Row]) -> bytes:
    return csv_of([[cell for x, cell in enumerate(row) if x != 1] for row in _table(rows)])


def as_xlsx(
    rows: list[Row], crops: dict[str, Path], icons: dict[str, Icon], earlier: Path | None, words: dict[str, str]
) -> bytes:
    """The other tabs of an `earlier` file stay, and so do the comments on its translations."""
    import openpyxl
    from openpyxl.styles import Alignment, Font, PatternFill

    book = openpyxl.load_workbook(earlier, rich_text=True) if earlier else openpyxl.Workbook()
    old = next(
        (tab for tab in book.worksheets if any(str(cell).lower() == COLUMN for row in tab.values for cell in row)),
        book.worksheets[0],
    )
    comments, title = _comments(old), old.title if earlier else words["translation"]
    sheet = book.create_sheet(index=book.index(old))
    book.remove(old)
    sheet.title, sheet.freeze_panes, book.active = title, "A2", sheet
    table = _table(rows)
    for y, cells in enumerate(table, 1):
        for x, text in enumerate(cells, 1):
            cell = sheet.cell(y, x, openpyxl.cell.cell.ILLEGAL_CHARACTERS_RE.sub("", text) or None)
            # As text, so that "+1 carte" is no formula.
            cell.data_type, cell.number_format = "s" if text else "n", "@"
            cell.alignment = Alignment(
                vertical="top", wrap_text=x < len(cells), horizontal="fill" if x == len(cells) else None
            )
            cell.font = Font("Calibri", _FONT_SIZE, bold=y == 1, color="999999" if x == len(cells) else None)
        if y > 1 and (sentence := rows[y - 2].memo.sentence):
            sheet.cell(y, _BEFORE + 1).fill = PatternFill("solid", fgColor="FFF8DC")
            sheet.cell(y, _BEFORE + 1).comment = comments.get(sentence) or comments.get(
                "".join((rows[y - 2].memo.earlier or [])[:1])
            )
    for x in range(1, len(table[0]) + 1):
        sheet.column_dimensions[sheet.cell(1, x).column_letter].width = _WIDTHS[min(x, len(_WIDTHS)) - 1]
    _add_cards(sheet, rows, crops)
    if pictured := {name: icon.png for name, icon in icons.items() if icon.png}:
        _add_icons(book, words["sheet_icons"], pictured)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def _comments(sheet: Any) -> dict[str, Any]:
    """By sentence, all those of its row as one."""
    from openpyxl.comments import Comment

    found = {}
    for row in sheet.iter_rows():
        memos = (cell.value for cell in row if str(cell.value).startswith('{"original"'))
        if (texts := [cell.comment.text for cell in row if cell.comment]) and (memo := next(memos, None)):
            found[msgspec.json.decode(memo).get("sentence", "")] = Comment("\n".join(texts), "")
    return found


def _add_cards(sheet: Any, rows: list[Row], crops: dict[str, Path]) -> None:
    """Each card's rows are together as high as its picture."""
    for card, group in groupby(enumerate(rows, 2), key=lambda each: each[1].memo.card):
        texts = {y: max(row.memo.sentence, row.typed, key=len) for y, row in group}
        heights = {y: _LINE * (1 + math.ceil(_TEXT_SLACK * len(text) / _WIDTHS[_BEFORE])) for y, text in texts.items()}
        if card in crops and crops[card].is_file() and any(texts.values()):
            sheet.add_image(picture := _shown(crops[card].read_bytes(), _CARD, "jpeg"), f"B{min(texts)}")
            spare = max(0, (picture.height + _UNDER_A_PICTURE) * _PIXEL - sum(heights.values())) / len(heights)
            heights = {y: round(height + spare) for y, height in heights.items()}
        for y, height in heights.items():
            sheet.row_dimensions[y].height = height


def _add_icons(book: Any, title: str, icons: dict[str, bytes]) -> None:
    """A key to the marks in the text. One from an earlier run is written over, and keeps what was typed beside it."""
    sheet = book[title] if title in book.sheetnames else book.create_sheet(title)
    sheet._images.clear()
    sheet.column_dimensions["A"].width = _WIDTHS[0]
    for y, (name, png) in enumerate(icons.items(), 1):
        sheet.cell(y, 1, f"[[{name}]]")
        sheet.add_image(_shown(png, _ICON, "png"), f"B{y}")
        sheet.row_dimensions[y].height = (_ICON[1] + _UNDER_A_PICTURE) * _PIXEL


def _shown(content: bytes, within: tuple[int, int], kind: str) -> Any:
    from openpyxl.drawing.image import Image as Drawing

    with Image.open(io.BytesIO(content)) as file:
        small = file.convert("RGB" if kind == "jpeg" else "RGBA")
    small.thumbnail((2 * within[0], 2 * within[1]))
    small.save(saved := io.BytesIO(), kind, quality=_JPEG_QUALITY)
    drawing, scale = Drawing(saved), min(within[0] / small.width, within[1] / small.height)
    drawing.width, drawing.height = round(small.width * scale), round(small.height * scale)
    return drawing
