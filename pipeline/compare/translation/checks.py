"""The doubts that a card raises beside its original."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pipeline.compare.translation.quantities import Quantity, unmatched
from pipeline.compare.translation.side import Side, rules_of
from pipeline.model.document import Card
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.wording import NUMBER, TITLE, wording_of
from pipeline.model.worksheet import pieces_of
from pipeline.text.markup import plain
from pipeline.text.normalise import fold, words_and_signs

Texts = dict[str, str]


@dataclass
class PairCheck:
    ours: Side
    theirs: Side
    card: Card
    original: Card
    # The original's role for each of the card's.
    parts: dict[str, str]

    def numbers(self) -> Iterator[Doubt]:
        wording, wanted = self._translated()
        for own, other in self._groups():
            text, source = _joined(wording, own), _joined(wanted, other)
            extra, missing = self._differences(text, source, is_title=own == [TITLE])
            if extra or missing:
                words = _around(text, extra) or wording.get(own[0], "") if own else ""
                lost = " … ".join(source[slice(*each.span)] for each in missing)
                yield Doubt(words, Reason.TRANSLATION_NUMBER, [], original=lost or source)

    def terms(self, glossary: dict[str, str | list[str]]) -> Iterator[Doubt]:
        """Doubts each glossary term that the original has and whose translation is missing.

        A term inside a longer one is checked only as a part of that one.
        """
        text, source = (fold(plain("\n".join(each.values()))) for each in self._translated())
        for term in sorted(glossary, key=len, reverse=True):
            source, count = re.subn(_inflected(term), " ", source)
            allowed = [each] if isinstance(each := glossary[term], str) else each
            if count and not any(re.search(_inflected(words), text) for words in allowed):
                yield Doubt(term, Reason.TRANSLATION_TERM, allowed)

    def staleness(self, translated: Texts) -> Iterator[Doubt]:
        """`translated` is the original's wording when it was translated, as far as is known."""
        wording, wanted = wording_of(self.card), wording_of(self.original)
        for own, other in self._groups():
            text, old, new = _joined(wording, own), _joined(translated, other), _joined(wanted, other)
            if words_and_signs(old) == words_and_signs(new):
                continue
            # A translation that has the new numbers, and not the old, has followed.
            has_followed = any(self._differences(text, old)) and not any(self._differences(text, new))
            if not has_followed:
                yield Doubt(new or old, Reason.TRANSLATION_STALE, [], original=old)

    def _translated(self) -> tuple[Texts, Texts]:
        """Both wordings, less the sentences that still stand in the original's language."""
        sides = wording_of(self.card), wording_of(self.original)
        if all(doubt.reason != Reason.UNTRANSLATED for doubt in self.card.doubts):
            return sides
        ours, theirs = (
            [words_and_signs(piece) for text in each.values() for piece in pieces_of(text)] for each in sides
        )
        left = [words for words in ours if words in theirs and any(map(str.isalpha, words))]
        one, other = (
            {part: "".join(p for p in pieces_of(text) if words_and_signs(p) not in left) for part, text in each.items()}
            for each in sides
        )
        return one, other

    def _groups(self) -> list[tuple[list[str], list[str]]]:
        """The parts that say the same. Rules that are cut up in two ways are compared as a whole."""
        ours, theirs = rules_of(self.card), rules_of(self.original)
        groups = [([TITLE], [TITLE])]
        groups += [([NUMBER], [NUMBER])] if self.card.number and self.original.number else []
        groups += [([role], [self.parts[role]]) for role in self.card.fields if role in self.parts]
        return groups + ([([r], [self.parts[r]]) for r in ours] if len(ours) == len(theirs) else [(ours, theirs)])

    def _differences(self, text: str, source: str, is_title: bool = False) -> tuple[list[Quantity], list[Quantity]]:
        one, other = self.ours.quantities(text), self.theirs.quantities(source)
        if is_title:
            # Titles are translated freely: only their figures count.
            one, other = ([q for q in own if t[q.span[1] - 1].isdigit()] for own, t in ((one, text), (other, source)))
        return unmatched(one, other)


def _joined(wording: Texts, parts: list[str]) -> str:
    return "\n\n".join(wording[part] for part in parts if part in wording)


def _around(text: str, quantities: list[Quantity]) -> str:
    """The text from the first quantity to the last, cut off at the end of its paragraph."""
    if not quantities:
        return ""
    return text[quantities[0].span[0] : quantities[-1].span[1]].partition("\n\n")[0].strip()


def _inflected(term: str) -> str:
    """Each word in the singular or the plural, and the last in the feminine too."""
    return r"\b" + r"[sx]?\W+".join(map(re.escape, re.findall(r"\w+", fold(term)))) + r"e?[sx]?\b"
