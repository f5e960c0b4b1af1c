"""Reads a form's values. One that is missing or wrong is the user's to mend; any other fault is ours."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import msgspec

from pipeline.errors import RetirageError
from pipeline.model.printing import PrintOptions

Form = Mapping[str, str]
Value = TypeVar("Value")
_PRINT_OPTIONS = ("layout", "paper", "size", "theme", "flip", "marks", "bleed", "back", "overflow")


def wrong(key: str) -> RetirageError:
    return RetirageError.of("bad-form", input=key)


def given(form: Form, key: str) -> str:
    if key not in form:
        raise wrong(key)
    return form[key].replace("\r\n", "\n").strip()


def converted(value: object, kind: Any, key: str) -> Any:
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise wrong(key) from error


def value_for(form: Form, key: str, record_type: type[msgspec.Struct]) -> Any:
    """As that record's field of the same name takes it, or None if it is left empty."""
    kind = next(field.type for field in msgspec.structs.fields(record_type) if field.name == key)
    return converted(text, kind, key) if (text := form.get(key, "").strip()) else None


def picked(choices: Mapping[str, Value] | Sequence[Value], choice: str, key: str) -> Value:
    """By its key or its index."""
    if not isinstance(choices, Mapping):
        choices = {str(index): each for index, each in enumerate(choices)}
    if choice not in choices:
        raise wrong(key)
    return choices[choice]


def numbers_in(form: Form, key: str, most: int) -> list[int]:
    """From "1, 2", "1 et 2" or "1-3"."""
    found: set[int] = set()
    for first, last in re.findall(r"(\d{1,4})(?:\s*(?:[-–à]|to)\s*(\d{1,4}))?", form.get(key, "")):
        found.update(range(int(first), int(last or first) + 1))
    if (form.get(key, "").strip() and not found) or not all(0 < number <= most for number in found):
        raise wrong(key)
    return sorted(found)


def print_options(form: Form) -> PrintOptions:
    values = {key: value_for(form, key, PrintOptions) for key in _PRINT_OPTIONS}
    return PrintOptions(**{key: value for key, value in values.items() if value is not None})
