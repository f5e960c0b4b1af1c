"""A card's phrases, and the part that each has been given."""

import statistics
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from pipeline.model.boxes import centre, union
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.geometry import Array, decoded
from pipeline.model.reading import Box, Origin, Spot
from pipeline.ocr.scan.lines.phrase import Phrase
from pipeline.ocr.scan.records import CardScan

# As shares of a card: what the cut may have left of its neighbours, and how far in its rim reaches.
_CUT, RIM = 0.025, 0.16
# As a share of its height: what starts lower is small print.
_FOOT = 0.93


@dataclass(eq=False)
class Field:
    phrases: list[Phrase]
    label: str | None = None
    place: Spot = "middle"
    role: str = ""
    # The card's own number in its deck.
    is_number: bool = False
    # The same number in another corner.
    twin: list[Phrase] = field(default_factory=list)

    @property
    def box(self) -> Box:
        return union(phrase.box for phrase in self.phrases)

    @property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)


@dataclass(eq=False)
class Face:
    scan: CardScan
    origin: Origin
    crop: Path
    title: list[Phrase] = field(default_factory=list)
    rules: list[Phrase] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    credits: list[Phrase] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    # How far its frame lies from the other cards', in shares of the card.
    shift: Array = field(default_factory=lambda: np.zeros(2))
    # Its crop, if the deck is small enough to be held in memory.
    held: Future[Array] | None = None

    def picture(self) -> Array:
        return self.held.result() if self.held else self._decoded()

    def doubt(self, text: str, reason: Reason) -> None:
        """Raises a doubt, once."""
        self.settle(text, reason)
        self.doubts.append(Doubt(text, reason, []))

    def settle(self, text: str, reason: Reason) -> None:
        self.doubts = [doubt for doubt in self.doubts if (doubt.text, doubt.reason) != (text, reason)]

    def hold(self, pool: Executor) -> None:
        self.held = pool.submit(self._decoded)

    def _decoded(self) -> Array:
        return decoded(self.crop.read_bytes())

    @property
    def is_landscape(self) -> bool:
        return self.scan.size[0] > self.scan.size[1]

    @property
    def rest(self) -> list[Phrase]:
        """The phrases that have no part yet, from the top."""
        used = {id(p) for p in (*self.title, *self.rules, *self.credits, *(p for f in self.fields for p in f.phrases))}
        return sorted((p for p in self.scan.phrases if id(p) not in used), key=lambda p: p.box[1] + p.box[3])

    @cached_property
    def own_type_size(self) -> float | None:
        """The size of its running text, as a share of its height."""
        above_the_foot = (p for p in self.scan.phrases if p.is_legible and p.box[1] < _FOOT * self.scan.size[1])
        sizes = [p.size for p in above_the_foot for word in p.words if word.text[0].islower()]
        return statistics.median(sizes) / self.scan.size[1] if len(sizes) > 1 else None

    def is_on_the_cut(self, box: Box) -> bool:
        """Whether something lies on the card's very edge, as the dashes of a cut line do, which read as digits."""
        left, top, right, bottom = np.divide(box, self.scan.size * 2)
        return bool(min(right, bottom, 1 - left, 1 - top) < _CUT)

    def is_at_the_rim(self, box: Box) -> bool:
        x, y = np.divide(centre(box), self.scan.size)
        return bool(min(x, 1 - x, y, 1 - y) < RIM)

    def shares(self, box: Box) -> Array:
        """A box in shares of the card, once it is lined up with the others."""
        return np.asarray(np.divide(box, self.scan.size * 2) - np.tile(self.shift, 2))

    def pixels(self, shares: Array) -> Box:
        left, top, right, bottom = (
            np.multiply(shares + np.tile(self.shift, 2), self.scan.size * 2).round().astype(int).tolist()
        )
        return left, top, right, bottom
