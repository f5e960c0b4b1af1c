"""Lifts the printed words of a text off their ground. Tolerances are in heights of a capital."""

import math
import re
from dataclasses import dataclass, replace
from itertools import pairwise, product

import cv2
import numpy as np

from pipeline.model.boxes import union
from pipeline.model.geometry import Array, View, bounds, channels, components, corners, filled, mapped, morph, runs
from pipeline.model.reading import Box, PrintedLine, PrintedWord
from pipeline.render.facsimile.changes import BULLET
from pipeline.text.markup import ICON

# Under this many degrees, words are moved along their slope and never resampled.
_LEVEL = 1.5
# Above and below the baseline: what a line's ink may reach, and where the middle of a mark of its own may be.
_BAND, _MIDDLES = (1.55, 0.55), (1.32, 0.22)
_THICKEST_STROKE = 0.6
# Past the ends of a line: where a stop that no reader saw may be, and how wide that is.
_OVERHANG, _STOP = 0.4, 0.3
_AFTER_AN_EMBLEM = 0.2
# The gap after an emblem is also this many times the widest between the word's letters.
_EMBLEM_GAP_RATIO = 1.8
# Of a word's length times its size.
_MOST_INK = 0.9
# Lines whose sizes were measured this close are of one size.
_SAME_SIZE = 0.3
# Of the contrast between ink and ground.
_NEAR_THE_INK, _OFF_THE_INK = 0.4, 0.7
_LEAST_INK_SHARE = 0.03
_ICON_CONTRAST = 36
# Above the baseline, the most that an icon among words reaches; and above and below it, what one usually does.
_TALLEST_ICON, _ICON_BAND = 2.0, (1.2, 0.4)
SOLID, _FAINT, _PALE = 0.5, 0.22, 0.52
# In pixels.
_FRINGE_OF_AN_ACCENT = 3
_TAILED = re.compile("[gjpqyJQç]")
# How far under the baseline a tail reaches, and the shortest rule.
_TAIL, _RULE = 0.45, 1.2
_DOTTED = re.compile(r"[ij'’\"À-ž]")
# Of the thickest stroke's half width.
_HAIRLINE = 0.5
# An outlined letter's coverage starts at the first, and falls by the second on the way from its ink to its outline.
_OUTLINED_COVERAGE, _OUTLINED_FALL = 1.15, 1.3
# The ring that gives a word's ground starts and ends at a capital's height over these.
_RING_START_DIVISOR, _RING_END_DIVISOR = 16, 5
# Of `SOLID`: enough coverage for a stroke, where the colour is the ink's.
_NEARLY_SOLID = 0.8
# The tallest letter that a word's box may have missed, and how much taller than the band above the baseline a mark is.
_TALLEST_LOST, _OVER_THE_BAND = 1.3, 0.1
# In overhangs: a territory that goes further past its word's box ends at another word, not at the line's end.
_TO_A_NEIGHBOUR = 1.5
# Above the baseline: the top and the foot of the band that letters cross, and where a joined letter is cut off.
_CORE_TOP, _CORE_FOOT, _JOINED_TOP = 0.7, 0.1, 1.25
# In pixels: a stroke's least blur, the height of capital that adds one to it, and the most that is added.
_LEAST_FRINGE, _SIZE_PER_FRINGE, _MOST_ADDED_FRINGE = 1.5, 20, 3


@dataclass(eq=False)
class InkedWord:
    text: str
    sure: bool
    # How much of each pixel it covers, from the top left corner `at`.
    alpha: Array
    at: tuple[int, int]
    ink: Array
    box: Box
    # Where the readers saw it, in case its ink was mistaken.
    read_at: Box | None = None

    @property
    def is_icon(self) -> bool:
        return bool(re.fullmatch(ICON, self.text))

    @property
    def window(self) -> tuple[slice, slice]:
        (x, y), (height, width) = self.at, self.alpha.shape
        return np.s_[y : y + height, x : x + width]


@dataclass(eq=False)
class InkedLine:
    words: list[InkedWord]
    size: float
    # The baseline, at x = 0.
    level: float
    slope: float

    def baseline(self, x: float) -> float:
        return self.level + self.slope * x

    @property
    def box(self) -> Box:
        return union(word.box for word in self.words)


def upright(picture: Array, lines: list[PrintedLine], reach: float, around: Box | None = None) -> View:
    """A window on some lines and on `reach` pixels around them, turned so that they run level."""
    runs = np.array([np.subtract(line.baseline[1], line.baseline[0]) for line in lines] or [(1, 0)]).sum(axis=0)
    degrees = math.degrees(math.atan2(runs[1], runs[0]))
    turn = np.vstack([cv2.getRotationMatrix2D((0, 0), degrees if abs(degrees) > _LEVEL else 0, 1), [0, 0, 1]])
    points = np.array([*(point for line in lines for point in line.polygon), *(corners(around) if around else ())])
    wanted = np.add(bounds(mapped(points, turn)), np.array([-1, -1, 1, 1]) * round(reach))
    whole = bounds(mapped(corners((0, 0, *picture.shape[1::-1])), turn))
    (left, top), (right, bottom) = np.maximum(wanted[:2], whole[:2]), np.minimum(wanted[2:], whole[2:])
    step = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]]) @ turn
    return View.of(picture).warped(step, (max(2, int(right - left)), max(2, int(bottom - top))))


def lifted(view: View, lines: list[PrintedLine], is_outlined: bool = False) -> list[InkedLine]:
    """Parts the words' ink from their ground.

    With `is_outlined`, each line's ink and ground are taken as they are given.
    """
    usual = float(np.median([line.size for line in lines] or [0]))
    sizes = [usual if abs(line.size / usual - 1) < _SAME_SIZE and len(lines) > 2 else line.size for line in lines]
    inked = [_lifted(view, x, max(4, size), is_outlined) for x, size in zip(lines, sizes, strict=True) if x.words]
    for above, below in pairwise(inked):
        for upper, lower in product(above.words, below.words):
            if _DOTTED.search(lower.text) and not upper.is_icon and not lower.is_icon:
                _share_out(upper, lower)
    return inked


def _share_out(upper: InkedWord, lower: InkedWord) -> None:
    """Settles the marks that two lines both claim: a loose one is the lower's accent, and a letter's foot is not."""
    ends = [np.add(word.at, word.alpha.shape[::-1]) for word in (upper, lower)]
    start, end = np.maximum(upper.at, lower.at), np.minimum(*ends)
    if (start >= end).any():
        return
    ours, theirs = (np.s_[start[1] - y : end[1] - y, start[0] - x : end[0] - x] for x, y in (upper.at, lower.at))
    if not (is_shared := np.minimum(upper.alpha[ours], lower.alpha[theirs]) > _FAINT).any():
        return
    labels, stats = components((upper.alpha > SOLID).astype(np.uint8))
    is_loose = np.bincount(labels[ours][is_shared], minlength=len(stats)) > stats[:, 4] / 2
    is_loose[0] = False
    if is_loose.any() and upper.text[-1].isalnum():
        upper.alpha = upper.alpha * ~nearest_to(is_loose[labels], labels > 0, _FRINGE_OF_AN_ACCENT)
    lower.alpha[theirs][upper.alpha[ours] > _FAINT] = 0


def _lifted(view: View, printed: PrintedLine, size: float, is_outlined: bool) -> InkedLine:
    (x0, y0), (x1, y1) = mapped(np.array(printed.baseline), view.step)
    slope = (y1 - y0) / (x1 - x0) if x1 - x0 > size else 0
    line = InkedLine([], size, y0 - slope * x0, slope)
    boxes = [bounds(mapped(corners(word.box), view.step)) for word in printed.words]
    cuts = [x0 - _OVERHANG * size, *((a[2] + b[0]) / 2 for a, b in pairwise(boxes)), x1 + _OVERHANG * size]
    colours = (channels(printed.ink), channels(printed.ground) if is_outlined else None)
    for word, box, territory in zip(printed.words, boxes, pairwise(cuts), strict=True):
        line.words.append(_word(view.image, word, box, territory, line, colours))
    line.words[:1] = _apart_from_its_emblem(line.words[0], size)
    return line


def _apart_from_its_emblem(word: InkedWord, size: float) -> list[InkedWord]:
    """Takes a bullet or an emblem off a line's first word. Readers pass over it, but count it in that word's box."""
    marks = runs((word.alpha > SOLID).any(axis=0))
    gaps = [after[0] - before[1] for before, after in pairwise(marks)]
    if not word.text[:2].isalpha() or len(gaps) < 2:
        return [word]
    if gaps[0] < max(_AFTER_AN_EMBLEM * size, _EMBLEM_GAP_RATIO * max(gaps[1:])):
        return [word]
    (x, y), (left, top, right, bottom), cut = word.at, word.box, marks[0][1] + gaps[0] // 2
    emblem = InkedWord(BULLET, False, word.alpha[:, :cut], word.at, word.ink, (left, top, x + marks[0][1], bottom))
    return [
        emblem,
        replace(word, alpha=word.alpha[:, cut:], at=(x + cut, y), box=(x + marks[1][0], top, right, bottom)),
    ]


def _word(
    image: Array,
    word: PrintedWord,
    box: Box,
    own: tuple[float, float],
    line: InkedLine,
    colours: tuple[Array, Array | None],
) -> InkedWord:
    base, size = line.baseline((box[0] + box[2]) / 2), line.size
    if re.fullmatch(ICON, word.text) and base - box[1] > _TALLEST_ICON * size and line.words:
        # It touches an icon on the line above, and the readers took the two for one.
        box = (box[0], round(base - _ICON_BAND[0] * size), box[2], round(base + _ICON_BAND[1] * size))
    left, right = min(own[0], box[0]) - size / 2, max(own[1], box[2]) + size / 2
    top, bottom = min(base - _BAND[0] * size, box[1] - 3), max(base + _BAND[1] * size, box[3] + 3)
    height, width = image.shape[:2]
    x, y = int(np.clip(left, 0, width - 2)), int(np.clip(top, 0, height - 2))
    patch = image[y : max(y + 2, int(bottom)), x : max(x + 2, int(right))].astype(np.float32)
    inner = (max(0, box[0] - x), max(0, box[1] - y), max(1, box[2] - x), max(1, box[3] - y))
    (ink, outline), ground = colours, _ground(patch, inner, size)
    if re.fullmatch(ICON, word.text):
        alpha = _icon(patch, inner, ground)
    else:
        if outline is None:
            ink = _ink(patch[inner[1] : inner[3], inner[0] : inner[2]].reshape(-1, 3), ink, ground)
            alpha, solid = _coverage(patch, ink, ground, size)
        else:
            off_the_ink = np.linalg.norm(patch - ink, axis=2) / np.linalg.norm(outline - ink)
            alpha = np.clip(_OUTLINED_COVERAGE - off_the_ink * _OUTLINED_FALL, 0, 1)
            alpha, solid = alpha.astype(np.float32), (alpha > SOLID).astype(np.uint8)
        if _TAILED.search(word.text):
            solid = _off_the_frame(solid, base - y, size)
            inner = (*inner[:3], max(inner[3], round(base - y + _TAIL * size)))
        mine = _own(alpha, solid, inner, (own[0] - x, own[1] - x), base - y, size)
        if _DOTTED.search(word.text):
            # Accents and dots are often fainter than their letters.
            top, bottom = (max(0, round(base - y - share * size)) for share in (_MIDDLES[0], 0.5))
            above = np.s_[top:bottom, inner[0] : inner[2]]
            mine[above] |= ((alpha > _FAINT) & nearest_to(mine, solid > 0, _STOP * size))[above]
        alpha = alpha * nearest_to(mine, solid > 0, fringe(size))
    across, down, wide, high = cv2.boundingRect((alpha > SOLID).astype(np.uint8))
    found = (x + across, y + down, x + across + wide, y + down + high) if wide else box
    return InkedWord(word.text, word.sure, alpha, (x, y), ink, found, box)


def _ground(patch: Array, box: Box, size: float) -> Array:
    """The usual colour just around a word."""
    near, far = max(1, round(size / _RING_START_DIVISOR)), max(3, round(size / _RING_END_DIVISOR))
    ring = np.zeros(patch.shape[:2], bool)
    for reach, value in ((far, True), (near, False)):
        ring[max(0, box[1] - reach) : box[3] + reach, max(0, box[0] - reach) : box[2] + reach] = value
    return np.asarray(np.median(patch[ring] if ring.any() else patch.reshape(-1, 3), axis=0))


def _ink(pixels: Array, of_the_line: Array, ground: Array) -> Array:
    """The colour at the heart of a word's strokes. A label may have another than its line."""
    if not len(pixels):
        return of_the_line.astype(np.float32)
    direction = of_the_line - ground
    is_near = np.linalg.norm(pixels - of_the_line, axis=1) < _NEAR_THE_INK * np.linalg.norm(direction)
    is_the_lines = is_near.mean() > _LEAST_INK_SHARE
    depth = (pixels - ground) @ direction if is_the_lines else np.linalg.norm(pixels - ground, axis=1)
    return np.asarray(pixels[depth >= np.quantile(depth, 1 - 2 * _LEAST_INK_SHARE)].mean(axis=0))


def _coverage(patch: Array, ink: Array, ground: Array, size: float) -> tuple[Array, Array]:
    """How much ink each pixel has, over a ground that may vary; and which pixels are strokes beyond doubt."""
    contrast = max(1.0, float(np.linalg.norm(ink - ground)))
    direction = ((ink - ground) / contrast).astype(np.float32)
    depth, reach = patch @ direction, round(_THICKEST_STROKE * size)
    under = morph(cv2.blur(depth, (3, 3)), cv2.MORPH_OPEN, reach, reach)
    alpha = (depth - under) / np.maximum(ink @ direction - under, contrast / 2)
    # An opening follows the lows of the ground's grain.
    grain = float(np.median(alpha[alpha < SOLID] if (alpha < SOLID).any() else 0))
    alpha = np.clip((alpha - grain) / (1 - grain), 0, 1).astype(np.float32)
    is_inky = np.square(patch - ink).sum(axis=2) < (_OFF_THE_INK * contrast) ** 2
    return alpha, ((alpha > _NEARLY_SOLID * SOLID) & is_inky).astype(np.uint8)


def _off_the_frame(solid: Array, base: float, size: float) -> Array:
    """The strokes, parted from a frame or a rule that their tails touch."""
    low, parted = max(0, round(base + _MIDDLES[1] * size)), solid.copy()
    if len(solid) > low:
        is_a_rule = morph(morph(solid[low:], cv2.MORPH_DILATE, 1, 3), cv2.MORPH_OPEN, round(_RULE * size), 1)
        parted[low:][is_a_rule > 0] = 0
    return parted


def _own(alpha: Array, solid: Array, box: Box, territory: tuple[float, float], base: float, size: float) -> Array:
    """Its strokes, without the marks of other words, other lines and the frame."""
    labels, stats = components(solid)
    left, top, width, height = stats[:, :4].T
    x, y = left + width / 2, top + height / 2
    is_level = (y > base - _MIDDLES[0] * size) & (y < base + _MIDDLES[1] * size)
    is_inside = (x >= box[0]) & (x <= box[2])
    is_a_stop = (width < _STOP * size) & (height < size) & (y > base - size)
    is_whole = (left > 0) & (top > 0) & (left + width < solid.shape[1]) & (top + height < solid.shape[0])
    is_between = (x >= territory[0]) & (x < territory[1])
    is_lost = is_between & (y > base - size) & (y < base) & (height < _TALLEST_LOST * size)
    past_the_box = np.where(x < box[0], box[0] - territory[0], territory[1] - box[2])
    has_neighbour = past_the_box > _TO_A_NEIGHBOUR * _OVERHANG * size
    is_kept = is_whole & is_level & is_between & (is_inside | is_a_stop | (is_lost & has_neighbour))
    # A mark that is pale all over is a part of the ground, but for a small one among the letters.
    strength = np.bincount(labels.ravel(), alpha.ravel(), len(stats)) / np.maximum(1, stats[:, 4])
    is_kept &= (strength > _PALE) | ((np.maximum(width, height) < _STOP * size) & is_inside)
    is_kept &= (height < (_BAND[0] + _OVER_THE_BAND) * size) & (~is_inside | (width < box[2] - box[0] + _STOP * size))
    # A letter that touches the frame or the next line is cut off at its word's box.
    core = labels[max(0, round(base - _CORE_TOP * size)) : max(1, round(base - _CORE_FOOT * size)), box[0] : box[2]]
    is_joined = (np.bincount(core.ravel(), minlength=len(stats)) > size) & ~is_kept & (is_between | (width > size))
    # A wide area of the ink's colour is no letter.
    is_joined &= stats[:, 4] < _MOST_INK * (box[2] - box[0]) * size
    is_kept[0] = is_joined[0] = False
    mine = is_kept[labels]
    rows = slice(max(box[1], round(base - _JOINED_TOP * size)), min(box[3], round(base + _TAIL * size)))
    cut = np.s_[rows, box[0] : box[2]]
    if (joined := is_joined[labels[cut]].astype(np.uint8)).any():
        # A thin rule that runs into a heavy letter is not a part of it.
        hairline = int(cv2.distanceTransform(np.pad(joined, 1), cv2.DIST_L2, 3).max() * _HAIRLINE)
        mine[cut] |= morph(joined, cv2.MORPH_OPEN, hairline, hairline) > 0
    return np.asarray(mine)


def nearest_to(mine: Array, solid: Array, reach: float) -> Array:
    """The pixels within reach of `mine`, and no nearer to the rest of `solid`."""
    near, other = (cv2.distanceTransform((~each).astype(np.uint8), cv2.DIST_L2, 3) for each in (mine, solid & ~mine))
    return np.asarray((near <= reach) & (near <= other))


def fringe(size: float) -> float:
    """How far a stroke's blur reaches, in pixels."""
    return _LEAST_FRINGE + min(size / _SIZE_PER_FRINGE, _MOST_ADDED_FRINGE)


def _icon(patch: Array, box: Box, ground: Array) -> Array:
    differs = np.zeros(patch.shape[:2], np.uint8)
    inside = np.s_[max(0, box[1] - 1) : box[3] + 1, max(0, box[0] - 1) : box[2] + 1]
    differs[inside] = abs(patch[inside] - ground).max(axis=2) > _ICON_CONTRAST
    return np.asarray(cv2.blur(grown(filled(differs), 1).astype(np.float32), (3, 3)))


def grown(mask: Array, radius: float) -> Array:
    return np.asarray(cv2.distanceTransform((mask == 0).astype(np.uint8), cv2.DIST_L2, 3) <= radius)
