"""Which corrections go with a document, so that none falls off when a source is renamed or gains a namesake."""

import contextlib
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec.structs import asdict, replace

from pipeline.config import lookup
from pipeline.errors import Notice, RetirageError
from pipeline.model.corrections import Corrections, Entry, Settings
from pipeline.storage.cache import digest_of
from pipeline.storage.textfile import read_json, read_text
from pipeline.storage.tomlfile import parse_toml
from pipeline.storage.workspace import SHIPPED, Workspace


class Recipe(msgspec.Struct):
    """recipe.json: how a document was last built, so that print, diff and review can do the same."""

    source: str
    flags: Settings
    use_fixes: bool
    paper: str | None = None
    # The name of the corrections file, which a renamed source keeps even once it is edited.
    corrections: str | None = None


class _Marked(msgspec.Struct):
    fingerprint: str = ""


@dataclass
class Attached:
    file: Path | None = None
    # The file's text, after that of the shipped corrections where it adds to them.
    text: str = ""
    corrections: Corrections = field(default_factory=Corrections)
    notices: list[Notice] = field(default_factory=list)
    digest: str = ""
    # Then it is that of another source with the same content, and the first edit makes a copy of it.
    is_a_twins: bool = False


def attached_to(workspace: Workspace, name: str, fingerprint: str) -> Attached:
    notices: list[Notice] = []
    files = workspace.lookup("corrections/*.toml").values()
    own = [path for path in files if path.is_relative_to(workspace.root)]
    gone = list(abandoned(workspace))
    file = (
        lookup.corrections_called(workspace, name)
        or lookup.corrections_marked(own, fingerprint)
        or _of_a_namesake(workspace, name, notices)
        or _of_a_former_name(workspace, name, fingerprint, gone)
        or lookup.corrections_marked(files, fingerprint)
    )
    orphans = [path for former in gone if (path := lookup.corrections_called(workspace, former))]
    if file in orphans and name in workspace.named_sources() and not _is_a_sources_stem(workspace, file):
        notices.append(f"{file} is used, as its source seems to be renamed. Rename it {name}.toml.")
    if not file:
        lost = (path for path in orphans if not _is_a_sources_stem(workspace, path))
        return Attached(notices=notices + [f"If {path} was for this source, rename it {name}.toml." for path in lost])
    digest, text = digest_of(file), read_text(file)
    attached = Attached(file, text, parsed(text, file), notices, digest, _is_a_twins(workspace, name, file))
    shipped = lookup.corrections_marked(SHIPPED.glob("corrections/*.toml"), fingerprint)
    if shipped and not shipped.samefile(file) and attached.corrections.shipped:
        _lay_over(attached, shipped)
    return attached


@lru_cache(maxsize=8)
def parsed(text: str, path: Path) -> Corrections:
    """Each stage asks for them, and TOML is slow to parse."""
    return parse_toml(text, path, Corrections)


def _lay_over(attached: Attached, shipped: Path) -> None:
    """A file that a user started by hand adds to the shipped one, unless it is a copy of it."""
    from pipeline.errata import entries

    assert attached.file
    shipped_text = read_text(shipped)
    own, under = attached.corrections, parsed(shipped_text, shipped)
    theirs = [replace(entry, where="", line=0) for entry in (*under.edits, *under.gather, *under.accept)]
    is_a_copy = any(replace(entry, where="", line=0) in theirs for entry in (*own.edits, *own.gather, *own.accept))
    if is_a_copy or (own.fingerprint, own.title) == (under.fingerprint, under.title):
        return
    ids = {*under.pins, *own.pins, *(gather.id for gather in under.gather)}
    if own.gather or (under.gather and not all(name in ids for entry in own.edits for name in entry.cards)):
        attached.notices.append(
            f"{attached.file} cuts or names the cards otherwise than the shipped corrections, which are left out."
            f" To have them, start from a copy of {shipped}."
        )
        return
    text = attached.text
    if first := min((entry.line for entry in own.edits if not entry.date), default=0):
        text = entries.with_setting(text, "then", True, first)
    attached.text = entries.layered(shipped_text, text)
    attached.corrections = parse_toml(attached.text, attached.file, Corrections)
    for kind, merged in asdict(attached.corrections).items():
        if isinstance(merged, list) and merged and isinstance(merged[0], Entry):
            for entry, origin in zip(merged, [*getattr(under, kind), *getattr(own, kind)], strict=False):
                entry.where = origin.where
    attached.notices.append(f"{attached.file} adds to the shipped corrections. To do without them: shipped = false")


def _of_a_namesake(workspace: Workspace, name: str, notices: list[Notice]) -> Path | None:
    """deck.csv is called deck-csv once there is a deck.xlsx. deck.toml stays with the one that it was written for."""
    sources = workspace.named_sources()
    if name not in sources or not (file := lookup.corrections_called(workspace, stem := sources[name].stem)):
        return None
    recipe, marked = recipe_of(workspace, stem), parsed(read_text(file), file).fingerprint
    for other in (path for path in sources.values() if path.stem.casefold() == stem.casefold()):
        is_its_owner = fingerprint_of(other) == marked or (recipe and Path(recipe.source).name == other.name)
        if is_its_owner and other != sources[name]:
            notices.append(f"{file} is for {other.name}. To use it here too, copy it to {name}.toml.")
            return None
    return file


def _of_a_former_name(workspace: Workspace, name: str, fingerprint: str, gone: list[str]) -> Path | None:
    """That of a document with the same content whose source is gone, or the one that the last build used."""
    formers = [former for former in gone if built_fingerprint(workspace, former) == fingerprint]
    recipe = recipe_of(workspace, name)
    formers += [Path(recipe.corrections).stem] if recipe and recipe.corrections else []
    files = (lookup.corrections_called(workspace, former) for former in formers)
    return next((file for file in files if file and not _is_a_sources_stem(workspace, file)), None)


def _is_a_twins(workspace: Workspace, name: str, file: Path) -> bool:
    sources = workspace.named_sources()
    if name not in sources or lookup.corrections_called(workspace, name):
        return False
    return any(lookup.corrections_called(workspace, other) == file for other in sources)


def _is_a_sources_stem(workspace: Workspace, file: Path) -> bool:
    return any(lookup.corrections_called(workspace, source.stem) == file for source in workspace.sources())


def recipe_of(workspace: Workspace, name: str) -> Recipe | None:
    with contextlib.suppress(RetirageError):
        recipe: Recipe = read_json(workspace.out / name / "recipe.json", Recipe, "build", "utf-8")
        return recipe
    return None


def built_fingerprint(workspace: Workspace, name: str) -> str:
    with contextlib.suppress(RetirageError):
        return str(read_json(workspace.out / name / "ocr.json", _Marked, "build", "utf-8").fingerprint)
    return ""


def fingerprint_of(source: Path) -> str:
    from pipeline.ocr import Source

    with contextlib.suppress(RetirageError):
        return Source(source).fingerprint
    return ""


def abandoned(workspace: Workspace) -> dict[str, Recipe]:
    """The documents in build/ whose source is gone, or has another name now."""
    sources = workspace.named_sources()
    in_raw = {path.resolve() for path in sources.values()}
    recipes = {path.parent.name: recipe_of(workspace, path.parent.name) for path in workspace.out.glob("*/recipe.json")}
    return {
        name: recipe
        for name, recipe in sorted(recipes.items())
        if recipe
        and name not in sources
        and (not (source := workspace.root / recipe.source).exists() or source.resolve() in in_raw)
    }


def loose_ends(workspace: Workspace) -> list[str]:
    """Names each document whose source is gone, and each corrections file that goes with no source."""
    gone = abandoned(workspace)
    notices = [
        f"{workspace.out / name} is out of date: its source, {recipe.source}, "
        + ("has another name in build/ now." if (workspace.root / recipe.source).exists() else "is gone.")
        + " Delete that folder once you no longer need it."
        for name, recipe in gone.items()
    ]
    sources = workspace.named_sources()
    built = {path.parent.name for path in workspace.out.glob("*/recipe.json")} - gone.keys() - sources.keys()
    files = {path for path in workspace.lookup("corrections/*.toml").values() if path.is_relative_to(workspace.root)}
    files -= {lookup.corrections_called(workspace, name) for name in (*sources, *built)}
    files = {path for path in files if not _is_on_standby(path)}
    for name in (*sources, *built) if files else ():
        with contextlib.suppress(RetirageError):
            mark = fingerprint_of(sources[name]) if name in sources else built_fingerprint(workspace, name)
            files.discard(attached_to(workspace, name, mark).file)
    remedy = "Give it the name of its source, as in deck.toml for raw/deck.pdf."
    return notices + [f"{path} goes with no source, so none of it is printed. {remedy}" for path in sorted(files)]


def _is_on_standby(path: Path) -> bool:
    with contextlib.suppress(RetirageError):
        return parsed(read_text(path), path).standby
    return False
