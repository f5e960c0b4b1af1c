"""Which of a scan's texts are set again together, and where a text that the scan lacks goes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from pipeline.errors import Message
from pipeline.model.document import Card, Sheet
from pipeline.model.reading import Box, Origin, PrintedText
from pipeline.render.facsimile.block import USUAL_PITCH, box_of
from pipeline.render.facsimile.changes import Change
from pipeline.render.facsimile.type.stock import BODY, Stock, kind_of

# An empty cell takes after one of its own column sooner than one of its row.
_ACROSS_COSTS = 4


class NoRoomError(Exception):
    """Its argument says which text, and why."""


class Group(NamedTuple):
    """Parts that are set together, and the printed texts whose place and style they take."""

    kind: str
    changes: list[Change]
    texts: list[PrintedText]
    # The scan that has those texts, if they are not these parts' own.
    lender: Origin | None = None
    cell: Box | None = None

    @property
    def changed(self) -> list[str]:
        return [change.part for change in self.changes if change.differs]


@dataclass
class Grouping:
    owner: Card | Sheet
    origin: Origin
    # Every part, changed or not, in the order that they should have.
    changes: list[Change]
    stock: Stock
    has_a_box: Callable[[str], bool]

    def groups(self) -> Iterator[Group]:
        changes = {change.part: change for change in self.changes}
        printed = [text for text in self.origin.texts if text.part in changes and any(x.words for x in text.lines)]
        homeless = [each for each in self.changes if each.differs and all(t.part != each.part for t in printed)]
        if lost := next((each.part for each in homeless if each.shown and not self.has_a_box(each.part)), None):
            raise NoRoomError(Message.of("part-not-on-scan", part=lost))
        panels = _panels([text for text in printed if self._flows(text.part)])
        apart: dict[tuple[str, bool], list[PrintedText]] = {}
        for text in (text for text in printed if not self._flows(text.part)):
            apart.setdefault((text.part, text.is_twin), []).append(text)
        added = [each for each in homeless if self._flows(each.part)]
        for texts in (*panels, *apart.values()):
            own = [changes[part] for part in dict.fromkeys(text.part for text in texts)]
            for change in added if panels and texts is panels[-1] else []:
                later = [each for each in self.changes[self.changes.index(change) :] if each in own and each.wanted]
                own.insert(own.index(later[0]) if later else len(own), change)
            if (group := Group(self._kind(texts[0].part), own, texts, None, texts[0].cell)).changed:
                yield group
        if added and not panels:
            yield from self._borrowed(added)
        for change in (each for each in homeless if each not in added):
            yield from self._borrowed([change])

    def _kind(self, part: str) -> str:
        return kind_of(part, self.owner, self.stock.fields)

    def _flows(self, part: str) -> bool:
        """Whether it pushes along the rules that follow it."""
        return isinstance(self.owner, Card) and self._kind(part) == BODY and not self.has_a_box(part)

    def _borrowed(self, changes: list[Change]) -> Iterator[Group]:
        """A text that this scan lacks goes where another card has it, or in its cell, or in the box that is named."""
        part = changes[0].part
        cell = next((text.cell for text in self.origin.texts if text.part == part), None)
        has_a_place = cell or self.has_a_box(part)
        peers = self.stock.texts(self._kind(part)) if has_a_place or isinstance(self.owner, Card) else []
        if not (peers := peers or (self.stock.texts(BODY) if has_a_place else [])):
            raise NoRoomError(Message.of("part-has-no-place", part=part))
        if cell:
            lender, text = min(peers, key=lambda peer: _distance(box_of(peer[1]), cell))
        else:
            lender, text = sorted(peers, key=lambda peer: box_of(peer[1])[1])[len(peers) // 2]
        twins = [] if has_a_place else [other for other in lender.texts if other.is_twin and other.part == part]
        for each in (text, *twins):
            yield Group(self._kind(text.part), changes, [each], lender, cell)


def _distance(one: Box, other: Box) -> int:
    return _ACROSS_COSTS * abs(one[0] - other[0]) + abs(one[1] - other[1])


def _panels(texts: list[PrintedText]) -> list[list[PrintedText]]:
    """Groups the texts that follow one another down one panel."""
    panels: list[list[PrintedText]] = []
    for text in sorted(texts, key=lambda text: box_of(text)[1]):
        (left, top, right, _), size = box_of(text), text.lines[0].size
        above = box_of(panels[-1][-1]) if panels else None
        is_below = above and top - above[3] < 2 * USUAL_PITCH * size and left < above[2] and above[0] < right
        if is_below or (panels and any(other.part == text.part for other in panels[-1])):
            panels[-1].append(text)
        else:
            panels.append([text])
    return panels
