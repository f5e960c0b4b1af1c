"""What each column of a deck's spreadsheet holds: as the corrections say, or by its heading and its values."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from statistics import median
from typing import cast, get_args

from pipeline.errors import Message, RetirageError, did_you_mean
from pipeline.language import known_codes, load_language
from pipeline.model import keepsake
from pipeline.model.corrections import Use
from pipeline.model.reading import Spot
from pipeline.ocr.data.delimited import Rows
from pipeline.text.markup import BADGE_VALUE
from pipeline.text.normalise import slug

Told = Mapping[str, Use | Spot]
FLAVOUR = "flavour"
_NAMES: dict[Use, str] = {
    "id": "id identifiant",
    "title": "title titre name nom card carte nom-de-la-carte card-name intitule",
    "variant": "variant variante couleur colour color",
    "number": "number numero no n num chiffre",
    "copies": "count nombre nb nbr nbre amount",
    "picture": "picture image illustration",
    "text": "text texte description body corps contenu",
    "flavour": "flavour flavor flavour-text flavor-text ambiance texte-d-ambiance citation quote fluff lore",
}
_USE_OF = {name: use for use, names in _NAMES.items() for name in names.split()}
_COPIES = re.compile(
    r"(?:(?:nb|nbre?|nombre|number|no?|quantite|qte)-(?:de-|d-|of-)?)?(?:exemplaires?|copies?)(?:-.*)?|(?:nb-)?ex"
    r"|(?:nb|nbre?|nombre|number|quantite)-(?:de-|of-)?(?:cartes|cards)|card-count"
    r"|(?:quantites?|quantity|qt[ey]?)(?:-(?:a-imprimer|to-print|totale?|(?:par|per|dans-le|in)-\w+))?"
)
_TRANSLATED = re.compile(r"-(?:en-)?(?:fr|vf|francaise?|french|traduite?|translated)$|^(?:french|translated)-")
_FOREIGN = re.compile(r"(?:^|-)(?:en-)?(?:vo|en|eng|us|anglaise?|english|originale?)$|^(?:english|original)-")
_IN_ENGLISH = {"title", "name", "card", "card-name", "text", "flavor", "flavour", "flavor-text", "flavour-text"}
_CODE = re.compile(r"(?:card-)?(?:code|ref|reference|uuid|guid|slug|sku|octgn-id)(?:-(?:de-la-)?carte)?")
_PRIVATE = re.compile(
    r"(?:traduct(?:eur|rice)|traduit-par|translator|translated-by|relect(?:eur|rice|ure)|relue?|proofread\w*|reviewer"
    r"|comment(?:aire)?|remarque|remark|notes|note-d[eu]|statut|status|avancement|a-faire|todo|a-revoir|validee?|url|lien)"
    r"s?(?:-.*)?"
)
# Fields that players know without their label.
_TYPE_LINE = re.compile(r"(?:sous-|sub-?)?types?(?:-de-carte)?|card-type|traits?|mots?-cles?|keywords?")
_VALUE = re.compile(rf"{BADGE_VALUE}|[-–—]")
_OUR_COLUMNS = ["id", "title", "variant", "number", "copies"]
_MOST_ROWS_ABOVE_HEADER = 8
# In letters: a field's usual and longest value, and what a row of fields holds.
_USUAL_FIELD, _LONGEST_FIELD, _ROW = 20, 45, 62
# In letters: what a field takes in its row besides its text, as a value in a badge and as words.
_AROUND_A_VALUE, _AROUND_WORDS = 5, 2
_WORDS_OF_A_SENTENCE, _MOST_SUITS = 3, 8


@dataclass
class Column:
    """With no `use` but "section", it is printed under its heading."""

    name: str
    use: Use = "section"
    place: Spot | None = None
    is_guessed: bool = False
    # Its first value.
    sample: str = ""

    @property
    def role(self) -> str:
        return FLAVOUR if self.use == FLAVOUR else _known_role(self.name) or slug(self.name) or "text"

    @property
    def label(self) -> str | None:
        is_bare = self.use == FLAVOUR or (self.place and _TYPE_LINE.fullmatch(slug(self.name)))
        return None if is_bare else self.name[:1].upper() + self.name[1:]

    @property
    def is_a_key(self) -> bool:
        """Whether it may tell the card's original."""
        return self.use == "hidden" and not _PRIVATE.fullmatch(slug(self.name))


def use_of(name: str) -> Use | None:
    """By its heading alone."""
    key = _TRANSLATED.sub("", slug(name))
    return _USE_OF.get(key, "copies" if _COPIES.fullmatch(key) else None)


@cache
def _known_role(name: str) -> str | None:
    labels = (each for code in known_codes() for each in load_language(code).labels.items())
    return next((role for role, own in labels if slug(name) in map(slug, own)), None)


def header_row(rows: Rows, told: Told) -> int | None:
    """The row that names a title or a text, and some other column. A sheet's own title may stand above it."""
    filled = [index for index, row in enumerate(rows) if any(cell.strip() for cell in row)][:_MOST_ROWS_ABOVE_HEADER]
    named = {index: [cell for cell in rows[index] if cell.strip()] for index in filled}
    tests = [
        lambda cell: slug(cell) in map(slug, told),
        lambda cell: use_of(cell) == "title",
        lambda cell: use_of(_FOREIGN.sub("", slug(cell))) in ("title", "text") or _known_role(cell) == "effect",
    ]
    # Cut at the wrong separator, a row of cards may well hold the word "text".
    plain = [index for index in filled if not re.search(r'[;\t|"]', "".join(named[index]))]
    tried = zip(tests, (filled, filled, plain), strict=True)
    found = (y for test, own in tried for y in own if len(named[y]) > 1 and any(map(test, named[y])))
    return next(found, None)


def is_ours(names: list[str]) -> bool:
    return names[: len(_OUR_COLUMNS)] == _OUR_COLUMNS or keepsake.COLUMN in names


def check_told(told: Told, names: list[str], where: object) -> None:
    for name in told:
        if slug(name) not in map(slug, names):
            raise RetirageError.of("no-column", where, name=name, hint=did_you_mean(name, names))


def columns_of(names: list[str], rows: Rows, told: Told) -> list[Column]:
    stated = {slug(name): use for name, use in told.items()}
    values = [[row[x].strip() for row in rows if x < len(row) and row[x].strip()] for x in range(len(names))]
    columns = [_stated(name, stated[slug(name)]) if slug(name) in stated else Column(name) for name in names]
    for column, own in zip(columns, values, strict=True):
        column.sample = next(iter(own), "")
    free = [column for column in columns if slug(column.name) not in stated and column.name]
    for column in free:
        if not is_ours(names) and _is_private(column.name, names):
            column.use, column.is_guessed = "hidden", True
        elif use := use_of(column.name) or use_of(_FOREIGN.sub("", slug(column.name))):
            is_taken = use != "text" and any(other.use == use for other in columns)
            column.use = "section" if is_taken else use
    if is_ours(names):
        return columns
    unsorted = [(c, own) for c, own in zip(columns, values, strict=True) if c in free and c.use == "section" and own]
    if not any(column.use in ("title", "variant") for column in columns):
        # With no title, a card goes by its suit.
        count = sum(any(cell.strip() for cell in row) for row in rows)
        suits = (c for c, own in unsorted if len(own) == count and _are_suits(own) and _is_short(c, own))
        if suit := next(suits, None):
            suit.use, suit.is_guessed = "variant", True
    for column, own in unsorted:
        if column.use == "section" and _is_short(column, own):
            column.use, column.is_guessed = "field", True
    _place_fields([(c, own) for c, own in zip(columns, values, strict=True) if c.use == "field" and own])
    return columns


def _stated(name: str, use: Use | Spot) -> Column:
    return Column(name, "field", cast(Spot, use)) if use in get_args(Spot) else Column(name, cast(Use, use))


def _is_private(name: str, names: list[str]) -> bool:
    """Whether a column is not for printing: a code, a note, or a foreign text whose translation is there too."""
    key = slug(name)
    if _CODE.fullmatch(key) or _PRIVATE.fullmatch(key) or key in ("vo", "original"):
        return True
    bare = _FOREIGN.sub("", key)
    if bare == key and key not in _IN_ENGLISH:
        return False
    others = (slug(other) for other in names if not _FOREIGN.search(slug(other)) and slug(other) not in _IN_ENGLISH)
    has_translation = any((use_of(o) or _TRANSLATED.sub("", o)) == (use_of(bare) or bare) for o in others)
    return has_translation or (bare != key and (not bare or bare in map(slug, names)))


def _are_suits(values: list[str]) -> bool:
    return 1 < len(set(values)) <= min(_MOST_SUITS, len(values) / 3) and not all(map(_VALUE.fullmatch, values))


def _is_short(column: Column, values: list[str]) -> bool:
    lengths = list(map(len, values))
    if median(lengths) > _USUAL_FIELD or max(lengths) > _LONGEST_FIELD or any(re.search("\n|<br", v) for v in values):
        return False
    if all(map(_VALUE.fullmatch, values)) or _TYPE_LINE.fullmatch(slug(column.name)):
        return True
    sentences = sum(len(value.split()) >= _WORDS_OF_A_SENTENCE or value[-1] in ".!?" for value in values)
    return _known_role(column.name) in (None, "cost") and sentences <= len(values) / 4


def _place_fields(fields: list[tuple[Column, list[str]]]) -> None:
    """A cost goes in the corner, the type line over the rules, and the rest under them while there is room."""
    room = {"above": _ROW, "below": _ROW}
    types: list[Spot] = ["left", "right"]
    for column, values in (each for each in fields if not each[0].place):
        is_value, is_a_type = all(map(_VALUE.fullmatch, values)), _TYPE_LINE.fullmatch(slug(column.name))
        if is_value and column.role == "cost" and all(other.place != "top-left" for other, _ in fields):
            column.place = "top-left"
            continue
        padding = _AROUND_A_VALUE if is_value else _AROUND_WORDS
        length = max(map(len, values)) + (0 if is_a_type else len(column.name)) + padding
        rows = ["above", "below"] if is_a_type else ["below", "above"]
        if not (row := next((row for row in rows if room[row] >= length), None)) and column.is_guessed:
            column.use, column.is_guessed = "section", False
            continue
        room[row or "below"] -= length
        if row == "above":
            column.place = types.pop(0) if len(types) > 1 else types[0]
        else:
            column.place = "bottom-right" if is_value else "bottom-left"


def guesses(columns: list[Column]) -> list[Message]:
    """Empty if every column is plainly what its heading says."""
    named = {use: [c.name for c in columns if c.is_guessed and c.use == use] for use in ("field", "variant", "hidden")}
    return [Message.of(f"taken-for-{use}", names=names) for use, names in named.items() if names]
