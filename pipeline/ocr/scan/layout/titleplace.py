"""Where a deck has its titles. What stands out most on a card may be only its kind, which other cards share."""

import re
import statistics
from collections import Counter
from operator import itemgetter

from pipeline.model.geometry import colour_distance
from pipeline.ocr.scan.layout.face import Face
from pipeline.ocr.scan.layout.flow import pitch
from pipeline.ocr.scan.layout.titlelines import OTHER_INK, SIZES, WEIGHTS, WIDEST_GAP, is_one_with
from pipeline.ocr.scan.layout.titlemerit import Candidate, is_full_size
from pipeline.ocr.scan.layout.titlewords import MOSTLY, RECURRING
from pipeline.ocr.scan.layout.zones import NEARLY_ALL, zones_of
from pipeline.ocr.scan.lines.phrase import Phrase
from pipeline.text.normalise import slug

# What is added to the lines' own merit: if every card has one, and if they are in one place.
_ON_EVERY_CARD, _IN_ONE_PLACE = 6, 1.5
# Likewise, if all are the same text, and if all are made of the same words.
_SAME_TEXT, _SAME_WORDS = -5.5, -5.5
# Likewise, for each: alone in its frame; over a line set alike; with a type line's dash or dot; in small print.
_FRAMED, _A_HEADING, _IN_PARTS, _SMALL_PRINT = 4, 2, -5, -1
# What a text or a word counts for if only two cards have it.
_TWINS = 0.4
# Other lines whose worth is no further behind than this may be the titles; and if their type is larger.
_CLOSE, _CLOSE_IF_LARGER = 1.5, 3
# In heights of a capital: the furthest that one line of a title is from the next.
_TITLE_PITCH = 2

Choice = dict[Face, Candidate]


def usual_titles(
    best: Choice, candidates: dict[Face, list[Candidate]], sizes: dict[Face, float]
) -> tuple[Choice, bool]:
    """Each card's line at the place that is most like a place of names, or else `best`, which is each card's own.

    Also returns whether other lines come close to those.
    """
    zones = zones_of(
        (face, each.line.box, each) for face, own in candidates.items() for each in own if not each.is_prose
    )
    full = (zone for zone in zones if len(zone.faces) >= MOSTLY * len(candidates))
    places = [dict(sorted(zone.members, key=lambda member: member[1].merit)) for zone in full]
    worths = [(_worth(place, candidates, sizes) + _IN_ONE_PLACE, place) for place in places]
    worths.append((_worth(best, candidates, sizes), best))
    most, chosen = max(worths, key=itemgetter(0))
    rivals = ((worth, other) for worth, other in worths if _shared(chosen, other) < 1 - MOSTLY)
    is_close = any(
        most - worth < (_CLOSE_IF_LARGER if _size(other) > _size(chosen) else _CLOSE) for worth, other in rivals
    )
    # Where nearly all have their best in that place, the few others may have a reason to differ.
    return best if _shared(best, chosen) >= NEARLY_ALL else chosen, is_close


def _size(choice: Choice) -> float:
    return statistics.median(each.line.size for each in choice.values())


def _shared(one: Choice, other: Choice) -> float:
    """The share of one choice's lines that the other has too, or that are set with the other's as one title."""
    pairs = ((each.line, other[face].line) for face, each in one.items() if face in other)
    return sum(
        line is mate or (is_one_with(line, mate, WEIGHTS) and abs(pitch(line, mate)) < _TITLE_PITCH * line.size)
        for line, mate in pairs
    ) / len(one)


def _worth(choice: Choice, candidates: dict[Face, list[Candidate]], sizes: dict[Face, float]) -> float:
    def worth_on(face: Face) -> float:
        merit, line = choice[face].merit, choice[face].line
        cues = [
            (_FRAMED, sum(other.line.panel == line.panel for other in candidates[face]) == 1),
            (_IN_PARTS, re.search(r".[•:].| [-–—] ", line.text) is not None),
            (_SMALL_PRINT, not is_full_size(line, sizes[face])),
            (_A_HEADING, any(_is_a_heading_over(line, other.line) for other in candidates[face])),
        ]
        return merit + sum(worth for worth, holds in cues if holds)

    # Copies of one card count once.
    texts = list({slug(face.scan.text): slug(each.line.text) for face, each in choice.items()}.values())
    words = [word for text in texts for word in set(re.findall("[a-z]{4,}|^[a-z]+$", text))]
    shared = _SAME_TEXT * _repeated(texts) + _SAME_WORDS * _repeated(words)
    return statistics.mean(map(worth_on, choice)) + _ON_EVERY_CARD * len(choice) / len(candidates) + shared


def _is_a_heading_over(upper: Phrase, lower: Phrase) -> bool:
    """Whether a line stands close above another, in a frame of its own, with the same ink and nearly the same size."""
    heights = [line.box[3] - line.box[1] for line in (upper, lower)]
    is_close = -heights[0] / 2 < lower.box[1] - upper.box[3] < WIDEST_GAP * heights[1] and upper.panel != lower.panel
    same_ink = colour_distance(upper.lettering.ink, lower.lettering.ink) < OTHER_INK / 2
    return is_close and same_ink and upper.is_on_calm_ground and heights[0] > (1 - SIZES) * heights[1]


def _repeated(texts: list[str]) -> float:
    """The share that recurs. Two versions of one hero share a name, so what comes only twice counts for little."""
    counts = Counter(texts)
    return statistics.mean([1 if counts[text] >= RECURRING else _TWINS * (counts[text] - 1) for text in texts] or [0])
