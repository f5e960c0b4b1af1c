"""A page that holds no cards: its tables, ruled or only aligned, and the prose around them."""

import statistics
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pipeline.language import Language
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.geometry import centre, holds, runs, union
from pipeline.model.reading import Box, Line, Origin, Paragraph, Place, Region
from pipeline.ocr.lines import ends_sentence
from pipeline.ocr.scan.layout.flow import Row, lines_of, paragraphs_of, rows_of
from pipeline.ocr.scan.lines.phrase import Phrase
from pipeline.ocr.scan.tables.rules import RuledCell


@dataclass
class _Block:
    box: Box
    regions: list[Region]


def sheet_regions(
    phrases: list[Phrase], tables: list[list[RuledCell]], level_rules: list[Box], language: Language
) -> list[Region]:
    blocks = []
    for table in tables:
        box = union(cell.box for cell in table)
        inside = [phrase for phrase in phrases if holds(box, centre(phrase.box))]
        if sum(phrase.is_legible for phrase in inside) > 1:
            phrases = [phrase for phrase in phrases if not holds(box, centre(phrase.box))]
            cells = [_cell(cell, [p for p in inside if holds(cell.box, centre(p.box))]) for cell in table]
            blocks.append(_Block(box, cells))
    phrases = [phrase for phrase in phrases if phrase.is_legible]
    sizes = [word_size for p in phrases for word_size in [p.size] * len(p.words)]
    in_cells = [
        w.box[3] - w.box[1]
        for b in blocks
        for r in b.regions
        for p in r.paragraphs
        for x in p.lines
        for w in x.words
        if w.box
    ]
    size = statistics.median(sizes + in_cells or [1])
    for group in _groups(phrases, size, [block.box for block in blocks]):
        blocks += _loose_blocks(rows_of(group), size, level_rules, language)
    regions = []
    for index, block in enumerate(_in_reading_order(blocks, size)):
        for region in block.regions:
            if region.place:
                region.place.table = index
            regions.append(region)
    return regions


def _cell(cell: RuledCell, phrases: list[Phrase]) -> Region:
    lines = lines_of(rows_of(phrases))
    place = Place(0, cell.row, cell.column, cell.rowspan, cell.colspan)
    doubts = [Doubt("", Reason.UNREADABLE, [])] if cell.has_ink and not phrases else []
    return Region("cell", [Paragraph(lines or [Line("")])], Origin(box=cell.box), place, doubts=doubts)


def _groups(phrases: list[Phrase], size: float, tables: list[Box]) -> list[list[Phrase]]:
    """Cuts at blank bands, at ruled tables, and between columns of running text."""
    groups: list[list[Phrase]] = []
    bottom = 0.0
    for phrase in sorted(phrases, key=lambda phrase: phrase.box[1]):
        is_parted = any(bottom - size < top < phrase.box[1] for _, top, _, _ in tables)
        if not groups or phrase.box[1] - bottom > 3 * size or is_parted:
            groups.append([])
        groups[-1].append(phrase)
        bottom = max(bottom, phrase.box[3])
    return [part for group in groups for part in _prose_columns(group, size, bool(tables))]


def _prose_columns(phrases: list[Phrase], size: float, has_ruled_tables: bool) -> list[list[Phrase]]:
    rows = rows_of(phrases)
    for skipped in range(min(3, len(rows))):
        rest = [phrase for row in rows[skipped:] for phrase in row.phrases]
        columns = [[p for p in rest if left <= p.box[0] < right] for left, right in _columns(rest, size)]
        is_running = all(statistics.median(len(p.words) for p in column) >= 5 for column in columns)
        # Beside ruled tables, scattered words are their captions.
        if len(columns) > 1 and (is_running or (has_ruled_tables and len(rows) < 3)):
            heading = [phrase for row in rows[:skipped] for phrase in row.phrases]
            return [group for group in [heading, *columns] if group]
    return [phrases]


def _columns(phrases: list[Phrase], size: float) -> list[tuple[int, int]]:
    used = np.zeros(max(phrase.box[2] for phrase in phrases) + round(size) + 1, bool)
    for phrase in phrases:
        used[max(0, phrase.box[0]) : phrase.box[2] + round(size)] = True
    return runs(used)


def _loose_blocks(rows: list[Row], size: float, level_rules: list[Box], language: Language) -> list[_Block]:
    """Runs of rows whose phrases line up in columns are tables; the rest is prose."""
    blocks: list[_Block] = []
    prose: list[Row] = []
    index = 0
    while index < len(rows):
        end = _table_end(rows, index, size)
        if end - index < 2 or sum(len(row.phrases) > 1 for row in rows[index:end]) < 2:
            prose.append(rows[index])
            index += 1
            continue
        blocks += _prose_blocks(prose, size, language)
        blocks.append(_aligned_table(rows[index:end], size, level_rules))
        prose, index = [], end
    return blocks + _prose_blocks(prose, size, language)


def _table_end(rows: list[Row], start: int, size: float) -> int:
    count = len(_columns(rows[start].phrases, size))
    end = start
    while count > 1 and end < len(rows):
        columns = _columns([phrase for row in rows[start : end + 1] for phrase in row.phrases], size)
        is_heading = len(rows[end].phrases) == 1 and _is_heading(rows[end], size)
        if len(columns) < count or is_heading:
            break
        count, end = len(columns), end + 1
    return end


def _aligned_table(rows: list[Row], size: float, level_rules: list[Box]) -> _Block:
    box = union(row.box for row in rows)
    columns = _columns([phrase for row in rows for phrase in row.phrases], size)
    ruled = np.zeros((box[3] + 1, box[2]), bool)
    for left, top, right, bottom in level_rules:
        ruled[top:bottom, left:right] = True
    ruled = ruled[:, max(0, box[0]) :].mean(axis=1) > 0.6
    is_ruled = [bool(ruled[upper.box[3] : lower.box[1] + 1].any()) for upper, lower in pairwise(rows)]
    pitches = [centre(lower.box)[1] - centre(upper.box)[1] for upper, lower in pairwise(rows)]
    groups = [list(rows[0].phrases)]
    for row, has_rule, pitch in zip(rows[1:], is_ruled, pitches, strict=True):
        is_wrapped = min(p.box[0] for p in row.phrases) >= columns[1][0] or pitch < min(0.8 * max(pitches), 2 * size)
        if has_rule or (sum(is_ruled) < 3 and not is_wrapped):
            groups.append([])
        groups[-1] += row.phrases
    regions = []
    for y, group in enumerate(groups):
        _, top, _, bottom = union(phrase.box for phrase in group)
        for x, (left, right) in enumerate(columns):
            inside = [phrase for phrase in group if left <= phrase.box[0] < right]
            regions.append(_cell(RuledCell((left, top, right, bottom), y, x, 1, 1), inside))
    return _Block(box, regions)


def _is_heading(row: Row, size: float) -> bool:
    is_heavy = all(word.bold for word in row.words) or row.main.weight > 0.17 * row.main.size
    return (row.main.size > 1.25 * size or is_heavy) and len(row.words) < 16 and not ends_sentence(row.text)


def _prose_blocks(rows: list[Row], size: float, language: Language) -> list[_Block]:
    blocks = []
    body: list[Row] = []
    for row in [*rows, None]:
        if row and not _is_heading(row, size):
            body.append(row)
            continue
        if body:
            box = union(each.box for each in body)
            blocks.append(_Block(box, [Region("paragraph", paragraphs_of(body, language), Origin(box=box))]))
        if row:
            heading = Paragraph([row.unstyled()], "title")
            blocks.append(_Block(row.box, [Region("paragraph", [heading], Origin(box=row.box))]))
        body = []
    return blocks


def _in_reading_order(blocks: list[_Block], size: float) -> list[_Block]:
    """A heading goes with the table under it. Then bands from the top, and columns from the left."""
    for table in [block for block in blocks if block.regions[0].place]:
        left, top, right, _ = table.box
        above = [
            b
            for b in blocks
            if not b.regions[-1].place and -size < top - b.box[3] < 2.5 * size and b.box[0] < right and left < b.box[2]
        ]
        caption = max(above, key=lambda block: block.box[3], default=None)
        if (
            caption
            and len(caption.regions[0].paragraphs) == 1
            and not caption.regions[0].paragraphs[0].as_read.endswith(".")
        ):
            caption.regions[0].paragraphs[0].use = "title"
            table.regions[:0], table.box = caption.regions, union([table.box, caption.box])
            blocks = [block for block in blocks if block is not caption]
    return _cut(blocks, 1)


def _cut(blocks: list[_Block], axis: int, is_second_try: bool = False) -> list[_Block]:
    parts: list[list[_Block]] = []
    reach = 0
    for block in sorted(blocks, key=lambda block: block.box[axis]):
        if not parts or (block.box[axis] >= reach and (axis == 0 or len(parts) == 1)):
            parts.append([])
        parts[-1].append(block)
        reach = max(reach, block.box[axis + 2])
    if len(parts) > 1:
        return [block for part in parts for block in _cut(part, 1 - axis)]
    if is_second_try or len(blocks) < 2:
        return sorted(blocks, key=lambda block: block.box[1])
    return _cut(blocks, 1 - axis, True)
