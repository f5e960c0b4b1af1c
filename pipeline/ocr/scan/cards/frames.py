"""Cards as a digital PDF draws them: frames or pictures of one size, or the spaces between cut lines."""

from itertools import combinations, product

import numpy as np

from pipeline.config.sizes import formats
from pipeline.model.geometry import Array
from pipeline.model.reading import Box

# In millimetres.
_SIDES, _SAME = (28, 150), 1.0
_LONGEST_CARD = 2.1
# Of the page's lines of text: those that must be on a card, and those that may run over an edge.
_ON_CARDS, _MOST_CROSSING = 0.8, 0.04
_MOST_CUTS = 40
_GUTTER = 0.05
# A frame that only leaves out a gutter keeps this share of the area that was seen.
_MOST_OF_THE_CARD = 0.7
# As a share of a frame's sides: two that are closer both ways are one card.
_PILED = 0.9


def framed_cards(frames: list[Box], lines: Array, pixel: float) -> list[Box]:
    """The drawn frames that are cards.

    `lines` are those of the text, and `pixel` is in millimetres. Bleed and inner frames are of no usual size.
    """
    boxes = np.array([box for box in set(frames) if _is_card_sized(box, pixel)]).reshape(-1, 4)
    sides = (boxes[:, 2:] - boxes[:, :2]) * pixel
    families = {tuple(map(tuple, _apart(boxes[(abs(sides - own) < _SAME).all(axis=1)]).tolist())) for own in sides}
    found = [list(family) for family in sorted(families) if len(family) > 1 and holds_the_text(list(family), lines)]
    return max(found, key=lambda own: (is_a_usual_size(own[0], pixel), _area(own[0])), default=[])


def between_cuts(cuts: list[Box], pixel: float) -> list[Box]:
    """Frames for `framed_cards` to choose from: every space of a size that the cuts repeat."""
    upright = [(box[0] + box[2]) / 2 for box in cuts if box[3] - box[1] > box[2] - box[0]]
    level = [(box[1] + box[3]) / 2 for box in cuts if box[3] - box[1] < box[2] - box[0]]
    return [(x0, y0, x1, y1) for (x0, x1), (y0, y1) in product(_stretches(upright, pixel), _stretches(level, pixel))]


def _stretches(places: list[float], pixel: float) -> list[tuple[int, int]]:
    """The stretches from each cut to the next one that is far enough to bound a card."""
    ordered = np.sort(places)
    cuts = ordered[np.diff(ordered, prepend=-np.inf) * pixel > _SAME].round().astype(int).tolist()
    pairs = combinations(cuts if len(cuts) <= _MOST_CUTS else [], 2)
    apart = [(one, other) for one, other in pairs if (other - one) * pixel > _SIDES[0]]
    return [(one, other) for one, other in apart if not any(one < cut < other for cut in cuts)]


def is_a_usual_size(box: Box, pixel: float) -> bool:
    sides = np.sort(np.subtract(box[2:], box[:2])) * pixel
    return any(abs(sides - sorted(size)).max() < _SAME for size in formats().cards.values())


def leaves_out_a_gutter(frame: Box, seen: Box) -> bool:
    """Whether a frame is the card that was seen, less a gap beside it.

    Cards in strips have a gap one way only. An inner frame leaves the same border all round.
    """
    less_wide, less_high = np.subtract(seen[2:], seen[:2]) - np.subtract(frame[2:], frame[:2])
    is_one_way = abs(less_wide - less_high) > _GUTTER * (frame[2] - frame[0])
    return bool(is_one_way and _area(frame) > _MOST_OF_THE_CARD * _area(seen))


def holds_the_text(boxes: list[Box], lines: Array) -> bool:
    if not len(lines):
        return True
    own, middles = np.array(boxes)[:, None], (lines[:, :2] + lines[:, 2:]) / 2
    is_held = ((own[..., :2] <= middles) & (middles < own[..., 2:])).all(axis=2)
    slack = (lines[:, 3] - lines[:, 1])[:, None]
    is_whole = ((own[..., :2] <= lines[:, :2] + slack) & (lines[:, 2:] - slack <= own[..., 2:])).all(axis=2)
    is_crossing = (is_held & ~is_whole).any(axis=0)
    return bool(is_held.any(axis=0).mean() >= _ON_CARDS and is_crossing.mean() <= _MOST_CROSSING)


def _is_card_sized(box: Box, pixel: float) -> bool:
    short, long = np.sort(np.subtract(box[2:], box[:2])) * pixel
    return bool(_SIDES[0] < short and long < min(_SIDES[1], _LONGEST_CARD * short))


def _apart(boxes: Array) -> Array:
    """Keeps one of each pile of frames: a card may be drawn twice, filled and then outlined."""
    kept: list[Array] = []
    for box in boxes[np.lexsort(boxes.T)]:
        if not any((abs(box - other)[:2] < _PILED * (box[2:] - box[:2])).all() for other in kept):
            kept.append(box)
    return np.array(kept)


def _area(box: Box) -> int:
    return (box[2] - box[0]) * (box[3] - box[1])
