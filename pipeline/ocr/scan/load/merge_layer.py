"""Lays a PDF's own words over what the page shows, to find what they leave out: icons, and text in pictures."""

import cv2
import numpy as np

from pipeline.model.reading import Box, Word
from pipeline.ocr.scan.geometry import Array, centre, holds, shared_height, union
from pipeline.ocr.scan.lines.lettering import Lettering
from pipeline.ocr.scan.lines.recognise import Phrase
from pipeline.ocr.scan.load.textlayer import UNREADABLE


def from_layer(words: list[Word], letterings: list[Lettering], image: Array) -> tuple[list[Phrase], list[Lettering]]:
    """The layer's visible words as phrases, and the letterings that it does not account for."""
    phrases: list[Phrase] = []
    for word in words:
        assert word.box
        left, top, right, bottom = word.box
        patch = image[max(0, top) : bottom, max(0, left) : right]
        is_repeat = any(
            w.text == word.text and w.box and holds(w.box, centre(word.box)) for p in phrases for w in p.words
        )
        if patch.size == 0 or np.ptp(patch, axis=(0, 1)).max() < 25 or is_repeat:
            continue
        last = phrases[-1] if phrases else None
        if last and shared_height(last.box, word.box) > 0.6 and -last.size < left - last.box[2] < 1.2 * last.size:
            last.words.append(word)
            last.box = union([last.box, word.box])
        else:
            phrases.append(Phrase([word], word.box, 0.6 * (bottom - top), None))
    boxes = [word.box for phrase in phrases for word in phrase.words if word.box]
    for phrase in phrases:
        phrase.words = [each for word in phrase.words for each in (word, *_icon_after(word, boxes, image))]
        phrase.words[:0] = _icon_before(phrase.words[0], boxes, image)
        phrase.box = union(word.box for word in phrase.words if word.box)
    uncovered = []
    for lettering in sorted(letterings, key=lambda each: len(each.marks)):
        over = [
            p
            for p in phrases
            if shared_height(p.box, lettering.box) > 0.6 and p.box[0] < lettering.box[2] and lettering.box[0] < p.box[2]
        ]
        for phrase in over:
            phrase.lettering = lettering
        if not over:
            uncovered.append(lettering)
    is_partial = any(each.is_plain_text and each.is_on_bare_ground for each in uncovered)
    return phrases, uncovered if is_partial else []


def _icon_before(word: Word, boxes: list[Box], image: Array) -> list[Word]:
    """The same at the start of a line, seen in a mirror."""
    assert word.box
    if any(box[0] < word.box[0] and shared_height(box, word.box) > 0.6 for box in boxes):
        return []

    def mirrored(box: Box) -> Box:
        return image.shape[1] - box[2], box[1], image.shape[1] - box[0], box[3]

    icons = _icon_after(Word(word.text, mirrored(word.box)), [], image[:, ::-1])
    return [Word(icon.text, mirrored(icon.box)) for icon in icons if icon.box]


def _icon_after(word: Word, boxes: list[Box], image: Array) -> list[Word]:
    """A drawing the size of a letter, alone on bare ground just after the word."""
    assert word.box
    _, top, left, bottom = word.box
    height = bottom - top
    following = [box[0] for box in boxes if box[0] > word.box[0] and shared_height(box, word.box) > 0.6]
    right = min([left + 4 * height, *following])
    y = max(0, top - height // 4)
    patch = image[y : bottom + height // 4, left:right].astype(np.int16)
    if right - left < 0.6 * height or patch.size == 0:
        return []
    ground = np.median(np.concatenate([patch[0], patch[-1]]), axis=0)
    is_drawn = (abs(patch - ground).max(axis=2) > 50).astype(np.uint8)
    for x, dy, width, tall, _ in cv2.connectedComponentsWithStats(is_drawn)[2][1:].tolist():
        is_whole = dy > 0 and dy + tall < len(patch) and (bool(following) or x + width < patch.shape[1])
        box = (left + x, y + dy, left + x + width, y + dy + tall)
        # A badge holds a word, and the end of a frame runs on around this one.
        is_badge = any(holds(box, centre(other)) for other in boxes) or (x == 0 and tall > 0.95 * height)
        if is_whole and min(width, tall) > 0.35 * height and x < 0.7 * height and not is_badge:
            return [Word(UNREADABLE, box)]
    return []
