"""The order of the passes over a document's texts."""

from collections.abc import Sequence
from functools import partial

from pipeline.correct import accents, digits, hyphens, legibility, marks, phrases, typography
from pipeline.correct.borrowings import borrowed
from pipeline.correct.draft import Draft
from pipeline.correct.spelling import Speller
from pipeline.correct.vocabulary import Vocabulary
from pipeline.language.french import Context, load_context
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
        draft.leave_alone(partial(borrowed, lexicon=lexicon))
    misread = [draft for draft in drafts if lexicon.language.dictionaries and _may_be_misread(draft, method)]
    was_scanned = method == "ocr" and len(misread) > len(drafts) / 2
    was_damaged = is_proven = False
    # The text that each draft had when it was last typeset.
    settled: dict[Draft, str] = {}
    for _ in range(_MOST_ROUNDS):
        before = [draft.text for draft in drafts]
        vocabulary = Vocabulary(drafts, lexicon, game)
        speller = Speller(vocabulary, context, was_scanned)
        was_damaged |= speller.is_damaged
        is_proven = vocabulary.is_proven_damaged = is_proven or speller.finds_damage
        for draft in misread:
            draft.spares_typed = method == "ocr"
            _mend(draft, vocabulary, speller, terms, context, was_scanned=method == "ocr")
            draft.spares_typed = False
        for draft in drafts:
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
        phrases.doubt_doubled_words(draft, vocabulary)
        legibility.doubt_hard_readings(draft, vocabulary)
    if speller.is_damaged:
        phrases.doubt_odd_phrases(drafts, vocabulary)


def _may_be_misread(draft: Draft, method: str) -> bool:
    """A PDF may have one word in a picture, and all the others in its text layer."""
    return method == "dump" or (method == "ocr" and bool(draft.read_words()))


def _mend(
    draft: Draft, vocabulary: Vocabulary, speller: Speller, terms: phrases.Terms, context: Context, was_scanned: bool
) -> None:
    is_damaged = speller.is_damaged or was_scanned
    digits.mend_digits(draft, vocabulary, is_damaged)
    marks.mend_marks(draft, vocabulary, is_damaged)
    if was_scanned:
        marks.mend_scanned_marks(draft, vocabulary)
    terms.respell(draft, vocabulary)
    speller.correct(draft)
    if draft.is_title:
        terms.mend_title(draft, vocabulary)
    accents.restore_accents(draft, vocabulary, context)
    accents.remove_false_accents(draft, vocabulary, context)
