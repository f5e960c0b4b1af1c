"""event.toml: who comes, and what each player and each table gets."""

import datetime
from typing import Annotated

from msgspec import Meta, Struct

from pipeline.model.printing import PrintOptions

MOST_PLAYERS = 1000
MOST_ROUNDS = 30
Count = Annotated[int, Meta(ge=0, le=MOST_PLAYERS)]


class Round(Struct, forbid_unknown_fields=True):
    """What is played in one round. They count from 1, in the order of the file."""

    each_player: str | list[str] = []
    each_table: str | list[str] = []


class Event(PrintOptions, kw_only=True):
    name: Annotated[str, Meta(pattern=r"\S", max_length=120)]
    date: datetime.date | None = None
    logo: str | None = None
    # A count, a list of names, or a file of them.
    players: Count | list[str] | str = 0
    # Half the players, by default.
    tables: Count | None = None
    spares: Count = 0
    # "deck", "deck:variant", "deck:one,other", "sheet", or "2x sheet".
    each_player: str | list[str] = []
    each_table: str | list[str] = []
    round: Annotated[list[Round], Meta(max_length=MOST_ROUNDS)] = []
    errata_since: datetime.date | None = None
    # Whether card stock and plain paper each get a file; and the size of the plain paper, if it is not `paper`.
    separate: bool = False
    plain_paper: str | None = None
