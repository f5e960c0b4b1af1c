"""Finds the cards of an unclear page by the grid of a clear one, since the pages of one file share a grid."""

import math

import cv2
import numpy as np

from pipeline.model.geometry import Array, grey, inside, morph
from pipeline.model.reading import Box
from pipeline.ocr.scan.cards.frames import holds_the_text
from pipeline.ocr.scan.cards.lattice import filled_cells, sameness
from pipeline.ocr.scan.cards.shapes import edges_of
from pipeline.ocr.scan.records import CardScan, PageGrid, PageScan

_SAME_SIZE = 0.05
# As a share of a page: how far its cards may lie from the other page's.
_FURTHEST = 0.04
# As shares: of the cards' outlines that is drawn, and of the page's edges that lies on its cards.
_OUTLINED, _ON_CARDS = 0.3, 0.85
_SAME_PICTURE = 0.8
# If more than so many pictures are filled to this share by one card, all pictures of their size hold one card.
_FEWEST_PICTURES, _FILLED = 2, 0.85
# Among such pictures, a card that fills less than this share was cut wrongly.
_MOSTLY_FILLED = 0.75
# In pixels: the width of a band along a card's outline, whose edges still count as on the card.
_OUTLINE_WIDTH = 9


def grids_to_borrow(pages: list[PageScan]) -> dict[int, PageGrid]:
    """By the index of each unclear page: the grid of the clear one before it, or else after it."""
    clear = [index for index, page in enumerate(pages) if len(page.cards) > 1 and _has_sentences(page)]
    clear = clear or [index for index, page in enumerate(pages) if len(page.cards) > 1 and page.cards[0].text][:1]
    # Among pictures of one card each, a card that holds a table is no chart.
    are_single = sum(len(page.cards) == 1 for page in pages) > len(pages) / 2
    grids = {index: PageGrid(page.size, []) for index, page in enumerate(pages) if are_single and not page.cards}
    for index, page in enumerate(pages):
        same_size = [each for each in pages if np.allclose(sorted(each.loaded), sorted(page.loaded), rtol=_SAME_SIZE)]
        filled = sum(_is_filled(each, _FILLED) and _has_sentences(each) for each in same_size)
        if filled > max(_FEWEST_PICTURES, len(same_size) / 2):
            # A shape in the art of one of them may have been taken for its card, or its text box for a second one.
            if page.cards and not _is_filled(page):
                grids[index] = PageGrid(page.size, [], is_all_card=True)
            continue
        alike = [at for at in clear if any(pages[at] is each for each in same_size)]
        if index in clear or not alike:
            continue
        model = pages[min(alike, key=lambda at: (at > index, abs(at - index)))]
        is_cut_alike = bool(page.cards) and all(_has_the_size_of(card, model.cards[0]) for card in page.cards)
        if not is_cut_alike or (len(page.cards) < len(model.cards) and not _has_sentences(page)):
            grids[index] = PageGrid(model.size, [card.box for card in model.cards])
    return dict(sorted(grids.items()))


def is_better(again: PageScan, first: PageScan) -> bool:
    if first.cards and again.cards and _has_the_size_of(first.cards[0], again.cards[0]):
        return len(again.cards) > len(first.cards)
    # Cards that all differ may be of a second size.
    is_all_alike = (
        len(first.cards) < 2 or sameness([card.glance for card in again.cards or first.cards]) > _SAME_PICTURE
    )
    return bool(again.cards) and is_all_alike


def _is_filled(page: PageScan, share: float = _MOSTLY_FILLED) -> bool:
    return len(page.cards) == 1 and math.prod(page.cards[0].size) > share * math.prod(page.loaded)


def _has_sentences(page: PageScan) -> bool:
    return any(card.has_a_sentence for card in page.cards)


def _has_the_size_of(card: CardScan, other: CardScan) -> bool:
    return np.allclose(sorted(card.size), sorted(other.size), rtol=_SAME_SIZE)


def fitted(grid: PageGrid, image: Array, lines: Array) -> list[Box]:
    """The cells that hold something, once the grid is mirrored or moved to suit the page. Empty if no way fits."""
    height, width = image.shape[:2]
    boxes = np.array(grid.boxes) * max(width, height) / max(grid.size)
    mirrored = np.column_stack([width - boxes[:, 2], boxes[:, 1], width - boxes[:, 0], boxes[:, 3]])
    upturned = [np.column_stack([b[:, 0], height - b[:, 3], b[:, 2], height - b[:, 1]]) for b in (boxes, mirrored)]
    edges = edges_of(image)
    near = morph(edges, cv2.MORPH_DILATE, 3, 3) > 0
    options = []
    for way in (mirrored, boxes, *upturned):
        cells = filled_cells(_moved_onto(way, near), edges > 0)
        if not cells or not holds_the_text(cells, lines):
            continue
        outlined = near[_mask(cells, edges.shape, 1)].mean()
        on_cards = edges[_mask(cells, edges.shape, -1) | _mask(cells, edges.shape, _OUTLINE_WIDTH)].sum() / edges.sum()
        are_alike = len(cells) > 1 and sameness([grey(inside(image, cell)) for cell in cells]) > _SAME_PICTURE
        if on_cards > _ON_CARDS and (outlined > _OUTLINED or are_alike):
            options.append((round(outlined + on_cards, 2), cells))
    return max(options, key=lambda option: option[0])[1] if options else []


def _moved_onto(boxes: Array, edges: Array) -> list[Box]:
    """Moves the cells to where most of their outlines are drawn. If too little is drawn, they stay."""
    reach = round(_FURTHEST * max(edges.shape))
    outlines = _mask(_whole(boxes), edges.shape, 1).astype(np.float32)
    scores = cv2.matchTemplate(np.pad(edges, reach).astype(np.float32), outlines, cv2.TM_CCORR) / outlines.sum()
    _, best, _, place = cv2.minMaxLoc(cv2.GaussianBlur(scores, (3, 3), 0))
    return _whole(boxes + np.tile(np.subtract(place, reach), 2) if best > _OUTLINED else boxes)


def _whole(boxes: Array) -> list[Box]:
    return [(left, top, right, bottom) for left, top, right, bottom in boxes.round().astype(int).tolist()]


def _mask(boxes: list[Box], shape: tuple[int, ...], thickness: int) -> Array:
    mask = np.zeros(shape, np.uint8)
    for box in boxes:
        cv2.rectangle(mask, box[:2], box[2:], (1,), thickness)
    return mask > 0
