"""Finds each card's original. Every kind of evidence adds to a score, and the clearest pairs are settled first."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

import cv2
import numpy as np
from rapidfuzz import fuzz, process

from pipeline.compare.translation.side import Side, rules_of
from pipeline.language import known_codes, load_language
from pipeline.model.document import Card
from pipeline.model.geometry import Array
from pipeline.text.markup import is_worded, plain
from pipeline.text.normalise import fold, folded_words, slug

# What each kind of evidence is worth at its strongest.
_NAME, _NUMBER, _VARIANT, _COLOUR, _ART = 8, 4, 2, 2, 7
_VALUES, _KINDRED_WORDS, _TITLE, _MAKE_UP, _LENGTH, _ORDER = 4, 4, 3, 0.5, 2, 0.6
# A pair needs the first score; to be sure it needs the second, and to be ahead of any rival by the third.
_LIKELY, _SURE, _AHEAD = 0.5, 2, 1
_LAST = -3
# Unrelated titles are about this alike, in percent. Kindred words share this many first letters.
_CHANCE, _STEM = 45, 4
# In Lab: less colour than this is a grey, which has no hue.
_GREY = 12
# In characters: added to each text's length before two are compared, so that short texts differ less.
_ADDED_LENGTH = 20
# Keeps a divisor above zero.
_EPSILON = 1e-6


class Pair(NamedTuple):
    card: Card
    original: Card
    is_sure: bool = True


def pair_cards(ours: Side, theirs: Side, stated: dict[str, str]) -> list[Pair]:
    """`stated` are pairs of ids that are known. An empty one says that the card has no original."""
    originals = {card.id: card for card in theirs.deck.faces}
    pairs = [Pair(card, originals[stated[card.id]]) for card in ours.deck.faces if stated.get(card.id) in originals]
    cards = [card for card in ours.deck.cards if card.id not in stated]
    others = [card for card in theirs.deck.cards if card.id not in stated.values()]
    if cards and others:
        scores = _Evidence(ours, theirs, cards, others).scores()
        pairs += [Pair(cards[row], others[column], is_sure) for row, column, is_sure in _assigned(scores)]
    backs = {back.id: back for back in ours.deck.backs if back.id not in stated}
    for card, original, _ in list(pairs):
        if card.back in backs and original.back in originals:
            pairs.append(Pair(backs.pop(card.back), originals[original.back]))
    return pairs


def _assigned(scores: Array) -> Iterable[tuple[int, int, bool]]:
    """Yields each pair's row and column, and whether it is sure.

    The clearest are settled first, since each takes a rival away from the others.
    """
    left = np.pad(scores, ((0, 1), (0, 1)), constant_values=-np.inf)
    count = len(scores)
    # Once most cards of two decks of one size are paired, the last ones are likely to be pairs too.
    while (best := left.max()) >= _LIKELY or (
        best > _LAST and count <= len(scores) / 4 and len(set(scores.shape)) == 1
    ):
        rows = np.flatnonzero(left.max(axis=1) >= _SURE)
        columns = left[rows].argmax(axis=1)
        seconds = [np.partition(left, -2, axis=axis).take(-2, axis=axis) for axis in (1, 0)]
        is_sure = left[rows, columns] - np.maximum(seconds[0][rows], seconds[1][columns]) >= _AHEAD
        sure = list(zip(rows[is_sure].tolist(), columns[is_sure].tolist(), strict=True))
        for row, column in sure or [divmod(int(left.argmax()), left.shape[1])]:
            left[row] = left[:, column] = -np.inf
            count -= 1
            yield row, column, bool(sure)


class _Evidence:
    """Each method gives a matrix, with a row to each card and a column to each original."""

    def __init__(self, ours: Side, theirs: Side, cards: list[Card], others: list[Card]) -> None:
        self._sides = (ours, cards), (theirs, others)
        self._shape = len(cards), len(others)

    def scores(self) -> Array:
        numbers = self._each(lambda side, card: slug(card.number or ""))
        titles = process.cdist(*self._each(lambda side, card: slug(plain(card.title))), scorer=fuzz.ratio)
        has_titles = np.outer(*self._each(lambda side, card: bool(card.title)))
        lengths = np.subtract.outer(*self._each(lambda side, card: np.log(_ADDED_LENGTH + len(_words_of(card)))))
        scores = (
            _NAME * self._same_name()
            + _NUMBER * _agreement(*numbers)
            + _VARIANT * np.maximum(0, _agreement(*self._each(_variant_of)))
            + _COLOUR * self._product(_hue_of)
            + _ART * self._art()
            + _VALUES * self._overlap(_values_of, counts_misses=True)
            + _KINDRED_WORDS * self._overlap(_stems_of, counts_misses=False)
            + _TITLE * np.where(has_titles, np.clip((titles - _CHANCE) / (100 - _CHANCE), 0, 1), 0)
            + _MAKE_UP * _agreement(*self._each(lambda side, card: " ".join(rules_of(card))))
            - _LENGTH * abs(lengths)
        )
        return np.asarray(scores + _ORDER * np.eye(*self._shape) if len(set(self._shape)) == 1 else scores)

    def _each(self, value_of: Callable[[Side, Card], object]) -> tuple[list, list]:  # type: ignore[type-arg]
        one, other = ([value_of(side, card) for card in cards] for side, cards in self._sides)
        return one, other

    def _product(self, vector_of: Callable[[Side, Card], Array]) -> Array:
        one, other = map(np.array, self._each(vector_of))
        return np.asarray(one @ other.T)

    def _same_name(self) -> Array:
        """Whether two cards share an id, a code or a foreign name. Ids that are mere serial numbers do not count."""

        def names(side: Side, card: Card) -> set[str]:
            own = {slug(key) for key in (card.id, *side.keys.get(card.id, []))}
            own |= {slug(plain(card.title))} if side is self._sides[1][0] else set()
            return {name for name in own if name and not re.match(r"carte(-|$)", name)}

        return np.asarray(self._overlap(names, counts_misses=False) > 0)

    def _art(self) -> Array:
        """How alike the cards' art is, once each deck's mean picture, which is its frame, is taken off."""
        sides = []
        for side, cards in self._sides:
            if not side.art:
                return np.zeros(self._shape)
            usual = np.mean(list(side.art.values()), axis=0)
            own = np.array([(side.art.get(card.id, usual) - usual).ravel() for card in cards])
            sides.append(own / np.maximum(1, np.linalg.norm(own, axis=1, keepdims=True)))
        return np.asarray(sides[0] @ sides[1].T)

    def _overlap(self, terms_of: Callable[[Side, Card], set[str]], counts_misses: bool) -> Array:
        """A cosine in which rare terms count most. With `counts_misses`, terms that disagree bring it under 0."""
        ours, theirs = self._each(terms_of)
        counts = Counter(term for terms in (*ours, *theirs) for term in terms)
        shared = sorted(set().union(*ours) & set().union(*theirs))
        weights = {term: np.log(1 + sum(self._shape) / count) for term, count in counts.items()}
        counted = weights.keys() if counts_misses else set(shared)
        sizes = [np.array([sum(weights[t] for t in terms & counted) for terms in side]) for side in (ours, theirs)]
        has = [np.array([[t in terms for t in shared] for terms in side], np.float32) for side in (ours, theirs)]
        common = has[0] * np.array([weights[term] for term in shared], np.float32) @ has[1].T
        if not counts_misses:
            return np.asarray(common / np.maximum(_EPSILON, np.sqrt(np.outer(*sizes))))
        total = np.add.outer(*sizes)
        return np.asarray((3 * common - total / 2) / (total + np.log(sum(self._shape))))


def _agreement(ours: list[str], theirs: list[str]) -> Array:
    """1 where they are the same, -1 where they differ, and 0 where either is unknown."""
    is_known = np.outer(list(map(bool, ours)), list(map(bool, theirs)))
    return np.where(is_known, np.where(np.array(ours)[:, None] == np.array(theirs), 1, -1), 0)


def _words_of(card: Card) -> str:
    return " ".join(section.text for section in card.sections if not section.place)


def _values_of(side: Side, card: Card) -> set[str]:
    values = Counter(each.value for each in side.quantities(_words_of(card)) if each.firm and each.value != "1")
    fields = [f"field {plain(each.text).strip()}" for each in card.fields.values() if not is_worded(each.text)]
    return {f"{value} {index}" for value, count in (values + Counter(fields)).items() for index in range(count)}


def _stems_of(side: Side, card: Card) -> set[str]:
    words = re.findall(r"[^\W\d]+", plain(f"{card.title} {_words_of(card)}"))
    return {fold(word)[:_STEM] for word in words if len(word) >= _STEM or (word.isupper() and len(word) > 1)}


def _variant_of(side: Side, card: Card) -> str:
    """A key for a card's variant that is the same in every language.

    A colour goes by its rank, since the languages list theirs in one order. A card with no variant takes the
    colour in its deck's name, if any.
    """
    ranks = {fold(name): str(rank) for code in known_codes() for rank, name in enumerate(load_language(code).colours)}
    if card.variant:
        return ranks.get(fold(card.variant), slug(card.variant))
    return next((ranks[word] for word in folded_words(side.name) if word in ranks), "")


def _hue_of(side: Side, card: Card) -> Array:
    """A card's hue as a unit vector, or zero for a grey or an unknown colour."""
    variant = side.deck.variants.get(card.variant or "")
    if not (colour := side.colours.get(card.id) or (variant and variant.colour)):
        return np.zeros(2)
    pixel = np.array([[list(bytes.fromhex(colour[1:]))]], np.float32) / 255
    chroma = cv2.cvtColor(pixel, cv2.COLOR_RGB2Lab)[0, 0, 1:]
    size = float(np.linalg.norm(chroma))
    return np.asarray(chroma / size) if size > _GREY else np.zeros(2)
