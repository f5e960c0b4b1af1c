"""Reads a worded field where the other cards have theirs, on a card that showed none or lost its number."""

import re
from collections import Counter

import numpy as np
from rapidfuzz import fuzz

from pipeline.model.boxes import grown, overlap
from pipeline.model.geometry import channels, corners
from pipeline.model.reading import Word
from pipeline.ocr.scan.layout.face import Face, Field
from pipeline.ocr.scan.layout.zones import Zone, zones_of
from pipeline.ocr.scan.lines.figures import figure_in
from pipeline.ocr.scan.lines.linecut import LineCut
from pipeline.ocr.scan.lines.phrase import UNREADABLE
from pipeline.ocr.scan.lines.pictures import in_colour
from pipeline.ocr.scan.lines.reader import Reader

# A zone is read again if this share of the deck fills it, and so many cards.
_USUAL, _FEWEST_CARDS = 0.6, 3
# In heights of a field: the room that is left around it, across and down.
_ROOM = np.array([-0.6, -0.25, 0.6, 0.25])
_STATISTIC = re.compile(r"([^\W\d]{2,}) ?[+-]?\d{1,2}")
# Out of 100: how alike two readings of its word are.
_SAME_WORD = 60
_AS_A_DIGIT = str.maketrans("OISZ", "0152")


def read_gaps(faces: list[Face], reader: Reader) -> None:
    """What is read there is believed only if it has a word that the zone has on another card."""
    worded = ((face, field.box, field) for face in faces for field in face.fields if _words(field.text))
    zones = [zone for zone in zones_of(worded) if len(zone.faces) >= max(_FEWEST_CARDS, _USUAL * len(faces))]
    gaps = [(face, zone) for zone in zones for face in faces if _is_a_gap(face, zone)]
    # Most gaps are truly empty, and a glance spares them a full reading.
    cuts = zip(gaps, reader.pool.map(lambda gap: _cut_if_worded(gap[0], gap[1], reader), gaps), strict=True)
    worded_gaps = [(*gap, cut) for gap, cut in cuts if cut]
    for (face, zone, _), phrases in zip(worded_gaps, reader.read([cut] for *_, cut in worded_gaps), strict=True):
        field = Field([phrase for phrase in phrases if phrase.is_legible and not phrase.icons][:1])
        if _words_of(zone) & _words(field.text) and (_has_a_number(field) or not _is_numbered(zone)):
            face.fields = [*(other for other in face.fields if not overlap(other.box, field.box)), field]
    for zone in zones_of((face, field.box, field) for face in faces for field in face.fields if _words(field.text)):
        _read_lost_numbers(zone, reader)
        _spell_alike([field for _, field in zone.members if not field.phrases[0].is_typed])


def _read_lost_numbers(zone: Zone[Field], reader: Reader) -> None:
    """Reads a statistic's number where the others have theirs. One that dwarfs its word is no part of that line."""
    ends = [(face, field.phrases[-1].words[-1]) for face, field in zone.members if _STATISTIC.fullmatch(field.text)]
    boxes = [face.shares(word.box) for face, word in ends if word.box and word.text.isdecimal()]
    for face, field in zone.members if len(boxes) >= _FEWEST_CARDS else []:
        line = field.phrases[-1]
        is_light = channels(line.lettering.ink).sum() > channels(line.lettering.ground).sum()
        if _has_a_number(field) or line.is_typed:
            continue
        if figure := figure_in(face.picture(), face.pixels(np.median(boxes, axis=0)), is_light, reader):
            line.words, line.icons = [w for w in line.words if w.text != UNREADABLE] + figure.phrase.words, []


def _spell_alike(fields: list[Field]) -> None:
    """Gives a statistic the word that it has on the other cards, then a space and its number. Any guess is a doubt."""
    counts = Counter(match[1] for field in fields if (match := _STATISTIC.fullmatch(field.text)))
    name, count = next(iter(counts.most_common(1)), ("", 0))
    for field in fields if count >= max(_FEWEST_CARDS, len(fields) / 2) else []:
        text, last = field.text, field.phrases[-1].words[-1]
        if len(field.phrases) > 1 or fuzz.partial_ratio(name, text) < _SAME_WORD:
            continue
        figure = re.search(r"[+-]?\d+$", text)
        has_a_sign_more = len(text.replace(" ", "")) > len(name) or text[-1] != name[-1]
        number = figure[0] if figure else text[-1].upper().translate(_AS_A_DIGIT) if has_a_sign_more else ""
        if not number[-1:].isdecimal():
            field.phrases[0].words[0].other = ""
        elif text != f"{name} {number}":
            is_sure = figure and last.other is None and text == name + number
            word = Word(f"{name} {number}", field.box, last.confidence, None if is_sure else text)
            field.phrases[0].words, field.phrases[0].icons = [word], []


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d]{2,}", text.lower()))


def _words_of(zone: Zone[Field]) -> set[str]:
    return {word for _, field in zone.members for word in _words(field.text)}


def _has_a_number(field: Field) -> bool:
    return any(map(str.isdecimal, field.text))


def _is_numbered(zone: Zone[Field]) -> bool:
    return sum(_has_a_number(field) for _, field in zone.members) >= _USUAL * len(zone.members)


def _is_a_gap(face: Face, zone: Zone[Field]) -> bool:
    box = face.pixels(zone.box)
    there = [field for field in face.fields if overlap(field.box, grown(box, (box[3] - box[1]) // 2))]
    if any(p.is_typed for p in face.scan.phrases) or any(overlap(p.box, box) for p in (*face.title, *face.rules)):
        return False
    return not there or (_is_numbered(zone) and not any(map(_has_a_number, there)))


def _cut_if_worded(face: Face, zone: Zone[Field], reader: Reader) -> LineCut | None:
    boxes = np.array(zone.boxes)
    box = face.pixels(np.array([boxes[:, 0].min(), zone.box[1], boxes[:, 2].max(), zone.box[3]]))
    cut = LineCut.of(face.picture(), corners(box + _ROOM * (box[3] - box[1])))
    glance = reader.signs.read(in_colour(cut.strip).pixels).text.lower()
    return (
        cut if any(fuzz.partial_ratio(word, glance) >= _SAME_WORD for word in _words_of(zone) if glance[1:]) else None
    )
