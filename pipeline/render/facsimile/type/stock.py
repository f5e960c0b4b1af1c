"""Chooses the texts of a deck that its type is learned from."""

import math
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property, partial

from msgspec.structs import replace

from pipeline.model.document import Card, Sheet
from pipeline.model.geometry import Array
from pipeline.model.reading import Origin, PrintedText
from pipeline.model.wording import NUMBER, TITLE
from pipeline.render.facsimile.strokes import upright
from pipeline.render.facsimile.type.cutting import CutWord, letters_of
from pipeline.render.facsimile.type.lifting import lifted_and_cut
from pipeline.render.facsimile.type.typecase import TypeCase
from pipeline.render.facsimile.type.typeface import PLAIN, SERIF, Font, faces

BODY = ""
_ENOUGH_OF_A_LETTER = 4
_MOST_TEXTS, _MOST_LETTERS = 20, 1300
_FEW_LETTERS, _MOST_FOR_A_FEW = 10, 250
# In letters: what learning from one more text costs, besides its own length.
_COST_OF_A_TEXT = 30


def kind_of(part: str, owner: Card | Sheet, fields: set[str]) -> str:
    """Names the type that a text is set in.

    Texts of one kind are in one type: a deck's titles, each of its fields, or all its rules.
    """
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
            texts = self._words_of_each(_donors(self.texts(kind), _MOST_LETTERS))
            lender = None if kind == BODY or named else partial(self.case, BODY)
            self._cases[key] = TypeCase(texts, named, lender, is_named=bool(named))
        return self._cases[key]

    def case_for(self, letters: set[str], kind: str, own: list[tuple[Origin, PrintedText]]) -> TypeCase:
        """The letters for a change.

        For a change of a few letters, it is much quicker to learn from the few lines that have them.
        """
        lines = [(origin, replace(text, lines=[line])) for origin, text in self.texts(kind) for line in text.lines]
        printed = {letter for _, text in lines for word in text.lines[0].words for letter in letters_of(word.text)}
        if kind != BODY or len(letters) > _FEW_LETTERS or not letters <= printed:
            return self.case(kind)
        longest = max(own, key=lambda each: len(each[1].lines))
        texts = self._words_of_each([longest, *_donors(lines if letters else [], _MOST_FOR_A_FEW, letters)])
        return TypeCase(texts, [*faces()[PLAIN], *faces()[SERIF]], partial(self.case, kind))

    def _words_of_each(self, texts: list[tuple[Origin, PrintedText]]) -> list[list[CutWord]]:
        """The cut words of each text. The next scans are decoded while this one's letters are cut."""
        with ThreadPoolExecutor(1) as pool:
            pictures = pool.map(self.picture_of, [origin for origin, _ in texts])
            return [_words_of(picture, *each) for picture, each in zip(pictures, texts, strict=True)]


def _words_of(picture: Array, origin: Origin, text: PrintedText) -> list[CutWord]:
    view = upright(picture, text.lines, 2 * max(line.size for line in text.lines))
    words = lifted_and_cut(view, text.lines)[1]
    # A word that was mended since would lend a letter under another's name.
    shown = origin.shown.get(text.part, "").lower().replace("’", "'")
    is_trusted = text.part not in origin.misread
    return [
        each
        for each in words
        if (each.word.sure and is_trusted) or each.word.text.lower().replace("’", "'").strip(".,:;-") in shown
    ] or words


def _donors(
    texts: list[tuple[Origin, PrintedText]], most_letters: int, only: set[str] | None = None
) -> list[tuple[Origin, PrintedText]]:
    """The texts to learn a type from: few, with as many different letters as can be."""
    letters = [Counter(letters_of("".join(w.text for line in text.lines for w in line.words))) for _, text in texts]
    chosen: list[int] = []
    have: Counter[str] = Counter()

    def worth(index: int) -> float:
        own = letters[index]
        lacking = (letter for letter in only or own if have[letter] < _ENOUGH_OF_A_LETTER)
        gains = (min(own[letter], _ENOUGH_OF_A_LETTER - have[letter]) / (1 + have[letter]) ** 2 for letter in lacking)
        return 0 if index in chosen else math.fsum(gains) / (_COST_OF_A_TEXT + own.total())

    while texts and len(chosen) < _MOST_TEXTS and have.total() < most_letters:
        if not worth(best := max(range(len(texts)), key=worth)):
            break
        chosen.append(best)
        have += letters[best]
    return [texts[index] for index in sorted(chosen)]
