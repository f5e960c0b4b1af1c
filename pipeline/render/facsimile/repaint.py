"""Repaints the texts of one scan that no longer say what they should."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import median, mode

import cv2
import numpy as np

from pipeline.errors import Message
from pipeline.model.boxes import centre, holds, union
from pipeline.model.document import Card, Sheet
from pipeline.model.geometry import Array, View, bounds, corners, mapped
from pipeline.model.naming import Area
from pipeline.model.reading import Box, Origin, PrintedText
from pipeline.render.facsimile.block import Block, box_of
from pipeline.render.facsimile.changes import Change, label_length, spoken, tokens_of
from pipeline.render.facsimile.composing import Composer
from pipeline.render.facsimile.erase import wipe
from pipeline.render.facsimile.groups import Group, Grouping, NoRoomError
from pipeline.render.facsimile.habits import Habits
from pipeline.render.facsimile.icons import Icons
from pipeline.render.facsimile.layout import Setting, into_box, laid_out
from pipeline.render.facsimile.painting import Painted, painted
from pipeline.render.facsimile.room import Room, Surroundings, boxed, room_in
from pipeline.render.facsimile.strokes import upright
from pipeline.render.facsimile.type.cutting import letters_of
from pipeline.render.facsimile.type.stock import BODY, Stock
from pipeline.render.facsimile.type.typecase import TypeCase
from pipeline.render.facsimile.type.typeface import Font

# Millimetres: the capitals of 5.5 pt type, and what is kept clear along a card's edge.
_LEAST_CAPITAL, _EDGE = 1.3, 1.5
# Type that is printed smaller than that may still shrink a little; a heading, to half its size.
_ALWAYS_SHRINKS, _LEAST_HEADING = 0.9, 0.5
# In heights of a capital: how far around a text room is looked for, and the air between a text and its frame.
_REACH, _PADDING, _HEADING_PADDING = 22, 0.4, 0.08
_REACH_IN_A_CELL, _CELL_PADDING, _FIGURE = 3, 0.33, 0.6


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
    # What the language puts before a colon.
    space_before: dict[str, str]
    done: list[Painted] = field(default_factory=list)

    def repainted(self) -> Array:
        picture = self.stock.picture_of(self.origin).copy()
        grouping = Grouping(
            self.owner, self.origin, self.changes, self.stock, lambda part: bool(self.area_of(part).box)
        )
        for group in grouping.groups():
            self.done.append(self._repaint(group, picture))
        return picture

    def _repaint(self, group: Group, picture: Array) -> Painted:
        area = self.area_of(group.changed[0])
        box = None if group.texts[0].is_twin else area.box and bounds(corners(area.box) * self.pixels_per_mm)
        lines = [line for text in group.texts for line in text.lines]
        size = median(line.size for line in lines)
        if box and group.lender and group.changes[0].shown:
            wipe(picture, box, size)
        view = upright(picture, lines, (_REACH_IN_A_CELL if group.cell else _REACH) * size, box or group.cell)
        lent = View.of(self.stock.picture_of(group.lender)).warped(view.step, view.size) if group.lender else view
        block = Block(lent, group.texts, self._case(group, self.fonts_of(area)))
        wiped = box if group.changes[0].shown else None
        if not box and group.cell and group.lender:
            box = bounds(corners(np.add(group.cell, np.array([1, 1, -1, -1]) * _CELL_PADDING * block.size)))
        room = self._room(group, block, view, box)
        setting = self._setting(group, block, room, area, is_boxed=bool(box))
        is_heading, is_borrowed = group.kind != BODY, bool(group.lender)
        composer = Composer(block, is_heading, self.icons, setting.pitch, setting.measure, is_borrowed, self._label)
        passages, old = composer.passages(group.changes), None if box or is_borrowed else list(block.rows.values())
        if box and passages:
            is_centred = is_heading or bool(group.cell)
            into_box(passages, bounds(mapped(corners(box), view.step)), is_centred)
            setting = setting._replace(anchor=0.5 if is_centred else 0, measure=np.inf, indent=0)
        if (laid := laid_out(passages, old, setting, room, is_heading)) is None:
            raise NoRoomError(Message.of("part-too-long", parts=[Message.of("part", part=p) for p in group.changed]))
        done = painted(picture, view, block, composer, laid)
        done.touched = union([done.touched, wiped]) if wiped and is_borrowed else done.touched
        return done

    def _label(self, change: Change) -> str:
        """A section's label, with the colon that the deck gives it."""
        endings = []
        for origin, text in self.stock.texts(BODY):
            words = [word.text for line in text.lines for word in line.words]
            label = origin.foreign.get(text.part, change.label if text.part == change.part else "")
            if count := label_length(words, label, origin.shown.get(text.part, "")):
                endings.append(re.sub(r"^.*\w", "", "\u00a0".join(words[:count])))
        ending = mode(endings or [""])
        return change.label + (self.space_before.get(ending, "") if self.origin.foreign else "") + ending

    def _case(self, group: Group, named: list[Font] | None) -> TypeCase:
        if named:
            return self.stock.case(group.kind, named)
        new = {token for each in group.changes for token in set(tokens_of(each.wanted)) - set(tokens_of(each.shown))}
        letters = set(letters_of("".join(map(spoken, new))))
        return self.stock.case_for(letters, group.kind, [(group.lender or self.origin, text) for text in group.texts])

    def _room(self, group: Group, block: Block, view: View, box: Box | None) -> Room:
        ground = view.image if group.lender else block.ground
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
            raise NoRoomError(Message.of("place-taken", part=group.changes[0].part))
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
            # A narrow figure, such as 1, is given the width of any other.
            spare = max(0, round(_FIGURE * block.size * len(block.lines[0].words[0].text) - right + left) // 2)
            was[0] = (left - spare, top, right + spare, bottom) if block.lines[0].words[0].text.isdecimal() else was[0]
            boxes = (box for box in map(bounds, elsewhere) if box[3] - box[1] < 2 * block.size)
            alike = [box for box in boxes if np.abs(np.subtract(centre(box), centre(was[0]))).max() < block.size / 2]
            zone = [(box[0], top, box[2], bottom) for box in alike]
        return room_in(ground, block.size, was, Surroundings(mapped(limit, view.step), taken, elsewhere, zone), padding)

    def _setting(self, group: Group, block: Block, room: Room, area: Area, is_boxed: bool) -> Setting:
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


def _is_in_column(text: PrintedText, group: Group) -> bool:
    if not (group.cell and text.cell):
        return text in group.texts
    return abs(text.cell[0] - group.cell[0]) + abs(text.cell[2] - group.cell[2]) < text.lines[0].size
