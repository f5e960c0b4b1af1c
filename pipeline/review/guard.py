"""Keeps other sites, and other users of the machine, from driving the review server."""

import secrets
from urllib.parse import urlsplit

import flask

from pipeline.report.wording import LANGUAGES, words_of

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob: data:; frame-ancestors 'none'; base-uri 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def guard(app: flask.Flask, token: str) -> None:
    """Every address starts with the token. Cookies would not do: all ports of localhost share them."""

    @app.before_request
    def check() -> None:
        request = flask.request
        given = request.path.split("/")[1]
        # Another name for this machine means that a site has pointed its own at us.
        is_local = urlsplit(f"//{request.host}").hostname in ("127.0.0.1", "localhost")
        is_ours = request.headers.get("Origin") in (None, f"http://{request.host}")
        if not (is_local and is_ours and secrets.compare_digest(given.encode(), token.encode())):
            message = "".join(f"{words_of(lang).page['offline']}\n\n" for lang in LANGUAGES)
            flask.abort(flask.Response(message, 403, mimetype="text/plain"))

    @app.after_request
    def restrict(response: flask.Response) -> flask.Response:
        response.headers.update(_HEADERS)
        return response
