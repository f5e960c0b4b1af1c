"""How much each line of one card looks like its title."""

import re
import statistics
from dataclasses import dataclass
from itertools import pairwise

from pipeline.ocr.lines import is_in_capitals, may_be_small_capitals, opens_with_label
from pipeline.ocr.scan.layout.face import Face
from pipeline.ocr.scan.layout.flow import pitch
from pipeline.ocr.scan.layout.titlelines import DISPLAY, is_a_blot
from pipeline.ocr.scan.lines.phrase import GARBLED, UNREADABLE, Phrase
from pipeline.text.normalise import slug

# Merits: of being twice as large as the rules, which counts up to a point; and of each line above it, likewise.
_TWICE_AS_LARGE, _LARGE_ENOUGH = 4, 0.7
_LINE_ABOVE, _MOST_ABOVE = -0.5, 5
# In heights of a capital: from one line of a sentence to the next.
_SENTENCE_PITCH = 2.3
_CODE = re.compile(r"[A-WYZ]-?\d")
# Merits of a line's other cues, for a title and against.
_BOLD, _IN_CAPITALS, _SET_APART, _SHORT_FIRST_LINE = 1.0, 1.0, 0.8, 0.7
_A_SENTENCE, _IN_LOWER_CASE, _PART_OF_THE_RULES, _A_BLOT = -1.2, -1.5, -3.0, -3.0
# As multiples of the rules' own: a bold weight, the blank that sets a line apart, and type that is no small print.
_BOLDER, _BLANK_BELOW, _FULL_SIZE = 1.2, 1.2, 0.75
# Likewise, the height of its box: in small capitals, and in a script whose small letters are very small.
_SMALL_CAPITALS, _WITH_TAILS = 0.65, 1.3
# A short line is under this share of the longest; a sentence's lines differ in size by less than this one.
_SHORT, _SENTENCE_SIZES = 0.9, 0.3
# A line of more words is no name.
_MOST_WORDS = 6


@dataclass(eq=False)
class Candidate:
    merit: float
    line: Phrase
    # Whether it reads as a part of the rules.
    is_prose: bool


def candidates_of(face: Face, size: float, recurring: set[str]) -> list[Candidate]:
    """`size` is that of its running text, and `recurring` are the texts that several cards have."""
    worded = (p for p in face.rest if sum(map(str.isalpha, p.text)) > 1 or _CODE.match(p.text))
    phrases = [p for p in worded if p.is_legible or (p.is_on_calm_ground and p.confidence > GARBLED)]
    weight = statistics.median([p.weight for p in phrases[1:] or phrases] or [1])
    widest = max((p.box[2] - p.box[0] for p in phrases), default=0)
    own = [phrase for phrase in phrases if slug(phrase.text) not in recurring]
    merits = []
    for phrase in phrases:
        text = phrase.text
        above = _lines_above(phrase, own, size)
        below = [other for other in phrases if pitch(phrase, other) > size]
        is_sentence = text.endswith(".") or (
            (text.endswith(",") or opens_with_label(text)) and not is_in_capitals(text)
        )
        is_short = phrase.box[2] - phrase.box[0] < _SHORT * widest
        cues = [
            (_BOLD, phrase.weight > _BOLDER * weight or all(word.bold for word in phrase.words)),
            (_IN_CAPITALS, is_in_capitals(text)),
            (_SET_APART, not below or below[0].box[1] - phrase.box[3] > _BLANK_BELOW * size),
            (_SHORT_FIRST_LINE, not above and is_short and bool(below) and not below[0].text[0].islower()),
            (_A_BLOT, any(is_a_blot(phrase, other) for other in phrases if other.size > DISPLAY * size)),
            (
                _PART_OF_THE_RULES,
                text[0] in "+-" or (text[0] == "•" and not text.isupper()) or UNREADABLE in text[1:-1],
            ),
        ]
        prose = [
            (_A_SENTENCE, is_sentence),
            (_PART_OF_THE_RULES, _opens_a_sentence(phrase, below)),
            (_IN_LOWER_CASE, text[0].islower() and not text[1].isupper()),
            (_PART_OF_THE_RULES, text.endswith(":") and bool(below)),
        ]
        merit = _TWICE_AS_LARGE * min(_LARGE_ENOUGH, phrase.size / size - 1) + _LINE_ABOVE * above
        merit += sum(worth for worth, holds in (*cues, *prose) if holds)
        is_prose = len(phrase.words) > _MOST_WORDS or any(holds for _, holds in prose) or text[0] in "+-"
        merits.append(Candidate(merit, phrase, is_prose))
    return merits


def _lines_above(line: Phrase, others: list[Phrase], size: float) -> int:
    return min(_MOST_ABOVE, sum(other.size > _FULL_SIZE * size and pitch(other, line) > size for other in others))


def is_full_size(line: Phrase, size: float) -> bool:
    """Whether it is no small print. A line of small capitals measures less than it looks."""
    least = _SMALL_CAPITALS if may_be_small_capitals(line.text) else _WITH_TAILS
    return line.size > _FULL_SIZE * size or line.box[3] - line.box[1] > least * size


def _opens_a_sentence(phrase: Phrase, below: list[Phrase]) -> bool:
    """Whether the lines under a phrase are of its size, and run on to a full stop."""
    for upper, lower in pairwise([phrase, *below]):
        if (
            not lower.text[0].islower()
            or abs(lower.size / phrase.size - 1) > _SENTENCE_SIZES
            or pitch(upper, lower) > _SENTENCE_PITCH * phrase.size
        ):
            return False
        if re.search(r"\w\w\.", lower.text):
            return True
    return False
