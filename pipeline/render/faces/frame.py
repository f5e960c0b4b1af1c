"""Where a card's parts go, whatever its size, and the colours of its variant."""

import colorsys
from dataclasses import dataclass

from pipeline.config.sizes import Size

# Faces are drawn with this much bleed, the most that any shop asks for, and cut down when they are placed.
BLEED = 3.5
SAFE = 4.0
# The short side of a card at a scale of 1, in millimetres, and the limits of the scale.
_STANDARD_WIDTH, _LEAST_SCALE, _MOST_SCALE = 63, 0.7, 2.0
# In millimetres at a scale of 1: the header of an upright card, that of a landscape one, and the gap under it.
_HEADER, _LANDSCAPE_HEADER, _UNDER_THE_HEADER = 9.2, 7.6, 1.3
# In millimetres at any scale: the footer, and the line for an event's mark.
_FOOTER, _STAMP = 3.1, 2.6
# White type must stay readable on a variant's colour, and yellows and greens look lighter than blues.
_LIGHTEST, _BRIGHTEST = 0.36, 0.39
# Keeps a divisor above zero.
_LEAST_BRIGHTNESS = 0.01
# The lightness of a variant's other shades, from 0 to 1.
_DARK, _LIGHT, _TINT = 0.11, 0.68, 0.93


@dataclass(frozen=True)
class Frame:
    """Millimetres from the trim's top left corner."""

    width: float
    height: float
    # 1 on a 63 × 88 card.
    scale: float
    # The header ends here; the picture and the text share the body.
    head: float
    body: float
    # The text ends here, above a line kept free for an event's mark.
    stamp: float
    foot: float
    bleed: float = BLEED
    safe: float = SAFE

    @classmethod
    def of(cls, size: Size) -> "Frame":
        scale = round(min(_MOST_SCALE, max(_LEAST_SCALE, min(size) / _STANDARD_WIDTH)), 2)
        head = SAFE + (_HEADER if size.height >= size.width else _LANDSCAPE_HEADER) * scale
        foot = size.height - SAFE - _FOOTER
        return cls(size.width, size.height, scale, head, head + _UNDER_THE_HEADER * scale, foot - _STAMP, foot)


@dataclass(frozen=True)
class Look:
    """A variant as themes draw it. `index` is 0 for none, then 1, 2...: each has a shape of its own."""

    index: int
    label: str
    dark: str
    colour: str
    light: str
    # No shipped theme uses it, but users' themes may.
    tint: str

    @classmethod
    def of(cls, index: int, label: str, colour: str) -> "Look":
        hue, lightness, saturation = colorsys.rgb_to_hls(*(channel / 255 for channel in bytes.fromhex(colour[1:])))
        lightness = min(lightness, _LIGHTEST)
        brightness = colorsys.rgb_to_yiq(*colorsys.hls_to_rgb(hue, lightness, saturation))[0]
        lightness *= min(1, _BRIGHTEST / max(_LEAST_BRIGHTNESS, brightness))
        shades = (colorsys.hls_to_rgb(hue, level, saturation) for level in (_DARK, lightness, _LIGHT, _TINT))
        return cls(index, label, *("#" + bytes(round(255 * c) for c in shade).hex() for shade in shades))
