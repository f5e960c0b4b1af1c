"""The size at which scanned cards print, and where a scan lies on its page."""

import math
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from pipeline.config.sizes import Size, formats
from pipeline.model.geometry import Array

# Millimetres: a measured size this near a standard one is that one, and this near a whole number is that number.
_NEAR_A_STANDARD, _NEAR_A_WHOLE = 0.5, 0.25
# These sizes are never guessed from a shape, since each has nearly the shape of a more usual card.
_BY_NAME_ONLY = ("mini", "poker")
# A card whose measured size is further than this from its deck's is fitted to the deck's.
_SAME_SIZE = 0.05
_PERSPECTIVE_ERROR = 0.1


class Scan(NamedTuple):
    pixels: tuple[int, int]
    millimetres: tuple[float, float] | None
    stretch: float = 1

    @property
    def shape(self) -> tuple[float, float]:
        return self.pixels[0], self.pixels[1] * self.stretch


def size_of(scans: Sequence[Scan]) -> tuple[Size, bool]:
    """The cards' size, and whether it is a guess from their shape."""
    measured = [sorted(scan.millimetres) for scan in scans if scan.millimetres]
    standards = formats().cards
    if measured:
        sides = [median(each) for each in zip(*measured, strict=True)]
        size = min(standards.values(), key=lambda standard: math.dist(standard, sides))
        if abs(np.subtract(size, sides)).max() > _NEAR_A_STANDARD:
            size = Size(*(round(side, 0 if abs(side - round(side)) <= _NEAR_A_WHOLE else 1) for side in sides))
    else:
        shape = median(min(scan.shape) / max(scan.shape) for scan in scans)
        usual = (size for name, size in standards.items() if name not in _BY_NAME_ONLY)
        size = min(usual, key=lambda size: abs(size.width / size.height - shape))
    is_landscape = 2 * sum(scan.shape[0] > scan.shape[1] for scan in scans) > len(scans)
    return size.turned if is_landscape else size, not measured


def laid_on(scan: Scan, trim: Size, margin: float, is_true_size: bool) -> Array:
    """The map from a scan's pixels to the millimetres of a page with that margin.

    It is centred, turned to fit, and never stretched.
    """
    width, height = scan.shape
    is_turned = (width - height) * (trim.width - trim.height) < 0
    fits = np.divide(trim.turned if is_turned else trim, scan.shape)
    scale = min(fits)
    true = math.hypot(*scan.millimetres) / math.hypot(width, height) if scan.millimetres else 0
    scale = true if is_true_size and abs(true / scale - 1) < _SAME_SIZE else scale
    # The shape of a card that was photographed aslant is known less well than its deck's.
    scales = fits if scan.stretch != 1 and max(fits) < (1 + _PERSPECTIVE_ERROR) * min(fits) else (scale, scale)
    turn = np.array([[0, -1], [1, 0]] if is_turned else [[1, 0], [0, 1]]) * np.multiply(scales, (1, scan.stretch))
    shift = np.add(trim, 2 * margin) / 2 - turn @ scan.pixels / 2
    return np.vstack([np.column_stack([turn, shift]), [0, 0, 1]])


def pixels_per_mm(to_page: Array) -> float:
    return 1 / math.hypot(*to_page[0, :2])
