"""Makes one reading of two. What neither the dictionary nor the readers' own confidence settles keeps both."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, pairwise, product
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from pipeline.language.lexicon import Lexicon
from pipeline.model.reading import Word
from pipeline.ocr.scan.lines.engines import Sign, Transcript
from pipeline.ocr.scan.lines.phrase import AGREED, ALONE, is_sure
from pipeline.ocr.scan.lines.pictograms import stands_free
from pipeline.ocr.scan.lines.strip import Mark, Strip
from pipeline.text.normalise import fold

# Evidence, all in log10: for being a word; for what Tesseract is wholly sure of; for an accent that only it saw.
_REAL, _TESSERACT, _ACCENT = 4.5, 1.5, 2.0
# No single character counts for more than this against a reading, however sure PP-OCRv6 is.
# Leaving one out counts twice, since Tesseract is given only the ink that we kept.
_WORST = 5.0
# A rival that is no further behind than this is not ruled out.
_CLOSE = 1.0
_HALF_SEEN = 0.01
# A digit that Tesseract is less sure of than this, in place of a real word, is no number.
_DEBRIS = 0.6
_RAISED, _LOWERED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"), str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
# A word is the document's own from this many sightings.
_FAMILIAR = 3
_MOST_DIFFERENCES = 4
# In heights of a capital.
_OFF_THE_LINE, _FAR = 0.28, 0.8
_PLAIN = str.maketrans("’‘`“”−–", "'''\"\"--")
_NUMBER = re.compile(r"[+-]?\d+\+?")
_CODE = re.compile(r"\d*[dD]?\d+|[A-Z]{2,3}\d*|[xX]\d+|\d+[xX]")
# What Tesseract, which has no bullet, makes of one.
_BULLETS = "-+*«»e°.=¢©"


class _Stretch(NamedTuple):
    """What both readers make of the same part of a line."""

    signs: list[Sign]
    theirs: str
    sureness: float
    limits: tuple[float, float]
    # Whether there are more marks than PP-OCRv6 has read. It passes over old-style digits.
    has_spare_ink: bool


def plain(text: str) -> str:
    return re.sub("'+", "'", text.translate(_PLAIN))


def numbers_in(text: str) -> list[str]:
    return _NUMBER.findall(re.sub(r"(?<=[+-]) (?=\d)", "", text))


def is_real(text: str, lexicon: Lexicon) -> bool:
    """Numbers, dice and acronyms count as real."""
    language = lexicon.language

    def is_word(part: str) -> bool:
        if len(part) == 1 and part.isalpha():
            return part.lower() in language.one_letter_words or part == "X"
        is_ordinal = part[0].isdigit() and part.lstrip("0123456789") in language.ordinal_suffixes
        # Small capitals are read in either case.
        return is_ordinal or bool(_CODE.fullmatch(part)) or lexicon.is_word(part)

    without_elisions = re.sub(r"(\w+)'(?=\w)", lambda m: "" if m[1].lower() in language.elisions else m[0], text)
    return all(
        is_word(part) or is_word(part.removesuffix("'s")) for part in re.findall(r"\w+(?:'\w+)?|\|", without_elisions)
    )


def voted(
    transcript: Transcript, signs: list[Sign], theirs: list[Word], inked: list[float], lexicon: Lexicon
) -> list[Word]:
    """The words of a line, whose boxes give only where they start and end. `inked` places each mark."""
    one, other = "".join(sign.text for sign in signs), " ".join(word.text for word in theirs)
    trust = [(word.confidence or 0) / 100 for word in theirs for _ in f"{word.text} "]
    words = []
    for start, end, other_start, other_end in _stretches(one, other):
        ours = signs[start:end]
        if not ours:
            continue
        limits = signs[start - 1].x + 1 if start else -math.inf, signs[end].x - 1 if end < len(signs) else math.inf
        sureness = min(trust[other_start:other_end], default=0)
        spare = sum(limits[0] <= x <= limits[1] for x in inked) - sum(sign.text not in " .,'-" for sign in ours)
        stretch = _Stretch(ours, other[other_start:other_end], sureness, limits, spare > 0)
        text, confidence, rival = _chosen(stretch, transcript, lexicon)
        as_read = "".join(sign.text for sign in ours)
        # The same numbers, which one reader has only spaced otherwise.
        if rival is not None and numbers_in(rival) != numbers_in(text) and numbers_in(one) == numbers_in(other):
            text, rival = as_read, None
        if text == as_read and not is_real(text, lexicon) and (parted := _parted(ours, transcript, lexicon)):
            text, confidence, rival = parted, ALONE, rival if numbers_in(text) else None
        words += _spread(text, ours, confidence, rival)
    return words


def _stretches(one: str, other: str) -> Iterator[tuple[int, int, int, int]]:
    """Where each reading starts and ends, between the spaces that both have."""
    start = other_start = 0
    for block in Levenshtein.opcodes(fold_each(one), fold_each(other)).as_matching_blocks():
        for step in range(block.size):
            if one[block.a + step] == " ":
                yield start, block.a + step, other_start, block.b + step
                start, other_start = block.a + step + 1, block.b + step + 1
    yield start, len(one), other_start, len(other)


def fold_each(text: str) -> str:
    """Of the same length as the text."""
    return "".join(fold(character)[:1] or character for character in text)


def _chosen(stretch: _Stretch, transcript: Transcript, lexicon: Lexicon) -> tuple[str, int, str | None]:
    """The text, its confidence, and the other reading if that is not ruled out."""
    signs, theirs, sureness, limits, has_spare_ink = stretch
    ours = "".join(sign.text for sign in signs)
    if ours == theirs or (ours == "•" and theirs in _BULLETS):
        return ours, AGREED, None
    if ours != (level := ours.translate(_LOWERED)):
        # Tesseract has no superscripts, so it cannot bear one out.
        return ours, ALONE, level
    if ours[1:] == theirs[1:] and ours[1:].islower() and ours[0].lower() == theirs[0].lower() in "cosuvwxz":
        # Its height will tell if it is a small letter.
        return ours[0].upper() + ours[1:], AGREED, None
    if (
        ours.replace("l", "I") == theirs.replace("l", "I")
        and (capitals := max(ours, theirs, key=str.isupper)).isupper()
    ):
        # Many faces draw I and l alike. Among capitals it is an I.
        return capitals, ALONE, None
    # PP-OCRv6 hardly knows the ligature, and Tesseract does not invent it.
    tied = re.sub("(?i)(œ)e", r"\1", theirs)
    if "œ" in tied.lower() and is_real(tied, lexicon) and not numbers_in(ours + theirs):
        return tied, ALONE, None
    if re.sub(r"(?<=\d)°$", "e", ours) == theirs and is_real(theirs, lexicon):
        return theirs, ALONE, None
    edits = _differences(ours, theirs)
    as_read = transcript.likelihood(ours, *limits)
    # Each difference is weighed apart, since one reader may have the accent and the other the full stop.
    merits = []
    for start, end, new in edits:
        old = ours[start:end]
        merit = max(
            -_WORST if new else -2 * _WORST, transcript.likelihood(ours[:start] + new + ours[end:], *limits) - as_read
        )
        if has_spare_ink and len(new.strip()) > len(old.strip()) and re.search(r"[\w$]", new):
            merit = max(merit, 0 if re.search(r"[\d$]", new) else -_CLOSE)
        merit += _TESSERACT * sureness**3 if not old and new.isalpha() else 0
        adds_accent = fold(new) == fold(old) and old.isascii() and not new.isascii()
        drops_accent = fold(new) == fold(old) and new.isascii() and not old.isascii()
        merits.append(merit + (_ACCENT if adds_accent else -_ACCENT if drops_accent else _TESSERACT * sureness**3))
    options: dict[str, float] = {}
    choices = product((False, True), repeat=len(edits))
    for taken in choices if len(edits) <= _MOST_DIFFERENCES else [(False,) * len(edits), (True,) * len(edits)]:
        text = ours
        for start, end, new in reversed([edit for edit, is_taken in zip(edits, taken, strict=True) if is_taken]):
            text = text[:start] + new + text[end:]
        evidence = sum(merit for merit, is_taken in zip(merits, taken, strict=True) if is_taken)
        lengths = [(len(word), is_real(word, lexicon)) for word in text.split()]
        real_share = sum(length for length, real in lengths if real) / max(1, sum(length for length, _ in lengths))
        options[text.strip()] = evidence + _REAL * (real_share if lengths else not ours.strip(".,'"))
    best = max(options, key=options.__getitem__)
    is_debris = (
        (sureness < _DEBRIS or not theirs.isalnum())
        and not numbers_in(ours)
        and len(best) > 1
        and best == ours
        and is_real(best, lexicon)
    )
    if numbers_in(ours) != numbers_in(theirs) and not is_debris:
        return best, ALONE, theirs if numbers_in(best) != numbers_in(theirs) else ours
    rivals = [text for text in options if _gist(text) != _gist(best) and options[text] > options[best] - _CLOSE]
    if _gist(ours) == _gist(theirs):
        return best, AGREED, None
    confidence = ALONE if _gist(best) != _gist(ours) else min(ALONE, round(100 * min(sign.chance for sign in signs)))
    # A word is not in doubt for a rival that is none.
    rivals = [text for text in rivals if is_real(text, lexicon) or not is_real(best, lexicon)]
    return best, confidence, max(rivals, key=options.__getitem__, default=None)


def with_superscripts(signs: list[Sign], strip: Strip) -> list[Sign]:
    """A small digit above the baseline calls a note or raises to a power: 3¹ is not 31."""
    marks = [mark for mark in strip.marks if mark.height > 0.35 * strip.size] if strip.is_clear else []

    def is_raised(sign: Sign) -> bool:
        mark = min(marks, key=lambda mark: abs(mark.x - sign.x))
        return mark.box[3] < strip.baseline - _OFF_THE_LINE * strip.size and mark.height < 0.85 * strip.size

    return [
        s._replace(text=s.text.translate(_RAISED)) if s.text.isdecimal() and len(marks) > 2 and is_raised(s) else s
        for s in signs
    ]


def _parted(signs: list[Sign], transcript: Transcript, lexicon: Lexicon) -> str | None:
    """Display type is set tight. Real words are parted at the spaces that the reader half saw."""
    spaces = transcript.chances[:, transcript.alphabet.index(" ")]
    chances = [spaces[(one.x < transcript.xs) & (transcript.xs < other.x)].sum() for one, other in pairwise(signs)]
    likely = sorted((at for at, chance in enumerate(chances) if chance > _HALF_SEEN), key=lambda at: -chances[at])[:3]
    for cuts in (cuts for count in (1, 2) for cuts in combinations(likely, count)):
        text = "".join(sign.text + " " * (at in cuts) for at, sign in enumerate(signs))
        if is_real(text, lexicon) and all(map(lexicon.is_word, re.findall(r"[^\W\d]{2,}", text))):
            return text
    glued = re.fullmatch(r"([a-zà-ÿ]{2,}|[^\W\d]{2,}\.)([A-Z]{3,}\W*)", "".join(sign.text for sign in signs))
    return f"{glued[1]} {glued[2]}" if glued and (glued[1].endswith(".") or lexicon.is_word(glued[1])) else None


def _differences(one: str, other: str) -> list[tuple[int, int, str]]:
    edits: list[tuple[int, int, str]] = []
    for op in Levenshtein.opcodes(one, other):
        if op.tag == "replace" and one[op.src_start : op.src_end].lower() != other[op.dest_start : op.dest_end].lower():
            pairs = zip(range(op.src_start, op.src_end), other[op.dest_start : op.dest_end], strict=True)
            edits += [(at, at + 1, new) for at, new in pairs]
        elif op.tag != "equal":
            edits.append((op.src_start, op.src_end, other[op.dest_start : op.dest_end]))
    return edits


def _gist(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _spread(text: str, signs: list[Sign], confidence: int, rival: str | None) -> list[Word]:
    """Shares the stretch out among the words that were chosen."""
    parts = list(re.finditer(r"^[.,:](?=[^\W\d])|\S+", text))
    unsure = max(
        parts, key=lambda part: (bool(numbers_in(part[0])), part[0] not in (rival or "").split()), default=None
    )
    words = []
    for part in parts:
        first, last = (
            signs[min(len(signs) - 1, at * len(signs) // len(text))] for at in (part.start(), part.end() - 1)
        )
        other = None
        if part is unsure and rival is not None:
            other = rival.removeprefix(text[: part.start()]).removesuffix(text[part.end() :]).strip()
        words.append(Word(part[0], (round(first.x), 0, round(last.x) + 1, 0), confidence, other))
    return words


def doubt_unread_ink(words: list[Word], marks: list[Mark], strip: Strip) -> None:
    """A mark that is far from every word puts the nearest one in doubt."""
    spans = [(word.box[0], word.box[2], word) for word in words if word.box]
    for mark in marks if spans and len(marks) > sum(len(word.text.strip(".,")) for word in words) else []:
        x = mark.x
        distance, word = min(
            ((max(left - x, x - right), word) for left, right, word in spans), key=lambda pair: pair[0]
        )
        if (
            distance > _FAR * strip.size
            and stands_free(strip, mark)
            and word.other is None
            and not re.search(r"[\d$]", word.text)
        ):
            word.confidence, word.other = ALONE, ""


def with_lone_ones(words: list[Word], lexicon: Lexicon) -> None:
    """In many faces a 1 is an I or an l. Where the language has no such word it is the digit, with a doubt."""
    for word in words if lexicon.language.dictionary else []:
        stroke = re.fullmatch(r"([(+-]?)([Iil|])([.,;)]?)", word.text)
        if stroke and len(words) > 1 and (stroke[1] or stroke[2].lower() not in lexicon.language.one_letter_words):
            word.text, word.confidence, word.other = f"{stroke[1]}1{stroke[3]}", ALONE, word.text


def settle_by_vocabulary(words: list[Word], lexicon: Lexicon) -> None:
    """What the document says elsewhere, beyond doubt, settles a word that the readers could not."""
    sure = Counter(part for word in words if word.other is None for part in _gist(word.text) if len(part) > 3)
    for word in words:
        if is_sure(word) or numbers_in(word.text + (word.other or "")):
            continue
        ours, theirs = (min((sure[part] for part in _gist(text or "")), default=0) for text in (word.text, word.other))
        if word.other and min(ours, theirs) == 0 < max(ours, theirs):
            word.text, word.other, word.confidence = word.text if ours else word.other, None, ALONE
        elif len(parts := re.findall(r"\w+", word.text)) == 1 and len(parts[0]) > 4 and not is_real(parts[0], lexicon):
            near = process.extract(parts[0].lower(), list(sure), scorer=Levenshtein.distance, score_cutoff=1)
            if len(usual := [text for text, _, _ in near if sure[text] >= _FAMILIAR * max(1, ours)]) == 1:
                spelt = (
                    usual[0].upper()
                    if parts[0].isupper()
                    else usual[0].capitalize()
                    if parts[0][0].isupper()
                    else usual[0]
                )
                word.text, word.other, word.confidence = word.text.replace(parts[0], spelt), None, ALONE
