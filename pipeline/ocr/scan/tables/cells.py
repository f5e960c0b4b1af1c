"""The lines of each ruled cell: those that were detected, cut at its rules, and whatever else is in it."""

from collections.abc import Iterator

import cv2
import numpy as np

from pipeline.model.geometry import Array, centre, corners, grey, holds, morph, quad_size, runs
from pipeline.model.reading import Box
from pipeline.ocr.scan.lines.quads import clipped
from pipeline.ocr.scan.lines.spans import Span
from pipeline.ocr.scan.tables.rules import RuledCell

# In pixels: what may be left of a rule inside its cell, and the blank that is put around a cell.
_RULE, _SURROUND = 3, 40
_FAINTEST_INK = 60
_USUAL_LINE = 44


def lines_in_cells(image: Array, quads: list[Array], cells: list[RuledCell], typed: list[Box]) -> Iterator[Span]:
    """`typed` are the boxes of what a text layer gave."""
    height = float(np.median([quad_size(quad)[1] for quad in quads] or [_USUAL_LINE]))
    # Each cell is read with only its own ground around it.
    for cell in cells:
        left, top, right, bottom = inside = np.add(cell.box, [_RULE, _RULE, -_RULE, -_RULE]).tolist()
        patch = image[top:bottom, left:right]
        ground = np.median(patch[::3, ::3].reshape(-1, 3), axis=0)
        is_ink = morph(
            (grey(cv2.absdiff(patch, np.array([*ground, 0]))) > _FAINTEST_INK).view(np.uint8), cv2.MORPH_OPEN, 1, 1
        )
        is_ink[:2] = is_ink[-2:] = is_ink[:, :2] = is_ink[:, -2:] = 0
        cell.has_ink = int(is_ink.sum()) > height / 2
        if not cell.has_ink or any(holds(cell.box, centre(box)) for box in typed):
            continue
        lines = [part - [left, top] for quad in quads if (part := clipped(quad, inside)) is not None]
        for line in lines:
            is_ink[max(0, round(line[:, 1].min())) : round(line[:, 1].max())] = 0
        lines += [corners(box) for box in _rows_of_ink(is_ink, height, is_alone=not lines)]
        alone = cv2.copyMakeBorder(
            patch, _SURROUND, _SURROUND, _SURROUND, _SURROUND, cv2.BORDER_CONSTANT, value=ground.tolist()
        )
        for line in lines:
            span = Span.of(alone, line + _SURROUND)
            span.strip.move(left - _SURROUND, top - _SURROUND)
            yield span


def _rows_of_ink(is_ink: Array, height: float, is_alone: bool) -> list[tuple[float, float, float, float]]:
    """Beside detected lines, what is as low as a dash is only the tails of their letters."""
    boxes = []
    for top, bottom in runs(morph(is_ink, cv2.MORPH_CLOSE, 1, round(height / 6)).any(axis=1)):
        x, _, width, _ = cv2.boundingRect(is_ink[top:bottom])
        if is_ink[top:bottom].sum() > height / 2 and (is_alone or bottom - top > height / 3):
            half = max(height / 2, 0.7 * (bottom - top))
            boxes.append((x - height / 3, (top + bottom) / 2 - half, x + width + height / 3, (top + bottom) / 2 + half))
    return boxes
