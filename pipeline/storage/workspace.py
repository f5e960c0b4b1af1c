"""Where things are, and writes that never leave half a file."""

import contextlib
import os
import re
import shutil
import unicodedata
import uuid
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from pipeline.errors import RetirageError, did_you_mean, system_words
from pipeline.text.normalise import fold

_PACKAGE = Path(__file__).parents[1]
# The wheel carries the shipped files inside the package; a checkout has them beside it.
SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")
ORIGINAL_THEME = "original"
DEFAULT_THEME = "historical"
_SAMPLES = ("raw/exemple-*", "corrections/exemple-*", "corrections/games/exemple.toml")


@dataclass(frozen=True)
class Workspace:
    root: Path
    out: Path

    @classmethod
    def find(cls, start: Path | None = None, out: Path | None = None) -> "Workspace":
        """The folder given, or the nearest one above it that holds raw/ and corrections/."""
        start = start or Path()
        above = (p for p in start.resolve().parents if (p / "raw").is_dir() and (p / "corrections").is_dir())
        is_root = (start / "raw").is_dir() or (start / "corrections").is_dir()
        root = start if is_root else next(above, start)
        return cls(root, out or root / "build")

    @property
    def cache_folder(self) -> Path:
        return self.out / ".cache"

    def check_output(self, path: Path) -> Path:
        if any(path.resolve().is_relative_to((self.root / kept).resolve()) for kept in ("raw", "corrections")):
            raise RetirageError.of("output-in-sources", path)
        return path

    def sources(self) -> list[Path]:
        return visible_files(self.root / "raw") if (self.root / "raw").is_dir() else []

    def named_sources(self) -> dict[str, Path]:
        """`name_of` lists raw/ again each time, so it is asked only where a stem is shared."""
        stems = {source: _stem(source.resolve()) for source in self.sources()}
        counts = Counter(stem.casefold() for stem in stems.values())
        return {stem if counts[stem.casefold()] == 1 else self.name_of(path, []): path for path, stem in stems.items()}

    def lookup(self, pattern: str) -> dict[str, Path]:
        """Files by name. The workspace's own come first, and hide shipped ones of the same name."""
        found: dict[str, Path] = {}
        for root in (self.root, SHIPPED):
            for path in sorted(root.glob(pattern)):
                if not path.name.startswith("."):
                    found.setdefault(readable(path.stem), path)
        return found

    def themes(self) -> dict[str, Path]:
        return {path.name: path for path in self.lookup("templates/*").values() if (path / "theme.toml").is_file()}

    def theme_names(self) -> list[str]:
        """With the original theme, which has no folder."""
        return list(dict.fromkeys([*self.themes(), ORIGINAL_THEME]))

    def is_original(self, theme: str | None) -> bool:
        """A user's own theme of that name comes first."""
        return (theme or "").lower() == ORIGINAL_THEME and ORIGINAL_THEME not in map(str.lower, self.themes())

    def icons(self) -> dict[str, Path]:
        return self.lookup("templates/base/icons/*")

    def theme(self, name: str) -> Path:
        themes = {known.lower(): path for known, path in self.themes().items()}
        if name.lower() not in themes:
            raise RetirageError.of("no-theme", name=name, hint=did_you_mean(name, self.theme_names()))
        return themes[name.lower()]

    def name_of(self, source: Path, beside: list[Path]) -> str:
        """A source's stem, or stem-suffix where another source has the same stem."""
        raw = self.sources()
        rivals = {path.resolve() for path in [source, *beside, *(raw if _is_in(source, raw) else [])]}
        stems = Counter(_stem(path).casefold() for path in rivals)
        name = _stem(source.resolve())
        if stems[name.casefold()] == 1:
            return name
        namesakes = sum(path.name.casefold() == source.name.casefold() for path in rivals)
        name += f"-{source.suffix[1:].lower()}" if source.is_file() and source.suffix else ""
        return f"{name}-{source.resolve().parent.name}" if namesakes > 1 else name


def _is_in(path: Path, paths: list[Path]) -> bool:
    return any(path.resolve() == other.resolve() for other in paths)


def _stem(path: Path) -> str:
    return readable(path.name if path.is_dir() else path.stem).strip(". ") or "document"


def readable(name: str) -> str:
    """A file's name as text, even if its bytes are in no known encoding."""
    return unicodedata.normalize("NFC", os.fsencode(name).decode("utf-8", errors="replace"))


def visible_files(folder: Path) -> list[Path]:
    """A folder's content in order, less hidden and lock files."""
    paths = (p for p in folder.iterdir() if p.name[0] not in ".~" and p.name.lower() not in _SYSTEM_FILES)
    return sorted(paths, key=natural_order)


def natural_order(path: Path) -> list[int | str]:
    """2 comes before 10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", fold(path.name)))]


def write_atomic(path: Path, content: bytes | str) -> None:
    write_together([(path, content)], path.parent)


def write_together(
    files: Iterable[tuple[Path, bytes | str]], drafts_folder: Path, deleted: Sequence[Path] = ()
) -> list[Path]:
    """All or nothing, so that a full disk, or a file that another program holds, leaves the earlier set whole."""
    drafts: dict[Path, Path] = {}
    earlier: dict[Path, Path] = {}
    done: list[Path] = []
    path = drafts_folder
    try:
        drafts_folder.mkdir(parents=True, exist_ok=True)
        for path, content in files:
            drafts[path] = _scratch_in(drafts_folder)
            drafts[path].write_bytes(content.encode() if isinstance(content, str) else content)
        for path in [*deleted, *drafts]:
            if path.is_file() and len(deleted) + len(drafts) > 1:
                earlier[path] = _scratch_in(drafts_folder)
                shutil.copy2(path, earlier[path])
            path.parent.mkdir(parents=True, exist_ok=True)
            if path in drafts:
                drafts[path].replace(path)
            else:
                path.unlink()
            done.append(path)
    except OSError as error:
        for each in done:
            with contextlib.suppress(OSError):
                if each in earlier:
                    earlier[each].replace(each)
                else:
                    each.unlink()
        raise unwritable(path, error) from error
    finally:
        for scratch in (*drafts.values(), *earlier.values()):
            scratch.unlink(missing_ok=True)
    return list(drafts)


def _scratch_in(folder: Path) -> Path:
    return folder / f".{uuid.uuid4().hex}.part"


def unwritable(path: Path, error: OSError) -> RetirageError:
    return RetirageError.of("unwritable", path, why=system_words(error))


def create_workspace(folder: Path) -> None:
    copies = {folder / path.relative_to(SHIPPED): path for pattern in _SAMPLES for path in SHIPPED.glob(pattern)}
    copies[folder / "event.toml"] = SHIPPED / "corrections/events/exemple.toml"
    write_together(((copy, path.read_bytes()) for copy, path in copies.items() if not copy.exists()), folder)


def copy_theme(workspace: Workspace, name: str, model: str) -> Path:
    """With the base files that it relies on, so that all of it can be edited."""
    folder = workspace.root / "templates" / name
    if not re.fullmatch(r"\w[\w -]*", name) or name.lower() == "base":
        raise RetirageError.of("bad-theme-name", name=name)
    if folder.exists():
        raise RetirageError.of("theme-exists", folder)
    if workspace.is_original(model):
        raise RetirageError.of("original-no-files")
    roots = (SHIPPED / "templates/base", workspace.theme(model))
    copies = {folder / path.relative_to(root): path for root in roots for path in root.rglob("*") if path.is_file()}
    write_together(((copy, path.read_bytes()) for copy, path in copies.items()), folder)
    return folder
