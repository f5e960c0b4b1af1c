"""What changed in a document: since a date, or from one edition to another."""

import datetime
from collections.abc import Sequence
from dataclasses import replace

from pipeline.compare.differences import differences
from pipeline.config.sizes import paper_size
from pipeline.errata.drafting import Proposal
from pipeline.errors import RetirageError
from pipeline.jobs.editing import Editor
from pipeline.jobs.job import Job
from pipeline.jobs.presses import press_for
from pipeline.language import load_language
from pipeline.model.difference import Comparison
from pipeline.model.document import Card, Deck, Document, open_doubts
from pipeline.model.printing import PrintOptions
from pipeline.report.listings import describe_doubt
from pipeline.text.markup import plain

# A note about more cards than this is given once, at the top.
_MOST_REPEATS = 4


def first_erratum(document: Document) -> datetime.date:
    """Today, if there is none."""
    return min((revision.date for revision in document.revisions), default=datetime.date.today())


def changes_since(job: Job, date: datetime.date, in_play: Sequence[Card] | None = None) -> Comparison:
    """Errata of that day included."""
    new = job.result
    assert job.reading
    eve = max(date, datetime.date(1, 1, 2)) - datetime.timedelta(days=1)
    old = replace(job, as_of=min(eve, job.as_of or datetime.date.today()), notices=[]).replay(job.reading)
    phrases = load_language(new.lang).phrases
    period = phrases["since"].format(date=date.strftime(phrases["date"]))
    comparison = Comparison(plain(new.title), period, [], differences(old, new, phrases, ids_hold=True))
    if in_play is not None and isinstance(old, Deck) and isinstance(new, Deck):
        ids = _ids_in_play(in_play, old, new)
        comparison.differences = [each for each in comparison.differences if each.id in ids]
    for revision in (each for each in new.revisions if each.date >= date and each.note):
        own = [each for each in comparison.differences if each.id in revision.about]
        is_general = not revision.about or len(own) > _MOST_REPEATS
        for notes in [comparison.notes] if is_general else [each.notes for each in own]:
            notes += [] if revision.note in notes else [revision.note]
    return comparison


def _ids_in_play(cards: Sequence[Card], old: Deck, new: Deck) -> set[str | None]:
    """With their backs, and the withdrawn cards that players of those variants may still hold."""
    variants, kept = {None, *(card.variant for card in cards)}, {card.id for card in new.faces if card.copies}
    is_whole = {card.id for card in cards} >= {card.id for card in new.cards if card.copies}
    gone = (card for card in old.faces if card.id not in kept and (is_whole or card.variant in variants))
    return {name for card in (*cards, *gone) for name in (card.id, card.back)}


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
    from pipeline.render.faces.paging import fitted_pages

    press = press_for(job, options)
    paper, (largest, smallest) = paper_size(press.options.paper), press.theme.settings.sheet_text
    return fitted_pages(press.theme, "notice.html.j2", paper, (largest, smallest - 1), {"comparison": comparison})
