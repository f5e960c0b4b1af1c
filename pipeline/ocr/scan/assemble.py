"""Puts the pages that were read together, as a deck or as a sheet."""

from pipeline.model.corrections import Settings
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.reading import Kind, Origin, Reading, Region
from pipeline.ocr.scan.cards.backs import pages_of_backs
from pipeline.ocr.scan.layout.deck import read_deck
from pipeline.ocr.scan.layout.face import Face
from pipeline.ocr.scan.layout.icons import IconSet
from pipeline.ocr.scan.lines.phrase import UNREADABLE
from pipeline.ocr.scan.lines.reader import Reader
from pipeline.ocr.scan.lines.vote import settle_by_vocabulary
from pipeline.ocr.scan.records import CardScan, PageScan
from pipeline.ocr.scan.tables.sheetpage import sheet_regions
from pipeline.storage.cache import Cache
from pipeline.text.markup import plain

# A document is a deck from this share of its text on cards.
_ON_CARDS = 0.15
_TABLES_TO_A_PAGE = 1000


def assembled(
    pages: list[PageScan], settings: Settings, reader: Reader, cache: Cache
) -> tuple[Reading, dict[str, str]]:
    """The reading, and the name in the cache of each picture that it refers to."""
    phrases = [phrase for page in pages for phrase in page.all_phrases]
    settle_by_vocabulary([word for phrase in phrases for word in phrase.words], reader.lexicon)
    language, icons = reader.lexicon.language, IconSet()
    sheets = [
        [] if page.cards else sheet_regions(page.phrases, page.tables, page.level_rules, language) for page in pages
    ]
    reading = Reading("", settings.kind or _kind(pages, sheets), language.code, "typed", [])
    pictures = {f"pages/{number}.jpg": page.overlay for number, page in enumerate(pages, 1)}
    reading.sizes = dict(zip(pictures, (page.size for page in pages), strict=True))
    backs = (pages_of_backs(pages) if settings.backs is None else settings.backs) if reading.kind == "deck" else []
    faces = []
    for number, page in enumerate(pages, 1):
        if number in backs:
            _add_backs(reading, page, pictures, is_guess=settings.backs is None)
            continue
        for slot, card in enumerate(page.cards, 1):
            faces.append(Face(card, _listed(card, number, slot, reading, pictures), cache.folder / card.crop))
        if reading.kind == "deck" or page.cards:
            reading.doubts += _left_out(page, number)
        else:
            reading.pages += [_listed(page.whole, number, None, reading, pictures)] if page.whole else []
            icons.name([phrase for phrase in page.phrases if phrase.is_legible])
            reading.regions += _on_page(sheet_regions(page.phrases, page.tables, page.level_rules, language), number)
    cards = read_deck(faces, icons, reader)
    reading.regions = sorted(
        [*reading.regions, *(card for card in cards if card.paragraphs)], key=lambda region: region.origin.page
    )
    reading.doubts += [
        Doubt(f"page {card.origin.page}, slot {card.origin.slot}", Reason.BLANK_CARD, [])
        for card in cards
        if not card.paragraphs
    ]
    icons.finish(reading)
    pictures |= {icon.picture: cache.keep(icon.png) for icon in reading.icons.values()}
    words = (word for paragraph in reading.paragraphs for line in paragraph.lines for word in line.words)
    reading.method = "ocr" if any(word.confidence is not None for word in words) else "typed"
    if backs:
        reading.notices.append(
            f"Taken for card backs: page {', '.join(map(str, backs))}. If that is wrong, use --backs."
        )
    return reading, pictures


def _listed(scan: CardScan, page: int, slot: int | None, reading: Reading, pictures: dict[str, str]) -> Origin:
    """Lists a crop among the reading's pictures."""
    crop = f"crops/{page}-{slot}.png" if slot else f"crops/{page}.png"
    pictures[crop], reading.sizes[crop] = scan.crop, scan.size
    return Origin(page, slot, None, scan.box, crop, size=scan.millimetres, is_photo=scan.cut.is_photo)


def _kind(pages: list[PageScan], sheets: list[list[Region]]) -> Kind:
    on_cards = sum(len(card.text) for page in pages for card in page.cards)
    in_cells, on_sheets = (
        sum(len(p.as_read) for regions in sheets for r in regions if kind in (r.kind, None) for p in r.paragraphs)
        for kind in ("cell", None)
    )
    is_deck = on_cards > _ON_CARDS * (on_cards + on_sheets) and on_cards > in_cells / 2
    return "deck" if is_deck else "sheet" if in_cells else "text"


def _add_backs(reading: Reading, page: PageScan, pictures: dict[str, str], is_guess: bool) -> None:
    if page.cards and not reading.back:
        reading.back = "crops/back.png"
        pictures[reading.back] = page.cards[0].crop
    wording = _worded(max((card.text for card in page.cards), key=len, default=""))
    # Words on the backs may mean that they are fronts after all, and so may a card in a picture of its own.
    if is_guess and (wording or len(page.cards) == 1):
        doubt = Doubt(wording, Reason.STRAY_TEXT, []) if wording else Doubt(page.name, Reason.NO_CARD, [])
        reading.doubts += [] if doubt in reading.doubts else [doubt]


def _left_out(page: PageScan, number: int) -> list[Doubt]:
    doubts = [] if page.cards else [Doubt(f"{page.name} (page {number})", Reason.NO_CARD, [])]
    in_order = page.phrases if page.cards else sorted(page.phrases, key=lambda phrase: phrase.box[1])
    if text := _worded(" ".join(phrase.text for phrase in in_order if phrase.is_legible and len(phrase.text) > 3)):
        doubts.append(Doubt(text, Reason.STRAY_TEXT, []))
    return doubts


def _worded(text: str) -> str:
    words = plain(text).replace(UNREADABLE, "").split()
    return " ".join(words) if any(map(str.isalnum, text)) else ""


def _on_page(regions: list[Region], number: int) -> list[Region]:
    for region in regions:
        region.origin.page = number
        if region.place:
            region.place.table += _TABLES_TO_A_PAGE * (number - 1)
    return regions
