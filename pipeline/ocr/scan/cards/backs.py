"""Tells a page of card backs from a page of identical fronts."""

import re

from rapidfuzz import fuzz

from pipeline.ocr.lines import ends_sentence
from pipeline.ocr.scan.cards.lattice import sameness
from pipeline.ocr.scan.records import CardScan, PageScan

_SAME_PICTURE = 0.8
_MOST_WORDS_ON_A_BACK = 25
_AMOUNT = re.compile(r"(?<![\w-])[+-]\d|\b\d{1,2}/\d{1,2}\b|^\W*\d{1,2} [^\W\d]{2}")
# As a share of a card's height.
_SAME_HEIGHT = 0.025


def pages_of_backs(pages: list[PageScan]) -> list[int]:
    """Backs are all alike and carry no sentence. With words on them, they must follow a page of fronts."""
    backs: list[int] = []
    for number, page in enumerate(pages, 1):
        if not page.cards or sameness([card.glance for card in page.cards], 16) < _SAME_PICTURE:
            continue
        texts = [card.text for card in page.cards]
        fronts = [card for other in pages[max(0, number - 2) : number - 1] for card in other.cards]
        is_wordless = sum(len(re.findall(r"\w\w+", text)) for text in texts) <= len(texts) / 2
        is_uniform = (
            all(fuzz.ratio(texts[0], text) > 70 for text in texts) and len(texts[0].split()) <= _MOST_WORDS_ON_A_BACK
        )
        is_unlike_fronts = bool(fronts) and all(
            sameness([page.cards[0].glance, front.glance], 16) < _SAME_PICTURE for front in fronts
        )
        has_sentence = len(texts[0].split()) > 3 and any(
            ends_sentence(p.text) for card in page.cards for p in card.phrases
        )
        follows_fronts = is_unlike_fronts and number - 1 not in backs
        are_fronts = sum(_reads_as_a_front(card, fronts) for card in page.cards) > len(texts) / 2
        # One picture of one card shows no sameness, so its words make it a front.
        if is_wordless or (len(texts) > 1 and is_uniform and follows_fronts and not has_sentence and not are_fronts):
            backs.append(number)
    return backs


def _reads_as_a_front(card: CardScan, fronts: list[CardScan]) -> bool:
    """It gives an amount, or has some text under a first line that stands where the fronts' do."""
    if any(_AMOUNT.search(phrase.text) for phrase in card.phrases):
        return True
    return len(card.phrases) > 1 and any(abs(_top(front) - _top(card)) < _SAME_HEIGHT for front in fronts)


def _top(card: CardScan) -> float:
    return min((phrase.box[1] for phrase in card.phrases if phrase.is_legible), default=0) / card.size[1]
