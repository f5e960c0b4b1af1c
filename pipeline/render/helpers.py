"""Processes that render into the cache while this one does its own share. WeasyPrint uses one core only."""

import contextlib
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence

_MOST_HELPERS = 5
# With less to do, a process takes longer to start than it saves.
_LEAST_TASKS_EACH = 2


@contextlib.contextmanager
def shared_out(tasks: Sequence[Callable[[], object]], cores: int) -> Iterator[Sequence[Callable[[], object]]]:
    """Gives this process's tasks, and waits for the others. A task that failed elsewhere just leaves no result."""
    count = max(1, min(cores, _MOST_HELPERS + 1, len(tasks) // _LEAST_TASKS_EACH))
    # A fork would copy the locks that other threads hold.
    spawn = multiprocessing.get_context("spawn")
    helpers = [spawn.Process(target=_help, args=[tasks[first::count]], daemon=True) for first in range(1, count)]
    try:
        for helper in helpers:
            helper.start()
        yield tasks[::count]
        for helper in helpers:
            helper.join()
    finally:
        for helper in (helper for helper in helpers if helper.is_alive()):
            helper.kill()
            helper.join()


def _help(tasks: Sequence[Callable[[], object]]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    for task in tasks:
        with contextlib.suppress(Exception):
            task()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
