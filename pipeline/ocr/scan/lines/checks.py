"""Checks the marks that look like icons against what was read, since some are letters or digits."""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from pipeline.language.lexicon import Lexicon
from pipeline.model.reading import Word
from pipeline.ocr.scan.lines import pictures
from pipeline.ocr.scan.lines.engines import Sign
from pipeline.ocr.scan.lines.focus import Line
from pipeline.ocr.scan.lines.skipped import (
    DIGIT_HEIGHT,
    DIGIT_STROKE,
    DIGIT_WIDTH,
    HIGHEST_FOOT,
    LAG,
    LIKE_STROKE,
    SLACK,
    SQUARE,
    TALLEST_LETTER,
    WELL_READ,
    is_an_initial_o,
    is_like_a_digit,
)
from pipeline.ocr.scan.lines.strip import LETTER, Mark, Strip
from pipeline.ocr.scan.lines.weigh import GUESS, fold_each, is_real

_FEWEST_LETTERS = 3
# The chance of a sign that can hardly be anything else. Few icons read as a small letter that is a word by itself.
_SURE_SIGN, _SURE_WORD = 0.985, 0.95
# Tesseract's confidence in a word that vouches for a mark, and the longest word that vouches for none.
_FAIRLY_SURE, _SHORT_WORD = 78, 3
# The most that a 1 with no foot measures across, in its heights.
_BARE_STROKE = 0.4
# In heights of a capital: the most that each letter of a mark takes across, and the height of the line's own type.
_LETTER_PITCH, _TYPE_HEIGHT = 1.4, 1.2
# Likewise: no letter is wider than the first, nor further than the second from where a word's end was read.
_WIDEST_LETTER, _WORD_END = 1.1, 0.7
# Likewise, the most that the gaps in one word differ.
_UNEVEN_GAPS = 0.2
# How far two letters of one height differ: at the top and the foot, in heights of a capital, and in their strokes.
_LEVEL, _SAME_STROKE = 0.07, 1.25


def is_a_letter(mark: Mark, line: Line, lexicon: Lexicon) -> bool:
    """Whether a mark that looks like an icon is a letter after all, by its build or by the word around it."""
    assert line.transcript
    strip, signs = line.cut.strip, line.transcript.signs
    return (
        _is_set_like_a_letter(mark, line)
        or is_an_initial_o(mark, strip, signs)
        or (_is_a_bullet(mark, strip, signs) and not _is_coloured(mark, line))
        or _is_a_sure_digit(mark, line)
        or (line.cut.is_of_one_ink and (_is_a_stroke(mark, strip) or _reads_as_type(mark, strip, signs)))
        or (mark.width < _LETTER_PITCH * strip.size and _holds_a_sure_letter(mark, signs, lexicon))
        or _is_inside_a_sure_word(mark, strip, signs, lexicon)
        or _is_in_an_even_word(mark, line)
        or (_is_letter_sized(mark, strip) and _is_needed_by_a_word(mark, line, lexicon))
    )


def _is_a_bullet(mark: Mark, strip: Strip, signs: list[Sign]) -> bool:
    is_a_dot = max(mark.width, mark.height) < min(DIGIT_WIDTH * strip.size, SQUARE * mark.thickness)
    return is_a_dot and any(s.text == "•" and s.chance > WELL_READ and mark.box[0] < s.x < mark.box[2] for s in signs)


def _is_a_sure_digit(mark: Mark, line: Line) -> bool:
    """Whether it was read beyond doubt as a digit after another, or as a 1 that is a bare stroke.

    A round 0 is as wide as a ring, and in a JPEG a 1 may take the colour of the icon beside it.
    """
    assert line.transcript
    size = line.cut.strip.size
    is_thin = mark.height < DIGIT_HEIGHT * size and mark.thickness < DIGIT_STROKE * size
    return any(
        (sign.text == "1" and mark.width < _BARE_STROKE * mark.height)
        or (before.text.isdecimal() and is_thin and not _is_coloured(mark, line))
        for before, sign in pairwise([Sign("", 0, 0), *line.transcript.signs])
        if sign.text.isdecimal() and sign.chance > _SURE_SIGN and mark.box[0] <= sign.x <= mark.box[2] + LAG
    )


def _is_a_stroke(mark: Mark, strip: Strip) -> bool:
    return mark.width < DIGIT_WIDTH * strip.size and mark.thickness < strip.size / 4


def _is_letter_sized(mark: Mark, strip: Strip) -> bool:
    is_small = mark.width <= _WIDEST_LETTER * strip.size and mark.height <= TALLEST_LETTER * strip.size
    return is_small and mark.thickness <= strip.size / 2


def _reads_as_type(mark: Mark, strip: Strip, signs: list[Sign]) -> bool:
    chances = [sign.chance for sign in signs if sign.text.isalnum() and mark.box[0] <= sign.x <= mark.box[2]]
    is_read = len(chances) > mark.width / (_LETTER_PITCH * strip.size) and min(chances) > WELL_READ
    return is_read and mark.height < _TYPE_HEIGHT * strip.size and mark.thickness < strip.size / 2


def _words(signs: list[Sign]) -> Iterator[tuple[str, list[Sign]]]:
    for word in re.finditer(r"[^\W\d]{3,}", "".join(sign.text for sign in signs)):
        yield word[0], signs[slice(*word.span())]


def _is_inside_a_sure_word(mark: Mark, strip: Strip, signs: list[Sign], lexicon: Lexicon) -> bool:
    """Whether it was read as a part of a real word. Art behind a letter may make it look like anything."""
    for word, own in _words(signs):
        count = sum(mark.box[0] <= sign.x <= mark.box[2] for sign in own)
        is_between = own[0].x < mark.x < own[-1].x and _is_a_stroke(mark, strip)
        is_inside = 0 < count <= len(own) - _FEWEST_LETTERS or is_between
        if is_inside and lexicon.is_word(word) and min(sign.chance for sign in own) > WELL_READ:
            return True
    return False


def _is_in_an_even_word(mark: Mark, line: Line) -> bool:
    """Whether it lies in a word that has one mark for each letter, all alike in stroke. A name is in no dictionary."""
    assert line.transcript
    strip = line.cut.strip
    for word, own in _words(line.transcript.signs):
        marks = [next((m for m in strip.marks if m.box[0] <= s.x <= m.box[2] + SLACK), None) for s in own]
        letters = list({each.box: each for each in marks if each}.values())
        if len(letters) == len(word) > _FEWEST_LETTERS and letters[0].box[0] < mark.x < letters[-1].box[2]:
            strokes, feet = np.array([(each.thickness, each.box[3]) for each in letters]).T
            gaps = [other.box[0] - one.box[2] for one, other in pairwise(letters)]
            is_even = np.ptp(feet) < -HIGHEST_FOOT * strip.size and np.ptp(gaps) < _UNEVEN_GAPS * strip.size
            return bool(is_even and strokes.max() < LIKE_STROKE * strokes.min())
    return False


def _is_needed_by_a_word(mark: Mark, line: Line, lexicon: Lexicon) -> bool:
    """Whether a die, an elision or a word of either reader would lack a letter without this mark."""
    assert line.transcript
    strip, signs = line.cut.strip, line.transcript.signs
    dice = re.finditer(r"\d[dD]\d", "".join(sign.text for sign in signs))
    if any(signs[die.start()].x < mark.x < signs[die.end() - 1].x for die in dice):
        return True
    if _is_coloured(mark, line):
        if not any(sign.text.isalpha() and mark.box[0] - SLACK < sign.x < mark.box[2] + SLACK for sign in signs):
            return False
    elif is_like_a_digit(mark, strip) and any(0 < s.x - mark.x < strip.size for s in signs if s.text == "'"):
        return True
    for each in line.readings[0]:
        # A mark at either end of Tesseract's word counts only if PP-OCRv6 did not read that word too.
        margin = strip.size / 3 if each.text in line.transcript.text else 0
        is_sure = len(each.text) > _SHORT_WORD and (each.confidence or 0) > _FAIRLY_SURE
        is_inside = each.box and each.box[0] + margin < mark.x < each.box[2] - margin
        if is_sure and is_inside and lexicon.is_word(each.text.strip(".,:;")):
            return True
    theirs = {word.text.strip(".,:;") for word in line.readings[0]}
    for word, own in _words(signs):
        left, right = own[0].x - _WORD_END * strip.size, own[-1].x + _WORD_END * strip.size
        marks = sum(left < each.x < right and each.height > LETTER * strip.size for each in strip.marks)
        if left < mark.x < right and marks <= len(word) and (word in theirs or lexicon.is_word(word)):
            return True
    return False


def _is_coloured(mark: Mark, line: Line) -> bool:
    return any(pictures.is_under(blot, [mark]) for blot in line.cut.blots)


def _is_set_like_a_letter(mark: Mark, line: Line) -> bool:
    """Whether a mark was read as a letter or a digit, and has the ink, the height and the stroke of the one before."""
    assert line.transcript
    strip = line.cut.strip
    before = next((other for other in reversed(strip.marks) if other.box[2] <= mark.box[0]), None)
    read = [sign for sign in line.transcript.signs if sign.text.isalnum() and mark.box[0] <= sign.x <= mark.box[2]]
    if not before or len(read) != 1 or _is_coloured(mark, line):
        return False
    is_level = max(abs(mark.box[1] - before.box[1]), abs(mark.box[3] - before.box[3])) < _LEVEL * strip.size
    is_one_word = any(word.box and word.box[0] < before.x and mark.x < word.box[2] for word in line.readings[0])
    is_one_word |= any(
        one.text.isdecimal() and other is read[0] and other.text.isdecimal()
        for one, other in pairwise(line.transcript.signs)
    )
    return is_level and is_one_word and mark.thickness <= _SAME_STROKE * before.thickness + 1


def _holds_a_sure_letter(mark: Mark, signs: list[Sign], lexicon: Lexicon) -> bool:
    """Whether a letter of a real word was read there beyond doubt. No icon reads as an à or an &."""
    left, right = mark.box[0] + mark.width / 4, mark.box[2] + LAG
    if any(sign.text in "àÀ&" and sign.chance > WELL_READ and left < sign.x < right for sign in signs):
        return True
    return any(
        sign.text.isalpha() and sign.chance > _SURE_SIGN and left < sign.x < right
        for word in re.finditer(r"[^\W\d](?:[^\W\d]|'){2,}", "".join(sign.text for sign in signs))
        if is_real(word[0], lexicon)
        for sign in signs[slice(*word.span())]
    )


def vouched(signs: list[Sign], theirs: list[Word], lexicon: Lexicon) -> set[Sign]:
    """The signs that are part of a word, that Tesseract read too, or that can hardly be anything else."""
    ours, other = "".join(sign.text for sign in signs), " ".join(word.text for word in theirs)
    places = {at for word in re.finditer(r"[^\W\d]{2,}", ours) for at in range(*word.span())}
    for block in Levenshtein.opcodes(
        *(fold_each(text).replace("0", "o") for text in (ours, other))
    ).as_matching_blocks():
        places.update(range(block.a, block.a + block.size))
    sure = (at for at, sign in enumerate(signs) if sign.chance > (_SURE_WORD if sign.text.islower() else _SURE_SIGN))
    places.update(at for at in sure if is_real(signs[at].text, lexicon))
    # Both read crossed swords as an X. After an amount, that is an icon.
    places -= {match.start(1) for match in re.finditer(r"\d (X)\b(?! ?\d|-\w)", ours)}
    # Both read an arrow as a t, an f or a 7, but that is no word, or a mere guess.
    lone = (match.start() for match in re.finditer(r"(?<![^ (\[])[ftrj1-9/](?![^ )\].,])", ours))
    places -= {at for at in lone if not signs[at].text.isdecimal() or signs[at].chance < GUESS}
    return {signs[at] for at in places}
