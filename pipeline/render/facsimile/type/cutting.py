"""Cuts printed words into their letters. Tolerances are in heights of a capital."""

import math
import re
from dataclasses import dataclass
from itertools import accumulate, pairwise

import cv2
import numpy as np

from pipeline.model.geometry import Array, components
from pipeline.render.facsimile.changes import BULLET
from pipeline.render.facsimile.strokes import SOLID, InkedLine, InkedWord, fringe, nearest_to
from pipeline.render.facsimile.type.glyph import Glyph, sheared
from pipeline.render.facsimile.type.typeface import EM, PLAIN, SERIF, faces

_SLANTS = np.arange(0, 0.37, 0.04)
_LEAST_SLANT = 0.1
# How much sharper its stems must stand once a word is set upright, for it to be in italics.
_CLEARLY_SLANTED = 1.12
# For measuring a slant: the least coverage that counts as ink, and the most columns to a capital's height.
_LEAST_INK, _COLUMNS_PER_CAPITAL = 0.1, 24
_STEMS = re.compile("[bdfhiklmnpqrtuBDEFHIKLMNPRTU1]")
_SITTING = re.compile("[abcdehiklmnorstuvwxzA-IK-PR-Z0126éèêàâ]")
_SMALL_CAPITAL, _UNDER_ITS_ACCENT = 0.88, 0.79
_UNLIKE_THEIR_CAPITALS = "abdeghnqrt"
# A line is in small capitals if more than this share of those letters look like their capitals.
_MOSTLY_CAPITALS = 0.7
_SPECK = 0.08
# Letters to one mark, and marks to one letter; and what each departure from one to one costs.
_SHARES = ((1, 1), (1, 2), (1, 3), (1, 4), (2, 1), (3, 1))
_DEPARTURE = 0.02
_WORST_FIT = 0.22
# In pixels of the font: what is added to each letter's width.
_ADDED_WIDTH = EM / 16
# What a parting's squared distance from its expected place costs, against the ink that it cuts through.
_PLACE_MATTERS = 4
_SAME_LETTERS = str.maketrans({"'": "’", "−": "-", "‑": "-", "\\": None})


@dataclass(eq=False)
class Sort:
    """A letter as it is printed in one place."""

    glyph: Glyph
    # Where its ink starts in the window, once its word stands upright.
    left: float
    # Whether it had to be parted from a neighbour.
    is_parted: bool


@dataclass(eq=False)
class CutWord:
    word: InkedWord
    line: InkedLine
    slant: float
    sorts: list[Sort]
    is_small_capitals: bool = False
    # Filled in against the whole deck: the logarithm of how much bolder than usual it is.
    weight: float = 0


def letters_of(text: str) -> str:
    return text.translate(_SAME_LETTERS)


def cut(lines: list[InkedLine]) -> list[CutWord]:
    """Cuts words into letters, and sets each line's baseline under them more exactly than the readers did."""
    words = []
    for line in lines:
        own = [word for word in line.words if not word.is_icon and word.text != BULLET]
        slants = _slants(own, line)
        words += [CutWord(word, line, s, _sorts(word, line, s)) for word, s in zip(own, slants, strict=True)]
    _level(lines, words)
    # The readers measure a lone figure by its box, which may be its badge's.
    if len(words) == 1 and (figures := [sort.glyph for sort in words[0].sorts if sort.glyph.letter.isdecimal()]):
        words[0].line.size = max(glyph.height for glyph in figures)
    _tell_small_capitals([[word for word in words if word.line is line] for line in lines])
    return words


def _slants(words: list[InkedWord], line: InkedLine) -> list[float]:
    """The slant of each word. A word with too few stems to tell leans as the nearest that has enough."""
    sharpness = np.array([_sharpness(word, line) for word in words]).reshape(-1, len(_SLANTS))
    leans = sharpness[:, _SLANTS > _LEAST_SLANT].max(axis=1) > _CLEARLY_SLANTED * sharpness[:, :2].max(axis=1)
    stems = np.array([len(_STEMS.findall(word.text)) - len(re.findall("[vwyAVWY/7]", word.text)) for word in words])
    telling = np.flatnonzero(stems >= 1)
    for index in np.flatnonzero(stems < 1):
        sides = [*telling[telling < index][-1:], *telling[telling > index][:1]]
        leans[index] = bool(sides) and all(leans[side] for side in sides)
    slant = float(_SLANTS[sharpness[leans].sum(axis=0).argmax()])
    return [slant if is_leaning else 0 for is_leaning in leans]


def _sharpness(word: InkedWord, line: InkedLine) -> list[float]:
    """At each slant: how sharply its ink gathers in columns."""
    rows, columns = np.nonzero(word.alpha > _LEAST_INK)
    ink, found = word.alpha[rows, columns], []
    step = max(1, line.size / _COLUMNS_PER_CAPITAL)
    for slant in _SLANTS:
        places = (columns + slant * rows) / step
        whole, length = places.astype(int), int((word.alpha.shape[1] + len(word.alpha)) / step) + 2
        rest = places - whole
        sums = np.bincount(whole, ink * (1 - rest), length) + np.bincount(whole + 1, ink * rest, length)
        found.append(float(np.square(np.diff(np.convolve(sums, [1, 2, 1]))).sum()))
    return found


def _sorts(word: InkedWord, line: InkedLine, slant: float) -> list[Sort]:
    """A word's letters, cut apart. None if its marks do not tally with its text."""
    base, text = line.baseline((word.box[0] + word.box[2]) / 2) - word.at[1], letters_of(word.text)
    alpha, margin = sheared(word.alpha, -slant, base)
    labels, stats = components((alpha > SOLID).astype(np.uint8))
    marks = _marks(stats, line.size)
    sorts = []
    for start, end, owned, letters, widths in _shared_out(marks, text, line.size):
        pad = math.ceil(fringe(line.size)) + 1
        window = np.s_[:, max(0, start - pad) : end + pad]
        is_owned = np.zeros(len(stats), bool)
        is_owned[owned] = True
        own = alpha[window] * nearest_to(is_owned[labels[window]], labels[window] > 0, fringe(line.size))
        first = window[1].start
        cuts = [0, *_partings(own, start - first, end - first, widths, line.size), own.shape[1]]
        for letter, (left, right) in zip(letters, pairwise(cuts), strict=True):
            if (own[:, left:right] > SOLID).any():
                rows = np.flatnonzero(own[:, left:right].any(axis=1))
                piece = cv2.copyMakeBorder(own[rows[0] : rows[-1] + 1, left:right], 1, 1, 1, 1, cv2.BORDER_CONSTANT)
                glyph = Glyph(letter, piece, base - rows[0] + 1)
                sorts.append(Sort(glyph, word.at[0] - margin + first + left - 1 + glyph.across[0], len(letters) > 1))
    return sorts if len(sorts) == len(text) else []


_Mark = tuple[int, int, list[int]]


def _marks(stats: Array, size: float) -> list[_Mark]:
    """From left to right: where each starts and ends, and its labels. A dot or an accent goes with its letter."""
    marks: list[_Mark] = []
    for label in sorted(range(1, len(stats)), key=lambda label: stats[label, 0]):
        left, _, width, _, area = stats[label].tolist()
        if area < (_SPECK * size) ** 2:
            continue
        if marks and min(marks[-1][1], left + width) - left > min(width, marks[-1][1] - marks[-1][0]) / 2:
            start, end, labels = marks.pop()
            marks.append((start, max(end, left + width), [*labels, label]))
        else:
            marks.append((left, left + width, [label]))
    return marks


def _shared_out(marks: list[_Mark], text: str, size: float) -> list[tuple[int, int, list[int], str, list[float]]]:
    """Runs of marks with their letters, by the widths that letters usually have."""
    if not marks or not text:
        return []
    font = faces()[PLAIN][0]
    usual = [glyph.width + _ADDED_WIDTH if (glyph := font.glyph(letter)) else EM / 2 for letter in text]
    scale = sum(end - start for start, end, _ in marks) / sum(usual)
    best: dict[tuple[int, int], tuple[float, tuple[int, int]]] = {(0, 0): (0, (0, 0))}
    for mark in range(len(marks)):
        for letter in [at for done, at in best if done == mark]:
            for taken, given in _SHARES:
                if mark + taken <= len(marks) and letter + given <= len(text):
                    width = marks[mark + taken - 1][1] - marks[mark][0]
                    misfit = ((width - scale * sum(usual[letter : letter + given])) / size) ** 2
                    cost = best[mark, letter][0] + misfit + _DEPARTURE * (taken + given - 2)
                    if misfit < _WORST_FIT * given and cost < best.get((mark + taken, letter + given), (math.inf,))[0]:
                        best[mark + taken, letter + given] = cost, (mark, letter)
    runs, end = [], (len(marks), len(text))
    while end in best and end != (0, 0):
        start = best[end][1]
        own, letters = marks[start[0] : end[0]], slice(start[1], end[1])
        labels = [label for mark in own for label in mark[2]]
        runs.append((own[0][0], max(mark[1] for mark in own), labels, text[letters], usual[letters]))
        end = start
    return runs[::-1]


def _partings(alpha: Array, start: int, end: int, widths: list[float], size: float) -> list[int]:
    """Where letters that touch are thinnest, near where they should meet."""
    ink, columns = alpha.sum(axis=0) / size, np.arange(alpha.shape[1])
    places = (start + (end - start) * so_far / sum(widths) for so_far in accumulate(widths[:-1]))
    return [int((ink + _PLACE_MATTERS * np.square((columns - place) / size)).argmin()) for place in places]


def _level(lines: list[InkedLine], words: list[CutWord]) -> None:
    feet: dict[InkedLine, list[tuple[float, float]]] = {line: [] for line in lines}
    was = {word: word.line.baseline((word.word.box[0] + word.word.box[2]) / 2) for word in words}
    for word in words:
        sitting = (sort for sort in word.sorts if _SITTING.match(sort.glyph.letter))
        feet[word.line] += [(s.left, was[word] + s.glyph.down[1] - s.glyph.baseline) for s in sitting]
    slopes = [
        (y1 - y0) / (x1 - x0)
        for line, own in feet.items()
        for (x0, y0), (x1, y1) in zip(own, own[len(own) // 2 :], strict=False)
        if x1 - x0 > 2 * line.size
    ]
    for line, own in feet.items():
        middle = (line.box[0] + line.box[2]) / 2
        level, line.slope = line.baseline(middle), float(np.median(slopes)) if len(slopes) > 2 else 0
        line.level = float(np.median([y - line.slope * x for x, y in own] or [level - line.slope * middle]))
    for word in words:
        for sort in word.sorts:
            sort.glyph.baseline += word.line.baseline(sort.left) - was[word]


def _tell_small_capitals(lines: list[list[CutWord]]) -> None:
    """Marks the words that are in small capitals.

    Readers give them in either case; from here on they are small letters.
    """
    heights: tuple[float, float] | None = None
    for words in lines:
        glyphs = [sort.glyph for word in words for sort in word.sorts if sort.glyph.letter.isalpha()]
        if not all(glyph.letter.isupper() for glyph in glyphs):
            votes = [_is_more_like(g, g.letter.upper()) for g in glyphs if g.letter in _UNLIKE_THEIR_CAPITALS]
            for word in words:
                word.is_small_capitals = len(votes) > 2 and sum(votes) > _MOSTLY_CAPITALS * len(votes)
        elif len(tops := list(map(_top, glyphs))) > 1:
            small = float(np.median(tops[1:]))
            # A later line may have no tall capital at all.
            is_like_the_last = heights and abs(small / heights[1] - 1) < 1 - _SMALL_CAPITAL
            if (
                heights := (tops[0], small)
                if small < _SMALL_CAPITAL * tops[0]
                else heights
                if is_like_the_last
                else None
            ):
                _in_small_capitals(words, *heights)


def _top(glyph: Glyph) -> float:
    """How high a letter reaches over the baseline, less any accent."""
    return (glyph.baseline - glyph.down[0]) * (
        1 if glyph.letter.isascii() or glyph.letter in "ÇŒÆ" else _UNDER_ITS_ACCENT
    )


def _in_small_capitals(words: list[CutWord], tall: float, small: float) -> None:
    for word in words:
        word.is_small_capitals, word.line.size = True, tall
        for index, glyph in enumerate(sort.glyph for sort in word.sorts):
            is_initial = not index or not word.sorts[index - 1].glyph.letter.isalpha()
            glyph.letter = glyph.letter if is_initial and _top(glyph) > (tall + small) / 2 else glyph.letter.lower()


def _is_more_like(glyph: Glyph, letter: str) -> bool:
    """Whether a sample is more like another letter than like its own."""
    return likeness(glyph, letter) > likeness(glyph, glyph.letter)


def likeness(glyph: Glyph, letter: str) -> float:
    """How like a sample is to that letter in ordinary type, from -1 to 1."""
    fonts = (*faces()[PLAIN][:2], faces()[SERIF][0])
    return max((float(glyph.thumbnail @ drawn.thumbnail) for font in fonts if (drawn := font.glyph(letter))), default=0)
