"""Where an entry's words still have to be changed, and what is nearest when they are nowhere."""

import re

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from pipeline.model.doubt import Doubt
from pipeline.text.markup import plain
from pipeline.text.search import Span, occurrences

# Words count as mistyped with up to one slip in this many characters.
_CHARACTERS_PER_SLIP = 8


def places_of(doubt: Doubt, text: str) -> list[Span]:
    """Where a doubt's words stand. The role of a missing field is no word of the card, even if the rules use it."""
    return [] if doubt.is_a_missing_field else occurrences(doubt.text, text)


def pending(find: str, replace: str, text: str) -> list[Span]:
    """Where `find` stands, but not as a part of a `replace` that is there already."""
    done = occurrences(replace, text)
    return [(a, b) for a, b in occurrences(find, text) if not any(c <= a and b <= d for c, d in done)]


def as_corrected(find: str, as_read: str, corrected: str) -> list[str]:
    """What the corrector made of each place where `find` was read."""
    as_read = re.sub(r"(?<=\w)-\n(?=[a-zà-ÿ])", "", as_read)
    found = []
    for start, end in occurrences(find, as_read):
        left, right = len(corrected), 0
        for op in Levenshtein.opcodes(as_read, corrected):
            if op.tag == "equal" and op.src_start < end and start < op.src_end:
                left = min(left, op.dest_start + max(0, start - op.src_start))
                right = max(right, op.dest_end - max(0, op.src_end - end))
            elif op.tag != "equal" and start <= op.src_start and op.src_end <= end:
                left, right = min(left, op.dest_start), max(right, op.dest_end)
        found.append(corrected[slice(*_whole_words(corrected, left, right))])
    return [words for words in found if words.strip()]


def nearest(find: str, texts: list[str]) -> str:
    text = " ".join(" ".join(map(plain, texts)).split())
    match = fuzz.partial_ratio_alignment(find, text)
    return text[slice(*_whole_words(text, match.dest_start, match.dest_end))].strip() if match else ""


def is_mistyped(find: str, replace: str, texts: list[str]) -> bool:
    """Whether the text holds words nearly like `find`, and nearer to it than `replace` is."""
    close = nearest(find, texts).replace("’", "'")
    slips = Levenshtein.distance(find.replace("’", "'"), close)
    has_same_numbers = re.findall(r"[\d+-]+", find) == re.findall(r"[\d+-]+", close)
    is_near = slips <= max(1, len(find) // _CHARACTERS_PER_SLIP) and has_same_numbers
    return is_near and slips < Levenshtein.distance(find, replace) and not occurrences(close, replace)


def _whole_words(text: str, start: int, end: int) -> Span:
    while start > 0 and text[start - 1 : start + 1].isalnum():
        start -= 1
    while 0 < end < len(text) and text[end - 1 : end + 1].isalnum():
        end += 1
    return start, end
