"""What one player or one table gets: "deck", "deck:variant", "2x sheet", or a list of those."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from pipeline.errors import RetirageError
from pipeline.jobs.build import Job
from pipeline.jobs.printing import cards_called, cards_of_variant
from pipeline.model.document import Card, Deck

_ITEM = re.compile(r"(?s)\s*(?:([1-9]\d?)\s*[x×]\s+)?(.+?)\s*(?::\s*([^:\\/]+?))?\s*")


@dataclass
class Share:
    """Of one document: its cards, one for each copy, or else how many of the sheet."""

    job: Job
    cards: list[Card] = field(default_factory=list)
    sheets: int = 0


def shares_of(items: str | list[str], job_of: Callable[[str], Job]) -> list[Share]:
    shares: dict[str, Share] = {}
    for item in filter(str.strip, [items] if isinstance(items, str) else items):
        match = _ITEM.fullmatch(item)
        assert match
        count, name, parts = int(match[1] or 1), match[2], re.split(r"\s*[,+]\s*", match[3]) if match[3] else []
        share = shares.setdefault(name, Share(job_of(name)))
        if isinstance(deck := share.job.result, Deck):
            share.cards += [card for card in _chosen(deck, parts, share.cards) for _ in range(card.copies)] * count
            if not share.cards:
                raise RetirageError.of("share-empty", item=item)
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
