"""Applies a document's entries in their order."""

import contextlib
import copy
import datetime
from collections.abc import Callable, Container
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from pipeline.errata import cards, repainting
from pipeline.errata.anchors import Anchors
from pipeline.errata.cells import Joins, edit_cell, set_caption
from pipeline.errata.naming import Names
from pipeline.errata.renaming import other_forms
from pipeline.errata.rereading import settle_ids
from pipeline.errata.targets import targets_of
from pipeline.errata.wording import Rewriter
from pipeline.errors import Notice, RetirageError
from pipeline.model.corrections import (
    Accept,
    AddCard,
    Corrections,
    EditCell,
    Entry,
    Fix,
    Move,
    SetCaption,
    SetFields,
    Withdraw,
)
from pipeline.model.document import Card, Deck, Document, Revision, texts_of
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.game import Game
from pipeline.model.reading import Reading
from pipeline.text.normalise import slug, words_and_signs

Result = TypeVar("Result")


@dataclass
class Replay:
    """Changes the document in place."""

    document: Document
    reading: Reading
    typeset: Callable[[str], str]
    # The names of the icons that themes have.
    icons: Container[str] = ()
    notices: list[Notice] = field(default_factory=list)
    # Each doubt that shows a proposed erratum, with its entry.
    proposals: list[tuple[Doubt, Entry]] = field(default_factory=list)
    withdrawn: list[tuple[Card, Withdraw]] = field(default_factory=list)
    _renamings: list[Fix] = field(default_factory=list)
    _joins: Joins = field(default_factory=dict)

    def run(
        self, corrections: Corrections, as_of: datetime.date, game: Game, finish: Callable[[], None] = lambda: None
    ) -> None:
        """`finish` is called on today's wording, and its doubts can be accepted as any others."""
        document, anchors, names = self.document, Anchors(self.document), Names(self.document, self.notices)
        names.name_icons([*game.icon, *corrections.icon])
        names.name_fields([*game.field, *corrections.field])
        edits, accepts = list(map(names.updated, corrections.edits)), list(map(names.updated, corrections.accept))
        self._renamings = [entry for entry in edits if isinstance(entry, Fix) and entry.everywhere]
        with repainting.following(document, Entry(repaint=False)):
            document.title = self.typeset(corrections.title or document.title)
        document.is_untitled &= not corrections.title
        document.areas = [replace(area, part=area.part and names.role(area.part)) for area in corrections.area]
        document.edition = self.typeset(corrections.edition or document.edition)
        document.credit = self.typeset(document.credit if corrections.credit is None else corrections.credit)
        if isinstance(document, Deck):
            document.card_back = corrections.back or document.card_back
            self.notices += settle_ids(document, corrections, self.reading)
        for entry in edits:
            if not entry.date and not entry.proposed:
                self._even_if_withdrawn(partial(self._apply, entry, []))
        added_later = tuple(slug(entry.title) for entry in corrections.add if entry.date)
        early = [accept for accept in accepts if not any(name.startswith(added_later) for name in accept.cards)]
        unused = [accept for accept in early if not self._even_if_withdrawn(partial(self._accept, accept))]
        errata = [entry for entry in edits if entry.date and not entry.proposed]
        for index, entry in enumerate(errata):
            self._apply_erratum(entry, errata[index + 1 :], as_of)
        finish()
        names.doubt_marks(self.icons)
        # An erratum may raise a doubt of its own, or withdraw the card that had one.
        for accept in accepts:
            with contextlib.suppress(RetirageError):
                # Doubts about repainting arise only when the cards are printed.
                if not self._accept(accept) and accept in unused and accept.reason != Reason.REPAINT_UNSURE:
                    self.notices.append(f"{accept.where}: this doubt no longer arises; check its words, or remove it.")
        for entry in edits:
            if entry.proposed and as_of >= min(entry.date or as_of, datetime.date.today()):
                misfits: list[RetirageError] = []
                try:
                    self._propose(entry, misfits)
                except RetirageError as error:
                    misfits.append(error)
                self.notices += [f"{entry.where}: this proposed erratum no longer fits, as {e.cause}." for e in misfits]
        if as_of >= max((entry.date for entry in errata if entry.date), default=as_of):
            self._even_if_withdrawn(partial(repainting.check_areas, document))
        document.areas = [replace(area, where="") for area in document.areas]
        anchors.update()

    def _even_if_withdrawn(self, step: Callable[[], Result]) -> Result:
        """Runs a step, and if it fails, runs it again with the withdrawn cards in the deck.

        A withdrawn card's entries still apply, so that it comes back as it was.
        """
        deck = self.document
        try:
            return step()
        except RetirageError:
            if not self.withdrawn or not isinstance(deck, Deck):
                raise
        deck.cards += [card for card, _ in self.withdrawn]
        try:
            return step()
        finally:
            deck.cards = [card for card in deck.cards if all(card is not gone for gone, _ in self.withdrawn)]

    def _apply_erratum(self, entry: Entry, later: list[Entry], as_of: datetime.date) -> None:
        assert entry.date
        if entry.date > as_of:
            self.notices.append(f"{entry.where}: this erratum is not printed before {entry.date}.")
            return
        changed = self._even_if_withdrawn(partial(self._apply, entry, later))
        gone = [] if isinstance(entry, Withdraw) else [card for card, _ in self.withdrawn]
        if changed and all(each in gone for each in changed):
            self.notices.append(f"{entry.where}: this erratum is for a withdrawn card, and is not printed.")
        elif changed:
            about = dict.fromkeys(each.id if isinstance(each, Card) else each for each in changed if each)
            self.document.revisions.append(Revision(entry.date, self.typeset(entry.note), list(about)))
            for card in (each for each in changed if isinstance(each, Card)):
                card.revised = entry.date
        else:
            self.notices.append(f"{entry.where}: the source already includes this erratum.")

    def _apply(self, entry: Entry, later: list[Entry]) -> list[Card | str]:
        """What changed: cards, or on a sheet the ids of tables, and "" for the rest."""
        with repainting.following(self.document, entry):
            changed = self._change(entry, later)
        if isinstance(entry, Fix) and not changed:
            repainting.uncorrect(self.document, entry)
        return changed

    def _change(self, entry: Entry, later: list[Entry]) -> list[Card | str]:
        deck = self.document
        if isinstance(entry, Fix):
            rewordings = [other for other in later if isinstance(other, Fix)]
            targets = Rewriter(deck, self.reading, self.typeset).apply(entry, rewordings)
            if not targets and not entry.date and not entry.repaint and self.reading.method == "ocr":
                self.notices.append(
                    f"{entry.where}: the scan is now read right without this fix, which can be removed."
                )
            left = other_forms(entry, texts_of(deck)) if entry.everywhere else {}
            renamed = {other.find for other in self._renamings}
            if listed := ", ".join(f'"{form}" ({count})' for form, count in left.items() if form not in renamed):
                self.notices.append(f"{entry.where}: other forms are left as they were: {listed}.")
            return [target.card or target.table or "" for target in targets]
        if isinstance(entry, EditCell):
            return [entry.table] if edit_cell(deck, entry, self.typeset, self._joins) else []
        if isinstance(entry, SetCaption):
            return [entry.table] if set_caption(deck, entry, self.typeset) else []
        if not isinstance(deck, Deck):
            raise RetirageError.of("entry-for-deck", entry.where)
        if isinstance(entry, AddCard):
            return [*cards.add_card(deck, entry, self.typeset)]
        if isinstance(entry, Move):
            return [*cards.move_paragraph(deck, entry)]
        if isinstance(entry, SetFields):
            return [*cards.set_fields(deck, entry, self.typeset)]
        assert isinstance(entry, Withdraw)
        withdrawn = cards.withdraw_cards(deck, entry)
        self.withdrawn += [(card, entry) for card in withdrawn if all(card is not gone for gone, _ in self.withdrawn)]
        return [*withdrawn]

    def _propose(self, entry: Entry, misfits: list[RetirageError]) -> None:
        if isinstance(entry, Fix):
            doubts = Rewriter(self.document, self.reading, self.typeset).propose(entry, misfits)
        else:
            own = {card.id: card for card in self.document.faces} if isinstance(self.document, Deck) else {}
            doubts = []
            for changed in Replay(copy.deepcopy(self.document), self.reading, self.typeset)._apply(entry, []):
                table = entry.table if isinstance(entry, EditCell) else None
                text = changed.title if isinstance(changed, Card) else getattr(entry, "text", None) or ""
                doubts.append(Doubt(text, Reason.PROPOSED_ERRATUM, ([entry.note] if entry.note else []), table))
                own.get(changed.id if isinstance(changed, Card) else "", self.document).doubts.append(doubts[-1])
        self.proposals += [(doubt, entry) for doubt in doubts]
        self.notices += [] if doubts or misfits else [f"{entry.where}: the source already includes this erratum."]

    def _accept(self, entry: Accept) -> int:
        def is_meant(doubt: Doubt) -> bool:
            same_text = not entry.text or words_and_signs(entry.text) == words_and_signs(doubt.text)
            return same_text and entry.reason in (None, doubt.reason) and entry.repeat in (None, doubt.repeat)

        if not entry.text and not entry.reason:
            raise RetirageError.of("accepts-nothing", entry.where)
        return sum(target.settle(is_meant) for target in targets_of(self.document, entry, entry.table))
