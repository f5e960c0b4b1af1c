"""A strip as each reader takes it best: in colour for PP-OCRv6, and black on white for Tesseract."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from pipeline.model.geometry import Array, components, grey, morph, quantile
from pipeline.ocr.scan.lines.sevens import is_a_seven
from pipeline.ocr.scan.lines.strip import CORE, HEIGHT, Mark, Strip

# The height of capitals that Tesseract is given, in pixels.
_CAPITALS = 26
# A stroke, as a share of its digit's height.
_HEAVIEST = 0.2
# Widths, in a digit's heights: of a narrow digit, and at which one reads best.
_NARROW_SHAPE, _DIGIT_SHAPE = 0.6, 0.8
# Tesseract scales a line to a fixed height, and its time goes with the width that is left. In heights of a capital:
# a line this long reads as well with more room above and below it, and narrowed.
_LONG, _CLOSE, _ROOMY, _NARROWED = 22, 1.75, 1.95, 0.9
_PITCH, _STRETCH = 17, (0.75, 1.6)
_PADDING, _ACCENT = 8, 11
# The quantile of the steps from mark to mark that is one letter's.
_ONE_LETTER = 0.4
# Blurred letters run together: a line then has this many characters to a mark, and that step is this share of the mean.
_RUN_TOGETHER, _NARROWER = 1.6, 0.9
# Shares of the ink's darkness: the most that is whitened as noise, and what is made full black.
_HIGHEST_FLOOR, _BLACK = 0.3, 0.95
# In heights of a capital: faint ink above this is no accent.
_ACCENT_TOP = 1.1
# Outlined letters are cut out at _EXTREME of the way between these quantiles, in a box grown by _AROUND pixels.
_GROUND, _INK, _EXTREME, _AROUND = 0.1, 0.97, 0.7, 6
# The quantile of their heights that is a capital's, and the least that it is taken for, in pixels.
_TALL, _LEAST_CAPITAL = 0.85, 16
# A mark inside another's box is a speck beside it, if under one part in this of that box.
_SPECK = 25
# Kernels, in pixels of a strip: that erases an icon with its fringe, that keeps clear of other ink, and that keeps
# the greys around a small number.
_ERASE_KERNEL, _OTHER_INK_KERNEL, _GREYS_KERNEL = 7, 5, 7
# In pixels of a strip: the width of the kernel in which an accent is kept, and the area of a shape that is only grain.
_ACCENT_WIDTH, _GRAIN = 5, 5
# In pixels, the sigmas that smooth a mask: of outlined letters, and of a number.
_LETTERS_BLUR, _FIGURE_BLUR = 0.7, 0.6
# A line is stretched only if it has more steps from mark to mark than this.
_FEW_STEPS = 3
# In pixels: a digit is thinned only if its stroke is too heavy by more.
_SLIGHT_EXCESS = 2
# The tone under which a pixel is ink, and the pixels that are left between signs.
_HALF_TONE, _BETWEEN_SIGNS = 128, 4


class LinePicture(NamedTuple):
    """A picture of a line for a reader. Its column x is at `left + x / scale` in the strip."""

    pixels: Array
    left: float
    scale: float = 1


def in_colour(strip: Strip, erased: Sequence[Mark] = (), count: int = 0) -> LinePicture:
    """`count` is how many characters the other reader has found, with the spaces."""
    pixels = strip.pixels
    if erased:
        covered = morph(_covered(strip, erased), cv2.MORPH_DILATE, _ERASE_KERNEL, _ERASE_KERNEL) > 0
        kept = _covered(strip, [mark for mark in strip.marks if not is_under(mark, erased)]) > 0
        pixels = np.where((covered & ~kept)[..., None], strip.grounds, pixels)
    line = pixels[CORE, strip.left : strip.right]
    if strip.is_clear and strip.left > strip.whole[0]:
        line = np.hstack([np.repeat(strip.grounds[:, strip.left, None], HEIGHT, axis=0).repeat(_PADDING, axis=1), line])
    left = strip.right - line.shape[1]
    scale = _stretch(strip, count)
    return LinePicture(cv2.resize(line, None, fx=scale, fy=1, interpolation=cv2.INTER_CUBIC), left, scale)


def _stretch(strip: Strip, count: int) -> float:
    """PP-OCRv6 needs two steps of 8 pixels for each letter, or it skips some; more only cost time."""
    steps = np.diff([mark.x for mark in strip.marks])
    if not strip.is_clear or len(steps) <= _FEW_STEPS:
        return 1
    pitch = quantile(steps, _ONE_LETTER)
    if count > _RUN_TOGETHER * len(steps):
        pitch = min(pitch, _NARROWER * (strip.right - strip.left) / count)
    return float(np.clip(_PITCH / pitch, *_STRETCH))


def in_black(strip: Strip, erased: Sequence[Mark] = (), size: int = _CAPITALS) -> LinePicture:
    """The line's own marks alone, black on white."""
    kept = _covered(strip, [mark for mark in strip.marks if not is_under(mark, erased)])
    kept[_covered(strip, erased) > 0] = 0
    floor = min(_HIGHEST_FLOOR, strip.noise)
    # An accent may be too faint to be a mark, so what is just above the letters is kept too.
    near: Array = cv2.dilate(kept, np.ones((_ACCENT + 3, _ACCENT_WIDTH), np.uint8), anchor=(2, 2))
    near[: max(0, round(strip.baseline - _ACCENT_TOP * strip.size))] = 0
    is_other_ink = (strip.labels > 0) & (kept == 0)
    near[morph(is_other_ink.view(np.uint8), cv2.MORPH_DILATE, _OTHER_INK_KERNEL, _OTHER_INK_KERNEL) > 0] = 0
    near |= morph(kept, cv2.MORPH_DILATE, 3, 3)
    darkness = np.clip((strip.darkness / np.float32(255) - floor) / (_BLACK - floor), 0, 1) * near
    return _cropped(darkness, kept, strip.size, size)


def in_grey(strip: Strip, erased: Sequence[Mark] = ()) -> LinePicture:
    """The line in grey with only its icons taken out, for where the marks were cut badly."""
    picture = in_colour(strip, erased)
    tones = grey(picture.pixels)
    tones = 255 - tones if strip.ink.sum() > strip.ground.sum() else tones
    return LinePicture(cv2.normalize(tones, tones, 0, 255, cv2.NORM_MINMAX), picture.left, picture.scale)


def by_extremes(strip: Strip) -> list[LinePicture]:
    """The lightest shapes and the darkest, for letters that have an outline or stand on a picture."""
    area = np.s_[CORE.start - _AROUND : CORE.stop + _AROUND, max(0, strip.left - _AROUND) : strip.right + _AROUND]
    pictures = []
    for tones in (strip.pixels[area].min(axis=2), 255 - strip.pixels[area].max(axis=2)):
        low, high = np.quantile(tones[::2, ::2], [_GROUND, _INK])
        is_ink = tones > low + _EXTREME * (high - low)
        labels, stats = components(is_ink.view(np.uint8), connectivity=4)
        # What runs off the edge is ground.
        is_free = stats[:, 4] > _GRAIN
        is_free[np.concatenate([[0], labels[0], labels[-1], labels[:, 0], labels[:, -1]])] = False
        kept = is_free.view(np.uint8).take(labels)
        if is_free.any():
            size = float(np.quantile(stats[is_free, 3], _TALL))
            darkness = cv2.GaussianBlur(kept.astype(np.float32), (3, 3), _LETTERS_BLUR)
            picture = _cropped(darkness, kept, max(size, _LEAST_CAPITAL), _CAPITALS)
            pictures.append(picture._replace(left=picture.left + area[1].start))
    return pictures


def is_under(mark: Mark, others: Sequence[Mark]) -> bool:
    """Whether most of a mark's ink is covered by one of the others."""
    points = np.argwhere(mark.mask)[:, ::-1] + mark.box[:2] if others else np.empty(0)
    for other in others:
        inside = points[((other.box[:2] <= points) & (points < other.box[2:])).all(axis=1)] - other.box[:2]
        if (
            other.mask[inside[:, 1], inside[:, 0]].sum() > len(points) / 2
            or len(inside) == len(points) > other.mask.size / _SPECK
        ):
            return True
    return False


def _covered(strip: Strip, marks: Sequence[Mark]) -> Array:
    covered = np.zeros(strip.labels.shape, np.uint8)
    for mark in marks:
        covered[mark.area] |= mark.mask
    return covered


def _cropped(darkness: Array, kept: Array, size: float, wanted: int) -> LinePicture:
    """Crops close to the ink and scales it. Tesseract reads stops and dashes into a wide blank margin."""
    x, y, width, height = cv2.boundingRect(kept)
    is_long = width > _LONG * size
    above = max(_PADDING // 2, round(((_ROOMY if is_long else _CLOSE) * size - height) / 2))
    padding = ((above, above), (_PADDING, _PADDING))
    pixels = np.pad(
        (255 - 255 * darkness[y : y + height, x : x + width]).astype(np.uint8), padding, constant_values=255
    )
    scale = wanted / size
    shrinking = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    across = scale * (_NARROWED if is_long else 1)
    return LinePicture(cv2.resize(pixels, None, fx=across, fy=scale, interpolation=shrinking), x - _PADDING, across)


def of_figure(mask: Array) -> Array:
    """A number's strokes, black on white."""
    # A narrow 7 reads better widened, but a 1 then reads as a 7.
    if (shape := mask.shape[1] / len(mask)) < _NARROW_SHAPE and is_a_seven(mask):
        mask = cv2.resize(mask.astype(np.float32), None, fx=_DIGIT_SHAPE / shape, fy=1) > 0.5
    kept = np.pad(mask, 2).astype(np.uint8)
    # Both readers take a very heavy digit for a letter.
    excess = round(Mark((0, 0, mask.shape[1], len(mask)), mask).thickness - _HEAVIEST * cv2.boundingRect(kept)[3])
    if excess > _SLIGHT_EXCESS and (thinned := morph(kept, cv2.MORPH_ERODE, excess, excess)).sum() > kept.sum() / 2:
        kept = thinned
    darkness = cv2.GaussianBlur(kept.astype(np.float32), (3, 3), _FIGURE_BLUR)
    return _cropped(darkness, kept, cv2.boundingRect(kept)[3], _CAPITALS).pixels


def of_small_figure(pixels: Array, mask: Array) -> Array:
    """A small number with its greys, and so with the hairlines that its mask has lost."""
    tones = grey(pixels).astype(np.float32)
    near = morph(mask.view(np.uint8), cv2.MORPH_DILATE, _GREYS_KERNEL, _GREYS_KERNEL)
    ink, ground = np.median(tones[mask]), np.median(tones[near > mask])
    darkness = np.clip((tones - ground) / (ink - ground or 1), 0, 1) * near
    return _cropped(darkness, near, cv2.boundingRect(mask.view(np.uint8))[3], _CAPITALS).pixels


def set_apart(picture: Array) -> Array:
    """The same signs with a blank between them. Tesseract takes a slash and the 1 that leans on it for one letter."""
    labels, stats = components((picture < _HALF_TONE).view(np.uint8))
    signs = (morph((labels == label).view(np.uint8), cv2.MORPH_DILATE, 3, 3) for label in stats[1:, 0].argsort() + 1)
    blank = np.full((len(picture), _BETWEEN_SIGNS), 255, np.uint8)
    parts = (np.where(sign, picture, 255)[:, sign.any(axis=0)] for sign in signs)
    return np.hstack([blank, *(each for part in parts for each in (blank, part)), blank, blank])


def thrice(picture: Array) -> Array:
    """Three copies side by side, as words. Tesseract learnt from lines, and makes little of one sign by itself."""
    return np.tile(picture, 3)
