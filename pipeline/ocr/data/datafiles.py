"""Sources that are data already: CSV, XLSX, ODS and our own data.json."""

import re
from pathlib import Path

import msgspec
from msgspec.structs import replace

from pipeline.errors import Message, Notice, RetirageError
from pipeline.language import load_language
from pipeline.language.detection import detect_language
from pipeline.model import keepsake
from pipeline.model.corrections import Settings
from pipeline.model.document import Deck, Document, Prose, Text
from pipeline.model.reading import Icon, Origin, Paragraph, Place, Reading, Region, check_card_count, paragraph_of
from pipeline.ocr.data import columns, headings, keepsakes, tabular, worksheet
from pipeline.ocr.data.delimited import Rows, check_size, csv_rows, tabbed_rows
from pipeline.ocr.data.headings import Told
from pipeline.ocr.data.opendocument import read_opendocument
from pipeline.ocr.data.workbook import Tab, read_workbook
from pipeline.storage.textfile import check_line_lengths

WORKBOOKS = (".xlsx", ".ods")
_FORMULA_ERROR = re.compile(r"#(?:DIV/0!|N/A|REF!|NAME\?|NOM\?|VALUE!|VALEUR!|NUM!|NOMBRE!|NULL?!)")


def read_data(path: Path, text: str, settings: Settings) -> Reading | None:
    """None for a source of any other kind."""
    suffix = path.suffix.lower()
    if suffix == ".json":
        return _read_json(path, text, settings)
    check_line_lengths(text, path)
    notices: list[Notice] = []
    told = settings.columns or {}
    if (tabs := _tabs_in(path, text, told, notices)) is None:
        return None
    # A translator may well hide the column by which a sheet of `translate` is known.
    may_be_ours = any(tab.hides_columns or worksheet.header_of(tab.rows) is not None for tab in tabs)
    if may_be_ours and (ours := worksheet_in(path, text)):
        _check_values(ours, path)
        return _with_marks(worksheet.read_worksheet(ours, path))
    for tab in tabs:
        check_size(sum(map(len, tab.rows)), max(map(len, tab.rows), default=0), path)
        _check_values(tab, path)
    is_deck = settings.kind == "deck" or (settings.kind is None and (suffix == ".csv" or bool(told)))
    decks = [
        (tab, header)
        for tab in tabs
        if (header := headings.header_row(tab.rows, told)) is not None
        and (is_deck or (not settings.kind and columns.is_plainly_a_deck(tab, header)))
    ]
    reading = Reading("", "deck" if decks else "sheet", "", "typed", [], notices=notices)
    if decks:
        notices += [Message.of("tab-left-out", file=path)] if len(decks) < len(tabs) else []
        _read_decks(reading, decks, told, path)
    elif not _is_csv(path, text) and suffix not in WORKBOOKS:
        return None
    elif is_deck:
        raise RetirageError.of("no-columns", path)
    else:
        reading.regions = _sheet_regions(tabs)
    code = settings.lang or reading.lang
    language = load_language(code) if code else detect_language(" ".join(p.as_read for p in reading.paragraphs))
    reading.lang = language.code
    return reading


def _is_csv(path: Path, text: str) -> bool:
    return path.suffix.lower() == ".csv" or (path.suffix.lower() in (".tsv", ".tab") and "\t" not in text)


def _tabs_in(path: Path, text: str, told: Told, notices: list[Notice]) -> list[Tab] | None:
    if path.suffix.lower() in WORKBOOKS:
        return _read_workbook(path, notices)
    if _is_csv(path, text):
        return [Tab(csv_rows(text, path, lambda rows: _has_a_header(rows, told)))]
    return [Tab(tabbed_rows(text))] if path.suffix.lower() in (".tsv", ".tab", ".txt") and "\t" in text else None


def columns_in(path: Path, text: str, told: Told) -> list[headings.Column]:
    """With no heading that is known, those of the first row that has several cells. None in a sheet to translate."""
    found: dict[str, headings.Column] = {}
    for tab in _tabs_in(path, text, told, []) or []:
        if worksheet.header_of(tab.rows) is not None:
            return []
        first = next((y for y, row in enumerate(tab.rows) if sum(bool(cell.strip()) for cell in row) > 1), None)
        if (header := headings.header_row(tab.rows, told)) is not None or (header := first) is not None:
            names = [name.strip() for name in tab.rows[header]]
            for column in headings.columns_of(names, tab.rows[header + 1 :], told):
                found.setdefault(column.name, column)
    return [column for name, column in found.items() if name not in ("", keepsake.COLUMN)]


def worksheet_in(path: Path, text: str) -> Tab | None:
    """The tab that `retirage translate` wrote, with its hidden rows and columns."""
    if path.suffix.lower() in WORKBOOKS:
        tabs = _read_workbook(path, [], keeps_hidden=True)
    else:
        tabs = [Tab(csv_rows(text, path, lambda rows: _has_a_header(rows, {})))]
    return next((tab for tab in tabs if worksheet.header_of(tab.rows) is not None), None)


def _read_workbook(path: Path, notices: list[Notice], keeps_hidden: bool = False) -> list[Tab]:
    return (read_opendocument if path.suffix.lower() == ".ods" else read_workbook)(path, notices, keeps_hidden)


def _has_a_header(rows: Rows, told: Told) -> bool:
    return worksheet.header_of(rows) is not None or headings.header_row(rows, told) is not None


def _with_marks(reading: Reading) -> Reading:
    reading.icons |= dict.fromkeys(columns.marks_in(reading), Icon(""))
    return reading


def _read_decks(reading: Reading, decks: list[tuple[Tab, int]], told: Told, path: Path) -> None:
    headings.check_told(told, [name.strip() for tab, header in decks for name in tab.rows[header]], path)
    for tab, header in decks:
        if (total := columns.total_row(tab.rows, header)) is not None:
            reading.notices.append(Message.of("totals-left-out", file=path, line=tab.number(total)))
            tab.rows[total] = [""] * len(tab.rows[total])
    check_card_count(sum(any(row) for tab, header in decks for row in tab.rows[header + 1 :]), path)
    cards = [card for tab, header in decks for card in columns.cards_of_rows(tab, header, told, path, reading.notices)]
    reading.regions = [region for region, _ in cards]
    keepsakes.restore(reading, [kept for _, kept in cards], path)
    _with_marks(reading)


def _check_values(tab: Tab, path: Path) -> None:
    for y, row in enumerate(tab.rows):
        if error := next(filter(_FORMULA_ERROR.fullmatch, row), None):
            raise RetirageError.of("formula-error", f"{path}:{tab.number(y)}", error=error)


def _sheet_regions(tabs: list[Tab]) -> list[Region]:
    rows: Rows = []
    spans: tabular.Spans = {}
    for tab in tabs:
        spans |= {(len(rows) + y, x): span for (y, x), span in tab.spans.items()}
        rows += [*tab.rows, []]
    return tabular.regions_of_rows(rows, spans)


def _read_json(path: Path, text: str, settings: Settings) -> Reading:
    try:
        document: Document = msgspec.json.decode(text, type=Document)
    except msgspec.DecodeError as error:
        raise RetirageError.of("foreign-json", path, error=str(error)) from error
    reading = Reading("", "deck", load_language(settings.lang or document.lang).code, "typed", [])
    reading.title = "" if document.is_untitled else document.title
    reading.theme, reading.game = document.theme, document.game
    reading.doubts, reading.credit, reading.edition = document.doubts, document.credit, document.edition
    reading.icons = document.icons
    if isinstance(document, Deck):
        reading.size, reading.card_back = document.size, document.card_back
        reading.back, reading.scan, reading.original = document.back, document.scan, document.original
        reading.variants = {name: (variant.colour, variant.label) for name, variant in document.variants.items()}
        for slot, card in enumerate(document.faces, 1):
            paragraphs = [Paragraph(paragraph_of(card.title).lines, "title")]
            paragraphs += [Paragraph(paragraph_of(card.number).lines, "number")] if card.number else []
            paragraphs += [
                Paragraph(paragraph_of(s.text).lines, role=s.role, label=s.label, place=s.place) for s in card.sections
            ]
            region = Region("card", paragraphs, Origin(slot=slot), doubts=card.doubts)
            if card.source and card.source.crop:
                region.origin = replace(card.source, page=1, slot=slot, line=None, box=None)
            region.id, region.variant, region.copies = card.id, card.variant, card.copies
            region.picture, region.revised, region.small_print = card.picture, card.revised, card.small_print
            region.back, region.is_back = card.back, slot > len(document.cards)
            region.fit, region.focus, region.original = card.fit, card.focus, card.original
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
