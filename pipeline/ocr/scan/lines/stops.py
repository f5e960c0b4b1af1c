"""The punctuation beside icons, from its ink. Once an icon is erased, the readers lose, double or misplace it."""

from collections.abc import Iterator

from msgspec.structs import replace

from pipeline.model.reading import Word
from pipeline.ocr.scan.lines.pictograms import is_a_colon
from pipeline.ocr.scan.lines.strip import LETTER, Mark, Strip

_STOPS = ".,:"
# In heights of a capital: how far a stop may be from its icon, its greatest width, and the top of a low one.
_AFTER_AN_ICON, _WIDEST_STOP, _LOW = 0.6, 0.35, 0.42
# A comma is this many times taller than wide, or hangs this many heights of a capital under the line.
_COMMA, _TAIL = 1.4, 0.14
# In heights of a capital: how far a reader may place a stop before the letter that it follows.
_NEAR = 0.2
# In pixels of a strip: how far inside its icon's box the middle of a stop may be.
_TUCKED_IN = 2


def stops_after(icons: list[Mark], letters: list[Mark], strip: Strip) -> Iterator[tuple[Mark, str]]:
    for icon in icons:
        mark = next((mark for mark in letters if mark.x > icon.box[2] - _TUCKED_IN), None)
        if not mark or mark.box[0] - icon.box[2] > _AFTER_AN_ICON * strip.size:
            continue
        if any(icon.x < other.x < mark.x for other in icons):
            continue
        if is_a_colon(mark, strip):
            yield mark, ":"
        elif _is_low(mark, strip):
            has_a_tail = mark.height > _COMMA * mark.width or mark.box[3] > strip.baseline + _TAIL * strip.size
            yield mark, "," if has_a_tail else "."


def without_stops(
    words: list[Word], icons: list[Mark], letters: list[Mark], stops: list[Mark], strip: Strip
) -> list[Word]:
    """Takes out what the readers made of `stops`, and the stops that they put before an icon where there is no ink."""
    words = list(words)
    tall = [mark for mark in letters if mark.height > LETTER * strip.size and not any(mark is s for s in stops)]
    for icon in icons:
        start = max((mark.x for mark in tall if mark.x < icon.x), default=strip.left)
        end = min((mark.x for mark in tall if mark.x > icon.x), default=strip.right)
        small = [m for m in letters if start < m.x < end and (_is_low(m, strip) or is_a_colon(m, strip))]
        # Three dots, or a stop on each side, are left to the readers.
        if not all(any(mark is stop for stop in stops) for mark in small):
            # But what they made of the one that was found must go.
            twins = (w for w in words if w.text in _STOPS and w.box and icon.x < w.box[0] < end)
            twin = next(twins, None) if any(icon.x < stop.x < end for stop in stops) else None
            words = [word for word in words if word is not twin]
            continue
        if not small:
            continue
        for index, word in enumerate(words):
            assert word.box
            left, _, right, _ = word.box
            text = word.text.rstrip(_STOPS) if start - _NEAR * strip.size < right < end else word.text
            words[index] = replace(word, text=text.lstrip(_STOPS) if start < left < end else text)
    return [word for word in words if word.text]


def _is_low(mark: Mark, strip: Strip) -> bool:
    return mark.width <= _WIDEST_STOP * strip.size and mark.box[1] > strip.baseline - _LOW * strip.size
