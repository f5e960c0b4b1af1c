"""What the review page works on: one workspace, its builds, and the decisions that can be undone."""

import contextlib
import hashlib
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

from pipeline.errors import RetirageError
from pipeline.jobs.attachment import recipe_of
from pipeline.jobs.build import Job
from pipeline.jobs.documents import open_named
from pipeline.jobs.editing import ConflictError, Editor, write_like
from pipeline.model.corrections import Settings
from pipeline.storage.cache import digests_under
from pipeline.storage.workspace import Workspace, write_atomic

Result = TypeVar("Result")
# Seconds with no further decision before the PDF is built again.
_PAUSE = 2
# A file before a decision and after it. None where there was none.
_Step = dict[Path, tuple[bytes | None, bytes]]


class Desk:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.progress: tuple[str, float] = ("", 0)
        self.steps: dict[str, list[_Step]] = defaultdict(list)
        # PDFium and Pango allow one thread only.
        self._worker = ThreadPoolExecutor(1)
        self._deciding = threading.Lock()
        self._rebuilds: dict[str, threading.Timer] = {}

    def sources(self) -> dict[str, Path]:
        return self.workspace.named_sources()

    def source(self, name: str) -> Path:
        if name not in (sources := self.sources()):
            raise RetirageError(f'no document is called "{name}"', "Choose one from the list.")
        return sources[name]

    def run(self, work: Callable[[], Result]) -> Result:
        return self._worker.submit(work).result()

    def read(self, name: str, flags: Settings | None = None) -> None:
        """Builds with the last build's flags. A PDF that fails is left to the preview, where its text is mended."""
        self._cancel_rebuild(name)
        job = Job(self.workspace, name, progress=self._tell)
        if recipe := recipe_of(self.workspace, name):
            job.flags, job.paper = flags or recipe.flags, recipe.paper
        try:
            self.run(partial(job.build, self.source(name)))
        except RetirageError:
            if "data.json" not in job.files:
                raise
            job.save()
            job.pdf.unlink(missing_ok=True)
        finally:
            self.progress = "", 0

    def read_or_undo(self, name: str, flags: Settings, has_step: bool) -> None:
        """A setting under which the document no longer builds is taken back."""
        try:
            self.read(name, flags)
        except RetirageError as error:
            if not has_step:
                raise
            self.undo(name)
            cause = f"that choice was not kept, as with it {error.cause}"
            raise RetirageError(cause, "Undo the decisions that rely on the earlier reading first.") from error

    def refresh(self, name: str) -> None:
        """The text at once, and the PDF without keeping the page waiting."""

        def restructure() -> None:
            job = self.open(name)
            assert job.reading
            job.structure(job.reading)
            job.save()
            job.pdf.unlink(missing_ok=True)

        self._cancel_rebuild(name)
        self.run(restructure)
        self._rebuilds[name] = threading.Timer(_PAUSE, self._read_quietly, [name])
        self._rebuilds[name].start()

    def close(self) -> None:
        """Builds the PDFs that are still waiting."""
        for name in list(self._rebuilds):
            self._read_quietly(name)
        self.run(lambda: None)

    def _cancel_rebuild(self, name: str) -> None:
        if timer := self._rebuilds.pop(name, None):
            timer.cancel()

    def _read_quietly(self, name: str) -> None:
        with contextlib.suppress(RetirageError):
            self.read(name)

    def _tell(self, stage: str, done: float) -> None:
        self.progress = stage, done

    def open(self, name: str) -> Job:
        self.source(name)
        return open_named(self.workspace, name, as_built=True)

    def version(self, job: Job) -> str:
        """Changes with anything that a decision on the page relies on."""
        games = digests_under(self.workspace.root / "corrections/games")
        own = job.own_corrections_file
        state = (games, own.is_file() and own.read_bytes(), job.reading and job.reading.fingerprint, job.result)
        return hashlib.sha256(repr(state).encode()).hexdigest()[:20]

    @contextlib.contextmanager
    def deciding(self, name: str, version: str) -> Iterator[tuple[Job, Editor, dict[Path, str]]]:
        """Saves the editor's text, and any other files put in the dictionary, if the corrections still apply."""
        with self._deciding:
            job = self.open(name)
            editor, others = Editor(job), dict[Path, str]()
            if version != self.version(job):
                raise ConflictError.of("changed-meanwhile", editor.path)
            start = editor.text
            yield job, editor, others
            paths = [*others, *[editor.path] * (editor.text != start)]
            before = {path: path.read_bytes() if path.is_file() else None for path in paths}
            if not others:
                editor.tried()
            if editor.text != start:
                editor.save()
            for path, text in others.items():
                write_like(path, text)
            if paths:
                self.steps[name].append({path: (old, path.read_bytes()) for path, old in before.items()})

    def undo(self, name: str, version: str | None = None) -> None:
        """With no `version`, the document no longer opens."""
        with self._deciding:
            if version and version != self.version(job := self.open(name)):
                raise ConflictError.of("changed-meanwhile", job.own_corrections_file)
            if not self.steps[name]:
                raise RetirageError("there is nothing to undo", "Earlier decisions are in corrections/.")
            for path, (_, written) in self.steps[name][-1].items():
                if not path.is_file() or path.read_bytes() != written:
                    raise ConflictError.of("changed-meanwhile", path)
            for path, (old, _) in self.steps[name].pop().items():
                if old is None:
                    path.unlink()
                else:
                    write_atomic(path, old)
