"""What is kept of a line once it is read."""

import math
import re

from msgspec import Struct

from pipeline.model.boxes import union
from pipeline.model.reading import Box, Lettering, Word
from pipeline.text.markup import plain

# Stands for an icon until the deck has given it a name, and for a character that a PDF cannot spell.
UNREADABLE = "\ufffd"
# A number by itself, such as a cost, a pair of statistics or a range.
FIGURE = re.compile(r"[+-]?(?:\d{1,3}|X)(?:/[+-]?(?:\d{1,3}|[X*]))?\+?|\d{1,2}[-–]\d{1,2}")
# What a digit is read as, where nothing else can stand.
AS_DIGITS = str.maketrans("Il|]OoD", "1111000")
# Confidences: of a word that both readers give, and of one to be doubted.
AGREED, UNSURE = 99, 10
# Under this, the readers have made little of a line.
GARBLED = 50
_LEGIBLE, _A_WORD = 60, 4


def worded(text: str) -> str:
    """Its text with no markup and no icon, and empty if no word is left."""
    words = plain(text).replace(UNREADABLE, "").split()
    return " ".join(words) if any(map(str.isalnum, text)) else ""


class Cutout(Struct):
    """One icon as it was printed: a PNG on a clear ground, with its value painted out."""

    box: Box
    png: bytes
    value: Word | None = None
    ink: str | None = None
    # With a value: the icon as it is printed, in case that was only a part of its drawing.
    whole: bytes | None = None


class Phrase(Struct):
    """Words that stand together on a line."""

    words: list[Word]
    lettering: Lettering
    # The width of a stroke, in pixels.
    weight: float
    is_on_calm_ground: bool
    icons: list[Cutout] = []
    # The same for all the phrases that stand in one frame of a card.
    panel: int = 0

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def box(self) -> Box:
        return union(word.box for word in self.words if word.box)

    @property
    def size(self) -> float:
        return self.lettering.size

    @property
    def slant(self) -> float:
        """Clockwise, in radians."""
        (x0, y0), (x1, y1) = self.lettering.baseline
        return math.atan2(y1 - y0, x1 - x0)

    @property
    def is_typed(self) -> bool:
        """Taken from a PDF's text layer."""
        return any(word.confidence is None and word.text != UNREADABLE for word in self.words)

    @property
    def is_a_word(self) -> bool:
        return any(word.is_sure and len(word.text) >= _A_WORD and word.text.isalpha() for word in self.words)

    @property
    def is_legible(self) -> bool:
        """Whether it is real text, and not art that was read as letters."""
        signs = sum(map(str.isalnum, self.text))
        if self.is_typed or self.is_on_calm_ground:
            return self.confidence >= _LEGIBLE or signs > _A_WORD
        return signs > 1 and self.confidence >= (_LEGIBLE if signs <= _A_WORD else _LEGIBLE / 2)

    @property
    def is_garbled(self) -> bool:
        """Whether it stands on art, and the readers made little of it."""
        return not self.is_on_calm_ground and self.confidence < GARBLED

    @property
    def confidence(self) -> float:
        words = [word for word in self.words if word.text != UNREADABLE]
        total = sum(len(word.text) * (100 if word.confidence is None else word.confidence) for word in words)
        return total / max(1, sum(len(word.text) for word in words))
