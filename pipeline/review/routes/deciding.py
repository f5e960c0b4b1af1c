"""Saves decisions, and undoes them."""

from pathlib import Path

import flask
from flask import request
from flask.typing import ResponseReturnValue as Reply

from pipeline.errors import RetirageError
from pipeline.jobs.attachment import fingerprint_of
from pipeline.jobs.editing import ConflictError, CorrectionsFile, Editor, write_like
from pipeline.jobs.job import Job
from pipeline.report.proofs import proofs_of
from pipeline.review import actions, settings, web
from pipeline.review.forms import given
from pipeline.review.journal import Step
from pipeline.review.routes.library import opened
from pipeline.review.versions import version_of, version_of_item, version_of_settings

routes = flask.Blueprint("deciding", __name__)
_MOST_TRIES = 4


@routes.post("/doc/<name>/decide")
def decide(name: str) -> Reply:
    action = given(request.form, "action").partition(":")[0]
    if action == "aside":
        return web.slowly(name, lambda: _set_aside(name))
    return _change_settings(name, action) if action in settings.ACTIONS else _decide(name)


def _decide(name: str) -> Reply:
    desk, form = web.desk(), request.form
    # What needs the worker is done before the lock is taken.
    extent = desk.tasks.run(lambda: actions.extent_of(desk.open(name), form)) if form["action"] == "area" else None
    for tries_left in reversed(range(_MOST_TRIES)):
        job = desk.open(name)
        editor = Editor(job)
        _check_version(job)
        outcome = actions.decide(job, editor, form, extent)
        if not outcome.others:
            editor.tried()
        with desk.deciding:
            # Another tab has saved meanwhile: the decision is tried again on top of that.
            if tries_left and not editor.is_current:
                continue
            with desk.journals[name].recording(web.step(*outcome.step), [editor.path, *outcome.others]):
                if editor.is_changed:
                    editor.save()
                for path, text in outcome.others.items():
                    write_like(path, text)
            break
    said = [web.word("saved"), *(web.word("voided", date=f"{date:%d/%m/%Y}") for date in editor.voided)]
    answer = {"said": " ".join(said)} | ({"go": web.document_url(name, item=outcome.item)} if outcome.item else {})
    if outcome.others:
        return web.slowly(name, lambda: _read_again(name, answer, has_step=True))
    desk.refresh(name)
    return answer


def _check_version(job: Job) -> None:
    """`seen` is the version of the form's own card, table or document, and is empty where it relies on none."""
    form = request.form
    assert job.reading
    if "seen" in form:
        own = [version_of_item(each) for each in proofs_of(job.result, job.reading, only=form.get("item", ""))]
        is_current = not form["seen"] or form["seen"] in own or form["seen"] == version_of(job)
    else:
        is_current = given(form, "version") == version_of(job)
    if not is_current:
        raise ConflictError.of("changed-meanwhile")


def _change_settings(name: str, action: str) -> Reply:
    desk, form = web.desk(), request.form
    if "seen" not in form:
        _check_version(desk.open(name))
    job, journal = desk.unread(name), desk.journals[name]
    with desk.deciding:
        file, steps = CorrectionsFile(job, fingerprint_of(desk.source(name))), len(journal.done)
        if form.get("seen") not in (None, "", version_of_settings(file.corrections)):
            raise ConflictError.of("changed-meanwhile")
        subject = settings.ACTIONS[action](job, file, form)
        with journal.recording(web.step(action, subject), [file.path]):
            if file.is_changed:
                file.save()
        desk.flags[name] = job.flags
    has_step = len(journal.done) > steps
    return web.slowly(name, lambda: _read_again(name, {"said": web.word("saved")}, has_step))


def _read_again(name: str, answer: web.Answer, has_step: bool) -> web.Answer:
    """A choice under which the document no longer builds is taken back, unless the page can offer to mend that."""
    desk = web.desk()
    had_failed = bool((before := desk.failure(name)) and not before.has_text)
    try:
        desk.read(name)
    except RetirageError as error:
        failure = desk.failure(name)
        if web.is_in_background() and failure and (failure.stale or had_failed):
            return {}
        if not has_step:
            raise
        with desk.deciding:
            desk.journals[name].undo()
            desk.journals[name].undone.clear()
        desk.flags.pop(name, None)
        desk.read(name)
        raise RetirageError.of("choice-not-kept", why=error.message) from error
    return answer


def _set_aside(name: str) -> web.Answer:
    desk = web.desk()
    stale, file = desk.stale_entries(name)
    with desk.deciding, desk.journals[name].recording(web.step("aside"), [file.path]):
        if stale:
            file.save()
    return opened(name) | {"said": web.word("set_aside_done", count=len(stale))}


@routes.post("/doc/<name>/undo")
def undo(name: str) -> Reply:
    return _turn(name, is_undoing=True)


@routes.post("/doc/<name>/redo")
def redo(name: str) -> Reply:
    return _turn(name, is_undoing=False)


def _turn(name: str, is_undoing: bool) -> Reply:
    desk, form = web.desk(), request.form
    source, journal = desk.source(name), desk.journals[name]
    if form.get("version") and "step" not in form:
        _check_version(desk.open(name))
    with desk.deciding:
        if not (steps := journal.done if is_undoing else journal.undone):
            raise RetirageError.of("nothing-to-undo")
        step = steps[-1]
        if form.get("step", str(step.id)) != str(step.id):
            raise ConflictError.of("decided-meanwhile", what=_described(step))
        if is_undoing and form.get("tab", step.tab) != step.tab and form.get("choice") != "undo":
            raise web.QuestionError.of("other-tabs-step", what=_described(step)).asking("undo")
        journal.undo() if is_undoing else journal.redo()
    answer = {"said": web.word("undone" if is_undoing else "redone", what=_described(step))}
    if web.is_in_background() and not _needs_reading(step, source):
        desk.refresh(name)
        return answer
    return web.slowly(name, lambda: opened(name) and answer)


def _needs_reading(step: Step, source: Path) -> bool:
    return step.kind in (*settings.ACTIONS, "aside", "term") or source in step.files


def _described(step: Step) -> str:
    return web.word(f"step_{step.kind}", name=step.subject)
