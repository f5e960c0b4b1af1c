"""The errata stage: replays a document's corrections, fixes first and then dated errata."""

import datetime
from collections.abc import Callable

from pipeline.errata.cards import edit_cards, pin_ids
from pipeline.errata.cells import edit_cell
from pipeline.errata.targets import Target, targets_of
from pipeline.errata.wording import Rewriter
from pipeline.errors import RetirageError
from pipeline.model.corrections import Accept, Corrections
from pipeline.model.document import Deck, Document
from pipeline.model.doubt import Doubt
from pipeline.model.reading import Reading
from pipeline.names import folded_words


def apply_corrections(
    document: Document,
    corrections: Corrections,
    reading: Reading,
    typeset: Callable[[str], str],
    today: datetime.date,
) -> list[str]:
    """Changes the document in place, and returns notices."""
    document.title = typeset(corrections.title or document.title)
    if isinstance(document, Deck):
        pin_ids(document, corrections, positions_hold=corrections.fingerprint in (None, reading.fingerprint))
    edit_cards(document, corrections, typeset)
    for edit in corrections.cell:
        edit_cell(document, edit, typeset)
    rewriter = Rewriter(document, reading, typeset)
    for fix in corrections.fix:
        rewriter.fix(fix)
    notices = rewriter.errata(corrections.erratum, today)
    for entry in corrections.accept:
        if not entry.text and not entry.reason:
            raise RetirageError("this entry accepts nothing", 'Give the doubt\'s "text" or "reason".', entry.where)
        if not sum(_accept(target, entry) for target in targets_of(document, entry, entry.table)):
            notices.append(f"{entry.where}: this doubt no longer arises; the entry can go.")
    return notices


def _accept(target: Target, entry: Accept) -> int:
    def is_meant(doubt: Doubt) -> bool:
        same_text = not entry.text or folded_words(entry.text) == folded_words(doubt.text)
        return same_text and entry.reason in (None, doubt.reason)

    return target.settle(is_meant)
