"""A document as it is proofread: each card or table beside its source, with its doubts in place."""

from dataclasses import dataclass, field
from itertools import groupby

from rapidfuzz import fuzz

from pipeline.model.boxes import union
from pipeline.model.document import Card, Cell, Deck, Document, Prose, Table
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.reading import Box, Line, Reading, Region
from pipeline.report.tracing import Trace, traced
from pipeline.text.markup import plain
from pipeline.text.search import Span, occurrences

# The key of the proof that holds what is on no card and in no table.
REST = "*"
# In characters: how much of a text is compared with each source.
_MOST_COMPARED = 3000


@dataclass
class ProofText:
    """`key` is "title", "caption", a section's or a paragraph's index, or a cell's "row-column"."""

    key: str
    label: str
    text: str
    cell: Cell | None = None
    words: list[Trace] = field(default_factory=list)


@dataclass
class Question:
    doubt: Doubt
    field: ProofText | None
    span: Span
    page: int
    boxes: list[Box]


@dataclass
class Proof:
    key: str
    title: str
    fields: list[ProofText]
    regions: list[Region]
    card: Card | None = None
    table: Table | None = None
    questions: list[Question] = field(default_factory=list)

    @property
    def lines(self) -> list[Line]:
        """As they were read, and a table's row by row."""
        if not self.table:
            return [line for region in self.regions for p in region.paragraphs for line in p.lines]
        rows = groupby(self.regions, key=lambda region: region.place and region.place.row)
        return [Line(" │ ".join(p.as_read for region in row for p in region.paragraphs)) for _, row in rows]

    @property
    def box(self) -> Box | None:
        """Of a table, on its page."""
        boxes = [region.origin.box for region in self.regions if region.origin.box]
        return union(boxes) if boxes else None

    @property
    def rows(self) -> list[list[ProofText]]:
        cells = (each for each in self.fields if each.cell)
        rows = {int(row): list(group) for row, group in groupby(cells, key=lambda each: each.key.partition("-")[0])}
        return [rows.get(row + 1, []) for row in range(len(self.table.rows) if self.table else 0)]


def proofs_of(document: Document, reading: Reading, only: str | None = None) -> list[Proof]:
    """All of them, or the one whose key is `only`, which is much quicker."""
    if isinstance(document, Deck):
        proofs = [_card_proof(card, reading) for card in document.faces]
        proofs += [Proof(REST, document.title, [], [])] if document.doubts else []
    else:
        cells = (region for region in reading.regions if region.place)
        sources = [list(group) for _, group in groupby(cells, key=lambda region: region.place and region.place.table)]
        proofs = [_table_proof(table, sources) for table in document.tables]
        prose = [
            ProofText(str(i), "", block.text) for i, block in enumerate(document.blocks) if isinstance(block, Prose)
        ]
        loose = [region for region in reading.regions if not region.place]
        proofs.append(Proof(REST, document.title, [ProofText("title", "", document.title), *prose], loose))
    proofs = [proof for proof in proofs if only in (None, proof.key)]
    for proof in proofs:
        for each, words in zip(proof.fields, traced([each.text for each in proof.fields], proof.regions), strict=True):
            each.words = words
        table = proof.table.id if proof.table else None
        doubts = proof.card.doubts if proof.card else [doubt for doubt in document.doubts if doubt.table == table]
        proof.questions = [_question(doubt, proof) for doubt in doubts]
    return proofs


def _card_proof(card: Card, reading: Reading) -> Proof:
    fields = [ProofText("title", "", card.title)]
    fields += [
        ProofText(str(index), section.label or (section.role if section.place else ""), section.text)
        for index, section in enumerate(card.sections)
    ]
    place = card.source and (card.source.page, card.source.slot)
    near = [region for region in reading.regions if (region.origin.page, region.origin.slot) == place]
    # Cards of a dump may share a first line, or have been cut out of one region.
    same = [region for region in near if card.source and region.origin.line == card.source.line]
    return Proof(card.id, plain(card.title), fields, _likeliest(fields, [[region] for region in same or near]), card)


def _table_proof(table: Table, sources: list[list[Region]]) -> Proof:
    fields = [ProofText("caption", "", table.caption)] if table.caption else []
    fields += [ProofText(f"{y + 1}-{x + 1}", "", cell.text, cell) for y, x, cell in table.placed()]
    title = table.caption or next((plain(each.text) for each in fields if each.text), "")
    return Proof(table.id, title, fields, _likeliest(fields, sources), table=table)


def _likeliest(fields: list[ProofText], sources: list[list[Region]]) -> list[Region]:
    text = " ".join(each.text for each in fields)[:_MOST_COMPARED]

    def likeness(regions: list[Region]) -> float:
        theirs = " ".join(p.text for region in regions for p in region.paragraphs)[:_MOST_COMPARED]
        return fuzz.token_set_ratio(text, theirs) + fuzz.ratio(text, theirs) / 4

    return sources[0] if len(sources) == 1 else max(sources, key=likeness, default=[])


def _question(doubt: Doubt, proof: Proof) -> Question:
    """A card's doubt says where its words are. A sheet's gives their cell, and how often they came before."""
    if proof.card:
        key = "title" if doubt.section is None else str(doubt.section)
        places = [(each, doubt.span) for each in proof.fields if doubt.span and each.key == key]
    else:
        cell = "{}-{}".format(*doubt.cell) if doubt.cell else None
        fields = [each for each in proof.fields if each.key == cell] or proof.fields
        places = [(each, span) for each in fields for span in occurrences(doubt.text, each.text)]
        places.sort(
            key=lambda place: (
                len(occurrences(doubt.text, place[0].text[: place[1][0]].rpartition("\n\n")[2])) != doubt.repeat
            )
        )
    for each, (start, end) in places[:1] if doubt.reason != Reason.STRAY_TEXT else []:
        words = [word for word in each.words if word.start < end and start < word.end]
        return Question(doubt, each, (start, end), words[0].page, [box for word in words for box in word.boxes])
    read = (word for line in proof.lines for word in line.words if word.text == doubt.text)
    return Question(doubt, None, (0, 0), 1, [word.box for word in read if word.box][:1])
