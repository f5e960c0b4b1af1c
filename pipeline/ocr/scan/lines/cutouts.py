"""Cuts an icon out on a clear ground, and finds the value that it bears."""

import io
import re
from itertools import product

import cv2
import numpy as np
from PIL import Image

from pipeline.model.geometry import Array, components, filled, grey, morph
from pipeline.ocr.scan.lines.blots import OTHER_COLOUR
from pipeline.ocr.scan.lines.engines import Transcript
from pipeline.ocr.scan.lines.strip import Mark, Strip

# An icon that bears a value fills this share of its box, and of its convex hull.
_BODY, _CONVEX = 0.4, 0.8
# Shares of the icon: a value's height, and how far it may be off the middle, down and across.
_SHORTEST_VALUE, _TALLEST_VALUE, _OFF_DOWN, _OFF_ACROSS = 0.33, 0.88, 0.18, 0.25
# The confidence of a value's two readings together, and of one that needs no other.
_WELL_READ, _PLAINLY_READ = 0.88, 0.96
# The share of a shape that it has in common with itself upside down.
_SYMMETRIC = 0.72
# A digit's width: the least and the most in its heights, and the most in its icon's widths.
_NARROWEST_DIGIT, _WIDEST_DIGIT, _WIDEST_IN_ITS_ICON = 0.33, 0.9, 0.55
# A shape with more of itself on the icon's rim is a part of its outline.
_ON_THE_RIM = 0.08
# Thin strokes never reach the ink's full strength, so a cut-out's are made this much more opaque.
_OPAQUER = 1.15
# The quantiles of an icon's tones that are taken for its darkest and its lightest.
_DARKEST, _LIGHTEST = 0.04, 0.96
# Shares of the way to either, from which a pixel is a value's. At the first, blur breaks a digit at its hairlines.
_LEVELS = (0.5, 0.3)
# In pixels of a strip: the radius from which a value is painted over, and the sigma that softens a cut-out's edge.
_PAINT_RADIUS, _EDGE_BLUR = 3, 0.6
# An icon is in the text's own ink if this share of its pixels are blends, up to so many times the ink's strength.
_NEARLY_ALL, _DEEPEST_OWN_INK = 0.95, 1.3
# In pixels of a strip: the kernel that covers a value to be painted out.
_VALUE_KERNEL = 5


def inner_figure(strip: Strip, icon: Mark) -> Array | None:
    """The strokes in the middle of an icon that may be its value, as a mask of the icon's size."""
    body = cv2.erode(filled(icon.mask.view(np.uint8)), np.ones((3, 3), np.uint8), borderValue=(0,)) > 0
    tones = grey(strip.pixels[icon.area])
    if body.mean() < _BODY or filled(icon.mask.view(np.uint8)).sum() < _CONVEX * cv2.contourArea(
        cv2.convexHull(cv2.findNonZero(icon.mask.view(np.uint8)))
    ):
        return None
    rim = body & (cv2.erode(body.view(np.uint8), np.ones((3, 3), np.uint8), borderValue=(0,)) == 0)
    low, usual, high = np.quantile(tones[body], [_DARKEST, 0.5, _LIGHTEST])
    inks = ((tones - usual) / (extreme - usual) * body for extreme in (low, high) if extreme != usual)
    strongest_first = sorted(inks, key=lambda ink: -abs(tones[ink > _LEVELS[0]] - usual).sum())
    for ink, level in product(strongest_first, _LEVELS):
        labels, stats = components((ink > level).view(np.uint8))
        is_digit = (stats[:, 3] > _SHORTEST_VALUE * icon.height) & (stats[:, 3] < _TALLEST_VALUE * icon.height)
        is_digit &= abs(stats[:, 1] + stats[:, 3] / 2 - icon.height / 2) < _OFF_DOWN * icon.height
        is_digit &= abs(stats[:, 0] + stats[:, 2] / 2 - icon.width / 2) < _OFF_ACROSS * icon.width
        is_digit &= np.bincount(labels[rim], minlength=len(stats)) < _ON_THE_RIM * stats[:, 4]
        is_digit[0] = False
        if is_digit.any():
            # Its foot may have come off, at a hairline.
            left, _, width, _ = cv2.boundingRect(is_digit.view(np.uint8).take(labels))
            is_in_line = abs(stats[:, 0] + stats[:, 2] / 2 - left - width / 2) < width / 3
            is_digit[1:] |= (is_in_line & (np.bincount(labels[rim], minlength=len(stats)) == 0))[1:]
            return np.asarray(is_digit[labels])
    return None


def is_a_value(best: Transcript, other: Transcript, figure: Array) -> bool:
    """Whether a figure is a number, by two readings of it: cut out, and in its own greys.

    A drawing, such as a bolt, may read as one in one way only, or poorly in both.
    """
    if not re.fullmatch(r"\d{1,2}|X", best.text):
        return False
    is_borne_out = other.text == best.text and (best.confidence + other.confidence) / 2 > _WELL_READ
    # A bare 1 often reads as nothing.
    is_plain = best.confidence > _PLAINLY_READ and (other.text or best.text == "1")
    return bool(is_borne_out or is_plain) and _is_built_as(best.text, figure)


def _is_built_as(text: str, figure: Array) -> bool:
    """Whether a figure has the build of that digit. The ground inside a ring may read as a 0 or a 3."""
    left, top, width, height = cv2.boundingRect(figure.view(np.uint8))
    ink = figure[top : top + height, left : left + width]
    if text in ("4", "7") and (ink & ink[::-1, ::-1]).sum() > _SYMMETRIC * ink.sum():
        # A bolt is the same upside down.
        return False
    is_too_wide = width > max(_WIDEST_DIGIT * height, _WIDEST_IN_ITS_ICON * figure.shape[1])
    return len(text) > 1 or not (is_too_wide or (text != "1" and width < _NARROWEST_DIGIT * height))


def cut_out(strip: Strip, icon: Mark, value: Array | None) -> bytes:
    pixels = np.ascontiguousarray(strip.pixels[icon.area])
    body = filled(icon.mask.view(np.uint8))
    if value is not None:
        painted = morph(value.view(np.uint8), cv2.MORPH_DILATE, _VALUE_KERNEL, _VALUE_KERNEL)
        pixels = cv2.inpaint(pixels, painted, _PAINT_RADIUS, cv2.INPAINT_TELEA)
    cover = cv2.GaussianBlur(np.pad(body, 2).astype(np.float32), (3, 3), _EDGE_BLUR)[2:-2, 2:-2]
    # The ground shows through an icon that is drawn in the text's own ink.
    ink, ground = strip.ink, strip.ground
    share = np.clip((pixels - ground) @ (ink - ground) / max(1, np.square(ink - ground).sum()), 0, _DEEPEST_OWN_INK)
    if np.quantile(abs(pixels - ground - share[..., None] * (ink - ground)).max(axis=2), _NEARLY_ALL) < OTHER_COLOUR:
        cover, pixels = np.minimum(1, _OPAQUER * share) * morph(body, cv2.MORPH_DILATE, 3, 3), np.zeros_like(pixels)
    saved = io.BytesIO()
    Image.fromarray(np.dstack([pixels, (255 * cover).astype(np.uint8)])).save(saved, "png")
    return saved.getvalue()
