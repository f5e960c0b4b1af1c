"""What changed in a document: since a date, or from one edition to another."""

import datetime
from dataclasses import replace

from pipeline.compare.differences import differences
from pipeline.config.sizes import paper_size
from pipeline.errata.drafting import Proposal
from pipeline.errors import RetirageError
from pipeline.jobs.build import Job
from pipeline.jobs.editing import Editor
from pipeline.language import load_language
from pipeline.model.difference import Comparison
from pipeline.model.document import Deck, Document, open_doubts
from pipeline.model.printing import PrintOptions
from pipeline.report.listings import describe_doubt
from pipeline.text.markup import plain


def changes_since(job: Job, date: datetime.date) -> Comparison:
    """Errata of that day included."""
    new = job.result
    assert job.reading
    eve = max(date, datetime.date(1, 1, 2)) - datetime.timedelta(days=1)
    old = replace(job, as_of=min(eve, job.as_of or datetime.date.today()), notices=[]).replay(job.reading)
    phrases = load_language(new.lang).phrases
    notes = dict.fromkeys(revision.note for revision in new.revisions if revision.date >= date and revision.note)
    period = phrases["since"].format(date=date.strftime(phrases["date"]))
    return Comparison(plain(new.title), period, list(notes), differences(old, new, phrases, ids_hold=True))


def changes_between(old: Document, new: Document, ids_hold: bool = False) -> Comparison:
    if isinstance(old, Deck) != isinstance(new, Deck):
        raise RetirageError.of("deck-and-sheet")
    phrases = load_language(new.lang).phrases
    return Comparison(plain(new.title), phrases["between"], [], differences(old, new, phrases, ids_hold))


def changes_by(
    editor: Editor, proposals: list[Proposal], date: datetime.date, note: str | None
) -> tuple[Comparison, list[str]]:
    """Enters an erratum. Gives what it changes, and what to know of it. One that changes nothing is refused."""
    before, known = editor.tried(), editor.notices
    try:
        editor.enter(proposals, date, note)
        after = editor.tried()
    except RetirageError as error:
        raise RetirageError.of("not-added", editor.path.stem, why=error.message) from error
    if after == before:
        raise RetirageError.of("said-already", editor.path.stem)
    # Line numbers move as pins are added.
    said = {str(notice).partition(": ")[2] for notice in known}
    notices = [text for notice in editor.notices if (text := str(notice).partition(": ")[2]) not in said]
    doubts = [f"{name}: {describe_doubt(d)}" for name, d in open_doubts(after) if (name, d) not in open_doubts(before)]
    return changes_between(before, after, ids_hold=True), notices + doubts


def notice_pdf(job: Job, comparison: Comparison, options: PrintOptions) -> bytes:
    """One page for players, or as few as stay readable."""
    from pipeline.render.faces.sheets import fitted_pages

    press = job.press(options)
    paper, (largest, smallest) = paper_size(press.options.paper), press.theme.settings.sheet_text
    return fitted_pages(press.theme, "notice.html.j2", paper, (largest, smallest - 1), comparison=comparison)
