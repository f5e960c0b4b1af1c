"""Inside one card: its title, number, paragraphs, colour and illustration."""

import re
import statistics

import numpy as np

from pipeline.model.doubt import Doubt
from pipeline.model.reading import Box, Line, Origin, Paragraph, Region
from pipeline.ocr.lines import ends_sentence, is_in_capitals, opens_with_label
from pipeline.ocr.scan.flow import Row, paragraphs_of, rows_of
from pipeline.ocr.scan.geometry import Array, centre, holds, shared_height, shrunk, union
from pipeline.ocr.scan.illustration import find_illustration
from pipeline.ocr.scan.recognise import FIGURE, Phrase, Reader
from pipeline.ocr.scan.textlayer import UNREADABLE

# In pixels of a card: how far apart the tops of two titles may be, if the cards share a design.
SAME_HEIGHT = 25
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
    rows = rows_of(texts)
    title = _title_rows(rows, size)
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
    # A full stop and a comma differ by a few pixels, and no card's text ends with a comma.
    if body and (final := body[-1].words[-1]).confidence is not None:
        final.text = re.sub(r"(?<=[\w)]),$", ".", final.text)
    if title:
        region.paragraphs.append(Paragraph([Line(row.text, row.words) for row in title], "title"))
    if number:
        region.paragraphs.append(Paragraph([Line(_NUMBER.sub(r"\1", number.text), number.words)], "number"))
        if number.confidence < 70 or number.words[0].other:
            region.doubts.append(Doubt(number.text, "card-number", []))
    region.paragraphs += paragraphs_of(body, reader.lexicon.language)
    region.doubts += _unread(phrases, [p for p in [*texts, number] if p], body, size)
    for paragraph in region.paragraphs[bool(title) :]:
        # A paragraph that stops on "of", "the" or a hyphen has lost its last words, or ends in an icon.
        last = paragraph.lines[-1].text.rpartition(" ")[2]
        if last in reader.lexicon.language.function_words or re.search("[a-zé]-$", last):
            region.doubts.append(Doubt(last, "unreadable", []))
    region.colour = _colour(image, title, body)
    printed = [phrase.box for phrase in texts] + [_with_badge(p) for p in phrases if p is number or _is_figure(p, size)]
    region.origin.illustration = find_illustration(image, printed)
    return region


def title_top(card: Region) -> int | None:
    titles = (paragraph for paragraph in card.paragraphs if paragraph.use == "title")
    return min((word.box[1] for title in titles for word in title.lines[0].words if word.box), default=None)


def _with_badge(phrase: Phrase) -> Box:
    left, top, right, bottom = phrase.box
    margin = round(0.8 * phrase.size)
    return left - margin, top - margin, right + margin, bottom + margin


def _is_figure(phrase: Phrase, size: float) -> bool:
    """A cost or a statistic, in clear type of a fair size. A lone stroke is too common in art to be taken for 1."""
    lettering = phrase.lettering
    is_clear = phrase.confidence >= 50 and (not lettering or (lettering.is_on_bare_ground and lettering.clutter < 0.06))
    return is_clear and phrase.size > 0.7 * size and phrase.text != "1" and FIGURE.fullmatch(phrase.text) is not None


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
    return is_beside or (is_under and 0.55 < phrase.size / size < 1.5) or is_sure_number


def _title_rows(rows: list[Row], size: float) -> list[Row]:
    """The first row that stands out, with the rows under it that are set alike."""
    weight = statistics.median(row.main.weight for row in rows[1:] or rows) or 1

    def prominence(index: int) -> float:
        row = rows[index]
        rest = [other.main.size for other in rows if other is not row] or [size]
        is_heavy = row.main.weight > 1.2 * weight or all(word.bold for word in row.words)
        score = (
            4 * min(0.6, row.main.size / min(size, statistics.median(rest)) - 1) + is_heavy + is_in_capitals(row.text)
        )
        is_sentence = row.text.endswith((".", ",")) or (opens_with_label(row.text) and not is_in_capitals(row.text))
        stands_apart = index + 1 == len(rows) or rows[index + 1].box[1] - row.box[3] > 1.2 * size
        is_short = row.box[2] - row.box[0] < 0.9 * max(other.box[2] - other.box[0] for other in rows)
        heads_a_sentence = index == 0 and is_short and len(rows) > 1 and not rows[1].text[0].islower()
        return (
            score
            + 0.7 * heads_a_sentence
            + 0.8 * stands_apart
            - 1.2 * is_sentence
            - 0.5 * index
            - 3 * (sum(map(str.isalpha, row.text)) < 2)
        )

    first = max(range(min(4, len(rows))), key=prominence)
    if prominence(first) < 0.5:
        return []

    def is_set_alike(upper: Row, lower: Row) -> bool:
        one, other = upper.main, lower.main
        is_close = lower.box[1] - upper.box[3] < 1.1 * one.size
        same_weight = abs(one.weight - other.weight) <= 0.16 * one.weight and one.words[0].bold == other.words[0].bold
        same_case = is_in_capitals(upper.text) == is_in_capitals(lower.text) or len(lower.text) < 4
        is_body = UNREADABLE in lower.text or (ends_sentence(lower.text) and not lower.text.endswith(("!", "?")))
        return is_close and same_weight and same_case and 0.68 < other.size / one.size < 1.3 and not is_body

    start, end = first, first + 1
    while start > 0 and is_set_alike(rows[start - 1], rows[start]):
        start -= 1
    while end < min(len(rows), start + 3) and is_set_alike(rows[end - 1], rows[end]):
        end += 1
    return rows[start:end]


def _unread(phrases: list[Phrase], kept: list[Phrase], body: list[Row], size: float) -> list[Doubt]:
    """Lettering that was left out, and icons or words missing from the middle of a line."""
    doubts = []
    for phrase in phrases:
        lettering = phrase.lettering
        if not lettering or any(phrase is other for other in kept):
            continue
        if _is_figure(phrase, size) and phrase.confidence >= 60:
            doubts.append(Doubt(phrase.text, "stray-text", []))
        if not (0.5 if len(lettering.marks) > 1 else 0.7) * size < phrase.size < 2 * size:
            continue
        neighbour = next((p for row in body for p in row.phrases if _touches(phrase, p, 1.5 * size)), None)
        if neighbour and lettering.clutter < 0.1 and not opens_with_label(neighbour.text):
            beside = neighbour.words[0 if phrase.box[0] < neighbour.box[0] else -1]
            doubts.append(Doubt(beside.text, "unreadable", []))
        elif lettering.is_plain_text and lettering.clutter < 0.04:
            doubts.append(Doubt(phrase.text or "…", "unreadable", []))
    return doubts


def _colour(image: Array, title: list[Row], body: list[Row]) -> str:
    """The most telling colour of the design: behind the title, in the frame, behind the text, or of the title's ink."""
    small = shrunk(image, 300)[0]
    candidates: list[tuple[float, Array]] = []
    for rows, importance in ((title, 1.0), (body, 1.1)):
        if letterings := [row.main.lettering for row in rows if row.main.lettering]:
            candidates.append((importance, np.median([each.background for each in letterings], axis=0)))
    for inset in (1, 2, 4, 7, 11):
        sides = [
            small[20:-20, inset],
            small[20:-20, -1 - inset],
            small[-1 - inset, 20:-20],
            small[inset, 20:-20],
        ]
        ring = np.concatenate(sides).astype(int)
        if len(ring) and np.mean(abs(ring - np.median(ring, axis=0)).max(axis=1) < 30) > 0.6:
            candidates.append((1.0, np.median(ring, axis=0)))
    if title and (lettering := title[0].main.lettering):
        picture, left, top = lettering.lifted
        ink = image[top : top + picture.shape[0], left : left + picture.shape[1]][picture < 60]
        candidates += [(0.7, np.median(ink, axis=0))] if len(ink) else []
    if not candidates:
        return "#ffffff"
    # Pale tints are paper. With no colour at all, what is behind the title tells most.
    merits = [
        importance * float(np.ptp(colour)) * (1 if colour.min() < 170 else 0.4) for importance, colour in candidates
    ]
    colour = candidates[int(np.argmax(merits)) if max(merits) > 14 else 0][1]
    return "#" + bytes(colour.astype(int).tolist()).hex()
