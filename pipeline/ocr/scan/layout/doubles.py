"""Drops the second reading of a text that was detected twice: by itself, and with its frame or the art around it."""

import re
from itertools import filterfalse

import cv2
import numpy as np
from rapidfuzz import fuzz

from pipeline.model.boxes import centre, grown, holds, shared_height
from pipeline.ocr.scan.layout.flow import pitch
from pipeline.ocr.scan.lines.phrase import Phrase
from pipeline.text.normalise import slug

# The reading that took in more measures this many times the other, and covers this share of it.
_LARGER, _COVERED = 1.6, 0.35
# One that is only less sure must cover this share.
_HIDDEN = 0.7
# Out of 100: how alike two readings of one text are, and if one of them is garbled.
_SAME_WORDS, _SAME_WHEN_GARBLED = 75, 60
_FEWEST_LETTERS = 4
# One that only touches the other is read with less than this share of its confidence.
_ECHO = 0.7


def without_doubles(phrases: list[Phrase]) -> list[Phrase]:
    worded = [(phrase, phrase.box) for phrase in phrases if sum(map(str.isalpha, phrase.text)) >= _FEWEST_LETTERS]

    def is_a_double(phrase: Phrase) -> bool:
        reach = grown(phrase.box, round(phrase.size))
        return any(_doubles(phrase, other) for other, box in worded if shared_height(reach, box) > 0)

    return list(filterfalse(is_a_double, phrases))


def _doubles(loose: Phrase, firm: Phrase) -> bool:
    is_larger = loose.size > _LARGER * firm.size
    # Of two that are read equally well, one must go.
    is_worse = (loose.confidence, loose.box) < (firm.confidence, firm.box)
    if loose.is_typed or not ((is_larger and firm.is_a_word) or is_worse):
        return False
    outer, inner = (np.array(each.lettering.polygon, np.float32) for each in (loose, firm))
    is_over = cv2.intersectConvexConvex(outer, inner)[0] > (_COVERED if is_larger else _HIDDEN) * cv2.contourArea(inner)
    is_touching = holds(grown(firm.box, round(max(firm.size, loose.size))), centre(loose.box))
    # A frame that runs along a line may be detected too, and that line read in the margin of its picture.
    is_an_echo = is_touching and loose.confidence < _ECHO * firm.confidence
    # No two lines of one text are set so close.
    if abs(pitch(firm, loose)) < firm.size and (_is_part_of(loose, firm) or _runs_into(loose, firm)):
        return True
    if not (is_over or is_an_echo):
        return False
    is_junk = firm.is_a_word and not loose.is_a_word and sum(map(str.isalpha, loose.text)) > 2
    least = _SAME_WHEN_GARBLED if loose.is_garbled else _SAME_WORDS
    return (is_over and is_junk) or fuzz.ratio(slug(loose.text), slug(firm.text)) > least


def _runs_into(loose: Phrase, firm: Phrase) -> bool:
    """Whether a badge was read together with the first or the last letters of the line beside it."""
    own, others = (re.sub("[^a-z]", "", slug(phrase.text)) for phrase in (loose, firm))
    is_an_end = any(fuzz.ratio(own, end) > _SAME_WORDS for end in (others[: len(own)], others[-len(own) :]))
    shared = min(loose.box[2], firm.box[2]) - max(loose.box[0], firm.box[0])
    return is_an_end and _FEWEST_LETTERS <= len(own) < len(others) and shared > 2 * firm.size


def _is_part_of(loose: Phrase, firm: Phrase) -> bool:
    """Whether a line stands over or under a stretch of another, and says much the same."""
    under = (w.text for w in firm.words if w.box and loose.box[0] - firm.size < centre(w.box)[0] < loose.box[2])
    return len(loose.words) > 1 and fuzz.ratio(slug(loose.text), slug(" ".join(under))) > _SAME_WORDS
