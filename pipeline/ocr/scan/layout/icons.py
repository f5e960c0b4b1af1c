"""Icons and bullets in a line, told by their shapes. Tesseract would read them as letters, or skip them."""

import re
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np

from pipeline.model.reading import Box, Word
from pipeline.ocr.scan.geometry import Array, centre, components, holds, morph, quantile
from pipeline.ocr.scan.lines.lettering import Lettering
from pipeline.ocr.scan.load.textlayer import UNREADABLE

_FAINTEST_ICON = 45
# A disc with a number in it, this near the top of a card, is a badge beside the title.
_HEAD = 0.15


@dataclass
class Icon:
    box: Box
    # A "suspect" is only large or coloured, as a letter may be: its reading decides.
    kind: Literal["icon", "bullet", "suspect"]


def set_icons_aside(letterings: list[Lettering]) -> list[Lettering]:
    """Gives each line its icons, and leaves out the letterings that are only an icon, or a part of one."""
    seen: list[Icon] = []
    for line in sorted(letterings, key=lambda each: -len(each.marks)):
        if len(line.marks) < 2 or line.clutter > 0.2 or line.unevenness > 0.12 or _is_in(line.box, seen):
            continue
        for icon in _icons_of(line):
            is_badge = icon.box[1] < _HEAD * len(line.ink.image) and any(
                other is not line and holds(icon.box, centre(other.box)) for other in letterings
            )
            if not is_badge and not _is_in(icon.box, seen):
                seen.append(icon)
                line.icons.append((icon.box, icon.kind))
    sure = [icon for icon in seen if icon.kind != "suspect"]
    for line in letterings:
        line.blanked = [icon.box for icon in sure]
    return [line for line in letterings if line.icons or len(line.marks) > 3 or not _is_in(line.box, sure)]


def with_icons(line: Lettering, words: list[Word]) -> list[Word]:
    """The words as read, with each icon in its place, instead of what was made of it."""
    for box, kind in line.icons if words else []:
        over = [word for word in words if word.box and min(word.box[2], box[2]) - max(word.box[0], box[0]) > 2]
        within = [word for word in over if word.box and box[0] - 2 <= centre(word.box)[0] <= box[2] + 2]
        if kind == "suspect":
            if any(re.search(r"[^\W_]{2}", word.text) or _is_sure_sign(word) for word in over):
                continue
            within = over
        kept = [w for w in words if not any(w is junk for junk in within) or _is_text_still(w, kind)]
        at = sum(centre(word.box or box)[0] < centre(box)[0] for word in kept)
        words = [*kept[:at], Word("•" if kind == "bullet" else UNREADABLE, box, 99), *kept[at:]]
    return words


def lone_plus_signs(line: Lettering, texts: list[Box]) -> list[Box]:
    """Plus signs near the text and outside it, in a line's ink. With only an icon after it, one makes no lettering."""
    ink, size, taken = line.ink, line.size, np.array(texts)
    widths, heights = (ink.boxes[:, 2:] - ink.boxes[:, :2]).T
    is_likely = (heights > 0.45 * size) & (heights < 1.3 * size) & (abs(widths - heights) < 0.2 * heights)
    is_likely &= (ink.areas < 0.6 * widths * heights) & (ink.contrast > 0.7 * quantile(ink.contrast[line.marks]))
    found = []
    for mark in np.flatnonzero(is_likely):
        left, top, right, bottom = box = tuple(ink.boxes[mark].tolist())
        distances = np.maximum(taken[:, 1] - bottom, top - taken[:, 3])
        if 0 < distances.min() < 3 * size:
            shape = ink.labels[top:bottom, left:right] == mark
            corner = max(1, len(shape) // 4)
            has_bare_corners = not shape[np.r_[:corner, -corner:0]][:, np.r_[:corner, -corner:0]].any()
            if has_bare_corners and min(shape[len(shape) // 2].mean(), shape[:, shape.shape[1] // 2].mean()) > 0.9:
                found.append(box)
    return found


def _is_sure_sign(word: Word) -> bool:
    return (word.confidence or 0) >= 80 and re.fullmatch(r"\W?[\dA-ZÀàay&%€+=?]\W?", word.text) is not None


def _is_text_still(word: Word, kind: str) -> bool:
    """A word's box may stretch over the blank that an icon left."""
    return word.text in ":;,." or (kind != "suspect" and re.search(r"[^\W_]", word.text) is not None)


def _is_in(box: Box, icons: list[Icon]) -> bool:
    return any(holds(icon.box, centre(box)) and box[2] - box[0] < 1.5 * (icon.box[2] - icon.box[0]) for icon in icons)


def _icons_of(line: Lettering) -> list[Icon]:
    left, top, right, bottom = line.box
    size = line.size
    x0, y0 = max(0, round(left - 3.5 * size)), max(0, round(top - 0.8 * size))
    patch = line.ink.image[y0 : round(bottom + 0.7 * size), x0 : round(right + 3.5 * size)]
    # By colour, since a pale or a broad icon is no ink.
    difference = np.maximum.reduce(cv2.split(cv2.absdiff(patch, np.array([*line.background, 0.0]))))
    is_drawn = (difference > morph(difference, cv2.MORPH_DILATE, 7, 7) // 2) & (difference > _FAINTEST_ICON)
    labels, stats = components(is_drawn.view(np.uint8))
    boxes = np.column_stack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])
    middles = (boxes[:, 1] + boxes[:, 3]) / 2 + y0
    is_ours = (boxes[:, :2] > 0).all(axis=1) & (boxes[:, 2:] < labels.shape[::-1]).all(axis=1)
    is_ours &= (top < middles) & (middles < bottom) & (stats[:, 4] > 5)
    ours = np.flatnonzero(is_ours)
    if len(ours) < 3:
        return []
    pixels = np.flatnonzero(is_drawn)
    owners = labels.take(pixels)
    depths = np.zeros(len(stats), np.float32)
    np.maximum.at(depths, owners, cv2.distanceTransform(is_drawn.view(np.uint8), cv2.DIST_L2, 3).take(pixels))
    sums = np.column_stack([np.bincount(owners, c, len(stats)) for c in patch.reshape(-1, 3)[pixels].T])
    colours = sums / np.maximum(1, stats[:, 4:])
    hues = colours - colours.mean(axis=1, keepdims=True)
    is_coloured = abs(hues - np.median(hues[ours], axis=0)).max(axis=1) > 30
    is_solid = depths > max(0.24 * size, 2 * quantile(depths[ours]))
    # From each mark to the nearest one before it and after it.
    starts, ends = boxes[ours, 0], boxes[ours, 2]
    before = np.where(starts[None] < starts[:, None], starts[:, None] - ends[None], np.inf).min(axis=1)
    is_next = (ends[None] > ends[:, None]) & (stats[ours, 3][None] > 0.45 * size)
    after = np.where(is_next, starts[None] - ends[:, None], np.inf).min(axis=1)
    icons = []
    for index in np.flatnonzero((np.minimum(before, after) > 0.2 * size) | is_solid[ours]):
        mark = ours[index]
        x, y, width, height, area = stats[mark].tolist()
        box = (x0 + x, y0 + y, x0 + x + width, y0 + y + height)
        if max(left - box[2], box[0] - right) > 1.6 * size or min(right, box[2]) - max(left, box[0]) > 0.7 * (
            right - left
        ):
            continue
        shape = labels[y : y + height, x : x + width] == mark
        if 0.7 * size < height < 2.4 * size and 0.5 * size < width < min(2.6 * size, 1.7 * height):
            others = stats[ours[(ours != mark) & (stats[ours, 2] > 0.45 * size)], 3]
            is_tallest = np.count_nonzero(1.1 * others > height) <= len(others) / 15
            if is_solid[mark] or (is_tallest and _is_ring(shape, size)):
                icons.append(Icon(box, "icon"))
            elif is_coloured[mark] or min(width, height) > 1.05 * size:
                icons.append(Icon(box, "suspect"))
        elif np.isinf(before[index]) and box[0] < left + size and len(ours) > 4:
            is_round = 0.2 * size < height <= 0.7 * size and 0.75 < width / height < 1.33 and area > 0.66 * shape.size
            baseline = quantile(boxes[ours, 3])
            if is_round and 0.15 * size < baseline - y - height / 2 < 0.7 * size:
                icons.append(Icon(box, "bullet"))
    return icons


def _is_ring(shape: Array, size: float) -> bool:
    """An outline around more room than any letter encloses."""
    filled = np.pad(shape, 1).view(np.uint8)
    cv2.drawContours(filled, cv2.findContours(filled, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], -1, (1,), -1)
    return bool(cv2.distanceTransform(filled, cv2.DIST_L2, 5).max() > 0.62 * size)
