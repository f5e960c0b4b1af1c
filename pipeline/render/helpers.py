"""Processes that render into the cache while this one renders too. WeasyPrint uses one core only."""

import contextlib
import gc
import multiprocessing
import os
import pickle
import signal
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from pipeline.config.dependencies import require_pango

_MOST_HELPERS = 5
# With less to do, a process takes longer to start than it saves.
_LEAST_TASKS_EACH = 2


@dataclass
class Helpers:
    """Nobody waits for them: whoever gives them tasks goes through those too, and finds some in the cache."""

    cores: int = 1
    _started: list[Any] = field(default_factory=list)
    # The pipes of those that have no tasks yet.
    _idle: list[Any] = field(default_factory=list)

    def stand_by(self, task_count: int) -> None:
        """Starts as many as that work calls for, so that they have loaded WeasyPrint by the time it comes."""
        # A fork would copy the locks that other threads hold.
        spawn = multiprocessing.get_context("spawn")
        while len(self._idle) < min(self.cores - 1, _MOST_HELPERS, task_count // _LEAST_TASKS_EACH - 1):
            theirs, ours = spawn.Pipe(duplex=False)
            with theirs:
                process = spawn.Process(target=_help, args=[theirs, gc.get_threshold()], daemon=True)
                process.start()
            self._started.append(process)
            self._idle.append(ours)

    def share(self, tasks: Sequence[Callable[[], object]]) -> None:
        """They start from the last task, so as to meet the caller halfway."""
        self.stand_by(len(tasks))
        for index, pipe in enumerate(self._idle):
            own = pickle.dumps(tasks[::-1][index :: len(self._idle)])
            threading.Thread(target=_send, args=[pipe, own], daemon=True).start()
        self._idle = []

    def close(self) -> None:
        for process in self._started:
            process.kill()
            process.join()
        self._idle, self._started = [], []


def _send(pipe: Any, message: bytes) -> None:
    with contextlib.suppress(OSError), pipe:
        pipe.send_bytes(message)


def _help(pipe: Any, collection_thresholds: tuple[int, int, int]) -> None:
    """A failure is not told here, since the main process will meet it too."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.set_threshold(*collection_thresholds)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with contextlib.suppress(Exception):
        require_pango()
        for task in pipe.recv():
            task()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
