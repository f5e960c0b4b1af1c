"""Random edits, as the review page makes them, against a plain model of the document at each date."""

import copy
import datetime
import itertools
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from pipeline.errors import RetirageError
from pipeline.jobs.build import Build
from pipeline.jobs.editing import Editor
from pipeline.jobs.job import Job
from pipeline.review import actions
from pipeline.review.desk import Desk
from pipeline.review.journal import Step
from pipeline.storage.workspace import Workspace

BEFORE, *ERRATA = DATES = [datetime.date(2025, month, 1) for month in (1, 3, 5, 7)]
WHEN = st.sampled_from([None, None, *ERRATA])
INDEX = st.integers(0, 5)
FRAMES = [
    "Avancez de {} vers le port puis {}.",
    "Chaque joueur reçoit {} ou bien {}.",
    "Défaussez {} sauf si {}, merci.",
    "La nuit, le guetteur voit {} et {}.",
]


class Edits(RuleBasedStateMachine):
    source: tuple[str, str]

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        path = self.folder / "raw" / self.source[0]
        path.parent.mkdir()
        path.write_text(self.source[1], "utf-8")
        self.desk = Desk(Workspace(self.folder, self.folder / "build"))
        job = Job(self.desk.workspace, "d")
        (build := Build(job)).write_text(path)
        build.save()
        self.model = {date: self.first_state() for date in DATES}
        self.earlier = []
        self.numbers = itertools.count(100)

    def teardown(self):
        shutil.rmtree(self.folder)

    @property
    def today(self):
        return self.model[DATES[-1]]

    def decide(self, date, **form):
        job, journal, model = self.desk.open("d"), self.desk.journals["d"], copy.deepcopy(self.model)
        editor, steps = Editor(job), len(journal.done)
        form |= {"kind": "erratum", "date": str(date)} if date else {}
        outcome = actions.decide(job, editor, form, None)
        with journal.recording(Step(*outcome.step), [editor.path]):
            editor.save()
        self.earlier += [model] * (len(journal.done) - steps)

    def since(self, date, value_of):
        """The states that an edit changes: from its date on or, for a fix, as far back as the value is today's."""
        if date:
            return [self.model[each] for each in DATES if each >= date]
        states = (self.model[each] for each in reversed(DATES))
        return list(itertools.takewhile(lambda state: value_of(state) == value_of(self.today), states))

    @precondition(lambda self: self.earlier)
    @rule()
    def undo(self):
        self.desk.journals["d"].undo()
        self.model = self.earlier.pop()

    @invariant()
    def every_date_reads_as_the_model(self):
        job = self.desk.open("d")
        for date in DATES:
            document = replace(job, as_of=date).replay(job.reading)
            assert self.found_in(document) == self.shown(self.model[date]), date


class DeckEdits(Edits):
    """A card has copies and paragraphs. A paragraph is the index of its frame, and two values."""

    source = ("d.csv", 'titre;texte\nUn;"{}\n\n{}"\nDeux;"{}\n\n{}"\n'.format(*(f.format(1, 2) for f in FRAMES)))

    def first_state(self):
        return {name: {"copies": 1, "text": [[at, 1, 2], [at + 1, 1, 2]]} for name, at in (("un", 0), ("deux", 2))}

    def shown(self, state):
        return {name: (card["copies"], self.text_of(card["text"])) for name, card in state.items()}

    def text_of(self, paragraphs):
        return [text] if (text := "\n\n".join(FRAMES[at].format(*values) for at, *values in paragraphs)) else []

    def found_in(self, deck):
        return {card.id: (card.copies, [section.text for section in card.sections]) for card in deck.cards}

    @rule(
        name=st.sampled_from(["un", "deux"]), index=INDEX, slot=st.sampled_from([1, 2]), date=WHEN, long=st.booleans()
    )
    def retype(self, name, index, slot, date, long):
        if not (paragraphs := copy.deepcopy(self.today[name]["text"])):
            return
        paragraph = paragraphs[index % len(paragraphs)]
        paragraph[slot] = f"{next(self.numbers)} cases" if long else next(self.numbers)

        def own(state):
            return next((each for each in state[name]["text"] if each[0] == paragraph[0]), None)

        states = self.since(date, lambda state: own(state) and own(state)[slot])
        form = {"action": "edit", "item": name, "field-0": self.text_of(paragraphs)[0]}
        if all(map(own, states)):
            self.decide(date, **form)
            for state in states:
                own(state)[slot] = paragraph[slot]
        else:
            with pytest.raises(RetirageError, match="cannot be squared with the errata"):
                self.decide(date, **form)

    @rule(name=st.sampled_from(["un", "deux"]), date=WHEN)
    def set_copies(self, name, date):
        copies, states = next(self.numbers), self.since(date, lambda state: state[name]["copies"])
        self.decide(date, action="edit", item=name, copies=str(copies))
        for state in states:
            state[name]["copies"] = copies

    @rule(index=INDEX, date=WHEN)
    def move(self, index, date):
        if not (paragraphs := self.today["un"]["text"]):
            return
        frame = paragraphs[index % len(paragraphs)][0]
        self.decide(date, action="move", item="un", paragraph=f"0:{index % len(paragraphs)}", to="deux")
        for state in self.since(date or BEFORE, None):
            state["deux"]["text"] += [each for each in state["un"]["text"] if each[0] == frame]
            state["un"]["text"] = [each for each in state["un"]["text"] if each[0] != frame]


class TableEdits(Edits):
    """Each row has two values, merged or not."""

    source = ("d.txt", "Vent\t\t\nLieu\tJour\tNuit\nMer\tForce 1\tPortée 2\nPort\tAbri 3\tPrix 4\n")

    def first_state(self):
        return {2: [False, "Force 1", "Portée 2"], 3: [False, "Abri 3", "Prix 4"]}

    def shown(self, state):
        return [[("\n".join(texts), 2)] if merged else [(t, 1) for t in texts] for merged, *texts in state.values()]

    def found_in(self, sheet):
        return [[(cell.text, cell.colspan) for cell in row[1:]] for row in sheet.tables[0].rows[1:]]

    @rule(row=st.sampled_from([2, 3]), slot=st.sampled_from([1, 2]), date=WHEN)
    def retype(self, row, slot, date):
        typed = list(self.today[row])
        typed[slot] = f"{typed[slot].split()[0]} {next(self.numbers)}"
        states = self.since(date, lambda state: (state[row][0], state[row][slot]))
        if any(state[row][0] != typed[0] for state in self.model.values()):
            return
        field = {f"field-{row}-2": "\n".join(typed[1:])} if typed[0] else {f"field-{row}-{slot + 1}": typed[slot]}
        self.decide(date, action="edit", item="vent", **field)
        for state in states:
            state[row][slot] = typed[slot]

    @rule(row=st.sampled_from([2, 3]), date=WHEN)
    def merge_or_split(self, row, date):
        is_merged = self.today[row][0]
        self.decide(date, action=f"{'split' if is_merged else 'right'}:{row}-2", item="vent")
        for state in self.since(date or BEFORE, None):
            state[row][0] = not is_merged


TestDeck, TestTable = DeckEdits.TestCase, TableEdits.TestCase
TestDeck.settings = TestTable.settings = settings(max_examples=10, stateful_step_count=10)
