"""Changes a document's corrections: tried first, and saved only if nobody else changed the file meanwhile."""

import datetime
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec

from pipeline.config import lookup
from pipeline.errata import entries
from pipeline.errata.drafting import Proposal
from pipeline.errata.parts import Parts
from pipeline.errata.pins import pin_for
from pipeline.errata.rereading import settle_ids
from pipeline.errors import Notice, RetirageError, did_you_mean
from pipeline.jobs.attachment import attached_to, parsed
from pipeline.jobs.folder import locked
from pipeline.jobs.history import History, Reshape
from pipeline.jobs.job import Job
from pipeline.model.corrections import Corrections, Entry, Fix
from pipeline.model.document import Deck, Document, open_doubts
from pipeline.storage.cache import digest_of
from pipeline.storage.textfile import read_text
from pipeline.storage.workspace import write_atomic
from pipeline.structure import structure


class ConflictError(RetirageError):
    """Somebody else's work would be lost."""


class CorrectionsFile:
    """Its text and its settings, which can be changed even while the document does not build."""

    def __init__(self, job: Job, fingerprint: str) -> None:
        job.decisions(fingerprint)
        self._job, self.path = job, job.own_corrections_file
        attached = job.attached or attached_to(job.workspace, job.name, fingerprint)
        # As it was when the job was opened, since edits are worked out from what the job says.
        self._version = attached.digest if attached.file == self.path else ""
        self.text = self._saved = attached.text or "format = 1\n"

    @property
    def corrections(self) -> Corrections:
        return parsed(self.text, self.path)

    @property
    def is_changed(self) -> bool:
        return self.text != self._saved

    @property
    def is_current(self) -> bool:
        """Whether the file is still as it was found."""
        return digest_of(self.path) == self._version

    def set(self, key: str, value: object) -> None:
        self.text = entries.with_setting(self.text, key, value)

    def save(self) -> None:
        with locked(self._job.workspace, ".corrections"):
            if not self.is_current:
                raise ConflictError.of("changed-meanwhile", self.path)
            write_like(self.path, self.text)
            self._version, self._saved = digest_of(self.path), self.text


class Editor(CorrectionsFile):
    def __init__(self, job: Job) -> None:
        """`job` has been replayed."""
        if not job.reading:
            raise RetirageError.of("no-corrections", job.name)
        super().__init__(job, job.reading.fingerprint)
        self._reading = job.reading
        self.notices: list[Notice] = []
        # The dates of the errata that an edit has left with nothing to change.
        self.voided: list[datetime.date] = []

    def retype(self, texts: Parts, date: datetime.date | None = None, note: str | None = None) -> None:
        """These parts are to read so today: as a fix, or from `date` on."""
        self._pin([part.owner for part in texts])
        self._keep(history := self._history(date, note), history.typed(texts))

    def reshape(self, how: Reshape, ids: list[str], date: datetime.date | None = None, note: str | None = None) -> None:
        self._pin(ids)
        self._keep(history := self._history(date, note), history.reshaped(how))

    def enter(self, proposals: list[Proposal], date: datetime.date | None = None, note: str | None = None) -> None:
        """Entries as the user gave them."""
        self._pin([name for each in proposals for name in _ids(each.fields)])
        history = self._history(date, note)
        for kind, fields in proposals:
            self.add(kind, date=date, **fields, note=note)
        self._keep(history, history.entered(self.text))

    def add(self, kind: str, **fields: object) -> None:
        """An entry that changes no wording by itself."""
        self._pin(_ids(fields))
        self.text = entries.with_entry(self.text, kind, fields)

    def withdraw(self, name: str, date: datetime.date | None, note: str | None) -> None:
        """A card that an erratum added cannot go before that day."""
        first = replace(self._job, draft=self.text, as_of=datetime.date.min, notices=[]).replay(self._reading)
        if not date and isinstance(first, Deck) and all(card.id != name for card in first.faces):
            date = next((each.date for each in self._job.result.revisions if name in each.about), None)
        self.add("withdraw", date=date, card=name, note=note)

    def take_up(self, line: int) -> None:
        """The entry that was set aside on that line."""
        self.text = entries.taken_up(self.text, line)

    def restore(self, name: str) -> None:
        """Takes a card's withdrawal back."""
        for entry in (entry for card, entry in self._job.withdrawn if card.id == name):
            if others := [card.id for card, own in self._job.withdrawn if own is entry and card.id != name]:
                self.text = entries.with_setting(self.text, "through", None, entry.line)
                self.text = entries.with_setting(self.text, "card", others, entry.line)
            else:
                self.text = entries.without_entry(self.text, entry)

    def pair(self, name: str, original: str) -> None:
        self._pin([name])
        self.text = entries.with_key(self.text, "pairs", name, original)

    def name_icon(self, old: str, new: str, picture: str | None = None) -> None:
        icons = self.tried().icons
        if old not in icons:
            raise RetirageError.of("no-icon", self._job.name, name=old, hint=did_you_mean(old, icons))
        self.add("icon", id=old, name=new, picture=picture, look=icons[old].look or None)
        self.tried()

    def name_field(self, old: str, new: str, label: str | None, place: str | None) -> None:
        deck = self.tried()
        roles = (
            dict.fromkeys(s.role for card in deck.faces for s in card.sections if s.place or place)
            if isinstance(deck, Deck)
            else {}
        )
        if old not in roles:
            raise RetirageError.of("no-field", self._job.name, name=old, hint=did_you_mean(old, roles))
        self.add("field", role=old, name=new, label=label, place=place)
        self.tried()

    def accept(self, proposal: Entry, date: datetime.date | None) -> None:
        date = date or proposal.date or datetime.date.today()
        history = self._history(date, None)
        text, doubts = self.text, [doubt for doubt, entry in self._job.proposals if entry is proposal]
        fitting = [name for name, doubt in open_doubts(self._job.result) if any(doubt is each for each in doubts)]
        if isinstance(proposal, Fix) and not proposal.through and set(fitting) < set(proposal.cards):
            # The others have been reworded since it was proposed.
            text = entries.with_setting(text, "card", fitting, proposal.line)
        self._keep(history, history.entered(entries.with_accepted(text, proposal, date)))

    def refuse(self, proposal: Entry) -> None:
        self.text = entries.set_aside(self.text, proposal.line)
        self._pin([])

    def tried(self) -> Document:
        """The document as it would be, errata that are not yet due included."""
        self.notices = []
        return replace(self._job, draft=self.text, as_of=datetime.date.max, notices=self.notices).replay(self._reading)

    def _history(self, date: datetime.date | None, note: str | None) -> History:
        def replay(text: str, as_of: datetime.date) -> Document:
            return replace(self._job, draft=text, as_of=as_of, notices=[]).replay(self._reading)

        typeset = self._job.typesetter(self._reading)
        return History(self.text, date, note, partial(parsed, path=self.path), replay, typeset)

    def _keep(self, history: History, text: str) -> None:
        self.text = text
        self.voided += history.voided

    def _pin(self, ids: list[str]) -> None:
        """Ties these ids to their cards, and the file to its source, so that both outlive a new reading or name."""
        corrections = self.corrections
        if not corrections.fingerprint and not corrections.gather:
            self.set("fingerprint", self._reading.fingerprint)
        # A data file's own ids outlive a new reading already.
        given = {region.id for region in self._reading.regions}
        if not (unpinned := set(ids) - given - set(corrections.pins)):
            return
        deck = structure(self._reading, lookup.load_game(self._job.workspace, self._reading.game), self._job.name)
        if not isinstance(deck, Deck):
            return
        settle_ids(deck, corrections, self._reading)
        for card in (card for card in deck.faces if card.id in unpinned):
            pin = msgspec.structs.asdict(pin_for(card, deck, corrections.fits(self._reading)))
            if any(pin.values()):
                self.text = entries.with_key(self.text, "pins", card.id, pin)


def _ids(fields: dict[str, object]) -> list[str]:
    named = [fields.get("card"), fields.get("to")]
    return [str(name) for each in named for name in (each if isinstance(each, list) else [each]) if name]


def save_settings(path: Path, settings: dict[str, object]) -> None:
    text = read_text(path) if path.is_file() else "format = 1\n"
    for key, value in settings.items():
        text = text if value is None else entries.with_setting(text, key, value)
    write_like(path, text)


def write_like(path: Path, text: str) -> None:
    """With the line ends that the file has now."""
    is_windows = path.is_file() and b"\r\n" in path.read_bytes().replace(b"\0", b"")
    write_atomic(path, text.replace("\n", "\r\n") if is_windows else text)
