"""Follows what each scan is taken to say. A fix that mends a misreading changes that too, and repaints nothing."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from rapidfuzz.distance import Indel

from pipeline.errata.targets import find_cards, targets_of
from pipeline.errors import RetirageError, did_you_mean
from pipeline.model.corrections import Accept, CardEntry, EditCell, Entry, Fix, Move
from pipeline.model.document import Card, Deck, Document, Sheet
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.reading import Origin, PrintedLine, PrintedWord
from pipeline.model.wording import cell_part, scans_of, wording_of
from pipeline.text.markup import ICON
from pipeline.text.merge import carried, partly
from pipeline.text.search import occurrences

_TERM = re.compile(rf"{ICON}|\+|[−-](?=\d)|[^\W_]+")
_MISREADINGS = (Reason.LOW_CONFIDENCE, Reason.NUMBER_CHANGED, Reason.NUMBER_UNSURE, Reason.FIELD_UNSURE)
# In heights of a capital: a gap that may hold a word which was not read.
_ROOM_FOR_A_WORD = 1.0


class _Printed(NamedTuple):
    term: str
    word: PrintedWord
    line: PrintedLine


@contextmanager
def following(document: Document, entry: Entry) -> Iterator[None]:
    """Wraps an entry's replay, and carries its changes into what the scans are taken to show.

    Changes that are to be repainted are not carried.
    """
    if entry.repaint or (entry.date and entry.repaint is None):
        yield
        return
    scans = [(owner, origin, wording_of(owner), list(owner.doubts)) for owner, origin in _own_scans(document)]
    is_tidying = isinstance(entry, Move) or (isinstance(entry, EditCell) and bool(entry.colspan or entry.rowspan))
    yield
    for index, (owner, origin, old, doubts) in enumerate(scans):
        new = wording_of(owner)
        changed = [part for part in old | new if old.get(part) != new.get(part)]
        for part in (part for part in changed if part in origin.shown or _is_homeless(part, owner, index)):
            before, after = old.get(part, ""), new.get(part, "")
            if entry.repaint is None and not is_tidying:
                after = _Evidence(origin, part, before, doubts).mended(after)
                origin.misread += [part] if after != before and part not in origin.misread else []
            origin.shown[part] = carried(before, after, origin.shown.get(part, ""), overrule=True)[0]
        if isinstance(entry, EditCell) and entry.join:
            _join(origin, cell_part(entry.table, entry.row, entry.column), [p for p in changed if p not in new])


def uncorrect(document: Document, entry: Fix) -> None:
    """Notes that the scan shows a fix's old words, where the text already had the new ones."""
    meant = [target.card for target in targets_of(document, entry, entry.table)]
    for owner, origin in _own_scans(document):
        for text in origin.texts if isinstance(owner, Sheet) or any(owner is card for card in meant) else []:
            shown = origin.shown.get(text.part, "")
            sure = " ".join(word.text if word.sure else "?" for line in text.lines for word in line.words)
            is_other = _terms(entry.find) != _terms(entry.replace)
            if entry.repaint or (entry.repaint is None and is_other and occurrences(entry.find, sure)):
                for start, end in [] if occurrences(entry.find, shown) else occurrences(entry.replace, shown)[:1]:
                    origin.shown[text.part] = shown[:start] + entry.find + shown[end:]


def add_doubts(document: Document, doubts: list[tuple[str, Doubt]], accepts: list[Accept]) -> None:
    """Adds the doubts that arose in printing, unless they are accepted. Each comes with its card's id."""
    cards = {card.id: card for card in document.faces} if isinstance(document, Deck) else {}
    for name, doubt in doubts:
        own = (each for each in accepts if each.reason == doubt.reason and (not each.card or name in each.cards))
        if not any(not accept.text or _terms(accept.text) == _terms(doubt.text) for accept in own):
            cards.get(name, document).doubts.append(doubt)


def check_areas(document: Document) -> None:
    """Each [[area]] entry must name cards and a part that there are."""
    for area in document.areas:
        cards = find_cards(document, CardEntry(card=area.card, where=area.where)) if area.card else []
        owners: list[Card | Sheet] = [*(cards or document.faces)] if isinstance(document, Deck) else [document]
        parts = list(dict.fromkeys(part for owner in owners for part in wording_of(owner)))
        if area.part and area.part not in parts:
            raise RetirageError.of("no-part", area.where, part=area.part, hint=did_you_mean(area.part, parts))
        if area.box and not (area.part and area.box[0] < area.box[2] and area.box[1] < area.box[3]):
            raise RetirageError.of("empty-box", area.where)


def _own_scans(document: Document) -> list[tuple[Card | Sheet, Origin]]:
    return [(owner, origin) for owner, origin in scans_of(document) if not (isinstance(owner, Card) and owner.like)]


def _is_homeless(part: str, owner: Card | Sheet, index: int) -> bool:
    """Whether this scan takes a part that it does not show.

    A card's always does. A sheet's first page takes the parts that are on no page.
    """
    return isinstance(owner, Card) or (index == 0 and not any(part in page.shown for page in owner.pages))


def _join(origin: Origin, part: str, absorbed: list[str]) -> None:
    if texts := [text for text in origin.texts if text.part in (part, *absorbed) and text.cell]:
        # It brings NumPy, which is slow to import.
        from pipeline.model.boxes import union

        first = texts[0]
        first.part, first.cell = part, union(text.cell for text in texts if text.cell)
        first.lines = [line for text in texts for line in text.lines]
        origin.texts = [text for text in origin.texts if not any(text is other for other in texts[1:])]


def _terms(text: str) -> list[str]:
    return [term.lower().replace("œ", "oe").replace("−", "-") for term in _TERM.findall(text)]


def _printed(origin: Origin, part: str) -> list[_Printed]:
    """The terms that a scan prints for a part. A word that is broken at the end of a line is one term."""
    found: list[_Printed] = []
    for line in (line for text in origin.texts if text.part == part and not text.is_twin for line in text.lines):
        terms = [_Printed(term, word, line) for word in line.words for term in _terms(word.text)]
        if terms and found and re.search(r"[^\W\d]-$", found[-1].word.text):
            terms[0] = terms[0]._replace(term=found.pop().term + terms[0].term)
        found += terms
    return found


@dataclass
class _Evidence:
    """What the scan shows of one part, whose text was `old` before a fix."""

    origin: Origin
    part: str
    old: str
    doubts: list[Doubt]

    def __post_init__(self) -> None:
        self._printed = _printed(self.origin, self.part)
        self._spans = [match.span() for match in _TERM.finditer(self.old)]
        blocks = Indel.editops(_terms(self.old), [each.term for each in self._printed]).as_matching_blocks()
        self._places = {block.a + step: block.b + step for block in blocks for step in range(block.size)}

    def mended(self, new: str) -> str:
        """`old`, with those of the changes that only mend its reading."""
        others = {text.part for text in self.origin.texts} - {self.part}
        elsewhere = (" ".join(each.term for each in _printed(self.origin, part)) for part in others)
        is_misplaced = any(map(str.isalpha, new)) and " ".join(_terms(new)) in elsewhere
        return new if is_misplaced or not self._printed else partly(self.old, new, self._is_a_misreading)

    def _is_a_misreading(self, start: int, end: int, words: str) -> bool:
        old = self.old[start:end]
        if _terms(old) == _terms(words):
            # Readers are weak at stops, spaces, capitals and styles.
            return not (self.origin.drawing and all(each.word.sure for each in self._printed))
        if re.findall(r"\[\[[\w-]+", old) != re.findall(r"\[\[[\w-]+", words):
            return True
        own = [index for index, (first, last) in enumerate(self._spans) if first < end and start < last]
        if not own:
            return self._may_have_lost_words(sum(last <= start for _, last in self._spans))
        places = [self._places.get(index, -1) for index in own]
        if min(places) < 0 or not all(self._printed[place].word.sure for place in places):
            return True
        if any(doubt.reason in _MISREADINGS and occurrences(doubt.text, old) for doubt in self.doubts):
            return True
        # Whole lines that are struck out were credits or ornaments, taken for rules.
        lines = [self._printed[place].line for place in places]
        return not _terms(words) and sum(each.line in lines for each in self._printed) == len(places)

    def _may_have_lost_words(self, after: int) -> bool:
        """Whether the readers may have missed words between this term and the one before it."""
        if any(doubt.reason in (Reason.UNREADABLE, Reason.FIELD_UNSURE) for doubt in self.doubts):
            return True
        sides = [self._places.get(index) for index in (after - 1, after) if 0 <= index < len(self._spans)]
        if not sides or None in sides:
            return True
        one, other = (self._printed[place or 0] for place in (sides[0], sides[-1]))
        return one.line is other.line and other.word.box[0] - one.word.box[2] > _ROOM_FOR_A_WORD * one.line.size
