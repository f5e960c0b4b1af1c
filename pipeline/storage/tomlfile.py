"""Reads a TOML file into a typed record, with errors that give the line."""

import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import tomlkit
from tomlkit.exceptions import TOMLKitError

from pipeline.errors import RetirageError, did_you_mean
from pipeline.model.corrections import Corrections
from pipeline.storage.textfile import read_text, without_fences
from pipeline.text.dates import parse_date

Record = TypeVar("Record", bound=msgspec.Struct)
_DATE = re.compile(r"""(?m)^([ \t]*(?:date|errata_since)[ \t]*=[ \t]*)["']?(\d[^"'#\n]*[^"'#\s])["']?""")
_CHOICE = re.compile(r'(?m)^(?:layout|marks|flip|kind) = "[A-Z]\w+"(?=[ \t]*(?:#.*)?$)')
# Word processors curl the quotes around a value, and put no-break spaces around the sign.
_WORD_PROCESSED = re.compile(r"(?m)^(\w+)[ \u00a0\u202f]*=[ \u00a0\u202f]*(.*)$")


def load_toml(path: Path, record_type: type[Record]) -> Record:
    return parse_toml(read_text(path), path, record_type)


def parse_toml(text: str, path: Path, record_type: type[Record]) -> Record:
    def as_iso(match: re.Match[str]) -> str:
        line = text.count("\n", 0, match.start()) + 1
        return f"{match[1]}{parse_date(match[2], f'{path}:{line}')}"

    text = _WORD_PROCESSED.sub(_as_plain_toml, without_fences(text))
    text = _CHOICE.sub(lambda match: match[0].lower(), text)
    text = _DATE.sub(as_iso, text)
    try:
        data = tomlkit.parse(text).unwrap()
    except TOMLKitError as error:
        where = f"{path}:{error.line}" if hasattr(error, "line") else path
        remedy = 'Check that line: text goes between straight quotes, as in find = "un cap".'
        raise RetirageError(f"this is not valid TOML ({error})", remedy, where) from error
    if isinstance(version := data.get("format"), int) and version > 1:
        raise RetirageError(f"format {version} comes from a newer Retirage", "Upgrade Retirage.", path)
    try:
        record = msgspec.convert(data, record_type, strict=False)
    except msgspec.ValidationError as error:
        raise _explain(str(error), record_type, text, path) from error
    for name, value in msgspec.structs.asdict(record).items():
        if isinstance(value, list) and value and isinstance(record, Corrections) and hasattr(value[0], "where"):
            lines = _lines_of(text, name)
            for index, entry in enumerate(value):
                entry.where = f"{path}:{lines[min(index, len(lines) - 1)]}"
    return record


def _as_plain_toml(match: re.Match[str]) -> str:
    quoted = re.fullmatch(r"[“«]\s*([^\"]*?)\s*[”»]\s*", match[2])
    return f'{match[1]} = "{quoted[1]}"' if quoted else f"{match[1]} = {match[2]}"


def _lines_of(text: str, name: str, first: int = 1) -> list[int]:
    """The lines that open a table or set a key of this name, or else just the first."""
    opening = re.compile(rf"\s*\[*\s*{re.escape(name)}\s*[]=.]")
    lines = enumerate(text.split("\n"), 1)
    return [number for number, line in lines if number >= first and name and opening.match(line)] or [first]


def _explain(message: str, record_type: type, text: str, path: Path) -> RetirageError:
    cause, _, location = message.partition(" - at `$.")
    table, index, key = "", 0, ""
    if place := re.match(r"(\w+)(?:\[(\d+)\])?(?:\.(\w+))?", location):
        table, index, key = place[1], int(place[2] or 0), place[3] or ""
    if unknown := re.search("unknown field `(.*)`", cause):
        key = unknown[1]
        cause, remedy = f'unknown key "{key}"', did_you_mean(key, _keys(record_type, table))
        if table and key in _keys(record_type, ""):
            remedy = "It is a setting of the whole file: move that line to the top, above the first [[entry]]."
    elif missing := re.search("missing required field `(.*)`", cause):
        cause, remedy = f'there is no "{missing[1]}" here', "Add a line that gives it."
    else:
        cause = f'wrong value for "{key or table}" ({cause.replace("`", "")})'
        remedy = "Correct it: the pages in docs/ show every key."
    heads = _lines_of(text, table)
    return RetirageError(cause, remedy, f"{path}:{_lines_of(text, key, heads[min(index, len(heads) - 1)])[0]}")


def _keys(record_type: type, table: str) -> list[str]:
    kind: Any = msgspec.inspect.type_info(record_type)
    if table:
        kind = next(field.type for field in kind.fields if field.name == table)
        kind = getattr(kind, "item_type", None) or getattr(kind, "value_type", kind)
    return [field.name for field in getattr(kind, "fields", ()) if field.name != "where"]
