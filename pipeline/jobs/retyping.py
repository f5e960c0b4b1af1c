"""The fixes made to a translation's sentences, which give way when a sentence is translated anew."""

from collections.abc import Mapping

from pipeline.errata import entries
from pipeline.jobs.editing import CorrectionsFile
from pipeline.jobs.worksheet import Draft
from pipeline.model.corrections import Corrections, Entry, Fix, SetFields
from pipeline.model.worksheet import Row
from pipeline.text.search import occurrences


def fixes_on(row: Row, draft: Draft, corrections: Corrections) -> list[Entry]:
    """On any card that has this sentence. Errata are not among them."""
    sentence, found = row.memo.sentence, []
    for entry in (each for each in corrections.edits if not each.date and not each.proposed):
        cards = [card for card in draft.deck.faces if card.id in entry.cards]
        cards = [card for card in cards if any(sentence == own for _, own in draft.sentences[card.id])]
        if isinstance(entry, Fix):
            is_on_it = bool(cards and occurrences(entry.find, row.typed or sentence))
        elif isinstance(entry, SetFields):
            is_on_it = any((entry.title if sentence == card.title else entry.text) is not None for card in cards)
        else:
            is_on_it = False
        found += [entry] if is_on_it else []
    return found


def give_way(file: CorrectionsFile, draft: Draft, typed: Mapping[str, str]) -> None:
    """Sets aside the fixes on each sentence whose translation `typed` changes. The file is not saved."""
    changed = [row for row in draft.rows() if typed.get(row.memo.sentence, row.typed) != row.typed]
    lines = {entry.line for row in changed for entry in fixes_on(row, draft, file.corrections)}
    for line in sorted(lines, reverse=True):
        file.text = entries.set_aside(file.text, line)
