"""Finds typed words in a text, whatever its apostrophes, quotes, spaces and markup."""

import re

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
        r"\s+" if part.isspace() else (r"\s*" if part in ":;!?" else "") + _ALIKE.get(part, re.escape(part))
        for part in parts
    )
    before = (r"(?<!\w)" if parts[0].isalnum() else "") + (
        r"(?<!\d[.,])(?<![+−])(?<!(?<!\d)-)" if parts[0].isdigit() else ""
    )
    after = (r"(?!\w)" if parts[-1].isalnum() else "") + (r"(?![.,]\d|\+(?!\w))" if parts[-1].isdigit() else "")
    pattern = before + r"[*\\]*".join(pieces) + after
    return [_trimmed(match) for match in re.finditer(pattern, text)]


def _trimmed(match: re.Match[str]) -> Span:
    return match.end() - len(match[0].lstrip()), match.start() + len(match[0].rstrip())
