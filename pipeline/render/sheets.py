"""A reference sheet, at the largest size that keeps it to the fewest pages."""

from dataclasses import dataclass
from itertools import groupby

from pipeline.errors import RetirageError
from pipeline.markup import plain
from pipeline.model.document import Prose, Sheet, Table, Text
from pipeline.render.engine import Layout
from pipeline.render.theme import Theme, check_glyphs

_SIZE_STEP = 0.25
_MOST_ROWS_KEPT_WHOLE = 25


@dataclass
class Band:
    """Blocks that take the page's whole width, or share it in two columns."""

    blocks: list[Table | Prose]
    columns: int


def render_sheet(sheet: Sheet, theme: Theme) -> bytes:
    largest, smallest = theme.settings.sheet_text
    bands = _bands(sheet)

    def lay_out(size: float) -> Layout:
        return theme.lay_out("sheet.html.j2", sheet=sheet, bands=bands, size=size, is_steps=_is_steps)

    best = lay_out(largest if isinstance(sheet, Text) else smallest)
    if best.runs_off_the_page():
        raise RetirageError(f"a table is too wide for the page at {smallest:g} pt", "Split it in two.")
    low, high = 0, 0 if isinstance(sheet, Text) else round((largest - smallest) / _SIZE_STEP)
    while low < high:
        middle = (low + high + 1) // 2
        layout = lay_out(smallest + middle * _SIZE_STEP)
        if layout.page_count <= best.page_count and not layout.runs_off_the_page():
            best, low = layout, middle
        else:
            high = middle - 1
    check_glyphs(best, lambda page: f"page {page + 1}")
    return best.pdf()


def _bands(sheet: Sheet) -> list[Band]:
    bands = []
    for is_narrow, group in groupby(sheet.blocks, key=_is_narrow):
        blocks = list(group)
        bands.append(Band(blocks, 2 if is_narrow and sum(isinstance(b, Table) for b in blocks) > 1 else 1))
    return bands


def _is_narrow(block: Table | Prose) -> bool:
    if isinstance(block, Prose):
        return True
    longest = dict.fromkeys(range(block.width), 0)
    for _, x, cell in block.placed():
        longest[x] = max(longest[x], len(plain(cell.text)))
    # A column of sentences can wrap down to about twenty letters.
    needed = sum(min(length, 20) + 2 for length in longest.values())
    return (
        needed <= 56
        and len(block.rows) <= _MOST_ROWS_KEPT_WHOLE
        and not any(c.colspan > 1 for r in block.rows for c in r)
    )


def _is_steps(table: Table) -> bool:
    """Whether the rows are numbered 1, 2, 3..., and are no table of die rolls."""
    firsts = [plain(row[0].text) for row in table.rows if row]
    numbers = firsts[1:] if firsts[:1] == [""] else firsts
    return len(numbers) > 1 and numbers == [str(step + 1) for step in range(len(numbers))]
