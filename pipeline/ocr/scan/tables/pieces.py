"""Makes each piece of a sheet's ink ready to read, with nothing around it but its own ground."""

import io

import cv2
import numpy as np
from PIL import Image

from pipeline.model.boxes import grown
from pipeline.model.geometry import Array, View, corners, filled, hex_colour, inside, morph, quad_size
from pipeline.model.reading import Box, Lettering, Word
from pipeline.ocr.scan.lines.linecut import LineCut
from pipeline.ocr.scan.lines.phrase import AGREED, UNREADABLE, Cutout, Phrase
from pipeline.ocr.scan.lines.reader import Reader
from pipeline.ocr.scan.tables.ink import CAPITAL, Ink, Piece

# In heights of a capital: the least that a small picture measures, and the most that a lone sign's line does.
_PICTURE, _SHORT = 1.4, 6
_SQUARE, _FRINGE = (0.6, 1.7), 0.95
_SIDEWAYS, _LEGIBLE, _FEWEST_LETTERS = 1.6, 0.85, 2
# A mark that fills less of its box may be a digit. It is read with a margin of so many pixels.
_SOLID, _DIGIT_MARGIN = 0.7, 4
# The line around a short piece. In heights of a capital: the room that it adds to the ink, and its least type.
_LINE_ROOM, _LEAST_TYPE = 0.55, 0.9
# Its height in heights of the ink: as a rule, and at least, where the detected line is lower.
_ROOMY_LINE, _TIGHT_LINE = 1.4, 1.2
# A coloured fringe may be this many times taller than it may be wide.
_TALLER_FRINGE = 1.2
# A capital's height is divided by these: the margin that is cut with a piece, the one that gives its ground, and
# the stroke that is assumed.
_CUT_MARGIN, _GROUND_MARGIN, _STROKE = 10, 6, 10
# In heights of a capital: how far the baseline is below the middle of a dash or a picture.
_BASELINE_DROP = 0.4


def sideways_labels(image: Array, lines: list[Array], reader: Reader) -> tuple[list[Array], list[Array]]:
    """The level lines, and the labels that read sideways. Other tall lines are columns of cells, and are dropped."""
    level, labels = [], []
    for line in lines:
        width, height = quad_size(line)
        if height < _SIDEWAYS * width:
            level.append(line)
            continue
        turns = [np.roll(line, step, axis=0) for step in (1, -1)]
        seen, best = max(
            ((reader.signs.read(View.of(image).flattened(turn).image), turn) for turn in turns),
            key=lambda pair: pair[0].confidence,
        )
        if seen.confidence > _LEGIBLE and len(set(filter(str.isalpha, seen.text))) > _FEWEST_LETTERS:
            labels.append(best)
    return level, labels


def by_its_shape(image: Array, ink: Ink, piece: Piece, reader: Reader) -> Phrase | None:
    """Recognises a dash or a small picture by its shape, since neither reader can read one."""
    left, top, right, bottom = box = piece.box
    if ink.is_a_dash(box):
        return phrase_of(image, ink, box, Word("-", box, AGREED))
    is_square = _SQUARE[0] < (right - left) / (bottom - top) < _SQUARE[1]
    if bottom - top < _PICTURE * ink.size or not is_square or not ink.is_one_mark(box):
        return None
    body = filled(morph(inside(ink.mask, box), cv2.MORPH_CLOSE, 3, 3))
    # A large digit is one mark too, but does not fill its box.
    if body.mean() < _SOLID and reader.read_alone(inside(image, grown(box, _DIGIT_MARGIN))).confidence > _LEGIBLE:
        return None
    cover = 255 * morph(body, cv2.MORPH_DILATE, 3, 3)
    Image.fromarray(np.dstack([inside(image, box), cover])).save(saved := io.BytesIO(), "png")
    phrase = phrase_of(image, ink, box, Word(UNREADABLE, box))
    phrase.icons = [Cutout(box, saved.getvalue())]
    return phrase


def cut_of(image: Array, ink: Ink, piece: Piece) -> LineCut:
    left, top, right, bottom = piece.box
    height = piece.line
    if not height or right - left < _SHORT * ink.size:
        height = max(
            bottom - top + _LINE_ROOM * ink.size, _LEAST_TYPE * ink.size / CAPITAL, _ROOMY_LINE * (bottom - top)
        )
        height = min(height, max(piece.line or height, _TIGHT_LINE * (bottom - top)))
    middle, around = (top + bottom) / 2, round(height)
    close = grown(piece.box, max(1, round(ink.size / _CUT_MARGIN)))
    ground = _ground(image, ink, piece.box).tolist()
    alone = cv2.copyMakeBorder(inside(image, close), around, around, around, around, cv2.BORDER_CONSTANT, value=ground)
    corner = np.maximum(0, close[:2]) - around
    line = corners((left - height / 4, middle - height / 2, right + height / 4, middle + height / 2))
    cut = LineCut.of(alone, (line - corner).astype(np.float32))
    # A screen gives its letters coloured fringes.
    cut.blots = [blot for blot in cut.blots if max(blot.width, blot.height / _TALLER_FRINGE) > _FRINGE * cut.strip.size]
    cut.is_of_one_ink = not cut.blots
    cut.strip.move(*corner.tolist())
    return cut


def _ground(image: Array, ink: Ink, box: Box) -> Array:
    close = grown(box, max(2, round(ink.size / _GROUND_MARGIN)))
    pixels, is_near = inside(image, close), morph(inside(ink.mask, close), cv2.MORPH_DILATE, 3, 3) > 0
    return np.asarray(np.median(pixels[~is_near] if not is_near.all() else pixels[0], axis=0))


def phrase_of(image: Array, ink: Ink, box: Box, word: Word) -> Phrase:
    """Makes a phrase of one word. A dash or a picture has no baseline, so it is centred on a line of usual type."""
    left, top, right, bottom = box
    is_a_value = word.text not in ("-", UNREADABLE)
    foot, size = (
        (bottom, bottom - top) if is_a_value else (round((top + bottom) / 2 + _BASELINE_DROP * ink.size), ink.size)
    )
    word.box = (left, min(top, round(foot - ink.size)), right, max(bottom, foot)) if word.text == "-" else box
    colours = np.median(inside(image, box)[inside(ink.mask, box) > 0], axis=0), _ground(image, ink, box)
    polygon = [(round(x), round(y)) for x, y in corners(word.box)]
    lettering = Lettering(polygon, ((left, foot), (right, foot)), round(size, 1), *map(hex_colour, colours))
    return Phrase([word], lettering, ink.size / _STROKE, True)
