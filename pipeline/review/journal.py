"""A document's decisions since the page was started, to undo and to redo."""

import contextlib
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pipeline.jobs.editing import ConflictError
from pipeline.storage.workspace import write_atomic

_ids = itertools.count(1)


@dataclass
class Step:
    # The page's word for it is "step_" and this, and names the `subject`.
    kind: str
    subject: str = ""
    # The browser's tab in which it was taken.
    tab: str = ""
    # Each file before and after. None where there was none.
    files: dict[Path, tuple[bytes | None, bytes | None]] = field(default_factory=dict)
    id: int = field(default_factory=lambda: next(_ids))


@dataclass
class Journal:
    done: list[Step] = field(default_factory=list)
    undone: list[Step] = field(default_factory=list)

    @contextlib.contextmanager
    def recording(self, step: Step, paths: list[Path]) -> Iterator[None]:
        before = {path: _content(path) for path in paths}
        yield
        step.files = {path: (old, new) for path, old in before.items() if (new := _content(path)) != old}
        if step.files:
            self.done.append(step)
            self.undone.clear()

    def undo(self) -> None:
        _turn({path: (new, old) for path, (old, new) in self.done[-1].files.items()})
        self.undone.append(self.done.pop())

    def redo(self) -> None:
        _turn(self.undone[-1].files)
        self.done.append(self.undone.pop())


def _content(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _turn(files: dict[Path, tuple[bytes | None, bytes | None]]) -> None:
    """Each file from its first content to its second."""
    for path, (expected, _) in files.items():
        if _content(path) != expected:
            raise ConflictError.of("edited-elsewhere", path)
    for path, (_, wanted) in files.items():
        if wanted is None:
            path.unlink()
        else:
            write_atomic(path, wanted)
