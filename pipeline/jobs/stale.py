"""The corrections that no longer apply, once a source is replaced or read otherwise."""

import contextlib
import datetime
from dataclasses import replace
from typing import Any

import msgspec

from pipeline.errata import entries
from pipeline.errors import Message, RetirageError
from pipeline.jobs.editing import CorrectionsFile
from pipeline.jobs.job import Job
from pipeline.model.corrections import Corrections
from pipeline.model.reading import Reading
from pipeline.storage.tomlfile import parse_toml

_ABOUT_THE_ORIGINAL = ("no-original", "original-no-deck", "original-of-sheet")
_ABOUT_A_PAIR = ("pair-no-card", "pair-no-original")


class Stale(msgspec.Struct):
    # The name of its table or key in the file.
    kind: str
    why: Message | None
    cards: list[str] = []
    old: str = ""
    new: str = ""
    date: datetime.date | None = None


def set_aside_stale(job: Job, reading: Reading, file: CorrectionsFile) -> list[Stale]:
    """Makes each a comment in `file`, which is not saved. Raises any error that is not about one."""
    found = []
    while True:
        try:
            replace(job, draft=file.text, as_of=datetime.date.max, notices=[], lenders={}).replay(reading)
        except RetirageError as error:
            if not (stale := _set_aside(error, file)):
                raise
            found.append(stale)
        else:
            return found


def _set_aside(error: RetirageError, file: CorrectionsFile) -> Stale | None:
    corrections, why = file.corrections, error.message
    if error.code in _ABOUT_THE_ORIGINAL and corrections.original:
        file.text = entries.key_set_aside(file.text, "original")
        return Stale("original", why, old=corrections.original)
    if error.code in _ABOUT_A_PAIR:
        name = str(why.values["name"])
        file.text = entries.with_table(file.text, "pairs", {k: v for k, v in corrections.pairs.items() if k != name})
        return Stale("pairs", Message("card-gone"), [name])
    for kind in Corrections.__struct_fields__:
        own = getattr(corrections, kind)
        for entry in own if isinstance(own, list) and error.where else []:
            if getattr(entry, "where", None) == error.where:
                file.text = entries.set_aside(file.text, int(entry.where.rpartition(":")[2]))
                return described(kind, entry, Message("card-gone") if error.code in ("no-card", "no-table") else why)
    return None


def described(kind: str, entry: Any, why: Message | None = None) -> Stale:
    words = (getattr(entry, key, None) for key in ("replace", "text", "title", "number", "variant", "name", "copies"))
    new = str(next(filter(None, words), ""))
    return Stale(kind, why, getattr(entry, "cards", []), getattr(entry, "find", ""), new, getattr(entry, "date", None))


def set_aside_in(file: CorrectionsFile) -> dict[int, Stale]:
    """By line. A proposal that was refused is not among them."""
    found = {}
    for line, text in entries.commented_entries(file.text).items():
        with contextlib.suppress(RetirageError):
            kind = text[2 : text.index("]")]
            (entry,) = getattr(parse_toml(text, file.path, Corrections), kind)
            if not getattr(entry, "proposed", False):
                found[line] = described(kind, entry)
    return found
