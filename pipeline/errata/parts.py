"""A document as a flat table of all that a person can edit, so that two states of it are easily compared."""

from collections import Counter
from typing import Literal, NamedTuple

from rapidfuzz import fuzz

from pipeline.model.document import Card, Deck, Document, Prose, Table
from pipeline.text.merge import carried

Kind = Literal["title", "number", "variant", "copies", "picture", "section", "caption", "cell", "span", "paragraph"]
_WORDED = ("title", "section", "caption", "cell", "paragraph")
PLAIN_SPAN, NO_PICTURE = "1x1", "-"


class Part(NamedTuple):
    # A card's id, a table's, or "" for the rest of a sheet.
    owner: str
    kind: Kind
    # A cell's row and column; a paragraph's index; or how many sections of its role come before a section.
    at: tuple[int, ...] = ()
    role: str = ""

    @property
    def is_worded(self) -> bool:
        return self.kind in _WORDED


# What is empty is left out.
Parts = dict[Part, str]


def parts_of(document: Document) -> Parts:
    parts: Parts = {}
    if isinstance(document, Deck):
        for card in document.faces:
            parts |= _card_parts(card)
    else:
        parts[Part("", "title")] = document.title
        for index, block in enumerate(document.blocks):
            parts |= {Part("", "paragraph", (index,)): block.text} if isinstance(block, Prose) else _table_parts(block)
    return tidied(parts)


def section_part(card: Card, index: int) -> Part:
    role = card.sections[index].role if card.sections else "text"
    return Part(card.id, "section", (sum(s.role == role for s in card.sections[:index] if s.text),), role)


def _card_parts(card: Card) -> Parts:
    return {
        Part(card.id, "title"): card.title,
        Part(card.id, "number"): card.number or "",
        Part(card.id, "variant"): card.variant or "",
        Part(card.id, "copies"): str(card.copies),
        Part(card.id, "picture"): NO_PICTURE if card.picture == "" else card.picture or "",
        **{section_part(card, index): section.text for index, section in enumerate(card.sections) if section.text},
    }


def _table_parts(table: Table) -> Parts:
    parts = {Part(table.id, "caption"): table.caption or ""}
    for y, x, cell in table.placed():
        parts[Part(table.id, "cell", (y + 1, x + 1))] = cell.text
        parts[Part(table.id, "span", (y + 1, x + 1))] = f"{cell.rowspan}x{cell.colspan}"
    return parts


def tidied(parts: Parts) -> Parts:
    """Without what is empty, and with the sections that are left counted again."""
    counts: Counter[tuple[str, str]] = Counter()
    tidy = {}
    for part, text in sorted(parts.items()):
        if text:
            tidy[part._replace(at=(counts[part.owner, part.role],)) if part.kind == "section" else part] = text
            counts[part.owner, part.role] += 1
    return tidy


def changed_parts(old: Parts, new: Parts) -> list[Part]:
    return sorted(part for part in old | new if old.get(part) != new.get(part))


def dropped_section(old: Parts, new: Parts) -> Part | None:
    """A section of `old` that `new` lacks. Among several of one role, it is the least like any that is left."""
    last = next((part for part in reversed(old) if part.kind == "section" and part not in new), None)
    if not last:
        return None
    namesakes = [last._replace(at=(at,)) for at in range(last.at[0] + 1)]
    left = [new[part] for part in namesakes if part in new]
    return min(reversed(namesakes), key=lambda part: max((fuzz.ratio(old[part], text) for text in left), default=0))


def carried_over(old: Parts, new: Parts, other: Parts, overrule: bool) -> tuple[Parts, list[Part]]:
    """`other`, changed as `old` was into `new`; and the parts that clash, where `overrule` prefers `new`."""
    result, clashes = dict(other), []
    gone = {part.owner for part in old} - {part.owner for part in other}
    for part in (part for part in changed_parts(old, new) if part.owner not in gone):
        before, after, theirs = (each.get(part, "") for each in (old, new, other))
        span = part._replace(kind="span")
        if theirs == after or (part.kind == "cell" and span not in other):
            continue
        if theirs == before:
            result[part], clash = after, False
        elif part.is_worded:
            result[part], clash = carried(before, after, theirs, overrule)
        else:
            result[part], clash = after if overrule else theirs, True
        clashes += [part] if clash else []
    return result, clashes
