"""Icons in a line: ink of another colour or another build than the letters, or that no reader accounts for."""

import re
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from pipeline.model.geometry import filled
from pipeline.ocr.scan.lines.blots import SHORTEST
from pipeline.ocr.scan.lines.brackets import CLOSING, OPENING, brackets_around, is_a_colon, slashes_in
from pipeline.ocr.scan.lines.engines import Sign
from pipeline.ocr.scan.lines.marks import gap, joined, stands_free, usual_stroke, without_overlaps
from pipeline.ocr.scan.lines.pictures import is_under
from pipeline.ocr.scan.lines.strip import SPACE, Mark, Strip

# In heights of a capital: an icon's least width, and that of one which is taller than the letters.
_NARROWEST, _NARROWEST_TALL, _OVER_THE_LETTERS = 0.5, 0.38, 1.15
# Likewise: the least stroke of a solid icon, and the widest gaps between its pieces, if they were read and if not.
_SOLID, _TOUCHING, _HAIR_GAP = 0.42, 0.3, 0.1
# Likewise, from the baseline: the lowest top of a mark and of an icon, and an icon's highest foot.
_LOW_MARK, _LOWEST_TOP, _FOOT = 0.3, 0.5, 0.22
# Likewise: an O is smaller than this across, and than this once it is filled.
_LARGEST_O, _LARGEST_FILLED_O = 1.12, 1.05
# Likewise: the most that a coloured letter measures, in height and across its filled outline.
_TALLEST_LETTER, _BROADEST_LETTER = 1.45, 1.15
# Likewise: how far a letter may be read from its ink, a small letter's height, and a large initial's.
_BESIDE, _SMALL_LETTER, _INITIAL = 0.4, 0.85, 1.6
# How far, in pixels of a strip, a reader may place a character from its ink.
_STRAY = 3
_SURE, _DOUBTFUL, _GUESSED = 0.9, 0.7, 0.5
# How many times thicker than the letters an icon is, and an arrow's head.
_THICKER, _HEAD = 2.2, 1.6
# The heaviest stroke of a letter, as a share of its height; and how much two like icons may differ in size.
_BOLDEST, _SAME_SIZE = 0.6, 0.15
# Icons that touch fill this share of their box, and a neck between them is under this share of their height.
_COMPACT, _NECK = 0.55, 0.65
# The share of their area that they have in common.
_SAME_OUTLINE = 0.65
# The most that a slanted bracket measures across, as a share of its height.
_SLANTED_BRACKET = 0.55
# A patch around a slash is only its fringe, unless it is this many times wider.
_AROUND_A_SLASH = 1.5


def odd_marks(strip: Strip) -> list[Mark]:
    """Marks that are too solid for a letter, or rings too large for one."""
    large = [m for m in strip.marks if m.height > SHORTEST * strip.size and _NARROWEST * strip.size < m.width]
    solid = max(_SOLID * strip.size, _THICKER * usual_stroke(strip))
    return [mark for mark in large if mark.thickness > solid or _is_ring(mark, strip.size)]


def _is_ring(mark: Mark, size: float) -> bool:
    is_large = min(mark.width, mark.height) > _LARGEST_O * size
    return is_large and Mark(mark.box, filled(mark.mask.view(np.uint8)) > 0).thickness > _LARGEST_FILLED_O * size


def find_icons(strip: Strip, blots: list[Mark], signs: list[Sign], is_vouched: Callable[[Sign], bool]) -> list[Mark]:
    """The marks of a line that are icons, from the left.

    `signs` are what was read, and `is_vouched` tells those that a real word or a second reader bears out.
    """

    def read_at(mark: Mark) -> list[Sign]:
        return [s for s in signs if s.text != " " and mark.box[0] - _STRAY <= s.x <= mark.box[2] + _STRAY]

    def accounting_for(mark: Mark) -> list[Sign]:
        """What was read on a mark, but for what a reader puts on an icon from beside it, or makes of its pieces."""
        is_large = mark.height > SHORTEST * strip.size and mark.width > _SLANTED_BRACKET * mark.height
        if is_large and letters_in(mark) < 2 and _stands_apart(mark, signs, strip):
            return []
        pieces = [s for s in signs[1:] if s.text == "•" or (s.text == "-" and s.chance < _GUESSED)]
        if is_large and mark.width > _LARGEST_O * strip.size and any(s.chance > _SURE for s in signs if s.text != " "):
            pieces += [s for s in signs if not s.text.isalpha() and s.chance < _DOUBTFUL]
        return [s for s in read_at(mark) if s not in pieces and not (is_large and s.text in f"{OPENING}{CLOSING}.,")]

    def letters_in(mark: Mark) -> int:
        return sum(sign.text.isalpha() and mark.box[0] <= sign.x <= mark.box[2] for sign in signs)

    def is_coloured_text(blot: Mark) -> bool:
        strokes = [m.thickness for m in strip.marks if blot.box[0] <= m.x <= blot.box[2]]
        is_stroke = max(strokes, default=0) < _SOLID * strip.size and blot.height < _TALLEST_LETTER * strip.size
        is_stroke &= blot.thickness < (_BROADEST_LETTER if letters_in(blot) else _SOLID) * strip.size
        # A reader may place a digit on the icon that follows it.
        bare = [
            m for m in strip.marks if m.height > SHORTEST * strip.size and not read_at(m) and not is_under(m, [blot])
        ]
        read = (sign for sign in read_at(blot) if sign.text not in ".,")
        found = [sign for sign in read if not any(abs(m.x - sign.x) < SHORTEST * strip.size for m in bare)]
        return (
            letters_in(blot) > 1
            or (
                len(found) > 1
                and max(strokes, default=np.inf) < SPACE * strip.size
                and blot.height < _OVER_THE_LETTERS * strip.size
            )
            or any(sign.text == "•" for sign in found)
            or (is_stroke and bool(found) and all(map(is_vouched, found)))
        )

    icons = [blot for blot in blots if strip.left <= blot.x < strip.right and not is_coloured_text(blot)]
    icons = [blot for blot in icons if not _trails_a_word(blot, signs, strip)]
    icons += [
        mark
        for mark in odd_marks(strip)
        if letters_in(mark) < 2
        and stands_free(strip, mark)
        and not _is_bold_letter(mark, read_at(mark), strip, is_vouched)
    ]
    unread: list[Mark] = []
    for mark in strip.marks:
        found = accounting_for(mark)
        if mark.box[1] > strip.baseline - _LOW_MARK * strip.size or is_under(mark, icons):
            continue
        if len(found) < 2 and not any(map(is_vouched, found)) and not _is_in_a_word(mark, strip, signs):
            is_part = unread and mark.box[0] - unread[-1].box[2] < _HAIR_GAP * strip.size and not found
            is_part = is_part and not is_a_colon(mark, strip)
            unread.append(joined([unread.pop(), mark]) if is_part and not accounting_for(unread[-1]) else mark)
    icons += [m for m in unread if _is_icon_sized(m, strip, bool(read_at(m))) and stands_free(strip, m)]
    slashes = slashes_in(signs, strip)
    icons = [
        icon
        for icon in icons
        if not any(
            slash.box[0] < icon.x < slash.box[2] and icon.width < _AROUND_A_SLASH * slash.width for slash in slashes
        )
    ]
    brackets = [*slashes, *(mark for mark, _ in brackets_around(icons, signs, strip))]
    bare = [m for m in unread if not (accounting_for(m) or is_a_colon(m, strip) or any(m is b for b in brackets))]
    # A rivet or a corner of the frame does not stand on the line.
    icons = [
        m
        for m in icons
        if m.box[1] < strip.baseline - _LOWEST_TOP * strip.size and m.box[3] > strip.baseline - _FOOT * strip.size
    ]
    return [
        part for icon in _whole(without_overlaps(icons), bare, blots, strip.size) for part in _parted(icon, strip.size)
    ]


def _stands_apart(mark: Mark, signs: list[Sign], strip: Strip) -> bool:
    """Whether a mark that is too wide for a letter has spaces or brackets around it, but was read as a word's end."""
    if mark.width < _BROADEST_LETTER * strip.size:
        return False
    before = "".join(sign.text for sign in signs if sign.x < mark.box[0])
    after = "".join(sign.text for sign in signs if sign.x > mark.box[2])
    if "()" in "".join(sign.text for sign in signs) and len(brackets_around([mark], signs, strip)) == 2:
        return True
    is_spaced = all(gap(mark, other) > SPACE * strip.size for other in strip.marks if other is not mark)
    return is_spaced and bool(re.search(r"[a-zà-ÿ]{2}$", before) or re.match(r"[a-zà-ÿ]{2}", after))


def _trails_a_word(blot: Mark, signs: list[Sign], strip: Strip) -> bool:
    """Whether a low patch starts at a word's last letter, as art does that shows through the text's box."""
    is_low = blot.box[1] > strip.baseline - SHORTEST * strip.size
    return is_low and any(sign.text.isalpha() and 0 < blot.box[0] - sign.x < SPACE * strip.size for sign in signs)


def _is_icon_sized(mark: Mark, strip: Strip, is_read: bool) -> bool:
    """A narrow mark counts only if it has a head, as an arrow has; or if it is unread, and taller than any letter."""
    size = strip.size
    is_tall = not is_read and mark.height > _OVER_THE_LETTERS * size
    has_a_head = mark.height > _SMALL_LETTER * size and mark.thickness > _HEAD * usual_stroke(strip) > 0
    narrowest = _NARROWEST_TALL if is_tall or has_a_head else _NARROWEST
    return mark.height > SHORTEST * size and mark.width > narrowest * size


def _whole(icons: list[Mark], unread: list[Mark], blots: list[Mark], size: float) -> list[Mark]:
    """Joins the pieces of each icon.

    An icon in the text's own ink may be drawn in pieces. Two of one size, side by side, are two icons.
    """
    coloured = [icon for icon in icons if any(gap(icon, blot) < 0 for blot in blots)]
    icons = [icon for icon in icons if not any(icon is other for other in coloured)]
    apart = (mark for mark in unread if not is_under(mark, [*icons, *coloured]))
    pieces = [mark for mark in apart if any(gap(mark, icon) < _TOUCHING * size for icon in icons)]
    whole: list[Mark] = []
    for mark in sorted([*icons, *pieces], key=lambda mark: mark.x):
        if whole and gap(whole[-1], mark) < _TOUCHING * size:
            ratios = np.divide([mark.width, mark.height], [whole[-1].width, whole[-1].height])
            mark = joined([whole.pop(), mark]) if abs(ratios - 1).max() > _SAME_SIZE else mark
        whole.append(mark)
    return sorted([*whole, *coloured], key=lambda mark: mark.x)


def _is_in_a_word(mark: Mark, strip: Strip, signs: list[Sign]) -> bool:
    """Whether a mark is a small letter that was read close by.

    A reader may place a letter beside its ink. An icon is taller than the small letters, or stands clear of them.
    """
    is_close = any(
        sign.text.isalpha() and abs(sign.x - mark.x) < mark.width / 2 + _BESIDE * strip.size for sign in signs
    )
    return is_close and mark.height < _SMALL_LETTER * strip.size


def _is_bold_letter(mark: Mark, signs: list[Sign], strip: Strip, is_vouched: Callable[[Sign], bool]) -> bool:
    """Whether a solid mark is only a bold letter, or a large initial."""
    is_letter = bool(signs) and all(sign.text.isalpha() and sign.chance > _SURE and is_vouched(sign) for sign in signs)
    return is_letter and mark.thickness < _BOLDEST * mark.height and mark.height < _INITIAL * strip.size


def _parted(icon: Mark, size: float) -> list[Mark]:
    """Icons that touch, cut at the necks between them. They have one outline, unlike the two ends of a key."""
    count = round(icon.width / icon.height)
    cuts = np.linspace(0, icon.width, max(1, count) + 1).round().astype(int).tolist()
    depths = icon.mask.sum(axis=0)
    if (
        count < 2
        or icon.mask.mean() < _COMPACT
        or any(depths[max(0, cut - 3) : cut + 4].min() > _NECK * icon.height for cut in cuts[1:-1])
    ):
        return [icon]
    left, top, _, bottom = icon.box
    parts = [Mark((left + a, top, left + b, bottom), icon.mask[:, a:b]) for a, b in pairwise(cuts)]
    width = min(part.width for part in parts)
    outlines = np.array([part.mask[:, :width] for part in parts])
    are_alike = outlines.all(axis=0).sum() > _SAME_OUTLINE * outlines.any(axis=0).sum()
    return parts if are_alike and width > _SMALL_LETTER * size else [icon]
