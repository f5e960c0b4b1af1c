"""Closed outlines on a page: a sheet of paper, a block of cards, or cards that stand apart."""

import threading
from dataclasses import dataclass

import cv2
import numpy as np

from pipeline.model.geometry import Array, morph, quad_size

_FAINTEST_EDGE = 16
_SMALLEST_SHAPE = 0.008
_LONGEST_CARD = 2.1
# A four-sided shape fills this share of its corners' outline, even with those rounded.
_FILLS_ITS_QUAD = 0.88
# No photo shows a side this many times as long as the opposite one. A slope in the art may.
_STEEPEST_VIEW = 1.8
# In pixels: what is thinner is no part of a shape.
_THINNEST = 15
# How far a rough outline may stray, as a share of the perimeter.
_ROUGHNESS = 0.03
# Shares of a side: the stretch that is clear of its corners, how far it may bow, and how much of it must be seen.
_SIDE_FROM, _SIDE_TO, _BOW, _SEEN = 0.15, 0.85, 0.08, 0.4
# In pixels: the sigma of the blur before edges are sought, and the length that a shape's outline must exceed.
_BLUR, _SHORTEST_OUTLINE = 0.8, 100
# Canny's two thresholds, as multiples of the faintest edge.
_WEAK_EDGE, _STRONG_EDGE = 1.5, 3
# To which a side is fitted, in pixels and in radians.
_FIT_ACCURACY = 0.01
# A straight stretch keeps within so many pixels of a line. It is sought through pairs of so many points.
_STRAIGHT, _TRIED_POINTS = 1.5, 12
# As shares of a side: the least depth of a bite, so as to spare a bent card, and the least that it leaves straight.
_BITE, _LEFT_STRAIGHT = 0.03, 0.35

_LAST = threading.local()


@dataclass
class Shape:
    # Clockwise from the top left.
    quad: Array
    area: float

    @property
    def is_quad(self) -> bool:
        sides = np.linalg.norm(self.quad - np.roll(self.quad, 1, axis=0), axis=1).reshape(2, 2)
        is_in_perspective = (sides.max(axis=0) < _STEEPEST_VIEW * sides.min(axis=0)).all()
        return bool(is_in_perspective and self.area > _FILLS_ITS_QUAD * cv2.contourArea(self.quad))

    @property
    def sides(self) -> Array:
        """Its two lengths, the short one first."""
        return np.sort(quad_size(self.quad))

    @property
    def is_card_shaped(self) -> bool:
        return self.is_quad and bool(self.sides[1] < _LONGEST_CARD * self.sides[0])


def edges_of(image: Array, faintest: int = _FAINTEST_EDGE) -> Array:
    """A picture's edges. Each thread keeps its last answer, since the search for cards asks for it many times."""
    if getattr(_LAST, "image", None) is not image or _LAST.faintest != faintest:
        _LAST.edges = cv2.Canny(cv2.GaussianBlur(image, (3, 3), _BLUR), _WEAK_EDGE * faintest, _STRONG_EDGE * faintest)
        _LAST.edges.flags.writeable = False
        _LAST.image, _LAST.faintest = image, faintest
    return np.asarray(_LAST.edges)


def find_shapes(image: Array, faintest: int = _FAINTEST_EDGE) -> list[Shape]:
    outlines = morph(edges_of(image, faintest), cv2.MORPH_DILATE, 3, 3)
    filled = np.zeros_like(outlines)
    cv2.drawContours(filled, cv2.findContours(outlines, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], -1, (255,), -1)
    # Opening takes off cut marks and the grain of a table, which would spoil the corners.
    solid = morph(morph(filled, cv2.MORPH_OPEN, _THINNEST, _THINNEST), cv2.MORPH_ERODE, 3, 3)
    contours = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]
    large = (c for c in contours if len(c) > _SHORTEST_OUTLINE and cv2.contourArea(c) > _SMALLEST_SHAPE * solid.size)
    return [Shape(_quad_of(contour[:, 0].astype(np.float32)), cv2.contourArea(contour)) for contour in large]


def _quad_of(points: Array) -> Array:
    """The four corners of an outline.

    Corners are often rounded, so each is taken where two straight sides would meet.
    """
    rough = cv2.approxPolyDP(cv2.convexHull(points), _ROUGHNESS * cv2.arcLength(points, True), True)[:, 0]
    if len(rough) != 4:
        return clockwise(cv2.boxPoints(cv2.minAreaRect(points)))
    rough = clockwise(rough)
    sides = []
    for start, end in zip(rough, np.roll(rough, -1, axis=0), strict=True):
        length = float(np.linalg.norm(end - start))
        direction = (end - start) / length
        along, across = (points - start) @ direction, (points - start) @ [-direction[1], direction[0]]
        middle = points[(along > _SIDE_FROM * length) & (along < _SIDE_TO * length) & (abs(across) < _BOW * length)]
        if len(middle) < _SEEN * length:
            return clockwise(cv2.boxPoints(cv2.minAreaRect(points)))
        dx, dy, x, y = cv2.fitLine(
            _without_bites(middle, length), cv2.DIST_HUBER, 0, _FIT_ACCURACY, _FIT_ACCURACY
        ).ravel()
        sides.append(np.cross([x, y, 1], [x + 100 * dx, y + 100 * dy, 1]))
    meetings = np.array([np.cross(sides[index - 1], sides[index]) for index in range(4)])
    # Two sides that are parallel never meet.
    return np.asarray(meetings[:, :2] / meetings[:, 2:], np.float32) if meetings[:, 2].all() else rough


def _without_bites(side: Array, length: float) -> Array:
    """The points of a side, but for those where art as pale as the paper lets the outline stray into the card."""
    tried = side[np.linspace(0, len(side) - 1, _TRIED_POINTS).astype(int)]
    starts, ends = tried[np.array(np.triu_indices(_TRIED_POINTS, 1))]
    angles = np.arctan2(*(ends - starts).T[::-1])
    normals = np.column_stack([-np.sin(angles), np.cos(angles)])
    distances = abs(normals @ side.T - (normals * starts).sum(axis=1, keepdims=True))
    best = distances[(distances < _STRAIGHT).sum(axis=1).argmax()]
    is_straight = best < _STRAIGHT
    return side[is_straight] if best.max() > _BITE * length and is_straight.sum() > _LEFT_STRAIGHT * length else side


def clockwise(quad: Array) -> Array:
    offsets = quad - quad.mean(axis=0)
    quad = quad[np.argsort(np.arctan2(offsets[:, 1], offsets[:, 0]))]
    directions = np.roll(quad, -1, axis=0) - quad
    return np.roll(quad, -int(np.argmax(directions[:, 0] / np.linalg.norm(directions, axis=1))), axis=0)
