"""The ink of a sheet, whatever its ground, in pieces that can each be read alone: a line of prose, a cell, a dash."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from pipeline.model.boxes import grown
from pipeline.model.geometry import Array, bounds, components, grey, inside, morph, quad_size, runs
from pipeline.model.reading import Box

# The height of a capital, as a share of a detected line's. All other lengths are in heights of a capital.
CAPITAL = 0.55
_USUAL_CAPITAL = 24
# What is broader than this is ground, such as a stripe.
_BROADEST_INK = 1.3
_LEVEL_RULE, _UPRIGHT_RULE = 5, 2.9
# The widest space inside a piece, and the most that a line rises from end to end before it counts as slanted.
_SPACE, _RISE = 1.15, 0.5
_SPECK, _LEAST_SIGN, _TALLEST_SIGN = 0.09, 0.55, 2.9
# In tones of grey.
_FAINTEST, _DARK_GROUND, _OTHER_GROUND = 22, 90, 80
# The palest mark, as a share of the text's usual contrast; and its edge, as a share of its own.
_PALEST, _EDGE = 0.3, 0.45
# Around a sign that the detector missed, at most this share is inked. More is the grain of a picture.
_CROWDED = 0.06
# A line's core, above and below its middle; and how far beyond a piece's ends its marks are sought.
_CORE_ABOVE, _CORE_BELOW, _BEYOND = 0.4, 0.55, 0.3
# A mark that is this many times a line's height is not of that line.
_TOO_TALL = 1.5
# The pieces of a missed sign are this close, one above the other; and this much around it must be bare.
_STACKED, _CLEARANCE = 0.15, 0.45
# A sign is wider than this share of its height. One that is taller than _ONE_LINE has a tail, which is not its size.
_THINNEST_SIGN, _ONE_LINE, _WITHOUT_TAIL = 0.1, 1.3, 0.7
# A dash's least length and greatest thickness; then as shares: of its length, of its box, and of the ink there.
_SHORTEST_DASH, _THICKEST_DASH = 0.18, 0.33
_FLAT, _SOLID, _NEARLY_ALL = 0.8, 0.55, 0.7
# The share of a box's sides that one mark must take to span it.
_SPANNING = 0.85
# In tones of grey, for a sheet with no line.
_USUAL_CONTRAST = 150
# In pixels: the kernel that erases a rule with its fringe, the picture's own rim, and the smallest capital.
_RULE_KERNEL, _RIM, _LEAST_CAPITAL = 5, 2, 4
# In heights of a capital: the widest gap inside a missed sign, the width from which one is kept even among other
# ink, and a dash's greatest length.
_GAP_IN_A_SIGN, _WIDE_SIGN, _LONGEST_DASH = 0.5, 2, 2
# The grounds above and below a dash differ by less than this share of its contrast.
_SAME_GROUND = 0.5
# The most times that one long line counts towards the usual size.
_HEAVIEST_LINE = 8
# The side of the median filter that finds the ground, in steps of a quarter of a capital.
_GROUND_KERNEL = 11
# The quantiles of a line's tones that are taken for its darkest and its lightest.
_DARKEST, _LIGHTEST = 0.03, 0.97
# A dark stroke is no part of a dark ground if thinner than one part in this of the broadest ink.
_THIN_RULE = 5


class Piece(NamedTuple):
    # Close around its ink.
    box: Box
    # The height of the line that was detected there, or 0.
    line: float = 0


class Ink:
    def __init__(self, image: Array, lines: list[Array]) -> None:
        self.size = capital_height(lines)
        self._tones = grey(image)
        mask = _ink_of(self._tones, lines, self.size)
        large = np.zeros_like(mask)
        for line in lines:
            if _UPRIGHT_RULE * self.size < quad_size(line)[1] < quad_size(line)[0]:
                cv2.fillConvexPoly(large, line.round().astype(np.int32), (1,))
        self.walls: Array = morph(mask, cv2.MORPH_OPEN, 1, round(_UPRIGHT_RULE * self.size)) & ~large
        # What is left of a frame that the picture's own edge cuts.
        mask[:, :_RIM] = mask[:, -_RIM:] = 0
        rules = self.walls | (morph(mask, cv2.MORPH_OPEN, round(_LEVEL_RULE * self.size), 1) & ~large)
        self.mask: Array = mask & ~morph(rules, cv2.MORPH_DILATE, _RULE_KERNEL, _RULE_KERNEL)
        labels, stats = components(self.mask)
        is_kept = stats[:, 4] > (_SPECK * self.size) ** 2
        is_kept[0] = False
        self.mask = is_kept.view(np.uint8).take(labels)
        self._marks = np.column_stack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])[is_kept]

    def pieces(self, lines: list[Array], taken: Sequence[Box] = ()) -> tuple[list[Piece], list[Array]]:
        """The level lines parted at wide blanks, and all ink that they missed. Also the lines that stay whole."""
        left = self.mask.copy()
        for box in taken:
            _clear(left, box, 0)
        found: list[Piece] = []
        whole = []
        for line in sorted(lines, key=lambda line: quad_size(line)[1] - quad_size(line)[0]):
            box, height = bounds(line), quad_size(line)[1]
            is_slanted = abs(line[1, 1] - line[0, 1]) > _RISE * CAPITAL * height
            if is_slanted or not inside(self.mask, box).any():
                whole.append(line)
                cv2.fillConvexPoly(left, line.round().astype(np.int32), (0,))
            else:
                found += self._along(left, box, height, is_detected=True)
        return found + self._missed(left), whole

    def _along(self, left: Array, box: Box, height: float, is_detected: bool) -> list[Piece]:
        """The pieces that this box meets, out to their true ends. Their ink is taken out of `left`."""
        middle, size = (box[1] + box[3]) / 2, CAPITAL * height
        core = slice(max(0, round(middle - _CORE_ABOVE * size)), round(middle + _CORE_BELOW * size) + 1)
        is_inked = np.asarray(left[core].any(axis=0))
        is_text = morph(is_inked.view(np.uint8)[None], cv2.MORPH_CLOSE, round(_SPACE * size), 1)[0] > 0
        pieces = []
        for start, end in runs(is_text & ~self.walls[core].all(axis=0)):
            if start < box[2] and end > box[0] and is_inked[start:end].any():
                start, end = start + np.flatnonzero(is_inked[start:end])[[0, -1]] + [0, 1]
                own = self._around((int(start), round(middle - 0.5 * height), int(end), round(middle + 0.5 * height)))
                pieces.append(Piece(own, height if is_detected else 0))
                _clear(left, (own[0], max(own[1], box[1]), own[2], min(own[3], box[3])), 1)
                left[core, own[0] : own[2]] = 0
        return pieces

    def _around(self, box: Box) -> Box:
        """The box close around the marks of a line. One that runs into the next line is cut off."""
        height = box[3] - box[1]
        reach = round(_BEYOND * self.size)
        middles = (self._marks[:, :2] + self._marks[:, 2:]) / 2
        is_inside = ((np.add(box[:2], [-reach, 0]) <= middles) & (middles < np.add(box[2:], [reach, 0]))).all(axis=1)
        is_inside &= self._marks[:, 3] - self._marks[:, 1] < _TOO_TALL * height
        own = self._marks[is_inside & (self._marks[:, 0] < box[2] + reach) & (self._marks[:, 2] > box[0] - reach)]
        if not len(own):
            return box
        top, bottom = max(own[:, 1].min(), box[1] - height // 4), min(own[:, 3].max(), box[3] + height // 4)
        left, right = max(own[:, 0].min(), box[0] - 2 * reach), min(own[:, 2].max(), box[2] + 2 * reach)
        return int(min(left, box[0])), int(top), int(max(right, box[2])), int(bottom)

    def _missed(self, left: Array) -> list[Piece]:
        """The pieces that the detector passed over. It misses a lone digit or a dash, and tables are full of them."""
        size, pieces = self.size, []
        stats = components(morph(left, cv2.MORPH_CLOSE, round(_GAP_IN_A_SIGN * size), round(_STACKED * size)))[1][1:]
        for x, y, width, height, _ in sorted(stats.tolist(), key=lambda each: -each[3]):
            box = (x, y, x + width, y + height)
            is_sign = _LEAST_SIGN * size < height < _TALLEST_SIGN * size and width > _THINNEST_SIGN * height
            if not inside(left, box).any() or not (is_sign or self.is_a_dash(box)):
                continue
            around = inside(self.mask, grown(box, round(_CLEARANCE * size)))
            if around.sum() - inside(self.mask, box).sum() > _CROWDED * around.size and width < _WIDE_SIGN * size:
                continue
            if self._is_an_edge(box):
                continue
            line = max(height, size) / CAPITAL * (1 if height < _ONE_LINE * size else _WITHOUT_TAIL)
            middle = y + height / 2
            pieces += self._along(left, (x, round(middle - line / 2), x + width, round(middle + line / 2)), line, False)
            _clear(left, box, 0)
        return pieces

    def _is_an_edge(self, box: Box) -> bool:
        """Whether a mark is a scrap of a frame, which has another ground on each side."""
        reach = round(self.size / 4)
        beside = inside(self._tones, (box[0] - reach, box[1], box[2] + reach, box[3]))
        return bool(abs(np.median(beside[:, 0]) - np.median(beside[:, -1])) > _OTHER_GROUND)

    def is_light(self, box: Box) -> bool:
        """Whether the ink there is lighter than its ground."""
        tones, is_ink = inside(self._tones, box), inside(self.mask, box) > 0
        return bool(0 < is_ink.sum() < is_ink.size and tones[is_ink].mean() > tones[~is_ink].mean())

    def is_a_dash(self, box: Box) -> bool:
        """Whether a box holds a short solid bar. A speck beside it does not count."""
        part = inside(self.mask, box)
        stats = components(np.ascontiguousarray(part))[1][1:] if part.size else np.empty((0, 5))
        if not len(stats):
            return False
        x, y, width, height, area = stats[stats[:, 4].argmax()].tolist()
        has_the_length = _SHORTEST_DASH * self.size < width < _LONGEST_DASH * self.size
        is_bar = has_the_length and height < min(_THICKEST_DASH * self.size, _FLAT * width)
        if not is_bar or area < max(_SOLID * width * height, _NEARLY_ALL * part.sum()):
            return False
        # The edge of a stripe has another ground on each side.
        ys = np.clip(box[1] + y + np.array([-height - 1, height // 2, 2 * height + 1]), 0, len(self._tones) - 1)
        above, own, below = np.median(self._tones[ys, box[0] + x : box[0] + x + width], axis=1)
        return bool(abs(above - below) < _SAME_GROUND * min(abs(own - above), abs(own - below)))

    def is_one_mark(self, box: Box) -> bool:
        """Whether one mark spans the box, as a die's outline does."""
        sizes = self._marks[:, 2:] - self._marks[:, :2]
        is_within = (self._marks[:, :2] >= np.subtract(box[:2], 1)) & (self._marks[:, 2:] <= np.add(box[2:], 1))
        return bool((sizes[is_within.all(axis=1)] > _SPANNING * np.subtract(box[2:], box[:2])).all(axis=1).any())


def capital_height(lines: list[Array]) -> float:
    """The height of a capital in the sheet's usual type. Longer lines count for more."""
    sides = np.array([quad_size(line) for line in lines]).reshape(-1, 2)
    counts = np.clip(sides.max(axis=1) / np.maximum(1, sides.min(axis=1)), 1, _HEAVIEST_LINE).astype(int)
    return (
        max(_LEAST_CAPITAL, CAPITAL * float(np.median(np.repeat(sides.min(axis=1), counts))))
        if lines
        else _USUAL_CAPITAL
    )


def _ink_of(tones: Array, lines: list[Array], size: float) -> Array:
    """Thin shapes that are darker than their ground, or lighter where the ground is dark."""
    reach, step = round(_BROADEST_INK * size), max(1, round(size / 4))
    dark, light = (morph(tones, way, reach, reach) for way in (cv2.MORPH_BLACKHAT, cv2.MORPH_TOPHAT))
    # The spaces between dark letters are thin light shapes too, so the local median is taken for the ground.
    ground = cv2.resize(cv2.medianBlur(np.ascontiguousarray(tones[::step, ::step]), _GROUND_KERNEL), tones.shape[::-1])
    boxes = [box for box in map(bounds, lines) if inside(tones, box).size]
    spreads = [np.quantile(inside(tones, box)[::2, ::2], [_DARKEST, 0.5, _LIGHTEST]) for box in boxes]
    are_light = [high - usual > usual - low for low, usual, high in spreads]
    # Away from the lines, ink is light only on such grounds as light lines have.
    bears_light = np.arange(256) < _DARK_GROUND
    for (_, usual, _), is_light in zip(spreads, are_light, strict=True):
        bears_light[max(0, int(usual) - _FAINTEST) : int(usual) + _FAINTEST] = is_light
    strength = np.where(
        cv2.LUT(ground, bears_light.view(np.uint8)),
        cv2.min(light, cv2.subtract(tones, ground)),
        cv2.min(dark, cv2.subtract(ground, tones)),
    )
    for box, is_light in zip(boxes, are_light, strict=True):
        inside(strength, box)[:] = inside(light if is_light else dark, box)
    contrast = float(np.median([high - low for low, _, high in spreads] or [_USUAL_CONTRAST]))
    # A small stop or dash is paler than the letters, so each mark is cut at a share of its own darkness.
    peaks = morph(strength, cv2.MORPH_DILATE, round(size / 4), round(size / 4))
    is_ink = (strength > cv2.convertScaleAbs(peaks, alpha=_EDGE)) & (peaks > max(_FAINTEST, _PALEST * contrast))
    return np.asarray(is_ink & ~((dark > light) & _dark_ground(tones, reach))).view(np.uint8)


def _dark_ground(tones: Array, reach: int) -> Array:
    """Broad dark areas, with the slivers of them that lie between a light letter and the paper around."""
    is_dark = (tones < _DARK_GROUND).view(np.uint8)
    broad = morph(is_dark, cv2.MORPH_OPEN, reach, reach)
    if not broad.any():
        return broad > 0
    # Without this opening, a thin rule would join to them each letter that it touches.
    labels = components(morph(is_dark, cv2.MORPH_OPEN, max(2, reach // _THIN_RULE), max(2, reach // _THIN_RULE)))[0]
    is_ground = np.bincount(labels[broad > 0], minlength=labels.max() + 1) > 0
    return morph(is_ground.view(np.uint8).take(labels), cv2.MORPH_DILATE, 3, 3) > 0


def _clear(mask: Array, box: Box, margin: int) -> None:
    inside(mask, grown(box, margin))[:] = 0
