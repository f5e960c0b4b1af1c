"""What a document and its game say about which words are likely, and how damaged the text is."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from pipeline.correct.draft import Draft
from pipeline.language.lexicon import RAREST, Lexicon
from pipeline.model.game import Game
from pipeline.model.reading import Word
from pipeline.text.normalise import fold
from pipeline.text.tokens import tokenize

# A game's term counts as much as this many sightings in the document.
TERM_WEIGHT = 5
_SURE_FROM = 88
_DOCUMENT_SHARE = 0.3
# So that a short text's words do not all seem common.
_SHORTEST_DOCUMENT = 2000
# The frequency under which a word is rare.
_RARE = 1e-6
# A text is blind to accents if it has lost this share of them. Before any is counted, it is taken to lose the second.
_BLIND_FROM, _PRESUMED_LOSS = 0.4, 0.2


def was_read_surely(word: Word) -> bool:
    """Both readers gave it, or one was sure of it."""
    return (word.confidence or 0) >= _SURE_FROM and word.other is None


class Vocabulary:
    def __init__(self, drafts: Sequence[Draft], lexicon: Lexicon, game: Game) -> None:
        self.lexicon = lexicon
        self.language = lexicon.language
        phrases = [tokenize(term) for term in game.all_titles + game.terms]
        self.terms = {token.text.lower(): token.text for term in phrases for token in term if token.is_word}
        self.as_written: Counter[str] = Counter()
        self.pairs: Counter[tuple[str, str]] = Counter()
        for tokens in (draft.tokens() for draft in drafts):
            self.as_written.update(token.text for token in tokens if token.is_word)
            self.pairs.update(pairwise(fold(token.text) for token in tokens))
        for term in phrases:
            self.pairs.update(pairwise(fold(token.text) for token in term))
        self.size = max(self.as_written.total(), _SHORTEST_DOCUMENT)
        self.seen: Counter[str] = Counter()
        self.trusted: Counter[str] = Counter(dict.fromkeys(self.terms, TERM_WEIGHT))
        for word, count in self.as_written.items():
            self.seen[word.lower()] += count
            if self.knows(word):
                self.trusted[word.lower()] += count
        self._measure_accents()
        # Whether several of the text's words are, or were, plainly misread.
        self.is_proven_damaged = False

    def may_change(self, draft: Draft, start: int, end: int) -> bool:
        """A real word does only in a text that is proven damaged, or where its two readers differed."""
        word = draft.word_at(start, end)
        return self.is_proven_damaged or bool(word and not was_read_surely(word))

    def knows(self, word: str) -> bool:
        if len(word) == 1:
            return word.isupper() or word in self.language.one_letter_words or not self.language.dictionaries
        is_regular = word.islower() or word.isupper() or word.istitle()
        return (is_regular and word.lower() in self.terms) or word in self.terms.values() or self.lexicon.is_word(word)

    def likelihood(self, word: str, less: int = 0) -> float:
        """Log10 of the word's chance here. `less` discounts sightings that are themselves in question."""
        sightings = max(0, self.trusted[word.lower()] - less)
        general = self.lexicon.frequency(word) or RAREST
        if self.accent_blind and general < _RARE and word.lower() not in self.terms and self.lexicon.is_word(word):
            # A rare word that keeps coming may itself be a misreading of a common one.
            sightings = 0
        return math.log10((1 - _DOCUMENT_SHARE) * general + _DOCUMENT_SHARE * sightings / self.size)

    def loss_rate(self, letter: str) -> float:
        """The share of accents of this kind that the text has lost."""
        if letter.isupper():
            return max(self._rate("capital"), self._rate("other"))
        return self._rate("foreign" if letter in self.language.foreign_accents else "other")

    @property
    def accent_blind(self) -> bool:
        """Read by a model that does not know this language's accents, or typed without them."""
        return self._lost["other"] >= 1 and self._rate("other") > _BLIND_FROM

    def _rate(self, kind: str) -> float:
        return (self._lost[kind] + _PRESUMED_LOSS) / (self._lost[kind] + self._kept[kind] + 1)

    def _measure_accents(self) -> None:
        self._lost: Counter[str] = Counter()
        self._kept: Counter[str] = Counter()
        for word, count in self.as_written.items():
            if self.knows(word):
                self._kept.update(self._accent_kinds(word, "") * count)
            elif len(word) > 3 or word.islower():
                likeliest = max(self.lexicon.spellings(word), key=self.lexicon.frequency, default="")
                if len(likeliest) == len(word) and self.lexicon.frequency(likeliest) > _RARE:
                    pairs = zip(likeliest, word, strict=True)
                    right = "".join(new.upper() if old.isupper() else new for new, old in pairs)
                    self._lost.update(self._accent_kinds(right, word) * count)

    def _accent_kinds(self, word: str, as_read: str) -> list[str]:
        foreign, accents = self.language.foreign_accents, self.language.accents
        return [
            "capital" if letter.isupper() else "foreign" if letter in foreign else "other"
            for index, letter in enumerate(word)
            if letter.lower() in foreign + accents and as_read[index : index + 1] != letter
        ]
