"""Makes the document that a reading holds."""

from pipeline.language import load_language
from pipeline.model.document import Deck, Document
from pipeline.model.game import Game
from pipeline.model.reading import Reading
from pipeline.model.wording import take_as_shown
from pipeline.structure.deck import build_deck
from pipeline.structure.sheet import build_sheet


def structure(reading: Reading, game: Game, name: str) -> Document:
    language = load_language(reading.lang)
    build = build_deck if reading.kind == "deck" else build_sheet
    document = build(reading, game, language)
    document.lang, document.game, document.theme = reading.lang, reading.game, reading.theme or game.theme
    document.is_untitled = not (document.title or game.name)
    document.title = document.title or game.name or name
    document.credit, document.edition = reading.credit or game.credit, reading.edition
    document.icons = dict(reading.icons)
    if isinstance(document, Deck):
        document.size, document.card_back = reading.size, reading.card_back or game.back
    take_as_shown(document)
    document.doubts += [doubt for doubt in reading.doubts if doubt not in document.doubts]
    return document
