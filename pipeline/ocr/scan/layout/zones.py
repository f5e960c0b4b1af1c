"""Lines a deck's cards up, and finds the places at which several of them have the same kind of thing."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

import cv2
import numpy as np

from pipeline.model.geometry import Array
from pipeline.model.reading import Box
from pipeline.ocr.scan.layout.face import Face
from pipeline.ocr.scan.records import GLANCE

Item = TypeVar("Item")
# As shares of a card: how far a crop may be off, and how far apart two things may be in one zone.
_GREATEST_SHIFT, _SAME_PLACE = 0.04, 0.03
_SAME_HEIGHT = 1.6
# Frames are taken to be the same from this response of their phase correlation.
_SAME_FRAME = 0.3
# A zone is known well enough from its first few members.
_SAMPLE = 30
NEARLY_ALL = 0.8
# As a share of a card: how far apart the sides or the middles of things that line up may be.
_LINED_UP = 0.045


def line_up(faces: list[Face]) -> None:
    """Measures how each card is shifted against the deck's frame, which is the edges that all the cards share."""
    edges = [cv2.magnitude(*np.gradient(face.scan.glance.astype(np.float32))) for face in faces]
    frame = np.median(edges[:_SAMPLE], axis=0).astype(np.float32)
    for face, own in zip(faces, edges, strict=True):
        shift, response = cv2.phaseCorrelate(frame.copy(), own)
        if response > _SAME_FRAME and abs(np.divide(shift, GLANCE)).max() < _GREATEST_SHIFT:
            face.shift = np.divide(shift, GLANCE)


@dataclass(eq=False)
class Zone(Generic[Item]):
    members: list[tuple[Face, Item]]
    boxes: list[Array]
    # Their median, in shares of a card.
    box: Array = field(init=False)

    def add(self, face: Face, item: Item, box: Array) -> None:
        self.members.append((face, item))
        self.boxes.append(box)
        if len(self.boxes) <= _SAMPLE:
            self.box = np.median(self.boxes, axis=0)

    @property
    def faces(self) -> set[Face]:
        return {face for face, _ in self.members}

    def takes(self, box: Array) -> bool:
        """Whether a box belongs in this zone.

        It must be at the same height, about as tall, and lined up by a side or the middle.
        """
        ours = self.box
        heights = sorted([box[3] - box[1], ours[3] - ours[1]])
        left, top, right, bottom = box - ours
        is_level = abs(top + bottom) / 2 < max(_SAME_PLACE, heights[0] / 2)
        return bool(
            is_level
            and heights[1] < _SAME_HEIGHT * heights[0]
            and min(abs(left), abs(right), abs(left + right) / 2) < _LINED_UP
        )


def zones_of(items: Iterable[tuple[Face, Box, Item]]) -> list[Zone[Item]]:
    """Groups what stands in the same place on different cards. The fullest zones come first."""
    zones: list[Zone[Item]] = []
    for face, box, item in items:
        shares = face.shares(box)
        zone = next((zone for zone in zones if zone.takes(shares)), None)
        if not zone:
            zones.append(zone := Zone([], []))
        zone.add(face, item, shares)
        zones.sort(key=lambda zone: -len(zone.members))
    return zones


def coverage(faces: list[Face], boxes: Iterable[tuple[Face, Box]]) -> Array:
    """For each point of a card, the share of the cards that have one of the boxes there."""
    masks = {face: np.zeros(GLANCE, np.float32) for face in faces}
    for face, box in boxes:
        left, top, right, bottom = np.maximum(0, face.shares(box) * (GLANCE * 2)).astype(int)
        masks[face][top : bottom + 1, left : right + 1] = 1
    return np.asarray(sum(masks.values()) / len(faces))


def share_at(covered: Array, face: Face, box: Box) -> float:
    left, top, right, bottom = face.shares(box)
    x, y = np.clip(np.multiply([left + right, top + bottom], GLANCE) / 2, 0, GLANCE[0] - 1).astype(int)
    return float(covered[y, x])
