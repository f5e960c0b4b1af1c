"""Renames, removes and restores documents, with all that belongs to them. Nothing is deleted but from the bin."""

import contextlib
import datetime
import errno
import os
import shutil
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from pipeline.config import lookup
from pipeline.errata import entries
from pipeline.errors import RetirageError
from pipeline.jobs.attachment import fingerprint_of, parsed, recipe_of
from pipeline.jobs.editing import CorrectionsFile, write_like
from pipeline.jobs.eventfiles import rename_in_events
from pipeline.jobs.job import Job
from pipeline.report.listings import as_json
from pipeline.storage.textfile import read_text
from pipeline.storage.workspace import Workspace, natural_order, unwritable, visible_files, write_atomic
from pipeline.text.normalise import unique

_STAMP = "%Y%m%d-%H%M%S-%f"
Moves = list[tuple[Path, Path]]


@dataclass
class Binned:
    """A folder in the bin: source/, and beside it what else the document had."""

    folder: Path
    source: Path
    removed: datetime.datetime


def _bin(workspace: Workspace) -> Path:
    """Not in build/, which can be deleted at any time."""
    return workspace.root / "raw/.bin"


def in_the_bin(workspace: Workspace) -> dict[str, Binned]:
    """The latest first."""
    found = {}
    for source in sorted(_bin(workspace).glob("*/source/[!.]*"), reverse=True):
        with contextlib.suppress(ValueError):
            folder = source.parents[1]
            found[folder.name] = Binned(folder, source, datetime.datetime.strptime(folder.name, _STAMP))
    return found


def stem_of(source: Path) -> str:
    return source.name if source.is_dir() else source.stem


def free_name(workspace: Workspace, wanted: str) -> str:
    """That no source has, and no corrections that were left behind."""
    taken = _names_in_use(workspace)
    return wanted + unique(wanted.casefold(), taken).removeprefix(wanted.casefold())


def _names_in_use(workspace: Workspace) -> set[str]:
    files = (*workspace.root.glob("corrections/*.toml"), *workspace.sources())
    return {name.casefold() for name in (*workspace.named_sources(), *map(stem_of, files))}


def _places(workspace: Workspace, name: str) -> dict[str, Path]:
    """Of what a document has beside its source, by its name in the bin."""
    return {
        "corrections.toml": workspace.root / "corrections" / f"{name}.toml",
        "editions": workspace.root / "corrections/editions" / name,
        "build": workspace.out / name,
    }


def _belongings(workspace: Workspace, name: str, source: Path) -> dict[str, Path]:
    places = _places(workspace, name)
    has_namesake = sum(stem_of(other).casefold() == stem_of(source).casefold() for other in workspace.sources()) > 1
    recipe = recipe_of(workspace, name)
    # deck.toml is that of deck-csv, once there is a deck.xlsx too.
    by_stem = lookup.corrections_called(workspace, stem_of(source)) if has_namesake else None
    by_stem = by_stem if by_stem and recipe and recipe.corrections == by_stem.name else None
    places["corrections.toml"] = lookup.corrections_called(workspace, name) or by_stem or places["corrections.toml"]
    return {kind: path for kind, path in places.items() if path.exists()}


def _moves_to(workspace: Workspace, name: str, source: Path, belongings: dict[str, Path]) -> Moves:
    """What a namesake left behind gives way."""
    places, target = (
        _places(workspace, name),
        workspace.root / "raw" / (name if source.is_dir() else name + source.suffix),
    )
    folder = _new_folder_in_the_bin(workspace)
    ours = {path.resolve() for path in belongings.values()}
    left = {kind: path for kind, path in places.items() if path.exists() and not any(map(path.samefile, ours))}
    moves = [(path, folder / kind) for kind, path in left.items() if kind in belongings]
    return [*moves, (source, target), *((path, places[kind]) for kind, path in belongings.items())]


def _new_folder_in_the_bin(workspace: Workspace) -> Path:
    now = datetime.datetime.now()
    folders = (_bin(workspace) / f"{now + datetime.timedelta(microseconds=step):{_STAMP}}" for step in count())
    return next(folder for folder in folders if not folder.exists())


def move_all(moves: Moves) -> None:
    """All or none, and over nothing. Each is hidden until it is whole, since build/ may be on another disk."""
    done: Moves = []
    try:
        for old, new in moves:
            new.parent.mkdir(parents=True, exist_ok=True)
            if os.path.lexists(new) and not (new.exists() and new.samefile(old)):
                raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
            for step in ((old, new.with_name(".moving.part")), (new.with_name(".moving.part"), new)):
                shutil.move(*step)
                done.append(step)
    except OSError as error:
        for back, there in reversed(done):
            shutil.move(there, back)
        raise unwritable(old, error) from error


def rename(workspace: Workspace, name: str, source: Path, new: str) -> None:
    """Its translations and the events that it is in follow."""
    if new.casefold() in _names_in_use(workspace) - {name.casefold()}:
        raise RetirageError.of("name-taken", name=new)
    move_all(_moves_to(workspace, new, source, _belongings(workspace, name, source)))
    _follow_source(workspace, new)
    for path in workspace.root.glob("corrections/*.toml"):
        with contextlib.suppress(RetirageError):
            if parsed(text := read_text(path), path).original in (name, source.name):
                write_like(path, entries.with_setting(text, "original", new))
    for other in workspace.named_sources():
        if (recipe := recipe_of(workspace, other)) and recipe.flags.original in (name, source.name):
            recipe.flags.original = new
            write_atomic(workspace.out / other / "recipe.json", as_json(recipe))
    rename_in_events(workspace, name, new)


def _follow_source(workspace: Workspace, name: str) -> None:
    if (recipe := recipe_of(workspace, name)) and (source := workspace.named_sources().get(name)):
        recipe.source, recipe.corrections = f"raw/{source.name}", None
        write_atomic(workspace.out / name / "recipe.json", as_json(recipe))


def remove(workspace: Workspace, name: str, source: Path) -> None:
    folder = _new_folder_in_the_bin(workspace)
    others = [(path, folder / kind) for kind, path in _belongings(workspace, name, source).items()]
    move_all([(source, folder / "source" / source.name), *others])


def replace_source(workspace: Workspace, name: str, source: Path, new: Path) -> None:
    """The old one goes to the bin, with a copy of its corrections."""
    folder = _new_folder_in_the_bin(workspace)
    if corrections := _belongings(workspace, name, source).get("corrections.toml"):
        write_atomic(folder / "corrections.toml", corrections.read_bytes())
    move_all([(source, folder / "source" / source.name), (new, source.with_name(stem_of(source) + new.suffix))])
    _follow_source(workspace, name)


def restore(workspace: Workspace, binned: Binned) -> str:
    """Under its name if that is still free, which it returns."""
    name = free_name(workspace, stem_of(binned.source))
    belongings = {kind: binned.folder / kind for kind in _places(workspace, name) if (binned.folder / kind).exists()}
    move_all(_moves_to(workspace, name, binned.source, belongings))
    _follow_source(workspace, name)
    shutil.rmtree(binned.folder)
    return name


def add_pages(workspace: Workspace, name: str, source: Path, pages: list[Path]) -> None:
    """After its own, whose numbers and corrections therefore hold. A single file becomes a folder."""
    folder, fingerprint = source if source.is_dir() else source.with_name(name), fingerprint_of(source)
    corrections = CorrectionsFile(Job(workspace, name), fingerprint)
    moves = [] if source.is_dir() else [(source, folder / source.name)]
    last = (visible_files(source) if source.is_dir() else [source])[-1]
    are_last = all(natural_order(page) > natural_order(last) for page in pages)
    for number, page in enumerate(sorted(pages, key=natural_order), 1):
        moves.append((page, folder / (page.name if are_last else f"{last.stem}_{number}{page.suffix}")))
    move_all(moves)
    _follow_source(workspace, name)
    if corrections.corrections.fingerprint == fingerprint:
        corrections.set("fingerprint", fingerprint_of(folder))
        corrections.save()
