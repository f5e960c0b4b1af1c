"""Word by word: keep it, change it, or doubt it."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from pipeline.correct.candidates import PAIR_BONUS, Candidate, Candidates
from pipeline.correct.confusions import ANY_EDIT
from pipeline.correct.draft import Draft, Edit
from pipeline.correct.vocabulary import TERM_WEIGHT, Vocabulary, was_read_surely
from pipeline.language.french import FINAL_ACCENT, Context
from pipeline.language.lexicon import load_lexicon
from pipeline.model.doubt import Reason
from pipeline.text.normalise import fold
from pipeline.text.tokens import WORD, Token, cased_like, in_capitals, starts_sentence, tokenize

# All in log10: how far a candidate must lead the word as read, and its nearest rival.
_LEAD_OVER_READING = 0.7
_LEAD_OVER_RIVAL = 0.3
# The chance of a word that no dictionary has: jargon, a name, or a mix of signs that nobody writes.
_JARGON, _NAME, _GARBLE = -8.6, -7.4, -11.0
_DEAREST_ACCENT, _DEAREST_CONFUSION = 2.55, 3.4
_USUAL_LOSS, _PLAIN_LOSS = 0.8, 2.0
_COMMON_WORD = 3e-5
_UNSURE_BELOW = 70
# A text is damaged when this share of its words is plainly misread.
_DAMAGED_FROM = 0.004
_FEWEST_SIGNS_OF_DAMAGE = 2
# A word is plainly misread if a candidate costs less than the first, and leads it by the second.
_CHEAP, _PLAIN_LEAD = 2.5, 1.5
# A word that is missing from the dictionary is less likely for each letter past _LONG_WORD, and likelier each time
# that the text's uses of it double. One that the web has is taken at _WEB_DISCOUNT under its frequency there.
_LONG_WORD, _PER_LETTER, _PER_DOUBLING, _WEB_DISCOUNT = 6, 0.25, 0.8, 0.3
# The most that the chance of a word outside the dictionary counts for, and the least of a common word's.
_UNLISTED, _COMMON = -6.0, -5.2
# What is left of a change's cost where the word was hard to read.
_HARD_TO_READ = 0.75
# The dearest change to a word of two letters, and to any word of a clean text.
_DEAREST_IN_TWO_LETTERS, _DEAREST_WHEN_CLEAN = 1.2, 1.5
# Added to the lead that a change to a real word needs, in a text that has kept its accents.
_ACCENTS_KEPT = 0.7
# Above this frequency, a word's neighbours count for only this share.
_UBIQUITOUS, _WEAK_COMPANY = 3e-3, 0.3
_MOST_CANDIDATES = 8
# In log10: the chance under which a word is rare.
_RARE = -6
# Likewise: a real word that is seldom met, and one of every day.
_SELDOM, _EVERYDAY = -5.7, -4
# A rare typed word is doubted unless it leads the best candidate by this much. A name needs less.
_DOUBTED_LEAD, _DOUBTED_NAME_LEAD = 3, 1
# The frequency of a word that the web lacks.
_UNHEARD_OF = 1e-12
# Costs: the most for a word that the other reader gave, for a slip in a term of the game, and for a lost apostrophe.
_SECOND_READING, _DEAREST_IN_A_TERM, _LOST_APOSTROPHE = 0.5, 1.5 * ANY_EDIT, 1.5
# In letters. A shorter word may be a name that only looks like a word, with its accent or its apostrophe lost.
_NO_NAME_FROM = 6


class Speller:
    def __init__(self, vocabulary: Vocabulary, context: Context, was_scanned: bool) -> None:
        self._vocabulary = vocabulary
        self._lexicon = vocabulary.lexicon
        self._context = context
        self._candidates = Candidates(vocabulary)
        misread = self._misread()
        is_frequent = misread.total() >= _DAMAGED_FROM * max(1, vocabulary.as_written.total())
        self.is_damaged = was_scanned or vocabulary.accent_blind or is_frequent
        # One odd word may be a name or its author's slip.
        self.finds_damage = (vocabulary.accent_blind or is_frequent) and len(misread) >= _FEWEST_SIGNS_OF_DAMAGE

    def _misread(self) -> Counter[str]:
        misread: Counter[str] = Counter()
        for word, count in self._vocabulary.as_written.items():
            if len(word) > 1 and not self._vocabulary.knows(word) and not self._is_a_borrowed_name(word):
                best = self._candidates.for_unknown(word, False)[:1] if len(word) > 4 or not word.isupper() else []
                if any(c.cost < _CHEAP and c.score > self._as_is(word) + _PLAIN_LEAD for c in best):
                    misread[word] = count
        return misread

    def _is_a_borrowed_name(self, word: str) -> bool:
        code = self._lexicon.language.borrows_from
        return bool(code) and word.istitle() and load_lexicon(code).in_dictionary(word.lower())

    def correct(self, draft: Draft) -> None:
        self._rejoin(draft)
        text = draft.masked()
        tokens = draft.tokens()
        edits = []
        for index, is_known in self._suspects(text, tokens):
            token = tokens[index]
            if (is_known or self._is_a_borrowed_name(token.text)) and not self._vocabulary.may_change(
                draft, *token[1:]
            ):
                continue
            ranked = self._ranked(draft, text, tokens, index, is_known)
            if ranked and self._is_safe(draft, text, tokens, index, is_known, ranked):
                reason = "accent" if fold(ranked[0].text) == fold(token.text) else "spelling"
                if rivals := self._other_accents(draft, token, ranked):
                    draft.doubt(token.start, token.end, Reason.AMBIGUOUS_ACCENT, rivals)
                elif not token.text.islower() and self._is_a_guess(draft, token, ranked[0]):
                    draft.doubt(token.start, token.end, Reason.LOW_CONFIDENCE, [token.text])
                edits.append(Edit(token.start, token.end, ranked[0].text.replace("’", "'"), reason))
        draft.apply(edits)

    def _is_a_guess(self, draft: Draft, token: Token, best: Candidate) -> bool:
        """Whether a scanned word changes only because it was hard to read. It may be a name."""
        is_unusual = best.cost >= _HARD_TO_READ * ANY_EDIT and not self._vocabulary.trusted[best.text.lower()]
        is_respelt_title = draft.is_title and fold(best.text) != fold(token.text)
        return (is_unusual or is_respelt_title) and draft.word_at(token.start, token.end) is not None

    def _other_accents(self, draft: Draft, token: Token, ranked: list[Candidate]) -> list[str]:
        """The other words that scanned capitals may spell, as PÊCHE and PÉCHÉ, where only their frequency chose."""
        best, *others = (candidate.text for candidate in ranked)
        is_vouched = self._vocabulary.trusted[best.lower()] > 0
        if is_vouched or not (token.text.isupper() and draft.word_at(token.start, token.end)):
            return []
        # The context has told a last accent.
        return [text for text in others if fold(text) == fold(best) == fold(token.text) and text[:-1] != best[:-1]]

    def raise_doubts(self, draft: Draft) -> None:
        text = draft.masked()
        tokens = draft.tokens()
        for index, is_known in self._suspects(text, tokens):
            token = tokens[index]
            if is_known:
                self._doubt_rare_word(draft, token)
                self._doubt_lost_circumflex(draft, token)
                continue
            ranked = self._ranked(draft, text, tokens, index, is_known)
            lead = ranked[0].score - self._as_is(token.text) if ranked else -math.inf
            if _is_acronym(text, token):
                ranked = [c for c in ranked if c.cost < _CHEAP and c.text in self._vocabulary.terms.values()]
                is_doubtful = bool(ranked)
            elif word := draft.word_at(token.start, token.end):
                # No reader has seen the whole of a word that was broken at a line's end.
                is_sure = was_read_surely(word) and len(word.text) + 1 >= len(token.text)
                recurs = self._vocabulary.seen[token.text.lower()] > 1
                # A printed typo is read with full confidence.
                is_near = any(candidate.cost <= ANY_EDIT for candidate in ranked)
                is_slip = token.text.islower() and is_near
                # One reader may make the same mistake each time that a word is set in the same odd type.
                is_a_habit = is_near and not is_sure and not token.text.istitle()
                is_doubtful = lead > 0 or is_a_habit or not (recurs or (is_sure and not is_slip))
            else:
                is_rare = self._vocabulary.seen[token.text.lower()] == 1 and self._as_is(token.text) < _RARE
                is_close = -lead < (_DOUBTED_LEAD if token.text.islower() else _DOUBTED_NAME_LEAD)
                is_doubtful = lead > 0 or (is_rare and (self.is_damaged or is_close))
            if is_doubtful:
                draft.doubt(token.start, token.end, Reason.UNKNOWN_WORD, [c.text for c in ranked[:3]])

    def _doubt_rare_word(self, draft: Draft, token: Token) -> None:
        """Doubts a scanned word that is real but rare, if it is a usual misreading of a common one: tum for turn."""
        word = token.text
        is_rare = self._vocabulary.likelihood(word, less=1) < _SELDOM and self._vocabulary.seen[word.lower()] == 1
        if is_rare and not word.istitle() and (read := draft.word_at(token.start, token.end)) and read.confidence:
            likely = (c for c in self._candidates.for_known(word, False) if c.cost <= _DEAREST_WHEN_CLEAN)
            common = [candidate.text for candidate in likely if candidate.likelihood > _EVERYDAY]
            if others := [text for text in common if fold(text) != fold(word)]:
                draft.doubt(token.start, token.end, Reason.LOW_CONFIDENCE, others)

    def _doubt_lost_circumflex(self, draft: Draft, token: Token) -> None:
        """Doubts a scanned Maitre. The reform allows it, but in a title's type both readers may miss the accent."""
        older, read = self._lexicon.traditional(token.text.lower()), draft.word_at(token.start, token.end)
        if older and re.search("[îû]", older) and read and read.confidence and not token.text.islower():
            draft.doubt(token.start, token.end, Reason.AMBIGUOUS_ACCENT, [cased_like(token.text, older)])

    def _suspects(self, text: str, tokens: Sequence[Token]) -> Iterator[tuple[int, bool]]:
        """Words worth a second look, and whether each is in the dictionary."""
        language = self._vocabulary.language
        compounds = re.finditer(rf"{WORD}(?:['’-]{WORD})+", text)
        whole = {at for m in compounds if self._lexicon.is_word(m[0]) for at in range(*m.span())}
        for index, token in enumerate(tokens):
            word = token.text
            is_elided = text[token.end : token.end + 1] in ("'", "’") and word.lower() in language.elisions
            if not token.is_word or is_elided or self._is_code(word) or _is_variable(text, token):
                continue
            if self._vocabulary.knows(word) or token.start in whole:
                is_rare = self._lexicon.frequency(word) < _COMMON_WORD or not self._lexicon.in_dictionary(word)
                if len(word) > 1 and (is_rare or word == "II") and word.lower() not in self._vocabulary.terms:
                    yield index, True
            else:
                yield index, False

    def _is_code(self, word: str) -> bool:
        """Dice, measures, ordinals and references: anything with digits but a word with one slipped in."""
        letters = re.sub(r"\d", "", word)
        if letters == word:
            return False
        is_ordinal = letters in self._vocabulary.language.ordinal_suffixes
        is_quantity = word[0].isdigit() and self._lexicon.is_word(letters)
        return len(letters) < max(3, 2 * (len(word) - len(letters))) or word[-1].isdigit() or is_ordinal or is_quantity

    def _as_is(self, word: str) -> float:
        """The chance that a word missing from the dictionary was printed as it is read."""
        if re.search(r"[|€¢]|^\d|^[a-z]+[\dA-Z][a-zé]|[a-zé]\d[a-zé]", word):
            return _GARBLE
        chance = (_NAME if word[0].isupper() else _JARGON) - _PER_LETTER * max(0, len(word) - _LONG_WORD)
        if not any(_is_usual_misreading(word, candidate) for candidate in self._candidates.for_unknown(word, False)):
            # Loan words and names that people really write, then words that this text repeats.
            if len(word) > 3:
                chance = max(chance, math.log10(self._lexicon.frequency(word) or _UNHEARD_OF) - _WEB_DISCOUNT)
            chance += _PER_DOUBLING * math.log2(max(1, self._vocabulary.seen[word.lower()]))
        return chance

    def _ranked(self, draft: Draft, text: str, tokens: Sequence[Token], index: int, is_known: bool) -> list[Candidate]:
        token = tokens[index]
        find = self._candidates.for_known if is_known else self._candidates.for_unknown
        found = find(token.text, starts_sentence(text, token.start))[:_MOST_CANDIDATES]
        word = draft.word_at(token.start, token.end)
        second_reading = re.findall(WORD, word.other) if word and word.other else []
        is_elided = text[token.start - 1 : token.start] in ("'", "’")
        ranked = []
        for candidate in found:
            if is_elided and fold(candidate.text)[0] not in (self._vocabulary.language.vowels or "s"):
                continue
            # An author's slip that OCR cannot explain by itself is no reason to cut a word in two.
            if " " in candidate.text and any(
                " " not in c.text and c.likelihood > candidate.likelihood + 1 and c.cost <= ANY_EDIT for c in found
            ):
                candidate = candidate._replace(cost=candidate.cost + 1)
            cost = min(candidate.cost, _SECOND_READING) if candidate.text in second_reading else candidate.cost
            if word and (word.confidence or 100) < _UNSURE_BELOW and not is_known:
                cost *= _HARD_TO_READ
            likelihood = candidate.likelihood + self._fit(tokens, index, candidate.text)
            ranked.append(Candidate(candidate.text, likelihood, cost))
        return sorted(self._with_final_accents(tokens, index, ranked), key=lambda candidate: -candidate.score)

    def _fit(self, tokens: Sequence[Token], index: int, word: str) -> float:
        """A bonus for each neighbour that the document has beside this word in another place."""
        parts = [fold(part.text) for part in tokenize(word)]
        own = parts == [fold(tokens[index].text)]
        pairs = [(fold(token.text), parts[0]) for token in tokens[max(0, index - 1) : index] if token.is_word]
        pairs += [(parts[-1], fold(token.text)) for token in tokens[index + 1 : index + 2] if token.is_word]
        # The commonest words stand beside anything, so their company proves little.
        weight = PAIR_BONUS * (_WEAK_COMPANY if self._lexicon.frequency(word) > _UBIQUITOUS else 1)
        own_uses = self._vocabulary.seen[tokens[index].text.lower()] if own else 0
        return weight * sum(self._vocabulary.pairs[pair] > own_uses for pair in pairs)

    def _with_final_accents(self, tokens: Sequence[Token], index: int, ranked: list[Candidate]) -> Iterator[Candidate]:
        """Between déplace and déplacé, the context decides and not the frequency."""
        chances = {candidate.text.lower(): candidate.likelihood for candidate in ranked}
        if self._context.can_answer(FINAL_ACCENT):
            for plain in list(chances):
                if (accented := self._context.with_final_accent(plain)) in chances:
                    odds = self._context.odds(FINAL_ACCENT, tokens, index, plain)
                    top = max(chances[plain], chances[accented])
                    chances[plain], chances[accented] = top - max(0, odds), top + min(0, odds)
        return (candidate._replace(likelihood=chances[candidate.text.lower()]) for candidate in ranked)

    def _is_safe(
        self,
        draft: Draft,
        text: str,
        tokens: Sequence[Token],
        index: int,
        is_known: bool,
        ranked: list[Candidate],
    ) -> bool:
        token, best = tokens[index], ranked[0]
        word = token.text
        only_accents = fold(best.text) == fold(word)
        if word == "II" and starts_sentence(text, token.start):
            return text[token.end : token.end + 2].strip().islower()
        # The shorter limit is for a first letter that was misread too.
        is_short = len(word) < (_NO_NAME_FROM if word[0] == best.text[0].upper() else _NO_NAME_FROM - 1)
        if "’" in best.text and word[0].isupper() and is_short and not starts_sentence(text, token.start):
            return False
        if len(word) == 1 or (len(word) == 2 and best.cost > _DEAREST_IN_TWO_LETTERS):
            return False
        if _is_acronym(text, token):
            return only_accents and len(word) > 3 and not is_known
        plainness = self._plainness(text, token, best)
        rivals = [c for c in ranked[1:] if not plainness or c.cost < ANY_EDIT]
        if rivals and best.score - rivals[0].score < _LEAD_OVER_RIVAL:
            return False
        if is_known:
            return self._beats_real_word(draft, tokens, index, best)
        adds_accent = not best.text.isascii() and sum(map(str.isascii, best.text)) <= sum(map(str.isascii, word))
        dearest = _DEAREST_ACCENT if only_accents and not adds_accent else _DEAREST_CONFUSION
        if best.cost >= dearest:
            # No usual confusion explains it, so it may be the author's own slip. Only a term of the game is safe.
            is_term = best.text.lower() in self._vocabulary.terms or (best.text.istitle() and len(word) > 4)
            is_familiar = is_term and self._vocabulary.trusted[best.text.lower()] >= TERM_WEIGHT
            if not (is_familiar and self.is_damaged and best.cost < _DEAREST_IN_A_TERM):
                return False
        if not self.is_damaged and not only_accents and (best.cost > _DEAREST_WHEN_CLEAN or "’" in best.text):
            return False
        return best.score + plainness - self._as_is(word) >= _LEAD_OVER_READING

    def _plainness(self, text: str, token: Token, best: Candidate) -> float:
        """In a text that lost its accents, a rare word that lacks its own, or a lone Larmure, is no invented name."""
        word = token.text
        is_common_noun = word.islower() or starts_sentence(text, token.start)
        lost_accent = fold(best.text) == fold(word) and best.cost < _USUAL_LOSS and is_common_noun
        lost_apostrophe = best.text[1:2] == "’" and word.istitle() and self._vocabulary.seen[word.lower()] == 1
        is_plain = self._vocabulary.accent_blind and len(word) >= _NO_NAME_FROM and (lost_accent or lost_apostrophe)
        return _PLAIN_LOSS if is_plain else 0

    def _beats_real_word(self, draft: Draft, tokens: Sequence[Token], index: int, best: Candidate) -> bool:
        token = tokens[index]
        word = token.text.lower()
        if self._context.with_final_accent(word) == best.text.lower() or best.text.lower() == word:
            return False
        if (word, best.text.lower()) in self._vocabulary.language.accent_pairs:
            return False
        if self._lexicon.traditional(word) == best.text.lower():
            # Both spellings are right: choose only where the accent could not have been read.
            return self._vocabulary.accent_blind
        read = draft.word_at(token.start, token.end)
        as_is = self._vocabulary.likelihood(word, less=self._vocabulary.seen[word])
        if not self._lexicon.in_dictionary(word):
            as_is = min(as_is, _UNLISTED)
        caution = 1.0 if read and was_read_surely(read) else 0
        caution += 0 if self._vocabulary.accent_blind else _ACCENTS_KEPT
        return best.score - as_is - self._fit(tokens, index, token.text) >= _LEAD_OVER_READING + caution

    def _rejoin(self, draft: Draft) -> None:
        """A word that a false space cut in two, where one part is no word by itself."""

        def rejoined(match: re.Match[str]) -> bool:
            left, right = match[1], match[2]
            parts_are_words = all(self._vocabulary.knows(p) or self._lexicon.spellings(p) for p in (left, right))
            is_common = self._vocabulary.likelihood(left + right) > _RARE and self._vocabulary.knows(left + right)
            return not parts_are_words and is_common and right[0].islower() == left[-1].islower()

        if self.is_damaged:
            matches = re.finditer(r"(?<![\w'’-])([^\W\d_]+) (?=([^\W\d_]+)(?![\w'’]))", draft.masked())
            draft.apply(Edit(*match.span(), match[1], "split-word") for match in matches if rejoined(match))


def _is_usual_misreading(word: str, candidate: Candidate) -> bool:
    """Such misreadings recur, in one text and on the web, so their frequency is no sign of a real word."""
    is_of_a_common_word = candidate.cost < 2 and candidate.likelihood > _COMMON and word.islower()
    lost_apostrophe = "’" in candidate.text and candidate.cost < _LOST_APOSTROPHE and len(word) >= _NO_NAME_FROM
    return candidate.cost < 1 or fold(candidate.text) == fold(word) or is_of_a_common_word or lost_apostrophe


def _is_acronym(text: str, token: Token) -> bool:
    """Short capitals, or a short word with capitals inside it (LdV)."""
    word = token.text
    if word.isupper():
        return len(word) <= (2 if in_capitals(text, token.start) else 4)
    return len(word) <= 4 and word[0].isupper() and word[-1].isupper()


def _is_variable(text: str, token: Token) -> bool:
    """A lone letter that stands for a quantity, a unit, an ending or an item: x, 3 m, joueur(s), b)."""
    if len(token.text) > 1:
        return False
    around = text[max(0, token.start - 2) : token.start] + "_" + text[token.end : token.end + 1]
    return token.text in "xnkzgp" or re.fullmatch(r"\D?\s_\s", around) is None
