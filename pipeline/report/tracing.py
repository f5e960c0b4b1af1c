"""Follows each printed word back to what was read: its place on the page, and why it changed."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from itertools import groupby

from pipeline.model.reading import Box, Line, Paragraph, Region
from pipeline.text.markup import READ_WORD
from pipeline.text.normalise import fold

BY_HAND = "by-hand"
# In words: past this length, difflib's quicker matching is used, which starts from no frequent word.
_LONG_TEXT = 3000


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
    # The line breaks before it.
    breaks: int = 0


def traced(texts: list[str], regions: list[Region]) -> list[list[Trace]]:
    """The words of each text. What the corrector did not write, a person did."""
    known = [trace for region in regions for p in region.paragraphs for trace in _corrected(p, region.origin.page)]
    printed = [[Trace(m[0], *m.span(), reason=BY_HAND) for m in READ_WORD.finditer(text)] for text in texts]
    places = [(words, index) for words in printed for index in range(len(words))]
    keys = [trace.text.strip("*") for trace in known], [words[index].text.strip("*") for words, index in places]
    for block in SequenceMatcher(None, *keys, autojunk=len(known) > _LONG_TEXT).get_matching_blocks():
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
            groups[-1] = replace(first, text=text[first.start : word.end], end=word.end)
        else:
            groups.append(word)
    return groups


def _corrected(paragraph: Paragraph, page: int) -> list[Trace]:
    """The corrector has kept each word's span, so what a word was read as, and where, is looked up."""
    words = READ_WORD.findall(paragraph.as_read)
    boxes = [box for line in paragraph.lines for box in _boxes(line)]
    traces = [Trace(match[0], *match.span(), page=page) for match in READ_WORD.finditer(paragraph.text)]
    starts, ends = [start for start, _ in paragraph.spans], [end for _, end in paragraph.spans]
    sources = [range(bisect_right(ends, trace.start), bisect_left(starts, trace.end)) for trace in traces]
    for source, group in groupby(zip(sources, traces, strict=True), key=lambda pair: pair[0]):
        new = [trace for _, trace in group]
        before, after = " ".join(words[index] for index in source), " ".join(trace.text for trace in new)
        if fold(joined := re.sub(r"(?<=\w)- ", "-", before)) not in fold(after):
            joined = re.sub(r"(?<=\w)- ", "", before)
        found = [box for index in source for box in boxes[index]]
        for trace in new:
            trace.boxes = found
            if joined.replace("*", "") != after.replace("*", ""):
                trace.before, trace.reason = joined, _reason(paragraph, joined, after)
    return traces


def _boxes(line: Line) -> list[list[Box]]:
    """For each word of the line's text. A list's dash has none, and an icon may be joined to its stop."""
    spans = [match.span() for match in READ_WORD.finditer(line.text)]
    boxes: list[list[Box]] = [[] for _ in spans]
    position = 0
    for word in line.words:
        if word.box and (start := line.text.find(word.text, position)) >= 0:
            position = start + len(word.text)
            boxes[bisect_right(spans, (start, len(line.text))) - 1].append(word.box)
    return boxes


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
