"""A deck's own letters for one kind of text, completed from the face that is most like them."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from pipeline.model.geometry import Array
from pipeline.render.facsimile.strokes import InkedLine
from pipeline.render.facsimile.type.cutting import CutWord, Sort
from pipeline.render.facsimile.type.glyph import Glyph
from pipeline.render.facsimile.type.typeface import SYMBOLS, Font, faces, likest

# The letters that differ most from face to face come first.
_TELLING = "agetrRsnGQMEkyAS1b3f2d4u"
_FEWEST_COMPARED, _MOST_COMPARED = 6, 24
_SHORT = "acemnorsuvwxz"
# Sizes this close to a text's usual one are that size; a printed letter is not scaled by less.
_SAME_SIZE, _WORTH_SCALING = 0.07, 0.035
# As logarithms: a difference in weight that shows, and one that thickening cannot make up.
_WORTH_THICKENING, _OTHER_WEIGHT = 0.14, 0.5
# Correlation with the font's letter, under which a cut is taken for a mistake.
_LIKE_THE_FONT, _LIKE_THE_FONT_IF_PARTED = 0.45, 0.7
_MOST_ENLARGED = 1.8
# Between two kinds of text in one type: the correlation of their letters, and the difference of their widths.
_SAME_TYPE, _SAME_WIDTH = 0.89, 0.09
_FEW_LETTERS = 4
_USUAL_SPACE = 0.36
_DIGITS_ARE_BOLDER = 1.04
# As a share of its height in the font: a letter that is shorter has lost its accent, its dot or its tail.
_WHOLE = 0.84
_WORST_COST = 1.6


class Key(NamedTuple):
    letter: str
    is_italic: bool
    is_small_capital: bool

    @property
    def drawn(self) -> str:
        return self.letter.upper() if self.is_small_capital else self.letter


@dataclass(frozen=True)
class Style:
    # The height of a capital, in pixels.
    size: float
    ink: tuple[float, ...]
    weight: float = 0
    slant: float = 0
    is_small_capitals: bool = False

    @classmethod
    def of(cls, word: CutWord) -> "Style":
        return cls(word.line.size, tuple(word.word.ink), word.weight, word.slant, word.is_small_capitals)

    def key(self, letter: str) -> Key:
        return Key(letter, self.slant > 0, self.is_small_capitals and letter.islower())


class _Usual(NamedTuple):
    """A letter's measures, in heights of a capital."""

    height: float
    width: float
    rise: float
    mass: float
    shape: Array


class _Match(NamedTuple):
    """A font, and what its measures are multiplied by to give the deck's, in heights of a capital."""

    font: Font
    heights: dict[str, float]
    width: float
    mass: float


Samples = dict[Key, list[tuple[CutWord, Sort]]]


def _samples(words: Iterable[CutWord]) -> Samples:
    found: Samples = defaultdict(list)
    for word in words:
        for sort in word.sorts:
            found[Style.of(word).key(sort.glyph.letter)].append((word, sort))
    return dict(found)


def _height_class(key: Key) -> str:
    return "small" if key.is_small_capital else "short" if key.letter in _SHORT else "tall"


class TypeCase:
    def __init__(
        self,
        texts: list[list[CutWord]],
        fonts: list[Font] | None = None,
        lender: "Callable[[], TypeCase] | None" = None,
        is_named: bool = False,
    ) -> None:
        """`lender` gives the letters that this lacks, if it is in the same type. Named fonts give all the letters."""
        self._fonts, self._lender, self._named = fonts, lender, is_named
        self.words = [word for text in texts for word in text]
        self._samples = _samples(self.words)
        self._matches: dict[bool, _Match] = {}
        self._bearings: dict[bool, dict[tuple[str, int], float]] = {}
        # The size of each line and the size of each letter tell one another.
        for _ in range(2):
            self._usual = {key: _usual(samples) for key, samples in self._samples.items()}
            letters = (s for key, own in self._samples.items() if key.letter.isalpha() for s in own)
            self._stroke = median([s.glyph.stroke / w.line.size / math.exp(w.weight) for w, s in letters] or [0])
            for text in texts:
                self.measure(text)

    def measure(self, text: list[CutWord]) -> None:
        """Sets the size of each line and the weight of each word, from the letters that the deck has elsewhere."""
        known = {
            word: [
                (sort.glyph, usual)
                for sort in word.sorts
                if sort.glyph.letter.isalnum() and (usual := self._usual.get(Style.of(word).key(sort.glyph.letter)))
            ]
            for word in text
        }
        sizes: dict[InkedLine, list[float]] = defaultdict(list)
        for word in text:
            sizes[word.line] += [glyph.height / usual.height for glyph, usual in known[word]]
        usual_size = median([size for own in sizes.values() for size in own] or [1])
        for line, own in sizes.items():
            size = median(own if len(own) > _FEW_LETTERS else [*own, line.size, *[line.size] * (len(own) > 1)])
            line.size = usual_size if abs(size / usual_size - 1) < _SAME_SIZE else size
        for word in text:
            size = word.line.size
            weights = [glyph.mass / size**2 / usual.mass for glyph, usual in known[word]]
            if self._stroke and not any(map(str.isalpha, word.word.text)):
                # A deck may print all its numbers in bold, so they are weighed against its letters.
                weights = [glyph.stroke / size / self._stroke / _DIGITS_ARE_BOLDER for glyph, _ in known[word]]
            word.weight = math.log(median(weights or [1]))

    def face(self, is_italic: bool = False) -> str:
        return self._match(is_italic).font.name

    def glyph(self, letter: str, style: Style, nearby: list[CutWord]) -> Glyph | None:
        """`nearby` are the words of the same text, whose letters were printed and scanned alike."""
        key, own = style.key(letter), _samples(nearby)
        blur = median([sort.glyph.blur for word in (nearby or self.words)[:6] for sort in word.sorts] or [0])
        if printed := self._printed(key, style, own):
            return printed
        if self._kin:
            case, scale, weight = self._kin
            return case.glyph(letter, replace(style, size=style.size * scale, weight=style.weight + weight), [])
        drawn = self._drawn(key, style, blur)
        bare = key._replace(letter=unicodedata.normalize("NFD", letter)[0])
        if drawn and bare != key and letter not in "çÇìíîï" and (under := self._printed(bare, style, own)):
            return _with_accent(under, drawn, self._drawn(bare, style, blur) or drawn)
        return drawn

    @cached_property
    def _kin(self) -> "tuple[TypeCase, float, float] | None":
        """The lender if its type is this one, and this one's size and weight in its terms."""
        if not self._lender:
            return None
        case = self._lender()
        pairs = [
            (own, case._usual[key]) for key, own in self._usual.items() if key in case._usual and key.letter.isalnum()
        ]
        if len(pairs) < max(1, len(self._usual) / 2):
            return None
        likeness, scale, width, mass = np.median(
            [(a.shape @ b.shape, a.height / b.height, a.width / b.width, a.mass / b.mass) for a, b in pairs], axis=0
        )
        is_alike = likeness > _SAME_TYPE and abs(width / scale - 1) < _SAME_WIDTH
        return (case, scale, math.log(mass / scale**2)) if is_alike else None

    def _printed(self, key: Key, style: Style, own: Samples) -> Glyph | None:
        match = self._match(key.is_italic)
        if self._named or not (usual := self._usual.get(key)) or not (drawn := match.font.glyph(key.drawn[0])):
            return None
        may_be_maimed = not key.letter.isascii() or key.letter in "ij,;:!?"
        scale = match.heights["small" if key.is_small_capital else "short"]
        least_height = _WHOLE * drawn.height * scale if may_be_maimed else 0

        def cost(word: CutWord, sort: Sort) -> float:
            glyph, size = sort.glyph, word.line.size
            likeness = float(glyph.thumbnail @ drawn.thumbnail) if key.letter.isalnum() else 1
            is_doubtful = likeness < (_LIKE_THE_FONT_IF_PARTED if sort.is_parted else _LIKE_THE_FONT)
            is_doubtful |= glyph.height / size < least_height
            if is_doubtful or abs(word.weight - style.weight) > _OTHER_WEIGHT or style.size > _MOST_ENLARGED * size:
                return math.inf
            oddness = abs(glyph.height / size - usual.height) + abs(glyph.width / size - usual.width)
            oddness += 1 - float(glyph.thumbnail @ usual.shape) + (1 - likeness) / 3
            change = 1.5 * abs(word.weight - style.weight) + abs(math.log(style.size / size))
            return 2 * oddness + change + 0.2 * sort.is_parted + 0.05 * (not word.word.sure)

        costs = [(cost(*each), *each) for each in self._samples[key]]
        costs += [(cost(*each) - 0.08, *each) for each in own.get(key, [])]
        least, word, sort = min(costs, key=lambda each: each[0])
        if least > _WORST_COST:
            return None
        glyph, scale = sort.glyph, style.size / word.line.size
        if abs(style.weight - word.weight) > _WORTH_THICKENING:
            glyph = glyph.thickened(math.exp(style.weight - word.weight))
        glyph = glyph.scaled(scale, scale) if abs(scale - 1) > _WORTH_SCALING else glyph
        return Glyph(key.letter, glyph.alpha, sum(glyph.down) / 2 + usual.rise * style.size)

    def _drawn(self, key: Key, style: Style, blur: float) -> Glyph | None:
        match = self._match(key.is_italic)
        # A capital ß is two letters.
        letter = key.drawn if len(key.drawn) == 1 else key.letter
        if not (glyph := match.font.glyph(letter)):
            return faces()[SYMBOLS][0].glyph(letter) and self._symbol(letter, style, blur)
        kind = _height_class(key._replace(letter="x") if letter.islower() and letter not in "bdfhkl" else key)
        height = match.heights[kind] * style.size
        return glyph.thickened(match.mass * math.exp(style.weight)).scaled(height * match.width, height).softened(blur)

    def _symbol(self, letter: str, style: Style, blur: float) -> Glyph | None:
        font = faces()[SYMBOLS][0]
        glyph, scale = font.glyph(letter), style.size / _capital(font)
        return glyph and glyph.scaled(scale, scale).softened(blur)

    def _match(self, is_italic: bool) -> _Match:
        if is_italic not in self._matches:
            self._matches[is_italic] = self._matched(is_italic)
        return self._matches[is_italic]

    def _matched(self, is_italic: bool) -> _Match:
        keys = [key for key in self._usual if key.is_italic == is_italic and key.letter.isalnum()]
        others = [key for key in self._usual if key.is_italic != is_italic and key.letter.isalnum()]
        if len(keys) < min(_FEWEST_COMPARED, len(others) / 2):
            # The deck has few such letters, so its other ones give the face.
            match = self._match(not is_italic)
            fonts = self._fonts if self._named and self._fonts else faces()[match.font.name]
            return match._replace(font=next((font for font in fonts if font.is_italic == is_italic), match.font))
        small = [key for key in keys if key.is_small_capital]
        compared = sorted(small or keys, key=lambda key: (_TELLING + key.drawn).index(key.drawn))[:_MOST_COMPARED]
        font = likest([self._typical(key) for key in compared], is_italic, self._fonts)
        pairs = [(key, self._usual[key], glyph) for key in keys if (glyph := font.glyph(key.drawn))]
        heights = {
            kind: [usual.height / glyph.height for key, usual, glyph in pairs if _height_class(key) == kind]
            for kind in ("tall", "short", "small")
        }
        tall = median(heights["tall"] or heights["short"] or [1 / _capital(font)])
        scales = {"tall": tall, "short": median(heights["short"] or [tall])}
        scales["small"] = median(heights["small"] or [0.78 * tall])
        if self._named:
            return _Match(font, scales | {"short": tall}, 1, 1)
        width = median([u.width / u.height * g.height / g.width for _, u, g in pairs if g.width > g.height / 2] or [1])
        mass = median([u.mass / g.mass * (g.height / u.height) ** 2 / width for _, u, g in pairs] or [1])
        return _Match(font, scales, width, mass)

    def _typical(self, key: Key) -> Glyph:
        """Its most ordinary sample, at the size of the others."""
        usual, size = self._usual[key], median(word.line.size for word in self.words)
        word, sort = max(
            self._samples[key], key=lambda s: float(s[1].glyph.thumbnail @ usual.shape) - abs(s[0].weight) / 4
        )
        scale = min(size, 40) / word.line.size
        glyph = sort.glyph.scaled(scale, scale)
        return Glyph(key.drawn, glyph.alpha, glyph.baseline)

    def gap(self, one: str, other: str, style: Style) -> float:
        """Between the ink of two letters: the font's, mended by what the deck shows of each."""
        is_italic = style.slant > 0
        if is_italic not in self._bearings:
            self._bearings[is_italic] = self._learned_bearings(is_italic)
        learned = self._bearings[is_italic]
        mending = learned.get(("", 0), 0) + learned.get((one, 1), 0) + learned.get((other, 0), 0)
        return style.size * (self._font_gap(one, other, style) + mending)

    def space(self, words: list[CutWord]) -> float:
        """What a space adds to the gap between two letters, in heights of a capital: in these words, or in the deck."""
        for own in (words, self.words):
            by_line: dict[InkedLine, list[float]] = defaultdict(list)
            for one, other in pairwise(own):
                is_next = one.line is other.line and other.word is one.line.words[one.line.words.index(one.word) + 1]
                if is_next and one.sorts and other.sorts and (one.word.text[-1] + other.word.text[0]).isalpha():
                    (a, b), size = (one.sorts[-1], other.sorts[0]), one.line.size
                    gap = b.left - a.left - a.glyph.width - self.gap(a.glyph.letter, b.glyph.letter, Style.of(one))
                    by_line[one.line].append(gap / size)
            if by_line:
                # Justified lines stretch theirs.
                least = np.quantile([median(gaps) for gaps in by_line.values()], 0.35)
                return float(np.clip(least, 0.6 * _USUAL_SPACE, 2 * _USUAL_SPACE))
        return _USUAL_SPACE

    def looseness(self, words: list[CutWord]) -> float:
        """How much wider these words are spaced than the deck's others, in heights of a capital."""
        extra = [gap - self.gap(one, other, style) / style.size for one, other, style, gap in _printed_gaps(words)]
        return median(extra) if len(extra) > 3 else 0

    def _font_gap(self, one: str, other: str, style: Style) -> float:
        match = self._match(style.slant > 0)
        left, right = (match.font.bearings(style.key(letter).drawn[0]) for letter in (one, other))
        return (left[1] + right[0]) * match.heights["short"] * match.width

    def _learned_bearings(self, is_italic: bool) -> dict[tuple[str, int], float]:
        """By letter and side. The nameless entry holds for all."""
        gaps = [] if self._named else _printed_gaps([word for word in self.words if (word.slant > 0) == is_italic])
        rests = np.array([gap - self._font_gap(one, other, style) for one, other, style, gap in gaps])
        learned = {("", 0): float(np.median(rests)) if gaps else 0}
        rests -= learned["", 0]
        for side in (1, 0):
            letters = np.array([each[1 - side] for each in gaps])
            for letter in np.unique(letters).tolist():
                own = letters == letter
                learned[letter, side] = float(np.median(rests[own])) * own.sum() / (own.sum() + 2)
                rests[own] -= learned[letter, side]
        return learned


def _usual(samples: list[tuple[CutWord, Sort]]) -> _Usual:
    samples = [each for each in samples if not each[1].is_parted] or samples
    measures = [
        np.array([s.glyph.height, s.glyph.width, s.glyph.rise, s.glyph.mass / math.exp(w.weight) / w.line.size])
        / w.line.size
        for w, s in samples
    ]
    shape = np.median([sort.glyph.thumbnail for _, sort in samples[:9]], axis=0)
    height, width, rise, mass = np.median(measures, axis=0).tolist()
    return _Usual(height, width, rise, mass, shape / max(1e-6, np.linalg.norm(shape)))


def _printed_gaps(words: list[CutWord]) -> list[tuple[str, str, Style, float]]:
    return [
        (a.glyph.letter, b.glyph.letter, Style.of(word), (b.left - a.left - a.glyph.width) / word.line.size)
        for word in words
        for a, b in pairwise(word.sorts)
    ]


def _capital(font: Font) -> float:
    return glyph.height if (glyph := font.glyph("H")) else 90


def _with_accent(bare: Glyph, accented: Glyph, drawn_bare: Glyph) -> Glyph:
    """The deck's letter under the font's accent."""
    accent = accented.alpha[: max(1, round(accented.baseline - drawn_bare.baseline + drawn_bare.down[0] - 1))]
    margin = len(accent) + accent.shape[1]
    alpha = np.pad(bare.alpha, margin)
    top = margin + round(bare.down[0] - 1) - len(accent)
    left = margin + round((sum(bare.across) - sum(accented.across)) / 2)
    under = alpha[top : top + len(accent), left : left + accent.shape[1]]
    np.maximum(under, accent, out=under)
    return Glyph(accented.letter, alpha, bare.baseline + margin)
