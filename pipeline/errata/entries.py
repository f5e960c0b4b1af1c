"""Edits the text of a corrections file. What is there, comments and order included, stays as it was typed."""

import contextlib
import re
from collections.abc import Mapping
from functools import reduce
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from pipeline.model.corrections import Entry
from pipeline.storage.statements import Statement, statements_of

Fields = Mapping[str, object]
_COMMENTED_ENTRY = re.compile(r"(?m)^# \[\[\w+\]\].*\n(?:(?:# (?!\[\[).*)?\n)*")


def with_entry(text: str, kind: str, fields: Fields) -> str:
    return f"{text.rstrip()}\n\n[[{kind}]]\n{_as_toml(fields)}".lstrip("\n")


def without_entry(text: str, entry: Entry) -> str:
    return _without_table(text, entry.line)


def _without_table(text: str, line: int) -> str:
    """Removes the table that opens on that line, but keeps its comments."""
    before, own, after = _around(text, line)
    return before + "".join(each.typed for each in own if not each.name).lstrip("\n") + after


def set_aside(text: str, line: int) -> str:
    """The entry that opens on that line becomes a comment, so that it can be taken up again."""
    before, own, after = _around(text, line)
    return before + "".join(_as_comment(each) if each.name else each.typed for each in own) + after


def commented_entries(text: str) -> dict[int, str]:
    """The entries that are commented out, by the line on which each opens, without their comment signs."""
    found = {}
    for match in _COMMENTED_ENTRY.finditer(text):
        lines = [line.removeprefix("# ") for line in match[0].splitlines(keepends=True)]
        # Real comments may follow it.
        for end in range(len(lines), 1, -1):
            with contextlib.suppress(TOMLKitError):
                tomlkit.parse(entry := "".join(lines[:end]).rstrip() + "\n")
                found[text.count("\n", 0, match.start()) + 1] = entry
                break
    return found


def taken_up(text: str, line: int) -> str:
    """The reverse of `set_aside`."""
    entry, lines = commented_entries(text)[line], text.splitlines(keepends=True)
    return "".join([*lines[: line - 1], entry, *lines[line - 1 + entry.count("\n") :]])


def key_set_aside(text: str, key: str) -> str:
    _, own, after = _around(text, 0)
    return "".join(_as_comment(each) if each.name == key else each.typed for each in own) + after


def _as_comment(statement: Statement) -> str:
    return re.sub(r"(?m)^(?=.)", "# ", statement.typed)


def with_setting(text: str, key: str, value: object, line: int = 0) -> str:
    """At the top of the file, or in the table that opens on `line`. A value of None removes the setting."""
    before, own, after = _around(text, line)
    parts = [each.typed for each in own]
    found = next((at for at, each in enumerate(own) if each.name == key and not each.is_header), None)
    if found is not None:
        parts[found] = _changed(own[found], value)
    elif value is not None:
        # After the last setting, since the comments under it are about the next entry.
        end = max((at + 1 for at, each in enumerate(own) if each.name), default=0 if after else len(own))
        parts.insert(end, _as_toml({key: value}) + ("\n" if after and not end else ""))
    return before + "".join(parts) + after


def with_key(text: str, table: str, key: str, value: object) -> str:
    """Sets a key in a table such as [pins], which is started if need be."""
    headers = (
        each for each in statements_of(text) if each.is_header and each.toml.split("#")[0].split() == [f"[{table}]"]
    )
    if header := next(headers, None):
        return with_setting(text, key, value, header.line)
    return f"{text.rstrip()}\n\n[{table}]\n{_as_toml({key: value})}"


def with_table(text: str, name: str, content: Fields | list[Fields]) -> str:
    """Replaces the table, or all the entries, of that name. Empty content removes them."""
    for header in reversed([each for each in statements_of(text) if each.is_header and each.name == name]):
        text = _without_table(text, header.line)
    text = with_setting(text, name, None)
    if isinstance(content, list):
        return reduce(lambda text, fields: with_entry(text, name, fields), content, text)
    return f"{text.rstrip()}\n\n[{name}]\n{_as_toml(content)}" if content else text


def with_accepted(text: str, entry: Entry, date: object) -> str:
    """A proposed erratum becomes a real one, from that day on."""
    text = text if date == entry.date else with_setting(text, "date", date, entry.line)
    return with_setting(text, "proposed", None, entry.line)


def layered(under: str, over: str) -> str:
    """One file of two. The settings and pins of `over` win, and its entries come after the others."""
    statements = statements_of(over)
    document = tomlkit.parse("".join(each.toml for each in statements)).unwrap()
    tables = {each.name for each in statements if each.is_header}
    for name, pin in document.pop("pins", {}).items():
        under = with_key(under, "pins", name, pin)
    for key in (key for key in document if key not in tables):
        under = with_setting(under, key, document[key])
    kept, is_an_entry = [], False
    for each in statements:
        is_an_entry = each.name != "pins" if each.is_header else is_an_entry
        kept += [each.typed] if is_an_entry or not each.name else []
    return f"{under.rstrip()}\n\n{''.join(kept).lstrip()}"


def _around(text: str, line: int) -> tuple[str, list[Statement], str]:
    """The statements of the table that opens on that line, between the text before and the text after."""
    statements = statements_of(text)
    start = next((at for at, each in enumerate(statements) if each.line >= line), 0)
    end = next((at for at, each in enumerate(statements) if each.is_header and each.line > line), len(statements))
    before, after = ("".join(each.typed for each in part) for part in (statements[:start], statements[end:]))
    return before, statements[start:end], after


def _changed(statement: Statement, value: object) -> str:
    document = tomlkit.parse(statement.toml)
    if value is None:
        comment = document.body[0][1].trivia.comment
        return f"{comment}\n" if comment else ""
    document[statement.name] = _item(value)
    return tomlkit.dumps(document)


def _as_toml(fields: Fields) -> str:
    document = tomlkit.document()
    document.update({key: _item(value) for key, value in fields.items() if value is not None})
    return tomlkit.dumps(document)


def _item(value: Any) -> Any:
    """A value as inline TOML. Left to itself, tomlkit would open a table."""
    if isinstance(value, Mapping):
        table = tomlkit.inline_table()
        table.update({key: _item(each) for key, each in value.items() if each is not None})
        return table
    if isinstance(value, list | tuple):
        array = tomlkit.array()
        array.extend(map(_item, value))
        return array
    return tomlkit.item(value)
