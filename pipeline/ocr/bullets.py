"""Tells a list's bullets from the minus signs, multipliers and footnote marks that look like them.

Where the lines around do not settle it, the mark stays as it was typed, which is right in either reading.
"""

import re

from pipeline.ocr.lines import BULLETS, as_list_item

# The items of one list are at most this many lines apart.
_REACH = 5
_MINUS = re.compile(r"\**[-–] +\**(?:\d|[dD]\d|[XN]\b)")
_DASHED = re.compile(r"\**[-–] +\S")
_STARRED = re.compile(r"\\?\* +\S")
_MULTIPLIER = re.compile(r"\\?\* +(?:\d+(?:[.,]\d+)?|[XN])(?!\w)(?! +[^\W\d]{3,}[sx]\b)")
_FOOTNOTE_CALL = re.compile(r"(?<=[\w)»+%.])\\\*(?![\w(])|\(\\\*\)")


def calls_footnote(marked_up: str) -> bool:
    return _FOOTNOTE_CALL.search(marked_up) is not None


def with_lists(lines: list[str], lone_star_is_bullet: bool = False) -> list[str]:
    """The marked-up lines of one card or cell, each list item opening with "- " and no other line."""
    stars_are_notes = any(map(calls_footnote, lines))
    return [
        _marked(line, lines[max(0, index - _REACH) : index + _REACH + 1], lone_star_is_bullet, stars_are_notes)
        for index, line in enumerate(lines)
    ]


def _marked(line: str, around: list[str], lone_star_is_bullet: bool, stars_are_notes: bool) -> str:
    if _MINUS.match(line):
        is_item = any(_DASHED.match(other) and not _MINUS.match(other) for other in around)
        is_item &= not any(re.match(r"\+ ?\d", other) for other in around)
        return as_list_item(line) if is_item else re.sub("^-", r"\\-", line)
    if _STARRED.match(line):
        starred = [other for other in around if _STARRED.match(other)]
        is_list = len(starred) > 1 or (lone_star_is_bullet and not stars_are_notes)
        return as_list_item(line) if is_list and not all(map(_MULTIPLIER.match, starred)) else line
    return as_list_item(line)


def with_items_apart(cell: str) -> str:
    """A line to each item, where a cell's list was saved on one line."""
    if re.match(rf"[{BULLETS}] ", cell):
        return re.sub(rf"(?<=\S) +(?=[{BULLETS}] )", "\n", cell)
    if not cell.startswith("* "):
        return cell

    def parted(match: re.Match[str]) -> str:
        is_product = match[1] not in ".,;:!?" and bool(_MULTIPLIER.match(cell, match.end()))
        is_product = is_product or (match[1].isdigit() and cell[match.end() + 2 : match.end() + 3].islower())
        return match[0] if is_product else f"{match[1]}\n"

    return re.sub(r"(\S) +(?=\* )", parted, cell)


def holds_star_list(cell: str) -> bool:
    lines = with_items_apart(cell.strip()).split("\n")
    return sum(bool(_STARRED.match(line)) and not _MULTIPLIER.match(line) for line in lines) > 1
