"""Comparing words loosely, and making ids of them."""

import re
import unicodedata
from collections.abc import Container
from functools import lru_cache

_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae", "’": "'", "ß": "ss"})
_INVISIBLE = re.compile(
    "[\x7f-\x9f\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2061-\u206f\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef]"
)
_ACCENTS = re.compile("[\u0300-\u036f]")


@lru_cache(maxsize=1 << 16)
def fold(text: str) -> str:
    """Lower case, with no accent or ligature."""
    return without_accents(text.lower()).translate(_LIGATURES)


def without_accents(text: str) -> str:
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text))


def visible(text: str) -> str:
    """Without the marks that steer direction, joining or an emoji's style, which come along with pasted text."""
    return _INVISIBLE.sub("", text)


def folded_words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(text))


def words_and_signs(text: str) -> list[str]:
    """As `folded_words`, but +3 is not -3, nor 3+, and 1,5 is not 1/5."""
    return re.findall(r"[^\W_]+|\+|-(?= ?\d)|(?<=\d)[-,./](?=\d)", re.sub("[−–‑‐]", "-", fold(text)))


def slug(text: str) -> str:
    return "-".join(folded_words(text))[:60].strip("-")


def unique(name: str, taken: Container[str]) -> str:
    candidate, count = name, 1
    while candidate in taken:
        count += 1
        candidate = f"{name}-{count}"
    return candidate
