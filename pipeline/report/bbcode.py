"""A document for a forum."""

import re
from collections.abc import Sequence

from pipeline.model.document import Card, Deck, Document, Table
from pipeline.report.outputs import facts_of, icon_in_words, labelled
from pipeline.text.markup import blocks_of, escape, parse

# No escape works on every forum. An invisible joiner after the bracket does, since no tag starts with one.
_OPENS_A_TAG, _DISARMED = re.compile(r"\[(?=[/*a-zA-Z]|$)"), "[\u2060"


def as_bbcode(document: Document, cards: Sequence[Card]) -> str:
    parts = [_heading(document.title)]
    for card in cards:
        texts = (_text(labelled(section, document.lang)) for section in card.sections)
        parts.append("\n".join([_heading((card.title or card.id) + escape(facts_of(card))), *texts]))
    for block in [] if isinstance(document, Deck) else document.blocks:
        if isinstance(block, Table):
            parts.append(_table(block))
        else:
            parts.append(_heading(block.text) if block.heading else _text(block.text))
    return "\n\n".join(filter(None, [*parts, _text(document.credit)])) + "\n"


def _heading(text: str) -> str:
    """A heading without [size], since forums disagree on its unit."""
    return f"[b][u]{_inline(text, is_bold=True)}[/u][/b]"


def _text(text: str, is_bold: bool = False) -> str:
    return "\n".join(
        "[list]\n" + "".join(f"[*]{_inline(line, is_bold)}\n" for line in lines) + "[/list]"
        if is_list
        else _inline("\n".join(lines), is_bold)
        for is_list, lines in blocks_of(text)
    )


def _inline(text: str, is_bold: bool) -> str:
    """`is_bold` where it stands in bold already."""
    pieces = []
    for run in parse(text):
        piece = icon_in_words(run.text) if run.icon else _OPENS_A_TAG.sub(_DISARMED, run.text)
        piece = f"[i]{piece}[/i]" if run.italic else piece
        pieces.append(f"[b]{piece}[/b]" if run.bold and not is_bold else piece)
    return "".join(pieces)


def _table(table: Table) -> str:
    """Forums cannot merge cells. A merged value is repeated, as it holds for each; a merged heading is not."""
    grid = [[""] * table.width for _ in table.rows]
    for y, x, cell in table.placed():
        text = f"[b]{_text(cell.text, True)}[/b]" if cell.header and cell.text else _text(cell.text)
        columns = 1 if cell.header or cell.colspan == table.width else cell.colspan
        for row in grid[y : y + cell.rowspan]:
            row[x : x + columns] = [text] * columns
    rows = ("[tr]" + "".join(f"[td]{text}[/td]" for text in row) + "[/tr]" for row in grid)
    return "\n".join([*([_heading(table.caption)] if table.caption else []), "[table]", *rows, "[/table]"])
