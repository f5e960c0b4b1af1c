"""The scan itself, with the corrected text unseen under each word."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np
from rapidfuzz import fuzz

from pipeline.config.sizes import Size
from pipeline.model.document import Card, Deck, Document, Sheet
from pipeline.model.geometry import Array, corners, mapped
from pipeline.model.reading import Origin, Outline, Reading, Region
from pipeline.ocr.scan.load.files import Page
from pipeline.render.facsimile.pages import Pages
from pipeline.render.facsimile.painting import PlacedWord
from pipeline.render.facsimile.reprint import changes_of, words_to_search
from pipeline.text.markup import plain

_QUALITY = 80
# In millimetres: the longer side of a page whose file states no size.
_USUAL_PAGE = 297
# In percent: how alike two copies of one card are read.
_SAME_CARD = 97
# As a slope.
_NEARLY_LEVEL = 0.15


def as_searchable(document: Document, reading: Reading, pages: Iterable[Page]) -> bytes:
    out, placed = Pages(), list(_placed(document, reading))
    for number, (record, page) in enumerate(zip(reading.scanned, pages, strict=True), 1):
        if record.is_skipped:
            continue
        size = np.array(page.image.shape[1::-1])
        pixel = page.pixel or _USUAL_PAGE / size.max()
        sheet = out.add(Size(*(size * pixel).tolist()), np.diag([pixel, pixel, 1]))
        sheet.scan(page.image, False, _QUALITY)
        words = []
        for place, owner, origin in sorted(placed, key=lambda each: each[0].slot or 0):
            if place.page == number:
                outline = record.outlines[(place.slot or 1) - 1]
                words += _on_the_page(_words_of(owner, origin), reading.sizes[origin.crop or ""], outline, size)
        sheet.searchable(words)
    return out.save()


def _placed(document: Document, reading: Reading) -> Iterator[tuple[Origin, Card | Sheet, Origin]]:
    """Each place on the scan, with its card and that card's own scan. Copies of a card have the words of the first."""
    if not isinstance(document, Deck):
        yield from ((page, document, page) for page in document.pages)
        return
    cards = {card.source.crop: card for card in document.faces if card.source and not card.like}
    texts = {region.origin.crop: _text_of(region) for region in reading.regions}
    for region in (each for each in reading.regions if each.origin.slot):
        own = region.origin.crop
        likeness = {crop: fuzz.ratio(texts[own], texts[crop]) for crop in cards if cards[crop].copies > 1}
        first = own if own in cards else max(likeness, key=likeness.__getitem__, default=None)
        if first and (first == own or likeness[first] >= _SAME_CARD) and (origin := cards[first].source):
            yield region.origin, cards[first], origin


def _text_of(region: Region) -> str:
    return " ".join(plain(paragraph.text) for paragraph in region.paragraphs)


def _words_of(owner: Card | Sheet, origin: Origin) -> list[PlacedWord]:
    is_first = isinstance(owner, Card) or origin is owner.pages[0]
    changes = [change._replace(shown=change.wanted) for change in changes_of(owner, origin, is_first)]
    return words_to_search(origin.texts, [], changes)


def _on_the_page(words: list[PlacedWord], crop: tuple[int, int], outline: Outline, page: object) -> list[PlacedWord]:
    quad = (np.array(outline) / 100 * np.array(page)).astype(np.float32)
    to_page = cv2.getPerspectiveTransform(corners((0, 0, *crop)), quad)
    scale = float(np.linalg.norm(quad[3] - quad[0])) / crop[1]
    ends = (_levelled(mapped(np.array([word.start, word.end]), to_page)).tolist() for word in words)
    return [
        PlacedWord(word.text, start, end, word.size * scale) for word, (start, end) in zip(words, ends, strict=True)
    ]


def _levelled(ends: Array) -> Array:
    """A baseline's ends, made level if they nearly are. Viewers break up a word that runs slightly uphill."""
    run = abs(ends[1] - ends[0])
    return np.where(run < _NEARLY_LEVEL * run.max(), ends.mean(axis=0), ends)
