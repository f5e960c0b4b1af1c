"""Pictures, boxes and the maps between them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from pipeline.model.reading import Box

Array = NDArray[Any]


@dataclass(frozen=True)
class View:
    """A picture seen through a homography. Views of views cost nothing: pixels are resampled once, when asked for."""

    source: Array
    # From the source to this view, and from the page as it was loaded to the source.
    step: Array
    size: tuple[int, int]
    to_source: Array

    @classmethod
    def of(cls, image: Array, to_source: Array | None = None) -> "View":
        return cls(image, np.eye(3), (image.shape[1], image.shape[0]), np.eye(3) if to_source is None else to_source)

    @property
    def matrix(self) -> Array:
        """From the page as it was loaded."""
        return np.asarray(self.step @ self.to_source)

    @cached_property
    def image(self) -> Array:
        return _resampled(self.source, self.step, self.size, cv2.INTER_CUBIC)

    def shrunk(self, longest: int) -> tuple[Array, float]:
        """A quick small picture, and its scale."""
        scale = min(1.0, longest / max(self.size))
        small, source_scale = shrunk(self.source, round(scale * max(self.source.shape)))
        step = np.diag([scale, scale, 1]) @ self.step @ np.diag([1 / source_scale, 1 / source_scale, 1])
        width, height = (max(1, round(side * scale)) for side in self.size)
        return _resampled(small, step, (width, height), cv2.INTER_LINEAR), scale

    def flattened(self, quad: Array, scale: float = 1) -> "View":
        """What lies inside four corners, clockwise from the top left, as an upright rectangle."""
        width, height = (max(2, round(side * scale)) for side in quad_size(quad))
        step = cv2.getPerspectiveTransform(quad.astype(np.float32), corners((0, 0, width, height)))
        return self.warped(step, (width, height))

    def warped(self, step: Array, size: tuple[int, int]) -> "View":
        return View(self.source, step @ self.step, size, self.to_source)

    def turned(self, quarters: int) -> "View":
        """Clockwise."""
        view = self
        for _ in range(quarters % 4):
            view = view.warped(np.array([[0, -1, view.size[1] - 1], [1, 0, 0], [0, 0, 1]]), view.size[::-1])
        return view


def _resampled(image: Array, step: Array, size: tuple[int, int], interpolation: int) -> Array:
    if size == image.shape[1::-1] and np.allclose(step, np.eye(3)):
        return image
    return cv2.warpPerspective(image, step, size, flags=interpolation, borderMode=cv2.BORDER_REPLICATE)


def shrunk(image: Array, longest: int) -> tuple[Array, float]:
    scale = min(1.0, longest / max(image.shape[:2]))
    if scale == 1:
        return image, scale
    size = (max(1, round(image.shape[1] * scale)), max(1, round(image.shape[0] * scale)))
    # Averaging is ten times quicker by exact halves, and under a half no pixel is skipped without it.
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        even = image[: image.shape[0] & ~1, : image.shape[1] & ~1]
        image = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(image, size, interpolation=cv2.INTER_LINEAR), scale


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
    top_left, top_right, bottom_right, bottom_left = quad.tolist()
    across = math.dist(top_left, top_right) + math.dist(bottom_left, bottom_right)
    down = math.dist(top_left, bottom_left) + math.dist(top_right, bottom_right)
    return across / 2, down / 2


def inside(image: Array, box: Box) -> Array:
    """The pixels of a box, as far as the picture has them."""
    return image[max(0, box[1]) : max(0, box[3]), max(0, box[0]) : max(0, box[2])]


def runs(flags: ArrayLike) -> list[tuple[int, int]]:
    """Start and end of each run of true values."""
    steps = np.flatnonzero(np.diff(np.concatenate([[0], np.asarray(flags, np.int8), [0]])))
    return list(zip(steps[::2].tolist(), steps[1::2].tolist(), strict=True))


def quantile(values: Array, share: float = 0.5) -> float:
    """As NumPy's, whose overhead is ten times the work on the few values of a line."""
    ordered = np.sort(values, axis=None, kind="stable")
    index, rest = divmod(share * (len(ordered) - 1), 1)
    return float(ordered[int(index)]) * (1 - rest) + float(ordered[int(index) + (rest > 0)]) * rest


def components(mask: Array, connectivity: int = 8) -> tuple[Array, Array]:
    """A picture of labels, and for each label its left, top, width, height and area. Label 0 is the ground."""
    if cv2.countNonZero(mask) > mask.size / 6:
        return cv2.connectedComponentsWithStatsWithAlgorithm(mask, connectivity, cv2.CV_32S, cv2.CCL_BBDT)[1:3]
    # OpenCV gathers the figures over every pixel, which is most of its time when few are marked.
    count, labels = cv2.connectedComponents(mask, connectivity=connectivity)
    pixels = np.flatnonzero(mask > 0)
    owners = labels.take(pixels).astype(np.intp)
    stats = np.zeros((5, count), np.intp)
    stats[:2, 1:] = max(mask.shape)
    for axis, places in enumerate(np.divmod(pixels, mask.shape[1])[::-1]):
        np.minimum.at(stats[axis], owners, places)
        np.maximum.at(stats[axis + 2], owners, places + 1)
    stats[2:4] -= stats[:2]
    stats[4] = np.bincount(owners, minlength=count)
    stats[2:, 0] = *mask.shape[::-1], mask.size - len(pixels)
    return labels, stats.T.astype(np.int32)


def morph(image: Array, operation: int, width: int, height: int) -> Array:
    return cv2.morphologyEx(image, operation, np.ones((height | 1, width | 1), np.uint8))


def grey(image: Array) -> Array:
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def darkest_channel(image: Array) -> Array:
    """As `image.min(axis=-1)`, which is ten times slower."""
    return np.asarray(np.minimum(np.minimum(image[..., 0], image[..., 1]), image[..., 2]))


def jpeg(image: Array, longest: int) -> bytes:
    small = cv2.cvtColor(shrunk(image, longest)[0], cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()


def decoded(content: bytes) -> Array:
    return np.asarray(cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR_RGB))


def filled(mask: Array) -> Array:
    """With no holes."""
    outlines = cv2.findContours(np.ascontiguousarray(mask), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return np.asarray(cv2.drawContours(np.zeros(mask.shape, np.uint8), outlines, -1, (1,), -1))


def hex_colour(colour: Array) -> str:
    return "#" + bytes(np.clip(colour, 0, 255).astype(int).tolist()).hex()


def channels(colour: str) -> Array:
    return np.array(list(bytes.fromhex(colour[1:])))


def colour_distance(one: str, other: str) -> int:
    return int(abs(channels(one) - channels(other)).max())
