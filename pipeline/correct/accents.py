"""Real words that lost their accent (a for à, ou for où, joue for joué), told by their context."""

import math
import re
from collections.abc import Iterator

from pipeline.correct.context import DIGIT, FINAL_ACCENT, Context
from pipeline.correct.draft import Draft, Edit
from pipeline.correct.tokens import Token, cased_like, in_capitals, starts_sentence, tokenize
from pipeline.correct.vocabulary import Vocabulary

# In log10 odds. Where accents cannot be read at all, the better guess is taken; elsewhere it must be clear.
_CLEAR, _CLEAR_WHEN_BLIND = 1.0, 0.0
_CLOSE_CALL = 0.4
# Cards count things far more than the model's training text does, so a 4 needs strong evidence against it.
_FOUR_FOR_A_GRAVE = -1.7


def restore_accents(draft: Draft, vocabulary: Vocabulary, context: Context) -> None:
    edits = []
    for token, accented, odds in _questions(draft, vocabulary, context):
        if odds > _threshold(token, accented, vocabulary):
            edits.append(Edit(token.start, token.end, accented, "context"))
            if odds < _CLOSE_CALL:
                draft.doubt(token.start, token.end, "ambiguous-accent", [token.text])
    draft.apply(edits)
    # The French model gives a stressed OU the accent of OÙ.
    for plain, accented in vocabulary.language.accent_pairs:
        if len(plain) > 1 and accented.upper() in draft.text and context.can_answer(plain):
            tokens = tokenize(draft.masked())
            stressed = (
                i for i, t in enumerate(tokens) if t.text == accented.upper() and not in_capitals(draft.text, t.start)
            )
            wrong = (tokens[index] for index in stressed if context.odds(plain, tokens, index) < -_CLOSE_CALL)
            draft.apply(Edit(token.start, token.end, plain.upper(), "context") for token in wrong)


def doubt_accents(draft: Draft, vocabulary: Vocabulary, context: Context) -> None:
    for token, accented, odds in _questions(draft, vocabulary, context):
        if odds > (-_CLOSE_CALL if _threshold(token, accented, vocabulary) == _CLEAR_WHEN_BLIND else 0.3):
            reason = "number-unsure" if token.text.isdigit() else "ambiguous-accent"
            draft.doubt(token.start, token.end, reason, [accented])


def _threshold(token: Token, accented: str, vocabulary: Vocabulary) -> float:
    is_guess = vocabulary.accent_blind and (len(accented) <= 2 or token.text.isupper())
    return _CLEAR_WHEN_BLIND if is_guess else _CLEAR


def _questions(draft: Draft, vocabulary: Vocabulary, context: Context) -> Iterator[tuple[Token, str, float]]:
    """Each word that has an accented twin, with the odds for the twin, given how many accents were lost."""
    text = draft.masked()
    tokens = tokenize(text)
    pairs = dict(vocabulary.language.accent_pairs)
    for index, token in enumerate(tokens):
        word = token.text.lower()
        if word == "4" and vocabulary.accent_blind and context.can_answer(DIGIT):
            if re.fullmatch(r"\s4\s", text[token.start - 1 : token.end + 1]):
                yield token, "à", context.odds(DIGIT, tokens, index) + _FOUR_FOR_A_GRAVE
            continue
        if word in pairs and context.can_answer(word) and not _is_sign(text, token):
            accented, odds = pairs[word], context.odds(word, tokens, index)
        elif (twin := context.with_final_accent(word)) and context.can_answer(FINAL_ACCENT):
            if word in vocabulary.terms:
                continue
            accented, odds = twin, context.odds(FINAL_ACCENT, tokens, index, word)
        else:
            continue
        accented = cased_like(token.text, accented)
        letter = next(new for new, old in zip(accented, token.text, strict=True) if new != old)
        rate = max(vocabulary.loss_rate(letter), 0.5 if token.text == "A" else 0)
        yield token, accented, odds + math.log10(rate)


def _is_sign(text: str, token: Token) -> bool:
    """The A of "plan A", "A." or "a)", the a of "a-t-il", and a stressed OU."""
    if token.text.lower() != "a":
        return token.text.isupper() and not in_capitals(text, token.start)
    if not re.match(r"\**\s+[^\s:=+]|-", text[token.end : token.end + 6]) or text[token.end :].startswith("-t"):
        return True
    opens = starts_sentence(text, token.start) or re.search(
        r"(?:\n|: ?|:\*+ )$", text[max(0, token.start - 4) : token.start]
    )
    return token.text == "A" and not opens and not in_capitals(text, token.start)
