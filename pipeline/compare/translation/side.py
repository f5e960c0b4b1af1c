"""A deck with what is known of it besides its words, and which of its parts and icons are another's."""

from collections import Counter
from dataclasses import dataclass, field

from pipeline.compare.translation.quantities import Quantity, quantities_of
from pipeline.language import load_language
from pipeline.model import iconshape
from pipeline.model.document import Card, Deck, Section
from pipeline.model.geometry import Array
from pipeline.text.markup import is_worded, plain

# The most that two cuts of one icon differ by: if neither is the other's nearest, if one is, and if both are.
_SAME_ICON = (1, 1.25, 1.5)
# Evidence that two fields are one: their role, their place, and that both are words or both values.
_SAME_ROLE, _SAME_PLACE, _SAME_SORT, _ALL_AGREE, _ENOUGH = 4, 0.6, 0.5, 2, 0.5


@dataclass
class Side:
    name: str
    deck: Deck
    # By card: a tiny picture of its art, its colour on the scan, and its codes and foreign names in a spreadsheet.
    art: dict[str, Array] = field(default_factory=dict)
    colours: dict[str, str] = field(default_factory=dict)
    keys: dict[str, list[str]] = field(default_factory=dict)
    # The name that each icon has on both sides.
    icons: dict[str, str] = field(default_factory=dict)

    def quantities(self, text: str) -> list[Quantity]:
        return quantities_of(text, load_language(self.deck.lang), self.icons)


def share_icons(ours: Side, theirs: Side) -> None:
    """Gives one name to the icons that are the same picture on both sides.

    Each scan numbers its icons in its own way, and may cut one picture as two kinds.
    """
    own, other = (
        {name: iconshape.shape_of(icon.png) for name, icon in side.deck.icons.items() if icon.png}
        for side in (ours, theirs)
    )
    distances = {(a, b): iconshape.distance(own[a], other[b]) for a in own for b in other}
    nearest = {min(((a, b) for b in other), key=distances.__getitem__) for a in own if other}
    back = {min(((a, b) for a in own), key=distances.__getitem__) for b in other if own}
    kinds = {(side, name): f"{side}-{name}" for side, names in (("ours", own), ("theirs", other)) for name in names}
    for (a, b), distance in distances.items():
        if distance < _SAME_ICON[((a, b) in nearest) + ((a, b) in back)]:
            old, new = kinds["ours", a], kinds["theirs", b]
            kinds = {key: new if kind == old else kind for key, kind in kinds.items()}
    theirs.icons = {name: kinds["theirs", name] for name in other} if own else {}
    ours.icons = theirs.icons | {name: kinds["ours", name] for name in own} if other else {}


def paired_fields(pairs: list[tuple[Card, Card]]) -> dict[str, str]:
    """The original's role for each of the translation's fields, by the evidence of the whole deck."""
    evidence: dict[tuple[str, str], float] = {}
    met: Counter[tuple[str, str]] = Counter()
    for card, original in pairs:
        for one in card.fields.values():
            for other in original.fields.values():
                key = one.role, other.role
                evidence[key] = evidence.get(key, 0) + _likeness(one, other)
                met[key] += 1
    roles: dict[str, str] = {}
    for own, theirs in sorted(evidence, key=lambda key: (-evidence[key] / met[key], -met[key])):
        if evidence[own, theirs] / met[own, theirs] >= _ENOUGH and own not in roles and theirs not in roles.values():
            roles[own] = theirs
    return roles


def _likeness(one: Section, other: Section) -> float:
    if is_worded(one.text) != is_worded(other.text):
        return _SAME_ROLE if one.role == other.role and one.role != one.place else 0
    is_agreed = plain(one.text).strip() == plain(other.text).strip()
    cues = [
        (_SAME_ROLE, one.role == other.role),
        (_SAME_PLACE, one.place == other.place),
        (_SAME_SORT, is_worded(one.text)),
        (_ALL_AGREE, is_agreed),
    ]
    return sum(weight for weight, holds in cues if holds)


def rules_of(card: Card) -> list[str]:
    """The roles of its running text."""
    return list(dict.fromkeys(section.role for section in card.sections if not section.place))


def paired_parts(card: Card, original: Card, fields: dict[str, str]) -> dict[str, str]:
    """The original's role for each of the card's: the same one, or else the next in order."""
    ours, theirs = rules_of(card), rules_of(original)
    parts = {role: role for role in ours if role in theirs}
    parts |= dict(zip((r for r in ours if r not in parts), [r for r in theirs if r not in parts], strict=False))
    return parts | {role: fields[role] for role in card.fields if fields.get(role) in original.fields}
