"""Tables in text: tab-separated, or Markdown."""

import csv
import html
import io
import re
from itertools import product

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
        for y, x in product(block, range(first, end)):
            if (y, x) not in covered:
                high, wide = (spans or {}).get((y, x), (1, 1))
                high = min(high, block[-1] - y + 1)
                covered.update(product(range(y, y + high), range(x, x + wide)))
                place = Place(table, y - block[0], x - first, high, wide, flattened=not spans)
                regions.append(Region("cell", [cell_paragraph("".join(rows[y][x : x + 1]))], Origin(), place))
    return regions


def _blocks(rows: list[list[str]]) -> list[list[int]]:
    blocks: list[list[int]] = [[]]
    for y, row in enumerate(rows):
        if not any(cell.strip() for cell in row):
            blocks.append([])
        elif re.match(r"#+ ", row[0].strip()) and not any(cell.strip() for cell in row[1:]):
            blocks += [[y], []]
        else:
            blocks[-1].append(y)
    return [block for block in blocks if block]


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
