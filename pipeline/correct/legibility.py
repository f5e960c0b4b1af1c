"""Doubts on words and numbers that were hard to read on the page, real words though they are."""

import re

from pipeline.correct.draft import Draft
from pipeline.correct.vocabulary import Vocabulary
from pipeline.model.doubt import Reason
from pipeline.text.normalise import fold

_NUMBER = re.compile(r"[+-]?\d+\+?")
# Confidences under which a word is doubted: one that the dictionary lacks, and one that it has.
_UNSURE_WORD_BELOW, _UNSURE_REAL_WORD_BELOW = 45, 15
_UNSURE_LETTER_BELOW = 88
_UNITS = "ghlms"
_ODD_SIGNS = re.compile(r"[_|~^¢¤¥§¶{}]|[—–][-+—–]|[-+][—–]|^[#@®©$£<>%]+[.,:]?$(?<!^%)(?<!^%.)|^[!?]\w|^[!?]{2}")


def doubt_hard_readings(draft: Draft, vocabulary: Vocabulary) -> None:
    for start, end, word in draft.read_words():
        if word.confidence is None:
            continue
        now = draft.text[start:end]
        numbers = _NUMBER.findall(word.text)
        # Half a word, at a line's end or start, is settled by making a real one with its other half.
        is_half = len(now) > len(word.text) + 1 and vocabulary.knows(now.strip(".,;: \n"))
        if is_half and not numbers:
            continue
        if word.other is not None and (numbers or _NUMBER.search(word.other) or word.text.startswith("[[")):
            draft.doubt(start, end, Reason.NUMBER_UNSURE, [word.other] if word.other else [])
        elif half := re.fullmatch(r"(\d+)([sS])(\W*)", now):
            draft.doubt(start, end, Reason.NUMBER_UNSURE, [half.expand(r"\g<1>5\3")])
        elif word.other == "" or _is_junk(now, word.confidence, draft.text[:start], vocabulary):
            draft.doubt(start, end, Reason.UNREADABLE)
        elif unclosed := _unclosed(now, draft, start):
            draft.doubt(start, start + unclosed.end(), Reason.UNREADABLE)
        elif capital := _with_capital_i(now, vocabulary):
            draft.doubt(start, end, Reason.LOW_CONFIDENCE, [capital])
        elif word.other and word.other.lower() != now.lower().replace("’", "'"):
            draft.doubt(start, end, Reason.LOW_CONFIDENCE, [word.other] if any(map(str.isalnum, word.other)) else [])
        elif word.confidence < _least_confidence(now, vocabulary) and fold(now) == fold(word.text):
            draft.doubt(start, end, Reason.LOW_CONFIDENCE if re.search(r"\w\w", now) else Reason.UNREADABLE)


def _least_confidence(text: str, vocabulary: Vocabulary) -> int:
    return _UNSURE_REAL_WORD_BELOW if vocabulary.lexicon.is_word(text.strip(".,")) else _UNSURE_WORD_BELOW


def _is_junk(text: str, confidence: int, before: str, vocabulary: Vocabulary) -> bool:
    """What OCR makes of an icon: signs that no one types together, or a letter that is no word."""
    if _ODD_SIGNS.search(text) and "[[" not in text and not re.search(r"\w\w[_@]\w\w", text):
        return True
    if "]" in text and "[" not in before + text:
        return True
    if (closed := re.search(r"[^\W\d]{3}\)", text)) and not _is_in_brackets(before + text[: closed.end() - 1]):
        return True
    # The letters of a list and a plural's s may stand alone in brackets.
    if re.fullmatch(r"[(\[][g-rt-wz][)\]]\W*", text):
        return True
    letter = re.fullmatch(r"\W*([^\W\d])[^\w'’]*", text)
    if not letter or letter[1].lower() in vocabulary.language.function_words or letter[1] in "aAàÀôÔyIX¹²³":
        return False
    is_unit = letter[1] in _UNITS and re.search(r"\d\s$", before[-2:]) is not None
    return not letter[1].isascii() or (not is_unit and confidence < _UNSURE_LETTER_BELOW)


def _unclosed(word: str, draft: Draft, start: int) -> re.Match[str] | None:
    """A bracket that opens in a word and is never closed, with the next word. The other may have been read as a 1."""
    if not re.match(r"\\?[(\[]", word) or word.startswith("[["):
        return None
    from_it = draft.masked()[start:]
    return None if re.search(r"[)\]]", from_it) else re.match(r"\W*\w+", from_it)


def _is_in_brackets(before: str) -> bool:
    return "(" in re.sub(r"\([^()]*\)", "", before)


def _with_capital_i(text: str, vocabulary: Vocabulary) -> str | None:
    """Many faces draw I and l alike, and inside a name or an acronym no dictionary tells them apart."""
    if re.search(r"[A-Z]{2}l[A-Z]", text):
        return re.sub(r"(?<=[A-Z]{2})lI?", "I", text)
    halves = re.search(r"([A-Z][a-z]{2,})l([mn][a-z]{3,})", text)
    if halves and not vocabulary.lexicon.is_word(halves[0]) and vocabulary.lexicon.is_word(f"i{halves[2]}"):
        return text.replace(halves[0], f"{halves[1]}I{halves[2]}")
    return None
