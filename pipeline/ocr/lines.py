"""Cues in a line's own words for where paragraphs and titles begin and end."""

import re

from pipeline.language import Language
from pipeline.text.markup import plain

BULLETS = "•●▪■◦·∙‣►▶"
_LABEL = re.compile(r"[A-ZÀ-Ý][^\W\d_][\w'’-]*(?: [\w'’-]+)?\s?:(?:\s|$)")
_LONGEST_STAT_LINE = 80
_NARROWEST_COLUMN = 25
# The quantile of the lines' lengths that is taken for their column's width.
_WIDTH_QUANTILE = 0.8
# In characters: how much of a text's end is searched, and the longest line that may be debris.
_ENDING, _LONGEST_DEBRIS = 80, 5
# A text in capitals has at least this many letters, and at least this share of them are capitals.
_FEWEST_LETTERS, _MOSTLY_CAPITALS = 3, 0.8
_NAME = r"[A-ZÀ-ÝŒ][^\W\d_]*\.?(?:[ '’-][^\W\d_]+){0,2}"
_VALUE = r"(?:[-+−–] ?)?(?:\d*[dD])?\d+(?:[-+/.,]\d+)?(?: ?[+%\"”]| ?(?:cm|m|[A-Z]{2})\b(?! ?:? ?[-+]?\d))?"
_STAT = rf"(?:{_NAME} ?[:=]? (?:{_VALUE}(?: [A-ZÀ-Ý]{{3,}}$)?|X\b)|{_NAME}[:=]{_VALUE}|{_VALUE} [A-ZÀ-Ý]{{2,}})"
_STATS = re.compile(rf"{_STAT}(?:(?: ?[/|,;·•–—] ?| - | ){_STAT})*")


def ends_sentence(text: str) -> bool:
    return re.search(r"[.!?…:][\s)»”\"*]*$", text[-_ENDING:]) is not None


def runs_on(text: str, following: str, language: Language) -> bool:
    """Whether a sentence plainly carries on from one line to the next."""
    if ends_sentence(text):
        return False
    last = re.findall(r"[\w'’]+|[^\s*]", text[-_ENDING:])[-1:] or [""]
    return plain(following)[:1].islower() or last[0] in "-," or last[0] in language.function_words


def opens_with_label(text: str) -> bool:
    return _LABEL.match(plain(text)) is not None


def as_list_item(text: str) -> str:
    """A line that opens with any kind of bullet, in our markup. `bullets.with_lists` tells which are bullets."""
    return re.sub(rf"^(\**)(?:[{BULLETS}]\s*|[-–] +|\\\* +)(?=\S)", r"- \1", text)


def column_width(lines: list[str]) -> int:
    """In characters. A few lines may be wider, where two columns were read across."""
    lengths = sorted(map(len, lines)) or [0]
    return max(lengths[int(_WIDTH_QUANTILE * len(lengths))], _NARROWEST_COLUMN)


def is_stat_line(text: str) -> bool:
    """Names and their values, and no sentence: FORCE 3, Coût : 2, ATQ 3 / DEF 1, +2 PV."""
    return len(text) <= _LONGEST_STAT_LINE and _STATS.fullmatch(plain(text)) is not None


def is_debris(text: str) -> bool:
    if len(text) > _LONGEST_DEBRIS or re.search(r"[^\W\d_]{3}", text):
        return False
    is_value = re.fullmatch(r"(?:\\?[-+−–*×] ?)?[1-9]\d*\+?|0\d+|\d+\s?\w+\.?|\d+/\d+|[A-Z]{2}|\w+[.!?]", text)
    return not is_value and not re.fullmatch(r"[A-Z]{2} ?:? ?[-+]?\d+\+?|[-+]\d+ ?[A-Z]{2}|#\d+|[Nn]° ?\d+", text)


def is_in_capitals(text: str) -> bool:
    letters = [character for character in text if character.isalpha()]
    return len(letters) >= _FEWEST_LETTERS and sum(map(str.isupper, letters)) >= _MOSTLY_CAPITALS * len(letters)


def may_be_small_capitals(text: str) -> bool:
    """Whether it is in capitals, or in part: small ones are read in either case."""
    return is_in_capitals(text) or bool(re.search("[A-Z]{4}", text) and not re.search(r"\b[a-zà-ÿ]", text))
