"""Finds a table's caption, headers and merged cells."""

from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from pipeline.language import Language
from pipeline.model.document import Cell, Table
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.reading import Region
from pipeline.structure.runs import breaks_in, is_a_value
from pipeline.text.markup import parse, plain

_MOST_WORDS_IN_HEADER = 4
_MOST_WORDS_IN_CAPTION = 8
_MOST_LEVELS = 4


@dataclass
class _Slot:
    cell: Cell
    doubts: list[Doubt] = field(default_factory=list)
    region: Region | None = None


class Built(NamedTuple):
    table: Table
    doubts: list[Doubt]
    # What each cell was read from, by row and column. Row 0 is the caption.
    regions: dict[tuple[int, int], Region]


# None is a place that a merged cell covers.
SlotRows = list[list[_Slot | None]]


def build_tables(regions: list[Region], language: Language) -> list[Built]:
    """One table, or two where a matrix stands inside another table."""
    grid = _grid_of(regions)
    is_flattened = any(region.place and region.place.flattened for region in regions)
    while len(grid) > 1 and all(slot and not slot.cell.text and slot.cell.rowspan == 1 for slot in grid[0]):
        grid.pop(0)
    caption = None
    if len(grid) > 1 and _is_lone_label(grid[0]) and not _opens_matrix(grid, 0):
        caption = next(slot for slot in grid.pop(0) if slot and slot.cell.text)
    cut = next((y for y in range(1, len(grid)) if is_flattened and _opens_matrix(grid, y)), None)
    tables = []
    for part in [grid[:cut], grid[cut:]] if cut else [grid]:
        part = _without_empty_columns(part)
        _mark_headers(part)
        _mark_lost_pictures(part, language)
        _doubt_broken_runs(part)
        if is_flattened:
            _restore_merges(part)
        tables.append(_finished(part))
    if caption:
        tables[0].table.caption = plain(caption.cell.text)
        tables[0].doubts[:0] = caption.doubts
        tables[0].regions.update({(0, 0): caption.region} if caption.region else {})
    return tables


def _grid_of(regions: list[Region]) -> SlotRows:
    places = [(region.place, region) for region in regions if region.place]
    width = max(place.column + place.colspan for place, _ in places)
    height = max(place.row + place.rowspan for place, _ in places)
    grid: SlotRows = [[_Slot(Cell("")) for _ in range(width)] for _ in range(height)]
    for place, region in places:
        for y in range(place.row, place.row + place.rowspan):
            grid[y][place.column : place.column + place.colspan] = [None] * place.colspan
        text = "\n".join(paragraph.text for paragraph in region.paragraphs)
        doubts = region.doubts + [doubt for paragraph in region.paragraphs for doubt in paragraph.doubts]
        grid[place.row][place.column] = _Slot(Cell(text, place.header, place.colspan, place.rowspan), doubts, region)
    return grid


def _texts(row: list[_Slot | None]) -> list[str]:
    return [slot.cell.text if slot else "" for slot in row]


def _is_label(text: str, most_words: int = _MOST_WORDS_IN_HEADER) -> bool:
    words = plain(text)
    return len(words.split()) <= most_words and not words.endswith(".") and not words.startswith("- ")


def _is_lone_label(row: list[_Slot | None]) -> bool:
    texts = _texts(row)
    return bool(texts[0]) and not any(texts[1:]) and _is_label(texts[0], _MOST_WORDS_IN_CAPTION)


def _opens_matrix(grid: SlotRows, y: int) -> bool:
    """The name of the columns, over a row of labels. The rows repeat those, or the corner ends in a slash."""
    if y + 2 >= len(grid) or not _is_lone_label(grid[y]):
        return False
    corner, *across = (plain(text).lower() for text in _texts(grid[y + 1]))
    down = {plain(_texts(row)[0]).lower() for row in grid[y + 2 :]}
    repeated = [label for label in across if label in down and any(map(str.isalpha, label))]
    return corner.endswith(("\\", "/")) or len(repeated) >= max(2, len(across) / 2)


def _without_empty_columns(grid: SlotRows) -> SlotRows:
    for x in reversed(range(1, len(grid[0]))):
        if not any(_texts(row)[x] for row in grid):
            for row in grid:
                _drop_column(row, x)
    return grid


def _drop_column(row: list[_Slot | None], column: int) -> None:
    """A cell that reached into it from the left is one column narrower."""
    if row.pop(column) is not None:
        return
    for start, slot in enumerate(row[:column]):
        if slot and start + slot.cell.colspan > column:
            slot.cell.colspan -= 1


def _levels_of_headings(grid: SlotRows) -> int:
    """Names that each span some columns stand over a row that names every column. 0 if there are none such."""
    for y, row in enumerate(grid[: min(_MOST_LEVELS, len(grid) - 1)]):
        named = [slot.cell for slot in row if slot and slot.cell.text]
        if not all(_is_label(cell.text, _MOST_WORDS_IN_CAPTION) for cell in named):
            return 0
        is_grouping = any(cell.colspan > 1 for cell in named) or (y and len(named) < len(row) - 1 and None not in row)
        if not is_grouping:
            return y + 1 if y else 0
    return 0


def _mark_headers(grid: SlotRows) -> None:
    body = grid
    if _opens_matrix(grid, 0) and grid[0][0] and (corner := grid[1][0]):
        across = grid[0][0]
        across.cell.colspan = len(grid[0]) - 1
        grid[0] = [_Slot(Cell("")), across, *[None] * (len(grid[0]) - 2)]
        corner.cell.text = corner.cell.text.rstrip("\\/ ")
        body = grid[2:]
    elif levels := _levels_of_headings(grid):
        body = grid[levels:]
    elif len(grid) > 1 and len(grid[0]) > 1:
        first = [slot.cell.text for slot in grid[0] if slot]
        # An empty corner is itself a sign of headings.
        most_words = _MOST_WORDS_IN_HEADER if first[:1] != [""] else _MOST_WORDS_IN_CAPTION
        is_worded = bool(first) and all(first[1:]) and (not is_a_value(plain(first[0])) or _numbers_words(grid))
        is_worded &= all(_is_label(text, most_words) for text in first)
        is_labelled_row = any(map(_is_bold, first[:1])) and not all(map(_is_bold, first))
        body = grid[1:] if is_worded and not is_labelled_row else grid
    headers = [slot for row in grid[: len(grid) - len(body)] for slot in row]
    names = [text for row in body if (text := _texts(row)[0])]
    has_values = len(grid[0]) > 1 and len(names) == sum(row[0] is not None for row in body)
    if has_values and all(map(_is_label, names)) and len(set(names)) > len(names) / 2:
        headers += [row[0] for row in body]
    for slot in filter(None, headers):
        slot.cell.header = True


def _numbers_words(grid: SlotRows) -> bool:
    """Whether the first row has a number over a column of words."""
    columns = ([is_a_value(plain(text)) for text in column if text] for column in zip(*map(_texts, grid), strict=True))
    return any(len(own) > _MOST_LEVELS and own[0] and not any(own[1:]) for own in columns)


def _doubt_broken_runs(grid: SlotRows) -> None:
    """Down each column, and along the heading row. Only what was read from a picture can be misread."""
    body = [row for row in grid if not all(slot.cell.header for slot in row if slot and slot.cell.text)]
    heads = [row[1:] for row in grid[: len(grid) - len(body)]]
    for line in [*map(list, zip(*body, strict=True)), *heads]:
        for index, suggestions in breaks_in([plain(text) for text in _texts(line)]):
            if (slot := line[index]) and slot.region and _was_read(slot.region):
                slot.doubts = [doubt for doubt in slot.doubts if not doubt.is_about_a_number]
                slot.doubts.append(Doubt(plain(slot.cell.text), Reason.BROKEN_RUN, suggestions))


def _was_read(region: Region) -> bool:
    return any(w.confidence is not None for p in region.paragraphs for line in p.lines for w in line.words)


def _is_bold(text: str) -> bool:
    return bool(text) and all(run.bold for run in parse(text))


def _mark_lost_pictures(grid: SlotRows, language: Language) -> None:
    """A column with a heading and nothing under it held pictures. What they showed is not invented."""
    heads = {x: slot for x, slot in enumerate(grid[0]) if slot and slot.cell.header and slot.cell.text}
    # A note at the foot may start in such a column, and then leaves the next one empty.
    rows = [row for row in grid[1:] if not (_texts(row)[0] and not any(_texts(row)[1:2]) and row is grid[-1])]
    for x, head in heads.items():
        slots = [row[x] for row in rows]
        # On a scan, what is empty is seen to be so.
        is_seen = head.region is not None and head.region.origin.box is not None
        if slots and not is_seen and head.cell.colspan == 1 and all(slot and not slot.cell.text for slot in slots):
            head.doubts.append(Doubt(plain(head.cell.text), Reason.LOST_PICTURE, []))
            icon = language.picture_columns.get(plain(head.cell.text).lower(), "blank")
            for slot in filter(None, slots):
                slot.cell.text = f"[[{icon}]]"


def _restore_merges(grid: SlotRows) -> None:
    """An empty cell may have been merged with the one to its left, or above, or may be truly empty."""
    has_headings = any(slot and slot.cell.header for slot in grid[0][1:])
    has_pictures = any(doubt.reason == Reason.LOST_PICTURE for slot in grid[0] if slot for doubt in slot.doubts)
    for row in grid:
        texts = _texts(row)
        values = [x for x, slot in enumerate(row) if slot and slot.cell.text and not slot.cell.header]
        is_note = values[:1] == [0] and not any(texts[1:2]) and (has_pictures or len(values) == 1)
        for x in (x for x in range(1, len(row)) if row[x] and not texts[x]):
            owner = next((slot for slot in reversed(row[:x]) if slot and slot.cell.text), None)
            if owner is None:
                continue
            is_only_value = len(values) == 1 and values[0] < x
            if is_note or is_only_value:
                owner.cell.colspan += 1
                row[x] = None
            doubt = Doubt(plain(owner.cell.text).removeprefix("- "), Reason.AMBIGUOUS_MERGE, [])
            if has_headings and not is_note and doubt not in owner.doubts:
                owner.doubts.append(doubt)


def _finished(grid: SlotRows) -> Built:
    doubts = []
    for y, row in enumerate(grid):
        for x, slot in enumerate(row):
            doubts += [replace(d, cell=(y + 1, x + 1)) for d in slot.doubts] if slot else []
    regions = {(y, x): s.region for y, row in enumerate(grid, 1) for x, s in enumerate(row, 1) if s and s.region}
    return Built(Table(rows=[[slot.cell for slot in row if slot] for row in grid]), doubts, regions)
