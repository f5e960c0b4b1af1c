"""Tells a narrow 7 by its shape, since both readers take it for a 1."""

import numpy as np

from pipeline.model.geometry import Array
from pipeline.model.reading import ALONE, Word
from pipeline.ocr.scan.lines.strip import Mark

# Its least width: in its heights, and in pixels.
_NARROWEST, _FEWEST_PIXELS = 0.35, 4
# Of a 7: how far down its bar is, as a share of its height; and as shares of its width, that bar and its stem's lean.
_BAR, _FULL_BAR, _LEAN = 0.08, 0.85, 0.25


def is_a_seven(mask: Array) -> bool:
    """Whether a full bar tops a stem that leans. A 1 may have a flag as wide, but its stem is upright."""
    height, width = mask.shape
    shoulder, foot = (np.flatnonzero(mask[round(share * (height - 1))]) for share in (_BAR, 1 - _BAR))
    is_topped = width > max(_NARROWEST * height, _FEWEST_PIXELS) and len(shoulder) > _FULL_BAR * width
    return bool(is_topped and len(foot) and shoulder[-1] - foot[-1] > _LEAN * width)


def with_sevens(words: list[Word], marks: list[Mark]) -> None:
    """Takes a badge's 1 for a 7, with a doubt, if it has that shape. A text's 1 is too small to be told so."""
    for word in (word for word in words if word.text == "1" and len(words) == 1):
        own = (mark for mark in marks if word.box and mark.box[0] <= word.box[0] <= mark.box[2])
        if any(mark.width < mark.height and is_a_seven(mark.mask) for mark in own):
            word.text, word.confidence, word.other = "7", ALONE, "1"
