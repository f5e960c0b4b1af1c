"""French grammar, and a small linear model, which tell a from à, ou from où, or joue from joué, by the words around."""

import json
import math
import re
from collections.abc import Sequence
from functools import cache

from pipeline.language import FOLDER
from pipeline.language.lexicon import RAREST, Lexicon, load_lexicon
from pipeline.text.normalise import fold
from pipeline.text.tokens import Token

# The questions other than those of `accent_pairs`, which go by their plain spelling.
FINAL_ACCENT = "-e"
DIGIT = "digit"
_CLAUSE_ENDS = {".", "!", "?", ":", ";", "(", "«", "qui", "que", "qu", "si", "lorsque", "quand", "dont"}
_LONGEST_CLAUSE = 14
_SENTENCE_ENDS = {".", "!", "?", ":", ";", "¶", "mais", "car", "…"}
_LONGEST_SENTENCE = 30
_NOT_SUBJECTS = {"de", "d", "du", "au", "aux", "les", "des", "ces", "ses", "vos", "deux", "trois", "quatre"}
_DEFINITE = {"le", "la", "l", "les", "ce", "cet", "cette", "ces", "votre", "vos", "chaque", "tous", "toutes"}
_FINITE = {"verb", "est", "sont", "doit", "peut"}
_SUBJECTS = {"il", "ils", "elle", "elles", "on", "vous", "nous", "se", "s", "est", "sont"}
_RELATIVE_ODDS, _REACH_OF_A_SUBJECT = 2.5, 5
_DEGREES = ("plus", "moins", "tres")
_RARER_VERB = 40
_ONLY_VERB_ODDS = -1.8
# Four of something takes a plural.
_SINGULAR_ODDS = 1.5
# A question too rare to train on is left to the language's cues.
_UNTRAINED_ODDS = -1.5
# In tokens: how far the language's cues see before a word and after it.
_CUES_BEFORE, _CUES_AFTER = 4, 8


class Context:
    def __init__(self, lexicon: Lexicon, weights: dict[str, dict[str, float]]) -> None:
        self._lexicon = lexicon
        self._weights = weights
        self._function_words = {fold(word) for word in lexicon.language.function_words} | {"ou", "a"}
        self._word_class = cache(self._class_of_word)

    def can_answer(self, question: str) -> bool:
        return question in self._weights or question in self._lexicon.language.context_cues

    def odds(self, question: str, tokens: Sequence[Token], index: int, word: str = "") -> float:
        """Log10 of the odds that the accented form belongs here."""
        weights = self._weights.get(question, {"bias": _UNTRAINED_ODDS})
        features = self.features(tokens, index, word) if question in self._weights else {"bias": 1}
        by_model = sum(weights.get(name, 0) * value for name, value in features.items())
        return by_model + self.by_grammar(question, tokens, index)

    def by_grammar(self, question: str, tokens: Sequence[Token], index: int) -> float:
        steps = range(-_CUES_BEFORE, _CUES_AFTER + 1)
        around = " ".join(self._form(tokens, index + step) if step else "_" for step in steps)
        cues = self._lexicon.language.context_cues.get(question, [])
        odds = sum(odds for pattern, odds in cues if re.search(pattern, around))
        if question == "a" and self._is_only_verb(tokens, index):
            # "Un bonus à la défense" has no verb either, but one seldom has a definite thing.
            odds += 0 if self._form(tokens, index + 1) in _DEFINITE else _ONLY_VERB_ODDS
        if question == "ou":
            # The language's cues come first, but no cue makes a clause of "le moment ou le lieu".
            relative = self._as_a_relative(tokens, index)
            has_no_verb = relative < 0 and self._form(tokens, index + 1) not in _SUBJECTS
            odds = relative if has_no_verb or not odds else odds
        if question == DIGIT and self._precedes_singular(tokens, index):
            odds += _SINGULAR_ODDS
        return odds

    def _as_a_relative(self, tokens: Sequence[Token], index: int) -> float:
        """An où follows a place or a time, and opens a clause that has a verb of its own."""
        before, after = self._form(tokens, index - 1), self._form(tokens, index + 1)
        places = range(index + 1, min(len(tokens), index + _LONGEST_CLAUSE))
        end = next((i for i in places if self._form(tokens, i) in {*_SENTENCE_ENDS, ","}), places.stop)
        has_a_subject = after in _SUBJECTS
        if not has_a_subject and not any(
            self._may_be_verb(tokens, i) or self._form(tokens, i) == "a" for i in range(index + 1, end)
        ):
            return -_RELATIVE_ODDS if after in self._lexicon.language.determiners else 0
        if before.removesuffix("s") in self._lexicon.language.places_and_times:
            is_bound = self._verb_in_clause(tokens, index) == "found" or self._form(tokens, end) == ","
            is_bound &= after in _DEFINITE and self._form(tokens, index - 2) in _DEFINITE
            return _RELATIVE_ODDS if has_a_subject or is_bound else 0
        # "Piochez ou vous perdez", and "vous gagnez une carte ou vous en perdez une".
        earlier = [self._form(tokens, i) for i in range(max(0, index - _REACH_OF_A_SUBJECT), index)]
        is_parallel = has_a_subject and after in earlier and not _DEFINITE.intersection(earlier[-2:])
        return -_RELATIVE_ODDS if is_parallel or (has_a_subject and self._class(tokens, index - 1) == "verb") else 0

    def _is_only_verb(self, tokens: Sequence[Token], index: int) -> bool:
        """Whether the sentence has a subject before this word, and no other word that could be its verb."""
        places = range(max(-1, index - _LONGEST_SENTENCE), min(len(tokens) + 1, index + _LONGEST_SENTENCE))
        start = next((i + 1 for i in reversed(places) if i < index and self._form(tokens, i) in _SENTENCE_ENDS), index)
        end = next((i for i in places if i > index and self._form(tokens, i) in _SENTENCE_ENDS), index)
        opening = self._form(tokens, start)
        has_subject = opening in self._lexicon.language.determiners and opening not in _NOT_SUBJECTS
        has_subject |= self._class(tokens, start) == "infinitive"
        if not has_subject or not start + 1 < index < end or self._form(tokens, end) not in (".", "mais", "car"):
            return False
        others = (i for i in range(start + 1, end) if i != index)
        return not any(
            self._may_be_verb(tokens, i)
            or (i < index and self._form(tokens, i) in ("a", ",") and not self._is_a_preposition(tokens, i))
            for i in others
        )

    def _is_a_preposition(self, tokens: Sequence[Token], index: int) -> bool:
        return self._form(tokens, index) == "a" and self._form(tokens, index + 1) in _DEFINITE

    def _may_be_verb(self, tokens: Sequence[Token], index: int) -> bool:
        kind, word, frequency = self._class(tokens, index), tokens[index].text.lower(), self._lexicon.frequency
        # In "la plus grande base", it follows an adjective.
        if kind != "noun/verb" or self._form(tokens, index - 2) in _DEGREES:
            return kind in _FINITE
        # The dictionary makes a verb of "lourde" too, but one that hardly anybody uses.
        verbs = filter(self._is_infinitive, self._lexicon.stems(word))
        return any(frequency(verb) > frequency(word) / _RARER_VERB for verb in verbs)

    def _precedes_singular(self, tokens: Sequence[Token], index: int) -> bool:
        following = tokens[index + 1].text if index + 1 < len(tokens) else ""
        is_content = len(following) > 3 and following.islower() and not following.endswith(("s", "x", "z"))
        return is_content and self._word_class(following) in ("noun", "infinitive", "participle", "noun/verb")

    def with_final_accent(self, word: str) -> str | None:
        """joue → joué, joues → joués, where both exist."""
        stem, plural = (word[:-2], "s") if word.endswith("es") else (word[:-1], "")
        accented = f"{stem}é{plural}"
        is_pair = word.endswith(("e", "es")) and len(stem) > 2 and self._lexicon.in_dictionary(accented)
        return accented if is_pair and self._lexicon.in_dictionary(word) else None

    def features(self, tokens: Sequence[Token], index: int, word: str = "") -> dict[str, float]:
        """`word` is the plain form, for the question of the final accent."""
        left3, left2, left, right, right2 = (self._form(tokens, index + step) for step in (-3, -2, -1, 1, 2))
        before2, before, after, after2 = (self._class(tokens, index + step) for step in (-2, -1, 1, 2))
        verb = self._verb_in_clause(tokens, index)
        names = [
            *("bias", f"l={left}", f"r={right}", f"ll={left2}", f"rr={right2}", f"lll={left3}"),
            *(f"l2={left2} {left}", f"r2={right} {right2}", f"lr={left} {right}"),
            *(
                f"b={before}",
                f"a={after}",
                f"ba={before} {after}",
                f"b2={before2} {before}",
                f"a2={after} {after2}",
            ),
            *(f"br={before} {right}", f"la={left} {after}", f"ls={left[-3:]}", f"rs={right[-2:]}"),
            *(f"v={verb}", f"va={verb} {after}", f"vb={verb} {before}", f"rp={right[-1:] in 'sx'} {after}"),
        ]
        features = dict.fromkeys(names, 1.0)
        if word:
            plain, accented = (self._lexicon.frequency(w) or RAREST for w in (word, self.with_final_accent(word) or ""))
            features["ratio"] = math.log10(accented / plain)
            features |= dict.fromkeys([f"w={word}", f"wl={word} {left}", f"sb={word[-1]} {before}"], 1.0)
        return features

    def _form(self, tokens: Sequence[Token], index: int) -> str:
        if not 0 <= index < len(tokens) or tokens[index].text.isspace():
            return "¶"
        text = tokens[index].text
        # The model must not lean on accents that may be lost too, nor on a lone 4 being a number.
        return "0" if text[0].isdigit() else fold(text)

    def _class(self, tokens: Sequence[Token], index: int) -> str:
        form = self._form(tokens, index)
        if not form.isalpha() or form in self._function_words or form in self._lexicon.language.elisions:
            return form
        kind = self._word_class(tokens[index].text.lower())
        previous = self._form(tokens, index - 1)
        previous = self._form(tokens, index - 2) if previous == "'" else previous
        if kind == "noun/verb":
            is_noun = previous in self._lexicon.language.determiners or previous == "0"
            is_name = tokens[index].text.istitle() and previous.isalpha()
            return "noun" if is_noun or is_name else kind
        return kind

    def _class_of_word(self, word: str) -> str:
        """A rough part of speech, from the stems that the dictionary gives."""
        stems = self._lexicon.stems(word)
        verbs = [stem for stem in stems if self._is_infinitive(stem)]
        if not stems:
            return "name"
        if word in verbs:
            return "infinitive"
        if not verbs:
            return "adverb" if word.endswith("ment") else "noun"
        if word.endswith(("ée", "és", "ées", "ie", "ies", "ue", "ues", "us")) and not self._is_present(word, verbs):
            return "agreed participle"
        if word.endswith(("é", "i", "u", "pris", "mis", "ert", "fait", "dit", "uit", "crit", "int")):
            return "participle" if not word.endswith("ai") else "verb"
        if word.endswith("ant"):
            return "gerund"
        return "verb" if len(verbs) == len(stems) else "noun/verb"

    @staticmethod
    def _is_present(word: str, verbs: list[str]) -> bool:
        return word.removesuffix("s") + "r" in verbs

    def _is_infinitive(self, word: str) -> bool:
        if word.endswith(("er", "ir", "ïr")) and not word.endswith("oir"):
            return self._lexicon.in_dictionary(word + "ons") or word.endswith(("enir", "rir", "voyer", "aller"))
        if word.endswith("re"):
            return self._lexicon.in_dictionary(word[:-1] + "ont") or word.endswith(("faire", "être"))
        return word.endswith(("voir", "loir"))

    def _verb_in_clause(self, tokens: Sequence[Token], index: int) -> str:
        """Whether the clause has its verb yet, and how it opened: "Si le joueur _" still waits for one."""
        for position in range(index - 1, max(-1, index - _LONGEST_CLAUSE), -1):
            form = self._form(tokens, position)
            if form in _CLAUSE_ENDS or form == "¶":
                return "none" if form in ".!?¶" else f"none after {form}"
            kind = self._class(tokens, position)
            if kind in ("verb", "infinitive", "gerund", "est", "sont", "doit", "peut"):
                return "found"
        return "none" if index < _LONGEST_CLAUSE else "far"


@cache
def load_context(code: str) -> Context:
    path = FOLDER / f"{code}.context.json"
    return Context(load_lexicon(code), json.loads(path.read_text("utf-8")) if path.exists() else {})
