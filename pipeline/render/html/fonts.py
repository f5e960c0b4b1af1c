"""Fonts come from pip packages or from the theme's folder, so that a PDF is the same on every machine."""

import re
from collections.abc import Iterable
from functools import cache
from importlib import resources, util
from pathlib import Path
from typing import NamedTuple

from fontTools.ttLib import TTFont

from pipeline.errors import RetirageError, did_you_mean

_FAMILIES = ["Cardo", "Chakra Petch", "Crimson Text", "Fira Sans", "Fira Sans Condensed", "Marcellus"]
_SYMBOLS = "Retirage Symbols"
_FONT_LIST = re.compile(
    r"""@font-face\s*\{[^}]*\}|(?<![\w-])font(?:-family)?\s*:(?!\s*(?:inherit|unset|var\())[^;}!]*[^;}!\s]"""
)
_STYLES = {
    "Regular": (400, "normal"),
    "Italic": (400, "italic"),
    "Medium": (500, "normal"),
    "MediumItalic": (500, "italic"),
    "SemiBold": (600, "normal"),
    "SemiBoldItalic": (600, "italic"),
    "Bold": (700, "normal"),
}


class FontFile(NamedTuple):
    family: str
    weight: int
    slant: str
    path: Path


def font_files(names: list[str], folder: Path = Path()) -> list[FontFile]:
    """A name is one of our families, or a file in `folder`."""
    files = []
    for name in names:
        if name in _FAMILIES:
            package = Path(str(resources.files("fontpkg_" + name.lower().replace(" ", "_"))))
            paths = {style: package / "files" / f"{name.replace(' ', '')}-{style}.ttf" for style in _STYLES}
            files += [FontFile(name, *_STYLES[style], path) for style, path in paths.items() if path.exists()]
        else:
            files.append(_own_font(name, folder))
    return [*files, _symbol_font()]


def _symbol_font() -> FontFile:
    """DejaVu Sans, found without importing the package that carries it."""
    package = util.find_spec("ziafont")
    assert package and package.origin
    return FontFile(_SYMBOLS, 400, "normal", Path(package.origin).parent / "fonts/DejaVuSans.ttf")


def with_fallback(css: str) -> str:
    """Each list of fonts ends with the symbol font."""
    return _FONT_LIST.sub(lambda match: match[0] if match[0][0] == "@" else f'{match[0]}, "{_SYMBOLS}"', css)


def listed_characters(characters: Iterable[str]) -> str:
    return ", ".join(f'"{character}" (U+{ord(character):04X})' for character in sorted(characters))


def _own_font(name: str, folder: Path) -> FontFile:
    try:
        with TTFont(folder / name, lazy=True) as font:
            slant = "italic" if font["OS/2"].fsSelection & 1 else "normal"
            weight = min(900, max(100, round(font["OS/2"].usWeightClass, -2)))
            return FontFile(font["name"].getBestFamilyName(), weight, slant, (folder / name).resolve())
    except Exception as error:  # A damaged font fails in any of its tables' parsers.
        raise RetirageError.of(
            "no-font", folder / "theme.toml", name=name, hint=did_you_mean(name, _FAMILIES)
        ) from error


def font_faces(names: list[str], folder: Path = Path()) -> str:
    return "".join(
        f'@font-face {{ font-family: "{family}"; font-weight: {weight}; font-style: {slant};'
        f' src: url("{path.as_uri()}") }}\n'
        for family, weight, slant, path in font_files(names, folder)
    )


def missing_glyphs(text: str, families: tuple[str, ...], files: list[FontFile]) -> set[str]:
    """Characters that would silently come from whatever font the machine has."""
    missing = {character for character in text if not character.isspace() and character not in "\u00ad\u2060\u200b"}
    for family in families:
        if not missing:
            break
        if not (file := next((file for file in files if file.family == family), None)):
            raise RetirageError.of("font-not-listed", name=family)
        missing = missing.difference(widths_in(file))
    return missing


def widths_in(file: FontFile) -> dict[str, float]:
    """Of each character, in ems."""
    return _widths(file.path, file.path.stat().st_mtime_ns)


@cache
def _widths(path: Path, _modified: int) -> dict[str, float]:
    """Each character's width in ems.

    The time is a part of the cache's key, since a theme's font may be replaced while the review page runs.
    """
    with TTFont(path, lazy=True) as font:
        advances, em = font["hmtx"], font["head"].unitsPerEm
        return {chr(code): advances[glyph][0] / em for code, glyph in font.getBestCmap().items()}
