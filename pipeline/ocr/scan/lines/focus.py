"""Spares PP-OCRv6 the words that Tesseract has read beyond doubt, which on a plain scan are most."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from pipeline.language.lexicon import Lexicon
from pipeline.model.reading import Word
from pipeline.ocr.scan.geometry import Array
from pipeline.ocr.scan.lines import pictograms
from pipeline.ocr.scan.lines.engines import Sign, Transcript
from pipeline.ocr.scan.lines.phrase import Cutout
from pipeline.ocr.scan.lines.spans import Span
from pipeline.ocr.scan.lines.strip import SPACE, Mark
from pipeline.ocr.scan.lines.weigh import is_real

# One reading is enough for real words that Tesseract is this sure of, on a ground this even.
_SURE, _BARE = 88, 0.08
_SURE_OF_A_LONG_WORD, _LONG_WORD = 75, 6
_SURE_OF_AN_ELISION = 45
_FEWEST_PLAIN_WORDS = 3
_PLAIN_WORD = re.compile(r"\(?[^\W\d_]+(?:['-][^\W\d_]+)*[.,:;)-]*|[:;!?]")


@dataclass
class Line:
    """A line while it is read."""

    span: Span
    # Tesseract's readings, the first of the line as it is.
    readings: list[list[Word]]
    # The words at either end that Tesseract has read beyond doubt.
    before: list[Word] = field(default_factory=list)
    after: list[Word] = field(default_factory=list)
    transcript: Transcript | None = None
    skipped: list[Sign] = field(default_factory=list)
    icons: list[Mark] = field(default_factory=list)
    cutouts: list[Cutout] = field(default_factory=list)
    # Those that its icons bear, each with a picture for Tesseract to confirm.
    values: list[tuple[Word, Array]] = field(default_factory=list)


def narrow(line: Line, lexicon: Lexicon) -> bool:
    """On bare ground, leaves only the words in doubt to be read again. Returns whether there are any."""
    strip, words = line.span.strip, line.readings[0]
    if len(words) < _FEWEST_PLAIN_WORDS or strip.noise > _BARE or pictograms.odd_marks(strip):
        return True
    blanks = strip.blanks()
    cuts = [
        strip.left,
        *(_widest_blank(blanks, one, other, strip.size) for one, other in pairwise(words)),
        strip.right,
    ]
    # A space that parts no two words means that Tesseract has lost one, or misplaced them.
    if any(end - start > SPACE * 1.3 * strip.size and (start + end) // 2 not in cuts for start, end in blanks):
        return True
    xs = [mark.x for mark in strip.marks]
    doubtful = []
    for index, (word, (left, right)) in enumerate(zip(words, pairwise(cuts), strict=True)):
        # A word that a line's end has broken is half a word.
        is_whole = not (index == 0 and word.text[0].islower()) and not word.text.endswith("-")
        # Tesseract is never sure of an elision. After one, it may take an I for an i.
        least = _SURE_OF_A_LONG_WORD if is_whole and len(word.text) >= _LONG_WORD else _SURE
        least = _SURE_OF_AN_ELISION if re.search(r"\w'[^iIl]", word.text) else least
        is_plain = _PLAIN_WORD.fullmatch(word.text) and (word.confidence or 0) >= least
        # More marks than characters means that something was passed over.
        is_all_read = sum(left <= x < right for x in xs) <= len(word.text) < 2 * sum(left <= x < right for x in xs) + 2
        is_tinted = any(left < blot.x < right and 0 < len(word.text.strip(":;")) < 4 for blot in line.span.blots)
        if not (is_plain and is_all_read and not is_tinted and (not is_whole or is_real(word.text, lexicon))):
            doubtful.append(index)
    if not doubtful:
        line.before = words
        return False
    # A neighbour on each side gives the reader its bearings.
    first, last = max(0, doubtful[0] - 1), min(len(words), doubtful[-1] + 2)
    if cuts[last] - cuts[first] > strip.size:
        line.before, line.readings, line.after = words[:first], [words[first:last]], words[last:]
        strip.left, strip.right = cuts[first], cuts[last]
    return True


def _widest_blank(blanks: list[tuple[int, int]], one: Word, other: Word, size: float) -> int:
    """Between two words. Tesseract's boxes may be out by a letter, so a wide blank nearby is worth more."""
    assert one.box and other.box
    x = (one.box[2] + other.box[0]) // 2
    start, end = max(
        blanks, key=lambda b: min(b[1] - b[0], size / 2) - 0.3 * max(0, b[0] - x, x - b[1]), default=(x, x)
    )
    return (start + end) // 2
