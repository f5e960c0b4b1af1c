"""Tells backs from fronts, and gives each front its own."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from rapidfuzz import fuzz

from pipeline.language import Language
from pipeline.model.geometry import Array, colour_distance
from pipeline.ocr.scan.cards import pairing
from pipeline.ocr.scan.cards.lattice import sameness
from pipeline.ocr.scan.cards.pairing import Pairs
from pipeline.ocr.scan.lines.phrase import Phrase
from pipeline.ocr.scan.records import CardScan, PageScan
from pipeline.text.normalise import slug

# Correlations: of two prints of one picture, of two that only a misreading tells apart, and of two designs at most.
_SAME_PICTURE, _SAME_PRINT, _OTHER_DESIGN = 0.8, 0.97, 0.6
_SAME_COLOUR, _SAME_TEXT = 28, 70
_MOST_WORDS_ON_A_BACK, _LONG_LINE = 25, 20
_AMOUNT = re.compile(r"(?<![\w-])[+-]\d|\b\d{1,2}/\d{1,2}\b|^\W*\d{1,2} [^\W\d]{2}")
# As shares of a card: the same height for a title, and the same place on a digital page.
_SAME_HEIGHT, _EXACTLY = 0.025, 0.02
_NEARLY_ALL = 0.75
# Cards are compared at this many pixels a side.
_DETAIL = 16
# The cosine of two turns that are half a turn apart, and the share of a card's height below which credits stand.
_OPPOSITE, _FOOT = -0.99, 0.85
# The most words in a heading that says "back": on a card, and on the page outside its cards.
_CARD_HEADING_WORDS, _PAGE_HEADING_WORDS = 2, 8
# In pixels of a glance: the rim that is left out when telling whether a card is blank.
_RIM = 4


@dataclass
class Backs:
    pages: list[int] = field(default_factory=list)
    # Those that stand among fronts.
    beside: list[CardScan] = field(default_factory=list)
    pairs: Pairs = field(default_factory=list)
    # Pages that are read as fronts, although they may be the backs of the page before.
    unsure: list[int] = field(default_factory=list)


def find_backs(pages: list[PageScan], told: list[int] | None, language: Language) -> Backs:
    """Tells which cards are backs, and of which fronts. `told` are the pages of backs, if the user names them."""
    backs = Backs(_pages_of_backs(pages, language) if told is None else told)
    for number, page in enumerate(pages, 1):
        before = pages[number - 2] if number > 1 and number - 1 not in backs.pages else None
        if number in backs.pages:
            backs.pairs += max(pairing.overleaf(before, page), key=_echo, default=[]) if before else []
        elif told != [] and (pairs := _beside_their_fronts(page.cards, language)):
            backs.pairs += pairs
            backs.beside += [back for _, back in pairs]
        elif told is None and before and number % 2 == 0 and _may_be_overleaf(before, page):
            backs.unsure.append(number)
    return backs


def kinds_of(cards: list[CardScan]) -> list[list[CardScan]]:
    kinds: list[list[CardScan]] = []
    for card in cards:
        if kind := next((kind for kind in kinds if _is_same(kind[0], card)), None):
            kind.append(card)
        else:
            kinds.append([card])
    return kinds


def _is_same(one: CardScan, other: CardScan) -> bool:
    likeness = sameness([one.glance, other.glance], _DETAIL)
    is_blank = max(np.ptp(card.glance[_RIM:-_RIM, _RIM:-_RIM]) for card in (one, other)) < _SAME_COLOUR
    if colour_distance(one.colour, other.colour) > _SAME_COLOUR or (likeness < _SAME_PICTURE and not is_blank):
        return False
    if one.has_a_sentence:
        return slug(one.text) == slug(other.text)
    if any(phrase.is_typed for phrase in one.phrases):
        # The next card may cover the end of a line.
        shorter, longer = sorted((slug(card.text) for card in (one, other)), key=len)
        return shorter == longer or (
            longer.startswith(shorter) and len(shorter) > _LONG_LINE and likeness > _SAME_PRINT
        )
    sure = [{w.text for p in card.phrases for w in p.words if w.is_sure and w.text.isalnum()} for card in (one, other)]
    return not (sure[0] - sure[1] and sure[1] - sure[0]) and (likeness > _SAME_PRINT or _read_alike(one, other))


def _read_alike(one: CardScan, other: CardScan) -> bool:
    return _is_wordless([one, other]) or fuzz.ratio(one.text, other.text) > _SAME_TEXT


def _pages_of_backs(pages: list[PageScan], language: Language) -> list[int]:
    backs: list[int] = []
    for number, page in enumerate(pages, 1):
        before = pages[number - 2] if number > 1 and number - 1 not in backs else PageScan("", page.size, [])
        if not page.cards:
            continue
        is_a_pattern = (
            _is_wordless(page.cards) and sameness([card.glance for card in page.cards], _DETAIL) > _SAME_PICTURE
        )
        if is_a_pattern or (before.cards and _is_overleaf(before, page, language)):
            backs.append(number)
    leaves = list(zip(pages[::2], pages[1::2], strict=False))
    if len(pages) % 2 or len(leaves) < 2 or not all(len(one.cards) == len(other.cards) > 1 for one, other in leaves):
        return backs
    # Where two designs alternate page after page, the even pages are the backs of the odd ones.
    is_alike = all(_likeness(one.cards, other.cards) > _SAME_PICTURE for one, other in pairwise(pages[1::2]))
    takes_turns = (backs or all(_may_be_overleaf(*leaf) for leaf in leaves)) and not any(n % 2 for n in backs)
    is_nearer = _likeness(pages[1].cards, pages[3].cards) > _likeness(pages[1].cards, pages[2].cards)
    return list(range(2, len(pages) + 1, 2)) if is_alike and takes_turns and is_nearer else backs


def _is_overleaf(fronts: PageScan, page: PageScan, language: Language) -> bool:
    if _are_plain_backs(page.cards, fronts.cards):
        return True
    ways = pairing.overleaf(fronts, page)
    if not ways or len(page.cards) < 2:
        return False
    is_headed_as_backs = _says_back(page.phrases, language, _PAGE_HEADING_WORDS)
    if is_headed_as_backs and not _says_back(fronts.phrases, language, _PAGE_HEADING_WORDS):
        return True
    mirrored, straight = (pairing.misfit(fronts, page, is_mirrored) for is_mirrored in (True, False))
    is_digital = all(any(phrase.is_typed for phrase in each.all_phrases) for each in (fronts, page))
    near = _EXACTLY if is_digital else pairing.SAME_PLACE
    # A second copy of a page repeats its titles too, but unmirrored, so the mirrored pairing must do better.
    is_echoed = _echo(ways[0]) > max(_NEARLY_ALL, _echo(list(zip(fronts.cards, page.cards, strict=False))))
    return (mirrored < near and straight > 2 * near) or is_echoed or _are_named_backs(ways[0], language)


def _may_be_overleaf(fronts: PageScan, page: PageScan) -> bool:
    return len(fronts.cards) == len(page.cards) > 1 and _likeness(fronts.cards, page.cards) < _OTHER_DESIGN


def _beside_their_fronts(cards: list[CardScan], language: Language) -> Pairs:
    ways = list(pairing.on_one_page(cards))
    for pairs in (each for way in ways for each in (way, [(back, front) for front, back in way])):
        fronts, backs = ([pair[side] for pair in pairs] for side in (0, 1))
        has_rules = any(card.has_a_sentence for card in fronts)
        if (has_rules and _are_plain_backs(backs, fronts)) or _are_named_backs(pairs, language):
            return pairs
    for pairs in ways:
        fronts, backs = ([pair[side] for pair in pairs] for side in (0, 1))
        is_head_to_head = all(math.cos(front.turn - back.turn) < _OPPOSITE for front, back in pairs) and len(pairs) > 1
        is_echoed = _echo(pairs) > _NEARLY_ALL and _likeness(fronts, backs) < _OTHER_DESIGN
        if cards[0].is_a_half or is_head_to_head or is_echoed:
            is_upturned = math.cos(fronts[0].turn) < _OPPOSITE or _is_wordless(fronts)
            return [(back, front) for front, back in pairs] if is_upturned else pairs
    return []


def _are_plain_backs(cards: list[CardScan], fronts: list[CardScan]) -> bool:
    """Whether these cards repeat a few pictures that are on no front, and carry no sentence."""
    if any(sameness([card.glance, front.glance], _DETAIL) > _SAME_PICTURE for card in cards[:1] for front in fronts):
        return False
    # A lone card has no other to repeat, so it is not taken for a plain back.
    if len(cards) < 2 or any(card.has_a_sentence or len(card.text.split()) > _MOST_WORDS_ON_A_BACK for card in cards):
        return False
    if sum(_reads_as_a_front(card, fronts) for card in cards) > len(cards) / 2:
        return False
    return len(kinds_of(cards)) <= max(1, len(cards) / 2) or (_is_wordless(cards) and len(cards) == len(fronts))


def _is_wordless(cards: list[CardScan]) -> bool:
    return sum(len(re.findall(r"\w\w+", card.text)) for card in cards) <= len(cards) / 2


def _reads_as_a_front(card: CardScan, fronts: list[CardScan]) -> bool:
    """Whether a card gives an amount, or has some text under a first line that stands where the fronts' do."""
    if any(_AMOUNT.search(phrase.text) for phrase in card.phrases if phrase.is_legible):
        return True
    worded = [phrase for phrase in card.phrases if phrase.is_legible and phrase.box[1] < _FOOT * card.size[1]]
    is_plain = card.is_plain and len(worded) > 1
    return is_plain and sum(abs(_top(front) - _top(card)) < _SAME_HEIGHT for front in fronts) > len(fronts) / 3


def _top(card: CardScan) -> float:
    return min((phrase.box[1] for phrase in card.phrases if phrase.is_legible), default=0) / card.size[1]


def _are_named_backs(pairs: Pairs, language: Language) -> bool:
    """Whether these cards say a word such as "Answer" or "Back", which the fronts do not."""
    named = [_says_back(back.phrases, language) and not _says_back(front.phrases, language) for front, back in pairs]
    return sum(named) > _NEARLY_ALL * len(pairs)


def _says_back(phrases: list[Phrase], language: Language, most_words: int = _CARD_HEADING_WORDS) -> bool:
    headings = (re.findall(r"[^\W\d]+", phrase.text.partition(":")[0].lower()) for phrase in phrases)
    return any(len(words) <= most_words and not language.back_words.isdisjoint(words) for words in headings)


def _echo(pairs: Pairs) -> float:
    """The share of the backs that repeat a line which only their own front has, such as its title or number."""
    lines = [[{slug(p.text) for p in card.phrases if p.is_legible} - {""} for card in pair] for pair in pairs]
    counts = Counter(line for front, _ in lines for line in front)
    echoed = sum(front != back and any(counts[line] == 1 for line in front & back) for front, back in lines)
    return echoed / len(pairs) if len(pairs) > 1 else 0


def _likeness(some: list[CardScan], others: list[CardScan]) -> float:
    def design(cards: list[CardScan]) -> Array:
        return np.asarray(np.mean([card.glance for card in cards], axis=0), np.float32)

    return sameness([design(some), design(others)], _DETAIL)
