"""Erases the words that go or move, and paints the laid-out lines on the scan."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from pipeline.model.boxes import union
from pipeline.model.geometry import Array, View, bounds, corners, mapped
from pipeline.model.reading import Box, PrintedText
from pipeline.render.facsimile.block import Block
from pipeline.render.facsimile.composing import Composer, Said
from pipeline.render.facsimile.halo import Halo
from pipeline.render.facsimile.layout import Item, Line
from pipeline.render.facsimile.sprite import Put, paint
from pipeline.render.facsimile.strokes import SOLID, fringe, nearest_to

# In heights of a capital: what a line's picture takes in above it, below it and at its ends.
_ABOVE, _BELOW, _BESIDE = 1.35, 0.45, 0.3
# In pixels: a word that would move by less stays where it is printed.
_SAME_PLACE = 0.5


class PlacedWord(NamedTuple):
    """On its baseline, in pixels of the scan."""

    text: str
    start: tuple[float, float]
    end: tuple[float, float]
    size: float


class Check(NamedTuple):
    """A picture of a line, and the new words that must be read in it, or the erased ones that must not."""

    picture: Array
    words: list[str]
    is_erased: bool = False


@dataclass
class Painted:
    """One block, as it is now. Lengths are pixels of the scan."""

    texts: list[PrintedText]
    # All that was touched, and the whole lines that it is on.
    touched: Box = (0, 0, 0, 0)
    words: list[PlacedWord] = field(default_factory=list)
    outlines: list[Array] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)


def painted(picture: Array, view: View, block: Block, composer: Composer, lines: list[Line]) -> Painted:
    """Changes `picture` in place."""
    said, canvas = composer.said, view.image.copy()
    staying = {item: word for line in lines for item, put in line if (word := said[item].word) and _stays(item, put)}
    moving = [(item, put) for line in lines for item, put in line if item not in staying]
    leaving = [] if composer.is_borrowed else [word for word in block.line_of if word not in staying.values()]
    solid = block.covered_by(list(staying.values())) > SOLID / 2
    reach = max([fringe(block.size), *(halo.reach for halo in block.halos.values() if halo)])
    spared = nearest_to(solid, solid | (block.covered_by(leaving) > SOLID / 2), reach)
    if leaving:
        mask = block.traces(leaving) & ~spared
        canvas[mask] = block.ground[mask]
    behind = [(halo, put) for item, put in moving if (halo := block.halos[said[item].line]) and not said[item].is_icon]
    for halo, put in behind:
        _paint_halo(canvas, halo.scaled(put.down), put, block.traces(list(staying.values())) if staying else spared)
    for _, put in moving:
        paint(canvas, *put.on(canvas.shape))
    result, back = Painted([] if composer.is_borrowed else block.texts), np.linalg.inv(view.step)
    is_changed = (canvas != view.image).any(axis=2)
    touched = [corners(_box_of(is_changed))] if is_changed.any() else []
    kept = {said[item].word for line in lines for item, _ in line}
    gone = [word for word in leaving if word not in kept and not word.is_icon]
    for line in lines:
        outline = _outline(line)
        result.outlines.append(mapped(outline, back))
        result.words += [_placed(said[item].text, item, put, back) for item, put in line if said[item].text]
        if new := [said[item].text for item, _ in line if item not in staying and _is_checked(said[item])]:
            result.checks.append(Check(View.of(canvas).flattened(outline).image, new))
        touched += [outline] if any(item not in staying for item, _ in line) else []
    for printed in block.lines:
        if own := [word for word in printed.words if word in gone]:
            left, top, right, bottom = union(box for word in own for box in (word.box, word.read_at or word.box))
            margin = round(_BESIDE * printed.size)
            blank = block.ground[max(0, top - margin) : bottom + margin, max(0, left - margin) : right + margin]
            result.checks += [Check(blank.copy(), [word.text for word in own], is_erased=True)] if blank.size else []
    result.touched = bounds(mapped(np.vstack(touched or [corners(block.lines[0].box)]), back))
    _put_back(picture, canvas, is_changed, back)
    return result


def _is_checked(said: Said) -> bool:
    """New words are read back. So are moved ones that the readers were sure of, since one may lose a stroke."""
    if said.word:
        return said.word.sure and said.text == said.word.text and bool(re.fullmatch(r"[^\W\d][\w-]+\w", said.text))
    return not said.is_icon


def _stays(item: Item, put: Put) -> bool:
    is_there = (
        item.x is not None
        and abs(put.x - item.x) < _SAME_PLACE
        and abs(put.y - item.home.baseline(put.x)) < _SAME_PLACE
    )
    return is_there and (put.across, put.down) == (1, 1)


def _paint_halo(canvas: Array, halo: Halo, put: Put, spared: Array) -> None:
    (rows, columns), layers = put.on(canvas.shape)
    alpha = np.zeros(canvas.shape[:2], np.float32)
    alpha[rows, columns] = layers[..., 3]
    window = (
        slice(max(0, rows.start - halo.reach), rows.stop + halo.reach),
        slice(max(0, columns.start - halo.reach), columns.stop + halo.reach),
    )
    cover = halo.behind(alpha[window]) * ~spared[window]
    paint(canvas, window, cover[..., None] * np.array([*halo.colour, 1]))


def _outline(line: Line) -> Array:
    (item, first), last = line[0], line[-1][1]
    size, end = item.home.size * first.down, last.x + last.sprite.width * last.across
    left, right = first.x - _BESIDE * size, end + _BESIDE * size
    tops, feet = ([first.y + share * size, last.y + share * size] for share in (-_ABOVE, _BELOW))
    return np.array([(left, tops[0]), (right, tops[1]), (right, feet[1]), (left, feet[0])], np.float32)


def _placed(text: str, item: Item, put: Put, back: Array) -> PlacedWord:
    start, end = mapped(np.array([(put.x, put.y), (put.x + put.sprite.width * put.across, put.y)]), back).tolist()
    return PlacedWord(text, start, end, item.home.size * put.down)


def _box_of(mask: Array) -> Box:
    left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
    return left, top, left + width, top + height


def _put_back(picture: Array, canvas: Array, is_changed: Array, back: Array) -> None:
    if not is_changed.any():
        return
    left, top, right, bottom = bounds(mapped(corners(_box_of(is_changed)), back).clip(0, picture.shape[1::-1]))
    step, size = (np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]]) @ back)[:2], (right - left, bottom - top)
    mask = cv2.warpAffine(is_changed.astype(np.float32), step, size) > 0
    turned = cv2.warpAffine(canvas, step, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    picture[top:bottom, left:right][mask] = turned[mask]
