"""Gives back the ground that strokes hide."""

import cv2
import numpy as np

from pipeline.model.geometry import Array
from pipeline.model.reading import Box
from pipeline.render.facsimile.strokes import fringe, grown

# Colours are spread on a picture in which a capital is this high, and the grain is put back afterwards.
_SIZE = 16
_INPAINT_RADIUS = 2
# Grain is finer than this, in heights of a capital. What is stronger than so many times the usual is a drawing.
_GRAIN, _STRONGEST_GRAIN = 0.12, 3
# In levels of 255, and in pixels.
_STANDS_OUT, _WIDEST_MEDIAN = 28, 201
_GRAIN_FROM = [(x, y) for y in (-0.6, 0.6, -0.9, 0.9, -1.3, 1.3, 0) for x in (0.3, -0.5, 1.1, -1.4)]
# In heights of a capital: the ground that is taken in around a hole, and the window whose median is the ground.
_MARGIN, _GROUND_WINDOW = 1.5, 2.5
# Sigmas, in pixels: of the blur that spreads colours, and the least of the one that parts grain from ground.
_SPREAD_BLUR, _LEAST_GRAIN_BLUR = 0.7, 1.2
# The share of known ground around a pixel: under the first it is inpainted, and under the second it is near a hole.
_TOO_LITTLE_KNOWN, _ALL_KNOWN = 0.4, 0.999
# Keeps a divisor above zero.
_LEAST_WEIGHT = 1e-3


def erased(image: Array, mask: Array, size: float) -> Array:
    """The picture with its ground given back under `mask`.

    `size` is the height of the capitals that are under `mask`.
    """
    result = image.copy()
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    if width:
        margin = round(_MARGIN * size)
        window = np.s_[max(0, top - margin) : top + height + margin, max(0, left - margin) : left + width + margin]
        hole = mask[window]
        smooth = _spread(image[window], hole, min(1, _SIZE / size))
        result[window][hole] = np.clip(smooth + _grain(image[window], hole, size) + 0.5, 0, 255)[hole]
    return result


def wipe(picture: Array, box: Box, size: float) -> None:
    """Erases, in place, words that no reader found: all that stands out from the ground in a box."""
    patch = picture[max(0, box[1]) : box[3], max(0, box[0]) : box[2]]
    if patch.size:
        ground = cv2.medianBlur(patch, min(round(_GROUND_WINDOW * size), _WIDEST_MEDIAN) | 1)
        patch[:] = erased(patch, grown(cv2.absdiff(patch, ground).max(axis=2) > _STANDS_OUT, fringe(size)), size)


def _spread(image: Array, hole: Array, scale: float) -> Array:
    """The colours around the holes, carried into them."""
    known = (~hole).astype(np.float32)
    weights, sums = (
        cv2.GaussianBlur(cv2.resize(each, None, None, scale, scale, cv2.INTER_AREA), (0, 0), _SPREAD_BLUR)
        for each in (known, image * known[..., None])
    )
    small = np.clip(sums / np.maximum(weights, _LEAST_WEIGHT)[..., None] + 0.5, 0, 255).astype(np.uint8)
    whole = cv2.inpaint(small, (weights < _TOO_LITTLE_KNOWN).astype(np.uint8), _INPAINT_RADIUS, cv2.INPAINT_NS)
    return cv2.resize(whole.astype(np.float32), image.shape[1::-1], interpolation=cv2.INTER_LINEAR)


def _grain(image: Array, hole: Array, size: float) -> Array:
    """The grain of the paper and the scanner, copied from the nearest clear ground."""
    known, sigma = (~hole).astype(np.float32), max(_LEAST_GRAIN_BLUR, _GRAIN * size / 2)
    weights, sums = (cv2.GaussianBlur(each, (0, 0), sigma) for each in (known, image * known[..., None]))
    fine = image - sums / np.maximum(weights, _LEAST_WEIGHT)[..., None]
    strength = abs(fine).max(axis=2)
    around = ~hole & (weights < _ALL_KNOWN)
    limit = _STRONGEST_GRAIN * float(np.median(strength[around])) if around.any() else 0
    is_clear = ~hole & (cv2.blur(strength * known, (3, 3)) <= limit)
    grain = np.zeros_like(fine)
    rows, columns = np.nonzero(hole)
    for x, y in _GRAIN_FROM:
        source = (
            np.clip(rows + round(y * size), 0, len(hole) - 1),
            np.clip(columns + round(x * size), 0, hole.shape[1] - 1),
        )
        is_found = is_clear[source]
        grain[rows[is_found], columns[is_found]] = fine[source][is_found]
        rows, columns = rows[~is_found], columns[~is_found]
    return np.asarray(grain.clip(-limit, limit))
