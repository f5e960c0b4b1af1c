"""Inside one card: its title, number, paragraphs, colour and illustration."""

import re
import statistics
from itertools import pairwise, zip_longest

import numpy as np

from pipeline.model.doubt import Doubt
from pipeline.model.reading import Box, Line, Origin, Paragraph, Region, Word
from pipeline.ocr.lines import ends_sentence, opens_with_label
from pipeline.ocr.scan.geometry import Array, centre, holds, shared_height, union
from pipeline.ocr.scan.layout.cardcolour import card_colour
from pipeline.ocr.scan.layout.cardtitle import title_rows
from pipeline.ocr.scan.layout.flow import Row, paragraphs_of, rows_of
from pipeline.ocr.scan.layout.icons import lone_plus_signs
from pipeline.ocr.scan.layout.illustration import find_illustration
from pipeline.ocr.scan.lines.recognise import FIGURE, Phrase, Reader
from pipeline.ocr.scan.load.textlayer import UNREADABLE

# After a slash comes the size of the deck. A small figure there is more likely a statistic.
_NUMBER = re.compile(r"[(#]?(?:[Nn]° ?)?(\d{1,3})(?:/0*(?:1[6-9]|[2-9]\d|\d{3}))?\)?")
_SMALL_PRINT = 0.72


def card_region(image: Array, phrases: list[Phrase], number: Phrase | None, reader: Reader) -> Region:
    height = len(image)
    region = Region("card", [], Origin())
    if number:
        phrases = [p for p in phrases if not holds(_with_badge(number), centre(p.box)) or len(p.text) > 3]
        phrases = [*(p for p in phrases if p is not number), number]
    texts = [phrase for phrase in phrases if reader.is_text(phrase)]
    long = [phrase for phrase in texts if len(phrase.text) > 3]
    if not long:
        return region
    size = statistics.median(phrase.size for phrase in long for _ in phrase.words)
    texts = [p for p in texts if p is not number and (len(p.text) > 3 or _is_in_the_flow(p, long, size))]
    for phrase in phrases:
        phrase.box = union([phrase.box, *(w.box for w in phrase.words if w.box and w.text == UNREADABLE)])
    line = max(long, key=lambda phrase: len(phrase.text)).lettering
    for box in lone_plus_signs(line, [phrase.box for phrase in texts]) if line else []:
        texts.append(Phrase([Word("+", box, 99), Word(UNREADABLE, box, 99)], box, size, None))
    rows = rows_of(texts)
    title = title_rows(rows, size)
    body = [row for row in rows if not any(row is other for other in title)]
    for row in title:
        # What stands far out beside a title is a cost or an icon.
        aside = [p for p in row.phrases if len(p.text) <= 3 and not _touches(p, row.main, 2.5 * p.size)]
        row.phrases = [p for p in row.phrases if not any(p is other for other in aside)]
        region.doubts += [Doubt(p.text, "stray-text", []) for p in aside if re.search(r"\d", p.text)]
        # So is an emblem at either end of it.
        for end in (0, -1):
            if len(words := row.main.words) > 1 and words[end].text in (UNREADABLE, "•"):
                del words[end]
    longest = max(rows, key=lambda row: len(row.text))
    while len(body) > 1 and body[-1].box[1] > 0.87 * height and _is_small_print(body[-1], longest, size):
        region.small_print = f"{body.pop().text} {region.small_print}".strip()
    _restore_stops(body)
    if title:
        region.paragraphs.append(Paragraph([Line(row.text, row.words) for row in title], "title"))
    if number:
        region.paragraphs.append(Paragraph([Line(_NUMBER.sub(r"\1", number.text), number.words)], "number"))
        if number.confidence < 70 or number.words[0].other:
            region.doubts.append(Doubt(number.text, "card-number", []))
    region.paragraphs += paragraphs_of(body, reader.lexicon.language)
    for paragraph in region.paragraphs[bool(title) :]:
        # A paragraph that stops on "of", "the" or a hyphen has lost its last words, or ends in an icon.
        last = paragraph.lines[-1].text.rpartition(" ")[2]
        if last in reader.lexicon.language.function_words or re.search("[a-zé]-$", last):
            region.doubts.append(Doubt(last, "unreadable", []))
    region.colour = card_colour(image, title, body)
    badges = [p for p in phrases if p is number or (_is_figure(p, size) and p.confidence > 88 and p.text != "1")]
    art = region.origin.illustration = find_illustration(image, [*(p.box for p in texts), *map(_with_badge, badges)])
    region.doubts += _unread(phrases, [p for p in [*texts, number] if p], body, size, art)
    return region


def _restore_stops(body: list[Row]) -> None:
    """A full stop and a comma differ by a few pixels, and no section ends with a comma."""
    for row, following in zip_longest(body, body[1:]):
        if row.words[-1].confidence is not None and (not following or opens_with_label(following.text)):
            row.words[-1].text = re.sub(r"(?<=[\w)]),$", ".", row.words[-1].text)


def _with_badge(phrase: Phrase) -> Box:
    left, top, right, bottom = phrase.box
    margin = round(0.8 * phrase.size)
    return left - margin, top - margin, right + margin, bottom + margin


def _is_figure(phrase: Phrase, size: float) -> bool:
    """A cost or a statistic, in clear type of a fair size. A lone stroke is too common in art to be taken for 1."""
    lettering = phrase.lettering
    is_clear = phrase.confidence >= 40 and (not lettering or (lettering.is_on_bare_ground and lettering.clutter < 0.06))
    is_stroke = phrase.text == "1" and (phrase.confidence < 88 or phrase.box[2] - phrase.box[0] < 0.3 * phrase.size)
    return is_clear and phrase.size > 0.7 * size and not is_stroke and FIGURE.fullmatch(phrase.text) is not None


def _is_small_print(row: Row, longest: Row, size: float) -> bool:
    """Tiny, or smaller than the text and set outside its box."""
    if FIGURE.fullmatch(row.main.text) and row.main.size > _SMALL_PRINT * size:
        return False
    ours, theirs = row.main.lettering, longest.main.lettering
    is_outside = ours and theirs and np.abs(np.subtract(ours.background, theirs.background)).max() > 70
    return row.main.size < size * (1.05 if is_outside and not ends_sentence(row.text) else _SMALL_PRINT)


def card_number(image: Array, phrases: list[Phrase], reader: Reader) -> Phrase | None:
    """Digits that stand by themselves near the top or the foot, towards a side."""
    height, width = image.shape[:2]
    long = [phrase for phrase in phrases if len(phrase.text) > 3 and reader.is_text(phrase)]
    found = []
    for phrase in phrases if long else []:
        left, top, right, bottom = phrase.box
        is_in_a_corner = (bottom < 0.2 * height or top > 0.86 * height) and (
            right < 0.25 * width or left > 0.75 * width
        )
        is_clear = phrase.confidence >= 50 and (not phrase.lettering or phrase.lettering.clutter < 0.1)
        is_alone = not any(other is not phrase and _touches(phrase, other, 1.5 * other.size) for other in long)
        if _NUMBER.fullmatch(phrase.text) and is_in_a_corner and is_clear and is_alone:
            found.append(phrase)
    return max(found, key=lambda p: p.confidence + 30 * (shared_height(p.box, long[0].box) > 0.5), default=None)


def _touches(one: Phrase, other: Phrase, reach: float) -> bool:
    return shared_height(one.box, other.box) > 0.5 and max(one.box[0] - other.box[2], other.box[0] - one.box[2]) < reach


def _is_in_the_flow(phrase: Phrase, long: list[Phrase], size: float) -> bool:
    """A word or two is text where it stands beside a line or just under one."""
    if phrase.words[0].confidence is None:
        return True
    is_under = any(
        0 < phrase.box[3] - p.box[3] < 2.6 * size and p.box[0] - size < phrase.box[0] < p.box[2] for p in long
    )
    is_beside = any(_touches(phrase, other, 5 * other.size) and 0.5 < phrase.size / other.size < 1.4 for other in long)
    is_sure_number = FIGURE.fullmatch(phrase.text) is not None and phrase.text != "1" and phrase.size > 0.7 * size
    is_sure_number &= phrase.confidence > 88 or (len(phrase.text) > 1 and _is_figure(phrase, size))
    is_short_title = (
        phrase.text.isalpha() and phrase.text[0].isupper() and len(phrase.text) > 1 and phrase.confidence > 80
    )
    is_short_title &= phrase.size > size and bool(phrase.lettering and phrase.lettering.is_on_bare_ground)
    return is_short_title or is_beside or (is_under and 0.55 < phrase.size / size < 1.5) or is_sure_number


def _unread(phrases: list[Phrase], kept: list[Phrase], body: list[Row], size: float, art: Box | None) -> list[Doubt]:
    """Lettering that was left out, and icons or words missing from the middle of a line."""
    doubts = []
    for phrase in phrases:
        lettering = phrase.lettering
        if not lettering or any(phrase is other for other in kept):
            continue
        if _is_figure(phrase, size) and not (art and holds(art, centre(phrase.box))):
            doubts.append(Doubt(phrase.text, "stray-text", []))
        elif (
            lettering.is_on_bare_ground
            and 0.4 * size < phrase.size < 2.2 * size
            and _is_between_rows(phrase, body, size)
        ):
            above = [row for row in body if row.box[1] < phrase.box[1]][-1]
            doubts.append(Doubt(above.words[-1].text, "unreadable", []))
        if not (0.5 if len(lettering.marks) > 1 else 0.7) * size < phrase.size < 2 * size:
            continue
        neighbour = next((p for row in body for p in row.phrases if _touches(phrase, p, 1.5 * size)), None)
        if neighbour and lettering.clutter < 0.1 and not opens_with_label(neighbour.text):
            beside = neighbour.words[0 if phrase.box[0] < neighbour.box[0] else -1]
            doubts.append(Doubt(beside.text, "unreadable", []))
        elif lettering.is_plain_text and lettering.clutter < 0.04:
            doubts.append(Doubt(phrase.text or "…", "unreadable", []))
    return doubts


def _is_between_rows(phrase: Phrase, body: list[Row], size: float) -> bool:
    """On a line of its own, in the midst of the text."""
    _, top, _, bottom = phrase.box
    return (
        any(
            0 <= top - upper.box[3] < 1.5 * size and 0 <= lower.box[1] - bottom < 1.5 * size
            for upper, lower in pairwise(body)
        )
        and phrase.box[0] > min(row.box[0] for row in body) - size
        and phrase.box[2] < max(row.box[2] for row in body)
    )
