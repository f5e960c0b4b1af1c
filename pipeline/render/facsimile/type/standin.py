"""The font that stands in for the letters that a deck lacks, brought to the deck's proportions and weight."""

import math
from dataclasses import dataclass, replace
from statistics import median

from pipeline.render.facsimile.type.glyph import Glyph
from pipeline.render.facsimile.type.norms import Norms
from pipeline.render.facsimile.type.style import Key, Style
from pipeline.render.facsimile.type.typeface import SYMBOLS, Font, faces, likest

# The letters that differ most from face to face come first.
_TELLING = "agetrRsnGQMEkyAS1b3f2d4u"
_FEWEST_COMPARED, _MOST_COMPARED = 6, 24
# Pixels to a capital, for comparing.
_LARGEST_COMPARED = 40
_SHORT, _RISING = "acemnorsuvwxz", "bdfhkl"
_SMALL_CAPITAL = 0.78


@dataclass
class StandIn:
    """The font's pixels are multiplied by these to give heights of a capital: one for each height of letter."""

    font: Font
    tall: float
    short: float
    small_capitals: float
    # Of its own width, and of its own ink.
    width: float = 1
    mass: float = 1

    def scale(self, key: Key) -> float:
        is_short = key.letter.islower() and key.letter not in _RISING
        return self.small_capitals if key.is_small_capital else self.short if is_short else self.tall

    def glyph(self, key: Key, style: Style, blur: float) -> Glyph | None:
        if glyph := self.font.glyph(key.drawn):
            height = self.scale(key) * style.size
            glyph = glyph.thickened(self.mass * math.exp(style.weight))
            return glyph.scaled(height * self.width, height).softened(blur)
        symbols = faces()[SYMBOLS][0]
        glyph, scale = symbols.glyph(key.drawn), style.size / _capital(symbols)
        return glyph and glyph.scaled(scale, scale).softened(blur)


def stand_in(norms: Norms, is_italic: bool, fonts: list[Font] | None, is_named: bool) -> StandIn:
    """The likest of `fonts`, or of all. One that the user names keeps its own proportions."""
    letters = [key for key in norms.usual if key.letter.isalnum()]
    keys = [key for key in letters if key.is_italic == is_italic]
    if len(keys) < min(_FEWEST_COMPARED, (len(letters) - len(keys)) / 2):
        # The deck has few such letters, so its other ones give the face.
        other = stand_in(norms, not is_italic, fonts, is_named)
        family = fonts if is_named and fonts else faces()[other.font.name]
        return replace(other, font=next((font for font in family if font.is_italic == is_italic), other.font))
    small = [key for key in keys if key.is_small_capital]
    compared = sorted(small or keys, key=lambda key: (_TELLING + key.drawn).index(key.drawn))[:_MOST_COMPARED]
    font = likest([_typical(norms, key) for key in compared], is_italic, fonts)
    pairs = {key: (norms.usual[key], glyph) for key in keys if (glyph := font.glyph(key.drawn))}
    scales = {key: usual.height / glyph.height for key, (usual, glyph) in pairs.items()}
    smalls = [scales.pop(key) for key in small if key in scales]
    shorts = [scales.pop(key) for key in list(scales) if key.letter in _SHORT]
    tall = median([*scales.values()] or shorts or [1 / _capital(font)])
    found = StandIn(
        font, tall, tall if is_named else median(shorts or [tall]), median(smalls or [_SMALL_CAPITAL * tall])
    )
    if not is_named:
        shapes = [(u.width / u.height) / (g.width / g.height) for u, g in pairs.values() if g.width > g.height / 2]
        found.width = median(shapes or [1])
        found.mass = median(
            [u.mass / g.mass * (g.height / u.height) ** 2 / found.width for u, g in pairs.values()] or [1]
        )
    return found


def _typical(norms: Norms, key: Key) -> Glyph:
    """A letter's most ordinary sample, at the size of the others."""
    shape, size = norms.usual[key].shape, median(word.line.size for word in norms.words)
    word, sort = max(
        norms.samples[key], key=lambda each: float(each[1].glyph.thumbnail @ shape) - abs(each[0].weight) / 4
    )
    scale = min(size, _LARGEST_COMPARED) / word.line.size
    glyph = sort.glyph.scaled(scale, scale)
    return Glyph(key.drawn, glyph.alpha, glyph.baseline)


def _capital(font: Font) -> float:
    return next((glyph.height for letter in "H1" if (glyph := font.glyph(letter))), 1)
