"""Finds lines of text with PP-OCRv6's detector, which marks a thin core along the middle of each."""

from dataclasses import dataclass
from itertools import pairwise
from threading import Lock

import cv2
import numpy as np

from pipeline.model.geometry import Array, components, corners, shrunk
from pipeline.ocr.scan.cards.shapes import clockwise
from pipeline.ocr.scan.lines.models import answer, network

_STRIDE = 32
_CORE_FROM, _LINE_FROM = 0.25, 0.45
_THINNEST_CORE = 2
# A line is this much wider all round than its core, as a multiple of the core's area over its perimeter.
_GROWTH = 1.6
# A core that is less long than this, for its height, does not show its slant.
_SLANT_SHOWS = 2.2
# The network takes 350 MB for a million pixels, so a large picture is looked at in bands that overlap.
_MOST_PIXELS, _OVERLAP = 340_000, 32
# In the network's pixels: added to each side's length, since a core is measured between its pixels' centres.
_CORE_RIM = 1.5

# The memory that it takes is not given back, so two looks at once would cost it twice for the whole build.
_ONE_AT_A_TIME = Lock()


@dataclass(frozen=True)
class PaddleDetector:
    threads: int = 1

    def find(self, image: Array, longest: int) -> list[Array]:
        sides = np.array(image.shape[1::-1])
        size = np.maximum(1, (sides * longest / sides.max() / _STRIDE).round()).astype(int) * _STRIDE
        small = cv2.resize(shrunk(image, longest)[0], size.tolist(), interpolation=cv2.INTER_CUBIC)
        with _ONE_AT_A_TIME:
            chances = self._chances(small)
        labels, stats = components((chances > _CORE_FROM).view(np.uint8), connectivity=4)
        quads = []
        for label, (x, y, width, height, _) in enumerate(stats[1:].tolist(), 1):
            area = np.s_[y : y + height, x : x + width]
            is_core = labels[area] == label
            if min(width, height) >= _THINNEST_CORE and chances[area][is_core].mean() > _LINE_FROM:
                points = (np.argwhere(is_core)[:, ::-1] + [x + 0.5, y + 0.5]) * sides / size
                quads.append(_line_around(points.astype(np.float32), float((sides / size).mean())))
        return quads

    def _chances(self, picture: Array) -> Array:
        count = -(-picture[..., 0].size // _MOST_PIXELS)
        cuts = (np.linspace(0, len(picture) // _STRIDE, count + 1).round().astype(int) * _STRIDE).tolist()
        bands = []
        for top, bottom in pairwise(cuts):
            start = max(0, top - _OVERLAP)
            bands.append(
                answer(network("det", self.threads), picture[start : bottom + _OVERLAP])[0][
                    top - start : bottom - start
                ]
            )
        return np.vstack(bands)


def _line_around(core: Array, pixel: float) -> Array:
    middle, sides, angle = cv2.minAreaRect(core)
    if max(sides) < _SLANT_SHOWS * (min(sides) + pixel):
        middle, sides, angle = cv2.minAreaRect(corners([*core.min(axis=0), *core.max(axis=0)]))
    width, height = np.add(sides, _CORE_RIM * pixel)
    growth = _GROWTH * width * height / (width + height)
    return clockwise(cv2.boxPoints((middle, (width + growth, height + growth), angle)))
