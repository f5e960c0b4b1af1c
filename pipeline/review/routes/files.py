"""Scripts, styles, pictures and downloads, and the progress of slow work."""

from pathlib import Path

import flask
from flask import request
from flask.typing import ResponseReturnValue as Reply

from pipeline.report.wording import PAGES, words_of
from pipeline.review import web
from pipeline.review.previews import page_picture

routes = flask.Blueprint("files", __name__)
# Stated here: Python would ask Windows's registry, where a script may be listed as plain text.
_TYPES = {
    ".js": "text/javascript",
    ".css": "text/css",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".pdf": "application/pdf",
}


def _sent(folder: Path, name: str, saved_as: str | None = None) -> Reply:
    """The file is read and closed at once: the server would leave it open when a browser hangs up."""
    kind = _TYPES.get(Path(saved_as or name).suffix.lower(), "application/octet-stream")
    with flask.send_from_directory(
        folder.resolve(), name, mimetype=kind, as_attachment=bool(saved_as), download_name=saved_as
    ) as reply:
        reply.make_sequence()
    return reply


@routes.get("/static/<filename>")
def static_file(filename: str) -> Reply:
    return _sent(PAGES if filename == "proofs.css" else Path(__file__).parents[1] / "static", filename)


@routes.get("/icon/<name>")
def icon(name: str) -> Reply:
    path = web.desk().workspace.icons().get(name) or flask.abort(404)
    return _sent(path.parent, path.name)


@routes.get("/doc/<name>/picture/<path:path>")
def picture(name: str, path: str) -> Reply:
    web.desk().source(name)
    if not path.endswith((".jpg", ".png")):
        flask.abort(404)
    return _sent(web.desk().workspace.out / name, path)


@routes.get("/doc/<name>/page/<int:number>")
def scanned_page(name: str, number: int) -> Reply:
    """As its file gives it."""
    desk = web.desk()
    content = desk.tasks.run(lambda: page_picture(desk.source(name), number)) or flask.abort(404)
    return web.picture_reply(content, "jpeg")


@routes.get("/download/<key>/<file>")
def download(key: str, file: str) -> Reply:
    return _sent(web.download_folder(), key, saved_as=file)


@routes.get("/progress")
def progress() -> Reply:
    """With the answers of those tasks that the page asks for, as in ?task=1&task=2. None for one that is unknown."""
    tasks, words = web.desk().tasks, words_of(web.lang()).page
    under_way = [
        {"id": task.id, "name": task.name, "stage": words.get(task.stage, words["waiting"]), "done": task.done}
        for task in tasks.under_way
    ]
    asked = set(request.args.getlist("task", int)) - {task["id"] for task in under_way}
    futures = {task.id: task.future for task in tasks.listed}
    answers = {key: futures[key].result()[0] if key in futures else None for key in asked}
    first = under_way[0] if under_way else {"stage": "", "done": 0}
    return {"stage": first["stage"], "done": first["done"], "tasks": under_way, "answers": answers}
