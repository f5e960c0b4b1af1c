"""Tells a card's rules from the rest."""

import re
import statistics

from pipeline.model.boxes import centre, shared_height, union
from pipeline.model.geometry import colour_distance
from pipeline.ocr.lines import opens_with_label
from pipeline.ocr.scan.layout.face import Face
from pipeline.ocr.scan.layout.flow import pitch
from pipeline.ocr.scan.layout.zones import coverage, share_at
from pipeline.ocr.scan.lines.phrase import FIGURE, UNREADABLE, Phrase

WORD_AND_NUMBER = re.compile(r"[^\W\d]{2,}\.? ?[+-]?\d{1,2}|[+-]?\d{1,3} ?[^\W\d]{2,}")
# As a share of a card: where its foot starts.
FOOT = 0.87
# In heights of the rules' capitals: small print, the pitch of a paragraph's lines, and a gap between paragraphs.
SMALL_PRINT, _LINE_PITCH, _PARAGRAPH_GAP = 0.72, 2.3, 4.0
_TALLEST_ICON, _ACROSS_THE_ART = 3, 10
_SHORTEST_DASH = 0.2
_OTHER_GROUND, _OTHER_INK = 45, 70
_FEWEST_WORDS_OF_PROSE = 5
_RULES_ZONE_FROM, _NUMBER_ZONE_FROM = 0.3, 0.15
_USUAL_TYPE = 0.028
# As multiples: of the deck's usual type, a card's largest; and of one line of a block, the next.
_LARGEST_RULES, _ONE_BLOCK = 1.25, 1.55
# In heights of a capital: how far a line may be out of line with the rules, and under them.
_OUT_OF_LINE, _WELL_BELOW = 1.5, 1.5
# In heights of a capital: how far from a line of the rules a part of it may stand.
_BESIDE = 5


def type_sizes(faces: list[Face]) -> dict[Face, float]:
    """The size of each card's running text in pixels, or else the deck's."""
    known = [face.own_type_size for face in faces if face.own_type_size]
    longest = [
        max(face.scan.phrases, key=lambda p: len(p.text)).size / face.scan.size[1]
        for face in faces
        if face.scan.phrases
    ]
    usual = statistics.median(known or longest or [_USUAL_TYPE])
    return {face: min(face.own_type_size or usual, _LARGEST_RULES * usual) * face.scan.size[1] for face in faces}


def find_rules(faces: list[Face], sizes: dict[Face, float]) -> None:
    """Picks each card's rules: prose, and what is set with it.

    A card with no prose has them where the others have theirs.
    """
    blocks = {
        face: blocks_of([p for p in face.rest if (p.is_legible or p.icons) and not _is_a_speck(p)]) for face in faces
    }
    prose = {face: [block for block in blocks[face] if _is_prose(block)] for face in faces}
    usual = coverage(faces, ((face, union(p.box for p in block)) for face in faces for block in prose[face]))
    labels = coverage(
        faces, ((face, b[0].box) for face in faces for b in blocks[face] if len(b) == 1 and not _is_prose(b))
    )
    for face in faces:
        # A long type line stands where the other cards have a short one.
        seeds = [
            b
            for b in prose[face]
            if len(b) > 1 or _has_a_stop(b[0]) or share_at(labels, face, b[0].box) <= share_at(usual, face, b[0].box)
        ]
        worded = [
            block
            for block in blocks[face]
            if re.search(r"[\w\ufffd]", block[0].text) and (block[0].is_on_calm_ground or len(block[0].text) > 3)
        ]
        seeds = seeds or [b for b in worded if share_at(usual, face, union(p.box for p in b)) >= _RULES_ZONE_FROM]
        central = [block for block in worded if _is_central(face, block) and block[0].size > SMALL_PRINT * sizes[face]]
        seeds = seeds or central[:1]
        face.rules = [phrase for block in seeds for phrase in block]
        waiting = [block for block in blocks[face] if not any(block is seed for seed in seeds)]
        while face.rules and (block := next((b for b in waiting if _is_in_the_flow(face, b, sizes[face])), None)):
            face.rules += block
            waiting = [other for other in waiting if other is not block]
        _without_art(face, sizes[face])
    _without_numbering(faces)


def _without_art(face: Face, size: float) -> None:
    """Takes out what passed for icons above the rules' first words, unless it lines up with them."""
    if not (worded := [phrase.box for phrase in face.rules if phrase.text.strip(f"{UNREADABLE} ")]):
        return
    left, top, right, _ = union(worded)
    if above := [phrase for phrase in face.rules if not phrase.text.strip(f"{UNREADABLE} ") and phrase.box[3] < top]:
        start, _, end, _ = union(phrase.box for phrase in above)
        if min(abs(start - left), abs(start + end - left - right) / 2) > _OUT_OF_LINE * size:
            face.rules = [phrase for phrase in face.rules if not any(phrase is each for each in above)]


def _is_a_speck(phrase: Phrase) -> bool:
    return phrase.text == "-" and not phrase.is_typed and phrase.box[2] - phrase.box[0] < _SHORTEST_DASH * phrase.size


def _without_numbering(faces: list[Face]) -> None:
    """Takes the card's number out of rules that run down to it. The other cards show where it stands."""
    apart = coverage(faces, ((face, p.box) for face in faces for p in face.rest if FIGURE.fullmatch(p.text)))
    for face in (face for face in faces if len(face.rules) > 1 and len(faces) > 2):
        last = max(face.rules, key=lambda phrase: phrase.box[1])
        if FIGURE.fullmatch(last.text) and share_at(apart, face, last.box) > _NUMBER_ZONE_FROM:
            face.rules = [phrase for phrase in face.rules if phrase is not last]


def blocks_of(phrases: list[Phrase]) -> list[list[Phrase]]:
    """Lines that follow one another closely, in one size and on one ground. `phrases` come from the top."""
    blocks: list[list[Phrase]] = []
    for phrase in phrases:
        if block := next((block for block in blocks if any(follows(line, phrase) for line in block[-2:])), None):
            block.append(phrase)
        else:
            blocks.append([phrase])
    return blocks


def follows(upper: Phrase, lower: Phrase) -> bool:
    smaller, larger = sorted([upper.size, lower.size])
    overlaps = min(upper.box[2], lower.box[2]) > max(upper.box[0], lower.box[0])
    is_alike = (
        larger < _ONE_BLOCK * smaller
        and not FIGURE.fullmatch(upper.text)
        and (not FIGURE.fullmatch(lower.text) or upper.panel == lower.panel)
    )
    runs_on = lower.text[0].islower() and not _has_a_stop(upper) and len(upper.words) > 2
    same_ink = colour_distance(upper.lettering.ink, lower.lettering.ink) < _OTHER_INK or upper.is_on_calm_ground
    is_together = runs_on or (
        same_ink
        and _same_ground(upper, lower)
        and (upper.panel == lower.panel or min(len(upper.words), len(lower.words)) > 3)
    )
    return overlaps and is_alike and is_together and 0.5 * smaller < pitch(upper, lower) < _LINE_PITCH * larger


def _same_ground(one: Phrase, other: Phrase) -> bool:
    return colour_distance(one.lettering.ground, other.lettering.ground) < _OTHER_GROUND


def _has_a_stop(phrase: Phrase) -> bool:
    return re.search(r"(?:\w\w|[\d)\ufffd]) ?[.!?…][ »\"”)]*$", phrase.text) is not None


def _is_prose(block: list[Phrase]) -> bool:
    words = re.findall(r"[^\W\d]+", " ".join(phrase.text for phrase in block))
    is_sentence = any(map(_has_a_stop, block)) and len(words) + sum(len(phrase.icons) for phrase in block) > 1
    is_an_item = block[0].text.startswith("• ") and (bool(words) or block[0].is_typed)
    fewest = _FEWEST_WORDS_OF_PROSE if len(block) > 1 else _FEWEST_WORDS_OF_PROSE + 1
    return is_sentence or is_an_item or len(words) >= fewest


def _is_central(face: Face, block: list[Phrase]) -> bool:
    left, top, right, bottom = face.shares(union(phrase.box for phrase in block))
    is_a_value = len(block) == 1 and FIGURE.fullmatch(block[0].text) and not left < 0.5 < right
    return not is_a_value and top > 1 - FOOT and bottom < FOOT and block[0].text != UNREADABLE


def _is_in_the_flow(face: Face, block: list[Phrase], size: float) -> bool:
    left, top, right, bottom = box = union(phrase.box for phrase in block)
    text_left, text_top, text_right, text_bottom = union(phrase.box for phrase in face.rules)
    first = block[0]
    mates = [line for line in face.rules if line.panel == first.panel]
    near = [line for line in face.rules if max(line.box[1] - bottom, top - line.box[3]) < _PARAGRAPH_GAP * size]
    is_beside = any(
        shared_height(line.box, box) > 0.5 and max(line.box[0] - right, left - line.box[2]) < _BESIDE * size
        for line in mates
    )
    is_within = text_top < centre(box)[1] < text_bottom and text_left - size < left and right < text_right + size
    # At the rim, a badge's ring may read as a digit or an icon.
    signs = r"[^\W\d]|\+" if face.is_at_the_rim(box) and len(block) == 1 else r"[\w+]"
    is_a_drawing = not re.search(signs, first.text) and bottom - top > _TALLEST_ICON * size
    if is_a_drawing or (face.title and top < centre(face.title[0].box)[1] < text_top):
        return False
    # A line that keeps to the title, across the art from the rules, is a type line or a subtitle.
    if face.title and len(block) == 1 and text_top - bottom > max(_ACROSS_THE_ART * size, top - face.title[-1].box[3]):
        return False
    if len(block) == 1 and top - text_bottom > _ACROSS_THE_ART * size and WORD_AND_NUMBER.fullmatch(first.text):
        return False
    if face.shares(box)[1] > FOOT and not any(_same_ground(first, line) for line in face.rules):
        return False
    if is_beside or (is_within and (mates or any(_same_ground(first, line) for line in near))):
        return True
    if block[-1].text.endswith(":") and any(line.box[1] > bottom - size for line in near):
        return True
    is_aligned = (
        abs(left - text_left) < _OUT_OF_LINE * size
        or abs(left + right - text_left - text_right) / 2 < _OUT_OF_LINE * size
    )
    is_at_the_foot = face.shares(box)[1] > FOOT and top - text_bottom > _WELL_BELOW * size
    is_an_emblem = first.text == UNREADABLE and face.is_at_the_rim(box) and top - text_bottom > _WELL_BELOW * size
    if is_an_emblem or (FIGURE.fullmatch(first.text) and (is_at_the_foot or not _is_central(face, block))):
        return False
    same_ink = any(colour_distance(line.lettering.ink, first.lettering.ink) < _OTHER_INK for line in face.rules)
    is_set_alike = (same_ink or bool(first.icons) or opens_with_label(first.text)) and first.is_on_calm_ground
    is_near = any(line.panel == first.panel for line in near) or (
        bool(mates) and not is_at_the_foot and len(first.text) > 3
    )
    return (is_aligned or (_has_a_stop(first) and len(face.rules) == 1)) and is_set_alike and is_near
