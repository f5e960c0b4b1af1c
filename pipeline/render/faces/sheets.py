"""A reference sheet, at the largest size that keeps it to the fewest pages."""

from pipeline.config.sizes import Size, paper_size
from pipeline.errors import Message
from pipeline.model.document import Sheet, Table, Text
from pipeline.render.faces.bands import bands_of
from pipeline.render.faces.paging import fitted_pages
from pipeline.render.impose.pdf import Binder
from pipeline.render.press import Press
from pipeline.text.markup import plain


def render_sheet(press: Press, copies: int = 1, is_a_preview: bool = False) -> bytes:
    sheet, paper = press.document, paper_size(press.options.paper)
    assert isinstance(sheet, Sheet)
    if press.original and press.original.scans:
        return _as_scanned(press, sheet, paper, copies)
    if press.original:
        press.notices.append(Message("sheet-without-scan"))
    steps = [table.id for table in sheet.tables if _is_steps(table)]
    largest, smallest = press.theme.settings.sheet_text
    sizes = (largest, largest if isinstance(sheet, Text) else smallest)
    variables = {"sheet": sheet, "bands": bands_of(sheet), "steps": steps}
    pdf = fitted_pages(press.theme, "sheet.html.j2", paper, sizes, variables, str(press.folder), is_a_preview)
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


def _is_steps(table: Table) -> bool:
    """Whether the rows are numbered 1, 2, 3..., and are no table of die rolls."""
    firsts = [plain(row[0].text) for row in table.rows if row]
    numbers = firsts[1:] if firsts[:1] == [""] else firsts
    return len(numbers) > 1 and numbers == [str(step + 1) for step in range(len(numbers))]
