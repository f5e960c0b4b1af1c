"""Finds lines of lettering, dark on light or light on dark, and lifts each off its background.

Marks of letter size that stand side by side on one baseline are lettering. Art seldom is.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from pipeline.model.reading import Box
from pipeline.ocr.scan.geometry import Array, grey, morph, runs, union

_FAINTEST_INK = 30
# In letter heights: the widest space inside a line, and how far a letter may stray from the baseline.
_WIDEST_SPACE = 1.7
_BASELINE_TOLERANCE = 0.13


@dataclass
class Lettering:
    box: Box
    marks: Array
    ink: "Ink"
    # The share of the marks that stand on the baseline, and that hang from the top line.
    on_baseline: float
    on_topline: float
    # How busy the picture is just above and below, against the letters' own contrast.
    clutter: float
    # How much the background itself varies there. Short lettering is believed only on a calm one.
    unevenness: float
    background: tuple[int, int, int]

    @property
    def height(self) -> int:
        return self.box[3] - self.box[1]

    @cached_property
    def size(self) -> float:
        """The height of capitals and ascenders."""
        return float(np.percentile(self.ink.boxes[self.marks, 3] - self.ink.boxes[self.marks, 1], 85))

    @property
    def is_plain_text(self) -> bool:
        return len(self.marks) >= 5 and self.on_baseline >= 0.65 and self.clutter < 0.12

    @property
    def is_on_bare_ground(self) -> bool:
        return self.unevenness < 0.055 and self.clutter < 0.2

    def stretches(self) -> list[Box]:
        """The box, cut at wide gaps. Dashes of a cut line can chain the text of two cards across one."""
        boxes = self.ink.boxes[self.marks]
        sides = boxes[:, 2:] - boxes[:, :2]
        along = int(self.height > self.box[2] - self.box[0])
        letters = sides[:, along] > 0.25 * sides[:, 1 - along]
        boxes = boxes[letters][np.argsort(boxes[letters, along])]
        gaps = boxes[1:, along] - np.maximum.accumulate(boxes[:-1, along + 2])
        parts = np.split(boxes, np.flatnonzero(gaps > 2 * np.median(sides[:, 1 - along])) + 1)
        return [union(part.tolist()) for part in parts if len(part) > 2]

    @cached_property
    def lifted(self) -> tuple[Array, int, int]:
        """Black on white, with the position of its top left corner."""
        return self.ink.lift(self)

    @cached_property
    def weight(self) -> float:
        """The mean thickness of the strokes, in pixels."""
        darkness = 1 - self.lifted[0].astype(np.float32) / 255
        outline = np.hypot(*np.gradient(darkness)).sum()
        return float(2 * darkness.sum() / max(1, outline))


class Ink:
    """The marks of one polarity."""

    def __init__(self, image: Array, is_light: bool, widest_stroke: int, erased: Array | None) -> None:
        self.image = image
        red, green, blue = cv2.split(image)
        # White type stands out most in the darkest channel, and black type in the lightest.
        extreme = cv2.min(cv2.min(red, green), blue) if is_light else cv2.max(cv2.max(red, green), blue)
        self._tone = cv2.addWeighted(grey(image), 0.4 if is_light else 0.7, extreme, 0.6 if is_light else 0.3, 0)
        self._tone = self._tone if is_light else cv2.bitwise_not(self._tone)
        self.strength = morph(cv2.GaussianBlur(self._tone, (3, 3), 0.6), cv2.MORPH_TOPHAT, widest_stroke, widest_stroke)
        if erased is not None:
            self.strength[erased > 0] = 0
        peak = morph(self.strength, cv2.MORPH_DILATE, widest_stroke * 2 // 3, widest_stroke * 2 // 3)
        mask = (self.strength > np.maximum(cv2.convertScaleAbs(peak, alpha=0.55), _FAINTEST_INK)).astype(np.uint8)
        _, labels, stats, _ = cv2.connectedComponentsWithStats(mask, connectivity=8)
        self.labels: Array = labels
        self.boxes = np.column_stack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])
        self._areas = stats[:, 4]
        inked = self.labels[mask > 0]
        self._contrast = np.bincount(inked, self.strength[mask > 0], len(stats)) / np.maximum(1, self._areas)
        self._contrast[
            self._gaps(np.bincount(inked, self._tone[mask > 0], len(stats)) / np.maximum(1, self._areas))
        ] = 0
        # Dashed cut lines and slivers of the next card, at the picture's sides.
        width = image.shape[1]
        is_at_a_side = (self.boxes[:, 2] < 0.035 * width) | (self.boxes[:, 0] > 0.965 * width)
        self._contrast[is_at_a_side & (stats[:, 2] < 8) & (stats[:, 3] > 2.5 * stats[:, 2])] = 0
        self._owner = np.zeros(len(stats), bool)
        # No line runs across a table's rule.
        self._zones = np.zeros(len(stats), np.int32)
        if erased is not None:
            self._zones[inked.astype(int)] = cv2.connectedComponents(1 - erased, connectivity=4)[1][mask > 0]
        self._sizes = (widest_stroke * 0.3, widest_stroke * 7)

    def _gaps(self, tones: Array) -> Array:
        """The gaps between dark letters look like light letters, but have the colour of what is all around."""
        left, top, right, bottom = self.boxes.T
        height, width = self._tone.shape
        around = [
            self._tone[np.clip(y, 0, height - 1), np.clip(x, 0, width - 1)]
            for step in (3, 7)
            for y in (top - step, bottom + step - 1)
            for x in (left - step, (left + right) // 2, right + step - 1)
        ]
        return np.asarray(tones - np.median(around, axis=0) < 0.35 * self._contrast)

    def letterings(self, fewest_marks: int, sideways: bool = False) -> list[Lettering]:
        boxes = self.boxes[:, [1, 0, 3, 2]] if sideways else self.boxes
        widths, heights = boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1]
        is_letter = (heights >= self._sizes[0]) & (heights <= self._sizes[1]) & (widths <= 9 * heights)
        is_letter &= (self._areas > 0.13 * widths * heights) & (heights < 18 * widths)
        is_letter &= self._contrast > 0
        is_letter[0] = False
        found = []
        chains = self._chains(boxes, np.flatnonzero(is_letter))
        for marks in chains if fewest_marks > 1 else self._bridged(chains):
            marks = marks if sideways or len(marks) < 4 else self._without_slivers(marks)
            if len(marks) >= fewest_marks and (lettering := self._judged(marks, boxes[marks], sideways)):
                found.append(lettering)
                self._owner[marks] = len(marks) > 2
        return found

    def whatever_is_in(self, box: Box) -> Lettering | None:
        """All the clear marks in a table's cell, however unlike a line they look."""
        is_inside = (self.boxes[:, :2] >= box[:2]).all(axis=1) & (self.boxes[:, 2:] <= box[2:]).all(axis=1)
        marks = np.flatnonzero(is_inside & (self._contrast > 2 * _FAINTEST_INK) & (self._areas > 8))
        return (
            Lettering(union(self.boxes[marks].tolist()), marks, self, 1, 1, 0, 0, (255, 255, 255))
            if len(marks)
            else None
        )

    def _bridged(self, chains: list[Array]) -> list[Array]:
        """Joins the parts of a line that wide spaces around a colon or a dash kept apart."""
        spans = [(self.boxes[marks, :2].min(axis=0), self.boxes[marks, 2:].max(axis=0)) for marks in chains]
        order = sorted((index for index, marks in enumerate(chains) if len(marks) > 1), key=lambda i: spans[i][0][0])
        joined = {index: index for index in range(len(chains))}
        for position, index in enumerate(order):
            (_, top), (right, bottom) = spans[index]
            for other in order[position + 1 :]:
                (left, other_top), (_, other_bottom) = spans[other]
                height = min(bottom - top, other_bottom - other_top)
                is_level = (
                    min(bottom, other_bottom) - max(top, other_top)
                    > 0.7 * height
                    > 0.3 * max(bottom - top, other_bottom - other_top)
                )
                if (
                    is_level
                    and -height < left - right < 4 * height
                    and self._is_bridge(chains[index], chains[other], right, left, top, bottom)
                ):
                    joined[other] = joined[index]
                    break
        lines = defaultdict(list)
        for index, first in joined.items():
            lines[first].append(chains[index])
        return [np.concatenate(parts) for parts in lines.values()]

    def _is_bridge(self, one: Array, other: Array, start: int, end: int, top: int, bottom: int) -> bool:
        contrasts = sorted(float(np.median(self._contrast[marks])) for marks in (one, other))
        blanks = runs(~self.labels[top:bottom, start:end].any(axis=0))
        is_near = all(right - left < 1.25 * (bottom - top) for left, right in blanks)
        return is_near and contrasts[0] > 0.55 * contrasts[1] and self._zones[one[0]] == self._zones[other[0]]

    def _without_slivers(self, marks: Array) -> Array:
        """A line that ends near a frame picks up the frame's corners and knobs."""
        marks = marks[np.argsort(self.boxes[marks, 0])]
        for _ in range(3):
            for end, inner in ((0, 1), (-1, -2)):
                if len(marks) > 3:
                    one, other = self.boxes[marks[end]], self.boxes[marks[inner]]
                    is_apart = max(one[0] - other[2], other[0] - one[2]) > 0.4 * (other[3] - other[1])
                    is_paired = end == -1 and self.boxes[marks[-2], 0] - self.boxes[marks[-3], 2] > other[3] - other[1]
                    if (is_apart or is_paired) and not self._stands_free(marks[end]):
                        marks = np.delete(marks, end)
        return marks

    def _stands_free(self, mark: int) -> bool:
        """False for a sliver of some broad shape, whose colour carries on beside it."""
        left, top, right, bottom = self.boxes[mark].tolist()
        area = np.s_[max(0, top - 4) : bottom + 4, max(0, left - 4) : right + 4]
        tone, labels = self._tone[area], self.labels[area]
        is_broad = (self.strength[area] < 0.3 * self._contrast[mark]) & (
            tone > tone[labels == mark].mean() - 0.3 * self._contrast[mark]
        )
        return bool(is_broad.mean() < 0.04)

    def _chains(self, boxes: Array, letters: Array) -> list[Array]:
        letters = letters[np.argsort(boxes[letters, 1])]
        left, top, right, bottom = boxes[letters].T
        height, contrast = bottom - top, self._contrast[letters]
        parent = list(range(len(letters)))

        def root(index: int) -> int:
            while parent[index] != index:
                parent[index] = index = parent[parent[index]]
            return index

        for start in range(0, len(letters), 200):
            ours = np.s_[start : start + 200, None]
            theirs = np.s_[None, start : np.searchsorted(top, bottom[ours].max())]
            taller, shorter = (
                np.maximum(height[ours], height[theirs]),
                np.minimum(height[ours], height[theirs]),
            )
            shared = np.minimum(bottom[ours], bottom[theirs]) - np.maximum(top[ours], top[theirs])
            gap = np.maximum(left[ours] - right[theirs], left[theirs] - right[ours])
            is_level = np.minimum(abs(bottom[ours] - bottom[theirs]), abs(top[ours] - top[theirs])) <= 0.25 * taller
            is_alike = np.minimum(contrast[ours], contrast[theirs]) > 0.5 * np.maximum(contrast[ours], contrast[theirs])
            is_near = (gap < _WIDEST_SPACE * (taller + shorter) / 2) & (gap > -0.9 * shorter)
            linked = is_near & is_level & is_alike & (shared > 0.7 * shorter) & (taller < 2.1 * shorter)
            linked &= self._zones[letters][ours] == self._zones[letters][theirs]
            for one, other in (np.argwhere(linked) + start).tolist():
                parent[root(one)] = root(other)
        chains = defaultdict(list)
        for index, label in enumerate(letters):
            chains[root(index)].append(label)
        return [np.array(chain) for chain in chains.values()]

    def _judged(self, marks: Array, boxes: Array, sideways: bool) -> Lettering | None:
        size = float(np.median(boxes[:, 3] - boxes[:, 1]))
        on_baseline, on_topline = (_aligned(boxes[:, 0], boxes[:, edge], size) for edge in (3, 1))
        if max(on_baseline, on_topline) < 0.5:
            return None
        left, top = self.boxes[marks, :2].min(axis=0).tolist()
        right, bottom = self.boxes[marks, 2:].max(axis=0).tolist()
        margin = max(2, round(size / 6))
        area = np.s_[max(0, top - margin) : bottom + margin, max(0, left - margin) : right + margin]
        tone, is_ink = self._tone[area], self.labels[area] > 0
        is_rim = np.ones(tone.shape, bool)
        is_rim[margin - 1 : 1 - margin, margin - 1 : 1 - margin] = False
        # The same test as in _gaps, for the line as a whole.
        contrast = float(np.median(self._contrast[marks]))
        if float(np.median(tone[is_ink])) - float(np.median(tone[is_rim])) < 0.6 * contrast:
            return None
        clutter = float(np.mean(self.strength[area][is_rim] > 0.4 * contrast))
        red, green, blue = np.median(self.image[area][is_rim], axis=0).astype(int).tolist()
        is_bare = is_rim & (morph(is_ink.astype(np.uint8), cv2.MORPH_DILATE, 5, 5) == 0)
        dark, light = np.percentile(tone[is_bare if is_bare.sum() > 0.6 * is_rim.sum() else is_rim], [8, 92])
        unevenness = float(light - dark) / 2 / contrast
        box = (left, top, right, bottom)
        return Lettering(box, marks, self, on_baseline, on_topline, clutter, unevenness, (red, green, blue))

    def lift(self, lettering: Lettering) -> tuple[Array, int, int]:
        left, top, right, bottom = lettering.box
        size = lettering.size
        # Room for accents above, and for quotes and stops at the ends.
        x0, y0 = max(0, round(left - 2.6 * size)), max(0, round(top - 0.45 * size))
        x1, y1 = round(right + 2 * size), round(bottom + 0.35 * size)
        labels, strength = self.labels[y0:y1, x0:x1], self.strength[y0:y1, x0:x1]
        present = np.unique(labels)[1:] if not labels.all() else np.unique(labels)
        boxes = self.boxes[present]
        is_inside = (boxes[:, 0] >= x0) & (boxes[:, 1] >= y0) & (boxes[:, 2] <= x1) & (boxes[:, 3] <= y1)
        contrast = float(np.percentile(self._contrast[lettering.marks], 25))
        is_punctuation = is_inside & ~self._owner[present] & (self._contrast[present] > 0.5 * contrast)
        # A stretch of a frame or of a rule is no punctuation.
        is_punctuation &= self._zones[present] == self._zones[lettering.marks[0]]
        is_punctuation &= (boxes[:, 2] - boxes[:, 0] < 2.5 * size) & (boxes[:, 3] - boxes[:, 1] < 1.6 * size)
        is_punctuation &= (boxes[:, 1] < bottom) | (boxes[:, 3] - boxes[:, 1] > 0.3 * size)
        kept = np.zeros(len(self.boxes), np.uint8)
        kept[lettering.marks] = 1
        first, last = left, right
        distances = np.maximum(left - boxes[:, 2], boxes[:, 0] - right)
        for index in np.flatnonzero(is_punctuation)[np.argsort(distances[is_punctuation])]:
            start, _, end, _ = boxes[index]
            if distances[index] < 0 or (
                max(first - end, start - last) < 0.8 * size and self._stands_free(present[index])
            ):
                kept[present[index]] = self._owner[present[index]] = 1
                first, last = min(first, start), max(last, end)
        mask = kept[labels]
        # Letters that touch the art, or the next line, are kept as far as they lie in this one.
        core = np.s_[top - y0 : bottom - y0, left - x0 : right - x0]
        mask[core] |= (labels[core] > 0) & (self._contrast[labels[core]] > 0.4 * contrast)
        reach = max(3, round(size / 5))
        peak = np.maximum(morph(strength * mask, cv2.MORPH_DILATE, round(2 * size), 2 * (y1 - y0)), contrast)
        floor = float(np.median(strength[labels == 0])) if not labels.all() else 0
        darkness = np.clip((strength - floor) / np.maximum(1, 0.92 * peak - floor), 0, 1)
        darkness *= morph(mask, cv2.MORPH_DILATE, reach, reach)
        return (255 - 255 * darkness).astype(np.uint8), x0, y0


def _aligned(xs: Array, ys: Array, size: float) -> float:
    """The share of the points that lie on one nearly level line."""
    slopes = np.array([0, -0.01, 0.01, -0.025, 0.025, -0.06, 0.06, -0.11, 0.11] if len(xs) > 5 else [0])
    levels = ys[None] - slopes[:, None] * xs[None]
    near = abs(levels - np.median(levels, axis=1, keepdims=True)) <= max(1.2, _BASELINE_TOLERANCE * size)
    return float(near.mean(axis=1).max())


def find_inks(image: Array, widest_stroke: int, erased: Array | None = None) -> list[Ink]:
    return [Ink(image, is_light, widest_stroke, erased) for is_light in (False, True)]


def find_letterings(inks: list[Ink], fewest_marks: int = 1, sideways: bool = False) -> list[Lettering]:
    """Where two overlap, the one with more marks is the text and the other is a part of it."""
    found = [lettering for ink in inks for lettering in ink.letterings(fewest_marks, sideways)]
    short = [each for each in found if len(each.marks) <= 3]
    # A ring or a hexagon around a number is not the number.
    found = [each for each in found if len(each.marks) > 1 or not any(_encloses(each, other) for other in short)]
    kept: list[Lettering] = []
    taken = np.zeros(inks[0].labels.shape, np.uint8)
    for lettering in sorted(
        found, key=lambda each: (-len(each.marks) * each.on_baseline * (1 - 2 * each.clutter), -each.height)
    ):
        left, top, right, bottom = lettering.box
        if taken[top:bottom, left:right].mean() < 0.5:
            kept.append(lettering)
            # Commas and quotes at its ends are lifted with it, so they are not letterings of their own.
            reach = round(0.8 * lettering.size) if lettering.clutter < 0.1 else 0
            drop = reach // 3
            taken[max(0, top - drop) : bottom + drop, max(0, left - reach) : right + reach] = 1
    return sorted(kept, key=lambda each: (each.box[1], each.box[0]))


def _encloses(outer: Lettering, inner: Lettering) -> bool:
    is_around = all(np.less(outer.box[:2], inner.box[:2])) and all(np.greater(outer.box[2:], inner.box[2:]))
    return is_around and outer.ink is inner.ink and inner.height > 0.3 * outer.height
