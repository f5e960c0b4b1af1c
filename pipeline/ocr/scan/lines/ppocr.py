"""Reads a line with PP-OCRv6, its alphabet cut down to one language's."""

import string
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from pipeline.language import Language
from pipeline.model.geometry import Array
from pipeline.ocr.scan.lines.engines import Transcript
from pipeline.ocr.scan.lines.models import answer, network
from pipeline.text.normalise import without_accents

_HEIGHT, _STEP = 48, 8
_WIDEST = 4000
_SIGNS = " !\"#%&'()*+,-./:;<=>?@[]«»°×–—•€$£©²³¹½"
# Names and loan words bring these into any language.
_LOANED = "éèêâàçäöüñ"
_ALIKE = dict(zip("’‘`´′“”″−―·●▪|º", "'''''\"\"\"-—•••l°", strict=True))
# Signs that the network reads as one character, and that are written as two.
_PAIRS = {"℃": ("°", "C"), "℉": ("°", "F"), "№": ("N", "°")}
_LAST_OF_LATIN = "\u024f"


@dataclass(frozen=True)
class PaddleReader:
    language: Language

    def read(self, line: Array) -> Transcript:
        height, width = line.shape[:2]
        steps = int(np.clip(round(width * _HEIGHT / height / _STEP), 2, _WIDEST // _STEP))
        shrinking = cv2.INTER_AREA if height > _HEIGHT else cv2.INTER_CUBIC
        everything = answer(network("rec"), cv2.resize(line, (steps * _STEP, _HEIGHT), None, 0, 0, shrinking))
        alphabet, classes, starts = self._alphabet
        chances = np.add.reduceat(everything[:, classes], starts, axis=1)
        for index, (first, second) in self._pairs.items():
            chances[:, alphabet.index(first)] += everything[:, index]
            chances[1:, alphabet.index(second)] += everything[:-1, index]
            chances[1:, 0] -= np.minimum(chances[1:, 0], everything[:-1, index])
        # What is left is a pictogram or another script: no character of ours.
        chances[:, 0] += np.maximum(0, 1 - chances.sum(axis=1))
        return Transcript(alphabet, chances, (np.arange(len(chances)) + 0.5) * width / len(chances))

    @cached_property
    def _classes(self) -> list[str]:
        return ["", *network("rec").get_modelmeta().custom_metadata_map["character"].splitlines(), " "]

    @cached_property
    def _pairs(self) -> dict[int, tuple[str, str]]:
        return {index: _PAIRS[each] for index, each in enumerate(self._classes) if each in _PAIRS}

    @cached_property
    def _alphabet(self) -> tuple[list[str], Array, Array]:
        """Our characters, the network's classes in the order of those, and where each character's classes start."""
        theirs = self._classes
        accents = self.language.accents + self.language.foreign_accents + _LOANED
        if not self.language.dictionaries:
            accents = "".join(each for each in theirs if each.isalpha() and each <= _LAST_OF_LATIN)
        ours = {*string.ascii_letters, *string.digits, *_SIGNS, *accents, *accents.upper()}
        pairs = [("", 0)]
        for index, character in enumerate(theirs[1:], 1):
            like = character if character in ours else _ALIKE.get(character) or without_accents(character)
            if like in ours:
                pairs.append((like, index))
        characters, classes = zip(*sorted(pairs), strict=True)
        alphabet, starts = np.unique(characters, return_index=True)
        return alphabet.tolist(), np.array(classes), starts
