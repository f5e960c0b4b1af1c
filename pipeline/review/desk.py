"""What the page works on: one workspace, its builds, and the decisions that can be undone."""

import contextlib
import datetime
import threading
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

from pipeline.errors import Message, RetirageError, as_users_error
from pipeline.jobs.attachment import recipe_of
from pipeline.jobs.build import Build
from pipeline.jobs.documents import open_named
from pipeline.jobs.editing import CorrectionsFile
from pipeline.jobs.job import Job
from pipeline.jobs.reading import corrected, read_source
from pipeline.jobs.stale import Stale, set_aside_stale
from pipeline.model.corrections import Settings
from pipeline.review.journal import Journal
from pipeline.review.states import Failure, failure_of, keep_failure, last_built, stamp_of
from pipeline.review.tasks import Tasks
from pipeline.storage.cache import digests_under
from pipeline.storage.workspace import Workspace

# Seconds with no further decision before the PDF is built again.
_PAUSE = 2


class Desk:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.tasks = Tasks()
        self.journals: dict[str, Journal] = defaultdict(Journal)
        # Held from the check of a decision until it is saved, and never while waiting for the worker.
        self.deciding = threading.Lock()
        # Flags that a choice on the page has changed, until a build records them.
        self.flags: dict[str, Settings] = {}
        self._rebuilds: dict[str, threading.Timer] = {}
        self._stamps: dict[str, str] = {}
        self._building: str | None = None
        self._opened: tuple[object, Job] | None = None

    def sources(self) -> dict[str, Path]:
        return self.workspace.named_sources()

    def source(self, name: str) -> Path:
        if name not in (sources := self.sources()):
            raise RetirageError.of("no-document", name=name, hint=Message("choose-a-document"))
        return sources[name]

    def failure(self, name: str) -> Failure | None:
        return failure_of(self.workspace, name, self.source(name))

    def is_read(self, name: str) -> bool:
        """Since the page was started, and from the source as it is now."""
        return self._stamps.get(name) == stamp_of(self.source(name))

    def unread(self, name: str) -> Job:
        """With the flags of its last build."""
        job = Job(self.workspace, name, progress=partial(self.tasks.tell, task=self.tasks.current))
        if recipe := recipe_of(self.workspace, name):
            job.flags, job.paper = recipe.flags, recipe.paper
        job.flags = self.flags.get(name, job.flags)
        return job

    def read(self, name: str, with_pdf: bool = True) -> None:
        """A PDF that fails is left to the preview, where its text is mended."""
        self._cancel_rebuild(name)
        self.tasks.run(partial(self._read, name, with_pdf))
        if not with_pdf:
            self._rebuild_soon(name)

    def _read(self, name: str, with_pdf: bool) -> None:
        build, source = Build(self.unread(name)), self.source(name)
        stamp, failure = stamp_of(source), None
        self._building = name
        try:
            if with_pdf:
                build.run(source)
            else:
                build.write_text(source)
                _save_text(build)
        except Exception as error:
            known, has_text = as_users_error(error), "data.json" in build.files
            failure = Failure(known.message, str(known.where or ""), stamp, has_text)
            if not has_text:
                failure.stale = self.stale_entries(name)[0] if "corrected.json" in build.files else []
                raise
            _save_text(build)
        finally:
            self._building = None
            keep_failure(self.workspace, name, failure)
        self._stamps[name] = stamp
        self.flags.pop(name, None)

    def stale_entries(self, name: str) -> tuple[list[Stale], CorrectionsFile]:
        """And the file as it would be without them. This reads the source."""
        job = self.unread(name)
        reading = corrected(job, read_source(job, self.source(name)))
        file = CorrectionsFile(job, reading.fingerprint)
        with contextlib.suppress(RetirageError):
            return set_aside_stale(job, reading, file), file
        return [], CorrectionsFile(job, reading.fingerprint)

    def refresh(self, name: str) -> None:
        """The text at once, unless a build holds its folder, and the PDF without keeping the page waiting."""
        self._cancel_rebuild(name)
        if self._building != name:
            build = Build(job := self.open(name))
            assert job.reading
            build.describe(job.result, job.reading)
            _save_text(build)
            keep_failure(self.workspace, name, None)
        for each in (name, *self.translations_of(name)):
            self._rebuild_soon(each)

    def translations_of(self, name: str) -> list[str]:
        others = (other for other in self.sources() if other != name)
        return [other for other in others if getattr(last_built(self.workspace, other), "original", None) == name]

    def forget(self, name: str) -> None:
        """Of a document that is about to lose its name."""
        self._cancel_rebuild(name)
        for known in (self.journals, self.flags, self._stamps):
            known.pop(name, None)
        keep_failure(self.workspace, name, None)

    def close(self) -> None:
        """Finishes what is queued, and builds the PDFs that are still waiting."""
        self.tasks.run(lambda: None)
        for name in list(self._rebuilds):
            self._read_quietly(name)

    def _rebuild_soon(self, name: str) -> None:
        self._cancel_rebuild(name)
        self._rebuilds[name] = timer = threading.Timer(_PAUSE, self._read_quietly, [name])
        timer.start()

    def _cancel_rebuild(self, name: str) -> None:
        if timer := self._rebuilds.pop(name, None):
            timer.cancel()

    def _read_quietly(self, name: str) -> None:
        """Its failure is kept for the list of documents."""
        with contextlib.suppress(RetirageError):
            self.read(name)

    def open(self, name: str) -> Job:
        """As it was last read, with today's corrections. The last one is kept, since each picture asks for it."""
        source, root = self.source(name), self.workspace.root
        listings = [(path, path.stat().st_mtime_ns) for path in sorted(self.workspace.out.glob("*/corrected.json"))]
        state = (name, listings, digests_under(root / "corrections"), datetime.date.today())
        if not (opened := self._opened) or opened[0] != state:
            work = partial(open_named, self.workspace, name, as_built=True)
            opened = self._opened = state, self.tasks.run(work) if self._may_read(name) else work()
        return replace(opened[1], notices=list(opened[1].notices), source=source)

    def _may_read(self, name: str) -> bool:
        """Opening a translation reads its original."""
        recipe, built = recipe_of(self.workspace, name), last_built(self.workspace, name)
        return not (recipe and recipe.use_fixes and built) or bool(getattr(built, "original", None))


def _save_text(build: Build) -> None:
    build.save()
    build.job.pdf.unlink(missing_ok=True)
