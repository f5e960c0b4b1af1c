"""A source as it was read (ocr.json) and as it was corrected (corrected.json)."""

import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from pipeline.errors import Notice, RetirageError
from pipeline.model.doubt import Change, Doubt

MOST_CARDS = 5000
# The most confidence that a word has when only one of two readers gives it.
ALONE = 87
Kind = Literal["deck", "sheet", "text"]
# Left, top, right, bottom, in pixels of the picture that holds it.
Box = tuple[int, int, int, int]
Point = tuple[int, int]
# How a picture is laid: over its area, whole inside it, or over the whole card.
Fit = Literal["fill", "whole", "card"]
Percent = Annotated[float, Meta(ge=0, le=100)]
# The point of a picture to keep in view, from its top left corner.
Focus = tuple[Percent, Percent]
# Four corners, clockwise from a card's top left, in percent of the width and height of a page.
Outline = Annotated[list[tuple[float, float]], Meta(min_length=4, max_length=4)]
Spot = Literal["top-left", "top", "top-right", "left", "middle", "right", "bottom-left", "bottom", "bottom-right"]


class Word(Struct, omit_defaults=True):
    text: str
    box: Box | None = None
    confidence: int | None = None
    # What a second reading made of it, where the two disagree.
    other: str | None = None
    bold: bool = False
    italic: bool = False

    @property
    def is_sure(self) -> bool:
        """Typed, given by both readers, or beyond doubt to one."""
        return self.other is None and (self.confidence is None or self.confidence > ALONE)


class Lettering(Struct):
    """How a line is printed. `size` is the height of its capitals, in pixels."""

    polygon: list[Point]
    baseline: tuple[Point, Point]
    size: float
    ink: str
    ground: str


class Line(Struct, omit_defaults=True):
    """`text` is marked up. Only lines read from a page have `words`; only a dump's have a `number`."""

    text: str
    words: list[Word] = []
    number: int | None = None
    lettering: Lettering | None = None


class Paragraph(Struct, omit_defaults=True):
    """`text`, `changes`, `doubts` and `spans` are filled in by the correct stage."""

    lines: list[Line]
    use: Literal["body", "title", "field", "number", "debris"] = "body"
    # The section's role and label, where the source states them.
    role: str | None = None
    label: str | None = None
    # Where a field stands on its card.
    place: Spot | None = None
    text: str = ""
    changes: list[Change] = []
    doubts: list[Doubt] = []
    # Where each word of `as_read` has ended up in `text`.
    spans: list[tuple[int, int]] = []
    # A field that is printed in a second corner too.
    twin: list[Line] = []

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


class PrintedWord(Struct, omit_defaults=True):
    text: str
    box: Box
    # Typed, or read beyond doubt.
    sure: bool = False


class PrintedLine(Lettering):
    words: list[PrintedWord]


class PrintedText(Struct, omit_defaults=True):
    """A text as the scan shows it. `part` is its key in `wording.wording_of`: "title", "number", a role or a cell."""

    part: str
    lines: list[PrintedLine]
    # The same text again, in another corner.
    is_twin: bool = False
    # The cell that holds it.
    cell: Box | None = None


class Drawing(Struct):
    """A PDF of one page, and the matrix, row by row, from its points to the pixels of a crop."""

    pdf: str
    to_crop: list[float]


class Origin(Struct, omit_defaults=True):
    """Where a card stands in its source. Paths are relative to the document's build folder."""

    page: int = 1
    slot: int | None = None
    line: int | None = None
    box: Box | None = None
    crop: str | None = None
    illustration: Box | None = None
    # The card's width and height in millimetres, where the source gives them.
    size: tuple[float, float] | None = None
    texts: list[PrintedText] = []
    # By part: what the scan is taken to say, once misreadings are mended. What differs from it is repainted.
    shown: dict[str, str] = {}
    # The parts in which a fix was taken to mend a misreading.
    misread: list[str] = []
    is_photo: bool = False
    # How much taller than wide the crop's pixels are, in a photo that was taken aslant.
    stretch: float = 1
    drawing: Drawing | None = None
    # On an original that a translation borrows: the rules that are set anew, each with its printed label.
    foreign: dict[str, str] = {}


class Icon(Struct, omit_defaults=True):
    """A kind of icon that was cut from the scan. `look` tells it again in another reading."""

    # Empty for a spreadsheet's mark that has none yet.
    picture: str
    look: str = ""
    # The colour of the value that it bears, if any.
    ink: Annotated[str, Meta(pattern="^#[0-9a-f]{6}$")] | None = None
    # The picture itself, so that a data.json prints without its folder.
    png: bytes = b""
    # A sheet's diagram or logo is this many times as high as its type is large.
    height: Annotated[float, Meta(gt=0, le=1000)] | None = None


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
    is_back: bool = False
    # The id, or else the crop, of the region that is its back.
    back: str | None = None
    fit: Fit | None = None
    focus: Focus | None = None
    # Its codes and its name in another language, which are not printed.
    keys: list[str] = []
    # In a translation: its original's id, and by part the wording that was translated.
    original: str | None = None
    translates: dict[str, str] = {}


class ScannedPage(Struct, omit_defaults=True):
    """A page as its file gives it, before it is turned or straightened."""

    file: str
    # That of the file, and the page's number in it.
    fingerprint: str
    number: int
    # Of each card, in the order of their slots; or of the whole sheet.
    outlines: list[Outline] = []
    is_sheet: bool = False
    is_skipped: bool = False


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
    # The fingerprint of the scan that has its art.
    scan: str | None = None
    # The document that it translates, and the fingerprint which finds that under another name.
    original: str | None = None
    original_fingerprint: str = ""
    icons: dict[str, Icon] = {}
    # By picture: the width and height to which its boxes refer.
    sizes: dict[str, tuple[int, int]] = {}
    # The whole pages of a scanned sheet.
    pages: list[Origin] = []
    scanned: list[ScannedPage] = []
    doubts: list[Doubt] = []
    notices: list[Notice] = []

    @property
    def paragraphs(self) -> list[Paragraph]:
        return [paragraph for region in self.regions for paragraph in region.paragraphs]


def check_card_count(count: int, where: object) -> None:
    if count > MOST_CARDS:
        raise RetirageError.of("too-many-cards", where, most=MOST_CARDS)


def paragraph_of(text: str) -> Paragraph:
    return Paragraph([Line(line) for line in text.split("\n")])
