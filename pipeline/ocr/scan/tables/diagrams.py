"""Drawings and logos on a sheet, which are kept as pictures and not read."""

import re

import cv2
import numpy as np

from pipeline.model.boxes import centre, grown, holds, union
from pipeline.model.geometry import Array, bounds, components, inside, morph, quad_size
from pipeline.model.reading import Box
from pipeline.ocr.scan.cards.shapes import edges_of
from pipeline.ocr.scan.lines.pictures import in_colour
from pipeline.ocr.scan.lines.reader import Reader
from pipeline.ocr.scan.lines.strip import Strip
from pipeline.ocr.scan.tables.ink import CAPITAL

# In pixels, the height of a capital at which pictures are sought. All other lengths are in such heights.
_SEEN_AT = 12
_STRAIGHT, _SMALLEST, _NEAR, _LONG_LINE = 3, 4, 1.5, 10
# A drawing's curves are at least this long for the sides of its box, and its labels cover at most this share of it.
_LEAST_DRAWN, _MOST_LABELS = 1.2, 0.12
_LOGO, _PLAINLY_READ, _SEPARATE = 2.2, 0.9, 0.6
_BLANK = 15
# The faintest edge of a drawing, as `edges_of` takes it.
_FAINTEST_EDGE = 30
# A shape around a drawing belongs to it if under this many times its area.
_LARGEST_WHOLE = 3
# More long lines than this are prose, and not labels.
_MOST_LONG_LABELS = 2


def find_diagrams(image: Array, lines: list[Array], size: float, typed: list[Box], reader: Reader) -> list[Box]:
    """The boxes of a sheet's diagrams and logos.

    `size` is the height of a capital, and `typed` the boxes of a text layer's words.
    """
    large = [line for line in lines if CAPITAL * min(quad_size(line)) > _LOGO * size]
    logos = [line for line in large if not any(holds(bounds(line), centre(box)) for box in typed)]
    # The detector may see a huge line in the grain of blank paper.
    logos = [line for line in logos if inside(image, bounds(line))[::4, ::4].std(axis=(0, 1)).max() > _BLANK]
    logos = [line for line in logos if not _reads_plainly(image, line, reader)]
    text = [bounds(line) for line in lines if not any(line is logo for logo in logos)]
    scale = min(1.0, _SEEN_AT / size)
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    drawings = _drawings(small, [_scaled(box, scale) for box in [*text, *typed]], size * scale)
    found = _merged([*(_scaled(box, 1 / scale) for box in drawings), *map(bounds, logos)])
    limits = np.array(image.shape[1::-1] * 2)
    boxes = [_with_labels(box, text, size) for box in found if _has_only_labels(box, text, size)]
    return [_scaled(np.clip(grown(box, round(size / 2)), 0, limits).tolist(), 1) for box in boxes]


def _reads_plainly(image: Array, line: Array, reader: Reader) -> bool:
    """Whether large lettering reads as a title does. A logo's letters run together, or are hard to make out."""
    strip = Strip(image, line)
    seen = reader.signs.read(in_colour(strip).pixels)
    is_worded = all(map(reader.lexicon.is_word, re.findall(r"[^\W\d]{2,}", seen.text.lower())))
    is_spaced = len(strip.marks) > _SEPARATE * sum(map(str.isalnum, seen.text))
    return len(seen.text) > 1 and seen.confidence > _PLAINLY_READ and (is_worded or is_spaced)


def _drawings(image: Array, text: list[Box], size: float) -> list[Box]:
    """Large edges that are neither letters nor straight, as those of rules, frames and stripes are."""
    edges, length = edges_of(image, _FAINTEST_EDGE), round(_STRAIGHT * size)
    straight = morph(morph(edges, cv2.MORPH_DILATE, 1, 3), cv2.MORPH_OPEN, length, 1)
    straight |= morph(morph(edges, cv2.MORPH_DILATE, 3, 1), cv2.MORPH_OPEN, 1, length)
    curves = ((edges > 0) & (morph(straight, cv2.MORPH_DILATE, 3, 3) == 0)).view(np.uint8)
    for box in text:
        inside(curves, box)[:] = 0
    stats = components(morph(curves, cv2.MORPH_DILATE, 3, 3))[1][1:]
    is_long = stats[:, 2:4].max(axis=1) > (_STRAIGHT * size)
    is_long &= stats[:, 2:4].min(axis=1) > size
    strokes = [grown((x, y, x + w, y + h), round(_NEAR * size)) for x, y, w, h, _ in stats[is_long].tolist()]
    boxes = [grown(box, -round(_NEAR * size)) for box in _merged(strokes)]
    boxes = [
        box
        for box in boxes
        if min(box[2] - box[0], box[3] - box[1]) > _SMALLEST * size
        and inside(curves, box).sum() > _LEAST_DRAWN * (box[2] - box[0] + box[3] - box[1])
    ]
    # The straight parts of a drawing belong to it too, unless they run on as a frame does.
    stats = components(morph(edges, cv2.MORPH_DILATE, 3, 3))[1][1:]
    shapes = [(x, y, x + w, y + h) for x, y, w, h, _ in stats[stats[:, 2:4].min(axis=1) > _SMALLEST * size].tolist()]
    wholes = [[s for s in shapes if holds(s, centre(box)) and _has_only_labels(s, text, size)] for box in boxes]
    return [
        union([box, *sorted(own, key=_area)[:1]])
        if own and _area(min(own, key=_area)) < _LARGEST_WHOLE * _area(box)
        else box
        for box, own in zip(boxes, wholes, strict=True)
    ]


def _has_only_labels(box: Box, text: list[Box], size: float) -> bool:
    own = [line for line in text if holds(box, centre(line))]
    is_prose = sum(line[2] - line[0] > _LONG_LINE * size for line in own) > _MOST_LONG_LABELS
    return not is_prose and sum(map(_area, own)) < _MOST_LABELS * _area(box)


def _with_labels(box: Box, text: list[Box], size: float) -> Box:
    return union([box, *(line for line in text if holds(box, centre(line)) and line[2] - line[0] < _LONG_LINE * size)])


def _merged(boxes: list[Box]) -> list[Box]:
    """Joins boxes until none overlaps another."""
    found: list[Box] = []
    for box in boxes:
        while met := [o for o in found if o[0] < box[2] and box[0] < o[2] and o[1] < box[3] and box[1] < o[3]]:
            box, found = union([box, *met]), [other for other in found if other not in met]
        found.append(box)
    return found


def _area(box: Box) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])


def _scaled(box: Box, scale: float) -> Box:
    left, top, right, bottom = (round(side * scale) for side in box)
    return left, top, right, bottom
