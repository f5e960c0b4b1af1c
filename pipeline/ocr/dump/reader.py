"""Text that another program already read: finds the cards, or the paragraphs of plain text."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from pipeline.language.lexicon import Lexicon
from pipeline.model.corrections import Gather
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.reading import Kind, Line, Origin, Paragraph, Region, check_card_count
from pipeline.ocr import bullets
from pipeline.ocr.dump import gather, twins, unweave
from pipeline.ocr.dump.titles import Titles, title_paragraphs
from pipeline.ocr.lines import column_width, ends_sentence, is_debris, is_stat_line, opens_with_label, runs_on
from pipeline.text.markup import escape, with_plain_stars_escaped
from pipeline.text.normalise import folded_words

_BLANK_LINES_BETWEEN_PAGES = 4
_MOST_WORDS_ON_A_CARD = 180
# Shares of the column's width: a line that was wrapped is longer than the first, and has no room left past the second.
_WRAPPED, _FULL = 0.8, 0.85
# The text is wrapped if this share of its lines is.
_MANY_WRAPPED = 0.15
# A text of fewer words may be one card.
_ONE_CARD = 80
# A text opens with a title if one is among this many first lines.
_OPENING_LINES = 3


@dataclass
class _Page:
    number: int
    # None stands for a blank line.
    lines: list[Line | None] = field(default_factory=list)


class Dump:
    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._pages = _pages_of(text)
        self._lines = [line for page in self._pages for line in page.lines if line]
        titles = Titles([page.lines for page in self._pages], lexicon.language)
        self._titles, self._unsure_titles = titles.numbers, titles.unsure
        self._title_keys = Counter(twins.title_key(line.text) for line in self._lines if line.number in self._titles)
        # Titles and values say nothing of how the sentences were wrapped.
        prose = [line.text for line in self._lines if line.number not in self._titles and not is_stat_line(line.text)]
        self._width = column_width(prose)
        self._is_wrapped = sum(
            len(text) > _WRAPPED * self._width and not ends_sentence(text) for text in prose
        ) > _MANY_WRAPPED * len(prose)
        self._mark_lists()

    def _mark_lists(self) -> None:
        starts = [index for index, line in enumerate(self._lines) if line.number in self._titles]
        for start, end in pairwise([0, *starts, len(self._lines)]):
            lines = self._lines[start:end]
            for line, text in zip(lines, bullets.with_lists([line.text for line in lines]), strict=True):
                line.text = text

    @property
    def kind(self) -> Kind:
        words = sum(len(line.text.split()) for line in self._lines)
        opens_with_title = bool(self._titles) and min(filter(None, self._titles)) <= _OPENING_LINES
        is_deck = len(self._titles) >= (1 if opens_with_title and words < _ONE_CARD else 2)
        return "deck" if is_deck and words / len(self._titles) <= _MOST_WORDS_ON_A_CARD else "text"

    def prose(self) -> list[Region]:
        return [
            Region("paragraph", [_kept(paragraph)], Origin(page.number, line=paragraph.lines[0].number))
            for page in self._pages
            for paragraph in self._paragraphs(page.lines)
        ]

    def cards(self, entries: list[Gather]) -> tuple[list[Region], list[Doubt]]:
        """The cards, and doubts for any text that stands before the first."""
        check_card_count(len(self._titles), None)
        page_of = {line.number: page.number for page in self._pages for line in page.lines if line}
        gathered, rest = gather.take(entries, self._lines)
        cards: list[Region] = []
        for page in self._pages:
            lines = [rest.get(line.number) if line else None for line in page.lines]
            self._add_cards(self._paragraphs(lines), page.number, cards)
        stray = [] if not cards or _has_title(cards[0]) or len(cards) == 1 else cards.pop(0).paragraphs
        if len(stray) > 1 or any(ends_sentence(paragraph.as_read) for paragraph in stray):
            cards.insert(0, _card(stray, 1))
            stray = []
        if self._is_wrapped:
            cards = unweave.part_columns(cards, self._width, self._paragraphs)
        twins.return_displaced(cards)
        for entry, paragraphs in zip(entries, gathered, strict=True):
            parts = [part for p in paragraphs for part in (title_paragraphs(p.lines[0]) if p.use == "title" else [p])]
            cards.append(_card(parts, page_of[_first_line(parts)]))
            cards[-1].id = entry.id
        cards.sort(key=lambda card: card.origin.line or 0)
        # Cards gathered from the same lines keep the order in which they are listed.
        placed = [index for index, card in enumerate(cards) if card.id]
        in_order = sorted((cards[index] for index in placed), key=lambda card: [e.id for e in entries].index(card.id))
        for index, card in zip(placed, in_order, strict=True):
            cards[index] = card
        return cards, [Doubt(paragraph.as_read, Reason.STRAY_TEXT, []) for paragraph in stray]

    def _add_cards(self, paragraphs: list[Paragraph], page: int, cards: list[Region]) -> None:
        for paragraph in paragraphs:
            follows_bare_title = bool(cards) and all(p.use != "body" for p in cards[-1].paragraphs)
            if paragraph.use == "title" and follows_bare_title and self._is_garbled_word(paragraph.as_read):
                paragraph.use = "body"
            if paragraph.use == "title":
                for line in twins.split_titles(paragraph.lines[0], self._title_keys):
                    cards.append(_card(title_paragraphs(line), page))
                    if line.number in self._unsure_titles:
                        cards[-1].doubts.append(Doubt("", Reason.DISPLACED_PARAGRAPH, []))
            elif cards:
                cards[-1].paragraphs.append(paragraph)
            elif paragraph.use == "body":
                cards.append(_card([paragraph], page))

    def _is_garbled_word(self, text: str) -> bool:
        is_alone = text.isalpha() and self._title_keys[twins.title_key(text)] == 1
        return is_alone and not self._lexicon.spellings(text)

    def _paragraphs(self, lines: list[Line | None]) -> list[Paragraph]:
        paragraphs: list[Paragraph] = []
        after_blank = True
        for line in lines:
            if line is None:
                after_blank = True
                continue
            previous = paragraphs[-1] if paragraphs and paragraphs[-1].use == "body" else None
            is_continued = previous and not after_blank and runs_on(previous.lines[-1].text, "", self._lexicon.language)
            if line.number in self._titles and not is_continued and not is_debris(line.text):
                paragraphs.append(Paragraph([line], "title"))
            elif is_debris(line.text) and not (previous and not after_blank):
                paragraphs.append(Paragraph([line], "debris"))
            elif previous and self._continues(previous.lines[-1].text, line.text, after_blank):
                previous.lines.append(line)
            else:
                paragraphs.append(Paragraph([line]))
            after_blank = False
        return paragraphs

    def _continues(self, text: str, following: str, after_blank: bool) -> bool:
        """Whether the following line is of the same paragraph.

        Blank lines do not settle it: OCR puts them inside sentences and leaves them out between paragraphs.
        """
        if runs_on(text, following, self._lexicon.language):
            return True
        if following.startswith("- "):
            return not after_blank
        if re.match(r"\\[-*] |[+–] ?\d", following) and (after_blank or ends_sentence(text)):
            return False
        if not self._is_wrapped or opens_with_label(following) or self._stands_alone(text, following):
            return False
        is_full = len(text) + len(following.split()[0]) > _FULL * self._width
        if after_blank:
            return is_full and not ends_sentence(text)
        return is_full or not ends_sentence(text)

    def _stands_alone(self, text: str, following: str) -> bool:
        """Whether either line is a value or a label with its value, which no sentence runs into."""
        is_short = len(text) + len(following.split()[0]) < _FULL * self._width
        opens_sentence = following.lstrip("*")[:1].isupper()
        if is_stat_line(text) and (is_short or opens_sentence):
            return True
        is_labelled_value = opens_with_label(text) and opens_sentence and not text.endswith(":")
        return (is_short and is_labelled_value) or (is_stat_line(following) and (is_short or ends_sentence(text)))


def _kept(paragraph: Paragraph) -> Paragraph:
    """Turns debris that has a digit back into text. In prose, it is no card number and no trace of an icon."""
    if paragraph.use == "debris" and re.search(r"\d", paragraph.as_read):
        paragraph.use = "body"
    return paragraph


def _pages_of(text: str) -> list[_Page]:
    """Splits a text into pages of numbered lines.

    Blank lines get no number, since editors and mail programs add and remove them.
    """
    pages: list[_Page] = []
    number = 0
    for page_text in re.split(rf"\f|\n(?:[^\S\n]*\n){{{_BLANK_LINES_BETWEEN_PAGES},}}", text):
        if page_text.strip():
            pages.append(_Page(len(pages) + 1))
            for line in (" ".join(raw.split()) for raw in page_text.split("\n")):
                if line:
                    number += 1
                pages[-1].lines.append(Line(_escaped(line), number=number) if line else None)
    return pages


def _escaped(line: str) -> str:
    """A line in our markup. Its stars are markup only where they pair up."""
    has_markup = line.count("**") > 1 or re.search(r"\[\[\w+\]\]", line)
    return with_plain_stars_escaped(line) if has_markup else escape(line)


def _has_title(card: Region) -> bool:
    return any(paragraph.use == "title" and folded_words(paragraph.as_read) for paragraph in card.paragraphs)


def _first_line(paragraphs: list[Paragraph]) -> int | None:
    return next((line.number for paragraph in paragraphs for line in paragraph.lines if line.number), None)


def _card(paragraphs: list[Paragraph], page: int) -> Region:
    return Region("card", paragraphs, Origin(page, line=_first_line(paragraphs)))
