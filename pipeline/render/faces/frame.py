"""Where a card's parts go, whatever its size, and the colours of its variant."""

import colorsys
from dataclasses import dataclass

from pipeline.config.sizes import Size

# Faces are drawn with this much bleed, the most that any shop asks for, and cut down when they are placed.
BLEED = 3.5
SAFE = 4.0
# White type must stay readable on a variant's colour, and yellows and greens look lighter than blues.
_LIGHTEST, _BRIGHTEST = 0.36, 0.39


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
        scale = round(min(2.0, max(0.7, min(size) / 63)), 2)
        head = SAFE + (9.2 if size.height >= size.width else 7.6) * scale
        foot = size.height - SAFE - 3.1
        return cls(size.width, size.height, scale, head, head + 1.3 * scale, foot - 2.6, foot)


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
        lightness *= min(
            1, _BRIGHTEST / max(0.01, colorsys.rgb_to_yiq(*colorsys.hls_to_rgb(hue, lightness, saturation))[0])
        )
        shades = (colorsys.hls_to_rgb(hue, level, saturation) for level in (0.11, lightness, 0.68, 0.93))
        return cls(index, label, *("#" + bytes(round(255 * c) for c in shade).hex() for shade in shades))
