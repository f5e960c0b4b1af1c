"""What every address shares: the desk, the reader's language, pages, slow work and downloads."""

import json
import logging
import secrets
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import flask
from flask import request
from flask.typing import ResponseReturnValue as Reply

from pipeline.errors import Message, Notice, as_users_error
from pipeline.jobs.editing import ConflictError
from pipeline.model.document import Document
from pipeline.report.wording import LANGUAGES, Teller, render_page, words_of
from pipeline.review.desk import Desk
from pipeline.review.journal import Step
from pipeline.review.states import last_built, titles_of

Answer = dict[str, Any]


class QuestionError(ConflictError):
    """The page asks, and sends the form again with one of these as its `choice`."""

    choices: tuple[str, ...] = ()

    def asking(self, *choices: str) -> "QuestionError":
        self.choices = choices
        return self


def desk() -> Desk:
    own: Desk = flask.current_app.config["DESK"]
    return own


def lang() -> str:
    asked = (tag.split("-")[0].lower() for tag, _ in request.accept_languages)
    return next((each for each in asked if each in LANGUAGES), "en" if request.accept_languages else "fr")


def word(key: str, **values: object) -> str:
    return words_of(lang()).page[key].format(**values)


def teller(document: Document | None = None) -> Teller:
    name = (request.view_args or {}).get("name")
    if not document and name in desk().sources():
        document = last_built(desk().workspace, name)
    return Teller(lang(), titles_of(document))


def told(notices: Iterable[Notice], document: Document | None = None) -> list[str]:
    """Plain strings are about files that only the terminal's users edit."""
    return list(dict.fromkeys(map(teller(document).tell, (each for each in notices if isinstance(each, Message)))))


def step(kind: str, subject: str = "") -> Step:
    return Step(kind, subject, request.form.get("tab", ""))


def document_url(name: str, **values: Any) -> str:
    return flask.url_for("documents.document", name=name, **values)


def page(template: str, **variables: Any) -> str:
    return render_page(Path(__file__).parent / "pages" / template, lang(), url=flask.url_for, **variables)


def explained(error: Exception) -> tuple[Answer, int]:
    known = as_users_error(error)
    if known.code == "internal":
        logging.getLogger(__name__).error("Retirage itself failed", exc_info=error)
    answer: Answer = {"error": teller().explain(known), "code": known.code, "is_taken": False}
    if isinstance(known, QuestionError):
        answer["choices"] = [[choice, word(f"choice_{choice}")] for choice in known.choices]
        answer["is_taken"] = known.code in ("file-exists", "pictures-exist")
    return answer, 409 if isinstance(known, ConflictError) else 500 if known.code == "internal" else 400


def is_in_background() -> bool:
    return "background" in request.form


def slowly(name: str, work: Callable[[], Answer]) -> Reply:
    """Answers once the work is done. With `background`, answers at once with a task to follow at /progress."""

    @flask.copy_current_request_context
    def answered() -> tuple[Answer, int]:
        try:
            return work(), 200
        except Exception as error:
            return explained(error)

    is_followed = is_in_background()
    task = desk().tasks.start(name, answered)
    answer: tuple[Answer, int] = ({"task": task.id}, 202) if is_followed else task.future.result()
    return answer


def downloads(files: Iterable[tuple[str, bytes]], said: str, notices: list[str]) -> Answer:
    """The files wait in a temporary folder, which goes when the page is stopped."""
    links = []
    for name, content in files:
        key = secrets.token_hex(8)
        (download_folder() / key).write_bytes(content)
        links.append([name, flask.url_for("files.download", key=key, file=name)])
    return {"downloads": links, "said": said, "notices": notices}


def download_folder() -> Path:
    folder: tempfile.TemporaryDirectory[str] = flask.current_app.config["DOWNLOADS"]
    return Path(folder.name)


def picture_reply(content: bytes, kind: str, notices: list[str] | None = None) -> Reply:
    return flask.Response(content, mimetype=f"image/{kind}", headers={"X-Notices": json.dumps(notices or [])})
