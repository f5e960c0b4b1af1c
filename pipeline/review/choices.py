"""Turns what a person chose on the page into the result that they want."""

import datetime
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import cast, get_args

from pipeline.errata.drafting import Proposal, move_entry, span_entry
from pipeline.errata.parts import Kind, Part, parts_of, section_part
from pipeline.errors import RetirageError
from pipeline.jobs.editing import Editor
from pipeline.jobs.job import Job
from pipeline.model.document import open_doubts
from pipeline.model.doubt import Reason
from pipeline.report.proofs import Proof, ProofText, Question
from pipeline.text.normalise import slug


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
        reason = doubt.reason if len(alike) > 1 or not doubt.text or doubt.original else None
        if everywhere and doubt.text:
            self.editor.add("accept", text=doubt.text, reason=reason)
        else:
            repeat = doubt.repeat if any(other.repeat != doubt.repeat for other in alike) else None
            self.editor.add("accept", **self._target, text=doubt.text or None, reason=reason, repeat=repeat)

    def answer(self, question: Question, text: str, everywhere: bool) -> None:
        """The doubted words are really `text`."""
        doubt, (start, end) = question.doubt, question.span
        if doubt.reason in (Reason.CARD_NUMBER, Reason.LOST_TITLE):
            self.edit({"number" if doubt.reason == Reason.CARD_NUMBER else "title": text})
        elif doubt.reason in (Reason.ICON_UNSURE, Reason.UNKNOWN_MARK) and text != doubt.text:
            self.editor.name_icon(_icon_name(doubt.text), slug(_icon_name(text)))
            return
        elif doubt.reason == Reason.FIELD_UNSURE and not question.field and text != doubt.text:
            # The field that this card lacks.
            self.editor.retype({Part(self.proof.key, "section", (0,), doubt.text): text}, self.date, self.note)
        elif text == doubt.text:
            self.keep(question, everywhere)
            return
        elif not question.field:
            raise RetirageError.of("not-in-text")
        elif everywhere:
            renaming = Proposal(
                "erratum" if self.date else "fix", {"find": doubt.text, "replace": text, "everywhere": True}
            )
            self.editor.enter([renaming], self.date, self.note)
        else:
            self.edit({question.field.key: question.field.text[:start] + text + question.field.text[end:]})
        is_answered = doubt.reason in (Reason.STAND_IN, Reason.CARD_NUMBER, Reason.LOST_TITLE)
        if is_answered and (self.proof.key, doubt) in open_doubts(self.editor.tried()):
            self.keep(question, everywhere)

    def edit(self, texts: Mapping[str, str]) -> None:
        """By the key of a field, or by "number", "variant" or "copies"."""
        now = parts_of(self.job.result)
        typed = {
            self._part(key): re.sub(r" {2,}", " ", text.replace("\r\n", "\n")).strip() for key, text in texts.items()
        }
        if changed := {part: text for part, text in typed.items() if text != now.get(part, "")}:
            self.editor.retype(changed, self.date, self.note)

    def move(self, field: ProofText, paragraph: str, to: str) -> None:
        how = partial(move_entry, self._part(field.key), paragraph, to)
        self.editor.reshape(how, [self.proof.key, to], self.date, self.note)

    def respan(self, field: ProofText, how: str) -> None:
        """Merges a cell with the one to its "right" or "down", and keeps both texts; or "split"s it."""
        table = self.proof.table
        assert field.cell and table
        part = self._part(field.key)
        (row, column), rows, columns = part.at, field.cell.rowspan, field.cell.colspan
        key = f"{row}-{column + columns}" if how == "right" else f"{row + rows}-{column}"
        other = next((each.cell for each in self.proof.fields if each.key == key), None)
        if how == "split":
            rows = columns = 1
        elif other and how == "right" and other.rowspan == rows:
            columns += other.colspan
        elif other and how == "down" and other.colspan == columns:
            rows += other.rowspan
        elif (column + columns > table.width) if how == "right" else (row + rows > len(table.rows)):
            raise RetirageError.of("no-neighbour")
        else:
            raise RetirageError.of("no-rectangle")
        self.editor.reshape(lambda now: span_entry(part, f"{rows}x{columns}"), [], self.date, self.note)

    def _part(self, key: str) -> Part:
        owner = self.proof.key if self._target else ""
        if key in get_args(Kind):
            return Part(owner, cast(Kind, key))
        if self.proof.card:
            return section_part(self.proof.card, int(key))
        return Part(owner, "cell" if self.proof.table else "paragraph", tuple(map(int, key.split("-"))))


def _icon_name(text: str) -> str:
    return text.strip("[] ").partition(":")[0]
