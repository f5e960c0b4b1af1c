"""What each of a deck's letters usually measures, and from that the size of a line and the weight of a word."""

import math
from collections import Counter, defaultdict
from statistics import median
from typing import NamedTuple

import numpy as np

from pipeline.model.geometry import Array
from pipeline.render.facsimile.strokes import SOLID, InkedLine
from pipeline.render.facsimile.type.cutting import CutWord, Sort
from pipeline.render.facsimile.type.glyph import Glyph
from pipeline.render.facsimile.type.style import Style, samples_of

# Lines this close to their text's usual size are of that size.
_SAME_SIZE = 0.07
_FEW_LETTERS, _FEW_WORDS, _SHAPES_COMPARED = 4, 4, 9
_DIGITS_ARE_BOLDER = 1.04
# Keeps a divisor above zero.
_EPSILON = 1e-6


class Usual(NamedTuple):
    """A letter's measures, in heights of a capital."""

    height: float
    width: float
    rise: float
    mass: float
    shape: Array
    # Whether many different words have it, so that its usual weight is not just one label's.
    is_common: bool


class Norms:
    def __init__(self, texts: list[list[CutWord]]) -> None:
        self.words = [word for text in texts for word in text]
        self.samples = samples_of(self.words)
        letters = [each for key, own in self.samples.items() if key.letter.isalpha() for each in own]
        # Two rounds, since the lines' sizes and the letters' usual sizes are each measured from the other.
        for _ in range(2):
            self.usual = {key: _usual(samples) for key, samples in self.samples.items()}
            self._stroke = median([s.glyph.stroke / w.line.size / math.exp(w.weight) for w, s in letters] or [0])
            for text in texts:
                self.measure(text)

    def measure(self, text: list[CutWord]) -> None:
        """Sets the size of each line and the weight of each word."""
        known = {word: self._known(word) for word in text}
        sizes: dict[InkedLine, list[float]] = defaultdict(list)
        for word in text:
            sizes[word.line] += [glyph.height / usual.height for glyph, usual in known[word]]
        usual_size = median([size for own in sizes.values() for size in own] or [1])
        for line, own in sizes.items():
            # With few letters, the readers' own figure has a vote or two.
            votes = [] if len(own) > _FEW_LETTERS else [line.size] * (2 if len(own) > 1 else 1)
            size = median(own + votes)
            line.size = usual_size if abs(size / usual_size - 1) < _SAME_SIZE else size
        for word in text:
            word.weight = math.log(median(self._weights(word, known[word]) or [1]))

    def _known(self, word: CutWord) -> list[tuple[Glyph, Usual]]:
        style, glyphs = Style.of(word), (sort.glyph for sort in word.sorts if sort.glyph.letter.isalnum())
        return [(glyph, usual) for glyph in glyphs if (usual := self.usual.get(style.key(glyph.letter)))]

    def _weights(self, word: CutWord, known: list[tuple[Glyph, Usual]]) -> list[float]:
        size = word.line.size
        if self._stroke and not known and (word.word.alpha > SOLID).any():
            return [Glyph("", word.word.alpha, 0).stroke / size / self._stroke]
        if self._stroke and not any(map(str.isalpha, word.word.text)):
            # A deck may print all its numbers in bold, so they are weighed against its letters.
            return [glyph.stroke / size / self._stroke / _DIGITS_ARE_BOLDER for glyph, _ in known]
        common = [(glyph, usual) for glyph, usual in known if usual.is_common]
        return [glyph.mass / size**2 / usual.mass for glyph, usual in common or known]


def _usual(samples: list[tuple[CutWord, Sort]]) -> Usual:
    texts = Counter(word.word.text for word, _ in samples)
    is_common = len(texts) > _FEW_WORDS and max(texts.values()) < len(samples) / 3
    samples = [(word, sort) for word, sort in samples if not sort.is_parted] or samples
    measures = [
        (glyph.height / size, glyph.width / size, glyph.rise / size, glyph.mass / math.exp(weight) / size**2)
        for glyph, size, weight in ((sort.glyph, word.line.size, word.weight) for word, sort in samples)
    ]
    shape = np.median([sort.glyph.thumbnail for _, sort in samples[:_SHAPES_COMPARED]], axis=0)
    height, width, rise, mass = np.median(measures, axis=0).tolist()
    return Usual(height, width, rise, mass, shape / max(_EPSILON, np.linalg.norm(shape)), is_common)
