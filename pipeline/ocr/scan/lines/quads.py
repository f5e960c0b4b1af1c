"""The four corners of detected lines: carried to another view, cut to a box, and turned to read."""

import numpy as np

from pipeline.model.boxes import holds
from pipeline.model.geometry import Array, View, mapped, quad_size
from pipeline.model.reading import Box
from pipeline.ocr.scan.cards.shapes import clockwise
from pipeline.ocr.scan.lines.engines import SignReader

# A line that is this much taller than wide is set sideways. A lone 1 is not so tall.
_SIDEWAYS = 2.2
# A clipped line is only a margin if it is under both of these shares: of its height, and of its whole length.
_MARGIN_OF_HEIGHT, _MARGIN_OF_LENGTH = 0.7, 0.6


def moved(quads: list[Array], view: View, slack: float = 0) -> list[Array]:
    """Carries lines from the loaded page into a view.

    One whose middle is outside, by over `slack` of the width, is dropped.
    """
    spare = round(slack * view.size[0])
    box = (-spare, 0, view.size[0] + spare, view.size[1])
    matrix = view.matrix
    placed = (mapped(quad, matrix).astype(np.float32) for quad in quads)
    return [clockwise(quad) for quad in placed if holds(box, tuple(quad.mean(axis=0)))]


def clipped(quad: Array, box: Box) -> Array | None:
    """The part of a line between a box's sides, unless that is only its margin."""
    (left, right), height = (quad[[0, 3], 0].mean(), quad[[1, 2], 0].mean()), quad_size(quad)[1]
    start, end = max(left, box[0]), min(right, box[2])
    is_a_margin = end - start < min(_MARGIN_OF_HEIGHT * height, _MARGIN_OF_LENGTH * (right - left))
    if is_a_margin or not box[1] <= quad[:, 1].mean() < box[3]:
        return None
    shares = (np.array([start, end, end, start])[:, None] - left) / (right - left)
    return np.asarray(quad[[0, 0, 3, 3]] * (1 - shares) + quad[[1, 1, 2, 2]] * shares, np.float32)


def upright_options(image: Array, quads: list[Array], reader: SignReader) -> list[Array]:
    """Turns each sideways line the way in which it reads best."""

    def legibility(quad: Array) -> float:
        return reader.read(View.of(image).flattened(quad).image).confidence

    return [
        max((np.roll(quad, step, axis=0) for step in (1, -1)), key=legibility)
        if quad_size(quad)[1] > _SIDEWAYS * quad_size(quad)[0]
        else quad
        for quad in quads
    ]
