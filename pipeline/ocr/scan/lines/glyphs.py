"""Checks the signs that Tesseract guesses from their neighbours against their shapes: I and i, 1 and D, 4 and +."""

import re

import cv2
import numpy as np

from pipeline.model.reading import Word
from pipeline.ocr.scan.geometry import Array, components, runs
from pipeline.ocr.scan.lines.lettering import Lettering
from pipeline.ocr.scan.lines.linepicture import columns_of
from pipeline.ocr.scan.load.textlayer import UNREADABLE

_OPENING_I = re.compile(r"(?:\w')?(i)[a-zà-ÿ]+\W*")
_INNER_STROKE = re.compile(r"\d{1,2}([1lI|7)])\d{1,3}\W*")
# Low enough for a number to be doubted.
_GUESSED = 55


def check_shapes(lettering: Lettering, words: list[Word]) -> None:
    for index, word in enumerate(words):
        _restore_digit(lettering, words, index)
        _restore_stop(lettering, words, index)
        _unmask_arrow(lettering, words, index)
        match = _OPENING_I.fullmatch(word.text) or _INNER_STROKE.fullmatch(word.text)
        if not match:
            continue
        glyphs = _glyphs(lettering, words, index)
        at = match.start(1)
        if match[1] == "i":
            # Letters that touch, further on in the word, do not move this one.
            is_found = len(glyphs) > at + 1 and 0 <= len(word.text) - len(glyphs) <= 2
            sign = "I" if is_found and _is_undotted_stem(glyphs[at], lettering.size) else "i"
        else:
            sign = (_between_digits(glyphs, at) if len(glyphs) == len(word.text) else None) or match[1]
            if len(glyphs) > len(word.text):
                sign = "D" if len(glyphs) == len(word.text) + 1 and _is_bowl(glyphs[at + 1] > 0) else sign
                word.confidence = min(word.confidence or 0, _GUESSED)
        word.text = word.text[:at] + sign + word.text[at + 1 :]


def _restore_digit(lettering: Lettering, words: list[Word], index: int) -> None:
    """A digit by itself in a sentence, read as the sign that it resembles."""
    word = words[index]
    text = word.text.replace("\\", "")
    digit = None
    if re.fullmatch(r"\(?[+-]?\]", text) and not any("[" in other.text for other in words):
        digit = text.replace("]", "1")
    elif text == "&" or (text in ("+", "À", "A") and len(words) > 1):
        glyphs = _glyphs(lettering, words, index)
        digit = "4" if len(glyphs) == 1 and _is_four(glyphs[0] > 0, lettering.size) else None
    if digit:
        word.text, word.confidence, word.other = digit, _GUESSED, None


def _restore_stop(lettering: Lettering, words: list[Word], index: int) -> None:
    """At the end of a line, nothing that follows tells Tesseract a full stop from a comma."""
    if index == len(words) - 1 and re.search(r"\w,$", words[index].text):
        glyphs = _glyphs(lettering, words, index)
        height, width = glyphs[-1].shape if glyphs else (0, 0)
        if 3 <= height <= min(width + 1, 0.27 * lettering.size) and np.mean(glyphs[-1] > 0) > 0.68:
            words[index].text = words[index].text[:-1] + "."


def _unmask_arrow(lettering: Lettering, words: list[Word], index: int) -> None:
    """A dash with a head is an icon."""
    if len(words) > 1 and re.fullmatch(r"[-–—]+>?", words[index].text):
        glyphs = _glyphs(lettering, words, index)
        if len(glyphs) == 1 and len(glyphs[0]) > 0.38 * lettering.size and glyphs[0].shape[1] > 0.7 * lettering.size:
            words[index].text, words[index].confidence, words[index].other = UNREADABLE, 99, None


def _is_four(is_ink: Array, size: float) -> bool:
    """As tall as a capital, on one leg that is right of the middle, with its bar low down."""
    height, width = is_ink.shape
    legs = runs(is_ink[-max(2, height // 8) :].any(axis=0))
    has_one_leg = len(legs) == 1 and legs[0][0] > 0.3 * width
    return height > max(12, 0.75 * size) and has_one_leg and int(is_ink.sum(axis=1).argmax()) > 0.57 * height


def _glyphs(lettering: Lettering, words: list[Word], index: int) -> list[Array]:
    """The darkness of each sign of one word, from the left. A dot or an accent goes with its letter."""
    picture = lettering.lifted[0][:, columns_of(lettering, words, slice(index, index + 1))]
    labels, stats = components((picture < 128).view(np.uint8))
    groups: list[list[int]] = []
    reach = 0
    for label in np.argsort(stats[1:, 0]) + 1:
        left, _, width, _, _ = stats[label].tolist()
        if not groups or left + width / 2 > reach:
            groups.append([])
        groups[-1].append(label)
        reach = max(reach, left + width)
    glyphs = []
    for group in groups:
        is_ours = np.isin(labels, group)
        x, y, width, height = cv2.boundingRect(is_ours.view(np.uint8))
        glyphs.append(((255 - picture) * is_ours)[y : y + height, x : x + width])
    return glyphs


def _is_undotted_stem(glyph: Array, size: float) -> bool:
    """Blur may join a dot to its stem, but leaves a pale neck."""
    height, width = glyph.shape
    if height < max(12, 0.85 * size) or width > 0.5 * height:
        return False
    ink = glyph.sum(axis=1)
    return bool(ink[height // 8 : height // 2].min() > 0.8 * np.median(ink[height // 3 : -height // 5]))


def _is_bowl(is_ink: Array) -> bool:
    """The curve of a D that has come away from its stem."""
    height, width = is_ink.shape
    return height >= 12 and not is_ink[height // 3 : -height // 3, : width // 2].any()


def _between_digits(glyphs: list[Array], at: int) -> str | None:
    height, width = glyphs[at].shape
    if height < 12:
        return None
    is_ink = glyphs[at] > 0
    if width > 0.7 * height and len(runs(is_ink[height // 2])) == 2 and len(runs(is_ink[:, width // 2])) == 2:
        return "D"
    # A stroke that leans, is as thin at its head as at its middle, and is taller than a digit.
    rows = is_ink.sum(axis=1)
    head, foot = (np.nonzero(part)[1].mean() for part in (is_ink[: height // 4], is_ink[-(height // 4) :]))
    is_taller = height > 1.04 * max(len(glyphs[at - 1]), len(glyphs[at + 1]))
    return "/" if head - foot > 0.17 * height and rows.max() <= 1.5 * np.median(rows) and is_taller else None
