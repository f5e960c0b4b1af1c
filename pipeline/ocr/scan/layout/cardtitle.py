"""Which rows of a card are its title."""

import statistics

from pipeline.model.reading import Region
from pipeline.ocr.lines import ends_sentence, is_in_capitals, opens_with_label
from pipeline.ocr.scan.layout.flow import Row
from pipeline.ocr.scan.load.textlayer import UNREADABLE

# In pixels of a card: how far apart the tops of two titles may be, if the cards share a design.
SAME_HEIGHT = 25


def title_rows(rows: list[Row], size: float) -> list[Row]:
    """The first row that stands out, with the rows under it that are set alike."""
    weight = statistics.median(row.main.weight for row in rows[1:] or rows) or 1

    def prominence(index: int) -> float:
        row = rows[index]
        rest = [other.main.size for other in rows if other is not row] or [size]
        is_heavy = row.main.weight > 1.2 * weight or all(word.bold for word in row.words)
        score = (
            4 * min(0.6, row.main.size / min(size, statistics.median(rest)) - 1) + is_heavy + is_in_capitals(row.text)
        )
        is_sentence = row.text.endswith((".", ",")) or (opens_with_label(row.text) and not is_in_capitals(row.text))
        stands_apart = index + 1 == len(rows) or rows[index + 1].box[1] - row.box[3] > 1.2 * size
        is_short = row.box[2] - row.box[0] < 0.9 * max(other.box[2] - other.box[0] for other in rows)
        heads_a_sentence = index == 0 and is_short and len(rows) > 1 and not rows[1].text[0].islower()
        return (
            score
            + 0.7 * heads_a_sentence
            + 0.8 * stands_apart
            - 1.2 * is_sentence
            - 0.5 * index
            - 3 * (sum(map(str.isalpha, row.text)) < 2)
        )

    first = max(range(min(4, len(rows))), key=prominence)
    if prominence(first) < 0.5:
        return []

    def is_set_alike(upper: Row, lower: Row) -> bool:
        one, other = upper.main, lower.main
        is_close = lower.box[1] - upper.box[3] < 1.1 * one.size
        same_weight = abs(one.weight - other.weight) <= 0.16 * one.weight and one.words[0].bold == other.words[0].bold
        same_case = is_in_capitals(upper.text) == is_in_capitals(lower.text) or len(lower.text) < 4
        is_body = UNREADABLE in lower.text or (ends_sentence(lower.text) and not lower.text.endswith(("!", "?")))
        return is_close and same_weight and same_case and 0.68 < other.size / one.size < 1.3 and not is_body

    start, end = first, first + 1
    while start > 0 and is_set_alike(rows[start - 1], rows[start]):
        start -= 1
    while end < min(len(rows), start + 3) and is_set_alike(rows[end - 1], rows[end]):
        end += 1
    return rows[start:end]


def title_top(card: Region) -> int | None:
    titles = (paragraph for paragraph in card.paragraphs if paragraph.use == "title")
    return min((word.box[1] for title in titles for word in title.lines[0].words if word.box), default=None)
