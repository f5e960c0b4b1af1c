"""Turns what a person chose on the page into the smallest entry that does it."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pipeline.correct import typeset_text
from pipeline.errata.targets import targets_of
from pipeline.errors import RetirageError
from pipeline.jobs.build import Job
from pipeline.jobs.editing import Editor
from pipeline.model.corrections import CardEntry
from pipeline.model.document import Document, open_doubts
from pipeline.model.doubt import Reason
from pipeline.report.proofs import Field, Proof, Question
from pipeline.text.markup import plain
from pipeline.text.normalise import slug
from pipeline.text.search import occurrences

_WORD = re.compile(r"\[\[[\w:+*/?-]+\]\]|[+−-]?\d+(?:[.,]\d+)?\w*\+?|\w+|\s+|.")
_MOST_CONTEXT = 5
_LONGEST_FIND = 120


@dataclass
class Chooser:
    """With a `date`, edits are errata; without, they are fixes."""

    job: Job
    editor: Editor
    proof: Proof
    date: datetime.date | None = None
    note: str | None = None

    @property
    def _target(self) -> dict[str, str]:
        return {"card": self.proof.key} if self.proof.card else {"table": self.proof.key} if self.proof.table else {}

    def keep(self, question: Question, everywhere: bool) -> None:
        doubt = question.doubt
        # The same words may be in doubt for another reason, or in another place.
        alike = [other.doubt for other in self.proof.questions if other.doubt.text == doubt.text]
        reason = doubt.reason if len(alike) > 1 or not doubt.text else None
        if everywhere and doubt.text:
            self.editor.add("accept", text=doubt.text, reason=reason)
        else:
            repeat = doubt.repeat if any(other.repeat != doubt.repeat for other in alike) else None
            self.editor.add("accept", **self._target, text=doubt.text or None, reason=reason, repeat=repeat)

    def answer(self, question: Question, text: str, everywhere: bool) -> None:
        """The doubted words are really `text`."""
        doubt, (start, end) = question.doubt, question.span
        if doubt.reason in (Reason.CARD_NUMBER, Reason.LOST_TITLE):
            self.set_field("number" if doubt.reason == Reason.CARD_NUMBER else "title", text)
        elif doubt.reason == Reason.ICON_UNSURE and text != doubt.text:
            self.editor.name_icon(_icon_name(doubt.text), slug(_icon_name(text)))
            return
        elif doubt.reason == Reason.FIELD_UNSURE and not question.field and text != doubt.text:
            # The field that this card lacks.
            self._add("set", **self._target, role=doubt.text, text=text)
        elif text == doubt.text or not question.field:
            self.keep(question, everywhere)
            return
        elif everywhere:
            self._add("erratum" if self.date else "fix", find=doubt.text, replace=text, everywhere=True)
        else:
            self.edit(question.field, question.field.text[:start] + text + question.field.text[end:])
        if (self.proof.key, doubt) in open_doubts(self.editor.tried()) and doubt.reason == Reason.STAND_IN:
            self.keep(question, everywhere)

    def edit(self, field: Field, text: str) -> None:
        """A few words where they can be told from all others, or else the whole field."""
        text = re.sub(r" {2,}", " ", text.replace("\r\n", "\n")).strip()
        if text == field.text:
            return
        revisions = self.job.result.revisions
        revised = self.proof.card.revised if self.proof.card else revisions[-1].date if revisions else None
        # Fixes come before errata, so words that an erratum wrote are mended under its date.
        for chooser in (self, *[replace(self, date=revised)] * bool(revised and not self.date)):
            if chooser._reword(field, text):
                return
        replace(self, date=self.date or revised)._set_whole(field, text)

    def _reword(self, field: Field, text: str) -> bool:
        before, start = self.editor.tried(), self.editor.text
        wanted = typeset_text(text, before.lang)
        fallback = None
        for find, words in _rewordings(field.text, text):
            if field.cell and find == field.text:
                break
            if sum(len(occurrences(find, other)) for other in self._texts(before)) != 1:
                continue
            self._add("erratum" if self.date else "fix", **self._target, find=find, replace=words)
            after = self._tried()
            if after and any(each in self._texts(after) for each in (wanted, text)):
                # Words that only give the context must keep their own doubts.
                settled = (doubt for each, doubt in open_doubts(before) if (each, doubt) not in open_doubts(after))
                if not any(occurrences(doubt.text, words) for doubt in settled):
                    return True
                fallback = fallback or self.editor.text
            self.editor.text = start
            if not after:
                break
        self.editor.text = fallback or start
        return bool(fallback)

    def set_field(self, name: str, value: object) -> None:
        self._add("set", **self._target, **{name: value})

    def move(self, paragraph: str, to: str) -> None:
        words = plain(paragraph).removeprefix("- ").split()
        others = [p for each in self.proof.fields[1:] for p in each.text.split("\n\n") if p != paragraph]
        openings = (" ".join(words[:count]) for count in range(min(3, len(words)), len(words) + 1))
        find = next((opening for opening in openings if not any(occurrences(opening, p) for p in others)), paragraph)
        self._add("move", **self._target, find=find, to=to)

    def respan(self, field: Field, how: str) -> None:
        """Merges a cell with the one to its "right" or "down", and keeps both texts; or "split"s it."""
        assert field.cell
        row, column = map(int, field.key.split("-"))
        if how == "split":
            self._add_cell(field, colspan=1, rowspan=1)
            return
        key = f"{row}-{column + field.cell.colspan}" if how == "right" else f"{row + field.cell.rowspan}-{column}"
        other = next((each for each in self.proof.fields if each.key == key), None)
        along, across = ("colspan", "rowspan") if how == "right" else ("rowspan", "colspan")
        if not other or not other.cell or getattr(other.cell, across) != getattr(field.cell, across):
            raise RetirageError("these cells do not make a rectangle", "Split the merged one first.")
        is_merged = other.cell.colspan * other.cell.rowspan > 1
        if other.text or is_merged:
            self._add_cell(other, text="", colspan=1 if is_merged else None, rowspan=1 if is_merged else None)
        text = f"{field.text}\n{other.text}".strip() if other.text else None
        self._add_cell(field, text=text, **{along: getattr(field.cell, along) + getattr(other.cell, along)})

    def _set_whole(self, field: Field, text: str) -> None:
        if field.cell:
            self._add_cell(field, text=text)
        elif field.key == "title" and self.proof.card:
            self.set_field("title", text)
        elif field.key == "title":
            self.editor.set("title", text)
        elif self.proof.card:
            roles = [section.role for section in self.proof.card.sections] or ["text"]
            self._add("set", **self._target, role=roles[int(field.key)], text=text)
        else:
            self._add("erratum" if self.date else "fix", **self._target, find=field.text, replace=text)

    def _add_cell(self, field: Field, **values: object) -> None:
        row, column = map(int, field.key.split("-"))
        self._add("cell", **self._target, row=row, column=column, **values)

    def _add(self, kind: str, **fields: object) -> None:
        self.editor.add(kind, date=self.date, **fields, note=self.note)

    def _tried(self) -> Document | None:
        try:
            return self.editor.tried()
        except RetirageError:
            return None

    def _texts(self, document: Document) -> list[str]:
        entry = CardEntry(card=self._target.get("card", []))
        return [
            field.text for target in targets_of(document, entry, self._target.get("table")) for field in target.fields
        ]


def _icon_name(text: str) -> str:
    return text.strip("[] ").partition(":")[0]


def _rewordings(old: str, new: str) -> Iterator[tuple[str, str]]:
    """What to find and what to put there: the words that differ, with ever more of those around them."""
    before, after = _WORD.findall(old), _WORD.findall(new)
    shortest = min(len(before), len(after))
    head = next((i for i in range(shortest) if before[i] != after[i]), shortest)
    tail = next((i for i in range(shortest - head) if before[-1 - i] != after[-1 - i]), shortest - head)
    for context in range(2 * _MOST_CONTEXT + 1):
        for left in range(context, -1, -1):
            start, kept = max(0, head - 2 * left), max(0, tail - 2 * (context - left))
            find, put = ("".join(words[start : len(words) - kept]).strip() for words in (before, after))
            # A bare "a" or "2" would match again in another edition, in the wrong place.
            is_telling = len(find) > 3 and (put or not new)
            if is_telling and len(find) <= _LONGEST_FIND and find != put:
                yield find, put
