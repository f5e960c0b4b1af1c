"""Checks a text layer against the page: a font may draw one digit and name another, and a patch may be a picture."""

import re
import unicodedata
from itertools import pairwise

from rapidfuzz.distance import LCSseq

from pipeline.model.boxes import centre, holds, union
from pipeline.model.geometry import Array, bounds, corners, quad_size
from pipeline.model.reading import Box, Word
from pipeline.ocr.scan.lines import pictures
from pipeline.ocr.scan.lines.reader import Reader
from pipeline.ocr.scan.lines.strip import Strip
from pipeline.text.normalise import fold

_SURE = 0.9
# In heights of a line: a blank that may hold a word which the layer lacks, and the most that one line measures.
_HOLE, _ONE_LINE = 0.7, 1.6
_FEWEST_LETTERS = 3


def borne_out(words: list[Word], lines: list[Array], image: Array, reader: Reader) -> list[Word]:
    """The layer's words, less the lines in which both readers see a number or a word that it lacks.

    Those are read from the picture.
    """
    suspects = []
    for line in lines:
        box = bounds(line)
        own = sorted((word for word in words if word.box and holds(box, centre(word.box))), key=lambda w: w.box or box)
        if not own or quad_size(line)[0] < quad_size(line)[1] / 2 or not _may_differ(own, box):
            continue
        strip = Strip(image, corners(union([box, *(word.box for word in own if word.box)])))
        seen = reader.signs.read(pictures.in_colour(strip).pixels)
        if strip.is_clear and seen.confidence > _SURE and (lacked := _lacked(seen.text, own)):
            suspects.append((own, lacked, pictures.in_black(strip).pixels))
    readings = reader.words.read([picture for _, _, picture in suspects])
    refuted = [
        word
        for (own, lacked, _), reading in zip(suspects, readings, strict=True)
        if lacked & _lacked(" ".join(word.text for word in reading), own)
        for word in own
    ]
    return [word for word in words if word not in refuted]


def _may_differ(words: list[Word], line: Box) -> bool:
    boxes = [word.box for word in words if word.box]
    height = max(box[3] - box[1] for box in boxes)
    if union(boxes)[3] - union(boxes)[1] > _ONE_LINE * height:
        return False
    ends = [(0, 0, line[0], 0), *boxes, (line[2], 0, 0, 0)]
    has_hole = any(other[0] - one[2] > _HOLE * height for one, other in pairwise(ends))
    return has_hole or any(character.isdigit() for word in words for character in word.text)


def _lacked(seen: str, words: list[Word]) -> set[str]:
    """The numbers and words of `seen` that the layer does not have."""
    seen, typed = (fold(unicodedata.normalize("NFKC", text)) for text in (seen, "".join(w.text for w in words)))
    # These are drawn alike.
    digits = re.sub(r"\D", "", typed.translate(str.maketrans("oil", "011")))
    numbers = {number for number in re.findall(r"\d+", seen) if LCSseq.similarity(number, digits) < len(number)}
    shown, stated = re.sub(r"\D", "", seen), re.sub(r"\D", "", typed)
    if len(shown) == len(stated) and shown != stated:
        numbers.add(shown)
    spelt = re.findall(rf"[a-z]{{{_FEWEST_LETTERS},}}", seen)
    return numbers | {word for word in spelt if LCSseq.similarity(word, typed) < len(word) - 1}
