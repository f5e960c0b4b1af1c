"""Cell and paragraph regions in; a title, tables and prose out."""

import re
from copy import deepcopy
from itertools import groupby

from pipeline.language import Language
from pipeline.model.document import Prose, Sheet, Table, Text
from pipeline.model.game import Game
from pipeline.model.reading import Paragraph, PrintedText, Reading, Region
from pipeline.model.wording import TITLE, caption_part, cell_part, paragraph_part
from pipeline.structure.provenance import printed_text
from pipeline.structure.tables import build_tables
from pipeline.text.markup import plain
from pipeline.text.normalise import slug, unique

_LONGEST_TITLE = 100
_MOST_WORDS_IN_ID = 5
_AS_LARGE = 0.93
_FIGURE = re.compile(r"\[\[[\w-]+\]\]")


def build_sheet(reading: Reading, game: Game, language: Language) -> Sheet:
    sheet = (Sheet if reading.kind == "sheet" else Text)(title=reading.title, blocks=[], pages=deepcopy(reading.pages))
    may_have_a_title = reading.kind != "sheet" or not _has_equal_headings(reading)
    for table, group in groupby(reading.regions, key=lambda region: region.place and region.place.table):
        if table is None:
            _add_prose(sheet, list(group), may_have_a_title)
            continue
        for found, doubts, regions in build_tables(list(group), language):
            last = sheet.blocks[-1] if sheet.blocks else None
            is_headed = isinstance(last, Prose) and last.heading and not found.caption
            if isinstance(last, Prose) and is_headed:
                found.caption = last.text
                sheet.blocks.pop()
            found.id = unique(_name_of(found), {other.id for other in sheet.tables})
            for text in (text for page in sheet.pages for text in page.texts if is_headed):
                if text.part == paragraph_part(len(sheet.blocks)):
                    text.part = caption_part(found.id)
            for (row, column), region in regions.items():
                part = cell_part(found.id, row, column) if row else caption_part(found.id)
                _add_place(sheet, part, region, region.paragraphs)
            sheet.blocks.append(found)
            for doubt in doubts:
                doubt.table = found.id
            sheet.doubts += doubts
    return sheet


def _has_equal_headings(reading: Reading) -> bool:
    """The first of several that are printed alike heads its own panel, not the sheet."""
    lines = [paragraph.lines[0] for paragraph in reading.paragraphs if paragraph.use == "title"]
    sizes = [line.lettering.size for line in lines if line.lettering]
    return sum(size > _AS_LARGE * sizes[0] for size in sizes[1:]) > 1


def _add_prose(sheet: Sheet, regions: list[Region], may_have_a_title: bool) -> None:
    for region in regions:
        sheet.doubts += region.doubts
        for paragraph in region.paragraphs:
            sheet.doubts += [doubt for doubt in paragraph.doubts if doubt.text]
            is_first = (
                not sheet.title and all(map(_is_a_picture, sheet.blocks)) and not _FIGURE.fullmatch(paragraph.text)
            )
            is_short = len(paragraph.text) < _LONGEST_TITLE and not paragraph.text.endswith((".", ":"))
            if (
                may_have_a_title
                and is_first
                and (paragraph.use == "title" or (is_short and not isinstance(sheet, Text)))
            ):
                sheet.title = paragraph.text
                _add_place(sheet, TITLE, region, [paragraph])
            elif paragraph.text:
                _add_place(sheet, paragraph_part(len(sheet.blocks)), region, [paragraph])
                sheet.blocks.append(Prose(paragraph.text, heading=paragraph.use == "title"))


def _is_a_picture(block: Table | Prose) -> bool:
    return isinstance(block, Prose) and _FIGURE.fullmatch(block.text) is not None


def _add_place(sheet: Sheet, part: str, region: Region, paragraphs: list[Paragraph]) -> None:
    """An empty cell has a place too, for an erratum to fill."""
    cell = region.origin.box if region.place else None
    lines = [line for text in printed_text(part, paragraphs) for line in text.lines]
    for page in sheet.pages:
        if page.page == region.origin.page and (lines or cell):
            page.texts.append(PrintedText(part, lines, cell=cell))


def _name_of(table: Table) -> str:
    first_words = next((cell.text for row in table.rows for cell in row if slug(cell.text)), "")
    return "-".join(slug(plain(table.caption or first_words)).split("-")[:_MOST_WORDS_IN_ID]) or "table"
