"""The colour by which a card is grouped with its kind."""

import numpy as np

from pipeline.model.geometry import Array, channels, hex_colour, shrunk
from pipeline.ocr.scan.lines.phrase import Phrase

_DISPLAY_TYPE = 0.045


def card_colour(image: Array, title: list[Phrase], body: list[Phrase]) -> str:
    """The most telling colour of the design: behind the title, in the frame, behind the text, or of the title's ink."""
    small = shrunk(image, 300)[0]
    candidates: list[tuple[float, Array]] = []
    # What is behind large, outlined type is the art.
    on_a_banner = [phrase for phrase in title if phrase.is_on_calm_ground or phrase.size < _DISPLAY_TYPE * len(image)]
    for phrases, importance in ((on_a_banner, 1.0), (body, 1.1)):
        if phrases:
            candidates.append((importance, np.median([channels(p.lettering.ground) for p in phrases], axis=0)))
    for inset in (1, 2, 4, 7, 11):
        sides = [
            small[20:-20, inset],
            small[20:-20, -1 - inset],
            small[-1 - inset, 20:-20],
            small[inset, 20:-20],
        ]
        ring = np.concatenate(sides).astype(int)
        if len(ring) and np.mean(abs(ring - np.median(ring, axis=0)).max(axis=1) < 30) > 0.6:
            candidates.append((1.0, np.median(ring, axis=0)))
    if title:
        candidates.append((0.7, channels(title[0].lettering.ink)))
    if not candidates:
        return "#ffffff"
    # Pale tints are paper. With no colour at all, what is behind the title tells most.
    merits = [
        importance * float(np.ptp(colour)) * (1 if colour.min() < 170 else 0.4) for importance, colour in candidates
    ]
    colour = candidates[int(np.argmax(merits)) if max(merits) > 14 else 0][1]
    return hex_colour(colour)
