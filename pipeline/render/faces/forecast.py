"""Foretells the room that a card's words take. That spares most cards a second layout, which has the last word."""

import re

from pipeline.model.document import Card
from pipeline.render.faces.fields import Fields
from pipeline.render.faces.frame import Frame
from pipeline.text.markup import ICON, blocks_of

_MM_PER_POINT = 25.4 / 72
# In ems, about as templates/base/cards.css has them.
_LINE, _HEADING, _BETWEEN_SECTIONS, _BETWEEN_BLOCKS, _BULLET = 1.14, 1.1, 0.6, 0.45, 0.85
# In ems: a letter that the font lacks, or an icon.
_UNKNOWN = 1.1
# In millimetres, inside the safe zone.
_MARGINS = 1.8
# In millimetres at a scale of 1: what a badge takes from the title's width.
_BADGE = 10.5
_TITLE_LINE = 1.08


def text_height(card: Card, widths: dict[str, float], frame: Frame, size: float) -> float:
    """In millimetres, for type of `size` points whose letters have these widths in ems."""
    em = size * _MM_PER_POINT
    room = (frame.width - 2 * frame.safe - _MARGINS) / em
    sections = [section for section in card.sections if not section.place]
    ems = _BETWEEN_SECTIONS * max(0, len(sections) - 1) + _HEADING * sum(bool(each.label) for each in sections)
    for blocks in (blocks_of(section.text) for section in sections):
        ems += _BETWEEN_BLOCKS * max(0, len(blocks) - 1)
        for is_list, lines in blocks:
            ems += _LINE * sum(_lines_taken(line, widths, room - _BULLET if is_list else room) for line in lines)
    return ems * em


def title_size(card: Card, widths: dict[str, float], frame: Frame) -> float:
    """The largest type, in points, at which its title fits on one line or has the height for two."""
    fields = Fields.of(card)
    badges = bool(fields.left) + bool(card.number or fields.right)
    room = frame.width - 2 * frame.safe - _MARGINS - badges * _BADGE * frame.scale
    on_one_line = room / max(1, _width_of(card.title or "", widths))
    return max(on_one_line, (frame.head - frame.safe - 1) / (2 * _TITLE_LINE)) / _MM_PER_POINT


def _width_of(text: str, widths: dict[str, float]) -> float:
    letters = re.sub(r"\s", " ", re.sub(ICON, "\ufffc", text).replace("*", ""))
    return sum(widths.get(letter, _UNKNOWN) for letter in letters)


def _lines_taken(text: str, widths: dict[str, float], room: float) -> int:
    count, used, space = 1, 0.0, widths.get(" ", 0)
    for width in (_width_of(word, widths) for word in text.split(" ")):
        if used and used + width > room:
            count, used = count + 1, 0
        used += width + space
    return count
