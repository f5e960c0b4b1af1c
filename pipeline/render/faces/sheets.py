"""A reference sheet, at the largest size that keeps it to the fewest pages."""

from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

from pipeline.config.sizes import Size, paper_size
from pipeline.errors import Message, RetirageError
from pipeline.model.document import Prose, Sheet, Table, Text
from pipeline.render.html.theme import Theme
from pipeline.render.impose.pdf import Binder
from pipeline.render.press import Press
from pipeline.text.markup import plain

if TYPE_CHECKING:
    from pipeline.render.html.engine import LaidOut

_SIZE_STEP = 0.25
_MOST_ROWS_KEPT_WHOLE = 25


@dataclass
class Band:
    """Blocks that take the page's whole width, or share it in two columns."""

    blocks: list[Table | Prose]
    columns: int


def render_sheet(press: Press, copies: int = 1) -> bytes:
    sheet, paper = press.document, paper_size(press.options.paper)
    assert isinstance(sheet, Sheet)
    if press.original and press.original.scans:
        return _as_scanned(press, sheet, paper, copies)
    if press.original:
        press.notices.append(Message("sheet-without-scan"))
    steps = [table.id for table in sheet.tables if _is_steps(table)]
    largest, smallest = press.theme.settings.sheet_text
    sizes = (largest, largest if isinstance(sheet, Text) else smallest)
    pdf = fitted_pages(press.theme, "sheet.html.j2", paper, sizes, sheet=sheet, bands=_bands(sheet), steps=steps)
    binder = Binder(plain(sheet.title), sheet.lang)
    for _ in range(copies):
        binder.add_pdf(pdf, paper)
    return binder.save()


def _as_scanned(press: Press, sheet: Sheet, paper: Size, copies: int) -> bytes:
    assert press.original
    pages = press.original.pages(sheet, paper)
    press.tell_of_scans(
        {Message.of("page", number=number): outcome for number, (_, (_, outcome)) in enumerate(pages, 1)}
    )
    press.doubts += [("", doubt) for _, (_, outcome) in pages for doubt in outcome.doubts]
    press.notices += press.original.misreading_notes([part for page in sheet.pages for part in page.misread])
    binder = Binder(plain(sheet.title), sheet.lang)
    for size, (pdf, _) in pages * copies:
        binder.add_pdf(pdf, size)
    return binder.save()


def fitted_pages(theme: Theme, template: str, paper: Size, sizes: tuple[float, float], **variables: object) -> bytes:
    """At the largest of `sizes` that takes no more pages than the smallest."""
    largest, smallest = sizes

    def lay_out(step: int) -> "LaidOut":
        return theme.lay_out(template, paper=paper, size=smallest + step * _SIZE_STEP, **variables)

    def fitted() -> bytes:
        best = lay_out(0)
        if best.runs_off_the_page():
            raise RetirageError.of("too-wide", points=smallest)
        low, high = 0, round((largest - smallest) / _SIZE_STEP)
        while low < high:
            middle = (low + high + 1) // 2
            layout = lay_out(middle)
            if layout.page_count <= best.page_count and not layout.runs_off_the_page():
                best, low = layout, middle
            else:
                high = middle - 1
        return theme.pdf(best, lambda page: Message.of("page", number=page + 1))

    return theme.cached((template, paper, sizes, variables), bytes, fitted)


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
