"""Phrases into lines, and lines into paragraphs."""

import math
import re
import statistics
from dataclasses import dataclass
from itertools import pairwise

from msgspec.structs import replace

from pipeline.language import Language
from pipeline.model.boxes import centre, shared_height, union
from pipeline.model.geometry import corners
from pipeline.model.reading import Box, Lettering, Line, Paragraph, Word
from pipeline.ocr.bullets import with_lists
from pipeline.ocr.lines import ends_sentence, opens_with_label, runs_on
from pipeline.ocr.scan.lines.phrase import Phrase
from pipeline.text.markup import plain, styled

_BULLET = re.compile(r"[•●▪■]")

# The spaces that an icon does without: after a sign or a bracket, and before a stop.
_AROUND_AN_ICON = re.compile(r"(?<=[+(]) (?=\[\[)|(?<=\]\]) (?=[.,)]|\[\[)")
# A line such as "+1 Card" is a rule by itself.
_BONUS = re.compile(r"\**\+ ?(?:\d|\[\[)")
# So is an entry in a key or a glossary: "2) ", "g: ", "ACROPHOBIE - ".
_ENTRY = re.compile(r"\d+[.)] |[A-ZÀ-Ý]{3,} [-–] |\S{1,10}: ")
# Between paragraphs, lines are further apart than the closest two by this much.
_LOOSER = 1.22
_WORDS_IN_A_COLUMN = 3
# Phrases that share this much of their height are in one row.
_SAME_ROW = 0.55
# In heights of a capital, from baseline to baseline: a gap that always ends a paragraph, and one that may.
_PLAIN_BREAK, _LIKELY_BREAK = 3.2, 2.25
# A line that fills less of the text's width was ended on purpose.
_SHORT_LINE = 0.7


@dataclass
class Row:
    phrases: list[Phrase]

    @property
    def box(self) -> Box:
        return union(phrase.box for phrase in self.phrases)

    @property
    def main(self) -> Phrase:
        return max(self.phrases, key=lambda phrase: len(phrase.text))

    @property
    def words(self) -> list[Word]:
        return [word for phrase in sorted(self.phrases, key=lambda phrase: phrase.box[0]) for word in phrase.words]

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    def line(self) -> Line:
        words = self.words
        if len(words) > 1 and _BULLET.fullmatch(words[0].text):
            words = words[1:]
            bullet = "" if opens_with_label(" ".join(word.text for word in words)) else "• "
        else:
            bullet = ""
        text = styled((word.text, word.bold, word.italic) for word in words)
        return Line(bullet + _AROUND_AN_ICON.sub("", text), words, lettering=self.lettering)

    def unstyled(self) -> Line:
        return Line(_AROUND_AN_ICON.sub("", self.text), self.words, lettering=self.lettering)

    @property
    def lettering(self) -> Lettering:
        if len(self.phrases) == 1:
            return self.main.lettering
        left, _, right, _ = self.box
        foot = self.main.lettering.baseline[0][1]
        polygon = [(round(x), round(y)) for x, y in corners(self.box)]
        return replace(self.main.lettering, polygon=polygon, baseline=((left, foot), (right, foot)))


def lines_of(rows: list[Row]) -> list[Line]:
    """Joins phrases into lines of text. Only the lines around tell a list's dash from a minus sign."""
    lines = [row.line() for row in rows]
    return [
        replace(line, text=text) for line, text in zip(lines, with_lists([line.text for line in lines]), strict=True)
    ]


def pitch(upper: Phrase, lower: Phrase) -> float:
    """The distance from one baseline down to the other, square to the longer of the two."""
    slant = max(upper, lower, key=lambda phrase: math.dist(*phrase.lettering.baseline)).slant
    (x0, y0), (x1, y1) = (centre((*start, *end)) for start, end in (upper.lettering.baseline, lower.lettering.baseline))
    return (y1 - y0) * math.cos(slant) - (x1 - x0) * math.sin(slant)


def rows_of(phrases: list[Phrase]) -> list[Row]:
    rows: list[Row] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.box[1] + phrase.box[3]):
        if rows and shared_height(rows[-1].main.box, phrase.box) > _SAME_ROW and not _is_over(phrase, rows[-1]):
            rows[-1].phrases.append(phrase)
        else:
            rows.append(Row([phrase]))
    return rows


def columns_of(phrases: list[Phrase]) -> list[list[Phrase]]:
    """Parts a wide card's text into its columns.

    In reading order: what runs across the top, two columns of running text, and what runs across under them.
    """
    for gutter in sorted({phrase.box[0] for phrase in phrases}):
        left, right = [p for p in phrases if p.box[2] + p.size < gutter], [p for p in phrases if p.box[0] >= gutter]
        across = [p for p in phrases if p.box[0] < gutter <= p.box[2] + p.size]
        if all(
            len(side) > 1 and statistics.median(len(p.words) for p in side) >= _WORDS_IN_A_COLUMN
            for side in (left, right)
        ):
            _, top, _, bottom = union(phrase.box for phrase in (*left, *right))
            above, below = (
                [p for p in across if centre(p.box)[1] < top],
                [p for p in across if centre(p.box)[1] > bottom],
            )
            if len(above) + len(below) == len(across):
                return [above, left, right, below]
    return [phrases]


def _is_over(phrase: Phrase, row: Row) -> bool:
    """Whether a phrase is above or below a row, and not in it. The boxes of slanted lines overlap."""
    left, _, right, _ = phrase.box
    return any(min(right, other.box[2]) - max(left, other.box[0]) > 2 * phrase.size for other in row.phrases)


def paragraphs_of(rows: list[Row], language: Language) -> list[Paragraph]:
    if not rows:
        return []
    left, _, right, _ = union(row.box for row in rows)
    size = statistics.median(row.main.size for row in rows)
    usual_gap = min((pitch(upper.main, lower.main) / size for upper, lower in pairwise(rows)), default=0)
    lines = lines_of(rows)
    paragraphs = [Paragraph([lines[0]])]
    for above, row, last, line in zip(rows, rows[1:], lines, lines[1:], strict=False):
        gap = pitch(above.main, row.main) / size
        first = row.words[0].box or row.box
        # Had the paragraph gone on, its next word would have fitted on the line above.
        had_room = above.box[2] - above.box[0] + first[2] - first[0] + size < right - left
        if re.search(r"\w-\**$", last.text) or line.text.startswith("- "):
            is_new = False
        elif gap > _PLAIN_BREAK or (opens_with_label(line.text) and _is_known_label(line.text, language)):
            is_new = True
        elif runs_on(last.text, line.text, language):
            is_new = False
        elif _BONUS.match(last.text) or (
            ends_sentence(last.text) and (gap > _LOOSER * usual_gap or _ENTRY.match(plain(line.text)))
        ):
            is_new = True
        else:
            is_apart = gap > _LIKELY_BREAK or (
                had_room and (ends_sentence(last.text) or above.box[2] - left < _SHORT_LINE * (right - left))
            )
            is_new = is_apart or (opens_with_label(line.text) and (ends_sentence(last.text) or had_room))
        if is_new:
            paragraphs.append(Paragraph([line]))
        else:
            paragraphs[-1].lines.append(line)
    return paragraphs


def _is_known_label(text: str, language: Language) -> bool:
    return any(
        text.lstrip("*").lower().startswith(label.lower()) for labels in language.labels.values() for label in labels
    )
