"""Phrases into lines, and lines into paragraphs."""

import re
import statistics
from dataclasses import dataclass

from pipeline.language import Language
from pipeline.model.reading import Box, Line, Paragraph, Word
from pipeline.ocr.bullets import with_lists
from pipeline.ocr.lines import ends_sentence, opens_with_label, runs_on
from pipeline.ocr.scan.geometry import shared_height, union
from pipeline.ocr.scan.lines.recognise import Phrase
from pipeline.text.markup import styled

# What OCR makes of a round bullet.
_BULLET = re.compile(r"[•●▪■·°»«+e©¢=.,®]|\\\*")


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
        if len(words) > 1 and _is_bullet(words[0], words[1], self.main.size):
            words = words[1:]
            bullet = "" if opens_with_label(" ".join(word.text for word in words)) else "• "
        else:
            bullet = ""
        return Line(bullet + styled((word.text, word.bold, word.italic) for word in words), words)


def lines_of(rows: list[Row]) -> list[Line]:
    """Only the lines around tell a list's dash from a minus sign."""
    lines = [row.line() for row in rows]
    return [Line(text, line.words) for line, text in zip(lines, with_lists([line.text for line in lines]), strict=True)]


def _is_bullet(word: Word, following: Word, size: float) -> bool:
    if word.confidence is None or word.text == "•" or not word.box or not _BULLET.fullmatch(word.text):
        return word.text in "•●▪■"
    is_ambiguous = word.text in "«+="
    return not is_ambiguous or (
        opens_with_label(following.text) or (word.confidence < 60 and word.box[2] - word.box[0] < 0.6 * size)
    )


def rows_of(phrases: list[Phrase]) -> list[Row]:
    rows: list[Row] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.box[1] + phrase.box[3]):
        if rows and shared_height(rows[-1].main.box, phrase.box) > 0.55:
            rows[-1].phrases.append(phrase)
        else:
            rows.append(Row([phrase]))
    return rows


def paragraphs_of(rows: list[Row], language: Language) -> list[Paragraph]:
    if not rows:
        return []
    left, _, right, _ = union(row.box for row in rows)
    size = statistics.median(row.main.size for row in rows)
    lines = lines_of(rows)
    paragraphs = [Paragraph([lines[0]])]
    for above, row, last, line in zip(rows, rows[1:], lines, lines[1:], strict=False):
        gap = (row.box[1] + row.box[3] - above.box[1] - above.box[3]) / 2 / size
        first = row.words[0].box or row.box
        # Had the paragraph gone on, its next word would have fitted on the line above.
        had_room = above.box[2] - above.box[0] + first[2] - first[0] + size < right - left
        if re.search(r"\w-\**$", last.text) or line.text.startswith("- "):
            is_new = False
        elif gap > 3.2:
            is_new = True
        elif runs_on(last.text, line.text, language):
            is_new = False
        else:
            is_apart = gap > 2.25 or (
                had_room and (ends_sentence(last.text) or above.box[2] - left < 0.7 * (right - left))
            )
            is_new = is_apart or (
                opens_with_label(line.text)
                and (ends_sentence(last.text) or had_room or _is_known_label(line.text, language))
            )
        if is_new:
            paragraphs.append(Paragraph([line]))
        else:
            paragraphs[-1].lines.append(line)
    return paragraphs


def _is_known_label(text: str, language: Language) -> bool:
    return any(
        text.lstrip("*").lower().startswith(label.lower()) for labels in language.labels.values() for label in labels
    )
