"""How likely OCR is to read one word as another."""

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from pipeline.correct.vocabulary import Vocabulary
from pipeline.language import read_table
from pipeline.text.normalise import fold

ANY_EDIT = 4.0
_WRONG_CASE = 1.0
_FALSE_ACCENT = 2.6
# Even in a well-read text, a word that is no word without its accent has lost it.
_DEAREST_LOST_ACCENT = 1.5
_ANY_LETTER_FOR_ACCENT = 2.0


@cache
def _tables() -> dict[str, dict[str, dict[str, float]]]:
    return read_table(Path(__file__).with_suffix(".toml"))


class Confusions:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._blind = vocabulary.accent_blind
        self._read_as: dict[str, dict[str, float]] = defaultdict(dict)
        for name in ("shapes", "unknown_accents") if self._blind else ("shapes",):
            for printed, readings in _tables()[name].items():
                self._read_as[printed].update(readings)
        self._pairs = [(printed, read) for printed, readings in self._read_as.items() for read in readings if read]
        self._letter_cost = cache(self._cost_of_letter)
        self.cost = cache(self._cost)

    def undone(self, read: str) -> Iterator[str]:
        """What may have been printed, if one usual confusion took place."""
        for printed, reading in [pair for pair in self._pairs if pair[1] in read]:
            start = read.find(reading)
            while start >= 0:
                yield read[:start] + printed + read[start + len(reading) :]
                start = read.find(reading, start + 1)

    def _cost(self, printed: str, read: str) -> float:
        """An edit distance weighted by the tables."""
        best = [[math.inf] * (len(read) + 2) for _ in range(len(printed) + 2)]
        best[0][0] = 0
        for i in range(len(printed) + 1):
            row, below, letter = best[i], best[i + 1], printed[i : i + 1]
            usual = [
                (size, reading, cost)
                for size in (1, 2)
                if i + size <= len(printed)
                for reading, cost in self._read_as.get(printed[i : i + size], {}).items()
                if reading in read
            ]
            for j in range(len(read) + 1):
                so_far = row[j]
                if so_far + ANY_EDIT < row[j + 1]:
                    row[j + 1] = so_far + ANY_EDIT
                if so_far + ANY_EDIT < below[j]:
                    below[j] = so_far + ANY_EDIT
                if letter and j < len(read) and (total := so_far + self._letter_cost(letter, read[j])) < below[j + 1]:
                    below[j + 1] = total
                for size, reading, cost in usual:
                    if read.startswith(reading, j):
                        best[i + size][j + len(reading)] = min(best[i + size][j + len(reading)], so_far + cost)
        return best[len(printed)][len(read)]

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
