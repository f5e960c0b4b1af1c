"""The straightened page, with what was found drawn on it."""

import cv2
import numpy as np

from pipeline.model.geometry import Array, View, jpeg

_MAGENTA, _WHITE = (255, 0, 200), (255, 255, 255)
# The picture's longer side in pixels. Cards have crops of their own, but a sheet is proofread on this picture.
_CARDS_SIDE, _SHEET_SIDE = 1400, 2400


def overlay(view: View, quads: list[Array], are_cards: bool) -> bytes:
    side = _CARDS_SIDE if are_cards else _SHEET_SIDE
    small, scale = view.shrunk(side)
    small = small.copy()
    for slot, quad in enumerate(quads, 1):
        points = (quad * scale).round().astype(np.int32)
        cv2.polylines(small, [points], True, _MAGENTA, 2)
        if are_cards:
            x, y = points.mean(axis=0).astype(int).tolist()
            cv2.circle(small, (x, y), 22, _MAGENTA, -1)
            cv2.putText(small, str(slot), (x - 9 * len(str(slot)), y + 9), cv2.FONT_HERSHEY_SIMPLEX, 0.85, _WHITE, 2)
    return jpeg(small, side)
