"""Reads the sheet that `retirage translate` wrote, as the deck that its translations make."""

import re
from pathlib import Path

import msgspec

from pipeline.errors import RetirageError
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.reading import Line, Origin, Paragraph, Reading, Region
from pipeline.model.wording import NUMBER, TITLE
from pipeline.model.worksheet import COLUMN, Memo, Outline, Row, pieces_of
from pipeline.ocr.data.columns import typed_lines, unquoted
from pipeline.ocr.data.delimited import Rows
from pipeline.ocr.data.workbook import Tab
from pipeline.text.markup import is_worded


def header_of(rows: Rows) -> int | None:
    return next((index for index, row in enumerate(rows) if COLUMN in map(str.strip, row)), None)


def rows_of(tab: Tab, path: Path) -> list[tuple[int, Row]]:
    """Each with its number. One that a person added has a memo with no original."""
    header = header_of(tab.rows) or 0
    names = [name.strip() for name in tab.rows[header]]
    names += [""] * (max(map(len, tab.rows)) - len(names))
    # A column with no heading, or another's, goes by its number.
    names = [name if name and name not in names[:x] else f"{name} ({x + 1})".strip() for x, name in enumerate(names)]
    rows = []
    for y in (y for y in range(header + 1, len(tab.rows)) if any(cell.strip() for cell in tab.rows[y])):
        cells = dict.fromkeys(names, "") | dict(zip(names, map(unquoted, tab.rows[y]), strict=False))
        where = f"{path}:{tab.number(y)}"
        try:
            memo = msgspec.json.decode(kept, type=Memo) if (kept := cells.pop(COLUMN)) else None
        except msgspec.DecodeError as error:
            raise RetirageError("the last column was changed", "Undo that, or empty that cell.", where) from error
        if memo and memo.headings[0] not in cells:
            raise RetirageError(f'the column "{memo.headings[0]}" is missing', "Give it back its heading.", path)
        typed, to_check = (cells.pop(name, "") for name in memo.headings) if memo else ("", "")
        rows.append((tab.number(y), Row(memo or Memo("", "", "", ("", "")), typed, to_check, cells)))
    return rows


def read_worksheet(tab: Tab, path: Path) -> Reading:
    rows = rows_of(tab, path)
    if not (first := next((row.memo for _, row in rows if row.memo.original), None)):
        raise RetirageError("this sheet has no row left", "Run `retirage translate` again.", path)
    typed = {row.memo.sentence: row for _, row in rows if row.typed}
    cards = {outline.id: (line, outline) for line, row in rows if (outline := row.memo.outline)}
    reading = Reading("", "deck", first.lang, "typed", [])
    reading.original, reading.original_fingerprint = first.original, first.fingerprint
    for line, outline in sorted(cards.values(), key=lambda each: each[1].rank):
        reading.regions.append(_card(outline, line, typed))
        if outline.variant:
            reading.variants[outline.variant[0]] = outline.variant[1].colour, outline.variant[1].label
    if added := [str(line) for line, row in rows if not row.memo.original and row.others.get(first.headings[0])]:
        reading.notices.append(f"{path}: rows that were added by hand are not printed: {', '.join(added)}.")
    return reading


def _card(outline: Outline, line: int, typed: dict[str, Row]) -> Region:
    card = Region("card", [], Origin(line=line), id=outline.id, original=outline.id, copies=outline.copies)
    card.variant, card.back, card.is_back = outline.variant and outline.variant[0], outline.back, outline.is_back
    missing: list[str] = []

    def translated(part: str, text: str, is_a_line: bool = False) -> list[Line]:
        pieces = [text] if is_a_line else pieces_of(text)
        missing.extend(piece for piece in pieces[::2] if is_worded(piece) and piece not in typed)
        if part:
            known = "".join(typed[piece].translated_sentence if piece in typed else piece for piece in pieces)
            card.translates[part] = f"{card.translates.get(part, '')}\n\n{known}".strip()
        texts = ("\n".join(x.text for x in typed_lines(typed[p].typed)) if p in typed else p for p in pieces)
        return list(map(Line, "".join(texts).split("\n")))

    card.paragraphs += [Paragraph(translated(TITLE, outline.title, True), "title")] if outline.title else []
    card.paragraphs += [Paragraph(translated(NUMBER, outline.number, True), "number")] if outline.number else []
    for section in outline.sections:
        label = typed[section.label].typed if section.label in typed else section.label
        lines = translated(section.role, section.text, bool(section.place))
        card.paragraphs.append(Paragraph(lines, role=section.role, label=label, place=section.place))
    is_untouched = [re.sub(r"\W", "", "".join(texts)) for texts in (card.translates.values(), _texts(card))]
    missing = missing[:1] if is_untouched[0] == is_untouched[1] else missing
    card.doubts = [Doubt(sentence, Reason.UNTRANSLATED, []) for sentence in dict.fromkeys(missing)]
    return card


def _texts(card: Region) -> list[str]:
    return [paragraph.as_read for paragraph in card.paragraphs]
