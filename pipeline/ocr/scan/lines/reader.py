"""Reads detected lines: by Tesseract, and by PP-OCRv6 too unless the line is beyond doubt."""

import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from itertools import chain, pairwise

import cv2
import numpy as np
from rapidfuzz.distance import Levenshtein

from pipeline.language.lexicon import Lexicon
from pipeline.model.geometry import Array, hex_colour
from pipeline.model.reading import ALONE, Word
from pipeline.ocr.scan.lines import checks, oldstyle, pictograms, pictures, skipped, vote
from pipeline.ocr.scan.lines.brackets import brackets_around, slashes_between
from pipeline.ocr.scan.lines.cutouts import cut_out, inner_figure, is_a_value
from pipeline.ocr.scan.lines.describe import phrases_of
from pipeline.ocr.scan.lines.engines import Detector, Sign, SignReader, Transcript, WordReader
from pipeline.ocr.scan.lines.focus import Line, familiar_words, narrow
from pipeline.ocr.scan.lines.islands import with_islands
from pipeline.ocr.scan.lines.linecut import LineCut
from pipeline.ocr.scan.lines.phrase import AGREED, Cutout, Phrase
from pipeline.ocr.scan.lines.pictures import LinePicture
from pipeline.ocr.scan.lines.sevens import with_sevens
from pipeline.ocr.scan.lines.strip import SPACE, Mark
from pipeline.ocr.scan.lines.weigh import fold_each, is_real, numbers_in

_LEGIBLE, _WELL_READ = 0.5, 0.93
_SURE_VALUE = 0.85
_LARGER = 34
_FEW_LETTERS = 4
# In heights of a capital.
_THIN_SPACE = 0.2
# In pixels of a strip.
_FRINGE = 6
_FIGURE_SCALES, _IN_FIGURES = ((1, 1), (1.5, 1.2)), "0123456789+-/X"
_MOST_PIXELS = 12_000_000


@dataclass(frozen=True)
class Reader:
    detector: Detector
    signs: SignReader
    words: WordReader
    lexicon: Lexicon
    pool: Executor
    # Told each time that a slow part of the work is done.
    step: Callable[[], None] = lambda: None

    def read(self, pages: Iterable[Iterable[LineCut]]) -> list[list[Phrase]]:
        """Each line's phrases. Tesseract is slow to start, so it gets as many lines at once as memory allows.

        A page reads the same whichever pages come with it.
        """
        phrases: list[list[Phrase]] = []
        batch: list[list[LineCut]] = []
        for page in pages:
            batch.append([])
            for cut in page:
                batch[-1].append(cut)
                if _is_full(batch[-1]):
                    phrases, batch = phrases + self._read_batch(batch), [[]]
            if _is_full(chain(*batch)):
                phrases, batch = phrases + self._read_batch(batch), []
        return phrases + self._read_batch(batch)

    def _read_batch(self, pages: list[list[LineCut]]) -> list[list[Phrase]]:
        self.step()
        first = iter(self._by_tesseract(list(self.pool.map(pictures.in_black, (cut.strip for cut in chain(*pages))))))
        self.step()
        lines: list[Line] = []
        familiar: list[set[str]] = []
        for page in pages:
            lines += (own := [Line(cut, [next(first)]) for cut in page])
            familiar += [familiar_words(own)] * len(own)
        looks = self.pool.map(self._read_again, lines, familiar)
        again = [(line, picture) for line, own in zip(lines, looks, strict=True) for picture in own]
        self.step()
        for (line, _), words in zip(again, self._by_tesseract([picture for _, picture in again]), strict=True):
            line.readings.append(words)
        for line in (line for line in lines if len(line.readings) > 1):
            line.words = self._words_of(line)
        self._confirm_numbers(lines)
        for line in lines:
            line.cut.strip.widen()
        return [phrases_of(line, [*line.before, *line.words, *line.after]) for line in lines]

    def _confirm_numbers(self, lines: list[Line]) -> None:
        """Has Tesseract confirm the values that icons bear, and the old-style digits that it took for letters."""
        disputes = [dispute for line in lines for dispute in oldstyle.disputes(line, line.words, self.lexicon)]
        self.confirm(list(chain(*(line.values for line in lines), *(digits for _, digits in disputes))))
        for word, digits in disputes:
            if all(digit.is_sure for digit, _ in digits):
                word.confidence, word.other = AGREED, None

    def _read_again(self, line: Line, familiar: set[str]) -> list[LinePicture]:
        """Has PP-OCRv6 read a line, where that is needed. Returns what Tesseract is to look at once more."""
        if not narrow(line, self.lexicon, familiar):
            return []
        self._transcribe(line)
        line.words = [] if line.icons else self._words_of(line)
        return self._second_looks(line)

    def read_alone(self, picture: Array) -> Transcript:
        """Reads a sign or two, with room added around them: PP-OCRv6 reads them badly in a narrow picture."""
        picture = picture if picture.ndim == 3 else cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB)
        room, ground = len(picture) // 2, np.median(np.concatenate([picture[:, 0], picture[:, -1]]), axis=0)
        return self.signs.read(
            cv2.copyMakeBorder(picture, 0, 0, room, room, cv2.BORDER_CONSTANT, value=ground.tolist())
        )

    def confirm(self, figures: list[tuple[Word, Array]]) -> None:
        """Has Tesseract read each number by itself, three times over and at two sizes. It must find the same."""
        shown = [pictures.set_apart(picture) if "/" in figure.text else picture for figure, picture in figures]
        sizes = [pictures.thrice(cv2.resize(each, None, fx=x, fy=y)) for each in shown for x, y in _FIGURE_SCALES]
        texts = ["".join(word.text for word in words) for words in self.words.read(sizes, only=_IN_FIGURES)]
        for (figure, _), *own in zip(figures, texts[::2], texts[1::2], strict=True):
            # It takes a slash between digits for a 1.
            wanted = figure.text.replace("/", "1")
            if any(text.replace("/", "1").count(wanted) >= 2 and len(text) <= 3 * len(wanted) + 1 for text in own):
                figure.confidence, figure.other = AGREED, None
            else:
                figure.other = next(
                    (third for text in own if (third := text[: len(text) // 3]).isdecimal() and third != figure.text),
                    "",
                )

    def looks_like_text(self, cut: LineCut, letters: int) -> bool:
        transcript = self.signs.read(pictures.in_colour(cut.strip).pixels)
        return transcript.confidence > _SURE_VALUE and re.search(rf"\w{{{letters}}}|\d", transcript.text) is not None

    def _by_tesseract(self, lines: list[LinePicture]) -> list[list[Word]]:
        readings = self.words.read([line.pixels for line in lines])
        for line, words in zip(lines, readings, strict=True):
            for word in words:
                assert word.box
                left, right = (round(line.left + x / line.scale) for x in word.box[::2])
                word.text, word.box = vote.plain(word.text), (left, 0, right, 0)
        return readings

    def _transcribe(self, line: Line) -> None:
        strip = line.cut.strip
        line.transcript, count = self._first_transcript(line)
        if strip.is_clear:
            line.skipped = self._skipped(line)
            signs = skipped.with_digits_on_their_ink(line.transcript.signs, strip)
            signs = sorted([*signs, *line.skipped], key=lambda sign: sign.x)
            icons = self._icons(line, signs) if line.cut.known_icons is None else line.cut.known_icons
            # Once an icon is erased, the readers lose or misplace its brackets.
            brackets = brackets_around(icons, signs, strip) + slashes_between(icons, signs, strip)
            line.icons = [*icons, *(mark for mark, _ in brackets)]
            line.cutouts = [*(self._cutout(line, icon) for icon in icons), *(text for _, text in brackets)]
        if line.icons:
            line.first_signs = line.transcript.signs
            line.transcript = self._by_signs(pictures.in_colour(strip, line.icons, count))
            # With the icons erased, the digits that it passes over may be different ones.
            line.skipped = self._skipped(line)
            line.readings = [[word for word in line.readings[0] if not _is_on_an_icon(word, line)]]

    def _first_transcript(self, line: Line) -> tuple[Transcript, int]:
        """Blurred letters run together, so a line that reads badly is drawn out to Tesseract's count, and read again.

        Returns that count too, if it gave the better reading.
        """
        strip, count = line.cut.strip, sum(len(word.text) + 1 for word in line.readings[0])
        first = self._by_signs(picture := pictures.in_colour(strip))
        if first.confidence < _WELL_READ and (wider := pictures.in_colour(strip, count=count)).scale > picture.scale:
            return max((first, 0), (self._by_signs(wider), count), key=lambda each: each[0].confidence)
        return first, 0

    def _icons(self, line: Line, signs: list[Sign]) -> list[Mark]:
        vouched = checks.vouched(signs, line.readings[0], self.lexicon) | set(line.skipped)
        icons = pictograms.find_icons(line.cut.strip, line.cut.blots, signs, vouched.__contains__)
        icons = with_islands(icons, line.cut.strip, signs, vouched)
        return [icon for icon in icons if not checks.is_a_letter(icon, line, self.lexicon)]

    def _skipped(self, line: Line) -> list[Sign]:
        assert line.transcript
        # A real word that Tesseract alone has read may account for the ink.
        theirs = [w for w in line.readings[0] if is_real(w.text, self.lexicon) and w.text not in line.transcript.text]
        signs = skipped.with_digits_on_their_ink(line.transcript.signs, line.cut.strip)
        found = skipped.skipped_digits(line.cut.strip, signs, theirs, self.read_alone)
        found += skipped.skipped_initials(line.cut.strip, line.transcript.signs)
        return [sign for sign in found if not any(icon.box[0] <= sign.x <= icon.box[2] for icon in line.icons)]

    def _by_signs(self, picture: LinePicture) -> Transcript:
        transcript = self.signs.read(picture.pixels)
        return replace(transcript, xs=transcript.xs / picture.scale + picture.left)

    def _cutout(self, line: Line, icon: Mark) -> Cutout:
        strip = line.cut.strip
        if (figure := inner_figure(strip, icon)) is not None:
            looks = pictures.of_figure(figure), pictures.of_small_figure(strip.pixels[icon.area], figure)
            readings = list(map(self.read_alone, looks))
            best = max((0, 1), key=lambda look: readings[look].confidence)
            if is_a_value(readings[best], readings[1 - best], figure):
                value = Word(readings[best].text, None, ALONE, "")
                line.values.append((value, looks[0 if readings[0].text == value.text else 1]))
                ink = hex_colour(np.median(strip.pixels[icon.area][figure], axis=0))
                return Cutout(
                    strip.placed(icon.box), cut_out(strip, icon, figure), value, ink, cut_out(strip, icon, None)
                )
        return Cutout(strip.placed(icon.box), cut_out(strip, icon, None))

    def _second_looks(self, line: Line) -> list[LinePicture]:
        """Other pictures for Tesseract, where it has not borne out the numbers, or was misled by icons."""
        assert line.transcript
        strip, text = line.cut.strip, line.transcript.text
        if line.transcript.confidence < _LEGIBLE and not line.icons:
            return []
        looks = [pictures.in_black(strip, line.icons)] if line.icons else []
        doubted = [word for word in line.words if word.other is not None]
        # A 1 that is drawn as an I will never be read otherwise.
        numbers = [
            word for word in doubted if re.search(r"\d", f"{word.text}{word.other}") and word.text.strip(".,") != "1"
        ]
        if line.icons or numbers:
            looks += [pictures.in_black(strip, line.icons, _LARGER), pictures.in_grey(strip, line.icons)]
        if not strip.is_clear and re.search(r"\d", text) and doubted:
            looks += pictures.by_extremes(strip)
        return looks

    def _words_of(self, line: Line) -> list[Word]:
        if not line.transcript:
            return []
        strip = line.cut.strip
        signs = skipped.with_first_digits([*line.transcript.signs, *line.skipped], line)
        signs = vote.with_superscripts(signs, strip)
        signs = _with_spaces([sign for sign in signs if not _is_left_by_an_icon(sign, line)], line)
        text = "".join(sign.text for sign in signs)

        def distance(words: list[Word]) -> tuple[bool, int]:
            theirs = " ".join(word.text for word in words)
            return numbers_in(theirs) != numbers_in(text), Levenshtein.distance(fold_each(theirs), fold_each(text))

        theirs = min(line.readings, key=distance)
        marks = line.letters
        # In a line of icons alone, a letter is only the trace of one that was erased.
        is_a_ghost = line.icons and not marks and any(map(str.isalpha, text))
        # Lettering in the art may read as a word once a part of it is erased.
        first = [sign.chance for sign in line.first_signs if sign.text.isalnum()]
        is_a_ghost = is_a_ghost or (len(first) > _FEW_LETTERS and sum(first) < _LEGIBLE * len(first))
        if not text or line.transcript.confidence < _LEGIBLE or is_a_ghost:
            return _lone_signs(line, theirs) if strip.is_clear else []
        words = vote.voted(line.transcript, signs, theirs, [mark.x for mark in marks], self.lexicon)
        words = skipped.with_lost_digits(words, line)
        vote.doubt_unread_ink(words, marks, strip)
        oldstyle.with_small_ones(words, marks, strip)
        words = oldstyle.with_ones_before_icons(words, line)
        oldstyle.with_lookalikes(words, marks, strip, self.lexicon)
        vote.with_dice(words, line.readings)
        vote.with_lone_ones(words, self.lexicon)
        with_sevens(words, marks)
        return words


def _is_full(cuts: Iterable[LineCut]) -> bool:
    return sum(cut.strip.labels.size for cut in cuts) > _MOST_PIXELS


def _lone_signs(line: Line, theirs: list[Word]) -> list[Word]:
    """Reads signs that stand alone, which PP-OCRv6 cannot: by Tesseract, or a plus beside an icon by its shape."""
    if theirs and all(re.fullmatch(r"[-+=.:—]+", w.text) and (w.confidence or 0) > 100 * _LEGIBLE for w in theirs):
        return theirs
    strip = line.cut.strip
    marks = (mark for mark in strip.marks if line.icons and not pictures.is_under(mark, line.icons))
    return [Word("+", mark.box, ALONE) for mark in marks if skipped.is_a_plus(mark, strip.size)]


def _is_on_an_icon(word: Word, line: Line) -> bool:
    return any(word.box and word.box[0] < icon.x < word.box[2] for icon in line.icons)


def _is_left_by_an_icon(sign: Sign, line: Line) -> bool:
    """Whether a stop is only what remains of an erased icon. The reader may place it well before the icon."""
    strip = line.cut.strip
    if sign.text not in ".,'-":
        return False
    dots = (mark for mark in strip.marks if max(mark.width, mark.height) < SPACE * strip.size)
    is_inked = any(abs(dot.x - sign.x) < 2 * _FRINGE for dot in dots)
    reach = _FRINGE if is_inked else strip.size
    return any(icon.box[0] - reach < sign.x < icon.box[2] for icon in line.icons)


def _lost_spaces(signs: list[Sign], line: Line) -> Iterator[Sign]:
    """The blanks that part a word from a number or a stop, or that were read as spaces until the icons were erased."""
    strip = line.cut.strip
    blanks = [(start, end) for start, end in strip.blanks() if end - start > _THIN_SPACE * strip.size]
    for first, one, other in zip(signs, signs[1:], signs[2:], strict=False) if strip.is_clear else ():
        needs_a_space = re.fullmatch(r"[a-zà-ÿ]{2}[\d+]|.[,:;][a-zà-ÿ]", first.text + one.text + other.text)
        was_read = any(s.text == " " and s.chance > _SURE_VALUE and one.x < s.x < other.x for s in line.first_signs)
        is_blank = any(one.x < end and start < other.x for start, end in blanks)
        is_by_a_dot = re.fullmatch(r"\w\w•|[\w ]•\w", first.text + one.text + other.text)
        if is_by_a_dot or (is_blank and (needs_a_space or (was_read and (one.text + other.text).isalnum()))):
            yield Sign(" ", (one.x + other.x) / 2, 1)


def _with_spaces(signs: list[Sign], line: Line) -> list[Sign]:
    """One space where each icon was, and none at the ends."""
    icons = line.icons
    gaps = [*(Sign(" ", icon.x, 1) for icon in icons), *_lost_spaces(signs, line)]
    # And one after the stop that follows it.
    following = (next((s for s in signs if s.x > icon.x and s.text != " "), None) for icon in icons)
    gaps += [Sign(" ", sign.x + 1, 1) for sign in following if sign and sign.text in ".,:"]
    ordered = [Sign(" ", -1, 1), *sorted([*signs, *gaps], key=lambda sign: sign.x)]
    kept = [sign for before, sign in pairwise(ordered) if sign.text != before.text or sign.text not in " °"]
    return kept[:-1] if kept and kept[-1].text == " " else kept
