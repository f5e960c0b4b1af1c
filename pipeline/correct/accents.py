"""Real words that lost their accent (a for à, ou for où, joue for joué), told by their context."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pipeline.correct.draft import Draft, Edit
from pipeline.correct.vocabulary import Vocabulary
from pipeline.language.french import DIGIT, FINAL_ACCENT, Context
from pipeline.model.doubt import Reason
from pipeline.text.tokens import Token, cased_like, in_capitals, starts_sentence

# In log10 odds. Where accents cannot be read at all, the better guess is taken; elsewhere it must be clear.
_CLEAR, _CLEAR_WHEN_BLIND = 1.0, 0.0
_CLOSE_CALL = 0.4
_CLEAR_CAPITAL = 1.3
# An accent that was read is seldom wrong.
_LIKELY_FALSE, _PLAINLY_FALSE = -1.8, -3.0
# Cards count things far more than the model's training text does, so a 4 needs strong evidence against it.
_FOUR_FOR_A_GRAVE = -1.7
# Where accents can be read, the odds for one from which its absence is doubted.
_WORTH_A_DOUBT = 0.3


class _Question(NamedTuple):
    """A word that has an accented twin, with the odds for the twin and those from which it is changed."""

    token: Token
    accented: str
    odds: float
    threshold: float


def restore_accents(draft: Draft, vocabulary: Vocabulary, context: Context) -> None:
    edits = []
    for token, accented, odds, threshold in _questions(draft, vocabulary, context):
        if odds > threshold and _may_change(draft, token, vocabulary):
            edits.append(Edit(token.start, token.end, accented, "context"))
            if odds < _CLOSE_CALL:
                draft.doubt(token.start, token.end, Reason.AMBIGUOUS_ACCENT, [token.text])
    draft.apply(edits)


def _may_change(draft: Draft, token: Token, vocabulary: Vocabulary) -> bool:
    """A scanned capital always may: both readers are apt to miss its accent, or to invent one."""
    is_a_scanned_capital = token.text.isupper() and draft.word_at(token.start, token.end) is not None
    return is_a_scanned_capital or vocabulary.may_change(draft, token.start, token.end)


def doubt_accents(draft: Draft, vocabulary: Vocabulary, context: Context) -> None:
    for token, accented, odds, threshold in _questions(draft, vocabulary, context):
        if odds > (-_CLOSE_CALL if threshold == _CLEAR_WHEN_BLIND else _WORTH_A_DOUBT):
            reason = Reason.NUMBER_UNSURE if token.text.isdigit() else Reason.AMBIGUOUS_ACCENT
            twice = f"{token.text} {token.text}"
            if draft.text.endswith(twice, 0, token.end) and not draft.text[: token.end - len(twice)][-1:].isalpha():
                draft.doubt(
                    token.end - len(twice), token.end, Reason.UNUSUAL_PHRASE, [token.text, f"{token.text} {accented}"]
                )
            else:
                draft.doubt(token.start, token.end, reason, [accented])


def remove_false_accents(draft: Draft, vocabulary: Vocabulary, context: Context) -> None:
    """The French model gives a stressed OU the accent of OÙ, and at times an a that of à."""
    draft.apply(
        Edit(token.start, token.end, plain, "context")
        for token, plain, odds in _accented_words(draft, vocabulary, context)
        if (odds < -_CLOSE_CALL if plain.isupper() else odds < _PLAINLY_FALSE) and _may_change(draft, token, vocabulary)
    )


def doubt_false_accents(draft: Draft, vocabulary: Vocabulary, context: Context) -> None:
    for token, plain, odds in _accented_words(draft, vocabulary, context):
        if odds < _LIKELY_FALSE:
            draft.doubt(token.start, token.end, Reason.AMBIGUOUS_ACCENT, [plain])


def _accented_words(draft: Draft, vocabulary: Vocabulary, context: Context) -> Iterator[tuple[Token, str, float]]:
    language = vocabulary.language
    plain_of = {accented: plain for plain, accented in language.accent_pairs if accented in language.false_accents}
    for index, token in enumerate(draft.tokens()):
        if (plain := plain_of.get(token.text.lower())) and context.can_answer(plain):
            is_stressed = token.text.isupper() and len(plain) > 1 and not in_capitals(draft.text, token.start)
            if is_stressed or token.text.islower():
                yield token, cased_like(token.text, plain), _odds(context, plain, draft, index)


def _questions(draft: Draft, vocabulary: Vocabulary, context: Context) -> Iterator[_Question]:
    text, tokens = draft.masked(), draft.tokens()
    language, is_blind = vocabulary.language, vocabulary.accent_blind
    twins: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for plain, accented in language.accent_pairs:
        question = f"{plain}>{accented}" if f"{plain}>{accented}" in language.context_cues else plain
        twins[plain] += [(accented, question)] * context.can_answer(question)
    for index, token in enumerate(tokens):
        word = token.text.lower()
        if token.text in ("4", "A") and is_blind and text[token.start - 1 : token.end + 1].strip() == token.text:
            if word == "4" and token.start and context.can_answer(DIGIT):
                yield _Question(token, "à", _odds(context, DIGIT, draft, index) + _FOUR_FOR_A_GRAVE, _CLEAR_WHEN_BLIND)
            elif word == "a" and twins.get("a") and _is_sign(text, token) and _is_amid_small_letters(tokens, index):
                # Where there is a B, an A is likely a name too.
                threshold = math.inf if vocabulary.as_written["B"] else _CLEAR_CAPITAL
                yield _Question(token, "à", _odds(context, "a", draft, index), threshold)
                continue
        if twins.get(word) and not _is_sign(text, token):
            odds, accented, question = max((_odds(context, q, draft, index), twin, q) for twin, q in twins[word])
        elif (
            word not in vocabulary.terms
            and context.can_answer(FINAL_ACCENT)
            and (twin := context.with_final_accent(word))
        ):
            odds, accented, question = _odds(context, FINAL_ACCENT, draft, index, word), twin, FINAL_ACCENT
        else:
            continue
        accented = cased_like(token.text, accented)
        letter = next(new for new, old in zip(accented, token.text, strict=True) if new != old)
        rate = max(vocabulary.loss_rate(letter), 0.5 if token.text == "A" else 0)
        threshold = _CLEAR_WHEN_BLIND if is_blind and (len(accented) <= 2 or token.text.isupper()) else _CLEAR
        # After a comma either word can open a clause (", ou il perd"), and only grammar may change it.
        follows_comma = index > 0 and tokens[index - 1].text == ","
        if follows_comma and word in language.clause_openers and context.by_grammar(question, tokens, index) <= 0:
            threshold = math.inf
        yield _Question(token, accented, odds + math.log10(rate), threshold)


def _odds(context: Context, question: str, draft: Draft, index: int, word: str = "") -> float:
    """Each round asks again about every word, and most drafts have not changed since the last."""
    key = (question, index)
    if key not in draft.odds:
        draft.odds[key] = context.odds(question, draft.tokens(), index, word)
    return draft.odds[key]


def _is_amid_small_letters(tokens: list[Token], index: int) -> bool:
    around = [token.text for token in tokens[max(0, index - 1) : index + 2] if token is not tokens[index]]
    return len(around) == 2 and all(text.islower() or text.isdigit() for text in around)


def _is_sign(text: str, token: Token) -> bool:
    """The A of "plan A", "A." or "a)", the a of "a-t-il", and a stressed OU."""
    if token.text.lower() != "a":
        return token.text.isupper() and not in_capitals(text, token.start)
    if not re.match(r"\**\s+[^\s:=+]|-", text[token.end : token.end + 6]) or text.startswith("-t", token.end):
        return True
    opens = starts_sentence(text, token.start) or re.search(
        r"(?:\n|: ?|:\*+ )$", text[max(0, token.start - 4) : token.start]
    )
    return token.text == "A" and not opens and not in_capitals(text, token.start)
