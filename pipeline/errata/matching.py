"""Finds typed words in a text, whatever its apostrophes, quotes, spaces and markup."""

import re

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from pipeline.markup import plain

Span = tuple[int, int]
_QUOTE = r"\s*[\"«»“”]\s*"
_ALIKE = {
    **dict.fromkeys("'’‘", "['’‘]"),
    **dict.fromkeys('"«»“”', _QUOTE),
    **dict.fromkeys(["…", "..."], r"(?:…|\.\.\.)"),
    **dict.fromkeys(["œ", "oe"], "(?:œ|oe)"),
    **dict.fromkeys("-‐‑−", "[-‐‑−]"),
}


def occurrences(words: str, text: str) -> list[Span]:
    """Whole words and whole numbers only: "2 cases" is not in "12 cases", nor "1" in "-1" or "1,5"."""
    parts = re.findall(r"\.\.\.|oe|\s+|.", re.sub(r"\s+(?=[:;!?»])|(?<=«)\s+", "", words.strip()))
    if not parts:
        return []
    pieces = (
        r"\s+" if part.isspace() else r"\s*" * (part in ":;!?") + _ALIKE.get(part, re.escape(part)) for part in parts
    )
    before = r"(?<!\w)" * parts[0].isalnum() + r"(?<!\d[.,])(?<![+−])(?<!(?<!\d)-)" * parts[0].isdigit()
    after = r"(?!\w)" * parts[-1].isalnum() + r"(?![.,]\d|\+(?!\w))" * parts[-1].isdigit()
    pattern = before + r"[*\\]*".join(pieces) + after
    return [_trimmed(match) for match in re.finditer(pattern, text)]


def _trimmed(match: re.Match[str]) -> Span:
    return match.end() - len(match[0].lstrip()), match.start() + len(match[0].rstrip())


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
    is_near = slips <= max(1, len(find) // 8) and re.findall(r"[\d+-]+", find) == re.findall(r"[\d+-]+", close)
    return is_near and slips < Levenshtein.distance(find, replace) and not occurrences(close, replace)


def _whole_words(text: str, start: int, end: int) -> Span:
    while start > 0 and text[start - 1 : start + 1].isalnum():
        start -= 1
    while 0 < end < len(text) and text[end - 1 : end + 1].isalnum():
        end += 1
    return start, end
