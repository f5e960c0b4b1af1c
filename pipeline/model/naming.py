"""Entries that name a field or an icon once for a whole deck, in its corrections or in its game's file."""

from typing import Annotated

from msgspec import Meta, Struct

from pipeline.model import looks
from pipeline.model.reading import Spot

Name = Annotated[str, Meta(pattern=r"^[\w-]{1,60}$")]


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
