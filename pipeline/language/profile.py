"""What is known of a language, from its TOML file."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from pipeline.errors import RetirageError

FOLDER = Path(__file__).parent
DEFAULT = "fr"
# Where Tesseract does not go by a language's three letters.
_IN_TESSERACT = {"zho": "chi_sim", "Hant": "chi_tra", "nob": "nor", "nno": "nor"}


class Language(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    code: str
    tesseract: str
    # Hunspell's, by name. With none, words are left as read.
    dictionaries: list[str] = []
    function_words: frozenset[str] = frozenset()
    one_letter_words: frozenset[str] = frozenset()
    elisions: frozenset[str] = frozenset()
    elided_words: frozenset[str] = frozenset()
    determiners: frozenset[str] = frozenset()
    hyphen_prefixes: frozenset[str] = frozenset()
    hyphen_suffixes: frozenset[str] = frozenset()
    ordinal_suffixes: frozenset[str] = frozenset()
    abbreviations: frozenset[str] = frozenset()
    never_reformed: frozenset[str] = frozenset()
    clause_openers: frozenset[str] = frozenset()
    false_accents: frozenset[str] = frozenset()
    borrows_from: str = ""
    borrowed_words: frozenset[str] = frozenset()
    said_twice: frozenset[str] = frozenset()
    places_and_times: frozenset[str] = frozenset()
    units: frozenset[str] = frozenset()
    back_words: frozenset[str] = frozenset()
    loose_numbers: frozenset[str] = frozenset()
    articles: frozenset[str] = frozenset()
    numbers: dict[str, int] = {}
    comparisons: dict[str, list[str]] = {}
    lengths: dict[str, str] = {}
    vowels: str = ""
    accents: str = ""
    foreign_accents: str = ""
    accent_pairs: list[tuple[str, str]] = []
    reformed: list[tuple[str, str]] = []
    slips: list[tuple[str, str]] = []
    context_cues: dict[str, list[tuple[str, float]]] = {}
    ligatures: dict[str, str] = {}
    quotes: tuple[str, str] = ("“", "”")
    space_before: dict[str, str] = {}
    labels: dict[str, list[str]] = {}
    picture_columns: dict[str, str] = {}
    colours: dict[str, str] = {}
    phrases: dict[str, str] = {}


def read_table(path: Path) -> dict[str, Any]:
    """One of our own TOML files."""
    return dict(msgspec.toml.decode(path.read_bytes()))


def known_codes() -> list[str]:
    return sorted((path.stem for path in FOLDER.glob("*.toml")), key=lambda code: code != DEFAULT)


@cache
def load_language(code: str) -> Language:
    """A language by its code ("fr", "fra", "fr-CA"). One with no data file is read but not corrected."""
    if code in known_codes():
        data = read_table(FOLDER / f"{code}.toml")
        for field in msgspec.structs.fields(Language):
            if field.type == frozenset[str] and field.name in data:
                data[field.name] = data[field.name].split()
        return msgspec.convert({"code": code, **data}, Language)
    import langcodes

    try:
        tag = langcodes.get(code.split("_")[0])
        short, long = str(tag.language), tag.to_alpha3()
        script = "Hant" if tag.script == "Hant" or (long == "zho" and tag.territory in ("TW", "HK")) else None
    except (ValueError, LookupError) as error:
        raise RetirageError.of("no-language", code=code) from error
    if short in known_codes():
        return load_language(short)
    english = load_language("en")
    return Language(
        code=short,
        tesseract=code if re.fullmatch("[a-z]{3}(_[a-z]+)*", code) else _IN_TESSERACT.get(script or long, long),
        colours=english.colours,
        phrases=english.phrases,
    )
