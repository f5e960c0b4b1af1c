"""The marks on a picture that are darker, or lighter, than what is around them."""

import cv2
import numpy as np

from pipeline.ocr.scan.geometry import Array, components, grey, morph

FAINTEST_INK = 30


class Ink:
    """The marks of one polarity. Arrays other than the pictures have a row to each mark."""

    def __init__(self, image: Array, is_light: bool, widest_stroke: int, erased: Array | None) -> None:
        self.image, self.is_light = image, is_light
        red, green, blue = cv2.split(image)
        # White type stands out most in the darkest channel, and black type in the lightest.
        extreme = cv2.min(cv2.min(red, green), blue) if is_light else cv2.max(cv2.max(red, green), blue)
        self.tone = cv2.addWeighted(grey(image), 0.4 if is_light else 0.7, extreme, 0.6 if is_light else 0.3, 0)
        self.tone = self.tone if is_light else cv2.bitwise_not(self.tone)
        self.strength = morph(cv2.GaussianBlur(self.tone, (3, 3), 0.6), cv2.MORPH_TOPHAT, widest_stroke, widest_stroke)
        if erased is not None:
            self.strength[erased > 0] = 0
        peak = morph(self.strength, cv2.MORPH_DILATE, widest_stroke * 2 // 3, widest_stroke * 2 // 3)
        mask = self.strength > cv2.max(cv2.convertScaleAbs(peak, alpha=0.55), np.full_like(peak, FAINTEST_INK))
        labels, stats = components(mask.view(np.uint8))
        self.labels: Array = labels.astype(np.uint16) if len(stats) < 1 << 16 else labels
        self.boxes = np.column_stack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])
        self.areas = stats[:, 4]
        pixels = np.flatnonzero(mask)
        inked = labels.take(pixels)
        self.contrast, tones = (
            np.bincount(inked, picture.take(pixels), len(stats)) / np.maximum(1, self.areas)
            for picture in (self.strength, self.tone)
        )
        self.contrast[self._gaps(tones)] = 0
        # Dashed cut lines and slivers of the next card, at the picture's sides.
        width = image.shape[1]
        is_at_a_side = (self.boxes[:, 2] < 0.035 * width) | (self.boxes[:, 0] > 0.965 * width)
        self.contrast[is_at_a_side & (stats[:, 2] < 8) & (stats[:, 3] > 2.5 * stats[:, 2])] = 0
        self.is_taken = np.zeros(len(stats), bool)
        # No line runs across a table's rule.
        self.zones = np.zeros(len(stats), np.int32)
        if erased is not None:
            self.zones[inked] = cv2.connectedComponents(1 - erased, connectivity=4)[1].take(pixels)
        self.sizes = (widest_stroke * 0.3, widest_stroke * 7)

    def _gaps(self, tones: Array) -> Array:
        """The gaps between dark letters look like light letters, but have the colour of what is all around."""
        left, top, right, bottom = self.boxes.T
        height, width = self.tone.shape
        around = [
            self.tone[np.clip(y, 0, height - 1), np.clip(x, 0, width - 1)]
            for step in (3, 7)
            for y in (top - step, bottom + step - 1)
            for x in (left - step, (left + right) // 2, right + step - 1)
        ]
        return np.asarray(tones - np.median(around, axis=0) < 0.35 * self.contrast)

    def stands_free(self, mark: int, fade: float = 0.3) -> bool:
        """False for a sliver of a broad shape, whose colour carries on beside it, at under `fade` of its strength."""
        left, top, right, bottom = self.boxes[mark].tolist()
        area = np.s_[max(0, top - 4) : bottom + 4, max(0, left - 4) : right + 4]
        tone, labels = self.tone[area], self.labels[area]
        is_broad = (self.strength[area] < fade * self.contrast[mark]) & (
            tone > tone[labels == mark].mean() - 0.3 * self.contrast[mark]
        )
        return bool(is_broad.mean() < 0.04)


def find_inks(image: Array, widest_stroke: int, erased: Array | None = None) -> list[Ink]:
    return [Ink(image, is_light, widest_stroke, erased) for is_light in (False, True)]
