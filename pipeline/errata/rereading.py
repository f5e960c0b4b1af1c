"""Entries that were written against an earlier reading of the same scan, which a better one has overtaken."""

import re

from rapidfuzz import fuzz

from pipeline.errata.pins import pin_ids
from pipeline.model.corrections import Corrections, Fix
from pipeline.model.document import Card, Deck
from pipeline.model.reading import Reading
from pipeline.text.markup import ICON, plain
from pipeline.text.normalise import folded_words, slug

_SAME_TITLE = 85


def settle_ids(deck: Deck, corrections: Corrections, reading: Reading) -> list[str]:
    """Gives the cards the ids that the corrections know them by. Returns notices."""
    pin_ids(deck, corrections, corrections.fits(reading))
    is_the_same_scan = corrections.fingerprint == reading.fingerprint
    return _restore_ids(deck, corrections, is_the_same_scan) if reading.method == "ocr" else []


def _restore_ids(deck: Deck, corrections: Corrections, is_same_source: bool) -> list[str]:
    """An id holds a title and a colour as they were read then. It goes back to the one card that it fits."""
    used = {name: entry for entry in (*corrections.edits, *corrections.accept) for name in entry.cards}
    notices = []
    added = [slug(entry.title) for entry in corrections.add]
    for name, entry in used.items():
        if any(card.id == name for card in deck.faces) or any(name.startswith(title) for title in added):
            continue
        # In another source, the card may be gone and its twin be left.
        if not is_same_source and any(name.endswith(f"-{slug(card.variant)}") for card in deck.faces if card.variant):
            continue
        merits = [(_fit(name, card), card) for card in deck.faces]
        best = max((merit for merit, _ in merits), default=(0, 0))
        fitting = [card for merit, card in merits if merit == best and merit[0] >= _SAME_TITLE]
        if len(fitting) == 1 and fitting[0].id not in used:
            notices.append(f'{entry.where}: "{name}" is taken for the card that is now read as "{fitting[0].id}".')
            fitting[0].id = name
    return notices


def _fit(name: str, card: Card) -> tuple[float, int]:
    """How well its title starts the id, and then how much of the id that explains."""
    title = slug(plain(card.title))
    # After the title come a colour, and a count for each of the two.
    stems = {re.sub(pattern, "", name) for pattern in ("$", r"-\d+$", r"-[a-z]+(?:-\d+){0,2}$")}
    has_its_variant = card.variant and f"-{slug(card.variant)}" in name
    return max(fuzz.ratio(title, stem) for stem in stems), len(title) + (1 if has_its_variant else 0)


def is_needless(entry: Fix, texts: list[str]) -> bool:
    """Whether a fix whose words are gone only took some debris out, or put in what is now read."""
    wanted = _gist(entry.replace)
    return not entry.date and (not wanted or any(f" {wanted} " in f" {_gist(text)} " for text in texts))


def _gist(text: str) -> str:
    """Words and signs, whatever their case and their icons. An icon's value counts as a word."""
    bare = re.sub(ICON, lambda icon: f" {icon[0].partition(':')[2]} ", text).lower()
    return " ".join(re.findall(r"\w+|[+−]|-(?=\d)", bare)) if folded_words(bare) else ""
