"""What is kept of a page, in the cache, until all the pages are read."""

import math

import numpy as np
from msgspec import Struct

from pipeline.model.geometry import Array
from pipeline.model.reading import Box
from pipeline.ocr.lines import ends_sentence
from pipeline.ocr.scan.lines.phrase import Phrase
from pipeline.ocr.scan.tables.rules import RuledCell

GLANCE = (48, 48)
# A card with no more words than this has no sentence.
_WORDS_OF_A_LABEL = 3


class Cut(Struct):
    """How a crop was taken from its page."""

    # Row by row, from the page as it was loaded.
    matrix: list[float]
    is_photo: bool = False


class CardScan(Struct):
    phrases: list[Phrase]
    # The name of its PNG in the cache, and that picture's size.
    crop: str
    size: tuple[int, int]
    # Where it is on the straightened page.
    box: Box
    millimetres: tuple[float, float] | None
    tiny: bytes
    # Whether most of it is one colour.
    is_plain: bool
    cut: Cut
    colour: str = "#ffffff"
    # One side of a fold, whose other side is next to it in the page's list.
    is_a_half: bool = False

    @property
    def turn(self) -> float:
        """How it lay on its page, in radians."""
        return math.atan2(self.cut.matrix[3], self.cut.matrix[0])

    @property
    def has_a_sentence(self) -> bool:
        worded = (phrase for phrase in self.phrases if phrase.is_legible and any(map(str.isalnum, phrase.text)))
        return len(self.text.split()) > _WORDS_OF_A_LABEL and any(ends_sentence(phrase.text) for phrase in worded)

    @property
    def glance(self) -> Array:
        """A tiny grey picture, for telling backs from fronts and finding copies."""
        return np.frombuffer(self.tiny, np.uint8).reshape(GLANCE)

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases if phrase.is_legible)


class PageGrid(Struct):
    """Where the cards are on a straightened page of this size. With no boxes, the page is one card."""

    size: tuple[int, int]
    boxes: list[Box]
    is_all_card: bool = False


class SheetPlan(Struct):
    """What was seen on a page with no cards, before it was read."""

    # The height of its usual capitals.
    size: float
    tables: list[list[RuledCell]]
    level_rules: list[Box]
    panels: list[Box]
    # Each piece of ink that should give a word.
    inked: list[Box]
    diagrams: list[Box]


class PageScan(Struct):
    """`phrases` are those outside every card."""

    overlay: str
    size: tuple[int, int]
    phrases: list[Phrase]
    cards: list[CardScan] = []
    plan: SheetPlan | None = None
    # A page with no card, as one crop.
    whole: CardScan | None = None
    # The file that it is from.
    name: str = ""
    # The width and height of the page as it was loaded.
    loaded: tuple[int, int] = (0, 0)
    is_skipped: bool = False

    @property
    def all_phrases(self) -> list[Phrase]:
        return [*self.phrases, *(phrase for card in self.cards for phrase in card.phrases)]

    @property
    def kept(self) -> list[str]:
        return [self.overlay, *(card.crop for card in (*self.cards, self.whole) if card)]
