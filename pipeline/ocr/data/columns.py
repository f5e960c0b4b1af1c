"""A deck given as rows, one card to a row, under French or English column names."""

import re
from pathlib import Path

from pipeline.errors import RetirageError
from pipeline.model.reading import Line, Origin, Paragraph, Region
from pipeline.ocr import bullets
from pipeline.ocr.data.tabular import cell_lines
from pipeline.text.markup import with_plain_stars_escaped
from pipeline.text.normalise import slug

_NAMES = {
    "id": "id identifiant",
    "title": "title titre name nom card carte nom-de-la-carte card-name intitule",
    "variant": "variant variante couleur colour color",
    "number": "number numero no n num",
    "copies": "copies exemplaires quantite quantity qty qte count nombre nb nombre-d-exemplaires",
    "picture": "picture image illustration",
    "text": "text texte description body corps contenu",
}
_FIELD_OF = {name: field for field, names in _NAMES.items() for name in names.split()}
_TELLING = {"title", "titre", "card", "carte", "copies", "exemplaires"}
_OUR_COLUMNS = ["id", "title", "variant", "number", "copies"]
_MOST_ROWS_ABOVE_HEADER = 8
_MOST_COPIES = 1000


def header_row(rows: list[list[str]]) -> int | None:
    """The row that names a title column and some other. A sheet's own title may stand above it."""
    filled = [index for index, row in enumerate(rows) if any(cell.strip() for cell in row)]
    for index in filled[:_MOST_ROWS_ABOVE_HEADER]:
        names = [_FIELD_OF.get(slug(cell)) for cell in rows[index] if cell.strip()]
        if "title" in names and len(names) > 1:
            return index
    return None


def is_plainly_a_deck(rows: list[list[str]], header: int) -> bool:
    """A reference table may well have a Name column. A deck's names are more telling, and it is one table."""
    names = {slug(cell) for cell in rows[header]}
    is_telling = bool(names & _TELLING) or {"title", "text"} <= {_FIELD_OF.get(name) for name in names}
    captions = [row for row in rows[header:] if sum(bool(cell.strip()) for cell in row) == 1]
    return is_telling and len(captions) <= len(rows) / 20 + ("id" in names) * len(rows)


def total_row(rows: list[list[str]], header: int) -> int | None:
    """The last row, if it holds only the word "total" and numbers."""
    filled = [index for index, row in enumerate(rows) if index > header and any(cell.strip() for cell in row)]
    words = [slug(cell) for cell in rows[filled[-1]] if re.search(r"[^\W\d]", cell)] if len(filled) > 1 else []
    return filled[-1] if words in (["total"], ["totaux"]) else None


def cards_of_rows(rows: list[list[str]], header: int, path: Path) -> list[Region]:
    names = [name.strip() for name in rows[header]]
    is_ours = names[: len(_OUR_COLUMNS)] == _OUR_COLUMNS
    has_star_lists = any(bullets.holds_star_list(cell) for row in rows for cell in row)
    cards = []
    for line, row in enumerate(rows[header + 1 :], header + 2):
        if not any(cell.strip() for cell in row) or [cell.strip() for cell in row] == names:
            continue
        card = Region("card", [], Origin(line=line))
        seen: set[str] = set()
        has_notes = any(bullets.calls_footnote(with_plain_stars_escaped(cell)) for cell in row)
        for index, cell in enumerate(row):
            # The apostrophe that kept a spreadsheet from taking the text for a formula.
            value = re.sub(r"^'(?='*[=+\-@])", "", cell.strip())
            name = names[index] if index < len(names) else ""
            if value and not name:
                remedy = "Name that column, or put quotes around a text that holds the separator."
                raise RetirageError(f'"{value[:30]}" is in a column with no name', remedy, f"{path}:{line}")
            field = _FIELD_OF.get(slug(name), "")
            if value:
                field = "" if field in seen - {"text"} else field
                lines = _lines_of(value, field, is_ours, has_star_lists and not has_notes)
                _store(card, field, name, value, lines, f"{path}:{line}")
            seen.add(field)
        cards.append(card)
    spellings: dict[str, str] = {}
    for card in cards:
        card.variant = card.variant and spellings.setdefault(slug(card.variant) or card.variant, card.variant)
    return cards


def _lines_of(value: str, field: str, is_ours: bool, lone_star_is_bullet: bool) -> list[Line]:
    # A title holds no list, and in our own cards.csv a list of numbers ("- 2 cartes") is already marked up.
    if field in ("title", "number") or (is_ours and "\n- " in value):
        return [Line(line.strip()) for line in with_plain_stars_escaped(value).split("\n")]
    return cell_lines(value, lone_star_is_bullet)


def _store(card: Region, field: str, name: str, value: str, lines: list[Line], where: str) -> None:
    if field == "id":
        card.id = value
    elif field == "variant":
        card.variant = value
    elif field == "picture" and re.search(r"(?i)\.(?:png|jpe?g|svg|webp|gif|tiff?|bmp)$", value):
        card.picture = value
    elif field == "copies":
        count = re.fullmatch(r"(?i)[x×]?\s*(\d+)(?:[.,]0+)?\s*[x×]?", value)
        if not count or int(count[1]) > _MOST_COPIES:
            raise RetirageError(f'"{value}" is not a number of copies', "Write a whole number up to 1000.", where)
        card.copies = int(count[1])
    elif field == "title":
        card.paragraphs.append(Paragraph(lines, "title"))
    elif field == "number":
        card.paragraphs.append(Paragraph(lines, "number"))
    elif field == "text":
        card.paragraphs.append(Paragraph(lines, role="text"))
    else:
        card.paragraphs.append(Paragraph(lines, role=slug(name) or "text", label=name[0].upper() + name[1:]))
