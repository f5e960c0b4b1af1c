"""Reads a TOML file into a typed record, with errors that give the line."""

import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import tomlkit
from tomlkit.exceptions import TOMLKitError

from pipeline.errors import RetirageError, did_you_mean
from pipeline.model.corrections import Entry
from pipeline.textfile import read_text

Record = TypeVar("Record", bound=msgspec.Struct)
_FRENCH_DATE = re.compile(r"""(?m)^(\s*date\s*=\s*)["']?(\d\d?)[/.](\d\d?)[/.](\d{4})["']?""")
# Word processors curl the quotes around a value, and put no-break spaces around the sign.
_WORD_PROCESSED = re.compile(r"(?m)^(\w+)[ \u00a0\u202f]*=[ \u00a0\u202f]*(.*)$")


def load_toml(path: Path, record_type: type[Record]) -> Record:
    text = _FRENCH_DATE.sub(lambda m: f"{m[1]}{m[4]}-{m[3]:0>2}-{m[2]:0>2}", read_text(path))
    text = _WORD_PROCESSED.sub(_as_plain_toml, text)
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
        for index, entry in enumerate(value if isinstance(value, list) else []):
            if isinstance(entry, Entry):
                entry.where = f"{path}:{_line_of(text, name, index)}"
    return record


def _as_plain_toml(match: re.Match[str]) -> str:
    quoted = re.fullmatch(r"[“«]\s*([^\"]*?)\s*[”»]\s*", match[2])
    return f'{match[1]} = "{quoted[1]}"' if quoted else f"{match[1]} = {match[2]}"


def _line_of(text: str, table: str, index: int = 0, key: str = "") -> int:
    heads = list(re.finditer(rf"(?m)^[ \t]*\[*\s*{re.escape(table)}\s*[]=.]", text)) if table else []
    start = heads[min(index, len(heads) - 1)].start() if heads else 0
    if key and (found := re.compile(rf"(?m)^[ \t]*\[*{re.escape(key)}\b").search(text, start)):
        start = found.start()
    return text.count("\n", 0, start) + 1


def _explain(message: str, record_type: type, text: str, path: Path) -> RetirageError:
    cause, _, location = message.partition(" - at `$.")
    table, index, key = "", 0, ""
    if place := re.match(r"(\w+)(?:\[(\d+)\])?(?:\.(\w+))?", location):
        table, index, key = place[1], int(place[2] or 0), place[3] or ""
    if unknown := re.search("unknown field `(.*)`", cause):
        key = unknown[1]
        cause, remedy = f'unknown key "{key}"', did_you_mean(key, _keys(record_type, table))
    elif missing := re.search("missing required field `(.*)`", cause):
        cause, remedy = f'this entry has no "{missing[1]}"', "Add that line to it."
    else:
        cause = f'wrong value for "{key or table}" ({cause.replace("`", "")})'
        remedy = "Correct it: docs/corrections.md shows every key."
    return RetirageError(cause, remedy, f"{path}:{_line_of(text, table, index, key)}")


def _keys(record_type: type, table: str) -> list[str]:
    kind: Any = msgspec.inspect.type_info(record_type)
    if table:
        kind = next(field.type for field in kind.fields if field.name == table)
        kind = getattr(kind, "item_type", None) or getattr(kind, "value_type", kind)
    return [field.name for field in getattr(kind, "fields", ()) if field.name != "where"]
