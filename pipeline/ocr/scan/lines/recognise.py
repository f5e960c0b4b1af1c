"""Reads letterings: from the PDF's text where it covers them, and else by OCR, twice where in doubt."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from pipeline.language.lexicon import Lexicon
from pipeline.model.reading import Box, Word
from pipeline.ocr.scan.geometry import Array, runs
from pipeline.ocr.scan.layout.icons import with_icons
from pipeline.ocr.scan.lines.glyphs import check_shapes
from pipeline.ocr.scan.lines.lettering import Lettering
from pipeline.ocr.scan.lines.linepicture import INK_BELOW, LinePicture, columns_of, line_picture, repeated
from pipeline.ocr.scan.lines.tesseract import LINE, RAW_LINE, Tesseract
from pipeline.text.markup import escape

# The height of capitals, in pixels, for the first reading and for the second.
_SIZES = (24, 28)
_SURE_FROM = 85
_TEXT_FROM = 55
# What a word's confidence gains when both readings give it.
_AGREEMENT = 25
# A number by itself, such as a cost or a pair of statistics.
FIGURE = re.compile(r"[+-]?\d{1,3}(?:/[+-]?\d{1,3})?\+?")
_MOST_MARKS_IN_A_FIGURE = 5
# From this many marks, a line is first read raw, which is quicker; short ones need Tesseract to find their baseline.
_LONG_LINE = 25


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
        are_long = [len(each.marks) >= _LONG_LINE and each.clutter < 0.1 for each in letterings]
        pictures = [
            line_picture(each, _SIZES[0], is_brisk=long) for each, long in zip(letterings, are_long, strict=True)
        ]
        lines = self._pass(pictures, _SIZES[0], [RAW_LINE if is_long else LINE for is_long in are_long])
        glimpses = self._glimpses(letterings, lines)
        pictures = [line_picture(letterings[index], _SIZES[1]) for index in glimpses]
        second = self._pass(pictures, _SIZES[1], [LINE if are_long[index] else RAW_LINE for index in glimpses])
        votes = {}
        for (index, glimpse), words in zip(glimpses.items(), second, strict=True):
            if len(letterings[index].marks) <= _MOST_MARKS_IN_A_FIGURE and letterings[index].clutter < 0.15:
                votes[index] = ["".join(word.text for word in reading) for reading in (lines[index], words)]
            lines[index] = self._reconciled(lines[index], words, glimpse)
        self._vote_on_figures(letterings, lines, votes)
        for index, each in enumerate(letterings):
            # A dash by itself, blown up to the size of a letter, is read as anything.
            if each.height < 7 and each.box[2] - each.box[0] > 1.4 * each.height:
                lines[index] = [Word("-", each.box, 90)]
            check_shapes(each, lines[index])
        return [
            Phrase(with_icons(each, w), each.box, each.size, each) for w, each in zip(lines, letterings, strict=True)
        ]

    def _vote_on_figures(
        self, letterings: list[Lettering], lines: list[list[Word]], votes: dict[int, list[str]]
    ) -> None:
        """No dictionary can check a number by itself, so it is read thrice more, and the votes are counted."""
        short = [i for i, texts in votes.items() if not all(re.search(r"[^\W\d]{3}", text) for text in texts)]
        short = [index for index in short if len(lines[index]) <= 1 or "/" in "".join(votes[index])]
        pictures = [repeated(line_picture(letterings[index], _SIZES[0]).pixels, 3) for index in short]
        for index, words in zip(short, self.tesseract.read(pictures, LINE), strict=True):
            texts = [text.strip(".,:;'‘’()[]") for text in (*votes[index], *_thirds(words))]
            ranked = Counter(filter(FIGURE.fullmatch, texts)).most_common()
            if not ranked or ranked[0][1] < 2 or len(ranked[0][0]) < len(letterings[index].marks) - 1:
                continue
            (figure, count), rival = ranked[0], ranked[1][0] if len(ranked) > 1 else None
            was_read = figure == "".join(word.text for word in lines[index]).strip(".,:;()")
            if count >= 3 or was_read:
                is_sure = count >= (4 if rival else 3) and len(figure) == len(letterings[index].marks)
                confidence = 92 if is_sure else min(_confidence(lines[index]), 80) if was_read and not rival else 60
                text = "".join(word.text for word in lines[index]) if was_read else figure
                lines[index] = [Word(text, letterings[index].box, round(confidence), None if is_sure else rival)]

    def _glimpses(self, letterings: list[Lettering], first: list[list[Word]]) -> dict[int, str]:
        """Reads the doubtful stretches again, which is quicker than their lines and mostly settles them.

        Gives the lines that are still in doubt, each with what was glimpsed of it.
        """
        spans = [(i, span) for i, words in enumerate(first) for span in _doubtful_spans(words, letterings[i])]
        unsettled = {i: "" for i, span in spans if span.stop - span.start >= 0.7 * len(first[i])}
        spans = [(index, span) for index, span in spans if index not in unsettled]
        parts = [line_picture(letterings[i], _SIZES[1], columns_of(letterings[i], first[i], span)) for i, span in spans]
        again = self._pass(parts, _SIZES[1], [RAW_LINE] * len(parts))
        for (index, span), words in zip(spans, again, strict=True):
            if _gist(first[index][span]) != _gist(words) or _is_shaky(first[index][span], words):
                unsettled[index] = unsettled.get(index, "") + _gist(words)
        for (index, span), words in zip(spans, again, strict=True):
            if index not in unsettled:
                first[index][span] = self._reconciled(first[index][span], words, "")
        return unsettled

    def _pass(self, pictures: list[LinePicture], size: int, modes: list[str]) -> list[list[Word]]:
        by_mode = {
            mode: iter(self.tesseract.read([p.pixels for p, m in zip(pictures, modes, strict=True) if m == mode], mode))
            for mode in sorted(set(modes))
        }
        readings = [next(by_mode[mode]) for mode in modes]
        for words, picture in zip(readings, pictures, strict=True):
            words[:] = [part for word in words for part in self._respaced(word, picture.pixels, size)]
            for word in words:
                word.text = escape(re.sub("['’]+", "'", word.text))
                word.box = word.box and picture.placed(word.box)
        return readings

    def _respaced(self, word: Word, picture: Array, size: int) -> list[Word]:
        """Tesseract drops the space beside a narrow digit, which the picture still shows."""
        glued = re.fullmatch(r"(\d+)([^\W\d]+\W*)", word.text) or re.fullmatch(
            r"([^\W\d][a-zé]+)([\d\]]+\W*)", word.text
        )
        if not glued or not word.box or glued[2].strip(".,") in self.lexicon.language.ordinal_suffixes:
            return [word]
        left, top, right, bottom = word.box
        gaps = runs(picture[:, left:right].min(axis=0) > INK_BELOW)
        start, end = max(gaps, key=lambda gap: gap[1] - gap[0], default=(0, 0))
        if end - start < (0.33 if glued[1].isdecimal() else 0.2) * size:
            return [word]
        boxes = (left, top, left + start, bottom), (left + end, top, right, bottom)
        return [Word(text, box, word.confidence) for text, box in zip(glued.groups(), boxes, strict=True)]

    def _reconciled(self, first: list[Word], second: list[Word], glimpse: str) -> list[Word]:
        """The better reading of each stretch where the two differ. The other is kept if it is nearly as good."""
        words: list[Word] = []
        blocks = Levenshtein.opcodes([w.text for w in first], [w.text for w in second]).as_matching_blocks()
        i = j = 0
        for block in blocks:
            words += self._better(first[i : block.a], second[j : block.b], len(blocks) == 1, glimpse)
            i, j = block.a + block.size, block.b + block.size
            for word, again in zip(first[block.a : i], second[block.b : j], strict=True):
                word.confidence = max(word.confidence or 0, again.confidence or 0) + _AGREEMENT * (len(word.text) > 3)
                word.confidence = min(99, word.confidence)
                words.append(word)
        return words

    def _better(self, first: list[Word], second: list[Word], is_whole_line: bool, glimpse: str) -> list[Word]:
        if _gist(first) == _gist(second):
            # The raw mode is apt to add a stop or a colon.
            for word in first:
                word.confidence = min(99, (word.confidence or 0) + _AGREEMENT * (len(word.text) > 3))
            return first
        if is_whole_line and not (first and second):
            return first or second
        merits = [self._merit(first) + 5, self._merit(second)]
        votes = [len(gist) > 1 and gist in glimpse for gist in (_gist(first), _gist(second))]
        best, other = (first, second) if merits[0] + 10 * votes[0] >= merits[1] + 10 * votes[1] else (second, first)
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
        if FIGURE.fullmatch(phrase.text) and lettering.is_on_bare_ground and len(phrase.text) > 1:
            return phrase.confidence >= 50
        has_word = any(len(w) >= 4 and self.lexicon.is_word(w) for w in re.findall(r"\w+", phrase.text))
        if lettering.is_plain_text:
            return letters >= 3 and (phrase.confidence >= _TEXT_FROM or has_word or len(lettering.marks) > 8)
        if letters > 2 * len(lettering.marks):
            return phrase.confidence >= 80
        if lettering.is_on_bare_ground and letters >= 3:
            return phrase.confidence >= 40
        if letters < 4:
            is_likely = (letters == 3 or self.share_of_real_words(phrase.words) == 1) and letters >= len(
                lettering.marks
            ) / 2
            return letters > 0 and is_likely and phrase.confidence >= 70 and lettering.clutter < 0.06
        return phrase.confidence >= (_TEXT_FROM if has_word else 80)


def _thirds(words: list[Word]) -> list[str]:
    """Three readings of one picture, which Tesseract may have run together."""
    text = "".join(word.text for word in words)
    if len(words) == 3 or not text or len(text) % 3:
        return [word.text for word in words] if len(words) == 3 else []
    return [text[start : start + len(text) // 3] for start in range(0, len(text), len(text) // 3)]


def _gist(words: list[Word]) -> str:
    return re.sub(r"[^\w+-]", "", "".join(word.text for word in words))


def _is_shaky(*readings: list[Word]) -> bool:
    return any(re.search(r"[|$]", word.text) for word in readings[0]) or all(
        min((word.confidence or 0 for word in words), default=0) < _TEXT_FROM for words in readings
    )


def _doubtful_spans(words: list[Word], lettering: Lettering) -> list[slice]:
    """Unsure words and all numbers, since a wrong one is still a number, each with its neighbours."""
    if _confidence(words) < 30 and lettering.clutter > 0.15:
        return []
    is_doubtful = np.array([(w.confidence or 0) < _SURE_FROM or bool(re.search(r"[\d|$]", w.text)) for w in words])
    if len(words) < 4:
        return [slice(0, len(words))] if is_doubtful.any() or not words else []
    return [slice(*run) for run in runs(np.convolve(is_doubtful, [1, 1, 1], "same") > 0)]


def _confidence(words: list[Word]) -> float:
    total = sum(len(word.text) * (100 if word.confidence is None else word.confidence) for word in words)
    return total / max(1, sum(len(word.text) for word in words))
