"""Pairs the cards or tables of two editions, whatever their order, and says what changed."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import product
from typing import get_args

from rapidfuzz.distance import Indel

from pipeline.compare.worddiff import gist, word_diff
from pipeline.language import load_language
from pipeline.model.difference import Difference, Passage
from pipeline.model.document import Card, Deck, Document, Prose, Section, Table
from pipeline.model.reading import Spot
from pipeline.text.markup import plain

# Likenesses, from 0 to 1. A text must be more alike where neither its title nor its number bears it out.
_SAME_TEXT, _SAME_TEXT_ALONE, _LIKE_TITLE, _SAME_TITLE = 0.5, 0.7, 0.7, 0.9
# What each counts for, beside the text.
_FOR_TITLE, _FOR_VARIANT, _FOR_NUMBER = 0.6, 0.3, 0.1


@dataclass
class _Item:
    id: str
    title: str
    # By a key that the other edition shares: a label and a text.
    fields: dict[object, tuple[str, str]]
    variant: str | None = None
    variant_label: str = ""
    number: str | None = None
    copies: int = 1
    picture: str | None = None
    is_card: bool = False
    has_art: bool = False
    is_scanned: bool = False
    # By key, what to call a field that has no label.
    names: dict[object, str] = field(default_factory=dict)
    gists: tuple[str, str] = field(init=False)

    def __post_init__(self) -> None:
        self.gists = gist(self.title), " ".join(gist(text) for _, text in self.fields.values())

    @property
    def is_labelled(self) -> bool:
        return self.is_card and any(label for label, _ in self.fields.values())


def differences(old: Document, new: Document, phrases: dict[str, str], ids_hold: bool) -> list[Difference]:
    """`ids_hold` where both come from one source, at two dates."""
    before, after = _items(old), _items(new)
    renamed = {item.variant: item.variant for item in before}
    if ids_hold and isinstance(new, Deck):
        places = {item.id: index for index, item in enumerate(before)}
        pairs = {j: places[item.id] for j, item in enumerate(after) if item.id in places}
    else:
        renamed = _variant_names(before, after)
        pairs = _paired(before, after, renamed)
    found = []
    for j, item in enumerate(after):
        if j not in pairs:
            found.append(_whole(item, is_added=True))
        elif passages := _passages(before[pairs[j]], item, renamed, phrases, ids_hold):
            found.append(Difference(item.id, plain(item.title), _detail(item), "changed", passages))
    return found + [_whole(item, is_added=False) for i, item in enumerate(before) if i not in pairs.values()]


def _items(document: Document) -> list[_Item]:
    if isinstance(document, Deck):
        return [_card_item(card, document) for card in document.faces]
    return [
        _Item("", document.title, {0: ("", block.text)}) if isinstance(block, Prose) else _table_item(block)
        for block in document.blocks
    ]


def field_name(section: Section, lang: str) -> str | None:
    """None for rules, and for a field that still goes by its place."""
    if not section.place or section.role.rstrip("-0123456789") in get_args(Spot):
        return None
    return load_language(lang).labels.get(section.role, [section.role.capitalize()])[0]


def _card_item(card: Card, deck: Deck) -> _Item:
    names: dict[object, str] = {}
    fields: dict[object, tuple[str, str]] = {}
    for index, section in enumerate(card.sections):
        key = (section.role, sum(other.role == section.role for other in card.sections[:index]))
        fields[key] = (section.label or "", section.text)
        if section.place:
            names[key] = field_name(section, deck.lang) or load_language(deck.lang).phrases["value"]
    style = deck.variants.get(card.variant or "")
    label = (style and style.label) or card.variant or ""
    item = _Item(card.id, card.title, fields, card.variant, label, card.number, card.copies, card.picture or None)
    item.names = names
    item.is_card, item.is_scanned = True, bool(card.source and card.source.box)
    item.has_art = bool(card.source and card.source.illustration) if card.picture is None else bool(card.picture)
    return item


def _table_item(table: Table) -> _Item:
    """A cell goes by the headings of its row and of its column."""
    across: dict[int, str] = {}
    fields: dict[object, tuple[str, str]] = {}
    name = ""
    for y, x, cell in table.placed():
        name = name if x else ""
        fields[y, x] = (", ".join(filter(None, [name, across.get(x) if x else ""])), cell.text)
        if all(each.header for each in table.rows[y]):
            across |= dict.fromkeys(range(x, x + cell.colspan), plain(cell.text))
        elif cell.header:
            name = plain(cell.text)
    return _Item(table.id, table.caption or next((text for _, text in fields.values() if text), ""), fields)


def _variant_names(before: list[_Item], after: list[_Item]) -> dict[str | None, str | None]:
    """Two scans may call one colour by two names. The cards that are alike in both tell which is which."""
    alike = Counter((a.variant, b.variant) for a, b in product(before, after) if a.gists == b.gists)
    names: dict[str | None, str | None] = {}
    for old, new in sorted(alike, key=lambda pair: (-alike[pair], pair[0] != pair[1])):
        if old not in names and new not in names.values():
            names[old] = new
    return {item.variant: names.get(item.variant, item.variant) for item in before}


def _paired(before: list[_Item], after: list[_Item], renamed: dict[str | None, str | None]) -> dict[int, int]:
    """Pairs the items of two editions: the old index by the new one.

    Variant and number count too, since two cards may differ by as little as an erratum does.
    """
    options = []
    for (i, old), (j, new) in product(enumerate(before), enumerate(after)):
        title, text = map(Indel.normalized_similarity, old.gists, new.gists)
        same_variant, same_number = renamed[old.variant] == new.variant, bool(old.number) and old.number == new.number
        needed = _SAME_TEXT if title >= _LIKE_TITLE or same_number else _SAME_TEXT_ALONE
        if text >= needed or (title > _SAME_TITLE and old.title and same_variant):
            likeness = text + _FOR_TITLE * title + (_FOR_VARIANT if same_variant else 0)
            options.append((-(likeness + (_FOR_NUMBER if same_number else 0)), abs(i - j), i, j))
    pairs: dict[int, int] = {}
    taken = set()
    for _, _, i, j in sorted(options):
        if j not in pairs and i not in taken:
            pairs[j] = i
            taken.add(i)
    return pairs


def _passages(
    old: _Item, new: _Item, renamed: dict[str | None, str | None], phrases: dict[str, str], ids_hold: bool
) -> list[Passage]:
    texts = [(phrases["title"], old.title, new.title), (phrases["copies"], str(old.copies), str(new.copies))]
    # A number or a colour that one reading missed is no change.
    if ids_hold or (old.number and new.number):
        texts.append((phrases["number"], old.number or "", new.number or ""))
    if renamed[old.variant] != new.variant and (ids_hold or (old.variant and new.variant)):
        texts.append((phrases["variant"], old.variant_label, new.variant_label))
    if old.picture != new.picture:
        texts.append((phrases["picture"], old.picture or "", new.picture or ""))
    elif old.has_art and not new.has_art and (ids_hold or not new.is_scanned):
        texts.append((phrases["picture"], phrases["picture"], ""))
    # Nor is a label that one reading missed.
    labels = ((old.fields[key][0], new.fields[key][0]) for key in old.fields if key in new.fields and new.is_card)
    texts += [(phrases["label"], before, after) for before, after in labels if ids_hold or (before and after)]
    by_section = new.is_card and (ids_hold or old.gists[1] != new.gists[1] or old.is_labelled == new.is_labelled)
    if old.fields.keys() == new.fields.keys() or by_section:
        for key, (label, _) in (old.fields | new.fields).items():
            label = label or (old.names | new.names).get(key, "")
            texts.append((label, old.fields.get(key, ("", ""))[1], new.fields.get(key, ("", ""))[1]))
    else:
        # A table of another shape, or the same words under labels that only one reading found.
        gap = " " if new.is_card else " · "
        before, after = (gap.join(text for _, text in item.fields.values()) for item in (old, new))
        texts.append(("", before, after))
    return [Passage(plain(label), runs) for label, before, after in texts if (runs := word_diff(before, after))]


def _whole(item: _Item, is_added: bool) -> Difference:
    sides = ((label, ("", text) if is_added else (text, "")) for label, text in item.fields.values())
    passages = [Passage(plain(label), runs) for label, texts in sides if (runs := word_diff(*texts))]
    return Difference(item.id, plain(item.title), _detail(item), "added" if is_added else "withdrawn", passages)


def _detail(item: _Item) -> str:
    return " ".join(filter(None, [item.variant_label, item.number]))
