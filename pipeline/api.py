"""The public functions. Each imports what it needs, since every command starts by importing this module."""

import datetime
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from pipeline.errors import RetirageError
from pipeline.model.difference import Difference
from pipeline.model.printing import ExportFormat, PrintOptions, Stock
from pipeline.storage.workspace import Workspace

if TYPE_CHECKING:
    from pipeline.correct import Corrected

Place = str | PathLike[str]
Record = TypeVar("Record")


def fix_text(text: str, *, lang: str | None = None, game: str | None = None, typography: bool = True) -> "Corrected":
    """Corrects running text. The result has `text`, `changes` and `doubts`."""
    from pipeline.config import lookup
    from pipeline.correct import correct_text
    from pipeline.language import load_language
    from pipeline.language.detection import detect_language

    code = (load_language(lang) if lang else detect_language(text)).code
    workspace = Workspace.find()
    chosen = lookup.load_game(workspace, game or lookup.pick_game(workspace, text, code))
    return correct_text(text, code, chosen, typography)


def build_document(
    source: Place,
    *,
    workspace: Place = ".",
    out: Place | None = None,
    fixes: bool = True,
    as_of: datetime.date | None = None,
    **settings: Any,
) -> Path:
    """Runs every stage, and returns the document's build folder. `settings` are those of a corrections file."""
    from pipeline.jobs.build import Build
    from pipeline.jobs.job import Job
    from pipeline.model.corrections import Settings

    space = _workspace(workspace, out)
    job = Job(space, space.name_of(Path(source), []), _checked(settings, Settings), fixes, as_of)
    Build(job).run(Path(source))
    return job.folder


def print_document(
    doc: Place,
    *,
    workspace: Place = ".",
    out: Place | None = None,
    only: Sequence[str] = (),
    since: datetime.date | None = None,
    copies: int = 1,
    force: bool = False,
    **options: Any,
) -> bytes | None:
    """A PDF, or None where no card has changed `since`. `options` are the flags of `retirage print`."""
    from pipeline.jobs import documents, printing

    job = documents.open_document(_workspace(workspace, out), str(doc))
    selection = printing.Selection([only] if isinstance(only, str) else only, since, None, copies)
    printed = printing.print_document(job, _checked(options, PrintOptions), selection, force)
    return printed[0] if printed else None


def export_document(
    doc: Place,
    folder: Place,
    *,
    to: ExportFormat = "png",
    workspace: Place = ".",
    out: Place | None = None,
    **options: Any,
) -> list[Path]:
    """Writes pictures of the cards, or the text, and returns the files. `options` are `size`, `theme` and `back`."""
    from pipeline.jobs import documents, exporting

    job = documents.open_document(_workspace(workspace, out), str(doc))
    target: Any = ExportFormat
    folder = job.workspace.check_output(Path(folder))
    return exporting.export_document(job, _checked(options, PrintOptions), (), _checked(to, target), folder, None)[0]


def compare_documents(old: Place, new: Place, *, workspace: Place = ".", out: Place | None = None) -> list[Difference]:
    """Each of `old` and `new` is a data.json, a document's name or a saved edition's."""
    from pipeline.jobs import changes, documents

    job = documents.open_edition(_workspace(workspace, out), str(new))
    return changes.changes_between(
        documents.open_edition(job.workspace, str(old), job.name).result, job.result
    ).differences


def print_event(
    file: Place,
    *,
    workspace: Place = ".",
    out: Place | None = None,
    player: str | None = None,
    force: bool = False,
    part: Stock | None = None,
) -> bytes:
    """The PDF of an event's file: all of it, or the `part` that goes on "cards" or on "paper"."""
    from pipeline.jobs import events
    from pipeline.model.event import Event
    from pipeline.storage.tomlfile import load_toml

    stock: Any = Stock | None
    plan = msgspec.structs.replace(load_toml(Path(file), Event), separate=bool(_checked(part, stock)))
    files = events.print_event(_workspace(workspace, out), plan, Path(file).parent, player, force).files
    if part not in files:
        raise RetirageError.of("nothing-to-print", file)
    return files[part]


def _workspace(root: Place, out: Place | None) -> Workspace:
    return Workspace.find(Path(root), Path(out) if out else None)


def _checked(values: object, record_type: type[Record]) -> Record:
    try:
        return msgspec.convert(values, record_type)
    except msgspec.ValidationError as error:
        raise RetirageError.of("wrong-option", error=str(error)) from error
