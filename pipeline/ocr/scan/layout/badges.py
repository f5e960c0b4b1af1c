"""Numbers that stand alone. One is believed where other cards have theirs, or where it is plain."""

import math
import re
import statistics
from collections import Counter
from itertools import combinations, product

import numpy as np

from pipeline.model.boxes import centre, holds, overlap, shared_height, union
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.geometry import Array, colour_distance
from pipeline.model.reading import ALONE, Box, Word
from pipeline.ocr.scan.layout.face import RIM, Face, Field
from pipeline.ocr.scan.layout.roles import WORD_AND_NUMBER
from pipeline.ocr.scan.layout.zones import NEARLY_ALL, Zone, coverage, share_at, zones_of
from pipeline.ocr.scan.lines.figures import Figure, figure_in, find_figures
from pipeline.ocr.scan.lines.phrase import AGREED, FIGURE, UNREADABLE, Phrase
from pipeline.ocr.scan.lines.reader import Reader

# As shares of the deck: from this one a zone is read on every card, and from that one it may be in the art.
_SHARED, _COMMON = 0.2, 0.4
# What the bars, rings and crosses of a picture read as, and a pair of eyes.
_SHAPES, _EYES = ("1", "0", "10", "X"), "00"
# If this many plain cards show no number, the others are left to the detector.
_SAMPLE = 8
# How many shapes that are no number are tried: on a card of that sample, and on the others.
_PATIENT, _BRIEF = 4, 2
_MEASURE = re.compile(r"\d ?(?:°[CF]|%|€)")
# A line that measures this many times its number is the badge around it.
_WHOLE_BADGE = 1.5
# As shares of a card: how far in a badge's middle is at least, and the least height of its number.
_OFF_THE_EDGE, _SMALLEST = 0.035, 0.02
_LARGER_THAN_A_SYMBOL = 0.045
_SAME_COLOUR = 20
# As a share: how far the numbers of one column differ in height.
_SAME_HEIGHT = 0.15
# In their heights: the furthest that one of them is from the next.
_COLUMN_PITCH = 3.5
# In heights of a digit.
_DIGIT_GAP = 0.25
_SIDEWAYS = math.radians(60)
# As a share of a card: what is further in than this may be in its art.
_NEAR_THE_RIM = 1.5 * RIM
# Two digits of one number share this much of their height.
_LEVEL = 0.8


def find_badges(faces: list[Face], reader: Reader) -> None:
    scanned = [face for face in faces if not any(phrase.is_typed for phrase in face.scan.phrases)]
    _settle_units(scanned)
    found = _search(scanned, reader)
    zones = zones_of(
        (face, each.phrase.box, each) for face in faces for each in _with_detected(face, found.get(face, []))
    )
    credited = coverage(faces, ((face, phrase.box) for face in faces for phrase in face.credits))
    zones = [zone for zone in zones if not _is_small_print(zone, credited, len(faces))]
    shared = [zone for zone in zones if _is_shared(zone, faces)]
    for zone in shared:
        # The hole of a 0 looks like a 1 of the other colour.
        holes = [each for _, each in zone.members if each.phrase.text == "1" and each.is_light != _is_light(zone)]
        zone.members = [(face, each) for face, each in zone.members if each.picture is None or each not in holes]
    for face, zone in product(scanned, shared):
        _free_from_the_title(face, zone)
    seen = [(zone, *member) for zone in zones for member in zone.members if zone in shared or member[1].is_plain]
    usual = [zone for zone in shared if len(zone.faces) >= _SHARED * len(faces)]
    late = [each for own in reader.pool.map(lambda face: _second_look(face, usual, reader), scanned) for each in own]
    reader.confirm([(each.phrase.words[0], each.picture) for *_, each in (*seen, *late) if each.picture is not None])
    # A guess must be borne out, unless nearly every card has a number there.
    filled = {zone: zone.faces | {face for own, face, each in late if own is zone and each.is_plain} for zone in usual}
    seen += [
        (zone, face, each)
        for zone, face, each in late
        if each.is_plain
        or each.is_sure
        or _is_set_like(each, zone, len(faces))
        or len(filled[zone]) >= NEARLY_ALL * len(faces)
    ]
    seen.sort(key=lambda one: (one[0] not in shared, not one[2].is_sure, not one[2].is_plain, one[2].picture is None))
    for zone, face, figure in seen:
        if not any(overlap(field.box, figure.phrase.box) for field in face.fields):
            if zone not in shared and _is_one_of_a_pair(face, figure, zone):
                figure.phrase.words[0].other = figure.phrase.words[0].other or ""
                face.fields.append(Field([figure.phrase]))
            else:
                _add(face, figure, is_shared=zone in shared)
    if len(faces) < _SAMPLE:
        members = [member for zone in zones for member in zone.members]
        for face, figure in members:
            _try_column(face, figure, [other for owner, other in members if owner is face and other is not figure])
            _try_corner(face, figure)
    else:
        _doubt_rare_numbers(scanned, len(faces))
    for face in scanned:
        _join_digits(face)
        for line in face.title:
            _cut_off_badges(line, face.fields)


def _is_one_of_a_pair(face: Face, figure: Figure, zone: Zone[Figure]) -> bool:
    """Whether a 1 or a doubtful number is a rare field, since another card has a number just there in the same type."""
    others = (each for owner, each in zone.members if owner is not face and each.is_plain)
    alike = (each.phrase for each in others if _colour_gap(each, figure) < 2 * _SAME_COLOUR)
    is_paired = any({figure.phrase.text, other.text}.difference(_SHAPES) for other in alike)
    return is_paired and face.is_at_the_rim(figure.phrase.box) and not _is_believed(figure)


def _is_believed(figure: Figure) -> bool:
    """Whether both readers give it, and it is no mere shape of the art."""
    return figure.is_sure and (figure.picture is None or figure.phrase.text not in _SHAPES)


def _colour_gap(one: Figure, other: Figure) -> float:
    first, second = one.phrase.lettering, other.phrase.lettering
    return max(colour_distance(first.ink, second.ink), colour_distance(first.ground, second.ground))


def _free_from_the_title(face: Face, zone: Zone[Figure]) -> None:
    """Takes a number off either end of the title, where the other cards have a badge. It is then read as theirs are."""
    for line in (line for line in face.title if len(line.words) > 1 and face not in zone.faces):
        for word in (line.words[0], line.words[-1]):
            if word.box and FIGURE.fullmatch(word.text) and overlap(face.pixels(zone.box), word.box):
                line.words.remove(word)


def _is_small_print(zone: Zone[Figure], credited: Array, count: int) -> bool:
    """Whether a few cards have a number where more have their credits, of which it is then a piece."""
    shares = [share_at(credited, face, figure.phrase.box) for face, figure in zone.members]
    is_typed = any(figure.phrase.is_typed for _, figure in zone.members)
    return not is_typed and len(zone.faces) / count < min(_SHARED, statistics.median(shares))


def _doubt_rare_numbers(faces: list[Face], count: int) -> None:
    """Doubts a number where no other card has one, or where a few have the same digit. It may be a symbol."""
    numbers = ((face, field) for face in faces for field in face.fields if FIGURE.fullmatch(field.text))
    for zone in zones_of((face, field.box, field.phrases[0].words[0]) for face, field in numbers):
        [(face, first), *others] = zone.members
        if first.text == "0" and not others:
            # Art is full of rings.
            face.fields = [field for field in face.fields if field.phrases[0].words[0] is not first]
            face.doubt(first.text, Reason.STRAY_TEXT)
        values = {word.text for _, word in zone.members}
        is_one_digit = len(values) == 1 and len(min(values)) == 1 and len(zone.faces) < _SHARED * count
        for _, word in zone.members if len(zone.faces) == 1 or is_one_digit else []:
            word.other = word.other or ""


def _is_set_like(figure: Figure, zone: Zone[Figure], count: int) -> bool:
    """Whether it has the ink and the ground of another card's number. A mere shape counts where most cards have one."""
    gap = min((_colour_gap(figure, each) for _, each in zone.members if each.is_plain), default=math.inf)
    if figure.phrase.text in _SHAPES:
        # Thin strokes are paler.
        return gap < 2 * _SAME_COLOUR and len(zone.faces) > count / 2
    return gap < _SAME_COLOUR


def _try_column(face: Face, figure: Figure, others: list[Figure]) -> None:
    """With few cards to compare, takes a number for a field if it forms a row or a column with two of its height."""
    phrase = figure.phrase
    height = phrase.box[3] - phrase.box[1]
    numbers = (other.phrase.box for other in others if other.is_sure or other.phrase.text not in _SHAPES)
    alike = [box for box in numbers if abs((box[3] - box[1]) / height - 1) < _SAME_HEIGHT]
    offsets = abs(np.reshape([centre(box) for box in alike], (-1, 2)) - centre(phrase.box))
    in_line = offsets[offsets.min(axis=1) < height / 2]
    is_near = (in_line.max(axis=1) < _COLUMN_PITCH * height).any()
    is_in_line = is_near and (in_line < height / 2).sum(axis=0).max() >= 2 and height > _SMALLEST * face.scan.size[1]
    is_free = not any(overlap(field.box, phrase.box) for field in face.fields)
    if is_in_line and is_free and any(other.is_plain and other.phrase.text not in _SHAPES for other in others):
        face.fields.append(Field([phrase]))
        face.settle(phrase.text, Reason.STRAY_TEXT)


def _try_corner(face: Face, figure: Figure) -> None:
    """With few cards to compare, takes a doubtful number in a corner for a field, or doubts that corner."""
    phrase, word = figure.phrase, figure.phrase.words[0]
    x, y = np.divide(centre(phrase.box), face.scan.size).tolist()
    nearer, further = sorted([min(x, 1 - x), min(y, 1 - y)])
    is_in_a_corner = _OFF_THE_EDGE < nearer < RIM and further < (_NEAR_THE_RIM if figure.is_plain else RIM)
    is_free = not any(overlap(field.box, phrase.box) for field in face.fields)
    if face.scan.is_plain or not (is_in_a_corner and is_free and phrase.size > _SMALLEST * face.scan.size[1]):
        return
    is_large = figure.is_whole and phrase.size > _LARGER_THAN_A_SYMBOL * face.scan.size[1]
    if not (figure.is_plain or is_large or word.text in _SHAPES):
        # A small symbol, such as a drop or a skull, reads as some digit.
        return
    if word.text not in _SHAPES or (figure.is_plain and figure.is_sure):
        word.other = word.other or ""
        face.fields.append(Field([phrase]))
    elif not any(FIGURE.fullmatch(field.text) for field in face.fields):
        corner = f"{'top' if y < 0.5 else 'bottom'}-{'left' if x < 0.5 else 'right'}"
        face.doubt(corner, Reason.FIELD_UNSURE)


def _join_digits(face: Face) -> None:
    """Makes one doubtful number of two digits that were found one by one, and stand side by side."""
    digits = sorted((f for f in face.fields if re.fullmatch(r"\d", f.text)), key=lambda field: field.box[0])
    for one, other in combinations(digits, 2):
        is_beside = other.box[0] - one.box[2] < _DIGIT_GAP * one.phrases[0].size
        is_free = one in face.fields and other in face.fields and not one.phrases[0].is_typed
        if is_free and is_beside and shared_height(one.box, other.box) > _LEVEL:
            one.phrases[0].words = [Word(one.text + other.text, union([one.box, other.box]), ALONE, "")]
            face.fields.remove(other)


def _settle_units(faces: list[Face]) -> None:
    """Believes the word beside a number, as in "2 PV", where other cards have the same."""
    values = [phrase for face in faces for phrase in face.rest if WORD_AND_NUMBER.fullmatch(phrase.text)]
    units = [word for phrase in values for word in phrase.words if word.text.isalpha()]
    counts = Counter(word.text for word in units)
    for word in (word for word in units if counts[word.text] > 2):
        word.confidence, word.other = AGREED, None


def _firm_box(line: Phrase, is_a_title: bool = False) -> Box:
    """Its box, less what a badge in line with it reads as: stray signs if it is sideways, and an icon in a title."""
    words = [word for word in line.words if not (is_a_title and word.text == UNREADABLE)]
    if abs(line.slant) > _SIDEWAYS:
        words = [word for word in words if len(word.text) > 2 or (word.is_sure and word.text.isalpha())]
    return union(boxes) if (boxes := [word.box for word in words if word.box]) else line.box


def _cut_off_badges(line: Phrase, fields: list[Field]) -> None:
    firm = _firm_box(line)
    strays = [word.box for word in line.words if word.box and not holds(firm, centre(word.box))]
    if any(overlap(field.box, stray) for field in fields for stray in strays):
        line.words = [word for word in line.words if word.box not in strays]
        line.icons = [icon for icon in line.icons if icon.box not in strays]
        lettering = line.lettering
        start, end, *lettering.polygon = (
            (x, min(max(y, firm[1]), firm[3])) for x, y in (*lettering.baseline, *lettering.polygon)
        )
        lettering.baseline = start, end


def _search(faces: list[Face], reader: Reader) -> dict[Face, list[Figure]]:
    """Searches a sample of the cards well, and the others briefly: they are read again where the sample has numbers."""

    def search(some: list[Face], patience: int | None) -> dict[Face, list[Figure]]:
        figures = reader.pool.map(lambda face: find_figures(face.picture(), _taken(face), reader, patience), some)
        return dict(zip(some, figures, strict=True))

    found = search(faces[:: max(1, len(faces) // _SAMPLE)], _PATIENT if len(faces) >= _SAMPLE else None)
    has_numbers = any(figure.is_plain for figures in found.values() for figure in figures)
    others = [face for face in faces if face not in found and (has_numbers or not face.scan.is_plain)]
    return found | search(others, _BRIEF)


def _add(face: Face, figure: Figure, is_shared: bool) -> None:
    phrase, is_detected = figure.phrase, figure.picture is None
    is_a_badge = _is_believed(figure) and face.is_at_the_rim(phrase.box)
    if abs(phrase.slant) > _SIDEWAYS and not (is_shared or phrase.is_typed):
        # A piece of the small print along a side.
        return
    if is_shared or is_a_badge or phrase.is_typed:
        face.fields.append(Field([phrase]))
        face.credits = [credit for credit in face.credits if not overlap(credit.box, phrase.box)]
    elif (figure.is_sure or not phrase.text.isdecimal()) and is_detected and phrase.is_on_calm_ground:
        face.doubts.append(Doubt(phrase.text, Reason.STRAY_TEXT, []))


def _second_look(face: Face, zones: list[Zone[Figure]], reader: Reader) -> list[tuple[Zone[Figure], Face, Figure]]:
    """Reads the zones in which this card has shown no plain number."""
    late = []
    for zone in zones:
        plain = [owner.shares(figure.phrase.box) for owner, figure in zone.members if figure.is_plain]
        box = face.pixels(np.median(plain, axis=0) if plain else zone.box)
        own = next((figure for owner, figure in zone.members if owner is face and figure.is_plain), None)
        # The detector may leave out a digit, so a number that is shorter than most is read again.
        usual = statistics.median_low(len(figure.phrase.text) for _, figure in zone.members)
        is_read = own and (own.picture is not None or len(own.phrase.text) >= usual)
        if is_read or any(holds(other, centre(box)) for other in _taken(face)):
            continue
        figure = figure_in(face.picture(), box, _is_light(zone), reader)
        if figure and not own:
            late.append((zone, face, _or_the_whole(figure, face)))
        elif (
            figure and own and figure.is_plain and own.phrase.text in (figure.phrase.text[1:], figure.phrase.text[:-1])
        ):
            own.phrase.words = [Word(figure.phrase.text, figure.phrase.box, ALONE, own.phrase.text)]
    return late


def _or_the_whole(figure: Figure, face: Face) -> Figure:
    """The number that was detected there, if a second look has found a part of it only."""
    text, box = figure.phrase.text, figure.phrase.box
    # A 0 before a number is the symbol beside it.
    numbers = (phrase for phrase in face.rest if FIGURE.fullmatch(phrase.text) and phrase.text[0] != "0")
    detected = (phrase for phrase in numbers if overlap(phrase.box, box))
    whole = next(
        (phrase for phrase in detected if text in re.sub("[-–]", "", phrase.text) and text != phrase.text), None
    )
    return Figure(whole, None, is_plain=True) if whole else figure


def _is_light(zone: Zone[Figure]) -> bool:
    return sum(figure.is_light for _, figure in zone.members) > len(zone.members) / 2


def _taken(face: Face) -> list[Box]:
    worded = (p for p in face.rest if p.is_legible and (re.search(r"[^\W\d]{3}", p.text) or _has_a_unit(p)))
    return [
        _firm_box(phrase, is_a_title=any(phrase is line for line in face.title))
        for phrase in (*face.title, *face.rules, *face.credits, *worded, *(p for f in face.fields for p in f.phrases))
        if len(phrase.text) > 3 or phrase in face.rules or _has_a_unit(phrase)
    ]


def _has_a_unit(phrase: Phrase) -> bool:
    """Whether it is a number with letters that are surely letters, as in "90 PV". No one digit of it is a badge."""
    has_letters = any(word.is_sure and re.search(r"[^\W\d]{2}", word.text) for word in phrase.words)
    # The readers may differ only on the space.
    has_letters |= (
        phrase.is_on_calm_ground and phrase.confidence >= ALONE and bool(WORD_AND_NUMBER.fullmatch(phrase.text))
    )
    return (has_letters or _MEASURE.search(phrase.text) is not None) and any(map(str.isdecimal, phrase.text))


def _with_detected(face: Face, figures: list[Figure]) -> list[Figure]:
    """A number that was detected, and that both readers agree on, is kept as it is. It needs no picture."""
    figures = [figure for figure in figures if not face.is_on_the_cut(figure.phrase.box)]
    for phrase in face.rest:
        words = [word for word in phrase.words if word.text != UNREADABLE] or [i.value for i in phrase.icons if i.value]
        if len(words) == 1 and FIGURE.fullmatch(words[0].text):
            same = [figure for figure in figures if overlap(figure.phrase.box, phrase.box)]
            is_agreed = words[0].is_sure
            # The hole of a 0 looks like a 1.
            is_alone = all(figure.phrase.text == "1" and "0" in words[0].text for figure in same)
            # The detector takes in an icon beside a number, and may leave out a sign.
            others = {f.phrase.text for f in same if f.is_plain and f.is_whole} - {words[0].text}
            if words[0].text == "0":
                # It may be the rim of the badge.
                others |= {figure.phrase.text for figure in same if figure.is_whole}.difference(_SHAPES)
            is_bettered = bool(others - {words[0].text.strip("+-")})
            if is_agreed and others and not is_bettered:
                # A search by shapes may miss a sign, and a line of the frame may read as one.
                words[0].confidence, words[0].other = ALONE, others.pop()
            # A search by shapes finds one end of a range only.
            is_a_range = re.search(r"\d[-–]\d", words[0].text)
            if (is_agreed and not is_bettered) or is_alone or is_a_range:
                alike = next((figure.phrase for figure in same if figure.phrase.text == words[0].text), None)
                words[0].box = alike.box if alike else words[0].box or phrase.box
                if alike and phrase.size > _WHOLE_BADGE * alike.size:
                    phrase.lettering, phrase.weight = alike.lettering, alike.weight
                phrase.words, phrase.icons = words, []
                figures = [
                    *(f for f in figures if not any(f is each for each in same)),
                    Figure(phrase, None, is_agreed or bool(is_a_range and same)),
                ]
    return [figure for figure in figures if figure.phrase.text != _EYES]


def _is_shared(zone: Zone[Figure], faces: list[Face]) -> bool:
    """Whether a zone holds a field of the deck.

    An ornament of the frame may read as a digit, but as the same one on every card, and seldom plainly.
    """
    figures = [figure for _, figure in zone.members]
    plain = {face for face, figure in zone.members if figure.is_plain}
    values = {figure.phrase.text for figure in figures if figure.is_plain}
    detected = [figure for figure in figures if figure.picture is None]
    if len(detected) > max(2, NEARLY_ALL * len(faces)) and len({f.phrase.text for f in detected} - {*_SHAPES}) > 1:
        # Faint numbers, which one reader finds on every card.
        return True
    is_detected = any(figure.is_plain for figure in detected)
    is_frequent = len(plain) >= 2 and len(zone.faces) >= min(3, len(faces)) and len(zone.faces) > len(faces) / 10
    # Eyes and wheels are in the art of several cards, too.
    left, top, right, bottom = zone.box
    is_frequent &= min(right, bottom, 1 - left, 1 - top) < _NEAR_THE_RIM or len(zone.faces) > _COMMON * len(faces)
    # A badge's rim may join the digit on most cards, but no ornament reads plainly as several numbers.
    is_varied = len(values.difference(_SHAPES)) > 1 and len(plain) > 2
    return is_frequent and (is_varied or ((len(values) > 1 or is_detected) and len(plain) >= len(figures) / 3))
