"""Cues in a line's own words for where paragraphs and titles begin and end."""

import re

from pipeline.language import Language
from pipeline.markup import plain

BULLETS = "•●▪■◦·∙‣►▶"
_LABEL = re.compile(r"[A-ZÀ-Ý][^\W\d_][\w'’-]*(?: [\w'’-]+)?\s?:(?:\s|$)")


def ends_sentence(text: str) -> bool:
    return re.search(r"[.!?…:][\s)»”\"*]*$", text) is not None


def runs_on(text: str, following: str, language: Language) -> bool:
    """Whether a sentence plainly carries on from one line to the next."""
    if ends_sentence(text):
        return False
    last = re.findall(r"[\w'’]+|[^\s*]", text)[-1:] or [""]
    return plain(following)[:1].islower() or last[0] in "-," or last[0] in language.function_words


def opens_with_label(text: str) -> bool:
    return _LABEL.match(plain(text)) is not None


def as_list_item(text: str) -> str:
    """A line that opens with any kind of bullet, in our markup. A minus sign before a digit is no bullet."""
    return re.sub(rf"^(\**)(?:[{BULLETS}]\s*|[-–] +|\\\* +)(?=\S)", r"- \1", text)


def is_in_capitals(text: str) -> bool:
    letters = [character for character in text if character.isalpha()]
    return len(letters) >= 3 and sum(map(str.isupper, letters)) >= 0.8 * len(letters)
