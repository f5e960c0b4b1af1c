"""The punctuation beside icons, from its ink. Once an icon is erased, the readers lose, double or misplace it."""

from collections.abc import Iterator

import cv2
import numpy as np
from msgspec.structs import replace

from pipeline.model.geometry import Array, components, morph
from pipeline.model.reading import Word
from pipeline.ocr.scan.lines.blots import OTHER_COLOUR
from pipeline.ocr.scan.lines.brackets import is_a_colon
from pipeline.ocr.scan.lines.engines import Sign
from pipeline.ocr.scan.lines.strip import LETTER, Mark, Strip

STOPS = ".,:;"
# In heights of a capital: how far a stop may be from its icon, its greatest width, and the top of a low one.
_AFTER_AN_ICON, _WIDEST_STOP, _LOW = 0.6, 0.35, 0.42
# A comma is this many times taller than wide, or hangs this many heights of a capital under the line.
_COMMA, _TAIL = 1.4, 0.14
# In heights of a capital: how far a reader may place a stop before the letter that it follows.
_NEAR = 0.2
# In pixels of a strip: how far inside its icon's box the middle of a stop may be.
_TUCKED_IN = 2
# The chance from which a stop that was read is believed, and a comma even if its tail does not show.
_READ, _SURE = 0.55, 0.9
# As shares: of the ink's strength in a stop, and of a coloured icon that may be in that ink.
_HALF_INKED, _LITTLE_INK = 0.45, 0.3


def stops_after(icons: list[Mark], letters: list[Mark], strip: Strip, signs: list[Sign]) -> Iterator[tuple[Mark, str]]:
    """`signs` are what was read before the icons were erased. They show a stop that touches its icon."""
    for icon in icons:
        end = min([icon.box[2] + _AFTER_AN_ICON * strip.size, *(other.box[0] for other in icons if other.x > icon.x)])
        mark = next((mark for mark in letters if mark.x > icon.box[2] - _TUCKED_IN and mark.box[0] <= end), None)
        start, reach = icon.x + icon.width / 4, end + _NEAR * strip.size
        sign = next((s for s in signs if s.text in STOPS and s.chance > _READ and start < s.x < reach), None)
        read = sign.text if sign else None
        hangs = mark is not None and mark.box[3] > strip.baseline + _TAIL * strip.size
        if mark and is_a_colon(mark, strip):
            yield mark, read if read in (":", ";") else ";" if hangs else ":"
        elif mark and is_low(mark, strip):
            is_a_comma = hangs or mark.height > _COMMA * mark.width or (sign and sign.chance > _SURE)
            yield mark, read if read and read != "," else "," if is_a_comma else "."
        elif stop := _unless_a_part(read, icon, signs) or (None if mark or read else _unread_stop(icon, strip, signs)):
            foot = round(strip.baseline)
            yield Mark((icon.box[2], foot - 1, icon.box[2] + 1, foot), np.ones((1, 1), bool)), stop


def _around(icon: Mark, signs: list[Sign]) -> tuple[str, str]:
    before = "".join(sign.text for sign in signs if sign.x < icon.box[0])
    return before.strip(), "".join(sign.text for sign in signs if sign.x > icon.box[2]).strip()


def _unless_a_part(read: str | None, icon: Mark, signs: list[Sign]) -> str | None:
    """A stop that was read with no ink of its own. In the middle of a sentence, it is a dot of the icon."""
    before, after = _around(icon, signs)
    runs_on = after[:1].islower() and (read == "." or (read == ":" and before[-1:].isalnum()))
    return None if runs_on else read


def _unread_stop(icon: Mark, strip: Strip, signs: list[Sign]) -> str | None:
    """An unread stop, which may be a shadow. A true one ends a sentence, and a true colon follows an opening icon."""
    (before, after), stop = _around(icon, signs), _against(icon, strip)
    ends_a_sentence = before and (not after or after[0].isupper())
    return stop if (ends_a_sentence if stop == "." else not before) else None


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
    tall = [mark for mark in tall if mark.width > _WIDEST_STOP * strip.size or not _is_read_as_a_stop(mark, words)]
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


def without_ghosts(words: list[Word], icons: list[Mark], letters: list[Mark]) -> list[Word]:
    """Takes out the signs that were read where an icon was erased, and that have no ink between the words around."""
    worded = [word.box for word in words if word.box and any(map(str.isalnum, word.text))]

    def is_a_ghost(word: Word) -> bool:
        assert word.box
        start = max((box[2] for box in worded if box[2] <= word.box[0]), default=-np.inf)
        end = min((box[0] for box in worded if box[0] >= word.box[0]), default=np.inf)
        is_inked = any(start < mark.box[0] and mark.box[2] < end for mark in letters)
        return not is_inked and any(start < icon.x < end for icon in icons)

    return [word for word in words if any(map(str.isalnum, word.text)) or not is_a_ghost(word)]


def _is_read_as_a_stop(mark: Mark, words: list[Word]) -> bool:
    return any(word.text[0] in ":;" and word.box and abs(word.box[0] - mark.x) < mark.height / 2 for word in words)


def is_low(mark: Mark, strip: Strip) -> bool:
    return mark.width <= _WIDEST_STOP * strip.size and mark.box[1] > strip.baseline - _LOW * strip.size
