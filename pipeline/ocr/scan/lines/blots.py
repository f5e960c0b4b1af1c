"""Patches of a third colour in a line, which are neither its ink nor its ground. Most are icons."""

import cv2
import numpy as np

from pipeline.model.geometry import Array, components, filled, morph
from pipeline.ocr.scan.lines.marks import gap, stands_free, without_overlaps
from pipeline.ocr.scan.lines.strip import Mark, Strip

# In heights of a capital: the least and the greatest height of an icon.
SHORTEST, _TALLEST = 0.62, 2.6
# Likewise: the shortest and the narrowest patch of colour, and the height above the baseline that it crosses.
_SHORTEST_PATCH, _NARROWEST_PATCH, _MID_LINE = 0.5, 0.3, 0.45
# How far a colour must be from any blend of the ink and the ground, and how many times further a vivid one is.
OTHER_COLOUR, _VIVID = 24, 2
# In tones, a line's contrast and its picture's range where they have not faded; and the least share that is left.
_FULL_CONTRAST, _FULL_RANGE, _MOST_FADED = 150, 230, 0.65
# A blend runs from a little short of the ground to well past the ink, since sharpening overshoots both.
_PALEST_BLEND, _DEEPEST_BLEND = -0.15, 1.7
# The multiple of the ground's own noise above which a pixel is drawn.
_ABOVE_NOISE = 1.5
# A mark is a part of a patch if this share of its ink lies in the patch's hull.
_MOSTLY_INSIDE = 0.55
# One row in so many is sampled for a third colour.
_ROW_STEP = 6
# Kernels, in pixels of a strip: that closes a patch's gaps, that takes in the ink around its hull, and that finds the
# ink which touches it.
_GAPS_KERNEL, _HULL_KERNEL, _TOUCH_KERNEL = 5, 9, 5


def blots_of(strip: Strip) -> list[Mark]:
    """Patches of a third colour that are level with the line, each with its outline."""
    ink, ground = cv2.cvtColor(np.array([[strip.ink, strip.ground]], np.uint8), cv2.COLOR_RGB2YCrCb)[0].astype(
        np.float32
    )
    ink -= ground

    def squared_distances(offsets: Array) -> Array:
        """From any blend of the ink and the ground."""
        along = cv2.transform(offsets, ink[None])
        share = np.clip(along / max(1, ink @ ink), _PALEST_BLEND, _DEEPEST_BLEND)
        # |offset - share * ink|², multiplied out so that it needs one array of three channels only.
        squared = cv2.transform(offsets * offsets, np.ones((1, 3), np.float32))
        return np.asarray(squared - share * (2 * along - share * (ink @ ink)))

    least = _least_colour(strip)
    # Most lines have no third colour, and a few rows are enough to show it.
    sample = squared_distances(strip.offsets(slice(strip.band.start, strip.band.stop, _ROW_STEP)))
    if (sample > least**2).sum() < strip.size / 3:
        return []
    distances = squared_distances(strip.offsets())
    blots = _patches(strip, distances > least**2)
    if (sample > (_VIVID * least) ** 2).sum() > strip.size / 3:
        # Art that shows through a text's box may join an icon, but is seldom as vivid.
        vivid = _patches(strip, distances > (_VIVID * least) ** 2)
        blots += [each for each in vivid if all(gap(each, blot) > 0 for blot in blots)]
    return without_overlaps(blots)


def _least_colour(strip: Strip) -> float:
    """How far from the ground a drawn colour is at least. On a faded card, all colours are closer."""
    fading = float(np.clip(max(strip.contrast / _FULL_CONTRAST, strip.tonal_range / _FULL_RANGE), _MOST_FADED, 1))
    return max(fading * OTHER_COLOUR, _ABOVE_NOISE * strip.noise * strip.contrast)


def _patches(strip: Strip, is_other: Array) -> list[Mark]:
    patches = morph(morph(is_other.view(np.uint8), cv2.MORPH_OPEN, 3, 3), cv2.MORPH_CLOSE, _GAPS_KERNEL, _GAPS_KERNEL)
    labels, stats = components(patches)
    blots = []
    for label, (x, y, width, height, _) in enumerate(stats[1:].tolist(), 1):
        is_level = y < strip.baseline - _MID_LINE * strip.size < y + height
        is_whole = x > 0 and x + width < labels.shape[1] and (y > 0 or y + height < len(labels))
        if is_level and is_whole and height > _SHORTEST_PATCH * strip.size and width > _NARROWEST_PATCH * strip.size:
            blot = _outlined(strip, labels == label)
            if SHORTEST * strip.size < blot.height < _TALLEST * strip.size and stands_free(strip, blot):
                blots.append(blot)
    return blots


def _outlined(strip: Strip, patch: Array) -> Mark:
    """The patch, with the ink that lies on it or around it, but not a letter that merely touches it."""
    hull = np.zeros(patch.shape, np.uint8)
    cv2.fillConvexPoly(hull, cv2.convexHull(cv2.findNonZero(patch.view(np.uint8))), (1,))
    around = morph(hull, cv2.MORPH_DILATE, _HULL_KERNEL, _HULL_KERNEL) > 0
    inside, whole = (
        np.bincount(each.ravel(), minlength=int(strip.labels.max()) + 1)
        for each in (strip.labels[around], strip.labels)
    )
    # A full stop may stand in a corner of the hull.
    is_close = morph(patch.view(np.uint8), cv2.MORPH_DILATE, _TOUCH_KERNEL, _TOUCH_KERNEL) > 0
    touching = np.bincount(strip.labels[is_close], minlength=len(whole))
    is_part = (inside > _MOSTLY_INSIDE * whole) & (touching > 0)
    is_part[0] = False
    is_drawn = (hull > 0) & (strip.distances > _least_colour(strip))
    is_drawn &= (strip.labels == 0) | (touching > 0)[strip.labels]
    mask = filled(morph((patch | is_drawn | is_part[strip.labels]).view(np.uint8), cv2.MORPH_CLOSE, 3, 3))
    x, y, width, height = cv2.boundingRect(mask)
    return Mark((x, y, x + width, y + height), mask[y : y + height, x : x + width] > 0)
