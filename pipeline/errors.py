"""Errors that a user can act on: each has a cause, a remedy and an exit code."""

from collections.abc import Iterable
from difflib import get_close_matches


class RetirageError(Exception):
    """Bad input. Its text names the file, the cause and the remedy."""

    exit_code = 1

    def __init__(self, cause: str, remedy: str, where: object = None) -> None:
        super().__init__(cause, remedy, where)
        self.cause, self.remedy, self.where = cause, remedy, where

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
        return RetirageError("there is not enough memory", "Close other programs, or use --jobs 1.")
    if isinstance(error, OSError) and error.strerror:
        return RetirageError(error.strerror, "Check the permissions and the free disk space.", error.filename)
    remedy = "Please report it, with the output of the same command under RETIRAGE_DEBUG=1."
    return RetirageError(f"Retirage itself failed ({error!r})", remedy)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A remedy for a mistyped name: the nearest known one, or else the choices."""
    choices = list(known)
    if nearest := get_close_matches(name.lower(), choices, n=1, cutoff=0.5):
        return f'Did you mean "{nearest[0]}"?'
    more = ", ..." if len(choices) > 12 else "."
    return f"Choose from: {', '.join(choices[:12])}{more}" if choices else "There is none to choose from."


def first_few(names: list[str], most: int = 6) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")
