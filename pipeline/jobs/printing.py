"""A print job: which cards, how many times, and whether they may be printed yet."""

import datetime
import re
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from pipeline.errors import Message, RetirageError, did_you_mean, first_few
from pipeline.jobs.changes import changes_between
from pipeline.jobs.job import Job
from pipeline.jobs.presses import press_for
from pipeline.model.document import Card, Deck, Document, Section, Sheet
from pipeline.model.doubt import Reason
from pipeline.model.printing import PrintOptions
from pipeline.report.listings import describe_doubt
from pipeline.storage.workspace import Workspace
from pipeline.text.markup import plain
from pipeline.text.normalise import slug, words_and_signs


@dataclass
class Selection:
    # Ids, variants, titles, numbers, ranges of numbers, or the values of fields.
    only: Sequence[str] = ()
    since: datetime.date | None = None
    changed_from: Document | None = None
    copies: int = 1


def select_cards(deck: Deck, selection: Selection) -> list[Card]:
    """In the deck's order. A card that changed since an edition is dated today, unless an erratum dates it."""
    cards = [card for card in deck.cards if card.copies]
    if selection.only:
        chosen = {card.id for name in selection.only for card in cards_called(deck, name)}
        cards = [card for card in cards if card.id in chosen]
    if since := selection.since:
        revised = {card.id for card in deck.faces if card.revised and card.revised >= since}
        cards = [card for card in cards if {card.id, card.back} & revised]
    if old := selection.changed_from:
        changed = {each.id for each in changes_between(old, deck).differences if each.kind != "withdrawn"}
        last = max((revision.date for revision in old.revisions), default=datetime.date.min)
        cards = [
            card if card.revised and card.revised > last else replace(card, revised=datetime.date.today())
            for card in cards
            if {card.id, card.back} & changed
        ]
    return cards


def cards_of_variant(deck: Deck, name: str) -> list[Card]:
    """By its name or its printed label."""
    labelled = {each for each, style in deck.variants.items() if slug(name) == slug(style.label or each)}
    return [
        card for card in deck.cards if card.variant and (card.variant in labelled or slug(name) == slug(card.variant))
    ]


def cards_called(deck: Deck, name: str) -> list[Card]:
    key = slug(name)
    span = re.fullmatch(r"(\d+)(?:-(\d+))?", key)
    numbers = range(int(span[1]), int(span[2] or span[1]) + 1) if span else range(0)
    for cards in (
        [card for card in deck.cards if card.id == name],
        cards_of_variant(deck, name),
        [card for card in deck.cards if card.number and card.number.isdecimal() and int(card.number) in numbers],
        [card for card in deck.cards if key in (slug(card.id), slug(plain(card.title)))],
        [card for card in deck.cards if key and key == slug(card.number or "")],
        [card for card in deck.cards if any(_has_the_value(each, name) for each in card.fields.values())],
    ):
        if cards:
            return cards
    known = dict.fromkeys([*(card.variant for card in deck.cards if card.variant), *(card.id for card in deck.cards)])
    raise RetirageError.of("no-selection", name=name, hint=did_you_mean(name, known))


def card_id(deck: Document, name: str) -> str:
    """Of the one card with that number or title. Any other name is taken for an id."""
    cards = deck.faces if isinstance(deck, Deck) and all(card.id != name for card in deck.faces) else []
    found = [
        card.id for card in cards if slug(name) and slug(name) in (slug(card.number or ""), slug(plain(card.title)))
    ]
    if len(found) > 1:
        raise RetirageError.of("which-card", name=name, ids=", ".join(found))
    return found[0] if found else name


def _has_the_value(field: Section, name: str) -> bool:
    """`name` is a value, or role=value. Of a list such as traits, any one will do."""
    role, _, value = name.rpartition("=")
    values = [plain(field.text), *re.split(r"[,;/]|\. ", plain(field.text))]
    is_meant = not role or slug(role) in (slug(field.role), slug(field.label or ""))
    return is_meant and bool(slug(value)) and words_and_signs(value) in map(words_and_signs, values)


def check_numbers(job: Job, cards: Sequence[Card]) -> None:
    """A number is a rule, so it is not printed while it is in doubt."""
    names = {card.back for card in cards}
    backs = [back for back in job.result.backs if back.id in names] if isinstance(job.result, Deck) else []
    doubts = [(card.id, doubt) for card in (*cards, *backs) for doubt in card.doubts]
    # A deck's numbering that only looks unusual misprints no rule.
    # Nor does a page number, outside every card.
    harmless = (Reason.CARD_NUMBER, Reason.STRAY_TEXT)
    doubts += [(doubt.table or job.name, doubt) for doubt in job.result.doubts if doubt.reason not in harmless]
    found = [
        Message.of("doubt-on", card=where, text=doubt.text, described=describe_doubt(doubt))
        for where, doubt in doubts
        if doubt.holds_a_value
    ]
    if found:
        raise RetirageError.of("number-in-doubt", job.name, doubts=first_few(found, 1))


def print_document(job: Job, options: PrintOptions, selection: Selection, force: bool) -> tuple[bytes, int] | None:
    """The PDF and the number of cards in it, or None where no card has changed."""
    from pipeline.render.faces.sheets import render_sheet
    from pipeline.render.impose.imposition import check_count, print_cards

    deck = job.document
    if not isinstance(deck, Deck):
        if selection.only or selection.since or selection.changed_from or options.layout != "home":
            raise RetirageError.of("sheet-selection", job.name)
        cards = []
    elif not (cards := select_cards(deck, selection)) and (selection.since or selection.changed_from):
        return None
    if not force:
        check_numbers(job, cards)
    if not isinstance(deck, Deck):
        return render_sheet(press_for(job, options), selection.copies), 0
    count = selection.copies * sum(card.copies for card in cards)
    check_count(count)
    if options.layout == "stickers":
        return _stickers(job, options, cards, selection.copies)
    return print_cards(press_for(job, options), cards, selection.copies), count


def _stickers(job: Job, options: PrintOptions, cards: list[Card], copies: int) -> tuple[bytes, int] | None:
    from pipeline.render.impose.stickers import print_stickers, stickers_of

    press = press_for(job, options)
    if not (press.original and press.original.scans):
        raise RetirageError.of("stickers-no-scan", job.name)
    stickers = stickers_of(press, cards)
    covered = {sticker.card.id: sticker.card.copies for sticker in stickers if not sticker.card.like}
    if whole := [card.id for card in cards if card.like or (card.revised and card.id not in covered)]:
        job.notices.append(Message.of("no-sticker", cards=whole))
    stickers = [sticker for sticker in stickers if sticker.card.id in covered]
    return (print_stickers(press, stickers * copies), copies * sum(covered.values())) if stickers else None


def calibration_pdf(workspace: Workspace, lang: str, options: PrintOptions) -> bytes:
    from pipeline.render.impose.imposition import calibration_page

    job = Job(workspace, "calibration", document=Sheet(lang=lang, blocks=[]))
    return calibration_page(press_for(job, replace(options, theme="ink-saving")))
