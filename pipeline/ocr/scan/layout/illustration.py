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
# Shares of the card: the narrowest room for art, the largest pictogram, and the narrowest framed picture.
_NARROWEST_ROOM, _LARGEST_PICTOGRAM, _NARROWEST_FRAMED = 0.2, 0.45, 0.4
# What a room in the card's lower half counts for.
_AT_THE_FOOT = 0.3
# A flat ground is within so many tones of its median, for this share of its pixels.
_FLAT_TONES, _NEARLY_ALL = 20, 0.93
# A frame lies within this depth of the box's sides, and runs along this share of them.
_FRAME_DEPTH, _FRAMED = 12, 0.65
# The shares of a side that an edge runs along: where it is plain, and where it is faint.
_PLAIN_EDGE, _FAINT_EDGE = 0.55, 0.3
# Strokes this close are one cluster. It is art if it is this tall, has this share of itself inside the border, and
# is this large beside the largest. All the art has at least _LEAST_DRAWN pixels.
_CLUSTER, _SHORTEST_CLUSTER, _INSIDE, _BESIDE_THE_LARGEST, _LEAST_DRAWN = 15, 22, 0.25, 0.12, 80
# The shorter side of the smallest drawing, and the margins that are tried around one.
_SMALLEST_DRAWING, _MARGINS = 0.75 * _SMALLEST, (3, 6, 9)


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
    around = (_within(np.add(core, [-margin, -margin, margin, margin]), room) for margin in _MARGINS)
    box = next((each for each in around if _stands_free(small, edges, each)), None)
    box = box or _inside_frame(level, upright, core, room)
    return bounds(corners(box) / scale) if min(box[2] - box[0], box[3] - box[1]) >= _SMALLEST_DRAWING else None


def _room(drawn: Array, texts: Array) -> Box | None:
    """Of the rectangles with no text in them, the one where most is drawn."""
    height, width = drawn.shape
    rim = round(_RIM * min(height, width))
    boxes = np.clip(texts.round().astype(int), rim, [width - rim, height - rim] * 2)
    sums = cv2.integral(drawn.view(np.uint8))
    best, most = None, 0.0
    for left, right in product({rim, *boxes[:, 2].tolist()}, {width - rim, *boxes[:, 0].tolist()}):
        if right - left < _NARROWEST_ROOM * width:
            continue
        is_free = np.zeros(height, bool)
        is_free[rim:-rim] = True
        for _, top, _, bottom in boxes[(boxes[:, 0] < right) & (boxes[:, 2] > left)]:
            is_free[top:bottom] = False
        for top, bottom in runs(is_free):
            amount = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
            # A band right across the card is likelier than a column beside a title, and art is seldom at the foot.
            merit = float(amount) * (right - left) ** 0.5 * (_AT_THE_FOOT if top > height / 2 else 1)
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
    labels, stats = components(morph(strokes.view(np.uint8), cv2.MORPH_DILATE, _CLUSTER, _CLUSTER))
    amounts = np.bincount(labels[strokes], minlength=len(stats))
    inner_amounts = np.bincount(labels[strokes & inner], minlength=len(stats))
    is_art = (
        (inner_amounts > _INSIDE * amounts)
        & (amounts > _BESIDE_THE_LARGEST * inner_amounts.max())
        & (stats[:, 3] > _SHORTEST_CLUSTER)
    )
    if amounts[is_art].sum() < _LEAST_DRAWN:
        return None
    x, y, width, height = cv2.boundingRect((is_art[labels] & strokes).view(np.uint8))
    core = (left + x, top + y, left + x + width, top + y + height)
    # The straight parts of a pictogram belong to it.
    _, stats = components(morph(edges[top:bottom, left:right], cv2.MORPH_DILATE, 3, 3))
    for x, y, width, height, _ in stats[1:].tolist():
        part = (left + x + 1, top + y + 1, left + x + width - 1, top + y + height - 1)
        is_touching = part[0] < core[2] and core[0] < part[2] and part[1] < core[3] and core[1] < part[3]
        if is_touching and max(width, height) < _LARGEST_PICTOGRAM * min(drawn.shape):
            core = union([core, part])
    return core if min(core[2] - core[0], core[3] - core[1]) >= _SMALLEST_DRAWING else None


def _stands_free(small: Array, edges: Array, box: Box) -> bool:
    """Whether a drawing has no frame, and one flat colour all around it."""
    left, top, right, bottom = box
    ring = np.concatenate(
        [small[top, left:right], small[bottom - 1, left:right], small[top:bottom, left], small[top:bottom, right - 1]]
    )
    is_flat = np.mean(abs(ring - np.median(ring, axis=0)).max(axis=1) < _FLAT_TONES) > _NEARLY_ALL
    inside = edges[top:bottom, left:right] > 0
    spans = [
        inside[:_FRAME_DEPTH].any(axis=0),
        inside[-_FRAME_DEPTH:].any(axis=0),
        inside[:, :_FRAME_DEPTH].any(axis=1),
        inside[:, -_FRAME_DEPTH:].any(axis=1),
    ]
    is_framed = np.median([span.mean() for span in spans]) > _FRAMED and right - left > _NARROWEST_FRAMED * min(
        edges.shape
    )
    return bool(is_flat and not is_framed)


def _inside_frame(level: Array, upright: Array, core: Box, room: Box) -> Box:
    """Grows a drawing's box to its frame.

    Each side goes out to the first straight edge that runs along it, or else as far as there is room.
    """
    left, right = _between_lines((upright[core[1] : core[3]] > 0).mean(axis=0), core[::2], room[::2])
    top, bottom = _between_lines((level[:, left:right] > 0).mean(axis=1), core[1::2], room[1::2])
    return left, top, right, bottom


def _between_lines(coverage: Array, core: tuple[int, ...], room: tuple[int, ...]) -> tuple[int, int]:
    # The drawing may have taken in a frame's corners, so the search starts a little inside it.
    slack = min(2 * _THICKEST_FRAME, (core[1] - core[0]) // 6)
    places = np.arange(room[0], room[1])
    # An edge shows only in part where the art is as pale as the card.
    lines = [places[coverage[places] > share] for share in (_PLAIN_EDGE, _FAINT_EDGE)]
    starts = (each[each < core[0] + slack] + 1 for each in lines)
    ends = (each[each > core[1] - slack] for each in lines)
    return (
        next((int(each[-1]) for each in starts if len(each)), room[0]),
        next((int(each[0]) for each in ends if len(each)), room[1]),
    )


def _within(box: Array, room: Box) -> Box:
    left, top, right, bottom = np.clip(box, room[:2] * 2, room[2:] * 2).tolist()
    return left, top, right, bottom
