"""[[cell]] and [[caption]] entries: edit, merge or split a table's cells, or set its caption."""

from collections.abc import Callable
from itertools import accumulate

from msgspec.structs import replace
from rapidfuzz import fuzz, process

from pipeline.errata.targets import find_table
from pipeline.errors import RetirageError
from pipeline.model.corrections import EditCell, SetCaption
from pipeline.model.document import Cell, Document, Table
from pipeline.model.doubt import Doubt, Reason
from pipeline.text.markup import plain

At = tuple[int, int]
# By table and place: the cells that a merged one was made of.
Joins = dict[tuple[str, At], dict[At, Cell]]


def edit_cell(document: Document, entry: EditCell, typeset: Callable[[str], str], joins: Joins) -> bool:
    """Whether the cell changed."""
    table = find_table(document, entry.table, entry)
    cells = {(y + 1, x + 1): cell for y, x, cell in table.placed()}
    at = (entry.row, entry.column)
    if at not in cells:
        raise RetirageError.of(
            "no-cell",
            entry.where,
            row=entry.row,
            column=entry.column,
            table=table.id,
            rows=len(table.rows),
            columns=table.width,
        )
    cell = cells[at]
    before = replace(cell)
    settled = set()
    if entry.text is not None:
        cell.text = typeset(entry.text)
        settled |= {doubt.reason for doubt in document.doubts} - {Reason.AMBIGUOUS_MERGE}
    if entry.header is not None:
        cell.header = entry.header
    if entry.colspan or entry.rowspan:
        _respan(table, cells, entry, joins)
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


def set_caption(document: Document, entry: SetCaption, typeset: Callable[[str], str]) -> bool:
    """Whether it changed."""
    table = find_table(document, entry.table, entry)
    before, table.caption = table.caption, typeset(entry.text) or None
    return table.caption != before


def _respan(table: Table, cells: dict[At, Cell], entry: EditCell, joins: Joins) -> None:
    at = (entry.row, entry.column)
    cell = cells[at]
    pieces = _pieces(cell, at, joins.pop((table.id, at), {}))
    cells.update({place: Cell("") for place in _covered(cell, at) - {at}})
    cell.colspan, cell.rowspan = entry.colspan or cell.colspan, entry.rowspan or cell.rowspan
    covered = _covered(cell, at)
    cells.update({place: pieces.pop(place) for place in list(pieces) if place not in covered})
    absorbed = {at}
    for place in (place for place in sorted(covered) if place not in absorbed):
        other = cells.pop(place, None)
        is_plain = other and not other.text and other.colspan * other.rowspan == 1
        if not other or not (is_plain or (entry.join and _covered(other, place) <= covered)):
            raise RetirageError.of("merge-covers", entry.where, row=place[0], column=place[1])
        absorbed |= _covered(other, place)
        if entry.join and place not in pieces:
            pieces |= _pieces(other, place, joins.pop((table.id, place), {}))
    cell.text = "\n".join(piece.text for piece in pieces.values() if piece.text)
    joins[table.id, at] = pieces
    table.rows = [[cells[place] for place in sorted(cells) if place[0] == y + 1] for y in range(len(table.rows))]


def _covered(cell: Cell, at: At) -> set[At]:
    return {(at[0] + i, at[1] + j) for i in range(cell.rowspan) for j in range(cell.colspan)}


def _pieces(cell: Cell, at: At, joined: dict[At, Cell]) -> dict[At, Cell]:
    """A cell's text as it is now, shared out line by line among the cells that it was made of."""
    old = [(place, line) for place, piece in joined.items() if piece.text for line in piece.text.split("\n")]
    if not old:
        return joined | {at: Cell(cell.text)}
    lines = cell.text.split("\n")
    owners = [place for place, _ in old]
    if len(lines) == 1 and lines[0] not in (text for _, text in old):
        owners = [at]
    elif len(lines) != len(old):
        nearest = (process.extract(line, [text for _, text in old], scorer=fuzz.ratio)[0][2] for line in lines)
        owners = [owners[index] for index in accumulate(nearest, max)]
    texts = {
        place: "\n".join(line for line, owner in zip(lines, owners, strict=True) if owner == place) for place in joined
    }
    return {place: Cell(texts[place].strip(), piece.header) for place, piece in joined.items()}
