"""Reads letterings: from the PDF's text where it covers them, and else by OCR, twice where in doubt."""

import re
from dataclasses import dataclass

import cv2
import numpy as np
from rapidfuzz.distance import Levenshtein

from pipeline.language.lexicon import Lexicon
from pipeline.markup import escape
from pipeline.model.reading import Box, Word
from pipeline.ocr.scan.geometry import Array, runs
from pipeline.ocr.scan.lettering import Lettering
from pipeline.ocr.scan.tesseract import LINE, RAW_LINE, Tesseract

# The height of capitals, in pixels, for the first reading and for the second.
_SIZES = (30, 23)
_SURE_FROM = 85
_TEXT_FROM = 55
# What a word's confidence gains when both readings give it.
_AGREEMENT = 25


@dataclass
class Phrase:
    """Words that stand together on a line."""

    words: list[Word]
    box: Box
    size: float
    lettering: Lettering | None

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def confidence(self) -> float:
        return _confidence(self.words)

    @property
    def weight(self) -> float:
        return self.lettering.weight if self.lettering else 0


@dataclass(frozen=True)
class Reader:
    tesseract: Tesseract
    lexicon: Lexicon

    def read(self, letterings: list[Lettering]) -> list[Phrase]:
        first = self._pass(letterings, _SIZES[0], LINE)
        doubtful = [index for index, words in enumerate(first) if self._is_doubtful(words, letterings[index])]
        second = self._pass([letterings[index] for index in doubtful], _SIZES[1], RAW_LINE)
        for index, words in zip(doubtful, second, strict=True):
            first[index] = self._reconciled(first[index], words)
        for index, each in enumerate(letterings):
            # A dash by itself, blown up to the size of a letter, is read as anything.
            if each.height < 7 and each.box[2] - each.box[0] > 1.4 * each.height:
                first[index] = [Word("-", each.box, 90)]
        return [Phrase(words, each.box, each.size, each) for words, each in zip(first, letterings, strict=True)]

    def _pass(self, letterings: list[Lettering], size: int, mode: int) -> list[list[Word]]:
        prepared = [_prepared(lettering, size) for lettering in letterings]
        readings = self.tesseract.read([picture for picture, *_ in prepared], mode)
        for words, (picture, scale, left, top) in zip(readings, prepared, strict=True):
            words[:] = [part for word in words for part in self._respaced(word, picture, size)]
            for word in words:
                x0, y0, x1, y1 = (round(value / scale) for value in word.box or (0, 0, 0, 0))
                word.text, word.box = (
                    escape(re.sub("['’]+", "'", word.text)),
                    (x0 + left, y0 + top, x1 + left, y1 + top),
                )
        return readings

    def _respaced(self, word: Word, picture: Array, size: int) -> list[Word]:
        """Tesseract drops the space after a narrow digit, which the picture still shows."""
        glued = re.fullmatch(r"(\d+)([^\W\d]+\W*)", word.text)
        if not glued or not word.box or glued[2].strip(".,") in self.lexicon.language.ordinal_suffixes:
            return [word]
        left, top, right, bottom = word.box
        gaps = runs(picture[:, left:right].min(axis=0) > 170)
        start, end = max(gaps, key=lambda gap: gap[1] - gap[0], default=(0, 0))
        if end - start < 0.33 * size:
            return [word]
        boxes = (left, top, left + start, bottom), (left + end, top, right, bottom)
        return [Word(text, box, word.confidence) for text, box in zip(glued.groups(), boxes, strict=True)]

    def _is_doubtful(self, words: list[Word], lettering: Lettering) -> bool:
        """Every number is read twice, since a wrong one is still a number."""
        if _confidence(words) < 30 and lettering.clutter > 0.15:
            return False
        return not words or any((w.confidence or 0) < _SURE_FROM or re.search(r"\d", w.text) for w in words)

    def _reconciled(self, first: list[Word], second: list[Word]) -> list[Word]:
        """The better reading of each stretch where the two differ. The other is kept if it is nearly as good."""
        words: list[Word] = []
        blocks = Levenshtein.opcodes([w.text for w in first], [w.text for w in second]).as_matching_blocks()
        i = j = 0
        for block in blocks:
            words += self._better(first[i : block.a], second[j : block.b], len(blocks) == 1)
            i, j = block.a + block.size, block.b + block.size
            for word, again in zip(first[block.a : i], second[block.b : j], strict=True):
                word.confidence = max(word.confidence or 0, again.confidence or 0) + _AGREEMENT * (len(word.text) > 3)
                word.confidence = min(99, word.confidence)
                words.append(word)
        return words

    def _better(self, first: list[Word], second: list[Word], is_whole_line: bool) -> list[Word]:
        if len({re.sub(r"[^\w+-]", "", "".join(word.text for word in words)) for words in (first, second)}) == 1:
            # The raw mode is apt to add a stop or a colon.
            for word in first:
                word.confidence = min(99, (word.confidence or 0) + _AGREEMENT * (len(word.text) > 3))
            return first
        if is_whole_line and not (first and second):
            return first or second
        merits = [self._merit(first) + 5, self._merit(second)]
        best, other = (first, second) if merits[0] >= merits[1] else (second, first)
        if best and abs(merits[0] - merits[1]) < 20:
            texts = ["".join(word.text for word in words) for words in (best, other)]
            if texts[0] != texts[1]:
                weakest = min(best, key=lambda word: (not re.search(r"\d", word.text), word.confidence or 0))
                weakest.other = " ".join(word.text for word in other)
        return best

    def _merit(self, words: list[Word]) -> float:
        if not any(re.search(r"\w", word.text) for word in words):
            return 45 if not words else _confidence(words) - 20
        return _confidence(words) + 30 * (self.share_of_real_words(words) - 0.5)

    def share_of_real_words(self, words: list[Word]) -> float:
        """Numbers, dice and punctuation count as real."""
        parts = [part for word in words for part in re.findall(r"[\w|]+", word.text)]
        is_real = (self.lexicon.is_word(p) or re.fullmatch(r"\d*[dD]?\d+|[A-Z]{2,4}|qu|\d+er?", p) for p in parts)
        return sum(map(bool, is_real)) / len(parts) if parts else 0.6

    def is_text(self, phrase: Phrase) -> bool:
        """As against art, read as letters."""
        lettering, letters = phrase.lettering, sum(map(str.isalnum, phrase.text))
        if not lettering or not phrase.words or phrase.words[0].confidence is None:
            return bool(phrase.words)
        has_word = any(len(w) >= 4 and self.lexicon.is_word(w) for w in re.findall(r"\w+", phrase.text))
        if lettering.is_plain_text:
            return letters >= 3 and (phrase.confidence >= _TEXT_FROM or has_word or len(lettering.marks) > 8)
        if lettering.is_on_bare_ground and letters >= 3:
            return phrase.confidence >= 40
        if letters < 4:
            is_likely = (letters == 3 or self.share_of_real_words(phrase.words) == 1) and letters >= len(
                lettering.marks
            ) / 2
            return letters > 0 and is_likely and phrase.confidence >= 70 and lettering.clutter < 0.06
        return phrase.confidence >= (_TEXT_FROM if has_word else 80)


def _prepared(lettering: Lettering, size: int) -> tuple[Array, float, int, int]:
    """Cropped close, since Tesseract reads stops and dashes into a wide blank margin."""
    picture, left, top = lettering.lifted
    x, y, width, height = cv2.boundingRect((picture < 170).astype(np.uint8))
    margin = max(1, round(lettering.size / 5))
    picture = np.pad(picture[y : y + height, x : x + width], margin, constant_values=255)
    left, top = left + x - margin, top + y - margin
    scale = size / lettering.size
    picture = cv2.resize(
        picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    )
    return picture, scale, left, top


def _confidence(words: list[Word]) -> float:
    total = sum(len(word.text) * (100 if word.confidence is None else word.confidence) for word in words)
    return total / max(1, sum(len(word.text) for word in words))
