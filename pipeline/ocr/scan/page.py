"""One page, from pixels to regions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np
from msgspec.structs import replace

from pipeline.model.corrections import Settings
from pipeline.model.reading import Box, Region, Word
from pipeline.ocr.scan.cards import cardfinder
from pipeline.ocr.scan.geometry import (
    Array,
    View,
    bounds,
    centre,
    corners,
    grey,
    holds,
    jpeg,
    mapped,
    quad_size,
)
from pipeline.ocr.scan.layout.badges import missed_numbers
from pipeline.ocr.scan.layout.cardface import card_number, card_region
from pipeline.ocr.scan.layout.icons import set_icons_aside
from pipeline.ocr.scan.lines.ink import find_inks
from pipeline.ocr.scan.lines.lettering import Lettering
from pipeline.ocr.scan.lines.linefinder import find_letterings, whatever_is_in
from pipeline.ocr.scan.lines.recognise import Phrase, Reader
from pipeline.ocr.scan.load import straighten
from pipeline.ocr.scan.load.files import Page
from pipeline.ocr.scan.load.merge_layer import from_layer
from pipeline.ocr.scan.overlay import overlay
from pipeline.ocr.scan.tables.rules import find_rules, find_tables, is_mostly_tables
from pipeline.ocr.scan.tables.sheetpage import sheet_regions
from pipeline.text.markup import escape

# Longer sides in pixels: of a page when its lines of text are sought, and its cards; of a card and a
# sheet when they are read.
_SURVEY_SIDE, _LAYOUT_SIDE = 2000, 1200
_CARD_SIDES = (1100, 1500)
_SHEET_SIDE = 3508
_GLANCE = (48, 48)
_WIDEST_STROKE = 25
_FEWEST_WORDS_OF_A_DIGITAL_PAGE = 20


class Crop(NamedTuple):
    """A card's picture, and a tiny grey one for telling backs from fronts."""

    jpeg: bytes
    size: tuple[int, int]
    glance: bytes


@dataclass
class PageReading:
    regions: list[Region]
    overlay: bytes
    # Of the straightened page, to which boxes refer.
    size: tuple[int, int]
    used_ocr: bool
    crops: list[Crop] = field(default_factory=list)
    stray: list[str] = field(default_factory=list)

    @property
    def glances(self) -> list[Array]:
        return [np.frombuffer(crop.glance, np.uint8).reshape(_GLANCE) for crop in self.crops]


def read_page(page: Page, settings: Settings, reader: Reader) -> PageReading:
    view = View.of(page.image)
    # A scan may carry a few words of text, such as a stamp.
    if len(page.layer) < _FEWEST_WORDS_OF_A_DIGITAL_PAGE:
        view = straighten.deskewed(straighten.without_background(view))
    view, lines = _upright(view, settings.rotate)
    small, scale = view.shrunk(_LAYOUT_SIDE)
    quads = (
        [] if settings.kind in ("sheet", "text") else _find_cards(view, small, (lines * scale).astype(int), settings)
    )
    if quads:
        return _read_cards(view, [quad / scale for quad in quads], lines, page.layer, reader)
    return _read_sheet(view, page.layer, reader, with_tables=settings.kind != "text")


def _upright(view: View, degrees: int | None) -> tuple[View, Array]:
    """The page with its text upright, and a box for each of its lines."""
    survey, scale = view.shrunk(_SURVEY_SIDE)
    turns, letterings = straighten.quarter_turns(find_inks(survey, 17))
    turned = view.turned(turns if degrees is None else degrees // 90)
    step = turned.matrix @ np.linalg.inv(view.matrix)
    plain = (each for each in letterings if max(each.on_baseline, each.on_topline) > 0.65 and each.clutter < 0.15)
    stretches = (box for each in plain if len(each.marks) >= 5 for box in each.stretches())
    boxes = [bounds(mapped(corners(box) / scale, step)) for box in stretches]
    return turned, np.array(boxes, int).reshape(-1, 4)


def _find_cards(view: View, small: Array, lines: Array, settings: Settings) -> list[Array]:
    if settings.grid:
        columns, rows = map(int, settings.grid.lower().replace("×", "x").split("x"))
        return cardfinder.cards_in_grid(small, lines, (columns, rows))
    if quads := cardfinder.separate_cards(small, lines):
        return quads
    if settings.kind != "deck" and is_mostly_tables(view.shrunk(_SURVEY_SIDE)[0], lines / max(small.shape)):
        return []
    return cardfinder.cards_in_grid(small, lines, None) or cardfinder.single_card(small, lines, settings.kind == "deck")


def _read_cards(view: View, quads: list[Array], lines: Array, layer: list[Word], reader: Reader) -> PageReading:
    sides = [max(quad_size(quad)) for quad in quads]
    cards = [view.flattened(q, float(np.clip(side, *_CARD_SIDES)) / side) for q, side in zip(quads, sides, strict=True)]
    readings = _phrases(cards, layer, reader)
    for index, card in enumerate(cards):
        # A loose card may lie any way up. One with no text at all is not worth three more tries.
        if not layer and _legibility(readings[index], reader) < 4 and len(lines):
            cards[index], readings[index] = _best_way_up(card, readings[index], reader)
    images = [card.image for card in cards]
    numbers = [card_number(image, phrases, reader) for image, phrases in zip(images, readings, strict=True)]
    numbers = numbers if layer else missed_numbers(images, numbers, reader)
    regions = [card_region(*card, reader) for card in zip(images, readings, numbers, strict=True)]
    for slot, (region, quad) in enumerate(zip(regions, quads, strict=True), 1):
        region.origin.slot, region.origin.box = slot, bounds(quad)
    outside = [
        line for line in lines.tolist() if not any(cv2.pointPolygonTest(q, centre(line), False) >= 0 for q in quads)
    ]
    margins = [view.flattened(corners(np.add(line, [-20, -12, 20, 12]))) for line in outside]
    stray = [
        p.text for phrases in _phrases(margins, layer, reader) for p in phrases if reader.is_text(p) and len(p.text) > 3
    ]
    glances = (cv2.resize(grey(card.image), _GLANCE, interpolation=cv2.INTER_AREA).tobytes() for card in cards)
    crops = [Crop(jpeg(c.image, max(c.size)), c.size, glance) for c, glance in zip(cards, glances, strict=True)]
    return PageReading(regions, overlay(view, quads, are_cards=True), view.size, _used_ocr(regions), crops, stray)


def _best_way_up(card: View, phrases: list[Phrase], reader: Reader) -> tuple[View, list[Phrase]]:
    turns = straighten.quarter_turns(find_inks(card.image, _WIDEST_STROKE))[0]
    turned = [card.turned(turns), card.turned(turns + 2)] if turns % 2 else [card.turned(2)]
    options = [(card, phrases), *zip(turned, _phrases(turned, [], reader), strict=True)]
    return max(options, key=lambda option: _legibility(option[1], reader))


def _legibility(phrases: list[Phrase], reader: Reader) -> int:
    words = (word for phrase in phrases for word in phrase.words if (word.confidence or 0) > 75)
    return sum(len(word.text) > 3 and reader.share_of_real_words([word]) == 1 for word in words)


def _phrases(
    views: list[View],
    layer: list[Word],
    reader: Reader,
    erased: Array | None = None,
    cells: Sequence[Box] = (),
) -> list[list[Phrase]]:
    """All the views' lines go to Tesseract together."""
    found: list[list[Phrase]] = []
    unread: list[list[Lettering]] = []
    for view in views:
        inks = find_inks(view.image, _WIDEST_STROKE, erased)
        letterings = [each for each in find_letterings(inks) if _is_worth_reading(each)]
        bare = (cell for cell in cells if not any(holds(cell, centre(each.box)) for each in letterings))
        letterings += list(filter(None, (whatever_is_in(inks[0], cell) for cell in bare)))
        phrases, letterings = from_layer(_words_in(view, layer), letterings, view.image) if layer else ([], letterings)
        found.append(phrases)
        unread.append(letterings if cells else set_icons_aside(letterings))
    read = iter(reader.read([lettering for letterings in unread for lettering in letterings]))
    return [phrases + [next(read) for _ in letterings] for phrases, letterings in zip(found, unread, strict=True)]


def _is_worth_reading(lettering: Lettering) -> bool:
    marks = len(lettering.marks)
    left, top, right, bottom = lettering.box
    if marks < 5:
        height, width = lettering.ink.labels.shape
        is_at_the_edge = min(left, top, width - right, height - bottom) < 8
        is_letter_shaped = (
            bottom - top > 10 and right - left < 2.2 * marks * (bottom - top) + 60 * lettering.is_on_bare_ground
        )
        # In so short a line, one accent makes the ground look uneven.
        is_calm = lettering.is_on_bare_ground or (
            lettering.clutter < 0.1 and lettering.unevenness < 0.1 + 0.04 * (marks > 1)
        )
        return is_calm and is_letter_shaped and not is_at_the_edge
    return lettering.clutter < (0.2 if marks < 8 else 0.4) and lettering.on_baseline >= 0.4


def _words_in(view: View, layer: list[Word]) -> list[Word]:
    moved = (replace(w, text=escape(w.text), box=bounds(mapped(corners(w.box), view.matrix))) for w in layer if w.box)
    return [word for word in moved if word.box and holds((0, 0, *view.size), centre(word.box))]


def _read_sheet(view: View, layer: list[Word], reader: Reader, with_tables: bool) -> PageReading:
    if abs(scale := _SHEET_SIDE / max(view.size)) > 1.1:
        view = view.flattened(corners((0, 0, *view.size)), scale)
    level, upright = find_rules(view.image)
    tables, frames = find_tables(level, upright) if with_tables else ([], None)
    phrases = _phrases([view], layer, reader, frames, [cell.box for table in tables for cell in table])[0]
    regions = sheet_regions(phrases, tables, level, reader)
    quads = [corners(region.origin.box) for region in regions if region.origin.box]
    return PageReading(regions, overlay(view, quads, are_cards=False), view.size, _used_ocr(regions))


def _used_ocr(regions: list[Region]) -> bool:
    words = (word for region in regions for p in region.paragraphs for line in p.lines for word in line.words)
    return any(word.confidence is not None for word in words)
