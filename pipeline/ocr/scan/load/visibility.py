"""Which characters of a PDF can be seen: those whose place changes when the page is drawn without them.

One test covers text that is patched over, under a picture, transparent, clipped or on a layer that is off.
"""

from contextlib import closing
from typing import Any, NamedTuple

import cv2
import numpy as np
import pypdfium2.raw as raw

from pipeline.model.geometry import Array, grey

# In pixels. A full stop of small type still shows at this size.
_SIDE = 2000
_FAINTEST = 12
# As shares of a character's box: what another may cover of it, and how far across it a change must reach.
_TOUCHING, _REACH = 0.25, 0.5
_MOST_DRAWINGS = 4
_Place = tuple[slice, slice]


class Glyph(NamedTuple):
    # The handle of its text object.
    owner: Any
    # Left, bottom, right and top of its ink, in points.
    box: tuple[float, float, float, float]


def are_seen(page: Any, glyphs: list[Glyph]) -> list[bool]:
    if not glyphs:
        return []
    scale = _SIDE / max(page.get_size())
    with closing(page.render(scale=scale, rev_byteorder=True)) as bitmap:
        whole, to_pixels = np.array(bitmap.to_numpy()[..., :3]), bitmap.get_posconv(page).to_bitmap
        places = [_place(to_pixels(*glyph.box[:2]), to_pixels(*glyph.box[2:])) for glyph in glyphs]
    seen = [False] * len(glyphs)
    for group in _apart(glyphs, places, whole.shape[:2]):
        for index in group:
            raw.FPDFPageObj_SetIsActive(glyphs[index].owner, False)
        with closing(page.render(scale=scale, rev_byteorder=True)) as bitmap:
            changed = (grey(cv2.absdiff(whole, bitmap.to_numpy()[..., :3])) > _FAINTEST).view(np.uint8)
        for index in group:
            raw.FPDFPageObj_SetIsActive(glyphs[index].owner, True)
            part = changed[places[index]]
            seen[index] = bool(part.any() and max(cv2.boundingRect(part)[2:]) >= _REACH * (max(part.shape) - 2))
    return seen


def _place(one: tuple[int, int], other: tuple[int, int]) -> _Place:
    (left, right), (top, bottom) = (sorted(max(0, end) for end in ends) for ends in zip(one, other, strict=True))
    return np.s_[top : bottom + 1, left : right + 1]


def _apart(glyphs: list[Glyph], places: list[_Place], shape: tuple[int, ...]) -> list[list[int]]:
    """Groups of whole text objects, none lying on another, so that each change has one cause."""
    by_owner: dict[bytes, list[int]] = {}
    for index, glyph in enumerate(glyphs):
        by_owner.setdefault(bytes(glyph.owner), []).append(index)
    groups: list[tuple[Array, list[int]]] = [(np.zeros(shape, bool), []) for _ in range(_MOST_DRAWINGS)]
    for own in by_owner.values():
        for taken, group in groups:
            is_free = all(taken[places[i]].sum() <= _TOUCHING * taken[places[i]].size for i in own)
            if is_free or group is groups[-1][1]:
                group += own
                for index in own:
                    taken[places[index]] = True
                break
    return [group for _, group in groups if group]
