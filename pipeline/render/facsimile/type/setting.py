"""Puts letters side by side, to make a word."""

from itertools import pairwise

import cv2
import numpy as np

from pipeline.render.facsimile.sprite import Sprite
from pipeline.render.facsimile.type.cutting import CutWord, letters_of
from pipeline.render.facsimile.type.glyph import Glyph, sheared, span_above
from pipeline.render.facsimile.type.style import Style
from pipeline.render.facsimile.type.typecase import TypeCase

# In heights of a capital: the most that a letter tucks under a capital, and the least air between two letters.
_MOST_KERNING, _LEAST_GAP = 0.16, -0.12
_OVERHANGING = "AFLPTVWY"
# In heights of a capital: the picture that a word is set on, and its baseline from the top.
_PICTURE_HEIGHT, _BASELINE = 2.4, 1.7
# For kerning, a letter's ink is spread over rows: as many as its height over this.
_SPREAD_DIVISOR = 5


class MissingLettersError(Exception):
    """Its argument is the letters that no font has."""


def set_word(text: str, style: Style, case: TypeCase, nearby: list[CutWord]) -> Sprite:
    found = [(letter, case.glyph(letter, style, nearby)) for letter in letters_of(text)]
    if missing := {letter for letter, glyph in found if not glyph}:
        raise MissingLettersError(missing)
    glyphs = [(letter, glyph) for letter, glyph in found if glyph]
    looseness, margin = case.spacing.looseness(nearby) * style.size, round(style.size)
    lefts = [float(margin)]
    for (one, first), (other, second) in pairwise(glyphs):
        gap = case.spacing.gap(one, other, style) + looseness
        if one in _OVERHANGING or other in _OVERHANGING:
            gap -= min(_MOST_KERNING * style.size, _spare_air(first, second) / 2)
        lefts.append(lefts[-1] + first.width + max(gap, _LEAST_GAP * style.size))
    width, baseline = lefts[-1] + glyphs[-1][1].width - margin, round(_BASELINE * style.size)
    alpha = np.zeros((round(_PICTURE_HEIGHT * style.size), round(width) + 2 * margin), np.float32)
    for left, (_, glyph) in zip(lefts, glyphs, strict=True):
        shift = np.array([[1, 0, left - glyph.across[0]], [0, 1, baseline - glyph.baseline]])
        alpha += cv2.warpAffine(glyph.alpha, shift, alpha.shape[::-1], flags=cv2.INTER_CUBIC).clip(0, 1)
    leaning = sheared(alpha.clip(0, 1), style.slant, baseline)[0]
    start, end = span_above(leaning, baseline)
    return Sprite.inked(leaning, style.ink, (start, baseline), end - start)


def _spare_air(first: Glyph, second: Glyph) -> float:
    """How much nearer two letters could come than their boxes allow."""
    airs = []
    for glyph, is_first in ((first, True), (second, False)):
        pen = np.ones((int(glyph.height / _SPREAD_DIVISOR) | 1, 1), np.uint8)
        solid = cv2.dilate((glyph.alpha > 0.5).astype(np.uint8), pen)
        depths = (solid[:, ::-1] if is_first else solid).argmax(axis=1)
        rows = np.flatnonzero(solid.any(axis=1))
        airs.append({int(row - glyph.baseline): depths[row] - depths[rows].min() for row in rows})
    return float(min((airs[0][row] + airs[1][row] for row in airs[0].keys() & airs[1].keys()), default=0))
