"""Carries a change of words over to another version of the same text."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Indel

_WORD = re.compile(r"\[\[[\w:+*/?-]+\]\]|[+−-]?\d+(?:[.,]\d+)?\w*\+?|\w+|\s+|.")
_MOST_CONTEXT = 5
_LONGEST_FIND = 120
_SHORTEST_FIND = 4
_MOST_STEPS = 3


class _Hunk(NamedTuple):
    """Words that stand for those from `start` to `end` of the text that was changed."""

    start: int
    end: int
    words: str
    is_ours: bool


def carried(old: str, new: str, other: str, overrule: bool) -> tuple[str, bool]:
    """`other`, changed as `old` was into `new`; and whether they clash, in which case `overrule` prefers `new`."""
    words = _WORD.findall(old)
    hunks = sorted([*_hunks(words, new, is_ours=True), *_hunks(words, other, is_ours=False)])
    groups: list[list[_Hunk]] = []
    for hunk in hunks:
        if groups and any(_touch(earlier, hunk, words) for earlier in groups[-1]):
            groups[-1].append(hunk)
        else:
            groups.append([hunk])
    kept, clashes = [], False
    for group in groups:
        ours, theirs = ([hunk for hunk in group if hunk.is_ours == side] for side in (True, False))
        clashes |= bool(ours and theirs) and _applied(words, ours) != _applied(words, theirs)
        # A passage that is struck out goes in all its versions.
        is_struck = len(ours) == 1 and not ours[0].words and all(_is_inside(hunk, ours[0]) for hunk in theirs)
        kept += ours if ours and (overrule or is_struck or not theirs) else theirs
    return _applied(words, kept).strip(), clashes


def partly(old: str, new: str, is_taken: Callable[[int, int, str], bool]) -> str:
    """`old`, with some of the changes that make it `new`. Each is known by its span in `old`, and its new words."""
    words = _WORD.findall(old)
    offsets = [0, *accumulate(map(len, words))]
    hunks = _hunks(words, new, is_ours=True)
    return _applied(words, [each for each in hunks if is_taken(offsets[each.start], offsets[each.end], each.words)])


def _hunks(words: list[str], text: str, is_ours: bool) -> list[_Hunk]:
    """Changed words with only a space between them are one change."""
    changed = _WORD.findall(text)
    hunks: list[_Hunk] = []
    for op in (op for op in Indel.opcodes(words, changed) if op.tag != "equal"):
        hunk = _Hunk(op.src_start, op.src_end, "".join(changed[op.dest_start : op.dest_end]), is_ours)
        if hunks and not (between := "".join(words[hunks[-1].end : hunk.start])).strip():
            last = hunks.pop()
            hunk = _Hunk(last.start, hunk.end, last.words + between + hunk.words, is_ours)
        hunks.append(hunk)
    return hunks


def _touch(one: _Hunk, other: _Hunk, words: list[str]) -> bool:
    """Added words go with a change beside them, even across a space."""
    adds = one.start == one.end or other.start == other.end
    return other.start <= one.end or (adds and "".join(words[one.end : other.start]) == " ")


def _is_inside(inner: _Hunk, outer: _Hunk) -> bool:
    return outer.start <= inner.start and inner.end <= outer.end and inner[:2] != outer[:2]


def _applied(words: list[str], hunks: list[_Hunk]) -> str:
    words = list(words)
    for hunk in reversed(hunks):
        words[hunk.start : hunk.end] = [hunk.words]
    return "".join(words)


def steps_between(old: str, new: str) -> list[str]:
    """A few small changes that are far apart, one at a time, so that the words between them still follow the source."""
    words = _WORD.findall(old)
    hunks = _hunks(words, new, is_ours=True)
    are_small = all(len("".join(words[hunk.start : hunk.end])) < _LONGEST_FIND / 2 for hunk in hunks)
    if not 1 < len(hunks) <= _MOST_STEPS or not are_small or any(rewordings(old, new)):
        return [new]
    return [*(_applied(words, hunks[:count]).strip() for count in range(1, len(hunks))), new]


def rewordings(old: str, new: str) -> Iterator[tuple[str, str]]:
    """What to find and what to put there: the words that differ, with ever more of those around them."""
    before, after = _WORD.findall(old), _WORD.findall(new)
    shortest = min(len(before), len(after))
    head = next((i for i in range(shortest) if before[i] != after[i]), shortest)
    tail = next((i for i in range(shortest - head) if before[-1 - i] != after[-1 - i]), shortest - head)
    for context in range(2 * _MOST_CONTEXT + 1):
        for left in range(context, -1, -1):
            start, kept = max(0, head - 2 * left), max(0, tail - 2 * (context - left))
            find, put = ("".join(words[start : len(words) - kept]).strip() for words in (before, after))
            # A bare "a" or "2" would match again in another edition, in the wrong place.
            if _SHORTEST_FIND <= len(find) <= _LONGEST_FIND and (put or not new) and find != put:
                yield find, put
