"""Lays a PDF's own words over what the page shows, to find what they leave out: icons, and text in pictures."""

import cv2
import numpy as np
from msgspec.structs import replace

from pipeline.model.boxes import centre, holds, overlap, shared_height, union
from pipeline.model.geometry import Array, View, bounds, corners, mapped
from pipeline.model.reading import Box, Word
from pipeline.ocr.scan.lines import pictograms
from pipeline.ocr.scan.lines.cutouts import cut_out
from pipeline.ocr.scan.lines.describe import lettering_of
from pipeline.ocr.scan.lines.engines import Sign
from pipeline.ocr.scan.lines.linecut import whole_lines
from pipeline.ocr.scan.lines.phrase import UNREADABLE, Cutout, Phrase
from pipeline.ocr.scan.lines.strip import CORE, Mark, Strip
from pipeline.ocr.scan.load.marks import icons_by_line
from pipeline.text.markup import escape

_FAINTEST = 25
# In heights of a word's box: its capitals, the widest space inside a phrase, and the tab after a bullet.
_CAPITALS, _SPACE, _AFTER_A_BULLET = 0.6, 0.72, 4
# Words that share this much of their height are on one line.
_SAME_LINE = 0.6
# A detected line is left to be read if the layer covers less of it.
_COVERED = 0.2
# In pixels of a strip: a stand-in letter is put this often along each typed word, so that its ink is no icon.
_SIGN_STEP = 4


def words_in(view: View, layer: list[Word]) -> list[Word]:
    moved = (replace(w, text=escape(w.text), box=bounds(mapped(corners(w.box or ()), view.matrix))) for w in layer)
    return [word for word in moved if word.box and holds((0, 0, *view.size), centre(word.box))]


def from_layer(
    words: list[Word], marks: list[Box], quads: list[Array], image: Array
) -> tuple[list[Phrase], list[Array]]:
    """The layer's visible words as phrases, and the detected lines that it does not account for."""
    phrases: list[Phrase] = []
    groups = _groups(words, image)
    boxes = [word.box for group in groups for word in group if word.box]
    drawn = icons_by_line([[word.box for word in group if word.box] for group in groups], marks, image)
    boxes += [icon.box for icons in drawn for icon in icons]
    for group, icons in zip(groups, drawn, strict=True):
        phrases.append(_phrase(group, icons, boxes, image))
        boxes += [icon.box for icon in phrases[-1].icons]
    covered = np.zeros(image.shape[:2], np.uint8)
    for box in boxes:
        cv2.rectangle(covered, box[:2], box[2:], (1,), -1)
    return phrases, [quad for quad in quads if _share(covered, bounds(quad)) < _COVERED]


def _share(mask: Array, box: Box) -> float:
    part = mask[max(0, box[1]) : box[3], max(0, box[0]) : box[2]]
    return float(part.mean()) if part.size else 1


def _groups(words: list[Word], image: Array) -> list[list[Word]]:
    groups: list[list[Word]] = []
    for word in words:
        assert word.box
        left, top, right, bottom = word.box
        patch = image[max(0, top) : bottom, max(0, left) : right]
        is_repeat = any(w.text == word.text and w.box and holds(w.box, centre(word.box)) for g in groups for w in g)
        if patch.size == 0 or np.ptp(patch, axis=(0, 1)).max() < _FAINTEST or is_repeat:
            continue
        last = groups[-1][-1].box if groups else None
        space = _AFTER_A_BULLET if groups and [w.text for w in groups[-1]] == ["•"] else _SPACE
        if last and shared_height(last, word.box) > _SAME_LINE and -_SPACE < (left - last[2]) / (bottom - top) < space:
            groups[-1].append(word)
        else:
            groups.append([word])
    return _joined(groups)


def _joined(groups: list[list[Word]]) -> list[list[Word]]:
    """Joins the groups of words that make one line.

    A patch or a filled field comes last in the file, wherever it stands in its line.
    """
    joined: list[tuple[Box, list[Word]]] = []
    for box, group in sorted(((union(w.box for w in g if w.box), g) for g in groups), key=lambda pair: pair[0]):
        for index, (other, words) in enumerate(joined):
            if shared_height(other, box) > _SAME_LINE and box[0] - other[2] < _SPACE * (box[3] - box[1]):
                joined[index] = union([other, box]), words + group
                break
        else:
            joined.append((box, group))
    return [words for _, words in sorted(joined, key=lambda pair: pair[0][1])]


def _phrase(words: list[Word], drawn: list[Cutout], others: list[Box], image: Array) -> Phrase:
    box = union(word.box for word in words if word.box)
    (cut,) = whole_lines(image, [corners(box)])
    strip, to_strip = cut.strip, np.linalg.inv(cut.strip.to_picture)
    level = [bounds(mapped(corners(other), to_strip)) for other in others if shared_height(other, box) > _SAME_LINE]
    signs = [Sign("a", x, 1) for left, _, right, _ in level for x in range(left + _SIGN_STEP, right, _SIGN_STEP)]
    icons = pictograms.find_icons(strip, cut.blots, signs, lambda sign: True) if strip.is_clear else []
    seen = (_cutout(strip, icon) for icon in icons)
    cutouts = [*drawn, *(icon for icon in seen if not any(overlap(icon.box, other.box) for other in drawn))]
    words = sorted([*words, *(Word(UNREADABLE, each.box) for each in cutouts)], key=lambda word: word.box or box)
    left, top, right, bottom = bounds(mapped(corners(box), to_strip))
    lettering = lettering_of(strip, (left, max(top, CORE.start), right, min(bottom, CORE.stop)))
    lettering.size = round(_CAPITALS * (box[3] - box[1]), 1)
    return Phrase(words, lettering, strip.weight / strip.scale, True, cutouts)


def _cutout(strip: Strip, icon: Mark) -> Cutout:
    return Cutout(strip.placed(icon.box), cut_out(strip, icon, None))
