"""Where cards and cut marks go on a sheet of paper. Millimetres, from its top left corner."""

from dataclasses import dataclass
from itertools import product

from pipeline.config.sizes import Size, paper_name, paper_size
from pipeline.errors import RetirageError
from pipeline.model.printing import PrintOptions

PRINTER_MARGIN = 6.35
_OUTER_BLEED = 1.5
_TICK, _CROSS, _NOTE_HEIGHT, _NOTE_LENGTH = 3.0, 1.0, 3.2, 100.0
# The gaps from the bleed to a tick, from the bleed to the ruler past a tick's length, and the least to the ruler.
_TICK_GAP, _NOTE_GAP, _LEAST_NOTE_GAP = 0.3, 0.8, 0.2
# In cards: keeps a rounding error from costing a row that fits exactly.
_ROUNDING = 1e-6
Segment = tuple[float, float, float, float]


@dataclass(frozen=True)
class Grid:
    paper: Size
    # What one slot holds, as it lies on the paper: a card, or a front and a back to fold.
    cell: Size
    columns: int
    rows: int
    # Around each cell. With none, cards are butted so that one cut serves two.
    bleed: float
    margin: float
    # Whether the cards lie on their side, head to the right.
    is_turned: bool

    @property
    def turn(self) -> int:
        """Of each card, clockwise, in degrees."""
        return 90 if self.is_turned else 0

    @classmethod
    def best(cls, card: Size, options: PrintOptions) -> "Grid":
        """The grid that holds most cards inside the printer's margins."""
        paper = paper_size(options.paper)
        margin = PRINTER_MARGIN if options.margin is None else options.margin
        cell = Size(2 * card.width, card.height) if options.layout == "fold" else card
        # Duplex pages stay upright, since drivers differ on which way they turn a landscape page.
        upright = Size(min(paper), max(paper))
        ways = [(upright, cell, False), (upright, cell.turned, True)]
        ways = ways if options.layout == "duplex" else [(paper, cell, False), (paper.turned, cell, False)]

        def fullest(bleed: float) -> Grid:
            grids = []
            for sheet, slot, is_turned in ways:
                columns, rows = (
                    int((a - 2 * margin) / (b + 2 * bleed) + _ROUNDING) for a, b in zip(sheet, slot, strict=True)
                )
                grids.append(cls(sheet, slot, max(0, columns), max(0, rows), bleed, margin, is_turned))
            return max(grids, key=lambda grid: grid.count)

        grid = fullest(options.bleed or 0)
        if options.bleed is None and options.layout == "duplex":
            # Backs never land exactly, so they get all the bleed that costs no card.
            grid = max(map(fullest, (2, 1, 0)), key=lambda grid: grid.count)
        if not grid.count:
            raise RetirageError.of("card-too-large", size=str(cell), paper=paper_name(paper), margin=margin)
        return grid

    @property
    def count(self) -> int:
        return self.columns * self.rows

    @property
    def slots(self) -> list[tuple[float, float]]:
        """The top left corner of each cell's trim, row by row."""
        return [(x, y) for y in self._starts(1) for x in self._starts(0)]

    @property
    def outer_bleed(self) -> float:
        return self.bleed or _OUTER_BLEED

    def _starts(self, axis: int) -> list[float]:
        count, pitch = (self.columns, self.rows)[axis], self.cell[axis] + 2 * self.bleed
        return [round((self.paper[axis] - count * pitch) / 2 + self.bleed + i * pitch, 3) for i in range(count)]

    def _cuts(self, axis: int) -> list[float]:
        return sorted({round(start + side, 3) for start in self._starts(axis) for side in (0, self.cell[axis])})

    def marks(self, style: str, is_folded: bool) -> dict[str, list[Segment]]:
        """By kind. Ticks go with the first cut, so by default crosses stay for the next ones."""
        xs, ys = self._cuts(0), self._cuts(1)
        gap = self.outer_bleed + _TICK_GAP

        def ticks(places: list[float]) -> list[Segment]:
            return [(x, y, x, y + step) for x in places for y, step in ((ys[0] - gap, -_TICK), (ys[-1] + gap, _TICK))]

        sides = [(x, y, x + step, y) for y in ys for x, step in ((xs[0] - gap, -_TICK), (xs[-1] + gap, _TICK))]
        arms = ((_CROSS, 0.0), (0.0, _CROSS))
        kinds = {
            "ticks": ticks(xs) + sides,
            "crosses": [(x - dx, y - dy, x + dx, y + dy) for x, y in product(xs, ys) for dx, dy in arms],
            "lines": [(x, 0.0, x, self.paper.height) for x in xs] + [(0.0, y, self.paper.width, y) for y in ys],
        }
        chosen = {
            kind: kinds[kind] for kind in (("ticks", "crosses") if style == "auto" else (style,)) if kind in kinds
        }
        return chosen | ({"folds": ticks([x + self.cell.width / 2 for x in self._starts(0)])} if is_folded else {})

    def note_place(self) -> tuple[float, float, int]:
        """Where the ruler starts, and by how many degrees it is turned: in the widest margin."""
        left, top = (self._cuts(axis)[0] - self.outer_bleed for axis in (0, 1))
        is_at_the_foot = top >= min(left, self.margin + _NOTE_HEIGHT + _TICK)
        blank = top if is_at_the_foot else left
        # Clear of the ticks where there is room, and never on a card.
        inset = blank - min(_TICK + _NOTE_GAP, max(_LEAST_NOTE_GAP, blank - self.margin - _NOTE_HEIGHT))
        if is_at_the_foot:
            return max(self.margin, (self.paper.width - _NOTE_LENGTH) / 2), self.paper.height - inset, 0
        return self.paper.width - inset, (self.paper.height + _NOTE_LENGTH) / 2, -90
