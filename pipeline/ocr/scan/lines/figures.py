"""Numbers that stand alone, in a badge or a corner, which the detector takes for part of the picture."""

import re
import threading
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from pipeline.model.boxes import centre, holds
from pipeline.model.geometry import (
    Array,
    bounds,
    channels,
    components,
    corners,
    darkest_channel,
    filled,
    grey,
    hex_colour,
    inside,
    morph,
    shrunk,
)
from pipeline.model.reading import ALONE, Box, Lettering, Word
from pipeline.ocr.scan.lines import pictures
from pipeline.ocr.scan.lines.engines import Transcript
from pipeline.ocr.scan.lines.phrase import AS_DIGITS, FIGURE, Phrase
from pipeline.ocr.scan.lines.reader import Reader
from pipeline.ocr.scan.lines.sevens import is_a_seven
from pipeline.ocr.scan.lines.strip import Mark

_SIDE = 900
# Of a digit: its height as a share of the card's, its width and its stroke as shares of its height.
_HEIGHTS, _WIDEST, _STROKES = (0.015, 0.17), 1.5, (0.04, 0.45)
_WIDEST_NUMBER = 3.5
_LEAST_CONTRAST = 35
_MOST_TRIED, _WORTH_READING = 7, 2.2
_HAIRLINE = 5
# How far into a card its corners and edges reach.
_BORDER = 0.22
_SURE = 0.9
# A box that was tried covers the seeds in it, unless it is this many times taller.
_RING = 1.4
# Where the deck expects a number: the quantiles of ground and ink, the levels between them at which it is cut out,
# and how much its height may differ from the others'.
_GROUND, _INK, _LEVELS, _SAME_HEIGHT = 0.3, 0.97, (0.55, 0.8), 0.25
# A number that is this much wider than its seed has gained a neighbour.
_WIDER = 1.2
# Without its hairlines, a number keeps this share of its height in width, and at most this share of its old width.
_NARROWEST_DIGIT, _MUCH_NARROWER = 0.45, 0.8
# A stable shape changes its area by less than _STABLE over _TONE_STEP tones, and fills _SPARSEST of its box.
_TONE_STEP, _STABLE, _SPARSEST = 16, 0.4, 0.15
# In tones of grey: added to a seed's unevenness, so that a perfectly even one does not outrank all others.
_GRAIN = 25
# In heights of a digit: a neighbour starts above _LOW, and ends within _HIGH_SIGN of it, as a plus or a minus does.
_LOW, _HIGH_SIGN = 0.7, 0.35
# In heights of a digit: how far a neighbour may overlap it or stand off, and the least that it measures.
_KERNED, _APART, _SMALLEST_SIGN = -0.2, 0.45, 0.28
_WIDEST_ZERO = 0.85
# In heights of a zone: how far around it a number is sought, across and down.
_AROUND_ACROSS, _AROUND_DOWN = 0.6, 0.3
# In heights of a zone: how far apart the digits of one number are, and how far they differ in top and height together.
_DIGIT_GAP, _LEVEL_DIGITS = 0.3, 0.15
# On a second try, strokes thinner than one part in this of a zone's height are taken off.
_THIN_STROKE = 12
# Keeps 16 tones of grey. Fewer tones hide the grain of the paper, and take less time.
_COARSE_TONES = 0xF0
# In pixels: shapes whose boxes round alike on a grid of this step are one seed.
_SAME_BOX = 3
# The ring of ground around a seed reaches one part in this of its height, and at least so many pixels.
_RING_REACH, _LEAST_RING_REACH = 9, 3
# Counted from the ink's end of their tones, one part in so many: of the ring, and of the strokes.
_NEAREST_OF_THE_RING, _HEART_OF_THE_STROKES = 6, 8
# In heights of a digit: how far to each side its neighbours are sought.
_NEIGHBOURS_REACH = 3
# The least confidence in a number, and the most digits that are guessed for one.
_LEGIBLE, _MOST_DIGITS = 0.5, 3


class _Search(threading.local):
    """Each thread keeps one finder of shapes. A new one spends half its time on getting memory."""

    def __init__(self) -> None:
        # Only some releases of OpenCV heed min_diversity, and with its default they drop every digit that is sharp.
        self.finder = cv2.MSER.create(delta=_TONE_STEP, max_variation=_STABLE, min_diversity=0)


_SEARCH = _Search()


class _Neighbour(NamedTuple):
    """What may stand beside a digit. Lengths are in that digit's heights."""

    # Of the way from the ground to the digit's ink.
    ink: float
    above: float
    below: float
    longest: float


# A slash is taller than the digits, and thinner, so that blur leaves it fainter.
_DIGITS, _SLASH = _Neighbour(0.55, 0.25, 0.3, 1.5), _Neighbour(0.4, 0.45, 0.45, 1.8)


@dataclass(eq=False)
class Figure:
    phrase: Phrase
    # Black on white, for Tesseract. None for a number that was detected, which has been read twice already.
    picture: Array | None
    # Whether it reads the same in colour as it does cut out.
    is_plain: bool
    # Whether all the ink beside it was read with it.
    is_whole: bool = True

    @property
    def is_light(self) -> bool:
        lettering = self.phrase.lettering
        return bool(channels(lettering.ink).sum() > channels(lettering.ground).sum())

    @property
    def is_sure(self) -> bool:
        return self.phrase.words[0].other is None


@dataclass
class _Seed:
    mark: Mark
    ink: float
    ground: float
    # How evenly it is inked, and how well it stands out all round.
    merit: float


def find_figures(image: Array, taken: list[Box], reader: Reader, patience: int | None = None) -> list[Figure]:
    """Finds and reads the lone numbers that lie outside `taken`. It may stop after `patience` shapes that are none."""
    small, scale = shrunk(image, _SIDE)
    tones = grey(small)
    # A faded card's numbers are as plain as any, once its contrast is given back.
    cv2.normalize(tones, tones, 0, 255, cv2.NORM_MINMAX)
    seeds = _seeds(tones, [bounds(corners(box) * scale) for box in taken])

    def rank(seed: _Seed) -> float:
        x, y = np.divide(centre(seed.mark.box), tones.shape[::-1]).tolist()
        return -seed.merit * (1 + int(min(x, 1 - x) < _BORDER) + int(min(y, 1 - y) < _BORDER))

    figures: list[Figure] = []
    tried: list[Box] = []
    for seed in sorted((seed for seed in seeds if rank(seed) < -_WORTH_READING), key=rank):
        # A ring that was tried leaves the number inside it still to try.
        is_tried = any(
            holds(box, centre(seed.mark.box)) and box[3] - box[1] < _RING * seed.mark.height for box in tried
        )
        plain = [figure.phrase.box for figure in figures if figure.is_plain]
        if len(tried) == _MOST_TRIED or len(tried) - len(plain) == patience:
            break
        if not is_tried and not any(holds(box, tuple(np.divide(centre(seed.mark.box), scale))) for box in plain):
            whole, slashed = (_with_neighbours(tones, seed, limits) for limits in (_DIGITS, _SLASH))
            tried.append(whole.box)
            pair = _read(small, scale, slashed, reader) if slashed.width > whole.width + whole.height / 2 else None
            is_a_pair = pair and "/" in pair.phrase.text
            figures += [pair] if pair and is_a_pair else _best_reading(small, scale, whole, seed.mark, reader)
    return [figure for figure in figures if not any(_is_half_of(figure, other) for other in figures)]


def _is_half_of(figure: Figure, pair: Figure) -> bool:
    half, whole = figure.phrase, pair.phrase
    return "/" in whole.text and half.text in whole.text.split("/") and holds(whole.box, centre(half.box))


def figure_in(image: Array, zone: Box, is_light: bool, reader: Reader) -> Figure | None:
    """Reads a zone where the other cards have a number. Any shape of that height is taken for digits."""
    tall = zone[3] - zone[1]
    margins = np.multiply([-_AROUND_ACROSS, -_AROUND_DOWN, _AROUND_ACROSS, _AROUND_DOWN], tall)
    x0, y0, x1, y1 = np.maximum(0, np.add(zone, margins)).astype(int).tolist()
    patch = image[y0:y1, x0:x1] if is_light else 255 - image[y0:y1, x0:x1]
    left, top, right, bottom = np.maximum(0, np.subtract(zone, [x0, y0, x0, y0])).tolist()
    # White or black ink stands out in every channel, and coloured ink in one.
    marks = (_digits_in(tones, (left, top, right, bottom)) for tones in (darkest_channel(patch), patch.max(axis=2)))
    if not (mark := next(filter(None, marks), None)):
        return None
    left, top, right, bottom = mark.box
    return _read(image, 1, Mark((x0 + left, y0 + top, x0 + right, y0 + bottom), mark.mask), reader, as_digits=True)


def _digits_in(tones: Array, zone: Box) -> Mark | None:
    """The light shapes that are about as tall as the zone, and lie in it."""
    tall, inner = zone[3] - zone[1], inside(tones, zone)
    ground, ink = (np.quantile(tones, _GROUND), np.quantile(inner, _INK)) if inner.size else (0, 0)
    if ink - ground < _LEAST_CONTRAST:
        return None
    for level in _LEVELS:
        is_ink = (tones > ground + level * (ink - ground)).view(np.uint8)
        for thin in (1, round(tall / _THIN_STROKE)):
            labels, stats = components(morph(is_ink, cv2.MORPH_OPEN, thin, thin))
            left, top, width, height, _ = stats.T
            is_digit = (abs(height / tall - 1) < _SAME_HEIGHT) & (left > 0) & (top > 0) & (width < height)
            is_digit &= left + width < tones.shape[1]
            if (is_in := is_digit & (left < zone[2]) & (left + width > zone[0])).any():
                # A number may have a digit more than the other cards'.
                start, end = left[is_in].min() - _DIGIT_GAP * tall, (left + width)[is_in].max() + _DIGIT_GAP * tall
                is_level = abs(top - top[is_in].min()) + abs(height - height[is_in].max()) < _LEVEL_DIGITS * tall
                is_digit &= is_in | (is_level & (left < end) & (left + width > start))
                x, y, width, height = cv2.boundingRect(is_digit.view(np.uint8).take(labels))
                return Mark((x, y, x + width, y + height), is_digit[labels[y : y + height, x : x + width]])
    return None


def _best_reading(small: Array, scale: float, whole: Mark, seed: Mark, reader: Reader) -> list[Figure]:
    """Reads a number in up to three ways, and keeps the best.

    They are without the hairlines that touch it, as it is, and as the one digit that it was grown from.
    """
    found = []
    for mark in filter(None, [_without_hairlines(whole), whole, seed if whole.width > _WIDER * seed.width else None]):
        if figure := _read(small, scale, mark, reader):
            figure.is_whole = mark is not seed or mark is whole
            found.append(figure)
            if figure.is_plain:
                break
    return sorted(found, key=lambda figure: (not figure.is_whole, not figure.is_plain))[:1]


def _without_hairlines(mark: Mark) -> Mark | None:
    """The mark less its thin strokes, or None unless that is much narrower: a digit has thin strokes of its own."""
    thin = round(mark.thickness / 3)
    mask = morph(np.pad(mark.mask, 1).view(np.uint8), cv2.MORPH_OPEN, thin, thin)[1:-1, 1:-1]
    labels, stats = components(mask)
    is_thick = stats[:, 4] > mark.thickness**2
    is_thick[0] = False
    x, y, width, height = cv2.boundingRect(is_thick.view(np.uint8).take(labels))
    if thin < _HAIRLINE or not _NARROWEST_DIGIT * height < width < _MUCH_NARROWER * mark.width:
        return None
    left, top = mark.box[0] + x, mark.box[1] + y
    return Mark((left, top, left + width, top + height), is_thick[labels[y : y + height, x : x + width]])


def _seeds(tones: Array, taken: list[Box]) -> list[_Seed]:
    """Shapes of a digit's build that keep their outline over a range of thresholds."""
    shortest, tallest = np.multiply(_HEIGHTS, max(tones.shape))
    if min(tones.shape) < shortest:
        return []
    finder = _SEARCH.finder
    finder.setMinArea(round(shortest))
    finder.setMaxArea(round(tallest**2))
    flat = tones & _COARSE_TONES
    regions, boxes = finder.detectRegions(flat)
    seeds = {}
    for points, (x, y, width, height) in zip(
        map(np.asarray, regions), np.reshape(boxes, (-1, 4)).tolist(), strict=True
    ):
        box = (x, y, x + width, y + height)
        key = tuple(side // _SAME_BOX for side in box)
        is_sized = shortest < height < tallest and width < _WIDEST * height and len(points) > _SPARSEST * width * height
        if is_sized and key not in seeds and not any(holds(other, centre(box)) for other in taken):
            mask = np.zeros((height, width), bool)
            mask[points[:, 1] - y, points[:, 0] - x] = True
            seeds[key] = _judged(tones, Mark(box, mask))
    return [seed for seed in seeds.values() if seed and seed.merit > 1]


def _judged(tones: Array, mark: Mark) -> _Seed | None:
    reach = max(_LEAST_RING_REACH, mark.height // _RING_REACH)
    if not _STROKES[0] < mark.thickness / mark.height < _STROKES[1]:
        return None
    left, top = max(0, mark.box[0] - reach), max(0, mark.box[1] - reach)
    patch = tones[top : mark.box[3] + reach, left : mark.box[2] + reach]
    mask = np.zeros(patch.shape, np.uint8)
    mask[mark.box[1] - top : mark.box[3] - top, mark.box[0] - left : mark.box[2] - left] = mark.mask
    ring = np.sort(patch[morph(mask, cv2.MORPH_DILATE, 2 * reach, 2 * reach) > morph(mask, cv2.MORPH_DILATE, 3, 3)])
    own = np.sort(patch[mask > 0])
    ink, ground = float(own[len(own) // 2]), float(ring[len(ring) // 2])
    # The part of the ring that is nearest to the ink, and the heart of the strokes.
    nearest, heart = (
        (ring[len(ring) // _NEAREST_OF_THE_RING], own[len(own) // _HEART_OF_THE_STROKES])
        if ink < ground
        else (ring[-1 - len(ring) // _NEAREST_OF_THE_RING], own[-1 - len(own) // _HEART_OF_THE_STROKES])
    )
    contrast = abs(int(nearest) - ink)
    merit = contrast / (_GRAIN + abs(int(heart) - ink) / 2 + abs(int(nearest) - ground) / 2)
    return _Seed(mark, float(heart), ground, merit) if contrast > _LEAST_CONTRAST else None


def _with_neighbours(tones: Array, seed: _Seed, limits: _Neighbour) -> Mark:
    """Grows a digit into its whole number, with the other digits and signs."""
    mark, tall = seed.mark, seed.mark.height
    x0, y0 = max(0, mark.box[0] - _NEIGHBOURS_REACH * tall), max(0, mark.box[1] - tall // 2)
    patch = tones[y0 : mark.box[3] + tall // 2, x0 : mark.box[2] + _NEIGHBOURS_REACH * tall]
    is_ink = (patch - seed.ground) / (seed.ink - seed.ground) > limits.ink
    labels, stats = components(is_ink.view(np.uint8))
    whole = np.zeros(patch.shape, bool)
    left, top, right, bottom = np.subtract(mark.box, [x0, y0, x0, y0]).tolist()
    whole[top:bottom, left:right] = mark.mask & is_ink[top:bottom, left:right]
    if not whole.any():
        return mark
    for label in np.argsort(abs(stats[1:, 0] + stats[1:, 2] / 2 - (left + right) / 2)) + 1:
        x, y, width, height, _ = stats[label].tolist()
        is_level = (
            y > top - limits.above * tall
            and y + height < bottom + limits.below * tall
            and y < top + _LOW * tall < y + height + _HIGH_SIGN * tall
        )
        if (
            is_level
            and _KERNED * tall < max(left - x - width, x - right) < _APART * tall
            and _SMALLEST_SIGN * tall < max(width, height) < limits.longest * tall
        ):
            whole |= labels == label
            left, right = min(left, x), max(right, x + width)
    x, y, width, height = cv2.boundingRect(whole.view(np.uint8))
    return Mark((x0 + x, y0 + y, x0 + x + width, y0 + y + height), whole[y : y + height, x : x + width])


def _read(small: Array, scale: float, mark: Mark, reader: Reader, as_digits: bool = False) -> Figure | None:
    if mark.width > _WIDEST_NUMBER * mark.height:
        return None
    picture = pictures.of_figure(mark.mask)
    cut = reader.read_alone(picture)
    margin = mark.height // 4
    left, top, right, bottom = np.maximum(0, np.add(mark.box, [-margin, -margin, margin, margin]))
    patch = small[top:bottom, left:right]
    text = _as_figure(cut) if cut.text else _by_shape(mark)
    if not (text := text or (_nearest_digits(cut) if as_digits else None)):
        return None
    text = "7" if text == "1" and is_a_seven(mark.mask) else text
    is_plain = (
        cut.text.upper().translate(AS_DIGITS) == text
        and cut.confidence > _SURE
        and text.strip("+-") in (_as_figure(reader.read_alone(patch)) or "")
    )
    box = bounds(corners(mark.box) / scale)
    polygon = [(round(x), round(y)) for x, y in corners(box)]
    colours = (hex_colour(np.median(pixels, axis=0)) for pixels in (small[mark.area][mark.mask], patch[:, 0]))
    lettering = Lettering(polygon, (polygon[3], polygon[2]), box[3] - box[1], *colours)
    phrase = Phrase([Word(text, box, ALONE, "")], lettering, mark.thickness / scale, True)
    return Figure(phrase, picture, is_plain)


def _by_shape(mark: Mark) -> str | None:
    """Tells a 1 or a 0 by its shape. PP-OCRv6 takes a bare stroke for a rule, and a square zero for a box."""
    if mark.width > _WIDEST_ZERO * mark.height or not mark.mask.any(axis=1).all():
        return None
    has_a_hole = not mark.mask[mark.height // 3 : -mark.height // 3, mark.width // 2].any()
    is_closed = filled(mark.mask.view(np.uint8))[mark.height // 2, mark.width // 2]
    return "0" if has_a_hole and is_closed else "1" if mark.width < mark.height / 2 and not has_a_hole else None


def _nearest_digits(transcript: Transcript) -> str:
    """The likeliest digit for each character that was read."""
    digits = transcript.chances[:, [transcript.alphabet.index(digit) for digit in "0123456789"]]
    steps = (abs(transcript.xs - sign.x).argmin() for sign in transcript.signs if sign.text != " ")
    return "".join(str(digits[step].argmax()) for step in steps)[:_MOST_DIGITS]


def _as_figure(transcript: Transcript) -> str | None:
    text = re.sub(r"\s", "", transcript.text).translate(AS_DIGITS)
    return text if FIGURE.fullmatch(text) and transcript.confidence > _LEGIBLE else None
