"""A deck's own letters for one kind of text, completed from the face that is most like them."""

import math
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from functools import cache, cached_property, partial
from statistics import median

import numpy as np

from pipeline.render.facsimile.type.cutting import CutWord, Sort
from pipeline.render.facsimile.type.glyph import Glyph, sheared
from pipeline.render.facsimile.type.norms import Norms
from pipeline.render.facsimile.type.spacing import Spacing
from pipeline.render.facsimile.type.standin import stand_in
from pipeline.render.facsimile.type.style import USUAL_SLANT, Key, Samples, Style, samples_of
from pipeline.render.facsimile.type.typeface import Font

# A printed letter is not scaled by less, nor enlarged by more.
_WORTH_SCALING, _MOST_ENLARGED = 0.035, 1.8
# As logarithms: a difference in weight that shows, and one that thickening cannot make up.
_WORTH_THICKENING, _OTHER_WEIGHT = 0.14, 0.5
# Correlation with the font's letter, under which a cut is taken for a mistake.
_LIKE_THE_FONT, _LIKE_THE_FONT_IF_PARTED = 0.45, 0.7
# As a share of its height in the font: a letter that is shorter has lost its accent, its dot or its tail.
_WHOLE = 0.84
# Likewise, of the width of an f.
_WHOLE_HOOK = 0.86
# A stop that is this much taller is a piece of the art.
_BLOT = 1.7
# What counts against a printed letter, for one of the same text, and in all before the font is better.
_ODD, _OTHER_INK, _PARTED, _UNSURE, _NEARBY, _WORST = 2, 1.5, 0.2, 0.05, 0.08, 1.6
# Between two kinds of text in one type: the correlation of their letters, and the difference of their widths.
_SAME_TYPE, _SAME_WIDTH = 0.89, 0.09
_WORDS_THAT_TELL_THE_BLUR = 6
_NOT_JUST_ACCENTED = "çÇìíîï"


class TypeCase:
    def __init__(
        self,
        texts: list[list[CutWord]],
        fonts: list[Font] | None = None,
        lender: "Callable[[], TypeCase] | None" = None,
        is_named: bool = False,
    ) -> None:
        """`lender` gives the letters that this lacks, if it is in the same type. Named fonts give all the letters."""
        self._lender, self._is_named = lender, is_named
        self.norms = Norms(texts)
        self._stand_in = cache(partial(stand_in, self.norms, fonts=fonts, is_named=is_named))
        self.spacing = Spacing([] if is_named else self.norms.words, self._stand_in)

    def face(self, is_italic: bool = False) -> str:
        return self._stand_in(is_italic).font.name

    def glyph(self, letter: str, style: Style, nearby: list[CutWord]) -> Glyph | None:
        """The best shape for a letter.

        `nearby` are the words of the same text, whose letters were printed and scanned alike.
        """
        key, own = style.key(letter), samples_of(nearby)
        if printed := self._printed(key, style, own):
            return printed
        if self._kin:
            case, scale, weight = self._kin
            return case.glyph(letter, replace(style, size=style.size * scale, weight=style.weight + weight), [])
        words = (nearby or self.norms.words)[:_WORDS_THAT_TELL_THE_BLUR]
        blur, font = (
            median([sort.glyph.blur for word in words for sort in word.sorts] or [0]),
            self._stand_in(key.is_italic),
        )
        drawn, bare = font.glyph(key, style, blur), key._replace(letter=unicodedata.normalize("NFD", letter)[0])
        if drawn and bare != key and letter not in _NOT_JUST_ACCENTED and (under := self._printed(bare, style, own)):
            return _with_accent(under, drawn, font.glyph(bare, style, blur) or drawn)
        return drawn

    @cached_property
    def _kin(self) -> "tuple[TypeCase, float, float] | None":
        """The lender if its type is this one, and this one's size and weight in its terms."""
        if not self._lender:
            return None
        case = self._lender()
        ours, theirs = self.norms.usual, case.norms.usual
        pairs = [(ours[key], theirs[key]) for key in ours if key in theirs and key.letter.isalnum()]
        if len(pairs) < max(1, len(ours) / 2):
            return None
        likeness, scale, width, mass = np.median(
            [(a.shape @ b.shape, a.height / b.height, a.width / b.width, a.mass / b.mass) for a, b in pairs], axis=0
        )
        is_alike = likeness > _SAME_TYPE and abs(width / scale - 1) < _SAME_WIDTH
        return (case, scale, math.log(mass / scale**2)) if is_alike else None

    def _printed(self, key: Key, style: Style, own: Samples) -> Glyph | None:
        """The soundest sample that needs the least change."""
        if self._is_named or key not in self.norms.usual:
            return None
        costs = [(self._cost(key, style, *each), *each) for each in self.norms.samples[key]]
        costs += [(self._cost(key, style, *each) - _NEARBY, *each) for each in own.get(key, [])]
        least, word, sort = min(costs, key=lambda each: each[0])
        if least > _WORST:
            return None
        glyph, scale = sort.glyph, style.size / word.line.size
        if abs(style.weight - word.weight) > _WORTH_THICKENING:
            glyph = glyph.thickened(math.exp(style.weight - word.weight))
        glyph = glyph.scaled(scale, scale) if abs(scale - 1) > _WORTH_SCALING else glyph
        return Glyph(key.letter, glyph.alpha, sum(glyph.down) / 2 + self.norms.usual[key].rise * style.size)

    def _cost(self, key: Key, style: Style, word: CutWord, sort: Sort) -> float:
        match, usual, glyph, size = self._stand_in(key.is_italic), self.norms.usual[key], sort.glyph, word.line.size
        drawn, ink = match.font.glyph(key.drawn), abs(word.weight - style.weight)
        if not drawn or ink > _OTHER_WEIGHT or style.size > _MOST_ENLARGED * size:
            return math.inf
        likeness = float(glyph.thumbnail @ drawn.thumbnail) if key.letter.isalnum() else 1
        may_be_maimed = not key.letter.isascii() or key.letter in "ij,;:!?"
        is_maimed = may_be_maimed and glyph.height / size < _WHOLE * drawn.height * match.scale(key)
        is_a_blot = not key.letter.isalnum() and glyph.height / size > _BLOT * drawn.height * match.scale(key)
        if key.letter == "f":
            # Its hook hangs over the next letter, and is often cut off with it.
            is_maimed = glyph.width / glyph.height < _WHOLE_HOOK * drawn.width / drawn.height
        if is_maimed or is_a_blot or likeness < (_LIKE_THE_FONT_IF_PARTED if sort.is_parted else _LIKE_THE_FONT):
            return math.inf
        if key.letter.isupper() and not key.is_italic and _upright(glyph).thumbnail @ drawn.thumbnail > likeness:
            # Its word has too few stems to show that it is in italics, and a rare letter has no other to go by.
            return math.inf
        oddness = abs(glyph.height / size - usual.height) + abs(glyph.width / size - usual.width)
        oddness += 1 - float(glyph.thumbnail @ usual.shape) + (1 - likeness) / 3
        doubt = (_PARTED if sort.is_parted else 0) + (0 if word.word.sure else _UNSURE)
        return _ODD * oddness + _OTHER_INK * ink + abs(math.log(style.size / size)) + doubt


def _upright(glyph: Glyph) -> Glyph:
    """A leaning letter, set upright."""
    return Glyph(glyph.letter, sheared(glyph.alpha, -USUAL_SLANT, glyph.baseline)[0], glyph.baseline)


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
