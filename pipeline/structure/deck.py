"""Card regions in; cards with ids, titles, numbers, variants and sections out."""

import re
from collections import Counter
from copy import deepcopy
from itertools import pairwise

from msgspec.structs import replace

from pipeline.language import Language
from pipeline.model.document import Card, Deck, Section, Variant
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.game import Game
from pipeline.model.reading import Paragraph, Reading, Region
from pipeline.structure.provenance import merged, placed_doubts, printed_text
from pipeline.structure.sections import Roles
from pipeline.structure.variants import group_by_colour
from pipeline.text.markup import escape, parse, plain
from pipeline.text.normalise import slug, unique

_FEWEST_UNTITLED = _RECURRING = 3
_NEARLY_ALL = 0.8
_NUMBERED_TITLE = re.compile(r"(\d+(?: bis)?)\.\s+(?=\S)")


def build_deck(reading: Reading, game: Game, language: Language) -> Deck:
    regions = [region for region in reading.regions if not region.is_back]
    roles = Roles(regions, game, language)
    names, variants = group_by_colour([region.colour for region in regions], game, language)
    cards = []
    for region, name in zip(regions, names, strict=True):
        for card in _cards_in(region, roles, may_hold_several=reading.method == "dump"):
            card.variant, card.back = region.variant or name, region.back
            cards.append(card)
    _doubt_lost_titles(cards, reading)
    if reading.method == "typed":
        _trust_recurring_fields(cards)
    cards = _with_copies_folded(cards)
    taken: set[str] = set()
    # Ids that the source states come first, so that none is given away.
    for card in sorted(cards, key=lambda card: not card.id):
        stem = "-".join(filter(None, [slug(plain(card.title)) or "carte", slug(card.variant or "")]))
        card.id = unique(card.id or stem, taken)
        taken.add(card.id)
    backs = _backs_of(cards, [region for region in reading.regions if region.is_back], game, language)
    variants |= {name: Variant(*style) for name, style in reading.variants.items()}
    has_crops = any(region.origin.crop for region in reading.regions)
    scan = reading.scan or (reading.fingerprint if has_crops else None)
    return Deck(title=reading.title, cards=cards, variants=variants, back=reading.back, scan=scan, backs=backs)


def _doubt_lost_titles(cards: list[Card], reading: Reading) -> None:
    """Adds a doubt to each card with no title, unless most of a typed deck has none, or nearly all of a scanned one.

    Faint titles may be lost on half of a scan. In a dump it always does: a dump is cut at its titles, so a card
    without one has lost it.
    """
    untitled = [card for card in cards if not card.title]
    if reading.method == "typed":
        is_usual = len(untitled) > len(cards) / 2
    else:
        is_usual = len(untitled) >= _FEWEST_UNTITLED and len(untitled) > _NEARLY_ALL * len(cards)
    for card in untitled if reading.method == "dump" or not is_usual else []:
        card.doubts.append(Doubt("", Reason.LOST_TITLE, []))


def _trust_recurring_fields(cards: list[Card]) -> None:
    """Drops unknown-word doubts on a field that several cards have alike, since that is no slip."""
    counts = Counter((each.role, each.text) for card in cards for each in card.fields.values())
    for card in cards:
        trusted = [index for index, each in enumerate(card.sections) if counts[each.role, each.text] >= _RECURRING]
        card.doubts = [d for d in card.doubts if d.reason != Reason.UNKNOWN_WORD or d.section not in trusted]


def _backs_of(cards: list[Card], regions: list[Region], game: Game, language: Language) -> list[Card]:
    """Builds the backs, each named after its first front, and sets the cards' `back` to those names."""
    roles, taken = Roles(regions, game, language), {card.id for card in cards}
    backs: dict[str | None, Card] = {}
    for region in regions:
        key = region.id or region.origin.crop
        (back,) = _cards_in(region, roles, may_hold_several=False)
        front = next((card.id for card in cards if card.back == key), "carte")
        back.id = unique(back.id or f"{front}-dos", taken)
        taken.add(back.id)
        backs[key] = back
    for card in cards:
        card.back = backs[card.back].id if card.back and card.back in backs else None
    return list(backs.values())


def _cards_in(region: Region, roles: Roles, may_hold_several: bool) -> list[Card]:
    def used_as(use: str) -> list[Paragraph]:
        return [paragraph for paragraph in region.paragraphs if paragraph.use == use]

    title = _unstyled(" ".join(paragraph.text for paragraph in used_as("title")))
    number = " ".join(paragraph.text for paragraph in used_as("number")) or None
    if not number and not region.id and (numbered := _NUMBERED_TITLE.match(title)):
        number, title = numbered[1], title[numbered.end() :]
    body = [paragraph for paragraph in region.paragraphs if paragraph.use in ("body", "field") and paragraph.text]
    sections = roles.sections(body, plain(title))
    cuts = [0, *(roles.restarts(sections) if may_hold_several else []), len(body)]
    cards = []
    for start, end in pairwise(cuts):
        whole, places = merged(sections[start:end])
        own = list(zip(body[start:end], places, strict=True))
        doubts = [doubt for paragraph, place in own for doubt in placed_doubts(paragraph, *place)]
        texts = [*printed_text("title", used_as("title")), *printed_text("number", used_as("number"))]
        for index, section in enumerate(whole):
            texts += printed_text(section.role, [paragraph for paragraph, place in own if place[0] == index])
        for paragraph, section, (home, _) in zip(body[start:end], sections[start:end], places, strict=True):
            # A label with nothing after it.
            is_bare = home is None and all(other.role != section.role for other in whole)
            texts += printed_text(section.role, [paragraph]) if is_bare else []
        line = body[start].lines[0].number if start else region.origin.line
        # A data.json states them, and the reading must stay as it is when entries change these.
        origin = replace(deepcopy(region.origin), line=line)
        origin.texts = texts or origin.texts
        card = Card(id="", title="", sections=whole, doubts=doubts, source=origin)
        card.doubts += region.doubts
        if may_hold_several and not region.doubts and _lacks_main(card.sections, roles.main):
            card.doubts.append(Doubt("", Reason.DISPLACED_PARAGRAPH, []))
        cards.append(card)
    first = cards[0]
    first.id, first.title, first.number, first.copies = region.id or "", title, number, region.copies
    first.small_print, first.picture, first.revised = region.small_print, region.picture, region.revised
    first.fit, first.focus = region.fit, region.focus
    first.doubts[:0] = [doubt for p in used_as("title") for doubt in placed_doubts(p, None, len(title))]
    first.doubts += [
        replace(doubt, reason=Reason.CARD_NUMBER, span=None) for p in used_as("number") for doubt in p.doubts
    ]
    first.doubts += [
        Doubt(p.as_read, Reason.CARD_NUMBER, re.findall(r"\d+", p.as_read)) for p in used_as("debris") if p.doubts
    ]
    for card in cards:
        card.doubts = [doubt for index, doubt in enumerate(card.doubts) if doubt not in card.doubts[:index]]
    return cards


def _unstyled(title: str) -> str:
    """The text without bold or italics. The theme decides how a title is set."""
    return "".join(f"[[{run.text}]]" if run.icon else escape(run.text) for run in parse(title))


def _lacks_main(sections: list[Section], main: str | None) -> bool:
    roles = {section.role for section in sections}
    return main is not None and main not in roles and roles != {"text"}


def _with_copies_folded(cards: list[Card]) -> list[Card]:
    """Folds identical cards into one with several copies.

    They must match to the letter, since different cards may differ by only a digit or a colour.
    """
    distinct: dict[object, Card] = {}
    for card in cards:
        texts = tuple((section.role, _unstyled(section.text)) for section in card.sections)
        key = (card.id, card.title, card.variant, card.number, card.picture, card.back, texts)
        first = distinct.setdefault(key, card)
        if first is not card:
            first.copies += card.copies
            first.doubts += [replace(d, section=None, span=None) for d in card.doubts if d not in first.doubts]
    return list(distinct.values())
