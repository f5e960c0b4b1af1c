"""Sizes of cards and papers, by name or in millimetres, and those that shops sell."""

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from pipeline.errors import RetirageError, did_you_mean

_SIZE = re.compile(r"(\d+(?:[.,]\d+)?)\s*[x×*]\s*(\d+(?:[.,]\d+)?)\s*(mm|cm|in)?")
_MILLIMETRES = {None: 1, "mm": 1, "cm": 10, "in": 25.4}
# In millimetres: the shortest and the longest side that is accepted.
_CARD_SIDES, _PAPER_SIDES = (30, 300), (50, 1500)


class Size(NamedTuple):
    width: float
    height: float

    @property
    def turned(self) -> "Size":
        return Size(self.height, self.width)

    def __str__(self) -> str:
        return f"{self.width:g} × {self.height:g} mm"


class Shop(msgspec.Struct):
    bleed: float
    sizes: list[Size]


class Formats(msgspec.Struct):
    cards: dict[str, Size]
    papers: dict[str, Size]
    shops: dict[str, Shop]


@cache
def formats() -> Formats:
    return msgspec.toml.decode(Path(__file__).with_suffix(".toml").read_bytes(), type=Formats)


def card_size(name: str | None) -> Size:
    return _size(name or "standard", formats().cards, "card size", _CARD_SIDES)


def paper_size(name: str | None) -> Size:
    return _size(name or "a4", formats().papers, "paper", _PAPER_SIDES)


def paper_name(size: Size) -> str:
    return next((name.capitalize() for name, known in formats().papers.items() if known == size), str(size))


def _size(text: str, named: dict[str, Size], what: str, limits: tuple[int, int]) -> Size:
    name, is_landscape = re.subn(r"[\s_-]*(landscape|paysage)$", "", text.strip().lower())
    if match := _SIZE.fullmatch(name):
        size = Size(*(round(float(side.replace(",", ".")) * _MILLIMETRES[match[3]], 2) for side in match.groups()[:2]))
    elif name in named:
        size = named[name]
    else:
        raise RetirageError.of("no-size", what=what, text=text, hint=did_you_mean(name, named))
    if min(size) < limits[0] or max(size) > limits[1]:
        raise RetirageError.of("size-out-of-range", size=str(size), what=what, least=limits[0], most=limits[1])
    return Size(max(size), min(size)) if is_landscape else size
