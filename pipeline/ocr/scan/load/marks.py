"""The small pictures and drawings of a PDF that stand in a line of its text, as icons."""

import io

import cv2
import numpy as np
from PIL import Image

from pipeline.model.boxes import centre, grown, holds
from pipeline.model.geometry import Array, components, inside
from pipeline.model.reading import Box
from pipeline.ocr.scan.lines.phrase import Cutout

# In heights of a word's box: an icon's height, its greatest width, and the most that it stands from its line.
_HEIGHTS, _WIDEST, _FAR = (0.5, 2.2), 2.5, 2.5
# How far from the ground's colour an icon starts, and where it is opaque. A speck is a share of its largest part.
_FAINT, _OPAQUE, _SPECK = 15, 60, 0.03
# In pixels: the margin around a mark, whose rim gives the ground's colour.
_MARGIN = 2


def icons_by_line(lines: list[list[Box]], marks: list[Box], image: Array) -> list[list[Cutout]]:
    """The drawn marks that stand in each line of text.

    `lines` are the boxes of their words. A mark under a word is a badge, and no icon.
    """
    icons: list[list[Cutout]] = [[] for _ in lines]
    for mark in marks:
        x, y = centre(mark)
        level = [(index, box) for index, line in enumerate(lines) for box in line if box[1] <= y <= box[3]]
        if not level or any(holds(mark, centre(box)) or box[0] < x < box[2] for _, box in level):
            continue
        gap, index, height = min((max(b[0] - mark[2], mark[0] - b[2]), index, b[3] - b[1]) for index, b in level)
        if gap < _FAR * height and (icon := _cut_out(image, mark)):
            left, top, right, bottom = icon.box
            if _HEIGHTS[0] < (bottom - top) / height < _HEIGHTS[1] and right - left < _WIDEST * height:
                icons[index].append(icon)
    return icons


def _cut_out(image: Array, mark: Box) -> Cutout | None:
    around = grown(mark, _MARGIN)
    if not (pixels := inside(image, around)).size:
        return None
    ground = np.median(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]), axis=0)
    cover = np.clip((abs(pixels - ground).max(axis=2) - _FAINT) / (_OPAQUE - _FAINT), 0, 1)
    labels, stats = components((cover > 0).view(np.uint8))
    if len(stats) < 2:
        return None
    is_speck = stats[:, 4] <= _SPECK * stats[1:, 4].max()
    cover[is_speck[labels]] = 0
    x, y, width, height = cv2.boundingRect((cover > 0).view(np.uint8))
    rgba = np.dstack([pixels, (255 * cover).astype(np.uint8)])[y : y + height, x : x + width]
    Image.fromarray(rgba).save(saved := io.BytesIO(), "png")
    left, top = max(0, around[0]) + x, max(0, around[1]) + y
    return Cutout((left, top, left + width, top + height), saved.getvalue())
