"""Which phrases are each card's title: they stand out, differ from card to card, and are where the others are."""

import re
import statistics
from collections import Counter
from itertools import pairwise

from pipeline.ocr.lines import ends_sentence, is_in_capitals, opens_with_label
from pipeline.ocr.scan.geometry import centre, colour_distance
from pipeline.ocr.scan.layout.face import Face
from pipeline.ocr.scan.layout.flow import pitch
from pipeline.ocr.scan.layout.zones import coverage, share_at
from pipeline.ocr.scan.lines.phrase import UNREADABLE, Phrase
from pipeline.text.normalise import slug

_STANDS_OUT = 0.5
# What is printed on this many cards is a type or a label, rather than a name.
_RECURRING = 3
_MOST_LINES = 3
_OTHER_INK = 70
# Type this much larger than the rules is display type, whose lines may differ in size.
_DISPLAY = 1.5


def find_titles(faces: list[Face], sizes: dict[Face, float]) -> None:
    """`sizes` are those of the cards' running text, in pixels."""
    distinct = {slug(face.scan.text): face for face in faces}.values()
    counts = Counter(text for face in distinct for text in {slug(phrase.text) for phrase in face.scan.phrases})
    recurring = {text for text, count in counts.items() if count >= _RECURRING}
    merits = {face: _merits(face, sizes[face]) for face in faces}

    def best(face: Face, bonuses: list[float]) -> Phrase | None:
        options = [(merit + bonus, phrase) for (merit, phrase), bonus in zip(merits[face], bonuses, strict=True)]
        options = [(merit - 1.5 * (slug(p.text) in recurring), p) for merit, p in options if merit >= _STANDS_OUT]
        return max(options, key=lambda option: option[0])[1] if options else None

    firsts = {face: best(face, [0] * len(merits[face])) for face in faces}
    usual = coverage(faces, ((face, phrase.box) for face, phrase in firsts.items() if phrase))
    for face in faces:
        bonuses = [2.5 * share_at(usual, face, phrase.box) if len(faces) > 2 else 0 for _, phrase in merits[face]]
        if first := best(face, bonuses):
            others = [
                p
                for _, p in merits[face]
                if p is not first
                and (recurring.isdisjoint([slug(p.text), slug(max(p.text.split(), key=len))]) or _is_one_with(first, p))
            ]
            face.title = _whole_title(first, others, sizes[face])


def _is_one_with(first: Phrase, other: Phrase) -> bool:
    same_ink = colour_distance(first.lettering.ink, other.lettering.ink) < _OTHER_INK / 2
    return first.panel == other.panel and same_ink and abs(first.weight - other.weight) < 0.1 * first.weight


def _merits(face: Face, size: float) -> list[tuple[float, Phrase]]:
    phrases = [p for p in face.rest if p.is_legible and sum(map(str.isalpha, p.text)) > 1]
    weight = statistics.median([p.weight for p in phrases[1:] or phrases] or [1])
    widest = max((p.box[2] - p.box[0] for p in phrases), default=0)
    merits = []
    for phrase in phrases:
        text = phrase.text
        above = sum(other.size > 0.75 * size and pitch(other, phrase) > size for other in phrases)
        below = [other for other in phrases if pitch(phrase, other) > size]
        is_sentence = text.endswith((".", ",")) or (opens_with_label(text) and not is_in_capitals(text))
        is_short = phrase.box[2] - phrase.box[0] < 0.9 * widest
        cues = [
            (1.0, phrase.weight > 1.2 * weight or all(word.bold for word in phrase.words)),
            (1.0, is_in_capitals(text)),
            (0.8, not below or below[0].box[1] - phrase.box[3] > 1.2 * size),
            (0.7, not above and is_short and bool(below) and not below[0].text[0].islower()),
            (-1.2, is_sentence),
            (-3.0, _opens_a_sentence(phrase, below)),
            (-1.5, text[0].islower()),
            (-3.0, text[0] in "+-•" or UNREADABLE in text[1:-1]),
        ]
        merit = (
            4 * min(0.7, phrase.size / size - 1) - 0.5 * min(above, 5) + sum(worth for worth, holds in cues if holds)
        )
        merits.append((merit, phrase))
    return merits


def _opens_a_sentence(phrase: Phrase, below: list[Phrase]) -> bool:
    """The lines under it are of its size, and run on to a full stop."""
    for upper, lower in pairwise([phrase, *below]):
        if (
            not lower.text[0].islower()
            or abs(lower.size / phrase.size - 1) > 0.3
            or pitch(upper, lower) > 2.3 * phrase.size
        ):
            return False
        if re.search(r"\w\w\.", lower.text):
            return True
    return False


def _whole_title(first: Phrase, others: list[Phrase], size: float) -> list[Phrase]:
    """With the lines above and below that are set alike."""
    title = [first]
    for _ in range(_MOST_LINES - 1):
        others = [other for other in others if not any(other is line for line in title)]
        if following := next((other for other in others if _is_set_alike(title[-1], other, size)), None):
            title.append(following)
        elif before := next((other for other in reversed(others) if _is_set_alike(other, title[0], size)), None):
            title.insert(0, before)
    return title


def _is_set_alike(upper: Phrase, lower: Phrase, size: float) -> bool:
    smaller, larger = sorted([upper.size, lower.size])
    reach = (upper.box[2] - upper.box[0] + lower.box[2] - lower.box[0]) / 2 + larger
    is_close = (
        -0.3 * larger < pitch(upper, lower) < 2.1 * larger and abs(centre(upper.box)[0] - centre(lower.box)[0]) < reach
    )
    same_case = is_in_capitals(upper.text) == is_in_capitals(lower.text) or min(len(upper.text), len(lower.text)) < 4
    is_rule = (
        UNREADABLE in lower.text.strip(f"{UNREADABLE} " if smaller > _DISPLAY * size else "")
        or lower.text[0] == "+"
        or (ends_sentence(lower.text) and not lower.text.endswith(("!", "?")))
    )
    if not is_close or not same_case or is_rule:
        return False
    if smaller > _DISPLAY * size and (
        upper.panel != lower.panel or not (upper.is_on_calm_ground and lower.is_on_calm_ground)
    ):
        return is_in_capitals(upper.text) or colour_distance(upper.lettering.ink, lower.lettering.ink) < _OTHER_INK
    same_weight = (
        abs(upper.weight - lower.weight)
        <= (0.16 if smaller < 1.2 * size and not is_in_capitals(lower.text) else 0.35) * upper.weight
    )
    same_ink = colour_distance(upper.lettering.ink, lower.lettering.ink) < _OTHER_INK
    return same_weight and same_ink and upper.words[0].bold == lower.words[0].bold and smaller > 0.66 * larger
