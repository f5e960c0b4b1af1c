"""Where the cards are on a straightened page."""

from itertools import pairwise, product

import cv2
import numpy as np

from pipeline.ocr.scan.cards.lattice import find_lattice
from pipeline.ocr.scan.cards.shapes import Shape, find_shapes
from pipeline.ocr.scan.geometry import Array, View, bounds, corners, mapped, quad_size

_SAME_SIZE = 0.14
# A card's type is large for its size, beside that of a page of prose.
_SMALLEST_TYPE_ON_A_CARD = 0.017


def separate_cards(image: Array, lines: Array) -> list[Array]:
    """Outlines of one size that hold the page's text: cards with gutters, or loose on the glass."""
    shapes = find_shapes(image)
    cards = [shape for shape in shapes if shape.is_card_shaped]
    families = [[other for other in cards if np.allclose(other.sides, card.sides, rtol=_SAME_SIZE)] for card in cards]
    family = max(families, key=lambda family: (len(family) > 1, sum(shape.area for shape in family)), default=[])
    if len(family) < 2:
        return []
    size = np.median([shape.sides for shape in family], axis=0)
    others = (shape for shape in shapes if not any(shape is member for member in family))
    quads = [shape.quad for shape in family]
    quads += [quad for shape in others for quad in _parted(shape, size) if _lines_in([quad], lines)]
    if _lines_in(quads, lines) < 0.8 * len(lines):
        return []
    blocks = [_lattice_in(image, quad, lines) for quad in quads[:2]]
    if all(len(block) > 1 for block in blocks):
        # Each outline is itself a row or a block of butted cards.
        quads = [card for quad in quads for card in _lattice_in(image, quad, lines) or [quad]]
    return _in_reading_order(quads)


def cards_in_grid(image: Array, lines: Array, grid: tuple[int, int] | None) -> list[Array]:
    if cells := find_lattice(image, lines, grid):
        return [corners(cell) for cell in cells]
    # A photographed block of cards is no grid until it is flattened.
    outline = _main_outline(image, lines)
    return _lattice_in(image, outline, lines) if outline is not None else []


def single_card(image: Array, lines: Array, is_deck: bool) -> list[Array]:
    """One card on the page, or a picture that is all card."""
    outline = _main_outline(image, lines)
    quad = corners((0, 0, image.shape[1], image.shape[0])) if outline is None else outline
    type_size = np.median(lines[:, 3] - lines[:, 1]) if len(lines) else 0
    short, long = sorted(quad_size(quad))
    return [quad] if is_deck or (long < 2.1 * short and type_size > _SMALLEST_TYPE_ON_A_CARD * long) else []


def _main_outline(image: Array, lines: Array) -> Array | None:
    shapes = (s for s in find_shapes(image) if s.is_quad and _lines_in([s.quad], lines) >= len(lines) - len(lines) // 8)
    shape = max(shapes, key=lambda shape: shape.area, default=None)
    return shape.quad if shape else None


def _lattice_in(image: Array, quad: Array, lines: Array) -> list[Array]:
    view = View.of(image).flattened(quad)
    inside = [bounds(mapped(corners(line), view.matrix)) for line in lines if _lines_in([quad], line[None])]
    cells = find_lattice(view.image, np.clip(np.array(inside, int).reshape(-1, 4), 0, None))
    return [mapped(corners(cell), np.linalg.inv(view.matrix)).astype(np.float32) for cell in cells]


def _parted(shape: Shape, size: Array) -> list[Array]:
    """An outline of cards that touch, cut up by the size of those that stand alone."""
    counts = min(
        (np.array(quad_size(shape.quad)) / turn for turn in (size, size[::-1])),
        key=lambda c: abs(c - c.round()).sum(),
    )
    if counts.min() < 0.8 or abs(counts - counts.round()).max() > 0.3:
        return []
    to_page = cv2.getPerspectiveTransform(corners((0, 0, 1, 1)), shape.quad)
    xs, ys = (pairwise(np.linspace(0, 1, round(count) + 1)) for count in counts)
    return [mapped(corners((x0, y0, x1, y1)), to_page).astype(np.float32) for (y0, y1), (x0, x1) in product(ys, xs)]


def _lines_in(quads: list[Array], lines: Array) -> int:
    middles = ((lines[:, :2] + lines[:, 2:]) / 2).tolist()
    return sum(any(cv2.pointPolygonTest(quad, middle, False) >= 0 for quad in quads) for middle in middles)


def _in_reading_order(quads: list[Array]) -> list[Array]:
    rows: list[list[Array]] = []
    for quad in sorted(quads, key=lambda quad: quad[:, 1].mean()):
        if rows and quad[:, 1].mean() - rows[-1][0][:, 1].mean() < 0.5 * quad_size(quad)[1]:
            rows[-1].append(quad)
        else:
            rows.append([quad])
    return [quad for row in rows for quad in sorted(row, key=lambda quad: quad[:, 0].mean())]
