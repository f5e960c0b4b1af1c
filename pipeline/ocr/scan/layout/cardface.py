"""A card whose phrases all have their part, as a region of paragraphs."""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from pipeline.language import Language
from pipeline.model.boxes import centre, holds, union
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.reading import Box, Paragraph, Region, Word
from pipeline.ocr.lines import runs_on
from pipeline.ocr.scan.layout.cardcolour import card_colour
from pipeline.ocr.scan.layout.face import Face, Field
from pipeline.ocr.scan.layout.flow import Row, columns_of, paragraphs_of, rows_of
from pipeline.ocr.scan.layout.illustration import find_illustration
from pipeline.ocr.scan.lines.phrase import UNREADABLE, UNSURE, Phrase

# As a share of a card.
_SAME_WINDOW = 0.03
_FEWEST_WINDOWS = _FEWEST_WORDS = 3
# In heights of a capital. In the middle of a sentence, a wider one held an icon.
_WIDEST_SPACE = 1.6
# The badge around a number: at most this share of its type's size, or that share of its box plus some pixels.
_BADGE_BY_SIZE, _BADGE_BY_BOX, _BADGE_PIXELS = 0.8, 0.45, 12
# In heights of a capital: how far from the rules unread ink is doubted, and an amount in their frame.
_INK_REACH, _NUMBER_REACH = 2, 5
# Likewise: what is left of a line that ends early, besides room for the next word.
_ROOM = 2


def without_emblems(phrase: Phrase) -> None:
    """Leaves out an icon at either end of a title or of a type line: it is a set's symbol or an ornament."""
    for end in (0, -1):
        while (
            len(phrase.words) > 1
            and phrase.words[end].text in (UNREADABLE, "•")
            and re.search(r"[^\W\d]{3}", phrase.text)
        ):
            box = phrase.words.pop(end).box
            phrase.icons = [icon for icon in phrase.icons if icon.box != box]


def card_region(face: Face, language: Language) -> Region:
    region = Region("card", [], face.origin, doubts=face.doubts)
    if not face.title and not face.rules:
        return region
    if face.title:
        region.paragraphs.append(Paragraph([Row([phrase]).unstyled() for phrase in face.title], "title"))
    rules: list[Paragraph] = []
    for column in filter(None, columns_of(face.rules)):
        rows = rows_of(column)
        words = [word for row in rows for word in row.words]
        _with_last_stops(rows)
        _with_commas(words)
        _pair_brackets(words)
        first, *others = paragraphs_of(rows, language)
        if rules and runs_on(rules[-1].lines[-1].text, first.lines[0].text, language):
            first.lines[:0] = rules.pop().lines
        rules += [first, *others]
    start = min((centre(phrase.box)[1] for phrase in face.rules), default=0)
    fields = sorted(face.fields, key=lambda field: (field.place.startswith("bottom"), *_column_of(field)))
    region.paragraphs += [_field(field) for field in fields if centre(field.box)[1] < start] + rules
    region.paragraphs += [_field(field) for field in fields if centre(field.box)[1] >= start]
    for paragraph in rules:
        region.doubts += (Doubt(word, Reason.UNREADABLE, []) for word in _loose_ends(paragraph, face, language))
    opening = rules[0].lines[0].words[0] if rules else None
    if opening and opening.confidence and re.fullmatch(r"[a-zà-ÿ]{2,}", opening.text) and not face.scan.is_plain:
        # The rules' first line was lost, or taken for the title.
        region.doubts.append(Doubt(opening.text, Reason.UNREADABLE, []))
    region.doubts += _unread(face)
    region.small_print = " ".join(" ".join(row.text for row in rows_of(face.credits)).replace(UNREADABLE, "").split())
    picture = face.picture()
    region.colour = card_colour(picture, face.title, face.rules)
    face.origin.illustration = find_illustration(picture, _text_boxes(face))
    return region


def _column_of(field: Field) -> tuple[bool, bool, int]:
    """Orders fields by their third of the card, and then along the row or the column that they form."""
    return not field.place.endswith("left"), field.place.endswith("right"), sum(field.box[:2])


def _loose_ends(paragraph: Paragraph, face: Face, language: Language) -> Iterator[str]:
    """The first or the last word of a paragraph, where something seems to be lost beside it."""
    words = [word for line in paragraph.lines for word in line.words]
    # A colon or a comma opens no paragraph, but follows the icon that does.
    if len(words) > 1 and words[0].text in (":", ",") and words[0].confidence is not None:
        yield words[1].text
    # A paragraph that stops on "of", "the" or a hyphen has lost its last words.
    last = paragraph.lines[-1].text.rpartition(" ")[2]
    # One that stops on a number may have lost an icon.
    is_cut_short = len(words) > _FEWEST_WORDS + 1 or _is_too_wide(words[-1])
    lacks_an_icon = last.isdecimal() and is_cut_short and not face.scan.is_plain
    if last in language.function_words or re.search("[a-zé]-$", last) or lacks_an_icon:
        yield last


def _is_too_wide(number: Word) -> bool:
    """Whether its box holds more than its digits, each of which is narrower than it is tall."""
    left, top, right, bottom = number.box or (0, 0, 0, 0)
    return right - left > len(number.text) * (bottom - top)


def _with_last_stops(rows: list[Row]) -> None:
    """Reads a comma as a stop, with a doubt, where a line ends early and the next opens a sentence."""
    widest = max(row.box[2] - row.box[0] for row in rows)
    for row, following in pairwise(rows):
        last, first = row.words[-1], following.words[0]
        left, _, right, _ = first.box or following.box
        had_room = row.box[2] - row.box[0] + right - left + _ROOM * row.main.size < widest
        if last.confidence and last.text.endswith(",") and had_room and re.match(r'["«]|[A-ZÀ-Ý](?![A-Z])', first.text):
            last.text, last.confidence, last.other = last.text[:-1] + ".", UNSURE, last.text


def _with_commas(words: list[Word]) -> None:
    """Reads a stop as a comma before a small letter or in a list of icons, and a last comma as a stop."""
    for index, stop in enumerate(words[1:], 1):
        if stop.text != "." or not stop.confidence:
            continue
        around = " ".join(word.text for word in words[index - 1 :])
        # A cost such as "[[a]], [[b]]:" opens a rule of its own.
        if re.match(r"\S+\]\] \. \[\[\S+ (?:, |o[ur] |and |et )(?![^.]*:)", around):
            stop.text = ","
    for word, following in zip(words, [*words[1:], None], strict=True):
        if word.confidence is None:
            continue
        if not following and word.text.endswith(",") and len(words) > _FEWEST_WORDS:
            # Or else the last line was lost.
            word.text, word.confidence = word.text[:-1] + ".", UNSURE
        elif following and re.fullmatch(r"(?:\S*[^\W\dA-Z]{4})?\.", word.text) and following.text[0].islower():
            word.text = word.text[:-1] + ","


def _pair_brackets(words: list[Word]) -> None:
    """Makes both brackets round where only one of a pair is. Some faces draw them nearly square."""
    brackets = [(word, sign) for word in words if word.confidence is not None for sign in word.text if sign in "()[]"]
    for (first, opening), (last, closing) in pairwise(brackets):
        if opening + closing == "[)":
            first.text = first.text.replace("[", "(")
        elif opening + closing == "(]":
            last.text = last.text.replace("]", ")")


def settle_art(faces: list[Face]) -> None:
    """Gives the deck's usual window of art to each card on which less of it was found, or none."""
    found = [face.shares(box) for face in faces if (box := face.origin.illustration)]
    usual = np.median(found, axis=0) if found else np.zeros(4)
    if sum(abs(box - usual).max() < _SAME_WINDOW for box in found) < max(_FEWEST_WINDOWS, len(faces) / 2):
        return
    for face in (face for face in faces if not face.scan.is_plain):
        window, own = face.pixels(usual), face.origin.illustration
        is_less = not own or ((face.shares(own) - usual) * [1, 1, -1, -1]).min() > -_SAME_WINDOW
        if is_less and not any(holds(window, centre(box)) for box in _text_boxes(face)):
            face.origin.illustration = window


def _text_boxes(face: Face) -> list[Box]:
    return [*(phrase.box for phrase in (*face.title, *face.rules, *face.credits)), *map(_with_badge, face.fields)]


def _field(field: Field) -> Paragraph:
    lines, twin = ([row.unstyled() for row in rows_of(phrases)] for phrases in (field.phrases, field.twin))
    return (
        Paragraph(lines, "number", twin=twin)
        if field.is_number
        else Paragraph(lines, "field", field.role, field.label, field.place, twin=twin)
    )


def _with_badge(field: Field) -> Box:
    left, top, right, bottom = field.box
    reach = min(_BADGE_BY_SIZE * field.phrases[0].size, _BADGE_BY_BOX * (bottom - top) + _BADGE_PIXELS)
    margin = round(reach) if len(field.text) < 4 else 0
    return left - margin, top - margin, right + margin, bottom + margin


def _unread(face: Face) -> list[Doubt]:
    """Ink among the rules that no word accounts for, named by the word before it."""
    if not face.rules:
        return []
    left, top, right, bottom = union(phrase.box for phrase in face.rules)
    panels = {phrase.panel for phrase in face.rules}
    doubts = []
    for row in rows_of(face.rules) if len(columns_of(face.rules)) == 1 else []:
        for before, after in pairwise(sorted(row.phrases, key=lambda phrase: phrase.box[0])):
            is_a_gap = after.box[0] - before.box[2] > _WIDEST_SPACE * before.size and not before.is_typed
            if is_a_gap and before.text[-1].islower() and after.text[0].islower():
                doubts.append(Doubt(before.words[-1].text, Reason.UNREADABLE, []))
    for phrase in face.rest:
        if any(holds(field.box, centre(phrase.box)) for field in face.fields):
            continue
        # An icon that bears a number is no calm ground, and has a frame of its own.
        is_signed, is_framed_with_them = re.match(r"[+-]\d", phrase.text), phrase.panel in panels
        is_an_amount = is_signed or (phrase.icons and phrase.text[0].isdecimal() and not face.is_at_the_rim(phrase.box))
        reach = _INK_REACH if is_signed or (is_framed_with_them and phrase.is_on_calm_ground) else 0
        margin = round((_NUMBER_REACH if is_an_amount and is_framed_with_them else reach) * face.rules[0].size)
        if holds((left, top - margin, right, bottom + margin), centre(phrase.box)):
            above = [row for row in rows_of(face.rules) if row.box[1] < phrase.box[1]]
            word = above[-1].words[-1] if above else rows_of(face.rules)[0].words[0]
            doubts.append(Doubt(word.text, Reason.UNREADABLE, []))
    return doubts
