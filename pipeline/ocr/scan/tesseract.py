"""The one Tesseract boundary: pictures of single lines, streamed through processes that stay up between pages."""

import os
import subprocess
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

from pipeline.dependencies import require_tesseract
from pipeline.errors import RetirageError
from pipeline.model.reading import Word
from pipeline.ocr.scan.geometry import Array

# Ways to read, as Tesseract's arguments.
LINE, RAW_LINE, DIGITS = "--psm 7", "--psm 13", "--psm 7 -c tessedit_char_whitelist=0123456789"
# Small batches let idle cores share the last page, and keep their names well within a pipe's buffer.
_BATCH = 12
_PATIENCE_SECONDS = 120
_OPTIONS = (
    "stream_filelist=1",
    "tessedit_create_tsv=1",
    "tessedit_do_invert=0",
    # The search for typewriter pitch is slow, and the neural engine makes no use of it.
    "textord_all_prop=1",
)
_BLANK = np.full((8, 8), 255, np.uint8)


class Tesseract:
    """Starts no process until there is a line to read. Threads may share it; close it when done."""

    def __init__(self, model: str, processes: int = 1) -> None:
        self.model = model
        self._pool = ThreadPoolExecutor(processes)
        self._idle: dict[str, list[_Process]] = {LINE: [], RAW_LINE: [], DIGITS: []}

    def read(self, lines: list[Array], mode: str) -> list[list[Word]]:
        if not lines:
            return []
        require_tesseract(self.model)
        batches = [lines[start : start + _BATCH] for start in range(0, len(lines), _BATCH)]
        return [words for batch in self._pool.map(partial(self._read_batch, mode=mode), batches) for words in batch]

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        for processes in self._idle.values():
            while processes:
                processes.pop().close()

    def _read_batch(self, lines: list[Array], mode: str) -> list[list[Word]]:
        process = None
        try:
            with suppress(IndexError):
                process = self._idle[mode].pop()
            process = process or _Process(self.model, mode)
            found = process.read(lines)
        except OSError as error:
            if process:
                process.close()
            remedy = "Run `retirage doctor`, check the free disk space, and try again."
            raise RetirageError(f"Tesseract failed ({error})", remedy) from error
        self._idle[mode].append(process)
        return found


class _Process:
    """Takes the names of pictures on its input, and answers each with rows of a table."""

    def __init__(self, model: str, mode: str) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="retirage-")
        command = ["tesseract", "stdin", "stdout", "-l", model, *mode.split(), "--dpi", "300"]
        self._child = subprocess.Popen(
            command + [part for option in _OPTIONS for part in ("-c", option)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            # Tesseract's own threads make it three times slower; one process to a core is the quick way.
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},
        )
        self._sent = 0

    def read(self, lines: list[Array]) -> list[list[Word]]:
        assert self._child.stdin
        first = self._sent + 1
        # Nothing marks the end of a picture's rows but the start of the next, so a blank one closes the batch.
        for index, line in enumerate([*lines, _BLANK]):
            path = Path(self._folder.name, f"{index if index < len(lines) else 'blank'}.pgm")
            if index < len(lines) or not path.exists():
                path.write_bytes(b"P5 %d %d 255\n" % line.shape[::-1] + line.tobytes())
            self._child.stdin.write(os.fsencode(path) + b"\n")
            self._sent += 1
        self._child.stdin.flush()
        watchdog = threading.Timer(_PATIENCE_SECONDS, self._child.kill)
        watchdog.start()
        try:
            return self._answers(first)
        finally:
            watchdog.cancel()

    def _answers(self, first: int) -> list[list[Word]]:
        assert self._child.stdout
        found: list[list[Word]] = [[] for _ in range(first, self._sent)]
        for answer in self._child.stdout:
            row = answer.decode(errors="replace").split("\t")
            if len(row) != 12 or not row[1].isdigit() or int(row[1]) < first:
                continue
            if int(row[1]) == self._sent:
                return found
            if text := row[11].strip():
                left, top, width, height = map(int, row[6:10])
                box = (left, top, left + width, top + height)
                found[int(row[1]) - first].append(Word(text, box, round(float(row[10]))))
        raise OSError(f"it stopped with status {self._child.wait()}")

    def close(self) -> None:
        self._child.kill()
        with suppress(OSError), self._child:
            pass
        self._folder.cleanup()
