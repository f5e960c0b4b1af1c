"""Icons that no single mark shows, since they are drawn in pieces, in hairlines or in a faint colour.

They are sought in the room that the letters leave, once those have been read.
"""

from collections.abc import Iterator
from itertools import pairwise

import cv2
import numpy as np

from pipeline.model.boxes import overlap
from pipeline.model.geometry import components, morph, runs
from pipeline.ocr.scan.lines.brackets import is_a_colon, slashes_in
from pipeline.ocr.scan.lines.engines import Sign
from pipeline.ocr.scan.lines.marks import stands_free
from pipeline.ocr.scan.lines.pictures import is_under
from pipeline.ocr.scan.lines.stops import STOPS, is_low
from pipeline.ocr.scan.lines.strip import Mark, Strip

# In heights of a capital: the narrowest room for an icon with its spaces, and how far past a line's end one may be.
_ROOM, _PAST_THE_END = 0.95, 2.2
# Likewise: an icon's least and greatest height, its least width, and the widest gap between its pieces.
_SHORTEST, _TALLEST, _NARROWEST, _PIECE_GAP = 0.65, 1.7, 0.55, 0.14
# Likewise: how far above the baseline its top is at least and its foot at most, and how far a stop is from its sign.
_LOWEST_TOP, _HIGHEST_FOOT, _NEAR = 0.6, 0.25, 0.8
# Likewise: the least height of a flat icon, and the height above the baseline that it crosses.
_FLATTEST, _MID_LINE = 0.3, 0.4
# Likewise, the width of a stop or a bracket.
_THIN = 0.33
# An icon's greatest width, in its heights; and how much smaller it may be if it is mostly of another colour.
_WIDEST, _SMALLER, _MOSTLY = 1.9, 0.7, 0.7
# The most that a 1 measures across, in its heights.
_SLENDER = 0.6
# In tones: how far apart its channels move from the ground's, in another colour.
_TINT = 35
# What is drawn reaches this share of the line's contrast, and this multiple of its noise.
_FAINTEST, _ABOVE_NOISE = 0.2, 2
# In pixels of a strip: the blur around a letter, and how far from its ink it may be read.
_FRINGE, _STRAY = 3, 3
# A mark that fills this share of the box has been judged by itself already.
_ONE_MARK = 0.8
# The chance of a digit that is no part of any icon.
_SURE = 0.9
# What an icon is read as by both readers, with no more doubt than a letter.
_DEBRIS = "*#@&•"


def with_islands(icons: list[Mark], strip: Strip, signs: list[Sign], vouched: set[Sign]) -> list[Mark]:
    """The line's icons, with those that were missed, and with the whole of those that were found in part."""
    letters = [mark for mark in strip.marks if not is_under(mark, icons) and _is_read(mark, strip, signs, vouched)]
    letters = sorted({m.box: m for m in (*letters, *slashes_in(signs, strip))}.values(), key=lambda mark: mark.x)
    if len(letters) < 2:
        return icons
    last = next(sign.text for sign in reversed([Sign("", 0, 0), *signs]) if sign.text != " ")
    # The detector stops short of a faint icon. One is expected after an amount.
    end = strip.right + round(_PAST_THE_END * strip.size) if last.isdecimal() else strip.right
    end = min([end, *(m.box[0] for m in strip.nearby if m.x > strip.right and m.height > _SHORTEST * strip.size)])
    digits = [sign for sign in signs if sign.text.isdecimal() and sign.chance > _SURE]
    ends = [(0, strip.left), *(mark.box[::2] for mark in letters), (min(end, strip.labels.shape[1]), 0)]
    for (_, left), (right, _) in pairwise(ends):
        for island in islands_between(strip, left, right):
            own = [icon for icon in icons if overlap(icon.box, island.box)]
            parts = [mark for mark in (*own, *strip.marks) if overlap(mark.box, island.box)]
            holds_a_digit = any(island.box[0] < sign.x < island.box[2] for sign in digits)
            holds_a_digit |= _is_an_eleven(island, parts, strip)
            if len(own) < 2 and not holds_a_digit and not any(_fills(mark, island) for mark in parts):
                icons = [*(icon for icon in icons if not any(icon is each for each in own)), island]
    return sorted(icons, key=lambda icon: icon.x)


def _fills(mark: Mark, island: Mark) -> bool:
    return (mark.width + _FRINGE) * (mark.height + _FRINGE) > _ONE_MARK * island.mask.size


def _is_an_eleven(island: Mark, parts: list[Mark], strip: Strip) -> bool:
    """Whether it is two upright strokes on the line. Neither reader is sure of old-style ones."""
    strokes = [mark for mark in parts if mark.width < _SLENDER * mark.height and mark.height + _FRINGE > island.height]
    return len(strokes) == len(parts) == 2 and abs(island.box[3] - strip.baseline) <= _FRINGE


def _is_read(mark: Mark, strip: Strip, signs: list[Sign], vouched: set[Sign]) -> bool:
    # Beside an icon, a stop or a bracket is read well off its ink.
    near = {sign.text for sign in signs if abs(sign.x - mark.x) < _NEAR * strip.size}
    is_a_stop = is_low(mark, strip) or is_a_colon(mark, strip)
    is_thin = mark.width < _THIN * strip.size < mark.height / 2
    if (is_a_stop and near.intersection(STOPS)) or (is_thin and near.intersection("()[]")):
        return True
    own = (sign for sign in vouched if mark.box[0] - _STRAY <= sign.x <= mark.box[2] + _STRAY)
    return any(sign.text not in f" {_DEBRIS}{STOPS}" for sign in own)


def islands_between(strip: Strip, left: int, right: int) -> Iterator[Mark]:
    """The drawings of an icon's size between two letters."""
    if right - left < _ROOM * strip.size:
        return
    left, right = left + _FRINGE, right - _FRINGE
    distances, noise = strip.distances[strip.band, left:right], _ABOVE_NOISE * strip.noise * strip.contrast
    pixels, grounds = (each[:, left:right].astype(int) for each in (strip.pixels[strip.band], strip.grounds))
    is_tinted = np.ptp(pixels - grounds, axis=2) > max(_TINT, 2 * noise)
    labels, stats = components(((distances > max(_FAINTEST * strip.contrast, noise)) | is_tinted).view(np.uint8))
    # What comes from above or below is another line, a rule or the art.
    is_own = (stats[:, 1] > 0) & (stats[:, 1] + stats[:, 3] < len(labels)) & (stats[:, 4] > _FRINGE)
    is_own &= (stats[:, 0] > 0) & (stats[:, 0] + stats[:, 2] < labels.shape[1])
    is_own[0] = False
    if not is_own.any():
        return
    # A full stop may follow, which was not read.
    last = int(np.argmax((stats[:, 0] + stats[:, 2]) * is_own))
    is_on_the_line = abs(strip.band.start + stats[last, 1] + stats[last, 3] - strip.baseline) < _THIN / 2 * strip.size
    is_own[last] &= not (is_on_the_line and stats[last, 2:4].max() < _THIN * strip.size)
    drawn = is_own.view(np.uint8).take(labels)
    columns = morph(drawn.max(axis=0, keepdims=True), cv2.MORPH_CLOSE, round(_PIECE_GAP * strip.size), 1)[0]
    for start, end in runs(columns):
        x, y, width, height = cv2.boundingRect(np.ascontiguousarray(drawn[:, start:end]))
        x, top = start + x, strip.band.start + y
        mark = Mark((left + x, top, left + x + width, top + height), drawn[y : y + height, x : x + width] > 0)
        # What has a colour of its own is no sign of the text, however small.
        is_coloured = is_tinted[y : y + height, x : x + width][mark.mask].mean() > _MOSTLY
        is_coloured &= np.ptp(strip.ink - strip.ground) < _TINT
        size = strip.size * (_SMALLER if is_coloured else 1)
        is_sized = _SHORTEST * size < height < _TALLEST * strip.size and _NARROWEST * size < width < _WIDEST * height
        is_level = top < strip.baseline - _LOWEST_TOP * strip.size
        is_level &= top + height > strip.baseline - _HIGHEST_FOOT * strip.size * (2 if is_coloured else 1)
        # An arrow may be much wider than it is high.
        is_flat = _FLATTEST * strip.size < height and _ROOM * strip.size < width + _FRINGE < _PAST_THE_END * strip.size
        is_flat &= top < strip.baseline - _MID_LINE * strip.size < top + height
        if ((is_sized and is_level) or (is_flat and height < size)) and stands_free(strip, mark):
            yield mark
