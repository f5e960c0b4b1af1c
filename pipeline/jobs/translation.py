"""Sets a translation beside its original: pairs their cards, checks them, and lends the one what the other has."""

import copy
import datetime
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from PIL import Image

from pipeline.compare.translation.checks import PairCheck
from pipeline.compare.translation.pairing import Pair, pair_cards
from pipeline.compare.translation.side import Side, paired_fields, paired_parts, share_icons
from pipeline.errors import Message, Notice, RetirageError, did_you_mean, first_few
from pipeline.jobs.folder import BORROWED
from pipeline.model.document import Card, Deck, Revision
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.reading import Origin, Reading, Region
from pipeline.model.wording import NUMBER, wording_of
from pipeline.text.markup import ICON_NAME, is_worded, plain
from pipeline.text.search import occurrences

_GLANCE = (12, 16)


@dataclass
class Lender:
    """The original, as it stands."""

    name: str
    deck: Deck
    reading: Reading
    pictures: dict[str, Path]
    as_of: Callable[[datetime.date], Deck]
    _earlier: dict[datetime.date, dict[str, Card]] = field(default_factory=dict)

    @cached_property
    def side(self) -> Side:
        return _side(self.name, self.deck, _regions_of(self.deck, self.reading), self.pictures)

    def before(self, card: Card, date: datetime.date) -> Card:
        """As it stood that day. A card that was added since has had no other wording."""
        if date not in self._earlier:
            self._earlier[date] = {each.id: each for each in self.as_of(date).faces}
        return self._earlier[date].get(card.id, card)


@dataclass
class Translation:
    """Changes the deck in place."""

    deck: Deck
    reading: Reading
    # Its own, to which the borrowed ones are added.
    pictures: dict[str, Path]
    lender: Lender
    notices: list[Notice]

    def settle(self, by_hand: dict[str, str], glossary: dict[str, str | list[str]], where: object) -> None:
        regions, known = _regions_of(self.deck, self.reading), {card.id for card in self.lender.deck.faces}
        ours, theirs = _side("", self.deck, regions, self.pictures), self.lender.side
        share_icons(ours, theirs)
        stated = {name: each.original for name, each in regions.items() if each.original and each.original in known}
        pairs = pair_cards(ours, theirs, stated | self._checked(by_hand, where))
        fields = paired_fields([(pair.card, pair.original) for pair in pairs])
        self.deck.original = self.lender.name
        for card, original, is_sure in pairs:
            card.original = original.id
            if (region := regions.get(card.id)) and region.translates:
                _follow_values(card, original, region.translates)
            check = PairCheck(ours, theirs, card, original, paired_parts(card, original, fields))
            doubts = [] if is_sure else [Doubt(original.id, Reason.PAIR_UNSURE, [], original=_gist(original))]
            doubts += check.staleness(self._translated(card, original, region))
            doubts += [*check.numbers(), *check.terms(glossary)]
            card.doubts += [doubt for doubt in doubts if doubt not in card.doubts]
            self._lend(card, original, check.parts, set(fields.values()))
        self._lend_to_the_deck()
        self._tell_of_the_rest(pairs, by_hand)

    @cached_property
    def _has_art(self) -> bool:
        return sum(bool(c.source and c.source.illustration) for c in self.deck.cards) > len(self.deck.cards) / 2

    def _checked(self, by_hand: dict[str, str], where: object) -> dict[str, str]:
        ours, theirs = ([card.id for card in deck.faces] for deck in (self.deck, self.lender.deck))
        for name, other in by_hand.items():
            if name not in ours:
                raise RetirageError.of("pair-no-card", where, name=name, hint=did_you_mean(name, ours))
            if other and other not in theirs:
                raise RetirageError.of(
                    "pair-no-original",
                    where,
                    name=name,
                    original=self.lender.name,
                    other=other,
                    hint=did_you_mean(other, theirs),
                )
        return by_hand

    def _translated(self, card: Card, original: Card, region: Region | None) -> dict[str, str]:
        """The wording that the card renders: what its sheet states, or else that before the errata it missed."""
        if original.revised and card.revised and card.revised >= original.revised:
            return wording_of(original)
        if region and region.translates:
            fields = {role: each.text for role, each in original.fields.items() if not is_worded(each.text)}
            return region.translates | fields | {NUMBER: original.number or ""}
        return wording_of(
            self.lender.before(original, card.revised or datetime.date.min) if original.revised else original
        )

    def _lend(self, card: Card, original: Card, parts: dict[str, str], translated_fields: set[str]) -> None:
        card.number = card.number or original.number
        roles = {section.role for section in card.sections}
        for role, section in original.fields.items():
            if role not in parts.values() and role not in roles:
                card.sections.append(replace(section))
                if is_worded(section.text):
                    card.doubts.append(Doubt(section.text, Reason.UNTRANSLATED, []))
                elif role in translated_fields:
                    card.doubts.append(Doubt(section.text, Reason.TRANSLATION_NUMBER, [], original=section.text))
                _share_doubts(card, original, section.text)
        if card.picture is None and original.picture:
            card.picture, card.fit, card.focus = original.picture, original.fit, original.focus
        if original.source and original.source.crop and not self._has_art:
            card.borrowed = self._scan_of(original, original.source, {theirs: own for own, theirs in parts.items()})
        card.revised = max(filter(None, [card.revised, original.revised]), default=None)

    def _scan_of(self, original: Card, source: Origin, roles: dict[str, str]) -> Origin:
        """The original's, with its parts under the translation's names."""
        scan = copy.deepcopy(source)
        scan.crop, scan.misread = self._picture(source.crop), []
        if scan.drawing:
            scan.drawing.pdf = self._picture(scan.drawing.pdf) or ""
        for text in scan.texts:
            text.part = roles.get(text.part, text.part)
        scan.shown = {roles.get(part, part): text for part, text in scan.shown.items()}
        labels = {section.role: section.label or "" for section in original.sections if not section.place}
        # A label with nothing after it is no section, and is printed all the same.
        bare = (text for text in source.texts if not source.shown.get(text.part))
        labels |= {text.part: " ".join(word.text for line in text.lines for word in line.words) for text in bare}
        scan.foreign = {roles.get(role, role): label for role, label in labels.items()}
        return scan

    def _picture(self, name: str | None) -> str | None:
        if name not in self.lender.pictures:
            return None
        self.pictures[BORROWED + name] = self.lender.pictures[name]
        return BORROWED + name

    def _lend_to_the_deck(self) -> None:
        deck, original = self.deck, self.lender.deck
        used = {name for card in deck.faces for text in wording_of(card).values() for name in ICON_NAME.findall(text)}
        lent = {name: icon for name, icon in original.icons.items() if name in used}
        marks = {name for name, icon in deck.icons.items() if not icon.picture and name in lent}
        deck.icons = lent | {name: icon for name, icon in deck.icons.items() if name not in marks}
        deck.back, deck.size = deck.back or self._picture(original.back), deck.size or original.size
        deck.credit = deck.credit or original.credit
        # Without their notes, which are in the other language.
        for revision in original.revisions:
            if about := [card.id for card in deck.faces if card.original in revision.about]:
                deck.revisions.append(Revision(revision.date, "", about))
        deck.revisions.sort(key=lambda revision: revision.date)

    def _tell_of_the_rest(self, pairs: list[Pair], by_hand: dict[str, str]) -> None:
        translated = {pair.original.id for pair in pairs}
        self.deck.doubts += [
            doubt
            for card in self.lender.deck.cards
            if card.id not in translated
            and (doubt := Doubt(card.id, Reason.UNTRANSLATED, [], original=_gist(card))) not in self.deck.doubts
        ]
        if names := first_few([card.id for card in self.deck.cards if not card.original and card.id not in by_hand]):
            self.notices.append(Message.of("without-original", original=self.lender.name, cards=names))


def _follow_values(card: Card, original: Card, copied: dict[str, str]) -> None:
    """A sheet of `translate` only copies the original's values, so they change with it and are as unsure."""
    for role, section in card.fields.items():
        if role in original.fields and section.text == copied.get(role) and not is_worded(section.text):
            section.text = original.fields[role].text
    card.number = original.number if card.number == copied.get(NUMBER) else card.number
    _share_doubts(card, original, "\n".join(wording_of(card).values()))


def _share_doubts(card: Card, original: Card, text: str) -> None:
    """Those about a value that was taken from the original."""
    own = (doubt for doubt in original.doubts if doubt.holds_a_value and occurrences(doubt.text, text))
    card.doubts += [replace(doubt, section=None, span=None) for doubt in own if doubt not in card.doubts]


def _gist(card: Card) -> str:
    return plain(card.title or next((section.text for section in card.sections if not section.place), ""))


def _regions_of(deck: Deck, reading: Reading) -> dict[str, Region]:
    """By the id of the card that was made of each."""
    regions = {(each.origin.page, each.origin.slot, each.origin.line): each for each in reading.regions}
    places = {card.id: (own.page, own.slot, own.line) for card in deck.faces if (own := card.source) and not card.like}
    return {name: regions[place] for name, place in places.items() if place in regions}


def _side(name: str, deck: Deck, regions: dict[str, Region], pictures: dict[str, Path]) -> Side:
    side = Side(name, deck, keys={name: region.keys for name, region in regions.items()})
    side.colours = {name: region.colour for name, region in regions.items() if region.colour}
    if not any(card.source and card.source.illustration for card in deck.cards):
        return side
    for card in deck.cards:
        if card.source and card.source.crop in pictures:
            with Image.open(pictures[card.source.crop]) as crop:
                side.art[card.id] = np.asarray(crop.convert("RGB").resize(_GLANCE, Image.Resampling.BOX), np.float32)
    return side
