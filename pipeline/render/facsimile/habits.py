"""How a deck places one kind of text: its alignment, its measure, and what stays put when it grows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np

from pipeline.model.boxes import union
from pipeline.model.naming import Alignment
from pipeline.model.reading import Box, Origin, PrintedText
from pipeline.render.facsimile.block import USUAL_PITCH, box_of
from pipeline.render.facsimile.layout import Row

# In heights of a capital: edges that are in line, and a difference of widths that can tell.
_IN_LINE, _TELLING = 0.3, 0.8
_WAYS: tuple[Alignment, ...] = ("left", "centre", "right")
# Of a text's longest line: a longer line than this is full.
_FULL_LINE = 0.8
# The quantile of the lines' lengths that is taken for the deck's measure.
_MEASURE_QUANTILE = 0.97
# Of the usual pitch: wider gaps between lines are left out of the deck's pitch.
_LOOSEST_PITCH = 1.5


@dataclass
class Habits:
    # The deck's texts of that kind, and the height of their capitals.
    peers: list[tuple[Origin, PrintedText]]
    size: float

    @property
    def _boxes(self) -> list[Box]:
        """One for each card, or for each cell."""
        by_place: dict[object, list[Box]] = defaultdict(list)
        for origin, text in self.peers:
            by_place[origin.crop, text.cell].append(box_of(text))
        return [union(boxes) for boxes in by_place.values()]

    def alignment(self, rows: list[Row], room: tuple[float, float]) -> Alignment:
        """How a text is aligned: by its own lines, or else by the deck's, or else by its place in its room."""
        own = [(row.left, row.right) for row in rows]
        full = [right for left, right in own if right - left > _FULL_LINE * max(b - a for a, b in own)]
        found = self._lined_up([own])
        if found != "centre" and len(full) > 2 and np.ptp(full) < _IN_LINE * self.size:
            return "justified"
        lines = [[(x.baseline[0][0], x.baseline[1][0]) for x in text.lines] for _, text in self.peers if not text.cell]
        found = found or self._lined_up(lines) or self._lined_up([[box[::2] for box in self._boxes]])
        before, after = own[0][0] - room[0], room[1] - own[0][1]
        if found or abs(before - after) < max(self.size, (before + after) / 4):
            return found or "centre"
        return "left" if before < after else "right"

    def _lined_up(self, groups: Sequence[Sequence[tuple[float, float]]]) -> Alignment | None:
        """Which edge holds still from one line to the next, where their widths differ."""
        steps = [
            (abs(b[0] - a[0]), abs(b[0] + b[1] - a[0] - a[1]) / 2, abs(b[1] - a[1]))
            for lines in groups
            for a, b in pairwise(lines)
            if abs(b[1] - b[0] - a[1] + a[0]) > _TELLING * self.size
        ]
        if not steps:
            return None
        spreads = np.median(steps, axis=0)
        return _WAYS[int(spreads.argmin())] if spreads.min() < np.sort(spreads)[1] / 2 else None

    def anchor(self, above: float, below: float) -> float:
        """Which end of a text stays put when its length changes.

        `above` and `below` are the free room around the text, which tells where the deck cannot.
        """
        boxes = np.array(self._boxes or [(0, 0, 0, 0)], float)
        if np.ptp(boxes[:, 3] - boxes[:, 1]) > 2 * self.size:
            places = [boxes[:, 1] + share * (boxes[:, 3] - boxes[:, 1]) for share in (0, 0.5, 1)]
            return int(np.argmin([abs(each - np.median(each)).mean() for each in places])) / 2
        return 0.5 if min(above, below) > self.size and 0.5 < above / below < 2 else 0

    @property
    def measure(self) -> float:
        lengths = [np.hypot(*np.subtract(*line.baseline)) for _, text in self.peers for line in text.lines]
        return float(np.quantile(lengths or [0], _MEASURE_QUANTILE))

    @property
    def pitch(self) -> float:
        """The usual distance between lines, in heights of a capital."""
        pitches = [
            (below.baseline[0][1] - above.baseline[0][1]) / median(line.size for line in text.lines)
            for _, text in self.peers
            for above, below in pairwise(text.lines)
        ]
        return median([pitch for pitch in pitches if 1 < pitch < _LOOSEST_PITCH * USUAL_PITCH] or [USUAL_PITCH])

    @property
    def indent(self) -> float:
        """How far a text's second line is set in from its first."""
        starts = [
            text.lines[1].baseline[0][0] - text.lines[0].baseline[0][0] for _, text in self.peers if text.lines[1:]
        ]
        indent = median(starts or [0])
        return indent if abs(indent) > _IN_LINE * self.size else 0
