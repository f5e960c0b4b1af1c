"""The sheet in which a deck is translated: a row to each sentence, and what its last column remembers."""

import re
from typing import NamedTuple

from msgspec import Struct

from pipeline.model.document import Section, Variant

COLUMN = "retirage translate (do not edit)"


class Headings(NamedTuple):
    original: str
    typed: str
    to_check: str


class Outline(Struct, omit_defaults=True):
    """A card of the original as it was when the sheet was written, with its labels in the new language."""

    id: str
    title: str
    sections: list[Section]
    rank: int
    number: str | None = None
    variant: tuple[str, Variant] | None = None
    copies: int = 1
    back: str | None = None
    is_back: bool = False


class Memo(Struct, omit_defaults=True):
    """Each row has all that it needs, since rows get sorted and deleted."""

    # The original's name and fingerprint, and the language to translate into.
    original: str
    fingerprint: str
    lang: str
    headings: Headings
    sentence: str = ""
    card: str = ""
    # On a card's first row.
    outline: Outline | None = None
    # After an erratum: the sentence that was translated, and its translation at that time.
    earlier: tuple[str, str] | None = None


class Row(NamedTuple):
    memo: Memo
    typed: str = ""
    to_check: str = ""
    # By heading, the cells of all other columns.
    others: dict[str, str] = {}

    @property
    def translated_sentence(self) -> str:
        """The earlier one, until the translation is changed or the request to check it is deleted."""
        earlier = self.memo.earlier
        return earlier[0] if earlier and self.to_check and self.typed == earlier[1] else self.memo.sentence


def pieces_of(text: str) -> list[str]:
    """Sentences, with what parts them at the odd places. Bold or italic that runs over a stop is not cut."""
    pieces = re.split(r"((?:\A|\s*\n\s*)- |\s*\n\s*|(?<=[\w)\]][.!?]) +(?=[*\[]*[A-ZÀ-Ý]))", text)
    whole = pieces[:1]
    for gap, piece in zip(pieces[1::2], pieces[2::2], strict=True):
        if len(re.findall(r"(?<!\\)\*+", whole[-1])) % 2 and "\n" not in gap:
            whole[-1] += gap + piece
        else:
            whole += [gap, piece]
    return whole
