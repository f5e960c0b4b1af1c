"""An icon among new words, as large and as high as the deck prints it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from statistics import median

import cv2
import numpy as np

from pipeline.model.document import Document
from pipeline.model.geometry import Array, channels, runs
from pipeline.model.wording import scans_of
from pipeline.render.facsimile.sprite import Put, Sprite
from pipeline.render.facsimile.type.style import Style

# In heights of a capital: an icon that the deck never prints, and its middle over the baseline.
_HEIGHT, _RISE = 1.25, 0.45
# Of the icon: its value's height, and the most width that it takes.
_VALUE_HEIGHT, _VALUE_WIDTH = 0.56, 0.7
_BOLD = 0.35
# A printed value is believed to measure between these shares, and its pixels are this near its ink in levels of 255.
_VALUE_HEIGHTS, _NEAR_THE_INK = (0.4, 0.8), 90
# In levels of 255: the opacity from which a pixel is a part of an icon, and the level under which it is black.
_VISIBLE, _BLACK = 64, 64
# An ink whose three channels add up to less is dark.
_DARK_INK = 384


@dataclass
class Icons:
    document: Document
    # An icon's picture by its name, in RGBA.
    picture_of: Callable[[str], Array]

    def sprite(
        self, text: str, style: Style, set_word: Callable[[str, Style], Sprite], old: tuple[float, float, Array] | None
    ) -> Sprite:
        """`old` is the icon that it replaces: its height and its rise in pixels, and its picture."""
        name, _, value = text.partition(":")
        height, rise = old[:2] if old else (share * style.size for share in self._place(name))
        picture = self.picture_of(name).astype(np.float32)
        left, top, wide, high = cv2.boundingRect((picture[..., 3] > _VISIBLE).astype(np.uint8))
        picture = picture[top : top + high, left : left + wide] if wide else picture
        own = self.document.icons.get(name)
        # A theme's icon is black, and takes the text's colour.
        if not own and picture[..., :3][picture[..., 3] > 0].max(initial=0) < _BLACK:
            picture[..., :3] = style.ink
        layers = np.dstack([picture[..., :3], np.ones(picture.shape[:2], np.float32)]) * picture[..., 3:] / 255
        size = (max(1, round(height * layers.shape[1] / len(layers))), max(1, round(height)))
        layers = cv2.resize(layers, size, interpolation=cv2.INTER_AREA if height < len(layers) else cv2.INTER_LINEAR)
        if value:
            ink = tuple(channels(own.ink)) if own and own.ink else (0, 0, 0) if own else _against(style.ink)
            share = (old and _value_share(old[2], ink)) or _VALUE_HEIGHT
            figure = set_word(value, replace(style, size=share * height, ink=ink, weight=_BOLD, slant=0))
            narrowing = min(1, _VALUE_WIDTH * size[0] / figure.width)
            put = Put(figure, (size[0] - narrowing * figure.width) / 2, (1 + share) * height / 2, narrowing)
            window, over = put.on(layers.shape)
            layers[window] = layers[window] * (1 - over[..., 3:]) + over
        return Sprite(layers, (0, height / 2 + rise), size[0])

    def _place(self, name: str) -> tuple[float, float]:
        """Its height and its rise, in lines that have words to tell their size."""
        uses = [
            (word.box[3] - word.box[1], np.interp(word.box[0], *np.transpose(line.baseline)) - word.box[3], line.size)
            for _, origin in scans_of(self.document)
            for text in origin.texts
            for line in text.lines
            for word in line.words
            if len(line.words) > 2 and word.text[2:-2].partition(":")[0] == name
        ]
        return (
            median([height / size for height, _, size in uses] or [_HEIGHT]),
            median([(foot + height / 2) / size for height, foot, size in uses] or [_RISE]),
        )


def _value_share(icon: Array, ink: tuple[float, ...]) -> float | None:
    """How much of an icon's height its printed value takes."""
    middle = icon[:, icon.shape[1] // 3 : -icon.shape[1] // 3]
    rows = runs((np.linalg.norm(middle - np.array(ink), axis=2) < _NEAR_THE_INK).any(axis=1))
    share = max((end - start for start, end in rows), default=0) / max(1, len(icon))
    return share if _VALUE_HEIGHTS[0] < share < _VALUE_HEIGHTS[1] else None


def _against(ink: tuple[float, ...]) -> tuple[float, ...]:
    return (255,) * 3 if sum(ink) < _DARK_INK else (0,) * 3
