"""Where a text may go: the calm ground around it, up to a frame, a picture or another text."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from pipeline.model.geometry import Array, components, corners
from pipeline.model.reading import Box
from pipeline.render.facsimile.strokes import grown

# The ground is looked at on a picture in which a capital is this high.
_SIZE = 12
# In pixels of that picture: the sigma of the blur before edges are found, and the window in which drift is measured.
_EDGE_BLUR, _DRIFT_WINDOW = 0.8, (5, 5)
# In levels of 255. An edge is a step that is steeper than those under the text, within these bounds.
_FAINTEST_EDGE, _SUREST_EDGE, _OVER_THE_USUAL = 9, 22, 1.6
# The quantile of the steps under the text that an edge is compared with.
_USUAL_QUANTILE = 0.95
# How far the ground may drift from the nearest that is under the text.
_MOST_DRIFT = 48
# Of a card's width.
_SHORT_OF_ITS_FRAME = 0.06


@dataclass
class Room:
    free: Array
    scale: float

    def span(self, top: float, bottom: float, x: float) -> tuple[float, float]:
        """The free stretch of a band that holds `x`, or that is nearest to it. Empty if there is none."""
        first, last = round(top * self.scale), round(bottom * self.scale)
        if first < 0 or last > len(self.free):
            return x, x
        steps = np.flatnonzero(
            np.diff(self.free[first : max(last, first + 1)].all(axis=0), prepend=False, append=False)
        )
        spans = (steps / self.scale).reshape(-1, 2).tolist()
        left, right = min(spans, key=lambda span: max(span[0] - x, x - span[1]), default=(x, x))
        return left, right

    def between(self, top: float, bottom: float) -> "Room":
        rows = np.arange(len(self.free))[:, None] / self.scale
        return Room(self.free & (rows >= top) & (rows <= bottom), self.scale)

    def above_and_below(self, top: float, bottom: float, x: float) -> tuple[float, float]:
        """How far the room goes on, over and under a text."""
        column = self.free[:, min(round(x * self.scale), self.free.shape[1] - 1)]
        sides = column[: max(0, round(top * self.scale))][::-1], column[round(bottom * self.scale) :]
        above, below = (float(np.append(side, False).argmin()) / self.scale for side in sides)
        return above, below


def boxed(shape: tuple[int, ...], size: float, outline: Array) -> Room:
    """All that is inside an outline."""
    scale = min(1, _SIZE / size)
    return Room(_drawn((round(shape[0] * scale), round(shape[1] * scale)), [outline], scale), scale)


class Surroundings(NamedTuple):
    """Outlines: the one not to pass, those of other things, and those of the same text on other cards."""

    limit: Array
    taken: list[Array]
    elsewhere: list[Array]
    # Boxes that are a part of its own zone, though it leaves them empty.
    zone: list[Box]


def room_in(ground: Array, size: float, own: list[Box], around: Surroundings, padding: float) -> Room:
    """The free ground around a text. `own` is where the text was."""
    limit, taken, elsewhere, zone = around
    scale = min(1, _SIZE / size)
    small = cv2.resize(ground, None, None, scale, scale, cv2.INTER_AREA)
    small = cv2.GaussianBlur(small.astype(np.float32), (0, 0), _EDGE_BLUR)
    was = np.zeros(small.shape[:2], bool)
    for left, top, right, bottom in (np.multiply(box, scale) for box in own):
        was[max(0, int(top)) : int(bottom) + 1, max(0, int(left)) : int(right) + 1] = True
    if not was.any():
        return Room(was, scale)
    steps = cv2.magnitude(*(cv2.Sobel(small, -1, x, 1 - x, scale=1 / 4) for x in (0, 1))).max(axis=2)
    usual = _OVER_THE_USUAL * float(np.quantile(steps[was], _USUAL_QUANTILE))
    is_edge = steps > np.clip(usual, _FAINTEST_EDGE, _SUREST_EDGE)
    nearest = cv2.distanceTransformWithLabels((~was).astype(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)[
        1
    ]
    calm = cv2.blur(small, _DRIFT_WINDOW)
    drift = abs(calm - calm[was][nearest.astype(int) - 1]).max(axis=2)
    # Veins and faint art are no obstacle between the text's own lines, nor where other cards print theirs.
    is_among = _drawn(was.shape, [cv2.convexHull(cv2.findNonZero(was.astype(np.uint8)))], 1)
    is_among |= _drawn(was.shape, list(map(corners, zone)), scale)
    is_edge &= ~(_drawn(was.shape, elsewhere, scale) & (drift < _MOST_DRIFT / 3) & (steps < _SUREST_EDGE))
    is_blocked = np.where(is_among, steps > max(usual, 2 * _SUREST_EDGE), is_edge | (drift > _MOST_DRIFT))
    is_blocked |= grown(_drawn(was.shape, taken, scale), padding * scale) | ~_drawn(was.shape, [limit], scale)
    # A speck of dust is in nobody's way.
    labels, stats = components((is_blocked & ~was).astype(np.uint8))
    is_blocked = (labels > 0) & (stats[:, 2:4].max(axis=1) > size * scale / 2)[labels]
    labels = components((~grown(is_blocked, padding * scale) | was).astype(np.uint8), 4)[0]
    return Room(np.isin(labels, np.unique(labels[was])), scale)


def _drawn(shape: tuple[int, ...], outlines: list[Array], scale: float) -> Array:
    picture = np.zeros(shape, np.uint8)
    for outline in outlines:
        cv2.fillConvexPoly(picture, np.round(outline * scale).astype(np.int32), (1,))
    return picture > 0


def up_to_its_frame(scan: Array, art: Box) -> Box:
    """Moves each side of a picture's box out to the first straight edge. The box stops a little short of its frame."""
    sides, reach = list(art), round(_SHORT_OF_ITS_FRAME * min(scan.shape[:2]))
    for side, step in enumerate((-1, -1, 1, 1)):
        across = (scan.swapaxes(0, 1)[:, art[1] : art[3]] if side % 2 == 0 else scan[:, art[0] : art[2]]).astype(int)
        for place in range(art[side], art[side] + step * reach, step):
            before, after = place - 2, place + 1
            if before < 0 or after >= len(across):
                sides[side] = 0 if step < 0 else len(across)
            elif np.median(abs(across[before] - across[after]).max(axis=1)) > _SUREST_EDGE:
                sides[side] = place + step
            else:
                continue
            break
    return sides[0], sides[1], sides[2], sides[3]
