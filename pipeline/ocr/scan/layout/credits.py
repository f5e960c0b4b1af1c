"""Sets aside the small print: copyrights, artists' names and collectors' numbers."""

import re
from itertools import pairwise

from rapidfuzz import fuzz

from pipeline.language.lexicon import Lexicon
from pipeline.model.boxes import centre, overlap
from pipeline.ocr.scan.layout.face import Face
from pipeline.ocr.scan.layout.roles import FOOT, SMALL_PRINT, WORD_AND_NUMBER, follows
from pipeline.ocr.scan.layout.zones import Zone, zones_of
from pipeline.ocr.scan.lines.phrase import FIGURE, Phrase
from pipeline.text.normalise import slug

_CREDIT = re.compile(
    r"[©™®]|^illus(?:t\w*)?\b|^art(?:ist|iste)? ?:|\(c\) ?\d{4}|\b(?:19|20)\d\d\b.*\b(?:Inc|Ltd|LLC|GmbH|Games)\b",
    re.IGNORECASE,
)
# A copyright whose sign was lost. 2000 may be a price.
_YEAR_AND_NAME = re.compile(r"\W*(?:19[89]\d|20(?!00)[0-3]\d) [A-Z]")
_COLLECTORS_NUMBER = re.compile(r"\d{3}/\d{3}")
# A round symbol beside a cost reads as a copyright sign. A year has four digits.
_SYMBOL_AND_NUMBER = re.compile(r"[©®] ?\d{1,3}|\d{1,3} ?[©®]")
# As shares of a card: how wide its sides are, and how high a copyright may stand, above a number or a logo.
_SIDE, _CREDIT_FROM = 0.09, 0.77
# As multiples: of the rules, a collector's number; and of a copyright, what stands with it.
_COLLECTORS_SIZE, _LIKE_A_CREDIT = 0.9, 1.2
# The least that a value measures, as a multiple of the rules and of the card's copyright.
_SMALLEST_VALUE, _ABOVE_A_CREDIT = 0.62, 1.4
# Out of 100: how alike two readings of a few tiny letters are, at worst and when both are legible.
_SAME_NOTICE, _SAME_WORDS = 50, 85
_FEWEST_NOTICES = 3


def find_credits(faces: list[Face], sizes: dict[Face, float], lexicon: Lexicon) -> None:
    """Sets each card's credits. One that is too small to read is known by those of the other cards."""
    for face in faces:
        _find_on(face, sizes[face])
    tiny = (
        (face, phrase.box, phrase)
        for face in faces
        for phrase in face.scan.phrases
        if phrase.size < SMALL_PRINT * sizes[face] and re.search(r"[^\W\d]{2}", phrase.text)
    )
    for zone in filter(_is_a_notice, zones_of(tiny)):
        for face, phrase in zone.members:
            is_real = any(map(lexicon.is_word, re.findall(r"[^\W\d]{4,}", phrase.text)))
            is_a_value = WORD_AND_NUMBER.fullmatch(phrase.text)
            if not (is_real or is_a_value or phrase.is_typed) and any(phrase is each for each in face.rest):
                face.credits.append(phrase)
        _find_oversized(zone, faces)


def _find_oversized(zone: Zone[Phrase], faces: list[Face]) -> None:
    """Sets aside the same notice on a card where the art made its type measure more, or hid its sign."""
    notices = [phrase.text for face, phrase in zone.members if any(phrase is each for each in face.credits)]
    for face in faces:
        there = (phrase for phrase in face.rest if overlap(phrase.box, face.pixels(zone.box)))
        face.credits += [p for p in there if any(fuzz.ratio(p.text, text) > _SAME_WORDS for text in notices)]


def _is_a_notice(zone: Zone[Phrase]) -> bool:
    """Whether several cards have a copyright there, or most say much the same."""
    marked = sum(_CREDIT.search(phrase.text) is not None for _, phrase in zone.members)
    names = [slug(phrase.text) for _, phrase in zone.members]
    alike = sum(fuzz.ratio(one, other) > _SAME_NOTICE for one, other in pairwise(names))
    return marked >= _FEWEST_NOTICES or alike >= max(_FEWEST_NOTICES, len(names) / 2)


def _find_on(face: Face, size: float) -> None:
    """Sets aside tiny type along the foot or a side, and whatever stands beside a copyright."""
    copyright_size = min((phrase.size for phrase in face.rest if _CREDIT.search(phrase.text)), default=None)
    for phrase in face.rest:
        left, top, right, _ = face.shares(phrase.box)
        is_a_cost = _SYMBOL_AND_NUMBER.fullmatch(phrase.text) and phrase.size > SMALL_PRINT * size
        if is_a_cost or _is_a_small_value(phrase, size, copyright_size):
            continue
        is_at_the_rim = top > FOOT or right < _SIDE or left > 1 - _SIDE
        is_marked = _CREDIT.search(phrase.text) and (
            top > _CREDIT_FROM or phrase.size < SMALL_PRINT * size or is_at_the_rim
        )
        is_marked = is_marked or (
            top > FOOT and phrase.size < _COLLECTORS_SIZE * size and _COLLECTORS_NUMBER.search(phrase.text)
        )
        is_marked = is_marked or re.match(r"© ?(?:19|20)\d\d\b", phrase.text)
        is_marked = is_marked or (top > FOOT and _YEAR_AND_NAME.match(phrase.text))
        if is_marked or (is_at_the_rim and phrase.size < SMALL_PRINT * size and not _carries_on(face, phrase)):
            face.credits.append(phrase)
    marked = [phrase for phrase in face.credits if _CREDIT.search(phrase.text)]
    for phrase in face.rest:
        beside = (
            other
            for other in marked
            if phrase.size < _LIKE_A_CREDIT * other.size and centre(phrase.box)[1] > other.box[1]
        )
        if not FIGURE.fullmatch(phrase.text) and any(other.box[1] > FOOT * face.scan.size[1] for other in beside):
            face.credits.append(phrase)


def _is_a_small_value(phrase: Phrase, size: float, copyright_size: float | None) -> bool:
    """Whether it is a word with a number, such as "Niv. 2", in type that is small but well above the small print."""
    is_larger = phrase.size > max(_SMALLEST_VALUE * size, _ABOVE_A_CREDIT * (copyright_size or 0))
    return is_larger and WORD_AND_NUMBER.fullmatch(phrase.text) is not None and all(w.is_sure for w in phrase.words)


def _carries_on(face: Face, phrase: Phrase) -> bool:
    """Whether a phrase continues the rules. A last line with no tall letter measures small, but is no small print."""
    return phrase.text[0].islower() and any(other.size > phrase.size and follows(other, phrase) for other in face.rest)
