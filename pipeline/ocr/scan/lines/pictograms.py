"""Icons in a line: ink of another colour or another build than the letters, or that no reader accounts for."""

import re
from collections.abc import Callable
from itertools import pairwise, product

import cv2
import numpy as np

from pipeline.model.boxes import union
from pipeline.model.geometry import Array, components, filled, morph, quantile
from pipeline.ocr.scan.lines.engines import Sign
from pipeline.ocr.scan.lines.pictures import is_under
from pipeline.ocr.scan.lines.strip import LETTER, SPACE, Mark, Strip

# In heights of a capital.
_SHORTEST, _TALLEST, _NARROWEST = 0.62, 2.6, 0.5
_OVER_THE_LETTERS, _NARROWEST_TALL = 1.15, 0.38
_SOLID, _TOUCHING = 0.42, 0.3
# How far a colour must be from any blend of the ink and the ground, and how many times further a vivid one is.
OTHER_COLOUR, _VIVID = 24, 2
# In tones, a line's contrast and its picture's range where they have not faded; and the least share that is left.
_FULL_CONTRAST, _FULL_RANGE, _MOST_FADED = 150, 230, 0.65
# How far, in pixels of a strip, a reader may place a character from its ink.
_STRAY = 3
_SURE, _DOUBTFUL, _GUESSED = 0.9, 0.7, 0.5
# A blend runs from a little short of the ground to well past the ink, since sharpening overshoots both.
_PALEST_BLEND, _DEEPEST_BLEND = -0.15, 1.7
# Multiples of the ground's own noise: above which a pixel is drawn, and below which it is bare.
_ABOVE_NOISE, _WITHIN_NOISE = 1.5, 1.3
# In heights of a capital above the baseline: a blot crosses the first, a mark's top is above the second, and an
# icon's foot is below the third.
_MID_LINE, _LOW_MARK, _FOOT = 0.45, 0.3, 0.22
# In heights of a capital: the narrowest patch of colour, the shortest mark that shows the type's weight, and the
# widest gap inside an icon that nothing was read on.
_NARROWEST_PATCH, _SHORTEST_LETTER, _HAIR_GAP = 0.3, 0.4, 0.1
# Shares of a mark's ink that lie in a patch's hull, and of the narrower of two marks that overlap, for them to be one.
_MOSTLY_INSIDE, _OVERLAP = 0.55, 0.3
# In pixels of a strip: the ring in which ground is sought around an icon.
_RING_FROM, _RING_TO = 7, 15
# Ground is within this share of the contrast. So much of the ring must be ground, between letters and at an end.
_BARE, _FREE_BETWEEN, _FREE_AT_AN_END = 0.22, 0.6, 0.62
# The quantile of the marks' thickness that is a letter's, and how many times thicker an icon and an arrow are.
_THIN_MARKS, _THICKER, _HEAD = 0.3, 2.2, 1.6
# In heights of a capital: an O is smaller than this across, and than this once it is filled.
_LARGEST_O, _LARGEST_FILLED_O = 1.12, 1.05
# In heights of a capital: the most that a coloured letter measures, in height and across its filled outline.
_TALLEST_LETTER, _BROADEST_LETTER = 1.45, 1.15
# In heights of a capital: how far a letter may be read from its ink, a small letter's height, and a large initial's.
_BESIDE, _SMALL_LETTER, _INITIAL = 0.4, 0.85, 1.6
# The heaviest stroke of a letter, as a share of its height; and how much two like icons may differ in size.
_BOLDEST, _SAME_SIZE = 0.6, 0.15
# Icons that touch fill this share of their box, and a neck between them is under this share of their height.
_COMPACT, _NECK = 0.55, 0.65
# The share of their area that they have in common.
_SAME_OUTLINE = 0.65
# In heights of a capital.
_WIDEST_COLON, _TALLEST_COLON, _SEMICOLON_TAIL = 0.35, 1.0, 0.35
# In heights of a capital.
_WIDEST_BRACKET, _SHORTEST_BRACKET = 0.45, 0.7
# The most that a slanted one measures across, as a share of its height.
_SLANTED_BRACKET = 0.55
# A slash's greatest width in its heights, and the most that its pixels' rows and columns correlate.
_WIDEST_SLASH, _LEANING = 0.75, -0.8
_OPENING, _CLOSING = "([", ")]"
# One row in so many is sampled for a third colour.
_ROW_STEP = 6
# Kernels, in pixels of a strip: that closes a patch's gaps, that takes in the ink around its hull, and that finds the
# ink which touches it.
_GAPS_KERNEL, _HULL_KERNEL, _TOUCH_KERNEL = 5, 9, 5
# In heights of a capital: the shortest patch of colour, and the least that an icon's top is above the baseline.
_SHORTEST_PATCH, _LOWEST_TOP = 0.5, 0.5


def blots_of(strip: Strip) -> list[Mark]:
    """Patches of a third colour that are level with the line, each with its outline."""
    ink, ground = cv2.cvtColor(np.array([[strip.ink, strip.ground]], np.uint8), cv2.COLOR_RGB2YCrCb)[0].astype(
        np.float32
    )
    ink -= ground

    def squared_distances(offsets: Array) -> Array:
        """From any blend of the ink and the ground."""
        along = cv2.transform(offsets, ink[None])
        share = np.clip(along / max(1, ink @ ink), _PALEST_BLEND, _DEEPEST_BLEND)
        # |offset - share * ink|², multiplied out so that it needs one array of three channels only.
        squared = cv2.transform(offsets * offsets, np.ones((1, 3), np.float32))
        return np.asarray(squared - share * (2 * along - share * (ink @ ink)))

    least = _least_colour(strip)
    # Most lines have no third colour, and a few rows are enough to show it.
    sample = squared_distances(strip.offsets(slice(strip.band.start, strip.band.stop, _ROW_STEP)))
    if (sample > least**2).sum() < strip.size / 3:
        return []
    distances = squared_distances(strip.offsets())
    blots = _patches(strip, distances > least**2)
    if (sample > (_VIVID * least) ** 2).sum() > strip.size / 3:
        # Art that shows through a text's box may join an icon, but is seldom as vivid.
        vivid = _patches(strip, distances > (_VIVID * least) ** 2)
        blots += [each for each in vivid if all(_gap(each, blot) > 0 for blot in blots)]
    return _without_overlaps(blots)


def _least_colour(strip: Strip) -> float:
    """How far from the ground a drawn colour is at least. On a faded card, all colours are closer."""
    fading = float(np.clip(max(strip.contrast / _FULL_CONTRAST, strip.tonal_range / _FULL_RANGE), _MOST_FADED, 1))
    return max(fading * OTHER_COLOUR, _ABOVE_NOISE * strip.noise * strip.contrast)


def _patches(strip: Strip, is_other: Array) -> list[Mark]:
    patches = morph(morph(is_other.view(np.uint8), cv2.MORPH_OPEN, 3, 3), cv2.MORPH_CLOSE, _GAPS_KERNEL, _GAPS_KERNEL)
    labels, stats = components(patches)
    blots = []
    for label, (x, y, width, height, _) in enumerate(stats[1:].tolist(), 1):
        is_level = y < strip.baseline - _MID_LINE * strip.size < y + height
        is_whole = x > 0 and x + width < labels.shape[1] and (y > 0 or y + height < len(labels))
        if is_level and is_whole and height > _SHORTEST_PATCH * strip.size and width > _NARROWEST_PATCH * strip.size:
            blot = _outlined(strip, labels == label)
            if _SHORTEST * strip.size < blot.height < _TALLEST * strip.size and stands_free(strip, blot):
                blots.append(blot)
    return blots


def _outlined(strip: Strip, patch: Array) -> Mark:
    """The patch, with the ink that lies on it or around it, but not a letter that merely touches it."""
    hull = np.zeros(patch.shape, np.uint8)
    cv2.fillConvexPoly(hull, cv2.convexHull(cv2.findNonZero(patch.view(np.uint8))), (1,))
    around = morph(hull, cv2.MORPH_DILATE, _HULL_KERNEL, _HULL_KERNEL) > 0
    inside, whole = (
        np.bincount(each.ravel(), minlength=int(strip.labels.max()) + 1)
        for each in (strip.labels[around], strip.labels)
    )
    # A full stop may stand in a corner of the hull.
    is_close = morph(patch.view(np.uint8), cv2.MORPH_DILATE, _TOUCH_KERNEL, _TOUCH_KERNEL) > 0
    touching = np.bincount(strip.labels[is_close], minlength=len(whole))
    is_part = (inside > _MOSTLY_INSIDE * whole) & (touching > 0)
    is_part[0] = False
    is_drawn = (hull > 0) & (strip.distances > _least_colour(strip))
    is_drawn &= (strip.labels == 0) | (touching > 0)[strip.labels]
    mask = filled(morph((patch | is_drawn | is_part[strip.labels]).view(np.uint8), cv2.MORPH_CLOSE, 3, 3))
    x, y, width, height = cv2.boundingRect(mask)
    return Mark((x, y, x + width, y + height), mask[y : y + height, x : x + width] > 0)


def stands_free(strip: Strip, mark: Mark) -> bool:
    """Whether a mark has the line's ground all around it, as an icon has and a rivet or a frame's corner has not."""
    mask = np.zeros(strip.labels.shape, np.uint8)
    mask[mark.area] = mark.mask
    ring = morph(mask, cv2.MORPH_DILATE, _RING_TO, _RING_TO) > morph(mask, cv2.MORPH_DILATE, _RING_FROM, _RING_FROM)
    is_ground = strip.distances[ring] < max(_BARE, _WITHIN_NOISE * strip.noise) * strip.contrast
    letters = [other.x for other in strip.marks if not mark.box[0] <= other.x <= mark.box[2]]
    is_between_letters = min(letters, default=np.inf) < mark.x < max(letters, default=0)
    # The further the ground is from even, the less a blot at the line's end is believed.
    return bool(is_ground.mean() > (_FREE_BETWEEN if is_between_letters else _FREE_AT_AN_END + strip.noise))


def _without_overlaps(marks: list[Mark]) -> list[Mark]:
    kept: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: mark.box[0]):
        if kept and kept[-1].box[2] - mark.box[0] > _OVERLAP * min(mark.width, kept[-1].width):
            mark = _joined([kept.pop(), mark])
        kept.append(mark)
    return kept


def _joined(marks: list[Mark]) -> Mark:
    left, top, right, bottom = box = union(mark.box for mark in marks)
    mask = np.zeros((bottom, right), bool)
    for mark in marks:
        mask[mark.area] |= mark.mask
    return Mark(box, mask[top:, left:])


def odd_marks(strip: Strip) -> list[Mark]:
    """Marks that are too solid for a letter, or rings too large for one."""
    large = [m for m in strip.marks if m.height > _SHORTEST * strip.size and _NARROWEST * strip.size < m.width]
    solid = max(_SOLID * strip.size, _THICKER * usual_stroke(strip))
    return [mark for mark in large if mark.thickness > solid or _is_ring(mark, strip.size)]


def usual_stroke(strip: Strip) -> float:
    strokes = [mark.thickness for mark in strip.marks if mark.height > _SHORTEST_LETTER * strip.size]
    return quantile(np.array(strokes), _THIN_MARKS) if len(strokes) > 2 else 0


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
        is_large = mark.height > _SHORTEST * strip.size and mark.width > _SLANTED_BRACKET * mark.height
        if is_large and letters_in(mark) < 2 and _stands_apart(mark, signs, strip):
            return []
        pieces = [s for s in signs[1:] if s.text == "•" or (s.text == "-" and s.chance < _GUESSED)]
        if is_large and mark.width > _LARGEST_O * strip.size:
            pieces += [s for s in signs if not s.text.isalpha() and s.chance < _DOUBTFUL]
        return [s for s in read_at(mark) if s not in pieces and not (is_large and s.text in f"{_OPENING}{_CLOSING}.,")]

    def letters_in(mark: Mark) -> int:
        return sum(sign.text.isalpha() and mark.box[0] <= sign.x <= mark.box[2] for sign in signs)

    def is_coloured_text(blot: Mark) -> bool:
        strokes = [m.thickness for m in strip.marks if blot.box[0] <= m.x <= blot.box[2]]
        is_stroke = max(strokes, default=0) < _SOLID * strip.size and blot.height < _TALLEST_LETTER * strip.size
        is_stroke &= blot.thickness < (_BROADEST_LETTER if letters_in(blot) else _SOLID) * strip.size
        # A reader may place a digit on the icon that follows it.
        bare = [
            m for m in strip.marks if m.height > _SHORTEST * strip.size and not read_at(m) and not is_under(m, [blot])
        ]
        read = (sign for sign in read_at(blot) if sign.text not in ".,")
        found = [sign for sign in read if not any(abs(m.x - sign.x) < _SHORTEST * strip.size for m in bare)]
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
            unread.append(_joined([unread.pop(), mark]) if is_part and not accounting_for(unread[-1]) else mark)
    icons += [m for m in unread if _is_icon_sized(m, strip, bool(read_at(m))) and stands_free(strip, m)]
    slashes = slashes_in(signs, strip)
    icons = [
        icon
        for icon in icons
        if not any(slash.box[0] < icon.x < slash.box[2] and icon.width < 1.5 * slash.width for slash in slashes)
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
        part for icon in _whole(_without_overlaps(icons), bare, blots, strip.size) for part in _parted(icon, strip.size)
    ]


def _stands_apart(mark: Mark, signs: list[Sign], strip: Strip) -> bool:
    """Whether a mark that is too wide for a letter has spaces or brackets around it, but was read as a word's end."""
    if mark.width < _BROADEST_LETTER * strip.size:
        return False
    before = "".join(sign.text for sign in signs if sign.x < mark.box[0])
    after = "".join(sign.text for sign in signs if sign.x > mark.box[2])
    if "()" in "".join(sign.text for sign in signs) and len(brackets_around([mark], signs, strip)) == 2:
        return True
    is_spaced = all(_gap(mark, other) > SPACE * strip.size for other in strip.marks if other is not mark)
    return is_spaced and bool(re.search(r"[a-zà-ÿ]{2}$", before) or re.match(r"[a-zà-ÿ]{2}", after))


def _is_icon_sized(mark: Mark, strip: Strip, is_read: bool) -> bool:
    """A narrow mark counts only if it has a head, as an arrow has; or if it is unread, and taller than any letter."""
    size = strip.size
    is_tall = not is_read and mark.height > _OVER_THE_LETTERS * size
    has_a_head = mark.height > _SMALL_LETTER * size and mark.thickness > _HEAD * usual_stroke(strip) > 0
    narrowest = _NARROWEST_TALL if is_tall or has_a_head else _NARROWEST
    return mark.height > _SHORTEST * size and mark.width > narrowest * size


def brackets_around(icons: list[Mark], signs: list[Sign], strip: Strip) -> list[tuple[Mark, str]]:
    """The brackets that stand against icons: a tall, thin mark with a space beyond it, where one was read nearby."""
    marks = [mark for mark in strip.marks if mark.height > LETTER * strip.size and not is_under(mark, icons)]
    found = []
    for icon, kinds in product(icons, (_OPENING, _CLOSING)):
        side = [mark for mark in marks if (mark.x < icon.x) == (kinds == _OPENING)]
        if not side:
            continue
        mark, *beyond = sorted(side, key=lambda mark: _gap(mark, icon))
        is_thin = mark.width < _WIDEST_BRACKET * strip.size and mark.height > _SHORTEST_BRACKET * strip.size
        is_alone = not beyond or _gap(mark, beyond[0]) > SPACE * strip.size
        if is_thin and is_alone and _gap(mark, icon) < _WIDEST_BRACKET * strip.size:
            near = (s.text for s in signs if s.text in kinds and abs(s.x - mark.x) < icon.width)
            found += [(mark, text) for text in near][:1]
    return found


def slashes_between(icons: list[Mark], signs: list[Sign], strip: Strip) -> list[tuple[Mark, str]]:
    """The slashes that have an icon on each side. Once those are erased, the readers lose them."""
    between = ((one, other, slash) for one, other in pairwise(icons) for slash in slashes_in(signs, strip))
    return [
        (slash, "/")
        for one, other, slash in between
        if one.x < slash.x < other.x and max(_gap(one, slash), _gap(slash, other)) < strip.size
    ]


def slashes_in(signs: list[Sign], strip: Strip) -> list[Mark]:
    """The thin, leaning strokes near which a slash was read."""
    read = [sign.x for sign in signs if sign.text == "/" and sign.chance > _GUESSED]
    near = (mark for mark in strip.marks if any(abs(mark.x - x) < strip.size / 2 for x in read))
    thin = (
        m
        for m in near
        if m.height > _SHORTEST * strip.size and m.thickness < SPACE * strip.size and m.width < _WIDEST_SLASH * m.height
    )
    return [mark for mark in thin if np.min(np.corrcoef(np.argwhere(mark.mask).T)) < _LEANING]


def is_a_colon(mark: Mark, strip: Strip) -> bool:
    """Or a semicolon."""
    is_sized = mark.width < _WIDEST_COLON * strip.size and 2 * mark.width < mark.height < _TALLEST_COLON * strip.size
    is_on_the_line = -_FOOT < (mark.box[3] - strip.baseline) / strip.size < _SEMICOLON_TAIL
    return is_sized and is_on_the_line and not mark.mask[2 * mark.height // 5].any()


def _whole(icons: list[Mark], unread: list[Mark], blots: list[Mark], size: float) -> list[Mark]:
    """Joins the pieces of each icon.

    An icon in the text's own ink may be drawn in pieces. Two of one size, side by side, are two icons.
    """
    coloured = [icon for icon in icons if any(_gap(icon, blot) < 0 for blot in blots)]
    icons = [icon for icon in icons if not any(icon is other for other in coloured)]
    apart = (mark for mark in unread if not is_under(mark, [*icons, *coloured]))
    pieces = [mark for mark in apart if any(_gap(mark, icon) < _TOUCHING * size for icon in icons)]
    whole: list[Mark] = []
    for mark in sorted([*icons, *pieces], key=lambda mark: mark.x):
        if whole and _gap(whole[-1], mark) < _TOUCHING * size:
            ratios = np.divide([mark.width, mark.height], [whole[-1].width, whole[-1].height])
            mark = _joined([whole.pop(), mark]) if abs(ratios - 1).max() > _SAME_SIZE else mark
        whole.append(mark)
    return sorted([*whole, *coloured], key=lambda mark: mark.x)


def _gap(one: Mark, other: Mark) -> int:
    return max(one.box[0] - other.box[2], other.box[0] - one.box[2])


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
