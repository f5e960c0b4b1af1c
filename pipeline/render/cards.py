"""Each card's face, as one PDF page with bleed, its text fitted card by card."""

import colorsys
import math
from dataclasses import dataclass

from pipeline.errors import RetirageError
from pipeline.model.document import Card, Deck, Variant
from pipeline.render.engine import Layout
from pipeline.render.theme import Theme, check_glyphs

TRIM = (63.0, 88.0)
BLEED = 3.0
_SIZE_STEP = 0.25
# White type must stay readable on a variant's colour.
_LIGHTEST = 0.36


@dataclass
class Face:
    """What the card template is given for each card."""

    card: Card
    colour: str
    tint: str
    variant_label: str
    # 0 for no variant, then 1, 2...: themes give each a shape, for black-and-white prints.
    variant_index: int
    sizes: dict[str, float]


def render_faces(deck: Deck, theme: Theme) -> bytes:
    """One page to each card that has copies, in the deck's order."""
    ranges = {"text": theme.settings.card_text, "title": theme.settings.card_title}
    names = list(dict.fromkeys(card.variant for card in deck.cards if card.variant))
    faces = []
    for card in (card for card in deck.cards if card.copies):
        index = names.index(card.variant) + 1 if card.variant else 0
        variant = deck.variants.get(card.variant or "", Variant())
        colour = variant.colour or theme.settings.colours[index % len(theme.settings.colours)]
        sizes = {name: largest for name, (largest, _) in ranges.items()}
        label = variant.label or card.variant or ""
        faces.append(Face(card, _shade(colour, 0, _LIGHTEST), _shade(colour, 0.93, 0.93), label, index, sizes))
    if not faces:
        raise RetirageError("there is no card to print", "Give at least one card a copy.")

    pages: dict[int, tuple[Layout, int]] = {}
    too_long, unfitted = [], faces
    while unfitted:
        tried, unfitted = unfitted, []
        layout = theme.lay_out("cards.html.j2", deck=deck, faces=tried, trim=TRIM, bleed=BLEED)
        for index, (face, fits) in enumerate(zip(tried, layout.fits(), strict=True)):
            pages[id(face)] = layout, index
            overflows = [fit for fit in fits if fit.fill > 1]
            if any(face.sizes[fit.name] <= ranges[fit.name][1] for fit in overflows):
                too_long.append(face.card.id)
            elif overflows:
                unfitted.append(face)
                for name, fill in overflows:
                    face.sizes[name] = max(ranges[name][1], _smaller(face.sizes[name], fill))
    if too_long:
        cause = f"the text does not fit at {ranges['text'][1]:g} pt on: {', '.join(too_long)}"
        raise RetirageError(cause, "Shorten it with a fix, or use --kind text if these are not cards.")
    layout = layout.with_pages([pages[id(face)] for face in faces])
    check_glyphs(layout, lambda page: f'card "{faces[page].card.id}"')
    return layout.pdf()


def _smaller(size: float, fill: float) -> float:
    """Text takes up room as the square of its size."""
    return min(size - _SIZE_STEP, math.floor(size / math.sqrt(min(fill, 1.6)) / _SIZE_STEP) * _SIZE_STEP)


def _shade(colour: str, darkest: float, lightest: float) -> str:
    hue, lightness, saturation = colorsys.rgb_to_hls(*(channel / 255 for channel in bytes.fromhex(colour[1:])))
    shade = colorsys.hls_to_rgb(hue, min(max(lightness, darkest), lightest), saturation)
    return "#" + bytes(round(255 * channel) for channel in shade).hex()
