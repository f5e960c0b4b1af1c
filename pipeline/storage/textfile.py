"""Text files as people really save them."""

import re
import unicodedata
from pathlib import Path
from typing import Any

import msgspec

from pipeline.errors import RetirageError, system_words

LARGEST_TEXT = 20_000_000
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "windows-1252", "mac-roman")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1b-\x1f]")
LONGEST_LINE = 1_000_000


def read_text(path: Path, largest: int = LARGEST_TEXT, encoding: str | None = None) -> str:
    try:
        if path.stat().st_size > largest:
            raise RetirageError.of("file-too-large", path, megabytes=largest // 10**6)
        return decode(path.read_bytes(), path, encoding)
    except OSError as error:
        raise unreadable(path, error) from error


def read_json(path: Path, record_type: Any, made_by: str, encoding: str | None = None) -> Any:
    """A file that the command `made_by` wrote."""
    if not path.is_file():
        raise RetirageError.of("not-built", path, command=made_by)
    try:
        return msgspec.json.decode(read_text(path, 25 * LARGEST_TEXT, encoding), type=record_type)
    except msgspec.DecodeError as error:
        raise RetirageError.of("damaged-json", path, error=str(error), command=made_by) from error


def without_fences(text: str) -> str:
    """Text pasted from a forum or a chat may keep its code fence."""
    return re.sub(r"(?m)^```\w*$", "", text)


def unreadable(path: Path, error: OSError) -> RetirageError:
    return RetirageError.of("unreadable", path, why=system_words(error))


def check_line_lengths(text: str, where: object = None) -> None:
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > LONGEST_LINE:
            raise RetirageError.of("line-too-long", where, line=number, most=LONGEST_LINE)


def decode(data: bytes, where: object, encoding: str | None = None) -> str:
    """NFC text with plain line ends. With no `encoding`, it is the likeliest of ours."""
    guess = encoding or _likeliest_encoding(data)
    try:
        text = data.decode(guess) if guess else "\0"
    except (UnicodeError, LookupError) as error:
        raise RetirageError.of("wrong-encoding", where, encoding=guess, known=", ".join(ENCODINGS)) from error
    if _CONTROL.search(text):
        raise RetirageError.of("not-text", where)
    text = re.sub(r"[\r\v\x85\u2028\u2029]", "\n", re.sub(r"\r\r*\n", "\n", text))
    return unicodedata.normalize("NFC", text.replace("\ufeff", "").replace("\x1a", ""))


def _likeliest_encoding(data: bytes) -> str | None:
    # It is slow to import, and an idle build does without it.
    import chardet

    return chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)["encoding"]
