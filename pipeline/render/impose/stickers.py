"""Only the repainted areas of cards, at their true size, packed on paper to be cut out."""

from collections.abc import Sequence
from typing import NamedTuple

from pipeline.config.sizes import Size, paper_name, paper_size
from pipeline.errors import Message, RetirageError
from pipeline.model.document import Card
from pipeline.render.faces.frame import BLEED
from pipeline.render.impose.grid import PRINTER_MARGIN
from pipeline.render.impose.pdf import Binder, Placement
from pipeline.render.press import Area, PageRef, Press

# Millimetres: of the card around the new text, between two stickers, and for a label's two lines and its least width.
_AROUND, _GAP, _LABEL, _LABEL_WIDTH = 0.8, 4.0, 5.6, 38.0
_NOTE = 6.0


class Sticker(NamedTuple):
    card: Card
    face: PageRef
    area: Area

    @property
    def size(self) -> Size:
        return Size(self.area[2] - self.area[0], self.area[3] - self.area[1])


class _Placed(NamedTuple):
    sticker: Sticker
    x: float
    y: float


def stickers_of(press: Press, cards: Sequence[Card]) -> list[Sticker]:
    """For each copy of each card."""
    cards = [card for card in cards if card.copies and press.original and press.original.has(card)]
    limits = (BLEED + press.size.width, BLEED + press.size.height) * 2
    stickers = []
    for card, front in zip(cards, press.fronts(cards), strict=True):
        for left, top, right, bottom in front.areas:
            sides = (left - _AROUND, top - _AROUND, right + _AROUND, bottom + _AROUND)
            left, top, right, bottom = (min(max(BLEED, side), most) for side, most in zip(sides, limits, strict=True))
            stickers += [Sticker(card, front.pages[0], (left, top, right, bottom))] * card.copies
    return stickers


def print_stickers(press: Press, stickers: list[Sticker]) -> bytes:
    paper = paper_size(press.options.paper)
    margin = PRINTER_MARGIN if press.options.margin is None else press.options.margin
    pages = _packed(stickers, paper, margin)
    labels = [[(each.sticker.card, each.x, each.y, *each.sticker.size) for each in page] for page in pages]
    sizes = {"label": _LABEL, "label_width": _LABEL_WIDTH, "margin": margin}
    overlay = press.theme.pages("stickers.html.j2", Message("the-labels"), paper=paper, pages=labels, **sizes)
    binder, face = Binder(press.deck.title, press.deck.lang), [side + 2 * BLEED for side in press.size]
    for index, page in enumerate(pages):
        placements = [
            Placement(
                sticker.face,
                (x - sticker.area[0] + face[0] / 2, y - sticker.area[1] + face[1] / 2),
                clip=(x, y, x + sticker.size.width, y + sticker.size.height),
            )
            for sticker, x, y in page
        ]
        binder.add_page(paper, [*placements, Placement((overlay, index), (paper.width / 2, paper.height / 2))])
    return binder.save()


def _packed(stickers: list[Sticker], paper: Size, margin: float) -> list[list[_Placed]]:
    """In rows, the tallest first."""
    pages: list[list[_Placed]] = [[]]
    x, y, row_height = margin, margin + _LABEL, 0.0
    for sticker in sorted(stickers, key=lambda sticker: -round(sticker.size.height)):
        width, height = max(sticker.size.width, _LABEL_WIDTH), sticker.size.height
        if width > paper.width - 2 * margin or height > paper.height - 2 * margin - _LABEL - _NOTE:
            raise RetirageError.of("sticker-too-large", card=sticker.card.id, paper=paper_name(paper))
        if x + width > paper.width - margin:
            x, y, row_height = margin, y + row_height + _GAP + _LABEL, 0
        if y + height > paper.height - margin - _NOTE:
            pages.append([])
            x, y, row_height = margin, margin + _LABEL, 0
        pages[-1].append(_Placed(sticker, x, y))
        x, row_height = x + width + _GAP, max(row_height, height)
    return pages
