"""Puts what was read of a strip back on its picture: each word's box, and how the line is printed."""

import re
from itertools import pairwise

from msgspec.structs import replace

from pipeline.model.boxes import union
from pipeline.model.geometry import corners, hex_colour, mapped
from pipeline.model.reading import Box, Lettering, Point, Word
from pipeline.ocr.scan.lines.focus import Line
from pipeline.ocr.scan.lines.phrase import AGREED, UNREADABLE, Cutout, Phrase
from pipeline.ocr.scan.lines.pictures import is_under
from pipeline.ocr.scan.lines.stops import stops_after, without_ghosts, without_stops
from pipeline.ocr.scan.lines.strip import LETTER, SPACE, Mark, Strip
from pipeline.text.markup import escape

# In heights of a capital: a gap that parts two phrases, and the least that a capital measures.
_APART, _CAPITAL = 2.0, 0.8
_LEVEL = 1.12
# In heights of a capital: the least width of a whole c, o, s, u, v, w, x or z.
_NARROWEST_LETTER = 0.25
# In heights of a capital: the widest gap between the letters of a word.
_WIDE_SET = 0.4
# In heights of a capital: what is added at each end of a word's box, where its ink does not give one.
_WORD_MARGIN = 0.35
_Placed = tuple[Box, Word, Cutout | None]


def phrases_of(line: Line, words: list[Word]) -> list[Phrase]:
    """Groups a line's words into phrases, placed on the picture.

    `words` have boxes in the strip, of which only the left and right count.
    """
    strip, icons, cutouts = line.cut.strip, line.icons, line.cutouts
    placed: list[_Placed] = []
    letters = [mark for mark in strip.marks if not is_under(mark, icons)] if strip.is_clear else []
    beyond = [mark for mark in strip.nearby if mark.x >= strip.right and not is_under(mark, icons)]
    stops = list(stops_after(icons, [*letters, *beyond] if letters else [], strip, line.first_signs))
    words = without_stops(words, icons, letters, [mark for mark, _ in stops], strip)
    letters = [mark for mark in letters if not any(mark is stop for stop, _ in stops)]
    words = without_ghosts(words, icons, letters) if letters else words
    extents = [word.box[::2] for word in words if word.box]
    borders = [strip.left, *((one[1] + other[0]) / 2 for one, other in pairwise(extents)), strip.right]
    for word, (left, right), (start, end) in zip(words, extents, pairwise(borders), strict=False):
        own = [mark for mark in letters if max(start, left - strip.size) <= mark.x < min(end, right + strip.size)]
        reach = round(_WORD_MARGIN * strip.size)
        box = (left - reach, round(strip.baseline - strip.size), right + reach, round(strip.baseline))
        inked = union(mark.box for mark in own) if own else box
        # Over art, most of a word's ink may have been taken for ground.
        box = inked if inked[2] - inked[0] > (right - left) / 2 else box
        tall = [mark for mark in own if mark.height > LETTER * strip.size and mark.box[2] > left - SPACE * strip.size]
        placed.append((box, replace(word, text=escape(_as_inked(word.text, tall, strip))), None))
    placed += [
        (mark.box, Word(escape(cut), None, AGREED), None) if isinstance(cut, str) else (mark.box, Word(UNREADABLE), cut)
        for mark, cut in zip(icons, cutouts, strict=True)
    ]
    placed += [(mark.box, Word(text, None, AGREED), None) for mark, text in stops]
    phrases: list[Phrase] = []
    last: Box | None = None
    for box, word, cutout in sorted(placed, key=lambda each: each[0][0] + each[0][2]):
        is_new = not last or _is_a_gap(last[2], box[0], strip)
        last = box if is_new or not last else union([last, box])
        if is_new:
            phrases.append(Phrase([], lettering_of(strip, box), strip.weight / strip.scale, strip.is_clear))
        phrases[-1].words.append(replace(word, box=strip.placed(box)))
        phrases[-1].icons += [cutout] if cutout else []
        phrases[-1].lettering = lettering_of(strip, last)
    return phrases


def _is_a_gap(left: int, right: int, strip: Strip) -> bool:
    """Whether two words are far apart. In a wide face, a word's box may lack its last letters."""
    if right - left <= _APART * strip.size:
        return False
    for mark in strip.marks if strip.is_clear else []:
        if 0 <= mark.box[0] - left < _WIDE_SET * strip.size:
            left = mark.box[2]
    return right - left > _APART * strip.size


def _as_inked(text: str, marks: list[Mark], strip: Strip) -> str:
    """Sets a word's case from its ink. Some letters have one shape in both cases, and only their height tells."""
    if len(marks) < 2 or not re.match(r"[COSUVWXZ][a-zà-ÿ]", text):
        return text
    if marks[0].width < _NARROWEST_LETTER * strip.size:
        # A worn capital may be in two pieces.
        return text
    is_level = marks[0].height < _LEVEL * min(mark.height for mark in marks[1:3])
    is_level &= text[1] in "acemnorsuvxz" and len(marks) >= len(text.strip(".,"))
    return text[0].lower() + text[1:] if is_level or marks[0].height < _CAPITAL * strip.size else text


def lettering_of(strip: Strip, box: Box) -> Lettering:
    def points(top: float, bottom: float) -> list[Point]:
        return [(round(x), round(y)) for x, y in mapped(corners((box[0], top, box[2], bottom)), strip.to_picture)]

    start, end = points(strip.baseline, strip.baseline)[:2]
    size = round(strip.size / strip.scale, 1)
    return Lettering(points(box[1], box[3]), (start, end), size, hex_colour(strip.ink), hex_colour(strip.ground))
