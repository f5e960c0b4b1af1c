"""Makes one reading of two. What neither the dictionary nor the readers' own confidence settles keeps both."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import combinations, pairwise, product

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from pipeline.language.lexicon import Lexicon
from pipeline.model.reading import ALONE, Word
from pipeline.ocr.scan.lines.engines import Sign, Transcript
from pipeline.ocr.scan.lines.marks import stands_free
from pipeline.ocr.scan.lines.strip import Mark, Strip
from pipeline.ocr.scan.lines.weigh import Stretch, chosen, fold_each, gist, is_real, numbers_in
from pipeline.text.tokens import cased_like

_HALF_SEEN = 0.01
# The frequency from which a short word is no mere syllable.
_COMMON = 1e-5
# A word that has lost its spaces is tried at so many places, parted at so many, and is long from so many letters.
_LIKELIEST_SPACES, _MOST_SPACES, _LONG_WORD = 4, 3, 8
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# A word is the document's own from this many sightings.
_FAMILIAR = 3
_TITLE_WORDS = 4
_LONG_DASHES = 0.3
# In heights of a capital.
_OFF_THE_LINE, _FAR, _TALL = 0.28, 0.8, 1.15
_TWIN_CASES = re.compile(r"[A-Z][cosuvwxz]+[A-Z]{3,}\W*")
_PLAIN = str.maketrans("’‘`“”−–", "'''\"\"--")
# In heights of a capital: the least and the most that a raised digit measures.
_SUPERSCRIPT_FROM, _SUPERSCRIPT_TO = 0.35, 0.85


def plain(text: str) -> str:
    return re.sub("'+", "'", text.translate(_PLAIN))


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
        stretch = Stretch(ours, other[other_start:other_end], sureness, limits, spare > 0)
        text, confidence, rival = chosen(stretch, transcript, lexicon)
        as_read = stretch.ours
        # The same numbers, which one reader has only spaced otherwise.
        differs = rival is not None and numbers_in(stretch.theirs) != numbers_in(as_read)
        if differs and numbers_in(one) == numbers_in(other):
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


def with_superscripts(signs: list[Sign], strip: Strip) -> list[Sign]:
    """Raises each small digit that stands above the baseline. It calls a note or a power: 3¹ is not 31."""
    marks = [mark for mark in strip.marks if mark.height > _SUPERSCRIPT_FROM * strip.size] if strip.is_clear else []

    def is_raised(sign: Sign) -> bool:
        mark = min(marks, key=lambda mark: abs(mark.x - sign.x))
        return mark.box[3] < strip.baseline - _OFF_THE_LINE * strip.size and mark.height < _SUPERSCRIPT_TO * strip.size

    return [
        s._replace(text=s.text.translate(_RAISED)) if s.text.isdecimal() and len(marks) > 2 and is_raised(s) else s
        for s in signs
    ]


def _parted(signs: list[Sign], transcript: Transcript, lexicon: Lexicon) -> str | None:
    """Parts real words at the spaces that the reader half saw, since display type is set tight."""
    spaces = transcript.chances[:, transcript.alphabet.index(" ")]
    chances = [spaces[(one.x < transcript.xs) & (transcript.xs < other.x)].sum() for one, other in pairwise(signs)]
    likely = sorted(range(len(chances)), key=lambda at: -chances[at])[:_LIKELIEST_SPACES]
    for cuts in (cuts for count in range(1, _MOST_SPACES + 1) for cuts in combinations(likely, count)):
        text = "".join(sign.text + (" " if at in cuts else "") for at, sign in enumerate(signs))
        parts = text.lower().split()
        # A name may be made of two words, but has no "of" or "the" in it.
        is_a_phrase = len(signs) > _LONG_WORD and not lexicon.language.function_words.isdisjoint(parts[1:-1])
        is_a_phrase = is_a_phrase and all(len(part) > 3 or lexicon.frequency(part) > _COMMON for part in parts)
        is_likely = is_a_phrase or (len(cuts) < _MOST_SPACES and all(chances[at] > _HALF_SEEN for at in cuts))
        if is_likely and is_real(text, lexicon) and all(map(lexicon.is_word, re.findall(r"[^\W\d]{2,}", text))):
            return text
    glued = re.fullmatch(r"([a-zà-ÿ]{2,}|[^\W\d]{2,}\.)((?:[A-Z]{3,}|II)\W*)", "".join(sign.text for sign in signs))
    return f"{glued[1]} {glued[2]}" if glued and (glued[1].endswith(".") or lexicon.is_word(glued[1])) else None


def _spread(text: str, signs: list[Sign], confidence: int, rival: str | None) -> list[Word]:
    """Shares the stretch out among the words that were chosen."""
    parts = list(re.finditer(r"^[.,:)](?=[^\W\d])|\S+[.,!?][\"»](?=[-—–][A-Z]|[a-zà-ÿ])|\S+", text))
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
    """Doubts the word nearest to each mark that no word accounts for."""
    extents = [(word.box[0], word.box[2], word) for word in words if word.box]
    are_spare = len(marks) > sum(len(word.text.strip(".,")) for word in words)
    places = [(mark, mark.x) for mark in marks if are_spare]
    # An icon that touches a word is one tall mark with it.
    for mark in (mark for mark in marks if mark.width > 2 * strip.size and mark.height > _TALL * strip.size):
        ends = mark.box[0] + strip.size / 2, mark.box[2] - strip.size / 2
        places += [(mark, x) for x in ends if extents and extents[0][1] < x < extents[-1][0]]
    for mark, x in places if extents else []:
        distance, word = min(
            ((max(left - x, x - right), word) for left, right, word in extents), key=lambda pair: pair[0]
        )
        if (
            distance > _FAR * strip.size
            and stands_free(strip, mark)
            and word.other is None
            and not re.search(r"[\d$]", word.text)
        ):
            word.confidence, word.other = ALONE, ""


def with_dice(words: list[Word], readings: list[list[Word]]) -> None:
    """Takes 106 for 1D6, with a doubt, if any reading has the die. Square faces draw a D like a 0."""
    dice = {die for own in readings for word in own for die in re.findall(r"\b\dD\d+", word.text)}
    for word, die in product(words, sorted(dice)):
        if (mended := re.sub(rf"\b{die.replace('D', '0')}\b", die, word.text)) != word.text:
            word.text, word.confidence, word.other = mended, ALONE, word.text


def with_lone_ones(words: list[Word], lexicon: Lexicon) -> None:
    """Takes a lone I or l for a 1 and an O for a 0, with a doubt, where the language has no such word.

    Many faces draw them alike.
    """
    for word in words if lexicon.language.dictionaries else []:
        lone = re.fullmatch(r'([(+-]?)(["«]?)([Iil|O])((?:[-–]\d)?[.,;)"»]*)', word.text)
        if (
            lone
            and len(words) > 1
            and (lone[1] or re.search(r"\d", lone[4]) or lone[3].lower() not in lexicon.language.one_letter_words)
        ):
            digit = "0" if lone[3] == "O" else "1"
            word.text, word.confidence, word.other = lone.expand(rf"\g<1>\g<2>{digit}\4"), ALONE, word.text
    for word, after in pairwise(words[1:]):
        if word.text in ("!", "]") and after.text.islower() and after.text[0].isalpha():
            word.text, word.confidence, word.other = "1", ALONE, word.text
    for word in (word for word in words if re.fullmatch(r"\W*Ill\W*", word.text) and word.other is None):
        # Three strokes are more often a numeral, or have lost their apostrophe.
        word.confidence, word.other = ALONE, word.text.replace("Ill", "III")
    is_a_title = 1 < len(words) <= _TITLE_WORDS and words[0].text[0].isupper() and words[-2].text.isalpha()
    if is_a_title and words[-1].text in ("Il", "ll"):
        # A title may end on a Roman numeral.
        words[-1].text, words[-1].confidence, words[-1].other = "II", ALONE, words[-1].text
    for before, word in pairwise(words) if lexicon.language.dictionaries else []:
        # No sentence starts after a word in lower case.
        if before.text.islower() and before.text.isalpha() and word.text in ("Il", "ll", "lI"):
            word.text, word.confidence, word.other = "11", ALONE, word.text
        elif before.text.islower() and before.text.isalpha() and re.fullmatch(r"L[.,;)]?", word.text):
            # A size or a name may be an L, so it stays.
            word.confidence, word.other = ALONE, word.text.replace("L", "1")


def _with_roman_numerals(words: list[Word]) -> None:
    """Reads I and Il as Roman numerals after a word that is numbered II elsewhere."""
    numbered = {one.text.lower() for one, other in pairwise(words) if re.fullmatch(r"(?:III?|IV)\W?", other.text)}
    for before, word in pairwise(words):
        if before.text.lower() in numbered and before.text.isalpha():
            if word.text[0] == "1" and re.fullmatch(r"Il?\W?", word.other or ""):
                word.text, word.other = word.other or "", None
            word.text = re.sub(r"^Il(?=\W?$)", "II", word.text)


def _with_capitals(words: list[Word], lexicon: Lexicon) -> None:
    """Mends capitals that are shaped as small letters: the I of an acronym among others, and small capitals."""
    for before, word in pairwise(word for word in words if word.confidence is not None):
        if re.fullmatch(r"\(?[A-Z]{2,3},", before.text) and re.fullmatch(r"[A-HJ-Z]l\W+", word.text):
            word.text = word.text.replace("l", "I")
    for word in (word for word in words if word.confidence is not None):
        mixed = re.fullmatch(r"\W*([A-Z](?=\w*[A-Z])(?=\w*[a-z])[^\W\d]{3,})\W*", word.text)
        is_a_word = mixed and lexicon.language.dictionaries and lexicon.is_word(mixed[1].lower())
        # An acronym may take a plural's s.
        if (is_a_word and not re.search(r"^\W*[A-Z]+s\W*$", word.text)) or _TWIN_CASES.fullmatch(word.text):
            word.text = word.text.upper()


def _with_one_dash(words: list[Word]) -> None:
    """Gives all the ranges the long dash if many have it. It is often read as a hyphen, and seldom the other way."""
    ranges = [word for word in words if word.confidence is not None and re.search(r"\d[-–]\d", word.text)]
    if sum("–" in word.text for word in ranges) >= max(2, len(ranges) * _LONG_DASHES):
        for word in ranges:
            word.text = re.sub(r"(?<=\d)-(?=\d)", "–", word.text)


def settle_by_vocabulary(words: list[Word], lexicon: Lexicon) -> None:
    """Settles the words that the readers could not, by what the document says elsewhere beyond doubt."""
    _with_capitals(words, lexicon)
    _with_roman_numerals(words)
    _with_one_dash(words)
    sure = Counter(part for word in words if word.other is None for part in gist(word.text) if len(part) > 3)
    for word in words:
        if word.is_sure or numbers_in(word.text + (word.other or "")):
            continue
        ours, theirs = (min((sure[part] for part in gist(text or "")), default=0) for text in (word.text, word.other))
        if word.other and min(ours, theirs) == 0 < max(ours, theirs):
            word.text, word.other, word.confidence = word.text if ours else word.other, None, ALONE
        elif len(parts := re.findall(r"\w+", word.text)) == 1 and len(parts[0]) > 4 and not is_real(parts[0], lexicon):
            near = process.extract(parts[0].lower(), list(sure), scorer=Levenshtein.distance, score_cutoff=1)
            if len(usual := [text for text, _, _ in near if sure[text] >= _FAMILIAR * max(1, ours)]) == 1:
                spelt = cased_like(parts[0], usual[0])
                word.text, word.other, word.confidence = word.text.replace(parts[0], spelt), None, ALONE
