"""Finds lines of lettering. Marks of letter size that stand side by side on one baseline are text; art seldom is."""

from collections import defaultdict

import cv2
import numpy as np

from pipeline.model.reading import Box
from pipeline.ocr.scan.geometry import Array, morph, quantile, runs, union
from pipeline.ocr.scan.lines.ink import FAINTEST_INK, Ink
from pipeline.ocr.scan.lines.lettering import Lettering

# In letter heights: the widest space inside a line, and how far a letter may stray from the baseline.
_WIDEST_SPACE = 1.7
_BASELINE_TOLERANCE = 0.13
_SLOPES = np.array([0, -0.01, 0.01, -0.025, 0.025, -0.06, 0.06, -0.11, 0.11])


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
    for marks in [each for each in chains if len(each) >= fewest_marks] if fewest_marks > 1 else _bridged(ink, chains):
        marks = marks if sideways or len(marks) < 4 else _without_slivers(ink, marks)
        if len(marks) >= fewest_marks and (lettering := _judged(ink, marks, boxes[marks], sideways)):
            found.append(lettering)
            ink.is_taken[marks] = len(marks) > 2
    return found


def _chains(ink: Ink, boxes: Array, letters: Array) -> list[Array]:
    if not len(letters):
        return []
    letters = letters[np.argsort(boxes[letters, 1])]
    left, top, right, bottom = boxes[letters].T
    height, contrast, zone = bottom - top, ink.contrast[letters], ink.zones[letters]
    one, other = _neighbours(left, top, right, bottom)
    taller, shorter = np.maximum(height[one], height[other]), np.minimum(height[one], height[other])
    shared = np.minimum(bottom[one], bottom[other]) - np.maximum(top[one], top[other])
    gap = np.maximum(left[one] - right[other], left[other] - right[one])
    is_level = np.minimum(abs(bottom[one] - bottom[other]), abs(top[one] - top[other])) <= 0.25 * taller
    is_alike = np.minimum(contrast[one], contrast[other]) > 0.5 * np.maximum(contrast[one], contrast[other])
    is_near = (gap < _WIDEST_SPACE * (taller + shorter) / 2) & (gap > -0.9 * shorter)
    linked = is_near & is_level & is_alike & (shared > 0.7 * shorter) & (taller < 2.1 * shorter)
    linked &= zone[one] == zone[other]
    roots = _roots(len(letters), one[linked], other[linked])
    order = np.argsort(roots, kind="stable")
    return np.split(letters[order], np.flatnonzero(np.diff(roots[order])) + 1)


def _neighbours(left: Array, top: Array, right: Array, bottom: Array) -> Array:
    """Two rows of indices: the pairs of boxes, sorted by their tops, that are near enough to be worth a look."""
    reach = ((bottom - top) * (1.6 * _WIDEST_SPACE)).astype(left.dtype)
    pairs = []
    for start in range(0, len(left), 128):
        ours = np.s_[start : start + 128, None]
        theirs = np.s_[None, start : np.searchsorted(top, bottom[ours].max())]
        is_near = (left[theirs] < right[ours] + reach[ours]) & (right[theirs] > left[ours] - reach[ours])
        one, other = np.divmod(np.flatnonzero(is_near & (top[theirs] < bottom[ours])), is_near.shape[1])
        pairs.append(np.stack([one, other])[:, one < other] + start)
    return np.concatenate(pairs, axis=1)


def _roots(count: int, one: Array, other: Array) -> Array:
    """For each of `count` things, the first of those that the links join it to."""
    roots = np.arange(count)
    while (roots[one] != roots[other]).any():
        np.minimum.at(roots, np.maximum(roots[one], roots[other]), np.minimum(roots[one], roots[other]))
        while (roots[roots] != roots).any():
            roots = roots[roots]
    return roots


def _bridged(ink: Ink, chains: list[Array]) -> list[Array]:
    """Joins the parts of a line that wide spaces around a colon or a dash kept apart."""
    spans = {index: union(ink.boxes[marks].tolist()) for index, marks in enumerate(chains) if len(marks) > 1}
    order = sorted(spans, key=lambda index: spans[index][0])
    joined = {index: index for index in range(len(chains))}
    for position, index in enumerate(order):
        _, top, right, bottom = spans[index]
        for other in order[position + 1 :]:
            left, other_top, _, other_bottom = spans[other]
            height = min(bottom - top, other_bottom - other_top)
            is_level = (
                min(bottom, other_bottom) - max(top, other_top)
                > 0.7 * height
                > 0.24 * max(bottom - top, other_bottom - other_top)
            )
            rows = min(top, other_top), max(bottom, other_bottom)
            if (
                is_level
                and -height < left - right < 4 * height
                and _is_bridge(ink, chains[index], chains[other], right, left, *rows)
            ):
                joined[other] = joined[index]
                break
    lines = defaultdict(list)
    for index, first in joined.items():
        lines[first].append(chains[index])
    return [np.concatenate(parts) for parts in lines.values()]


def _is_bridge(ink: Ink, one: Array, other: Array, start: int, end: int, top: int, bottom: int) -> bool:
    contrasts = sorted(quantile(ink.contrast[marks]) for marks in (one, other))
    blanks = runs(~ink.labels[top:bottom, start:end].any(axis=0))
    is_near = all(right - left < 1.25 * (bottom - top) for left, right in blanks)
    return is_near and contrasts[0] > 0.55 * contrasts[1] and ink.zones[one[0]] == ink.zones[other[0]]


def _without_slivers(ink: Ink, marks: Array) -> Array:
    """A line that ends near a frame picks up the frame's corners and knobs."""
    marks = marks[np.argsort(ink.boxes[marks, 0])]
    # A knob hardly broader than a stroke leaves a sliver on each side.
    height = quantile(np.diff(ink.boxes[marks, 1::2]))
    if len(marks) > 5 and ink.boxes[marks[-2], 0] - ink.boxes[marks[-3], 2] > 0.4 * height:
        is_thin = (np.diff(ink.boxes[marks[-2:], ::2]) < 0.45 * height).all()
        if is_thin and not any(ink.stands_free(mark, fade=0.6) for mark in marks[-2:]):
            marks = marks[:-2]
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
    size = quantile(boxes[:, 3] - boxes[:, 1])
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
    contrast = quantile(ink.contrast[marks])
    if quantile(tone[is_ink]) - quantile(tone[is_rim]) < 0.6 * contrast:
        return None
    rim = np.count_nonzero(is_rim)
    clutter = float(np.count_nonzero(ink.strength[area][is_rim] > 0.4 * contrast) / rim)
    red, green, blue = (int(quantile(ink.image[area][..., channel][is_rim])) for channel in range(3))
    is_bare = is_rim & (morph(is_ink.view(np.uint8), cv2.MORPH_DILATE, 5, 5) == 0)
    ground = tone[is_bare if np.count_nonzero(is_bare) > 0.6 * rim else is_rim]
    unevenness = (quantile(ground, 0.92) - quantile(ground, 0.08)) / 2 / contrast
    box = (left, top, right, bottom)
    return Lettering(box, marks, ink, on_baseline, on_topline, clutter, unevenness, (red, green, blue))


def _aligned(xs: Array, ys: Array, size: float) -> float:
    """The share of the points that lie on one nearly level line."""
    if len(xs) == 1:
        return 1
    levels = np.sort(ys[None] - _SLOPES[: None if len(xs) > 5 else 1, None] * xs[None], axis=1)
    middles = (levels[:, len(xs) // 2] + levels[:, (len(xs) - 1) // 2]) / 2
    near = abs(levels - middles[:, None]) <= max(1.2, _BASELINE_TOLERANCE * size)
    return int(near.sum(axis=1).max()) / len(xs)


def _encloses(outer: Lettering, inner: Lettering) -> bool:
    is_around = all(np.less(outer.box[:2], inner.box[:2])) and all(np.greater(outer.box[2:], inner.box[2:]))
    return is_around and outer.ink is inner.ink and inner.height > 0.2 * outer.height
