"""Tells a page of card backs from a page of identical fronts."""

import re

from rapidfuzz import fuzz

from pipeline.model.reading import Region
from pipeline.ocr.lines import ends_sentence
from pipeline.ocr.scan.cards.lattice import likeness
from pipeline.ocr.scan.layout.cardtitle import SAME_HEIGHT, title_top
from pipeline.ocr.scan.page import PageReading

_SAME_PICTURE = 0.8
_MOST_WORDS_ON_A_BACK = 25
_AMOUNT = re.compile(r"(?<![\w-])[+-]\d|\b\d{1,2}/\d{1,2}\b|^\W*\d{1,2} [^\W\d]{2}")


def pages_of_backs(pages: list[PageReading]) -> list[int]:
    """Backs are all alike and carry no sentence. With words on them, they must follow a page of fronts."""
    backs: list[int] = []
    for number, page in enumerate(pages, 1):
        if not page.glances or likeness(page.glances, 16) < _SAME_PICTURE:
            continue
        texts = [" ".join(paragraph.as_read for paragraph in card.paragraphs) for card in page.regions]
        paragraphs = [p.as_read for card in page.regions for p in card.paragraphs if p.use == "body"]
        is_wordless = sum(len(text.split()) for text in texts) <= len(texts) / 2
        is_uniform = (
            all(fuzz.ratio(texts[0], text) > 70 for text in texts) and len(texts[0].split()) <= _MOST_WORDS_ON_A_BACK
        )
        fronts = [glance for other in pages[max(0, number - 2) : number - 1] for glance in other.glances]
        is_unlike_fronts = bool(fronts) and all(
            likeness([page.glances[0], front], 16) < _SAME_PICTURE for front in fronts
        )
        has_sentence = any(ends_sentence(text) and len(text.split()) > 3 for text in paragraphs)
        follows_fronts = is_unlike_fronts and number - 1 not in backs
        are_fronts = sum(_reads_as_a_front(card, pages[number - 2].regions) for card in page.regions) > len(texts) / 2
        if is_wordless or (is_uniform and follows_fronts and not has_sentence and not are_fronts):
            backs.append(number)
    return backs


def _reads_as_a_front(card: Region, fronts: list[Region]) -> bool:
    """It gives an amount, or has some text under a title that stands where the fronts' titles do."""
    if any(_AMOUNT.search(paragraph.as_read) for paragraph in card.paragraphs):
        return True
    top = title_top(card)
    has_body = any(paragraph.use == "body" for paragraph in card.paragraphs)
    return has_body and top is not None and any(abs((title_top(f) or -100) - top) < SAME_HEIGHT for f in fronts)
