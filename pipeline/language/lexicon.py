"""Which words exist (Hunspell) and how common they are (wordfreq)."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from importlib import resources
from typing import Any

import regex
from hunspell import Hunspell
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from pipeline.language import load_language
from pipeline.names import fold

# The frequency given to a real word that wordfreq never met.
RAREST = 3e-9
# Rarer words are not worth suggesting for more than a lost accent.
_SUGGESTED_ABOVE = 1e-7
_LONGEST_WORD = 40


class Lexicon:
    def __init__(self, code: str) -> None:
        self.language = load_language(code)
        names = (self.language.dictionary, self.language.second_dictionary)
        self._spellers = [_speller(*name) for name in names if name]
        self._reforms = [(regex.compile(old), new) for old, new in self.language.reformed]
        self.in_dictionary = cache(self._in_dictionary)
        self.is_word = cache(self._is_word)
        self.near = cache(self._near)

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
                older = word[: match.start()] + match.expand(replacement) + word[match.end() :]
                # Hunspell takes any two words with a hyphen, and a rare circumflex is a subjunctive.
                if self.in_dictionary(older) and self._reform_is_real(word, older):
                    return older
        return None

    def _reform_is_real(self, word: str, older: str) -> bool:
        if "-" in older:
            return word in self._frequencies
        return not re.search("[îû](t|mes|tes)$", older) or self.frequency(older) > 1e-7

    def stems(self, word: str) -> tuple[str, ...]:
        return tuple(self._spellers[0].stem(word)) if len(word) <= _LONGEST_WORD else ()

    def frequency(self, word: str) -> float:
        return self._frequencies.get(word.lower(), 0.0)

    def spellings(self, word: str) -> list[str]:
        """Real words, in lower case, that differ from this one by accents and ligatures alone."""
        return self.listed_spellings(word) or list(self._one_accent_away(word))

    def listed_spellings(self, word: str) -> list[str]:
        """The same, among the words that wordfreq lists, which is much quicker."""
        key = fold(word)
        forms = (key, *self._accented.get(key, ()))
        return [form for form in forms if form in self._frequencies and self.in_dictionary(form)]

    def _one_accent_away(self, word: str) -> Iterator[str]:
        word = word.lower()
        for letter in self.language.accents + self.language.foreign_accents:
            for index, old in enumerate(word):
                form = word[:index] + letter + word[index + 1 :]
                if fold(old) == fold(letter) and self.in_dictionary(form):
                    yield form

    def _near(self, key: str, edits: int) -> list[str]:
        """Real words within a few edits of a folded word, accents aside."""
        words = []
        for length in range(len(key) - edits, len(key) + edits + 1):
            choices = self._by_length.get(length, [])
            hits = process.extract(key, choices, scorer=Levenshtein.distance, score_cutoff=edits, limit=None)
            words += [form for hit, _, _ in hits for form in (hit, *self._accented.get(hit, ()))]
        return [word for word in words if self.frequency(word) and self.in_dictionary(word)]

    @cached_property
    def _frequencies(self) -> dict[str, float]:
        from wordfreq import get_frequency_dict

        return get_frequency_dict(self.language.code) if self._spellers else {}

    @cached_property
    def _accented(self) -> dict[str, list[str]]:
        words = [word for word in self._frequencies if not word.isascii()]
        forms = defaultdict(list)
        # One call folds the whole list, far faster than word by word.
        for key, word in zip(fold.__wrapped__("\n".join(words)).split("\n"), words, strict=False):
            forms[key].append(word)
        return forms

    @cached_property
    def _by_length(self) -> dict[int, list[str]]:
        common = [word for word, share in self._frequencies.items() if share > _SUGGESTED_ABOVE]
        groups = defaultdict(list)
        for key in dict.fromkeys(fold.__wrapped__("\n".join(common)).split("\n")):
            if key.isalpha():
                groups[len(key)].append(key)
        return groups


def _spells(speller: Any, word: str) -> bool:
    try:
        return bool(speller.spell(word))
    except UnicodeError:  # A letter that the dictionary's encoding lacks.
        return False


def _speller(package: str, stem: str) -> Any:
    top, *folders = package.split(".")
    return Hunspell(stem, hunspell_data_dir=str(resources.files(top).joinpath(*folders or ["."])))


@cache
def load_lexicon(code: str) -> Lexicon:
    return Lexicon(code)
