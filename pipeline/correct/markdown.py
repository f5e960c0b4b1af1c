"""Cuts running text into prose and what must stay as it is: Markdown's code, definitions and table frames."""

import re
from collections.abc import Iterator
from itertools import cycle, groupby
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

_PARSER = MarkdownIt("commonmark", {"inline_definitions": True}).enable("table").disable(["inline", "text_join"])
_SIGN_OF_MARKDOWN = re.compile(r"(?m)^#{1,6} |^```|^~~~|\]\(|\]\[|^\[[^\]\n]{1,200}\]:|\*\*\w|`\w[^`\n]{0,80}`")
_SIGN_OF_CODE = re.compile(r"\w\((?!s\)|e\))|\w_\w|[={}$]| --?[a-z]")
_FRONT_MATTER = re.compile(r"---\n(?=[\w-]+:)(?:.*\n){1,100}?---\n")


class Part(NamedTuple):
    text: str
    is_prose: bool = True
    is_cell: bool = False


def link_labels(text: str) -> frozenset[str]:
    """A link that is only its label, in brackets, breaks if the label is respelt."""
    return frozenset(block.meta["label"].lower() for block in _blocks_of(text) if block.type == "definition")


def parts_of(text: str) -> Iterator[Part]:
    """Paragraphs, cells and what lies between them. Together they are the text."""
    if front_matter := _FRONT_MATTER.match(text):
        yield Part(front_matter[0], is_prose=False)
        text = text[front_matter.end() :]
    lines = re.findall(r".*\n|.+", text)
    kinds = _kinds_of(text, lines)
    for kind, group in groupby(zip(kinds, lines, strict=True), key=lambda pair: pair[0]):
        block = "".join(line for _, line in group)
        if kind == "prose":
            yield from map(Part, re.split(r"(?<=[^-\n]\n\n)", block))
        elif kind == "row":
            for index, piece in enumerate(re.split(r"((?<! ) *(?:(?<!\\)\||\n) *)", block)):
                yield Part(piece, is_prose=index % 2 == 0, is_cell=index % 2 == 0)
        else:
            yield Part(block, is_prose=False)


def _blocks_of(text: str) -> list[Token]:
    """Formulas between $$ are taken for code, and footnotes for prose."""
    fences = cycle(["~~~$$", "~~~"])
    text = re.sub(r"(?m)^([ \t]*)\$\$[ \t]*$", lambda match: match[1] + next(fences), text)
    return _PARSER.parse(text.replace("[^", "^^").replace("\r", " "))


def _kinds_of(text: str, lines: list[str]) -> list[str]:
    """For each line: "prose", "row" or "kept". Plain text has tildes and indents too, which make no code there."""
    kinds, is_markdown = ["prose"] * len(lines), _SIGN_OF_MARKDOWN.search(text) is not None
    for block in _blocks_of(text):
        start, end = block.map or (0, 0)
        own = lines[start:end]
        if block.type == "fence":
            is_closed = len(own) > 1 and own[-1].strip(" \t\n>").startswith((block.markup, "$$"))
            is_kept = (is_markdown or block.info == "$$") and (is_closed or block.markup[0] == "`")
        elif block.type == "code_block":
            stands_apart = end >= len(lines) or not lines[end].strip()
            is_kept = stands_apart and (is_markdown or any(map(_SIGN_OF_CODE.search, own)))
        else:
            is_a_comment = block.type == "html_block" and block.content.lstrip().startswith("<!--")
            is_kept = block.type == "definition" or (is_a_comment and len(own) > 1 and "-->" in own[-1])
        if is_kept:
            kinds[start:end] = ["kept"] * len(own)
        elif block.type == "table_open":
            kinds[start:end] = ["row", "kept", *("row" if "|" in line else "prose" for line in own[2:])]
    return kinds
