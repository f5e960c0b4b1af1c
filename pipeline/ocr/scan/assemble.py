"""Puts the pages that were read together, as a deck or as a sheet."""

from pathlib import Path

import cv2

from pipeline.model.corrections import Settings
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.geometry import decoded, inside, shrunk
from pipeline.model.looks import look_of
from pipeline.model.png import png
from pipeline.model.reading import Icon, Kind, Origin, Reading, Region
from pipeline.ocr.scan.cards.backs import Backs, find_backs
from pipeline.ocr.scan.layout.deck import read_deck
from pipeline.ocr.scan.layout.face import Face
from pipeline.ocr.scan.layout.icons import IconSet
from pipeline.ocr.scan.lines.phrase import worded
from pipeline.ocr.scan.lines.reader import Reader
from pipeline.ocr.scan.lines.vote import settle_by_vocabulary
from pipeline.ocr.scan.records import CardScan, PageScan, SheetPlan
from pipeline.ocr.scan.tables.sheetpage import sheet_regions
from pipeline.ocr.scan.versos import back_regions, keep_backs, tell_of_backs
from pipeline.storage.cache import Cache

# A document is a deck from this share of its text on cards.
_ON_CARDS = 0.15
_TABLES_TO_A_PAGE = 1000
# The longer side of a diagram in pixels, and the height of a capital as a share of its type's size.
_FIGURE_SIDE, _CAPITAL = 1600, 0.7
# In pixels, the size at which a diagram's look is taken.
_FIGURE_GLANCE = (32, 32)
# In characters: a phrase outside the cards is reported only if it is longer.
_STRAY_SCRAP = 3


def assembled(
    pages: list[PageScan], settings: Settings, reader: Reader, cache: Cache
) -> tuple[Reading, dict[str, str]]:
    """The reading, and the name in the cache of each picture that it refers to."""
    phrases = [phrase for page in pages for phrase in page.all_phrases]
    settle_by_vocabulary([word for phrase in phrases for word in phrase.words], reader.lexicon)
    language, icons = reader.lexicon.language, IconSet()
    sheets = [
        sheet_regions(page.phrases, page.plan, [""] * len(page.plan.diagrams), language) if page.plan else []
        for page in pages
    ]
    reading = Reading("", settings.kind or _kind(pages, sheets), language.code, "typed", [])
    pictures = {f"pages/{number}.jpg": page.overlay for number, page in enumerate(pages, 1)}
    reading.sizes = dict(zip(pictures, (page.size for page in pages), strict=True))
    backs = find_backs(pages, settings.backs, language) if reading.kind == "deck" else Backs()
    faces: list[Face] = []
    versos: list[Face] = []
    for number, page in enumerate(pages, 1):
        for slot, card in enumerate(page.cards, 1):
            face = Face(card, _listed(card, number, slot, reading, pictures), cache.folder / card.crop)
            is_back = number in backs.pages or any(card is back for back in backs.beside)
            (versos if is_back else faces).append(face)
        if number in backs.pages or page.is_skipped:
            continue
        if reading.kind == "deck" or page.cards:
            reading.doubts += _left_out(page, number)
        elif page.whole and page.plan:
            reading.pages.append(_listed(page.whole, number, None, reading, pictures))
            icons.name(sorted((phrase for phrase in page.phrases if phrase.icons), key=lambda phrase: phrase.box[1]))
            figures = _figures(page.plan, cache.folder / page.whole.crop, reading)
            reading.regions += _on_page(sheet_regions(page.phrases, page.plan, figures, language), number)
    cards = read_deck(faces, icons, reader)
    fronts = [(face.scan, card) for face, card in zip(faces, cards, strict=True)]
    kept = back_regions(backs, versos, fronts, lambda own: read_deck(own, icons, reader))
    keep_backs(versos, kept, reading, pictures)
    if settings.backs is None:
        tell_of_backs(backs, pages, kept, reading)
    reading.regions = sorted(
        [*reading.regions, *(card for card in cards if card.paragraphs)], key=lambda region: region.origin.page
    )
    reading.regions += kept
    reading.doubts += [
        Doubt(f"page {card.origin.page}, slot {card.origin.slot}", Reason.BLANK_CARD, [])
        for card in cards
        if not card.paragraphs
    ]
    icons.finish(reading)
    pictures |= {icon.picture: cache.keep(icon.png) for icon in reading.icons.values()}
    words = (word for paragraph in reading.paragraphs for line in paragraph.lines for word in line.words)
    reading.method = "ocr" if any(word.confidence is not None for word in words) else "typed"
    return reading, pictures


def _listed(scan: CardScan, page: int, slot: int | None, reading: Reading, pictures: dict[str, str]) -> Origin:
    """Lists a crop among the reading's pictures."""
    crop = f"crops/{page}-{slot}.png" if slot else f"crops/{page}.png"
    pictures[crop], reading.sizes[crop] = scan.crop, scan.size
    return Origin(page, slot, None, scan.box, crop, size=scan.millimetres, is_photo=scan.cut.is_photo)


def _figures(plan: SheetPlan, crop: Path, reading: Reading) -> list[str]:
    """Lists a page's diagrams among the reading's icons, and gives their names."""
    names = []
    page = decoded(crop.read_bytes()) if plan.diagrams else None
    for box in plan.diagrams:
        assert page is not None
        picture = shrunk(inside(page, box), _FIGURE_SIDE)[0]
        glance = cv2.cvtColor(cv2.resize(picture, _FIGURE_GLANCE, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2RGBA)
        names.append(name := f"figure-{len(reading.icons) + 1}")
        height = round((box[3] - box[1]) / plan.size * _CAPITAL, 1)
        reading.icons[name] = Icon(f"icons/{name}.png", look_of(glance), png=png(picture), height=height)
    return names


def _kind(pages: list[PageScan], sheets: list[list[Region]]) -> Kind:
    on_cards = sum(len(card.text) for page in pages for card in page.cards)
    in_cells, on_sheets = (
        sum(len(p.as_read) for regions in sheets for r in regions if kind in (r.kind, None) for p in r.paragraphs)
        for kind in ("cell", None)
    )
    is_deck = on_cards > _ON_CARDS * (on_cards + on_sheets) and on_cards > in_cells / 2
    return "deck" if is_deck else "sheet" if in_cells else "text"


def _left_out(page: PageScan, number: int) -> list[Doubt]:
    doubts = [] if page.cards else [Doubt(f"{page.name} (page {number})", Reason.NO_CARD, [])]
    in_order = page.phrases if page.cards else sorted(page.phrases, key=lambda phrase: phrase.box[1])
    strays = (phrase.text for phrase in in_order if phrase.is_legible and len(phrase.text) > _STRAY_SCRAP)
    if text := worded(" ".join(strays)):
        doubts.append(Doubt(text, Reason.STRAY_TEXT, []))
    return doubts


def _on_page(regions: list[Region], number: int) -> list[Region]:
    for region in regions:
        region.origin.page = number
        if region.place:
            region.place.table += _TABLES_TO_A_PAGE * (number - 1)
    return regions
