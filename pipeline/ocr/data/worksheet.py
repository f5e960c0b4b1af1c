"""Reads the sheet that `retirage translate` wrote, as the deck that its translations make."""

import re
from pathlib import Path

import msgspec

from pipeline.errors import Message, RetirageError
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.reading import Line, Origin, Paragraph, Reading, Region
from pipeline.model.wording import NUMBER, TITLE
from pipeline.model.worksheet import COLUMN, Memo, Outline, Row, pieces_of
from pipeline.ocr.data.columns import typed_lines, unquoted
from pipeline.ocr.data.delimited import Rows
from pipeline.ocr.data.workbook import Tab
from pipeline.text.markup import is_worded
from pipeline.text.normalise import slug

_MOST_ROWS_ABOVE = 20


def header_of(rows: Rows) -> int | None:
    key = slug(COLUMN)
    return next((y for y, row in enumerate(rows[:_MOST_ROWS_ABOVE]) if key in map(slug, row)), None)


def rows_of(tab: Tab, path: Path) -> list[tuple[int, Row]]:
    """Each with its number. One that a person added has a memo with no original."""
    header = header_of(tab.rows) or 0
    width = max(map(len, tab.rows))
    names, *body = ([*map(unquoted, row), *[""] * (width - len(row))] for row in tab.rows[header:])
    # A column with no heading, or another's, goes by its number.
    names = [name if name and name not in names[:x] else f"{name} ({x + 1})".strip() for x, name in enumerate(names)]
    table = {tab.number(y): dict(zip(names, row, strict=True)) for y, row in enumerate(body, header + 1) if any(row)}
    memos = {line: _memo(_taken(cells, COLUMN, path), f"{path}:{line}") for line, cells in table.items()}
    if not (first := next(filter(None, memos.values()), None)):
        raise RetirageError.of("worksheet-empty", path)
    sentences = {memo.sentence for memo in memos.values() if memo}
    rows = []
    for line, cells in table.items():
        memo = memos[line] or Memo("", "", "", first.headings)
        typed, to_check = _taken(cells, first.headings.typed, path), _taken(cells, first.headings.to_check)
        # Rows may be sorted without the last column. A translation goes with the sentence that stands beside it.
        if (beside := _taken(cells, first.headings.original)) in sentences - {""}:
            memo.sentence = beside
        rows.append((line, Row(memo, typed, to_check, cells | {first.headings.original: beside})))
    return rows


def _taken(cells: dict[str, str], heading: str, needed_in: Path | None = None) -> str:
    """Takes a cell out, whatever the case and the spacing of its heading."""
    name = next((name for name in cells if slug(name) == slug(heading)), None)
    if name is None and needed_in:
        raise RetirageError.of("worksheet-column", needed_in, heading=heading)
    return cells.pop(name or "", "")


def _memo(cell: str, where: str) -> Memo | None:
    try:
        return msgspec.json.decode(cell, type=Memo) if cell else None
    except msgspec.DecodeError as error:
        raise RetirageError.of("memo-changed", where) from error


def read_worksheet(tab: Tab, path: Path) -> Reading:
    rows = rows_of(tab, path)
    first = next(row.memo for _, row in rows if row.memo.original)
    typed = {row.memo.sentence: row for _, row in rows if row.typed}
    cards = {outline.id: (line, outline) for line, row in rows if (outline := row.memo.outline)}
    reading = Reading("", "deck", first.lang, "typed", [])
    reading.original, reading.original_fingerprint = first.original, first.fingerprint
    for line, outline in sorted(cards.values(), key=lambda each: each[1].rank):
        reading.regions.append(_card(outline, line, typed))
        if outline.variant:
            reading.variants[outline.variant[0]] = outline.variant[1].colour, outline.variant[1].label
    if added := [str(line) for line, row in rows if row.typed and not row.memo.sentence]:
        reading.notices.append(Message.of("rows-unused", file=path, rows=added))
    return reading


def _card(outline: Outline, line: int, typed: dict[str, Row]) -> Region:
    card = Region("card", [], Origin(line=line), id=outline.id, original=outline.id, copies=outline.copies)
    card.variant, card.back, card.is_back = outline.variant and outline.variant[0], outline.back, outline.is_back
    missing: list[str] = []

    def translated(part: str, text: str, is_a_line: bool = False) -> list[Line]:
        pieces = [text] if is_a_line else pieces_of(text)
        missing.extend(piece for piece in pieces[::2] if is_worded(piece) and piece not in typed)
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
    sides = card.translates.values(), [paragraph.as_read for paragraph in card.paragraphs]
    before, after = (re.sub(r"\W", "", "".join(texts)) for texts in sides)
    # A card that nobody has started is one doubt.
    missing = missing[:1] if before == after else missing
    card.doubts = [Doubt(sentence, Reason.UNTRANSLATED, []) for sentence in dict.fromkeys(missing)]
    return card
