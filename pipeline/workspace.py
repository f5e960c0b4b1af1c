"""Where things are, and writes that never leave half a file."""

import os
import re
import unicodedata
import uuid
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from pipeline.errors import RetirageError
from pipeline.names import fold

_PACKAGE = Path(__file__).parent
# The wheel carries the shipped files inside the package; a checkout has them beside it.
SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent
_SYSTEM_FILES = ("thumbs.db", "desktop.ini", "__macosx")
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

    def sources(self) -> list[Path]:
        return visible_files(self.root / "raw") if (self.root / "raw").is_dir() else []

    def lookup(self, pattern: str) -> dict[str, Path]:
        """Files by name. The workspace's own come first, and hide shipped ones of the same name."""
        found: dict[str, Path] = {}
        for root in (self.root, SHIPPED):
            for path in sorted(root.glob(pattern)):
                if not path.name.startswith("."):
                    found.setdefault(_nfc(path.stem), path)
        return found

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
    return _nfc(path.name if path.is_dir() else path.stem).strip(". ") or "document"


def _nfc(name: str) -> str:
    return unicodedata.normalize("NFC", os.fsencode(name).decode("utf-8", errors="replace"))


def visible_files(folder: Path) -> list[Path]:
    """A folder's content in natural order (2 before 10), less hidden and lock files."""

    def natural(path: Path) -> list[object]:
        return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", fold(path.name)))]

    paths = (p for p in folder.iterdir() if p.name[0] not in ".~" and p.name.lower() not in _SYSTEM_FILES)
    return sorted(paths, key=natural)


def write_atomic(path: Path, content: bytes | str) -> None:
    data = content.encode() if isinstance(content, str) else content
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        remedy = "Close it in other programs, and check the folder's permissions and free space."
        raise RetirageError(f"cannot be written ({error.strerror})", remedy, path) from error


def create_workspace(folder: Path) -> None:
    for sample in (path for pattern in _SAMPLES for path in SHIPPED.glob(pattern)):
        if not (copy := folder / sample.relative_to(SHIPPED)).exists():
            write_atomic(copy, sample.read_bytes())
