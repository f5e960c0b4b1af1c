"""[[fix]] and [[erratum]] entries: change words, in exactly one place."""

import datetime
from collections.abc import Callable

from pipeline.errata.matching import Span, as_corrected, nearest, occurrences, pending
from pipeline.errata.targets import Field, Target, targets_of
from pipeline.errors import RetirageError
from pipeline.markup import plain
from pipeline.model.corrections import Erratum, Fix
from pipeline.model.document import Document
from pipeline.model.doubt import Doubt
from pipeline.model.reading import Reading

Match = tuple[Target, Field, Span]


class Rewriter:
    def __init__(self, document: Document, reading: Reading, typeset: Callable[[str], str]) -> None:
        self._document = document
        self._reading = reading
        self._typeset = typeset

    def fix(self, entry: Fix) -> None:
        for scope in self._scopes(entry):
            if match := self._locate(entry, scope):
                self._rewrite(match, entry)
            else:
                # The words are right already, and a person has vouched for them.
                for target in scope:
                    if any(occurrences(entry.replace, field.text) for field in target.fields):
                        target.settle(lambda doubt: bool(occurrences(doubt.text, entry.replace)))

    def errata(self, entries: list[Erratum], today: datetime.date) -> list[str]:
        notices = []
        for entry in sorted(entries, key=lambda entry: entry.date):
            if entry.date > today and not entry.proposed:
                notices.append(f"{entry.where}: this erratum is not printed before {entry.date}.")
                continue
            for scope in self._scopes(entry):
                if not (match := self._locate(entry, scope)):
                    notices.append(f"{entry.where}: the source already includes this erratum.")
                    continue
                target, field, (start, end) = match
                if entry.proposed:
                    suggestions = [self._typeset(entry.replace)]
                    target.doubts.append(Doubt(field.text[start:end], "proposed-erratum", suggestions, target.table))
                else:
                    self._rewrite(match, entry)
                    if target.card:
                        target.card.revised = entry.date
        return notices

    def _scopes(self, entry: Fix) -> list[list[Target]]:
        """An entry applies once to each card that it names, or else once to the document."""
        targets = targets_of(self._document, entry, entry.table)
        return [[target] for target in targets] if entry.card else [targets]

    def _locate(self, entry: Fix, scope: list[Target]) -> Match | None:
        """None where the entry is satisfied already."""
        fields = [(target, field) for target in scope for field in target.fields]

        def matches_of(find: str) -> list[Match]:
            return [(t, field, span) for t, field in fields for span in pending(find, entry.replace, field.text)]

        matches = matches_of(entry.find)
        if not matches:
            if any(occurrences(entry.replace, field.text) for _, field in fields):
                return None
            paragraphs = (p for p in self._reading.paragraphs if any(p.text[-20:] in f.text for _, f in fields))
            corrected = {words for p in paragraphs for words in as_corrected(entry.find, p.as_read, p.text)}
            matches = [match for words in sorted(corrected) for match in matches_of(words)]
        place = scope[0].name if len(scope) == 1 else "the document"
        if not matches:
            close = nearest(entry.find, [field.text for _, field in fields])
            remedy = f'The nearest match is "{close}": correct the entry, or remove it.'
            raise RetirageError(f'"{entry.find}" is not in {place}', remedy, entry.where)
        if len(matches) > 1:
            _, field, (start, end) = matches[0]
            remedy = f'Add the words around it, as in "{field.text[max(0, start - 15) : end + 15]}".'
            raise RetirageError(f'"{entry.find}" is ambiguous: {len(matches)} places in {place}', remedy, entry.where)
        return matches[0]

    def _rewrite(self, match: Match, entry: Fix) -> None:
        target, field, (start, end) = match
        old = field.text[start:end]
        # Bold or italic that opens or closes inside the old words must still do so.
        unpaired = (
            "" if "*" in entry.replace else "**" * (old.count("**") % 2) + "*" * (old.replace("**", "").count("*") % 2)
        )
        before, after = field.text[:start], field.text[end:]
        new = unpaired + entry.replace if unpaired and unpaired not in before else entry.replace + unpaired
        field.text = self._typeset(before + new.strip() + after).strip()
        texts = [plain(each.text) for each in target.fields]

        def is_settled(doubt: Doubt) -> bool:
            if doubt.reason in ("ambiguous-merge", "lost-picture", "card-number", "stand-in"):
                return False
            is_gone = bool(doubt.text) and not any(occurrences(doubt.text, text) for text in texts)
            return is_gone or (not isinstance(entry, Erratum) and bool(occurrences(doubt.text, old)))

        target.settle(is_settled)
