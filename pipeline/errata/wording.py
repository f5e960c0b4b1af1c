"""[[fix]] and [[erratum]] entries: change words, in exactly one place or everywhere."""

import re
from collections.abc import Callable

from msgspec.structs import replace

from pipeline.errata.matching import as_corrected, is_mistyped, nearest, pending, places_of
from pipeline.errata.renaming import broken_elision
from pipeline.errata.rereading import is_needless
from pipeline.errata.targets import Target, TextSlot, targets_of
from pipeline.errors import Message, RetirageError
from pipeline.language import load_language
from pipeline.model.corrections import Fix
from pipeline.model.document import Document
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.reading import Reading
from pipeline.text.markup import ICON, plain
from pipeline.text.search import Span, occurrences

Match = tuple[Target, TextSlot, Span]
# In characters: the ending by which a paragraph is found in a field, and what an error quotes on each side of a match.
_ENDING, _QUOTED = 20, 15


class Rewriter:
    def __init__(self, document: Document, reading: Reading, typeset: Callable[[str], str]) -> None:
        self._document = document
        self._reading = reading
        self._typeset = typeset

    def apply(self, entry: Fix, later: list[Fix]) -> list[Target]:
        """The targets that changed. Where the words are right already, a fix vouches for them."""
        changed = []
        for scope in self._scopes(entry):
            matches = self._locate(entry, scope, later)
            for match in reversed(matches):
                self._rewrite(match, entry)
            for target, field, _ in matches:
                if target.card and not field.text:
                    target.card.sections = [section for section in target.card.sections if section is not field.owner]
            changed += [target for target, _, _ in matches]
            for target in [] if matches or entry.date else scope:
                if any(occurrences(entry.replace, field.text) for field in target.fields):
                    target.settle(lambda doubt: bool(places_of(doubt, entry.replace)))
        return changed

    def propose(self, entry: Fix, misfits: list[RetirageError]) -> list[Doubt]:
        """A card that it no longer fits goes into `misfits`, and the others keep their doubt."""
        doubts = []
        for scope in self._scopes(entry):
            try:
                matches = self._locate(entry, scope, [])
            except RetirageError as error:
                misfits.append(error)
                continue
            for target, field, (start, end) in matches:
                suggestions = [self._typeset(entry.replace)]
                doubts.append(Doubt(field.text[start:end], Reason.PROPOSED_ERRATUM, suggestions, target.table))
                target.doubts.append(doubts[-1])
        return doubts

    def _scopes(self, entry: Fix) -> list[list[Target]]:
        """An entry applies once to each card that it names, or else once to the document."""
        targets = targets_of(self._document, entry, entry.table)
        return [[target] for target in targets] if entry.card else [targets]

    def _locate(self, entry: Fix, scope: list[Target], later: list[Fix]) -> list[Match]:
        """Nothing where the entry is satisfied already, or overtaken by a later erratum that is."""
        fields = [(target, field) for target in scope for field in target.fields]

        def matches_of(find: str) -> list[Match]:
            return [(t, field, span) for t, field in fields for span in pending(find, entry.replace, field.text)]

        texts = [field.text for _, field in fields]
        matches = matches_of(entry.find)
        if entry.everywhere and not entry.find.isupper():
            matches += [match for match in matches_of(entry.find.upper()) if match not in matches]
        if not matches:
            if _is_satisfied(entry, later, texts):
                return []
            paragraphs = (p for p in self._reading.paragraphs if any(p.text[-_ENDING:] in f.text for _, f in fields))
            corrected = {words for p in paragraphs for words in as_corrected(entry.find, p.as_read, p.text)}
            matches = [match for words in sorted(corrected) for match in matches_of(words)]
        if not matches and self._reading.method == "ocr":
            # An earlier reader left a blank where this one has cut the icon out.
            kinds = {icon for text in texts for icon in re.findall(ICON, text)} if "[[blank]]" in entry.find else ()
            matches = [match for icon in sorted(kinds) for match in matches_of(entry.find.replace("[[blank]]", icon))]
            if not matches and is_needless(entry, texts):
                return []
        place = scope[0].name if len(scope) == 1 else Message("the-document")
        if not matches:
            close = nearest(entry.find, texts)
            raise RetirageError.of("words-not-found", entry.where, find=entry.find, place=place, nearest=close)
        if len(matches) > 1 and not entry.everywhere:
            _, field, (start, end) = matches[0]
            raise RetirageError.of(
                "words-ambiguous",
                entry.where,
                find=entry.find,
                count=len(matches),
                place=place,
                around=field.text[max(0, start - _QUOTED) : end + _QUOTED],
            )
        return sorted(matches, key=lambda match: match[2])

    def _rewrite(self, match: Match, entry: Fix) -> None:
        target, field, (start, end) = match
        old = field.text[start:end]
        words = (
            entry.replace.upper() if entry.everywhere and old.isupper() and not entry.find.isupper() else entry.replace
        )
        # Bold or italic that opens or closes inside the old words must still do so.
        unpaired = (
            "" if "*" in entry.replace else "**" * (old.count("**") % 2) + "*" * (old.replace("**", "").count("*") % 2)
        )
        before, after, whole = field.text[:start], field.text[end:], field.text
        new = unpaired + words if unpaired and unpaired not in before else words + unpaired
        field.text = self._typeset(before + new.strip() + after).strip()
        others = [before, after, *(each.text for each in target.fields if each is not field)]
        earlier = before.rpartition("\n\n")[2]

        def is_settled(doubt: Doubt) -> bool:
            """Its words are gone, or a fix was made on them and on no other place that it may be about."""
            if doubt.reason in (
                Reason.AMBIGUOUS_MERGE,
                Reason.LOST_PICTURE,
                Reason.CARD_NUMBER,
                Reason.STAND_IN,
                Reason.STRAY_TEXT,
            ):
                return False
            if not _has_words_of(doubt, whole):
                return False
            if not any(_has_words_of(doubt, each.text) for each in target.fields):
                return True
            if entry.date or not (count := len(occurrences(doubt.text, old))):
                return False
            if not any(occurrences(doubt.text, text) for text in others):
                return True
            place = doubt.repeat - len(occurrences(doubt.text, earlier))
            doubt.repeat -= count - len(occurrences(doubt.text, words)) if place >= count else 0
            return doubt.reason != Reason.UNKNOWN_WORD and 0 <= place < count

        target.settle(is_settled)
        if doubt := broken_elision(before, old, words, load_language(self._document.lang)):
            target.doubts.append(replace(doubt, table=target.table))


def _has_words_of(doubt: Doubt, text: str) -> bool:
    return bool(places_of(doubt, text) or places_of(doubt, plain(text)))


def _is_satisfied(entry: Fix, later: list[Fix], texts: list[str]) -> bool:
    wordings = [entry.replace]
    for other in later if entry.date else []:
        for start, end in occurrences(other.find, wordings[-1])[:1]:
            wordings.append(wordings[-1][:start] + other.replace + wordings[-1][end:])
        if occurrences(wordings[-1], other.find):
            wordings.append(other.replace)
    stands = any(occurrences(wording, text) for wording in wordings for text in texts)
    return stands and not is_mistyped(entry.find, entry.replace, texts)
