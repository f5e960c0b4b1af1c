"""Tidies the words of a deck's titles, and doubts those that the other titles speak against."""

import re
from collections.abc import Iterator
from itertools import pairwise

from pipeline.model.reading import Word
from pipeline.ocr.scan.layout.face import Face
from pipeline.ocr.scan.layout.zones import coverage, share_at
from pipeline.ocr.scan.lines.phrase import GARBLED, UNREADABLE, UNSURE, Phrase

# What is printed on this many cards is a type or a label, rather than a name.
RECURRING = 3
# Lettering in the art seldom reads as more letters than this.
FEW_LETTERS = 3
MOSTLY = 0.6
MANY_CARDS = 6
# In heights of a capital: the widest gap between the letters of one word.
_LETTER_GAP = 0.3
# What the art reads as, at the ends of a title.
_STREAKS = "'\"="


def review_titles(faces: list[Face]) -> None:
    titles = [face.title for face in faces if face.title]
    for title in titles:
        _tidy(title)
    _even_the_case(titles)
    _doubt_misplaced(faces)
    _doubt_odd_words(titles)
    _doubt_lost_initials(titles)


def _tidy(title: list[Phrase]) -> None:
    """Takes a streak of the art off either end, and evens out the case of a face that has but one."""
    letters = [letter for line in title for letter in line.text if letter.isalpha()]
    is_mixed = any(re.search(r"[A-ZÀ-Ý]{2}[a-zà-ÿ]|[a-zà-ÿ][A-ZÀ-Ý]{2}", line.text) for line in title)
    for line in (line for line in title if not line.is_typed):
        is_streaked = sum(map(line.text.count, _STREAKS)) == 1 and not line.is_on_calm_ground
        if is_streaked and min(len(word.text) for word in line.words) > 1:
            line.words[0].text = line.words[0].text.lstrip(_STREAKS)
            line.words[-1].text = line.words[-1].text.rstrip(_STREAKS)
        if is_mixed and sum(map(str.isupper, letters)) > MOSTLY * len(letters):
            for word in line.words:
                word.confidence = word.confidence if word.is_sure or word.text.isupper() else UNSURE
                word.text = word.text.upper()


def _even_the_case(titles: list[list[Phrase]]) -> None:
    """Puts every title in capitals if most are. Small capitals are read in either case."""
    in_capitals = sum(all(line.text.isupper() for line in title) for title in titles)
    if len(titles) >= MANY_CARDS and in_capitals > MOSTLY * len(titles):
        for line in (line for title in titles for line in title if re.search(r"\w[A-ZÀ-Ý]", line.text)):
            for word in line.words if not line.is_typed else []:
                word.text, word.other = word.text.upper(), word.other and word.other.upper()


def _doubt_misplaced(faces: list[Face]) -> None:
    """Doubts a title if its card has another text at a place where more of the titles are."""
    titled = coverage(faces, ((face, line.box) for face in faces for line in face.title))
    for face in (face for face in faces if face.title and len(faces) > RECURRING):
        least = max(MOSTLY / 2, *(share_at(titled, face, line.box) for line in face.title))
        if any(share_at(titled, face, phrase.box) > least for phrase in face.rest):
            face.title[0].words[0].confidence, face.title[0].words[0].other = UNSURE, None


def _doubt_odd_words(titles: list[list[Phrase]]) -> None:
    """Doubts the words of a title that only one reader gives.

    That holds for a few letters in the art, and for any word if both readers agree on most titles.
    """
    agreed = sum(all(word.is_sure for line in title for word in line.words) for title in titles)
    is_telling = agreed >= max(RECURRING, MOSTLY * len(titles))
    for line in (line for title in titles for line in title):
        may_be_art = (len(line.text) <= FEW_LETTERS and not line.is_on_calm_ground) or line.confidence < GARBLED
        for word in line.words:
            if not word.is_sure and (may_be_art or (is_telling and len(word.text) > FEW_LETTERS)):
                word.confidence = UNSURE
        for word in [] if line.is_typed else _beside_icons(line):
            word.confidence = UNSURE


def _doubt_lost_initials(titles: list[list[Phrase]]) -> None:
    """Doubts a title that opens on a small letter, where most have a capital. The art may have hidden its own."""
    firsts = [title[0].words[0] for title in titles if not title[0].is_typed]
    if sum(word.text[0].isupper() for word in firsts) > MOSTLY * len(firsts):
        for word in (word for word in firsts if word.text.islower()):
            word.confidence = UNSURE


def _beside_icons(line: Phrase) -> Iterator[Word]:
    """The words with an icon inside the title or right against them. It may be a ligature or an ornate letter."""
    for one, other in pairwise(line.words):
        is_against = one.box and other.box and other.box[0] - one.box[2] < _LETTER_GAP * line.size
        if other.text == UNREADABLE and one.text[-1].isalnum() and (is_against or other is not line.words[-1]):
            yield one
        elif one.text == UNREADABLE and other.text[0].isalnum() and is_against:
            yield other
