"""[[cell]] entries: edit, merge or split a table's cells."""

from collections.abc import Callable

from msgspec.structs import replace

from pipeline.errata.targets import find_table
from pipeline.errors import RetirageError
from pipeline.model.corrections import EditCell
from pipeline.model.document import Cell, Document, Table
from pipeline.model.doubt import Doubt, Reason
from pipeline.text.markup import plain


def edit_cell(document: Document, entry: EditCell, typeset: Callable[[str], str]) -> bool:
    """Whether the cell changed."""
    table = find_table(document, entry.table, entry)
    cells = {(y + 1, x + 1): cell for y, x, cell in table.placed()}
    at = (entry.row, entry.column)
    if at not in cells:
        size = f'Table "{table.id}" has {len(table.rows)} rows and {table.width} columns'
        remedy = f"{size}; a merged cell goes by its top left corner."
        raise RetirageError(f"no cell starts at row {entry.row}, column {entry.column}", remedy, entry.where)
    cell = cells[at]
    before = replace(cell)
    settled = set()
    if entry.text is not None:
        cell.text = typeset(entry.text)
        settled |= {doubt.reason for doubt in document.doubts} - {Reason.AMBIGUOUS_MERGE}
    if entry.header is not None:
        cell.header = entry.header
    if entry.colspan or entry.rowspan:
        _respan(table, cells, entry)
        settled.add(Reason.AMBIGUOUS_MERGE)
    document.doubts[:] = [d for d in document.doubts if (d.table, d.cell) != (table.id, at) or d.reason not in settled]
    if entry.unsure:
        reason = Reason.AMBIGUOUS_MERGE if entry.text is None else Reason.STAND_IN
        document.doubts.append(Doubt(plain(cell.text).removeprefix("- "), reason, [], table.id, at))
    if entry.text is not None and not any(
        c.text in ("[[die]]", "[[blank]]") for (_, x), c in cells.items() if x == at[1]
    ):
        lost = (Reason.LOST_PICTURE, table.id, at[1])
        document.doubts[:] = [d for d in document.doubts if (d.reason, d.table, d.cell and d.cell[1]) != lost]
    return cell != before


def _respan(table: Table, cells: dict[tuple[int, int], Cell], entry: EditCell) -> None:
    at = (entry.row, entry.column)
    cell = cells[at]

    def covered() -> set[tuple[int, int]]:
        return {(at[0] + i, at[1] + j) for i in range(cell.rowspan) for j in range(cell.colspan)} - {at}

    cells.update({place: Cell("") for place in covered()})
    cell.colspan, cell.rowspan = entry.colspan or cell.colspan, entry.rowspan or cell.rowspan
    for row, column in sorted(covered()):
        other = cells.pop((row, column), None)
        if other is None or other.text or other.colspan * other.rowspan > 1:
            cause = f"the merge would cover row {row}, column {column}, which is not a plain empty cell"
            raise RetirageError(cause, 'Make the span smaller, or first give that cell text = "".', entry.where)
    table.rows = [[cells[place] for place in sorted(cells) if place[0] == y + 1] for y in range(len(table.rows))]
