"""What the reading of lines asks of a detector and of its two readers."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from pipeline.model.geometry import Array
from pipeline.model.reading import Word

_NEVER = 1e-12


class Sign(NamedTuple):
    """A character, and how far along its line it stands, in pixels."""

    text: str
    x: float
    chance: float


@dataclass
class Transcript:
    """The chance of each character at each step along a line. The alphabet's first entry stands for none."""

    alphabet: list[str]
    chances: Array
    # The place of each step.
    xs: Array

    @cached_property
    def signs(self) -> list[Sign]:
        best = self.chances.argmax(axis=1)
        starts = np.flatnonzero(np.diff(best, prepend=-1))
        xs = np.add.reduceat(self.xs, starts) / np.diff(starts, append=len(best))
        chances = np.maximum.reduceat(self.chances.max(axis=1), starts)
        found = zip(best[starts].tolist(), xs.tolist(), chances.tolist(), strict=True)
        return [Sign(self.alphabet[index], x, chance) for index, x, chance in found if index]

    @property
    def text(self) -> str:
        return "".join(sign.text for sign in self.signs).strip()

    @property
    def confidence(self) -> float:
        return float(np.mean([sign.chance for sign in self.signs if sign.text != " "] or [0]))

    def share_of(self, digit: str, left: float, right: float) -> float:
        """The chance that this stretch says `digit`, given that it says a digit."""
        steps = self.chances[(left <= self.xs) & (self.xs <= right)]
        chances = {each: float(steps[:, self.alphabet.index(each)].sum()) for each in "0123456789"}
        return chances[digit] / max(_NEVER, sum(chances.values()))

    def likelihood(self, text: str, left: float = -np.inf, right: float = np.inf) -> float:
        """Log10 of the chance that this stretch says `text`, over all the ways to spread it on the steps."""
        steps = self.chances[(left <= self.xs) & (self.xs <= right)]
        path = np.zeros(2 * len(text) + 1, int)
        if not set(text) <= set(self.alphabet):
            return float(np.log10(_NEVER))
        path[1::2] = [self.alphabet.index(character) for character in text]
        may_skip = path[2:] != path[:-2]
        reached = np.zeros(len(path))
        reached[0] = 1
        for step in steps:
            moved = reached.copy()
            moved[1:] += reached[:-1]
            moved[2:] += reached[:-2] * may_skip
            reached = moved * step[path]
        return float(np.log10(max(_NEVER, reached[-2:].sum())))


class Detector(Protocol):
    def find(self, image: Array, longest: int) -> list[Array]:
        """Four corners for each line of text, clockwise from the top left. It looks at `longest` pixels a side."""


class SignReader(Protocol):
    def read(self, line: Array) -> Transcript:
        """Reads one line as it was photographed, in colour."""


class WordReader(Protocol):
    def read(self, lines: list[Array], only: str = "") -> list[list[Word]]:
        """Reads many lines, black on white. It may be held to the characters in `only`."""
