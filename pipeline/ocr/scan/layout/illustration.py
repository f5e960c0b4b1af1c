"""Where a card's art is: the drawing in the room that the text leaves, cut inside its frame."""

from itertools import product

import cv2
import numpy as np

from pipeline.model.boxes import union
from pipeline.model.geometry import Array, bounds, components, corners, morph, runs, shrunk
from pipeline.model.reading import Box
from pipeline.ocr.scan.cards.shapes import edges_of

# Lengths are in pixels of a card shrunk to this.
_SIDE = 400
_SMALLEST = 36
_STRAIGHT = 31
_THICKEST_FRAME = 9
# Shares of the shorter side: what may be cut badly, and where a frame's corners and ornaments lie.
_RIM, _BORDER = 0.03, 0.17


def find_illustration(image: Array, text_boxes: list[Box]) -> Box | None:
    small, scale = shrunk(image, _SIDE)
    edges = edges_of(small)
    # Frames, bars and rules are straight and square to the card. Art is what else is drawn.
    level = morph(morph(edges, cv2.MORPH_DILATE, 1, 3), cv2.MORPH_OPEN, _STRAIGHT, 1)
    upright = morph(morph(edges, cv2.MORPH_DILATE, 3, 1), cv2.MORPH_OPEN, 1, _STRAIGHT)
    drawn = (edges > 0) & (morph(level | upright, cv2.MORPH_DILATE, 5, 5) == 0)
    room = _room(drawn, np.array(text_boxes).reshape(-1, 4) * scale + [-3, -3, 3, 3])
    core = room and _drawing(drawn, edges, room)
    if not room or not core:
        return None
    # The outermost stretch of a curve passes for straight, so the drawing may reach a little beyond its core.
    around = (_within(np.add(core, [-margin, -margin, margin, margin]), room) for margin in (3, 6, 9))
    box = next((each for each in around if _stands_free(small, edges, each)), None)
    box = box or _inside_frame(level, upright, core, room)
    return bounds(corners(box) / scale) if min(box[2] - box[0], box[3] - box[1]) >= _SMALLEST * 0.75 else None


def _room(drawn: Array, texts: Array) -> Box | None:
    """Of the rectangles with no text in them, the one where most is drawn."""
    height, width = drawn.shape
    rim = round(_RIM * min(height, width))
    boxes = np.clip(texts.round().astype(int), rim, [width - rim, height - rim] * 2)
    sums = cv2.integral(drawn.view(np.uint8))
    best, most = None, 0.0
    for left, right in product({rim, *boxes[:, 2].tolist()}, {width - rim, *boxes[:, 0].tolist()}):
        if right - left < 0.2 * width:
            continue
        is_free = np.zeros(height, bool)
        is_free[rim:-rim] = True
        for _, top, _, bottom in boxes[(boxes[:, 0] < right) & (boxes[:, 2] > left)]:
            is_free[top:bottom] = False
        for top, bottom in runs(is_free):
            amount = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
            # A band right across the card is likelier than a column beside a title, and art is seldom at the foot.
            merit = float(amount) * (right - left) ** 0.5 * (0.3 if top > height / 2 else 1)
            if bottom - top >= _SMALLEST and merit > most:
                best, most = (left, top, right, bottom), merit
    return best


def _drawing(drawn: Array, edges: Array, room: Box) -> Box | None:
    """The main clusters of strokes, less the ornaments of the card's border."""
    left, top, right, bottom = room
    inner = np.zeros(drawn.shape, bool)
    border = round(_BORDER * min(drawn.shape))
    inner[border // 2 : -border // 2, border:-border] = True
    strokes, inner = drawn[top:bottom, left:right], inner[top:bottom, left:right]
    labels, stats = components(morph(strokes.view(np.uint8), cv2.MORPH_DILATE, 15, 15))
    amounts = np.bincount(labels[strokes], minlength=len(stats))
    inner_amounts = np.bincount(labels[strokes & inner], minlength=len(stats))
    is_art = (inner_amounts > 0.25 * amounts) & (amounts > 0.12 * inner_amounts.max()) & (stats[:, 3] > 22)
    if amounts[is_art].sum() < 80:
        return None
    x, y, width, height = cv2.boundingRect((is_art[labels] & strokes).view(np.uint8))
    core = (left + x, top + y, left + x + width, top + y + height)
    # The straight parts of a pictogram belong to it.
    _, stats = components(morph(edges[top:bottom, left:right], cv2.MORPH_DILATE, 3, 3))
    for x, y, width, height, _ in stats[1:].tolist():
        part = (left + x + 1, top + y + 1, left + x + width - 1, top + y + height - 1)
        is_touching = part[0] < core[2] and core[0] < part[2] and part[1] < core[3] and core[1] < part[3]
        if is_touching and max(width, height) < 0.45 * min(drawn.shape):
            core = union([core, part])
    return core if min(core[2] - core[0], core[3] - core[1]) >= 0.75 * _SMALLEST else None


def _stands_free(small: Array, edges: Array, box: Box) -> bool:
    """A drawing with no frame, and one flat colour all around it."""
    left, top, right, bottom = box
    ring = np.concatenate(
        [small[top, left:right], small[bottom - 1, left:right], small[top:bottom, left], small[top:bottom, right - 1]]
    )
    is_flat = np.mean(abs(ring - np.median(ring, axis=0)).max(axis=1) < 20) > 0.93
    inside = edges[top:bottom, left:right] > 0
    spans = [inside[:12].any(axis=0), inside[-12:].any(axis=0), inside[:, :12].any(axis=1), inside[:, -12:].any(axis=1)]
    is_framed = np.median([span.mean() for span in spans]) > 0.65 and right - left > 0.4 * min(edges.shape)
    return bool(is_flat and not is_framed)


def _inside_frame(level: Array, upright: Array, core: Box, room: Box) -> Box:
    """Each side goes out to the first straight edge that runs along it, or else as far as there is room."""
    left, right = _between_lines((upright[core[1] : core[3]] > 0).mean(axis=0), core[::2], room[::2])
    top, bottom = _between_lines((level[:, left:right] > 0).mean(axis=1), core[1::2], room[1::2])
    return left, top, right, bottom


def _between_lines(coverage: Array, core: tuple[int, ...], room: tuple[int, ...]) -> tuple[int, int]:
    # The drawing may have taken in a frame's corners, so the search starts a little inside it.
    slack = min(2 * _THICKEST_FRAME, (core[1] - core[0]) // 6)
    places = np.arange(room[0], room[1])
    # An edge shows only in part where the art is as pale as the card.
    lines = [places[coverage[places] > share] for share in (0.55, 0.3)]
    starts = (each[each < core[0] + slack] + 1 for each in lines)
    ends = (each[each > core[1] - slack] for each in lines)
    return (
        next((int(each[-1]) for each in starts if len(each)), room[0]),
        next((int(each[0]) for each in ends if len(each)), room[1]),
    )


def _within(box: Array, room: Box) -> Box:
    left, top, right, bottom = np.clip(box, room[:2] * 2, room[2:] * 2).tolist()
    return left, top, right, bottom
