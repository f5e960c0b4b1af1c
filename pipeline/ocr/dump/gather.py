"""[[gather]] entries: cards that a person put together from a dump's lines, by position."""

import re

from pipeline.errors import Message, RetirageError
from pipeline.model.corrections import Gather
from pipeline.model.reading import Line, Paragraph

_PIECE = re.compile(r"(\d+)(?:-(\d+)|:(\d+)(?:-(\d+))?)?")


def take(entries: list[Gather], lines: list[Line]) -> tuple[list[list[Paragraph]], dict[int | None, Line]]:
    """Each entry's paragraphs, and by number the lines or parts of lines that no entry took."""
    left: dict[int, list[str | None]] = {line.number or 0: list(line.text.split(" ")) for line in lines}
    cards = []
    for entry in entries:
        paragraphs = [Paragraph([_joined(_cut(entry.title, left, entry))], "title")] if entry.title else []
        paragraphs += [Paragraph(_cut(pieces, left, entry)) for pieces in entry.paragraphs]
        if not paragraphs:
            raise RetirageError.of("gathers-nothing", entry.where, hint=Message("gather-pieces"))
        cards.append(paragraphs)
    rest = {number: " ".join(filter(None, words)) for number, words in left.items()}
    return cards, {number: Line(text, number=number) for number, text in rest.items() if text}


def _cut(pieces: str, left: dict[int, list[str | None]], entry: Gather) -> list[Line]:
    lines = []
    for piece in pieces.split() or [""]:
        match = _PIECE.fullmatch(piece)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= len(left):
            raise RetirageError.of(
                "gather-no-line", entry.where, piece=piece, last=len(left), hint=Message("gather-pieces")
            )
        for number in range(int(match[1]), int(match[2] or match[1]) + 1):
            words = left[number]
            first, last = int(match[3] or 1), int(match[4] or match[3] or len(words))
            taken = words[first - 1 : last]
            if not 1 <= first <= last <= len(words) or None in taken:
                raise RetirageError.of(
                    "gather-no-word",
                    entry.where,
                    piece=piece,
                    count=len(words),
                    line=number,
                    hint=Message("gather-pieces"),
                )
            lines.append(Line(" ".join(filter(None, taken)), number=number))
            words[first - 1 : last] = [None] * len(taken)
    return lines


def _joined(lines: list[Line]) -> Line:
    return Line(" ".join(line.text for line in lines), number=lines[0].number)
