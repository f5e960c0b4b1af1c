"""The last column of cards.csv: what a card has besides its words, so that the file builds into the same deck."""

import datetime

from msgspec import Struct

from pipeline.model.document import Variant
from pipeline.model.doubt import Doubt
from pipeline.model.reading import Box, Fit, Focus, Icon, Spot

COLUMN = "retirage (do not edit)"
# The deck's own, which `Deck` and `Reading` both have.
OF_THE_DECK = ("title", "lang", "game", "theme", "credit", "edition", "size", "card_back", "back", "scan", "original")


class Keepsake(Struct, omit_defaults=True):
    """Each row has all that it needs, since rows get sorted and deleted."""

    deck: dict[str, str] = {}
    # The role, label and place of each section, in order.
    sections: list[tuple[str, str | None, Spot | None]] = []
    variant: tuple[str, Variant] | None = None
    # The card's crop, and its illustration there.
    art: tuple[str, Box] | None = None
    icons: dict[str, Icon] = {}
    revised: datetime.date | None = None
    small_print: str = ""
    doubts: list[Doubt] = []
    # The id of its own back; or that it is a back, with the crop of one that is only a picture.
    back: str | None = None
    is_back: bool = False
    crop: str | None = None
    fit: Fit | None = None
    focus: Focus | None = None
    original: str | None = None
