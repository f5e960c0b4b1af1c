"""Gives the cards of our own cards.csv back their labels, fields, art and deck."""

from pathlib import Path

import msgspec

from pipeline.errors import RetirageError
from pipeline.model.keepsake import OF_THE_DECK, Keepsake
from pipeline.model.reading import Reading, Region
from pipeline.text.search import occurrences


def restore(reading: Reading, cells: list[str], path: Path) -> None:
    """`cells` go with the reading's regions. A row that a person added has an empty one, and is set like the rest."""
    keepsakes = [_parsed(cell, region, path) for cell, region in zip(cells, reading.regions, strict=True)]
    usual = {section[0]: section for keepsake in reversed(keepsakes) for section in keepsake.sections}
    for region, keepsake in zip(reading.regions, keepsakes, strict=True):
        own = list(enumerate(keepsake.sections))
        ranks = {}
        for paragraph in (paragraph for paragraph in region.paragraphs if paragraph.role):
            found = next((each for each in own if each[1][0] == paragraph.role), None)
            if found:
                own.remove(found)
                ranks[id(paragraph)] = found[0]
            if section := found[1] if found else usual.get(paragraph.role or ""):
                _, paragraph.label, paragraph.place = section
        if len(ranks) == sum(bool(paragraph.role) for paragraph in region.paragraphs):
            region.paragraphs.sort(key=lambda paragraph: ranks.get(id(paragraph), -1))
        _restore_card(region, keepsake)
        reading.icons |= keepsake.icons
        if keepsake.variant:
            name, style = keepsake.variant
            reading.variants[name] = style.colour, style.label
    deck = next((keepsake.deck for keepsake in keepsakes if keepsake.deck), {})
    for key in deck.keys() & OF_THE_DECK:
        setattr(reading, key, deck[key])


def _restore_card(region: Region, keepsake: Keepsake) -> None:
    region.revised, region.small_print = keepsake.revised, keepsake.small_print
    region.back, region.is_back, region.origin.crop = keepsake.back, keepsake.is_back, keepsake.crop
    region.fit, region.focus, region.original = keepsake.fit, keepsake.focus, keepsake.original
    if keepsake.art:
        region.origin.crop, region.origin.illustration = keepsake.art
    texts = [paragraph.as_read for paragraph in region.paragraphs]
    region.doubts = [doubt for doubt in keepsake.doubts if any(occurrences(doubt.text, text) for text in texts)]


def _parsed(cell: str, region: Region, path: Path) -> Keepsake:
    try:
        return msgspec.json.decode(cell.strip() or "{}", type=Keepsake)
    except msgspec.DecodeError as error:
        raise RetirageError.of("keepsake-changed", f"{path}:{region.origin.line}") from error
