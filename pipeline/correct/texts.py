"""Corrects a reading, or running text."""

import re
import unicodedata
from dataclasses import dataclass

from msgspec.structs import replace

from pipeline.correct import marks, typography
from pipeline.correct.corrector import correct_drafts
from pipeline.correct.draft import Draft, Edit
from pipeline.language import Language, load_language
from pipeline.language.lexicon import load_lexicon
from pipeline.model.doubt import Change, Doubt
from pipeline.model.game import Game
from pipeline.model.reading import Paragraph, Reading
from pipeline.storage.textfile import check_line_lengths


@dataclass(frozen=True)
class Corrected:
    """`changes`, applied in order to the input in NFC, give `text`."""

    text: str
    changes: list[Change]
    doubts: list[Doubt]


def correct_reading(reading: Reading, game: Game, typeset: bool = True) -> None:
    """Fills in each paragraph's text, changes and doubts."""
    drafts = [(paragraph, _draft_of(paragraph)) for paragraph in reading.paragraphs]
    worded = [draft for paragraph, draft in drafts if paragraph.use in ("body", "title", "field")]
    correct_drafts(worded, load_lexicon(reading.lang), game, reading.method, typeset)
    language = load_language(reading.lang)
    cells = (paragraph for region in reading.regions if region.kind == "cell" for paragraph in region.paragraphs)
    typed_cells = {id(p) for p in cells if reading.method != "ocr" and not any(line.words for line in p.lines)}
    for paragraph, draft in drafts:
        if paragraph.use == "debris":
            marks.remove_debris(draft)
        # The source's line ends go, but for those of a list, between paragraphs, or typed in a cell.
        keeps_lines = (paragraph.role is not None and not paragraph.lines[0].words) or id(paragraph) in typed_cells
        paragraph.changes = list(draft.changes)
        # What follows is layout, which is not logged. It goes through the draft so that spans move with it.
        draft.apply([] if keeps_lines else _unwrapped(draft.text, language))
        # Bold or italic that ran over a line end is one run again.
        for pattern, new in ((r"\A\s+|\s+\Z", ""), (r"(?<=[^*\\\s])(\*{1,3}) \1(?=[^*\s])", " ")):
            draft.apply(Edit(*match.span(), new, "") for match in re.finditer(pattern, draft.text))
        paragraph.text, paragraph.doubts, paragraph.spans = draft.text, draft.doubts(), draft.places()


def correct_text(text: str, lang: str, game: Game, typeset: bool = True) -> Corrected:
    """Running text, with its lines and paragraphs kept."""
    # A build does without its parser.
    from pipeline.correct import markdown

    text = unicodedata.normalize("NFC", text)
    check_line_lengths(text)
    parts, labels = list(markdown.parts_of(text)), markdown.link_labels(text)
    drafts = [Draft(part.text, link_labels=labels) for part in parts]
    prose = [draft for part, draft in zip(parts, drafts, strict=True) if part.is_prose and part.text]
    correct_drafts(prose, load_lexicon(lang), game, typeset=typeset)
    for part, cell, frame in zip(parts, drafts, drafts[1:], strict=False):
        if part.is_cell:
            _keep_aligned(frame, growth=len(cell.text) - len(part.text))
    changes: list[Change] = []
    doubts: list[Doubt] = []
    offset = 0
    for draft in drafts:
        changes += [Change(offset + c.at, c.before, c.after, c.reason) for c in draft.changes]
        doubts += [replace(d, span=d.span and (offset + d.span[0], offset + d.span[1])) for d in draft.doubts()]
        offset += len(draft.text)
    return Corrected("".join(draft.text for draft in drafts), changes, doubts)


def _keep_aligned(frame: Draft, growth: int) -> None:
    """The padding after a table's cell makes up for what the cell gained or lost."""
    padding = len(frame.text) - len(frame.text.lstrip(" "))
    if padding > 1 and "|" in frame.text:
        frame.apply([Edit(0, padding, " " * max(1, padding - growth), "typography")])


def typeset_text(text: str, lang: str) -> str:
    """Typography alone, for words that a person typed in the corrections."""
    draft = Draft(text)
    typography.typeset(draft, load_lexicon(lang))
    return draft.text


def _unwrapped(text: str, language: Language) -> list[Edit]:
    def line_end(match: re.Match[str]) -> str:
        # A modifier or a footnote keeps its own line, unless the sentence runs into it.
        opens_with_sign = re.match(r"\\[-*] |[+–] \d", text[match.end() : match.end() + 3])
        last_word = "".join(text[max(0, match.start() - 20) : match.start()].split()[-1:])
        return "\n" if opens_with_sign and last_word not in language.function_words else " "

    return [Edit(*match.span(), line_end(match), "") for match in re.finditer(r"(?<!\n)\n(?!\n|- )", text)]


def _draft_of(paragraph: Paragraph) -> Draft:
    words = [word for line in paragraph.lines for word in line.words if word.confidence is not None]
    return Draft(paragraph.as_read, words, is_title=paragraph.use == "title", is_traced=True)
