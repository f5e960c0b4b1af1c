"""Which lines of a dump are the titles of its cards."""

import re
import statistics
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from pipeline.language import Language
from pipeline.model.reading import Line, Paragraph
from pipeline.ocr.lines import (
    column_width,
    ends_sentence,
    is_debris,
    is_in_capitals,
    is_stat_line,
    opens_with_label,
    runs_on,
)
from pipeline.text.markup import plain
from pipeline.text.normalise import folded_words

_LONGEST_TITLE = 70
_LONGEST_HEADING = 45
# Up to that, a heading may have this many characters, or this share of the median line's if that is more.
_SHORT_HEADING, _OF_THE_USUAL_LINE = 30, 0.7
# Of the column's width: a shorter line was not wrapped.
_UNWRAPPED = 0.8
# Titles stand apart if this share follows a blank line: of the sure ones, or else of the lines with a number.
_SURE_APART, _VALUED_APART = 0.8, 0.2
# An icon or a card's number, as it comes out beside a title.
_DEBRIS = re.compile(r"[(\[]\w{0,2}[)\]]?|[^\w!?:…»\"*]+\w?[)\]]?|\w[)\]]|[0OD]")
_MODIFIER = re.compile(r"\(?[-+−–×][\dX]\)?|\++|%")
_NUMBER_ALONE = re.compile(r"(?i)(?:n[°o] ?|#)?[1-9]\d{0,3}(?: bis)?|0\d{1,2}")


@dataclass
class _Row:
    number: int | None
    text: str
    after_blank: bool


class Titles:
    """`numbers` are the titles' line numbers. Those in `unsure` may instead be values of the card above."""

    def __init__(self, pages: list[list[Line | None]], language: Language) -> None:
        self._language = language
        self._rows = [
            _Row(line.number, line.text, before is None)
            for page in pages
            for before, line in pairwise([None, *page])
            if line and not is_debris(line.text)
        ]
        self.unsure: set[int | None] = set()
        capitals = {i for i, row in enumerate(self._rows) if _is_capital_title(row.text)}
        valued = {i for i in capitals if is_stat_line(_without_debris(self._rows[i].text))}
        found = capitals - valued
        if len(found) < 2 and 0 not in capitals:
            found, valued = self._headings(), set()
        else:
            found |= self._titles_among(valued, found)
            found = found if len(found) >= 2 else self._headings()
        numbered = self._titles_among({i for i, row in enumerate(self._rows) if self._is_number_above_text(i)}, found)
        # With no title at all, a number between paragraphs is a page's.
        if found or 0 in numbered:
            self.unsure |= {self._rows[i].number for i in numbered if len(numbered) < len(found)}
            found |= numbered
        self.numbers = {self._rows[i].number for i in found}

    def _titles_among(self, valued: set[int], sure: set[int]) -> set[int]:
        """The lines with a number (ÉPÉE +1, FORCE 3) that are titles: one is due there, and they stand as titles do."""
        rows = self._rows
        models = sure - {0} or valued - {0}
        share = _SURE_APART if sure - {0} else _VALUED_APART
        are_apart = sum(rows[i].after_blank for i in models) >= share * len(models) > 0
        stats = self._recurring_stats(valued, sure)
        titles: set[int] = set()
        has_text = True
        for index, row in enumerate(rows):
            if index in valued:
                is_placed = (row.after_blank or not are_apart) and self._text_follows(index, valued, sure)
                is_stat = _name_of(row.text) in stats or _has_several_values(row.text)
                if has_text and is_placed and not is_stat:
                    titles.add(index)
                    if index and not row.after_blank:
                        self.unsure.add(row.number)
                    has_text = False
            else:
                has_text = index not in sure
        return titles

    def _recurring_stats(self, valued: set[int], sure: set[int]) -> set[str]:
        """The names of values that most cards have."""
        rows = self._rows
        # Where every title has a number (MISSION 1), the first line shows which name is the titles'.
        first = _name_of(rows[0].text) if 0 in valued else None
        cards = len(sure) + sum(_name_of(rows[i].text) == first for i in valued)
        counts = Counter(_name_of(rows[i].text) for i in valued if not re.search(r" [-+]\d$", rows[i].text))
        names = {name for name, count in counts.items() if count >= max(2, cards / 2) and name}
        under_titles = {_name_of(rows[i].text) for i in valued if i - 1 in sure}
        return (names | under_titles) - {first or ""}

    def _text_follows(self, index: int, valued: set[int], sure: set[int]) -> bool:
        following = next((i for i in range(index + 1, len(self._rows)) if i not in valued), None)
        return following is not None and following not in sure

    def _is_number_above_text(self, index: int) -> bool:
        rows = self._rows
        if not _NUMBER_ALONE.fullmatch(rows[index].text) or index + 1 == len(rows):
            return False
        return (index == 0 or _closes_card(rows[index - 1].text)) and not plain(rows[index + 1].text)[:1].islower()

    def _headings(self) -> set[int]:
        """Where titles are not in capitals: short lines with no full stop, after a blank or a sentence's end."""
        rows = self._rows
        usual = statistics.median(len(row.text) for row in rows) if rows else 0
        longest = min(max(_SHORT_HEADING, _OF_THE_USUAL_LINE * usual), _LONGEST_HEADING)
        shaped = {i for i in range(len(rows) - 1) if len(rows[i].text) <= longest and self._looks_like_heading(i)}
        stats = Counter(_name_of(rows[i].text) for i in shaped if is_stat_line(rows[i].text))
        first = _name_of(rows[0].text) if rows else ""
        shaped = {i for i in shaped if stats[_name_of(rows[i].text)] < 2 or _name_of(rows[i].text) == first}
        apart = self._opening_cards({i for i in shaped if rows[i].after_blank})
        # A wrapped sentence's first line fills the width, and so is no heading.
        width = column_width([row.text for index, row in enumerate(rows) if index not in shaped])
        short = {i for i in shaped if len(rows[i].text) < _UNWRAPPED * width}
        close = self._opening_cards(apart | {i for i in short if i and _closes_card(rows[i - 1].text)})
        return close if len(close) >= 2 * len(apart) > 0 else apart

    def _opening_cards(self, candidates: set[int]) -> set[int]:
        """The candidates that open a card. One right under another, or under its values, is a subtitle."""
        headings: set[int] = set()
        has_text = True
        for index, row in enumerate(self._rows):
            if index in candidates and has_text:
                headings.add(index)
                has_text = False
            elif not is_stat_line(row.text):
                has_text = True
        return headings

    def _looks_like_heading(self, index: int) -> bool:
        text, following = self._rows[index].text, self._rows[index + 1].text
        opens = re.match(r"[#*\s]*(\d+\. )?[A-ZÀ-ÝŒ]", text) and not opens_with_label(text)
        is_stat = is_stat_line(text) and (is_in_capitals(text) or _has_several_values(text))
        is_open = not re.search(r"[.:,;]\W*$", text)
        return bool(opens) and is_open and not is_stat and not runs_on(text, following, self._language)


def title_paragraphs(line: Line) -> list[Paragraph]:
    """A title, and apart from it whatever debris stands at its end."""
    words = _without_debris(line.text)
    title = Paragraph([Line(words.lstrip("# "), number=line.number)], "title")
    debris = line.text[len(words) :].strip()
    return [title, Paragraph([Line(debris, number=line.number)], "debris")] if debris else [title]


def _without_debris(text: str) -> str:
    words = text.split(" ")
    while len(words) > 1 and _DEBRIS.fullmatch(words[-1]) and not _MODIFIER.fullmatch(words[-1]):
        words.pop()
    return " ".join(words)


def _is_capital_title(text: str) -> bool:
    words = _without_debris(text)
    if len(words) > _LONGEST_TITLE or words.endswith((".", ":", ",")) or re.match(r"\\?[-*•] ", words):
        return False
    return bool(re.search(r"[^\W\d_]{3}", words)) and is_in_capitals(words)


def _closes_card(text: str) -> bool:
    return (ends_sentence(text) and not text.endswith(":")) or is_stat_line(text) or bool(re.match(r"[-•] ", text))


def _name_of(text: str) -> str:
    return " ".join(word for word in folded_words(text) if word.isalpha())


def _has_several_values(text: str) -> bool:
    """Whether a line has several numbers, or one written as only a value is: after a colon, or first and signed."""
    return len(re.findall(r"(?<![\w.,-])[-+]?\d", text)) > 1 or bool(re.search(r"[:=] ?[-+]?\d|^\\?[-+] ?\d", text))
