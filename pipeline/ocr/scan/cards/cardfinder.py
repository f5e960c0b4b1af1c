"""Where the cards are on a straightened page."""

from itertools import pairwise, product

import cv2
import numpy as np

from pipeline.model.geometry import (
    Array,
    View,
    bounds,
    corners,
    darkest_channel,
    grey,
    mapped,
    morph,
    quad_size,
    quantile,
    runs,
)
from pipeline.ocr.scan.cards.lattice import find_lattice, sameness
from pipeline.ocr.scan.cards.shapes import Shape, edges_of, find_shapes

_SAME_SIZE = 0.14
# A line's height, as a share of the picture's longer side. It is greater on a card than on a page of prose.
_SMALLEST_TYPE_ON_A_CARD, _SMALLEST_TYPE_ON_PLAIN_GROUND = 0.02, 0.027
_LONGEST_CARD = 2.1
_SAME_START, _SAME_DESIGN = 0.07, 0.6
# As shares of a picture: what lies around an outline, and how much of that is edges. Then a scanner lid's tone.
_LEAST_SURROUND, _WIDE_SURROUND, _BUSY_SURROUND = 0.02, 0.3, 0.05
_LID = 190
# In pixels, the shortest upright edge that is no letter's.
_FRAME = 41
_FIRMER_EDGES = (45, 90)
# Among this many cards, a shape of their size is one even if no text was seen on it.
_MANY = 9
_ACROSS = 0.5
# As shares: of a card's width that a rule covers, and of the cuts that text may seem to run through.
_RULE, _OFTEN = 0.7, 0.3
_ONE_COLOUR, _PLAIN_FROM = 25, 0.6
# Separate cards hold this share of the page's lines. One line in _STRAY_LINES may lie outside the main outline.
_ON_CARDS, _STRAY_LINES = 0.8, 8
# In heights of a line: the widest space inside a stretch of lettering, and the shortest such stretch.
_WIDEST_SPACE, _SHORTEST_TEXT = 1.1, 1.5
# In pixels: the step at which a card's colour is sampled, and the kernel that keeps an outline out of its surround.
_COLOUR_STEP, _OUTLINE_KERNEL = 8, 7
# The quantile of the surround's tones that must be as light as a lid.
_DARK_OF_THE_SURROUND = 0.2
# In cards: the least that an outline of touching cards measures, and how far it may be from a whole number.
_NEARLY_ONE_CARD, _OFF_A_WHOLE_COUNT = 0.8, 0.3
# Outlines are separate cards by so many cues. One cue is that they outnumber the panels of one card.
_FEWEST_CUES, _MOST_PANELS = 2, 3
# In heights of a card: how far below the first of its row a card may lie.
_SAME_ROW = 0.5


def separate_cards(image: Array, lines: Array) -> list[Array]:
    """Outlines of one size that hold the page's text: cards with gutters, or loose on the glass."""
    shapes = find_shapes(image)
    cards = [shape for shape in shapes if shape.is_card_shaped]
    families = [[other for other in cards if np.allclose(other.sides, card.sides, rtol=_SAME_SIZE)] for card in cards]
    family = max(families, key=lambda family: (len(family) > 1, sum(shape.area for shape in family)), default=[])
    if len(family) < 2:
        return []
    size = np.median([shape.sides for shape in family], axis=0)
    others = [shape for shape in shapes if not any(shape is member for member in family)]
    quads = [shape.quad for shape in family]
    # Shadows and the folds of a cloth join cards to one another, but only by faint edges.
    for faintest in _FIRMER_EDGES if any(shape.area > size.prod() for shape in others) else ():
        firm = [s for s in find_shapes(image, faintest) if s.is_quad and np.allclose(s.sides, size, rtol=_SAME_SIZE)]
        quads += [shape.quad for shape in firm if _is_free(shape.quad, quads)]
    parts = (quad for shape in others for quad in _parted(shape, size))
    quads += [quad for quad in parts if _is_free(quad, quads) and (lines_in([quad], lines) or len(family) > _MANY)]
    if lines_in(quads, lines) < _ON_CARDS * len(lines):
        return []
    blocks = [_lattice_in(image, quad, lines) for quad in quads[:2]]
    if all(len(block) > 1 for block in blocks):
        # Each outline is itself a row or a block of butted cards.
        quads = [card for quad in quads for card in _lattice_in(image, quad, lines) or [quad]]
    return in_reading_order(quads)


def cards_in_grid(image: Array, lines: Array, grid: tuple[int, int] | None) -> list[Array]:
    if cells := find_lattice(image, lines, grid):
        return [corners(cell) for cell in cells]
    # A photographed block of cards is no grid until it is flattened.
    outline = _main_outline(image, lines)
    return _lattice_in(image, outline, lines) if outline is not None else []


def close_boxes(image: Array, lines: Array) -> Array:
    """The lettering inside each detected line, parted at frames and wide blanks: a line may run across two cards."""
    edges = edges_of(image)
    frames = morph(morph(morph(edges, cv2.MORPH_DILATE, 3, 1), cv2.MORPH_OPEN, 1, _FRAME), cv2.MORPH_DILATE, 3, 1)
    boxes = []
    for left, top, right, bottom in lines.tolist():
        height = bottom - top
        is_framed = frames[top:bottom, left:right].all(axis=0) & (height < _FRAME)
        is_inked = (edges[top + height // 4 : bottom - height // 4, left:right].any(axis=0) & ~is_framed).view(np.uint8)
        is_text = (morph(is_inked[None], cv2.MORPH_CLOSE, round(_WIDEST_SPACE * height), 1)[0] > 0) & ~is_framed
        boxes += [
            (left + start, top, left + end, bottom)
            for start, end in runs(is_text)
            if end - start > _SHORTEST_TEXT * height
        ]
    return np.array(boxes, int).reshape(-1, 4)


def is_card_like(image: Array, lines: Array) -> bool:
    """Whether a whole picture has the shape of one card, and type as large as a card's."""
    short, long = sorted(image.shape[:2])
    smallest = _SMALLEST_TYPE_ON_PLAIN_GROUND if is_plain(image) else _SMALLEST_TYPE_ON_A_CARD
    return bool(len(lines) and long < _LONGEST_CARD * short and np.median(lines[:, 3] - lines[:, 1]) > smallest * long)


def may_hold_several(image: Array, lines: Array) -> bool:
    """Whether a picture may be several cards.

    Text that runs right across rules that out, unless the upper half is like the lower one.
    """
    tones = grey(image)
    runs_across = (lines[:, 2] - lines[:, 0]).max() > _ACROSS * tones.shape[1]
    return not runs_across or sameness(np.array_split(tones, 2)) > _SAME_DESIGN


def is_plain(card: Array) -> bool:
    """Whether most of a card is one colour."""
    planes = np.moveaxis(card[::_COLOUR_STEP, ::_COLOUR_STEP], 2, 0)
    is_near = [abs(plane - quantile(plane)) < _ONE_COLOUR for plane in planes]
    return bool(np.logical_and.reduce(is_near).mean() > _PLAIN_FROM)


def are_several(image: Array, quads: list[Array], lines: Array) -> bool:
    """Whether these outlines are separate cards.

    The panels of one card neither look alike nor start their text at one height.
    """
    starts, glances = [], []
    for quad in quads:
        view = View.of(image).flattened(quad)
        tops = [mapped(corners(line), view.matrix)[:, 1].min() for line in lines if lines_in([quad], line[None])]
        starts.append(min(tops, default=np.inf) / view.size[1])
        glances.append(grey(view.image))
    is_side_by_side = np.ptp([quad[:, 0].mean() for quad in quads]) > quad_size(quads[0])[0] / 2
    is_in_step = np.isfinite(starts).all() and np.ptp(starts) < _SAME_START
    cues = [is_in_step, is_side_by_side, sameness(glances) > _SAME_DESIGN, len(quads) > _MOST_PANELS]
    return sum(map(bool, cues)) >= _FEWEST_CUES


def text_runs_through(image: Array, quads: list[Array], lines: Array) -> bool:
    """Whether lines follow one another across the cuts between rows, with nothing drawn between them."""
    edges, through = edges_of(image) > 0, []
    for left, top, right, bottom in map(bounds, quads):
        own = lines[(lines[:, 0] < right) & (lines[:, 2] > left)]
        middles = own[:, 1::2].mean(axis=1)
        above, below = own[(top < middles) & (middles < bottom)], own[middles >= bottom]
        if len(above) and len(below):
            last, following = above[above[:, 3].argmax()], below[below[:, 1].argmin()]
            between = edges[last[1] : following[3], max(0, left) : right]
            is_close = following[1] - last[3] < last[3] - last[1]
            through.append(is_close and between.mean(axis=1).max(initial=0) < _RULE)
    return sum(through) > _OFTEN * len(through)


def single_card(image: Array, lines: Array, is_deck: bool) -> list[Array]:
    """One card on the page, or a picture that is all card."""
    quad = corners((0, 0, image.shape[1], image.shape[0]))
    outline = _main_outline(image, lines)
    if outline is not None and not (is_card_like(image, lines) and _is_inner_frame(image, outline, lines)):
        quad = outline
    return [quad] if is_deck or is_card_like(View.of(image).flattened(quad).image, lines) else []


def _is_inner_frame(image: Array, outline: Array, lines: Array) -> bool:
    """Whether an outline is a card's frame or text box.

    A frame has more of the card around it. A whole card has a tabletop or a scanner's lid around it.
    """
    inside = cv2.fillConvexPoly(np.zeros(image.shape[:2], np.uint8), outline.round().astype(np.int32), (1,))
    is_outside = morph(inside, cv2.MORPH_DILATE, _OUTLINE_KERNEL, _OUTLINE_KERNEL) == 0
    if is_outside.mean() < _LEAST_SURROUND:
        return True
    is_busy = (edges_of(image)[is_outside] > 0).mean() > _BUSY_SURROUND
    if is_outside.mean() > _WIDE_SURROUND:
        return lines_in([outline], lines) < len(lines)
    return bool(
        is_busy
        or lines_in([outline], lines) < len(lines)
        or np.quantile(darkest_channel(image)[is_outside], _DARK_OF_THE_SURROUND) < _LID
    )


def _main_outline(image: Array, lines: Array) -> Array | None:
    fewest = len(lines) - len(lines) // _STRAY_LINES
    shapes = (shape for shape in find_shapes(image) if shape.is_quad and lines_in([shape.quad], lines) >= fewest)
    shape = max(shapes, key=lambda shape: shape.area, default=None)
    return shape.quad if shape else None


def _lattice_in(image: Array, quad: Array, lines: Array) -> list[Array]:
    view = View.of(image).flattened(quad)
    inside = [bounds(mapped(corners(line), view.matrix)) for line in lines if lines_in([quad], line[None])]
    cells = find_lattice(view.image, np.clip(np.array(inside, int).reshape(-1, 4), 0, None))
    return [mapped(corners(cell), np.linalg.inv(view.matrix)).astype(np.float32) for cell in cells]


def _parted(shape: Shape, size: Array) -> list[Array]:
    """An outline of cards that touch, cut up by the size of those that stand alone."""
    counts = min(
        (np.array(quad_size(shape.quad)) / turn for turn in (size, size[::-1])),
        key=lambda c: abs(c - c.round()).sum(),
    )
    if counts.min() < _NEARLY_ONE_CARD or abs(counts - counts.round()).max() > _OFF_A_WHOLE_COUNT:
        return []
    to_page = cv2.getPerspectiveTransform(corners((0, 0, 1, 1)), shape.quad)
    xs, ys = (pairwise(np.linspace(0, 1, round(count) + 1)) for count in counts)
    return [mapped(corners((x0, y0, x1, y1)), to_page).astype(np.float32) for (y0, y1), (x0, x1) in product(ys, xs)]


def _is_free(quad: Array, quads: list[Array]) -> bool:
    middle = quad.mean(axis=0)
    return not lines_in(quads, np.tile(middle, 2)[None])


def lines_in(quads: list[Array], lines: Array) -> int:
    middles = ((lines[:, :2] + lines[:, 2:]) / 2).tolist()
    return sum(any(cv2.pointPolygonTest(quad, middle, False) >= 0 for quad in quads) for middle in middles)


def in_reading_order(quads: list[Array]) -> list[Array]:
    rows: list[list[Array]] = []
    for quad in sorted(quads, key=lambda quad: quad[:, 1].mean()):
        if rows and quad[:, 1].mean() - rows[-1][0][:, 1].mean() < _SAME_ROW * quad_size(quad)[1]:
            rows[-1].append(quad)
        else:
            rows.append([quad])
    return [quad for row in rows for quad in sorted(row, key=lambda quad: quad[:, 0].mean())]
