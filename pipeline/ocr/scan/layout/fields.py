"""Costs, strengths and type lines: what stands outside the rules, judged by what the other cards have there."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise, product
from statistics import median
from typing import get_args

import numpy as np
from rapidfuzz import fuzz, process

from pipeline.language.lexicon import Lexicon
from pipeline.model.boxes import centre, holds, overlap, shared_height, union
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.reading import Spot
from pipeline.ocr.scan.layout.face import Face, Field
from pipeline.ocr.scan.layout.roles import WORD_AND_NUMBER, blocks_of
from pipeline.ocr.scan.layout.titlelines import ends_the_title, opens_the_title, take_back_lines
from pipeline.ocr.scan.layout.zones import NEARLY_ALL, Zone, coverage, share_at, zones_of
from pipeline.ocr.scan.lines.phrase import FIGURE, UNREADABLE, UNSURE, Phrase
from pipeline.text.normalise import slug, unique

# A number is missed on a card if this share of the deck has it. Words are seldom missed, so nearly all must.
_USUAL = 0.6
# Under this share of the deck, cards may have a text in the same place by chance.
_RARE = 0.25
# A value is seldom this high where all the other cards have one digit.
_OUTLANDISH = 20
# As shares of a card: its thirds across and down.
_COLUMNS, _ROWS = (0.36, 0.64), (0.3, 0.72)
# In heights of the rules' capitals.
_SMALLEST, _LABEL, _NEAR = 0.5, 0.85, 2.5
# In heights of a line: the gap between two that are squeezed into the room of one.
_TIGHT = 0.5
_FEWEST_TO_TELL_THE_FRAME = 5
_SAME_CREDIT = 70
_FEWEST_MATES = 4
# In heights of a number: how far its label may be beside it, and above or below it; and the label's largest size.
_LABEL_BESIDE, _LABEL_STACKED, _LARGEST_LABEL = 1.6, 0.6, 0.6
# In shares of a card: how far two corners' numbers may be from mirroring each other, across and down.
_MIRROR_ACROSS, _MIRROR_DOWN = 0.08, 0.04
# A text of fewer characters that overlaps a number is that number, read with its badge.
_BADGE_CHARACTERS = 6
# Two digits, and the slash between them read as a third.
_PAIR = re.compile(r"(\d)[17](\d)")


def find_lines(faces: list[Face], sizes: dict[Face, float], lexicon: Lexicon) -> None:
    """Sorts the short texts into labels of numbers, fields, credits, and lettering in the art."""
    for face in faces:
        _take_badges_out_of_rows(face)
        take_back_lines(face, sizes[face], lexicon)
    left = {face: [p for p in _worded(face) if not _is_a_label(face, Field([p]), sizes[face])] for face in faces}
    labels = {slug(field.label) for face in faces for field in face.fields if field.label}
    candidates = [
        (face, Field(block))
        for face in faces
        for block in blocks_of([p for p in left[face] if slug(p.text) not in labels])
    ]
    counts = Counter(slug(field.text) for _, field in candidates)
    credited = coverage(faces, ((face, phrase.box) for face in faces for phrase in face.credits))
    worded = coverage(faces, ((face, field.box) for face, field in candidates))
    credits = list({slug(phrase.text) for face in faces for phrase in face.credits})
    for zone in zones_of((face, field.box, field) for face, field in candidates):
        for face, field in zone.members:
            name, words = slug(field.text), re.findall(r"[^\W\d]{2,}", field.text)
            is_real = any(len(word) > 3 for word in words) and all(map(lexicon.is_word, words))
            # A few cards may share a level by chance.
            fewest = _FEWEST_TO_TELL_THE_FRAME * (2 if WORD_AND_NUMBER.fullmatch(field.text) else 1)
            is_a_logo = counts[name] >= max(len(faces), fewest)
            is_a_signature = process.extractOne(name, credits, scorer=fuzz.ratio, score_cutoff=_SAME_CREDIT) is not None
            # A value that was read without its number on one card is no signature on the others.
            is_a_signature &= not WORD_AND_NUMBER.fullmatch(field.text)
            is_usual = len(zone.faces) > max(1, len(faces) / 10) or counts[name] > 1
            # A text on two lines is in a zone of its own, where the other cards have one line.
            is_usual |= len(faces) >= _FEWEST_TO_TELL_THE_FRAME and share_at(worded, face, field.box) > _USUAL
            is_rare = counts[name] == 1 and len(faces) >= max(_FEWEST_TO_TELL_THE_FRAME, len(zone.faces) / _RARE)
            # A reader makes some real word of any scrawl.
            is_a_guess = is_rare and not all(p.is_on_calm_ground or p.is_a_word for p in field.phrases)
            is_a_credit = (is_a_logo and not is_real) or (is_a_signature and (is_a_guess or not is_real))
            if is_a_credit or share_at(credited, face, field.box) > _USUAL:
                face.credits += field.phrases
            elif field.phrases[0].size < _SMALLEST * sizes[face]:
                continue
            elif is_rare and ends_the_title(face, field.phrases, sizes[face]):
                face.title += field.phrases
                field.phrases[0].words[0].confidence = UNSURE
            elif is_rare and opens_the_title(face, field.phrases, sizes[face]):
                face.title[:0] = field.phrases
                field.phrases[0].words[0].confidence = UNSURE
            elif (is_usual or _is_placed(face, field, is_real, sizes[face])) and (
                is_real or counts[name] > 2 or _is_credible(field, is_usual)
            ):
                face.fields.append(field)
                if is_a_guess:
                    field.phrases[0].words[0].confidence = UNSURE
            elif is_real or any(p.is_typed or (p.is_a_word and p.is_on_calm_ground) for p in field.phrases):
                face.doubts.append(Doubt(field.text.replace(UNREADABLE, "").strip(), Reason.STRAY_TEXT, []))


def _take_badges_out_of_rows(face: Face) -> None:
    """Takes the numbers that are fields already out of a row of them that was also read as one line."""
    rows = [phrase for phrase in face.rest if len(phrase.words) > 1 and not re.search(r"[^\W\d]{3}", phrase.text)]
    for row, field in product(rows, face.fields):
        for word in [word for word in row.words if word.box and holds(word.box, centre(field.box))]:
            row.words.remove(word)
            if word.text.strip("+-") == field.text:
                # The row may have the sign that the number by itself has lost.
                field.phrases[0].words[0].text = word.text
    face.scan.phrases = [phrase for phrase in face.scan.phrases if phrase.words]


def _worded(face: Face) -> list[Phrase]:
    """What is left on a card, but for bare numbers, which have been judged already."""
    return [
        phrase
        for phrase in face.rest
        if phrase.is_legible
        and re.search(r"[^\W\d]{2}|\d.|.\d", phrase.text)
        and not _is_a_symbol(phrase)
        and not FIGURE.fullmatch(phrase.text.strip(f"{UNREADABLE}©® "))
        and not (len(phrase.text) < _BADGE_CHARACTERS and any(overlap(field.box, phrase.box) for field in face.fields))
        and not _is_read_twice(face, phrase)
    ]


def _is_a_symbol(phrase: Phrase) -> bool:
    """Whether it is a stop and a sign or two, as a symbol with a dot in it is read."""
    return not phrase.is_typed and re.fullmatch(r"[.,] ?\w{1,2}\W?", phrase.text) is not None


def _is_read_twice(face: Face, phrase: Phrase) -> bool:
    """Whether it is one end of a longer text, which was read again together with the frame around it."""
    letters, (left, _, right, _) = slug(phrase.text), phrase.box
    on_its_line = (other for other in face.scan.phrases if shared_height(other.box, phrase.box) > 0.5)
    touching = (slug(other.text) for other in on_its_line if other.box[0] < right and left < other.box[2])
    return bool(letters) and any(letters in longer and letters != longer for longer in touching)


def _is_placed(face: Face, field: Field, is_real: bool, size: float) -> bool:
    """Whether a text is at the rim or beside the other texts, where lettering in the art seldom is."""
    gaps = (max(p.box[1] - field.box[3], field.box[1] - p.box[3]) for p in (*face.title, *face.rules))
    is_clear = is_real or field.phrases[0].is_on_calm_ground
    return is_clear and (face.is_at_the_rim(field.box) or any(gap < _NEAR * size for gap in gaps))


def _is_credible(field: Field, is_usual: bool) -> bool:
    """Whether to believe a text that is no word, such as a name or a code."""
    is_certain = all(word.is_sure for phrase in field.phrases for word in phrase.words)
    if is_usual:
        return is_certain or field.phrases[0].is_on_calm_ground or any(map(str.isdecimal, field.text))
    return is_certain and len(field.text) > 3


def _is_a_label(face: Face, words: Field, size: float) -> bool:
    """Whether words are smaller than a number and right beside, above or below it. If so they become its label."""
    if re.search(r"[\d—–-]", words.text) or len(words.text.split()) > 4:
        return False
    left, top, right, bottom = words.box
    is_label = False
    for field in (field for field in face.fields if FIGURE.fullmatch(field.text)):
        x0, y0, x1, y1 = field.box
        is_beside = shared_height(field.box, words.box) > 0 and max(left - x1, x0 - right) < _LABEL_BESIDE * (y1 - y0)
        is_stacked = (
            left < (x0 + x1) / 2 < right
            and max(top - y1, y0 - bottom) < _LABEL_STACKED * (y1 - y0)
            and right - left < 4 * (y1 - y0)
        )
        if (is_beside or is_stacked) and words.phrases[0].size < min(_LARGEST_LABEL * (y1 - y0), _LABEL * size):
            parts = words.text.replace(UNREADABLE, "").split()
            # The labels of two corners may meet in the middle.
            field.label, is_label = " ".join(dict.fromkeys(parts)).capitalize(), True
    return is_label


def name_fields(faces: list[Face]) -> list[Zone[Field]]:
    """Gives each its place and role, and doubts the gaps. Returns the zones."""
    _join_lines(faces)
    zones = zones_of((face, field.box, field) for face in faces for field in face.fields)
    for zone in zones:
        left, top, right, bottom = zone.box
        row, column = np.searchsorted(_ROWS, (top + bottom) / 2), np.searchsorted(_COLUMNS, (left + right) / 2)
        _restore_slashes([field for _, field in zone.members])
        for face, field in zone.members:
            # What heads the rules is in the middle, however low they start.
            heads_the_rules = row == 2 and face.rules and all(centre(p.box)[1] > field.box[3] for p in face.rules)
            field.place = get_args(Spot)[3 * (1 if heads_the_rules else row) + column]
    for place in get_args(Spot):
        _drop_symbols([field for face in faces for field in face.fields if field.place == place])
    _fold_twins(faces)
    firm = [zone for zone in zones if len(zone.faces) >= max(2, _USUAL * len(faces))]
    _give_roles(faces, zones, firm)
    _doubt_gaps(faces, zones, firm)
    return zones


def _join_lines(faces: list[Face]) -> None:
    """Makes one field of two lines that share the room in which most cards have one."""
    worded = {face: own for face in faces if (own := [f for f in face.fields if re.search(r"[^\W\d]", f.text)])}
    usual = coverage(faces, ((face, field.box) for face, own in worded.items() for field in own))
    usual_count = median(map(len, worded.values())) if worded else 0
    for face in (face for face in worded if len(worded[face]) > usual_count):
        for upper, lower in pairwise(sorted(worded[face], key=lambda field: field.box[1])):
            is_tight = abs(lower.box[1] - upper.box[3]) < _TIGHT * (lower.box[3] - lower.box[1])
            is_stacked = upper.box[0] < centre(lower.box)[0] < upper.box[2] and upper in face.fields
            if is_tight and is_stacked and share_at(usual, face, union([upper.box, lower.box])) > _USUAL:
                upper.phrases += lower.phrases
                face.fields.remove(lower)


def _give_roles(faces: list[Face], zones: list[Zone[Field]], firm: list[Zone[Field]]) -> None:
    """A field's role is its label, or its place.

    The `firm` zones of one place are numbered for the whole deck, so that a gap in a column does not shift the rest.
    """
    names: list[str] = []
    wanted: dict[Field, str] = {}
    for zone in sorted(firm, key=lambda zone: zone.box[:2].sum()):
        if unlabelled := [field for _, field in zone.members if not field.label]:
            names.append(unique(place := unlabelled[0].place, names))
            wanted |= {field: names[-1] for field in unlabelled if field.place == place}
    ranks = {field: rank for rank, zone in enumerate(zones) for _, field in zone.members}
    for face in faces:
        taken: set[str] = set()
        for field in sorted(face.fields, key=ranks.__getitem__):
            field.role = unique(slug(field.label or "") or wanted.get(field, field.place), taken)
            taken.add(field.role)


def _doubt_gaps(faces: list[Face], zones: list[Zone[Field]], firm: list[Zone[Field]]) -> None:
    """Doubts a card that lacks a field which the others have. One that stands in another firm zone is not it."""
    in_place = {field for zone in firm for _, field in zone.members}
    for zone in zones:
        usual = next((field for face, field in zone.members if field in face.fields), None)
        if not usual:
            continue
        # A type line may move with the rules, and so be in several zones.
        placed = [face for face in faces if any(field.place == usual.place for field in face.fields)]
        is_expected = zone in firm if FIGURE.fullmatch(usual.text) else len(placed) >= max(2, NEARLY_ALL * len(faces))
        for face in (face for face in faces if face not in zone.faces and (face.title or face.rules)):
            others = (field for field in face.fields if zone not in firm or field not in in_place)
            is_elsewhere = any(field.place == usual.place or field.role == usual.role for field in others)
            has_ink = zone in firm and any(overlap(face.pixels(zone.box), p.box) for p in (*face.rest, *face.title))
            # Where only creatures have statistics, one that has a strength has a life too.
            has_its_mate = FIGURE.fullmatch(usual.text) and any(_go_together(zone, other, face) for other in zones)
            is_empty = not any(overlap(face.pixels(zone.box), field.box) for field in face.fields)
            if (has_its_mate and is_empty) or ((is_expected or has_ink) and not is_elsewhere):
                face.doubt(usual.role, Reason.FIELD_UNSURE)


def _go_together(zone: Zone[Field], other: Zone[Field], but_for: Face) -> bool:
    return len(zone.faces) >= _FEWEST_MATES and other.faces == zone.faces | {but_for}


def _drop_symbols(fields: list[Field]) -> None:
    """Reads 67 as 6, with a doubt, where the other cards have one digit: the 7 is the symbol beside it."""
    numbers = [field.phrases[0].words[0] for field in fields if field.text.isdecimal()]
    sure = [word.text for word in numbers if word.other is None]
    if len(sure) >= _FEWEST_TO_TELL_THE_FRAME and max(map(len, sure)) == 1:
        for word in numbers:
            if int(word.text) >= _OUTLANDISH and word.other is not None:
                word.text, word.other = word.other if word.other == word.text[-1] else word.text[0], word.text


def _restore_slashes(fields: list[Field]) -> None:
    """Reads 314 as 3/4, and 3 as half a pair, where most cards have a pair there. Both stay in doubt."""
    slashed = sum("/" in field.text for field in fields)
    if slashed and slashed + sum(bool(_PAIR.fullmatch(field.text)) for field in fields) > len(fields) / 2:
        for word in (field.phrases[0].words[0] for field in fields):
            if pair := _PAIR.fullmatch(word.text):
                word.text, word.other = pair.expand(r"\1/\2"), word.text
            elif word.text.isdecimal():
                word.other = word.other or ""


def _fold_twins(faces: list[Face]) -> None:
    """Makes one field of a number in two corners, unless the deck shows that the two are equal only by chance.

    Where they are nearly always equal, two that differ were misread: the longer is kept, and doubted.
    """
    pairs = [(face, one, other, _are_equal(one, other)) for face in faces for one, other in _mirrored(face)]
    for face, one, other, are_equal in pairs:
        votes = [same for _, first, second, same in pairs if (first.place, second.place) == (one.place, other.place)]
        are_twins = len(votes) >= _FEWEST_TO_TELL_THE_FRAME and sum(votes) >= NEARLY_ALL * len(votes)
        if are_twins or (are_equal and 2 * sum(votes) > len(votes)):
            face.fields.remove(other)
            one.label = one.label or other.label
            one.phrases, one.twin = sorted(
                (one.phrases, other.phrases),
                key=lambda phrases: (-len(phrases[0].text), phrases[0].words[0].other is not None),
            )
            if not are_equal:
                one.phrases[0].words[0].other = one.twin[0].text


def _mirrored(face: Face) -> Iterator[tuple[Field, Field]]:
    numbers = sorted((f for f in face.fields if FIGURE.fullmatch(f.text) and "-" in f.place), key=lambda f: f.box[0])
    for one, other in pairwise(numbers):
        (x0, y0), (x1, y1) = (np.divide(centre(field.box), face.scan.size) for field in (one, other))
        if abs(x0 + x1 - 1) < _MIRROR_ACROSS and min(abs(y0 - y1), abs(y0 + y1 - 1)) < _MIRROR_DOWN:
            yield one, other


def _are_equal(one: Field, other: Field) -> bool:
    return one.text.strip("+-") == other.text.strip("+-") and one.label in (None, other.label or one.label)
