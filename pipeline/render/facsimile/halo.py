"""The outline or the shadow behind a line's letters. Tolerances are in heights of a capital."""

from dataclasses import dataclass, replace
from itertools import product

import cv2
import numpy as np

from pipeline.model.geometry import Array
from pipeline.render.facsimile.strokes import SOLID, InkedLine, grown

# It is looked for on a picture in which a capital is this high.
_SIZE = 28
_NEAR, _FAR = (0.05, 0.12), (0.4, 0.55)
_RADII, _SHIFTS, _BLURS = (0, 0.05, 0.1, 0.15, 0.22, 0.33), (-0.12, -0.06, 0, 0.06, 0.12), (0.02, 0.07)
# In levels of 255: how far a halo's colour is from the ground's, and from any blend of ground and ink.
_LEAST_CONTRAST = 42
# Up to a radius, how much of that colour's spread a halo must account for. Anything wider is a banner or a badge.
_IN_WORDS, _ON_A_FIGURE = ((0.15, 0.29), (0.22, 0.62)), ((0.1, 0.5),)
# In pixels: the ring that gives a halo its colour reaches at least this far, however small the letters.
_LEAST_RING = 2.1
# This share of the ring, the most like the ground or the ink, has no say in that colour.
_UNSHADED = 0.4
# Keeps a divisor above zero.
_EPSILON = 1e-6


@dataclass(frozen=True)
class Halo:
    colour: tuple[float, ...]
    # In pixels.
    radius: float
    shift: tuple[float, float]
    blur: float
    opacity: float = 1

    @property
    def reach(self) -> int:
        return int(self.radius + max(map(abs, self.shift)) + 2 * self.blur) + 2

    def scaled(self, scale: float) -> "Halo":
        shift = (self.shift[0] * scale, self.shift[1] * scale)
        return replace(self, radius=self.radius * scale, shift=shift, blur=self.blur * scale)

    def behind(self, alpha: Array) -> Array:
        """What it covers, in a picture with room for it."""
        distance = cv2.distanceTransform((alpha <= SOLID).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        spread = np.maximum(alpha, np.clip(self.radius + 1 - distance, 0, 1))
        # Halfway too, so that a deep shadow stays joined to its letter.
        steps = (np.array([[1, 0, self.shift[0] * share], [0, 1, self.shift[1] * share]], float) for share in (0.5, 1))
        shifted = np.maximum(*(cv2.warpAffine(spread, step, alpha.shape[::-1]) for step in steps))
        return np.asarray(self.opacity * cv2.GaussianBlur(shifted, (0, 0), self.blur))


def halo_of(line: InkedLine, image: Array, all_ink: Array) -> Halo | None:
    """The outline or shadow around some words, if they have one.

    `all_ink` is the coverage of every word in the picture.
    """
    words = [word for word in line.words if not word.is_icon]
    if not words:
        return None
    (left, top, right, bottom), margin, scale = line.box, round(_FAR[1] * line.size), min(1, _SIZE / line.size)
    window = np.s_[max(0, top - margin) : bottom + margin, max(0, left - margin) : right + margin]
    own = np.zeros_like(all_ink)
    for word in words:
        np.maximum(own[word.window], word.alpha, out=own[word.window])
    pixels, alpha, others = (
        cv2.resize(each[window].astype(np.float32), None, None, scale, scale, cv2.INTER_AREA)
        for each in (image, own, all_ink - own)
    )
    size = line.size * scale
    distance = cv2.distanceTransform((alpha <= SOLID / 2).astype(np.uint8), cv2.DIST_L2, 3) / size
    is_ground = (distance > _NEAR[0]) & ~grown(others > SOLID, _NEAR[1] * size)
    near, far = is_ground & (distance <= max(_NEAR[1], _LEAST_RING / size)), is_ground & (distance > _FAR[0])
    if not near.any() or not far.any():
        return None
    ground, ring = np.median(pixels[far], axis=0), pixels[near]
    # A shadow lies on one side only.
    contrasts = _off_the_blend(ring, ground, words[0].ink)
    colour = np.median(ring[contrasts >= np.quantile(contrasts, _UNSHADED)], axis=0)
    if _off_the_blend(colour[None], ground, words[0].ink)[0] < _LEAST_CONTRAST:
        return None
    likeness = np.clip(1 - np.linalg.norm(pixels - colour, axis=2) / np.linalg.norm(colour - ground), 0, 1)[is_ground]
    halos = [
        Halo(tuple(colour), radius * size, (x * size, y * size), blur * size)
        for radius, x, y, blur in product(_RADII, _SHIFTS, _SHIFTS, _BLURS)
    ]
    fit, best = max(((_fit(halo.behind(alpha)[is_ground], likeness), halo) for halo in halos), key=lambda e: e[0])
    bounds = _IN_WORDS if sum(len(word.text) for word in words) > 2 else _ON_A_FIGURE
    return best.scaled(1 / scale) if any(best.radius <= most * size and fit > least for most, least in bounds) else None


def _off_the_blend(colours: Array, ground: Array, ink: Array) -> Array:
    direction = (ink - ground) / max(1, np.linalg.norm(ink - ground))
    along = np.clip((colours - ground) @ direction, 0, None)
    return np.asarray(np.linalg.norm(colours - ground - along[:, None] * direction, axis=1))


def _fit(model: Array, seen: Array) -> float:
    """Their correlation, squared."""
    model, seen = model - model.mean(), seen - seen.mean()
    return max(0, float(model @ seen)) ** 2 / max(_EPSILON, float((model @ model) * (seen @ seen)))
