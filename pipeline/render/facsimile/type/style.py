"""How a word is printed, and what tells one sort of letter from another."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from pipeline.render.facsimile.type.cutting import CutWord, Sort

# Of italics, in pixels to a row.
USUAL_SLANT = 0.2


class Key(NamedTuple):
    letter: str
    is_italic: bool
    is_small_capital: bool

    @property
    def drawn(self) -> str:
        """The letter of a font that has its shape."""
        return self.letter.upper() if self.is_small_capital and self.letter != "ß" else self.letter


@dataclass(frozen=True)
class Style:
    # The height of a capital, in pixels.
    size: float
    ink: tuple[float, ...]
    # The logarithm of how much more ink it has than the deck's usual words.
    weight: float = 0
    slant: float = 0
    is_small_capitals: bool = False

    @classmethod
    def of(cls, word: CutWord) -> "Style":
        return cls(word.line.size, tuple(word.word.ink), word.weight, word.slant, word.is_small_capitals)

    def key(self, letter: str) -> Key:
        return Key(letter, self.slant > 0, self.is_small_capitals and letter.islower())


Samples = dict[Key, list[tuple[CutWord, Sort]]]


def samples_of(words: Iterable[CutWord]) -> Samples:
    found: Samples = defaultdict(list)
    for word in words:
        style = Style.of(word)
        for sort in word.sorts:
            found[style.key(sort.glyph.letter)].append((word, sort))
    return dict(found)
