"""Judges the numbers in the cards' corners together: a deck's own numbering, costs, or chance marks."""

import re
from collections import Counter
from itertools import pairwise

from pipeline.model.doubt import Doubt
from pipeline.model.reading import Line, Paragraph, Region
from pipeline.ocr.scan.layout.cardtitle import SAME_HEIGHT, title_top

_FRACTION = re.compile(r"(\d+) ?/ ?(\d+)")


def settle_numbers(cards: list[Region]) -> list[Doubt]:
    """Gives the doubts that concern the whole deck."""
    _number_by_fractions(cards)
    numbered = [(card, p) for card in cards for p in card.paragraphs if p.use == "number"]
    if len(numbered) < len(cards) / 3:
        _drop(numbered)
        return []
    if len(numbered) >= 0.6 * len(cards):
        for card in cards:
            if _title(card) and not any(p.use == "number" for p in card.paragraphs) and _is_like(card, numbered):
                card.doubts.append(Doubt(_title(card), "card-number", []))
    # Copies and twins share a number, and a title.
    firsts = {(_title(card), int(number.as_read)): card for card, number in reversed(numbered)}
    entries = [(value, card) for (_, value), card in reversed(firsts.items())]
    values = [value for value, _ in entries]
    steps = [after - before for before, after in pairwise(values)]
    if steps.count(1) >= max(2, 0.5 * len(steps)):
        for before, (value, card), after in zip(values, entries[1:], values[2:], strict=False):
            if after - before == 2 and value != before + 1:
                card.doubts.append(Doubt(str(value), "card-number", [str(before + 1)]))
            elif after - before == 2:
                # Its place in the run bears out an unsure reading.
                card.doubts = [doubt for doubt in card.doubts if doubt.reason != "card-number"]
        return []
    if all(step > 0 for step in steps):
        return []
    # Every card may be read right, so it is the deck that is doubted.
    return [Doubt(" ".join(map(str, values)), "card-number", [])]


def _title(card: Region) -> str:
    return " ".join(paragraph.as_read for paragraph in card.paragraphs if paragraph.use == "title")


def _is_like(card: Region, numbered: list[tuple[Region, Paragraph]]) -> bool:
    """Whether its title stands where theirs do. A rules card set otherwise needs no number."""
    top = title_top(card) or 0
    return any(abs(top - (title_top(other) or -100)) < SAME_HEIGHT for other, _ in numbered)


def _number_by_fractions(cards: list[Region]) -> None:
    """`2/4` at a card's foot is a pair of statistics, unless the cards count up to one total."""
    lasts = [(card, card.paragraphs[-1]) for card in cards if card.paragraphs]
    found = [(card, p, m) for card, p in lasts if (m := _FRACTION.fullmatch(p.as_read.strip("*")))]
    totals = Counter(match[2] for _, _, match in found)
    for total, count in totals.items():
        family = [(card, paragraph, match[1]) for card, paragraph, match in found if match[2] == total]
        places = {int(place) for _, _, place in family}
        is_count = len(places) >= max(4, 0.8 * len({_title(card) for card, _, _ in family})) and max(places) <= int(
            total
        )
        if is_count and count >= 0.8 * len(found):
            for card, paragraph, place in family:
                if not any(other.use == "number" for other in card.paragraphs):
                    paragraph.use, paragraph.lines = "number", [Line(place, paragraph.lines[0].words)]


def _drop(numbered: list[tuple[Region, Paragraph]]) -> None:
    """Where few cards have a number, it is a mark in the art, or else a value: worth a doubt only if clear."""
    for card, number in numbered:
        card.paragraphs.remove(number)
        was_unsure = any(doubt.reason == "card-number" for doubt in card.doubts)
        card.doubts = [doubt for doubt in card.doubts if doubt.reason != "card-number"]
        card.doubts += [] if was_unsure else [Doubt(number.as_read, "card-number", [])]
