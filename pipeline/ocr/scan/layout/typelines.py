"""Type lines that are printed so close to the rules that only the whole deck tells them apart."""

import math
import re
import statistics
from collections import Counter
from itertools import dropwhile

import numpy as np

from pipeline.language import Language
from pipeline.model.boxes import centre
from pipeline.model.doubt import Reason
from pipeline.model.geometry import colour_distance
from pipeline.model.reading import Box
from pipeline.ocr.lines import is_in_capitals, may_be_small_capitals, opens_with_label
from pipeline.ocr.scan.layout.face import Face, Field
from pipeline.ocr.scan.layout.flow import Row, pitch, rows_of
from pipeline.ocr.scan.layout.roles import WORD_AND_NUMBER
from pipeline.ocr.scan.layout.titlewords import MANY_CARDS
from pipeline.ocr.scan.layout.zones import zones_of
from pipeline.ocr.scan.lines.phrase import UNREADABLE, UNSURE, Phrase
from pipeline.text.normalise import slug

_MOST_WORDS, _WORDS_OF_A_SENTENCE = 7, 4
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
# In heights of a capital: the widest blank between a type line and the rules that it heads.
_ABOVE_THE_RULES = 3


def find_type_lines(faces: list[Face], language: Language) -> None:
    """Takes each card's type line out of its rules.

    It is a first or last line that is no sentence, is set unlike the rules, and stands where other cards have such a
    line.
    """
    labels = {slug(label) for each in language.labels.values() for label in each}
    all_rows = {face: _rows(face) for face in faces}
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
                candidates.append((face, _body_of(rows[end]), (line, _differences(rows[end].main, others, recurs))))
    stopped = {face for face, _, (line, _) in candidates if line.text.endswith(".")}
    for zone in zones_of(candidates):
        level = (zone.box[1] + zone.box[3]) / 2
        there = [f for f in faces if any(f.shares(p.box)[1] < level < f.shares(p.box)[3] for p in f.rules)]
        usual = statistics.median(differences for _, (_, differences) in zone.members)
        # Traits end in stops as keywords do, but nearly every card has some.
        are_keywords = all(line.text.endswith(".") for _, (line, _) in zone.members) and 2 * len(stopped) <= len(faces)
        is_pure = len(zone.faces) >= _PURE * len(there) and not are_keywords
        are_set_apart = usual >= 1 or _are_kinds([line for _, (line, _) in zone.members], faces)
        for face, (line, differences) in zone.members:
            is_apart = are_set_apart if len(zone.faces) >= _FEWEST_CARDS else differences >= 2
            if is_pure and is_apart and line.phrases != face.rules:
                _take(face, [line])
            elif differences >= _telling(line, face, faces) and not line.phrases[0].is_typed:
                face.doubt(_name(line), Reason.STRAY_TEXT)


def _body_of(row: Row) -> Box:
    """Its box without accents and tails, which would make lines of one kind differ in height."""
    left, _, right, _ = row.box
    (_, start), (_, end) = row.main.lettering.baseline
    return left, round((start + end) / 2 - row.main.size), right, round((start + end) / 2)


def _are_kinds(lines: list[Field], faces: list[Face]) -> bool:
    """Whether most illustrated cards have such a line, and those open on a few words. No type need set them apart."""
    openings = {slug(line.text.split()[0]) for line in lines}
    is_usual = len(lines) >= max(MANY_CARDS, _PURE * len(faces)) and not all(face.scan.is_plain for face in faces)
    return is_usual and 1 < len(openings) <= len(lines) / 2 and not any(line.text.endswith(".") for line in lines)


def _rows(face: Face) -> list[Row]:
    """The rows of its rules, from the first that has a word. Above a type line, the art may pass for an icon."""
    return list(dropwhile(lambda row: not row.text.strip(f"{UNREADABLE} "), rows_of(face.rules)))


def _name(line: Field) -> str:
    return line.text.replace(UNREADABLE, "").strip()


def _take(face: Face, fields: list[Field]) -> None:
    """Moves a first or last row from the rules to the fields."""
    taken = [phrase for field in fields for phrase in field.phrases]
    rows = _rows(face)
    is_first = any(phrase is taken[0] for phrase in rows[0].phrases)
    rules = [phrase for row in rows for phrase in row.phrases] if is_first else face.rules
    face.rules = [phrase for phrase in rules if not any(phrase is own for own in taken)]
    face.fields += fields
    face.settle(_name(Field(taken)), Reason.STRAY_TEXT)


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
            rows = _rows(face)
            for end, inner in ((0, 1), (-1, -2)) if len(rows) > 1 else ():
                phrases = rows[end].phrases
                is_in_place = any(zone.takes(face.shares(phrase.box)) for phrase in phrases)
                text = re.sub(r"^\d+ ", "N", rows[end].text)
                words = _long_words(text)
                is_apart = _stands_alone(text, rows[inner], is_first=end == 0) or (text.isupper() and words <= usual)
                if is_in_place and usual & words and is_apart:
                    _take(face, [Field([phrase]) for phrase in phrases])
                    break
    _reclaim_headings(faces)


def reclaim_from_titles(faces: list[Face]) -> None:
    """Makes a field of a title that has the place and the words of the other cards' type lines.

    The card's name is then the text, if it has one, that stands nearest to where the others have theirs.
    """
    worded = ((face, field.box, field) for face in faces for field in face.fields if _long_words(field.text))
    titles = [face.shares(face.title[0].box) for face in faces if face.title]
    for zone in (zone for zone in zones_of(worded) if len(zone.faces) >= max(_FEWEST_CARDS, len(faces) / 2)):
        usual = {word for _, field in zone.members for word in _long_words(field.text)}
        for face in (face for face in faces if face.title and face not in zone.faces):
            line = Field(face.title)
            if not (zone.takes(face.shares(line.box)) and set() < _long_words(line.text) <= usual):
                continue
            names = [field for field in face.fields if re.search(r"[^\W\d]{2}", field.text) and not field.label]
            place = centre(face.pixels(np.median(titles, axis=0)))
            name = min(names, key=lambda field: math.dist(centre(field.box), place), default=None)
            if name and not usual & _long_words(name.text) and not WORD_AND_NUMBER.fullmatch(name.text):
                face.title, face.fields = name.phrases, [*(field for field in face.fields if field is not name), line]
            face.title[0].words[0].confidence = UNSURE


def _reclaim_headings(faces: list[Face]) -> None:
    """Does the same for a type line that moves with the rules, and so is in no one place. Its words tell it."""
    headings = {face: field for face in faces for field in face.fields if _heads_the_rules(field, face)}
    usual = {word for field in headings.values() for word in _long_words(field.text)}
    for face in (face for face in faces if face not in headings and len(headings) >= _FEWEST_CARDS):
        rows = _rows(face)
        if len(rows) > 1 and _stands_alone(rows[0].text, rows[1], is_first=True):
            words = _long_words(rows[0].text)
            if 2 * len(words & usual) > len(words) or (words & usual and 2 * len(headings) > len(faces)):
                _take(face, [Field(rows[0].phrases)])
            elif 2 * len(headings) > len(faces):
                face.doubt(_name(Field(rows[0].phrases)), Reason.STRAY_TEXT)


def _heads_the_rules(field: Field, face: Face) -> bool:
    if not face.rules or not re.search(r"[^\W\d]{3}", field.text):
        return False
    first = min(face.rules, key=lambda phrase: phrase.box[1])
    return field.box[1] < first.box[1] < field.box[3] + _ABOVE_THE_RULES * first.size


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
    is_sentence |= len(re.findall(r"\b[a-zà-ÿ]", text)) >= _WORDS_OF_A_SENTENCE and not re.search("[:•–—]| - ", text)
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
