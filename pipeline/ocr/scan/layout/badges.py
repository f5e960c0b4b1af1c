"""A second look for a card's number, at the place where the other cards of its page have theirs."""

from collections import Counter

import numpy as np

from pipeline.model.reading import Word
from pipeline.ocr.scan.geometry import Array, centre, quantile, union
from pipeline.ocr.scan.lines.ink import Ink
from pipeline.ocr.scan.lines.lettering import Lettering
from pipeline.ocr.scan.lines.linepicture import line_picture
from pipeline.ocr.scan.lines.recognise import Phrase, Reader
from pipeline.ocr.scan.lines.tesseract import DIGITS

_SURE, _UNSURE = 85, 60


def missed_numbers(images: list[Array], numbers: list[Phrase | None], reader: Reader) -> list[Phrase | None]:
    """`numbers`, with those filled in that art behind them, or a pale ground, had hidden."""
    known = [
        (number.lettering, image) for number, image in zip(numbers, images, strict=True) if number and number.lettering
    ]
    if len(known) < max(2, len(images) / 3):
        return numbers
    places = np.array([np.divide(centre(each.box), image.shape[1::-1]) for each, image in known])
    place = np.median(places, axis=0)
    if np.median(abs(places - place).max(axis=1)) > 0.02:
        return numbers
    size = quantile(np.array([each.size for each, _ in known]))
    is_light = sum(each.ink.is_light for each, _ in known) > len(known) / 2
    found = {
        index: digits
        for index, (image, number) in enumerate(zip(images, numbers, strict=True))
        if not number and (digits := _digits_at(image, place * image.shape[1::-1], size, is_light))
    }
    numbers = list(numbers)
    phrases = reader.read([each for each, _ in found.values()])
    for (index, (lettering, corner)), phrase in zip(found.items(), phrases, strict=True):
        if word := _as_number(lettering, phrase, reader):
            left, top, right, bottom = np.add(phrase.box, [*corner, *corner]).tolist()
            word.box = (left, top, right, bottom)
            numbers[index] = Phrase([word], word.box, phrase.size, lettering)
    return numbers


def _as_number(lettering: Lettering, phrase: Phrase, reader: Reader) -> Word | None:
    """Held to digits, Tesseract finds one in an emblem too, so that reading is sure only if a free one agrees."""
    if phrase.text.isdecimal() and phrase.confidence >= _SURE and not phrase.words[0].other:
        return Word(phrase.text, None, _SURE)
    readings = reader.tesseract.read([line_picture(lettering, size).pixels for size in (18, 24, 32)], DIGITS)
    texts = ["".join(word.text for word in words) for words in readings]
    likely = Counter(text for text in (*texts, phrase.text) if text.isdecimal() and len(text) == len(lettering.marks))
    if not likely:
        return None
    text, votes = likely.most_common(1)[0]
    is_sure = len(likely) == 1 and votes > 1 and any(text in (word.text, word.other) for word in phrase.words)
    return Word(text, None, _SURE if is_sure else _UNSURE)


def _digits_at(image: Array, middle: Array, size: float, is_light: bool) -> tuple[Lettering, Array] | None:
    """The marks of a digit's height around a point, and the corner of the patch that they are measured from."""
    corner = np.maximum(0, middle - 2.5 * size).astype(int)
    patch = image[corner[1] : round(middle[1] + 2.5 * size), corner[0] : round(middle[0] + 2.5 * size)]
    # With the size known, all that is broader than a digit's stroke can be left out.
    ink = Ink(patch, is_light, max(5, round(0.35 * size)), None)
    offsets = abs((ink.boxes[:, :2] + ink.boxes[:, 2:]) / 2 - (middle - corner)) / size
    widths, heights = (ink.boxes[:, 2:] - ink.boxes[:, :2]).T / size
    is_digit = (offsets[:, 0] < 0.9) & (offsets[:, 1] < 0.45) & (abs(heights - 1) < 0.25) & (widths < 1.6)
    marks = np.flatnonzero(is_digit & (ink.contrast > 0))
    if not 0 < len(marks) <= 3:
        return None
    ink.is_taken[:] = True
    return Lettering(union(ink.boxes[marks].tolist()), marks, ink, 1, 1, 0, 0, (255, 255, 255)), corner
