"""Which phrases are each card's title: they stand out, differ from card to card, and are where the others are."""

import re
import statistics
from collections import Counter
from itertools import pairwise
from operator import itemgetter

from pipeline.model.boxes import centre
from pipeline.model.geometry import colour_distance
from pipeline.ocr.lines import is_in_capitals, may_be_small_capitals, opens_with_label
from pipeline.ocr.scan.layout.face import Face
from pipeline.ocr.scan.layout.flow import pitch
from pipeline.ocr.scan.layout.titlelines import (
    DISPLAY,
    LIKE_THE_RULES,
    OTHER_INK,
    SIZES,
    WEIGHTS,
    WIDEST_GAP,
    complete_title,
    is_a_blot,
    is_one_with,
)
from pipeline.ocr.scan.layout.titlewords import FEW_LETTERS, MANY_CARDS, MOSTLY, RECURRING, review_titles
from pipeline.ocr.scan.layout.zones import coverage, share_at, zones_of
from pipeline.ocr.scan.lines.phrase import GARBLED, UNREADABLE, UNSURE, Phrase
from pipeline.text.normalise import slug

# Merits: the least of a title; of standing where the other cards have theirs; and of being printed on many cards.
_STANDS_OUT, _IN_PLACE, _COMMON = 0.5, 2.5, -1.5
# The least of a title at the foot of its card, leaving the lines above it out of account.
_PLAINLY_A_NAME = 1.3
# As a share of a card: where such a title starts at the earliest.
_FOOT = 0.8
# Of being twice as large as the rules, which counts up to a point; and of each line above it, likewise.
_TWICE_AS_LARGE, _LARGE_ENOUGH = 4, 0.7
_LINE_ABOVE, _MOST_ABOVE = -0.5, 5
# In heights of a capital: from one line of a sentence to the next.
_SENTENCE_PITCH = 2.3
_CODE = re.compile(r"[A-WYZ]-?\d")
# Merits of a line's other cues, for a title and against.
_BOLD, _IN_CAPITALS, _SET_APART, _SHORT_FIRST_LINE = 1.0, 1.0, 0.8, 0.7
_A_SENTENCE, _IN_LOWER_CASE, _PART_OF_THE_RULES, _A_BLOT = -1.2, -1.5, -3.0, -3.0
# As multiples of the rules' own: a bold weight, the blank that sets a line apart, and type that is no small print.
_BOLDER, _BLANK_BELOW, _FULL_SIZE = 1.2, 1.2, 0.75
# Likewise, the height of its box: in small capitals, and in a script whose small letters are very small.
_SMALL_CAPITALS, _WITH_TAILS = 0.65, 1.3
# A short line is under this share of the longest; a sentence's lines differ in size by less than this one.
_SHORT, _SENTENCE_SIZES = 0.9, 0.3
# The share of a deck's names that may be repeats.
_SHARED_NAMES = 0.15
# Names have more different words than this to a card, and kinds have fewer.
_FEW_WORDS = 0.8
# A place may be the titles' if its line stands out most on this share of the cards.
_RIVAL = 0.15
# The confidence of a line that one reader alone is fairly sure of.
_WELL_READ = 80


def find_titles(faces: list[Face], sizes: dict[Face, float]) -> None:
    """Sets each card's title. `sizes` are those of the cards' running text, in pixels."""
    distinct = {slug(face.scan.text): face for face in faces}.values()
    counts = Counter(text for face in distinct for text in {slug(phrase.text) for phrase in face.scan.phrases})
    recurring = {text for text, count in counts.items() if count >= RECURRING}
    merits = {face: _merits(face, sizes[face], recurring) for face in faces}
    kinds = _kinds([[line for merit, line in merits[face] if merit >= _STANDS_OUT] for face in distinct])
    recurring |= kinds
    options = {
        face: [(merit + _COMMON if slug(p.text) in recurring else merit, p) for merit, p in own if merit >= _STANDS_OUT]
        for face, own in merits.items()
    }
    best = {face: max(own, key=itemgetter(0))[1] for face, own in options.items() if own}
    rivals = _rival_places(best, merits)
    lowest = max(rivals, key=lambda lines: statistics.median(line.box[1] for line in lines.values()), default=best)
    names = _names_above(lowest, list(distinct), sizes)
    likeliest = [*best.values(), *(rivals[0].values() if rivals else ())]
    if not names and sum(slug(line.text) in kinds for line in likeliest) > _RIVAL * len(best):
        names = _names_below(merits, sizes, recurring)
    if not names and len(distinct) >= MANY_CARDS and _are_kinds([best[face] for face in distinct if face in best]):
        names = _names_in_a_frame(merits, sizes)
    if len(distinct) >= MANY_CARDS:
        rivals.sort(key=lambda lines: _are_kinds([lines[face] for face in distinct if face in lines]))
    if names := names or next(iter(rivals), {}):
        best, options = names, options | {face: [(_STANDS_OUT, name)] for face, name in names.items()}
    usual = coverage(faces, ((face, phrase.box) for face, phrase in best.items()))
    for face in faces:
        bonus = _IN_PLACE if len(faces) >= RECURRING else 0
        placed = [(merit + bonus * share_at(usual, face, phrase.box), phrase) for merit, phrase in options[face]]
        # Where nearly all the titles are, a card's own words beat any lettering in its art.
        settled = [
            (merit, phrase)
            for merit, phrase in merits[face]
            if len(faces) >= MANY_CARDS
            and not face.scan.is_plain
            and share_at(usual, face, phrase.box) > MOSTLY
            and _is_full_size(phrase, sizes[face])
            and _is_credible(phrase)
            and slug(phrase.text) not in recurring
        ]
        settled += [(merit, p) for merit, p in options[face] if any(_dwarfs(p, line) for _, line in settled)]
        if not (placed := settled or placed):
            continue
        first = max(placed, key=itemgetter(0))[1]
        if face.scan.is_plain and first.size < LIKE_THE_RULES * sizes[face]:
            # With no type to tell it by, the first line is the title.
            alike = (p for _, p in placed if is_one_with(first, p, WEIGHTS) and p.size > (1 - SIZES / 2) * first.size)
            first = min(alike, key=lambda phrase: phrase.box[1], default=first)
        if not first.is_legible or (not names and _is_outdone(first, face, merits[face], sizes[face], recurring)):
            first.words[-1].confidence = UNSURE
        complete_title(face, first, [line for _, line in merits[face] if line.is_legible], sizes[face], recurring)
    review_titles(faces)


def _kinds(cards: list[list[Phrase]]) -> set[str]:
    """The texts that combine the same few words from card to card, as type lines do, if half the cards have one."""
    own = [{slug(line.text) for line in lines} for lines in cards]
    texts = Counter(text for each in own for text in each)
    words = {text: re.findall(r"[a-z]{4,}", text) for text in texts}
    # Twins share a name, so a text on two cards counts once.
    counts = Counter(word for text, count in texts.items() for word in words[text] * (1 if count < RECURRING else 2))
    kinds = {text for text in texts if 2 * sum(counts[word] > 1 for word in words[text]) > len(words[text])}
    return kinds if len(cards) >= MANY_CARDS and 2 * sum(bool(each & kinds) for each in own) >= len(cards) else set()


def _rival_places(best: dict[Face, Phrase], merits: dict[Face, list[tuple[float, Phrase]]]) -> list[dict[Face, Phrase]]:
    """The lines at each place, if most cards have several that may stand out most. The likeliest place comes first."""
    zones = zones_of((face, phrase.box, phrase) for face, own in merits.items() for _, phrase in own)
    wins = {zone: sum(best.get(face) is line for face, line in zone.members) for zone in zones}
    rivals = [zone for zone in zones if len(zone.faces) >= MOSTLY * len(best) and wins[zone] >= _RIVAL * len(best)]
    is_split = len(rivals) > 1 and len(best) >= RECURRING
    return [dict(zone.members) for zone in sorted(rivals, key=wins.__getitem__, reverse=True)] if is_split else []


def _names_above(best: dict[Face, Phrase], distinct: list[Face], sizes: dict[Face, float]) -> dict[Face, Phrase]:
    """Each card's name, if what stands out most is only its kind.

    Most cards then have a line above it that no other has. Either several share a kind, or the two are set alike.
    """

    def repeats(lines: dict[Face, Phrase]) -> int:
        texts = [slug(lines[face].text) for face in distinct if face in lines]
        return len(texts) - len(set(texts))

    def are_names(lines: dict[Face, Phrase]) -> bool:
        # Two versions of one hero share a name, too.
        are_headings = sum(_is_a_heading_over(line, best[face]) for face, line in lines.items()) > MOSTLY * len(lines)
        is_varied = repeats(lines) <= max(repeats(best), _SHARED_NAMES * len(lines))
        return (are_headings and is_varied) or 2 * repeats(lines) < max(1, repeats(best))

    are_shared = len(best) >= MANY_CARDS and repeats(best)
    above = (
        (face, phrase.box, phrase)
        for face, kind in best.items()
        for phrase in face.rest
        if centre(phrase.box)[1] < kind.box[1]
        and _is_full_size(phrase, sizes[face])
        and re.search(r"[^\W\d]{2}", phrase.text)
        and phrase.is_legible
        and not phrase.text.endswith((".", ","))
        and (are_shared or _is_a_heading_over(phrase, kind))
    )
    full = (dict(zone.members) for zone in zones_of(above) if len(zone.faces) >= MOSTLY * len(best))
    return next(filter(are_names, full), {})


def _names_below(
    merits: dict[Face, list[tuple[float, Phrase]]], sizes: dict[Face, float], kinds: set[str]
) -> dict[Face, Phrase]:
    """Each card's name, where what stands out most is only its kind. It may be as low as under the rules."""
    lines = (
        (face, line.box, line)
        for face, own in merits.items()
        for merit, line in own
        if slug(line.text) not in kinds
        and line.size > sizes[face]
        and merit - _LINE_ABOVE * _lines_above(line, [p for _, p in own], sizes[face]) >= _PLAINLY_A_NAME
    )
    return next((dict(zone.members) for zone in zones_of(lines) if len(zone.faces) >= MOSTLY * len(merits)), {})


def _names_in_a_frame(merits: dict[Face, list[tuple[float, Phrase]]], sizes: dict[Face, float]) -> dict[Face, Phrase]:
    """Each card's name, where it is set no larger than the rules: a line in a frame of its own, in varied words."""
    lines = (
        (face, line.box, line)
        for face, own in merits.items()
        for _, line in own
        if sum(other.panel == line.panel for _, other in own) == 1
        and _is_full_size(line, sizes[face])
        and not line.text.endswith((".", '"', "»"))
    )
    full = (dict(zone.members) for zone in zones_of(lines) if len(zone.faces) >= MOSTLY * len(merits))
    return next((names for names in full if not _are_kinds(list(names.values()))), {})


def _are_kinds(lines: list[Phrase]) -> bool:
    """Whether these lines, one to a card, are made of the same few words."""
    return len({word for line in lines for word in re.findall("[a-z]+", slug(line.text))}) < _FEW_WORDS * len(lines)


def _is_outdone(title: Phrase, face: Face, merits: list[tuple[float, Phrase]], size: float, kinds: set[str]) -> bool:
    """Whether a title in the type of the rules may be a type line, since a larger line at the foot may be the name."""
    lines = (line for _, line in merits if line.is_a_word and slug(line.text) not in kinds and line.text[-1].isalpha())
    is_lower = any(face.shares(line.box)[1] > _FOOT and line.size > max(size, title.size) for line in lines)
    return is_lower and title.size < LIKE_THE_RULES * size and not face.scan.is_plain


def _lines_above(line: Phrase, others: list[Phrase], size: float) -> int:
    return min(_MOST_ABOVE, sum(other.size > _FULL_SIZE * size and pitch(other, line) > size for other in others))


def _is_a_heading_over(upper: Phrase, lower: Phrase) -> bool:
    """Whether a line stands close above another, in a frame of its own, with the same ink and nearly the same size."""
    heights = [line.box[3] - line.box[1] for line in (upper, lower)]
    is_close = lower.box[1] - upper.box[3] < WIDEST_GAP * heights[1] and upper.panel != lower.panel
    same_ink = colour_distance(upper.lettering.ink, lower.lettering.ink) < OTHER_INK / 2
    return is_close and same_ink and upper.is_on_calm_ground and heights[0] > (1 - SIZES) * heights[1]


def _is_full_size(line: Phrase, size: float) -> bool:
    """Whether it is no small print. A line of small capitals measures less than it looks."""
    least = _SMALL_CAPITALS if may_be_small_capitals(line.text) else _WITH_TAILS
    return line.size > _FULL_SIZE * size or line.box[3] - line.box[1] > least * size


def _dwarfs(line: Phrase, other: Phrase) -> bool:
    """Whether a line is far larger than another in its frame, which may have pushed it out of the titles' place."""
    return (
        line.panel == other.panel and line.size > DISPLAY * other.size and line.is_on_calm_ground and _is_credible(line)
    )


def _is_credible(line: Phrase) -> bool:
    """Whether a line is more than a few doubtful letters, which the art may have given."""
    is_well_read = len(line.text) > 2 * FEW_LETTERS and line.confidence > _WELL_READ
    return line.is_a_word or is_well_read or (line.is_on_calm_ground and (len(line.text) > 2 or line.words[0].is_sure))


def _merits(face: Face, size: float, recurring: set[str]) -> list[tuple[float, Phrase]]:
    worded = (p for p in face.rest if sum(map(str.isalpha, p.text)) > 1 or _CODE.match(p.text))
    phrases = [p for p in worded if p.is_legible or (p.is_on_calm_ground and p.confidence > GARBLED)]
    weight = statistics.median([p.weight for p in phrases[1:] or phrases] or [1])
    widest = max((p.box[2] - p.box[0] for p in phrases), default=0)
    own = [phrase for phrase in phrases if slug(phrase.text) not in recurring]
    merits = []
    for phrase in phrases:
        text = phrase.text
        above = _lines_above(phrase, own, size)
        below = [other for other in phrases if pitch(phrase, other) > size]
        is_sentence = text.endswith(".") or (
            (text.endswith(",") or opens_with_label(text)) and not is_in_capitals(text)
        )
        is_short = phrase.box[2] - phrase.box[0] < _SHORT * widest
        cues = [
            (_BOLD, phrase.weight > _BOLDER * weight or all(word.bold for word in phrase.words)),
            (_IN_CAPITALS, is_in_capitals(text)),
            (_SET_APART, not below or below[0].box[1] - phrase.box[3] > _BLANK_BELOW * size),
            (_SHORT_FIRST_LINE, not above and is_short and bool(below) and not below[0].text[0].islower()),
            (_A_SENTENCE, is_sentence),
            (_A_BLOT, any(is_a_blot(phrase, other) for other in phrases if other.size > DISPLAY * size)),
            (_PART_OF_THE_RULES, _opens_a_sentence(phrase, below)),
            (_IN_LOWER_CASE, text[0].islower() and not text[1].isupper()),
            (_PART_OF_THE_RULES, text.endswith(":") and bool(below)),
            (
                _PART_OF_THE_RULES,
                text[0] in "+-" or (text[0] == "•" and not text.isupper()) or UNREADABLE in text[1:-1],
            ),
        ]
        merit = _TWICE_AS_LARGE * min(_LARGE_ENOUGH, phrase.size / size - 1) + _LINE_ABOVE * above
        merits.append((merit + sum(worth for worth, holds in cues if holds), phrase))
    return merits


def _opens_a_sentence(phrase: Phrase, below: list[Phrase]) -> bool:
    """Whether the lines under a phrase are of its size, and run on to a full stop."""
    for upper, lower in pairwise([phrase, *below]):
        if (
            not lower.text[0].islower()
            or abs(lower.size / phrase.size - 1) > _SENTENCE_SIZES
            or pitch(upper, lower) > _SENTENCE_PITCH * phrase.size
        ):
            return False
        if re.search(r"\w\w\.", lower.text):
            return True
    return False
