"""Slow work, one piece at a time and in order: PDFium and Pango allow one thread only."""

import itertools
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

Result = TypeVar("Result")
# So many finished tasks are remembered, for a page that was reloaded meanwhile.
_MOST_KEPT = 50


@dataclass
class Task:
    id: int
    # Of its document or its event.
    name: str
    stage: str = "waiting"
    done: float = 0
    future: "Future[Any]" = field(init=False)


class Tasks:
    def __init__(self) -> None:
        self.listed: list[Task] = []
        self._ids, self._listing = itertools.count(1), threading.Lock()
        self._own = threading.local()
        self._worker = ThreadPoolExecutor(1, initializer=setattr, initargs=(self._own, "task", None))

    @property
    def under_way(self) -> list[Task]:
        return [task for task in self.listed if not task.future.done()]

    def run(self, work: Callable[[], Result]) -> Result:
        """Waits for its turn, unless it is part of the work under way."""
        return work() if hasattr(self._own, "task") else self._worker.submit(work).result()

    def start(self, name: str, work: Callable[[], object]) -> Task:
        task = Task(next(self._ids), name)

        def followed() -> object:
            self._own.task, task.stage = task, "working"
            try:
                return work()
            finally:
                self._own.task = None

        with self._listing:
            task.future = self._worker.submit(followed)
            kept = self.listed[-_MOST_KEPT:]
            self.listed = [*(each for each in self.listed if each in kept or not each.future.done()), task]
        return task

    def tell(self, stage: str, done: float, task: Task | None) -> None:
        if task:
            task.stage, task.done = stage, max(task.done, done)

    @property
    def current(self) -> Task | None:
        task: Task | None = getattr(self._own, "task", None)
        return task
