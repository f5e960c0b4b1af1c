"""Tells a deck's own numbering from its costs: no two different cards share a number."""

import re
from collections import Counter
from itertools import pairwise

from pipeline.model.doubt import Doubt, Reason
from pipeline.ocr.scan.layout.face import Face, Field
from pipeline.ocr.scan.layout.zones import Zone

# After a slash comes the size of the deck.
_NUMBER = re.compile(r"[(#]?(?:[Nn]° ?)?(\d{1,3})(?: ?/ ?(\d+))?\)?")
# Out of order, this many numbers that all differ are no costs.
_FEWEST_UNORDERED = 7
_FEWEST_IN_A_RUN = 3
# The share of them that must differ, since a few may be misread.
_DISTINCT = 0.9


def find_numbering(faces: list[Face], zones: list[Zone[Field]]) -> None:
    for zone in zones:
        own = {face: field for face, field in zone.members if field in face.fields and not field.label}
        found = [
            (face, own[face], match) for face in faces if face in own and (match := _NUMBER.fullmatch(own[face].text))
        ]
        totals = {match[2] for _, _, match in found}
        if len(found) < max(_FEWEST_IN_A_RUN, len(faces) / 2) or len(totals) > 1:
            continue
        # Copies and twins share a number, and a title.
        firsts = {(" ".join(p.text for p in face.title), int(m[1])): face for face, _, m in reversed(found)}
        entries = [(value, face) for (_, value), face in reversed(firsts.items())]
        values = [value for value, _ in entries]
        steps = [after - before for before, after in pairwise(values)]
        is_a_run = steps.count(1) >= max(2, len(steps) / 2)
        are_distinct = len(values) >= _FEWEST_UNORDERED and len(Counter(values)) > _DISTINCT * len(values)
        if is_a_run or are_distinct:
            for _, field, match in found:
                field.is_number, field.phrases[0].words = True, field.phrases[0].words[:1]
                field.phrases[0].words[0].text = match[1]
            for face in faces:
                face.doubts = [
                    Doubt(d.text, Reason.CARD_NUMBER, [])
                    if d.reason == Reason.FIELD_UNSURE and d.text == found[0][1].role
                    else d
                    for d in face.doubts
                ]
            _check_run(entries if is_a_run else [], own)
            return


def _check_run(entries: list[tuple[int, Face]], fields: dict[Face, Field]) -> None:
    for (before, _), (value, face), (after, _) in zip(entries, entries[1:], entries[2:], strict=False):
        if after - before == 2 and value != before + 1:
            face.doubts.append(Doubt(str(value), Reason.CARD_NUMBER, [str(before + 1)]))
        elif after - before == 2:
            # Its place in the run is a second reading.
            fields[face].phrases[0].words[0].other = None
