"""Edits the text of a corrections file. What is there, comments and order included, stays as it was typed."""

import re

import tomlkit

from pipeline.model.corrections import Entry

_HEADER = re.compile(r"(?m)^[ \t]*\[\[?[\w.\"' -]+\]\]?[ \t]*(?:#.*)?$")


def _lines(fields: dict[str, object]) -> str:
    def value_of(value: object) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(value_of, value))}]"
        if isinstance(value, dict):
            return f"{{ {_lines(value).strip().replace(chr(10), ', ')} }}"
        return str(tomlkit.item(value).as_string())

    return "".join(f"{tomlkit.key(key).as_string()} = {value_of(v)}\n" for key, v in fields.items() if v is not None)


def with_entry(text: str, kind: str, fields: dict[str, object]) -> str:
    return f"{text.rstrip()}\n\n[[{kind}]]\n{_lines(fields)}".lstrip("\n")


def with_setting(text: str, key: str, value: object) -> str:
    """A value of None removes the setting."""
    head = _HEADER.search(text)
    top, rest = (text[: head.start()], text[head.start() :]) if head else (text, "")
    top += "\n" * (bool(top) and not top.endswith("\n"))
    if own := re.search(rf"(?m)^[ \t]*{key}\s*=.*?((?:[ \t]+#[^\"\n]*)?)\n", top):
        line = _lines({key: value}).rstrip("\n") + own[1]
        return top[: own.start()] + f"{line.strip()}\n" * bool(line) + top[own.end() :] + rest
    # After the last setting, since the comments under it are about the first entry.
    last = max((match.end() for match in re.finditer(r"(?m)^[ \t]*[^#\s].*\n", top)), default=0 if head else len(top))
    return top[:last] + _lines({key: value}) + "\n" * (bool(head) and not last) + top[last:] + rest


def with_pin(text: str, name: str, fields: dict[str, object]) -> str:
    line = _lines({name: fields})
    if head := re.search(r"(?m)^[ \t]*\[pins\].*\n", text):
        pins = re.compile(r"(?:[ \t]*[^\s#\[].*\n)*").match(text, head.end())
        assert pins
        return text[: pins.end()] + line + text[pins.end() :]
    return f"{text.rstrip()}\n\n[pins]\n{line}"


def with_accepted(text: str, entry: Entry, date: object) -> str:
    """A proposed erratum becomes a real one. With a `date`, from that day on."""
    start = sum(len(line) + 1 for line in text.split("\n")[: entry.line])
    end = head.start() if (head := _HEADER.search(text, start)) else len(text)
    body = with_setting(text[start:end], "proposed", None)
    return text[:start] + (with_setting(body, "date", date) if date else body) + text[end:]
