"""The brackets, slashes and colons that stand against icons, and must not be taken for a part of them."""

from itertools import pairwise, product

import numpy as np

from pipeline.ocr.scan.lines.blots import SHORTEST
from pipeline.ocr.scan.lines.engines import Sign
from pipeline.ocr.scan.lines.marks import gap
from pipeline.ocr.scan.lines.pictures import is_under
from pipeline.ocr.scan.lines.strip import LETTER, SPACE, Mark, Strip

OPENING, CLOSING = "([", ")]"
# In heights of a capital.
_WIDEST_BRACKET, _SHORTEST_BRACKET = 0.45, 0.7
# Likewise: a colon's greatest width and height, and how far its foot may be above and under the baseline.
_WIDEST_COLON, _TALLEST_COLON, _FOOT, _SEMICOLON_TAIL = 0.35, 1.0, 0.22, 0.35
# A slash's greatest width in its heights, and the most that its pixels' rows and columns correlate.
_WIDEST_SLASH, _LEANING = 0.75, -0.8
# The chance from which a slash that was read is believed.
_GUESSED = 0.5


def brackets_around(icons: list[Mark], signs: list[Sign], strip: Strip) -> list[tuple[Mark, str]]:
    """The brackets that stand against icons: a tall, thin mark with a space beyond it, where one was read nearby."""
    marks = [mark for mark in strip.marks if mark.height > LETTER * strip.size and not is_under(mark, icons)]
    found = []
    for icon, kinds in product(icons, (OPENING, CLOSING)):
        side = [mark for mark in marks if (mark.x < icon.x) == (kinds == OPENING)]
        if not side:
            continue
        mark, *beyond = sorted(side, key=lambda mark: gap(mark, icon))
        is_thin = mark.width < _WIDEST_BRACKET * strip.size and mark.height > _SHORTEST_BRACKET * strip.size
        is_alone = not beyond or gap(mark, beyond[0]) > SPACE * strip.size
        if is_thin and is_alone and gap(mark, icon) < _WIDEST_BRACKET * strip.size:
            near = (s.text for s in signs if s.text in kinds and abs(s.x - mark.x) < icon.width)
            found += [(mark, text) for text in near][:1]
    return found


def slashes_between(icons: list[Mark], signs: list[Sign], strip: Strip) -> list[tuple[Mark, str]]:
    """The slashes that have an icon on each side. Once those are erased, the readers lose them."""
    return [
        (slash, "/")
        for (one, other), slash in product(pairwise(icons), slashes_in(signs, strip))
        if one.x < slash.x < other.x and max(gap(one, slash), gap(slash, other)) < strip.size
    ]


def slashes_in(signs: list[Sign], strip: Strip) -> list[Mark]:
    """The thin, leaning strokes near which a slash was read."""
    read = [sign.x for sign in signs if sign.text == "/" and sign.chance > _GUESSED]
    near = (mark for mark in strip.marks if any(abs(mark.x - x) < strip.size / 2 for x in read))
    thin = (
        m
        for m in near
        if m.height > SHORTEST * strip.size and m.thickness < SPACE * strip.size and m.width < _WIDEST_SLASH * m.height
    )
    return [mark for mark in thin if np.min(np.corrcoef(np.argwhere(mark.mask).T)) < _LEANING]


def is_a_colon(mark: Mark, strip: Strip) -> bool:
    """Or a semicolon."""
    is_sized = mark.width < _WIDEST_COLON * strip.size and 2 * mark.width < mark.height < _TALLEST_COLON * strip.size
    is_on_the_line = -_FOOT < (mark.box[3] - strip.baseline) / strip.size < _SEMICOLON_TAIL
    return is_sized and is_on_the_line and not mark.mask[2 * mark.height // 5].any()
