"""Which phrases are each card's title: they stand out, differ from card to card, and are where the others are."""

import re
from collections import Counter

from pipeline.ocr.scan.layout.face import Face
from pipeline.ocr.scan.layout.titlelines import DISPLAY, LIKE_THE_RULES, SIZES, WEIGHTS, complete_title, is_one_with
from pipeline.ocr.scan.layout.titlemerit import Candidate, candidates_of, is_full_size
from pipeline.ocr.scan.layout.titleplace import usual_titles
from pipeline.ocr.scan.layout.titlewords import FEW_LETTERS, MANY_CARDS, MOSTLY, RECURRING, review_titles
from pipeline.ocr.scan.layout.zones import coverage, share_at
from pipeline.ocr.scan.lines.phrase import UNSURE, Phrase
from pipeline.text.normalise import slug

# Merits: the least of a title; of standing where the other cards have theirs; and of being printed on many cards.
_STANDS_OUT, _IN_PLACE, _COMMON = 0.5, 2.5, -1.5
# The confidence of a line that one reader alone is fairly sure of.
_WELL_READ = 80


def find_titles(faces: list[Face], sizes: dict[Face, float]) -> None:
    """Sets each card's title. `sizes` are those of the cards' running text, in pixels."""
    distinct = {slug(face.scan.text): face for face in faces}.values()
    counts = Counter(text for face in distinct for text in {slug(phrase.text) for phrase in face.scan.phrases})
    recurring = {text for text, count in counts.items() if count >= RECURRING}
    candidates = {face: candidates_of(face, sizes[face], recurring) for face in faces}
    options = {face: [each for each in own if each.merit >= _STANDS_OUT] for face, own in candidates.items()}
    recurring |= _kinds([[each.line for each in options[face]] for face in distinct])

    def merit(each: Candidate) -> float:
        return each.merit + (_COMMON if slug(each.line.text) in recurring else 0)

    best = {face: max(own, key=merit) for face, own in options.items() if own}
    chosen, is_close = usual_titles(best, candidates, sizes) if best else (best, False)
    if chosen is not best:
        options |= {face: [each] for face, each in chosen.items()}
    usual = coverage(faces, ((face, each.line.box) for face, each in chosen.items()))
    bonus = _IN_PLACE if len(faces) >= RECURRING else 0
    for face in faces:
        shares = {each: share_at(usual, face, each.line.box) for each in candidates[face]}
        # Where nearly all the titles are, a card's own words beat any lettering in its art.
        in_place = (each for each in shares if shares[each] > MOSTLY and slug(each.line.text) not in recurring)
        settled = [each for each in in_place if is_full_size(each.line, sizes[face]) and _is_credible(each.line)]
        if settled and len(faces) >= MANY_CARDS and not face.scan.is_plain:
            larger = (each for each in options[face] if any(_dwarfs(each.line, other.line) for other in settled))
            ranked = sorted([*settled, *larger], key=merit, reverse=True)
        else:
            ranked = sorted(options[face], key=lambda each: merit(each) + bonus * shares[each], reverse=True)
        if ranked:
            first = _first_line(face, [each.line for each in ranked], sizes[face])
            legible = [each.line for each in candidates[face] if each.line.is_legible]
            complete_title(face, first, legible, sizes[face], recurring)
            if (is_close and not (face.scan.is_plain or first.is_typed)) or not first.is_legible:
                first.words[-1].confidence = UNSURE
    review_titles(faces)


def _first_line(face: Face, ranked: list[Phrase], size: float) -> Phrase:
    """The best of these lines. On a plain card with no type to tell the title by, the highest that is set like it."""
    best = ranked[0]
    if not face.scan.is_plain or best.size >= LIKE_THE_RULES * size:
        return best
    alike = (line for line in ranked if is_one_with(best, line, WEIGHTS) and line.size > (1 - SIZES / 2) * best.size)
    return min(alike, key=lambda line: line.box[1], default=best)


def _kinds(cards: list[list[Phrase]]) -> set[str]:
    """The texts that combine the same few words from card to card, as type lines do, if half the cards have one."""
    own = [{slug(line.text) for line in lines} for lines in cards]
    texts = Counter(text for each in own for text in each)
    words = {text: re.findall(r"[a-z]{4,}", text) for text in texts}
    # Twins share a name, so a text on two cards counts once.
    counts = Counter(word for text, count in texts.items() for word in words[text] * (1 if count < RECURRING else 2))
    kinds = {text for text in texts if 2 * sum(counts[word] > 1 for word in words[text]) > len(words[text])}
    return kinds if len(cards) >= MANY_CARDS and 2 * sum(bool(each & kinds) for each in own) >= len(cards) else set()


def _dwarfs(line: Phrase, other: Phrase) -> bool:
    """Whether a line is far larger than another in its frame, which may have pushed it out of the titles' place."""
    return (
        line.panel == other.panel and line.size > DISPLAY * other.size and line.is_on_calm_ground and _is_credible(line)
    )


def _is_credible(line: Phrase) -> bool:
    """Whether a line is more than a few doubtful letters, which the art may have given."""
    is_well_read = len(line.text) > 2 * FEW_LETTERS and line.confidence > _WELL_READ
    return line.is_a_word or is_well_read or (line.is_on_calm_ground and (len(line.text) > 2 or line.words[0].is_sure))
