"""Retirage's Python API. Only the names in __all__ are public; submodules may change in any release."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.errors import RetirageError

if TYPE_CHECKING:
    from pipeline.correct import Corrected

__all__ = ["RetirageError", "build_document", "fix_text"]


def fix_text(text: str, *, lang: str | None = None, game: str | None = None, typography: bool = True) -> "Corrected":
    """Corrects running text. The result has `text`, `changes` and `doubts`."""
    # Imported late, here and below: every command starts by importing this module.
    from pipeline import decisions
    from pipeline.correct import correct_text
    from pipeline.language import detect_language, load_language
    from pipeline.workspace import Workspace

    code = (load_language(lang) if lang else detect_language(text)).code
    workspace = Workspace.find()
    chosen = decisions.load_game(workspace, game or decisions.pick_game(workspace, text, code))
    return correct_text(text, code, chosen, typography)


def build_document(
    source: str | PathLike[str],
    *,
    workspace: str | PathLike[str] = ".",
    out: str | PathLike[str] | None = None,
    fixes: bool = True,
    **settings: Any,
) -> Path:
    """Runs every stage, and returns the document's build folder. `settings` are those of a corrections file."""
    from pipeline.build import Job
    from pipeline.model.corrections import Settings
    from pipeline.workspace import Workspace

    space = Workspace.find(Path(workspace), Path(out) if out else None)
    job = Job(space, space.name_of(Path(source), []), Settings(**settings), fixes)
    job.build(Path(source))
    return job.folder
