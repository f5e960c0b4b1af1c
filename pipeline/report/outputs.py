"""A document as data.json, text.md and cards.csv."""

import csv
import io
import re

import msgspec

from pipeline.compare.differences import field_name
from pipeline.language import load_language
from pipeline.model import keepsake
from pipeline.model.document import Card, Deck, Document, Prose, Section, Table
from pipeline.report.listings import as_json
from pipeline.text.markup import escape, plain


def json_schema() -> bytes:
    header = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Retirage data.json, format 1",
    }
    return as_json(header | msgspec.json.schema(Document))


def as_markdown(document: Document) -> str:
    parts = [f"# {document.title}"]
    if isinstance(document, Deck):
        parts += map(_card_markdown, document.faces)
    else:
        for block in document.blocks:
            parts.append(
                ("## " if block.heading else "") + block.text if isinstance(block, Prose) else _table_markdown(block)
            )
    # Markdown lets HTML through, and users' text must stay text.
    return re.sub(r"<(?=[a-zA-Z/!?])", r"\\<", "\n\n".join(parts)).replace("\0", "<br>") + "\n"


def facts_of(card: Card) -> str:
    """What follows its title in a listing: " (3, vert, ×2)"."""
    facts = ", ".join(filter(None, [card.number, card.variant, None if card.copies == 1 else f"×{card.copies}"]))
    return f" ({facts})" if facts else ""


def labelled(section: Section, lang: str) -> str:
    """Its text, after its label in bold. A field with no label goes by the name that it was given."""
    if not (label := section.label or field_name(section, lang)):
        return section.text
    gap = "\n" if section.text.startswith("- ") else " "
    return f"**{escape(label)}{load_language(lang).phrases['colon'].rstrip()}**{gap}{section.text}"


def icon_in_words(icon: str) -> str:
    name, _, value = icon.partition(":")
    return f"({value} {name})" if value else f"({name})"


def _card_markdown(card: Card) -> str:
    heading = f"## {card.title or card.id}{facts_of(card)}"
    sections = [f"**{s.label}**\n{s.text}" if s.label else s.text for s in card.sections]
    return "\n\n".join([heading, *sections])


def _table_markdown(table: Table) -> str:
    width = table.width
    grid = [[""] * width for _ in table.rows]
    for y, x, cell in table.placed():
        grid[y][x] = cell.text.replace("|", "\\|").replace("\n", "\0")
    if not grid or not all(cell.header for cell in table.rows[0]):
        grid.insert(0, [""] * width)
    grid.insert(1, ["---"] * width)
    lines = "\n".join(f"| {' | '.join(row)} |" for row in grid)
    return f"## {table.caption}\n\n{lines}" if table.caption else lines


def as_csv(deck: Deck, with_keepsakes: bool = True) -> bytes:
    """One column to a role."""
    columns: list[tuple[str, int]] = []
    cells = [_section_cells(card) for card in deck.faces]
    for own in cells:
        # Each card's order is kept: a new role goes in after the one that it follows.
        at = 0
        for key in own:
            if key not in columns:
                columns.insert(at, key)
            at = columns.index(key) + 1
    if any(card.picture for card in deck.faces):
        columns.append(("picture", 0))
        cells = [own | {("picture", 0): card.picture or ""} for card, own in zip(deck.faces, cells, strict=True)]
    if with_keepsakes:
        columns.append((keepsake.COLUMN, 0))
        cells = [own | {columns[-1]: _keepsake_of(card, deck)} for card, own in zip(deck.faces, cells, strict=True)]
    rows = [["id", "title", "variant", "number", "copies", *(role for role, _ in columns)]]
    for card, own in zip(deck.faces, cells, strict=True):
        fields = [card.id, card.title, card.variant or "", card.number or "", str(card.copies)]
        rows.append(fields + [own.get(key, "") for key in columns])
    return csv_of(rows)


def csv_of(rows: list[list[str]]) -> bytes:
    """In the form that French Excel opens by a double click."""
    csv.writer(out := io.StringIO(), delimiter=";").writerows(map(_as_text, row) for row in rows)
    return out.getvalue().encode("utf-8-sig")


def _keepsake_of(card: Card, deck: Deck) -> str:
    words = " ".join([card.title, *(section.text for section in card.sections)])
    origin, is_back = card.source, any(card is back for back in deck.backs)
    stated = [key for key in keepsake.OF_THE_DECK if key != "title" or not deck.is_untitled]
    kept = keepsake.Keepsake(
        {key: value for key in stated if (value := getattr(deck, key))},
        [(section.role, section.label, section.place) for section in card.sections if section.text],
        (card.variant, deck.variants[card.variant]) if card.variant and card.variant in deck.variants else None,
        (origin.crop, origin.illustration)
        if origin and origin.crop and origin.illustration and card.picture is None
        else None,
        {name: icon for name, icon in deck.icons.items() if f"[[{name}]" in words or f"[[{name}:" in words},
        card.revised,
        card.small_print,
        [doubt for doubt in card.doubts if doubt.holds_a_value],
        card.back,
        is_back,
        origin.crop if origin and is_back and not words.strip() else None,
        card.fit,
        card.focus,
        card.original,
    )
    return msgspec.json.encode(kept).decode()


def _section_cells(card: Card) -> dict[tuple[str, int], str]:
    cells: dict[tuple[str, int], str] = {}
    for section in card.sections:
        cells[plain(section.role), sum(role == section.role for role, _ in cells)] = section.text
    return cells


def _as_text(value: str) -> str:
    """A spreadsheet would run these as formulas. The reader takes the apostrophe off again."""
    return f"'{value}" if re.match(r"'*[=+\-@\t\r]", value) else value
