"""Pictures, boxes and the maps between them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from pipeline.model.reading import Box

Array = NDArray[Any]


@dataclass(frozen=True)
class View:
    """A picture, and the homography that leads to it from the page as it was loaded."""

    image: Array
    matrix: Array

    @property
    def size(self) -> tuple[int, int]:
        return self.image.shape[1], self.image.shape[0]

    def flattened(self, quad: Array, scale: float = 1) -> "View":
        """What lies inside four corners, clockwise from the top left, as an upright rectangle."""
        width, height = (max(2, round(side * scale)) for side in quad_size(quad))
        step = cv2.getPerspectiveTransform(quad.astype(np.float32), corners((0, 0, width, height)))
        return self.warped(step, (width, height))

    def warped(self, step: Array, size: tuple[int, int]) -> "View":
        image = cv2.warpPerspective(self.image, step, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        return View(image, step @ self.matrix)

    def turned(self, quarters: int) -> "View":
        """Clockwise."""
        view = self
        for _ in range(quarters % 4):
            step = np.array([[0, -1, view.size[1]], [1, 0, 0], [0, 0, 1]])
            view = View(cv2.rotate(view.image, cv2.ROTATE_90_CLOCKWISE), step @ view.matrix)
        return view


def shrunk(image: Array, longest: int) -> tuple[Array, float]:
    scale = min(1.0, longest / max(image.shape[:2]))
    if scale == 1:
        return image, scale
    size = (max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale)))
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA), scale


def corners(box: Iterable[float]) -> Array:
    left, top, right, bottom = box
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float32)


def bounds(points: Array) -> Box:
    (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
    return round(left), round(top), round(right), round(bottom)


def mapped(points: Array, matrix: Array) -> Array:
    moved = cv2.perspectiveTransform(points.reshape(1, -1, 2).astype(np.float64), matrix.astype(np.float64))
    return moved.reshape(-1, 2)


def quad_size(quad: Array) -> tuple[float, float]:
    top, right, bottom, left = np.linalg.norm(quad - np.roll(quad, -1, axis=0), axis=1)
    return float(top + bottom) / 2, float(left + right) / 2


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def centre(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def holds(box: Box, point: tuple[float, float]) -> bool:
    return box[0] <= point[0] < box[2] and box[1] <= point[1] < box[3]


def shared_height(one: Box, other: Box) -> float:
    """As a share of the shorter box's height."""
    return (min(one[3], other[3]) - max(one[1], other[1])) / max(1, min(one[3] - one[1], other[3] - other[1]))


def runs(flags: ArrayLike) -> list[tuple[int, int]]:
    """Start and end of each run of true values."""
    steps = np.flatnonzero(np.diff(np.concatenate([[0], np.asarray(flags, np.int8), [0]])))
    return list(zip(steps[::2].tolist(), steps[1::2].tolist(), strict=True))


def morph(image: Array, operation: int, width: int, height: int) -> Array:
    return cv2.morphologyEx(image, operation, np.ones((height | 1, width | 1), np.uint8))


def grey(image: Array) -> Array:
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def jpeg(image: Array, longest: int) -> bytes:
    small = cv2.cvtColor(shrunk(image, longest)[0], cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
