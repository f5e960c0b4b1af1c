"""A deck given as rows, one card to a row, under French or English column names."""

import re
from pathlib import Path
from typing import cast, get_args

from pipeline.errors import RetirageError
from pipeline.language import known_codes, load_language
from pipeline.model import keepsake
from pipeline.model.reading import Line, Origin, Paragraph, Region, Spot
from pipeline.ocr import bullets
from pipeline.ocr.data.delimited import Rows
from pipeline.ocr.data.tabular import cell_lines
from pipeline.ocr.data.workbook import Tab
from pipeline.text.markup import plain, with_plain_stars_escaped
from pipeline.text.normalise import slug

_NAMES = {
    "id": "id identifiant",
    "title": "title titre name nom card carte nom-de-la-carte card-name intitule",
    "variant": "variant variante couleur colour color",
    "number": "number numero no n num",
    "copies": "count nombre nb nbr nbre amount",
    "picture": "picture image illustration",
    "text": "text texte description body corps contenu",
}
_FIELD_OF = {name: field for field, names in _NAMES.items() for name in names.split()}
_COPIES = re.compile(
    r"(?:(?:nb|nbre?|nombre|number|no?|quantite|qte)-(?:de-|d-|of-)?)?(?:exemplaires?|copies?)(?:-.*)?|(?:nb-)?ex"
    r"|(?:nb|nbre?|nombre|number|quantite)-(?:de-|of-)?(?:cartes|cards)|card-count"
    r"|(?:quantites?|quantity|qt[ey]?)(?:-(?:a-imprimer|to-print|totale?|(?:par|per|dans-le|in)-\w+))?"
)
_TELLING = {"title", "titre", "card", "carte", "copies", "exemplaires"}
_OUR_COLUMNS = ["id", "title", "variant", "number", "copies"]
_MOST_ROWS_ABOVE_HEADER = 8
_MOST_COPIES = 1000


def _field_of(name: str) -> str:
    return _FIELD_OF.get(slug(name), "copies" if _COPIES.fullmatch(slug(name)) else "")


def header_row(rows: list[list[str]]) -> int | None:
    """The row that names a title column and some other. A sheet's own title may stand above it."""
    filled = [index for index, row in enumerate(rows) if any(cell.strip() for cell in row)]
    for index in filled[:_MOST_ROWS_ABOVE_HEADER]:
        names = [_field_of(cell) for cell in rows[index] if cell.strip()]
        if "title" in names and len(names) > 1:
            return index
    return None


def is_plainly_a_deck(tab: Tab, header: int) -> bool:
    """A reference table may well have a Name column. A deck's names are more telling, and it is one table."""
    rows = _unmerged(tab, header)
    names = {slug(cell) for cell in rows[header]}
    is_telling = bool(names & _TELLING) or {"title", "text"} <= set(map(_field_of, names))
    captions = [row for row in rows[header:] if sum(bool(cell.strip()) for cell in row) == 1]
    return is_telling and len(captions) <= len(rows) / 20 + ("id" in names) * len(rows)


def total_row(rows: list[list[str]], header: int) -> int | None:
    """The last row, if it holds only the word "total" and numbers."""
    filled = [index for index, row in enumerate(rows) if index > header and any(cell.strip() for cell in row)]
    words = [slug(cell) for cell in rows[filled[-1]] if re.search(r"[^\W\d]", cell)] if len(filled) > 1 else []
    return filled[-1] if words in (["total"], ["totaux"]) else None


def cards_of_rows(tab: Tab, header: int, path: Path) -> list[tuple[Region, str]]:
    """Each card, with its cell in the last column of our own cards.csv."""
    rows = _unmerged(tab, header)
    names = [name.strip() for name in rows[header]]
    is_ours = names[: len(_OUR_COLUMNS)] == _OUR_COLUMNS or keepsake.COLUMN in names
    has_star_lists = any(bullets.holds_star_list(cell) for row in rows for cell in row)
    cards = []
    for line, row in ((tab.number(y), rows[y]) for y in range(header + 1, len(rows))):
        if [cell.strip() for cell in row] == names:
            continue
        kept = "".join(cell for name, cell in zip(names, row, strict=False) if name == keepsake.COLUMN)
        row = ["" if names[x : x + 1] == [keepsake.COLUMN] else cell for x, cell in enumerate(row)]
        if not any(cell.strip() for cell in row):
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
            field = _field_of(name)
            if value:
                field = "" if field in seen - {"text"} else field
                lines = _lines_of(value, field, is_ours, has_star_lists and not has_notes)
                _store(card, field, name, value, lines, f"{path}:{line}")
                if is_ours and not field:
                    _name_by_role(card.paragraphs[-1], name)
            seen.add(field)
        cards.append((card, kept))
    spellings: dict[str, str] = {}
    for card, _ in cards:
        card.variant = card.variant and spellings.setdefault(slug(card.variant) or card.variant, card.variant)
    return cards


def _unmerged(tab: Tab, header: int) -> Rows:
    """A cell that is merged down holds for each of its rows. If it is the title, they are one card."""
    rows = [list(row) for row in tab.rows]
    merges = {(y, x): high for (y, x), (high, _) in tab.spans.items() if y > header and high > 1}
    titles = {y: high for (y, x), high in merges.items() if _field_of(rows[header][x]) == "title"}
    for (y, x), high in merges.items():
        for below in range(y + 1, y + high):
            rows[below][x] = rows[y][x]
    for y, high in titles.items():
        joined = ["\n".join(filter(None, dict.fromkeys(cells))) for cells in zip(*rows[y : y + high], strict=True)]
        rows[y : y + high] = [joined, *[[]] * (high - 1)]
    return rows


def _name_by_role(paragraph: Paragraph, name: str) -> None:
    """Our own columns are headed by roles, which are not labels to print."""
    if name in get_args(Spot):
        paragraph.label, paragraph.place = None, cast(Spot, name)
    elif any(name in load_language(code).labels for code in known_codes()):
        paragraph.label = None


def _lines_of(value: str, field: str, is_ours: bool, lone_star_is_bullet: bool) -> list[Line]:
    # A title holds no list, and in our own cards.csv a list of numbers ("- 2 cartes") is already marked up.
    if field in ("title", "number") or (is_ours and "\n- " in value):
        return [Line(line.strip()) for line in with_plain_stars_escaped(value).split("\n")]
    return cell_lines(value, lone_star_is_bullet)


def _store(card: Region, field: str, name: str, value: str, lines: list[Line], where: str) -> None:
    if field == "id":
        card.id = value
    elif field == "variant":
        card.variant = plain(value)
    elif field == "picture" and re.search(r"(?i)\.(?:png|jpe?g|svg|webp|gif|tiff?|bmp|hei[cf])$", value):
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
