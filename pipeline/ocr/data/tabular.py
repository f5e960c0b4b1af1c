"""Tables in text: tab-separated, or Markdown."""

import html
import re
from itertools import pairwise, product

from pipeline.model.reading import Line, Origin, Paragraph, Place, Region
from pipeline.ocr import bullets
from pipeline.ocr.data.delimited import check_size, tabbed_rows
from pipeline.ocr.lines import ends_sentence
from pipeline.text.markup import plain, with_plain_stars_escaped

_RULE = re.compile(r"[\s|:]*-[\s|:-]*")
# By row and column: how many rows and columns a merged cell covers.
Spans = dict[tuple[int, int], tuple[int, int]]
_MOST_WORDS_IN_HEADING = 8
_MOST_WORDS_IN_CAPTION = 4
# A text holds tables if one line out of this many has a tab.
_LINES_PER_TABBED = 8
_TAGS = {"b": "**", "strong": "**", "i": "*", "em": "*"}


def holds_tables(text: str) -> bool:
    lines = [line for line in text.split("\n") if line.strip()]
    tabbed = sum("\t" in line.strip() for line in lines)
    is_tabbed = tabbed >= max(2, len(lines) / _LINES_PER_TABBED)
    return is_tabbed or any("|" in line and _RULE.fullmatch(line) for line in lines)


def read_tables(text: str) -> list[Region]:
    is_markdown = "\t" not in text or any("|" in line and _RULE.fullmatch(line) for line in text.split("\n"))
    return regions_of_rows(_markdown_rows(text) if is_markdown else tabbed_rows(text))


def regions_of_rows(rows: list[list[str]], spans: Spans | None = None) -> list[Region]:
    """Blank rows part the tables. A line that stands outside any table is a paragraph."""
    regions: list[Region] = []
    has_star_lists = any(bullets.holds_star_list(cell) for row in rows for cell in row)
    for table, block in enumerate(_blocks(rows)):
        filled = [(x, cell) for y in block for x, cell in enumerate(rows[y]) if cell.strip()]
        first, end = min(x for x, _ in filled), max(len(rows[y]) for y in block)
        if len(filled) == 1 or (end == 1 and not _is_a_captioned_list([cell for _, cell in filled])):
            text = "\n".join(cell for _, cell in filled).strip()
            paragraph = cell_paragraph(re.sub(r"^#+ ", "", text))
            paragraph.use = "title" if re.match(r"#+ ", text) else "body"
            regions.append(Region("paragraph", [paragraph], Origin()))
            continue
        check_size(len(block) * (end - first), end - first)
        has_notes = any(bullets.calls_footnote(_inline(cell)) for _, cell in filled)
        # A star that opens a row's only text is a footnote's.
        full_rows = {y for y in block if sum(bool(cell.strip()) for cell in rows[y]) > 1}
        covered: set[tuple[int, int]] = set()
        for (row, y), x in product(enumerate(block), range(first, end)):
            if (y, x) not in covered:
                high, wide = (spans or {}).get((y, x), (1, 1))
                high = min(high, len(block) - row)
                covered.update(product(range(y, y + high), range(x, x + wide)))
                place = Place(table, row, x - first, high, wide, flattened=not spans)
                cell = cell_paragraph("".join(rows[y][x : x + 1]), has_star_lists and not has_notes and y in full_rows)
                regions.append(Region("cell", [cell], Origin(), place))
    return regions


def _is_a_captioned_list(lines: list[str]) -> bool:
    """A heading, and then a whole rule on each line. Prose that was wrapped breaks inside its sentences."""
    heading, *rules = (plain(_inline(line)) for line in lines)
    is_a_heading = len(heading.split()) <= _MOST_WORDS_IN_HEADING and not ends_sentence(heading) and heading[:1] != "#"
    return is_a_heading and len(rules) > 1 and all(ends_sentence(rule) and rule[:1].isupper() for rule in rules)


def _blocks(rows: list[list[str]]) -> list[list[int]]:
    """The indexes of each table's rows."""
    filled = [y for y, row in enumerate(rows) if any(cell.strip() for cell in row)]
    gaps = [below - above - 1 for above, below in pairwise(filled)]
    # A file may have a blank row after every row.
    spacing = min(gaps) if len(gaps) > 3 and sum(len(rows[y]) > 1 for y in filled) > len(filled) / 2 else 0
    blocks: list[list[int]] = []
    for y, gap in zip(filled, [0, *gaps], strict=False):
        if blocks and _carries_on([rows[above] for above in blocks[-1][-2:]], rows[y], gap > spacing):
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
        return not (
            is_title and len(texts(row)[0].split()) <= _MOST_WORDS_IN_CAPTION and not texts(row)[0].endswith(".")
        )
    # A table opens with a caption or with headings, so a row of values after a blank one is the same table.
    is_values = len(texts(row)) > 1 and any(re.search(r"^[+-]?\d|\.$", text) for text in texts(row))
    return is_values and len(row) == len(table[-1]) and row[0].strip() not in ("", "1")


def cell_paragraph(text: str, lone_star_is_bullet: bool = False) -> Paragraph:
    text = re.sub(r"[^\S\n]", " ", text)
    return Paragraph([line for line in cell_lines(text, lone_star_is_bullet) if line.text] or [Line("")])


def cell_lines(text: str, lone_star_is_bullet: bool = False) -> list[Line]:
    """A cell's text in our markup: HTML's bold and italic, and bullets even where they share a line."""
    text = bullets.with_items_apart(
        re.sub(r"(?i)<br\s*/?>", "\n", re.sub(r"(?m)(?<=^[-–*])[^\S\n]", " ", text.strip()))
    )
    marked_up = _inline("\n".join(re.sub(r"[ \t]+", " ", line).strip() for line in text.split("\n")))
    return [Line(line) for line in bullets.with_lists(marked_up.split("\n"), lone_star_is_bullet)]


def _inline(text: str) -> str:
    text = with_plain_stars_escaped(text)
    for tag, stars in _TAGS.items() if "</" in text else ():
        # Our markup has no italic inside a word.
        text = (
            re.sub(rf"(?i)(?<=\w)<{tag}>([^<]*)</{tag}>|<{tag}>([^<]*)</{tag}>(?=\w)", r"\1\2", text)
            if stars == "*"
            else text
        )
        text = re.sub(rf"(?is)<{tag}>(\s*)(\S.{{0,2000}}?)(\s*)</{tag}>", rf"\1{stars}\2{stars}\3", text)
    return re.sub(r"&(?:nbsp|amp|lt|gt|quot);", lambda match: html.unescape(match[0]), text).strip()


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
