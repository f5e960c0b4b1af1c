"""The one path of every edit: states what the document is to say at each date, and writes entries until it does."""

import contextlib
import datetime
from collections.abc import Callable
from functools import cache
from itertools import pairwise

from pipeline.errata import entries
from pipeline.errata.drafting import Proposal, entries_for, span_entry
from pipeline.errata.parts import (
    PLAIN_SPAN,
    Part,
    Parts,
    carried_over,
    changed_parts,
    dropped_section,
    parts_of,
    tidied,
)
from pipeline.errors import RetirageError
from pipeline.model.corrections import Corrections, Entry
from pipeline.model.document import Document, open_doubts
from pipeline.text.merge import steps_between
from pipeline.text.search import occurrences

# Fixes hold from before any erratum.
ALWAYS = datetime.date.min
Reshape = Callable[[Parts], Proposal | None]


class History:
    """One edit to the text of a corrections file. With a `date` it is an erratum, and without one a fix."""

    def __init__(
        self,
        text: str,
        date: datetime.date | None,
        note: str | None,
        parse: Callable[[str], Corrections],
        replay: Callable[[str, datetime.date], Document],
        typeset: Callable[[str], str],
    ) -> None:
        self._text, self._start, self._note = text, date or ALWAYS, note
        self._parse, self._replay, self._typeset = parse, cache(replay), typeset
        dates = {entry.date for entry in parse(text).edits if entry.date and not entry.proposed}
        self._dates = sorted(each for each in dates | {self._start} if each >= self._start)
        self._old = {each: self._parts(text, each) for each in self._dates}
        # The dates of the errata that this edit has left with nothing to change.
        self.voided: list[datetime.date] = []

    def typed(self, texts: Parts) -> str:
        """Texts that were typed over today's. A fix to words that an erratum wrote mends that erratum."""
        texts = {part: self._typeset(text) if part.is_worded else text for part, text in texts.items()}
        today = self._dates.index(self._today)
        wanted = {self._today: self._old[self._today] | texts}
        is_an_erratum = self._start != ALWAYS
        for later, date in pairwise(self._dates[today::-1]):
            newer, older = self._old[later], self._old[date]
            wanted[date], clashes = carried_over(newer, wanted[later], older, overrule=is_an_erratum)
            # Words that were not on the card yet cannot change.
            if is_an_erratum and any(_paragraphs(older, part) != _paragraphs(newer, part) for part in clashes):
                raise _impossible(later)
        return self._written(self._text, self._with_future(wanted))

    def entered(self, text: str) -> str:
        """`text` has gained entries of this date. What they change must last through the later errata."""
        return self._written(text, self._with_future({self._start: self._parts(text, self._start)}))

    def reshaped(self, reshape: Reshape) -> str:
        """A move, a merge or a split, which takes each date's own words along."""
        wanted = dict(self._old)
        for date in self._dates:
            try:
                if proposal := reshape(self._old[date]):
                    wanted[date] = self._parts(self._added(self._text, proposal, date, then=True), date)
            except RetirageError as error:
                if date == self._today:
                    # Its line is that of a draft.
                    error.where = None
                    raise
        return self._written(self._text, wanted, reshape)

    @property
    def _today(self) -> datetime.date:
        return max((date for date in self._dates if date <= datetime.date.today()), default=self._start)

    def _with_future(self, wanted: dict[datetime.date, Parts]) -> dict[datetime.date, Parts]:
        for earlier, date in pairwise(date for date in self._dates if date >= max(wanted)):
            wanted[date], clashes = carried_over(self._old[earlier], wanted[earlier], self._old[date], False)
            if clashes and self._start != ALWAYS:
                raise RetirageError.of("changed-again", date=f"{date:%d/%m/%Y}")
        return {date: tidied(parts) for date, parts in wanted.items()}

    def _written(self, text: str, wanted: dict[datetime.date, Parts], reshape: Reshape = lambda now: None) -> str:
        touched: set[Part] = set()
        for date in self._dates:
            touched.update(changed_parts(self._old[date], wanted[date]))
            if self._gives(text, date, wanted[date]):
                continue
            origins: dict[Part, Entry] = {}
            if date != self._start:
                text, origins = self._without_errata(text, date, touched)
            text = self._mended(text, date, wanted[date], origins, reshape)
            self.voided += [date] if origins and not self._errata(text, date) else []
        return text

    def _without_errata(self, text: str, date: datetime.date, touched: set[Part]) -> tuple[str, dict[Part, Entry]]:
        """Takes out that day's entries on those parts, to be written anew. Gives the entry that changed each part."""
        errata = self._errata(self._text, date)
        states = [self._parts(_without(self._text, errata[count:]), date) for count in range(len(errata) + 1)]
        changes = [set(changed_parts(*pair)) for pair in pairwise(states)]
        # Those that add or withdraw a card stay.
        rewritable = [at for at, (old, new) in enumerate(pairwise(states)) if _owners(old) == _owners(new)]
        # So does one that renames a term, if it can: written card by card, it would miss a later edition's cards.
        narrow = [at for at in rewritable if not getattr(errata[at], "everywhere", False)]
        # And one that changed nothing, which may be there for another edition.
        idle = [at for at in rewritable if not changes[at]]
        tangled = _tangled(rewritable, changes, touched)
        current = self._errata(text, date)
        for chosen in (_tangled(narrow, changes, touched), tangled, sorted([*tangled, *idle])):
            shorter = _without(text, [current[at] for at in chosen])
            with contextlib.suppress(RetirageError):
                self._parts(shorter, date)
                return shorter, {part: errata[at] for at in chosen for part in changes[at]}
        raise _impossible(date)

    def _mended(
        self, text: str, date: datetime.date, wanted: Parts, origins: dict[Part, Entry], reshape: Reshape
    ) -> str:
        if not origins and (proposal := reshape(self._parts(text, date))):
            text = self._draft(text, proposal, date, wanted) or text
        text = self._respanned(text, date, wanted, origins)
        while dropped := dropped_section(now := self._parts(text, date), wanted):
            text = self._with_part(text, date, dropped, "", origins.get(dropped))
        for part in changed_parts(now, wanted):
            if not self._is_same(part, now.get(part, ""), wanted.get(part, "")):
                for words in steps_between(now.get(part, ""), wanted.get(part, "")):
                    text = self._with_part(text, date, part, words, origins.get(part))
        if not self._gives(text, date, wanted):
            raise _impossible(date)
        return text

    def _respanned(self, text: str, date: datetime.date, wanted: Parts, origins: dict[Part, Entry]) -> str:
        """Splits the cells whose span is to change, and then merges."""
        now = self._parts(text, date)
        spans = [part for part in changed_parts(now, wanted) if part.kind == "span"]
        steps = [(part, PLAIN_SPAN) for part in spans if now.get(part, PLAIN_SPAN) != PLAIN_SPAN]
        steps += [(part, wanted[part]) for part in spans if wanted.get(part, PLAIN_SPAN) != PLAIN_SPAN]
        for part, span in steps:
            text = self._added(text, span_entry(part, span), date, then=True, origin=origins.get(part))
        return text

    def _with_part(self, text: str, date: datetime.date, part: Part, words: str, origin: Entry | None) -> str:
        now = self._parts(text, date)
        wanted, doubts = tidied(now | {part: words}), open_doubts(self._replay(text, date))
        fallback = None
        for proposal in entries_for(part, words, now):
            if fallback and proposal.kind != "fix":
                break
            if draft := self._draft(text, proposal, date, wanted, origin):
                # Words that only give the context must keep their own doubts.
                left, put = open_doubts(self._replay(draft, date)), str(proposal.fields.get("replace", ""))
                if not any(occurrences(doubt.text, put) for name, doubt in doubts if (name, doubt) not in left):
                    return draft
                fallback = fallback or draft
        if not fallback and (part.owner, part.kind, date) == ("", "title", ALWAYS):
            return entries.with_setting(text, "title", words)
        if not fallback:
            raise _impossible(ALWAYS if date == self._start else date)
        return fallback

    def _draft(
        self, text: str, proposal: Proposal, date: datetime.date, wanted: Parts, origin: Entry | None = None
    ) -> str | None:
        """With that entry, if it gives what is wanted. Undated ones apply kind by kind, so it may need `then`."""
        drafts = (self._added(text, proposal, date, then, origin) for then in (False, True))
        return next((draft for draft in drafts if self._gives(draft, date, wanted)), None)

    def _added(
        self, text: str, proposal: Proposal, date: datetime.date, then: bool, origin: Entry | None = None
    ) -> str:
        """`origin` is the erratum that it stands in for."""
        kind, fields = proposal
        if kind == "set" and "role" in fields:
            fields = fields | {key: getattr(origin, key, None) for key in ("label", "place")}
        own_note = self._note if date == self._start else None
        fields = fields | {"note": (origin.note or None) if origin else own_note}
        if date == ALWAYS:
            return entries.with_entry(text, kind, {"then": then or None, **fields})
        return entries.with_entry(text, "erratum" if kind == "fix" else kind, {"date": date, **fields})

    def _gives(self, text: str, date: datetime.date, wanted: Parts) -> bool:
        try:
            now = self._parts(text, date)
        except RetirageError:
            return False
        return all(self._is_same(part, now.get(part, ""), wanted.get(part, "")) for part in changed_parts(now, wanted))

    def _is_same(self, part: Part, one: str, other: str) -> bool:
        return one == other or (part.is_worded and self._typeset(one) == self._typeset(other))

    def _parts(self, text: str, date: datetime.date) -> Parts:
        return parts_of(self._replay(text, date))

    def _errata(self, text: str, date: datetime.date) -> list[Entry]:
        return [entry for entry in self._parse(text).edits if entry.date == date and not entry.proposed]


def _without(text: str, errata: list[Entry]) -> str:
    for entry in reversed(errata):
        text = entries.without_entry(text, entry)
    return text


def _tangled(among: list[int], changes: list[set[Part]], touched: set[Part]) -> list[int]:
    """The entries that change those parts, and those that change any other part that these do."""
    taken: set[int] = set()
    while more := {at for at in among if changes[at] & touched} - taken:
        taken |= more
        touched = touched.union(*(changes[at] for at in more))
    return sorted(taken)


def _paragraphs(parts: Parts, part: Part) -> int:
    return len(parts[part].split("\n\n")) if part in parts else 0


def _owners(parts: Parts) -> set[str]:
    return {part.owner for part in parts}


def _impossible(date: datetime.date) -> RetirageError:
    if date == ALWAYS:
        return RetirageError.of("change-unclear")
    return RetirageError.of("against-errata", date=f"{date:%d/%m/%Y}")
