"""The forms that change how a source is read. Each gives the subject of its step, and needs no document that builds."""

import json
from collections.abc import Callable

import msgspec
from msgspec.structs import asdict, replace

from pipeline.config.sizes import card_size
from pipeline.errata import entries
from pipeline.jobs.editing import CorrectionsFile
from pipeline.jobs.job import Job
from pipeline.model.corrections import PageChoice, Settings, Use
from pipeline.model.reading import Outline, Reading, Spot
from pipeline.model.wording import has_art
from pipeline.review.forms import Form, converted, given, numbers_in, picked, value_for, wrong
from pipeline.review.states import last_built
from pipeline.storage.workspace import ORIGINAL_THEME

# A form that leaves one of the first out clears it.
_ALWAYS, _IF_GIVEN = ("grid", "rotate", "kind", "theme"), ("size", "lang", "force_ocr")
_MOST_PAGES = 500


def _set(job: Job, file: CorrectionsFile, key: str, value: object) -> None:
    """What is chosen here wins over the flag of an earlier build."""
    if value != getattr(file.corrections, key):
        file.set(key, value)
        job.flags = replace(job.flags, **{key: None})


def _general(job: Job, file: CorrectionsFile, form: Form) -> str:
    for key in (*_ALWAYS, *(key for key in _IF_GIVEN if key in form)):
        _set(job, file, key, value_for(form, key, Settings))
    if form.get("size"):
        card_size(form["size"])
    if "backs" in form:
        pages = numbers_in(form, "back_pages", _MOST_PAGES) if form["backs"] == "pages" else []
        _set(job, file, "backs", pages if form["backs"] else None)
    return ""


def _columns(job: Job, file: CorrectionsFile, form: Form) -> str:
    chosen = {key.removeprefix("column-"): use for key, use in form.items() if key.startswith("column-") and use}
    file.text = entries.with_table(file.text, "columns", converted(chosen, dict[str, Use | Spot], "columns"))
    job.flags = replace(job.flags, columns=None)
    return ""


def _page(job: Job, file: CorrectionsFile, form: Form) -> str:
    """Leaves a page out, takes it back, or gives or forgets the outlines of its cards."""
    _, _, number = given(form, "action").partition(":")
    page = picked(job.load("ocr.json", Reading, "build").scanned, str(converted(number, int, "page") - 1), "page")
    choices = {(each.fingerprint, each.number): each for each in file.corrections.page or []}
    choice = choices.get(key := (page.fingerprint, page.number), PageChoice(fingerprint=key[0], number=key[1]))
    action = form["action"].partition(":")[0]
    if action == "outlines":
        try:
            outlines = converted(json.loads(given(form, "outlines")), list[Outline], "outlines")
        except json.JSONDecodeError as error:
            raise wrong("outlines") from error
        choices[key] = replace(choice, skip=not outlines, outlines=outlines or None)
    else:
        choices[key] = replace(choice, outlines=None) if action == "detect" else replace(choice, skip=action == "skip")
    kept = (each for each in choices.values() if each.skip or each.outlines)
    fields = [{name: msgspec.to_builtins(value) or None for name, value in asdict(each).items()} for each in kept]
    file.text = entries.with_table(file.text, "page", list(fields))
    return number


def _original(job: Job, file: CorrectionsFile, form: Form) -> str:
    """A translation with no art of its own is printed on its original's."""
    name = given(form, "original")
    _set(job, file, "original", name or None)
    if name and not file.corrections.theme and (original := last_built(job.workspace, name)) and has_art(original):
        _set(job, file, "theme", ORIGINAL_THEME)
    return name


ACTIONS: dict[str, Callable[[Job, CorrectionsFile, Form], str]] = {
    "settings": _general,
    "columns": _columns,
    "original": _original,
    **dict.fromkeys(["skip", "unskip", "outlines", "detect"], _page),
}
