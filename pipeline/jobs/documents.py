"""Finds the document that a command names: by its name, its data.json, or a saved edition."""

import datetime
from pathlib import Path

from pipeline.errors import Message, RetirageError, did_you_mean
from pipeline.jobs.attachment import Recipe, abandoned, built_fingerprint, fingerprint_of, recipe_of
from pipeline.jobs.job import Job
from pipeline.jobs.reading import open_source
from pipeline.model.document import Document
from pipeline.model.reading import Reading
from pipeline.report.listings import as_json
from pipeline.storage.textfile import read_json
from pipeline.storage.workspace import Workspace, write_atomic
from pipeline.text.normalise import fold, slug


def known_names(workspace: Workspace) -> dict[str, Path | None]:
    """Each document, with its source if that is in raw/."""
    built: dict[str, Path | None] = {path.parent.name: None for path in sorted(workspace.out.glob("*/data.json"))}
    return built | workspace.named_sources()


def open_document(workspace: Workspace, doc: str, as_of: datetime.date | None = None, as_built: bool = False) -> Job:
    """With today's corrections, and from today's source unless `as_built`. A data.json is taken as it is."""
    path = Path(doc)
    is_source = any(path.resolve() == source.resolve() for source in workspace.sources())
    if path.suffix.lower() == ".json" and not is_source:
        job = Job(
            workspace, path.resolve().parent.name if path.name == "data.json" else path.stem, elsewhere=path.parent
        )
        job.document = read_json(path, Document, "build")
        if as_of is None:
            return job
        if not (path.parent / "corrected.json").is_file():
            raise _no_history(doc)
    folder = path.resolve().parent if path.name == "data.json" else path.resolve()
    if not is_source and (folder / "data.json").is_file():
        return open_named(Workspace(workspace.root, folder.parent), folder.name, as_of, as_built)
    return open_named(workspace, _name_of(workspace, doc), as_of, as_built)


def open_named(workspace: Workspace, name: str, as_of: datetime.date | None = None, as_built: bool = False) -> Job:
    """With the flags of its last build, but always with its corrections."""
    job = Job(workspace, name, as_of=as_of)
    source = known_names(workspace).get(name)
    if recipe := recipe_of(workspace, name):
        job.flags, job.paper = recipe.flags, recipe.paper
        as_built = as_built and recipe.use_fixes
        if name in abandoned(workspace):
            job.name, source = _successor(workspace, name, recipe)
            as_built = as_built and job.name == name
            gone = f"its source, {recipe.source}, is gone: this is the text as it was last read."
            job.notices.append(f"{name} is {source.name} now." if source else gone)
        elif (workspace.root / recipe.source).exists():
            source = workspace.root / recipe.source
    if (job.folder / "corrected.json").is_file() and (as_built or not source):
        job.replay(job.load("corrected.json", Reading, "build"))
    elif source:
        open_source(job, source)
    elif as_of is None:
        job.document = job.load("data.json", Document, "build")
    else:
        raise _no_history(name)
    return job


def _successor(workspace: Workspace, name: str, recipe: Recipe) -> tuple[str, Path | None]:
    """The same file or the same content, under today's name."""
    old, fingerprint = (workspace.root / recipe.source).resolve(), built_fingerprint(workspace, name)
    sources = sorted(workspace.named_sources().items(), key=lambda pair: pair[1].resolve() != old)
    same = ((new, path) for new, path in sources if path.resolve() == old or fingerprint_of(path) == fingerprint)
    return next(same, (name, None))


def _no_history(doc: str) -> RetirageError:
    return RetirageError.of("no-history", doc)


def _name_of(workspace: Workspace, doc: str) -> str:
    names = known_names(workspace)
    wanted = [Path(doc).name, *([workspace.name_of(Path(doc), [])] if Path(doc).exists() else []), Path(doc).stem]
    for matches in (str, fold):
        if found := next((name for each in wanted for name in names if matches(name) == matches(each)), None):
            return found
    raise RetirageError.of("no-document", name=doc, hint=did_you_mean(doc, names) if names else Message("build-first"))


def _editions_folder(workspace: Workspace) -> Path:
    return workspace.root / "corrections/editions"


def editions(workspace: Workspace) -> dict[str, Path]:
    """By DOC@NAME."""
    return {f"{path.parent.name}@{path.stem}": path for path in sorted(_editions_folder(workspace).glob("*/*.json"))}


def save_edition(job: Job, name: str, may_replace: bool) -> Path:
    if not slug(name):
        raise RetirageError.of("bad-edition-name", name=name)
    path = _editions_folder(job.workspace) / job.name / f"{slug(name)}.json"
    if path.exists() and not may_replace and path.read_bytes() != as_json(job.document):
        raise RetirageError.of("edition-exists", path)
    write_atomic(path, as_json(job.document))
    return path


def find_edition(workspace: Workspace, name: str, of: str | None = None) -> Path | None:
    """NAME, or DOC@NAME. Among several of one name, that of the document `of`."""
    doc, _, label = name.rpartition("@")
    found = [p for p in editions(workspace).values() if p.stem == slug(label) and doc in ("", p.parent.name)]
    found = [path for path in found if path.parent.name == of] or found
    if len(found) > 1:
        raise RetirageError.of("which-edition", name=name, first=found[0].parent.name)
    return found[0] if found else None


def open_edition(workspace: Workspace, name: str, of: str | None = None) -> Job:
    """A data.json, a saved edition, or a document as it stands."""
    edition = None if Path(name).is_file() or name in known_names(workspace) else find_edition(workspace, name, of)
    return open_document(workspace, str(edition or name))
