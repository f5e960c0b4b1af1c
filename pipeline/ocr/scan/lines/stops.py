"""The punctuation beside icons, from its ink. Once an icon is erased, the readers lose, double or misplace it."""

from collections.abc import Iterator

import cv2
import numpy as np
from msgspec.structs import replace

from pipeline.model.geometry import Array, components, morph
from pipeline.model.reading import Word
from pipeline.ocr.scan.lines.engines import Sign
from pipeline.ocr.scan.lines.pictograms import OTHER_COLOUR, is_a_colon
from pipeline.ocr.scan.lines.strip import LETTER, Mark, Strip

STOPS = ".,:"
# In heights of a capital: how far a stop may be from its icon, its greatest width, and the top of a low one.
_AFTER_AN_ICON, _WIDEST_STOP, _LOW = 0.6, 0.35, 0.42
# A comma is this many times taller than wide, or hangs this many heights of a capital under the line.
_COMMA, _TAIL = 1.4, 0.14
# In heights of a capital: how far a reader may place a stop before the letter that it follows.
_NEAR = 0.2
# In pixels of a strip: how far inside its icon's box the middle of a stop may be.
_TUCKED_IN = 2
# The chance from which a stop that was read is believed.
_READ = 0.55
# As shares: of the ink's strength in a stop, and of a coloured icon that may be in that ink.
_HALF_INKED, _LITTLE_INK = 0.45, 0.3


def stops_after(icons: list[Mark], letters: list[Mark], strip: Strip, signs: list[Sign]) -> Iterator[tuple[Mark, str]]:
    """`signs` are what was read before the icons were erased. They show a stop that touches its icon."""
    for icon in icons:
        end = min([icon.box[2] + _AFTER_AN_ICON * strip.size, *(other.box[0] for other in icons if other.x > icon.x)])
        mark = next((mark for mark in letters if mark.x > icon.box[2] - _TUCKED_IN and mark.box[0] <= end), None)
        read = next((s.text for s in signs if s.text in STOPS and s.chance > _READ and icon.x < s.x < end), None)
        if mark and is_a_colon(mark, strip):
            yield mark, ":"
        elif mark and is_low(mark, strip):
            has_a_tail = mark.height > _COMMA * mark.width or mark.box[3] > strip.baseline + _TAIL * strip.size
            yield mark, read if read in (":", ".") else "," if has_a_tail else "."
        elif read := read or (None if mark else _where_expected(_against(icon, strip), icon, signs)):
            foot = round(strip.baseline)
            yield Mark((icon.box[2], foot - 1, icon.box[2] + 1, foot), np.ones((1, 1), bool)), read


def _where_expected(stop: str | None, icon: Mark, signs: list[Sign]) -> str | None:
    """A shadow may look like a stop. A true one ends a sentence, and a true colon follows a line's first icon."""
    before = "".join(sign.text for sign in signs if sign.x < icon.box[0])
    after = "".join(sign.text for sign in signs if sign.x > icon.box[2]).strip()
    ends_a_sentence = before.strip() and (not after or after[0].isupper())
    return stop if (ends_a_sentence if stop == "." else not before.strip()) else None


def _against(icon: Mark, strip: Strip) -> str | None:
    """A stop or a colon that touches a coloured icon. Only its ink, which is the text's, tells it from the icon."""
    reach = round(_WIDEST_STOP * strip.size)
    area = np.s_[strip.band, max(0, icon.box[2] - reach) : icon.box[2] + reach]
    if _is_ink(strip.pixels[icon.area][icon.mask][None], strip).mean() > _LITTLE_INK:
        return None
    _, stats = components(morph(_is_ink(strip.pixels[area], strip).view(np.uint8), cv2.MORPH_OPEN, 3, 3))
    # In heights of a capital, up from the baseline.
    feet = sorted((strip.baseline - strip.band.start - y - height) / strip.size for _, y, _, height, _ in stats[1:])
    if not feet or abs(feet[0]) > _TAIL or stats[1:, 2:4].max() > reach:
        return None
    return "." if len(feet) == 1 else ":" if len(feet) == 2 and np.ptp(stats[1:, 0]) < reach / 2 else None


def _is_ink(pixels: Array, strip: Strip) -> Array:
    """Which pixels are a blend of the ground and the text's ink, with more of the ink."""
    ink, offsets = strip.ink - strip.ground, pixels - strip.ground
    shares = offsets @ ink / max(1, ink @ ink)
    return np.asarray((shares > _HALF_INKED) & (abs(offsets - shares[..., None] * ink).max(axis=2) < OTHER_COLOUR))


def without_stops(
    words: list[Word], icons: list[Mark], letters: list[Mark], stops: list[Mark], strip: Strip
) -> list[Word]:
    """Takes out what the readers made of `stops`, and the stops that they put before an icon where there is no ink."""
    words = list(words)
    tall = [mark for mark in letters if mark.height > LETTER * strip.size and not any(mark is s for s in stops)]
    for icon in icons:
        start = max((mark.x for mark in tall if mark.x < icon.x), default=strip.left)
        end = min((mark.x for mark in tall if mark.x > icon.x), default=strip.right)
        small = [m for m in letters if start < m.x < end and (is_low(m, strip) or is_a_colon(m, strip))]
        # Three dots, or a stop on each side, are left to the readers.
        if not all(any(mark is stop for stop in stops) for mark in small):
            # But what they made of the one that was found must go.
            twins = (w for w in words if w.text in STOPS and w.box and icon.box[0] < w.box[0] < end)
            twin = next(twins, None) if any(icon.x < stop.x < end for stop in stops) else None
            words = [word for word in words if word is not twin]
            continue
        if not small and not any(start < stop.x < end for stop in stops):
            continue
        for index, word in enumerate(words):
            assert word.box
            left, _, right, _ = word.box
            text = word.text.rstrip(STOPS) if start - _NEAR * strip.size < right < end else word.text
            words[index] = replace(word, text=text.lstrip(STOPS) if start < left < end else text)
    return [word for word in words if word.text]


def is_low(mark: Mark, strip: Strip) -> bool:
    return mark.width <= _WIDEST_STOP * strip.size and mark.box[1] > strip.baseline - _LOW * strip.size
