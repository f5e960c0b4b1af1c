"""Seeks the deck's icons again in all its rules. One that was found on some cards may be lost or misread on others."""

import math
import statistics
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import chain
from operator import methodcaller
from typing import NamedTuple

import cv2
import numpy as np

from pipeline.model.boxes import centre, grown, overlap, shared_height, union
from pipeline.model.geometry import Array, bounds, corners, inside
from pipeline.model.reading import ALONE, Box, Word
from pipeline.ocr.scan.layout.face import Face
from pipeline.ocr.scan.layout.flow import Row, rows_of
from pipeline.ocr.scan.lines.linecut import LineCut
from pipeline.ocr.scan.lines.marks import without_overlaps
from pipeline.ocr.scan.lines.phrase import Cutout, Phrase
from pipeline.ocr.scan.lines.reader import Reader
from pipeline.ocr.scan.lines.weigh import numbers_in

# In pixels: the height of a capital while icons are sought, and the ground that is kept around one.
_CAPITAL, _MARGIN = 12, 1
# In heights of a capital: how far around the rules they are sought, and the least width of one that is no letter.
_REACH, _WIDE = 3, 0.8
# Likewise, the room that a line is cut out with: at its ends, and over and under its baseline.
_END, _OVER, _UNDER = 0.3, 1.37, 0.39
# An icon shares this much of its height with its row.
_LEVEL = 0.6
# A card's type is taken to be of the deck's usual size, unless it differs by more than this share.
_SAME_SIZE = 0.12
# Two pictures show one icon from this correlation, if their contrasts differ by less than this factor.
_ALIKE, _SAME_CONTRAST = 0.88, 1.4
# A picture is an icon if this share of its likes were found to be one.
_BORNE_OUT = 0.25
# So many pictures are sought at most, since each is sought on every card.
_MOST_PICTURES = 16
# What an icon is read as has no more signs than this.
_MOST_SIGNS = 2


class _Place(NamedTuple):
    face: Face
    box: Box

    @property
    def icon(self) -> Cutout | None:
        return next((icon for line in self.face.rules for icon in line.icons if overlap(icon.box, self.box)), None)

    @property
    def words(self) -> list[Word]:
        return [word for line in self.face.rules for word in line.words if word.box and overlap(word.box, self.box)]

    @property
    def is_in_a_word(self) -> bool:
        """Whether its ink was read as several letters. A word's box may hold an icon that its stop follows."""
        return any(sum(map(str.isalnum, word.text)) > _MOST_SIGNS and word.text[-1].isalnum() for word in self.words)

    @property
    def is_wide(self) -> bool:
        return self.box[2] - self.box[0] > _WIDE * self.face.rules[0].size


@dataclass(eq=False)
class _Rules:
    """A card's rules, at the scale of the search."""

    face: Face
    pixels: Array
    origin: Array
    scale: float

    @classmethod
    def of(cls, face: Face, size: float) -> "_Rules":
        box = grown(union(phrase.box for phrase in face.rules), round(_REACH * size))
        scale = _CAPITAL / size
        pixels = cv2.resize(inside(face.picture(), box), None, None, scale, scale, cv2.INTER_AREA)
        return cls(face, cv2.GaussianBlur(pixels, (3, 3), 0), np.maximum(0, box[:2]), scale)

    def picture_of(self, box: Box) -> Array:
        return inside(self.pixels, grown(bounds((corners(box) - self.origin) * self.scale), _MARGIN))

    def places_of(self, picture: Array) -> list[_Place]:
        height, width, _ = picture.shape
        if not (0 < height <= len(self.pixels) and 0 < width <= self.pixels.shape[1]):
            return []
        likeness = cv2.matchTemplate(self.pixels, picture, cv2.TM_CCOEFF_NORMED)
        is_a_peak = (likeness > _ALIKE) & (likeness == cv2.dilate(likeness, np.ones((height, width), np.uint8)))
        boxes = ((x, y, x + width, y + height) for y, x in np.argwhere(is_a_peak).tolist())
        return [
            _Place(self.face, bounds(corners(grown(box, -_MARGIN)) / self.scale + self.origin))
            for box in boxes
            if _has_the_contrast_of(inside(self.pixels, box), picture)
        ]


def _has_the_contrast_of(one: Array, other: Array) -> bool:
    """The grain of the paper may correlate with any simple shape."""
    fainter, stronger = sorted(float(each.std(axis=(0, 1)).mean()) for each in (one, other))
    return stronger < _SAME_CONTRAST * fainter


def review_icons(faces: list[Face], reader: Reader) -> None:
    """Reads again each row in which the other cards show an icon to be missed, or to be only letters."""
    scanned = [face for face in faces if face.rules and not any(phrase.is_typed for phrase in face.rules)]
    if not any(phrase.icons for face in scanned for phrase in face.rules):
        return
    missed: list[_Place] = []
    false: list[_Place] = []
    for places in _likes(list(reader.pool.map(_Rules.of, scanned, _sizes(scanned))), reader.pool):
        found, others = [p for p in places if p.icon], [p for p in places if not p.icon]
        free = [place for place in others if not place.is_in_a_word]
        if len(others) - len(free) > len(places) / 2:
            false += found
        elif len(found) > 1 and len(found) >= _BORNE_OUT * len(places):
            missed += [place for place in free if place.is_wide or not place.words]
        else:
            for word in (word for place in free if place.is_wide for word in place.words):
                word.other = word.other or ""
    changed = [*missed, *false]
    rows = [(face, row) for face in scanned for row in rows_of(face.rules) if _in(row, face, changed)]
    cuts = ([_cut(face, row, _in(row, face, missed), _in(row, face, false))] for face, row in rows)
    for (face, row), phrases in zip(rows, reader.read(cuts), strict=True):
        _replace(row, phrases, face, _in(row, face, changed)[0])


def _sizes(faces: list[Face]) -> list[float]:
    """The height of each card's capitals, in pixels. One card's few lines measure it too roughly."""
    heights = np.array([face.scan.size[1] for face in faces])
    shares = np.array([statistics.median(p.size for p in face.rules for _ in p.words) for face in faces]) / heights
    return list(np.where(abs(shares / np.median(shares) - 1) < _SAME_SIZE, np.median(shares), shares) * heights)


def _likes(deck: list[_Rules], pool: Executor) -> Iterator[list[_Place]]:
    """For each icon that is like none before it, the places that look like it."""
    waiting = [(rules, icon) for rules in deck for phrase in rules.face.rules for icon in phrase.icons]
    for _ in range(_MOST_PICTURES):
        if not waiting:
            return
        rules, icon = waiting.pop(0)
        places = list(chain(*pool.map(methodcaller("places_of", rules.picture_of(icon.box)), deck)))
        found = {id(place.icon) for place in places}
        waiting = [each for each in waiting if id(each[1]) not in found]
        yield places


def _in(row: Row, face: Face, places: list[_Place]) -> list[Box]:
    return [place.box for place in places if place.face is face and shared_height(row.box, place.box) > _LEVEL]


def _cut(face: Face, row: Row, missed: list[Box], false: list[Box]) -> LineCut:
    main = row.main
    along, up = np.array([[np.cos(main.slant), np.sin(main.slant)], [np.sin(main.slant), -np.cos(main.slant)]])
    start = main.lettering.baseline[0]
    ends = (corners(union([row.box, *missed])) - start) @ along
    outline = corners(
        (ends.min() - _END * main.size, _OVER * main.size, ends.max() + _END * main.size, -_UNDER * main.size)
    )
    cut = LineCut.of(face.picture(), start + outline @ np.array([along, up]))
    kept = (icon.box for line in row.phrases for icon in line.icons if not any(overlap(icon.box, b) for b in false))
    cut.known_icons = without_overlaps([mark for box in (*kept, *missed) if (mark := cut.strip.mark_at(box))])
    return cut


def _replace(row: Row, phrases: list[Phrase], face: Face, changed: Box) -> None:
    """Puts a row's new reading in its place. If a number has come or gone, that is a doubt."""
    if not phrases:
        return
    for phrase in phrases:
        phrase.panel = row.main.panel
    if numbers_in(row.text) != numbers_in(Row(phrases).text):
        word = min(Row(phrases).words, key=lambda word: math.dist(centre(word.box or changed), centre(changed)))
        word.confidence, word.other = ALONE, word.other or ""
    face.rules, face.scan.phrases = (
        [phrase for phrase in own if not any(phrase is old for old in row.phrases)] + phrases
        for own in (face.rules, face.scan.phrases)
    )
