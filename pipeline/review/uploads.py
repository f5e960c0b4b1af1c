"""Files dropped on the page. They are checked before they enter raw/, and replace nothing unasked."""

import re
import shutil
import tempfile
import unicodedata
from pathlib import Path
from typing import IO

from pipeline.errors import RetirageError
from pipeline.ocr import Source
from pipeline.storage.workspace import Workspace

LARGEST_UPLOAD = 500_000_000
_DEVICES = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


class NameTakenError(RetirageError):
    def __init__(self, path: Path) -> None:
        super().__init__("a file of this name is in raw/ already", "Rename yours, or replace it.", path.name)


def store_uploads(workspace: Workspace, files: list[tuple[str, IO[bytes]]], may_replace: bool) -> list[Path]:
    """The new sources. Several pictures dropped together are the pages of one document."""
    workspace.cache_folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=workspace.cache_folder) as staging:
        staged = [Path(staging, _safe(name)) for name, _ in files]
        if len(set(staged)) < len(staged):
            raise RetirageError("two of these files have the same name", "Rename one.")
        for path, (_, stream) in zip(staged, files, strict=True):
            with path.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        sources = [Source(path) for path in staged]
        for source in sources:
            source.check()
        raw = workspace.root / "raw"
        is_one = len(staged) > 1 and all(s.is_scanned and s.path.suffix.lower() != ".pdf" for s in sources)
        folder = raw / (min(staged).stem.rstrip("0123456789 _-.") or min(staged).stem) if is_one else raw
        taken = [folder] if is_one else [raw / path.name for path in staged]
        if not may_replace and (first := next((path for path in taken if path.exists() or path.is_symlink()), None)):
            raise NameTakenError(first)
        if not folder.resolve().is_relative_to(raw.resolve()):
            raise RetirageError("this folder leads out of raw/", "Rename the pictures.", folder.name)
        folder.mkdir(parents=True, exist_ok=True)
        for path in staged:
            # Hidden until it is whole, since build/ may be on another disk.
            shutil.move(path, folder / ".upload.part")
            (folder / ".upload.part").replace(folder / path.name)
    return taken


def _safe(name: str) -> str:
    name = unicodedata.normalize("NFC", re.split(r"[\\/]", name)[-1])
    name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", name).lstrip(".~ ").rstrip(". ")
    name = name.encode(errors="replace")[-200:].decode(errors="ignore")
    return f"_{name}" if not name or _DEVICES.match(name) else name
