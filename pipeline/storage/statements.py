"""Cuts a TOML file into its statements, and mends each as people type it.

tomlkit alone would refuse those slips, and would regroup [[entries]], whose order counts.
"""

import contextlib
import re
from typing import NamedTuple

import tomlkit
from tomlkit.exceptions import TOMLKitError

from pipeline.storage.textfile import without_fences
from pipeline.text.dates import parse_date

_DATE = re.compile(r"""^([ \t]*(?:date|errata_since)[ \t]*=[ \t]*)["']?(\d[^"'#\n]*[^"'#\s])["']?""")
_CHOICE = re.compile(r'^(?:layout|marks|flip|kind) = "[A-Z]\w+"(?=[ \t]*(?:#.*)?$)')
# Word processors curl the quotes around a value, and put no-break spaces around the sign.
_WORD_PROCESSED = re.compile(r"^(\w+)[ \u00a0\u202f]*=[ \u00a0\u202f]*(.*)$")
_NAME = re.compile(r"""\s*(\[*)\s*["']?([\w-]*)""")
_OPENS, _CLOSES = re.compile(r"""'''|\"\"\"|[\[{]"""), re.compile(r"""'''|\"\"\"|[\]}]""")


class Statement(NamedTuple):
    """A header, a key with its whole value, a comment or a blank line."""

    line: int
    typed: str
    toml: str
    # The table that it opens or the key that it sets, if any.
    name: str
    is_header: bool


def statements_of(text: str, where: object = None) -> list[Statement]:
    lines = [f"{line}\n" for line in text.removesuffix("\n").split("\n")] if text else []
    statements = []
    start = 0
    while start < len(lines):
        first = _mended(lines[start], f"{where}:{start + 1}")
        head = _NAME.match(first)
        assert head
        brackets, name = head.groups()
        end = _end_of_value(first, lines, start) if name and not brackets and _OPENS.search(first) else start + 1
        rest = "".join(lines[start + 1 : end])
        statements.append(Statement(start + 1, lines[start] + rest, first + rest, name, bool(brackets)))
        start = end
    return statements


def _end_of_value(first: str, lines: list[str], start: int) -> int:
    """A value ends on the first line up to which tomlkit can read it."""
    for end in (at + 1 for at in range(start, len(lines)) if _CLOSES.search(lines[at])):
        with contextlib.suppress(TOMLKitError):
            tomlkit.parse(first + "".join(lines[start + 1 : end]))
            return end
        if end == start + 1 and not _may_run_on(first):
            break
    return start + 1


def _may_run_on(first: str) -> bool:
    return first.partition("=")[2].lstrip().startswith(('"""', "'''", "[", "{"))


def _mended(line: str, where: str) -> str:
    line = _WORD_PROCESSED.sub(_as_plain_toml, without_fences(line).removesuffix("\n"))
    line = _CHOICE.sub(lambda match: match[0].lower(), line)
    return _DATE.sub(lambda match: f"{match[1]}{parse_date(match[2], where)}", line) + "\n"


def _as_plain_toml(match: re.Match[str]) -> str:
    quoted = re.fullmatch(r"[“«]\s*([^\"]*?)\s*[”»]\s*", match[2])
    return f'{match[1]} = "{quoted[1]}"' if quoted else f"{match[1]} = {match[2]}"
