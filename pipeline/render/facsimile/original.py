"""A document's scans as faces and pages, each kept in the cache until what it shows changes."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from msgspec.structs import replace

from pipeline.config.sizes import Size, formats
from pipeline.errors import Message, first_few
from pipeline.model.document import Card, Deck, Sheet
from pipeline.model.geometry import Array, mapped
from pipeline.model.reading import Origin
from pipeline.model.wording import scans_of
from pipeline.render.faces.frame import BLEED
from pipeline.render.facsimile.assets import Assets
from pipeline.render.facsimile.checking import ReadBack
from pipeline.render.facsimile.margins import Edge, clearest_edge
from pipeline.render.facsimile.pages import Pages
from pipeline.render.facsimile.reprint import Outcome, Plan, Reprinter, changes_of
from pipeline.render.facsimile.sizing import laid_on, pixels_per_mm, size_of
from pipeline.render.facsimile.type.stock import Stock

Printed = tuple[bytes, Outcome]
_MOST_THREADS = 4


@dataclass
class Original:
    assets: Assets
    read: ReadBack
    # The size that the user asks for, if any.
    chosen: Size | None

    def __post_init__(self) -> None:
        document = self.assets.document
        self.scans = [(owner, origin) for owner, origin in scans_of(document) if self.assets.has(origin)]
        self._ids = {owner.id for owner, _ in self.scans if isinstance(owner, Card)}
        self._reprinter = Reprinter(self.assets, Stock(self.scans, self.assets.picture), self.read)
        found, self.is_guessed = size_of([self.assets.scan(o) for _, o in self.scans]) if self.scans else (None, False)
        self.size = self.chosen or found if isinstance(document, Deck) else None

    def has(self, card: Card) -> bool:
        return bool(card.scan) and card.id in self._ids

    @cached_property
    def mark_edge(self) -> Edge:
        """The edge for an owner's mark: one that no text of the deck comes near."""
        assert self.size
        outlines = [
            mapped(np.array(points), self._to_page(origin)) - BLEED
            for _, origin in self.scans
            if (points := [point for text in origin.texts for line in text.lines for point in line.polygon])
        ]
        return clearest_edge(outlines, self.size)

    def faces(self, cards: Sequence[Card], cores: int) -> dict[str, Printed]:
        """The printed faces, by id. The cards of one drawn page are one PDF, so that a job holds that page once."""
        batches: dict[object, list[tuple[Card | Sheet, Plan]]] = {}
        for card in cards:
            assert card.scan
            drawing = card.scan.drawing
            batches.setdefault(drawing.pdf if drawing else (card.id,), []).append((card, self._plan(card, card.scan)))
        plain = [batch for batch in batches.values() if not any(plan.is_repainted or plan.picture for _, plan in batch)]
        with ThreadPoolExecutor(min(cores, _MOST_THREADS)) as pool:
            under_way = {id(batch): pool.submit(self._printed, batch) for batch in plain}
            done = {id(batch): self._printed(batch) for batch in batches.values() if id(batch) not in under_way}
            done |= {key: future.result() for key, future in under_way.items()}
        return {
            card.id: printed
            for batch in batches.values()
            for (card, _), printed in zip(batch, done[id(batch)], strict=True)
            if isinstance(card, Card)
        }

    def notes(self, scanned: Sequence[Card], others: Sequence[Card]) -> list[Message]:
        """What the user should know of how these cards are printed."""
        notes = []
        if scanned and not self.chosen and self.is_guessed:
            notes.append(Message.of("size-guessed", size=self.size))
        elif scanned and not self.chosen and Size(*sorted(self.size or ())) not in formats().cards.values():
            notes.append(Message.of("size-unusual", size=self.size))
        if names := first_few([card.id for card in others]):
            notes.append(Message.of("cards-without-scan", cards=names))
        return notes + self.misreading_notes([card.id for card in scanned if card.scan and card.scan.misread])

    def misreading_notes(self, names: list[str]) -> list[Message]:
        return [Message.of("not-repainted", cards=first_few(names))] if names else []

    def back(self, origin: Origin) -> bytes:
        """A scanned back, cleaned and sized as the fronts are."""
        origin = replace(origin, is_photo=any(each.is_photo for _, each in self.scans))
        card = Card(id="", title="", source=origin)
        return self._printed([(card, self._plan(card, origin))])[0][0]

    def pages(self, sheet: Sheet, paper: Size) -> list[tuple[Size, Printed]]:
        """A sheet's pages, each on the paper as it lies, at its true size if that fits."""
        found = []
        for index, (_, origin) in enumerate(self.scans):
            scan = self.assets.scan(origin)
            turned = Size(*sorted(paper, reverse=scan.pixels[0] > scan.pixels[1]))
            fits = scan.millimetres and all(np.less(scan.millimetres, turned))
            to_page = laid_on(scan, Size(*scan.millimetres) if scan.millimetres and fits else turned, 0, True)
            to_page[:2, 2] += np.subtract(turned, scan.millimetres) / 2 if scan.millimetres and fits else 0
            changes, digests = changes_of(sheet, origin, not index), self._digests(origin)
            plan = Plan(origin, digests, changes, sheet.areas, None, None, turned, 0, to_page.ravel().tolist(), None)
            plan.revised = sheet.revisions[-1].date if sheet.revisions and plan.is_repainted else None
            found.append((turned, self._printed([(sheet, plan)])[0]))
        return found

    def extent_of(self, origin: Origin) -> Size:
        """The extent of a card's crop, in the millimetres of an [[area]] entry."""
        return Size(*np.divide(self.assets.scan(origin).pixels, pixels_per_mm(self._to_page(origin))).tolist())

    def _to_page(self, origin: Origin) -> Array:
        assert self.size
        return laid_on(self.assets.scan(origin), self.size, BLEED, is_true_size=not self.chosen)

    def _digests(self, origin: Origin) -> list[str]:
        drawing = origin.drawing and self.assets.pictures.find(origin.drawing.pdf) and origin.drawing.pdf
        return [self.assets.digest(origin.crop), self.assets.digest(drawing or None)]

    def _plan(self, card: Card, origin: Origin) -> Plan:
        assert self.size
        areas = [area for area in self.assets.document.areas if not area.cards or card.id in area.cards]
        digests, picture = self._digests(origin), card.picture or None
        digests += (
            [self.assets.pictures.load(picture, Message.of("card", card=card.id)).url, f"{card.fit} {card.focus}"]
            if picture
            else []
        )
        to_page, edge = self._to_page(origin).ravel().tolist(), self.mark_edge if card.revised else None
        return Plan(
            origin, digests, changes_of(card, origin), areas, card.revised, picture, self.size, BLEED, to_page, edge
        )

    @cached_property
    def _type(self) -> object:
        """What the letters and the habits of a repainted text come from."""
        scans = [(self.assets.digest(origin.crop), origin.texts, origin.shown) for _, origin in self.scans]
        return scans, sorted(self._reprinter.stock.fields), self.assets.document.icons, self.assets.own_files

    def _printed(self, batch: list[tuple[Card | Sheet, Plan]]) -> list[Printed]:
        def written() -> tuple[bytes, list[Outcome]]:
            pages = Pages()
            outcomes = [self._reprinter.add(pages, owner, plan) for owner, plan in batch]
            return pages.save(), outcomes

        plans = [plan for _, plan in batch]
        inputs = (plans, self._type if any(plan.is_repainted for plan in plans) else None)
        pdf, outcomes = self.assets.theme.cached(inputs, tuple[bytes, list[Outcome]], written)
        return [(pdf, outcome) for outcome in outcomes]
