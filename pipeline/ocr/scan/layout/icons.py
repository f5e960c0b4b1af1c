"""Groups a document's icons by their look, names each kind, and keeps its best sample."""

from dataclasses import dataclass, field
from itertools import product

import numpy as np

from pipeline.model import iconshape
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.geometry import Array
from pipeline.model.looks import look_of
from pipeline.model.reading import Icon, Reading
from pipeline.ocr.scan.lines.phrase import AGREED, UNREADABLE, Cutout, Phrase

_MOST_COMPARED, _OFTEN = 8, 3
_SHAPES = ("0", "1", "7", "8", "X")
# A kind of icon bears a value if this share of its samples read as one.
_MOSTLY_VALUED = 0.7
# A typical sample is at most this many times as far from the others as the nearest is, plus a little.
_TYPICAL, _SLACK = 1.3, 0.02


@dataclass
class _Sample:
    cutout: Cutout
    pixels: Array

    @classmethod
    def of(cls, cutout: Cutout) -> "_Sample":
        return cls(cutout, iconshape.shape_of(cutout.png))

    def distance(self, other: "_Sample") -> float:
        return iconshape.distance(self.pixels, other.pixels)


@dataclass
class IconSet:
    _kinds: dict[str, list[_Sample]] = field(default_factory=dict)

    def name(self, phrases: list[Phrase]) -> None:
        """Writes each icon's name, and its value, in its word."""
        uses = [
            (word, cutout.value, self._kind_of(_Sample.of(cutout)))
            for phrase in phrases
            for cutout, word in product(phrase.icons, phrase.words)
            if word.text == UNREADABLE and word.box == cutout.box
        ]
        for word, value, name in uses:
            values = [sample.cutout.value for sample in self._kinds[name]]
            bears_values = _bears_values(self._kinds[name])
            if value and not bears_values and len(values) == 1:
                word.confidence, word.other = AGREED, f"[[{name}:{value.text}]]"
            word.text = f"[[{name}:{value.text}]]" if value and bears_values else f"[[{name}]]"
            if bears_values and (value or sum(map(bool, values)) > len(values) / 2):
                other = value.other if value else ""
                word.confidence, word.other = AGREED, other and f"[[{name}:{other}]]"

    def _kind_of(self, sample: _Sample) -> str:
        distances = {name: min(map(sample.distance, kind[:_MOST_COMPARED])) for name, kind in self._kinds.items()}
        name = min(distances, key=distances.__getitem__, default="")
        if not name or distances[name] > 1:
            name = f"icon-{len(self._kinds) + 1}"
        self._kinds.setdefault(name, []).append(sample)
        return name

    def finish(self, reading: Reading) -> None:
        """Lists the kinds in the reading, with one doubt each, where it is first used."""
        for name, kind in self._kinds.items():
            best = _best(kind)
            if best.cutout.whole and not _bears_values(kind):
                best = _Sample.of(Cutout(best.cutout.box, best.cutout.whole))
            reading.icons[name] = Icon(f"icons/{name}.png", look_of(best.pixels), best.cutout.ink, best.cutout.png)
            uses = ((r, w) for r in reading.regions for p in r.paragraphs for x in p.lines for w in x.words)
            uses = ((region, word) for region, word in uses if word.text.startswith((f"[[{name}]", f"[[{name}:")))
            for region, word in list(uses)[:1]:
                region.doubts.append(Doubt(word.text, Reason.ICON_UNSURE, []))


def _bears_values(kind: list[_Sample]) -> bool:
    """Whether a kind of icon bears numbers. A drawing may read as one, but always the same, and to one reader."""
    values = [value for sample in kind if (value := sample.cutout.value)]
    texts = {value.text for value in values}
    if len(kind) >= _OFTEN and texts == {"X"}:
        # Crossed swords read as an X each time, where a coin would bear numbers too.
        return False
    # Few drawings read as a digit that has a curve and a corner.
    are_digits = len(values) == len(kind) and texts.isdisjoint(_SHAPES)
    is_usual = len(values) > max(1, _MOSTLY_VALUED * len(kind)) and (len(texts) > 1 or texts.isdisjoint(_SHAPES))
    return are_digits or is_usual or any(value.other is None for value in values)


def _best(kind: list[_Sample]) -> _Sample:
    """The sample to print: the largest of the most typical ones. A flaw makes a sample unlike the others."""
    kind = [sample for sample in kind if sample.cutout.value and sample.cutout.value.other is None] or kind
    spreads = [np.mean([sample.distance(other) for other in kind[:_MOST_COMPARED]]) for sample in kind]
    furthest = _TYPICAL * min(spreads) + _SLACK
    typical = [sample for sample, spread in zip(kind, spreads, strict=True) if spread <= furthest]
    return max(typical, key=lambda sample: sample.cutout.box[3] - sample.cutout.box[1])
