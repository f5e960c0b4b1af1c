"""Line-end hyphens: those that the typesetter added go, those that belong to the word stay."""

import re

from pipeline.correct.draft import Draft, Edit
from pipeline.correct.vocabulary import Vocabulary
from pipeline.text.normalise import fold

# The last group is the rest of the word and its punctuation, after which the line now ends.
_BROKEN = re.compile(
    r"(?<!\w)(\w+)([-‐¬\u00ad])\*{0,3}[ \t]*\n(?:[ \t]*\n(?=[a-zà-ÿ]))?[ \t]*\*{0,3}(\w+)(\S*)( (?=\S)|)"
)
# Frequencies: from which a syllable is a common word, and under which nobody writes the two halves as one.
_COMMON_PART, _UNWRITTEN = 3e-6, 2e-7
# Two words this frequent make a compound, such as "face-up", however short the second.
_EVERYDAY = 2e-4


def join_broken_words(draft: Draft, vocabulary: Vocabulary) -> None:
    # A word broken twice overlaps its own first match, so it takes another round.
    for _ in range(3):
        edits = []
        for match in _BROKEN.finditer(draft.masked()):
            left, mark, right, _, space = match.groups()
            hyphen = "-" if mark in "-‐" and _keeps_hyphen(left, right, vocabulary) else ""
            between = draft.text[match.end(2) : match.start(3)]
            stars = "" if between.count("*") in (2, 4, 6) and between[0] == between[-1] else "*" * between.count("*")
            rest = draft.text[match.start(3) : match.end(4)]
            # A lone star inside a word would be a product, so italic takes in the whole word.
            joined = left + hyphen + stars + rest
            if stars == "*" and not hyphen:
                joined = left + rest + stars if between[0] == stars else stars + left + rest
            edits.append(Edit(*match.span(), joined + "\n" * len(space), "hyphen"))
        if not edits:
            return
        draft.apply(edits)


def _keeps_hyphen(left: str, right: str, vocabulary: Vocabulary) -> bool:
    language, lexicon = vocabulary.language, vocabulary.lexicon
    joined = left + right
    if left[-1].isdigit() or right[0].isdigit():
        return True
    if vocabulary.seen[joined.lower()] or joined.lower() in vocabulary.terms:
        return False
    if right[0].isupper() and not left.isupper():
        return True
    if lexicon.in_dictionary(joined) or lexicon.spellings(joined):
        return False
    if left.lower() in language.hyphen_prefixes:
        return True
    if not all(vocabulary.knows(part) or lexicon.spellings(part) for part in (left, right)):
        return False
    if fold(right) in map(fold, language.hyphen_suffixes):
        return True
    # Two real words make a compound, unless they are the syllables of a word that the dictionary lacks.
    is_common = all(
        max(map(lexicon.frequency, [part, *lexicon.spellings(part)])) > _COMMON_PART
        or vocabulary.seen[part.lower()] > 1
        for part in (left, right)
    )
    is_no_ending = len(right) > 2 or min(map(lexicon.frequency, (left, right))) > _EVERYDAY
    return is_no_ending and (is_common or len(left) > 4) and lexicon.frequency(joined) < _UNWRITTEN
