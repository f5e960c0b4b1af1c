"""A deck given as rows, one card to a row, under French or English column names."""

import re
from itertools import zip_longest
from pathlib import Path
from statistics import median
from typing import cast, get_args

from pipeline.errors import Message, Notice, RetirageError
from pipeline.language import known_codes, load_language
from pipeline.model import keepsake
from pipeline.model.corrections import Use
from pipeline.model.reading import Line, Origin, Paragraph, Reading, Region, Spot
from pipeline.ocr import bullets
from pipeline.ocr.data import headings
from pipeline.ocr.data.delimited import Rows
from pipeline.ocr.data.headings import Column, Told, use_of
from pipeline.ocr.data.tabular import cell_lines
from pipeline.ocr.data.workbook import Tab
from pipeline.text.markup import ICON_NAME, plain, with_plain_stars_escaped
from pipeline.text.normalise import slug

_TELLING = {"title", "titre", "card", "carte", "copies", "exemplaires"}
_MOST_COPIES = 1000
# As a share of a deck's rows: those with a single cell, which in a reference sheet are captions.
_MOST_CAPTIONS = 0.05
# In letters: longer than what a reference table's cells usually hold.
_LONG_TEXT = 150
# In letters: how much of a cell an error quotes.
_QUOTED = 30
# A game's own way to write an icon: [mental] or {mental}.
_MARK = re.compile(r"(?<![\[\\])\[([a-z][a-z\d_-]{1,23})\](?![\](])|\{([a-zA-Z][\w-]{0,23})\}")
_UNDERSCORED = re.compile(r"(?<![\w\\])(__?)(?=[^\s_])((?:(?!<br)[^_\n])+?)(\s*)\1(?!\w)")


def is_plainly_a_deck(tab: Tab, header: int) -> bool:
    """Whether a tab is a deck: it has headings that only a deck has, and is one table.

    A Name column is not enough, since a reference table may well have one.
    """
    rows = _unmerged(tab, header)
    names = {slug(cell) for cell in rows[header]}
    uses = set(map(use_of, names))
    is_wordy = median(max(map(len, row), default=0) for row in rows[header:]) > _LONG_TEXT
    is_telling = bool(names & _TELLING) or ("text" in uses and (is_wordy or bool(uses & {"title", "number", "copies"})))
    captions = [row for row in rows[header:] if sum(bool(cell.strip()) for cell in row) == 1]
    return is_telling and ("id" in names or len(captions) <= len(rows) * _MOST_CAPTIONS)


def total_row(rows: list[list[str]], header: int) -> int | None:
    """The last row, if it holds only the word "total" and numbers."""
    filled = [index for index, row in enumerate(rows) if index > header and any(cell.strip() for cell in row)]
    words = [slug(cell) for cell in rows[filled[-1]] if re.search(r"[^\W\d]", cell)] if len(filled) > 1 else []
    return filled[-1] if words in (["total"], ["totaux"]) else None


def cards_of_rows(tab: Tab, header: int, told: Told, path: Path, notices: list[Notice]) -> list[tuple[Region, str]]:
    """Each card, with its cell in the last column of our own cards.csv."""
    rows = _unmerged(tab, header)
    names = [name.strip() for name in rows[header]]
    body = {tab.number(y): row for y, row in enumerate(rows) if y > header and [c.strip() for c in row] != names}
    columns, is_ours = headings.columns_of(names, list(body.values()), told), headings.is_ours(names)
    if guessed := headings.guesses(columns):
        notices.append(Message.of("columns-guessed", file=path, guesses=guessed))
    has_star_lists = any(bullets.holds_star_list(cell) for row in rows for cell in row)
    cards: list[tuple[Region, str]] = []
    for line, row in body.items():
        kept = "".join(cell for name, cell in zip(names, row, strict=False) if name == keepsake.COLUMN)
        cells = [(c, unquoted(cell)) for c, cell in zip_longest(columns, row) if cell and cell.strip()]
        cells = [(column, value) for column, value in cells if not column or column.name != keepsake.COLUMN]
        card = Region("card", [], Origin(line=line))
        has_notes = any(bullets.calls_footnote(with_plain_stars_escaped(value)) for _, value in cells)
        for column, value in cells:
            if not column or not column.name:
                raise RetirageError.of("unnamed-column", f"{path}:{line}", value=value[:_QUOTED])
            lines = _lines_of(value, column.use, is_ours, has_star_lists and not has_notes)
            _store(card, column, value, lines, f"{path}:{line}")
            if is_ours and column.use == "section":
                _name_by_role(card.paragraphs[-1], column.name)
        # Flavour text comes last on a card, wherever its column is.
        card.paragraphs.sort(key=lambda paragraph: paragraph.role == headings.FLAVOUR and not is_ours)
        if not any(column.use in ("title", "id") for column in columns):
            number = [paragraph.as_read for paragraph in card.paragraphs if paragraph.use == "number"]
            card.id = slug(" ".join([card.variant or "carte", *(number or [str(len(cards) + 1)])]))
        cards += [(card, kept)] if any(column.use != "hidden" for column, _ in cells) else []
    spellings: dict[str, str] = {}
    for card, _ in cards:
        card.variant = card.variant and spellings.setdefault(slug(card.variant) or card.variant, card.variant)
    return cards


def unquoted(cell: str) -> str:
    """Less the apostrophe that kept a spreadsheet from taking the text for a formula."""
    return re.sub(r"^'(?='*[=+\-@])", "", cell.strip())


def typed_lines(value: str, lone_star_is_bullet: bool = False) -> list[Line]:
    """With _italics_ and icon marks in our markup."""
    value = _MARK.sub(lambda mark: f"[[{(mark[1] or mark[2]).lower()}]]", value)
    value = _UNDERSCORED.sub(lambda run: f"{'*' * len(run[1])}{run[2]}{'*' * len(run[1])}{run[3]}", value)
    return cell_lines(value, lone_star_is_bullet)


def marks_in(reading: Reading) -> list[str]:
    """The names of the icons that its text calls for, and that it has no picture of."""
    names = (name for paragraph in reading.paragraphs for name in ICON_NAME.findall(paragraph.as_read))
    return [name for name in dict.fromkeys(names) if name not in reading.icons]


def _unmerged(tab: Tab, header: int) -> Rows:
    """A cell that is merged down holds for each of its rows. If it is the title, they are one card."""
    rows = [list(row) for row in tab.rows]
    merges = {(y, x): high for (y, x), (high, _) in tab.spans.items() if y > header and high > 1}
    titles = {y: high for (y, x), high in merges.items() if use_of(rows[header][x]) == "title"}
    for (y, x), high in merges.items():
        for below in range(y + 1, y + high):
            rows[below][x] = rows[y][x]
    for y, high in titles.items():
        joined = ["\n".join(filter(None, dict.fromkeys(cells))) for cells in zip(*rows[y : y + high], strict=True)]
        rows[y : y + high] = [joined, *[[]] * (high - 1)]
    return rows


def _name_by_role(paragraph: Paragraph, name: str) -> None:
    """Takes the label off a paragraph of our own cards.csv, whose headings are roles or places."""
    if name in get_args(Spot):
        paragraph.label, paragraph.place = None, cast(Spot, name)
    elif any(name in load_language(code).labels for code in known_codes()):
        paragraph.label = None


def _lines_of(value: str, use: Use, is_ours: bool, lone_star_is_bullet: bool) -> list[Line]:
    # A title holds no list, and in our own cards.csv a list of numbers ("- 2 cartes") is already marked up.
    if use in ("title", "number") or (is_ours and "\n- " in value):
        return [Line(line.strip()) for line in with_plain_stars_escaped(value).split("\n")]
    return (cell_lines if is_ours else typed_lines)(value, lone_star_is_bullet)


def _store(card: Region, column: Column, value: str, lines: list[Line], where: str) -> None:
    use = column.use
    if use == "hidden":
        card.keys += [value] if column.is_a_key else []
    elif use == "id":
        card.id = value
    elif use == "variant":
        card.variant = plain(value)
    elif use == "picture" and re.search(r"(?i)\.(?:png|jpe?g|svg|webp|gif|tiff?|bmp|hei[cf])$", value):
        card.picture = value
    elif use == "copies":
        count = re.fullmatch(r"(?i)[x×]?\s*(\d+)(?:[.,]0+)?\s*[x×]?", value)
        if not count or int(count[1]) > _MOST_COPIES:
            raise RetirageError.of("bad-copies", where, value=value)
        card.copies = int(count[1])
    elif use == "title" or use == "number":
        card.paragraphs.append(Paragraph(lines, use))
    elif use == "text":
        card.paragraphs.append(Paragraph(lines, role="text"))
    else:
        card.paragraphs.append(Paragraph(lines, role=column.role, label=column.label, place=column.place))
