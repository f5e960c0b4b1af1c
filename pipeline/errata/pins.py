"""[pins]: ties ids to cards, so that they survive a better-read title or a new source."""

from pipeline.model.corrections import Corrections, Pin
from pipeline.model.document import Card, Deck
from pipeline.text.markup import plain
from pipeline.text.normalise import unique
from pipeline.text.search import occurrences

_WORDS_IN_A_PIN = 5


def pin_ids(deck: Deck, corrections: Corrections, positions_hold: bool) -> None:
    """Gives each pinned card its id, and keeps the others' ids unique.

    A pin that finds no card is no error here: the entries that use its id fail, each with its line.
    """
    pinned: dict[int, str] = {}
    for name, pin in corrections.pins.items():
        found = [i for i, card in enumerate(deck.faces) if positions_hold and _stands_at(card, pin)]
        # Another grid puts other cards in the same slots.
        if pin.words and (len(found) != 1 or deck.faces[found[0]].id != name):
            worded = [i for i, card in enumerate(deck.faces) if _holds(card, pin.words)]
            found = worded if len(worded) == 1 else found
        if len(found) == 1:
            pinned[found[0]] = name
    taken = set(pinned.values())
    backs = {back.id: back for back in deck.backs}
    for index, card in enumerate(deck.faces):
        card.id = pinned.get(index) or unique(card.id, taken)
        taken.add(card.id)
    for card in deck.cards:
        card.back = backs[card.back].id if card.back in backs else None


def _stands_at(card: Card, pin: Pin) -> bool:
    if card.source is None:
        return False
    if pin.line:
        return card.source.line == pin.line
    return pin.slot is not None and (card.source.page, card.source.slot) == (pin.page or 1, pin.slot)


def _holds(card: Card, words: str) -> bool:
    return any(occurrences(words, text) for text in (card.title, *(s.text for s in card.sections)))


def pin_for(card: Card, deck: Deck, positions_hold: bool) -> Pin:
    """`deck` is as it was read, before any correction."""
    words = [word for section in card.sections for word in plain(section.text).split()]
    runs = (" ".join(words[start : start + _WORDS_IN_A_PIN]) for start in range(len(words)))
    pin = Pin(words=next((run for run in runs if [c for c in deck.faces if _holds(c, run)] == [card]), None))
    if positions_hold and card.source and card.source.slot:
        pin.page, pin.slot = card.source.page, card.source.slot
    elif positions_hold and card.source:
        pin.line = card.source.line
    return pin
