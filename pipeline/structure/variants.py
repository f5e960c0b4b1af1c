"""Groups cards by colour, and names each group."""

import colorsys
import math
from collections import Counter
from functools import cache
from itertools import permutations

from pipeline.language import Language, load_language
from pipeline.model.document import Deck, Variant
from pipeline.model.game import Game
from pipeline.text.normalise import unique

_SAME_COLOUR = 0.3
_GAME_COLOUR = 0.6
# Pairing colours with variants tries every order, so it is done for this many at most.
_MOST_PAIRED = 6
# A group's typical colour is chosen among this many of its first cards.
_MOST_COMPARED = 20
# Saturation times value: up to the first a colour is a grey, and from the second its hue counts in full.
_GREY, _VIVID = 0.06, 0.15
# What a colour's value counts for, against 1 for its hue.
_VALUE_MATTERS = 0.7


def group_by_colour(
    colours: list[str | None], game: Game, language: Language
) -> tuple[list[str | None], dict[str, Variant]]:
    """Each card's variant, and the variants. A deck of one colour has none, unless the game names it."""
    groups: list[list[str]] = []
    for colour in filter(None, colours):
        nearest = min(groups, key=lambda group: _distance(colour, _typical(group)), default=None)
        if nearest is not None and _distance(colour, _typical(nearest)) < _SAME_COLOUR:
            nearest.append(colour)
        else:
            groups.append([colour])
    named = {name: variant.colour for name, variant in game.variants.items() if variant.colour}
    # Cards that each have a colour of their own are illustrated, not grouped.
    is_grouped = 1 < len(groups) <= max(2, sum(map(len, groups)) / 2)
    names: dict[str, str] = {}
    variants: dict[str, Variant] = {}
    in_game = _game_names([_typical(group) for group in groups], named)
    for group in sorted(groups, key=len, reverse=True):
        colour = _typical(group)
        if name := in_game.get(colour):
            variants[name] = game.variants[name]
        elif is_grouped and not (named and _point(colour)[:2] == (0, 0)):
            name = unique(_nearest(colour, language.colours), variants)
            variants[name] = Variant(colour)
        else:
            continue
        names.update(dict.fromkeys(group, name))
    return [names.get(colour or "") for colour in colours], variants


def _game_names(colours: list[str], named: dict[str, str]) -> dict[str, str]:
    """With as many colours as the game has variants, they pair off. Otherwise each must be a close match."""
    bright = [colour for colour in colours if _point(colour)[:2] != (0, 0)]
    if 1 < len(bright) == len(named) <= _MOST_PAIRED:
        order = min(permutations(named), key=lambda names: sum(map(_distance, bright, map(named.__getitem__, names))))
        return dict(zip(bright, order, strict=True))
    nearest = {colour: _nearest(colour, named) for colour in colours if named}
    return {colour: name for colour, name in nearest.items() if _distance(colour, named[name]) < _GAME_COLOUR}


def _typical(group: list[str]) -> str:
    sample = group[:_MOST_COMPARED]
    return min(Counter(sample), key=lambda colour: sum(_distance(colour, other) for other in sample))


def _nearest(colour: str, palette: dict[str, str]) -> str:
    return min(palette, key=lambda name: _distance(colour, palette[name]))


@cache
def _point(colour: str) -> tuple[float, float, float]:
    """Hue counts most, since light and ink vary across a scan while hue does not."""
    red, green, blue = (channel / 255 for channel in bytes.fromhex(colour[1:]))
    hue, saturation, value = colorsys.rgb_to_hsv(red, green, blue)
    strength = min(1, saturation * value / _VIVID) if saturation * value > _GREY else 0
    return strength * math.cos(hue * math.tau), strength * math.sin(hue * math.tau), _VALUE_MATTERS * value


def _distance(one: str, other: str) -> float:
    return math.dist(_point(one), _point(other))


def describe_variants(deck: Deck, game: Game) -> None:
    """Lists the variants that the cards now have. One named after a colour gets that colour."""
    colours = load_language(deck.lang).colours
    names = dict.fromkeys(card.variant for card in deck.cards if card.variant)
    known = deck.variants | game.variants
    deck.variants = {name: known.get(name) or Variant(colours.get(name.lower())) for name in names}
