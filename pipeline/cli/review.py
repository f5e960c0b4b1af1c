"""review: the local page."""

import threading
import webbrowser
from pathlib import Path
from urllib.parse import quote

import click

from pipeline.cli import options
from pipeline.storage.workspace import Workspace


@click.command()
@click.argument("doc", required=False)
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="On 127.0.0.1 (any free one).")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@options.out
def review(doc: str | None, port: int, no_browser: bool, out: Path | None) -> None:
    """Drop in scans, settle doubts, add errata and print, in the browser."""
    from pipeline.review.server import serve, start_server

    server, address = start_server(Workspace.find(out=out), port)
    address += f"?open={quote(doc)}" if doc else ""
    click.echo(address)
    click.echo(
        "Leave this running while you use that page. Ctrl-C stops it; every decision is saved already.", err=True
    )
    if not no_browser:
        # A text browser would not return until it is closed.
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    serve(server)
