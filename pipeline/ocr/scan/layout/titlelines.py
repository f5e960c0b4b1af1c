"""Gives a title, once its best line is known, the lines and the words around it that belong to it."""

import re

from pipeline.language.lexicon import Lexicon
from pipeline.model.boxes import centre, shared_height
from pipeline.model.geometry import colour_distance
from pipeline.ocr.lines import ends_sentence, is_in_capitals
from pipeline.ocr.scan.layout.face import Face
from pipeline.ocr.scan.layout.flow import pitch
from pipeline.ocr.scan.layout.titlewords import FEW_LETTERS, MOSTLY
from pipeline.ocr.scan.lines.phrase import UNREADABLE, UNSURE, Phrase
from pipeline.ocr.scan.lines.weigh import is_real
from pipeline.text.normalise import slug

_MOST_LINES = 3
OTHER_INK = 70
# Type this much larger than the rules is display type, whose lines may differ in size.
DISPLAY, LIKE_THE_RULES = 1.5, 1.2
# As shares: how far the lines of one title may differ in weight, if they are set like the rules and if not; in size.
_PLAIN_WEIGHTS, WEIGHTS, SIZES = 0.16, 0.35, 0.34
# In heights of a capital: from one line of a title to the next.
_TITLE_PITCH = (-0.3, 2.1)
# The lines of a title in two colours are set no further apart than this.
_TIGHT_PITCH = 1.7
# Nor those in a frame of their own further than this.
_LOOSE_PITCH = 3
# In heights of a capital: how far apart the art may leave two words of one line.
WIDEST_GAP = 3
# What the art reads as, at the ends of each word of a garbled line.
_DEBRIS = "'\"=()-"
# As a share: how far in weight a line may be from one that is set just like it.
_SAME_WEIGHT = 0.1


def complete_title(face: Face, first: Phrase, lines: list[Phrase], size: float, recurring: set[str]) -> None:
    """Sets a card's title from its best line. `recurring` are the texts that several cards have."""

    def may_belong(line: Phrase) -> bool:
        is_its_own = recurring.isdisjoint([slug(line.text), slug(max(line.text.split(), key=len))])
        is_apart = line.is_garbled or is_a_blot(line, first) or _heads_the_rules(line, first, face, size, recurring)
        return line is not first and not is_apart and (is_its_own or is_one_with(first, line))

    face.title = _whole_title(first, list(filter(may_belong, lines)), size)
    _take_in_ends(face)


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
    is_display = smaller > DISPLAY * size
    is_rule = (
        UNREADABLE in lower.text.strip(f"{UNREADABLE} " if is_display else "")
        or lower.text[0] == "+"
        or (ends_sentence(lower.text) and not lower.text.endswith(("!", "?")))
    )
    same_ink = colour_distance(upper.lettering.ink, lower.lettering.ink) < OTHER_INK
    # Small capitals, and faces that have one case only, are read in either.
    is_twin = same_ink and smaller > max(LIKE_THE_RULES * size, (1 - SIZES / 2) * larger)
    is_twin &= abs(upper.weight - lower.weight) <= _PLAIN_WEIGHTS * upper.weight
    same_case = is_short or is_twin or is_in_capitals(upper.text) == is_in_capitals(lower.text)
    if not is_close or is_rule or not same_case:
        return False
    if is_display and (upper.panel != lower.panel or not (upper.is_on_calm_ground and lower.is_on_calm_ground)):
        return same_ink or (is_in_capitals(upper.text) and pitch(upper, lower) < _TIGHT_PITCH * larger)
    is_like_the_rules = smaller < LIKE_THE_RULES * size and not is_in_capitals(lower.text)
    same_weight = abs(upper.weight - lower.weight) <= (_PLAIN_WEIGHTS if is_like_the_rules else WEIGHTS) * upper.weight
    # The strokes of slanted or shaded capitals measure badly.
    same_weight |= is_display and upper.text.isupper() and lower.text.isupper() and smaller > (1 - SIZES / 2) * larger
    same_face = upper.words[0].bold == lower.words[0].bold and same_weight
    return same_face and same_ink and smaller > (1 - SIZES) * larger


def _heads_the_rules(line: Phrase, title: Phrase, face: Face, size: float, recurring: set[str]) -> bool:
    """Whether a line under the title is nearer to the running text, and is in its frame or on other cards too."""
    below = (p for p in face.rest if p.box[1] > centre(line.box)[1] and p.size < LIKE_THE_RULES * size)
    nearer = (p for p in below if p.is_legible and p.box[1] - line.box[3] < line.box[1] - title.box[3])
    return any(p.panel == line.panel != title.panel or slug(line.text) in recurring for p in nearer)


def is_a_blot(line: Phrase, title: Phrase) -> bool:
    """Whether a line is a few doubtful letters that dwarf the title, as a cost with its symbol may be read."""
    is_doubtful = len(line.text) <= FEW_LETTERS and not line.words[0].is_sure
    return is_doubtful and title.is_a_word and line.size > DISPLAY * title.size


def is_one_with(first: Phrase, other: Phrase, weights: float = _SAME_WEIGHT) -> bool:
    same_ink = colour_distance(first.lettering.ink, other.lettering.ink) < OTHER_INK / 2
    return first.panel == other.panel and same_ink and abs(first.weight - other.weight) < weights * first.weight


def _take_in_ends(face: Face) -> None:
    """Gives a title, with a doubt, the letters beside it that are set like it."""
    clear = (p for p in face.rest if (p.is_on_calm_ground or len(p.text) > FEW_LETTERS) and not p.is_typed)
    for end in (phrase for phrase in clear if re.search(r"[^\W\d]{2}", phrase.text)):
        for index, line in enumerate(face.title):
            if (is_before := _carries_on(end, line)) or _carries_on(line, end):
                face.title.insert(index if is_before else index + 1, end)
                end.words[0].confidence = UNSURE
                break


def take_back_lines(face: Face, size: float, lexicon: Lexicon) -> None:
    """Doubts a title that has a garbled line next to it, and gives it that line's real words."""
    for phrase in (p for p in face.rest if face.title and p.size > DISPLAY * size):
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
    """Whether a text is set like the title and follows it in its frame, or is in large type right under it."""
    is_worded = any(re.search(r"[^\W\d]{3}", line.text) for line in lines)
    if not face.title or not is_worded:
        return False
    last, following = face.title[-1], lines[0]
    is_under = 0 < pitch(last, following) < _LOOSE_PITCH * last.size and abs(following.size / last.size - 1) < SIZES / 2
    is_framed_with = is_under and is_one_with(last, following) and all(p.panel != last.panel for p in face.rules)
    return (
        _carries_on(last, following)
        or is_framed_with
        or (following.size >= DISPLAY * size and _is_next(last, following))
    )


def opens_the_title(face: Face, lines: list[Phrase], size: float) -> bool:
    """Whether a text is in large type, right above the title."""
    is_large = lines[-1].size >= DISPLAY * size and re.search(r"[^\W\d]{3}", lines[-1].text) is not None
    return bool(face.title) and is_large and _is_next(lines[-1], face.title[0])


def _carries_on(line: Phrase, following: Phrase) -> bool:
    """Whether words are set like a line and stand after it, where the art has parted them."""
    is_level = shared_height(line.box, following.box) > MOSTLY and abs(following.size / line.size - 1) < SIZES / 2
    return (
        is_level
        and 0 < following.box[0] - line.box[2] < WIDEST_GAP * line.size
        and is_one_with(line, following, WEIGHTS)
    )


def _is_next(line: Phrase, following: Phrase) -> bool:
    left, top, right, _ = following.box
    is_close = top - line.box[3] < line.size / 2 and left - line.box[2] < line.size and right > line.box[0]
    return is_close and centre(following.box)[1] > line.box[1]
