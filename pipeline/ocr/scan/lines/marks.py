"""What is asked of any mark in a line: its stroke, its neighbours and the ground around it."""

import cv2
import numpy as np

from pipeline.model.boxes import union
from pipeline.model.geometry import morph, quantile
from pipeline.ocr.scan.lines.strip import Mark, Strip

# Two marks are one if they overlap by this share of the narrower.
_OVERLAP = 0.3
# In pixels of a strip: the ring in which ground is sought around an icon.
_RING_FROM, _RING_TO = 7, 15
# Ground is within this share of the contrast, or this multiple of its own noise.
_BARE, _WITHIN_NOISE = 0.22, 1.3
# So much of the ring must be ground, between letters and at an end.
_FREE_BETWEEN, _FREE_AT_AN_END = 0.6, 0.62
# The shortest mark that shows the type's weight, in heights of a capital; and the quantile of those that is a letter's.
_SHORTEST_LETTER, _THIN_MARKS = 0.4, 0.3


def stands_free(strip: Strip, mark: Mark) -> bool:
    """Whether a mark has the line's ground all around it, as an icon has and a rivet or a frame's corner has not."""
    mask = np.zeros(strip.labels.shape, np.uint8)
    mask[mark.area] = mark.mask
    ring = morph(mask, cv2.MORPH_DILATE, _RING_TO, _RING_TO) > morph(mask, cv2.MORPH_DILATE, _RING_FROM, _RING_FROM)
    is_ground = strip.distances[ring] < max(_BARE, _WITHIN_NOISE * strip.noise) * strip.contrast
    letters = [other.x for other in strip.marks if not mark.box[0] <= other.x <= mark.box[2]]
    is_between_letters = min(letters, default=np.inf) < mark.x < max(letters, default=0)
    # The further the ground is from even, the less a blot at the line's end is believed.
    return bool(is_ground.mean() > (_FREE_BETWEEN if is_between_letters else _FREE_AT_AN_END + strip.noise))


def usual_stroke(strip: Strip) -> float:
    strokes = [mark.thickness for mark in strip.marks if mark.height > _SHORTEST_LETTER * strip.size]
    return quantile(np.array(strokes), _THIN_MARKS) if len(strokes) > 2 else 0


def gap(one: Mark, other: Mark) -> int:
    return max(one.box[0] - other.box[2], other.box[0] - one.box[2])


def without_overlaps(marks: list[Mark]) -> list[Mark]:
    kept: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: mark.box[0]):
        if kept and kept[-1].box[2] - mark.box[0] > _OVERLAP * min(mark.width, kept[-1].width):
            mark = joined([kept.pop(), mark])
        kept.append(mark)
    return kept


def joined(marks: list[Mark]) -> Mark:
    left, top, right, bottom = box = union(mark.box for mark in marks)
    mask = np.zeros((bottom, right), bool)
    for mark in marks:
        mask[mark.area] |= mark.mask
    return Mark(box, mask[top:, left:])
