"""A document's build folder: locked while it is built, and replaced as a whole."""

import datetime
import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

from pipeline.errors import RetirageError
from pipeline.model.document import Deck
from pipeline.model.printing import ExportFormat
from pipeline.storage.cache import digest_of
from pipeline.storage.textfile import read_json
from pipeline.storage.workspace import Workspace, unwritable, write_together

# Where a translation keeps its original's pictures.
BORROWED = "original/"
DRAFT = "draft.pdf"
_MADE_ON_DEMAND = ("print.pdf", "errata.pdf", "errata.docx")


@contextmanager
def locked(workspace: Workspace, name: str, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """The system frees the lock of a killed build."""
    import filelock

    path = work_folder(workspace, name) / "lock"
    lock = filelock.FileLock(path.resolve(), is_singleton=True)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=0)
        except filelock.Timeout:
            on_wait()
            lock.acquire()
    except OSError as error:
        raise unwritable(workspace.out, error) from error
    try:
        yield
    finally:
        lock.release()


def work_folder(workspace: Workspace, name: str) -> Path:
    return workspace.cache_folder / "work" / name


def save_files(workspace: Workspace, name: str, files: Mapping[str, bytes | Path]) -> list[str]:
    """Returns notices. Files that are right already are left alone, and those of an earlier kind go."""
    folder, drafts = workspace.check_output(workspace.out) / name, work_folder(workspace, name)
    changed = {folder / n: data for n, data in files.items() if digest_of(folder / n) != _digest(data)}
    notices = []
    with locked(workspace, name):
        if (sheet := folder / "cards.csv") in changed and _was_edited(sheet):
            copy = sheet.with_name(f"cards-edited-{datetime.datetime.now():%Y%m%d-%H%M%S-%f}.csv")
            changed = {copy: sheet.read_bytes()} | changed
            notices.append(f"{sheet} had been edited: it is kept as {copy.name}. To build from it, move it to raw/.")
        patterns = ["crops/*", "pages/*", "icons/*"] if "ocr.json" in files else []
        patterns += [f"{BORROWED}*/*"] if "data.json" in files else []
        patterns += ["cards.pdf", "sheet.pdf", DRAFT] if any(file.endswith(".pdf") for file in files) else []
        stale = sorted({path for pattern in patterns for path in folder.glob(pattern)} - {folder / n for n in files})
        if any(folder / each in changed for each in ("data.json", "cards.pdf", "sheet.pdf")):
            made = [folder / each for each in _MADE_ON_DEMAND if (folder / each).is_file()]
            notices += [f"{path} was out of date, and is deleted: make it again." for path in made]
            exports = (folder / each for each in get_args(ExportFormat) if (folder / each).is_dir())
            notices += [f"{path} is out of date: export it again." for path in exports]
            stale += made
        contents = ((to, data.read_bytes() if isinstance(data, Path) else data) for to, data in changed.items())
        write_together(contents, drafts, [path for path in stale if path.is_file()])
        for path in drafts.glob(".*.part"):
            path.unlink()
    return notices


def _digest(content: bytes | Path) -> str:
    return digest_of(content) if isinstance(content, Path) else hashlib.sha256(content).hexdigest()


def _was_edited(sheet: Path) -> bool:
    from pipeline.report.outputs import as_csv

    try:
        deck = read_json(sheet.with_name("data.json"), Deck, "build") if sheet.is_file() else None
        # The first release wrote it without its last column.
        return bool(deck and sheet.read_bytes() not in (as_csv(deck), as_csv(deck, with_keepsakes=False)))
    except RetirageError:
        return True
