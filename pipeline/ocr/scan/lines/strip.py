"""A detected line, cut out level and at one scale, with its ink parted from its ground."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np

from pipeline.model.geometry import Array, bounds, components, corners, mapped, morph, quad_size, quantile
from pipeline.model.reading import Box

# In pixels of a strip: the line's height, what is kept above and below it, and beyond its ends.
HEIGHT, _MARGIN, _REACH = 48, 32, 170
CORE = slice(_MARGIN, _MARGIN + HEIGHT)
_RIM_ROWS = np.r_[_MARGIN : _MARGIN + 9 : 2, _MARGIN + HEIGHT - 9 : _MARGIN + HEIGHT : 2]
_MIDDLE = slice(_MARGIN + 12, _MARGIN + HEIGHT - 12)
# Scanners and JPEG blur colour more than tone.
_CHANNEL_WEIGHTS = np.array([[1, 0.5, 0.5]], np.float32)
_INK_FROM, _HAIRLINE, _FAINT_DRAWING = 0.47, 0.2, 0.3
# A line is scaled this much finer than its strip before it is turned, which would blur it.
_FINER = 1.5
_SHORTEST_RULE, _THICKEST_RULE = 3 * HEIGHT, 7
# In heights of a capital: how far accents and tails reach from the baseline.
_ABOVE, _BELOW = 1.45, 0.5
# Above this share of the ink's contrast, the ground's own variation may pass for ink.
_BUSY = 0.3
# In heights of a capital, the least that a letter and a space measure.
LETTER, SPACE = 0.45, 0.25
# Letters of one height that fill less of a line than this are small ones.
_SMALL_LETTERS, _CAPITAL_OVER_SMALL = 0.4 * HEIGHT, 1.4
_USUAL_BASELINE, _USUAL_SIZE, _LEAST_SIZE = CORE.stop - 0.22 * HEIGHT, 0.57 * HEIGHT, 0.44 * HEIGHT
# Quantiles: of a line's pixels, the one that is full ink; and of its letters' feet and heights, the usual one.
_FULL_INK, _USUAL_LETTER = 0.92, 0.4
# A stroke's width over its area's ratio to its outline, and the noise's reach over its median.
_STROKE_FACTOR, _NOISE_FACTOR = 2.4, 2.2
# In heights of a capital: the ground is sampled this far above and below the baseline.
_SAMPLED_ABOVE, _SAMPLED_BELOW = 1.1, 0.2
# Ink of the line's other polarity must be this many times stronger to be no shadow.
_OVER_A_SHADOW = 6
# Each letter's darkness is stretched from its own peak, between these shares of the line's contrast.
_FAINTEST_PEAK, _STRONGEST_PEAK = 0.7, 1.25
# A tall letter is between these multiples of the usual one. The size is a quantile of those, or else of all.
_TALL_FROM, _TALL_TO, _AMONG_TALL, _AMONG_ALL = 1.2, 1.9, 0.6, 0.7
# Shares of the size: letters of one height are all above the first, and small ones are broader than the second.
_SAME_HEIGHT, _BROAD = 0.85, 0.7
# In heights of a capital: how far a mark's top may be under the baseline, and how high a letter's is at least.
_UNDER_THE_LINE, _LOWEST_TOP = 0.1, 0.3
# In heights of a capital: the width of a frame that the strip cuts, the height of a whole one, and a rule's.
_CUT_FRAME, _TALL_FRAME, _FLAT = 2.5, 2.6, 0.3
# A speck is under the size squared over this.
_SPECKS = 200
# Shapes that share this much of their width are one mark, as a letter and its accent are.
_STACKED = 0.6
# In heights of a capital: what goes further beyond the band belongs to the next line.
_OVERSHOOT = 0.3
# In heights of a capital: a level mark's foot is below the first. A whole frame is wider than the second, and a
# rule that is level with the letters is longer than the third.
_HIGHEST_FOOT, _WIDE_FRAME, _LONG_RULE = 0.5, 3, 3
# In pixels of a strip: the shortest letter, and how far one may reach out of the core and must reach into its middle.
_SHORTEST_LETTER, _OUT_OF_THE_CORE, _INTO_THE_MIDDLE = HEIGHT / 5, HEIGHT / 5, 8
# In pixels of a strip: the kernel that keeps the ink's fringe out of the bare ground.
_FRINGE_KERNEL = 7
# Noise is measured only if more than one pixel in so many is bare.
_LEAST_BARE = 10
# One pixel in so many is sampled: for the noise, for the ink's colour, for the ground's, and for the picture's tones.
_NOISE_STEP, _INK_STEP, _GROUND_STEP, _RANGE_STEP = 5, 3, 8, 16
# The darkness, out of 255, from which a pixel shows the ink's own colour.
_SOLID_INK = 200
_FEW_LETTERS = 4
# Guards a division by zero.
_TINY = 1e-6


@dataclass
class Mark:
    """Ink that hangs together: a letter with its accent, letters that touch, or an icon."""

    box: Box
    mask: Array

    @property
    def width(self) -> int:
        return self.box[2] - self.box[0]

    @property
    def height(self) -> int:
        return self.box[3] - self.box[1]

    @cached_property
    def x(self) -> float:
        return (self.box[0] + self.box[2]) / 2

    @property
    def area(self) -> tuple[slice, slice]:
        return np.s_[self.box[1] : self.box[3], self.box[0] : self.box[2]]

    @cached_property
    def thickness(self) -> float:
        """The width of the largest disc that fits inside."""
        padded = cv2.copyMakeBorder(self.mask.view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
        return 2 * float(cv2.distanceTransform(padded, cv2.DIST_L2, 3).max()) - 1


def _squared(quad: Array) -> Array:
    """Makes a rectangle again of a line that was carried through a change of perspective."""
    along = (quad[1] + quad[2] - quad[0] - quad[3]) / 4
    across = np.array([-along[1], along[0]]) / max(_TINY, float(np.linalg.norm(along)))
    across *= max(1, across @ (quad[2] + quad[3] - quad[0] - quad[1]) / 4)
    return np.asarray(
        quad.mean(axis=0) + np.array([-along - across, along - across, along + across, across - along]), np.float32
    )


class Strip:
    """The line runs from `left` to `right`. Lengths and boxes are in the strip's own pixels."""

    def __init__(self, image: Array, quad: Array) -> None:
        quad = _squared(quad)
        width, height = quad_size(quad)
        self.quad, self.scale = quad, HEIGHT / height
        self.left, self.right = _REACH, _REACH + max(2, round(width * self.scale))
        self.whole = self.left, self.right
        inner = corners((self.left, CORE.start, self.right, CORE.stop))
        self.to_picture = cv2.getPerspectiveTransform(inner, quad.astype(np.float32))
        self.pixels = self._cut_from(image)
        # From the darkest tone of the whole picture to its lightest.
        self.tonal_range = int(np.ptp(image[::_RANGE_STEP, ::_RANGE_STEP, 1]))
        self.grounds = self._grounds()
        offsets = self.offsets()
        self.distances: Array = cv2.convertScaleAbs(cv2.sqrt(cv2.transform(offsets**2, _CHANNEL_WEIGHTS)))
        self.contrast = max(1.0, float(np.quantile(self.distances[_MIDDLE, self.left : self.right : 2], _FULL_INK)))
        self.darkness = self._darkness(offsets[..., 0] > 0)
        is_ink = (self.darkness > 255 * _INK_FROM).view(np.uint8)
        # An underline or a rule that touches the letters would take them with it.
        is_broad = morph(
            morph(is_ink, cv2.MORPH_OPEN, HEIGHT, _THICKEST_RULE), cv2.MORPH_DILATE, HEIGHT, _THICKEST_RULE
        )
        is_a_rule = morph(is_ink, cv2.MORPH_OPEN, _SHORTEST_RULE, 1) > is_broad
        labels, stats = components(is_ink & ~is_a_rule)
        self.labels: Array = labels.astype(np.uint16)
        self._boxes = np.column_stack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])
        self._areas = stats[:, 4]
        self.baseline, self.size = self._measure()
        self.noise = self._noise()
        if self.noise > _BUSY and self.size < _LEAST_SIZE:
            # The ink cannot be trusted here, so the baseline and size come from the detected box.
            self.baseline, self.size = _USUAL_BASELINE, _USUAL_SIZE
        self.band = slice(max(0, round(self.baseline - _ABOVE * self.size)), round(self.baseline + _BELOW * self.size))
        self.nearby, self.walls = self._marks()

    def blanks(self) -> list[tuple[int, int]]:
        """Where the gaps between the line's marks start and end."""
        return [(one.box[2], other.box[0]) for one, other in pairwise(self.marks) if other.box[0] > one.box[2]]

    def is_drawn(self, area: tuple[slice, slice]) -> Array:
        """Which pixels have any ink, with the hairlines that are too faint to be a part of a mark."""
        return np.asarray(self.darkness[area] > 255 * max(_HAIRLINE, self.noise))

    def in_words(self, marks: list[Mark]) -> list[list[Mark]]:
        """Parts marks at the spaces. A gap that hairlines cross, as from a D's stem to its bowl, is none."""
        words = [marks[:1]] if marks else []
        for one, other in pairwise(marks):
            gap = self.is_drawn(np.s_[self.band, one.box[2] : other.box[0]])
            if gap.shape[1] > SPACE * self.size and not gap.any(axis=0).all():
                words.append([])
            words[-1].append(other)
        return words

    @property
    def marks(self) -> list[Mark]:
        return [mark for mark in self.nearby if self.left <= mark.x < self.right]

    @cached_property
    def weight(self) -> float:
        """The width of a stroke."""
        inked = np.zeros(self.labels.shape, bool)
        for mark in self.marks:
            inked[mark.area] |= mark.mask
        outline = int((inked[1:] ^ inked[:-1]).sum() + (inked[:, 1:] ^ inked[:, :-1]).sum())
        return _STROKE_FACTOR * int(inked.sum()) / max(1, outline)

    def _noise(self) -> float:
        """How much the ground varies around the letters, as a share of their contrast."""
        area = np.s_[
            round(self.baseline - _SAMPLED_ABOVE * self.size) : round(self.baseline + _SAMPLED_BELOW * self.size),
            self.left : self.right,
        ]
        is_bare = morph((self.labels[area] > 0).view(np.uint8), cv2.MORPH_DILATE, _FRINGE_KERNEL, _FRINGE_KERNEL) == 0
        # The median is used, since the extremes may be a pale icon.
        return (
            _NOISE_FACTOR * quantile(self.distances[area][is_bare][::_NOISE_STEP], 0.5) / self.contrast
            if is_bare.sum() > is_bare.size / _LEAST_BARE
            else 1
        )

    @property
    def is_clear(self) -> bool:
        return self.noise < _BUSY and bool(self.marks)

    @cached_property
    def ink(self) -> Array:
        area = np.s_[_MIDDLE, self.left : self.right]
        darkest = self.darkness[area] >= min(_SOLID_INK, self.darkness[area].max())
        return np.asarray(np.median(self.pixels[area][darkest][::_INK_STEP], axis=0))

    @cached_property
    def ground(self) -> Array:
        return np.asarray(np.median(self.grounds[0, self.left : self.right : _GROUND_STEP], axis=0))

    def placed(self, box: Box) -> Box:
        """Carries a box from the strip to the picture that it was cut from."""
        return bounds(mapped(corners(box), self.to_picture))

    def mark_at(self, box: Box) -> Mark | None:
        """All that is drawn in a box of the picture, however faintly."""
        size = self.labels.shape[::-1] * 2
        left, top, right, bottom = np.clip(
            bounds(mapped(corners(box), np.linalg.inv(self.to_picture))), 0, size
        ).tolist()
        distances = self.distances[top:bottom, left:right]
        mask = distances > _FAINT_DRAWING * distances.max(initial=0)
        return Mark((left, top, right, bottom), mask) if mask.any() else None

    def offsets(self, rows: slice = np.s_[:]) -> Array:
        """How far each pixel is from the ground, in tone and in two hues. The array is large, so it is not kept."""
        pixels, grounds = (
            cv2.cvtColor(each, cv2.COLOR_RGB2YCrCb).astype(np.float32) for each in (self.pixels[rows], self.grounds)
        )
        return np.asarray(pixels - grounds)

    def widen(self) -> None:
        """Goes back to the whole line, after `left` and `right` were moved in to read a part of it."""
        self.left, self.right = self.whole

    def move(self, right: int, down: int) -> None:
        """Shifts its place, for a strip that was cut from a part of its picture."""
        self.to_picture[:2, 2] += right, down
        self.quad = self.quad + np.array([right, down])

    def _cut_from(self, image: Array) -> Array:
        """The strip's pixels, scaled and then turned. A cubic warp would do both, in five times as long."""
        size = (self.right + _REACH, CORE.stop + _MARGIN)
        around = np.add(bounds(mapped(corners((0, 0, *size)), self.to_picture)), [-2, -2, 3, 3])
        left, top = np.clip(around[:2], 0, np.array(image.shape[1::-1]) - 1)
        part = image[top : max(top + 1, around[3]), left : max(left + 1, around[2])]
        # Large type is averaged, or a printer's screen would show.
        how = cv2.INTER_AREA if self.scale * _FINER < 1 else cv2.INTER_CUBIC
        wanted = np.maximum(1, np.multiply(part.shape[1::-1], self.scale * _FINER)).astype(int)
        scaled = cv2.resize(part, wanted.tolist(), interpolation=how)
        factors = wanted / part.shape[1::-1]
        step = self.to_picture[:2] * factors[:, None]
        step[:, 2] += (0.5 - np.array([left, top])) * factors - 0.5
        return cv2.warpAffine(scaled, step, size, None, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE)

    def _grounds(self) -> Array:
        """A colour for each column, from the line's upper and lower rims, where there is little ink."""
        rims = self.pixels[_RIM_ROWS, self.left : self.right : 3]
        xs = np.arange(0, rims.shape[1], HEIGHT // 3)
        windows = (rims[:, max(0, x - 2 * HEIGHT // 3) : x + 2 * HEIGHT // 3].reshape(-1, 3) for x in xs)
        colours = np.array([np.sort(window, axis=0, kind="stable")[len(window) // 2] for window in windows])
        columns = np.arange(self.pixels.shape[1])
        return np.dstack([np.interp(columns, self.left + 3 * xs, channel) for channel in colours.T]).astype(np.uint8)

    def _darkness(self, is_light: Array) -> Array:
        """How much ink each pixel has.

        From 0 to 255. A line may hold dark words and light ones, but a letter's shadow or outline is no ink.
        """
        signed = (
            np.where(is_light[_MIDDLE], np.float32(1), np.float32(-1)) * self.distances[_MIDDLE].astype(np.float32) ** 3
        )
        light, dark = (
            cv2.blur(np.maximum(0, part).sum(axis=0, keepdims=True), (HEIGHT // 2, 1)) for part in (signed, -signed)
        )
        own = np.s_[0, self.left : self.right]
        are_light = (
            light > dark / _OVER_A_SHADOW if light[own].sum() > dark[own].sum() else light > dark * _OVER_A_SHADOW
        )
        strength = self.distances * (is_light == are_light)
        peaks = morph(strength[_MIDDLE].max(axis=0, keepdims=True), cv2.MORPH_DILATE, HEIGHT, 1)
        scales: Array = 255 / np.clip(peaks, _FAINTEST_PEAK * self.contrast, _STRONGEST_PEAK * self.contrast)
        return np.asarray(cv2.convertScaleAbs(strength * scales.astype(np.float32)))

    def _measure(self) -> tuple[float, float]:
        """The baseline, and the height of capitals and ascenders."""
        left, top, right, bottom = self._boxes.T
        is_letter = (left < self.right) & (right > self.left) & (bottom - top > _SHORTEST_LETTER)
        is_letter &= (top > CORE.start - _OUT_OF_THE_CORE) & (bottom < CORE.stop + _OUT_OF_THE_CORE)
        is_letter &= (top < _MIDDLE.stop - _INTO_THE_MIDDLE) & (bottom > _MIDDLE.start + _INTO_THE_MIDDLE)
        if not is_letter.any():
            return _USUAL_BASELINE, _USUAL_SIZE
        if is_letter.sum() > _FEW_LETTERS:
            # Quotation marks end above the middle of the larger letters.
            is_larger = is_letter & (bottom - top >= quantile((bottom - top)[is_letter]))
            is_letter &= 2 * bottom > quantile((top + bottom)[is_larger])
        baseline = quantile(bottom[is_letter], _USUAL_LETTER)
        heights = baseline - top[is_letter]
        usual = quantile(heights, _USUAL_LETTER)
        # Most letters may be small ones, with only one or two that are tall.
        tall = heights[(heights > _TALL_FROM * usual) & (heights < _TALL_TO * usual)]
        size = quantile(tall, _AMONG_TALL) if len(tall) else quantile(heights, _AMONG_ALL)
        are_alike = not len(tall) and heights.min() > _SAME_HEIGHT * size and len(heights) > 1
        if are_alike and size < _SMALL_LETTERS and quantile((right - left)[is_letter]) > _BROAD * size:
            size *= _CAPITAL_OVER_SMALL
        return baseline, max(size, _SHORTEST_LETTER)

    def _marks(self) -> tuple[list[Mark], list[Box]]:
        """The ink that is level with the line, from the left; and the frames and rules that cross it."""
        left, top, right, bottom = self._boxes.T
        is_within = (
            (top >= self.band.start) & (bottom <= self.band.stop) & (top < self.baseline + _UNDER_THE_LINE * self.size)
        )
        is_level = top < self.baseline - _LOWEST_TOP * self.size
        is_level &= bottom > self.baseline - _HIGHEST_FOOT * self.size
        is_cut = (top == 0) | (bottom == len(self.labels)) | (left == 0) | (right == self.labels.shape[1])
        # A shape that the strip cuts is a frame if it is wide, or leaves the band both above and below. A letter
        # that touches the next line leaves it one way only.
        is_wall = is_cut & (
            ((top < self.band.start) & (bottom > self.band.stop)) | (right - left > _CUT_FRAME * self.size)
        )
        is_wall |= (
            (right - left > _WIDE_FRAME * self.size)
            & (bottom - top > _TALL_FRAME * self.size)
            & ((left < self.left) | (right > self.right))
        )
        is_flat = (right - left > np.where(is_level, _LONG_RULE, 1) * self.size) & (bottom - top < _FLAT * self.size)
        is_ours = (is_within | is_level) & ~is_wall & ~is_flat & (self._areas > self.size**2 / _SPECKS)
        is_ours[0] = is_wall[0] = False
        groups: list[list[int]] = []
        start = end = 0
        for label in sorted(np.flatnonzero(is_ours).tolist(), key=lambda label: left[label]):
            shared = min(end, right[label]) - left[label]
            if not groups or shared < _STACKED * min(end - start, right[label] - left[label]):
                groups.append([])
                start = end = left[label]
            groups[-1].append(label)
            end = max(end, right[label])
        walls = np.where(is_wall, 1, 0).astype(np.uint8).take(self.labels[_MIDDLE])
        wall_boxes = [(x, CORE.start, x + w, CORE.stop) for x, _, w, _, _ in components(walls)[1][1:].tolist()]
        return [self._mark(group) for group in groups], wall_boxes

    def _mark(self, labels: list[int]) -> Mark:
        boxes = self._boxes[labels]
        (left, top), (right, bottom) = boxes[:, :2].min(axis=0).tolist(), boxes[:, 2:].max(axis=0).tolist()
        # What reaches the next line is cut off.
        top = top if top > self.band.start - _OVERSHOOT * self.size else self.band.start
        bottom = bottom if bottom < self.band.stop + _OVERSHOOT * self.size else self.band.stop
        mask = np.logical_or.reduce([self.labels[top:bottom, left:right] == label for label in labels])
        return Mark((left, top, right, bottom), mask)
