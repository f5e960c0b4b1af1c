"""The picture of a line, or of some of its words, as Tesseract reads it best."""

from dataclasses import dataclass

import cv2
import numpy as np

from pipeline.model.reading import Box, Word
from pipeline.ocr.scan.geometry import Array, runs
from pipeline.ocr.scan.lines.lettering import Lettering

INK_BELOW = 170
# Tesseract scales a raw line to a fixed height, and its time goes with the width that is left. A long line reads
# as well with this much height around it, and narrowed towards this pitch, both in heights of a capital.
_ROOMY_HEIGHT, _PITCH = 1.95, 0.55
_NARROWEST = 0.88


@dataclass(frozen=True)
class LinePicture:
    pixels: Array
    # Across and down.
    scales: tuple[float, float]
    origin: tuple[int, int]

    def placed(self, box: Box) -> Box:
        """From this picture to the one that the line was found on."""
        left, top, right, bottom = (round(x / self.scales[i % 2]) + self.origin[i % 2] for i, x in enumerate(box))
        return left, top, right, bottom


def line_picture(
    lettering: Lettering, size: int, columns: slice = slice(0, None), is_brisk: bool = False
) -> LinePicture:
    """Cropped close, since Tesseract reads stops and dashes into a wide blank margin."""
    picture, left, top = lettering.lifted
    is_ink = (picture < INK_BELOW).view(np.uint8)
    _, y, _, height = cv2.boundingRect(is_ink)
    x, _, width, _ = cv2.boundingRect(is_ink[:, columns])
    x += columns.start
    margin = max(1, round(lettering.size / 5))
    above = max(margin, round((_ROOMY_HEIGHT * lettering.size - height) / 2)) if is_brisk else margin
    picture = np.pad(picture[y : y + height, x : x + width], ((above, above), (margin, margin)), constant_values=255)
    # Blur leaves hairlines pale, and without them a D is 1) and a 4 is +.
    picture = cv2.addWeighted(picture, 2, cv2.GaussianBlur(picture, (0, 0), 1.2), -1, 0)
    down = across = max(size / lettering.size, 1 / margin)
    if is_brisk:
        across *= min(1, max(_NARROWEST, _PITCH * lettering.size * len(lettering.marks) / max(1, width)))
    picture = cv2.resize(
        picture, None, fx=across, fy=down, interpolation=cv2.INTER_AREA if down < 1 else cv2.INTER_CUBIC
    )
    return LinePicture(picture, (across, down), (left + x - margin, top + y - above))


def columns_of(lettering: Lettering, words: list[Word], span: slice) -> slice:
    """Where some words of a line lie in its lifted picture."""
    picture, left, _ = lettering.lifted
    blanks = runs(picture.min(axis=0) >= INK_BELOW) or [(0, 0)]

    def space_before(index: int) -> int:
        # Tesseract's boxes may be out by a letter, so a wide blank nearby is worth more than they are.
        x = ((words[index - 1].box or lettering.box)[2] + (words[index].box or lettering.box)[0]) / 2 - left
        widest = 0.5 * lettering.size
        start, end = max(blanks, key=lambda b: min(b[1] - b[0], widest) - 0.3 * max(0, b[0] - x, x - b[1]))
        return (start + end) // 2

    start = space_before(span.start) if span.start else 0
    return slice(start, max(start + 1, space_before(span.stop)) if span.stop < len(words) else None)


def repeated(picture: Array, times: int) -> Array:
    """Side by side, as words. Tesseract learnt from lines, and makes little of one sign by itself."""
    return np.tile(np.pad(picture, ((0, 0), (0, len(picture) // 4)), constant_values=255), times)
