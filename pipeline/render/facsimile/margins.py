"""Finds room along a card's edges for its revision date and its owner's mark."""

import math
from collections.abc import Sequence
from typing import Literal

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pipeline.config.sizes import Size
from pipeline.model.geometry import Array, grey, mapped
from pipeline.render.facsimile.type.typeface import PLAIN, faces

Edge = Literal["left", "right", "top", "bottom"]
# Millimetres: from the trim to a mark, its height, and from a corner to it.
INSET, HEIGHT, _FROM_THE_CORNER = 1.0, 2.0, 4.0
_DATE_EM, _DRAWN_PER_MM, _LOOKED_AT_PER_MM = 1.45, 32, 6
# Against the mean step between neighbouring pixels, in levels of 255: covering a word, and standing on a side.
_ON_A_WORD, _SIDEWAYS, _CALM = 200, 3, 6
# In levels of 255, between the ink and its ground; and how many places are tried along each edge.
_LEGIBLE, _PLACES = 80, 41
# In levels of 255: the date's two inks, and the ground above which it takes the dark one.
_DARK_INK, _LIGHT_INK, _LIGHT_GROUND = 20, 245, 128
# The share of the ground that may be too like the ink before the date gets an outline.
_MOST_ILLEGIBLE = 0.05
# The outline's pen, in pixels as it is drawn, and its opacity.
_OUTLINE_PEN, _OUTLINE_OPACITY = (9, 9), 0.7


def clearest_edge(outlines: Sequence[Array], trim: Size) -> Edge:
    """The edge of the card that text stays furthest from.

    `outlines` are those of all the deck's lines, in millimetres of the trim.
    """
    points = np.vstack([*outlines, [np.divide(trim, 2)]])
    (left, top), (right, bottom) = points.min(axis=0), np.subtract(trim, points.max(axis=0))
    clear: dict[Edge, float] = {"right": right, "left": left, "top": top, "bottom": bottom}
    return max(clear, key=lambda edge: min(clear[edge], INSET + HEIGHT))


def date_mark(
    text: str, picture: Array, to_trim: Array, outlines: Sequence[Array], trim: Size, taken: Edge | None
) -> tuple[Array, Array]:
    """The revision date in RGBA, and the map from its pixels to the trim's millimetres.

    `outlines` are in pixels of the picture.
    """
    font = ImageFont.truetype(faces()[PLAIN][0].path, _DATE_EM * _DRAWN_PER_MM, layout_engine=ImageFont.Layout.BASIC)
    drawn = Image.new("L", (round(font.getlength(text)) + _DRAWN_PER_MM // 2, round(HEIGHT * _DRAWN_PER_MM)))
    ImageDraw.Draw(drawn).text((drawn.width / 2, drawn.height / 2), text, 255, font, "mm")
    to_small = np.diag([_LOOKED_AT_PER_MM, _LOOKED_AT_PER_MM, 1]) @ to_trim
    size = tuple(round(side * _LOOKED_AT_PER_MM) for side in trim)
    small = cv2.warpAffine(cv2.blur(grey(picture), (3, 3)), to_small[:2], size, borderMode=cv2.BORDER_REPLICATE)
    busy = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8)).astype(np.float32)
    for outline in outlines:
        cv2.fillConvexPoly(busy, mapped(outline, to_small).astype(np.int32), (_ON_A_WORD,))
    length = drawn.width / _DRAWN_PER_MM

    def under(values: Array, place: Array) -> Array:
        (left, top), (right, bottom) = np.sort(
            place[:2] @ [[0, length], [0, HEIGHT], [1, 1]] * _LOOKED_AT_PER_MM
        ).T.astype(int)
        return values[top:bottom, max(0, left) : right]

    def cost(edge: Edge, place: Array) -> int:
        # The root of the mean square, since a little small print matters more than much grain.
        return round(math.sqrt(np.square(under(busy, place)).mean())) + (0 if edge == "bottom" else _SIDEWAYS)

    places = [(edge, place) for edge, place in _places(trim, length) if edge != taken]
    _, place = min(places, key=lambda each: cost(*each))
    ink = _DARK_INK if np.median(under(small, place)) > _LIGHT_GROUND else _LIGHT_INK
    letters = np.asarray(drawn, np.float32) / 255
    # On a busy ground, an outline keeps it legible.
    edged: Array = np.zeros_like(letters)
    is_busy = under(busy, place).mean() > _CALM
    if is_busy or np.quantile(abs(under(small, place) - float(ink)), _MOST_ILLEGIBLE) < _LEGIBLE:
        edged = cv2.dilate(letters, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, _OUTLINE_PEN)) * _OUTLINE_OPACITY
    alpha = np.maximum(letters, edged)
    shade = np.where(edged > 0, letters * ink + (1 - letters) * (_DARK_INK + _LIGHT_INK - ink), ink)
    return np.dstack([shade] * 3 + [alpha * 255]).astype(np.uint8), place @ np.diag([1 / _DRAWN_PER_MM] * 2 + [1])


def _places(trim: Size, length: float) -> list[tuple[Edge, Array]]:
    """Maps from a mark's millimetres to the trim's, from the bottom right corner on."""
    found: list[tuple[Edge, Array]] = []
    across, down = (np.linspace(side - _FROM_THE_CORNER - length, _FROM_THE_CORNER, _PLACES) for side in trim)
    far = np.subtract(trim, INSET + HEIGHT)
    found += [("bottom", np.array([[1, 0, x], [0, 1, far[1]], [0, 0, 1]])) for x in across]
    found += [("right", np.array([[0, 1, far[0]], [-1, 0, y + length], [0, 0, 1]])) for y in down]
    found += [("left", np.array([[0, 1, INSET], [-1, 0, y + length], [0, 0, 1]])) for y in down]
    return found + [("top", np.array([[1, 0, x], [0, 1, INSET], [0, 0, 1]])) for x in across]
