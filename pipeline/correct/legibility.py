"""Doubts on words and numbers that were hard to read on the page, real words though they are."""

import re

from pipeline.correct.draft import Draft
from pipeline.correct.tokens import WORD
from pipeline.correct.vocabulary import Vocabulary
from pipeline.text.normalise import fold

_NUMBER = re.compile(r"[+-]?\d+\+?")
_UNSURE_NUMBER_BELOW = 70
_UNSURE_WORD_BELOW = 45
_UNSURE_LETTER_BELOW = 88
# The stem and the curve of a D, read as two digits.
_SPLIT_DIE = re.compile(r"([1-9])1[39](4|6|8|10|12|20)\W*")
_UNITS = "ghlms"
_ODD_SIGNS = re.compile(r"[_|~^¢¤¥§¶{}]|[—–][-+—–]|[-+][—–]|^[#@®©$£<>%]+[.,:]?$(?<!^%)(?<!^%.)|^[!?]\w|^[!?]{2}")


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
        elif dice := _SPLIT_DIE.fullmatch(now):
            draft.doubt(start, end, "number-unsure", [dice.expand(r"\1D\2")])
        elif _is_junk(now, word.confidence, draft.text[:start], vocabulary):
            draft.doubt(start, end, "unreadable")
        elif capital := _with_capital_i(now, vocabulary):
            draft.doubt(start, end, "low-confidence", [capital])
        elif _has_chance_capital(now, draft.text[max(0, start - 3) : start], vocabulary):
            draft.doubt(start, end, "low-confidence", [now.lower()])
        elif word.other and _is_rival(word.other, now, vocabulary):
            draft.doubt(start, end, "low-confidence", [word.other])
        elif word.confidence < _UNSURE_WORD_BELOW - 30 * vocabulary.lexicon.is_word(now.strip(".,")) and fold(
            now
        ) == fold(word.text):
            draft.doubt(start, end, "low-confidence" if re.search(r"\w\w", now) else "unreadable")


def _is_junk(text: str, confidence: int, before: str, vocabulary: Vocabulary) -> bool:
    """What OCR makes of an icon: signs that no one types together, or a letter that is no word."""
    if _ODD_SIGNS.search(text) and "[[" not in text and not re.search(r"\w\w[_@]\w\w", text):
        return True
    if "]" in text and "[" not in before + text:
        return True
    letter = re.fullmatch(r"\W*([^\W\d])[^\w'’]*", text)
    if not letter or letter[1].lower() in vocabulary.language.function_words or letter[1] in "aAàÀôÔyI":
        return False
    is_unit = letter[1] in _UNITS and re.search(r"\d\s$", before[-2:]) is not None
    return not letter[1].isascii() or (not is_unit and confidence < _UNSURE_LETTER_BELOW)


def _with_capital_i(text: str, vocabulary: Vocabulary) -> str | None:
    """Many faces draw I and l alike, and inside a name or an acronym no dictionary tells them apart."""
    if re.search(r"[A-Z]{2}l[A-Z]", text):
        return re.sub(r"(?<=[A-Z]{2})lI?", "I", text)
    halves = re.search(r"([A-Z][a-z]{2,})l([mn][a-z]{3,})", text)
    if halves and not vocabulary.lexicon.is_word(halves[0]) and vocabulary.lexicon.is_word(f"i{halves[2]}"):
        return text.replace(halves[0], f"{halves[1]}I{halves[2]}")
    return None


def _has_chance_capital(text: str, before: str, vocabulary: Vocabulary) -> bool:
    """A short word that ends a sentence on a line of its own has no taller letter to show the size of its v or s."""
    word = re.fullmatch(r"([COSUVWXZ][acemnorsuvxziI]{1,4})\.", text)
    if not word or not re.search(r"[a-zà-ÿ]\n$", before):
        return False
    return vocabulary.as_written[word[1]] == 1 and vocabulary.lexicon.in_dictionary(word[1].lower())


def _is_rival(other: str, now: str, vocabulary: Vocabulary) -> bool:
    """Whether the second reading is other words, and real ones."""
    theirs, ours = ([word.lower() for word in re.findall(WORD, text)] for text in (other, now))
    is_real = all(vocabulary.knows(word) or word in vocabulary.language.elisions for word in theirs)
    return bool(theirs) and fold("".join(theirs)) not in fold("".join(ours)) and is_real
