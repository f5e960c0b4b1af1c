"""Finds lines of lettering. Marks of letter size that stand side by side on one baseline are text; art seldom is."""

from collections import defaultdict

import cv2
import numpy as np

from pipeline.model.reading import Box
from pipeline.ocr.scan.geometry import Array, morph, runs, union
from pipeline.ocr.scan.ink import FAINTEST_INK, Ink
from pipeline.ocr.scan.lettering import Lettering

# In letter heights: the widest space inside a line, and how far a letter may stray from the baseline.
_WIDEST_SPACE = 1.7
_BASELINE_TOLERANCE = 0.13


def find_letterings(inks: list[Ink], fewest_marks: int = 1, sideways: bool = False) -> list[Lettering]:
    """Where two overlap, the one with more marks is the text and the other is a part of it."""
    found = [lettering for ink in inks for lettering in _letterings(ink, fewest_marks, sideways)]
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


def whatever_is_in(ink: Ink, box: Box) -> Lettering | None:
    """All the clear marks in a table's cell, however unlike a line they look."""
    is_inside = (ink.boxes[:, :2] >= box[:2]).all(axis=1) & (ink.boxes[:, 2:] <= box[2:]).all(axis=1)
    marks = np.flatnonzero(is_inside & (ink.contrast > 2 * FAINTEST_INK) & (ink.areas > 8))
    return Lettering(union(ink.boxes[marks].tolist()), marks, ink, 1, 1, 0, 0, (255, 255, 255)) if len(marks) else None


def _letterings(ink: Ink, fewest_marks: int, sideways: bool = False) -> list[Lettering]:
    boxes = ink.boxes[:, [1, 0, 3, 2]] if sideways else ink.boxes
    widths, heights = boxes[:, 2] - boxes[:, 0], boxes[:, 3] - boxes[:, 1]
    is_letter = (heights >= ink.sizes[0]) & (heights <= ink.sizes[1]) & (widths <= 9 * heights)
    is_letter &= (ink.areas > 0.13 * widths * heights) & (heights < 18 * widths)
    is_letter &= ink.contrast > 0
    is_letter[0] = False
    found = []
    chains = _chains(ink, boxes, np.flatnonzero(is_letter))
    for marks in chains if fewest_marks > 1 else _bridged(ink, chains):
        marks = marks if sideways or len(marks) < 4 else _without_slivers(ink, marks)
        if len(marks) >= fewest_marks and (lettering := _judged(ink, marks, boxes[marks], sideways)):
            found.append(lettering)
            ink.is_taken[marks] = len(marks) > 2
    return found


def _chains(ink: Ink, boxes: Array, letters: Array) -> list[Array]:
    letters = letters[np.argsort(boxes[letters, 1])]
    left, top, right, bottom = boxes[letters].T
    height, contrast = bottom - top, ink.contrast[letters]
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
        linked &= ink.zones[letters][ours] == ink.zones[letters][theirs]
        for one, other in (np.argwhere(linked) + start).tolist():
            parent[root(one)] = root(other)
    chains = defaultdict(list)
    for index, label in enumerate(letters):
        chains[root(index)].append(label)
    return [np.array(chain) for chain in chains.values()]


def _bridged(ink: Ink, chains: list[Array]) -> list[Array]:
    """Joins the parts of a line that wide spaces around a colon or a dash kept apart."""
    spans = [(ink.boxes[marks, :2].min(axis=0), ink.boxes[marks, 2:].max(axis=0)) for marks in chains]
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
                and _is_bridge(ink, chains[index], chains[other], right, left, top, bottom)
            ):
                joined[other] = joined[index]
                break
    lines = defaultdict(list)
    for index, first in joined.items():
        lines[first].append(chains[index])
    return [np.concatenate(parts) for parts in lines.values()]


def _is_bridge(ink: Ink, one: Array, other: Array, start: int, end: int, top: int, bottom: int) -> bool:
    contrasts = sorted(float(np.median(ink.contrast[marks])) for marks in (one, other))
    blanks = runs(~ink.labels[top:bottom, start:end].any(axis=0))
    is_near = all(right - left < 1.25 * (bottom - top) for left, right in blanks)
    return is_near and contrasts[0] > 0.55 * contrasts[1] and ink.zones[one[0]] == ink.zones[other[0]]


def _without_slivers(ink: Ink, marks: Array) -> Array:
    """A line that ends near a frame picks up the frame's corners and knobs."""
    marks = marks[np.argsort(ink.boxes[marks, 0])]
    for _ in range(3):
        for end, inner in ((0, 1), (-1, -2)):
            if len(marks) > 3:
                one, other = ink.boxes[marks[end]], ink.boxes[marks[inner]]
                is_apart = max(one[0] - other[2], other[0] - one[2]) > 0.4 * (other[3] - other[1])
                is_paired = end == -1 and ink.boxes[marks[-2], 0] - ink.boxes[marks[-3], 2] > other[3] - other[1]
                if (is_apart or is_paired) and not ink.stands_free(marks[end]):
                    marks = np.delete(marks, end)
    return marks


def _judged(ink: Ink, marks: Array, boxes: Array, sideways: bool) -> Lettering | None:
    size = float(np.median(boxes[:, 3] - boxes[:, 1]))
    on_baseline, on_topline = (_aligned(boxes[:, 0], boxes[:, edge], size) for edge in (3, 1))
    if max(on_baseline, on_topline) < 0.5:
        return None
    left, top = ink.boxes[marks, :2].min(axis=0).tolist()
    right, bottom = ink.boxes[marks, 2:].max(axis=0).tolist()
    margin = max(2, round(size / 6))
    area = np.s_[max(0, top - margin) : bottom + margin, max(0, left - margin) : right + margin]
    tone, is_ink = ink.tone[area], ink.labels[area] > 0
    is_rim = np.ones(tone.shape, bool)
    is_rim[margin - 1 : 1 - margin, margin - 1 : 1 - margin] = False
    # The same test as Ink makes on each mark, for the line as a whole.
    contrast = float(np.median(ink.contrast[marks]))
    if float(np.median(tone[is_ink])) - float(np.median(tone[is_rim])) < 0.6 * contrast:
        return None
    clutter = float(np.mean(ink.strength[area][is_rim] > 0.4 * contrast))
    red, green, blue = np.median(ink.image[area][is_rim], axis=0).astype(int).tolist()
    is_bare = is_rim & (morph(is_ink.astype(np.uint8), cv2.MORPH_DILATE, 5, 5) == 0)
    dark, light = np.percentile(tone[is_bare if is_bare.sum() > 0.6 * is_rim.sum() else is_rim], [8, 92])
    unevenness = float(light - dark) / 2 / contrast
    box = (left, top, right, bottom)
    return Lettering(box, marks, ink, on_baseline, on_topline, clutter, unevenness, (red, green, blue))


def _aligned(xs: Array, ys: Array, size: float) -> float:
    """The share of the points that lie on one nearly level line."""
    slopes = np.array([0, -0.01, 0.01, -0.025, 0.025, -0.06, 0.06, -0.11, 0.11] if len(xs) > 5 else [0])
    levels = ys[None] - slopes[:, None] * xs[None]
    near = abs(levels - np.median(levels, axis=1, keepdims=True)) <= max(1.2, _BASELINE_TOLERANCE * size)
    return float(near.mean(axis=1).max())


def _encloses(outer: Lettering, inner: Lettering) -> bool:
    is_around = all(np.less(outer.box[:2], inner.box[:2])) and all(np.greater(outer.box[2:], inner.box[2:]))
    return is_around and outer.ink is inner.ink and inner.height > 0.3 * outer.height
