"""Reads repainted lines back, to know that they say their new words and not their old ones."""

import re
from collections.abc import Callable, Iterable

import numpy as np
from rapidfuzz import fuzz

from pipeline.model.geometry import Array, grey
from pipeline.model.reading import Origin
from pipeline.render.facsimile.changes import Change
from pipeline.render.facsimile.painting import Check
from pipeline.text.markup import plain
from pipeline.text.normalise import words_and_signs

# A line's picture in; what each reader makes of it out, the next only if it is asked for.
ReadBack = Callable[[Array], Iterable[str]]
# In old-style figures and plain type, these differ by less than a reader can tell.
_ALIKE = {letter: f"[{alike}]" for alike in ("il1", "o0", "s5") for letter in alike}
# In levels of 255.
_LEAST_CONTRAST = 32
# The quantiles of brightness between which contrast is measured.
_DARK_AND_LIGHT = (0.03, 0.97)
# In heights of a line.
_WORD_LENGTH = 3
_SHORTEST_OLD_WORD, _MOST_OF_A_WORD = 3, 65


def misread_words(check: Check, read: ReadBack) -> str:
    """The repainted words that do not read back. Empty if one of the readers is satisfied."""
    # A reader makes out words that are too faint for a player.
    if not check.is_erased and _is_faint(check.picture):
        return " ".join(check.words)
    faults: list[list[str]] = []
    for terms in map(words_and_signs, read(check.picture)):
        if check.is_erased:
            return " ".join(word for word in check.words if _is_left(terms, word))
        faults.append([word for word in check.words if not _holds(terms, word)])
        if not faults[-1]:
            break
    return min(map(" ".join, faults), key=len, default="")


def unseen_words(change: Change, origin: Origin) -> str:
    """Old words that a fix supplied, and that no reader placed: they may still be on the card."""
    printed = [word.text for text in origin.texts if text.part == change.part for x in text.lines for word in x.words]
    seen, wanted = words_and_signs(" ".join(printed)), words_and_signs(change.wanted)
    gone = (word for word in words_and_signs(plain(change.shown)) if word not in wanted) if printed else ()
    return " ".join(word for word in gone if len(word) >= _SHORTEST_OLD_WORD and not _is_left(seen, word))


def _is_faint(line: Array) -> bool:
    """Whether a line has too little contrast over any stretch as long as a word."""
    stretches = np.array_split(grey(line), max(1, line.shape[1] // (_WORD_LENGTH * len(line))), axis=1)
    return any(np.ptp(np.quantile(stretch, _DARK_AND_LIGHT)) < _LEAST_CONTRAST for stretch in stretches)


def _holds(terms: list[str], word: str) -> bool:
    """Whether a reading holds a word. Readers are free with spaces, but a number is not a part of a longer one."""
    letters = "".join(words_and_signs(word))
    pattern = (
        (r"(?<!\d)" if letters[:1].isdigit() else "")
        + " ?".join(_ALIKE.get(letter, re.escape(letter)) for letter in letters)
        + (r"(?!\d)" if letters[-1:].isdigit() else "")
    )
    return bool(re.search(pattern, " ".join(terms)))


def _is_left(terms: list[str], word: str) -> bool:
    """Whether an old word still reads.

    A reader makes a stray letter of any blot, so only most of a word counts, or a number.
    """
    own, seen = "".join(words_and_signs(word)), "".join(terms)
    if len(own) < _SHORTEST_OLD_WORD:
        return any(map(str.isdigit, own)) and own == seen
    return len(seen) > len(own) / 2 and fuzz.partial_ratio(own, seen) > _MOST_OF_A_WORD
