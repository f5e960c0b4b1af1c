"""Tells whether two icons that were cut from scans are one picture."""

import io

import cv2
import numpy as np
from PIL import Image

from pipeline.model.geometry import Array

_SIDE, _SLIP, _BLUR = 32, 2, 1.5
# Two icons may differ by a detail only, so they are judged where they differ most, as a share of their contrast.
_WORST_PART, _SAME = 0.96, 0.31
_GROUND = 235


def shape_of(png: bytes) -> Array:
    """A small square picture, with its cover as a fourth plane."""
    with Image.open(io.BytesIO(png)) as file:
        rgba = np.asarray(file.convert("RGBA"), np.float32)
    x, y, width, height = cv2.boundingRect((rgba[..., 3] >= 0.4 * rgba[..., 3].max()).view(np.uint8))
    rgba = rgba[y : y + height, x : x + width]
    cover = rgba[..., 3:] / 255
    flat = np.dstack([rgba[..., :3] * cover + _GROUND * (1 - cover), rgba[..., 3]])
    across, down = (max(rgba.shape[:2]) - np.array(rgba.shape[1::-1])) // 2
    square = cv2.copyMakeBorder(flat, down, down, across, across, cv2.BORDER_CONSTANT, value=(*[_GROUND] * 3, 0))
    return cv2.GaussianBlur(cv2.resize(square, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA), (0, 0), _BLUR)


def distance(one: Array, other: Array) -> float:
    """Under 1 for the same kind."""
    padded = cv2.copyMakeBorder(one, _SLIP, _SLIP, _SLIP, _SLIP, cv2.BORDER_CONSTANT, value=(*[_GROUND] * 3, 0))
    x, y = cv2.minMaxLoc(cv2.matchTemplate(padded, other, cv2.TM_CCOEFF_NORMED))[3]
    differences = abs(padded[y : y + _SIDE, x : x + _SIDE] - other)[_SLIP:-_SLIP, _SLIP:-_SLIP, :3].max(axis=2)
    contrast = max(np.ptp(each[..., :3], axis=(0, 1)).max() for each in (one, other))
    return float(np.quantile(differences, _WORST_PART) / max(1, contrast) / _SAME)
