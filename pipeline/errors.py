"""Errors that a user can act on, and notices. Each is a code with values; errors.toml has its English."""

import errno
import string
from collections.abc import Callable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

# By code: a text, or an error's cause and remedy.
Catalogue = Mapping[str, str | tuple[str, str]]
AnyError = TypeVar("AnyError", bound="RetirageError")


class Message(msgspec.Struct):
    """Something to tell the user, in no language yet. As a string, it is in English."""

    code: str
    values: "dict[str, str | int | float | Message | list[str | Message]]" = {}

    @classmethod
    def of(cls, code: str, /, **values: object) -> "Message":
        kept = (int, float, Message, list)
        return cls(code, {key: value if isinstance(value, kept) else str(value) for key, value in values.items()})

    def __str__(self) -> str:
        return Wording(english()).text(self)

    def __hash__(self) -> int:
        return hash(str(self))


# A plain string is for the terminal alone: it is about files that only its users edit.
Notice = Message | str


@cache
def english() -> Catalogue:
    return read_catalogue(Path(__file__).with_suffix(".toml"))


def read_catalogue(path: Path) -> Catalogue:
    return msgspec.toml.decode(path.read_bytes(), type=dict[str, str | tuple[str, str]])


class Wording(string.Formatter):
    """Words messages from a catalogue. `shown` may replace a value, given its name: a card's id by its title."""

    def __init__(self, catalogue: Catalogue, shown: Callable[[str, Any], object] = lambda name, value: value) -> None:
        self._catalogue, self._shown = catalogue, shown

    def text(self, message: Message) -> str:
        """Of an error, its cause."""
        entry = self._catalogue[message.code]
        return self._filled(entry if isinstance(entry, str) else entry[0], message)

    def remedy(self, message: Message) -> str:
        return self._filled(self._catalogue[message.code][1], message)

    def _filled(self, template: str, message: Message) -> str:
        return self.format(template, **{name: self._shown(name, value) for name, value in message.values.items()})

    def format_field(self, value: Any, format_spec: str) -> Any:
        """`{list:; }` gives a list's separator, and `{error:remedy}` the remedy of an error within another."""
        if isinstance(value, list):
            return (format_spec or ", ").join(self.format_field(each, "") for each in value)
        if isinstance(value, Message):
            return self.remedy(value) if format_spec == "remedy" else self.text(value)
        return format(value, format_spec)


class RetirageError(Exception):
    """Bad input. Its text names the file, the cause and the remedy."""

    exit_code = 1

    def __init__(self, cause: str, remedy: str, where: object = None) -> None:
        super().__init__(cause, remedy, where)
        self.cause, self.remedy, self.where = cause, remedy, where
        self.message = Message.of("as-given", cause=cause, remedy=remedy)

    @classmethod
    def of(cls: type[AnyError], code: str, where: object = None, /, **values: object) -> AnyError:
        message, wording = Message.of(code, **values), Wording(english())
        error = cls(wording.text(message), wording.remedy(message), where)
        error.message = message
        return error

    @property
    def code(self) -> str:
        return self.message.code

    def __str__(self) -> str:
        place = f"{self.where}: " if self.where else ""
        return f"{place}{self.cause}. {self.remedy}"


class MissingDependencyError(RetirageError):
    """A system program or library is not installed."""

    exit_code = 3


def as_users_error(error: Exception) -> RetirageError:
    if isinstance(error, RetirageError):
        return error
    if isinstance(error, MemoryError):
        return RetirageError.of("no-memory")
    if isinstance(error, OSError) and error.strerror:
        return RetirageError.of("system", error.filename, why=system_words(error))
    return RetirageError.of("internal", error=repr(error))


def system_words(error: OSError) -> Message:
    code = f"system-{errno.errorcode.get(error.errno or 0, '').lower()}"
    return Message.of(code if code in english() else "system-other", words=error.strerror, number=error.errno or 0)


def did_you_mean(name: str, known: Iterable[str]) -> Message:
    """A remedy for a mistyped name: the nearest known one, or else the choices."""
    choices = list(known)
    if nearest := get_close_matches(name.lower(), choices, n=1, cutoff=0.5):
        return Message.of("did-you-mean", name=nearest[0])
    return Message.of("choose-from", names=first_few(choices, 12)) if choices else Message("no-choice")


def first_few(names: Sequence[Notice], most: int = 6) -> list[Notice]:
    return [*names[:most], Message.of("and-more", count=len(names) - most)] if names[most:] else [*names]
