"""The open faces, and which of them is most like a deck's letters."""

import math
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib import util
from itertools import chain
from pathlib import Path

import msgspec
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from pipeline.render.facsimile.type.glyph import Glyph, sheared

# Letters are drawn at this many pixels to the em, and scaled from there.
EM = 128
SYMBOLS, PLAIN, SERIF = "DejaVu Sans", "Arimo", "STIX Two"
_WEIGHTS = (400, 700)
_NO_SUCH_LETTER = "\U0010fffd"
# What a letter's proportions count for against its shape, and strokes that have to be thickened.
_WIDTH_MATTERS, _HEIGHT_MATTERS, _SQUEEZE_MATTERS, _WEIGHT_MATTERS = 0.5, 0.8, 0.08, 0.03
# As logarithms: the most that one letter's odd width or height counts for.
_MOST_ODD_WIDTH, _MOST_ODD_HEIGHT = 0.25, 0.15
# Every face is tried on a few letters, and the best few on all.
_FIRST_LETTERS, _FINALISTS = 7, 7


class _Files(msgspec.Struct):
    regular: str
    bold: str | None = None
    italic: str | None = None


class _Listing(msgspec.Struct):
    faces: dict[str, _Files]


@dataclass(eq=False)
class Font:
    """One weight and slope of a face."""

    name: str
    path: Path
    weight: int = _WEIGHTS[0]
    is_italic: bool = False
    _glyphs: dict[str, tuple[Glyph, float] | None] = field(default_factory=dict)

    @cached_property
    def _drawn(self) -> ImageFont.FreeTypeFont:
        # The other layout engine is there on some machines only.
        font = ImageFont.truetype(self.path, EM, layout_engine=ImageFont.Layout.BASIC)
        if self.name in faces() and "wght]" in self.path.name:
            axes = font.get_variation_axes()
            font.set_variation_by_axes([self.weight if a["name"] == b"Weight" else a["default"] or 0 for a in axes])
        return font

    @cached_property
    def slant(self) -> float:
        if not self.is_italic:
            return 0
        stem = self._picture("I")[0]
        rows, columns = np.nonzero(stem > 0.5)
        is_shaft = abs(rows - rows.mean()) < np.ptp(rows) / 4
        return -float(np.polyfit(rows[is_shaft], columns[is_shaft], 1)[0])

    @property
    def has_letters(self) -> bool:
        return any(map(self.glyph, "Ae1"))

    def glyph(self, letter: str) -> Glyph | None:
        return found[0] if (found := self._entry(letter)) else None

    def bearings(self, letter: str) -> tuple[float, float]:
        """The air to the left and right of its ink."""
        if not (found := self._entry(letter)):
            return 0, 0
        (start, end), origin = found[0].across, found[1]
        # Italics are spaced as if they leant about the middle of their small letters.
        lean = self.slant * EM / 4
        return start - origin + lean, self._drawn.getlength(letter) - (end - origin) - lean

    def _entry(self, letter: str) -> tuple[Glyph, float] | None:
        if letter not in self._glyphs:
            alpha, origin, baseline = self._picture(letter)
            is_missing = not alpha.any() or np.array_equal(alpha, self._tofu)
            alpha, margin = sheared(alpha, -self.slant, baseline)
            self._glyphs[letter] = None if is_missing else (Glyph(letter, alpha, baseline), origin + margin)
        return self._glyphs[letter]

    @cached_property
    def _tofu(self) -> np.ndarray:
        return self._picture(_NO_SUCH_LETTER)[0]

    def _picture(self, letter: str) -> tuple[np.ndarray, float, float]:
        left, top, right, bottom = map(int, self._drawn.getbbox(letter, anchor="ls"))
        picture = Image.new("L", (right - left + 4, bottom - top + 4))
        ImageDraw.Draw(picture).text((2 - left, 2 - top), letter, 255, self._drawn, "ls")
        return np.asarray(picture, np.float32) / 255, 2 - left, 2 - top


@cache
def faces() -> dict[str, list[Font]]:
    """By name, the regular first."""
    found = {}
    listing = msgspec.toml.decode(Path(__file__).with_name("typefaces.toml").read_bytes(), type=_Listing)
    for name, files in listing.faces.items():
        bold = files.bold or (files.regular if "wght]" in files.regular else None)
        found[name] = [Font(name, _installed(files.regular))]
        found[name] += [Font(name, _installed(bold), _WEIGHTS[1])] if bold else []
        found[name] += [Font(name, _installed(files.italic), is_italic=True)] if files.italic else []
    return found


def _installed(name: str) -> Path:
    """A font's file, found without importing the package that carries it."""
    package, _, rest = name.partition("/")
    found = util.find_spec(package)
    assert found and found.origin
    return Path(found.origin).parent / rest


def likest(letters: list[Glyph], is_italic: bool, among: list[Font] | None = None) -> Font:
    """The font that is most like these letters.

    `letters` are of one size, each letter once, and the most telling first.
    """
    fonts = [font for font in among or chain(*faces().values()) if is_italic or not font.is_italic]
    if not letters:
        return among[0] if among else faces()[PLAIN][0]
    finalists = sorted(fonts, key=lambda font: _unlikeness(font, letters[:_FIRST_LETTERS]))[:_FINALISTS]
    return min(finalists, key=lambda font: _unlikeness(font, letters))


def _unlikeness(font: Font, letters: list[Glyph]) -> float:
    """How unlike a font is to the letters.

    Shape, proportions and weight are measured apart: together they favour any bold face.
    """
    pairs = [(theirs, ours) for theirs in letters if (ours := font.glyph(theirs.letter))]
    if len(pairs) < len(letters):
        return math.inf
    heights, widths, masses = np.log([(a.height / b.height, a.width / b.width, a.mass / b.mass) for a, b in pairs]).T
    height, width, mass = (float(np.median(each)) for each in (heights, widths, masses))
    weight = mass - height - width
    shapes = []
    for theirs, ours in pairs:
        scale = theirs.height / ours.height
        ours = ours.thickened(math.exp(weight)).scaled(scale, scale).softened(theirs.blur)
        shapes.append(1 - float(theirs.thumbnail @ ours.thumbnail))
    return float(
        np.mean(shapes)
        + _WIDTH_MATTERS * np.minimum(abs(widths - width), _MOST_ODD_WIDTH).mean()
        + _HEIGHT_MATTERS * np.minimum(abs(heights - height), _MOST_ODD_HEIGHT).mean()
        + _SQUEEZE_MATTERS * abs(width - height)
        + _WEIGHT_MATTERS * abs(weight)
    )
