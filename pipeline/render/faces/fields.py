"""Where a card's fields print: as badges in the header's corners, or in a row above or below the rules."""

import re
from dataclasses import dataclass, field
from typing import ClassVar

from pipeline.model.document import Card, Section
from pipeline.text.markup import BADGE_VALUE, plain

# The height of a row, in millimetres on a 63 × 88 card.
ROW = 6.2
_VALUE = re.compile(BADGE_VALUE)
_LONGEST_IN_A_CORNER, _LONGEST_LABEL = 3, 9


@dataclass
class Placed:
    section: Section
    # A number, which prints in a badge.
    is_value: bool
    side: str


@dataclass
class Fields:
    row: ClassVar[float] = ROW
    left: Section | None = None
    right: Section | None = None
    above: list[Placed] = field(default_factory=list)
    below: list[Placed] = field(default_factory=list)

    @classmethod
    def of(cls, card: Card) -> "Fields":
        fields = cls()
        for section in card.sections:
            if not section.place:
                continue
            text, side = plain(section.text).strip(), section.place.rpartition("-")[2]
            is_value = bool(_VALUE.fullmatch(section.text.strip("*")))
            fits_a_corner = (
                is_value and len(text) <= _LONGEST_IN_A_CORNER and len(section.label or "") <= _LONGEST_LABEL
            )
            if fits_a_corner and section.place == "top-left" and not fields.left:
                fields.left = section
            elif fits_a_corner and section.place == "top-right" and not fields.right and not card.number:
                fields.right = section
            else:
                row = fields.below if section.place.startswith("bottom") else fields.above
                row.append(Placed(section, is_value, side if side in ("left", "right") else "middle"))
        return fields

    @property
    def rows(self) -> int:
        return bool(self.above) + bool(self.below)
