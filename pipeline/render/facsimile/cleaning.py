"""Takes off a card's picture what is not the card: the table in its corners, and a lamp's uneven light."""

from collections.abc import Iterable

import cv2
import numpy as np

from pipeline.model.geometry import Array, components, grey, morph, shrunk
from pipeline.render.facsimile.strokes import grown

# Millimetres: the corners that cards have, the rim that a crop never gets exactly, and the widest sliver of a lid.
_RADII, _USUAL_RADIUS = np.arange(1.5, 6.1, 0.25), 3.25
_RIM, _SLIVER, _CORNER = 0.25, 1.6, 7
# In millimetres: how far from a corner the lid may still show.
_BORDER_CORNER = 4.5
# The gap to the next card on the glass lies within this many millimetres. A dark border takes this share of its ring.
_WIDEST_GAP, _MOSTLY_BORDER = 2.6, 0.6
# The thickest line to cut along, in millimetres, and the least share of a side that it darkens.
_CUT_LINE, _LEAST_DASHES = 1.0, 0.3
# The least depth of a black border, in millimetres, and the share of each side that it takes.
_BORDER, _NEARLY_ALL = 0.7, 0.85
_FLIPS = [np.s_[::down, ::across] for down in (1, -1) for across in (1, -1)]
# In levels of 255: the step across a rounded corner, and colours that are one.
_CORNER_STEP, _SAME_COLOUR = 28, 36
# A corner's arc is sampled at these degrees (start, stop, step), and this many millimetres to each side of it.
_ARC_DEGREES, _BESIDE_THE_ARC = (20, 71, 5), 0.2
# The quantile of the steps along an arc that stands for them all. It is low, so most of the arc must show a step.
_ARC_QUANTILE = 0.3
# In rims: how far inside its arc a rounded corner is painted over.
_CORNER_RIMS = 1.5
# Of a side: if this much still has the lid's colour at a sliver's full depth, that colour is the card's own.
_LID_COLOURED = 0.2
_LIGHT_CELLS = 96
# Steps of log brightness from cell to cell: steeper ones are the card's own. And the most that a shadow is lifted.
_GENTLE, _MOST_GAIN = 0.012, 1.7
_TOO_DARK, _PALE, _PAPER, _WHITE = 45, 190, 225, 245
# The blur of the light's map, in cells; and the levels of 255 that are added to it, so that black has a logarithm.
_LIGHT_BLUR, _BLACK_OFFSET = 0.8, 8
# The share of the cells that must be flat for the light to be fitted.
_LEAST_FLAT = 0.1
# The fit is reweighted this many times. Residuals under `_GENTLE` over this divisor all weigh the same.
_FIT_ROUNDS, _RESIDUAL_DIVISOR = 8, 12
# Quantiles: of the light, the level that the whole card is brought to; and of brightness, what counts as its white.
_WELL_LIT, _HIGHLIGHTS = 0.8, 0.97


def without_surroundings(picture: Array, pixels_per_mm: float, is_photo: bool) -> Array:
    """Paints what lies outside the card in the colour of its nearest edge."""
    height, width = picture.shape[:2]
    rim, reach = max(1, round(_RIM * pixels_per_mm)), round(_CORNER * pixels_per_mm)
    if 2 * reach >= min(height, width) or _is_black_bordered(picture, pixels_per_mm):
        return picture
    if (cleaned := _within_a_dark_border(picture, pixels_per_mm)) is not None:
        return cleaned
    picture = picture.copy()
    for side in (np.rot90(picture, turns) for turns in range(4)):
        if depth := _cut_line(side, pixels_per_mm):
            side[: depth + rim] = side[depth + rim]
    is_outside = np.ones((height, width), bool)
    is_outside[rim:-rim, rim:-rim] = False
    radii = _radii(picture, pixels_per_mm)
    if is_photo or sum(map(bool, radii)) > 1:
        usual = float(np.median([radius for radius in radii if radius] or [_USUAL_RADIUS]))
        for flip, radius in zip(_FLIPS, radii, strict=True):
            pixels = max(radius, usual) * pixels_per_mm
            y, x = np.minimum(np.mgrid[:reach, :reach] - pixels, 0)
            is_outside[flip][:reach, :reach] |= np.hypot(x, y) > pixels - _CORNER_RIMS * rim
        lid = np.median(
            [picture[flip][rim, rim] for flip, radius in zip(_FLIPS, radii, strict=True) if radius] or 0, axis=0
        )
        if any(radii):
            is_outside |= _slivers(picture, lid, pixels_per_mm, range(4))
            is_outside |= _outside_the_border(picture, lid, is_outside, pixels_per_mm)
    else:
        # With square corners, a pale strip along one side only is the paper around the card.
        rims = [np.median(np.rot90(picture, turns)[rim - 1], axis=0) for turns in range(4)]
        for turns, colour in enumerate(rims):
            if colour.min() > _PALE and abs(colour - rims[turns - 2]).max() > _SAME_COLOUR / 3:
                is_outside |= _slivers(picture, colour, pixels_per_mm, [turns], _SAME_COLOUR / 3)
    return _extended(picture, is_outside, reach)


def _is_black_bordered(picture: Array, pixels_per_mm: float) -> bool:
    """Whether a card is black to its very corners, and deeper than a line to cut along.

    Small print often stands in such a border.
    """
    sides = [np.rot90(picture, turns) for turns in range(4)]
    outer, inner = (
        [np.mean(side[depth].max(axis=1) < _TOO_DARK) for side in sides]
        for depth in (0, round(_BORDER * pixels_per_mm))
    )
    return bool(
        min(outer) > _NEARLY_ALL and np.mean(inner) > 0.5 and all(side[0, 0].max() < _TOO_DARK for side in sides)
    )


def _within_a_dark_border(picture: Array, pixels_per_mm: float) -> Array | None:
    """A card with a dark border, less the grey lid that shows at its corners, however it was cut. None for others."""
    depth, rim, corner = (round(each * pixels_per_mm) for each in (_SLIVER, _WIDEST_GAP, _CORNER))
    ring = np.vstack([np.rot90(picture, turns)[depth] for turns in range(4)])
    border = np.median(ring, axis=0)
    if border.max() > _TOO_DARK or (abs(ring - border).max(axis=1) < _SAME_COLOUR).mean() < _MOSTLY_BORDER:
        return None
    is_grey = np.ptp(picture, axis=2) < _SAME_COLOUR
    labels = components(((grey(picture) > border.mean() + _SAME_COLOUR / 2) & is_grey).view(np.uint8))[0]
    is_inside = np.zeros(labels.shape, bool)
    is_inside[corner:-corner, rim:-rim] = is_inside[rim:-rim, corner:-corner] = True
    at_the_edge = np.concatenate([np.rot90(labels, turns)[0] for turns in range(4)])
    is_lid = np.isin(labels, np.setdiff1d(at_the_edge, [0, *np.unique(labels[is_inside])]))
    if sum(is_lid[flip][:corner, :corner].any() for flip in _FLIPS) < 3:
        return None
    return np.where(grown(is_lid, _RIM * pixels_per_mm)[..., None], border.astype(np.uint8), picture)


def corner_radius(picture: Array, pixels_per_mm: float) -> float:
    """The corners' radius in pixels; 0 unless all four are round."""
    radii = _radii(picture, pixels_per_mm)
    return max(radii) * pixels_per_mm if all(radii) else 0


def _radii(picture: Array, pixels_per_mm: float) -> list[float]:
    is_large_enough = min(picture.shape[:2]) > 2 * _CORNER * pixels_per_mm
    return [_radius(picture[flip], pixels_per_mm) if is_large_enough else 0 for flip in _FLIPS]


def _radius(corner: Array, pixels_per_mm: float) -> float:
    """The radius of the arc along which a corner's colour changes most; 0 if it is square."""
    angles = np.radians(np.arange(*_ARC_DEGREES))
    steps = []
    for radius in _RADII * pixels_per_mm:
        outer, inner = (
            corner[
                np.round(radius - (radius + offset) * np.sin(angles)).astype(int).clip(0),
                np.round(radius - (radius + offset) * np.cos(angles)).astype(int).clip(0),
            ].astype(int)
            for offset in (_BESIDE_THE_ARC * pixels_per_mm, -_BESIDE_THE_ARC * pixels_per_mm)
        )
        is_like_the_tip = abs(outer - corner[1, 1]).max(axis=1) < 2 * _SAME_COLOUR
        steps.append(np.quantile(np.where(is_like_the_tip, abs(outer - inner).max(axis=1), 0), _ARC_QUANTILE))
    return float(_RADII[np.argmax(steps)]) if max(steps) > _CORNER_STEP else 0


def _slivers(
    picture: Array, lid: Array, pixels_per_mm: float, sides: Iterable[int], within: float = _SAME_COLOUR
) -> Array:
    """The slivers of the scanner's lid along these sides, where the card is of another colour."""
    depth, found = round(_SLIVER * pixels_per_mm), np.zeros(picture.shape[:2], bool)
    for turns in sides:
        is_lid = abs(np.rot90(picture, turns)[: depth + 1] - lid).max(axis=2) < within
        if is_lid[-1].mean() < _LID_COLOURED:
            labels = components(is_lid.astype(np.uint8))[0]
            is_sliver = np.isin(labels, labels[: depth // 3][is_lid[: depth // 3]])
            # With all that lies beyond it, such as the next card's edge.
            is_sliver = np.logical_or.accumulate(is_sliver[::-1])[::-1]
            np.rot90(found, turns)[: depth + 1] |= grown(is_sliver, _RIM * pixels_per_mm)
    return found


def _outside_the_border(picture: Array, lid: Array, known: Array, pixels_per_mm: float) -> Array:
    """What is left of the lid along each side that has a border of one colour: a blurred edge, or a corner askew."""
    depth, corner = round(_SLIVER * pixels_per_mm), round(_BORDER_CORNER * pixels_per_mm)
    found = np.zeros(known.shape, bool)
    for turns in range(4):
        side = np.rot90(picture, turns)[:corner].astype(int)
        border = np.median(side[depth], axis=0)
        is_border, contrast = abs(side[depth] - border).max(axis=1) < _SAME_COLOUR, abs(border - lid).max()
        if is_border.mean() < 0.5 or contrast < 2 * _SAME_COLOUR:
            continue
        is_pale = np.ascontiguousarray(abs(side - lid).max(axis=2) < contrast - _SAME_COLOUR, np.uint8)
        # Small print is pale too, but makes no long streak.
        streaks = morph(is_pale[:depth], cv2.MORPH_OPEN, 2 * depth, 1).astype(bool) & is_border
        own = np.rot90(found, turns)
        own[:depth] |= np.logical_or.accumulate(streaks[::-1])[::-1]
        for end in (np.s_[:, :corner], np.s_[:, -corner:]):
            labels = components(np.ascontiguousarray(is_pale[end]))[0]
            outer, inner = labels[np.rot90(known, turns)[:corner][end]], labels[-1, corner // 2]
            own[:corner][end] |= np.isin(labels, np.setdiff1d(outer, [0, inner]))
    return grown(found, _RIM * pixels_per_mm) if found.any() else found


def _cut_line(picture: Array, pixels_per_mm: float) -> int:
    """The rows at the top that a line between two cards, or paper, takes up. More is the card's own border."""
    thickest, lag = round(_CUT_LINE * pixels_per_mm), max(1, round(2 * _RIM * pixels_per_mm))
    rows = grey(np.ascontiguousarray(picture[: 2 * thickest])).astype(int)
    steps = rows[lag:] - rows[:-lag]
    # In art, steps to lighter and to darker cancel out. Along a line's edge they all go one way.
    signs = np.where(abs(steps) > _SAME_COLOUR / 2, np.sign(steps), 0)
    is_line = np.mean(signs, axis=1) > _LEAST_DASHES
    if np.median(rows[0]) > _PAPER:
        is_line |= np.mean(steps < -_SAME_COLOUR / 2, axis=1) > 1 - _LEAST_DASHES
    return int(np.flatnonzero(is_line)[-1]) + 1 if is_line.any() and not is_line[thickest:].any() else 0


def _extended(picture: Array, is_outside: Array, reach: int) -> Array:
    result = picture.copy()
    for side in (np.s_[:reach], np.s_[-reach:], np.s_[:, :reach], np.s_[:, -reach:]):
        outside = is_outside[side]
        marks = np.ascontiguousarray(outside, np.uint8)
        nearest = cv2.distanceTransformWithLabels(marks, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)[1]
        result[side][outside] = picture[side][~outside][nearest[outside].astype(int) - 1]
    return result


def evenly_lit(picture: Array) -> Array:
    """Evens out a photo's light, which is what brightens all the card's flat areas alike from one side to the other."""
    small = shrunk(picture, _LIGHT_CELLS)[0]
    brightness = cv2.GaussianBlur(grey(small).astype(np.float32), (0, 0), _LIGHT_BLUR)
    y, x = np.mgrid[: len(small), : small.shape[1]] / _LIGHT_CELLS - 0.5
    terms, steps = np.dstack([x, y, x * x, x * y, y * y]), np.gradient(np.log(brightness + _BLACK_OFFSET))
    is_flat = (np.hypot(*steps) < 3 * _GENTLE) & (brightness > _TOO_DARK)
    if is_flat.mean() < _LEAST_FLAT:
        return picture
    slopes = np.vstack([each[is_flat] for each in np.gradient(terms, axis=(0, 1))])
    seen, fit = np.concatenate([each[is_flat] for each in steps]), np.zeros(5)
    for _ in range(_FIT_ROUNDS):
        trust = 1 / np.sqrt(np.maximum(abs(seen - slopes @ fit), _GENTLE / _RESIDUAL_DIVISOR))
        fit = np.linalg.lstsq(slopes * trust[:, None], seen * trust, rcond=None)[0]
    light = terms @ fit
    gain = np.exp(np.quantile(light, _WELL_LIT) - light).clip(1 / _MOST_GAIN, _MOST_GAIN).astype(np.float32)
    # White stays short of burning out.
    gain /= max(1, np.quantile(brightness * gain, _HIGHLIGHTS) / max(_WHITE, np.quantile(brightness, _HIGHLIGHTS)))
    return np.asarray((picture * cv2.resize(gain, picture.shape[1::-1])[..., None]).clip(0, 255), np.uint8)
