"""The inline markup of all our text: **bold**, *italic*, [[icon]], "- " lists and backslash escapes."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

# An icon may bear a short value: [[coin:2]].
ICON = r"\[\[[\w-]+(?::[\w+*/?-]{1,4})?\]\]"
# A field's number, as a badge holds it.
BADGE_VALUE = r"[+−–-]?[\dX*?]{1,3}(?:/[+−–-]?[\dX*]{1,2})?\+?"
ICON_NAME = re.compile(r"(?<=\[\[)[\w-]+")
_TIED = re.compile(
    r"(?<=\d) (?=(?:[cmk]?m|k?g|po|pts?|[A-Z]{2})\b)|(?<=\w) (?== )|(?<=\d) (?=\[\[)|(?<=[A-Z]{2}) (?=[+−-]\d)"
)
_SIGNED = r"([+−–-]?\d+(?:[.,/]\d+)?\+?|[+−=<>≤≥]|(?<!\S)[–-](?!\S))"
READ_WORD = re.compile(r"[^ \n]+")
_TOKEN = re.compile(rf"\\([\\*\[-])|({ICON})|(\*{{1,3}})|([^\\*\[]+|.)", re.DOTALL)


class Run(NamedTuple):
    text: str
    bold: bool = False
    italic: bool = False
    icon: bool = False


class Block(NamedTuple):
    """A paragraph's lines, or a list's items."""

    is_list: bool
    lines: list[str]


def blocks_of(text: str) -> list[Block]:
    return [
        Block(is_list, [line[2:] if is_list else line for line in lines])
        for paragraph in filter(str.strip, re.split(r"\n\s*\n", text))
        for is_list, lines in groupby(paragraph.split("\n"), key=lambda line: line.startswith("- "))
    ]


def pieces_to_strike(words: str) -> list[tuple[str, bool]]:
    """Each piece of removed words, and whether a line may cross it: one would hide a minus, or make a 3 an 8."""
    return [(piece, index % 2 == 0) for index, piece in enumerate(re.split(_SIGNED, words)) if piece]


def escape(text: str) -> str:
    return re.sub(r"[\\*]|\[(?=\[)", r"\\\g<0>", text)


def with_plain_stars_escaped(text: str) -> str:
    """Typed text as markup: its bold, italic, icons and escapes hold, and any other star is just a star."""
    tokens = list(_TOKEN.finditer(text))
    toggles = _paired_stars(tokens)
    return "".join(
        escape(token[0]) if (token[3] and index not in toggles) or token[0] == "\\" else token[0]
        for index, token in enumerate(tokens)
    )


def parse(text: str) -> list[Run]:
    """Runs of one style each. Stars that pair with no others are plain text."""
    tokens = list(_TOKEN.finditer(text))
    toggles = _paired_stars(tokens)
    runs: list[Run] = []
    bold = italic = False
    for index, token in enumerate(tokens):
        if index in toggles:
            bold ^= len(token[3]) >= 2
            italic ^= len(token[3]) != 2
        elif token[2]:
            runs.append(Run(token[2][2:-2], bold, italic, icon=True))
        elif runs and runs[-1][1:] == (bold, italic, False):
            runs[-1] = Run(runs[-1].text + (token[1] or token[0]), bold, italic)
        else:
            runs.append(Run(token[1] or token[0], bold, italic))
    return runs


def _paired_stars(tokens: list[re.Match[str]]) -> set[int]:
    paired: set[int] = set()
    opened: dict[str, int] = {}
    for index, token in enumerate(tokens):
        if not (stars := token[3]):
            continue
        before, after = token.string[token.start() - 1 : token.start()], token.string[token.end() : token.end() + 1]
        follows_word, precedes_word = before.isalnum() or before == ")", after.isalnum() or after == "("
        if stars == "*" and follows_word and precedes_word:
            continue  # A product: 2*X.
        if stars in opened and before not in " \n":
            paired |= {opened.pop(stars), index}
        elif after.strip() and (precedes_word or not follows_word) and after != ")":
            opened[stars] = index
    return paired


def tied(text: str) -> str:
    """No line break parts a number from its unit, statistic or icon, nor an equals sign from what it defines."""
    return _TIED.sub("\u00a0", text)


def plain(text: str) -> str:
    return "".join(run.text for run in parse(text) if not run.icon)


def is_worded(text: str) -> bool:
    """As against a value, which is the same in any language."""
    return sum(map(str.isalpha, plain(text))) > 1


def styled(words: Iterable[tuple[str, bool, bool]]) -> str:
    """Marked-up text for a line of (already escaped word, bold, italic)."""
    parts = []
    for (bold, italic), group in groupby(words, key=lambda word: word[1:]):
        stars = ("**" if bold else "") + ("*" if italic else "")
        parts.append(stars + " ".join(word[0] for word in group) + stars)
    return " ".join(parts)
