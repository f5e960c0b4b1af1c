"""A text under correction. Every edit goes through here, so none escapes the log."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pipeline.markup import ICON
from pipeline.model.doubt import Change, Doubt
from pipeline.model.reading import Word

# Addresses, markup and code are not language.
_PROTECTED = re.compile(
    rf"""(?:https?://|www\.)\S*[^\s.,;:!?)»”"*] | (?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.]+ | {ICON} | \[[\w:=/-]+\]
    | </?[a-zA-Z][^<>\n]{{0,200}}> | &\#?\w+; | \{{[^{{}}\n]{{0,80}}\}} | `[^`\n]+` | (?<!\S)\.{{0,2}}/\w\S*/\S+
    | (?<![\w-])[\w-]+\.(?:com|org|net|fr|be|ch|ca|io|pdf|txt|csv|png|jpg|html)\b(?:/\S*)?""",
    re.VERBOSE,
)
_DIGITS_AND_SIGNS = re.compile(r"\d|\+|[-−–](?=\s?\d)")


class Edit(NamedTuple):
    start: int
    end: int
    text: str
    reason: str


@dataclass
class _Span:
    start: int
    end: int
    about: Doubt | Word


class Draft:
    def __init__(self, text: str, words: Sequence[Word] = (), is_title: bool = False) -> None:
        self.text = text
        self.is_title = is_title
        self.changes: list[Change] = []
        self._doubts: list[_Span] = []
        self._words: list[_Span] = []
        position = 0
        for word in words:
            if (start := text.find(word.text, position)) >= 0:
                position = start + len(word.text)
                self._words.append(_Span(start, position, word))

    def masked(self) -> str:
        """The text with what must not be touched blotted out, offsets unchanged."""
        return _PROTECTED.sub(lambda match: "\ufffc" * len(match[0]), self.text)

    def substitute(self, pattern: str, new: str | Callable[[re.Match[str]], str], reason: str) -> None:
        matches = re.finditer(pattern, self.masked())
        self.apply(Edit(*m.span(), m.expand(new) if isinstance(new, str) else new(m), reason) for m in matches)

    def apply(self, edits: Iterable[Edit]) -> None:
        """Edits must be in order and must not overlap."""
        shift = 0
        for start, end, after, reason in list(edits):
            start, end = start + shift, end + shift
            before = self.text[start:end]
            if before == after or "\ufffc" in after:
                continue
            following = self.text[end : end + 2]
            self.text = self.text[:start] + after + self.text[end:]
            self.changes.append(Change(start, before, after, reason))
            growth = len(after) - len(before)
            shift += growth
            for span in (*self._doubts, *self._words):
                span.start = span.start + growth if span.start >= end else min(span.start, start)
                span.end = max(span.end + growth, start + len(after)) if span.end > start else span.end
            if _DIGITS_AND_SIGNS.findall(before + following) != _DIGITS_AND_SIGNS.findall(after + following):
                self.doubt(start, start + len(after), "number-changed", [before.strip()])

    def doubt(self, start: int, end: int, reason: str, suggestions: Sequence[str] = ()) -> None:
        """One doubt to a word, but a doubt about a number is never hidden by another."""
        is_number = reason.startswith("number")
        if is_number or not any(span.start < end and start < span.end for span in self._doubts):
            self._doubts.append(_Span(start, end, Doubt("", reason, list(suggestions))))

    def word_at(self, start: int, end: int) -> Word | None:
        """The least certain word that was read from the page at this place."""
        words = (word for left, right, word in self.read_words() if left < end and start < right)
        return min(words, key=lambda word: word.confidence or 0, default=None)

    def read_words(self) -> list[tuple[int, int, Word]]:
        return [(span.start, span.end, span.about) for span in self._words if isinstance(span.about, Word)]

    def doubts(self) -> list[Doubt]:
        found: list[Doubt] = []
        for span in sorted(self._doubts, key=lambda span: span.start):
            assert isinstance(span.about, Doubt)
            doubt = Doubt(self._words_around(span), span.about.reason, span.about.suggestions)
            if doubt not in found:
                found.append(doubt)
        return found

    def _words_around(self, span: _Span) -> str:
        """A doubt on a bare sign, or on something removed, takes in the word beside it."""
        start, end = span.start, span.end
        if not re.search(r"\w", self.text[start:end]):
            if before := re.search(r"\w+\W*$", self.text[max(0, start - 60) : start]):
                start -= len(before[0])
            elif after := re.match(r"\W*\w+", self.text[end:]):
                end += len(after[0])
        return re.sub(r"\s*\n\s*", " ", self.text[start:end].strip())
