"""Parts a front from the back that is printed beside it, inside one outline, to be folded."""

from collections.abc import Callable

import cv2
import numpy as np

from pipeline.model.geometry import Array, View, grey, morph, quad_size
from pipeline.ocr.scan.cards.cardfinder import lines_in
from pipeline.ocr.scan.cards.lattice import sameness
from pipeline.ocr.scan.cards.shapes import edges_of

# In millimetres, the shortest that a front and a back are together. Then the shapes of usual cards.
_SHORTEST, _SHAPES = 84, (1.3, 1.75)
# As shares: how much of the fold is drawn, and how far it may be from the middle.
_DRAWN, _OFF_CENTRE = 0.35, 0.015
_SAME_PICTURE, _OTHER_GROUND = 0.9, 40
# Up to this length it may be one wide card, with its art on one side.
_LONGEST_CARD = 110
# Halves are compared at this many pixels a side.
_DETAIL = 24


def halves_of(
    image: Array, quads: list[Array], lines: Array, pixel: float | None, is_turned: Callable[[Array], bool]
) -> list[Array]:
    """Cuts each folded card into its two halves, or returns none.

    `pixel` is in millimetres, if known. A wide card in two columns stays whole.
    """
    pairs = list(map(_halved, quads))
    length, (short, long) = max(quad_size(quads[0])) * (pixel or 0), sorted(quad_size(pairs[0][0]))
    is_upright = np.less(*quad_size(pairs[0][0]))
    is_too_short = pixel and length < (_SHORTEST if is_upright else _LONGEST_CARD)
    if is_too_short or not _SHAPES[0] < long / short < _SHAPES[1]:
        return []
    if not all(_has_a_fold(image, quad, pair, lines) for quad, pair in zip(quads, pairs, strict=True)):
        return []
    sides = [[View.of(image).flattened(half).image for half in side] for side in zip(*pairs, strict=True)]
    are_alike = [len(side) > 1 and sameness(list(map(grey, side)), _DETAIL) > _SAME_PICTURE for side in sides]
    one, other = (np.median(side[0][::4, ::4], axis=(0, 1)) for side in sides)
    is_told_apart = are_alike[0] != are_alike[1] or abs(one - other).max() > _OTHER_GROUND
    # One card has its art over its rules, in two halves that differ and that both read the right way up.
    may_be_one = length <= _LONGEST_CARD or (not is_upright and all(lines_in([half], lines) for half in pairs[0]))
    is_a_pair = (is_told_apart and not may_be_one) or is_turned(pairs[0][0]) != is_turned(pairs[0][1])
    return [half for pair in pairs for half in pair] if is_a_pair else []


def _halved(quad: Array) -> tuple[Array, Array]:
    a, b, c, d = quad
    if np.greater(*quad_size(quad)):
        return np.array([a, (a + b) / 2, (c + d) / 2, d]), np.array([(a + b) / 2, b, c, (c + d) / 2])
    return np.array([a, b, (b + c) / 2, (a + d) / 2]), np.array([(a + d) / 2, (b + c) / 2, c, d])


def _has_a_fold(image: Array, quad: Array, pair: tuple[Array, Array], lines: Array) -> bool:
    """Whether a line or an edge runs across the card's middle, and no text crosses it."""
    for line in lines:
        starts, ends = ([lines_in([half], np.tile(end, 2)[None]) for half in pair] for end in (line[:2], line[2:]))
        if sum(starts) == sum(ends) == 1 and starts != ends:
            return False
    edges = edges_of(View.of(image).flattened(quad).image)
    edges = edges if np.greater(*quad_size(quad)) else np.ascontiguousarray(edges.T)
    middle, reach = edges.shape[1] // 2, max(2, round(_OFF_CENTRE * edges.shape[1]))
    return bool(
        (morph(edges, cv2.MORPH_DILATE, 3, 1)[:, middle - reach : middle + reach] > 0).mean(axis=0).max() > _DRAWN
    )
