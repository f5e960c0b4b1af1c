"""An event's print job: a cover, marked cards in cutting order, then sheets and notices."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from pipeline.config.sizes import paper_name, paper_size
from pipeline.errors import Message, RetirageError
from pipeline.model.document import Card
from pipeline.model.event import Event
from pipeline.model.printing import Stock
from pipeline.render.impose.grid import Grid
from pipeline.render.impose.imposition import Piece, check_count, impose, pieces_by_card, shop_bleed
from pipeline.render.impose.pdf import Binder
from pipeline.render.press import Press

Item = TypeVar("Item")
_STAMP_SIZES = (6.5, 5.0)
# In points: a stamp that is too wide shrinks by this much more than it must, so that rounding cannot undo it.
_EXTRA_SHRINKING = 0.1
# In characters: an event's name that would be cut to this length is left out.
_TOO_SHORT_A_NAME = 3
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
    # The size of its cards.
    trim: str = ""

    def moved(self, pages: int) -> "Part":
        stacks = [(start + pages, end + pages, is_full) for start, end, is_full in self.stacks]
        return replace(self, start=self.start + pages, end=self.end + pages, stacks=stacks)


def in_cutting_order(items: Sequence[Item], slots: int) -> list[Item | None]:
    """Each slot holds a run of items down through the pages, so that a cut stack's piles follow one another."""
    pages = math.ceil(len(items) / slots)
    places = (slot * pages + page for page in range(pages) for slot in range(slots))
    return [items[place] if place < len(items) else None for place in places]


def bind_event(
    event: Event, press: Press, piles: list[Pile], handouts: list[Handout], cover: Mapping[str, object]
) -> tuple[dict[Stock | None, bytes], int]:
    """The PDFs and their number of pages. `cover` holds what its template says of the people."""
    check_count(sum(len(pile.cards) * len(pile.owners) for pile in piles))
    binder, paper = Binder(event.name, press.document.lang), paper_size(event.plain_paper or press.options.paper)
    for_cards = Binder(event.name, press.document.lang) if event.separate else binder
    has_blank_backs = event.layout == "duplex" and not event.separate
    sides = 2 if has_blank_backs else 1
    parts = [_bound_pile(for_cards, pile, event) for pile in piles]
    for handout in handouts:
        start = binder.page_count
        for _ in range(handout.copies):
            binder.add_pdf(handout.pdf, paper, has_blank_backs)
        parts.append(Part(handout.label, start, binder.page_count, (binder.page_count - start) // sides))
    variables = {**cover, "event": event, "paper": paper, "size": 10, "flip": press.options.flip or "long"}
    variables |= {"paper_name": paper_name(paper_size(press.options.paper)), "plain_paper_name": paper_name(paper)}
    variables["bleed"] = f"{shop_bleed(event):g}".replace(".", press.theme.phrases["decimal"])
    # The cover gives page numbers, which depend on its own length.
    own_pages = sides
    for _ in range(3):
        shown = [part.moved(-own_pages) if part.cards and event.separate else part for part in parts]
        pdf = press.theme.pages("cover.html.j2", Message("the-cover"), own_pages=own_pages, parts=shown, **variables)
        if own_pages == (own_pages := len(binder.pages_of(pdf)) * sides):
            break
    binder.add_pdf(pdf, paper, has_blank_backs)
    binder.move_to_front(own_pages)
    binders: dict[Stock | None, Binder] = {"paper": binder, "cards": for_cards} if event.separate else {None: binder}
    files = {part: each.save() for part, each in binders.items() if each.page_count}
    return files, sum(each.page_count for each in binders.values())


def _bound_pile(binder: Binder, pile: Pile, event: Event) -> Part:
    hand, start = _hand_of(pile), binder.page_count
    stacks = _add_pile(binder, pile, hand, event.name)
    sheets = (binder.page_count - start) // (2 if event.layout in ("duplex", "shop") else 1)
    trim = str(pile.press.size).replace(".", pile.press.theme.phrases["decimal"])
    return Part(pile.label, start, binder.page_count, sheets, len(hand) * len(pile.owners), stacks, trim)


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
        return event, owner, max(_STAMP_SIZES[1], round(size / share - _EXTRA_SHRINKING, 1))
    if not event:
        raise RetirageError.of("owner-too-long", name=owner)
    kept = len(event) - 2 - math.ceil((len(event) + len(owner)) * (1 - 1 / share))
    return event[:kept].rstrip() + "…" if kept > _TOO_SHORT_A_NAME else "", owner, size
