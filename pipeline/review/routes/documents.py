"""One document's tabs."""

import datetime
from dataclasses import replace
from typing import Any, get_args

import flask
from flask import request
from flask.typing import ResponseReturnValue as Reply

from pipeline.config.sizes import formats
from pipeline.errors import RetirageError
from pipeline.jobs.attachment import recipe_of
from pipeline.jobs.changes import first_erratum
from pipeline.jobs.editing import Editor
from pipeline.jobs.job import Job
from pipeline.jobs.stale import set_aside_in
from pipeline.model.corrections import Use
from pipeline.model.document import Deck
from pipeline.model.reading import Spot
from pipeline.model.wording import scans_of
from pipeline.ocr import Source
from pipeline.report.proofs import Proof, proofs_of
from pipeline.review import actions, web
from pipeline.review.forms import print_options
from pipeline.review.previews import preview
from pipeline.review.routes.translating import translation_tab
from pipeline.review.states import last_built, titles_of
from pipeline.review.versions import version_of, version_of_item, version_of_settings

routes = flask.Blueprint("documents", __name__)
_TABS = ("proof", "cards", "pages", "translate", "print", "export")
_FOR_DECKS = ("cards", "translate", "area")
# Screens that belong to a tab.
_WITHIN = {"outlines": "pages", "area": "proof"}


@routes.get("/doc/<name>/")
def document(name: str) -> Reply:
    desk = web.desk()
    if (failure := desk.failure(name)) and not failure.has_text:
        return failure_page(name, web.teller().explain(failure.error))
    recipe = recipe_of(desk.workspace, name)
    if not (desk.workspace.out / name / "corrected.json").is_file() or (recipe and not recipe.use_fixes):
        return flask.redirect(flask.url_for("library.home", open=name))
    job = desk.open(name)
    assert job.reading
    tabs = [tab for tab in _TABS if isinstance(job.result, Deck) or tab not in _FOR_DECKS]
    screen = request.args.get("tab", "proof")
    screen = screen if _WITHIN.get(screen, screen) in tabs else "proof"
    proofs = proofs_of(job.result, job.reading)
    variables: dict[str, Any] = _frame(job) | _place_in(proofs) | {"tabs": tabs, "tab": _WITHIN.get(screen, screen)}
    proof = variables["proof"]
    variables |= {"document": job.result, "reading": job.reading, "proofs": proofs, "titles": titles_of(job.result)}
    variables |= {"version": version_of(job), "seen": version_of_item(proof), "teller": web.teller(job.result)}
    variables |= {"original": job.original, "theme_icons": sorted(desk.workspace.icons()), "withdrawn": job.withdrawn}
    variables |= {"since": first_erratum(job.result), "proposals": job.proposals}
    variables["original_titles"] = titles_of(job.original)
    variables["notices"] = web.told(job.notices, job.result)
    variables["scanned"] = {getattr(owner, "id", "") for owner, _ in scans_of(job.result)}
    if screen == "pages":
        variables |= _source_tab(job) | {"set_aside": set_aside_in(Editor(job))}
    elif screen == "translate":
        variables |= translation_tab(job)
    elif screen == "outlines" and not 0 < request.args.get("page", 0, int) <= len(job.reading.scanned):
        return flask.redirect(web.document_url(name, tab="pages"))
    elif screen == "area" and not (proof.card and proof.key in variables["scanned"]):
        return flask.redirect(web.document_url(name, item=proof.key))
    return web.page(f"{screen}.html", number=request.args.get("page", 0, int), **variables)


def _frame(job: Job) -> dict[str, Any]:
    workspace = job.workspace
    return {
        "name": job.name,
        "journal": web.desk().journals[job.name],
        "pictures": flask.url_for("files.picture", name=job.name, path="_")[:-1],
        "themes": workspace.theme_names(),
        "formats": formats(),
        "today": datetime.date.today(),
    }


def _place_in(proofs: list[Proof]) -> dict[str, Any]:
    """The card or table that the address asks for, and the doubt to show on it."""
    questions = [(proof, index) for proof in proofs for index in range(len(proof.questions))]
    proof = next((proof for proof in proofs if proof.key == request.args.get("item")), None)
    # A settled doubt leaves its place in the list to the next one.
    at = min(max(0, request.args.get("doubt", 0, int)), len(questions) - 1)
    if proof:
        at = next((at for at, (owner, _) in enumerate(questions) if owner is proof), -1)
    return {
        "proof": proof or (questions[at][0] if questions else next(iter(proofs), Proof("*", "", [], []))),
        "question_index": questions[at][1] if at >= 0 else None,
        "at": at,
        "total": len(questions),
    }


def _source_tab(job: Job) -> dict[str, Any]:
    source = Source(web.desk().source(job.name), job.flags.encoding)
    corrections, settings = job.decisions(source.fingerprint)
    return {
        "settings": settings,
        "seen": version_of_settings(corrections),
        "is_scanned": source.is_scanned,
        "columns": source.columns(settings),
        "uses": [*get_args(Use), *get_args(Spot)],
    }


def failure_page(name: str, message: str) -> str:
    """With the settings that may mend it, if the source and its corrections can be opened at all."""
    desk = web.desk()
    job, failure = desk.unread(name), desk.failure(name)
    try:
        source = _source_tab(job)
    except RetirageError:
        source = {}
    titles = titles_of(last_built(desk.workspace, name))
    stale = failure.stale if failure else []
    return web.page(
        "failure.html", message=message, stale=stale, titles=titles, teller=web.teller(), **_frame(job), **source
    )


@routes.get("/doc/<name>/preview")
@routes.post("/doc/<name>/preview")
def rendered(name: str) -> Reply:
    """Posted the editor's form, it shows the text as it is typed. Nothing is saved."""
    desk, values = web.desk(), request.values
    job = desk.open(name)
    if request.method == "POST":
        actions.retype(job, editor := Editor(job), request.form)
        job = replace(job, draft=editor.text)
        assert job.reading
        job.replay(job.reading)
    key, deck = values.get("item", ""), job.result
    if isinstance(deck, Deck) and not key and (variant := values.get("variant")):
        key = next((card.id for card in deck.cards if card.variant == variant), "")
    if isinstance(deck, Deck) and not deck.cards:
        raise RetirageError.of("nothing-to-print")
    job.notices = []
    options = print_options(request.args)
    picture = desk.tasks.run(lambda: preview(job, key, options, "small" in values))
    return web.picture_reply(picture, "png", web.told(job.notices, deck))
