"""One cell of a workbook, as the spreadsheet shows it."""

import datetime
import re
import unicodedata
from itertools import groupby
from typing import Any

from openpyxl.cell.rich_text import CellRichText
from xlfmt import format_value

from pipeline.language import DEFAULT, load_language
from pipeline.ocr.data.workbook import raised, stressed

# Excel's own short date follows the computer's region, and so do the names of days.
_REGIONAL_DATE = re.compile(r"^mm-dd-yy$|ddd")
_REGION, _ENGLISH_REGION = re.compile(r"\[\$-[^\]]*\]"), re.compile(r"\[\$-(?:\w*09|en-\w+)\]")
_BARE_FRACTION = re.compile(r"^\?+/")


def is_struck(cell: Any) -> bool:
    """Whether any of its text is struck out."""
    return cell.value is not None and any(font.strike for _, font in _runs(cell))


def shown(cell: Any) -> str:
    """In our markup, and without what is struck out."""
    runs = [(text, font) for text, font in _runs(cell) if not font.strike]
    if not isinstance(cell.value, CellRichText):
        text = _formatted(cell.value, cell.number_format) if runs and cell.value is not None else ""
    else:
        styles = groupby(runs, key=lambda run: ("**" if run[1].b else "") + ("*" if run[1].i else ""))
        parts = [("".join(text for text, _ in own), stars) for stars, own in styles]
        text = stressed(parts)
    return unicodedata.normalize("NFC", text.replace("_x000D_", "").replace("\r", ""))


def _runs(cell: Any) -> list[tuple[str, Any]]:
    blocks = cell.value if isinstance(cell.value, CellRichText) else [""]
    runs = [(block, cell.font) if isinstance(block, str) else (block.text, block.font) for block in blocks]
    return [(raised(text) if font.vertAlign == "superscript" else text, font) for text, font in runs]


def _formatted(value: Any, pattern: str) -> str:
    if isinstance(value, datetime.date) and _REGIONAL_DATE.search(pattern):
        return f"{value:%d/%m/%Y}"
    is_english, pattern = _ENGLISH_REGION.search(pattern), _REGION.sub("", pattern)
    if isinstance(value, datetime.date) and "mmm" in pattern and not is_english:
        short, long = (
            load_language(DEFAULT).phrases[key].split()[value.month - 1] for key in ("short_months", "months")
        )
        pattern = re.sub("m{3,}", lambda letters: f'"{short if len(letters[0]) == 3 else long}"', pattern)
    if isinstance(value, str):
        return str(format_value(value, pattern)) if "@" in pattern else value
    if pattern == "General" and not isinstance(value, bool):
        return f"{value:.12g}" if isinstance(value, int | float) else str(value)
    number = value / datetime.timedelta(days=1) if isinstance(value, datetime.timedelta) else value
    # xlfmt drops the whole part of a fraction that has no place for one, and the sign under a condition.
    text = " ".join(format_value(number, _BARE_FRACTION.sub(r"# \g<0>", pattern)).split())
    if isinstance(number, int | float) and number < 0 and re.search(r"\[[<>=]", pattern) and "-" not in text:
        text = f"-{text}"
    # In French, a comma would be a decimal point.
    return re.sub(r"(?<=\d),(?=\d{3})", "\u00a0", text) if "#,#" in pattern else text
