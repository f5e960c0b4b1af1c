"""Which phrases are each card's title: they stand out, differ from card to card, and are where the others are."""

import re
import statistics
from collections import Counter
from itertools import pairwise
from operator import itemgetter

from pipeline.language.lexicon import Lexicon
from pipeline.model.boxes import centre, shared_height
from pipeline.model.geometry import colour_distance
from pipeline.ocr.lines import ends_sentence, is_in_capitals, may_be_small_capitals, opens_with_label
from pipeline.ocr.scan.layout.face import Face
from pipeline.ocr.scan.layout.flow import pitch
from pipeline.ocr.scan.layout.titlewords import FEW_LETTERS, MANY_CARDS, MOSTLY, RECURRING, review_titles
from pipeline.ocr.scan.layout.zones import coverage, share_at, zones_of
from pipeline.ocr.scan.lines.phrase import GARBLED, UNREADABLE, UNSURE, Phrase
from pipeline.ocr.scan.lines.weigh import is_real
from pipeline.text.normalise import slug

# Merits: the least of a title; of standing where the other cards have theirs; and of being printed on many cards.
_STANDS_OUT, _IN_PLACE, _COMMON = 0.5, 2.5, -1.5
# Of being twice as large as the rules, which counts up to a point; and of each line above it, likewise.
_TWICE_AS_LARGE, _LARGE_ENOUGH = 4, 0.7
_LINE_ABOVE, _MOST_ABOVE = -0.5, 5
_MOST_LINES = 3
_OTHER_INK = 70
# Type this much larger than the rules is display type, whose lines may differ in size.
_DISPLAY, _LIKE_THE_RULES = 1.5, 1.2
# As shares: how far the lines of one title may differ in weight, if they are set like the rules and if not; in size.
_PLAIN_WEIGHTS, _WEIGHTS, _SIZES = 0.16, 0.35, 0.34
# In heights of a capital: from one line of a title to the next, and from one line of a sentence to the next.
_TITLE_PITCH, _SENTENCE_PITCH = (-0.3, 2.1), 2.3
# The lines of a title in two colours are set no further apart than this.
_TIGHT_PITCH = 1.7
# In heights of a capital: how far apart the art may leave two words of one line.
_WIDEST_GAP = 3
_CODE = re.compile(r"[A-WYZ]-?\d")
# What the art reads as, at the ends of each word of a garbled line.
_DEBRIS = "'\"=()-"
# Merits of a line's other cues, for a title and against.
_BOLD, _IN_CAPITALS, _SET_APART, _SHORT_FIRST_LINE = 1.0, 1.0, 0.8, 0.7
_A_SENTENCE, _IN_LOWER_CASE, _PART_OF_THE_RULES, _A_BLOT = -1.2, -1.5, -3.0, -3.0
# As multiples of the rules' own: a bold weight, the blank that sets a line apart, and type that is no small print.
_BOLDER, _BLANK_BELOW, _FULL_SIZE = 1.2, 1.2, 0.75
_SMALL_CAPITALS = 0.65
# A short line is under this share of the longest; a sentence's lines differ in size by less than this one.
_SHORT, _SENTENCE_SIZES = 0.9, 0.3
# As a share: how far in weight a line may be from one that is set just like it.
_SAME_WEIGHT = 0.1
# The share of a deck's names that may be repeats.
_SHARED_NAMES = 0.15
# A place may be the titles' if its line stands out most on this share of the cards.
_RIVAL = 0.15


def find_titles(faces: list[Face], sizes: dict[Face, float]) -> None:
    """Sets each card's title. `sizes` are those of the cards' running text, in pixels."""
    distinct = {slug(face.scan.text): face for face in faces}.values()
    counts = Counter(text for face in distinct for text in {slug(phrase.text) for phrase in face.scan.phrases})
    recurring = {text for text, count in counts.items() if count >= RECURRING}
    merits = {face: _merits(face, sizes[face], recurring) for face in faces}
    options = {
        face: [(merit + _COMMON if slug(p.text) in recurring else merit, p) for merit, p in own if merit >= _STANDS_OUT]
        for face, own in merits.items()
    }
    best = {face: max(own, key=itemgetter(0))[1] for face, own in options.items() if own}
    rivals = _rival_places(best, merits)
    lowest = max(rivals, key=lambda lines: statistics.median(line.box[1] for line in lines.values()), default=best)
    if names := _names_above(lowest, list(distinct), sizes) or next(iter(rivals), {}):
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
        if face.scan.is_plain and first.size < _LIKE_THE_RULES * sizes[face]:
            # With no type to tell it by, the first line is the title.
            alike = (
                p for _, p in placed if _is_one_with(first, p, _WEIGHTS) and p.size > (1 - _SIZES / 2) * first.size
            )
            first = min(alike, key=lambda phrase: phrase.box[1], default=first)
        others = [
            p
            for _, p in merits[face]
            if p is not first
            and not (p.is_garbled or _is_a_blot(p, first) or _heads_the_rules(p, first, face, sizes[face], recurring))
            and (recurring.isdisjoint([slug(p.text), slug(max(p.text.split(), key=len))]) or _is_one_with(first, p))
        ]
        face.title = _whole_title(first, others, sizes[face])
        _take_in_ends(face)
    review_titles(faces)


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


def _is_a_heading_over(upper: Phrase, lower: Phrase) -> bool:
    """Whether a line stands close above another, in a frame of its own, with the same ink and nearly the same size."""
    heights = [line.box[3] - line.box[1] for line in (upper, lower)]
    is_close = lower.box[1] - upper.box[3] < _WIDEST_GAP * heights[1] and upper.panel != lower.panel
    same_ink = colour_distance(upper.lettering.ink, lower.lettering.ink) < _OTHER_INK / 2
    return is_close and same_ink and upper.is_on_calm_ground and heights[0] > (1 - _SIZES) * heights[1]


def _is_full_size(line: Phrase, size: float) -> bool:
    """Whether it is no small print. A line of small capitals measures less than it looks."""
    is_tall = line.box[3] - line.box[1] > _SMALL_CAPITALS * size
    return line.size > _FULL_SIZE * size or (is_tall and may_be_small_capitals(line.text))


def take_back_lines(face: Face, size: float, lexicon: Lexicon) -> None:
    """Doubts a title that has a garbled line next to it, and gives it that line's real words."""
    for phrase in (p for p in face.rest if face.title and p.size > _DISPLAY * size):
        if phrase.is_legible and not phrase.is_garbled:
            continue
        is_above = _is_next(phrase, face.title[0])
        if not (is_above or _is_next(face.title[-1], phrase)) or sum(map(str.isalpha, phrase.text)) < 3:
            continue
        for word in phrase.words:
            word.text = word.text.strip(_DEBRIS)
        real = [word for word in phrase.words if re.search(r"[^\W\d]", word.text) and is_real(word.text, lexicon)]
        # Short words come of streaks too, unless the whole line is real.
        if words := real if real == phrase.words else [word for word in real if len(word.text) > FEW_LETTERS]:
            phrase.words, phrase.icons = words, []
            face.title.insert(0 if is_above else len(face.title), phrase)
        end = 0 if is_above else -1
        face.title[end].words[end].confidence = UNSURE


def ends_the_title(face: Face, lines: list[Phrase], size: float) -> bool:
    """Whether a text is set like the title and follows it, or is in large type right under it."""
    is_worded = any(re.search(r"[^\W\d]{3}", line.text) for line in lines)
    if not face.title or not is_worded:
        return False
    last, following = face.title[-1], lines[0]
    return _carries_on(last, following) or (following.size >= _DISPLAY * size and _is_next(last, following))


def _carries_on(line: Phrase, following: Phrase) -> bool:
    """Whether words are set like a line and stand after it, where the art has parted them."""
    is_level = shared_height(line.box, following.box) > MOSTLY and abs(following.size / line.size - 1) < _SIZES / 2
    return (
        is_level
        and 0 < following.box[0] - line.box[2] < _WIDEST_GAP * line.size
        and _is_one_with(line, following, _WEIGHTS)
    )


def _is_next(line: Phrase, following: Phrase) -> bool:
    left, top, right, _ = following.box
    is_close = top - line.box[3] < line.size / 2 and left - line.box[2] < line.size and right > line.box[0]
    return is_close and centre(following.box)[1] > line.box[1]


def _take_in_ends(face: Face) -> None:
    """Gives a title, with a doubt, the letters beside it that are set like it."""
    for end in (p for p in face.rest if p.is_on_calm_ground and not p.is_typed and re.search(r"[^\W\d]{2}", p.text)):
        for index, line in enumerate(face.title):
            if (is_before := _carries_on(end, line)) or _carries_on(line, end):
                face.title.insert(index if is_before else index + 1, end)
                end.words[0].confidence = UNSURE
                break


def _heads_the_rules(line: Phrase, title: Phrase, face: Face, size: float, recurring: set[str]) -> bool:
    """Whether a line under the title is nearer to the running text, and is in its frame or on other cards too."""
    below = (p for p in face.rest if p.box[1] > centre(line.box)[1] and p.size < _LIKE_THE_RULES * size)
    nearer = (p for p in below if p.is_legible and p.box[1] - line.box[3] < line.box[1] - title.box[3])
    return any(p.panel == line.panel != title.panel or slug(line.text) in recurring for p in nearer)


def _dwarfs(line: Phrase, other: Phrase) -> bool:
    """Whether a line is far larger than another in its frame, which may have pushed it out of the titles' place."""
    return (
        line.panel == other.panel
        and line.size > _DISPLAY * other.size
        and line.is_on_calm_ground
        and _is_credible(line)
    )


def _is_credible(line: Phrase) -> bool:
    """Whether a line is more than a few doubtful letters, which the art may have given."""
    return line.is_a_word or (line.is_on_calm_ground and (len(line.text) > 2 or line.words[0].is_sure))


def _is_a_blot(line: Phrase, title: Phrase) -> bool:
    """Whether a line is a few doubtful letters that dwarf the title, as a cost with its symbol may be read."""
    is_doubtful = len(line.text) <= FEW_LETTERS and not line.words[0].is_sure
    return is_doubtful and title.is_a_word and line.size > _DISPLAY * title.size


def _is_one_with(first: Phrase, other: Phrase, weights: float = _SAME_WEIGHT) -> bool:
    same_ink = colour_distance(first.lettering.ink, other.lettering.ink) < _OTHER_INK / 2
    return first.panel == other.panel and same_ink and abs(first.weight - other.weight) < weights * first.weight


def _merits(face: Face, size: float, recurring: set[str]) -> list[tuple[float, Phrase]]:
    worded = (p for p in face.rest if sum(map(str.isalpha, p.text)) > 1 or _CODE.match(p.text))
    phrases = [p for p in worded if p.is_legible or (p.is_on_calm_ground and p.confidence > GARBLED)]
    weight = statistics.median([p.weight for p in phrases[1:] or phrases] or [1])
    widest = max((p.box[2] - p.box[0] for p in phrases), default=0)
    own = [phrase for phrase in phrases if slug(phrase.text) not in recurring]
    merits = []
    for phrase in phrases:
        text = phrase.text
        above = sum(other.size > _FULL_SIZE * size and pitch(other, phrase) > size for other in own)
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
            (_A_BLOT, any(_is_a_blot(phrase, other) for other in phrases if other.size > _DISPLAY * size)),
            (_PART_OF_THE_RULES, _opens_a_sentence(phrase, below)),
            (_IN_LOWER_CASE, text[0].islower() and not text[1].isupper()),
            (_PART_OF_THE_RULES, text.endswith(":") and bool(below)),
            (
                _PART_OF_THE_RULES,
                text[0] in "+-" or (text[0] == "•" and not text.isupper()) or UNREADABLE in text[1:-1],
            ),
        ]
        merit = _TWICE_AS_LARGE * min(_LARGE_ENOUGH, phrase.size / size - 1) + _LINE_ABOVE * min(above, _MOST_ABOVE)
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


def _whole_title(first: Phrase, others: list[Phrase], size: float) -> list[Phrase]:
    """A title's best line, with those above and below it that are set alike."""
    title = [first]
    for _ in range(_MOST_LINES - 1):
        others = [other for other in others if not any(other is line for line in title)]
        if following := next((other for other in others if _is_set_alike(title[-1], other, size)), None):
            title.append(following)
        elif before := next((other for other in reversed(others) if _is_set_alike(other, title[0], size)), None):
            title.insert(0, before)
    return title


def _is_set_alike(upper: Phrase, lower: Phrase, size: float) -> bool:
    smaller, larger = sorted([upper.size, lower.size])
    reach = (upper.box[2] - upper.box[0] + lower.box[2] - lower.box[0]) / 2 + larger
    is_close = _TITLE_PITCH[0] * larger < pitch(upper, lower) < _TITLE_PITCH[1] * larger
    is_close &= abs(centre(upper.box)[0] - centre(lower.box)[0]) < reach
    is_short = min(len(upper.text), len(lower.text)) <= FEW_LETTERS
    is_display = smaller > _DISPLAY * size
    is_rule = (
        UNREADABLE in lower.text.strip(f"{UNREADABLE} " if is_display else "")
        or lower.text[0] == "+"
        or (ends_sentence(lower.text) and not lower.text.endswith(("!", "?")))
    )
    same_ink = colour_distance(upper.lettering.ink, lower.lettering.ink) < _OTHER_INK
    # Small capitals, and faces that have one case only, are read in either.
    is_twin = same_ink and smaller > max(_LIKE_THE_RULES * size, (1 - _SIZES / 2) * larger)
    is_twin &= abs(upper.weight - lower.weight) <= _PLAIN_WEIGHTS * upper.weight
    same_case = is_short or is_twin or is_in_capitals(upper.text) == is_in_capitals(lower.text)
    if not is_close or is_rule or not same_case:
        return False
    if is_display and (upper.panel != lower.panel or not (upper.is_on_calm_ground and lower.is_on_calm_ground)):
        return same_ink or (is_in_capitals(upper.text) and pitch(upper, lower) < _TIGHT_PITCH * larger)
    is_like_the_rules = smaller < _LIKE_THE_RULES * size and not is_in_capitals(lower.text)
    same_weight = abs(upper.weight - lower.weight) <= (_PLAIN_WEIGHTS if is_like_the_rules else _WEIGHTS) * upper.weight
    # The strokes of slanted or shaded capitals measure badly.
    same_weight |= is_display and upper.text.isupper() and lower.text.isupper() and smaller > (1 - _SIZES / 2) * larger
    same_face = upper.words[0].bold == lower.words[0].bold and same_weight
    return same_face and same_ink and smaller > (1 - _SIZES) * larger
