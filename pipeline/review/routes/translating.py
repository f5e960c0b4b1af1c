"""Translating a deck beside its original. What is typed goes into the sheet in raw/, as in a spreadsheet."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import flask
from flask import request
from flask.typing import ResponseReturnValue as Reply

from pipeline.errors import RetirageError
from pipeline.jobs.attachment import fingerprint_of
from pipeline.jobs.editing import ConflictError, CorrectionsFile, Editor
from pipeline.jobs.job import Job
from pipeline.jobs.library import free_name
from pipeline.jobs.reading import open_source
from pipeline.jobs.retyping import fixes_on, give_way
from pipeline.jobs.stale import described
from pipeline.jobs.worksheet import Draft, as_workbook, draft_of, write_worksheet
from pipeline.language import load_language
from pipeline.model.document import Deck
from pipeline.model.printing import PrintOptions
from pipeline.model.wording import has_art
from pipeline.report.worksheet import as_csv
from pipeline.review import web
from pipeline.review.forms import given, wrong
from pipeline.review.previews import preview
from pipeline.review.routes.library import opened
from pipeline.review.states import last_built
from pipeline.storage.workspace import ORIGINAL_THEME

routes = flask.Blueprint("translating", __name__)


def _original_of(job: Job) -> Job | None:
    """Of a sheet of `translate`, and of no other translation."""
    is_a_sheet = job.reading and any(region.translates for region in job.reading.regions)
    if not is_a_sheet or not (lender := next(filter(None, (job.lenders or {}).values()), None)):
        return None
    return Job(job.workspace, lender.name, reading=lender.reading, document=lender.deck, pictures=lender.pictures)


def _draft_of(job: Job) -> tuple[Job, Draft]:
    if not (original := _original_of(job)):
        raise wrong("original")
    return original, draft_of(original, job.result.lang, web.desk().source(job.name))


def translation_tab(job: Job) -> dict[str, Any]:
    desk = web.desk()
    others = {name: last_built(desk.workspace, name) for name in desk.sources() if name != job.name}
    decks = {name: deck for name, deck in others.items() if isinstance(deck, Deck)}
    variables: dict[str, Any] = {
        "originals": [name for name, deck in decks.items() if not deck.original],
        "translations": [name for name, deck in decks.items() if deck.original == job.name],
        "sentences": None,
    }
    if not _original_of(job):
        return variables
    draft = _draft_of(job)[1]
    rows = {row.memo.sentence: row for row in draft.rows()}
    parts = {word: web.word(key) for key, word in draft.words.items() if key.startswith("sheet_")}
    sentences = {
        card: list({text: (parts.get(part, part), rows[text]) for part, text in own}.values())
        for card, own in draft.sentences.items()
    }
    left = {card: sum(not row.typed or bool(row.to_check) for _, row in own) for card, own in sentences.items()}
    # A card that the original has gained enters the sheet with the next save.
    assert job.reading
    left |= {card: 1 for card in left.keys() - {region.original for region in job.reading.regions} if not left[card]}
    first = next((card for card in left if left[card]), next(iter(left)))
    chosen = request.args.get("item")
    card = next(card for card in draft.deck.faces if card.id == (chosen if chosen in left else first))
    corrections = Editor(job).corrections
    fixes = {
        row.memo.sentence: [described("fix", entry) for entry in fixes_on(row, draft, corrections)]
        for _, row in sentences[card.id]
    }
    return variables | {"sentences": sentences[card.id], "left": left, "twin": card, "fixes": fixes}


@routes.post("/doc/<name>/translate")
def start(name: str) -> Reply:
    desk, code = web.desk(), load_language(given(request.form, "lang")).code

    def started() -> web.Answer:
        job, new = desk.open(name), free_name(desk.workspace, f"{name}-{code}")
        write_worksheet(job, code, path := desk.workspace.root / "raw" / f"{new}.csv")
        if has_art(job.result):
            file = CorrectionsFile(desk.unread(new), fingerprint_of(path))
            file.set("theme", ORIGINAL_THEME)
            file.save()
        return opened(new, tab="translate")

    return web.slowly(name, started)


def _typed() -> dict[str, tuple[str, str]]:
    """By sentence: its translation as the page showed it, and as it is typed."""
    columns = (
        [text.replace("\r\n", "\n").strip() for text in request.form.getlist(key)]
        for key in ("sentence", "was", "typed")
    )
    return {sentence: (was, typed) for sentence, was, typed in zip(*columns, strict=False)}


@routes.post("/doc/<name>/sentences")
def save(name: str) -> Reply:
    def saved() -> web.Answer:
        desk = web.desk()
        job, source = desk.open(name), desk.source(name)
        original, draft = _draft_of(job)
        rows = {row.memo.sentence: row for row in draft.rows()}
        typed = {
            text: own for text, own in _typed().items() if text in rows and (own[0] != own[1] or rows[text].to_check)
        }
        if any(rows[text].typed not in own for text, own in typed.items()):
            raise ConflictError.of("changed-meanwhile")
        file, new = Editor(job), {text: new for text, (_, new) in typed.items()}
        give_way(file, draft, new)
        step = web.step("translate", request.form.get("title", ""))
        with desk.deciding, desk.journals[name].recording(step, [source, file.path]):
            if file.is_changed:
                file.save()
            write_worksheet(original, job.result.lang, source, new)
        try:
            desk.read(name, with_pdf=False)
        except RetirageError:
            return {"go": web.document_url(name)}
        return {"said": web.word("saved")}

    return web.slowly(name, saved)


@routes.post("/doc/<name>/sentences/preview")
def rendered(name: str) -> Reply:
    desk, key = web.desk(), given(request.form, "item")
    saved, typed = desk.open(name), {text: typed for text, (_, typed) in _typed().items()}
    file, draft = Editor(saved), _draft_of(saved)[1]
    give_way(file, draft, typed)
    job, folder = replace(desk.unread(name), draft=file.text), Path(tempfile.mkdtemp(dir=web.download_folder()))

    def drawn() -> bytes:
        (sheet := folder / f"{name}.csv").write_bytes(as_csv(draft.rows(typed)))
        open_source(job, sheet)
        job.notices = []
        return preview(job, key, PrintOptions())

    try:
        picture = desk.tasks.run(drawn)
    finally:
        shutil.rmtree(folder)
    deck = job.result
    assert isinstance(deck, Deck)
    doubts = [doubt for card in deck.faces if card.id == key for doubt in card.doubts if doubt.reason != "untranslated"]
    return web.picture_reply(picture, "png", [*map(web.teller(deck).doubt, doubts), *web.told(job.notices, deck)])


@routes.post("/doc/<name>/workbook")
def workbook(name: str) -> Reply:
    """To go on in a spreadsheet. Dropped on the page again, it replaces this one."""

    def offered() -> web.Answer:
        original, draft = _draft_of(web.desk().open(name))
        return web.downloads([(f"{name}.xlsx", as_workbook(original, draft.rows(), None))], web.word("file_ready"), [])

    return web.slowly(name, offered)
