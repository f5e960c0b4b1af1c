"""Which words exist (Hunspell) and how common they are (wordfreq)."""

import gzip
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from importlib import util
from itertools import combinations, filterfalse
from pathlib import Path
from typing import Any

import msgspec
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from pipeline.language import load_language
from pipeline.language.dictionaries import dictionary_file
from pipeline.text.normalise import fold

# The frequency given to a real word that wordfreq never met.
RAREST = 3e-9
# Rarer words are not worth suggesting for more than a lost accent.
_SUGGESTED_ABOVE = 1e-7
_LONGEST_WORD = 40
# Up to this frequency, a verb ending with a circumflex is taken for a subjunctive, not for an older spelling.
_RARE_CIRCUMFLEX = 1e-7


class Lexicon:
    """Nothing is loaded until it is needed: typography alone seldom looks a word up."""

    def __init__(self, code: str) -> None:
        self.language = load_language(code)
        self.in_dictionary = cache(self._in_dictionary)
        self.is_word = cache(self._is_word)
        self.spellings = cache(self._spellings)
        self.near = cache(self._near)
        self.listed_spellings = cache(self._listed_spellings)

    def _in_dictionary(self, word: str) -> bool:
        if not self._spellers:
            return True
        return len(word) <= _LONGEST_WORD and any(_spells(speller, word) for speller in self._spellers)

    def _is_word(self, word: str) -> bool:
        """In either official spelling."""
        known = word.lower() in self.language.abbreviations or self.in_dictionary(word)
        return known or self.traditional(word.lower()) is not None

    def traditional(self, word: str) -> str | None:
        """The traditional spelling of a word that is right only under the spelling reform."""
        if word in self.language.never_reformed:
            return None
        for pattern, replacement in self._reforms:
            for match in pattern.finditer(word):
                older: str = word[: match.start()] + match.expand(replacement) + word[match.end() :]
                # Hunspell takes any two words with a hyphen, and a rare circumflex is a subjunctive.
                if self.in_dictionary(older) and self._reform_is_real(word, older):
                    return older
        return None

    def _reform_is_real(self, word: str, older: str) -> bool:
        if "-" in older:
            return word in self._frequencies
        return not re.search("[îû](t|mes|tes)$", older) or self.frequency(older) > _RARE_CIRCUMFLEX

    def stems(self, word: str) -> tuple[str, ...]:
        return tuple(self._spellers[0].stem(word)) if len(word) <= _LONGEST_WORD else ()

    def frequency(self, word: str) -> float:
        return self._frequencies.get(word.lower(), 0.0)

    def _spellings(self, word: str) -> list[str]:
        """Real words, in lower case, that differ from this one by accents and ligatures alone."""
        return self.listed_spellings(word) or list(self._one_accent_away(word)) or list(self._two_accents_away(word))

    def _listed_spellings(self, word: str) -> list[str]:
        """The same, among the words that wordfreq lists, which is much quicker."""
        key = fold(word)
        forms = (key, *self._accented.get(key, ()))
        return [form for form in forms if form in self._frequencies and self.in_dictionary(form)]

    def _one_accent_away(self, word: str) -> Iterator[str]:
        word = word.lower()
        plain = [fold(old) for old in word]
        for letter in self.language.accents + self.language.foreign_accents:
            bare = fold(letter)
            for index in (index for index, old in enumerate(plain) if old == bare):
                if self.in_dictionary(form := word[:index] + letter + word[index + 1 :]):
                    yield form

    def _two_accents_away(self, word: str) -> Iterator[str]:
        """For the commonest accent only, which a rare participle has twice: défaussée."""
        word = word.lower()
        for letter in self.language.foreign_accents if len(word) <= _LONGEST_WORD else "":
            places = [index for index, old in enumerate(word) if old == fold(letter)]
            for pair in combinations(places, 2):
                if self.in_dictionary(form := "".join(letter if i in pair else old for i, old in enumerate(word))):
                    yield form

    def _near(self, key: str, edits: int) -> list[str]:
        """Listed words within a few edits of a folded word, accents aside. Not all are in the dictionary."""
        words = []
        for length in range(len(key) - edits, len(key) + edits + 1):
            choices = self._by_length.get(length, [])
            hits = process.extract(key, choices, scorer=Levenshtein.distance, score_cutoff=edits, limit=None)
            words += [form for hit, _, _ in hits for form in (hit, *self._accented.get(hit, ()))]
        return [word for word in words if word in self._frequencies]

    @cached_property
    def _spellers(self) -> list[Any]:
        return list(map(_speller, self.language.dictionaries))

    @cached_property
    def _reforms(self) -> list[tuple[Any, str]]:
        import regex

        return [(regex.compile(old), new) for old, new in self.language.reformed]

    @cached_property
    def _bands(self) -> list[tuple[float, list[str]]]:
        return _frequency_bands(self.language.code) if self.language.dictionaries else []

    @cached_property
    def _frequencies(self) -> dict[str, float]:
        return {word: share for share, words in self._bands for word in words}

    @cached_property
    def _accented(self) -> dict[str, tuple[str, ...]]:
        words = list(filterfalse(str.isascii, self._frequencies))
        forms: dict[str, tuple[str, ...]] = {}
        for key, word in zip(_folded(words), words, strict=True):
            if len(key) >= len(word):
                forms[key] = (*forms[key], word) if key in forms else (word,)
        return forms

    @cached_property
    def _by_length(self) -> dict[int, list[str]]:
        common = [word for share, words in self._bands if share > _SUGGESTED_ABOVE for word in words]
        groups = defaultdict(list)
        for key in filter(str.isalpha, dict.fromkeys(_folded(common))):
            groups[len(key)].append(key)
        return groups


def _frequency_bands(code: str) -> list[tuple[float, list[str]]]:
    """wordfreq's list, read from its file: importing the package takes longer than correcting a deck."""
    package = util.find_spec("wordfreq")
    assert package and package.origin
    folder = Path(package.origin).parent / "data"
    path = next(path for size in ("large", "small") if (path := folder / f"{size}_{code}.msgpack.gz").exists())
    # After a header, one list of words for each hundredth of a power of ten.
    _, *bands = msgspec.msgpack.decode(gzip.decompress(path.read_bytes()))
    return [(10 ** (-index / 100), words) for index, words in enumerate(bands)]


def _folded(words: list[str]) -> list[str]:
    """As `fold` does to Latin letters, but to the whole list at once, which is far faster."""
    text = "\n".join(words).replace("œ", "oe").replace("æ", "ae")
    return unicodedata.normalize("NFD", text).encode("ascii", "ignore").decode().split("\n") if words else []


def _spells(speller: Any, word: str) -> bool:
    try:
        return bool(speller.spell(word))
    except UnicodeError:  # A letter that the dictionary's encoding lacks.
        return False


def _speller(name: str) -> Any:
    from hunspell import Hunspell

    path = dictionary_file(name)
    return Hunspell(path.stem, hunspell_data_dir=str(path.parent))


@cache
def load_lexicon(code: str) -> Lexicon:
    return Lexicon(code)
