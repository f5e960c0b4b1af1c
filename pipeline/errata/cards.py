"""Entries on whole cards: [pins], [[set]], [[add]] and [[withdraw]]."""

from collections.abc import Callable

from pipeline.errata.matching import occurrences
from pipeline.errata.targets import find_cards
from pipeline.errors import RetirageError
from pipeline.model.corrections import Corrections, Pin, SetFields
from pipeline.model.document import Card, Deck, Document, Section
from pipeline.model.doubt import Doubt
from pipeline.names import slug, unique


def pin_ids(deck: Deck, corrections: Corrections, positions_hold: bool) -> None:
    """A pin that finds no card is left to the entries that use its id, which then fail with their line."""
    pinned: dict[int, str] = {}
    for name, pin in corrections.pins.items():
        found = [i for i, card in enumerate(deck.cards) if positions_hold and _stands_at(card, pin)]
        if len(found) != 1 and pin.words:
            found = [i for i, card in enumerate(deck.cards) if _holds(card, pin.words)]
        if len(found) == 1:
            pinned[found[0]] = name
    taken = set(pinned.values())
    for index, card in enumerate(deck.cards):
        card.id = pinned.get(index) or unique(card.id, taken)
        taken.add(card.id)


def _stands_at(card: Card, pin: Pin) -> bool:
    if card.source is None:
        return False
    if pin.line:
        return card.source.line == pin.line
    return pin.slot is not None and (card.source.page, card.source.slot) == (pin.page or 1, pin.slot)


def _holds(card: Card, words: str) -> bool:
    return any(occurrences(words, text) for text in (card.title, *(s.text for s in card.sections)))


def edit_cards(document: Document, corrections: Corrections, typeset: Callable[[str], str]) -> None:
    for added in corrections.add:
        if not isinstance(document, Deck):
            raise RetirageError("a card can only be added to a deck", "Remove the entry.", added.where)
        name = unique(slug(f"{added.title} {added.variant or ''}") or "carte", {card.id for card in document.cards})
        labels = {section.role: section.label for card in document.cards for section in card.sections}
        sections = [Section(s.role, typeset(s.text), s.label or labels.get(s.role)) for s in added.sections]
        number = None if added.number is None else str(added.number)
        document.cards.append(
            Card(id=name, title=typeset(added.title), variant=added.variant, number=number, sections=sections)
        )
    for entry in corrections.set:
        for card in find_cards(document, entry):
            _set_fields(card, entry, typeset)
    for withdrawal in corrections.withdraw:
        withdrawn = {card.id for card in find_cards(document, withdrawal)}
        assert isinstance(document, Deck)
        document.cards = [card for card in document.cards if card.id not in withdrawn]


def _set_fields(card: Card, entry: SetFields, typeset: Callable[[str], str]) -> None:
    if entry.title is not None:
        card.doubts = [d for d in card.doubts if d.reason != "lost-title" and not occurrences(d.text, card.title)]
        card.title = typeset(entry.title)
    if entry.number is not None:
        card.doubts = [d for d in card.doubts if d.reason != "card-number"]
        card.number = str(entry.number) or None
    if entry.variant is not None:
        card.variant = entry.variant or None
    if entry.copies is not None:
        card.copies = entry.copies
    if entry.unsure:
        card.doubts.append(Doubt(str(entry.title or entry.number or entry.variant or ""), "stand-in", []))
