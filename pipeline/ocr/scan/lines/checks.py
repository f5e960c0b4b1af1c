"""Checks what was read against the ink: for signs that were passed over, and letters that were taken for icons."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from pipeline.language.lexicon import Lexicon
from pipeline.model.geometry import Array, filled
from pipeline.model.reading import Word
from pipeline.ocr.scan.lines import pictograms, pictures
from pipeline.ocr.scan.lines.engines import Sign, Transcript
from pipeline.ocr.scan.lines.focus import Line
from pipeline.ocr.scan.lines.phrase import AS_DIGITS
from pipeline.ocr.scan.lines.strip import LETTER, SPACE, Mark, Strip
from pipeline.ocr.scan.lines.weigh import GUESS, fold_each, is_real

_FEWEST_WORDS = _FEWEST_LETTERS = 3
# The chance of a sign that can hardly be anything else, and of one that was read by itself.
_SURE_SIGN, _GUESSED = 0.985, 0.5
# Few icons read as a small letter that is a word by itself.
_SURE_WORD = 0.95
_FAIRLY_SURE = 78
# In pixels of a strip: how far past its ink a letter may be read.
_LAG = 7
_WELL_READ = _UNBROKEN = 0.9
# In heights of a capital. An old-style digit's foot is between the first two, from the baseline down.
_HIGHEST_FOOT, _LOWEST_FOOT = -0.12, 0.45
_DIGIT_WIDTH, _SHORTEST_DIGIT, _DIGIT_HEIGHT, _DIGIT_STROKE = 0.7, 0.85, 1.1, 0.25
_PLUS_HEIGHTS = 0.4, 1.1
# The most that a 1 with no foot measures across, in its heights.
_BARE_STROKE = 0.4
# The most that a plus's longer side measures, as a multiple of the other.
_SQUARE = 1.3
# The most that each letter of a mark takes across, and the height of the line's own type.
_LETTER_PITCH, _TYPE_HEIGHT = 1.4, 1.2
# No single letter is larger than this, and none is further than _WORD_END from where a word's end was read.
_WIDEST_LETTER, _TALLEST_LETTER, _WORD_END = 1.1, 1.6, 0.7
# The gap between capitals that are set wide, in their heights; and how many times heavier a large initial's stroke is.
_WIDE_SET, _LIKE_STROKE = 0.5, 1.6
# In heights of a capital: the most that the gaps in one word differ.
_UNEVEN_GAPS = 0.2
# How far two letters of one height differ: at the top and the foot, in heights of a capital, and in their strokes.
_LEVEL, _SAME_STROKE = 0.07, 1.25
# In pixels of a strip: how far outside a box a mark or a sign still counts as in it.
_SLACK = 4
# The most digits in a number that was passed over, and the longest word of Tesseract's that vouches for no mark.
_MOST_SKIPPED, _SHORT_WORD = 2, 3


def skipped_digits(
    strip: Strip, signs: list[Sign], theirs: list[Word], read_alone: Callable[[Array], Transcript]
) -> list[Sign]:
    """The digits that the line's reading missed.

    PP-OCRv6 passes over old-style digits in a line, but reads them by themselves.
    """
    marks = [mark for mark in strip.marks if mark.height > LETTER * strip.size]
    words = strip.in_words(marks)
    found = []
    for word in (word for word in words if len(word) <= _MOST_SKIPPED):
        left, right = word[0].box[0] - SPACE * strip.size, word[-1].box[2] + SPACE * strip.size
        read = [sign for sign in signs if left < sign.x < right and sign.text not in " .,"]
        if (
            len(read) >= len(word)
            or not all(sign.text.isdecimal() for sign in read)
            or not pictograms.stands_free(strip, word[0])
        ):
            continue
        # A digit that was read may be placed well off its ink, as far as the icon after it.
        if not read and any(sign.text.isdecimal() and abs(sign.x - word[0].x) < strip.size for sign in signs):
            continue
        if len(words) < _FEWEST_WORDS or not all(_is_like_a_digit(mark, strip) for mark in word):
            continue
        if any(w.box and w.box[0] - _SLACK < word[0].x < w.box[2] and re.search(r"[^\W\d]{2}", w.text) for w in theirs):
            continue
        furthest = max(word, key=lambda mark: min((abs(sign.x - mark.x) for sign in read), default=0))
        for mark in [furthest] if read else word:
            text = read_alone(pictures.of_figure(mark.mask)).text.translate(AS_DIGITS)
            # PP-OCRv6 reads nothing in a bare stroke, so a 1 is told by its shape.
            is_a_one = 2 * mark.width < mark.height and mark.mask.any(axis=1).mean() > _UNBROKEN
            is_a_one &= marks[0].x < mark.x < marks[-1].x
            if (text := text or ("1" if is_a_one else "")).isdecimal():
                found += [Sign(" ", left + 2, 1), Sign(text[0], mark.x, _GUESSED), Sign(" ", right - 2, 1)]
    return found


def erased_digits(line: Line) -> list[Sign]:
    """The digits that were read before the icons were erased, on ink that has had no sign since."""
    assert line.transcript
    signs, found = [sign for sign in (*line.transcript.signs, *line.skipped) if sign.text.isalnum()], []
    for digit in (sign for sign in line.first_signs if sign.text.isdecimal() and sign.chance > _GUESSED):
        for word in (word for word in line.cut.strip.in_words(line.letters) if len(word) == 1):
            left, right = word[0].box[0] - _SLACK, word[0].box[2] + _LAG
            if left < digit.x < right and not any(left < sign.x < right + _LAG for sign in signs):
                found += [Sign(" ", left, 1), Sign(digit.text, word[0].x, _GUESSED)]
    return found


def with_digits_on_their_ink(signs: list[Sign], strip: Strip) -> list[Sign]:
    """Moves a digit back to its mark. PP-OCRv6 may place it as far on as the icon that follows."""
    bare = [mark for mark in strip.marks if not any(mark.box[0] <= sign.x <= mark.box[2] for sign in signs)]
    digits = [m for m in bare if m.height > _SHORTEST_DIGIT * strip.size and m.width < _DIGIT_WIDTH * strip.size]

    def placed(sign: Sign) -> Sign:
        mark = next((mark for mark in digits if 0 < sign.x - mark.x < _DIGIT_WIDTH * strip.size), None)
        return sign._replace(x=mark.x) if mark and sign.text.isdecimal() and sign.chance > _WELL_READ else sign

    return list(map(placed, signs))


def skipped_initials(strip: Strip, signs: list[Sign]) -> list[Sign]:
    """The square Os that open a word in capitals. PP-OCRv6 takes them for boxes, and passes over them."""
    letters = [sign for sign in signs if sign.text.isalnum()]
    unread = (mark for mark in strip.marks if not any(mark.box[0] <= s.x <= mark.box[2] for s in letters))
    return [Sign("O", mark.x, _GUESSED) for mark in unread if _is_an_initial_o(mark, strip, signs)]


def _is_an_initial_o(mark: Mark, strip: Strip, signs: list[Sign]) -> bool:
    """Whether a mark is an empty ring, drawn like the capitals that follow it closely."""
    if mark.width < _DIGIT_WIDTH * strip.size:
        return False
    following = next((other for other in strip.marks if other.box[0] >= mark.box[2]), None)
    if not following or not re.match(r"[A-Z][A-Z\d-]", "".join(sign.text for sign in signs if sign.x > mark.box[2])):
        return False
    is_close = following.box[0] - mark.box[2] < _WIDE_SET * strip.size
    is_level = abs(mark.box[3] - following.box[3]) < -_HIGHEST_FOOT * strip.size
    stroke = max(following.thickness, pictograms.usual_stroke(strip))
    is_alike = mark.thickness < _LIKE_STROKE * stroke and mark.height < _TALLEST_LETTER * following.height
    middle = np.s_[mark.height // 3 : -mark.height // 3, mark.width // 3 : -mark.width // 3]
    is_a_ring = not mark.mask[middle].any() and filled(mark.mask.view(np.uint8))[middle].all()
    return bool(is_close and is_level and is_alike and is_a_ring)


def is_a_plus(mark: Mark, size: float) -> bool:
    """Whether a mark is an upright cross with even arms, in type whose capitals are that high."""
    rows, columns = (np.array_split(np.arange(side), 4) for side in mark.mask.shape)
    corners = mark.mask[np.ix_(np.r_[rows[0], rows[-1]], np.r_[columns[0], columns[-1]])]
    is_sized = _PLUS_HEIGHTS[0] * size < mark.height < _PLUS_HEIGHTS[1] * size
    is_square = max(mark.width, mark.height) < _SQUARE * min(mark.width, mark.height)
    is_crossed = min(mark.mask.mean(axis=axis).max() for axis in (0, 1)) > _UNBROKEN
    return bool(is_sized and is_square and is_crossed and not corners.any())


def _is_like_a_digit(mark: Mark, strip: Strip) -> bool:
    is_on_the_line = _HIGHEST_FOOT < (mark.box[3] - strip.baseline) / strip.size < _LOWEST_FOOT
    return (
        is_on_the_line
        and mark.width < _DIGIT_WIDTH * strip.size
        and mark.height < _DIGIT_HEIGHT * strip.size
        and mark.thickness < _DIGIT_STROKE * strip.size
    )


def is_a_letter(mark: Mark, line: Line, lexicon: Lexicon) -> bool:
    """Whether a mark that looks like an icon is a letter after all, by its build or by the word around it."""
    assert line.transcript
    strip, signs = line.cut.strip, line.transcript.signs
    return (
        _is_set_like_a_letter(mark, line)
        or _is_an_initial_o(mark, strip, signs)
        or (_is_a_bullet(mark, strip, signs) and not _is_coloured(mark, line))
        or _is_a_sure_one(mark, signs)
        or (_ends_a_sure_number(mark, strip, signs) and not _is_coloured(mark, line))
        or (line.cut.is_of_one_ink and (_is_a_stroke(mark, strip) or _reads_as_type(mark, strip, signs)))
        or (mark.width < _LETTER_PITCH * strip.size and _holds_a_sure_letter(mark, signs, lexicon))
        or _is_inside_a_sure_word(mark, strip, signs, lexicon)
        or _is_in_an_even_word(mark, line)
        or (_is_letter_sized(mark, strip) and _is_needed_by_a_word(mark, line, lexicon))
    )


def _is_a_bullet(mark: Mark, strip: Strip, signs: list[Sign]) -> bool:
    is_a_dot = max(mark.width, mark.height) < min(_DIGIT_WIDTH * strip.size, _SQUARE * mark.thickness)
    return is_a_dot and any(s.text == "•" and s.chance > _WELL_READ and mark.box[0] < s.x < mark.box[2] for s in signs)


def _is_a_sure_one(mark: Mark, signs: list[Sign]) -> bool:
    """Whether a bare stroke was read as a 1 beyond doubt. In a JPEG it may take the colour of the icon beside it."""
    ones = (sign for sign in signs if sign.text == "1" and sign.chance > _SURE_SIGN)
    return mark.width < _BARE_STROKE * mark.height and any(mark.box[0] <= one.x <= mark.box[2] + _LAG for one in ones)


def _ends_a_sure_number(mark: Mark, strip: Strip, signs: list[Sign]) -> bool:
    """Whether a thin mark was read beyond doubt as a digit after another. A round 0 is as wide as a ring."""
    pairs = (pair for pair in pairwise(signs) if all(s.text.isdecimal() and s.chance > _SURE_SIGN for s in pair))
    is_thin = mark.height < _DIGIT_HEIGHT * strip.size and mark.thickness < _DIGIT_STROKE * strip.size
    return is_thin and any(mark.box[0] <= second.x <= mark.box[2] for _, second in pairs)


def _is_a_stroke(mark: Mark, strip: Strip) -> bool:
    return mark.width < _DIGIT_WIDTH * strip.size and mark.thickness < strip.size / 4


def _is_letter_sized(mark: Mark, strip: Strip) -> bool:
    is_small = mark.width <= _WIDEST_LETTER * strip.size and mark.height <= _TALLEST_LETTER * strip.size
    return is_small and mark.thickness <= strip.size / 2


def _reads_as_type(mark: Mark, strip: Strip, signs: list[Sign]) -> bool:
    chances = [sign.chance for sign in signs if sign.text.isalnum() and mark.box[0] <= sign.x <= mark.box[2]]
    is_read = len(chances) > mark.width / (_LETTER_PITCH * strip.size) and min(chances) > _WELL_READ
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
        if is_inside and lexicon.is_word(word) and min(sign.chance for sign in own) > _WELL_READ:
            return True
    return False


def _is_in_an_even_word(mark: Mark, line: Line) -> bool:
    """Whether it lies in a word that has one mark for each letter, all alike in stroke. A name is in no dictionary."""
    assert line.transcript
    strip = line.cut.strip
    for word, own in _words(line.transcript.signs):
        marks = [next((m for m in strip.marks if m.box[0] <= s.x <= m.box[2] + _SLACK), None) for s in own]
        letters = list({each.box: each for each in marks if each}.values())
        if len(letters) == len(word) > _FEWEST_LETTERS and letters[0].box[0] < mark.x < letters[-1].box[2]:
            strokes, feet = np.array([(each.thickness, each.box[3]) for each in letters]).T
            gaps = [other.box[0] - one.box[2] for one, other in pairwise(letters)]
            is_even = np.ptp(feet) < -_HIGHEST_FOOT * strip.size and np.ptp(gaps) < _UNEVEN_GAPS * strip.size
            return bool(is_even and strokes.max() < _LIKE_STROKE * strokes.min())
    return False


def _is_needed_by_a_word(mark: Mark, line: Line, lexicon: Lexicon) -> bool:
    """Whether a die, an elision or a word of either reader would lack a letter without this mark."""
    assert line.transcript
    strip, signs = line.cut.strip, line.transcript.signs
    dice = re.finditer(r"\d[dD]\d", "".join(sign.text for sign in signs))
    if any(signs[die.start()].x < mark.x < signs[die.end() - 1].x for die in dice):
        return True
    if _is_coloured(mark, line):
        if not any(sign.text.isalpha() and mark.box[0] - _SLACK < sign.x < mark.box[2] + _SLACK for sign in signs):
            return False
    elif _is_like_a_digit(mark, strip) and any(0 < s.x - mark.x < strip.size for s in signs if s.text == "'"):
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
    left, right = mark.box[0] + mark.width / 4, mark.box[2] + _LAG
    if any(sign.text in "àÀ&" and sign.chance > _WELL_READ and left < sign.x < right for sign in signs):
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
