"""Entries that hold for a whole deck: the name of a field or of an icon, and how a text is repainted."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from pipeline.model import looks
from pipeline.model.reading import Spot

Name = Annotated[str, Meta(pattern=r"^[\w-]{1,60}$")]
Millimetres = Annotated[float, Meta(ge=0, le=1500)]
Alignment = Literal["left", "centre", "right", "justified"]


class NameField(Struct, kw_only=True, forbid_unknown_fields=True):
    """`role` is the one that the field was read with: its printed label, or else its place."""

    role: str
    name: Name | None = None
    # "" prints none.
    label: str | None = None
    place: Spot | None = None
    drop: bool = False
    where: str = ""


class NameIcon(Struct, kw_only=True, forbid_unknown_fields=True):
    """With its `look`, the icon is found whatever its `id` is in this reading."""

    id: str | None = None
    look: Annotated[str, Meta(pattern=looks.PATTERN)] | None = None
    name: Name | None = None
    # A file in the workspace, or "" for the theme's icon of that name.
    picture: str | None = None
    drop: bool = False
    where: str = ""


class Area(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """How the original theme sets a text again. With no `card` or no `part`, it holds for all."""

    card: str | list[str] = []
    part: str | None = None
    # Left, top, right and bottom, from the card's top left corner.
    box: tuple[Millimetres, Millimetres, Millimetres, Millimetres] | None = None
    align: Alignment | None = None
    # A file in the workspace, or one of our faces.
    font: str | None = None
    where: str = ""

    @property
    def cards(self) -> list[str]:
        return [self.card] if isinstance(self.card, str) else self.card
