"""Tables in text: tab-separated, or Markdown."""

import csv
import html
import io
import re
from itertools import pairwise, product

from pipeline.markup import escape
from pipeline.model.reading import Line, Origin, Paragraph, Place, Region
from pipeline.ocr.lines import BULLETS, as_list_item

_RULE = re.compile(r"\s*\|?(?:\s*:?-+:?\s*\|?)+\s*")
# By row and column: how many rows and columns a merged cell covers.
Spans = dict[tuple[int, int], tuple[int, int]]
_TAGS = {"b": "**", "strong": "**", "i": "*", "em": "*"}


def holds_tables(text: str) -> bool:
    lines = [line for line in text.split("\n") if line.strip()]
    tabbed = sum("\t" in line.strip() for line in lines)
    return tabbed >= max(2, len(lines) / 8) or any("|" in line and _RULE.fullmatch(line) for line in lines)


def read_tables(text: str) -> list[Region]:
    return regions_of_rows(_tabbed_rows(text) if "\t" in text else _markdown_rows(text))


def regions_of_rows(rows: list[list[str]], spans: Spans | None = None) -> list[Region]:
    """Blank rows part the tables. A line that stands outside any table is a paragraph."""
    regions: list[Region] = []
    for table, block in enumerate(_blocks(rows)):
        filled = [(x, cell) for y in block for x, cell in enumerate(rows[y]) if cell.strip()]
        first, end = min(x for x, _ in filled), max(len(rows[y]) for y in block)
        if end == 1 or len(filled) == 1:
            text = "\n".join(cell for _, cell in filled).strip()
            paragraph = cell_paragraph(re.sub(r"^#+ ", "", text))
            paragraph.use = "title" if re.match(r"#+ ", text) else "body"
            regions.append(Region("paragraph", [paragraph], Origin()))
            continue
        covered: set[tuple[int, int]] = set()
        for (row, y), x in product(enumerate(block), range(first, end)):
            if (y, x) not in covered:
                high, wide = (spans or {}).get((y, x), (1, 1))
                high = min(high, len(block) - row)
                covered.update(product(range(y, y + high), range(x, x + wide)))
                place = Place(table, row, x - first, high, wide, flattened=not spans)
                regions.append(Region("cell", [cell_paragraph("".join(rows[y][x : x + 1]))], Origin(), place))
    return regions


def _blocks(rows: list[list[str]]) -> list[list[int]]:
    """The indexes of each table's rows."""
    filled = [y for y, row in enumerate(rows) if any(cell.strip() for cell in row)]
    gaps = [below - above - 1 for above, below in pairwise(filled)]
    # A file may have a blank row after every row.
    spacing = min(gaps) if len(gaps) > 3 and sum(len(rows[y]) > 1 for y in filled) > len(filled) / 2 else 0
    blocks: list[list[int]] = []
    for y, gap in zip(filled, [0, *gaps], strict=False):
        if blocks and _carries_on([rows[above] for above in blocks[-1]], rows[y], gap > spacing):
            blocks[-1].append(y)
        else:
            blocks.append([y])
    return blocks


def _carries_on(table: list[list[str]], row: list[str], after_blank: bool) -> bool:
    def texts(cells: list[str]) -> list[str]:
        return [cell.strip() for cell in cells if cell.strip()]

    if any(len(texts(cells)) == 1 and re.match("#+ ", cells[0].strip()) for cells in (table[-1], row)):
        return False
    if not after_blank:
        # A title that stands right above a caption is no part of the table.
        is_title = len(table) == len(texts(table[0])) == len(texts(row)) == 1 and len(row) > 1
        return not (is_title and len(texts(row)[0].split()) <= 4 and not texts(row)[0].endswith("."))
    # A table opens with a caption or with headings, so a row of values after a blank one is the same table.
    is_values = len(texts(row)) > 1 and any(re.search(r"^[+-]?\d|\.$", text) for text in texts(row))
    return is_values and len(row) == len(table[-1]) and row[0].strip() not in ("", "1")


def cell_paragraph(text: str) -> Paragraph:
    """A cell's text in our markup: HTML's bold and italic, and bullets even where they share a line."""
    text = re.sub(r"(?i)<br\s*/?>", "\n", text.strip())
    if re.match(rf"[*{BULLETS}] ", text):
        text = re.sub(rf"\s+(?=[*{BULLETS}] )", "\n", text)
    lines = (as_list_item(_inline(" ".join(line.split()))) for line in text.split("\n"))
    return Paragraph([Line(line) for line in lines if line] or [Line("")])


def _inline(text: str) -> str:
    text = text if re.search(r"(\*+)\w[^*]*\S\1(?!\w)|\[\[[\w-]+\]\]", text) else escape(text)
    for tag, stars in _TAGS.items():
        text = re.sub(rf"(?i)<{tag}>(\s*)(.+?)(\s*)</{tag}>", rf"\1{stars}\2{stars}\3", text)
    return re.sub(r"&(?:nbsp|amp|lt|gt|quot);", lambda match: html.unescape(match[0]), text).strip()


def _tabbed_rows(text: str) -> list[list[str]]:
    """A spreadsheet quotes a cell that holds a line end or a quote; a person's quotes are just text."""
    plain = [line.split("\t") for line in text.split("\n")]
    cells = [cell for row in plain for cell in row]
    opened = [cell for cell in cells if cell.startswith('"')]
    if any('""' in cell or cell.count('"') == 1 for cell in opened) or len(opened) > len(cells) / 3:
        try:
            return list(csv.reader(io.StringIO(text), delimiter="\t", strict=True))
        except csv.Error:
            pass
    return plain


def _markdown_rows(text: str) -> list[list[str]]:
    rows = []
    for line in text.split("\n"):
        if "|" not in line:
            rows += [[line]]
        elif not _RULE.fullmatch(line):
            if rows and len(rows[-1]) == 1:
                rows.append([])
            cells = re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))
            rows.append([cell.replace("\\|", "|") for cell in cells])
    return rows
