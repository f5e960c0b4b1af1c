"""Finds what people decided: a document's corrections, game files, and the printer's settings."""

import re
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import asdict, replace

from pipeline.errors import RetirageError, did_you_mean
from pipeline.model.game import Game
from pipeline.model.printing import Printer, PrintOptions
from pipeline.model.reading import Reading
from pipeline.storage.textfile import read_text
from pipeline.storage.tomlfile import load_toml
from pipeline.storage.workspace import Workspace
from pipeline.text.normalise import fold, folded_words

NO_GAME = "none"
_TERMS_TO_PICK_A_GAME = 3
# A long text needs more: one term for so many of its characters, up to one out of so many of the game's terms.
_CHARACTERS_PER_TERM, _TERMS_PER_MATCH = 400, 5
# No text needs more than this share of a game's terms.
_MOST_NEEDED = 0.6
# What a term counts for if it is an everyday word, against 1 for the others.
_EVERYDAY_WORD = 0.1
# People also name a document's file after the whole name of its source: deck.pdf.toml.
_SOURCE_SUFFIX = re.compile(r"\.(?:pdf|txt|csv|tsv|xlsx|ods|md|json|png|jpe?g|tiff?|toml)$")


def corrections_called(workspace: Workspace, name: str) -> Path | None:
    """The workspace's own file of this name."""
    for stem, path in workspace.lookup("corrections/*.toml").items():
        names = (stem.casefold(), _SOURCE_SUFFIX.sub("", stem.casefold()))
        if name.casefold() in names and path.is_relative_to(workspace.root):
            return path
    return None


def corrections_marked(files: Iterable[Path], fingerprint: str) -> Path | None:
    """The file that has this fingerprint. Files are searched as text, so that a broken one stops no other document."""
    mark = re.compile(rf"(?m)^\s*fingerprint\s*=\s*.{fingerprint}")
    return next((path for path in files if fingerprint and mark.search(_text_of(path))), None)


def _text_of(path: Path) -> str:
    try:
        return read_text(path)
    except RetirageError:
        return ""


def load_game(workspace: Workspace, name: str | None) -> Game:
    if name is None or name.lower() == NO_GAME:
        return Game()
    return load_toml(game_file(workspace, name), Game)


def game_file(workspace: Workspace, name: str) -> Path:
    games = {stem.lower(): path for stem, path in workspace.lookup("corrections/games/*.toml").items()}
    if name.lower() not in games:
        raise RetirageError.of("no-game", name=name, hint=did_you_mean(name, [*games, NO_GAME]))
    return games[name.lower()]


def pick_game(workspace: Workspace, text: str, lang: str) -> str | None:
    """The game whose own terms the text uses most. Everyday words count for little."""
    # The dictionary is slow to load, and a cached build does without it.
    from pipeline.language.lexicon import load_lexicon

    words = f" {' '.join(folded_words(text))} "
    lexicon = load_lexicon(lang)
    scores = {}
    for name, path in workspace.lookup("corrections/games/*.toml").items():
        game = load_toml(path, Game)
        terms = {" ".join(folded_words(term)): term for term in game.terms + game.all_titles}
        weights = {
            key: _EVERYDAY_WORD if " " not in key and lexicon.is_word(term.lower()) else 1
            for key, term in terms.items()
        }
        score = sum(weight for key, weight in weights.items() if f" {key} " in words)
        possible = sum(weights.values())
        for_its_length = min(possible / _TERMS_PER_MATCH, len(words) / _CHARACTERS_PER_TERM)
        needed = min(max(_TERMS_TO_PICK_A_GAME, for_its_length), _MOST_NEEDED * possible)
        if fold(game.lang) == lang and score and score >= needed:
            scores[name] = score
    return max(scores, key=lambda name: scores[name], default=None)


def printer_file(workspace: Workspace) -> Path:
    return workspace.root / "corrections/settings/printer.toml"


def with_printer(workspace: Workspace, options: PrintOptions) -> PrintOptions:
    """What `options` leave open comes from the workspace's printer file."""
    printer = load_toml(printer_file(workspace), Printer) if printer_file(workspace).is_file() else Printer()
    return replace(options, **{key: value for key, value in asdict(printer).items() if getattr(options, key) is None})


def text_of(reading: Reading) -> str:
    return "\n".join(paragraph.as_read for paragraph in reading.paragraphs)
