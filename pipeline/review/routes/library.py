"""The list of documents: dropping, renaming, the bin."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import flask
from flask import request
from flask.typing import ResponseReturnValue as Reply

from pipeline.errors import RetirageError
from pipeline.jobs import library
from pipeline.jobs.eventfiles import events_with
from pipeline.model.document import Document
from pipeline.review import uploads, web
from pipeline.review.forms import given, picked, wrong
from pipeline.review.states import Failure, doubts_to_settle, last_built

routes = flask.Blueprint("library", __name__)


@dataclass
class Listed:
    name: str
    document: Document | None
    doubts: int
    failure: Failure | None
    # Whether it opens with no wait.
    is_read: bool


@routes.get("/")
def home() -> Reply:
    desk, listed = web.desk(), []
    for name in desk.sources():
        built = last_built(desk.workspace, name)
        listed.append(
            Listed(name, built, doubts_to_settle(built) if built else 0, desk.failure(name), desk.is_read(name))
        )
    return web.page(
        "home.html",
        listed=listed,
        busy={task.name for task in desk.tasks.under_way},
        binned=library.in_the_bin(desk.workspace),
        opened=request.args.get("open"),
        teller=web.teller,
    )


def staged_files(field: str = "files") -> list[Path]:
    return uploads.staged(
        web.desk().workspace, [(each.filename or "", each.stream) for each in request.files.getlist(field)]
    )


def opened(name: str, **where: object) -> web.Answer:
    """Reads a document. The page goes on to it even if that fails, to say what can be done."""
    try:
        web.desk().read(name)
    except RetirageError:
        if not web.is_in_background():
            raise
    return {"go": web.document_url(name, **where), "ready": web.word("ready", name=name)}


@routes.post("/upload")
def upload() -> Reply:
    desk, files = web.desk(), staged_files()
    choice = request.form.get("choice") or ("replace" if "replace" in request.form else None)

    def stored() -> web.Answer:
        names, refusals = [], []
        try:
            # Again, as an earlier drop may have been stored meanwhile.
            for drop in uploads.drops_of(desk.workspace, files, web.is_in_background()):
                try:
                    names.append(uploads.store(desk, drop, choice))
                except RetirageError as error:
                    refusals.append(error)
        finally:
            shutil.rmtree(files[0].parent)
        if not names:
            raise refusals[0]
        answer, *others = map(opened, names)
        if refusals:
            return {"go": flask.url_for(".home"), "error": " ".join(map(web.teller().explain, refusals))}
        return {"go": flask.url_for(".home")} if others and web.is_in_background() else answer

    try:
        drops = uploads.drops_of(desk.workspace, files, web.is_in_background())
        if not choice and (
            asked := [each for each in drops if each.rival and not uploads.is_there_already(desk, each)]
        ):
            raise asked[0].question
    except RetirageError:
        shutil.rmtree(files[0].parent)
        raise
    return web.slowly(drops[0].name, stored)


@routes.post("/doc/<name>/read")
def read(name: str) -> Reply:
    web.desk().source(name)
    return web.slowly(name, lambda: opened(name))


@routes.post("/doc/<name>/pages")
def add_pages(name: str) -> Reply:
    files = staged_files()

    def added() -> web.Answer:
        try:
            uploads.add_pages(web.desk(), name, files)
        finally:
            shutil.rmtree(files[0].parent)
        return opened(name, tab="pages")

    return web.slowly(name, added)


@routes.post("/doc/<name>/rename")
def rename(name: str) -> Reply:
    desk, typed = web.desk(), given(request.form, "title").replace("/", "-").replace("\\", "-")
    if not typed.strip(".~ "):
        raise wrong("title")

    def renamed() -> web.Answer:
        if (new := uploads.safe_name(typed)) != name:
            library.rename(desk.workspace, name, desk.source(name), new)
            desk.forget(name)
            opened(new)
        return {"said": web.word("renamed", name=new)}

    return web.slowly(name, renamed)


@routes.post("/doc/<name>/remove")
def remove(name: str) -> Reply:
    desk = web.desk()
    if "choice" not in request.form and (users := desk.translations_of(name) + events_with(desk.workspace, name)):
        raise web.QuestionError.of("document-in-use", name=name, users=users).asking("remove")

    def removed() -> web.Answer:
        library.remove(desk.workspace, name, desk.source(name))
        desk.forget(name)
        return {"said": web.word("removed", name=name)}

    return web.slowly(name, removed)


@routes.post("/bin/<key>/restore")
def restore(key: str) -> Reply:
    workspace = web.desk().workspace
    binned = picked(library.in_the_bin(workspace), key, "bin")

    def restored() -> web.Answer:
        opened(name := library.restore(workspace, binned))
        return {"said": web.word("restored", name=name)}

    return web.slowly(binned.source.name, restored)


@routes.post("/bin/<key>/delete")
def delete(key: str) -> Reply:
    binned = picked(library.in_the_bin(web.desk().workspace), key, "bin")
    if request.form.get("choice") != "delete":
        raise web.QuestionError.of("delete-for-good", name=binned.source.name).asking("delete")
    shutil.rmtree(binned.folder)
    return {}
