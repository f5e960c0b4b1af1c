"""Spares PP-OCRv6 the words that Tesseract has read beyond doubt, which on a plain scan are most."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from pipeline.language.lexicon import Lexicon
from pipeline.model.geometry import Array
from pipeline.model.reading import Word
from pipeline.ocr.scan.lines import pictograms
from pipeline.ocr.scan.lines.engines import Sign, Transcript
from pipeline.ocr.scan.lines.islands import islands_between
from pipeline.ocr.scan.lines.linecut import LineCut
from pipeline.ocr.scan.lines.phrase import Cutout
from pipeline.ocr.scan.lines.pictures import is_under
from pipeline.ocr.scan.lines.strip import LETTER, SPACE, Mark, Strip
from pipeline.ocr.scan.lines.weigh import is_real

# One reading is enough for real words that Tesseract is this sure of, on a ground this even.
_SURE, _BARE = 88, 0.08
# In heights of a capital: a comma hangs this far below the line.
_TAIL = 0.1
_PLAIN_SPACE = 1.3 * SPACE
# What an icon is read as has no more letters than this.
_ICON_LETTERS = 3
_SURE_OF_AN_ELISION, _SURE_OF_A_FAMILIAR_WORD = 45, 70
_FEWEST_PLAIN_WORDS = 3
# A title may be in a face that misleads one reader. So may capitals of fewer pixels than this.
_TITLE_WORDS, _SMALLEST_PLAIN_TYPE = 4, 12
# The pixels of width that a blank loses for each pixel that it lies from where Tesseract parts two words.
_DISTANCE_COST = 0.3
_PLAIN_WORD = re.compile(r"\(?[^\W\d_]+(?:['-][^\W\d_]+)*[.,:;)-]*|[:;!?]")


@dataclass
class Line:
    """A line while it is read."""

    cut: LineCut
    # Tesseract's readings, the first of the line as it is.
    readings: list[list[Word]]
    # The words at either end that Tesseract has read beyond doubt.
    before: list[Word] = field(default_factory=list)
    after: list[Word] = field(default_factory=list)
    transcript: Transcript | None = None
    # What PP-OCRv6 read before the icons were erased.
    first_signs: list[Sign] = field(default_factory=list)
    skipped: list[Sign] = field(default_factory=list)
    # What is kept from the readers: its icons, and the brackets around them.
    icons: list[Mark] = field(default_factory=list)
    # For each of those, its picture or its character.
    cutouts: list[Cutout | str] = field(default_factory=list)
    # The values that its icons bear, each with a picture for Tesseract to confirm.
    values: list[tuple[Word, Array]] = field(default_factory=list)
    # What the readers' vote gives, between `before` and `after`.
    words: list[Word] = field(default_factory=list)

    @property
    def letters(self) -> list[Mark]:
        """Its marks of a letter's height that are no icon. There are none where the ink cannot be trusted."""
        strip = self.cut.strip
        tall = (mark for mark in strip.marks if mark.height > LETTER * strip.size)
        return [mark for mark in tall if not is_under(mark, self.icons)] if strip.is_clear else []


def familiar_words(lines: list[Line]) -> set[str]:
    """The words that Tesseract was sure of somewhere in these lines."""
    return {_bare(word) for line in lines for word in line.readings[0] if (word.confidence or 0) >= _SURE}


def _bare(word: Word) -> str:
    return word.text.strip("(.,:;)")


def narrow(line: Line, lexicon: Lexicon, familiar: set[str]) -> bool:
    """On bare ground, leaves only the words in doubt to be read again. Returns whether there are any."""
    strip, words = line.cut.strip, line.readings[0]
    if line.cut.known_icons or len(words) < _FEWEST_PLAIN_WORDS or strip.noise > _BARE or pictograms.odd_marks(strip):
        return True
    may_be_a_title = len(words) <= _TITLE_WORDS and words[0].text[0].isupper() and words[-1].text[-1].isalpha()
    if may_be_a_title or strip.size / strip.scale < _SMALLEST_PLAIN_TYPE:
        return True
    if not (borders := _borders(strip, words)):
        return True
    # Tesseract's own boxes may be out by a word.
    for word, (left, right) in zip(words, pairwise(borders), strict=True):
        if own := [mark for mark in strip.marks if left <= mark.x < right]:
            word.box = own[0].box[0], 0, own[-1].box[2], 0
    doubtful = [
        index
        for index, (left, right) in enumerate(pairwise(borders))
        if not _is_beyond_doubt(words, index, line.cut, (left, right), lexicon, familiar)
    ]
    if not doubtful:
        line.before = words
        return False
    # A neighbour on each side gives the reader its bearings.
    first, last = max(0, doubtful[0] - 1), min(len(words), doubtful[-1] + 2)
    if borders[last] - borders[first] > strip.size:
        line.before, line.readings, line.after = words[:first], [words[first:last]], words[last:]
        strip.left, strip.right = borders[first], borders[last]
    return True


def _borders(strip: Strip, words: list[Word]) -> list[int]:
    """Where each word starts and ends. Empty if a space falls inside a word: Tesseract has lost or misplaced one."""
    blanks = strip.blanks()
    spaces = [(start + end) // 2 for start, end in blanks if end - start > _PLAIN_SPACE * strip.size]
    if len(spaces) == len(words) - 1:
        return [strip.left, *spaces, strip.right]
    between = [_widest_blank(blanks, one, other, strip.size) for one, other in pairwise(words)]
    return [strip.left, *between, strip.right] if set(spaces) <= set(between) else []


def _is_beyond_doubt(
    words: list[Word], index: int, cut: LineCut, ends: tuple[int, int], lexicon: Lexicon, familiar: set[str]
) -> bool:
    strip, word, text = cut.strip, words[index], words[index].text
    # Tesseract is never sure of an elision. After one, it may take an I for an i.
    least = _SURE_OF_AN_ELISION if re.search(r"\w'[^iIl]", text) else _SURE
    if _bare(word) in familiar and len(_bare(word)) > _ICON_LETTERS:
        least = min(least, _SURE_OF_A_FAMILIAR_WORD)
    marks = [mark for mark in strip.marks if ends[0] <= mark.x < ends[1]]
    # More marks than characters means that something was passed over.
    if (
        not _PLAIN_WORD.fullmatch(text)
        or text.lower().strip(".,") in ("i", "ii")
        or (word.confidence or 0) < least
        or not len(marks) <= len(text) < 2 * len(marks) + 2
    ):
        return False
    # A full stop may be tucked under a line's last r.
    if _may_hide_an_icon(ends, strip) or (index == len(words) - 1 and text.endswith("r")):
        return False
    # Before a small letter it can only be a comma.
    runs_on = text[-1] == "," and index + 1 < len(words) and words[index + 1].text[0].islower()
    has_a_tail = bool(marks) and marks[-1].box[3] > strip.baseline + _TAIL * strip.size
    if marks and text[-1] in ".," and not runs_on and has_a_tail != (text[-1] == ","):
        return False
    may_be_an_icon = 0 < len(text.strip(":;")) <= _ICON_LETTERS and any(
        ends[0] < blot.x < ends[1] for blot in cut.blots
    )
    # A word that is broken across two lines cannot be looked up.
    is_half = (not index and text[0].islower()) or text.endswith("-")
    return not may_be_an_icon and (is_half or is_real(text, lexicon))


def _may_hide_an_icon(ends: tuple[int, int], strip: Strip) -> bool:
    """Whether a blank in a word or after it holds a drawing, too faint for Tesseract to be shown."""
    blanks = (blank for blank in strip.blanks() if ends[0] < blank[0] <= ends[1])
    return any(True for blank in blanks for _ in islands_between(strip, *blank))


def _widest_blank(blanks: list[tuple[int, int]], one: Word, other: Word, size: float) -> int:
    """The blank that best parts two words. Tesseract's boxes may be out by a letter, so a wide one nearby wins."""
    assert one.box and other.box
    x = (one.box[2] + other.box[0]) // 2
    start, end = max(
        blanks, key=lambda b: min(b[1] - b[0], size / 2) - _DISTANCE_COST * max(0, b[0] - x, x - b[1]), default=(x, x)
    )
    return (start + end) // 2
