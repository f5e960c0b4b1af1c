"""Lifts a text and cuts it into letters. An outlined heading is tried in each of its colours."""

import dataclasses

import numpy as np
from msgspec.structs import replace
from PIL import Image

from pipeline.model.geometry import View, bounds, hex_colour, mapped, runs
from pipeline.model.reading import PrintedLine
from pipeline.render.facsimile.strokes import SOLID, InkedLine, InkedWord, lifted
from pipeline.render.facsimile.type.cutting import CutWord, cut, letters_of, likeness
from pipeline.render.facsimile.type.glyph import Glyph

# Of its marks to its letters: what needs no other try, and what another must reach and gain.
_LIKE_LETTERS, _BARELY_LETTERS, _CLEARLY_BETTER = 0.66, 0.42, 0.04
_MOST_LINES_OF_A_HEADING, _COLOURS = 3, 5
# In heights of a capital.
_WIDEST_LETTER, _LEAST_HEIGHT = 1.15, 0.5
# In levels of 255: shades that are nearer are of one ink.
_OTHER_COLOUR = 70


def lifted_and_cut(view: View, printed: list[PrintedLine]) -> tuple[list[InkedLine], list[CutWord]]:
    printed = [line for line in printed if line.words]
    lines = lifted(view, printed)
    for lone in (line for line in lines if len(line.words) == 1):
        lone.words = [_without_symbols(lone.words[0], lone)]
    words = cut(lines)
    for index, line in enumerate(printed if len(printed) <= _MOST_LINES_OF_A_HEADING else []):
        own = [word for word in words if word.line is lines[index]]
        best = max(_legibility(own) + _CLEARLY_BETTER, _BARELY_LETTERS)
        for other in _in_other_colours(view, line) if best < _LIKE_LETTERS + _CLEARLY_BETTER else []:
            tried = cut(again := lifted(view, [other], is_outlined=True))
            # A scrap of the art beside a figure may look more like it than the figure does.
            is_whole = again[0].box[3] - again[0].box[1] > _LEAST_HEIGHT * line.size
            if is_whole and (legibility := _legibility(tried)) > best:
                words = [word for word in words if word.line is not lines[index]] + tried
                best, lines[index] = legibility, again[0]
    return lines, words


def _without_symbols(word: InkedWord, line: InkedLine) -> InkedWord:
    """Narrows a lone figure's box, which may take in the symbol beside it. That must not be erased with it."""
    text, (left, top, right, bottom) = letters_of(word.text), word.box
    marks = runs((word.alpha > SOLID).any(axis=0))
    if word.is_icon or len(marks) <= len(text) or right - left < _WIDEST_LETTER * len(text) * line.size:
        return word

    def fit(first: int) -> float:
        pieces = (word.alpha[:, start:end] for start, end in marks[first:])
        return sum(likeness(Glyph(letter, piece, 0), letter) for letter, piece in zip(text, pieces, strict=False))

    first = max(range(len(marks) - len(text) + 1), key=fit)
    start, end = marks[first][0], marks[first + len(text) - 1][1]
    is_kept = abs(np.arange(word.alpha.shape[1]) - (start + end - 1) / 2) < (end - start) / 2 + 2
    alpha = np.where(is_kept, word.alpha, 0)
    return dataclasses.replace(word, alpha=alpha, box=(word.at[0] + start, top, word.at[0] + end, bottom))


def _legibility(words: list[CutWord]) -> float:
    count = sum(letter.isalnum() for word in words for letter in letters_of(word.word.text))
    scores = (
        likeness(sort.glyph, sort.glyph.letter.upper() if word.is_small_capitals else sort.glyph.letter)
        for word in words
        for sort in word.sorts
        if sort.glyph.letter.isalnum() and sort.glyph.height > word.line.size / 2
    )
    return sum(scores) / count if count else 1


def _in_other_colours(view: View, line: PrintedLine) -> list[PrintedLine]:
    """Each of its main colours as its ink, against the one that is most like it."""
    left, top, right, bottom = bounds(mapped(np.array(line.polygon), view.step).clip(0, view.size))
    if right <= left or bottom <= top:
        return []
    palette = Image.fromarray(view.image[top:bottom, left:right]).quantize(_COLOURS, kmeans=3).getpalette()
    colours, others = np.reshape(palette or [], (-1, 3)), []
    for ink in colours:
        distances = np.linalg.norm(colours - ink, axis=1)
        if (distances > _OTHER_COLOUR).any():
            ground = colours[np.where(distances > _OTHER_COLOUR, distances, np.inf).argmin()]
            others.append(replace(line, ink=hex_colour(ink), ground=hex_colour(ground)))
    return others
