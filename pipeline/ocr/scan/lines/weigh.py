"""Chooses between two readings of a few words, by the dictionary and by each reader's own confidence."""

import re
from itertools import product
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from pipeline.language.lexicon import Lexicon
from pipeline.model.reading import ALONE
from pipeline.ocr.scan.lines.engines import Sign, Transcript
from pipeline.ocr.scan.lines.phrase import AGREED
from pipeline.text.normalise import fold

# Evidence, all in log10: for being a word; for what Tesseract is wholly sure of; for an accent that only it saw.
_REAL, _TESSERACT, _ACCENT = 4.5, 1.5, 2.0
# Likewise, for a word that is so many times commoner than a rare one.
_COMMON, _FAR_COMMONER, _RARE = 3.0, 30, 1e-6
# No single character counts for more than this against a reading, however sure PP-OCRv6 is.
# Leaving one out counts twice, since Tesseract is given only the ink that we kept.
_WORST = 5.0
# A rival that is no further behind than this is not ruled out.
_CLOSE = 1.0
# A digit that Tesseract is less sure of than this, in place of a real word, is no number.
_DEBRIS = 0.6
# Both readers miss faint accents and old-style digits, and seldom invent them. From this chance, one is believed.
_FAINT = 0.2
# Under this chance, a sign is a mere guess.
GUESS = 0.4
_MOST_DIFFERENCES = 4
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_NUMBER = re.compile(r"[+-]?\d+\+?")
_CODE = re.compile(r"\d*[dD]?\d+|[A-Z]{2,3}\d*|[xX]\d+|\d+[xX]")
# What Tesseract, which has no bullet, makes of one.
_BULLETS = "-+*«»e°.=¢©"
_SYMBOLS = "%&@#*©®€£"
_SAME_IN_BOTH_CASES = "cosuvwxz"


class Stretch(NamedTuple):
    """What both readers make of the same part of a line."""

    signs: list[Sign]
    theirs: str
    sureness: float
    limits: tuple[float, float]
    # Whether there are more marks than PP-OCRv6 has read. It passes over old-style digits.
    has_spare_ink: bool

    @property
    def ours(self) -> str:
        return "".join(sign.text for sign in self.signs)


class Choice(NamedTuple):
    text: str
    confidence: int
    # The other reading, if that is not ruled out.
    rival: str | None = None


class _Edit(NamedTuple):
    start: int
    end: int
    new: str

    def on(self, text: str) -> str:
        return text[: self.start] + self.new + text[self.end :]


def numbers_in(text: str) -> list[str]:
    return _NUMBER.findall(re.sub(r"(?<=[+-]) (?=\d)", "", text.replace("–", "-")))


def fold_each(text: str) -> str:
    """Folds a text letter by letter, so that it keeps its length."""
    return "".join(fold(character)[:1] or character for character in text)


def gist(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def is_real(text: str, lexicon: Lexicon) -> bool:
    """Whether a text is made of real words. Numbers, dice and acronyms count as real."""
    language = lexicon.language

    def is_word(part: str) -> bool:
        if len(part) == 1 and part.isalpha():
            return part.lower() in language.one_letter_words or part == "X"
        is_ordinal = part[0].isdigit() and part.lstrip("0123456789") in language.ordinal_suffixes
        # Small capitals are read in either case.
        spelt = part.upper() if re.search(r"[A-Z]{2}.*[a-zà-ÿ]|[a-zà-ÿ].*[A-Z]{2}", part) else part
        return is_ordinal or bool(_CODE.fullmatch(part)) or (not part[0].isdigit() and lexicon.is_word(spelt))

    without_elisions = re.sub(r"(\w+)'(?=\w)", lambda m: "" if m[1].lower() in language.elisions else m[0], text)
    return all(
        is_word(part) or is_word(part.removesuffix("'s")) for part in re.findall(r"\w+(?:'\w+)?|\|", without_elisions)
    )


def chosen(stretch: Stretch, transcript: Transcript, lexicon: Lexicon) -> Choice:
    if any(sign.text.isdecimal() and sign.chance < GUESS for sign in stretch.signs) and stretch.ours == stretch.theirs:
        # A guess bears nothing out. Both readers may make a digit of an arrow.
        return Choice(stretch.ours, ALONE, "")
    choice = _by_known_confusion(stretch.ours, stretch.theirs, lexicon) or _by_evidence(stretch, transcript, lexicon)
    if choice.text != stretch.ours or choice.rival is not None:
        return choice
    seconds = [_second_readings(sign, transcript) for sign in stretch.signs]
    accented = "".join(map(_accented, stretch.ours, seconds))
    if accented != choice.text and is_real(accented, lexicon):
        return Choice(accented, ALONE, choice.text if is_real(choice.text, lexicon) else None)
    # An old-style digit is nearly a small letter.
    figures = "".join(next(filter(str.isdecimal, own), old) for old, own in zip(stretch.ours, seconds, strict=True))
    if figures.isdecimal() and numbers_in(choice.text) and not is_real(choice.text, lexicon):
        return Choice(figures, ALONE, choice.text)
    return choice


def _second_readings(sign: Sign, transcript: Transcript) -> list[str]:
    chances = transcript.chances[abs(transcript.xs - sign.x).argmin()]
    return [transcript.alphabet[index] for index in (chances > _FAINT).nonzero()[0]]


def _accented(letter: str, readings: list[str]) -> str:
    forms = (form for form in readings if not form.isascii() and fold(form) == letter.lower())
    return next((form.upper() if letter.isupper() else form.lower() for form in forms), letter)


def _by_known_confusion(ours: str, theirs: str, lexicon: Lexicon) -> Choice | None:
    """The right reading, where the readers agree or differ only as one of them is known to."""
    if ours == theirs or (ours == "•" and theirs in _BULLETS):
        return Choice(ours, AGREED)
    if ours.replace("–", "-") == theirs:
        # Tesseract's dashes are all made hyphens. Before a number, one is its sign, unless it is a range's.
        return Choice(re.sub(r"(?<!\d)–(?=\d)", "-", ours), AGREED)
    if ours != (level := ours.translate(_LOWERED)):
        # Tesseract has no superscripts, so it cannot bear one out.
        return Choice(ours, ALONE, level)
    if ours[1:] == theirs[1:] and ours[1:].islower() and ours[0].lower() == theirs[0].lower() in _SAME_IN_BOTH_CASES:
        # Its height will tell if it is a small letter.
        return Choice(ours[0].upper() + ours[1:], AGREED)
    if re.fullmatch("[Il]{2,3}", ours) and theirs in ("I", "l") and not is_real(ours, lexicon):
        # The strokes of a slanted Roman numeral run together.
        return Choice("I" * len(ours), ALONE, "I")
    capitals = max(ours, theirs, key=str.isupper)
    if ours.replace("l", "I") == theirs.replace("l", "I") and capitals.isupper():
        # Many faces draw I and l alike. Among capitals it is an I.
        return Choice(capitals, ALONE)
    # PP-OCRv6 hardly knows the ligature, and Tesseract does not invent it.
    tied = re.sub("(?i)(œ)e", r"\1", theirs)
    if "œ" in tied.lower() and is_real(tied, lexicon) and not numbers_in(ours + theirs):
        return Choice(tied, AGREED)
    if re.sub(r"(?<=\d)°$", "e", ours) == theirs and is_real(theirs, lexicon):
        return Choice(theirs, ALONE)
    return None


def _by_evidence(stretch: Stretch, transcript: Transcript, lexicon: Lexicon) -> Choice:
    ours, theirs = stretch.ours, stretch.theirs
    options = _options(stretch, transcript, lexicon)
    best = max(options, key=options.__getitem__)
    is_debris = (stretch.sureness < _DEBRIS or not re.fullmatch(r"[\w +-]+", theirs)) and not numbers_in(ours)
    is_debris = is_debris and best == ours and len(best) > 1 and is_real(best, lexicon)
    if numbers_in(ours) != numbers_in(theirs) and not is_debris:
        return Choice(best, ALONE, theirs if numbers_in(best) != numbers_in(theirs) else ours)
    if set(best).intersection(_SYMBOLS) - set(ours):
        # Tesseract alone reads a symbol in an icon that was not found.
        return Choice(best, ALONE, ours)
    if gist(ours) == gist(theirs):
        return Choice(best, AGREED)
    if (
        best == ours
        and "".join(gist(ours)) == "".join(gist(theirs))
        and is_real(ours, lexicon) > is_real(theirs, lexicon)
    ):
        # The same letters, which make words only as one reader has spaced them.
        return Choice(best, AGREED)
    weakest = round(100 * min(sign.chance for sign in stretch.signs))
    rivals = [text for text in options if gist(text) != gist(best) and options[text] > options[best] - _CLOSE]
    # A word is not in doubt for a rival that is none.
    rivals = [text for text in rivals if is_real(text, lexicon) or not is_real(best, lexicon)]
    if stretch.has_spare_ink and not rivals and _signs_in(theirs) > _signs_in(best) == 0:
        # Tesseract has read a letter in ink that is left over, as it does in a thin icon.
        return Choice(best, ALONE, "")
    if stretch.sureness < _DEBRIS and _signs_in(best) < _signs_in(ours) - 1:
        # Tesseract has hardly read this stretch, so its silence does not rule those letters out.
        rivals.append(ours)
    confidence = ALONE if gist(best) != gist(ours) else min(ALONE, weakest)
    return Choice(best, confidence, max(rivals, key=options.__getitem__, default=None))


def _options(stretch: Stretch, transcript: Transcript, lexicon: Lexicon) -> dict[str, float]:
    """The readings that mix the two.

    Each difference is weighed apart, since one reader may have the accent and the other the full stop.
    """
    ours = stretch.ours
    merits = {edit: _merit(edit, stretch, transcript) for edit in _differences(ours, stretch.theirs)}
    likeliest = sorted(merits, key=merits.__getitem__)[-_MOST_DIFFERENCES:]
    blends = [
        [edit for edit, is_taken in zip(likeliest, taken, strict=True) if is_taken]
        for taken in product((False, True), repeat=len(likeliest))
    ]
    options = {}
    for edits in [*blends, list(merits)]:
        text = ours
        for edit in sorted(edits, reverse=True):
            text = edit.on(text)
        words = text.split()
        if _signs_in(text) < min(_signs_in(ours), _signs_in(stretch.theirs)):
            # Both readers saw something there, though not the same thing.
            continue
        real_share = sum(len(word) for word in words if is_real(word, lexicon)) / max(1, sum(map(len, words)))
        if not words and not ours.strip(".,'"):
            real_share = 1
        options[text.strip()] = sum(merits[edit] for edit in edits) + _REAL * real_share
    if stretch.theirs in options and _is_far_commoner(stretch.theirs, ours, lexicon):
        options[stretch.theirs] += _COMMON
    return options


def _is_far_commoner(one: str, other: str, lexicon: Lexicon) -> bool:
    """Whether a word is a common one, and the other is so rare that a misreading would give it more often."""
    if len(gist(one)) != 1 or len(gist(other)) != 1 or fold(one) == fold(other) or not is_real(other, lexicon):
        return False
    common, rare = (lexicon.frequency(gist(text)[0]) for text in (one, other))
    return rare < _RARE < common / _FAR_COMMONER


def _signs_in(text: str) -> int:
    return sum(map(str.isalnum, text))


def _merit(edit: _Edit, stretch: Stretch, transcript: Transcript) -> float:
    """How much speaks for taking Tesseract's side on one difference."""
    ours = stretch.ours
    old, new = ours[edit.start : edit.end], edit.new
    if not edit.start and new == "e" and not old.strip("• ") and re.match(r' ?["A-Z]', ours[edit.end :]):
        # A bullet before a capital.
        return -2 * _WORST
    if (old, new) == ("", " ") and re.fullmatch(r"1\d|\d1", ours[max(0, edit.start - 1) : edit.end + 1]):
        # A 1 is as wide as the other digits, so it has blanks beside it.
        return -2 * _WORST
    if old == "I" and not new.strip() and "II" in ours[max(0, edit.start - 1) : edit.end + 1]:
        # Tesseract runs the strokes of a Roman numeral together.
        return -2 * _WORST
    merit = transcript.likelihood(edit.on(ours), *stretch.limits) - transcript.likelihood(ours, *stretch.limits)
    merit = max(merit, -_WORST if new else -2 * _WORST)
    if stretch.has_spare_ink and len(new.strip()) > len(old.strip()) and re.search(r"[\w$]", new):
        merit = max(merit, 0 if re.search(r"[\d$]", new) else -_CLOSE)
    if fold(new) == fold(old) and old.isascii() != new.isascii():
        return merit + (_ACCENT if old.isascii() else -_ACCENT)
    if (old, new) == (".", "") and edit.end == len(ours) and ours.endswith("r."):
        # Tesseract takes a stop that is tucked under an r for a part of it.
        return merit
    trust = _TESSERACT * stretch.sureness**3
    # PP-OCRv6 drops letters more often than Tesseract invents them.
    return merit + (2 * trust if not old and new.isalpha() else trust)


def _differences(one: str, other: str) -> list[_Edit]:
    """Where two readings differ.

    A letter and its accented form are lined up with each other. A run in the other case is one difference.
    """
    edits: list[_Edit] = []
    for op in Levenshtein.opcodes(fold_each(one), fold_each(other)):
        old, new = one[op.src_start : op.src_end], other[op.dest_start : op.dest_end]
        if len(old) != len(new):
            edits.append(_Edit(op.src_start, op.src_end, new))
            continue
        for at, (ours, theirs) in enumerate(zip(old, new, strict=True), op.src_start):
            carries_on = edits and edits[-1].end == at and one[edits[-1].start : at].swapcase() == edits[-1].new
            if ours != theirs == ours.swapcase() and carries_on:
                edits[-1] = _Edit(edits[-1].start, at + 1, edits[-1].new + theirs)
            elif ours != theirs:
                edits.append(_Edit(at, at + 1, theirs))
    return edits
