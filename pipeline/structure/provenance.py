"""Carries each text's place on the scan, and each doubt's span, from a paragraph into its card."""

from collections.abc import Iterable

from msgspec.structs import replace

from pipeline.model.document import Section
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.reading import Line, Paragraph, PrintedLine, PrintedText, PrintedWord

_ABOUT_A_VALUE = (Reason.NUMBER_UNSURE, Reason.NUMBER_CHANGED, Reason.LOW_CONFIDENCE, Reason.UNREADABLE)


def printed_text(part: str, paragraphs: list[Paragraph]) -> list[PrintedText]:
    """The printed lines of a part, and those of its twin. Empty for text that comes from no page."""
    own, twin = _printed(x for p in paragraphs for x in p.lines), _printed(x for p in paragraphs for x in p.twin)
    return [PrintedText(part, lines, lines is twin) for lines in (own, twin) if lines]


def _printed(lines: Iterable[Line]) -> list[PrintedLine]:
    return [
        PrintedLine(
            each.polygon,
            each.baseline,
            each.size,
            each.ink,
            each.ground,
            [PrintedWord(w.text, w.box, w.is_sure) for w in line.words if w.box],
        )
        for line in lines
        if (each := line.lettering)
    ]


def placed_doubts(paragraph: Paragraph, section: int | None, end: int) -> list[Doubt]:
    """The paragraph's doubts, with their spans moved to where it stands in its section.

    They are counted back from `end`, where its text ends, since its start may have been taken off as a label.
    """
    shift = end - len(paragraph.text)
    doubts = [
        replace(d, section=section, span=d.span and (d.span[0] + shift, d.span[1] + shift)) for d in paragraph.doubts
    ]
    return [
        replace(d, reason=Reason.FIELD_UNSURE) if paragraph.place and d.reason in _ABOUT_A_VALUE else d for d in doubts
    ]


def merged(sections: list[Section]) -> tuple[list[Section], list[tuple[int | None, int]]]:
    """Joins those of one role. Also gives, for each, the section that it went into and where it ends there."""
    result: list[Section] = []
    ends = []
    for section in sections:
        if result and result[-1].role == section.role and section.label in (None, result[-1].label):
            gap = "\n" if section.text.startswith("- ") else "\n\n"
            result[-1].text = (result[-1].text + gap + section.text).strip()
        else:
            result.append(section)
        ends.append((result[-1], len(result[-1].text)))
    kept = [section for section in result if section.text]
    indices = {id(section): index for index, section in enumerate(kept)}
    return kept, [(indices.get(id(section)), end) for section, end in ends]
