"""An event's one PDF: a cover, marked cards in cutting order, then sheets and notices."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from pipeline.config.sizes import paper_name, paper_size
from pipeline.errors import Message, RetirageError
from pipeline.model.document import Card
from pipeline.model.event import Event
from pipeline.render.html.pictures import Picture
from pipeline.render.impose.grid import Grid
from pipeline.render.impose.imposition import Piece, check_count, impose, pieces_by_card
from pipeline.render.impose.pdf import Binder
from pipeline.render.press import Press

Item = TypeVar("Item")
_STAMP_SIZES = (6.5, 5.0)
# Its first page, the page after its last, and whether each of its piles is one owner's.
Stack = tuple[int, int, bool]


@dataclass
class Pile:
    """The same cards for each owner."""

    label: str
    press: Press
    cards: list[Card]
    owners: list[str]


@dataclass
class Handout:
    label: str
    pdf: bytes
    copies: int


@dataclass
class Part:
    """A line of the cover. Pages count from the first after it."""

    label: str
    start: int
    end: int
    sheets: int
    cards: int = 0
    stacks: list[Stack] = field(default_factory=list)


def in_cutting_order(items: Sequence[Item], slots: int) -> list[Item | None]:
    """Each slot holds a run of items down through the pages, so that a cut stack's piles follow one another."""
    pages = math.ceil(len(items) / slots)
    places = (slot * pages + page for page in range(pages) for slot in range(slots))
    return [items[place] if place < len(items) else None for place in places]


def bind_event(
    event: Event,
    press: Press,
    piles: list[Pile],
    handouts: list[Handout],
    counts: dict[str, int],
    roster: list[str],
    logo: Picture | None,
    warnings: list[str],
) -> tuple[bytes, int]:
    """The PDF and its number of pages."""
    check_count(sum(len(pile.cards) * len(pile.owners) for pile in piles))
    binder, paper = Binder(event.name, press.document.lang), paper_size(press.options.paper)
    is_duplex = event.layout == "duplex"
    sides = 2 if event.layout in ("duplex", "shop") else 1
    parts = []
    for pile in piles:
        hand = _hand_of(pile)
        start, stacks = binder.page_count, _add_pile(binder, pile, hand, event.name)
        cards = len(hand) * len(pile.owners)
        parts.append(Part(pile.label, start, binder.page_count, (binder.page_count - start) // sides, cards, stacks))
    for handout in handouts:
        start = binder.page_count
        for _ in range(handout.copies):
            binder.add_pdf(handout.pdf, paper, is_duplex)
        parts.append(Part(handout.label, start, binder.page_count, (binder.page_count - start) // (1 + is_duplex)))
    variables: dict[str, object] = {"event": event, "parts": parts, "counts": counts, "roster": roster, "logo": logo}
    variables |= {"paper": paper, "paper_name": paper_name(paper), "flip": press.options.flip or "long", "size": 10}
    variables["warnings"] = warnings
    # The cover gives page numbers, which depend on its own length.
    own_pages = 1 + is_duplex
    for _ in range(3):
        cover = press.theme.pages("cover.html.j2", Message("the-cover"), own_pages=own_pages, **variables)
        if own_pages == (own_pages := len(binder.pages_of(cover)) * (1 + is_duplex)):
            break
    binder.add_pdf(cover, paper, is_duplex)
    binder.move_to_front(own_pages)
    return binder.save(), binder.page_count


def _hand_of(pile: Pile) -> list[Piece]:
    # The whole deck's faces are in the cache since its build.
    printed = [card for card in pile.press.deck.cards if card.copies]
    pieces = dict(zip((card.id for card in printed), pieces_by_card(pile.press, printed), strict=True))
    return [piece for card in pile.cards for piece in pieces[card.id]]


def _add_pile(binder: Binder, pile: Pile, hand: list[Piece], event: str) -> list[Stack]:
    """Stack by stack, with as many owners to a stack as a page has slots. Returns the stacks' pages."""
    press = pile.press
    stamps = binder.pages_of(_stamps(press, event, pile.owners))
    slots = 1 if press.options.layout == "shop" else Grid.best(press.size, press.options).count
    stacks = []
    for first in range(0, len(stamps), slots):
        pieces = [Piece((*front, stamp), back) for stamp in stamps[first : first + slots] for front, back in hand]
        start = binder.page_count
        impose(binder, in_cutting_order(pieces, slots), press)
        stacks.append((start, binder.page_count, first + slots <= len(stamps)))
    return stacks if slots > 1 else []


def _stamps(press: Press, event: str, owners: list[str]) -> bytes:
    """A page for each owner, to lay over a card. The event's name is cut short before the owner's is."""

    edge = press.original.mark_edge if press.original and press.original.scans else None
    template, largest = ("edge-stamps.html.j2", _STAMP_SIZES[1]) if edge else ("stamps.html.j2", _STAMP_SIZES[0])

    def fitted() -> bytes:
        stamps = [(event, owner, largest) for owner in owners]
        while True:
            texts = [(f"{name} · {owner}" if name else owner, size) for name, owner, size in stamps]
            layout = press.theme.lay_out(template, stamps=texts, frame=press.frame, edge=edge)
            shares = [fits["stamp"].width_share for fits in layout.fits()]
            if max(shares) <= 1:
                return press.theme.pdf(layout, lambda page: Message.of("mark-of", name=owners[page]))
            stamps = [
                _shortened(*stamp, share) if share > 1 else stamp for stamp, share in zip(stamps, shares, strict=True)
            ]

    return press.theme.cached(("stamps", event, owners, press.frame, edge), bytes, fitted)


def _shortened(event: str, owner: str, size: float, share: float) -> tuple[str, str, float]:
    if size > _STAMP_SIZES[1]:
        return event, owner, max(_STAMP_SIZES[1], round(size / share - 0.1, 1))
    if not event:
        raise RetirageError.of("owner-too-long", name=owner)
    kept = len(event) - 2 - math.ceil((len(event) + len(owner)) * (1 - 1 / share))
    return event[:kept].rstrip() + "…" if kept > 3 else "", owner, size
