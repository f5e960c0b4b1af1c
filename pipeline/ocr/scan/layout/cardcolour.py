"""The colour by which a card is grouped with its kind."""

import numpy as np

from pipeline.model.geometry import Array, channels, hex_colour, shrunk
from pipeline.ocr.scan.lines.phrase import Phrase

_DISPLAY_TYPE = 0.045
# In pixels of a card shrunk to _SIDE: the depths at which a frame is sought, and the corners that are left out.
_SIDE, _INSETS, _CORNER = 300, (1, 2, 4, 7, 11), 20
# A frame is of one colour if _MOST of it is within so many tones of its median.
_SAME_TONE, _MOST = 30, 0.6
# What these count for, beside a banner or a frame.
_BEHIND_THE_TEXT, _TITLE_INK, _PALE = 1.1, 0.7, 0.4
# In tones: a colour with no channel under the first is pale, and one whose channels differ by less is grey.
_PALE_FROM, _GREY = 170, 14


def card_colour(image: Array, title: list[Phrase], body: list[Phrase]) -> str:
    """The most telling colour of the design: behind the title, in the frame, behind the text, or of the title's ink."""
    small = shrunk(image, _SIDE)[0]
    candidates: list[tuple[float, Array]] = []
    # What is behind large, outlined type is the art.
    on_a_banner = [phrase for phrase in title if phrase.is_on_calm_ground or phrase.size < _DISPLAY_TYPE * len(image)]
    for phrases, importance in ((on_a_banner, 1.0), (body, _BEHIND_THE_TEXT)):
        if phrases:
            candidates.append((importance, np.median([channels(p.lettering.ground) for p in phrases], axis=0)))
    for inset in _INSETS:
        sides = [
            small[_CORNER:-_CORNER, inset],
            small[_CORNER:-_CORNER, -1 - inset],
            small[-1 - inset, _CORNER:-_CORNER],
            small[inset, _CORNER:-_CORNER],
        ]
        ring = np.concatenate(sides).astype(int)
        if len(ring) and np.mean(abs(ring - np.median(ring, axis=0)).max(axis=1) < _SAME_TONE) > _MOST:
            candidates.append((1.0, np.median(ring, axis=0)))
    if title:
        candidates.append((_TITLE_INK, channels(title[0].lettering.ink)))
    if not candidates:
        return "#ffffff"
    # Pale tints are paper. With no colour at all, what is behind the title tells most.
    merits = [
        importance * float(np.ptp(colour)) * (1 if colour.min() < _PALE_FROM else _PALE)
        for importance, colour in candidates
    ]
    colour = candidates[int(np.argmax(merits)) if max(merits) > _GREY else 0][1]
    return hex_colour(colour)
