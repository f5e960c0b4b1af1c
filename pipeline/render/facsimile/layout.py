"""Lays words out where the old ones were, moving as few as can be. Tolerances are in heights of a capital."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from pipeline.model.naming import Alignment
from pipeline.model.reading import Box
from pipeline.render.facsimile.room import Room
from pipeline.render.facsimile.sprite import Put, Sprite

# What a line needs above and below its baseline.
ASCENT, DESCENT = 1.0, 0.15
# A line that comes out this near its old length keeps both its ends.
_UNNOTICED = 0.25
_TIGHTEST_SPACE, _TIGHTEST_LEADING, _NARROWEST = 0.7, 0.93, 0.86
# A line that is left shorter by this share of the measure takes words from the next.
_GAPING = 0.22
# Of the longest: a line that is squeezed into less is a stub.
_NARROWEST_LINE = 0.55
_SHRINKING = 0.965
_MOST_LINES_MOVED = 7
# Above the baseline: the top and the foot of the band that must be free for a heading.
_HEADING_TOP, _HEADING_FOOT = 0.9, 0.1
# A line that keeps its words may be this many times as long as the measure. It may overrun its room by these pixels.
_OVERLONG, _OVERRUN = 1.03, 2
# From the top of a box to its first baseline.
_FIRST_BASELINE = 1.1


@dataclass(eq=False)
class Row:
    """A line as it is printed."""

    left: float
    right: float
    # The baseline, at x = 0.
    level: float
    slope: float
    size: float
    # From the baseline of the line above.
    advance: float = 0

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    def baseline(self, x: float) -> float:
        return self.level + self.slope * x


@dataclass(eq=False)
class Item:
    sprite: Sprite
    home: Row
    # The air before it, and whether a line may start there.
    space: float
    may_break: bool = True
    # Where it stands, if it is printed already.
    x: float | None = None
    # In the place of a word's two halves, once lines are broken anew: the whole word, and nothing.
    rejoined: "list[Item] | None" = None


@dataclass
class Passage:
    """From one forced break to the next."""

    items: list[Item]
    rows: list[Row]
    is_changed: bool


class Setting(NamedTuple):
    align: Alignment
    # 0 if the deck's texts keep their top, 1 their bottom, and 0.5 their middle.
    anchor: float
    # The longest line that the deck prints, and where lines after a paragraph's first start.
    measure: float
    indent: float
    pitch: float
    # The least scale that is still readable.
    least: float


Line = list[tuple[Item, Put]]


@dataclass
class TextLayout:
    passages: list[Passage]
    setting: Setting
    room: Room
    # The first baseline, at the middle of its row.
    top: float
    # From there to the last baseline, as they were printed.
    height: float

    def heading(self) -> list[Line] | None:
        """Sets a title or a field: each line is narrowed, then made smaller, in its own place."""
        lines = []
        for row, items in (each for passage in self.passages for each in _by_row(passage.items)):
            if not (line := next(filter(None, (self._heading(row, items, *s) for s in self._squeezes())), None)):
                return None
            lines.append(line)
        return lines

    @cached_property
    def _widest(self) -> float:
        return max(row.right - row.left for passage in self.passages for row in passage.rows)

    def _squeezes(self) -> Iterator[tuple[float, float]]:
        for scale in self._scales():
            yield from ((scale * narrowing, scale) for narrowing in (1, (1 + _NARROWEST) / 2, _NARROWEST))

    def _heading(self, row: Row, items: list[Item], across: float, down: float) -> Line | None:
        baseline = row.baseline(row.centre) - (1 - down) * row.size / 2
        top, foot = baseline - _HEADING_TOP * row.size * down, baseline - _HEADING_FOOT * row.size * down
        left, right = self.room.span(top, foot, row.centre)
        width = _width(items) * across
        x = self._start(row.left, row.right, width)
        # It may stand a little off its axis, sooner than shrink.
        start = min(max(x, min(left, row.left)), max(right, row.right) - width)
        if start < min(left, row.left) - 1 or abs(start - x) > row.size / 2 + width / 10:
            return None
        return _line(items, row, start, baseline, width, across, down)

    def flowed(self) -> list[Line] | None:
        """Sets rules in the old lines, or else with new breaks, in more of the room, and smaller."""
        length = sum(_width(passage.items) for passage in self.passages)
        # Even with its first and last lines half out of the room, a text needs so much of it.
        needed = (length - self._widest) * self.setting.pitch * _TIGHTEST_LEADING * self.room.scale**2
        for scale in (scale for scale in self._scales() if needed * scale**2 < self.room.free.sum()):
            for leading in (1, _TIGHTEST_LEADING):
                for measure in (self.setting.measure, np.inf):
                    if lines := self._best(scale, scale * leading, measure):
                        return lines
        return None

    def _scales(self) -> Iterator[float]:
        scale = 1.0
        while scale >= self.setting.least:
            yield scale
            scale *= _SHRINKING

    def _best(self, scale: float, leading: float, measure: float) -> list[Line] | None:
        """The setting with the fewest lines, as near as can be to where the deck would have it."""
        pitch, anchor = self.setting.pitch * leading, self.setting.anchor
        best, least = None, np.inf
        for quarters in sorted(range(-4 * _MOST_LINES_MOVED, 4 * _MOST_LINES_MOVED + 1), key=abs):
            shift = quarters * pitch / 4
            if found := self._at(shift, scale, leading, measure):
                lines, height = found
                growth = height - self.height
                if not shift and scale == 1 and abs(growth) < pitch / 2:
                    return lines
                if (miss := abs(shift + anchor * growth) + 2 * height) < least - 1:
                    best, least = lines, miss
        return best

    def _at(self, shift: float, scale: float, leading: float, measure: float) -> tuple[list[Line], float] | None:
        lines: list[Line] = []
        start = y = self.top + shift - (1 - scale) * self.passages[0].rows[0].size
        for passage in self.passages:
            rest, count, is_in_step = passage.items, 0, scale == 1
            while rest:
                row = passage.rows[min(count, len(passage.rows) - 1)]
                is_extra = count >= len(passage.rows)
                y += leading * (self.setting.pitch if is_extra else row.advance) if lines else 0
                left = row.left + (self.setting.indent if is_extra and len(passage.rows) == 1 else 0)
                start_x, room = self._stretch(row, left, y, scale)
                own = next(_by_row(rest))[1]
                is_in_step &= not is_extra and self._stays(own, row, passage, len(own) == len(rest), room, measure)
                if not is_in_step:
                    rest = [each for item in rest for each in ([item] if item.rejoined is None else item.rejoined)]
                    own = _filled(rest, min(room, measure) / scale)
                if not own or (
                    len(own) < len(rest) and not is_in_step and room < _NARROWEST_LINE * scale * self._widest
                ):
                    return None
                rest, count = rest[len(own) :], count + 1
                longest = max(measure, row.right - row.left) * (_OVERLONG if is_in_step else 1)
                width = min(_width(own) * scale, room, longest)
                if self.setting.align == "justified" and rest and len(own) > 1:
                    width = min(room, max(width, max(each.right for each in passage.rows) - left))
                elif is_in_step and abs(width - row.right + row.left) < _UNNOTICED * row.size and len(own) > 2:
                    width = row.right - row.left
                lines.append(_line(own, row, start_x(width), y, width, scale, scale))
        return lines, y - start

    def _stays(self, own: list[Item], row: Row, passage: Passage, is_last: bool, room: float, measure: float) -> bool:
        """Whether these words still make a line of their own."""
        if own[0].home is not row:
            return False
        was, tightest = row.right - row.left, _width(own, _TIGHTEST_SPACE)
        if not passage.is_changed:
            return was <= room + _OVERRUN
        is_gaping = not is_last and _width(own) < was - _GAPING * self.setting.measure
        return not is_gaping and tightest <= min(room + _OVERRUN, _OVERLONG * max(measure, was))

    def _stretch(self, row: Row, left: float, y: float, scale: float) -> "tuple[_Start, float]":
        """Where a line of some width starts at this height, and how wide it may be."""
        align, size = self.setting.align, row.size * scale
        axis = row.centre if align == "centre" else row.right - size if align == "right" else left + size
        first, last = self.room.span(y - ASCENT * size, y + DESCENT * size, axis)
        if align == "centre":
            return _Start(row.centre, 0.5), max(0, 2 * min(row.centre - first, last - row.centre))
        if align == "right":
            return _Start(row.right, 1), row.right - first if last >= row.right - size / 3 else 0
        return _Start(left, 0), last - left if first <= left + size / 3 else 0

    def _start(self, left: float, right: float, width: float) -> float:
        share = {"centre": 0.5, "right": 1}.get(self.setting.align, 0)
        return left + share * (right - left - width)


def laid_out(
    passages: list[Passage], old: list[Row] | None, setting: Setting, room: Room, is_heading: bool
) -> list[Line] | None:
    """The passages set in their room, or None if they do not fit.

    `old` are the rows that were there: those struck out whole leave their room.
    """
    if not passages:
        return []
    lines, sections = [], _between_rules(passages, room) if old and not is_heading else [(passages, room)]
    for index, (own, own_room) in enumerate(sections):
        first = old[0] if old and not index else own[0].rows[0]
        last = old[-1] if old and index == len(sections) - 1 else own[-1].rows[-1]
        top, bottom = first.baseline(first.centre), last.baseline(last.centre)
        layout = TextLayout(own, setting, own_room, top, bottom - top)
        if not (found := (layout.heading() if is_heading else None) or layout.flowed()):
            return None
        lines += found
    return lines


def into_box(passages: list[Passage], box: Box, is_centred: bool) -> None:
    """Moves the passages' rows into a box."""
    rows = [row for passage in passages for row in passage.rows]
    height = sum(row.advance for row in rows[1:])
    top = (box[1] + box[3] - height + rows[0].size) / 2 if is_centred else box[1] + _FIRST_BASELINE * rows[0].size
    moved, level = {}, top - rows[0].advance
    for row in rows:
        level += row.advance
        moved[row] = replace(row, left=box[0], right=box[2], level=level, slope=0)
    for passage in passages:
        passage.rows, passage.is_changed = [moved[row] for row in passage.rows], True
        for item in passage.items:
            item.home = moved.get(item.home, passage.rows[0])


def _between_rules(passages: list[Passage], room: Room) -> list[tuple[list[Passage], Room]]:
    """Passages that a rule or an ornament parts, each with the room on its own side."""
    groups, cuts = [[passages[0]]], [0.0]
    for before, passage in pairwise(passages):
        above, below = before.rows[-1], passage.rows[0]
        top, bottom = above.baseline(above.centre), below.baseline(below.centre) - below.size
        x = (max(above.left, below.left) + min(above.right, below.right)) / 2
        if top < bottom and (free := room.above_and_below(top, top, x)[1]) < bottom - top - 1 / room.scale:
            groups.append([])
            cuts.append(top + free)
        groups[-1].append(passage)
    return [(group, room.between(*ends)) for group, ends in zip(groups, pairwise([*cuts, np.inf]), strict=True)]


class _Start(NamedTuple):
    axis: float
    share: float

    def __call__(self, width: float) -> float:
        return self.axis - self.share * width


def _by_row(items: list[Item]) -> Iterator[tuple[Row, list[Item]]]:
    return ((row, list(own)) for row, own in groupby(items, key=lambda item: item.home))


def _width(items: list[Item], spaces: float = 1) -> float:
    return sum(item.sprite.width for item in items) + spaces * sum(item.space for item in items[1:])


def _filled(items: list[Item], width: float) -> list[Item]:
    """The first words, as many as one line takes."""
    count, so_far = 0, -items[0].space
    for index, item in enumerate(items, 1):
        if (so_far := so_far + item.space + item.sprite.width) > width:
            break
        count = index if index == len(items) or items[index].may_break else count
    return items[:count]


def _line(items: list[Item], row: Row, x: float, y: float, width: float, across: float, down: float) -> Line:
    """Places one line's words.

    What is over or short of `width` goes to the spaces: those beside new words, if it is little.
    """
    excess = width - _width(items) * across
    gaps = [index for index in range(1, len(items)) if items[index].may_break] or list(range(1, len(items)))
    beside = [index for index in gaps if None in (items[index].x, items[index - 1].x)]
    gaps = beside if beside and abs(excess) < len(beside) * row.size / 10 else gaps
    line = []
    for index, item in enumerate(items):
        x += (item.space * across if index else 0) + (excess / len(gaps) if index in gaps else 0)
        line.append((item, Put(item.sprite, x, y + row.slope * (x - row.centre), across, down)))
        x += item.sprite.width * across
    return line
