"""Text files as people really save them."""

import codecs
import re
import unicodedata
from pathlib import Path
from typing import Any

import msgspec

from pipeline.errors import RetirageError

LARGEST_TEXT = 20_000_000
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
# General detectors take short French for Baltic or Czech, so only our users' code pages are tried.
_CODE_PAGES = ("cp1252", "mac_roman", "cp850", "iso8859_15")
_LIKELY = re.compile(r"[éèêàâçîïôùûëœ]|(?<![a-z])[ÉÈÀÇŒ]|(?<=[A-Za-z])’(?=\w)|[«»…€]")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1b-\x1f]")
LONGEST_LINE = 1_000_000


def read_text(path: Path, largest: int = LARGEST_TEXT) -> str:
    try:
        if path.stat().st_size > largest:
            raise RetirageError(f"this file is over {largest // 10**6} MB", "Split it into several.", path)
        return decode(path.read_bytes(), path)
    except OSError as error:
        raise unreadable(path, error) from error


def read_json(path: Path, record_type: Any, made_by: str) -> Any:
    """A file that the command `made_by` wrote."""
    if not path.is_file():
        raise RetirageError("not found", f"Run `retirage {made_by}` first.", path)
    try:
        return msgspec.json.decode(read_text(path, 25 * LARGEST_TEXT), type=record_type)
    except msgspec.DecodeError as error:
        raise RetirageError(f"not valid ({error})", f"Mend it, or run `retirage {made_by}` again.", path) from error


def without_fences(text: str) -> str:
    """Text pasted from a forum or a chat may keep its code fence."""
    return re.sub(r"(?m)^```\w*$", "", text)


def unreadable(path: Path, error: OSError) -> RetirageError:
    return RetirageError(f"cannot be read ({error.strerror})", "Check its name and permissions.", path)


def check_line_lengths(text: str, where: object = None) -> None:
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > LONGEST_LINE:
            cause = f"line {number} has over {LONGEST_LINE:,} characters"
            raise RetirageError(cause, "Check that it is text, and break it into paragraphs.", where)


def decode(data: bytes, where: object) -> str:
    """NFC text with plain line ends, whatever the encoding."""
    try:
        text = _decode(data)
    except UnicodeError:
        text = "\0"
    if _CONTROL.search(text):
        raise RetirageError("this is not a text file, or it is damaged", "Save it again as UTF-8.", where)
    text = re.sub(r"\r*\n|[\r\v\x85\u2028\u2029]", "\n", text)
    return unicodedata.normalize("NFC", text.replace("\ufeff", "").replace("\x1a", ""))


def _decode(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding)
    for encoding, high_bytes in (("utf-16-le", data[1::2]), ("utf-16-be", data[::2])):
        if high_bytes.count(0) > len(data) / 4:
            return data.decode(encoding)
    try:
        return data.decode("utf-8")
    except UnicodeDecodeError:
        pass
    mostly = data.decode("utf-8", errors="surrogateescape")
    if _LIKELY.search(mostly):
        # UTF-8 with lines pasted in from a Windows program.
        return re.sub("[\udc80-\udcff]", lambda m: bytes([ord(m[0]) - 0xDC00]).decode("cp1252"), mostly)
    readings = (data.decode(page, errors="replace") for page in _CODE_PAGES)
    return max(readings, key=lambda text: len(_LIKELY.findall(text)) - text.count("\ufffd"))
