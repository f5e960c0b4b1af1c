"""Texts that stand together on a scan, lifted off it: their words, their lines and the ground under them."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from statistics import median

import numpy as np

from pipeline.model.boxes import union
from pipeline.model.geometry import Array, View
from pipeline.model.reading import Box, PrintedText
from pipeline.render.facsimile.erase import erased
from pipeline.render.facsimile.halo import Halo, halo_of
from pipeline.render.facsimile.layout import ASCENT, DESCENT, Row
from pipeline.render.facsimile.sprite import Sprite
from pipeline.render.facsimile.strokes import SOLID, InkedLine, InkedWord, fringe, grown, nearest_to
from pipeline.render.facsimile.type.cutting import CutWord
from pipeline.render.facsimile.type.glyph import span_above
from pipeline.render.facsimile.type.lifting import lifted_and_cut
from pipeline.render.facsimile.type.typecase import TypeCase

# In heights of a capital.
USUAL_PITCH = 1.7
# Lines that are further apart than the nearest two, by this much, are of two paragraphs.
_PARAGRAPH_GAP = 1.15
_TRACE = 0.12
# Of the usual pitch: lines that are further apart give no pitch of their own.
_LOOSEST_PITCH = 1.35
# In pixels: how far around its strokes a word keeps its scanned colours.
_OWN_COLOUR_REACH = 1.5


@dataclass
class Block:
    """All lengths are pixels of `view`."""

    view: View
    texts: list[PrintedText]
    case: TypeCase
    # By part, in reading order.
    words: dict[str, list[InkedWord]] = field(default_factory=dict)
    line_of: dict[InkedWord, InkedLine] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.lines: list[InkedLine] = []
        self.cuts: dict[InkedWord, CutWord] = {}
        for text in self.texts:
            lines, cuts = lifted_and_cut(self.view, text.lines)
            self.cuts |= {each.word: each for each in cuts}
            self.words.setdefault(text.part, []).extend(word for line in lines for word in line.words)
            self.line_of |= {word: line for line in lines for word in line.words}
            self.lines += lines
        self.case.norms.measure(list(self.cuts.values()))
        self.size = median(line.size for line in self.lines)

    @cached_property
    def rows(self) -> dict[InkedLine, Row]:
        rows = {
            line: Row(self.span(line.words[0])[0], self.span(line.words[-1])[1], line.level, line.slope, line.size)
            for line in self.lines
        }
        for above, row in pairwise(rows.values()):
            row.advance = row.baseline(row.centre) - above.baseline(above.centre)
        return rows

    @cached_property
    def pitch(self) -> float | None:
        advances = [row.advance for row in self.rows.values() if row.advance > row.size]
        near = [advance for advance in advances if advance < _PARAGRAPH_GAP * min(advances)]
        return median(near) if near and min(near) < _LOOSEST_PITCH * USUAL_PITCH * self.size else None

    @property
    def was(self) -> list[Box]:
        """Where its lines are, and the gaps between those of one paragraph."""
        boxes: list[Box] = []
        for row in self.rows.values():
            base = row.baseline(row.centre)
            box = (round(row.left), round(base - ASCENT * row.size), round(row.right), round(base + DESCENT * row.size))
            if boxes and self.pitch and 0 < row.advance < _PARAGRAPH_GAP * self.pitch:
                above = boxes[-1]
                boxes.append((max(above[0], box[0]), above[3], min(above[2], box[2]), box[1]))
            boxes.append(box)
        return boxes

    def span(self, word: InkedWord) -> tuple[float, float]:
        if word.is_icon or word.alpha.max() < SOLID:
            return word.box[0], word.box[2]
        start, end = span_above(word.alpha, self.line_of[word].baseline(word.box[0]) - word.at[1])
        return word.at[0] + start, word.at[0] + end

    @cached_property
    def ink(self) -> Array:
        return self.covered_by(list(self.line_of))

    def covered_by(self, words: list[InkedWord]) -> Array:
        alpha = np.zeros(self.view.size[::-1], np.float32)
        for word in words:
            np.maximum(alpha[word.window], word.alpha, out=alpha[word.window])
        return alpha

    @cached_property
    def halos(self) -> dict[InkedLine, Halo | None]:
        """The outline or shadow of its lines. Those of a heading may each have their own."""
        if len(self.lines) < 3:
            return {line: halo_of(line, self.view.image, self.ink) for line in self.lines}
        longest = max(self.lines, key=lambda line: line.box[2] - line.box[0])
        return dict.fromkeys(self.lines, halo_of(longest, self.view.image, self.ink))

    def traces(self, words: list[InkedWord]) -> Array:
        """Every pixel that these words leave a mark on."""
        mask = grown(self.covered_by(words) > _TRACE, fringe(self.size))
        for line, halo in self.halos.items():
            if halo and (own := [word for word in words if self.line_of[word] is line]):
                mask |= grown(halo.behind(self.covered_by(own)) > _TRACE / 2, 2 * fringe(self.size))
        return mask

    @cached_property
    def ground(self) -> Array:
        return erased(self.view.image, self.traces(list(self.line_of)), self.size)

    def sprite(self, word: InkedWord) -> Sprite:
        """A word's own pixels, less the ground that shows through."""
        pixels, alpha = self.view.image[word.window].astype(np.float32), word.alpha[..., None]
        if word.is_icon or self.halos[self.line_of[word]]:
            colour = alpha * pixels
        else:
            mine = nearest_to(word.alpha > _TRACE, self.ink[word.window] > _TRACE, _OWN_COLOUR_REACH)[..., None]
            colour = np.where(mine, pixels - (1 - alpha) * self.ground[word.window], alpha * word.ink)
        start, end = self.span(word)
        origin = (start - word.at[0], self.line_of[word].baseline(start) - word.at[1])
        return Sprite(np.dstack([colour, alpha]).astype(np.float32), origin, end - start)


def box_of(text: PrintedText) -> Box:
    return union(word.box for line in text.lines for word in line.words)
