"""Cards in a regular grid: butted, or parted only by rules, dashes, cut marks or blank space."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise, product

import cv2
import numpy as np

from pipeline.model.geometry import Array, grey, inside, morph, quantile, runs
from pipeline.model.reading import Box
from pipeline.ocr.scan.cards.shapes import edges_of

_MOST_ACROSS = 8
_WEAKEST_CUT, _AS_STRONG = 0.27, 0.85
_CARD_SHAPES = (0.48, 2.05)
_SMALLEST_CARD = 0.09
# In tones of grey: how far under the paper a smooth back is, and the least slope of an upright edge.
_PAPER, _UNDER_THE_PAPER, _STEEP = 0.98, 40, 45
# In pixels: how far around a dash nothing else may stand, and the shortest edge that counts among others.
_AROUND_A_DASH, _LONG_EDGE = 31, 41
# Cut marks are few. Above these shares of the columns, what is in the margins, or outermost, is something else.
_MOST_MARKED, _MOST_OUTERMOST = 0.3, 0.15
# A page's side is divided by these: the depth of the cut marks, how far a cut may miss its evidence, and how far
# a line of text may overhang it.
_MARK_DEPTH, _NEAR, _OVERHANG = 60, 50, 150
# One line in so many may lie outside the cards, or be crossed by a faint cut.
_STRAY_LINES, _CROSSED_LINES = 16, 25
_MOST_OUTER_CUTS, _PLAIN_CUT = 12, 0.4
# The weights, in a set of cuts' strength, of the share of the text inside them and of cut marks.
_TEXT_WEIGHT, _MARKS_WEIGHT = 5, 1.5
# A rough pitch is right to one part in this.
_PITCH_SLACK = 20
# A cell is empty below this share of edges, inside a rim of one part in so many, which holds its cut lines.
_EMPTY, _RIM_ACROSS, _RIM_DOWN = 0.002, 14, 20
# Shares of the cells: those that may have no text, and those whose text must start within _SAME_START of a height.
_TEXTLESS, _MOST_CELLS, _SAME_START = 0.2, 0.7, 0.07
# Correlations at a glance: of two cells that start alike, and of cells with nothing else in common.
_SOMEWHAT_ALIKE, _ALIKE = 0.4, 0.6
# Cells are compared at this size. One that has less than _FILLED of the usual content is left out.
_GLANCE_ACROSS, _GLANCE_DOWN, _FILLED = 6, 8, 0.4
# By how much neighbours must be less alike than cells further off; and more so in a single row.
_LESS_ALIKE, _LONE_ROW = 0.25, 0.15
# Shares of a page's longer side that a blank between cards exceeds, and a space between words or lines does not.
_BLANK_ACROSS, _BLANK_DOWN = 0.012, 0.035
# Shares of the pitch: how much it may vary, the margin before a card's text, its widest margin, and its least blank.
_UNEVEN, _TEXT_MARGIN, _WIDEST_MARGIN, _LEAST_BLANK = 0.12, 0.04, 0.08, 0.01
# A period is at most this share of what is drawn. Its misfit is under _WORST_FIT, and close to the best one's.
_LONGEST_PERIOD, _WORST_FIT, _AS_GOOD, _MISFIT_SLACK = 0.75, 0.35, 1.3, 0.05
# In lengths of the smallest card.
_SHORTEST_PERIOD = 1.5
# In pixels: the room that is left around a line of text, around all that is drawn, and before a period's start.
_AROUND_TEXT, _AROUND_THE_DRAWN, _BEFORE_A_PERIOD = 2, 4, 3
# In pixels: the shortest upright stroke, the least depth of the cut marks, and the edges that a blank row may have.
_SHORTEST_STROKE, _LEAST_MARK_DEPTH, _STRAY_EDGES = 5, 8, 2
# Widths in pixels: within which two cut marks are in line, and within which evidence is very near a cut.
_MARKS_IN_LINE, _VERY_NEAR = 7, 5
# Strokes cover less than the first share around a dash. A pair of cut marks is worth a line of the second's coverage.
_CROWDED, _MARKS_COVERAGE = 0.5, 0.5
# One line in so many may be crossed by a plain cut.
_PLAINLY_CROSSED_LINES = 4
# The weight, in a set of cuts' strength, of how well the evidence repeats at their pitch.
_REPEATS_WEIGHT = 2
# In pixels: the step at which the paper's tone is sampled, and the side at which pictures are compared by default.
_PAPER_STEP, _DETAIL = 8, 12
# Guards a division by zero.
_TINY = 1e-6


@dataclass
class _Cuts:
    at: Array
    strength: float


def find_lattice(image: Array, lines: Array, grid: tuple[int, int] | None = None) -> list[Box]:
    """The cells that hold something, or none. `lines` has a box for each line of text."""
    tones = grey(image)
    blank = np.ones(tones.shape, np.uint8)
    for left, top, right, bottom in lines:
        rows = slice(max(0, top - _AROUND_TEXT), bottom + _AROUND_TEXT)
        blank[rows, max(0, left - _AROUND_TEXT) : right + _AROUND_TEXT] = 0
    edges = edges_of(image) > 0
    layout = np.dstack([1 - blank, edges]).astype(np.float32)
    content = edges
    if not len(lines):
        # On a page with no text, a card may be a back in one smooth colour.
        paper = quantile(tones[::_PAPER_STEP, ::_PAPER_STEP], _PAPER)
        content = edges | (tones < paper - _UNDER_THE_PAPER)
    counts = grid or (None, None)
    across = _cuts_along(image, blank, lines, counts[0])
    down = _cuts_along(cv2.transpose(image), blank.T, lines[:, [1, 0, 3, 2]], counts[1])
    options = []
    for xs, ys in product(across, down):
        width, height = xs.at[1] - xs.at[0], ys.at[1] - ys.at[0]
        if grid or (_CARD_SHAPES[0] < width / height < _CARD_SHAPES[1] and len(xs.at) + len(ys.at) > 4):
            cells = _filled_cells(xs.at, ys.at, content)
            if grid or (len(cells) > 0 and _are_alike(cells, tones, lines)):
                count = 0 if grid or _cuts_through_cards(xs.at, ys.at, layout) else len(cells)
                options.append((count, round(xs.strength + ys.strength, 1), -width * height, cells))
    if options:
        return max(options, key=lambda option: option[:3])[3]
    if grid:
        xs_, ys_ = (np.linspace(*_extent(edges.sum(axis=axis)), grid[axis] + 1) for axis in (0, 1))
        return _filled_cells(xs_, ys_, edges)
    return _by_blank_space(lines, edges, tones) or _by_period(lines, edges, tones)


def _extent(flags: Array) -> tuple[int, int]:
    places = np.flatnonzero(flags)
    if not len(places):
        return 0, len(flags)
    return max(0, places[0] - _AROUND_THE_DRAWN), min(len(flags), places[-1] + _AROUND_THE_DRAWN)


def _evidence(image: Array, blank: Array, lines: Array) -> tuple[Array, Array]:
    """For each x: how much of an upright line stands there (edge, dashes, cut marks), and `_outermost`'s answer."""
    slope = np.maximum.reduce(cv2.split(cv2.convertScaleAbs(cv2.Sobel(image, cv2.CV_16S, 1, 0))))
    upright = morph(((slope > _STEEP) & (blank > 0)).astype(np.uint8), cv2.MORPH_OPEN, 1, _SHORTEST_STROKE)
    upright = morph(upright, cv2.MORPH_DILATE, 3, 1)
    top, bottom = (lines[:, 1].min(), lines[:, 3].max()) if len(lines) else (0, len(image))
    # Dashes and marks are far apart or thin; the grain of a picture is neither.
    neighbourhood = cv2.blur(upright.astype(np.float32), (_AROUND_A_DASH, 1))
    distinct = upright & (neighbourhood < _CROWDED)
    long = morph(upright, cv2.MORPH_OPEN, 1, _LONG_EDGE)
    coverage = np.maximum(distinct, long)[top:bottom].mean(axis=0)
    above, below = (
        morph((distinct[part].sum(axis=0, keepdims=True) > 0).astype(np.uint8), cv2.MORPH_DILATE, 3, 1)[0]
        for part in (np.s_[:top], np.s_[bottom:])
    )
    is_marked = (above & below > 0) & (above.mean() < _MOST_MARKED)
    return np.maximum(coverage, np.where(is_marked, _MARKS_COVERAGE, 0)), _outermost(distinct)


def _outermost(upright: Array) -> Array:
    """For each x, whether a stroke stands there at both the very top and the very foot of what is drawn.

    Cut marks stand further out than anything on a card, on both sides. The edge of the art does not.
    """
    depth = max(_LEAST_MARK_DEPTH, len(upright) // _MARK_DEPTH)
    # The picture's own rim has streaks and shadows.
    upright = upright[depth // 2 : -depth // 2]
    first, last = _extent(upright.sum(axis=1))
    ends = (upright[first : first + depth], upright[max(0, last - depth) : last])
    one, other = (
        morph(end.max(axis=0, keepdims=True).astype(np.uint8), cv2.MORPH_DILATE, _MARKS_IN_LINE, 1)[0] for end in ends
    )
    return np.asarray(one & other)


def _cuts_along(image: Array, blank: Array, lines: Array, count: int | None) -> list[_Cuts]:
    """Evenly spaced cuts that each have evidence, cross no text, and leave little text outside."""
    length = image.shape[1]
    evidence, outermost = _evidence(image, blank, lines)
    near = morph(evidence[None].astype(np.float32), cv2.MORPH_DILATE, length // _NEAR, 1)[0]
    very_near = morph(evidence[None].astype(np.float32), cv2.MORPH_DILATE, _VERY_NEAR, 1)[0]
    peaks = [start + _middle_of_top(evidence[start:end]) for start, end in runs(evidence >= _WEAKEST_CUT)]
    lefts, rights = (np.sort(lines[:, 0]), np.sort(lines[:, 2])) if len(lines) else ([length / 2], [length / 2])
    spare = len(lines) // _STRAY_LINES
    starts = [0, *(peak for peak in peaks if peak <= lefts[spare])][:_MOST_OUTER_CUTS]
    ends = [*(peak for peak in peaks if peak >= rights[-1 - spare]), length - 1][-_MOST_OUTER_CUTS:]

    def judged(start: int, end: int, cells: int) -> _Cuts | None:
        at = np.linspace(start, end, cells + 1)
        places, inner = at.astype(int), at[1:-1].astype(int)
        if end >= length or at[1] - at[0] < _SMALLEST_CARD * max(image.shape[:2]) or (near[inner] < _WEAKEST_CUT).any():
            return None
        margin = length / _OVERHANG
        crossed = ((lines[:, :1] < inner - margin) & (lines[:, 2:3] > inner + margin)).sum()
        # A dash between two cards' lines can chain them into one, so a plain line may cross a few.
        if crossed > len(lines) // (_PLAINLY_CROSSED_LINES if (near[inner] > _PLAIN_CUT).all() else _CROSSED_LINES):
            return None
        inside = np.mean((lines[:, 0] >= start) & (lines[:, 2] <= end)) if len(lines) else 1
        # A framed card has so many edges that any cuts meet some. They all repeat only at the true pitch.
        repeats = _repetition(very_near[start:end], round(at[1] - at[0])) if cells > 1 else 1
        is_marked = cells > 1 and outermost[places].all() and outermost.mean() < _MOST_OUTERMOST
        fit = near[places].mean() + very_near[places].mean()
        strength = fit + _TEXT_WEIGHT * inside + _REPEATS_WEIGHT * repeats + (_MARKS_WEIGHT if is_marked else 0)
        return _Cuts(at, float(strength))

    found = []
    for cells in [count] if count else range(1, _MOST_ACROSS + 1):
        options = list(filter(None, (judged(start, end, cells) for start, end in product(starts, ends))))
        if options and cells > 2:
            # The last cut may be too faint to be among the ends.
            rough = round(np.diff(max(options, key=lambda cuts: cuts.strength).at)[0])
            pitch = max(
                range(rough - rough // _PITCH_SLACK, rough + rough // _PITCH_SLACK + 1),
                key=partial(_repetition, very_near),
            )
            options += filter(None, (judged(start, start + cells * pitch, cells) for start in starts))
        found += sorted(options, key=lambda cuts: (-round(cuts.strength, 1), cuts.at[0] - cuts.at[-1]))[:2]
    return found


def _middle_of_top(evidence: Array) -> int:
    """The middle of the strongest evidence. A rule has an edge on each side, and the cut runs between them."""
    top = np.flatnonzero(evidence >= _AS_STRONG * evidence.max())
    return int(top[0] + top[-1]) // 2


def _repetition(evidence: Array, pitch: int) -> float:
    one, other = evidence[pitch:], evidence[:-pitch]
    return float(np.minimum(one, other).sum() / max(_TINY, np.maximum(one, other).sum()))


def _filled_cells(xs: Array, ys: Array, edges: Array) -> list[Box]:
    rows, columns = (pairwise(cuts.round().astype(int).tolist()) for cuts in (ys, xs))
    return filled_cells([(left, top, right, bottom) for (top, bottom), (left, right) in product(rows, columns)], edges)


def filled_cells(cells: list[Box], edges: Array) -> list[Box]:
    found = []
    for left, top, right, bottom in cells:
        dx, dy = (right - left) // _RIM_ACROSS, (bottom - top) // _RIM_DOWN
        drawn = inside(edges, (left + dx, top + dy, right - dx, bottom - dy)).sum()
        if drawn > _EMPTY * (right - left) * (bottom - top):
            found.append((left, top, right, bottom))
    return found


def _are_alike(cells: list[Box], tones: Array, lines: Array) -> bool:
    """Whether the cells look like cards.

    Cards of one deck start their text at one height, or else look alike. Halves of cards do neither.
    """
    middles = (lines[:, :2] + lines[:, 2:]) / 2
    starts = []
    for left, top, right, bottom in cells:
        inside = (middles >= (left, top)).all(axis=1) & (middles < (right, bottom)).all(axis=1)
        starts.append((lines[inside, 1].min() - top) / (bottom - top) if inside.any() else np.nan)
    alike = sameness([tones[top:bottom, left:right] for left, top, right, bottom in cells])
    if (
        np.isnan(starts).mean() < _TEXTLESS
        and np.mean(abs(np.array(starts) - np.nanmedian(starts)) < _SAME_START) >= _MOST_CELLS
    ):
        # The halves of one card may each open with a bar of text.
        return len(cells) != 2 or cells[0][1] == cells[1][1] or alike > _SOMEWHAT_ALIKE
    return len(cells) > 1 and alike > _ALIKE


def _cuts_through_cards(xs: Array, ys: Array, layout: Array) -> bool:
    """Whether these cuts follow the edge of the art, and so halve every card.

    Then every other row is alike, and neighbours are not. `layout` has a plane for the text and one for the edges.
    """
    rows, columns = len(ys) - 1, len(xs) - 1
    block = layout[round(ys[0]) : round(ys[-1]), round(xs[0]) : round(xs[-1])]
    small = cv2.resize(block, (_GLANCE_ACROSS * columns, _GLANCE_DOWN * rows), interpolation=cv2.INTER_AREA)
    cells = np.sqrt(
        small.reshape(rows, _GLANCE_DOWN, columns, _GLANCE_ACROSS, 2)
        .transpose(0, 2, 1, 3, 4)
        .reshape(rows, columns, -1)
    )
    is_filled = cells.mean(axis=2) > _FILLED * np.median(cells.mean(axis=2))
    cells -= cells.mean(axis=2, keepdims=True)
    cells /= np.maximum(_TINY, np.linalg.norm(cells, axis=2, keepdims=True))

    def alike(down: int, across: int) -> float:
        ours, theirs = np.s_[down:, across:], np.s_[: rows - down, : columns - across]
        scores = (cells[ours] * cells[theirs]).sum(axis=2)[is_filled[ours] & is_filled[theirs]]
        return float(np.median(scores)) if len(scores) else np.nan

    def is_parted(count: int, down: int, across: int) -> bool:
        periods = [period for period in (2, 3) if count % period == 0 or count > 2 * period]
        # Where no row lies a whole period away, compare with the neighbours in the other direction.
        others = [alike(p * down, p * across) if p < count else alike(across, down) - _LONE_ROW for p in periods]
        return any(alike(down, across) < other - _LESS_ALIKE for other in others)

    return is_parted(rows, 1, 0) or is_parted(columns, 0, 1)


def sameness(pictures: list[Array], detail: int = _DETAIL) -> float:
    """How alike grey pictures are: the lowest correlation of any with the first, at `detail` pixels a side."""
    small = np.array([cv2.resize(p, (detail, detail), interpolation=cv2.INTER_AREA).ravel() for p in pictures], float)
    small -= small.mean(axis=1, keepdims=True)
    small /= np.maximum(_TINY, np.linalg.norm(small, axis=1, keepdims=True))
    return float((small @ small[0]).min())


def _by_blank_space(lines: Array, edges: Array, tones: Array) -> list[Box]:
    """Finds cards that have no line or mark at all, as blocks of text at a steady pitch in two directions."""
    cuts = []
    for axis, gap in ((0, _BLANK_ACROSS), (1, _BLANK_DOWN)):
        length = edges.shape[1 - axis]
        used = np.zeros(length, bool)
        for box in lines:
            used[box[axis] : box[axis + 2] + round(gap * max(edges.shape))] = True
        starts = np.array([start for start, _ in runs(used)])
        if len(starts) < 2 or np.ptp(np.diff(starts)) > _UNEVEN * np.diff(starts).mean():
            return []
        pitch = np.diff(starts).mean()
        cuts.append(np.clip(starts[0] - _TEXT_MARGIN * pitch + pitch * np.arange(len(starts) + 1), 0, length))
    return _cards_between(cuts[0], cuts[1], lines, edges, tones)


def _by_period(lines: Array, edges: Array, tones: Array) -> list[Box]:
    """Finds unmarked cards whose text is centred or parted by art.

    All that is drawn repeats, with a blank at each cut.
    """
    cuts = []
    for axis in (0, 1):
        amounts = edges.sum(axis=axis)
        used = np.flatnonzero(amounts > _STRAY_EDGES)
        if len(used) < 2 or not len(lines):
            return []
        profile = np.sqrt(amounts[used[0] : used[-1] + 1])
        shortest = round(_SHORTEST_PERIOD * _SMALLEST_CARD * max(edges.shape))
        lags = np.arange(shortest, round(_LONGEST_PERIOD * len(profile)))
        misfits = np.array([abs(profile[lag:] - profile[:-lag]).mean() for lag in lags]) / profile.mean()
        if not len(lags) or misfits.min() > _WORST_FIT:
            return []
        start, end = runs(misfits <= _AS_GOOD * misfits.min() + _MISFIT_SLACK)[0]
        pitch = lags[start + misfits[start:end].argmin()]
        blank = pitch - 1 - ((used - used[0] + _BEFORE_A_PERIOD) % pitch).max()
        if blank < _LEAST_BLANK * pitch:
            return []
        margin = _BEFORE_A_PERIOD + min(blank / 2, _WIDEST_MARGIN * pitch)
        cuts.append(np.clip(used[0] - margin + pitch * np.arange(len(profile) // pitch + 2), 0, len(amounts)))
    return _cards_between(cuts[0], cuts[1], lines, edges, tones)


def _cards_between(xs: Array, ys: Array, lines: Array, edges: Array, tones: Array) -> list[Box]:
    width, height = xs[1] - xs[0], ys[1] - ys[0]
    is_card_shaped = _CARD_SHAPES[0] < width / height < _CARD_SHAPES[1]
    is_large = min(width, height) > _SMALLEST_CARD * max(edges.shape)
    cells = _filled_cells(xs, ys, edges) if is_card_shaped and is_large else []
    return cells if cells and _are_alike(cells, tones, lines) else []
