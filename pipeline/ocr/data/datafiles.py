"""Sources that are data already: CSV, XLSX and our own data.json."""

import csv
import io
import re
from pathlib import Path
from typing import Any

import msgspec

from pipeline.errors import RetirageError
from pipeline.language import detect_language, load_language
from pipeline.model.corrections import Settings
from pipeline.model.document import Deck, Document, Prose, Text
from pipeline.model.reading import Kind, Origin, Paragraph, Place, Reading, Region, paragraph_of
from pipeline.ocr.data import columns, tabular
from pipeline.ocr.data.delimited import check_size, tabbed_rows
from pipeline.ocr.data.workbook import read_workbook
from pipeline.storage.textfile import check_line_lengths

Rows = list[list[str]]
_FORMULA_ERROR = re.compile(r"#(?:DIV/0!|N/A|REF!|NAME\?|NOM\?|VALUE!|VALEUR!|NUM!|NOMBRE!|NULL?!)")


def read_data(path: Path, text: str, settings: Settings) -> Reading | None:
    """None for a source of any other kind."""
    suffix = path.suffix.lower()
    is_csv = suffix == ".csv" or (suffix in (".tsv", ".tab") and "\t" not in text)
    if suffix == ".json":
        return _read_json(path, text, settings)
    check_line_lengths(text, path)
    if suffix == ".xlsx":
        tabs = read_workbook(path)
    elif is_csv or (suffix in (".tsv", ".tab", ".txt") and "\t" in text):
        tabs = [(_csv_rows(text, path) if is_csv else tabbed_rows(text), [])]
    else:
        return None
    for rows, _ in tabs:
        check_size(sum(map(len, rows)), max(map(len, rows), default=0), path)
        _check_values(rows, path)
    headers = [columns.header_row(rows) for rows, _ in tabs]
    is_deck = settings.kind == "deck" or (settings.kind is None and suffix == ".csv")
    decks = [
        (rows, header)
        for (rows, _), header in zip(tabs, headers, strict=True)
        if header is not None and (is_deck or (not settings.kind and columns.is_plainly_a_deck(rows, header)))
    ]
    kind: Kind = "deck" if decks else "sheet"
    notices = [f"{path}: a tab with no title column was left out."] * (0 < len(decks) < len(tabs))
    for rows, header in decks:
        if (total := columns.total_row(rows, header)) is not None:
            notices.append(f"{path}:{total + 1}: the row of totals was left out.")
            rows[total] = []
    if decks:
        regions = [card for rows, header in decks for card in columns.cards_of_rows(rows, header, path)]
    elif not is_csv and suffix != ".xlsx":
        return None
    elif is_deck:
        remedy = 'Name one column "title" or "titre", or use --kind sheet for a reference table.'
        raise RetirageError("no column of card titles was found", remedy, path)
    else:
        regions = _sheet_regions(tabs)
    words = " ".join(paragraph.as_read for region in regions for paragraph in region.paragraphs)
    language = load_language(settings.lang) if settings.lang else detect_language(words)
    return Reading("", kind, language.code, "typed", regions, notices=notices)


def _check_values(rows: Rows, path: Path) -> None:
    for line, row in enumerate(rows, 1):
        if error := next(filter(_FORMULA_ERROR.fullmatch, row), None):
            raise RetirageError(f"a formula gives {error}", "Mend it in the spreadsheet.", f"{path}:{line}")


def _csv_rows(text: str, path: Path) -> Rows:
    """The separator is the one under which a header row appears, or else the commonest."""
    text = re.sub(r"(?i)\Asep=.\n", "\n", text)
    separators = sorted(";,\t|", key=text.count, reverse=True)

    def parsed(separator: str, source: str, strict: bool = False) -> Rows:
        return list(csv.reader(io.StringIO(source), delimiter=separator, skipinitialspace=True, strict=strict))

    try:
        chosen = next((s for s in separators if columns.header_row(parsed(s, text[:5000])) is not None), separators[0])
        if parsed(chosen, text + "\nend")[-1] != ["end"]:
            raise csv.Error("a quote is opened and never closed")
        return parsed(chosen, text)
    except csv.Error as error:
        raise RetirageError(f"not valid CSV ({error})", "Save it again from the spreadsheet.", path) from error


def _sheet_regions(tabs: list[tuple[Rows, list[Any]]]) -> list[Region]:
    rows: Rows = []
    spans: dict[tuple[int, int], tuple[int, int]] = {}
    for tab, merges in tabs:
        spans |= {(len(rows) + m.min_row - 1, m.min_col - 1): (m.size["rows"], m.size["columns"]) for m in merges}
        rows += [*tab, []]
    return tabular.regions_of_rows(rows, spans)


def _read_json(path: Path, text: str, settings: Settings) -> Reading:
    try:
        document: Document = msgspec.json.decode(text, type=Document)
    except msgspec.DecodeError as error:
        remedy = "Compare it with docs/data.schema.json."
        raise RetirageError(f"this is not a data.json of Retirage ({error})", remedy, path) from error
    reading = Reading("", "deck", load_language(settings.lang or document.lang).code, "typed", [])
    reading.title, reading.theme, reading.game = document.title, document.theme, document.game
    reading.doubts, reading.credit, reading.edition = document.doubts, document.credit, document.edition
    reading.icons = document.icons
    if isinstance(document, Deck):
        # The scan's pictures stay in the folder that the file came from.
        reading.size, reading.card_back = document.size, None if document.card_back == "scan" else document.card_back
        reading.variants = {name: (variant.colour, variant.label) for name, variant in document.variants.items()}
        for slot, card in enumerate(document.cards, 1):
            paragraphs = [Paragraph(paragraph_of(card.title).lines, "title")]
            paragraphs += [Paragraph(paragraph_of(card.number).lines, "number")] if card.number else []
            paragraphs += [
                Paragraph(paragraph_of(s.text).lines, role=s.role, label=s.label, place=s.place) for s in card.sections
            ]
            region = Region("card", paragraphs, Origin(slot=slot), doubts=card.doubts)
            region.id, region.variant, region.copies = card.id, card.variant, card.copies
            region.picture, region.revised, region.small_print = card.picture, card.revised, card.small_print
            reading.regions.append(region)
        return reading
    reading.kind = "text" if isinstance(document, Text) else "sheet"
    for index, block in enumerate(document.blocks):
        if text := block.text if isinstance(block, Prose) else block.caption or "":
            is_heading = block.heading if isinstance(block, Prose) else True
            paragraph = Paragraph(paragraph_of(text).lines, "title" if is_heading else "body")
            reading.regions.append(Region("paragraph", [paragraph], Origin()))
        for y, x, cell in [] if isinstance(block, Prose) else block.placed():
            place = Place(index, y, x, cell.rowspan, cell.colspan, cell.header)
            reading.regions.append(Region("cell", [paragraph_of(cell.text)], Origin(), place))
    return reading
