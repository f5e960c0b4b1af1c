"""data.json: a deck of cards, a sheet of tables, or plain text."""

import datetime
from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct

from pipeline.model.doubt import Doubt
from pipeline.model.naming import Area
from pipeline.model.printing import Overflow
from pipeline.model.reading import Fit, Focus, Icon, Origin, Spot

Copies = Annotated[int, Meta(ge=0, le=1000)]
CellCount = Annotated[int, Meta(ge=1, le=1000)]
Colour = Annotated[str, Meta(pattern="^#[0-9a-fA-F]{6}$")]


class Section(Struct, omit_defaults=True):
    role: str
    text: str
    label: str | None = None
    # With a place, it is a field: a cost, a strength, a type line.
    place: Spot | None = None


class Card(Struct, kw_only=True):
    id: str
    title: str
    variant: str | None = None
    number: str | None = None
    copies: Copies = 1
    sections: list[Section] = []
    doubts: list[Doubt] = []
    small_print: str = ""
    # A file in the workspace. None takes the scan's illustration, and "" takes none.
    picture: str | None = None
    revised: datetime.date | None = None
    source: Origin | None = None
    # For a card that was added: the one whose `source` it borrows.
    like: str | None = None
    # The id of its own back, among the deck's `backs`.
    back: str | None = None
    fit: Fit | None = None
    focus: Focus | None = None
    # In a translation: its original's id, and that card's scan, where it has no art of its own.
    original: str | None = None
    borrowed: Origin | None = None

    @property
    def scan(self) -> Origin | None:
        """The one that it is printed from."""
        return self.borrowed or self.source

    @property
    def fields(self) -> dict[str, Section]:
        return {section.role: section for section in self.sections if section.place}


class Variant(Struct, omit_defaults=True, forbid_unknown_fields=True):
    colour: Colour | None = None
    label: str | None = None


class Cell(Struct, omit_defaults=True):
    text: str
    header: bool = False
    colspan: CellCount = 1
    rowspan: CellCount = 1


class Table(Struct, tag="table", kw_only=True):
    id: str = ""
    caption: str | None = None
    rows: list[list[Cell]]

    def placed(self) -> Iterator[tuple[int, int, Cell]]:
        """Each cell with its row and column, from 0, spans taken into account."""
        taken: set[tuple[int, int]] = set()
        for y, row in enumerate(self.rows):
            x = 0
            for cell in row:
                while (y, x) in taken:
                    x += 1
                taken.update((y + i, x + j) for i in range(cell.rowspan) for j in range(cell.colspan))
                yield y, x, cell

    @property
    def width(self) -> int:
        return max((x + cell.colspan for _, x, cell in self.placed()), default=0)


class Prose(Struct, tag="paragraph", omit_defaults=True):
    text: str
    heading: bool = False


class Revision(Struct):
    """An erratum that is printed."""

    date: datetime.date
    note: str = ""
    # The ids of the cards or tables that it changed.
    about: list[str] = []


class _Document(Struct, tag_field="kind", kw_only=True):
    format: Literal[1] = 1
    lang: str = "fr"
    title: str = ""
    # Then `title` is only its file's name, and is not printed.
    is_untitled: bool = False
    game: str | None = None
    theme: str | None = None
    credit: str = ""
    edition: str = ""
    revisions: list[Revision] = []
    icons: dict[str, Icon] = {}
    areas: list[Area] = []
    doubts: list[Doubt] = []


class Deck(_Document, tag="deck", kw_only=True):
    variants: dict[str, Variant] = {}
    size: str | None = None
    # The back that the scan has, and the one to print: "theme", "variants", "scan" or a picture.
    back: str | None = None
    card_back: str | None = None
    overflow: Overflow | None = None
    # The fingerprint of the scan that has the art.
    scan: str | None = None
    # The document that it translates.
    original: str | None = None
    cards: list[Card]
    # Where they differ, or carry rules.
    backs: list[Card] = []

    @property
    def faces(self) -> list[Card]:
        return [*self.cards, *self.backs]


class Sheet(_Document, tag="sheet", kw_only=True):
    blocks: list[Table | Prose]
    # Those of its scan.
    pages: list[Origin] = []

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]


class Text(Sheet, tag="text"):
    pass


Document = Deck | Sheet | Text


def open_doubts(document: Document) -> list[tuple[str, Doubt]]:
    """Every doubt, with the id of its card or table."""
    doubts = [(doubt.table or "", doubt) for doubt in document.doubts]
    if isinstance(document, Deck):
        doubts += [(card.id, doubt) for card in document.faces for doubt in card.doubts]
    return doubts


def texts_of(document: Document) -> Iterator[str]:
    """Every title, section, caption, cell and paragraph, in order."""
    if isinstance(document, Deck):
        for card in document.faces:
            yield from (card.title, *(section.text for section in card.sections))
        return
    for block in document.blocks:
        if isinstance(block, Prose):
            yield block.text
        else:
            yield from (block.caption or "", *(cell.text for row in block.rows for cell in row))
