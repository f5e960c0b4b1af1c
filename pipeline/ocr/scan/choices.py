"""Ties the pages of a source to what its corrections say of them, and records where their cards were found."""

from pathlib import Path

import cv2
import numpy as np

from pipeline.errors import Message, Notice, RetirageError
from pipeline.model.corrections import PageChoice
from pipeline.model.geometry import corners, mapped
from pipeline.model.reading import Outline, ScannedPage
from pipeline.ocr.scan.load.files import count_pages
from pipeline.ocr.scan.records import PageScan
from pipeline.storage.cache import digest_of
from pipeline.storage.workspace import readable

# In percent of a page: the least area of a card, and how far it may run off the edge.
_SMALLEST_CARD, _OVERHANG = 0.05, 50
# In characters of a file's digest.
_FINGERPRINT_LENGTH = 16


def pages_in(files: list[Path]) -> list[ScannedPage]:
    pages = []
    for path, count in count_pages(files).items():
        fingerprint = digest_of(path)[:_FINGERPRINT_LENGTH]
        pages += [ScannedPage(readable(path.name), fingerprint, number + 1) for number in range(count)]
    return pages


def chosen_outlines(
    pages: list[ScannedPage], choices: list[PageChoice], notices: list[Notice]
) -> dict[int, list[Outline]]:
    """The outlines that the user drew, by the index of their page. A page that is left out has an empty list."""
    left = {(choice.fingerprint, choice.number): choice for choice in choices}
    outlines = {}
    for index, page in enumerate(pages):
        # Of two copies of one file, an entry is for the first.
        choice = left.pop((page.fingerprint, page.number), None)
        if choice and (choice.skip or choice.outlines is not None):
            outlines[index] = [] if choice.skip else [_clockwise(each, page) for each in choice.outlines or []]
            page.is_skipped = not outlines[index]
    if left:
        notices.append(Message.of("page-choice-unused", count=len(left)))
    return outlines


def _clockwise(outline: Outline, page: ScannedPage) -> Outline:
    points = np.array(outline, np.float32)
    area = cv2.contourArea(points, oriented=True) / 100
    if not (abs(points - 50) <= 50 + _OVERHANG).all() or not cv2.isContourConvex(points) or abs(area) < _SMALLEST_CARD:
        raise RetirageError.of("bad-outline", page.file, number=page.number)
    return outline if area > 0 else [outline[0], *outline[:0:-1]]


def record_outlines(page: ScannedPage, scan: PageScan) -> None:
    page.is_sheet = scan.whole is not None
    for crop in [scan.whole] if scan.whole else scan.cards:
        quad = mapped(corners((0, 0, *crop.size)), np.linalg.inv(np.reshape(crop.cut.matrix, (3, 3))))
        page.outlines.append([(round(x, 2), round(y, 2)) for x, y in (100 * quad / scan.loaded).tolist()])
