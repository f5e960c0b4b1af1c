"""Reads a TOML file into a typed record, with errors that give the line."""

import re
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import tomlkit
from tomlkit.exceptions import TOMLKitError

from pipeline.errors import RetirageError, did_you_mean
from pipeline.model.corrections import Corrections, Entry
from pipeline.storage.statements import Statement, statements_of
from pipeline.storage.textfile import read_text

Record = TypeVar("Record", bound=msgspec.Struct)
_MOST_TEXTS_KEPT = 16


def load_toml(path: Path, record_type: type[Record]) -> Record:
    return parse_toml(read_text(path), path, record_type)


def parse_toml(text: str, path: Path, record_type: type[Record]) -> Record:
    statements, data = _parsed(text, path)
    if isinstance(version := data.get("format"), int) and version > 1:
        raise RetirageError.of("newer-format", path, version=version)
    try:
        record = msgspec.convert(deepcopy(data), record_type, strict=False)
    except msgspec.ValidationError as error:
        raise _explain(str(error), record_type, statements, path) from error
    for name, value in msgspec.structs.asdict(record).items():
        if isinstance(value, list) and value and isinstance(record, Corrections) and hasattr(value[0], "where"):
            lines = _lines_of(statements, name, of_tables=True)
            for index, entry in enumerate(value):
                line = lines[min(index, len(lines) - 1)]
                entry.where = f"{path}:{line}"
                if isinstance(entry, Entry):
                    entry.line = line
    return record


@lru_cache(_MOST_TEXTS_KEPT)
def _parsed(text: str, path: Path) -> tuple[list[Statement], dict[str, Any]]:
    """Remembered, since tomlkit is slow and one edit reads the same files many times."""
    statements = statements_of(text, path)
    try:
        return statements, tomlkit.parse("".join(each.toml for each in statements)).unwrap()
    except TOMLKitError as error:
        where = f"{path}:{error.line}" if hasattr(error, "line") else path
        raise RetirageError.of("bad-toml", where, error=str(error)) from error


def _lines_of(statements: list[Statement], name: str, of_tables: bool, first: int = 1) -> list[int]:
    """The lines that open a table or set a key of this name, or else just the first."""
    named = [each for each in statements if name and each.name == name and each.line >= first]
    headers = [each for each in named if each.is_header and of_tables and "." not in each.toml.partition("]")[0]]
    return [each.line for each in headers or named] or [first]


def _explain(message: str, record_type: type, statements: list[Statement], path: Path) -> RetirageError:
    cause, _, location = message.partition(" - at `$.")
    table, index, key = "", 0, ""
    if place := re.match(r"(\w+)(?:\[(\d+)\])?(?:\.(\w+))?", location):
        table, index, key = place[1], int(place[2] or 0), place[3] or ""
    unknown = re.search("unknown field `(.*)`", cause)
    key = unknown[1] if unknown else key
    heads = _lines_of(statements, table, of_tables=True)
    line = _lines_of(statements, key, of_tables=False, first=heads[min(index, len(heads) - 1)])[0]
    where = f"{path}:{line}"
    if unknown and table and key in _keys(record_type, ""):
        return RetirageError.of("key-misplaced", where, key=key)
    if unknown:
        return RetirageError.of("unknown-key", where, key=key, hint=did_you_mean(key, _keys(record_type, table)))
    if missing := re.search("missing required field `(.*)`", cause):
        return RetirageError.of("missing-key", where, key=missing[1])
    return RetirageError.of("wrong-value", where, key=key or table, error=cause.replace("`", ""))


def _keys(record_type: type, table: str) -> list[str]:
    kind: Any = msgspec.inspect.type_info(record_type)
    if table:
        kind = next(field.type for field in kind.fields if field.name == table)
        kind = getattr(kind, "item_type", None) or getattr(kind, "value_type", kind)
    return [field.name for field in getattr(kind, "fields", ()) if field.name not in ("where", "line")]
