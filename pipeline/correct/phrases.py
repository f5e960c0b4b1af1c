"""Several words at a time: the game's terms and titles, and phrases that the document repeats."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from pipeline.correct.draft import Draft, Edit
from pipeline.correct.vocabulary import Vocabulary
from pipeline.model.doubt import Reason
from pipeline.model.game import Game
from pipeline.text.normalise import fold
from pipeline.text.tokens import Token, cased_like, tokenize

_MOST_USUAL_WORDS = 20
# A word is doubted for a near twin that the document uses this many times more.
_FAR_MORE_USUAL = 8


class Terms:
    """The game's spelling of a term wins over other spellings."""

    def __init__(self, game: Game) -> None:
        self._titles = {title: [t.text for t in _words(title)] for title in game.all_titles}
        self._by_first_word = defaultdict(list)
        for term in sorted(game.terms + game.all_titles, key=len, reverse=True):
            if words := [token.text for token in _words(term)]:
                self._by_first_word[fold(words[0])].append(words)

    def respell(self, draft: Draft, vocabulary: Vocabulary) -> None:
        if not self._by_first_word:
            return
        tokens = [token for token in draft.tokens() if token.is_word or token.text.isdigit()]
        edits: dict[int, Edit] = {}
        for index, first in enumerate(tokens):
            for term in self._by_first_word.get(fold(first.text), ()):
                found = tokens[index : index + len(term)]
                if [fold(token.text) for token in found] != [fold(word) for word in term]:
                    continue
                for token, word in zip(found, term, strict=True):
                    # Inside a capitalised term, a small i or l is a misread capital I.
                    if first.text.istitle() and word.istitle() and word[0] == "I" and token.text == word.lower():
                        edits.setdefault(token.start, Edit(token.start, token.end, word, "game-term"))
                    # "le coup touche" is not the term "Coup Touché".
                    is_other_word = token.text.islower() and vocabulary.lexicon.in_dictionary(token.text)
                    if token.text.lower() != word.lower() and not (is_other_word and not word.islower()):
                        edits.setdefault(token.start, _respelt(token, word))
        draft.apply(sorted(edits.values()))

    def mend_title(self, draft: Draft, vocabulary: Vocabulary) -> None:
        """A title with a non-word in it becomes the game's title that it nearly is."""
        tokens = _words(draft.masked())
        if all(vocabulary.knows(token.text) for token in tokens):
            return
        key = fold(" ".join(token.text for token in tokens))
        keys = {title: fold(" ".join(words)) for title, words in self._titles.items()}
        near = process.extract(key, keys, scorer=Levenshtein.distance, score_cutoff=len(key) // 4, limit=2)
        if near and not (len(near) == 2 and near[0][1] == near[1][1]):
            title = cased_like(draft.text, near[0][2])
            draft.apply([Edit(0, len(draft.text), title, "game-title")])


def _words(text: str) -> list[Token]:
    return [token for token in tokenize(text) if token.is_word or token.text.isdigit()]


def _respelt(token: Token, word: str) -> Edit:
    return Edit(token.start, token.end, cased_like(token.text, word.lower()), "game-term")


def doubt_odd_phrases(drafts: Sequence[Draft], vocabulary: Vocabulary) -> None:
    """A rare word, one letter from the common word that stands between the same neighbours elsewhere.

    Twin cards differ by a word on purpose, so this is only ever a doubt.
    """
    runs = [(draft, draft.tokens()) for draft in drafts]
    between: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for _, tokens in runs:
        for left, token, right in zip(tokens, tokens[1:], tokens[2:], strict=False):
            between[fold(left.text), fold(right.text)][token.text.lower()] += 1
    usual = {neighbours: words.most_common(_MOST_USUAL_WORDS) for neighbours, words in between.items()}
    for draft, tokens in runs:
        for left, token, right in zip(tokens, tokens[1:], tokens[2:], strict=False):
            word = token.text.lower()
            if not (word.isalpha() and left.is_word and right.is_word) or word in vocabulary.language.function_words:
                continue
            for other, count in usual[fold(left.text), fold(right.text)]:
                is_usual = count >= 2 and vocabulary.seen[other] >= _FAR_MORE_USUAL * vocabulary.seen[word]
                if is_usual and len(other) == len(word) and Levenshtein.distance(fold(other), fold(word)) == 1:
                    draft.doubt(token.start, token.end, Reason.UNUSUAL_PHRASE, [cased_like(token.text, other)])


def doubt_doubled_words(draft: Draft, vocabulary: Vocabulary) -> None:
    """As in "de de". A few words are rightly said twice, and so is a name."""
    for match in re.finditer(r"(?i)(?<![\w'’-])([^\W\d_]+)[ \n](\1)(?![\w'’-])", draft.masked()):
        if match[2].islower() and match[2] not in vocabulary.language.said_twice and vocabulary.language.dictionaries:
            draft.doubt(*match.span(), Reason.UNUSUAL_PHRASE, [match[1]])
