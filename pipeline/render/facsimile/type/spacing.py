"""The air between letters and between words: the font's, mended by what the deck shows."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import median

import numpy as np

from pipeline.render.facsimile.strokes import InkedLine
from pipeline.render.facsimile.type.cutting import CutWord, Sort
from pipeline.render.facsimile.type.standin import StandIn
from pipeline.render.facsimile.type.style import Style

# In heights of a capital.
_USUAL_SPACE, _SPACES = 0.36, (0.22, 0.72)
# The quantile of the lines' spaces that is taken for the usual one. It is low, since justified lines stretch theirs.
_TIGHTER = 0.35
# A letter's own bearing counts for half once it has been seen this often.
_SEEN_OFTEN, _FEW_GAPS = 2, 3
_ALL, _LEFT, _RIGHT = ("", 0), 0, 1


@dataclass
class Spacing:
    words: list[CutWord]
    stand_in: Callable[[bool], StandIn]
    # What is added to the font's bearings, by slant, then by letter and side.
    _mendings: dict[bool, dict[tuple[str, int], float]] = field(default_factory=dict)

    def gap(self, one: str, other: str, style: Style) -> float:
        """The gap between the ink of two letters, in pixels."""
        is_italic = style.slant > 0
        if is_italic not in self._mendings:
            self._mendings[is_italic] = self._learned([word for word in self.words if (word.slant > 0) == is_italic])
        mending = sum(self._mendings[is_italic].get(key, 0) for key in (_ALL, (one, _RIGHT), (other, _LEFT)))
        return style.size * (self._font_gap(one, other, style) + mending)

    def space(self, words: list[CutWord]) -> float:
        """What a space adds to a gap, in heights of a capital: in these words, or else in the deck."""
        for own in (words, self.words):
            by_line: dict[InkedLine, list[float]] = defaultdict(list)
            for one, other in pairwise(own):
                is_next = (one.word, other.word) in pairwise(one.line.words)
                if is_next and one.sorts and other.sorts and (one.word.text[-1] + other.word.text[0]).isalpha():
                    by_line[one.line].append(self._extra(one, one.sorts[-1], other.sorts[0]))
            if by_line:
                return float(np.clip(np.quantile(list(map(median, by_line.values())), _TIGHTER), *_SPACES))
        return _USUAL_SPACE

    def looseness(self, words: list[CutWord]) -> float:
        """How much wider these words are spaced than the deck's others, in heights of a capital."""
        extras = [self._extra(word, *pair) for word in words for pair in pairwise(word.sorts)] if self.words else []
        return median(extras) if len(extras) > _FEW_GAPS else 0

    def _extra(self, word: CutWord, one: Sort, other: Sort) -> float:
        usual = self.gap(one.glyph.letter, other.glyph.letter, Style.of(word))
        return (other.left - one.left - one.glyph.width - usual) / word.line.size

    def _font_gap(self, one: str, other: str, style: Style) -> float:
        match = self.stand_in(style.slant > 0)
        left, right = (match.font.bearings(style.key(letter).drawn) for letter in (one, other))
        return (left[_RIGHT] + right[_LEFT]) * match.short * match.width

    def _learned(self, words: list[CutWord]) -> dict[tuple[str, int], float]:
        pairs = [(word, one, other) for word in words for one, other in pairwise(word.sorts)]
        if not pairs:
            return {}
        rests = np.array(
            [
                (b.left - a.left - a.glyph.width) / word.line.size
                - self._font_gap(a.glyph.letter, b.glyph.letter, Style.of(word))
                for word, a, b in pairs
            ]
        )
        learned = {_ALL: float(np.median(rests))}
        rests -= learned[_ALL]
        for side in (_RIGHT, _LEFT):
            letters = np.array([(one if side == _RIGHT else other).glyph.letter for _, one, other in pairs])
            for letter in np.unique(letters).tolist():
                own = letters == letter
                learned[letter, side] = float(np.median(rests[own])) * own.sum() / (own.sum() + _SEEN_OFTEN)
                rests[own] -= learned[letter, side]
        return learned
