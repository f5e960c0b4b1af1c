"""What an entry points at: cards, tables, or the whole document."""

from collections.abc import Callable
from dataclasses import dataclass

from pipeline.errors import Message, RetirageError, did_you_mean
from pipeline.model.corrections import CardEntry, Entry
from pipeline.model.document import Card, Deck, Document, Prose, Sheet, Table
from pipeline.model.doubt import Doubt


@dataclass
class TextSlot:
    owner: object
    name: str

    @property
    def text(self) -> str:
        return getattr(self.owner, self.name) or ""

    @text.setter
    def text(self, text: str) -> None:
        setattr(self.owner, self.name, text)


@dataclass
class Target:
    """A card, a table, or a sheet's title and prose."""

    name: Message
    fields: list[TextSlot]
    doubts: list[Doubt]
    card: Card | None = None
    table: str | None = None

    def settle(self, is_settled: Callable[[Doubt], bool]) -> int:
        count = len(self.doubts)
        self.doubts[:] = [doubt for doubt in self.doubts if doubt.table != self.table or not is_settled(doubt)]
        return count - len(self.doubts)


def targets_of(document: Document, entry: CardEntry, table: str | None) -> list[Target]:
    """An entry that names no card and no table may match anywhere."""
    if table:
        return [_table_target(document, find_table(document, table, entry))]
    if entry.card:
        return [_card_target(card) for card in find_cards(document, entry)]
    if isinstance(document, Deck):
        return [*map(_card_target, document.faces), Target(Message("the-deck"), [], document.doubts)]
    prose = [TextSlot(block, "text") for block in document.blocks if isinstance(block, Prose)]
    tables = [_table_target(document, each) for each in document.tables]
    return [Target(Message("the-text"), [TextSlot(document, "title"), *prose], document.doubts), *tables]


def find_cards(document: Document, entry: CardEntry) -> list[Card]:
    cards = document.faces if isinstance(document, Deck) else []
    ids = [card.id for card in cards]
    named = [entry.card] if isinstance(entry.card, str) else entry.card
    if not named:
        raise RetirageError.of("names-no-card", entry.where)
    for name in [*named, *filter(None, [entry.through])]:
        if name not in ids:
            raise RetirageError.of("no-card", entry.where, name=name, hint=did_you_mean(name, ids))
    if entry.through:
        first, last = sorted([ids.index(named[0]), ids.index(entry.through)])
        return cards[first : last + 1]
    return [cards[ids.index(name)] for name in named]


def find_table(document: Document, name: str, entry: Entry) -> Table:
    tables = {table.id: table for table in document.tables} if isinstance(document, Sheet) else {}
    if name not in tables:
        raise RetirageError.of("no-table", entry.where, name=name, hint=did_you_mean(name, tables))
    return tables[name]


def _card_target(card: Card) -> Target:
    fields = [TextSlot(card, "title"), *(TextSlot(section, "text") for section in card.sections)]
    return Target(Message.of("card", card=card.id), fields, card.doubts, card=card)


def _table_target(document: Document, table: Table) -> Target:
    fields = [TextSlot(table, "caption"), *(TextSlot(cell, "text") for row in table.rows for cell in row)]
    return Target(Message.of("table", card=table.id), fields, document.doubts, table=table.id)
