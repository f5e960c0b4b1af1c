"""Cuts running text into prose and what must stay as it is: Markdown's code, definitions and table frames."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

_FENCE = re.compile(r"[ \t>]*(?:[-*+] +|\d+[.)] +)?(`{3,}(?=[^`]*$)|~{3,}|\$\$(?=\s*$))")
_DEFINITION = re.compile(r" {0,3}\[([^\]^\n][^\]\n]{0,200})\]:[ \t]*\S+(?:[ \t]+[\"'(].*)?\s*$")
_TABLE_RULE = re.compile(r"(?=[^|]*\|)[ \t>|:]*-[-\s|:]*$")
_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)]|\[\^[^\]]+\]:)\s")
_SIGN_OF_MARKDOWN = re.compile(r"(?m)^#{1,6} |^```|^~~~|\]\(|\]\[|^\[[^\]\n]{1,200}\]:|\*\*\w|`\w[^`\n]{0,80}`")
_SIGN_OF_CODE = re.compile(r"\w\((?!s\)|e\))|\w_\w|[={}$]| --?[a-z]")
_FRONT_MATTER = re.compile(r"---\n(?=[\w-]+:)(?:.*\n){1,100}?---\n")


class Part(NamedTuple):
    text: str
    is_prose: bool = True
    is_cell: bool = False


def link_labels(text: str) -> frozenset[str]:
    """A link that is only its label, in brackets, breaks if the label is respelt."""
    return frozenset(match[1].lower() for line in text.split("\n") if (match := _DEFINITION.match(line)))


def parts_of(text: str) -> Iterator[Part]:
    """Paragraphs, cells and what lies between them. Together they are the text."""
    if front_matter := _FRONT_MATTER.match(text):
        yield Part(front_matter[0], is_prose=False)
        text = text[front_matter.end() :]
    lines = re.findall(r".*\n|.+", text)
    kinds = _kinds_of(lines, is_markdown=_SIGN_OF_MARKDOWN.search(text) is not None)
    for kind, group in groupby(zip(kinds, lines, strict=True), key=lambda pair: pair[0]):
        block = "".join(line for _, line in group)
        if kind == "prose":
            yield from map(Part, re.split(r"(?<=[^-\n]\n\n)", block))
        elif kind == "row":
            for index, piece in enumerate(re.split(r"((?<! ) *(?:(?<!\\)\||\n) *)", block)):
                yield Part(piece, is_prose=index % 2 == 0, is_cell=index % 2 == 0)
        else:
            yield Part(block, is_prose=False)


def _kinds_of(lines: list[str], is_markdown: bool) -> list[str]:
    kinds = ["prose"] * len(lines)
    index, in_list = 0, False
    while index < len(lines):
        line = lines[index]
        after_blank = index == 0 or not lines[index - 1].strip() or lines[index - 1].startswith("#")
        end = index + 1
        if (fence := _FENCE.match(line)) and (is_markdown or fence[1] == "$$"):
            end = _end_of_fence(lines, index, fence[1], may_stay_open=fence[1][0] == "`")
            in_list &= line[0].isspace()
            kinds[index:end] = ["kept"] * (end - index)
        elif line.lstrip().startswith("<!--") and "-->" not in line:
            end = next((i + 1 for i in range(index, min(index + 200, len(lines))) if "-->" in lines[i]), end)
            kinds[index:end] = ["kept"] * (end - index)
        elif _DEFINITION.match(line):
            kinds[index] = "kept"
        elif index and "|" in lines[index - 1] and _TABLE_RULE.match(line):
            end = next((i for i in range(end, len(lines)) if "|" not in lines[i]), len(lines))
            kinds[index - 1 : end] = ["row", "kept", *["row"] * (end - index - 1)]
        elif after_blank and _is_indented(line):
            end = next((i for i in range(end, len(lines)) if not _is_indented(lines[i])), len(lines))
            # Plain text indents its paragraphs too, and so does a list.
            stands_apart = end == len(lines) or not lines[end].strip()
            if stands_apart and ((is_markdown and not in_list) or any(map(_SIGN_OF_CODE.search, lines[index:end]))):
                kinds[index:end] = ["kept"] * (end - index)
        elif line.strip() and (after_blank or not in_list):
            in_list = _LIST_ITEM.match(line) is not None
        index = end
    return kinds


def _end_of_fence(lines: list[str], start: int, mark: str, may_stay_open: bool) -> int:
    for index in range(start + 1, len(lines)):
        closing = lines[index].strip(" \t\n>")
        if closing.startswith(mark) and not closing.strip(mark[0]):
            return index + 1
    return len(lines) if may_stay_open else start + 1


def _is_indented(line: str) -> bool:
    return line.startswith(("    ", "\t")) and bool(line.strip())
