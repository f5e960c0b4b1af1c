"""A source as it was read (ocr.json) and as it was corrected (corrected.json)."""

import datetime
from typing import Literal

from msgspec import Struct

from pipeline.model.doubt import Change, Doubt

Kind = Literal["deck", "sheet", "text"]
# Left, top, right, bottom, in pixels of the picture that holds it.
Box = tuple[int, int, int, int]


class Word(Struct, omit_defaults=True):
    text: str
    box: Box | None = None
    confidence: int | None = None
    # What a second reading made of it, where the two disagree.
    other: str | None = None
    bold: bool = False
    italic: bool = False


class Line(Struct, omit_defaults=True):
    """`text` is marked up. Only lines read from a page have `words`; only a dump's have a `number`."""

    text: str
    words: list[Word] = []
    number: int | None = None


class Paragraph(Struct, omit_defaults=True):
    """`text`, `changes` and `doubts` are filled in by the correct stage."""

    lines: list[Line]
    use: Literal["body", "title", "number", "debris"] = "body"
    # The section's role and label, where the source states them.
    role: str | None = None
    label: str | None = None
    text: str = ""
    changes: list[Change] = []
    doubts: list[Doubt] = []

    @property
    def as_read(self) -> str:
        return "\n".join(line.text for line in self.lines)


class Place(Struct, omit_defaults=True):
    """A cell's place, from 0. `flattened` says that the source cannot tell merged from empty."""

    table: int
    row: int
    column: int
    rowspan: int = 1
    colspan: int = 1
    header: bool = False
    flattened: bool = False


class Origin(Struct, omit_defaults=True):
    """Where a card stands in its source. Paths are relative to the document's build folder."""

    page: int = 1
    slot: int | None = None
    line: int | None = None
    box: Box | None = None
    crop: str | None = None
    illustration: Box | None = None


class Region(Struct, omit_defaults=True):
    """A card, a table cell, or a paragraph outside any table."""

    kind: Literal["card", "cell", "paragraph"]
    paragraphs: list[Paragraph]
    origin: Origin
    place: Place | None = None
    colour: str | None = None
    doubts: list[Doubt] = []
    # Credits in tiny type at a card's foot, which are kept and not printed.
    small_print: str = ""
    # What a data source states outright.
    id: str | None = None
    variant: str | None = None
    copies: int = 1
    picture: str | None = None
    revised: datetime.date | None = None


class Reading(Struct, omit_defaults=True):
    source: str
    kind: Kind
    lang: str
    # "ocr" and "dump" may be misread. "typed" is as its author wrote it.
    method: Literal["ocr", "dump", "typed"]
    regions: list[Region]
    fingerprint: str = ""
    game: str | None = None
    # What a data.json, read as a source, says of itself. A variant has a colour and a label.
    title: str = ""
    theme: str | None = None
    credit: str = ""
    edition: str = ""
    size: str | None = None
    card_back: str | None = None
    variants: dict[str, tuple[str | None, str | None]] = {}
    back: str | None = None
    # By picture: the width and height to which its boxes refer.
    sizes: dict[str, tuple[int, int]] = {}
    doubts: list[Doubt] = []
    notices: list[str] = []

    @property
    def paragraphs(self) -> list[Paragraph]:
        return [paragraph for region in self.regions for paragraph in region.paragraphs]


def paragraph_of(text: str) -> Paragraph:
    return Paragraph([Line(line) for line in text.split("\n")])
