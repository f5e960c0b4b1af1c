"""Cuts a page that holds no cards into its pictures, its panels, its ruled tables and the pieces to read."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import cv2

from pipeline.model.boxes import centre, grown, holds
from pipeline.model.geometry import Array, bounds, components, inside
from pipeline.model.reading import Box
from pipeline.ocr.scan.lines.linecut import LineCut
from pipeline.ocr.scan.lines.phrase import Phrase
from pipeline.ocr.scan.lines.reader import Reader
from pipeline.ocr.scan.records import SheetPlan
from pipeline.ocr.scan.tables import rules
from pipeline.ocr.scan.tables.diagrams import find_diagrams
from pipeline.ocr.scan.tables.ink import Ink
from pipeline.ocr.scan.tables.panels import find_panels, is_fully_ruled
from pipeline.ocr.scan.tables.pieces import by_its_shape, cut_of, phrase_of, sideways_labels
from pipeline.ocr.scan.tables.values import read_values

# A page of usual type is this many capitals long. Rules are sought as on such a page.
_CAPITALS_TO_A_PAGE = 110
# Upright rules are erased around light letters, as far as one part in this of a capital's height.
_AROUND_LIGHT_INK = 5


@dataclass
class CutSheet:
    plan: SheetPlan
    # What needs no reader, and what does.
    phrases: list[Phrase]
    cuts: Iterator[LineCut]


def cut_sheet(image: Array, lines: list[Array], unread: list[Array], typed: list[Phrase], reader: Reader) -> CutSheet:
    """Parts a sheet into pieces to read.

    `lines` are all that were detected, and `unread` those that the `typed` phrases do not account for.
    """
    ink = Ink(image, lines)
    known = [word.box for phrase in typed for word in phrase.words if word.box]
    diagrams = find_diagrams(image, lines, ink.size, known, reader)

    def is_free(box: Box) -> bool:
        return not any(holds(diagram, centre(box)) for diagram in diagrams)

    typed = [phrase for phrase in typed if is_free(phrase.box)]
    level, labels = sideways_labels(image, [line for line in unread if is_free(bounds(line))], reader)
    taken = [*diagrams, *map(bounds, labels), *(phrase.box for phrase in typed)]
    side = max(*image.shape[:2], round(_CAPITALS_TO_A_PAGE * ink.size))
    across, upright = rules.find_rulings(image, side)
    boxes = [*(piece.box for piece in ink.pieces(level, taken)[0]), *(phrase.box for phrase in typed)]
    # The dark between light letters may pass for a rule, where they stand in a column.
    for box in filter(ink.is_light, boxes):
        inside(upright, grown(box, round(ink.size / _AROUND_LIGHT_INK)))[:] = 0
    spaces = rules.enclosed(across, upright, side)
    level_rules = [(x, y, x + width, y + height) for x, y, width, height, _ in components(across)[1][1:].tolist()]
    # A row of serifs may pass for a rule.
    level_rules = [rule for rule in level_rules if not any(holds(box, centre(rule)) for box in boxes)]
    tables = [
        table
        for table in rules.tables_of(spaces, side, image.shape)
        if is_fully_ruled(table, boxes, level_rules, ink.size)
    ]
    cells = [cell.box for table in tables for cell in table]
    for cell in cells:
        cv2.rectangle(ink.walls, cell[:2], cell[2:], (1,), 1)
    pieces, whole = ink.pieces(level, taken)
    shaped = [by_its_shape(image, ink, piece, reader) for piece in pieces]
    rest = [piece for piece, phrase in zip(pieces, shaped, strict=True) if not phrase]
    values = list(zip(rest, read_values(image, ink, rest, reader), strict=True))
    plan = SheetPlan(
        ink.size,
        tables,
        level_rules,
        find_panels([space for space in spaces if space not in cells], boxes, ink.size),
        [piece.box for piece in pieces],
        diagrams,
    )
    cuts = chain(
        (cut_of(image, ink, piece) for piece, value in values if not value),
        (LineCut.of(image, line) for line in [*whole, *labels]),
    )
    read = [phrase_of(image, ink, piece.box, value) for piece, value in values if value]
    return CutSheet(plan, [*typed, *filter(None, shaped), *read], cuts)
