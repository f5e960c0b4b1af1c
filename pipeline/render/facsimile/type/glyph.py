"""One letter as a picture of its ink, and what can be measured on it."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from pipeline.model.geometry import Array, quantile

_THUMBNAIL = 20
# Of a thumbnail's side: the air on each side of the letter.
_THUMBNAIL_MARGIN = 0.1
# Strokes are thickened on a picture this many times finer.
_FINER = 4
# In pixels: a letter this tall needs no finer picture.
_FINE_ENOUGH = 50
# Changes too small to make: of scale and of ink, as shares, and of blur, as a sigma in pixels.
_LEAST_SCALING, _LEAST_THICKENING, _LEAST_SOFTENING = 0.01, 0.03, 0.2
# Under this scale, pixels are averaged instead of interpolated.
_MUCH_SMALLER = 0.8
# Edges are at least the steepest slope over this divisor. This quantile of them, or this floor, gives the blur.
_EDGE_DIVISOR, _EDGE_QUANTILE, _LEAST_STEEPNESS = 20, 0.9, 0.05
# An edge that a Gaussian blurred has this slope over its sigma. Clean pixels have this sigma squared.
_GAUSSIAN_SLOPE, _CLEAN_VARIANCE = 0.4, 0.6
# Keeps a divisor above zero.
_EPSILON = 1e-6


@dataclass(eq=False)
class Glyph:
    """Upright, even if it is printed in italics."""

    letter: str
    alpha: Array
    # The row on which it stands.
    baseline: float

    @cached_property
    def across(self) -> tuple[float, float]:
        return _extent(self.alpha.max(axis=0))

    @cached_property
    def down(self) -> tuple[float, float]:
        return _extent(self.alpha.max(axis=1))

    @property
    def width(self) -> float:
        return self.across[1] - self.across[0]

    @property
    def height(self) -> float:
        return self.down[1] - self.down[0]

    @property
    def rise(self) -> float:
        """How high its middle is over the baseline."""
        return self.baseline - sum(self.down) / 2

    @cached_property
    def _steepness(self) -> Array:
        return np.asarray(cv2.magnitude(*(cv2.Sobel(self.alpha, -1, x, 1 - x, ksize=1, scale=0.5) for x in (0, 1))))

    @cached_property
    def mass(self) -> float:
        """How much ink it has, which no blur changes."""
        return float(self.alpha.sum())

    @cached_property
    def stroke(self) -> float:
        """The mean thickness of its strokes: twice their area over their outline."""
        return 2 * self.mass / max(1.0, float(self._steepness.sum()))

    @cached_property
    def blur(self) -> float:
        """How much softer its edges are than clean pixels, as a Gaussian's sigma."""
        edges = self._steepness[self._steepness >= self._steepness.max() / _EDGE_DIVISOR]
        steepest = max(_LEAST_STEEPNESS, quantile(edges, _EDGE_QUANTILE))
        return float(np.sqrt(max(0, (_GAUSSIAN_SLOPE / steepest) ** 2 - _CLEAN_VARIANCE)))

    @cached_property
    def thumbnail(self) -> Array:
        """Its shape, whatever its size and width. The product of two is their correlation."""
        finer, margin = _FINER * _THUMBNAIL, _THUMBNAIL_MARGIN
        # A bare stem keeps some air around it.
        width = max(self.width, self.height / 3)
        scales = finer * (1 - 2 * margin) / np.array([width, max(self.height, self.width / 3)])
        shifts = (finer - 1) / 2 - scales * (np.array([sum(self.across), sum(self.down)]) / 2 - 0.5)
        large = cv2.warpAffine(self.alpha, np.column_stack([np.diag(scales), shifts]), (finer, finer))
        small = cv2.resize(large, (_THUMBNAIL, _THUMBNAIL), interpolation=cv2.INTER_AREA).ravel()
        small -= small.mean()
        return np.asarray(small / max(_EPSILON, float(np.linalg.norm(small))))

    def scaled(self, across: float, down: float) -> "Glyph":
        if abs(across - 1) + abs(down - 1) < _LEAST_SCALING:
            return self
        alpha = np.pad(self.alpha, margin := int(2 / min(across, down, 1)))
        how = cv2.INTER_AREA if max(across, down) < _MUCH_SMALLER else cv2.INTER_CUBIC
        return Glyph(
            self.letter, cv2.resize(alpha, None, None, across, down, how).clip(0, 1), (self.baseline + margin) * down
        )

    def thickened(self, times: float) -> "Glyph":
        """The letter with that many times its ink. Thinning spares the hairlines."""
        if abs(times - 1) < _LEAST_THICKENING:
            return self
        finer = _FINER if self.height < _FINE_ENOUGH else 1
        reach = math.ceil(abs(times - 1) * self.stroke * finer / 2)
        margin = reach // finer + 1
        large = cv2.resize(np.pad(self.alpha, margin), None, None, finer, finer, cv2.INTER_CUBIC).clip(0, 1)
        pen = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * reach + 1, 2 * reach + 1))
        if times > 1:
            large = cv2.dilate(large, pen)
        else:
            depth = cv2.distanceTransform((large > 0.5).astype(np.uint8), cv2.DIST_L2, 3)
            around = cv2.dilate(depth, pen, iterations=2)
            spared = np.where(depth > 0, large * np.clip(depth - around / 2 + 0.5, 0, 1), 0)
            large = np.maximum(cv2.erode(large, pen), spared)
        alpha = cv2.resize(large, None, None, 1 / finer, 1 / finer, cv2.INTER_AREA)
        change, before = float(alpha.sum()) - self.mass, np.pad(self.alpha, margin)
        share = min(1.0, abs((times - 1) * self.mass) / max(_EPSILON, abs(change)))
        return Glyph(self.letter, before + share * (alpha - before), self.baseline + margin)

    def softened(self, sigma: float) -> "Glyph":
        if sigma < _LEAST_SOFTENING:
            return self
        margin = int(2 * sigma) + 1
        return Glyph(self.letter, cv2.GaussianBlur(np.pad(self.alpha, margin), (0, 0), sigma), self.baseline + margin)


def span_above(alpha: Array, baseline: float) -> tuple[float, float]:
    """Where a word starts and ends, but for tails that sweep under its neighbours."""
    above = alpha[: max(1, round(baseline))]
    return _extent((above if above.max() > 0.5 else alpha).max(axis=0))


def sheared(alpha: Array, slant: float, baseline: float) -> tuple[Array, int]:
    """Leaning to the right by `slant` pixels to a row, and how many columns were added on each side."""
    if not slant:
        return alpha, 0
    margin = int(abs(slant) * len(alpha)) + 1
    step = np.array([[1, -slant, slant * baseline + margin], [0, 1, 0]])
    size = (alpha.shape[1] + 2 * margin, len(alpha))
    return cv2.warpAffine(alpha, step, size, flags=cv2.INTER_CUBIC).clip(0, 1), margin


def _extent(profile: Array) -> tuple[float, float]:
    """Where ink starts and ends, to a fraction of a pixel."""
    level = float(profile.max()) / 2
    inked = np.flatnonzero(profile >= level)
    first, last = int(inked[0]), int(inked[-1])
    before, after = (float(profile[at]) if 0 <= at < len(profile) else 0 for at in (first - 1, last + 1))
    start = first + 0.5 - (float(profile[first]) - level) / max(_EPSILON, float(profile[first]) - before)
    return start, last + 0.5 + (float(profile[last]) - level) / max(_EPSILON, float(profile[last]) - after)
