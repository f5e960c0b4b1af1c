"""Reads repainted lines back, to know that they say their new words and not their old ones."""

import re
from collections.abc import Callable, Iterable

from pipeline.model.geometry import Array
from pipeline.render.facsimile.painting import Check
from pipeline.text.normalise import words_and_signs

# A line's picture in; what each reader makes of it out, the next only if it is asked for.
ReadBack = Callable[[Array], Iterable[str]]
# In old-style figures and plain type, these differ by less than a reader can tell.
_ALIKE = {letter: f"[{alike}]" for alike in ("il1", "o0", "s5") for letter in alike}
_SHORTEST_OLD_WORD = 3


def misread_words(check: Check, read: ReadBack) -> str:
    """Empty if one of the readers is satisfied."""
    faults: list[list[str]] = []
    for text in read(check.picture):
        terms = words_and_signs(text)
        faults.append([word for word in check.new if not _holds(terms, word)])
        faults[-1] += [word for word in check.gone if _is_left(terms, word)]
        if not faults[-1]:
            break
    return min(map(" ".join, faults), key=len, default="")


def _holds(terms: list[str], word: str) -> bool:
    """Readers are free with spaces, but a number is not a part of a longer one."""
    letters = "".join(words_and_signs(word))
    pattern = (
        r"(?<!\d)" * letters[:1].isdigit() + " ?".join(_ALIKE.get(letter, re.escape(letter)) for letter in letters) + r"(?!\d)" * letters[-1:].isdigit()
    )
    return bool(re.search(pattern, " ".join(terms)))


def _is_left(terms: list[str], word: str) -> bool:
    own = words_and_signs(word)
    is_telling = len("".join(own)) >= _SHORTEST_OLD_WORD or any(map(str.isdigit, own))
    return is_telling and f" {' '.join(own)} " in f" {' '.join(terms)} "
