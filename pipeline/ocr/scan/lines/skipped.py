"""The signs that PP-OCRv6 passes over in a line, found by their ink."""

import re
from collections.abc import Callable

import numpy as np

from pipeline.model.geometry import Array, filled
from pipeline.model.reading import ALONE, Word
from pipeline.ocr.scan.lines import pictures
from pipeline.ocr.scan.lines.engines import Sign, Transcript
from pipeline.ocr.scan.lines.focus import Line
from pipeline.ocr.scan.lines.marks import stands_free, usual_stroke
from pipeline.ocr.scan.lines.phrase import AS_DIGITS
from pipeline.ocr.scan.lines.strip import LETTER, SPACE, Mark, Strip

# In heights of a capital. An old-style digit's foot is between these, from the baseline down.
HIGHEST_FOOT, _LOWEST_FOOT = -0.12, 0.45
DIGIT_WIDTH, _SHORTEST_DIGIT, DIGIT_HEIGHT, DIGIT_STROKE = 0.7, 0.85, 1.1, 0.25
_PLUS_HEIGHTS = 0.4, 1.1
# Likewise: the tallest letter, and the gap between capitals that are set wide.
TALLEST_LETTER, _WIDE_SET = 1.6, 0.5
# How many times heavier one letter's stroke may be than another's; and a square's longer side than the other.
LIKE_STROKE, SQUARE = 1.6, 1.3
# In pixels of a strip: how far past its ink a letter may be read, and how far outside a box a sign counts as in it.
LAG, SLACK = 7, 4
# The chance of a sign that is well read, and of one that was read by itself.
WELL_READ, _GUESSED = 0.9, 0.5
# The share of its length that a whole stroke has ink on.
_UNBROKEN = 0.9
# The fewest words in a line that is searched, and the most digits in a number that was passed over.
_FEWEST_WORDS, _MOST_SKIPPED = 3, 2
_FAIRLY_READ = 0.75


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
        if len(read) >= len(word) or not all(sign.text.isdecimal() for sign in read) or not stands_free(strip, word[0]):
            continue
        # A digit that was read may be placed well off its ink, as far as the icon after it.
        if not read and any(sign.text.isdecimal() and abs(sign.x - word[0].x) < strip.size for sign in signs):
            continue
        if len(words) < _FEWEST_WORDS or not all(is_like_a_digit(mark, strip) for mark in word):
            continue
        if any(w.box and w.box[0] - SLACK < word[0].x < w.box[2] and re.search(r"[^\W\d]{2}", w.text) for w in theirs):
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


def with_first_digits(signs: list[Sign], line: Line) -> list[Sign]:
    """Keeps a lone digit that was read on its own ink before the icons were erased. Without them, it may be an I."""
    first = line.first_signs
    for lone in re.finditer(r"(?<![^ ])\d(?![^ ])", "".join(sign.text for sign in first)):
        digit = first[lone.start()]
        mark = next((mark for mark in line.letters if mark.box[0] <= digit.x <= mark.box[2] + LAG), None)
        if mark and digit.chance > _FAIRLY_READ and not any(i.box[0] < digit.x < i.box[2] for i in line.icons):
            own = [sign for sign in signs if mark.box[0] - SLACK <= sign.x <= mark.box[2] + LAG]
            if not any(sign.text.isdecimal() for sign in own):
                spaced = [Sign(" ", mark.box[0], 1), digit._replace(x=mark.x), Sign(" ", mark.box[2], 1)]
                signs = sorted([*(sign for sign in signs if sign not in own), *spaced], key=lambda sign: sign.x)
    return signs


def with_lost_digits(words: list[Word], line: Line) -> list[Word]:
    """Gives back, with a doubt, a digit that Tesseract read before the icons were erased, on ink that no word has."""
    digits = [word for word in line.readings[0] if len(word.text) == 1 and word.text.isdecimal()]
    if not (line.icons and digits):
        return words
    boxes, lost = [word.box for word in words if word.box], []
    free = [m for m in line.letters if not any(box[0] - LAG < m.box[2] and m.box[0] < box[2] + SLACK for box in boxes)]
    for word in digits:
        assert word.box
        left, right = word.box[0] - line.cut.strip.size, word.box[2] + line.cut.strip.size
        is_kept = any(word.text in w.text and w.box and w.box[0] < right and left < w.box[2] for w in words)
        if not is_kept and (mark := next((mark for mark in free if left < mark.x < right), None)):
            lost.append(Word(word.text, (mark.box[0], 0, mark.box[2], 0), ALONE, ""))
    return sorted([*words, *lost], key=lambda word: word.box or ()) if lost else words


def with_digits_on_their_ink(signs: list[Sign], strip: Strip) -> list[Sign]:
    """Moves a digit back to its mark. PP-OCRv6 may place it as far on as the icon that follows."""
    bare = [mark for mark in strip.marks if not any(mark.box[0] <= sign.x <= mark.box[2] for sign in signs)]
    digits = [m for m in bare if m.height > _SHORTEST_DIGIT * strip.size and m.width < DIGIT_WIDTH * strip.size]

    def placed(sign: Sign) -> Sign:
        mark = next((mark for mark in digits if 0 < sign.x - mark.x < DIGIT_WIDTH * strip.size), None)
        return sign._replace(x=mark.x) if mark and sign.text.isdecimal() and sign.chance > WELL_READ else sign

    return list(map(placed, signs))


def skipped_initials(strip: Strip, signs: list[Sign]) -> list[Sign]:
    """The square Os that open a word in capitals. PP-OCRv6 takes them for boxes, and passes over them."""
    letters = [sign for sign in signs if sign.text.isalnum()]
    unread = (mark for mark in strip.marks if not any(mark.box[0] <= s.x <= mark.box[2] for s in letters))
    return [Sign("O", mark.x, _GUESSED) for mark in unread if is_an_initial_o(mark, strip, signs)]


def is_an_initial_o(mark: Mark, strip: Strip, signs: list[Sign]) -> bool:
    """Whether a mark is an empty ring, drawn like the capitals that follow it closely."""
    if mark.width < DIGIT_WIDTH * strip.size:
        return False
    following = next((other for other in strip.marks if other.box[0] >= mark.box[2]), None)
    if not following or not re.match(r"[A-Z][A-Z\d-]", "".join(sign.text for sign in signs if sign.x > mark.box[2])):
        return False
    is_close = following.box[0] - mark.box[2] < _WIDE_SET * strip.size
    is_level = abs(mark.box[3] - following.box[3]) < -HIGHEST_FOOT * strip.size
    stroke = max(following.thickness, usual_stroke(strip))
    is_alike = mark.thickness < LIKE_STROKE * stroke and mark.height < TALLEST_LETTER * following.height
    middle = np.s_[mark.height // 3 : -mark.height // 3, mark.width // 3 : -mark.width // 3]
    is_a_ring = not mark.mask[middle].any() and filled(mark.mask.view(np.uint8))[middle].all()
    return bool(is_close and is_level and is_alike and is_a_ring)


def is_a_plus(mark: Mark, size: float) -> bool:
    """Whether a mark is an upright cross with even arms, in type whose capitals are that high."""
    rows, columns = (np.array_split(np.arange(side), 4) for side in mark.mask.shape)
    corners = mark.mask[np.ix_(np.r_[rows[0], rows[-1]], np.r_[columns[0], columns[-1]])]
    is_sized = _PLUS_HEIGHTS[0] * size < mark.height < _PLUS_HEIGHTS[1] * size
    is_square = max(mark.width, mark.height) < SQUARE * min(mark.width, mark.height)
    is_crossed = min(mark.mask.mean(axis=axis).max() for axis in (0, 1)) > _UNBROKEN
    return bool(is_sized and is_square and is_crossed and not corners.any())


def is_like_a_digit(mark: Mark, strip: Strip) -> bool:
    is_on_the_line = HIGHEST_FOOT < (mark.box[3] - strip.baseline) / strip.size < _LOWEST_FOOT
    return (
        is_on_the_line
        and mark.width < DIGIT_WIDTH * strip.size
        and mark.height < DIGIT_HEIGHT * strip.size
        and mark.thickness < DIGIT_STROKE * strip.size
    )
