"""What a digital PDF draws besides its text: frames, cut lines and pictures, as boxes on the loaded page."""

import ctypes
import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from msgspec import Struct

from pipeline.model.reading import Box, Point

# Past these, it is an illustration.
_MOST_OBJECTS, _MOST_SEGMENTS = 20_000, 400
# In points: the thickest line, and the shortest side of a frame.
_THIN, _SMALLEST_FRAME = 2, 60
_Rectangle = tuple[float, float, float, float]


class Drawn(Struct):
    frames: list[Box] = []
    lines: list[Box] = []
    pictures: list[Box] = []
    # The pictures that stand on the page more than once.
    repeated: list[Box] = []


def drawn_on(page: Any, to_pixels: Callable[[float, float], Point]) -> Drawn:
    def placed(rectangle: _Rectangle) -> Box:
        (left, right), (top, bottom) = map(
            sorted, zip(to_pixels(*rectangle[:2]), to_pixels(*rectangle[2:]), strict=True)
        )
        return left, top, right, bottom

    drawn, contents = Drawn(), []
    for each in islice(page.get_objects([raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE]), _MOST_OBJECTS):
        if each.type == raw.FPDF_PAGEOBJ_IMAGE:
            drawn.pictures.append(placed(matrix_on_page(each).on_rect(0, 0, 1, 1)))
            contents.append(hashlib.sha256(each.get_data()).digest())
            continue
        for part in _subpaths(each):
            left, bottom, right, top = matrix_on_page(each).on_rect(*part)
            short, long = sorted([right - left, top - bottom])
            if short > _SMALLEST_FRAME:
                drawn.frames.append(placed((left, bottom, right, top)))
            elif short < _THIN and long > 2 * _THIN:
                drawn.lines.append(placed((left, bottom, right, top)))
    counts = Counter(contents)
    drawn.repeated = [box for box, content in zip(drawn.pictures, contents, strict=True) if counts[content] > 1]
    return drawn


def matrix_on_page(each: Any) -> pdfium.PdfMatrix:
    """An object may lie in a form, and that in another."""
    matrix, holder = each.get_matrix(), each.container
    while holder:
        matrix, holder = matrix.multiply(holder.get_matrix()), holder.container
    return matrix


def _subpaths(path: Any) -> Iterator[_Rectangle]:
    """The bounds of each. All of a page's cut marks may be one path."""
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
