"""How likely OCR is to read one word as another."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import tomlkit

from pipeline.correct.vocabulary import Vocabulary
from pipeline.names import fold

ANY_EDIT = 4.0
_WRONG_CASE = 1.0
_FALSE_ACCENT = 2.6
# Even in a well-read text, a word that is no word without its accent has lost it.
_DEAREST_LOST_ACCENT = 1.5
_ANY_LETTER_FOR_ACCENT = 2.0


@cache
def _tables() -> dict[str, dict[str, dict[str, float]]]:
    return tomlkit.parse(Path(__file__).with_suffix(".toml").read_text("utf-8")).unwrap()


class Confusions:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._blind = vocabulary.accent_blind
        self._read_as: dict[str, dict[str, float]] = defaultdict(dict)
        for name in ("shapes", "unknown_accents") if self._blind else ("shapes",):
            for printed, readings in _tables()[name].items():
                self._read_as[printed].update(readings)
        self._letter_cost = cache(self._cost_of_letter)
        self.cost = cache(self._cost)

    def undone(self, read: str) -> Iterator[str]:
        """What may have been printed, if one usual confusion took place."""
        for printed, readings in self._read_as.items():
            for reading in filter(None, readings):
                start = read.find(reading)
                while start >= 0:
                    yield read[:start] + printed + read[start + len(reading) :]
                    start = read.find(reading, start + 1)

    def _cost(self, printed: str, read: str) -> float:
        """An edit distance weighted by the tables."""
        best = [[math.inf] * (len(read) + 1) for _ in range(len(printed) + 1)]
        best[0][0] = 0
        for i, row in enumerate(best):
            usual = [
                (size, reading, cost)
                for size in (1, 2)
                if i + size <= len(printed)
                for reading, cost in self._read_as.get(printed[i : i + size], {}).items()
            ]
            for j, so_far in enumerate(row):
                steps = [(size, len(r), cost) for size, r, cost in usual if read.startswith(r, j)]
                if j < len(read):
                    steps.append((0, 1, ANY_EDIT))
                if i < len(printed):
                    steps.append((1, 0, ANY_EDIT))
                    if j < len(read):
                        steps.append((1, 1, self._letter_cost(printed[i], read[j])))
                for down, across, cost in steps:
                    best[i + down][j + across] = min(best[i + down][j + across], so_far + cost)
        return best[-1][-1]

    def _cost_of_letter(self, printed: str, read: str) -> float:
        if printed == read:
            return 0
        if printed.lower() == read.lower():
            return _WRONG_CASE
        if fold(printed) != fold(read):
            is_unknown = self._blind and printed in self._vocabulary.language.accents
            return _ANY_LETTER_FOR_ACCENT if is_unknown else ANY_EDIT
        if printed.isascii():
            return _FALSE_ACCENT
        return min(-math.log10(self._vocabulary.loss_rate(printed)), _DEAREST_LOST_ACCENT)
