"""Places cards on paper, in one of the four layouts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pipeline.config.sizes import Size, paper_size
from pipeline.errors import Message, RetirageError
from pipeline.model.document import Card
from pipeline.model.printing import PrintOptions
from pipeline.render.impose.grid import PRINTER_MARGIN, Grid
from pipeline.render.impose.pdf import Binder, Placement
from pipeline.render.press import PageRef, Press

_SHOP_BLEED = 3.0
MOST_CARDS = 50_000
# In millimetres: slots whose corners are nearer than this are one.
_SAME_SLOT = 0.01
Slot = tuple[float, float]


class Piece(NamedTuple):
    """One printed card. The layers of its front are drawn one over the other."""

    front: tuple[PageRef, ...]
    back: PageRef | None


def pieces_of(press: Press, cards: Sequence[Card]) -> list[Piece]:
    """A piece for each copy of each card."""
    cards = [card for card in cards if card.copies]
    if not cards:
        raise RetirageError.of("nothing-to-print")
    check_count(sum(card.copies for card in cards))
    own = zip(pieces_by_card(press, cards), cards, strict=True)
    return [piece for pieces, card in own for _ in range(card.copies) for piece in pieces]


def pieces_by_card(press: Press, cards: Sequence[Card]) -> list[list[Piece]]:
    """One each, but for a card whose rules continue on another."""
    found = []
    for (pages, is_a_draft, _), back in zip(press.fronts(cards), press.backs_if_needed(cards), strict=True):
        marks = (
            [(press.theme.pages("draft.html.j2", Message("the-margin"), frame=press.frame), 0)] if is_a_draft else []
        )
        sides = 2 if back and press.overflow == "back" else 1
        leaves = (pages[start : start + sides] for start in range(0, len(pages), sides))
        found.append([Piece((front, *marks), verso[0] if verso else back) for front, *verso in leaves])
    return found


def check_count(cards: int) -> None:
    if cards > MOST_CARDS:
        raise RetirageError.of("job-too-large", count=cards, most=MOST_CARDS)


def print_cards(press: Press, cards: Sequence[Card], times: int = 1) -> bytes:
    binder = Binder(press.deck.title, press.deck.lang)
    impose(binder, pieces_of(press, cards) * times, press)
    return binder.save()


def impose(binder: Binder, pieces: Sequence[Piece | None], press: Press) -> None:
    """Row by row, then page by page. None leaves a slot empty."""
    options = press.options
    if options.layout == "shop":
        bleed = shop_bleed(options)
        paper = Size(press.size.width + 2 * bleed, press.size.height + 2 * bleed)
        for front, back in filter(None, pieces):
            for layers in (front, filter(None, [back])):
                binder.add_page(paper, [Placement(page, (paper.width / 2, paper.height / 2)) for page in layers], bleed)
        return
    grid = Grid.best(press.size, options)
    marks = grid.marks(options.marks, is_folded=options.layout == "fold")
    overlay = press.theme.pages(
        "marks.html.j2", Message("the-margin"), paper=grid.paper, marks=marks, note=grid.note_place()
    )
    on_top = Placement((overlay, 0), (grid.paper.width / 2, grid.paper.height / 2))
    for first in range(0, len(pieces), grid.count):
        filled = {slot: piece for slot, piece in zip(grid.slots, pieces[first:], strict=False) if piece}
        binder.add_page(grid.paper, [*_fronts(filled, grid, is_folded=options.layout == "fold"), on_top])
        if options.layout == "duplex":
            binder.ask_for_duplex(options.flip or "long")
            binder.add_page(grid.paper, _backs(filled, grid, options.flip == "short", options.offset or (0, 0)))


def shop_bleed(options: PrintOptions) -> float:
    return _SHOP_BLEED if options.bleed is None else options.bleed


def calibration_page(press: Press) -> bytes:
    """Scales on the front and a cross on the back, which shows through on how far the printer shifts it."""
    options, paper = press.options, Size(*sorted(paper_size(press.options.paper)))
    variables = {"paper": paper, "margin": PRINTER_MARGIN, "offset": options.offset or (0, 0), "flip": options.flip}
    binder = Binder("Retirage", press.document.lang)
    binder.add_pdf(press.theme.pages("calibration.html.j2", Message.of("page", number=1), **variables), paper)
    binder.ask_for_duplex(options.flip or "long")
    return binder.save()


def _shown(slot: Slot, filled: dict[Slot, Piece], grid: Grid) -> tuple[float, float, float, float]:
    """A cell with its bleed, on each side where no card is butted against it."""
    (x, y), (width, height) = slot, grid.cell
    steps = ((-width, 0), (0, -height), (width, 0), (0, height))
    left, top, right, bottom = (
        0 if any(abs(x + dx - a) + abs(y + dy - b) < _SAME_SLOT for a, b in filled) else grid.outer_bleed
        for dx, dy in steps
    )
    return x - left, y - top, x + width + right, y + height + bottom


def _fronts(filled: dict[Slot, Piece], grid: Grid, is_folded: bool) -> Iterator[Placement]:
    width, height = grid.cell
    for (x, y), piece in filled.items():
        left, top, right, bottom = _shown((x, y), filled, grid)
        middle = (x + width / 2, y + height / 2)
        if is_folded and piece.back:
            yield Placement(piece.back, (middle[0] + width / 4, middle[1]), 0, (middle[0], top, right, bottom))
            right, middle = middle[0], (middle[0] - width / 4, middle[1])
        yield from (Placement(page, middle, grid.turn, (left, top, right, bottom)) for page in piece.front)


def _backs(filled: dict[Slot, Piece], grid: Grid, is_short_edge: bool, offset: Slot) -> Iterator[Placement]:
    """Each where the turned sheet brings its front, with its head at the same end."""

    def behind(x: float, y: float) -> Slot:
        x, y = (x, grid.paper.height - y) if is_short_edge else (grid.paper.width - x, y)
        return x + offset[0], y + offset[1]

    turn = ((180 if is_short_edge else 0) - grid.turn) % 360
    for (x, y), piece in filled.items():
        left, top, right, bottom = _shown((x, y), filled, grid)
        (x0, y0), (x1, y1) = behind(left, top), behind(right, bottom)
        clip = (min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
        if piece.back:
            yield Placement(piece.back, behind(x + grid.cell.width / 2, y + grid.cell.height / 2), turn, clip)
