"""Cards that share a title show where a dump's text went astray. They only ever move text, never change it."""

import re
from collections import Counter, defaultdict

from rapidfuzz import fuzz, process

from pipeline.model.doubt import Doubt, Reason
from pipeline.model.reading import Line, Paragraph, Region
from pipeline.text.normalise import folded_words

_SAME_TITLE = 88
_SAME_PARAGRAPH = 72
_CLEAR_LEAD = 12
_MOST_WORDS_IN_TITLES = 30
# In cards, before and after: where a stray paragraph's owner is looked for. It strays no further than across its page.
_REACH = 12
# A card is compared with at most this many cards of the same title, since more add little evidence.
_MOST_TWINS = 8


def title_key(text: str) -> str:
    return " ".join(word for word in folded_words(text) if len(word) > 2)


def split_titles(line: Line, keys: Counter[str]) -> list[Line]:
    """Titles of cards that stood side by side, on one line. Debris, or a title seen alone, shows the cut."""
    words = line.text.split()
    own = title_key(line.text)
    if keys[own] == 1 and len(words) <= _MOST_WORDS_IN_TITLES:
        for cut in range(len(words) - 1, 0, -1):
            left, right = " ".join(words[:cut]), " ".join(words[cut:])
            is_known = len(title_key(left).split()) > 1 and title_key(left) in keys
            after_debris = re.fullmatch(r"[(&]\w?\)|[®©]", words[cut - 1]) and title_key(left)
            if title_key(right) and words[cut][0].isalpha() and (is_known or after_debris):
                return [*split_titles(Line(left, number=line.number), keys), Line(right, number=line.number)]
    return [line]


def body_of(card: Region) -> list[Paragraph]:
    return [paragraph for paragraph in card.paragraphs if paragraph.use == "body"]


def find_twins(cards: list[Region]) -> dict[int, list[Region]]:
    """By the id of each card, the others that have nearly its title."""
    titled = defaultdict(list)
    for card in cards:
        titled[_key(card)].append(card)
    keys = [key for key in titled if key]
    twins: dict[int, list[Region]] = {id(card): [] for card in cards}
    for key in keys:
        near = process.extract(key, keys, scorer=fuzz.ratio, score_cutoff=_SAME_TITLE, limit=_MOST_TWINS)
        family = [card for other, _, _ in near for card in titled[other][:_MOST_TWINS]][:_MOST_TWINS]
        twins |= {id(card): [other for other in family if other is not card] for card in titled[key]}
    return twins


def likeness(paragraph: Paragraph, twins: list[Region]) -> float:
    others = (other.as_read for twin in twins for other in body_of(twin))
    return max((fuzz.ratio(paragraph.as_read, other) for other in others), default=0)


def return_displaced(cards: list[Region]) -> None:
    """Gives a paragraph to the card on its page whose twin has it, and doubts both cards."""
    twins = find_twins(cards)
    for place, card in enumerate(cards):
        own = {id(card), *map(id, twins[id(card)])}
        nearby = cards[max(0, place - _REACH) : place + _REACH + 1]
        neighbours = [other for other in nearby if id(other) not in own and other.origin.page == card.origin.page]
        for paragraph in body_of(card):
            at_home = likeness(paragraph, twins[id(card)])
            claims = [(_claim(paragraph, other, twins[id(other)]), i) for i, other in enumerate(neighbours)]
            claim, index = max(claims, default=(0, 0))
            if claim >= max(_SAME_PARAGRAPH, at_home + _CLEAR_LEAD) and len(body_of(card)) > 1:
                card.paragraphs = [p for p in card.paragraphs if p is not paragraph]
                neighbours[index].paragraphs.append(paragraph)
                for doubted in (card, neighbours[index]):
                    _doubt(doubted)
    for card in cards:
        # With no text, or with a paragraph that starts in mid-sentence.
        if not body_of(card) or any(re.match(r"[a-zà-ÿ]{3}", p.as_read) for p in body_of(card)[1:]):
            _doubt(card)


def _claim(paragraph: Paragraph, card: Region, twins: list[Region]) -> float:
    """How like the paragraph is to one that the card's twin has and the card lacks."""
    alike = ((fuzz.ratio(paragraph.as_read, p.as_read), p) for twin in twins for p in body_of(twin))
    lacking = (score for score, p in alike if score >= _SAME_PARAGRAPH and likeness(p, [card]) < score - _CLEAR_LEAD)
    return max(lacking, default=0)


def _doubt(card: Region) -> None:
    if not card.doubts:
        card.doubts.append(Doubt("", Reason.DISPLACED_PARAGRAPH, []))


def _key(card: Region) -> str:
    return title_key(" ".join(p.as_read for p in card.paragraphs if p.use == "title"))
