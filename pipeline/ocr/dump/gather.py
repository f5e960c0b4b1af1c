"""[[gather]] entries: cards that a person put together from a dump's lines, by position."""

import re

from pipeline.errors import RetirageError
from pipeline.model.corrections import Gather
from pipeline.model.reading import Line, Paragraph

_PIECE = re.compile(r"(\d+)(?:-(\d+)|:(\d+)(?:-(\d+))?)?")
_REMEDY = 'Write "12", "12-15" or "12:1-8" (words 1 to 8), with the line numbers shown in ocr.txt.'


def take(entries: list[Gather], lines: list[Line]) -> tuple[list[list[Paragraph]], dict[int | None, Line]]:
    """Each entry's paragraphs, and by number the lines or parts of lines that no entry took."""
    left: dict[int, list[str | None]] = {line.number or 0: list(line.text.split(" ")) for line in lines}
    cards = []
    for entry in entries:
        paragraphs = [Paragraph([_joined(_cut(entry.title, left, entry))], "title")] if entry.title else []
        paragraphs += [Paragraph(_cut(pieces, left, entry)) for pieces in entry.paragraphs]
        if not paragraphs:
            raise RetirageError("this entry gathers nothing", _REMEDY, entry.where)
        cards.append(paragraphs)
    rest = {number: " ".join(filter(None, words)) for number, words in left.items()}
    return cards, {number: Line(text, number=number) for number, text in rest.items() if text}


def _cut(pieces: str, left: dict[int, list[str | None]], entry: Gather) -> list[Line]:
    lines = []
    for piece in pieces.split() or [""]:
        match = _PIECE.fullmatch(piece)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= len(left):
            raise RetirageError(f'"{piece}" is not among the lines 1 to {len(left)}', _REMEDY, entry.where)
        for number in range(int(match[1]), int(match[2] or match[1]) + 1):
            words = left[number]
            first, last = int(match[3] or 1), int(match[4] or match[3] or len(words))
            taken = words[first - 1 : last]
            if not 1 <= first <= last <= len(words) or None in taken:
                cause = f'"{piece}" is past the {len(words)} words of line {number}, or is gathered twice'
                raise RetirageError(cause, _REMEDY, entry.where)
            lines.append(Line(" ".join(filter(None, taken)), number=number))
            words[first - 1 : last] = [None] * len(taken)
    return lines


def _joined(lines: list[Line]) -> Line:
    return Line(" ".join(line.text for line in lines), number=lines[0].number)
