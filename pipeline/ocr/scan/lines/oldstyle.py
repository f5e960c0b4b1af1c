"""Old-style digits, which the readers take for letters: a 1 is a short I, and a 5 is an s that hangs under the line."""

import re
from collections.abc import Iterator

import numpy as np
from rapidfuzz.distance import Levenshtein

from pipeline.language.lexicon import Lexicon
from pipeline.model.geometry import Array, components
from pipeline.model.reading import ALONE, Word
from pipeline.ocr.scan.lines.focus import Line
from pipeline.ocr.scan.lines.pictures import of_figure
from pipeline.ocr.scan.lines.strip import Mark, Strip
from pipeline.ocr.scan.lines.weigh import is_real

# In heights of a capital: the most that a small letter rises, and how far under the line a hanging digit reaches.
_SMALL_LETTER, _HANGS = 0.85, 0.15
# Of a 1: its greatest width in its heights, and the share of its height that its stem fills.
_SLENDER, _UPRIGHT = 0.7, 0.9
# In pixels of a strip, how far past its ink a digit may be read; and its least share of the chance of any digit.
_LAG, _MOSTLY = 4, 0.7
_HANGING, _TAILED = "34579", "gjpqyçJQ"
_LOOKS_LIKE_A_NUMBER = re.compile(r"\(?[+-]?([\dIiloOsS]{1,3})[.,;)]*")
_AS_DIGITS = str.maketrans("IiloOsS", "1110055")


def with_small_ones(words: list[Word], marks: list[Mark], strip: Strip) -> None:
    """Takes a lone I for a 1, with a doubt, if it is no taller than the small letters."""
    for word in (word for word in words[1:] if re.fullmatch(r"[Ii]{1,2}[.,]?", word.text)):
        left = word.box[0] if word.box else 0
        mark = min(marks, key=lambda mark: abs(mark.x - left), default=None)
        if mark and mark.height < _SMALL_LETTER * strip.size:
            word.text, word.confidence, word.other = re.sub("[Ii]", "1", word.text), ALONE, word.text


def with_ones_before_icons(words: list[Word], line: Line) -> list[Word]:
    """Takes a short stem that stands alone before an icon for a 1, with a doubt. It is read as an i, or passed over."""
    strip = line.cut.strip
    runs = strip.in_words(line.letters)
    for before, (mark, *others) in zip([[], *runs], runs, strict=False):
        is_an_amount = not others and any(0 < icon.box[0] - mark.box[2] < strip.size for icon in line.icons)
        there = [w for w in words if w.box and w.box[0] - _LAG <= mark.box[2] + _LAG and mark.box[0] <= w.box[2]]
        if not (is_an_amount and _is_drawn_as("1", mark, strip)) or any(
            re.search(r"\d|[+-].?$", w.text) for w in there
        ):
            continue
        for word in there:
            assert word.box
            if len(word.text) == 1 or (word.text[-1] in "iIl" and len(word.text) > len(before)):
                word.text = word.text[:-1]
            word.box = (*word.box[:2], min(word.box[2], before[-1].box[2]) if before else word.box[2], 0)
        one = Word("1", (mark.box[0], 0, mark.box[2], 0), ALONE, "")
        words = sorted([*(word for word in words if word.text), one], key=lambda word: word.box or ())
    return words


def with_lookalikes(words: list[Word], marks: list[Mark], strip: Strip, lexicon: Lexicon) -> None:
    """Takes letters for the digits that they are drawn as, with a doubt. Both readers may give 5o or so for 50."""
    for word in words if lexicon.language.dictionaries else []:
        if not (found := _LOOKS_LIKE_A_NUMBER.fullmatch(word.text)) or found[1].isdecimal():
            continue
        digits, own = found[1].translate(_AS_DIGITS), _marks_of(word, marks, strip)
        own = own[1:] if len(own) > len(digits) and word.text[0] in "(+" else own
        # An o and a 0 may be drawn alike, so only a sign, a short I or the dictionary tells them apart.
        may_be_a_word = "5" not in digits and word.text[0] not in "+-I" and is_real(found[1], lexicon)
        changed = ((new, mark) for old, new, mark in zip(found[1], digits, own, strict=True) if old != new)
        if len(own) == len(digits) and not may_be_a_word and all(_is_drawn_as(d, mark, strip) for d, mark in changed):
            word.text, word.confidence, word.other = word.text.replace(found[1], digits), ALONE, word.text


def disputes(line: Line, words: list[Word], lexicon: Lexicon) -> Iterator[tuple[Word, list[tuple[Word, Array]]]]:
    """The words in which one reader took digits for letters, each with the digits that Tesseract has yet to confirm.

    Their ink is no letter's, so that reader is held to digits. The two must still give the same number.
    """
    theirs = {word.text for reading in line.readings for word in reading}
    for word in (word for word in words if word.other):
        assert line.transcript
        found = _disputed_digits(word, line.letters, line.cut.strip, lexicon)
        shares = [line.transcript.share_of(digit, mark.box[0], mark.box[2] + _LAG) for digit, mark in found]
        if min(shares, default=0) > _MOSTLY:
            unseen = [] if word.text in theirs else found
            yield word, [(Word(digit, None, ALONE, ""), of_figure(mark.mask)) for digit, mark in unseen]


def _disputed_digits(word: Word, marks: list[Mark], strip: Strip, lexicon: Lexicon) -> list[tuple[str, Mark]]:
    """The digits of a word that its other reading lacks, with their ink. Empty unless that ink can be no letter."""
    text, other = (re.sub(r"\W", "", each or "") for each in (word.text, word.other))
    own = _marks_of(word, marks, strip)
    # A small capital I is a word in some languages.
    if len(own) != len(text) or not other or (len(other) == len(text) and is_real(other, lexicon)):
        return []
    edits = Levenshtein.editops(text, other)
    signs = {re.sub(r"\w", "", each or "") for each in (word.text, word.other)}
    if len(signs) > 1 or any(edit.tag == "insert" for edit in edits):
        return []
    found = [(text[e.src_pos], own[e.src_pos], other[e.dest_pos] if e.tag == "replace" else " ") for e in edits]
    # Nothing in its ink tells a 0 from an o.
    are_digits = all(d != "0" and _is_drawn_as(d, mark, strip) and rival not in _TAILED for d, mark, rival in found)
    is_another_number = any(rival.isdecimal() for *_, rival in found)
    return [(digit, mark) for digit, mark, _ in found] if are_digits and not is_another_number else []


def _marks_of(word: Word, marks: list[Mark], strip: Strip) -> list[Mark]:
    """The run of marks, between two spaces, that is nearest to a word."""
    assert word.box
    middle = (word.box[0] + word.box[2]) / 2
    own = min(strip.in_words(marks), key=lambda run: max(run[0].box[0] - middle, middle - run[-1].box[2]), default=[])
    return [_with_its_tail(mark, strip) for mark in own]


def _with_its_tail(mark: Mark, strip: Strip) -> Mark:
    """A mark with the hairlines that hang from it, which may be too faint to be a part of it."""
    left, top, right, _ = mark.box
    is_drawn = strip.is_drawn(np.s_[top : max(mark.box[3], strip.band.stop), left:right])
    labels, _ = components(is_drawn.view(np.uint8))
    is_own = is_drawn & np.isin(labels, labels[: mark.height][mark.mask])
    height = int(is_own.any(axis=1).sum())
    return Mark((left, top, right, top + height), is_own[:height]) if height > mark.height else mark


def _is_drawn_as(digit: str, mark: Mark, strip: Strip) -> bool:
    rise, drop = (strip.baseline - mark.box[1]) / strip.size, (mark.box[3] - strip.baseline) / strip.size
    if digit in "01":
        is_a_stem = mark.width < _SLENDER * mark.height and mark.mask[:, mark.width // 2].mean() > _UPRIGHT
        return bool(rise < _SMALL_LETTER and abs(drop) < _HANGS and is_a_stem == (digit == "1"))
    return digit in _HANGING and rise < _SMALL_LETTER and drop > _HANGS
