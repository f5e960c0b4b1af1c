"""Sets a press up for an open document, with its game's terms and the workspace's printer."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from pipeline.config import lookup
from pipeline.jobs.job import Job
from pipeline.model.printing import PrintOptions

if TYPE_CHECKING:
    from pipeline.render.press import Press


def press_for(job: Job, options: PrintOptions) -> "Press":
    from pipeline.render.press import Press

    workspace, document = job.workspace, job.result
    # A data.json from elsewhere may name a game that is not here.
    games = [name.lower() for name in workspace.lookup("corrections/games/*.toml")]
    name = (document.game or "").lower()
    game = lookup.load_game(workspace, name if name in games else None)
    places = (workspace, job.cache.of("render"), lookup.with_printer(workspace, options), job.folder, job.pictures)
    read_back = partial(_read_back, document.lang)
    return Press(document, *places, game.terms, job.notices, game_theme=game.theme, read_back=read_back)


def _read_back(lang: str, line: Any) -> Iterator[str]:
    from pipeline.ocr.scan.lines.readback import readings

    return readings(line, lang)
