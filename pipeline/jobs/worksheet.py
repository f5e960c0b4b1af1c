"""Drafts the sheet in which to translate a deck, and carries over all that an earlier one holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace
from rapidfuzz import fuzz

from pipeline.errors import RetirageError
from pipeline.jobs.job import Job
from pipeline.language import Language, load_language
from pipeline.model.document import Card, Deck, Section, Variant
from pipeline.model.worksheet import Headings, Memo, Outline, Row, pieces_of
from pipeline.ocr.data.datafiles import worksheet_in
from pipeline.ocr.data.worksheet import rows_of
from pipeline.report import worksheet
from pipeline.report.wording import words_of
from pipeline.storage.textfile import read_text
from pipeline.storage.workspace import write_together
from pipeline.text.markup import is_worded

# In percent: a sentence that an erratum changed is still this like the old one.
_REWORDED = 55


@dataclass
class Tally:
    sentences: int
    empty: int
    to_check: int
    unused: int


def write_worksheet(job: Job, lang: str, path: Path, typed: Mapping[str, str] = {}) -> Tally:
    """`typed` are new translations, by sentence. The file that it replaces is kept beside it, hidden."""
    rows = draft_of(job, lang, path).rows(typed)
    copy = [(path.with_name(f".{path.name}.bak"), path.read_bytes())] if path.exists() else []
    if path.suffix.lower() == ".csv":
        content = worksheet.as_csv(rows)
    else:
        content = as_workbook(job, rows, path if path.exists() else None)
    write_together([*copy, (path, content)], path.parent)
    used = [row for row in rows if row.memo.sentence and row.memo.card]
    return Tally(
        len(used),
        sum(not row.typed for row in used),
        sum(bool(row.to_check) for row in used),
        sum(not row.memo.card and bool(row.typed) for row in rows),
    )


def as_workbook(job: Job, rows: list[Row], earlier: Path | None) -> bytes:
    deck = job.result
    assert isinstance(deck, Deck)
    crops = {card.id: crop for card in deck.faces if card.scan and (crop := _crop(job, card.scan.crop))}
    return worksheet.as_xlsx(rows, crops, deck.icons, earlier, words_of(rows[0].memo.lang).page)


def draft_of(job: Job, lang: str, path: Path) -> "Draft":
    """`job` is the original's."""
    deck, language = job.result, load_language(lang)
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise RetirageError.of("worksheet-suffix", path)
    if not isinstance(deck, Deck):
        raise RetirageError.of("translate-sheet", job.name)
    if not deck.cards:
        raise RetirageError.of("nothing-to-translate", job.name)
    if language.code == deck.lang:
        raise RetirageError.of("same-language", job.name, lang=deck.lang)
    fingerprint = job.reading.fingerprint if job.reading else ""
    old = _earlier_rows(path)
    for memo in [row.memo for row in old if row.memo.original][:1]:
        is_same = memo.original == job.name or memo.fingerprint == fingerprint
        if not is_same or memo.lang != language.code:
            raise RetirageError.of("other-worksheet", path, original=memo.original, lang=memo.lang)
    words = words_of(language.code).page
    headings = Headings(
        f"{words['original']} ({deck.lang})", f"{words['translation']} ({language.code})", words["to_check"]
    )
    blank = Memo(job.name, fingerprint, language.code, headings)
    return Draft(deck, language, blank, old, words)


def _crop(job: Job, name: str | None) -> Path | None:
    return (job.pictures.get(name) or job.folder / name) if name else None


def _earlier_rows(path: Path) -> list[Row]:
    if not path.exists():
        return []
    if not (tab := worksheet_in(path, read_text(path) if path.suffix.lower() == ".csv" else "")):
        raise RetirageError.of("no-worksheet", path)
    return [row for _, row in rows_of(tab, path)]


@dataclass
class Draft:
    deck: Deck
    language: Language
    blank: Memo
    old: list[Row]
    words: dict[str, str]
    # By card, once `rows` has run: each sentence with the name of its part, those of earlier cards too.
    sentences: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    _seen: set[str] = field(default_factory=set)
    _carried: list[Row] = field(default_factory=list)

    def __post_init__(self) -> None:
        # Of two rows for one sentence, the one that is filled in counts.
        self._by_sentence = {row.memo.sentence: row for row in sorted(self.old, key=lambda row: bool(row.typed))}
        self._outlines = {row.memo.outline.id: row for row in self.old if row.memo.outline}
        self._ours = [self.words[key] for key in ("sheet_card", "sheet_picture", "sheet_part")]
        self._ours.append(self.blank.headings.original)

    def rows(self, typed: Mapping[str, str] = {}) -> list[Row]:
        """A row that is `typed` anew counts as checked."""
        self._seen, self._carried = set(), []
        rows = [row for rank, card in enumerate(self.deck.faces) for row in self._rows_of(card, rank)]
        rows = [
            Row(replace(row.memo, earlier=None), typed[row.memo.sentence], self._own_check(row), row.others)
            if row.memo.sentence in typed
            else row
            for row in rows
        ]
        carried = set(map(id, self._carried))
        for row in (row for row in self.old if id(row) not in carried):
            has_notes = any(text for name, text in row.others.items() if name not in self._ours)
            if row.typed or has_notes or self._own_check(row) or not row.memo.original:
                unused = dict(zip(self._ours[:3], ("", "", self.words["sheet_unused"]), strict=True))
                memo = replace(self.blank, sentence=row.memo.sentence, earlier=row.memo.earlier)
                rows.append(Row(memo, row.typed, row.to_check, row.others | unused))
        return rows

    def _own_check(self, row: Row) -> str:
        """What a person wrote in the column of checks."""
        return "" if row.memo.earlier and row.to_check == self._request(row.memo.earlier[0]) else row.to_check

    def _request(self, sentence: str) -> str:
        return f"{self.words['it_said']}{self.words['colon']}{sentence}"

    def _rows_of(self, card: Card, rank: int) -> list[Row]:
        sections = [replace(each, label=self._label(each)) for each in card.sections]
        variant = (card.variant, self._style(card.variant)) if card.variant else None
        is_back = rank >= len(self.deck.cards)
        outline = Outline(card.id, card.title, sections, rank, card.number, variant, card.copies, card.back, is_back)
        self.sentences[card.id] = self._sentences(outline)
        self.sentences[card.id] += [
            (self.words["sheet_label"], s.label) for s in sections if s.label and s in card.sections
        ]
        rows = []
        for part, sentence in self.sentences[card.id]:
            if sentence not in self._seen:
                self._seen.add(sentence)
                rows.append(self._row(outline, part, sentence))
        if not rows:
            old = self._outlines.get(card.id)
            kept = old if old and not old.memo.sentence else Row(self.blank)
            rows = [self._described(kept, replace(self.blank, card=card.id), self.words["sheet_above"])]
            self._carried.append(kept)
        rows[0].memo.outline = outline
        return rows

    def _style(self, variant: str) -> Variant:
        """One that is named after a colour prints that colour's name in the new language."""
        style, (colour, dash, count) = self.deck.variants.get(variant, Variant()), variant.lower().partition("-")
        names = dict(zip(load_language(self.deck.lang).colours, self.language.colours, strict=False))
        return style if style.label or colour not in names else replace(style, label=names[colour] + dash + count)

    def _label(self, section: Section) -> str | None:
        return section.label and next(iter(self.language.labels.get(section.role, [])), section.label)

    def _sentences(self, outline: Outline) -> list[tuple[str, str]]:
        """Each with the name of its part."""
        found = [(self.words["sheet_title"], outline.title)]
        for each in outline.sections:
            name = each.label or self.words["sheet_field" if each.place else "sheet_text"]
            found += [(name, piece) for piece in ([each.text] if each.place else pieces_of(each.text)[::2])]
        return [(part, sentence) for part, sentence in found if is_worded(sentence)]

    def _row(self, outline: Outline, part: str, sentence: str) -> Row:
        memo = replace(self.blank, sentence=sentence, card=outline.id)
        same = self._by_sentence.get(sentence)
        old = same if same and same.typed else self._before_the_erratum(outline, sentence) or same or Row(memo)
        # A sentence that is gone leaves its row to the one that replaces it.
        self._carried += [old] if old is same or not self._is_in_use(old.memo.sentence) else []
        to_check = self._own_check(old)
        if old.typed and old.translated_sentence != sentence:
            memo.earlier = old.translated_sentence, old.typed
            to_check = to_check or self._request(old.translated_sentence)
        return self._described(old._replace(to_check=to_check), memo, part)

    def _described(self, row: Row, memo: Memo, part: str) -> Row:
        ours = dict(zip(self._ours, (memo.card, "", part, memo.sentence), strict=True))
        return Row(memo, row.typed, row.to_check, ours | {k: v for k, v in row.others.items() if k not in ours})

    def _is_in_use(self, sentence: str) -> bool:
        texts = (text for card in self.deck.faces for text in (card.title, *(each.text for each in card.sections)))
        return any(sentence == text or sentence in pieces_of(text) for text in texts)

    def _before_the_erratum(self, outline: Outline, sentence: str) -> Row | None:
        if not (row := self._outlines.get(outline.id)) or not row.memo.outline:
            return None
        now, then = ([text for _, text in self._sentences(each)] for each in (outline, row.memo.outline))
        gone = [old for text in then if text not in now and (old := self._by_sentence.get(text)) and old.typed]
        best = max(gone, key=lambda old: fuzz.ratio(old.memo.sentence, sentence), default=None)
        return best if best and fuzz.ratio(best.memo.sentence, sentence) >= _REWORDED else None
