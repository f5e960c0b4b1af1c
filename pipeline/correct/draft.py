"""A text under correction. Every edit goes through here, so none escapes the log."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from pipeline.model.doubt import Change, Doubt, Reason
from pipeline.model.reading import Word
from pipeline.text.markup import ICON, READ_WORD
from pipeline.text.search import Span, occurrences
from pipeline.text.tokens import Token, tokenize

# Addresses, markup and code are not language. Nor is a very long run, which would also make patterns slow.
_PROTECTED = re.compile(
    rf"""(?<!\S)\S{{200,}} | (?<=\])\((?:[^()\n]|\([^()\n]{{0,200}}\)){{0,500}}\) | (?<=\])\[[^\]\n]{{0,200}}\]
    | ^\[\^[^\]\s]+\]: | \[[\^!][^\]\s]+\] | (?<![\w:])(?::(?:[a-z][a-z\d_+-]*|[+-]1|100):)+(?!\w) | <!--.{{0,500}}?-->
    | (?:https?://|www\.)\S*[^\s.,;:!?)»”"*] | (?<![\w.+-])[\w.+-]+@[\w-]+\.[\w.]+ | {ICON} | \[[\w:=/-]+\]
    | </?[a-zA-Z][^<>\n]{{0,200}}> | &\#?\w+; | \{{[^{{}}\n]{{0,80}}\}} | ``.{{1,500}}?`` | `[^`\n]+`
    | (?<!\S)\.{{0,2}}/\w\S*/\S+ | \b[^\W_]+(?:_[^\W_]+)+\b
    | (?<![\w-])[\w-]+\.(?:com|org|net|fr|be|ch|ca|io|pdf|txt|csv|png|jpg|html|md)\b(?:/\S*)?""",
    re.VERBOSE | re.MULTILINE,
)
_DIGITS_AND_SIGNS = re.compile(r"\d|\+|[-−–](?=\s?\d)")

# Further on, counting a word's earlier places would cost more than it tells.
_LONGEST_PARAGRAPH = 5000
# In characters: how far a doubt looks for the word beside it, and for the ends of its number.
_WORD_REACH, _NUMBER_REACH = 60, 12


class Edit(NamedTuple):
    start: int
    end: int
    text: str
    reason: str


@dataclass
class _Span:
    start: int
    end: int
    about: Doubt | Word | None


class Draft:
    def __init__(
        self,
        text: str,
        words: Sequence[Word] = (),
        is_title: bool = False,
        link_labels: frozenset[str] = frozenset(),
        is_traced: bool = False,
    ) -> None:
        self.text = text
        self.is_title = is_title
        self.changes: list[Change] = []
        # Finds what is in another language, which is left alone.
        self._borrowed: Callable[[str], Iterable[Span]] = lambda text: ()
        # Whether only the words that were read from a page may change: the others are from a text layer.
        self.spares_typed = False
        self._link_labels = link_labels
        self._doubts: list[_Span] = []
        self._words: list[_Span] = []
        # Worked out from the text when first needed, and forgotten when it changes.
        self._masked: str | None = None
        self._tokens: list[Token] | None = None
        self.odds: dict[tuple[str, int], float] = {}
        self._doubted: set[int] = set()
        # Each word of the text as it was read.
        self._places = [_Span(*match.span(), None) for match in READ_WORD.finditer(text)] if is_traced else []
        position = 0
        for word in words:
            if (start := text.find(word.text, position)) >= 0:
                position = start + len(word.text)
                self._words.append(_Span(start, position, word))

    def leave_alone(self, borrowed: Callable[[str], Iterable[Span]]) -> None:
        self._borrowed, self._masked, self._tokens = borrowed, None, None

    def masked(self) -> str:
        """The text with what must not be touched blotted out, offsets unchanged."""
        if self._masked is None:
            text = _PROTECTED.sub(_blot, self.text)
            if labels := self._link_labels:
                text = re.sub(r"\[([^\[\]]+)\]", lambda m: _blot(m) if m[1].lower() in labels else m[0], text)
            for start, end in list(self._borrowed(text)):
                text = text[:start] + "\ufffc" * (end - start) + text[end:]
            self._masked = text
        return self._masked

    def tokens(self) -> list[Token]:
        if self._tokens is None:
            self._tokens = tokenize(self.masked())
        return self._tokens

    def substitute(self, pattern: str, new: str | Callable[[re.Match[str]], str], reason: str) -> None:
        if matches := list(re.finditer(pattern, self.masked())):
            self.apply(Edit(*m.span(), m.expand(new) if isinstance(new, str) else new(m), reason) for m in matches)

    def apply(self, edits: Iterable[Edit]) -> None:
        """Edits must be in order and must not overlap. They are made in one pass, however long the text."""
        old = self.text
        made = [edit for edit in edits if edit.text != old[edit.start : edit.end] and "\ufffc" not in edit.text]
        if self.spares_typed:
            made = [edit for edit in made if self.word_at(edit.start - 1, edit.end + 1)]
        if not made:
            return
        shifts = [0, *accumulate(len(edit.text) - (edit.end - edit.start) for edit in made)]
        self._move_spans(made, shifts)
        pieces, done = [], 0
        for (start, end, after, reason), shift in zip(made, shifts, strict=False):
            before, following = old[start:end], old[end : end + 2]
            pieces += [old[done:start], after]
            done = end
            self.changes.append(Change(start + shift, before, after, reason))
            if _DIGITS_AND_SIGNS.findall(before + following) != _DIGITS_AND_SIGNS.findall(after + following):
                self.doubt(start + shift, start + shift + len(after), Reason.NUMBER_CHANGED, [before.strip()])
        self.text, self._masked, self._tokens, self.odds = "".join(pieces) + old[done:], None, None, {}

    def _move_spans(self, edits: list[Edit], shifts: list[int]) -> None:
        """A span that an edit cuts into grows to hold all of it."""
        starts, ends = [edit.start for edit in edits], [edit.end for edit in edits]
        for span in (*self._doubts, *self._words, *self._places):
            passed, begun = bisect_right(ends, span.start), bisect_left(starts, span.end)
            start = min(span.start, starts[passed]) if passed < len(edits) else span.start
            end = max(span.end, ends[begun - 1]) if begun else span.end
            span.start = start + shifts[passed]
            span.end = max(span.start, end + shifts[begun])
        self._doubted = {at for span in self._doubts for at in range(span.start, span.end)}

    def doubt(self, start: int, end: int, reason: Reason, suggestions: Sequence[str] = ()) -> None:
        """One doubt to a word, but a doubt about a number is never hidden by another."""
        if reason.blocks_printing or self._doubted.isdisjoint(range(start, end)):
            self._doubts.append(_Span(start, end, Doubt("", reason, list(suggestions))))
            self._doubted.update(range(start, end))

    def word_at(self, start: int, end: int) -> Word | None:
        """The least certain word that was read from the page at this place."""
        words = (word for left, right, word in self.read_words() if left < end and start < right)
        return min(words, key=lambda word: word.confidence or 0, default=None)

    def read_words(self) -> list[tuple[int, int, Word]]:
        return [(span.start, span.end, span.about) for span in self._words if isinstance(span.about, Word)]

    def places(self) -> list[tuple[int, int]]:
        return [(span.start, span.end) for span in self._places]

    def doubts(self) -> list[Doubt]:
        found: dict[tuple[object, ...], Doubt] = {}
        for span in sorted(self._doubts, key=lambda span: span.start):
            assert isinstance(span.about, Doubt)
            start, end = self._widened(span)
            before, after = self.text[start : span.start], self.text[span.end : end]
            text, *suggestions = (
                re.sub(r"\s*\n\s*", " ", before + words + after).strip()
                for words in (self.text[span.start : span.end], *span.about.suggestions)
            )
            start += len(self.text[start:end]) - len(self.text[start:end].lstrip())
            doubt = Doubt(text, span.about.reason, suggestions, span=(start, start + len(text)))
            # An unknown word is one doubt however often it comes; any other is about one place.
            if doubt.reason != Reason.UNKNOWN_WORD and span.start < _LONGEST_PARAGRAPH:
                doubt.repeat = len(occurrences(doubt.text, self.text[:start]))
            found.setdefault((doubt.text, doubt.reason, doubt.repeat, *doubt.suggestions), doubt)
        return list(found.values())

    def _widened(self, span: _Span) -> tuple[int, int]:
        """A doubt on a bare sign or on something removed takes in the word beside it; on a digit, its number."""
        start, end = span.start, span.end
        if not re.search(r"\w", self.text[start:end]):
            if before := re.search(r"(?:\[\[[^\]]+|\w+)\W*$", self.text[max(0, start - _WORD_REACH) : start]):
                start -= len(before[0])
            elif after := re.match(r"\W*?(?:\[\[[^\]]+\]\]|\w+)", self.text[end : end + _WORD_REACH]):
                end += len(after[0])
        if self.text[start:end].strip().isdigit():
            start -= len(re.findall(r"[\w+−-]*$", self.text[max(0, start - _NUMBER_REACH) : start])[0])
            end += len(re.findall(r"^[\w+]*", self.text[end : end + _NUMBER_REACH])[0])
        return start, end


def _blot(match: re.Match[str]) -> str:
    return "\ufffc" * len(match[0])
