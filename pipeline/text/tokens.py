"""Cuts text into words, numbers and punctuation."""

import re
from typing import NamedTuple

# Tesseract reads l, É and ç as |, € and ¢, so these count as letters when they touch one.
WORD = r"[|€¢]*[^\W_](?:[^\W_]|[|¢]|€(?=[^\W\d]))*"
_TOKEN = re.compile(rf"{WORD}|\ufffc+|\n\s*\n|[^\s*\\_]")


class Token(NamedTuple):
    text: str
    start: int
    end: int

    @property
    def is_word(self) -> bool:
        return self.text.isalpha() or any(map(str.isalpha, self.text))


def tokenize(text: str) -> list[Token]:
    return [Token(match[0], *match.span()) for match in _TOKEN.finditer(text)]


def starts_sentence(text: str, at: int) -> bool:
    before = text[max(0, at - 20) : at]
    return re.search(r"(?:^|[.!?…«“]|\n\s*\n|\n- |(?<!\w)\")[\s*\"“«(—–-]*$", before) is not None


def in_capitals(text: str, at: int) -> bool:
    """Whether the whole line is in capitals, as a title is, where an acronym does not stand out."""
    line = text[max(0, at - 100) : at].rpartition("\n")[2] + text[at : at + 100].partition("\n")[0]
    letters = [character for character in line if character.isalpha()]
    return len(letters) >= 4 and sum(map(str.isupper, letters)) > 0.8 * len(letters)


def cased_like(model: str, word: str) -> str:
    """`word` in capitals, capitalised or as it is, after `model`."""
    if len(model) > 1 and sum(map(str.isupper, model)) > max(1, 0.6 * len(model)):
        return word.upper()
    return word[:1].upper() + word[1:] if model[:1].isupper() else word
