"""The frames that a card's text stands in, and the ink in them that no detected line accounts for."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from pipeline.model.boxes import centre, holds, overlap, union
from pipeline.model.geometry import Array, bounds, components, corners, filled, mapped, morph, quad_size, shrunk
from pipeline.model.reading import Box
from pipeline.ocr.scan.lines.linecut import INLINE_ICON, LineCut, whole_lines
from pipeline.ocr.scan.lines.strip import CORE, HEIGHT, Strip

_SIDE = 700
_EDGE = (45, 110)
# A detection is trusted as a line from this many times as long as high, and this many marks.
_LONG, _FEWEST_MARKS = 2.0, 4
# In heights of the capitals around: how tall stray ink is, how far from the text, and how far apart in one row.
_SHORTEST, _TALLEST, _FURTHEST, _SPACE = 0.5, 5.5, 3.5, 1.3
# In heights of a detection: the least width of a word, and the height from which a row around it is only art.
_WORD, _DWARFING = 1.5, 2.0
# In heights of a capital: from one line's baseline to that of the next.
_LEAST_PITCH, _MOST_PITCH = 1.3, 2.3
# Likewise, of ink beside a line: how far it may stand out above or below, the space before it, and its length.
_OFF_THE_BAND, _WIDEST_SPACE, _LONGEST_WORD = 0.25, 1.7, 10
_FAINTEST = 0.45
# In pixels: the kernel and the sigma of the blur before edges are sought.
_BLUR_KERNEL, _BLUR = (5, 5), 1.1
# A detection that is this many times wider than a row of stray ink is kept in its place.
_WIDER = 1.3
# In its own heights: the length from which a detection on a busy ground may be a word, and the width of an icon.
_LONG_ON_ART, _WIDEST_ICON = 2.6, 1.4
# In heights of the capitals around: the height that the ink of one row shares, and a row's least with its margins.
_SAME_ROW, _LOWEST_ROW = 0.4, 1.8
# In heights of a row: the least margin around its ink, and the least height of an icon that makes it.
_LEAST_MARGIN, _ICON_IN_ROW = 0.2, 0.55
# In heights of a capital: the room after a row, for its full stop.
_FOR_A_STOP = 0.7
# In tones: an icon's channels are this much further apart than the ink's.
_VIVID = 60


class _Ink(NamedTuple):
    box: Box
    # Whether it may be the edge of a line's own letters.
    is_fringe: bool


class Panels:
    """The stretches of a picture that no edge crosses."""

    def __init__(self, image: Array) -> None:
        self._image = image
        self._small, self._scale = shrunk(image, _SIDE)
        edges = cv2.Canny(cv2.GaussianBlur(self._small, _BLUR_KERNEL, _BLUR), *_EDGE)
        self._labels = cv2.connectedComponents(
            (morph(edges, cv2.MORPH_DILATE, 3, 3) == 0).view(np.uint8), connectivity=4
        )[1]

    def around(self, box: Box) -> int:
        left, top, right, bottom = np.maximum(0, np.add(np.multiply(box, self._scale), [-3, -3, 4, 4])).astype(int)
        counts = np.bincount(self._labels[top:bottom, left:right].ravel(), minlength=2)
        return int(counts[1:].argmax()) + 1

    def lines(self, quads: list[Array]) -> list[LineCut]:
        """The detected lines, and the rows that the detector misses or cuts badly, such as a sign and an icon."""
        cuts = list(whole_lines(self._image, quads))
        strays = self._strays(cuts)
        outlines = (_with_ink_beside(cut, ink, cuts) for anchors, ink in strays for cut in anchors)
        if longer := [quad for quad in outlines if quad is not None]:
            cuts = list(whole_lines(self._image, [*longer, *quads]))
            strays = self._strays(cuts)
        rows = [row for anchors, ink in strays for row in _rows(anchors, ink)]
        for row in rows:
            # Of two cuts of the same short line, the wider has more of it.
            same = [cut for cut in cuts if not _is_long(cut) and overlap(row, bounds(cut.strip.quad))]
            if any(quad_size(cut.strip.quad)[0] >= _WIDER * (row[2] - row[0]) for cut in same if cut.strip.is_clear):
                continue
            whole = LineCut.of(self._image, corners(row))
            if _holds_an_icon(whole) or not any(_may_be_a_word(cut, row) for cut in same):
                cuts = [*(cut for cut in cuts if not any(cut is each for each in same)), whole]
        return cuts

    def _strays(self, cuts: list[LineCut]) -> list[tuple[list[LineCut], list[_Ink]]]:
        """For each panel that has text, its long lines and the ink that those leave out."""
        covered = np.zeros(self._labels.shape, np.uint8)
        by_panel: dict[int, list[LineCut]] = {}
        for cut in filter(_is_long, cuts):
            cv2.fillConvexPoly(covered, (cut.strip.quad * self._scale).round().astype(np.int32), (1,))
            if cut.strip.is_clear:
                by_panel.setdefault(self.around(bounds(cut.strip.quad)), []).append(cut)
        return [(own, list(self._ink(panel, _fullest(own), covered))) for panel, own in by_panel.items()]

    def _ink(self, panel: int, strip: Strip, covered: Array) -> Iterator[_Ink]:
        size = strip.size / strip.scale
        is_panel = (self._labels == panel).view(np.uint8)
        islands = morph(filled(is_panel) & ~is_panel, cv2.MORPH_ERODE, 3, 3) & ~covered
        for x, y, width, height, _ in sorted(components(morph(islands, cv2.MORPH_OPEN, 2, 2))[1][1:].tolist()):
            _, top, _, bottom = box = bounds(corners((x, y, x + width, y + height)) / self._scale)
            offsets = self._small[y : y + height, x : x + width] - strip.ground
            is_fringe = bottom - top < size and covered[max(0, y - 2) : y + height + 2, x : x + width].any()
            is_fringe = is_fringe and np.median(np.ptp(offsets, axis=2)) < np.ptp(strip.ink - strip.ground) + _VIVID
            if _SHORTEST * size < bottom - top < _TALLEST * size and abs(offsets).max() > _FAINTEST * strip.contrast:
                yield _Ink(box, bool(is_fringe))


def _fullest(lines: list[LineCut]) -> Strip:
    return max((cut.strip for cut in lines), key=lambda strip: len(strip.marks))


def _with_ink_beside(cut: LineCut, strays: list[_Ink], cuts: list[LineCut]) -> Array | None:
    """A line's outline, taken on over what follows or opens it and was not detected. None if there is nothing."""
    strip = cut.strip
    if len(strip.marks) < 2 * _FEWEST_MARKS:
        return None
    to_strip = np.linalg.inv(strip.to_picture)
    free = (ink.box for ink in strays if not any(holds(bounds(other.strip.quad), centre(ink.box)) for other in cuts))
    boxes = (bounds(mapped(corners(box), to_strip)) for box in free)
    slack = _OFF_THE_BAND * strip.size
    level = [box for box in boxes if strip.band.start - slack < box[1] and box[3] < strip.band.stop + slack]
    level = [box for box in level if box[3] - box[1] < INLINE_ICON * strip.size]
    left, right = strip.left, strip.right
    for box in sorted(level, key=lambda box: max(strip.left - box[2], box[0] - strip.right)):
        if (
            max(left - box[2], box[0] - right) < _WIDEST_SPACE * strip.size
            and box[2] - box[0] < _LONGEST_WORD * strip.size
        ):
            left, right = min(left, round(box[0] - slack)), max(right, round(box[2] + slack))
    is_longer = (left, right) != (strip.left, strip.right)
    return mapped(corners((left, CORE.start, right, CORE.stop)), strip.to_picture) if is_longer else None


def _rows(anchors: list[LineCut], strays: list[_Ink]) -> list[Box]:
    """The stray ink above, between and under a panel's lines, gathered into rows."""
    strip = _fullest(anchors)
    size = strip.size / strip.scale
    lines = np.array([bounds(cut.strip.quad) for cut in anchors])
    feet = np.array([cut.strip.placed(_baseline(cut.strip))[3] for cut in anchors])
    rows: list[Box] = []
    for box, is_fringe in strays:
        left, top, right, bottom = box
        is_near = np.maximum(lines[:, 1] - bottom, top - lines[:, 3]).min() < _FURTHEST * size
        is_near &= lines[:, 0].min() - size < right and left < lines[:, 2].max() + size
        is_beside = ((lines[:, 1] < (top + bottom) / 2) & ((top + bottom) / 2 < lines[:, 3])).any()
        # A paragraph's last line may be one sign, close under the line before.
        is_on_a_line = _LEAST_PITCH * size < abs(feet - bottom).min() < _MOST_PITCH * size
        if is_near and not is_beside and (is_on_a_line or not is_fringe):
            same = [
                r for r in rows if left - r[2] < _SPACE * size and min(bottom, r[3]) - max(top, r[1]) > _SAME_ROW * size
            ]
            rows = [*(row for row in rows if row not in same), union([box, *same])]
    return [_with_room(row, size) for row in rows]


def _baseline(strip: Strip) -> Box:
    middle, foot = (strip.left + strip.right) // 2, round(strip.baseline)
    return middle, foot - 1, middle + 1, foot


def _is_long(cut: LineCut) -> bool:
    width, height = quad_size(cut.strip.quad)
    return width > _LONG * height and (len(cut.strip.marks) >= _FEWEST_MARKS or width > _FEWEST_MARKS * height)


def _may_be_a_word(cut: LineCut, row: Box) -> bool:
    """Whether a short detection may be a word on art, and the row only that art."""
    width, height = quad_size(cut.strip.quad)
    is_dwarfed = width > _WORD * height and row[3] - row[1] > _DWARFING * height
    return is_dwarfed or (not cut.strip.is_clear and width > _LONG_ON_ART * height)


def _holds_an_icon(row: LineCut) -> bool:
    """Whether its patches of colour, or else of solid ink, have an icon's shape, and one of them fills its height."""
    solid = [mark for mark in row.strip.marks if row.strip.is_clear and mark.thickness > row.strip.size / 2]
    patches = row.blots or solid
    is_filled = any(patch.height > _ICON_IN_ROW * HEIGHT for patch in patches)
    return is_filled and all(patch.width < _WIDEST_ICON * patch.height for patch in patches)


def _with_room(row: Box, size: float) -> Box:
    height = row[3] - row[1]
    margin = round(max(_LEAST_MARGIN * height, (_LOWEST_ROW * size - height) / 2))
    return row[0] - margin, row[1] - margin, row[2] + max(margin, round(_FOR_A_STOP * size)), row[3] + margin
