"""A word or an icon on a clear ground, ready to be put anywhere."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from pipeline.model.geometry import Array

# Under this scale, pixels are averaged instead of interpolated.
_MUCH_SMALLER = 0.7


@dataclass(eq=False)
class Sprite:
    # Red, green and blue, each multiplied by the fourth channel, which is what it covers, from 0 to 1.
    layers: Array
    # Where its ink starts, on the baseline.
    origin: tuple[float, float]
    width: float

    @classmethod
    def inked(cls, alpha: Array, ink: tuple[float, ...], origin: tuple[float, float], width: float) -> "Sprite":
        return cls(alpha[..., None] * np.array([*ink, 1], np.float32), origin, width)


class Put(NamedTuple):
    """Where a sprite's origin goes, and by how much it is scaled."""

    sprite: Sprite
    x: float
    y: float
    across: float = 1
    down: float = 1

    def on(self, shape: tuple[int, ...]) -> tuple[tuple[slice, slice], Array]:
        """Its window in a picture, and its layers there. Unscaled, it moves by whole pixels and stays sharp."""
        layers, (x, y) = self.sprite.layers, self.sprite.origin
        if (self.across, self.down) != (1, 1):
            layers = cv2.copyMakeBorder(layers, 2, 2, 2, 2, cv2.BORDER_CONSTANT)
            how = cv2.INTER_AREA if self.down < _MUCH_SMALLER else cv2.INTER_CUBIC
            layers, x, y = cv2.resize(layers, None, None, self.across, self.down, how), x + 2, y + 2
        left, top = round(self.x - x * self.across), round(self.y - y * self.down)
        rows, columns = (
            slice(int(np.clip(start, 0, limit)), int(np.clip(start + length, 0, limit)))
            for start, length, limit in zip((top, left), layers.shape, shape, strict=False)
        )
        own = layers[max(0, -top) :, max(0, -left) :][: rows.stop - rows.start, : columns.stop - columns.start]
        return (rows, columns), own


def paint(picture: Array, window: tuple[slice, slice], layers: Array) -> None:
    picture[window] = np.clip(picture[window] * (1 - layers[..., 3:]) + layers[..., :3] + 0.5, 0, 255)
