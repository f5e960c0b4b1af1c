"""Undoes skew, a photo's perspective and uneven light, and finds which way is up."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from pipeline.model.geometry import Array, View, grey, morph, quad_size, shrunk
from pipeline.ocr.scan.cards.shapes import edges_of, find_shapes
from pipeline.ocr.scan.lines.engines import SignReader

_GREATEST_SKEW = 12.0
# Which way is up is told from the first few heights of the longest lines.
_LINES_TO_TELL_UP, _SAMPLE = 4, 5
_PLAINLY_UPRIGHT, _LEGIBLE, _FEWEST_SIGNS = 0.93, 0.6, 3
# Upside down must read this much better to be believed.
_BETTER_INVERTED = 1.2
# Longer sides in pixels, at which shapes and light are looked at.
_SHAPES_LOOK, _LIGHT_LOOK = 1200, 120
# A sheet takes at least this share of its photo. Its outline is scaled by these: to sample the paper, to sample
# the table, and to cut it out clear of its own shadow.
_SMALLEST_SHEET, _JUST_INSIDE, _JUST_OUTSIDE, _TRIMMED = 0.2, 0.975, 1.03, 0.99
# In tones of grey: the darkest paper, and how much lighter than the table it is along _MOST_OF_THE_RIM.
_DARKEST_PAPER, _LIGHTER, _MOST_OF_THE_RIM = 110, 20, 0.75
# The light is fitted so many times, is taken to be no darker than _DEEPEST_SHADE, and paper comes out as _WHITE.
_FITS, _DEEPEST_SHADE, _WHITE = 6, 60, 245
# In degrees: the steps of the rough and the fine search, and a skew that is not worth the blur of undoing it.
_ROUGH_STEP, _FINE_STEP, _LEAST_SKEW = 0.25, 0.04, 0.07
_MOST_EDGE_POINTS = 20_000
# A page with fewer points of edge is not deskewed.
_FEWEST_EDGE_POINTS = 100
# In degrees: the fine search's range around the rough angle, and what makes the rough one include its last step.
_FINE_FROM, _FINE_TO, _PAST_THE_END = -0.24, 0.25, 0.1
# Points on each side of an outline at which its tone is sampled.
_SAMPLES_TO_A_SIDE = 40
# In tones: how far under the fitted light a place may be, and still be bare paper.
_PAPER_SLACK = 3


def without_background(view: View, is_text_outside: Callable[[Array], bool]) -> View:
    """Crops a photo to its sheet of paper. A white shape with text outside it is a panel, and is not cropped to."""
    small, scale = view.shrunk(_SHAPES_LOOK)
    shapes = [
        shape for shape in find_shapes(small) if shape.is_quad and shape.area > _SMALLEST_SHEET * small[..., 0].size
    ]
    if len(shapes) != 1:
        return view
    quad = shapes[0].quad
    middle = quad.mean(axis=0)
    inside, outside = (
        _tones_along(grey(small), middle + (quad - middle) * factor) for factor in (_JUST_INSIDE, _JUST_OUTSIDE)
    )
    if (
        np.median(inside) < _DARKEST_PAPER
        or np.mean(inside > outside + _LIGHTER) < _MOST_OF_THE_RIM
        or is_text_outside(quad / scale)
    ):
        return view
    sheet = view.flattened((middle + (quad - middle) * _TRIMMED) / scale)
    return View.of(_evenly_lit(sheet.image), sheet.matrix)


def _tones_along(tones: Array, quad: Array) -> Array:
    points = np.concatenate(
        [np.linspace(a, b, _SAMPLES_TO_A_SIDE) for a, b in zip(quad, np.roll(quad, -1, axis=0), strict=True)]
    )
    xs, ys = np.clip(points, 0, np.array(tones.shape[::-1]) - 1).astype(int).T
    return np.asarray(tones[ys, xs], dtype=int)


def _evenly_lit(image: Array) -> Array:
    """Evens out a photo's light.

    Light varies slowly, so it is fitted as a gentle surface to the brightest places: the bare paper.
    """
    small = morph(shrunk(image, _LIGHT_LOOK)[0], cv2.MORPH_DILATE, 3, 3).astype(np.float32)
    ys, xs = (axis.ravel() / _LIGHT_LOOK for axis in np.indices(small.shape[:2]))
    terms = np.column_stack([np.ones_like(xs), xs, ys, xs * ys, xs**2, ys**2])
    tones = small.reshape(-1, 3)
    is_paper = np.ones(len(tones), bool)
    for _ in range(_FITS):
        light = terms @ np.linalg.lstsq(terms[is_paper], tones[is_paper], rcond=None)[0]
        is_paper = tones.min(axis=1) > light.min(axis=1) - _PAPER_SLACK
    surface = cv2.resize(np.clip(light, _DEEPEST_SHADE, 255).reshape(small.shape).astype(np.uint8), image.shape[1::-1])
    return cv2.divide(image, surface, scale=_WHITE)


def deskewed(view: View) -> View:
    """Turns a page square. When it is, its edges pile up in the fewest rows and columns."""
    edges = edges_of(view.shrunk(_SHAPES_LOOK)[0])
    points = np.column_stack(np.divmod(np.flatnonzero(edges > 0), edges.shape[1]))
    if len(points) < _FEWEST_EDGE_POINTS:
        return view
    points = points[:: max(1, len(points) // _MOST_EDGE_POINTS)]
    # Without this jitter, the pixel grid itself would favour an angle of zero.
    ys, xs = np.ascontiguousarray((points + np.random.default_rng(0).random(points.shape)).T, np.float32)

    def sharpness(degrees: float) -> float:
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        profiles = (
            np.bincount((along + _SHAPES_LOOK).astype(int)) for along in (ys * cos - xs * sin, xs * cos + ys * sin)
        )
        return float(sum(np.square(np.diff(profile)).sum() for profile in profiles))

    rough = max(np.arange(-_GREATEST_SKEW, _GREATEST_SKEW + _PAST_THE_END, _ROUGH_STEP), key=sharpness)
    angle = float(max(rough + np.arange(_FINE_FROM, _FINE_TO, _FINE_STEP), key=sharpness))
    if abs(angle) < _LEAST_SKEW:
        return view
    width, height = view.size
    rotation = np.vstack([cv2.getRotationMatrix2D((width / 2, height / 2), angle, 1), [0, 0, 1]])
    # A little larger, so that no corner is cut off.
    margins = [round(side * abs(np.sin(np.radians(angle))) / 2) for side in (height, width)]
    rotation[:2, 2] += margins
    return view.warped(rotation, (width + 2 * margins[0], height + 2 * margins[1]))


def quarter_turns(view: View, quads: list[Array], reader: SignReader) -> int:
    """How many clockwise turns set the text upright: lines are longer than high, and read best one way up."""
    lengths = np.array([quad_size(quad) for quad in quads]).reshape(-1, 2)
    is_sideways = (
        np.maximum(0, lengths[:, 1] - 2 * lengths[:, 0]).sum() > np.maximum(0, lengths[:, 0] - 2 * lengths[:, 1]).sum()
    )
    longest = np.argsort(lengths[:, int(not is_sideways)] / lengths[:, int(is_sideways)])[:_LINES_TO_TELL_UP]
    merits = np.zeros(2)
    for index in longest:
        line = view.flattened(quads[index]).turned(int(is_sideways))
        sample = line.image[:, : _SAMPLE * line.size[1]]
        for way, picture in enumerate((sample, sample[::-1, ::-1])):
            transcript = reader.read(picture)
            merit = transcript.confidence if len(transcript.text) >= _FEWEST_SIGNS else 0
            if merit > _PLAINLY_UPRIGHT and not way:
                return int(is_sideways)
            merits[way] += merit**4
    # A pattern may be detected as text, but does not read as any.
    if merits.max() > _LEGIBLE:
        is_inverted = merits[1] > _BETTER_INVERTED * merits[0]
        return int(is_sideways) + (2 if is_inverted else 0)
    return 0
