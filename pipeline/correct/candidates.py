"""What a misread word may have been, likeliest first."""

import math
import re
from collections.abc import Iterator
from functools import cache
from itertools import islice, pairwise
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from pipeline.correct.confusions import ANY_EDIT, Confusions
from pipeline.correct.vocabulary import Vocabulary
from pipeline.text.normalise import fold
from pipeline.text.tokens import cased_like

_MOST_NEIGHBOURS = 12
_LONGEST_WORD = 30
_COMMON = 1e-5
_KNOWN_NAME = 1e-6
_MOST_GLUED_WORDS = 4
_FURTHER_SPACE_REBATE = 2.0
# How much likelier two words are together when the document has them side by side.
PAIR_BONUS = 1.0
# In letters: the longest word that is tried with two confusions, the shortest that is tried with two edits, and the
# longest that may be two words although its accents alone would make it one.
_TWO_CONFUSIONS_TO, _TWO_EDITS_FROM, _MAY_BE_GLUED_TO = 8, 6, 6
_MOST_OWN_WORDS = 8
# In log10: the least chance of each part of a glued word, which is lower for each of its letters.
_RAREST_PART, _RARER_PER_LETTER = -2.5, 0.6
# In log10. Only a word with a vowel follows an elision, which makes each of them likelier.
_AFTER_AN_ELISION = 0.7


class Candidate(NamedTuple):
    text: str
    likelihood: float
    cost: float

    @property
    def score(self) -> float:
        return self.likelihood - self.cost


class Candidates:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._lexicon = vocabulary.lexicon
        self._confusions = Confusions(vocabulary)
        # A name that recurs is as good a word as any.
        recurring = (w for w, count in vocabulary.as_written.items() if count >= 3 and w[0].isupper())
        self._names = {w.lower(): w for w in recurring if len(w) > 3 and not self._lexicon.spellings(w)}
        self._own = {word: fold(word) for word in (*vocabulary.trusted, *self._names) if len(word) > 1}
        self.for_unknown = cache(self._for_unknown)
        self.for_known = cache(self._for_known)

    def _for_known(self, read: str, opens_sentence: bool) -> list[Candidate]:
        """A real word gives way only to one of the usual confusions."""
        words = {*self._lexicon.spellings(read), *self._listed(self._confusions.undone(read))}
        return [c for c in self._ranked(read, words, opens_sentence) if c.cost < 2]

    def _for_unknown(self, read: str, opens_sentence: bool) -> list[Candidate]:
        if len(read) > _LONGEST_WORD:
            return []
        key = fold(read)
        once = set(self._confusions.undone(read))
        words = {*self._lexicon.spellings(read), *self._listed(once)}
        # No further search can beat a common word that only lost its accents.
        if len(read) > 3 and any(self._lexicon.frequency(word) > _COMMON for word in self._lexicon.spellings(read)):
            return self._ranked(read, words, opens_sentence)
        if len(read) <= _TWO_CONFUSIONS_TO:
            words.update(self._listed(twice for form in once for twice in self._confusions.undone(form)))
        edits = 1 if len(key) < _TWO_EDITS_FROM else 2
        neighbours = self._lexicon.near(key, edits) if len(key) > 1 else []
        neighbours = sorted(
            neighbours, key=lambda word: ANY_EDIT * Levenshtein.distance(key, fold(word)) - self._chance(word)
        )
        words.update(islice(filter(self._lexicon.in_dictionary, neighbours), _MOST_NEIGHBOURS))
        own = process.extract(key, self._own, scorer=Levenshtein.distance, score_cutoff=edits, limit=_MOST_OWN_WORDS)
        words.update(word for _, _, word in own)
        # A long word that only lacks accents is not two words run together.
        is_whole = len(read) > _MAY_BE_GLUED_TO and bool(self._lexicon.spellings(read))
        for form in (
            () if is_whole else {read, *(form for form in once if len(form) == len(read) and form[1:] == read[1:])}
        ):
            words.update(self._unglued(form.lower()))
        words.update(form.lower() for form in once if self._is_elided(form.lower()))
        return self._ranked(read, words, opens_sentence)

    def _listed(self, forms: Iterator[str] | set[str]) -> Iterator[str]:
        for form in set(forms):
            yield from self._lexicon.listed_spellings(form)
            is_a_name = form.istitle() and not form.isascii() and self._lexicon.frequency(form) > _KNOWN_NAME
            if form.lower() in self._vocabulary.terms or (is_a_name and self._lexicon.in_dictionary(form)):
                yield form.lower()

    def _is_elided(self, form: str) -> bool:
        article, _, word = form.partition("’")
        language = self._vocabulary.language
        is_possible = article in language.elisions and word != "" and fold(word)[0] in language.vowels
        return is_possible and self._lexicon.in_dictionary(form) and self._vocabulary.knows(word)

    def _unglued(self, read: str) -> Iterator[str]:
        """Words that lost the apostrophe or the spaces between them."""
        for article in self._vocabulary.language.elisions:
            rest = read.removeprefix(article)
            if rest != read and len(rest) > 1:
                words = self._lexicon.listed_spellings(rest)
                yield from filter(self._is_elided, (f"{article}’{word}" for word in words))
        yield from (" ".join(words) for words in self._splits(read, _MOST_GLUED_WORDS) if len(words) > 1)

    def _splits(self, read: str, most: int) -> Iterator[list[str]]:
        for cut in range(1, len(read) + 1) if most > 1 else [len(read)]:
            forms = self._lexicon.listed_spellings(read[:cut])
            word = read[:cut] if read[:cut] in forms else max(forms, key=self._chance, default="")
            # Short rare words would let anything be cut up.
            if (
                not word
                or not self._vocabulary.knows(word)
                or self._chance(word) < _RAREST_PART - _RARER_PER_LETTER * len(word)
            ):
                continue
            if cut == len(read):
                yield [word]
            else:
                yield from ([word, *rest] for rest in self._splits(read[cut:], most - 1))

    def _chance(self, text: str) -> float:
        words = re.split("[ ’]", text.lower())
        vocabulary = self._vocabulary
        if len(words) == 1:
            if words[0] in self._own and words[0] not in vocabulary.trusted:
                return math.log10(vocabulary.seen[words[0]] / vocabulary.size) - 1
            return vocabulary.likelihood(text)
        chance = vocabulary.likelihood(words[0])
        for left, right in pairwise(words):
            together = vocabulary.pairs[fold(left), fold(right)]
            follows = math.log10(together / (vocabulary.seen[left] + together)) if together else -math.inf
            chance += max(vocabulary.likelihood(right) + (_AFTER_AN_ELISION if "’" in text else 0), follows)
        return chance

    def _ranked(self, read: str, words: set[str], opens_sentence: bool) -> list[Candidate]:
        found = []
        for word in words:
            text = self._cased(read, word, opens_sentence)
            if text.lower() != read.lower():
                # Where one space was lost to tight setting, the next ones were too.
                cost = self._confusions.cost(text, read) - _FURTHER_SPACE_REBATE * max(0, text.count(" ") - 1)
                found.append(Candidate(text, self._chance(word), cost))
        return sorted(found, key=lambda candidate: (-candidate.score, candidate.text))

    def _cased(self, read: str, word: str, opens_sentence: bool) -> str:
        term = self._vocabulary.terms.get(word) or self._names.get(word, word)
        if not (term.islower() or term.istitle() or self._lexicon.is_word(word)):
            return term
        # A bar, a digit or an I read for an l says nothing about the case.
        if not read[0].isalpha() or ((read[0] in "Il" or word[1:2] == "’") and fold(word[0]) != read[0].lower()):
            rest = read[1:]
            if len(rest) > 1 and rest.isupper():
                return word.upper()
            is_capital = opens_sentence or (read[0] == "l" and word[0] == "i")
            return cased_like("A" if is_capital else "a", word)
        if read == "II":
            return word.capitalize()
        if word[0] == "œ" and read[:2].isupper() and not read.isupper():
            return word.capitalize()
        return cased_like(read, word)
