"""Starts the page's server, and words its failures."""

import logging
import secrets
import tempfile

import flask
from flask import request
from flask.typing import ResponseReturnValue as Reply
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge
from werkzeug.serving import BaseWSGIServer, make_server

from pipeline.errors import RetirageError
from pipeline.review import web
from pipeline.review.desk import Desk
from pipeline.review.guard import guard
from pipeline.review.routes import deciding, documents, events, files, library, printing, translating
from pipeline.review.uploads import LARGEST_UPLOAD
from pipeline.storage.workspace import Workspace


def start_server(workspace: Workspace, port: int) -> tuple[BaseWSGIServer, str]:
    """A server on the loopback address only, and the address to open."""
    token = secrets.token_urlsafe(16)
    app = flask.Flask(__name__, static_folder=None)
    app.config.update(MAX_CONTENT_LENGTH=LARGEST_UPLOAD, MAX_FORM_PARTS=20_000, DESK=Desk(workspace))
    app.config["DOWNLOADS"] = tempfile.TemporaryDirectory(prefix="retirage-")
    for module in (library, documents, deciding, printing, translating, events, files):
        app.register_blueprint(module.routes, url_prefix=f"/{token}")
    app.register_error_handler(Exception, _failed)
    guard(app, token)
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = make_server("127.0.0.1", port, app, threaded=True)
    return server, f"http://127.0.0.1:{server.port}/{token}/"


def serve(server: BaseWSGIServer) -> None:
    """Until Ctrl-C."""
    server.serve_forever()
    finish(server)


def finish(server: BaseWSGIServer) -> None:
    assert isinstance(server.app, flask.Flask)
    server.app.config["DESK"].close()
    server.app.config["DOWNLOADS"].cleanup()


def _failed(error: Exception) -> Reply:
    if isinstance(error, RequestEntityTooLarge):
        error = RetirageError.of("upload-too-large", megabytes=LARGEST_UPLOAD // 10**6)
    elif isinstance(error, HTTPException):
        return error
    answer, status = web.explained(error)
    if request.endpoint == "documents.document" and (name := (request.view_args or {})["name"]) in web.desk().sources():
        return documents.failure_page(name, answer["error"]), status
    if request.endpoint in ("documents.document", "library.home", "events.event", "events.listing", "printing.printer"):
        return web.page("failure.html", message=answer["error"]), status
    return answer, status
