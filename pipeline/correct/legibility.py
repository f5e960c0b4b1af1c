"""Doubts on words and numbers that were hard to read on the page, real words though they are."""

import re

from pipeline.correct.draft import Draft
from pipeline.correct.tokens import WORD
from pipeline.correct.vocabulary import Vocabulary
from pipeline.names import fold

_NUMBER = re.compile(r"[+-]?\d+\+?")
_UNSURE_NUMBER_BELOW = 70
_UNSURE_WORD_BELOW = 45


def doubt_hard_readings(draft: Draft, vocabulary: Vocabulary) -> None:
    for start, end, word in draft.read_words():
        if word.confidence is None:
            continue
        now = draft.text[start:end]
        numbers = _NUMBER.findall(word.text)
        if word.other is not None and _NUMBER.findall(word.other) != numbers:
            draft.doubt(start, end, "number-unsure", [word.other] if word.other else [])
        elif numbers and word.confidence < _UNSURE_NUMBER_BELOW:
            draft.doubt(start, end, "number-unsure")
        elif word.other and _is_rival(word.other, now, vocabulary):
            draft.doubt(start, end, "low-confidence", [word.other])
        elif word.confidence < _UNSURE_WORD_BELOW - 30 * vocabulary.lexicon.is_word(now.strip(".,")) and fold(
            now
        ) == fold(word.text):
            draft.doubt(start, end, "low-confidence" if re.search(r"\w\w", now) else "unreadable")


def _is_rival(other: str, now: str, vocabulary: Vocabulary) -> bool:
    """Whether the second reading is other words, and real ones."""
    theirs, ours = ([word.lower() for word in re.findall(WORD, text)] for text in (other, now))
    is_real = all(vocabulary.knows(word) or word in vocabulary.language.elisions for word in theirs)
    return bool(theirs) and fold("".join(theirs)) not in fold("".join(ours)) and is_real
