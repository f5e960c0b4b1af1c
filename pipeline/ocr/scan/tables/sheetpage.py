"""A page that holds no cards, in reading order: panel by panel and column by column, as tables, prose and pictures."""

import math
import re
import statistics
from dataclasses import dataclass

from pipeline.language import Language
from pipeline.model.boxes import centre, grown, holds, shared_height, union
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.reading import Box, Line, Origin, Paragraph, Place, Region, paragraph_of
from pipeline.ocr.scan.layout.flow import Row, lines_of, paragraphs_of, rows_of
from pipeline.ocr.scan.lines.phrase import Phrase
from pipeline.ocr.scan.records import SheetPlan
from pipeline.ocr.scan.tables.aligned import best_run, cells_of, is_heading
from pipeline.ocr.scan.tables.gutters import find_gutter
from pipeline.ocr.scan.tables.rules import RuledCell

# In heights of a capital: the most that a caption stands above its table, and a blank that parts two texts.
_CAPTION, _BLANK = 2.5, 3
# Sideways labels that share this much of their height are on one level.
_SAME_LEVEL = 0.5
# Fewer rows than this may all be headings, so the page's usual size counts too.
_FEW_ROWS = 3
# In pixels: beyond any page.
_FAR = 1 << 30
# What is left of a frame reads as these.
_STROKES = re.compile(r"[1IlLJ|\W]+")


@dataclass(eq=False)
class _Block:
    box: Box
    # Each of its tables, and each stretch of prose.
    parts: list[list[Region]]


def sheet_regions(phrases: list[Phrase], plan: SheetPlan, figures: list[str], language: Language) -> list[Region]:
    """Sorts a page's phrases into tables and prose, in reading order.

    `figures` are the names of the plan's diagrams.
    """
    sizes = [phrase.size for phrase in phrases if phrase.is_legible for _ in phrase.words]
    page = _Page(plan, statistics.median(sizes or [plan.size]), language, phrases)
    blocks = [
        _Block(box, [[Region("paragraph", [paragraph_of(f"[[{name}]]")], Origin(box=box))]])
        for box, name in zip(plan.diagrams, figures, strict=True)
    ]
    for table in plan.tables:
        box = union(cell.box for cell in table)
        own, phrases = _parted(phrases, box)
        blocks.append(_Block(box, [[page.cell(cell, _parted(own, cell.box)[0]) for cell in table]]))
    phrases = [phrase for phrase in phrases if phrase.is_legible or phrase.is_on_calm_ground]
    for panel in sorted(plan.panels, key=lambda box: (box[2] - box[0]) * (box[3] - box[1])):
        own, phrases = _parted(phrases, panel)
        held = [block for block in blocks if holds(panel, centre(block.box))]
        blocks = [block for block in blocks if block not in held]
        blocks += [_Block(panel, page.read(own, held))] if own or held else []
    parts = page.read(phrases, blocks)
    for index, part in enumerate(parts):
        for place in filter(None, (region.place for region in part)):
            place.table = index
    return [region for part in parts for region in part]


def _parted(phrases: list[Phrase], box: Box) -> tuple[list[Phrase], list[Phrase]]:
    """Those inside the box, and the others."""
    return [p for p in phrases if holds(box, centre(p.box))], [p for p in phrases if not holds(box, centre(p.box))]


def _is_worded(phrase: Phrase) -> bool:
    """Whether a phrase has words. Outside a table, a lone dash or blot is a scrap of a frame."""
    return phrase.is_legible and (phrase.is_typed or any(map(str.isalnum, phrase.text)))


def _is_sideways(phrase: Phrase) -> bool:
    return abs(phrase.slant) > math.pi / 4


@dataclass
class _Page:
    plan: SheetPlan
    size: float
    language: Language
    phrases: list[Phrase]

    def read(self, phrases: list[Phrase], blocks: list[_Block]) -> list[list[Region]]:
        for block in (block for block in blocks if len(block.parts) == 1 and block.parts[0][0].place):
            phrases = self._captioned(block, phrases)
        return self._in_order(phrases, blocks)

    def cell(self, cell: RuledCell, phrases: list[Phrase]) -> Region:
        """Makes a cell's region, with a doubt if some of its ink gave no word."""
        read = [grown(phrase.box, round(self.size)) for phrase in self.phrases]
        own = (box for box in self.plan.inked if holds(cell.box, centre(box)) and box[3] - box[1] > self.size / 2)
        is_lost = any(not any(holds(other, centre(box)) for other in read) for box in own)
        doubts = [Doubt(phrases[0].words[0].text if phrases else "", Reason.UNREADABLE, [])] if is_lost else []
        place = Place(0, cell.row, cell.column, cell.rowspan, cell.colspan)
        lines = lines_of(rows_of(phrases)) or [Line("")]
        return Region("cell", [Paragraph(lines)], Origin(box=cell.box), place, doubts=doubts)

    def _captioned(self, table: _Block, phrases: list[Phrase]) -> list[Phrase]:
        """Gives a table the lone line above it, and returns the other phrases."""
        left, top, right, _ = table.box
        above = [p for p in phrases if centre(p.box)[1] < top and p.box[0] < right and left < p.box[2] and p.is_legible]
        *others, row = [None, *rows_of(above)]
        if not row or top - row.box[3] > _CAPTION * self.size or row.text.endswith("."):
            return phrases
        is_alone = not others[-1] or row.box[1] - others[-1].box[3] > self.size or is_heading(row, self.size)
        nearest = min(row.phrases, key=lambda phrase: top - phrase.box[3])
        if not is_alone or max(left - nearest.box[0], nearest.box[2] - right) > _BLANK * self.size:
            return phrases
        row = Row([phrase for phrase in row.phrases if left - _BLANK * self.size < phrase.box[0] < right])
        table.parts.insert(0, self._heading(row))
        table.box = (left, row.box[1], right, table.box[3])
        return [phrase for phrase in phrases if not any(phrase is own for own in row.phrases)]

    def _in_order(self, phrases: list[Phrase], blocks: list[_Block]) -> list[list[Region]]:
        level = [phrase for phrase in phrases if not _is_sideways(phrase)]
        if gutter := find_gutter(level, [block.box for block in blocks], self.size, self.plan.level_rules):
            x, top, bottom = gutter

            def quarter(box: Box) -> int:
                across, down = centre(box)
                return 0 if down < top else 3 if down >= bottom else 1 if across < x else 2

            return [
                part
                for index in range(4)
                for part in self._in_order(
                    [p for p in phrases if quarter(p.box) == index], [b for b in blocks if quarter(b.box) == index]
                )
            ]
        parts = []
        for block in sorted(blocks, key=lambda block: block.box[1]):
            above, phrases = _parted(phrases, (-_FAR, -_FAR, _FAR, round(centre(block.box)[1])))
            parts += self._column(above) + block.parts
        return parts + self._column(phrases)

    def _column(self, phrases: list[Phrase]) -> list[list[Region]]:
        sideways = [phrase for phrase in phrases if _is_sideways(phrase)]
        # Several on one level head their columns. One by itself names the rows beside it.
        labels = [
            p for p in sideways if not any(q is not p and shared_height(p.box, q.box) > _SAME_LEVEL for q in sideways)
        ]
        parts = self._stacked(rows_of([p for p in phrases if not any(p is label for label in labels)]), labels)
        return parts + [self._heading(Row([label])) for label in labels if label.is_legible]

    def _stacked(self, rows: list[Row], labels: list[Phrase]) -> list[list[Region]]:
        """Tables and prose, from the top. The labels that a table takes are removed from the list."""
        size = statistics.median([row.main.size for row in rows] or [self.size])
        if not (run := best_run(rows, size)):
            worded = [Row(own) for row in rows if (own := list(filter(_is_worded, row.phrases)))]
            return self._prose([row for row in worded if row.main.is_typed or not _STROKES.fullmatch(row.text)], size)
        cells = cells_of(rows[run.start : run.end], run.cuts, size, self.plan.level_rules)
        table = [self.cell(cell, own) for cell, own in _with_labels(cells, labels)]
        above = self._stacked(rows[: run.start], labels)
        if above and not above[-1][0].place and len(last := above[-1][0].paragraphs) == 1 == len(last[0].lines):
            last[0].use = "body" if last[0].as_read.endswith(".") else "title"
        return [*above, table, *self._stacked(rows[run.end :], labels)]

    def _prose(self, rows: list[Row], size: float) -> list[list[Region]]:
        parts = []
        body: list[Row] = []
        for row in [*rows, None]:
            is_title = row is not None and is_heading(row, min(size, self.size) if len(rows) < _FEW_ROWS else size)
            if body and (not row or is_title or row.box[1] - body[-1].box[3] > _BLANK * size):
                box = union(each.box for each in body)
                parts.append([Region("paragraph", paragraphs_of(body, self.language), Origin(box=box))])
                body = []
            if row and is_title:
                parts.append(self._heading(row))
            elif row:
                body.append(row)
        return parts

    def _heading(self, row: Row) -> list[Region]:
        return [Region("paragraph", [Paragraph([row.unstyled()], "title")], Origin(box=row.box))]


_Cells = list[tuple[RuledCell, list[Phrase]]]


def _with_labels(cells: _Cells, labels: list[Phrase]) -> _Cells:
    """Sideways labels at a table's left become a first column, each merged over the rows that are nearest to it."""
    box = union(cell.box for cell, _ in cells)
    own = [label for label in labels if box[1] < centre(label.box)[1] < box[3] and label.box[2] < cells[0][0].box[2]]
    if not own:
        return cells
    labels[:] = [label for label in labels if not any(label is each for each in own)]
    rows = [cell for cell, _ in cells if not cell.column]
    first = next((cell.row for cell, phrases in cells if cell.row and not cell.column and phrases), 0)
    left = min(label.box[0] for label in own)
    added: _Cells = [(RuledCell((left, c.box[1], box[0], c.box[3]), c.row, 0, 1, 1), []) for c in rows[:first]]
    for label in own:
        near = [c for c in rows[first:] if label is min(own, key=lambda p: abs(centre(p.box)[1] - centre(c.box)[1]))]
        if near:
            added.append(
                (RuledCell((left, near[0].box[1], box[0], near[-1].box[3]), near[0].row, 0, len(near), 1), [label])
            )
        else:
            labels.append(label)
    for cell, _ in cells:
        cell.column += 1
    return sorted(added + cells, key=lambda pair: (pair[0].row, pair[0].column))
