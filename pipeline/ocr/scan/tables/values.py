"""Reads the cells that hold only a value, such as -4, 01-05 or 2D6, which readers of lines do badly."""

import re

import cv2
import numpy as np

from pipeline.model.boxes import grown
from pipeline.model.geometry import Array, components, grey, inside, morph, runs
from pipeline.model.reading import ALONE, Box, Word
from pipeline.ocr.scan.lines import pictures, vote
from pipeline.ocr.scan.lines.phrase import AGREED
from pipeline.ocr.scan.lines.reader import Reader
from pipeline.ocr.scan.tables.ink import Ink, Piece

_VALUE = re.compile(r"[-+<>(]?\d*[dD]?\d+(?:[-+/:.,(]{1,2}\d+\)?){0,2}[-+%*)A-Za-z]?")
_SIGNS = "0123456789+-/():.,%*"
# In heights of a capital: the widest value, and the most that each of its signs takes.
_WIDEST, _WIDEST_SIGN = 7, 1.1
_LEGIBLE, _UPRIGHT = 0.65, 0.08
# Tesseract is given the digits this high, in pixels, and then wider.
_HEIGHT, _SCALES = 28, ((1, 1), (1.4, 1.1))
# Shares of a value's height, from its top: the two bands between which a stem's lean is measured.
_HEAD, _SHANK = (0.1, 0.2), (0.65, 0.75)
# Shares of a value's height: a minus lies between the first two and is thinner than the third.
_MINUS_TOP, _MINUS_FOOT, _THICKEST_MINUS = 0.25, 0.85, 0.3
# Its least length: when it stands apart, and when it touches a digit, whose own bar it might be.
_SHORT_MINUS, _LONG_MINUS = 0.2, 0.45
# A raised mark ends above the first, and is taller than the second, which an apostrophe is not.
_RAISED_FOOT, _SHORTEST_RAISED = 0.7, 0.35
# The quantile of the ink that is made full black.
_FULL_INK = 0.85
# In pixels: the margin that is cut with a value, and the kernel that keeps the greys around its ink.
_MARGIN, _GREYS_KERNEL = 2, 5
# In pixels: the white that is added above and below a value, and at its sides.
_PADDING = ((7, 7), (10, 10))


def read_values(image: Array, ink: Ink, pieces: list[Piece], reader: Reader) -> list[Word | None]:
    """A word for each piece that is a value. Where Tesseract does not bear it out, it has the other reading too."""
    found = list(reader.pool.map(lambda piece: _first_look(image, ink, piece.box, reader), pieces))
    values = [each for each in found if each]
    looks = [pictures.thrice(cv2.resize(picture, None, fx=x, fy=y)) for _, picture in values for x, y in _SCALES]
    letters = sorted({letter for word, _ in values for letter in word.text if letter.isalpha()} - set("IlOoSs"))
    readings = [
        "".join(word.text for word in words) for words in reader.words.read(looks, only=_SIGNS + "".join(letters))
    ]
    for (word, _), *own in zip(values, readings[::2], readings[1::2], strict=True):
        wanted = _gist(word.text)
        if any(_gist(text).count(wanted) >= 2 and len(_gist(text)) <= 3 * len(wanted) + 1 for text in own):
            word.confidence = AGREED
        else:
            thirds = (text[: len(text) // 3] for text in own)
            word.other = next((text for text in thirds if _VALUE.fullmatch(text) and text != word.text), "")
    return [each and each[0] for each in found]


def _gist(text: str) -> str:
    """What two readings of a value must share. Tesseract loses dashes and brackets, and takes a slash for a 1."""
    return re.sub(r"[^\w+]", "", text.replace("/", "1"))


def _first_look(image: Array, ink: Ink, box: Box, reader: Reader) -> tuple[Word, Array] | None:
    """Has PP-OCRv6 read a value, and gives a picture of it for Tesseract. A leading minus is told by its shape."""
    left, top, right, bottom = box
    if right - left > _WIDEST * max(ink.size, bottom - top) or bottom - top < ink.size / 2:
        return None
    start = left + _after_a_minus(inside(ink.mask, box))
    picture = _in_black(image, ink, (start, top, right, bottom))
    seen = reader.read_alone(picture)
    text = vote.plain(seen.text).replace("—", "-")
    text = ("-" if start > left else "") + re.sub(r"(?<=\W) | (?=\W)", "", text)
    text = _with_its_ones(text, inside(ink.mask, box))
    is_all_read = right - left < _WIDEST_SIGN * (bottom - top) * len(text)
    if (
        seen.confidence < _LEGIBLE
        or not _VALUE.fullmatch(text)
        or not is_all_read
        or _has_a_raised_mark(ink, box, text)
    ):
        return None
    return Word(text, box, ALONE), picture


def _with_its_ones(text: str, mask: Array) -> str:
    """Mends a value's last digit by its shape.

    A last 1 may read as a letter after a sign, or as a 7, whose stem leans where that of a 1 is upright.
    """
    ends = np.where(mask, np.indices(mask.shape)[1], 0).max(axis=1)
    top, low = (np.median(ends[round(a * len(mask)) : round(b * len(mask)) + 1]) for a, b in (_HEAD, _SHANK))
    return re.sub(r"7$|(?<=[-+])[Ilı\]]$", "1", text) if abs(top - low) < _UPRIGHT * len(mask) else text


def _after_a_minus(mask: Array) -> int:
    """Where the rest starts, after a level bar at half height. The bar may touch what follows."""
    rows = np.indices(mask.shape)[0]
    tops, bottoms = np.where(mask, rows, len(mask)).min(axis=0), np.where(mask, rows, -1).max(axis=0)
    is_bar = (
        (tops > _MINUS_TOP * len(mask))
        & (bottoms < _MINUS_FOOT * len(mask))
        & (bottoms - tops < _THICKEST_MINUS * len(mask))
    )
    end = next((end for start, end in runs(is_bar) if start < 2), 0)
    is_apart = (bottoms[:end] < 0).any()
    length = int((bottoms[:end] >= 0).sum())
    return end if end < mask.shape[1] and length > (_SHORT_MINUS if is_apart else _LONG_MINUS) * len(mask) else 0


def _has_a_raised_mark(ink: Ink, box: Box, text: str) -> bool:
    """Whether a value ends in a raised mark. That may call a note, which the reader of lines can tell."""
    stats = components(np.ascontiguousarray(inside(ink.mask, box)))[1][1:]
    last = stats[stats[:, 0].argmax()]
    height = box[3] - box[1]
    return (
        len(stats) > 1
        and text[-1].isdigit()
        and last[1] + last[3] < _RAISED_FOOT * height
        and last[3] > _SHORTEST_RAISED * height
    )


def _in_black(image: Array, ink: Ink, box: Box) -> Array:
    """A picture of a value for the readers: black on white, with its greys."""
    around = grown(box, _MARGIN)
    tones, mask = grey(inside(image, around)).astype(np.float32), inside(ink.mask, around)
    near = morph(mask, cv2.MORPH_DILATE, _GREYS_KERNEL, _GREYS_KERNEL)
    ground = np.median(tones[mask == 0])
    contrast = np.quantile(abs(tones[mask > 0] - ground), _FULL_INK) * np.sign(np.median(tones[mask > 0]) - ground)
    darkness = np.clip((tones - ground) / (contrast or 1), 0, 1) * near
    scale = _HEIGHT / (box[3] - box[1])
    how = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    pixels = cv2.resize((255 - 255 * darkness).astype(np.uint8), None, fx=scale, fy=scale, interpolation=how)
    return np.pad(pixels, _PADDING, constant_values=255)
