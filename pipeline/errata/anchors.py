"""Keeps each doubt's span on its words while entries change the text around them."""

from rapidfuzz.distance import Levenshtein

from pipeline.errata.matching import places_of
from pipeline.model.document import Card, Deck, Document
from pipeline.model.doubt import Doubt, Reason
from pipeline.text.search import Span

_OFF_THE_CARD = (Reason.STRAY_TEXT, Reason.CARD_NUMBER, Reason.BLANK_CARD, Reason.LOST_TITLE)


class Anchors:
    def __init__(self, document: Document) -> None:
        self._document = document
        # The text that each doubt's span was counted in.
        self._texts: dict[int, tuple[Doubt, str]] = {}
        for card in self._cards:
            for doubt in (doubt for doubt in card.doubts if doubt.span):
                self._texts[id(doubt)] = (
                    doubt,
                    card.title if doubt.section is None else card.sections[doubt.section].text,
                )

    @property
    def _cards(self) -> list[Card]:
        return self._document.faces if isinstance(self._document, Deck) else []

    def update(self) -> None:
        for card in self._cards:
            texts: dict[int | None, str] = {None: card.title, **{i: s.text for i, s in enumerate(card.sections)}}
            for doubt in card.doubts:
                doubt.section, doubt.span = (
                    self._place(doubt, texts) if doubt.reason not in _OFF_THE_CARD else (None, None)
                )

    def _place(self, doubt: Doubt, texts: dict[int | None, str]) -> tuple[int | None, Span | None]:
        """Where it was, moved by the edits; or, for a doubt that came with no span, its words' first place."""
        places = [(part, span) for part, text in texts.items() for span in places_of(doubt, text)]
        if len(places) < 2 or not doubt.span or id(doubt) not in self._texts:
            return places[min(doubt.repeat, len(places) - 1)] if places else (None, None)
        old, start = self._texts[id(doubt)][1], doubt.span[0]
        part = min(
            {part for part, _ in places},
            key=lambda part: (Levenshtein.distance(old, texts[part]), part != doubt.section),
        )
        moved = next(
            (
                op.dest_start + min(start - op.src_start, op.dest_end - op.dest_start)
                for op in Levenshtein.opcodes(old, texts[part])
                if start < op.src_end
            ),
            0,
        )
        return min((place for place in places if place[0] == part), key=lambda place: abs(place[1][0] - moved))
