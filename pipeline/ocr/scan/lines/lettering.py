"""A line of marks that may be text, and how it is lifted off its background for reading."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from pipeline.model.reading import Box
from pipeline.ocr.scan.geometry import Array, morph, quantile, union
from pipeline.ocr.scan.lines.ink import Ink


@dataclass
class Lettering:
    box: Box
    marks: Array
    ink: Ink
    # The share of the marks that stand on the baseline, and that hang from the top line.
    on_baseline: float
    on_topline: float
    # How busy the picture is just above and below, against the letters' own contrast.
    clutter: float
    # How much the background itself varies there. Short lettering is believed only on a calm one.
    unevenness: float
    background: tuple[int, int, int]
    # The box and kind of each icon in the line, and the boxes that are left blank when it is lifted.
    icons: list[tuple[Box, str]] = field(default_factory=list)
    blanked: list[Box] = field(default_factory=list)

    @property
    def height(self) -> int:
        return self.box[3] - self.box[1]

    @cached_property
    def size(self) -> float:
        """The height of capitals and ascenders."""
        heights = self.ink.boxes[self.marks, 3] - self.ink.boxes[self.marks, 1]
        usual = quantile(heights, 0.85)
        # A line may have only one or two tall letters.
        tall = heights[(heights > 1.3 * usual) & (heights < 1.9 * usual)]
        return quantile(tall, 0.3) if len(tall) and len(heights) > 4 and usual < 1.25 * quantile(heights) else usual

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
        parts = np.split(boxes, np.flatnonzero(gaps > 2 * quantile(sides[:, 1 - along])) + 1)
        return [union(part.tolist()) for part in parts if len(part) > 2]

    @cached_property
    def lifted(self) -> tuple[Array, int, int]:
        """Black on white, with the position of its top left corner."""
        return _lift(self.ink, self)

    @cached_property
    def weight(self) -> float:
        """The mean thickness of the strokes, in pixels."""
        darkness = 1 - self.lifted[0].astype(np.float32) / 255
        outline = cv2.magnitude(*np.gradient(darkness)).sum()
        return float(2 * darkness.sum() / max(1, outline))


def _lift(ink: Ink, lettering: Lettering) -> tuple[Array, int, int]:
    left, top, right, bottom = lettering.box
    size = lettering.size
    # Room for accents above, and for quotes and stops at the ends.
    x0, y0 = max(0, round(left - 2.6 * size)), max(0, round(top - 0.7 * size))
    x1, y1 = round(right + 2 * size), round(bottom + 0.7 * size)
    labels, strength = ink.labels[y0:y1, x0:x1], ink.strength[y0:y1, x0:x1]
    present = np.flatnonzero(np.bincount(labels[labels > 0]))
    boxes = ink.boxes[present]
    is_inside = (boxes[:, 0] >= x0) & (boxes[:, 1] >= y0) & (boxes[:, 2] <= x1) & (boxes[:, 3] <= y1)
    contrast = quantile(ink.contrast[lettering.marks], 0.25)
    is_punctuation = is_inside & ~ink.is_taken[present] & (ink.contrast[present] > 0.5 * contrast)
    # A stretch of a frame or of a rule is no punctuation.
    is_punctuation &= ink.zones[present] == ink.zones[lettering.marks[0]]
    is_small = (boxes[:, 1] >= top - 0.45 * size) & (boxes[:, 3] <= bottom + 0.35 * size)
    is_small &= (boxes[:, 2] - boxes[:, 0] < 2.5 * size) & (boxes[:, 3] - boxes[:, 1] < 1.6 * size)
    # An italic f or a looped g shares neither the top nor the foot of its neighbours, so it is in no chain.
    is_letter = (boxes[:, 1] < (top + bottom) / 2) & (boxes[:, 3] > bottom - 0.3 * size) & (lettering.clutter < 0.1)
    is_letter &= np.maximum(left - boxes[:, 2], boxes[:, 0] - right) < 0.25 * size
    is_punctuation &= is_small | (is_letter & (boxes[:, 2] - boxes[:, 0] < 2.5 * size) & (len(lettering.marks) > 3))
    is_punctuation &= (boxes[:, 1] < bottom) | (boxes[:, 3] - boxes[:, 1] > 0.3 * size)
    kept = np.zeros(len(ink.boxes), np.uint8)
    kept[lettering.marks] = 1
    first, last = left, right
    fade = 0.6 if lettering.is_on_bare_ground else 0.3
    distances = np.maximum(left - boxes[:, 2], boxes[:, 0] - right)
    for index in np.flatnonzero(is_punctuation)[np.argsort(distances[is_punctuation])]:
        start, _, end, _ = boxes[index]
        if distances[index] < 0 or (
            max(first - end, start - last) < 0.8 * size and ink.stands_free(present[index], fade)
        ):
            kept[present[index]] = ink.is_taken[present[index]] = 1
            first, last = min(first, start), max(last, end)
    mask = kept.take(labels)
    # Letters that touch the art, or the next line, are kept as far as they lie in this one.
    core = np.s_[top - y0 : bottom - y0, left - x0 : right - x0]
    mask[core] |= (labels[core] > 0) & (ink.contrast > 0.4 * contrast).take(labels[core])
    reach = max(3, round(size / 5))
    columns = (strength * mask).max(axis=0, keepdims=True)
    peak = np.maximum(morph(columns, cv2.MORPH_DILATE, round(2 * size), 1), np.float32(contrast))
    floor = quantile(strength[labels == 0]) if not labels.all() else 0
    darkness = np.clip((strength - np.float32(floor)) / np.maximum(1, 0.92 * peak - floor), 0, 1)
    darkness *= morph(mask, cv2.MORPH_DILATE, reach, reach)
    for box in lettering.blanked:
        start, high, end, low = np.maximum(0, np.add(box, [-2 - x0, -2 - y0, 2 - x0, 2 - y0]))
        darkness[high:low, start:end] = 0
    return (255 - 255 * darkness).astype(np.uint8), x0, y0
