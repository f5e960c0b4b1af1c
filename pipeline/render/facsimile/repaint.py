"""Repaints the texts of one scan that no longer say what they should."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from pipeline.model.document import Card, Sheet
from pipeline.model.geometry import Array, View, bounds, centre, corners, holds, mapped, union
from pipeline.model.naming import Area
from pipeline.model.reading import Box, Origin, PrintedText
from pipeline.render.facsimile.block import Block, box_of, together
from pipeline.render.facsimile.changes import differs, spoken, tokens_of
from pipeline.render.facsimile.composing import Change, Composer
from pipeline.render.facsimile.habits import Habits
from pipeline.render.facsimile.icons import Icons
from pipeline.render.facsimile.layout import Layout, Line, Passage, Setting, between_rules
from pipeline.render.facsimile.painting import Painted, painted
from pipeline.render.facsimile.room import Room, Surroundings, boxed, room_in
from pipeline.render.facsimile.strokes import upright
from pipeline.render.facsimile.type.cutting import letters_of
from pipeline.render.facsimile.type.stock import BODY, Stock, kind_of
from pipeline.render.facsimile.type.typecase import TypeCase
from pipeline.render.facsimile.type.typeface import Font

# Millimetres: the capitals of 5.5 pt type, and what is kept clear along a card's edge.
_LEAST_CAPITAL, _EDGE = 1.3, 1.5
# Type that is printed smaller than that may still shrink a little; a heading, to half its size.
_ALWAYS_SHRINKS, _LEAST_HEADING = 0.9, 0.5
# In heights of a capital: how far around a text room is looked for, and the air between a text and its frame.
_REACH, _PADDING, _HEADING_PADDING = 22, 0.4, 0.08
_FIGURE = 0.6


class NoRoomError(Exception):
    """Its argument says which text, and why."""


class _Group(NamedTuple):
    """Parts that are set together, and the printed texts whose place and style they take."""

    kind: str
    changes: list[Change]
    texts: list[PrintedText]
    # The scan that has those texts, if they are not these parts' own.
    lender: Origin | None = None
    cell: Box | None = None


@dataclass
class Repainter:
    owner: Card | Sheet
    origin: Origin
    # Every part, changed or not.
    changes: list[Change]
    stock: Stock
    icons: Icons
    area_of: Callable[[str], Area]
    fonts_of: Callable[[Area], list[Font] | None]
    pixels_per_mm: float
    done: list[Painted] = field(default_factory=list)

    def repainted(self) -> Array:
        picture = self.stock.picture_of(self.origin).copy()
        for group in self._groups():
            self.done.append(self._repaint(group, picture))
        return picture

    def _groups(self) -> Iterator[_Group]:
        changes = {change.part: change for change in self.changes}
        changed = [part for part, change in changes.items() if differs(change.shown, change.wanted)]
        kinds = {part: kind_of(part, self.owner, self.stock.fields) for part in changes}
        printed = [text for text in self.origin.texts if text.part in changes and any(x.words for x in text.lines)]
        is_a_card = isinstance(self.owner, Card)
        flowing = [
            text for text in printed if is_a_card and kinds[text.part] == BODY and not self._has_a_box(text.part)
        ]
        apart: dict[tuple[str, bool], list[PrintedText]] = {}
        for text in (text for text in printed if text not in flowing):
            apart.setdefault((text.part, text.is_twin), []).append(text)
        homeless = [part for part in changed if changes[part].wanted and not any(t.part == part for t in printed)]
        panels = together(flowing)
        added = [part for part in homeless if panels and kinds[part] == BODY and not self._has_a_box(part)]
        for texts in (*panels, *apart.values()):
            parts = list(dict.fromkeys(text.part for text in texts))
            parts += added if panels and texts is panels[-1] else []
            if any(part in changed for part in parts):
                yield _Group(kinds[parts[0]], [changes[part] for part in parts], texts, None, texts[0].cell)
        rest = [part for part in homeless if part not in added]
        if rules := [part for part in rest if is_a_card and kinds[part] == BODY and not self._has_a_box(part)]:
            yield from self._borrowed(BODY, [changes[part] for part in rules])
        for part in (part for part in rest if part not in rules):
            yield from self._borrowed(kinds[part], [changes[part]])

    def _has_a_box(self, part: str) -> bool:
        return bool(self.area_of(part).box)

    def _borrowed(self, kind: str, changes: list[Change]) -> Iterator[_Group]:
        """A text that this scan lacks goes where another card has it, or in its cell, or in the box that is named."""
        part = changes[0].part
        cell = next((text.cell for text in self.origin.texts if text.part == part), None)
        peers = self.stock.texts(kind) if cell or self._has_a_box(part) or isinstance(self.owner, Card) else []
        if self._has_a_box(part):
            peers = peers or self.stock.texts(BODY)
        if not peers:
            raise NoRoomError(f'the scan has no place for "{part}"')
        if cell:
            lender, text = min(peers, key=lambda peer: np.abs(np.subtract(box_of(peer[1])[:2], cell[:2])) @ (4, 1))
        else:
            lender, text = sorted(peers, key=lambda peer: box_of(peer[1])[1])[len(peers) // 2]
        twins = [other for other in lender.texts if other.is_twin and other.part == text.part == part]
        for each in (text, *([] if self._has_a_box(part) else twins)):
            yield _Group(kind_of(text.part, self.owner, self.stock.fields), changes, [each], lender, cell)

    def _repaint(self, group: _Group, picture: Array) -> Painted:
        area = self.area_of(next(each.part for each in group.changes if differs(each.shown, each.wanted)))
        box = None if group.texts[0].is_twin else area.box and bounds(corners(area.box) * self.pixels_per_mm)
        lines = [line for text in group.texts for line in text.lines]
        reach = (3 if group.cell else _REACH) * median(line.size for line in lines)
        view = upright(picture, lines, reach, box or group.cell)
        lent = view if not group.lender else View.of(self.stock.picture_of(group.lender)).warped(view.step, view.size)
        block = Block(lent, group.texts, self._case(group, self.fonts_of(area)))
        ground = view.image if group.lender else block.ground
        is_heading = group.kind != BODY
        if not box and group.cell and group.lender:
            box = bounds(corners(group.cell) + np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]]) * block.size / 3)
        room = self._room(group, block, view, ground, box)
        setting = self._setting(group, block, room, area, is_boxed=bool(box))
        composer = Composer(block, is_heading, self.icons, setting.pitch, setting.measure, bool(group.lender))
        passages = composer.passages(group.changes)
        if box and passages:
            is_centred = is_heading or bool(group.cell)
            _into(passages, bounds(mapped(corners(box), view.step)), is_centred)
            setting = setting._replace(anchor=0.5 if is_centred else 0, measure=np.inf, indent=0)
        laid: list[Line] = []
        sections = [(passages, room)] if box or is_heading or not passages else between_rules(passages, room)
        for index, (own, own_room) in enumerate(sections if passages else []):
            # Lines that were struck out whole leave their room to the others.
            rows, old = [row for passage in own for row in passage.rows], list(block.rows.values())
            first = rows[0] if box or index or group.lender else old[0]
            last = rows[-1] if box or index < len(sections) - 1 or group.lender else old[-1]
            top, bottom = first.baseline(first.centre), last.baseline(last.centre)
            layout = Layout(own, setting, own_room, top, bottom - top)
            if not (found := (layout.heading() if is_heading else None) or layout.flowed()):
                names = ", ".join(f'"{each.part}"' for each in group.changes if differs(each.shown, each.wanted))
                raise NoRoomError(f"{names} is too long for its place, even in small type")
            laid += found
        return painted(picture, view, block, composer, laid)

    def _case(self, group: _Group, named: list[Font] | None) -> TypeCase:
        if named:
            return self.stock.case(group.kind, named)
        new = {token for each in group.changes for token in set(tokens_of(each.wanted)) - set(tokens_of(each.shown))}
        letters = set(letters_of("".join(map(spoken, new))))
        return self.stock.case_for(letters, group.kind, [(group.lender or self.origin, text) for text in group.texts])

    def _room(self, group: _Group, block: Block, view: View, ground: Array, box: Box | None) -> Room:
        if box:
            return boxed(ground.shape, block.size, mapped(corners(box), view.step))
        repainted = [text for each in self.done for text in each.texts]
        others = [
            text for text in self.origin.texts if text not in repainted and (group.lender or text not in group.texts)
        ]
        taken = [np.array(line.polygon) for text in others for line in text.lines]
        taken += [outline for each in self.done for outline in each.outlines]
        own = union(map(box_of, group.texts))
        if group.lender and any(cv2.intersectConvexConvex(corners(own), each.astype(np.float32))[0] for each in taken):
            raise NoRoomError(f'the usual place of "{group.changes[0].part}" is taken')
        if (art := self.origin.illustration) and not holds(art, centre(own)):
            taken.append(corners(art))
        (height, width), edge = view.source.shape[:2], _EDGE * self.pixels_per_mm
        limit = corners(group.cell or (edge, edge, width - edge, height - edge))
        padding = block.size * (_PADDING if group.kind == BODY and not group.cell else _HEADING_PADDING)
        elsewhere = [corners(box_of(text)) for _, text in self.stock.texts(group.kind) if not text.cell]
        taken, elsewhere = ([mapped(outline, view.step) for outline in each] for each in (taken, elsewhere))
        was, zone = block.was, []
        if group.kind != BODY and len(block.lines) == 1:
            # A heading may be as long as those of the cards that have it in the same place.
            left, top, right, bottom = was[0]
            # A 1 leaves room for any other figure.
            spare = max(0, round(_FIGURE * block.size * len(block.lines[0].words[0].text) - right + left) // 2)
            was[0] = (left - spare, top, right + spare, bottom) if block.lines[0].words[0].text.isdecimal() else was[0]
            boxes = (box for box in map(bounds, elsewhere) if box[3] - box[1] < 2 * block.size)
            alike = [box for box in boxes if np.abs(np.subtract(centre(box), centre(was[0]))).max() < block.size / 2]
            zone = [(box[0], top, box[2], bottom) for box in alike]
        return room_in(ground, block.size, was, Surroundings(mapped(limit, view.step), taken, elsewhere, zone), padding)

    def _setting(self, group: _Group, block: Block, room: Room, area: Area, is_boxed: bool) -> Setting:
        peers = self.stock.texts(group.kind)
        if isinstance(self.owner, Sheet):
            peers = [(origin, text) for origin, text in peers if _is_in_column(text, group)]
        habits, rows = Habits(peers, block.size), list(block.rows.values())
        first = rows[0].baseline(rows[0].centre)
        around = room.span(first - rows[0].size / 2, first, rows[0].centre)
        align = area.align or habits.alignment(rows, around if not is_boxed else (rows[0].left, np.inf))
        above, below = room.above_and_below(first - rows[0].size, rows[-1].baseline(rows[-1].centre), rows[0].centre)
        anchor = Habits([] if group.cell else peers, block.size).anchor(above, below)
        measure = np.inf if group.cell else max(habits.measure, *(row.right - row.left for row in rows))
        least = min(_ALWAYS_SHRINKS, _LEAST_CAPITAL * self.pixels_per_mm / block.size)
        least = least if group.kind == BODY else max(least, _LEAST_HEADING)
        indent = habits.indent if align in ("left", "justified") else 0
        return Setting(align, anchor, measure, indent, block.pitch or habits.pitch * block.size, least)


def _is_in_column(text: PrintedText, group: _Group) -> bool:
    if not (group.cell and text.cell):
        return text in group.texts
    return abs(text.cell[0] - group.cell[0]) + abs(text.cell[2] - group.cell[2]) < text.lines[0].size


def _into(passages: list[Passage], box: Box, is_centred: bool) -> None:
    """Moves the passages' rows into a box."""
    rows = [row for passage in passages for row in passage.rows]
    height = sum(row.advance for row in rows[1:])
    top = (box[1] + box[3] - height + rows[0].size) / 2 if is_centred else box[1] + 1.1 * rows[0].size
    moved, level = {}, top - rows[0].advance
    for row in rows:
        level += row.advance
        moved[row] = replace(row, left=box[0], right=box[2], level=level, slope=0)
    for passage in passages:
        passage.rows, passage.is_changed = [moved[row] for row in passage.rows], True
        for item in passage.items:
            item.home = moved.get(item.home, passage.rows[0])
