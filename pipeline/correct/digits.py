"""Letters read for digits, and the language's other slips that only their neighbours give away."""

import re

from pipeline.correct.draft import Draft, Edit
from pipeline.correct.vocabulary import Vocabulary
from pipeline.model.doubt import Reason

AS_DIGITS = str.maketrans("lI|rOoSsz", "111100552")
_LONGEST = 12
# Nobody writes these, however clean the rest of the text: ld6, 2D1O, 1O, +O, + l.
_GARBLED_NUMBER = re.compile(
    r"""(?<![\w|])[lI|](?=[dD]\d[\dO]*\b)
    | (?:(?<=\b[dD])|(?<=\b[\dlI][dD])|(?<=\b\d\d[dD]))(?:[1-9][\dO]*O[\dO]*|[1-9]o{1,2}|[lI][02]0?|lOO?)(?!\w)
    | (?<![\w|])[1-9]\d*O[\dO]*(?!\w)
    | (?:(?<=\+)|(?<=[ /(][-−]))O(?![\w'’-])
    | (?:(?<=\+)|(?<=\+[ ])|(?<=[A-Z ][-−])|(?<=^[-−]))l(?![\w'’]|[ ]['’])""",
    re.VERBOSE | re.MULTILINE,
)


def mend_digits(draft: Draft, vocabulary: Vocabulary, is_damaged: bool) -> None:
    draft.apply(_garbled_numbers(draft))
    if not is_damaged:
        return
    draft.substitute(r"(?<=\d)[1Il|]\)(?=\d)", "D", "digit")
    draft.substitute(r"(?<=[A-Z ][+-])\|(?![\w'’])", "1", "digit")
    for pattern, right in vocabulary.language.slips:
        draft.substitute(pattern, right, "digit" if right.isdigit() else "confusion")


def doubt_digits(draft: Draft, vocabulary: Vocabulary) -> None:
    """What was not mended, since the text is typed or seems well read."""
    text = draft.masked()
    slips = [(*m.span(), right) for pattern, right in vocabulary.language.slips for m in re.finditer(pattern, text)]
    for start, end, right in [*slips, *(edit[:3] for edit in _garbled_numbers(draft))]:
        is_number = any(map(str.isdigit, right + text[start:end]))
        # The whole word, which is what a person can find and answer.
        before, after = (
            re.findall(r"\w*\Z", text[max(0, start - _LONGEST) : start])[0],
            re.findall(r"^\w*", text[end : end + _LONGEST])[0],
        )
        reason = Reason.NUMBER_UNSURE if is_number else Reason.UNUSUAL_PHRASE
        draft.doubt(start - len(before), end + len(after), reason, [before + right + after])


def _garbled_numbers(draft: Draft) -> list[Edit]:
    return [Edit(*m.span(), m[0].translate(AS_DIGITS), "digit") for m in _GARBLED_NUMBER.finditer(draft.masked())]
