"""Fonts come from pip packages, so that a PDF is the same on every machine."""

from functools import cache
from importlib import resources
from pathlib import Path

from fontTools.ttLib import TTFont

from pipeline.errors import RetirageError, did_you_mean

# Family: its package, and the stem of its files.
_FAMILIES = {
    "Fira Sans": ("fontpkg_fira_sans", "FiraSans"),
    "Fira Sans Condensed": ("fontpkg_fira_sans_condensed", "FiraSansCondensed"),
    "Chakra Petch": ("fontpkg_chakra_petch", "ChakraPetch"),
    "Crimson Text": ("fontpkg_crimson_text", "CrimsonText"),
    "Cardo": ("fontpkg_cardo", "Cardo"),
}
_STYLES = {
    "Regular": (400, "normal"),
    "Italic": (400, "italic"),
    "SemiBold": (600, "normal"),
    "SemiBoldItalic": (600, "italic"),
    "Bold": (700, "normal"),
}


def folder_of(family: str) -> Path:
    if family not in _FAMILIES:
        raise RetirageError(
            f'the theme asks for the font "{family}", which is missing', did_you_mean(family, _FAMILIES)
        )
    return Path(str(resources.files(_FAMILIES[family][0]))) / "files"


def _file_of(family: str, style: str) -> Path:
    return folder_of(family) / f"{_FAMILIES[family][1]}-{style}.ttf"


def font_faces(families: list[str]) -> str:
    return "".join(
        f'@font-face {{ font-family: "{family}"; font-weight: {weight}; font-style: {slant};'
        f' src: url("{_file_of(family, style).as_uri()}") }}\n'
        for family in families
        for style, (weight, slant) in _STYLES.items()
        if _file_of(family, style).exists()
    )


def missing_glyphs(text: str, families: tuple[str, ...]) -> set[str]:
    """Characters that would silently come from whatever font the machine has."""
    missing = {character for character in text if not character.isspace() and character not in "\u00ad\u2060\u200b"}
    for family in families:
        if missing and family in _FAMILIES:
            missing -= _characters(family)
    return missing


@cache
def _characters(family: str) -> frozenset[str]:
    with TTFont(_file_of(family, "Regular"), lazy=True) as font:
        return frozenset(map(chr, font.getBestCmap()))
