"""Options that several commands share."""

import datetime
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, get_args

import click

from pipeline.config.sizes import card_size, paper_size
from pipeline.errors import RetirageError
from pipeline.model.printing import Overflow
from pipeline.text.dates import parse_date

Command = TypeVar("Command", bound=Callable[..., Any])


class Checked(click.ParamType):  # type: ignore[type-arg]
    """A value that one of our parsers refuses is wrong usage."""

    def __init__(self, name: str, parse: Callable[[str], object], keeps_text: bool = False) -> None:
        self.name, self._parse, self._keeps_text = name, parse, keeps_text

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            parsed = value if isinstance(value, datetime.date) else self._parse(value)
        except RetirageError as error:
            self.fail(str(error), param, ctx)
        return value if self._keeps_text else parsed


def _parse_offset(text: str) -> tuple[float, float]:
    parts = text.replace(",", ".").split(";") if ";" in text else text.split(",")
    try:
        x, y = map(float, parts)
    except ValueError:
        x = y = float("nan")
    if not (abs(x) <= 20 and abs(y) <= 20):
        raise RetirageError.of("bad-offset", text=text)
    return x, y


DATE = Checked("date", parse_date)
FILE = click.Path(path_type=Path, readable=False)

out = click.option("--out", type=FILE, metavar="DIR", help="Where documents are built (build/).")
as_of = click.option("--as-of", type=DATE, help="With the errata up to that day only.")
theme = click.option("--theme", metavar="NAME", help='A theme in templates/, or "original" for the scan itself.')
size = click.option(
    "--size",
    type=Checked("size", card_size, keeps_text=True),
    help="Of a card: standard, poker, bridge, tarot, mini, square or 63x88; add -landscape to turn it.",
)
paper = click.option("--paper", type=Checked("paper", paper_size, keeps_text=True), help="a4, a3, letter or 210x297.")
overflow = click.option(
    "--overflow",
    type=click.Choice(get_args(Overflow)),
    help="Long rules go on another card, on the back, or are marked.",
)
back = click.option("--back", metavar="BACK", help="theme, variants (one to each), scan, or a picture.")
only = click.option(
    "--only", multiple=True, metavar="CARDS", help="Ids, variants, titles, numbers or fields: vert or 1-5,9."
)
flip = click.option("--flip", type=click.Choice(["long", "short"]), help="The edge that duplex turns on (long).")
offset = click.option("--offset", type=Checked("x,y", _parse_offset), help="Move the backs right and down, in mm.")
force = click.option("--force", is_flag=True, help="Even while a number is in doubt.")


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def listed(values: tuple[str, ...]) -> list[str]:
    return [part.strip() for value in values for part in value.split(",") if part.strip()]
