"""Entries on whole cards: [[add]], [[move]], [[set]] and [[withdraw]]. Each returns the cards that it changed."""

import copy
from collections.abc import Callable

from msgspec.structs import replace

from pipeline.errata.matching import nearest, places_of
from pipeline.errata.targets import find_cards
from pipeline.errors import RetirageError, did_you_mean
from pipeline.language import load_language
from pipeline.model.corrections import AddCard, CardEntry, Entry, Move, SetFields, Withdraw
from pipeline.model.document import Card, Deck, Section
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.reading import Spot
from pipeline.text.normalise import slug, unique
from pipeline.text.search import occurrences

Typeset = Callable[[str], str]


def add_card(deck: Deck, entry: AddCard, typeset: Typeset) -> list[Card]:
    title = typeset(entry.title)
    sections = [_section(deck, s.role, typeset(s.text), entry, s.label, s.place) for s in entry.sections]
    if entry.date and any((c.title, c.variant, c.sections) == (title, entry.variant, sections) for c in deck.cards):
        return []
    name = unique(slug(f"{entry.title} {entry.variant or ''}") or "carte", {card.id for card in deck.faces})
    number = None if entry.number is None else str(entry.number)
    card = Card(id=name, title=title, variant=entry.variant, number=number, copies=entry.copies, sections=sections)
    card.picture, card.like = entry.picture, entry.like
    if entry.like:
        (model,) = find_cards(deck, CardEntry(card=entry.like, where=entry.where))
        card.back = model.back
        card.source = model.source and replace(copy.deepcopy(model.source), slot=None, line=None, box=None, misread=[])
    deck.cards.append(card)
    return [card]


def _section(
    deck: Deck, name: str, text: str, entry: Entry, label: str | None = None, place: Spot | None = None
) -> Section:
    """`name` is a role or a label, of the deck or of its language. Any other needs a `label` or a `place`."""
    usual = {role: labels[0] for role, labels in load_language(deck.lang).labels.items()}
    labels = {"text": None} | usual | {s.role: s.label for card in deck.faces for s in card.sections}
    role = next(
        (role for role, known in reversed(labels.items()) if slug(name) in (slug(role), slug(known or role))), None
    )
    if not role and not label and not place:
        raise RetirageError.of(
            "no-section", entry.where, name=name, hint=did_you_mean(name, labels), label=name.capitalize()
        )
    places = {section.role: section.place for card in deck.cards for section in card.sections}
    return Section(role or slug(name), text, label or labels.get(role or ""), place or places.get(role or ""))


def withdraw_cards(deck: Deck, entry: Withdraw) -> list[Card]:
    withdrawn = find_cards(deck, entry)
    deck.cards, deck.backs = ([card for card in own if card not in withdrawn] for own in (deck.cards, deck.backs))
    return withdrawn


def move_paragraph(deck: Deck, entry: Move) -> list[Card]:
    origin, target = find_cards(deck, CardEntry(card=[entry.card, entry.to], where=entry.where))
    found = [(s, p) for s in origin.sections for p in s.text.split("\n\n") if occurrences(entry.find, p)]
    if not found and any(occurrences(entry.find, section.text) for section in target.sections):
        return []
    if len(found) != 1:
        raise RetirageError.of(
            "paragraph-unclear",
            entry.where,
            find=entry.find,
            count=len(found),
            card=entry.card,
            nearest=nearest(entry.find, [section.text for section in origin.sections]),
        )
    section, paragraph = found[0]
    rest = "\n\n".join(p for p in section.text.split("\n\n") if p != paragraph)
    _put(origin, section, replace(section, text=rest), deck)
    there = next((s for s in reversed(target.sections) if s.role == section.role), None)
    whole = f"{there.text}\n\n{paragraph}".strip() if there else paragraph
    _put(target, there, replace(there or section, text=whole), deck)
    moved = [doubt for doubt in origin.doubts if places_of(doubt, paragraph)]
    target.doubts += moved
    origin.doubts = [d for d in origin.doubts if d not in moved or any(places_of(d, s.text) for s in origin.sections)]
    for card in (origin, target):
        card.doubts = [doubt for doubt in card.doubts if doubt.reason != Reason.DISPLACED_PARAGRAPH]
    return [origin, target]


def _put(card: Card, old: Section | None, section: Section, deck: Deck) -> None:
    """Puts a section on a card, and removes empty ones.

    It goes in place of `old`, or else after those of its role, or else where other cards have it.
    """
    roles = [each.role for each in card.sections]
    if old:
        card.sections = [section if each is old else each for each in card.sections]
    elif section.role in roles:
        card.sections.insert(len(roles) - roles[::-1].index(section.role), section)
    else:
        orders = ([each.role for each in other.sections] for other in deck.cards)
        after = {role for order in orders if section.role in order for role in order[order.index(section.role) + 1 :]}
        card.sections.insert(next((i for i, role in enumerate(roles) if role in after), len(roles)), section)
    card.sections = [each for each in card.sections if each.text]


def set_fields(deck: Deck, entry: SetFields, typeset: Typeset) -> list[Card]:
    keys = ("title", "number", "variant", "copies", "picture", "fit", "focus", "text")
    if all(getattr(entry, key) is None for key in keys):
        raise RetirageError.of("sets-nothing", entry.where, keys=", ".join(keys[:-1]))
    changed = []
    for card in find_cards(deck, entry):
        before = replace(card, sections=list(card.sections))
        _set_on(card, entry, typeset)
        if entry.text is not None:
            _set_section(card, entry, typeset(entry.text), deck)
        changed += [card] if replace(before, doubts=card.doubts) != card else []
    return changed


def _set_on(card: Card, entry: SetFields, typeset: Typeset) -> None:
    if entry.title is not None:
        card.doubts = [d for d in card.doubts if d.reason != Reason.LOST_TITLE and not places_of(d, card.title)]
        card.title = typeset(entry.title)
    if entry.number is not None:
        card.doubts = [d for d in card.doubts if d.reason != Reason.CARD_NUMBER]
        card.number = str(entry.number) or None
    if entry.variant is not None:
        card.variant = entry.variant or None
    if entry.copies is not None:
        card.copies = entry.copies
    if entry.picture is not None:
        card.picture = entry.picture
    card.fit, card.focus = entry.fit or card.fit, entry.focus or card.focus
    if entry.unsure:
        card.doubts.append(Doubt(str(entry.title or entry.number or entry.variant or ""), Reason.STAND_IN, []))


def _set_section(card: Card, entry: SetFields, text: str, deck: Deck) -> None:
    first = next((section.role for section in card.sections if not section.place), "text")
    new = _section(deck, entry.role or first, text, entry, entry.label, entry.place)
    own = [section for section in card.sections if section.role == new.role or not (entry.role or section.place)]
    if entry.repeat is not None:
        own = [section for section in own if section.text][entry.repeat : entry.repeat + 1]
    if len(own) > 1:
        roles = ", ".join(section.role for section in card.sections)
        raise RetirageError.of("section-unclear", entry.where, card=card.id, count=len(own), roles=roles)
    card.doubts = [
        doubt for doubt in card.doubts if doubt.text != new.role and not any(places_of(doubt, s.text) for s in own)
    ]
    old = own[0] if own else None
    _put(card, old, replace(new, label=entry.label or old.label, place=entry.place or old.place) if old else new, deck)
