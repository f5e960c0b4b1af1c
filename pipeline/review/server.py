"""The review page's addresses."""

import datetime
import logging
import secrets
from pathlib import Path
from typing import Any

import flask
import msgspec
from flask import request
from flask.typing import ResponseReturnValue as Reply
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.serving import BaseWSGIServer, make_server

from pipeline.config.sizes import formats
from pipeline.errors import RetirageError, as_users_error
from pipeline.jobs.attachment import recipe_of
from pipeline.jobs.editing import ConflictError
from pipeline.report.proofs import proofs_of
from pipeline.report.wording import LANGUAGES, PAGES, Teller, render_page, words_of
from pipeline.review import actions
from pipeline.review.desk import Desk
from pipeline.review.guard import guard
from pipeline.review.previews import preview
from pipeline.review.uploads import LARGEST_UPLOAD, NameTakenError, store_uploads
from pipeline.storage.workspace import Workspace

pages = flask.Blueprint("pages", __name__, static_folder="static")


def start_server(workspace: Workspace, port: int) -> tuple[BaseWSGIServer, str]:
    """A server on the loopback address only, and the address to open."""
    token = secrets.token_urlsafe(16)
    app = flask.Flask(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=LARGEST_UPLOAD, MAX_FORM_PARTS=20_000, DESK=Desk(workspace))
    app.register_blueprint(pages, url_prefix=f"/{token}")
    guard(app, token)
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", port, app, threaded=True)
    return server, f"http://127.0.0.1:{server.port}/{token}/"


def serve(server: BaseWSGIServer) -> None:
    """Until Ctrl-C."""
    server.serve_forever()
    assert isinstance(server.app, flask.Flask)
    server.app.config["DESK"].close()


def _desk() -> Desk:
    desk: Desk = flask.current_app.config["DESK"]
    return desk


def _lang() -> str:
    asked = (tag.split("-")[0].lower() for tag, _ in request.accept_languages)
    return next((lang for lang in asked if lang in LANGUAGES), "en" if request.accept_languages else "fr")


def _page(template: str, **variables: Any) -> str:
    return render_page(
        Path(__file__).parent / "pages" / template,
        _lang(),
        url=lambda page, **values: flask.url_for(f"pages.{page}", **values),
        **variables,
    )


@pages.errorhandler(Exception)
def failed(error: Exception) -> Reply:
    if isinstance(error, RequestEntityTooLarge):
        error = RetirageError(f"these files are over {LARGEST_UPLOAD // 10**6} MB", "Copy them into raw/ yourself.")
    elif isinstance(error, HTTPException):
        return error
    elif isinstance(error, msgspec.ValidationError | LookupError | ValueError):
        error = RetirageError(f"a value is missing or wrong ({error})", "Check the form.")
    message = Teller(_lang()).explain(as_users_error(error))
    status = 409 if isinstance(error, ConflictError | NameTakenError) else 400
    if request.endpoint == "pages.document":
        name = (request.view_args or {})["name"]
        return _page("failure.html", message=message, name=name, can_undo=bool(_desk().steps[name])), status
    return {"error": message, "is_taken": isinstance(error, NameTakenError)}, status


@pages.get("/")
def home() -> Reply:
    return _page("home.html", names=list(_desk().sources()), opened=request.args.get("open"))


@pages.post("/upload")
def upload() -> Reply:
    desk, files = _desk(), [(file.filename or "", file.stream) for file in request.files.getlist("files")]
    may_replace = "replace" in request.form
    sources = desk.run(lambda: store_uploads(desk.workspace, files, may_replace))
    names = [desk.workspace.name_of(source, []) for source in sources]
    for name in names:
        desk.read(name)
    return {"go": flask.url_for(".document", name=names[0])}


@pages.get("/progress")
def progress() -> Reply:
    stage, done = _desk().progress
    return {"stage": words_of(_lang()).page.get(stage, ""), "done": done}


@pages.post("/doc/<name>/read")
def read(name: str) -> Reply:
    _desk().read(name)
    return {"go": flask.url_for(".document", name=name)}


@pages.get("/doc/<name>/")
def document(name: str) -> Reply:
    desk = _desk()
    desk.source(name)
    recipe = recipe_of(desk.workspace, name)
    if not (desk.workspace.out / name / "corrected.json").is_file() or (recipe and not recipe.use_fixes):
        return flask.redirect(flask.url_for(".home", open=name))
    job = desk.open(name)
    assert job.reading
    proofs = proofs_of(job.result, job.reading)
    questions = [(proof, index) for proof in proofs for index in range(len(proof.questions))]
    proof = next((proof for proof in proofs if proof.key == request.args.get("item")), None)
    # A settled doubt leaves its place in the list to the next one.
    at = min(max(0, request.args.get("doubt", 0, int)), len(questions) - 1)
    if proof:
        at = next((at for at, (owner, _) in enumerate(questions) if owner is proof), -1)
    tab = request.args.get("tab", "proof")
    return _page(
        f"{tab if tab in ('pages', 'print') else 'proof'}.html",
        name=name,
        tab=tab,
        document=job.result,
        reading=job.reading,
        settings=job.decisions(job.reading.fingerprint)[1],
        proofs=proofs,
        proof=proof or (questions[at][0] if questions else proofs[0]),
        question_index=questions[at][1] if at >= 0 else None,
        at=at,
        total=len(questions),
        version=desk.version(job),
        can_undo=bool(desk.steps[name]),
        pictures=flask.url_for(".picture", name=name, path="_")[:-1],
        icons=sorted(desk.workspace.icons()),
        themes=desk.workspace.theme_names(),
        formats=formats(),
        today=datetime.date.today(),
    )


@pages.post("/doc/<name>/decide")
def decide(name: str) -> Reply:
    desk = _desk()
    steps = len(desk.steps[name])
    with desk.deciding(name, request.form["version"]) as (job, editor, others):
        must_reread = actions.decide(job, editor, others, request.form)
    if must_reread:
        desk.read_or_undo(name, job.flags, has_step=len(desk.steps[name]) > steps)
    else:
        desk.refresh(name)
    words = words_of(_lang()).page
    said = [words["saved"].format(file=editor.path.name if not others else min(others).name)]
    return {"said": " ".join(said + [words["voided"].format(date=f"{date:%d/%m/%Y}") for date in editor.voided])}


@pages.post("/doc/<name>/undo")
def undo(name: str) -> Reply:
    _desk().undo(name, request.form.get("version"))
    _desk().read(name)
    return {"said": words_of(_lang()).page["undone"]}


@pages.post("/doc/<name>/print")
def print_(name: str) -> Reply:
    desk, form = _desk(), request.form
    desk.read(name)
    return flask.Response(desk.run(lambda: actions.printed(desk.open(name), form)), mimetype="application/pdf")


@pages.get("/doc/<name>/preview")
def rendered(name: str) -> Reply:
    desk, key, options = _desk(), request.args.get("item", ""), actions.print_options(request.args)
    return flask.Response(desk.run(lambda: preview(desk.open(name), key, options)), mimetype="image/png")


@pages.get("/doc/<name>/picture/<path:path>")
def picture(name: str, path: str) -> Reply:
    _desk().source(name)
    if not path.endswith((".jpg", ".png")):
        flask.abort(404)
    return flask.send_from_directory((_desk().workspace.out / name).resolve(), path)


@pages.get("/static/proofs.css")
def shared_style() -> Reply:
    return flask.send_file(PAGES / "proofs.css")


@pages.get("/icon/<name>")
def icon(name: str) -> Reply:
    return flask.send_file(_desk().workspace.icons()[name].resolve())
