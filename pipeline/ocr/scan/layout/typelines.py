"""Type lines that are printed so close to the rules that only the whole deck tells them apart."""

import re
import statistics
from collections import Counter

from pipeline.language import Language
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.geometry import colour_distance
from pipeline.ocr.lines import is_in_capitals, may_be_small_capitals, opens_with_label
from pipeline.ocr.scan.layout.face import Face, Field
from pipeline.ocr.scan.layout.flow import Row, pitch, rows_of
from pipeline.ocr.scan.layout.titlewords import MANY_CARDS
from pipeline.ocr.scan.layout.zones import zones_of
from pipeline.ocr.scan.lines.phrase import UNREADABLE, Phrase
from pipeline.text.normalise import slug

_MOST_WORDS = 7
_OTHER_COLOUR = 45
# A zone is one of type lines if this share of the cards that have text there have a line of that kind.
_PURE = 0.7
_FEWEST_CARDS = 3
# What sets a line apart: its indent, in heights of a capital; its size and its letters' width, as shares.
_INDENT, _OTHER_SIZE, _OTHER_WIDTH = 1.5, 0.25, 0.2
# A bold stroke is this many times the rules'.
_BOLD = 1.25
# The rules start this many times further from a type line than its two rows are from each other.
_APART = 1.2


def find_type_lines(faces: list[Face], language: Language) -> None:
    """Takes each card's type line out of its rules.

    It is a first or last line that is no sentence, is set unlike the rules, and stands where other cards have such a
    line.
    """
    labels = {slug(label) for each in language.labels.values() for label in each}
    all_rows = {face: rows_of(face.rules) for face in faces}
    openings = Counter(slug(rows[0].words[0].text) for rows in all_rows.values() if rows)
    candidates = []
    for face, rows in all_rows.items():
        for end, inner in ((0, 1), (-1, -2)) if len(rows) > 1 else ():
            own, neighbour = (rows[:2], rows[2]) if end == 0 and _is_on_two_rows(rows) else ([rows[end]], rows[inner])
            text = " ".join(row.text for row in own)
            is_cut_short = text.rpartition(" ")[2] in language.function_words
            if _stands_alone(text, neighbour, is_first=end == 0) and slug(text) not in labels and not is_cut_short:
                others = [phrase for row in rows if row not in own for phrase in row.phrases]
                recurs = end == 0 and openings[slug(rows[0].words[0].text)] > 1
                line = Field([phrase for row in own for phrase in row.phrases])
                candidates.append((face, rows[end].box, (line, _differences(rows[end].main, others, recurs))))
    for zone in zones_of(candidates):
        level = (zone.box[1] + zone.box[3]) / 2
        there = [f for f in faces if any(f.shares(p.box)[1] < level < f.shares(p.box)[3] for p in f.rules)]
        usual = statistics.median(differences for _, (_, differences) in zone.members)
        is_pure = len(zone.faces) >= _PURE * len(there)
        for face, (line, differences) in zone.members:
            if (
                is_pure
                and (usual >= 1 if len(zone.faces) >= _FEWEST_CARDS else differences >= 2)
                and line.phrases != face.rules
            ):
                face.rules = [phrase for phrase in face.rules if not any(phrase is own for own in line.phrases)]
                face.fields.append(line)
            elif differences >= _telling(line, face, faces) and not line.phrases[0].is_typed:
                face.doubts.append(Doubt(line.text.replace(UNREADABLE, "").strip(), Reason.STRAY_TEXT, []))


def _is_on_two_rows(rows: list[Row]) -> bool:
    """Whether the first two rows are set alike in capitals, and stand apart from rules that are not."""
    if len(rows) <= 2:
        return False
    first, second, third = (row.main for row in rows[:3])
    is_alike = first.panel == second.panel and abs(second.size / first.size - 1) < _OTHER_SIZE
    is_alike &= max(first.weight, second.weight) < _BOLD * min(first.weight, second.weight)
    are_capitals = [is_in_capitals(line.text) for line in (first, second, third)] == [True, True, False]
    return is_alike and are_capitals and pitch(second, third) > _APART * pitch(first, second)


def _telling(line: Field, face: Face, faces: list[Face]) -> int:
    """How many differences call for a doubt.

    One does on an illustrated card, if the line is in capitals or there are too few cards to go by.
    """
    return 1 if (may_be_small_capitals(line.text) or len(faces) < MANY_CARDS) and not face.scan.is_plain else 2


def reclaim_fields(faces: list[Face]) -> None:
    """Takes a short first or last line out of a card's rules, where most other cards have a field with such words."""
    worded = ((face, field.box, field) for face in faces for field in face.fields if re.search(r"[^\W\d]", field.text))
    for zone in (zone for zone in zones_of(worded) if len(zone.faces) >= max(_FEWEST_CARDS, len(faces) / 2)):
        usual = {word for _, field in zone.members for word in _long_words(field.text)}
        for face in (face for face in faces if face not in zone.faces):
            rows = rows_of(face.rules)
            for end, inner in ((0, 1), (-1, -2)) if len(rows) > 1 else ():
                phrases = rows[end].phrases
                is_in_place = any(zone.takes(face.shares(phrase.box)) for phrase in phrases)
                text = re.sub(r"^\d+ ", "N", rows[end].text)
                if is_in_place and usual & _long_words(text) and _stands_alone(text, rows[inner], is_first=end == 0):
                    face.rules = [phrase for phrase in face.rules if not any(phrase is own for own in phrases)]
                    face.fields += [Field([phrase]) for phrase in phrases]
                    break


def _long_words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]{4,}", text.lower()))


def _stands_alone(text: str, neighbour: Row, is_first: bool) -> bool:
    text = text.strip(f"{UNREADABLE} ")
    if (
        not re.match(r"(?:\\?\[|\d)?[^\W\da-zà-ÿ]", text)
        or len(text.split()) > _MOST_WORDS
        or text.endswith((":", ",", "-"))
        or UNREADABLE in text
    ):
        return False
    # Traits may each have a full stop, but then none has a small letter for its first.
    is_sentence = (
        text.endswith((".", "!", "?", "…", ")", "»", '"')) and re.search(r"\b[a-zà-ÿ]|(?<!\w-)\b\d", text) is not None
    )
    runs_on = neighbour.text[0].islower() if is_first else not re.search(rf"[.!?…)»\"{UNREADABLE}]$", neighbour.text)
    return not (
        is_sentence
        or runs_on
        or (opens_with_label(text) and re.search(r"\.$|\d", text))
        or re.search(r"(?<!\w)[+-]\d", text)
    )


def _differences(line: Phrase, rules: list[Phrase], recurs: bool) -> int:
    """Counts the ways in which a line is set unlike the rules."""
    main = max(rules, key=lambda phrase: len(phrase.text))
    left = min(phrase.box[0] for phrase in rules)
    is_ranged_left = len(rules) > 1 and all(abs(phrase.box[0] - left) < main.size for phrase in rules)
    size = statistics.median(phrase.size for phrase in rules)
    widths = [(phrase.box[2] - phrase.box[0]) / len(phrase.text) for phrase in (line, main)]
    cues = [
        line.panel not in {phrase.panel for phrase in rules},
        is_ranged_left and line.box[0] - left > _INDENT * main.size,
        abs(line.size / size - 1) > _OTHER_SIZE,
        abs(widths[0] / widths[1] - 1) > _OTHER_WIDTH and not is_in_capitals(line.text),
        may_be_small_capitals(line.text) != is_in_capitals(main.text),
        colour_distance(line.lettering.ink, main.lettering.ink) > 2 * _OTHER_COLOUR,
        colour_distance(line.lettering.ground, main.lettering.ground) > _OTHER_COLOUR,
        # The name of a card's own ability is bold too, but is on no other card.
        recurs and line.weight > _BOLD * main.weight,
    ]
    return sum(cues)
