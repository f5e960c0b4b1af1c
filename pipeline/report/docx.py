"""A document, or what changed in it, for a word processor."""

import io
import re
from collections.abc import Callable, Sequence
from typing import Any

import docx
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Emu, Mm, Pt, RGBColor
from docx.table import _Cell
from docx.text.paragraph import Paragraph
from PIL import Image

from pipeline.compare.announcement import heading_of
from pipeline.config.sizes import Size
from pipeline.model.difference import Comparison, Edit
from pipeline.model.document import Card, Deck, Document, Prose, Table
from pipeline.report.outputs import facts_of, icon_in_words, labelled
from pipeline.text.markup import ICON, blocks_of, escape, parse, pieces_to_strike, plain

# An icon's PNG by its name, or None for one that has no picture.
IconPicture = Callable[[str], bytes | None]
_TYPE_SIZE, _MARGIN = Pt(11), Mm(20)
_COLOURS = {"removed": RGBColor(0xA3, 0x20, 0x1D), "added": RGBColor(0x14, 0x60, 0x2A)}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_LONGEST_PROPERTY = 255
# In letters.
_PADDING, _WIDEST_COLUMN = 4, 50


def as_docx(document: Document, cards: Sequence[Card], paper: Size, icon: IconPicture) -> bytes:
    writer = _Writer(document, document.title, paper, icon)
    for card in cards:
        writer.heading((card.title or card.id) + escape(facts_of(card)))
        for section in card.sections:
            writer.text(labelled(section, document.lang))
    for block in [] if isinstance(document, Deck) else document.blocks:
        if isinstance(block, Table):
            writer.table(block)
        elif isinstance(block, Prose) and block.heading:
            writer.heading(block.text)
        else:
            writer.text(block.text)
    writer.text(document.credit)
    return writer.saved()


def notice_as_docx(
    comparison: Comparison, document: Document, phrases: dict[str, str], paper: Size, icon: IconPicture
) -> bytes:
    writer = _Writer(document, phrases["errata"] + phrases["colon"] + escape(comparison.title), paper, icon)
    writer.text(f"**{comparison.period}** {phrases['legend' if comparison.differences else 'no_change']}")
    writer.text("\n".join(f"- {note}" for note in comparison.notes))
    for difference in comparison.differences:
        kind = "" if difference.kind == "changed" else phrases["colon"] + phrases[difference.kind]
        writer.heading(escape(heading_of(difference) or comparison.title) + kind)
        for passage in difference.passages:
            paragraph = writer.file.add_paragraph()
            if passage.label:
                paragraph.add_run(_clean(passage.label) + phrases["colon"]).bold = True
            for edit, words in passage.runs:
                writer.edited(paragraph, edit, words)
        for note in difference.notes:
            writer.inline(writer.file.add_paragraph(style="Quote"), note)
    return writer.saved()


class _Writer:
    def __init__(self, document: Document, title: str, paper: Size, icon: IconPicture) -> None:
        self.file, self._icon, self._icons = docx.Document(), icon, document.icons
        page, properties = self.file.sections[0], self.file.core_properties
        page.page_width, page.page_height = Mm(paper.width), Mm(paper.height)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = _MARGIN
        self._room = Mm(paper.width) - 2 * _MARGIN, Mm(paper.height) - 3 * _MARGIN
        properties.title, properties.language = _clean(plain(title))[:_LONGEST_PROPERTY], document.lang
        properties.author = properties.comments = ""
        # The spelling checker goes by this one.
        for default in self.file.styles.element.iter(qn("w:lang")):
            default.set(qn("w:val"), document.lang)
        self.inline(self.file.add_heading(level=0), title)

    def heading(self, text: str) -> None:
        self.inline(self.file.add_heading(level=1), text)

    def text(self, text: str, cell: _Cell | None = None, is_bold: bool = False) -> None:
        for is_list, lines in blocks_of(text):
            for line in lines if is_list else ["\n".join(lines)]:
                self.inline((cell or self.file).add_paragraph(style="List Bullet" if is_list else None), line, is_bold)

    def inline(self, paragraph: Paragraph, text: str, is_bold: bool = False) -> None:
        for words, bold, italic, is_icon in parse(_clean(text)):
            run = paragraph.add_run()
            run.bold, run.italic = bold or is_bold or None, italic or None
            if is_icon:
                self._add_icon(run, words)
            else:
                run.text = words

    def edited(self, paragraph: Paragraph, edit: Edit, words: str) -> None:
        for index, stretch in enumerate(re.split(f"({ICON})", _clean(words))):
            is_icon = index % 2 == 1
            is_cut = edit == "removed" and not is_icon
            for piece, is_struck in pieces_to_strike(stretch) if is_cut else [(stretch, False)]:
                run = paragraph.add_run("" if is_icon else piece)
                run.font.color.rgb = _COLOURS.get(edit)
                run.font.strike, run.underline = is_struck or None, edit == "added" or None
                if is_icon:
                    self._add_icon(run, piece[2:-2])
                if edit == "removed" and not is_struck:
                    box = OxmlElement("w:bdr", {qn("w:val"): "dashed", qn("w:sz"): "4", qn("w:space"): "0"})
                    run.element.get_or_add_rPr().append(box)

    def table(self, table: Table) -> None:
        if table.caption:
            self.heading(table.caption)
        if not table.width:
            return
        grid = self.file.add_table(len(table.rows), table.width, style="Table Grid")
        # Asked for one by one, each cell would cost a pass over the whole table.
        cells = [row.cells for row in grid.rows]
        shares = _shares_of_the_width(table)
        for x, column in enumerate(grid.columns):
            for sized in (column, *(row[x] for row in cells)):
                sized.width = Emu(round(self._room[0] * shares[x]))
        for y, x, cell in table.placed():
            own, last = cells[y][x], cells[min(y + cell.rowspan, len(cells)) - 1][x + cell.colspan - 1]
            own = own if last is own else own.merge(last)
            blank = own.paragraphs[0]
            self.text(cell.text, own, cell.header)
            if len(own.paragraphs) > 1:
                own._tc.remove(blank._p)
        if all(cell.header for cell in table.rows[0]):
            grid.rows[0]._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        # Two tables that touch are taken for one.
        self.file.add_paragraph()

    def saved(self) -> bytes:
        self.file.save(saved := io.BytesIO())
        return saved.getvalue()

    def _add_icon(self, run: Any, icon: str) -> None:
        name, _, value = icon.partition(":")
        if not (picture := self._icon(name)):
            run.text = icon_in_words(icon)
            return
        run.text = value
        width, height = Image.open(io.BytesIO(picture)).size
        ems = (name in self._icons and self._icons[name].height) or 1
        scale = min(_TYPE_SIZE * ems / height, self._room[0] / width, self._room[1] / height)
        shape = run.add_picture(io.BytesIO(picture), round(width * scale), round(height * scale))
        shape._inline.docPr.set("descr", name)
        # LibreOffice would leave 3 mm on each side.
        shape._inline.attrib.update(dict.fromkeys(("distT", "distB", "distL", "distR"), "0"))


def _shares_of_the_width(table: Table) -> list[float]:
    """A column gets room for its longest word, and more for its longest text."""
    needs = [_PADDING] * table.width
    for _, x, cell in table.placed():
        if cell.colspan == 1:
            text = plain(cell.text)
            longest_word = max(map(len, text.split()), default=1)
            needs[x] = max(needs[x], _PADDING + max(longest_word, min(len(text) // 2, _WIDEST_COLUMN)))
    return [need / sum(needs) for need in needs]


def _clean(text: str) -> str:
    return _NOT_IN_XML.sub("", text)
