"""How cards go on paper. Lengths are millimetres."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Layout = Literal["home", "duplex", "fold", "shop", "stickers"]
Flip = Literal["long", "short"]
Marks = Literal["auto", "ticks", "crosses", "lines", "none"]
# What becomes of rules that are too long: they continue on another card or on the back, or are cut and marked.
Overflow = Literal["card", "back", "draft"]
# The two files of an event: for card stock, and for plain paper.
Stock = Literal["cards", "paper"]
TextFormat = Literal["docx", "bbcode", "searchable"]
ExportFormat = Literal["png", "mpc", "tgc", "tts", TextFormat]
Shift = Annotated[float, Meta(ge=-20, le=20)]


class Printer(Struct, kw_only=True, forbid_unknown_fields=True):
    """corrections/settings/printer.toml. What is left out takes its default."""

    format: Literal[1] = 1
    paper: str | None = None
    margin: Annotated[float, Meta(ge=0, le=50)] | None = None
    flip: Flip | None = None
    # How far the backs are moved right and down, as seen from the back.
    offset: tuple[Shift, Shift] | None = None


class PrintOptions(Printer, kw_only=True):
    layout: Layout = "home"
    marks: Marks = "auto"
    bleed: Annotated[float, Meta(ge=0, le=3)] | None = None
    size: str | None = None
    theme: str | None = None
    back: str | None = None
    overflow: Overflow | None = None
