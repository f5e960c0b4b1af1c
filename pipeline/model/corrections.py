"""corrections/<name>.toml: all that a person decided about one document."""

import datetime
import math
from typing import Annotated, Literal

from msgspec import Meta, Struct

from pipeline.model.document import CellCount, Copies, Section
from pipeline.model.naming import Area, NameField, NameIcon
from pipeline.model.printing import Overflow
from pipeline.model.reading import Fit, Focus, Kind, Outline, Reading, Spot

Words = Annotated[str, Meta(pattern=r"\S")]
Position = Annotated[int, Meta(ge=1)]
Use = Literal["id", "title", "variant", "number", "copies", "picture", "text", "section", "flavour", "field", "hidden"]
GRID = r"^[1-9]\d?[xX×][1-9]\d?$"


class Entry(Struct, kw_only=True, forbid_unknown_fields=True):
    note: str = ""
    # With a date, any entry that changes the document is an erratum.
    date: datetime.date | None = None
    proposed: bool = False
    # This entry and the undated ones below it apply in the order of the file, after those above.
    then: bool = False
    # Whether the original theme paints this change over the scan. By default, only where the scan shows the old words.
    repaint: bool | None = None
    # Filled in when the file is read: "file:line" for messages, and the line in the text that is replayed.
    where: str = ""
    line: int = 0

    @property
    def cards(self) -> list[str]:
        """The ids that it names."""
        named = [getattr(self, key, None) or [] for key in ("card", "through", "to", "like")]
        return [name for each in named for name in ([each] if isinstance(each, str) else each)]


class CardEntry(Entry, kw_only=True):
    card: str | list[str] = []
    # With a single `card`: every card from that one to this one.
    through: str | None = None


class Fix(CardEntry, kw_only=True):
    table: str | None = None
    find: Words
    replace: str
    # Every place where it stands, and not just one: renames a term.
    everywhere: bool = False


class Erratum(Fix, kw_only=True):
    date: datetime.date


class SetFields(CardEntry, kw_only=True):
    title: str | None = None
    number: str | int | None = None
    variant: str | None = None
    copies: Copies | None = None
    picture: str | None = None
    fit: Fit | None = None
    focus: Focus | None = None
    # The whole of one section: the one with this role, or the card's only one.
    role: str | None = None
    # Among several of that role, how many come before it.
    repeat: Annotated[int, Meta(ge=0)] | None = None
    label: str | None = None
    place: Spot | None = None
    text: str | None = None
    unsure: bool = False


class AddCard(Entry, kw_only=True):
    title: Words
    variant: str | None = None
    number: str | int | None = None
    copies: Copies = 1
    sections: list[Section] = []
    # The card that the original theme blanks to print this one.
    like: str | None = None
    picture: str | None = None


class Withdraw(CardEntry, kw_only=True):
    pass


class Move(Entry, kw_only=True):
    """The paragraph of `card` that holds the words `find` goes to another card."""

    card: str
    find: Words
    to: str


class EditCell(Entry, kw_only=True):
    table: str
    row: Position
    column: Position
    text: str | None = None
    header: bool | None = None
    colspan: CellCount | None = None
    rowspan: CellCount | None = None
    # The merge takes in the texts of the cells that it covers, and a later split gives them back.
    join: bool = False
    unsure: bool = False


class SetCaption(Entry, kw_only=True):
    table: str
    text: str


class Accept(CardEntry, kw_only=True):
    table: str | None = None
    text: str | None = None
    reason: str | None = None
    repeat: int | None = None


class Gather(Entry, kw_only=True):
    """One card, made of pieces of a dump's lines: "12", "12-15", or "12:1-8" for some of its words."""

    id: str | None = None
    title: str | None = None
    paragraphs: list[str]


class Pin(Struct, forbid_unknown_fields=True):
    """Ties an id to a card: by position in this very source, or by words that only that card has."""

    line: Position | None = None
    page: Position | None = None
    slot: Position | None = None
    words: str | None = None


class PageChoice(Struct, kw_only=True, forbid_unknown_fields=True):
    """One page, by its file's fingerprint and its number there: it is left out, or its cards are these."""

    fingerprint: str
    number: Position = 1
    skip: bool = False
    outlines: Annotated[list[Outline], Meta(max_length=200)] | None = None


class Settings(Struct, kw_only=True, forbid_unknown_fields=True):
    """What is detected unless a flag or the document's corrections say otherwise."""

    lang: str | None = None
    game: str | None = None
    kind: Kind | None = None
    theme: str | None = None
    size: str | None = None
    grid: Annotated[str, Meta(pattern=GRID)] | None = None
    rotate: Literal[0, 90, 180, 270] | None = None
    backs: list[Position] | None = None
    force_ocr: bool | None = None
    typography: bool | None = None
    encoding: str | None = None
    overflow: Overflow | None = None
    # The document that this one translates.
    original: str | None = None
    # By its heading, what a spreadsheet's column holds.
    columns: dict[str, Use | Spot] | None = None
    page: list[PageChoice] | None = None


class Corrections(Settings, kw_only=True):
    format: Literal[1] = 1
    fingerprint: str | None = None
    # Whether it adds to the corrections that are shipped for its source, if there are any.
    shipped: bool = True
    # Whether it is kept for a source that may not be there.
    standby: bool = False
    title: str | None = None
    credit: str | None = None
    edition: str | None = None
    back: str | None = None
    pins: dict[str, Pin] = {}
    # By id, the id of a card's original, or "" for none.
    pairs: dict[str, str] = {}
    field: list[NameField] = []
    icon: list[NameIcon] = []
    area: list[Area] = []
    gather: list[Gather] = []
    set: list[SetFields] = []
    add: list[AddCard] = []
    move: list[Move] = []
    withdraw: list[Withdraw] = []
    cell: list[EditCell] = []
    caption: list[SetCaption] = []
    fix: list[Fix] = []
    erratum: list[Erratum] = []
    accept: list[Accept] = []

    def fits(self, reading: Reading) -> bool:
        """Whether the pages, slots and lines that it gives are those of this source."""
        return self.fingerprint in (None, reading.fingerprint)

    @property
    def edits(self) -> list[Entry]:
        """The entries that change the document: fixes, then errata by date."""
        entries = [
            *self.add,
            *self.move,
            *self.set,
            *self.withdraw,
            *self.cell,
            *self.caption,
            *self.fix,
            *self.erratum,
        ]
        in_order_from = min((entry.line for entry in entries if entry.then and not entry.date), default=math.inf)
        return sorted(
            entries, key=lambda e: (e.date or datetime.date.min, e.line if e.date or e.line >= in_order_from else 0)
        )
