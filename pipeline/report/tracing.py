"""Follows each printed word back to what was read: its place on the page, and why it changed."""

import re
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher

from pipeline.model.doubt import Doubt
from pipeline.model.reading import Box, Paragraph, Region
from pipeline.text.normalise import fold
from pipeline.text.search import occurrences

_WORD = re.compile(r"[^ \n]+")
BY_HAND = "by-hand"


@dataclass
class Trace:
    """A word, or a few that changed together. `start` and `end` are in the text that holds it."""

    text: str
    start: int
    end: int
    before: str = ""
    reason: str = ""
    page: int = 1
    boxes: list[Box] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    # The line breaks before it.
    breaks: int = 0


def traced(texts: list[str], regions: list[Region]) -> list[list[Trace]]:
    """The words of each text. What the corrector did not write, a person did."""
    known = [trace for region in regions for p in region.paragraphs for trace in _corrected(p, region.origin.page)]
    printed = [[Trace(m[0], *m.span(), reason=BY_HAND) for m in _WORD.finditer(text)] for text in texts]
    places = [(words, index) for words in printed for index in range(len(words))]
    keys = [trace.text.strip("*") for trace in known], [words[index].text.strip("*") for words, index in places]
    for block in SequenceMatcher(None, *keys, autojunk=len(known) > 3000).get_matching_blocks():
        for origin, (words, index) in zip(known[block.a :][: block.size], places[block.b :], strict=False):
            words[index] = replace(origin, text=words[index].text, start=words[index].start, end=words[index].end)
    for text, words in zip(texts, printed, strict=True):
        for index, word in enumerate(words):
            word.breaks = text.count("\n", words[index - 1].end if index else 0, word.start)
            word.reason = word.reason if any(map(str.isalnum, word.text)) else ""
    return [_grouped(words, text) for words, text in zip(printed, texts, strict=True)]


def _grouped(words: list[Trace], text: str) -> list[Trace]:
    """Words that one change made, as in "dela" → "de la", are undone together."""
    groups: list[Trace] = []
    for word in words:
        if groups and word.before and word.boxes is groups[-1].boxes and not word.breaks:
            first = groups[-1]
            groups[-1] = replace(
                first, text=text[first.start : word.end], end=word.end, doubts=first.doubts + word.doubts
            )
        else:
            groups.append(word)
    return groups


def _as_read(paragraph: Paragraph) -> list[tuple[str, list[Box]]]:
    """Words and their boxes. One that was broken over two lines is one word."""
    read: list[tuple[str, list[Box]]] = []
    for line in paragraph.lines:
        words = _WORD.findall(line.text)
        # A list's dash has no box.
        boxes: list[list[Box]] = [[] for _ in words]
        boxes += [[word.box] if word.box else [] for word in line.words]
        own = list(zip(words, boxes[len(line.words) :], strict=True))
        if own and read and re.search(r"\w-$", read[-1][0]):
            (start, first), (end, second) = read.pop(), own[0]
            own[0] = (start if fold(start + end) in fold(paragraph.text) else start[:-1]) + end, first + second
        read += own
    return read


def _corrected(paragraph: Paragraph, page: int) -> list[Trace]:
    read = _as_read(paragraph)
    traces = [Trace(match[0], *match.span(), page=page) for match in _WORD.finditer(paragraph.text)]
    matcher = SequenceMatcher(
        None, [word for word, _ in read], [trace.text for trace in traces], autojunk=len(read) > 3000
    )
    for _, i, end, j, other_end in matcher.get_opcodes():
        olds, news = read[i:end], traces[j:other_end]
        pairs = (
            [([old], [new]) for old, new in zip(olds, news, strict=True)] if len(olds) == len(news) else [(olds, news)]
        )
        for old, new in pairs:
            before, after = " ".join(word for word, _ in old), " ".join(trace.text for trace in new)
            found = [box for _, boxes in old for box in boxes]
            for trace in new:
                trace.boxes = found
                if before.replace("*", "") != after.replace("*", ""):
                    trace.before, trace.reason = before, _reason(paragraph, before, after)
    for doubt in paragraph.doubts:
        for start, end in occurrences(doubt.text, paragraph.text)[doubt.repeat :][:1]:
            for trace in traces:
                trace.doubts += [doubt] * (trace.start < end and start < trace.end)
    return traces


def _reason(paragraph: Paragraph, before: str, after: str) -> str:
    changes = (c for c in paragraph.changes if c.reason != "typography" and c.after.strip().replace("'", "’") in after)
    fitting = [c for c in changes if " ".join(c.before.split()) in before and c.before.strip() not in after]
    if fitting:
        return fitting[-1].reason
    return (
        "typography"
        if re.findall(r"\w+", before.replace("oe", "œ")) == re.findall(r"\w+", after.replace("oe", "œ"))
        else "spelling"
    )
