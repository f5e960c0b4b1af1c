"""Pairs the cards or tables of two editions, whatever their order, and says what changed."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import product

from rapidfuzz.distance import Indel

from pipeline.errata.worddiff import gist, word_diff
from pipeline.markup import plain
from pipeline.model.difference import Difference, Passage
from pipeline.model.document import Card, Deck, Document, Prose, Table

_SAME_ITEM = 0.5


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
    gists: tuple[str, str] = field(init=False)

    def __post_init__(self) -> None:
        self.gists = gist(self.title), " ".join(gist(text) for _, text in self.fields.values())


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
        return [_card_item(card, document) for card in document.cards]
    return [
        _Item("", document.title, {0: ("", block.text)}) if isinstance(block, Prose) else _table_item(block)
        for block in document.blocks
    ]


def _card_item(card: Card, deck: Deck) -> _Item:
    fields: dict[object, tuple[str, str]] = {}
    for index, section in enumerate(card.sections):
        key = (section.role, sum(other.role == section.role for other in card.sections[:index]))
        fields[key] = (section.label or "", section.text)
    style = deck.variants.get(card.variant or "")
    label = (style and style.label) or card.variant or ""
    return _Item(card.id, card.title, fields, card.variant, label, card.number, card.copies)


def _table_item(table: Table) -> _Item:
    cells = list(table.placed())
    fields: dict[object, tuple[str, str]] = {}
    for y, x, cell in cells:
        heads = (c.text for i, j, c in cells if c.header and ((i, j) == (y, 0) or (i, j) == (0, x)) and c is not cell)
        fields[y, x] = (", ".join(filter(None, map(plain, reversed(list(heads))))), cell.text)
    return _Item(table.id, table.caption or "", fields)


def _variant_names(before: list[_Item], after: list[_Item]) -> dict[str | None, str | None]:
    """Two scans may call one colour by two names. The cards that are alike in both tell which is which."""
    alike = Counter((a.variant, b.variant) for a, b in product(before, after) if a.gists == b.gists)
    names: dict[str | None, str | None] = {}
    for old, new in sorted(alike, key=lambda pair: (-alike[pair], pair[0] != pair[1])):
        if old not in names and new not in names.values():
            names[old] = new
    return {item.variant: names.get(item.variant, item.variant) for item in before}


def _paired(before: list[_Item], after: list[_Item], renamed: dict[str | None, str | None]) -> dict[int, int]:
    """By new index, the old one. Twins differ by as little as an erratum does, so variant and number weigh more."""
    options = []
    for (i, old), (j, new) in product(enumerate(before), enumerate(after)):
        title, text = map(Indel.normalized_similarity, old.gists, new.gists)
        same_variant, same_number = renamed[old.variant] == new.variant, bool(old.number) and old.number == new.number
        if text >= _SAME_ITEM + 0.2 * (title < 0.7 and not same_number) or (title > 0.9 and old.title and same_variant):
            options.append((-(text + 0.6 * title + 0.3 * same_variant + 0.1 * same_number), abs(i - j), i, j))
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
    if old.fields.keys() == new.fields.keys():
        texts += [(label, old.fields[key][1], text) for key, (label, text) in new.fields.items()]
    else:
        before, after = (" ".join(text for _, text in item.fields.values()) for item in (old, new))
        texts.append(("", before, after))
    return [Passage(plain(label), runs) for label, before, after in texts if (runs := word_diff(before, after))]


def _whole(item: _Item, is_added: bool) -> Difference:
    sides = ((label, ("", text) if is_added else (text, "")) for label, text in item.fields.values())
    passages = [Passage(plain(label), runs) for label, texts in sides if (runs := word_diff(*texts))]
    return Difference(item.id, plain(item.title), _detail(item), "added" if is_added else "withdrawn", passages)


def _detail(item: _Item) -> str:
    return " ".join(filter(None, [item.variant_label, item.number]))
