"""What one player or one table gets: "deck", "deck:variant", "2x sheet", or a list of those."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from pipeline.errors import RetirageError
from pipeline.jobs.job import Job
from pipeline.jobs.printing import cards_called, cards_of_variant
from pipeline.model.document import Card, Deck

_ITEM = re.compile(r"(?s)\s*(?:([1-9]\d?)\s*[x×]\s+)?(.+?)\s*(?::\s*([^:\\/]+?))?\s*")


@dataclass
class Share:
    """Of one document: its cards, one for each copy, or else how many of the sheet."""

    job: Job
    cards: list[Card] = field(default_factory=list)
    sheets: int = 0
    # What was asked for after the colon, and the rounds that it is for, if not all.
    parts: list[str] = field(default_factory=list)
    rounds: list[int] = field(default_factory=list)


class Item(NamedTuple):
    times: int
    name: str
    # Variants or cards. With none, all of it.
    parts: list[str]

    def __str__(self) -> str:
        text = f"{self.name}:{','.join(self.parts)}" if self.parts else self.name
        return text if self.times == 1 and items_in(text) == [self] else f"{self.times}x {text}"


def items_in(items: str | list[str]) -> list[Item]:
    matches = (_ITEM.fullmatch(item) for item in ([items] if isinstance(items, str) else items) if item.strip())
    return [Item(int(m[1] or 1), m[2], re.split(r"\s*[,+]\s*", m[3]) if m[3] else []) for m in matches if m]


def shares_by_round(
    always: str | list[str], rounds: list[str | list[str]], job_of: Callable[[str], Job]
) -> list[Share]:
    """What several rounds use is printed once."""
    shares, later = _shares_of(always, job_of), list[Share]()
    for number, items in enumerate(rounds, 1):
        for share in _shares_of(items, job_of):
            same = (
                s
                for s in (*shares, *later)
                if s.job is share.job and (s.cards, s.sheets) == (share.cards, share.sheets)
            )
            if not (first := next(same, None)):
                later.append(first := share)
            if any(first is each for each in later):
                first.rounds.append(number)
    return shares + later


def _shares_of(items: str | list[str], job_of: Callable[[str], Job]) -> list[Share]:
    shares: dict[str, Share] = {}
    for count, name, parts in items_in(items):
        share = shares.setdefault(name, Share(job_of(name)))
        share.parts += parts
        if isinstance(deck := share.job.result, Deck):
            share.cards += [card for card in _chosen(deck, parts, share.cards) for _ in range(card.copies)] * count
            if not share.cards:
                raise RetirageError.of("share-empty", item=str(Item(count, name, parts)))
        elif parts:
            raise RetirageError.of("sheet-variant", name=name)
        else:
            share.sheets += count
    return list(shares.values())


def _chosen(deck: Deck, parts: list[str], held: list[Card]) -> list[Card]:
    """A card with no variant, such as a rules card, goes with any variant, and just once."""
    ids = {card.id for part in parts for card in cards_called(deck, part)}
    if any(cards_of_variant(deck, part) for part in parts):
        ids |= {card.id for card in deck.cards if not card.variant and card not in held}
    return [card for card in deck.cards if not parts or card.id in ids]
