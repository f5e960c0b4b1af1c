"""Takes each detected line out to its true ends, and joins those that an icon had parted."""

import statistics
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pipeline.model.geometry import Array, bounds, corners, filled, mapped, quad_size
from pipeline.ocr.scan.lines.blots import blots_of
from pipeline.ocr.scan.lines.marks import stands_free
from pipeline.ocr.scan.lines.pictograms import odd_marks
from pipeline.ocr.scan.lines.strip import CORE, HEIGHT, SPACE, Mark, Strip

# In heights of a capital: the widest space inside a line and before an icon, and the blank that is left at its ends.
_SPACE, _BEFORE_AN_ICON, _END = 0.85, 1.1, 0.3
# Likewise, how much higher than an accent an icon may rise.
_OVER_THE_ACCENTS = 0.2
_MOST_STEPS = 4
# As a multiple of a line's usual space.
_LIKE_A_SPACE = 1.3
# In heights of a capital: beyond a wide space, a taller patch is taken for a part of the frame.
_USUAL_ICON = 2.1
# Likewise: what is taller than this may be a badge beside a title.
INLINE_ICON = 1.6
# Likewise: a mark this wide and this high may be an icon in the text's own ink, beside more marks than a number has.
_SMALLEST_ICON, _FEW_MARKS = 0.7, 4
# In heights of a line: twice the most that a part of it is off its middle, and the most that it measures.
_OFF_THE_MIDDLE, _TALLEST_PART = 0.6, 1.6
# In heights of a capital: a full stop is no higher and no wider.
_STOP_HEIGHT, _STOP_WIDTH = 0.3, 0.4
# Ground is within this share of the contrast, or this multiple of the noise.
_BARE, _WITHIN_NOISE = 0.3, 1.5
# A letter has this share of ground around it, and reaches this share of the contrast.
_CLEAR, _AS_DARK = 0.85, 0.7
# In pixels of a strip: how far two detections must overlap to be joined, and how far beside a mark ground is sought.
_OVERLAP, _BESIDE = 4, 6
# A letter's stroke is at least this share of the line's. Above this share of a capital's height, it must stand free.
_THINNEST_STROKE, _TALL_MARK = 0.5, 0.5


@dataclass
class LineCut:
    strip: Strip
    blots: list[Mark]
    # In a sheet's line, a mark of the letters' own ink and height is no icon if it reads as letters.
    is_of_one_ink: bool = False
    # All its icons, where the deck's other cards have settled them.
    known_icons: list[Mark] | None = None

    @classmethod
    def of(cls, image: Array, quad: Array) -> "LineCut":
        strip = Strip(image, quad)
        return cls(strip, blots_of(strip) if strip.is_clear else [])


def whole_lines(image: Array, quads: list[Array]) -> Iterator[LineCut]:
    """Cuts each line out, to its true ends. The longest lines go first, since they show their slant best."""
    waiting = sorted(quads, key=lambda quad: -quad_size(quad)[0] / quad_size(quad)[1])
    while waiting:
        cut = LineCut.of(image, waiting.pop(0))
        for _ in range(_MOST_STEPS):
            left, right = _reach(cut)
            boxes = [bounds(mapped(quad, np.linalg.inv(cut.strip.to_picture))) for quad in waiting]
            # The detector parts a justified line at its wide spaces.
            space = _usual_space(cut.strip)
            slack = (
                space * cut.strip.size
                if _LIKE_A_SPACE * space > _SPACE and (cut.blots or odd_marks(cut.strip))
                else -_OVERLAP
            )
            met = [
                i for i, box in enumerate(boxes) if _is_level(box) and left - slack < box[2] and box[0] < right + slack
            ]
            left, right = min([left, *(boxes[i][0] for i in met)]), max([right, *(boxes[i][2] for i in met)])
            waiting = [quad for index, quad in enumerate(waiting) if index not in met]
            if (left, right) == (cut.strip.left, cut.strip.right):
                break
            cut = LineCut.of(image, mapped(corners((left, CORE.start, right, CORE.stop)), cut.strip.to_picture))
        yield cut


def _is_level(box: tuple[int, int, int, int]) -> bool:
    return (
        abs(box[1] + box[3] - CORE.start - CORE.stop) < _OFF_THE_MIDDLE * HEIGHT
        and box[3] - box[1] < _TALLEST_PART * HEIGHT
    )


def _reach(cut: LineCut) -> tuple[int, int]:
    strip = cut.strip
    inside = [mark.box for mark in (*strip.marks, *cut.blots) if strip.left <= mark.x < strip.right]
    if not strip.is_clear:
        return strip.left, strip.right
    left, right = min(box[0] for box in inside), max(box[2] for box in inside)
    beyond = [*cut.blots, *(mark for mark in strip.nearby if _is_letter(strip, mark))]
    for mark in sorted(beyond, key=lambda mark: max(left - mark.box[2], mark.box[0] - right)):
        start, end = min(left, mark.box[0]), max(right, mark.box[2])
        is_walled = any(start <= wall[0] < left or right < wall[2] <= end for wall in strip.walls)
        # Only a full stop follows close enough to be told from a speck.
        space = (
            _SPACE if mark.height > _STOP_HEIGHT * strip.size or mark.width > _STOP_WIDTH * strip.size else _SPACE / 2
        )
        is_large = min(mark.width, mark.height) > _SMALLEST_ICON * strip.size and len(inside) > _FEW_MARKS
        if is_large or any(mark is blot for blot in cut.blots):
            # An icon may open the line, with a comma after it. A justified line has wider spaces.
            has_a_comma = any(mark.x < each.x < left for each in strip.nearby)
            least = _BEFORE_AN_ICON if mark.height < INLINE_ICON * strip.size else space
            wide = max(least, _LIKE_A_SPACE * _usual_space(strip))
            space = 2 * _SPACE if has_a_comma else wide if mark.height < _USUAL_ICON * strip.size else space
        if max(left - mark.box[2], mark.box[0] - right) < space * strip.size and not is_walled:
            left, right = start, end
    end = round(_END * strip.size)
    return strip.left if left > strip.left else left - end, strip.right if right < strip.right else right + end


def _usual_space(strip: Strip) -> float:
    """In heights of a capital."""
    spaces = [end - start for start, end in strip.blanks() if end - start > SPACE * strip.size]
    return statistics.median(spaces or [0]) / strip.size


def _is_letter(strip: Strip, mark: Mark) -> bool:
    """Whether a mark beyond a line's end is a letter: as dark as the line's own, and on the same ground."""
    # An icon may rise higher than any accent.
    top = strip.band.start - (_OVER_THE_ACCENTS * strip.size if mark.width > strip.size else 0)
    if strip.left <= mark.x < strip.right or mark.box[1] < top or mark.box[3] > strip.band.stop:
        return False
    is_too_thin = mark.thickness < _THINNEST_STROKE * strip.weight
    if is_too_thin or (mark.height > _TALL_MARK * strip.size and not stands_free(strip, mark)):
        return False
    around = np.s_[strip.band, max(0, mark.box[0] - _BESIDE) : mark.box[2] + _BESIDE]
    # An icon may have fine detail inside it.
    is_outside = filled(np.pad((strip.labels[around] > 0).view(np.uint8), 1))[1:-1, 1:-1] == 0
    is_ground = strip.distances[around][is_outside] < max(_BARE, _WITHIN_NOISE * strip.noise) * strip.contrast
    is_clear = is_ground.sum() > _CLEAR * is_ground.size
    return bool(is_clear and strip.distances[mark.area][mark.mask].max() > _AS_DARK * strip.contrast)
