"""The order of the passes over a document's texts."""

from collections.abc import Sequence

from pipeline.correct import accents, digits, hyphens, legibility, marks, phrases, typography
from pipeline.correct.context import load_context
from pipeline.correct.draft import Draft
from pipeline.correct.spelling import Speller
from pipeline.correct.vocabulary import Vocabulary
from pipeline.language.lexicon import Lexicon
from pipeline.model.game import Game

# Mended words are context for their neighbours. Rounds go on until one changes nothing, which is
# also what makes a second run change nothing.
_MOST_ROUNDS = 6


def correct_drafts(
    drafts: Sequence[Draft], lexicon: Lexicon, game: Game, method: str = "dump", typeset: bool = True
) -> None:
    """Corrects the drafts together, since each is evidence for the others.

    What an author typed (`method` "typed") cannot be misread: its words are doubted and never changed.
    """
    context = load_context(lexicon.language.code)
    terms = phrases.Terms(game)
    for draft in drafts:
        marks.mend_encoding(draft)
    vocabulary = Vocabulary(drafts, lexicon, game)
    for draft in drafts:
        hyphens.join_broken_words(draft, vocabulary)
    was_damaged = False
    # The text that each draft had when it was last typeset.
    settled: dict[Draft, str] = {}
    for _ in range(_MOST_ROUNDS):
        before = [draft.text for draft in drafts]
        vocabulary = Vocabulary(drafts, lexicon, game)
        speller = Speller(vocabulary, context, was_scanned=method == "ocr")
        was_damaged |= speller.is_damaged
        for draft in drafts:
            if method != "typed" and lexicon.language.dictionary:
                digits.mend_digits(draft, vocabulary, speller.is_damaged)
                marks.mend_marks(draft, vocabulary, speller.is_damaged)
                if method == "ocr":
                    marks.mend_scanned_marks(draft, vocabulary)
                terms.respell(draft, vocabulary)
                speller.correct(draft)
                if draft.is_title:
                    terms.mend_title(draft, vocabulary)
                accents.restore_accents(draft, vocabulary, context)
                accents.remove_false_accents(draft, vocabulary, context, speller.is_damaged)
            accents.doubt_accents(draft, vocabulary, context)
            if typeset and settled.get(draft) != (text := draft.text):
                typography.typeset(draft, lexicon)
                settled[draft] = text
        if before == [draft.text for draft in drafts]:
            break
    speller.is_damaged = was_damaged and method != "typed"
    for draft in drafts:
        digits.doubt_digits(draft, vocabulary)
        speller.raise_doubts(draft)
        accents.doubt_false_accents(draft, vocabulary, context)
        legibility.doubt_hard_readings(draft, vocabulary)
    if speller.is_damaged:
        phrases.doubt_odd_phrases(drafts, vocabulary)
