"""What a digital PDF draws besides its text: frames, cut lines, pictures and icons, as boxes on the loaded page."""

import ctypes
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw
from msgspec import Struct

from pipeline.model.boxes import union
from pipeline.model.reading import Box, Point

# A page with more objects, or a path with more segments, is an illustration.
_MOST_OBJECTS, _MOST_SEGMENTS = 20_000, 400
# In points: the thickest line, the shortest side of a frame, and the longest of an icon.
_THIN, _SMALLEST_FRAME, _LARGEST_MARK = 2, 60, 36
_PILED = 0.25
_Rectangle = tuple[float, float, float, float]


class Drawn(Struct):
    frames: list[Box] = []
    lines: list[Box] = []
    pictures: list[Box] = []
    # Small pictures, and small drawings whose strokes lie on one another.
    marks: list[Box] = []


def drawn_on(page: Any, to_pixels: Callable[[float, float], Point]) -> Drawn:
    def placed(rectangle: _Rectangle) -> Box:
        (left, right), (top, bottom) = map(
            sorted, zip(to_pixels(*rectangle[:2]), to_pixels(*rectangle[2:]), strict=True)
        )
        return left, top, right, bottom

    drawn, small = Drawn(), []
    for each in islice(page.get_objects([raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE]), _MOST_OBJECTS):
        is_a_picture, matrix = each.type == raw.FPDF_PAGEOBJ_IMAGE, matrix_on_page(each)
        for part in [(0, 0, 1, 1)] if is_a_picture else _subpaths(each):
            left, bottom, right, top = rectangle = matrix.on_rect(*part)
            short, long = sorted([right - left, top - bottom])
            if short > _SMALLEST_FRAME:
                (drawn.pictures if is_a_picture else drawn.frames).append(placed(rectangle))
            elif short < _THIN and long > 2 * _THIN:
                drawn.lines.append(placed(rectangle))
            if long < _LARGEST_MARK:
                small.append(placed(rectangle))
    drawn.marks = _piled(small) if len(small) < _MOST_OBJECTS else []
    return drawn


def _piled(boxes: list[Box]) -> list[Box]:
    """Merges overlapping boxes: each joins the first larger one that covers some of it."""
    piles = np.zeros((0, 4), int)
    for box in sorted(boxes, key=lambda box: (box[0] - box[2]) * (box[3] - box[1])):
        shared = (np.minimum(piles[:, 2:], box[2:]) - np.maximum(piles[:, :2], box[:2]) + 1).clip(0).prod(axis=1)
        if len(under := np.flatnonzero(shared > _PILED * (box[2] - box[0]) * (box[3] - box[1]))):
            piles[under[0]] = union([box, piles[under[0]].tolist()])
        else:
            piles = np.vstack([piles, box])
    return list(map(tuple, piles.tolist()))


def matrix_on_page(each: Any) -> pdfium.PdfMatrix:
    """The transform from an object to its page. An object may lie in a form, and that in another."""
    matrix, holder = each.get_matrix(), each.container
    while holder:
        matrix, holder = matrix.multiply(holder.get_matrix()), holder.container
    return matrix


def _subpaths(path: Any) -> Iterator[_Rectangle]:
    """The bounds of each part of a path. All of a page's cut marks may be one path."""
    parts: list[list[tuple[float, float]]] = []
    count, x, y = raw.FPDFPath_CountSegments(path), ctypes.c_float(), ctypes.c_float()
    for index in range(count if count <= _MOST_SEGMENTS else 0):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if not parts or raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
            parts.append([])
        parts[-1].append((x.value, y.value))
    for xs, ys in (zip(*part, strict=True) for part in parts):
        yield min(xs), min(ys), max(xs), max(ys)
