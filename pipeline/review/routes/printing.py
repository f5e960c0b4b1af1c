"""What is downloaded: cards, the players' notice, exports, and the printer's test page."""

import io
import zipfile
from collections.abc import Iterable

import flask
import msgspec
from flask import request
from flask.typing import ResponseReturnValue as Reply

from pipeline.compare.announcement import as_markdown
from pipeline.config import lookup
from pipeline.config.sizes import formats, paper_size
from pipeline.errors import RetirageError
from pipeline.jobs.allotment import Item
from pipeline.jobs.changes import changes_since, first_erratum, notice_pdf
from pipeline.jobs.editing import save_settings
from pipeline.jobs.events import print_event
from pipeline.jobs.exporting import export_document, exported, notice_docx
from pipeline.jobs.job import Job
from pipeline.jobs.printing import Selection, calibration_pdf, print_document, select_cards
from pipeline.language import load_language
from pipeline.model.document import Deck
from pipeline.model.event import Count, Event
from pipeline.model.printing import ExportFormat, Printer, PrintOptions, Shift
from pipeline.review import web
from pipeline.review.forms import converted, given, picked, print_options, value_for
from pipeline.review.states import doubts_to_settle
from pipeline.text.dates import parse_date

routes = flask.Blueprint("printing", __name__)
# Exports that every build writes.
_BUILT = {"csv": "cards.csv", "markdown": "text.md", "json": "data.json"}


def _current(name: str) -> Job:
    """From the source as it is now."""
    web.desk().read(name)
    job = web.desk().open(name)
    job.notices = []
    return job


def _variants(job: Job) -> list[str]:
    return [variant] if isinstance(job.result, Deck) and (variant := request.form.get("variant")) else []


@routes.post("/doc/<name>/print")
def print_(name: str) -> Reply:
    def offered() -> web.Answer:
        pdf = _printed(job := _current(name))
        doubts = [web.word("doubts_in", name=name, total=total)] if (total := doubts_to_settle(job.result)) else []
        return web.downloads([(f"{name}.pdf", pdf)], web.word("downloaded"), doubts + web.told(job.notices, job.result))

    if web.is_in_background():
        return web.slowly(name, offered)
    work = flask.copy_current_request_context(lambda: _printed(_current(name)))
    return flask.Response(web.desk().tasks.run(work), mimetype="application/pdf")


def _printed(job: Job) -> bytes:
    form = request.form
    options, force = print_options(form), "force" in form
    if form.get("what") == "event":
        plan = {
            "name": form.get("event", "").strip() or job.result.title,
            "each_player": str(Item(1, job.name, _variants(job))),
        }
        plan |= {"players": converted(given(form, "players"), Count, "players")}
        event = converted(msgspec.structs.asdict(options) | plan, Event, "event")
        return print_event(job.workspace, event, job.workspace.root, None, force).files[None]
    since = parse_date(given(form, "since")) if form.get("what") == "changed" else None
    copies = min(1000, max(1, converted(form.get("copies") or 1, int, "copies")))
    if not (result := print_document(job, options, Selection(_variants(job), since, None, copies), force)):
        raise RetirageError.of("nothing-changed")
    return result[0]


@routes.post("/doc/<name>/notice")
def notice(name: str) -> Reply:
    def offered() -> web.Answer:
        job, form = _current(name), request.form
        since = parse_date(form["since"]) if form.get("since") else first_erratum(job.result)
        variants, deck = _variants(job), job.result
        cards = select_cards(deck, Selection(variants)) if variants and isinstance(deck, Deck) else None
        if not (comparison := changes_since(job, since, cards)).differences:
            raise RetirageError.of("nothing-changed")
        options = PrintOptions(theme=form.get("theme") or None, paper=form.get("paper") or None)
        writers = {
            "pdf": lambda: notice_pdf(job, comparison, options),
            "docx": lambda: notice_docx(job, comparison, options),
            "md": lambda: as_markdown(comparison, load_language(deck.lang).phrases).encode(),
        }
        content = picked(writers, suffix := form.get("format", "pdf"), "format")()
        return web.downloads([(f"{name}-errata.{suffix}", content)], web.word("file_ready"), [])

    return web.slowly(name, offered)


@routes.post("/doc/<name>/export")
def export(name: str) -> Reply:
    def offered() -> web.Answer:
        job, form = _current(name), request.form
        files, said = _exported(job, given(form, "to"), form.get("url", "").strip())
        return web.downloads(files, said, web.told(job.notices, job.result))

    return web.slowly(name, offered)


def _exported(job: Job, to: str, url: str) -> tuple[list[tuple[str, bytes]], str]:
    if to in _BUILT and (path := job.folder / _BUILT[to]).is_file():
        return [(job.name + path.suffix, path.read_bytes())], web.word("file_ready")
    target, options = converted(to, ExportFormat, "to"), print_options(request.form)
    if target == "tts" and not url:
        # The simulator finds its pictures on this disk, so they must stay in a known place.
        written = export_document(job, options, _variants(job), target, job.folder / target, None)[0]
        return [(path.name, path.read_bytes()) for path in written if path.suffix == ".json"], web.word("tts_ready")
    files = list(exported(job, options, _variants(job), target, url)[0])
    return files if len(files) == 1 else [(f"{job.name}-{target}.zip", _zipped(files))], web.word("file_ready")


def _zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        for name, content in files:
            archive.writestr(name, content)
    return saved.getvalue()


@routes.get("/printer")
def printer() -> Reply:
    return web.page(
        "printer.html", printer=lookup.with_printer(web.desk().workspace, PrintOptions()), formats=formats()
    )


@routes.post("/printer")
def set_printer() -> Reply:
    workspace, form = web.desk().workspace, request.form
    offset = [converted(form.get(axis) or 0, Shift, axis) for axis in ("x", "y")]
    values = {key: value_for(form, key, Printer) for key in ("paper", "flip", "margin")}
    paper_size(values["paper"])
    save_settings(lookup.printer_file(workspace), values | {"offset": offset})
    if "test" not in form:
        return {"said": web.word("saved")}
    return web.slowly(
        web.word("printer"),
        lambda: web.downloads(
            [("calibration.pdf", calibration_pdf(workspace, web.lang(), PrintOptions()))], web.word("downloaded"), []
        ),
    )
