"""Adds a word to a game's terms."""

from pathlib import Path

import tomlkit

from pipeline.config import lookup
from pipeline.jobs.job import Job
from pipeline.storage.textfile import read_text
from pipeline.text.normalise import slug, unique


def with_term(job: Job, term: str) -> tuple[Path, str]:
    """The workspace's game file and its new text. A document with no game starts one."""
    document = job.result
    games = job.workspace.lookup("corrections/games/*.toml")
    if document.game:
        found = lookup.game_file(job.workspace, document.game)
        name, game = found.stem, tomlkit.parse(read_text(found))
    else:
        name, game = unique(slug(job.name) or "game", [*games, lookup.NO_GAME]), tomlkit.document()
        game.update({"format": 1, "lang": document.lang})
    terms = game.setdefault("terms", tomlkit.array())
    terms.append(term)
    return job.workspace.root / "corrections/games" / f"{name}.toml", tomlkit.dumps(game)
