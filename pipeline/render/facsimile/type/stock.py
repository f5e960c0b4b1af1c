"""Chooses the texts of a deck that its type is learned from."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

from pipeline.model.document import Card, Sheet
from pipeline.model.geometry import Array
from pipeline.model.reading import Origin, PrintedText
from pipeline.model.wording import NUMBER, TITLE
from pipeline.render.facsimile.strokes import upright
from pipeline.render.facsimile.type.cutting import CutWord
from pipeline.render.facsimile.type.lifting import lifted_and_cut
from pipeline.render.facsimile.type.typecase import TypeCase
from pipeline.render.facsimile.type.typeface import Font

BODY = ""
_ENOUGH_OF_A_LETTER = 4
_MOST_TEXTS, _MOST_LETTERS = 20, 1300


def kind_of(part: str, owner: Card | Sheet, fields: set[str]) -> str:
    """Texts of one kind are in one type: a deck's titles, each of its fields, or all its rules."""
    return part if part in (TITLE, NUMBER) or (isinstance(owner, Card) and part in fields) else BODY


@dataclass
class Stock:
    scans: list[tuple[Card | Sheet, Origin]]
    picture_of: Callable[[Origin], Array]
    _cases: dict[tuple[str, str], TypeCase] = field(default_factory=dict)

    @cached_property
    def fields(self) -> set[str]:
        return {role for owner, _ in self.scans if isinstance(owner, Card) for role in owner.fields}

    def texts(self, kind: str) -> list[tuple[Origin, PrintedText]]:
        return [
            (origin, text)
            for owner, origin in self.scans
            if not (isinstance(owner, Card) and owner.like)
            for text in origin.texts
            if text.lines and not text.is_twin and kind_of(text.part, owner, self.fields) == kind
        ]

    def case(self, kind: str, named: list[Font] | None = None) -> TypeCase:
        key = (kind, str(named[0].path) if named else "")
        if key not in self._cases:
            texts = [self.words_of(*each) for each in self._donors(kind)]
            self._cases[key] = TypeCase(texts, named, None if kind == BODY or named else partial(self.case, BODY))
        return self._cases[key]

    def words_of(self, origin: Origin, text: PrintedText) -> list[CutWord]:
        view = upright(self.picture_of(origin), text.lines, 2 * max(line.size for line in text.lines))
        words = lifted_and_cut(view, text.lines)[1]
        # A word that was mended since would lend a letter under another's name.
        shown = origin.shown.get(text.part, "").lower().replace("’", "'")
        return [word for word in words if word.word.text.lower().replace("’", "'").strip(".,:;-") in shown] or words

    def _donors(self, kind: str) -> list[tuple[Origin, PrintedText]]:
        """Few, with as many different letters as can be."""
        texts = self.texts(kind)
        letters = [Counter("".join(word.text for line in text.lines for word in line.words)) for _, text in texts]
        chosen: list[int] = []
        have: Counter[str] = Counter()

        def worth(index: int) -> float:
            gains = (
                min(count, _ENOUGH_OF_A_LETTER - have[letter]) / (1 + have[letter]) ** 2
                for letter, count in letters[index].items()
            )
            return 0 if index in chosen else sum(max(0, gain) for gain in gains) / (30 + letters[index].total())

        while texts and len(chosen) < _MOST_TEXTS and have.total() < _MOST_LETTERS:
            if not worth(best := max(range(len(texts)), key=worth)):
                break
            chosen.append(best)
            have += letters[best]
        return [texts[index] for index in sorted(chosen)]
