"""What is kept of a page, in the cache, until all the pages are read."""

import numpy as np
from msgspec import Struct

from pipeline.model.geometry import Array
from pipeline.model.reading import Box
from pipeline.ocr.scan.lines.phrase import Phrase
from pipeline.ocr.scan.tables.rules import RuledCell

GLANCE = (48, 48)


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

    @property
    def glance(self) -> Array:
        """A tiny grey picture, for telling backs from fronts and finding copies."""
        return np.frombuffer(self.tiny, np.uint8).reshape(GLANCE)

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases if phrase.is_legible)


class PageScan(Struct):
    """`phrases` are those outside every card."""

    overlay: str
    size: tuple[int, int]
    phrases: list[Phrase]
    cards: list[CardScan] = []
    tables: list[list[RuledCell]] = []
    level_rules: list[Box] = []
    # A page with no card, as one crop.
    whole: CardScan | None = None
    # The file that it is from.
    name: str = ""
    # The width and height of the page as it was loaded.
    loaded: tuple[int, int] = (0, 0)

    @property
    def all_phrases(self) -> list[Phrase]:
        return [*self.phrases, *(phrase for card in self.cards for phrase in card.phrases)]

    @property
    def kept(self) -> list[str]:
        return [self.overlay, *(card.crop for card in (*self.cards, self.whole) if card)]
