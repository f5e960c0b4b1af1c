"""Misread signs: icon debris, broken apostrophes, and letters read for digits."""

import re

from pipeline.correct.digits import AS_DIGITS
from pipeline.correct.draft import Draft
from pipeline.correct.vocabulary import Vocabulary
from pipeline.model.doubt import Reason
from pipeline.text.tokens import in_capitals, starts_sentence

_APOSTROPHE = "['’‘`´]"
_LETTER = r"[^\W\d_]"
_LIGATURES = {"ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff", "ﬃ": "ffi", "ﬄ": "ffl"}


def remove_debris(draft: Draft) -> None:
    """A line that the reader found to hold no words. A digit in it becomes a doubt."""
    draft.substitute(r"(?s).+", "", "debris")


def mend_encoding(draft: Draft) -> None:
    draft.substitute("[ﬀ-ﬄ]", lambda match: _LIGATURES[match[0]], "typography")
    # A PDF's icon font gives a character with no meaning: it is printed as an empty box, and doubted.
    for match in re.finditer("\ufffd+", draft.text):
        draft.doubt(*match.span(), Reason.UNREADABLE)
    draft.substitute("\ufffd+", "[[blank]]", "debris")
    draft.substitute(r"\u00ad(?![ \t]*\n)|\u200b", "", "typography")


def mend_marks(draft: Draft, vocabulary: Vocabulary, is_damaged: bool) -> None:
    language = vocabulary.language
    if "l" in language.elisions:
        _mend_elisions(draft, vocabulary, is_damaged)
    if not is_damaged:
        return

    # A speck between two words.
    def without_speck(match: re.Match[str]) -> str:
        return match[1] + " " if vocabulary.knows(match[1]) and vocabulary.knows(match[2]) else match[0]

    draft.substitute(r"(?<![\w.])([a-zà-ÿ]{3,})\.(?=([a-zà-ÿ]{3,})(?![\w.]))", without_speck, "debris")
    draft.substitute(r"(?<=[.!?]) +[-~_=|]$", "", "debris")
    if language.units:
        draft.substitute(rf"(?<=\d)(?=(?:{'|'.join(sorted(language.units))})\b)", " ", "split-word")

    # Tall round signs among small letters, which make no word as letters.
    def with_zeros(match: re.Match[str]) -> str:
        return match[0] if vocabulary.lexicon.spellings(match[0].lower()) else match[0].replace("O", "0")

    draft.substitute(r"\b[a-z]+O{2,}[a-z]+\b", with_zeros, "digit")
    if vocabulary.accent_blind and "à" in language.accents:
        # An ampersand stands between names; before a small letter it is a misread à.
        draft.substitute(r"(?<=\s)(?:&|a&|&a|a4|4a)(?=\s+[a-zé'’|]|\s+I['’])", "a", "confusion")
    for match in re.finditer(r"(?<!\S)[®©§¤¥£@~^¢|{}]+(?!\S)", draft.masked()):
        draft.doubt(*match.span(), Reason.UNREADABLE)


def mend_scanned_marks(draft: Draft, vocabulary: Vocabulary) -> None:
    """Slips of Tesseract's own that, in a text from elsewhere, could be the author's choice."""

    def comma(match: re.Match[str]) -> str:
        is_word = vocabulary.lexicon.in_dictionary(match[1]) and match[1] not in vocabulary.language.abbreviations
        return match[1] + "," if is_word else match[0]

    draft.substitute(r"\b([a-zà-ÿ]{4,})\.(?=\s[a-zà-ÿ]{2})", comma, "confusion")
    draft.substitute(r"(?<=[^\W\d]{2}):(?=[^\W\d]{2})", ": ", "confusion")
    # A label with a dash for its value says that there is none.
    draft.substitute(r"(?<=\w:) [-–]{2}$", "", "debris")
    draft.substitute(r"(?<=[:;,])\.(?=\s)", "", "debris")
    draft.substitute(r"(?<=[A-Z]{2}[+-])[rIlsz](?![\w'’])", lambda match: match[0].translate(AS_DIGITS), "digit")
    if "er" in vocabulary.language.ordinal_suffixes:
        draft.substitute(r"(?<=\b(?:[Ll]e|[DdAa]u)\s)[lI](?=er\s)", "1", "digit")
    # An l with a tail is read as a capital.
    tailed = "|".join(word[1:] for word in sorted(vocabulary.language.function_words) if word[0] == "l")
    if tailed:
        draft.substitute(rf"(?<=[a-zà-ÿÀ,\d]\s)L(?=(?:(?:{tailed}|ui)\s|['’])[a-zà-ÿ\d])", "l", "confusion")
    # A sign where a count belongs is a digit of the old style.
    for match in re.finditer(
        r"\w+\s?[?%$#](?=\s[a-zà-ÿ])(?<!\d%)(?<!\d\s%)|\b(?:\w+ez|de|perd|gagne)\s\+(?=\s[a-z])",
        draft.masked(),
    ):
        draft.doubt(*match.span(), Reason.NUMBER_UNSURE)


def _mend_elisions(draft: Draft, vocabulary: Vocabulary, is_damaged: bool) -> None:
    language = vocabulary.language
    vowel = f"(?i:[{language.vowels}{language.foreign_accents}{language.accents}€])"
    elided = rf"(?<![\w'’])((?i:{'|'.join(sorted(language.elisions))}))"
    draft.substitute(rf"(?<={_LETTER}){_APOSTROPHE}(?:{_APOSTROPHE}|/)(?={_LETTER})", "'", "apostrophe")

    def article(match: re.Match[str]) -> str:
        is_capital = starts_sentence(match.string, match.start()) or in_capitals(match.string, match.start())
        return ("L" if is_capital else "l") + match[1]

    draft.substitute(rf"(?<![\w'’])(?:[I|1\[]|[Il|]{{2}})({_APOSTROPHE})(?={vowel}{_LETTER})", article, "confusion")
    if not is_damaged:
        return

    # The apostrophe between an article and a capital is small, and easily lost.
    def with_apostrophe(match: re.Match[str]) -> str:
        return f"{match[1]}'" if vocabulary.lexicon.spellings(match[2]) else match[0]

    draft.substitute(rf"\b([LDld])(?=({vowel}(?<![a-zà-ÿ])[a-zà-ÿ]{{3,}})\b)", with_apostrophe, "apostrophe")
    # An apostrophe that opens a word and is never closed lost its l.
    unclosed = rf"(?!.{{0,200}}?{_LETTER}[.!?]?['’](?![\w’']))"
    draft.substitute(rf"(?s)(?<=[\w&,]\s)(['’])(?={vowel}{_LETTER}){unclosed}", r"l\1", "apostrophe")
    draft.substitute(rf"{elided}(?: ['’]|['’] )(?={vowel}{_LETTER})", r"\1'", "apostrophe")
