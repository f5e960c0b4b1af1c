"""The one Tesseract boundary: many pictures of single lines, read in few processes."""

import math
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path
from threading import Event

import cv2
import psutil
import pytesseract

from pipeline.config.dependencies import patience_seconds, require_tesseract
from pipeline.errors import RetirageError
from pipeline.model.geometry import Array
from pipeline.model.reading import Word

# A raw line: the detector has found it already.
_LINE = "--psm 13 --dpi 300"
# The search for typewriter pitch is slow, and the neural engine makes no use of it.
_OPTIONS = "-c tessedit_do_invert=0 -c textord_all_prop=1"
# Fewer lines than this are read sooner than a process starts.
_SMALLEST_BATCH = 20
# Every so many lines in a batch add the usual timeout once more.
_LINES_TO_A_TIMEOUT = 60
_TIFF = (cv2.IMWRITE_TIFF_COMPRESSION, cv2.IMWRITE_TIFF_COMPRESSION_NONE)


@dataclass
class Tesseract:
    """Threads may share it."""

    model: str
    # How many run for each call: more than one where there are fewer pages left than cores.
    processes: int = 1
    _stopped: Event = field(default_factory=Event)
    _folders: set[str] = field(default_factory=set)

    def read(self, lines: list[Array], only: str = "") -> list[list[Word]]:
        if not lines:
            return []
        require_tesseract(self.model)
        # Tesseract's own threads make it three times slower; one process to a core is the quick way.
        os.environ["OMP_THREAD_LIMIT"] = "1"
        size = math.ceil(len(lines) / max(1, min(self.processes, len(lines) // _SMALLEST_BATCH)))
        batches = [lines[start : start + size] for start in range(0, len(lines), size)]
        with ThreadPoolExecutor(len(batches)) as pool:
            return [words for batch in pool.map(partial(self._read_batch, only=only), batches) for words in batch]

    def close(self) -> None:
        """Kills what is running, so that the threads that wait for it end at once."""
        self._stopped.set()
        for child in psutil.Process().children(recursive=True) if self._folders else []:
            try:
                if any(folder in part for part in child.cmdline() for folder in list(self._folders)):
                    child.kill()
            except psutil.Error:
                continue

    def _read_batch(self, lines: list[Array], only: str) -> list[list[Word]]:
        try:
            with tempfile.TemporaryDirectory(prefix="retirage-") as folder:
                self._folders.add(folder)
                path = Path(folder, "lines.tif")
                path.write_bytes(cv2.imencodemulti(".tif", lines, _TIFF)[1].data)
                if self._stopped.is_set():
                    raise RuntimeError("stopped")
                config, patience = f"{_LINE} {_OPTIONS}", patience_seconds() * (1 + len(lines) / _LINES_TO_A_TIMEOUT)
                config += f" -c tessedit_char_whitelist={only}" if only else ""
                table = pytesseract.image_to_data(str(path), self.model, config, timeout=patience)
                self._folders.discard(folder)
        except (RuntimeError, OSError) as error:
            raise RetirageError.of("tesseract-failed", error=str(error)) from error
        found: list[list[Word]] = [[] for _ in lines]
        for row in (line.split("\t") for line in table.splitlines()[1:]):
            if len(row) == 12 and row[11].strip():
                left, top, width, height = map(int, row[6:10])
                box = (left, top, left + width, top + height)
                found[int(row[1]) - 1].append(Word(row[11].strip(), box, round(float(row[10]))))
        return list(map(_side_by_side, found))


def _side_by_side(words: list[Word]) -> list[Word]:
    """Ends each word's box where the next begins. Tesseract may run one on to the end of its line."""
    for word, following in pairwise(words):
        assert word.box and following.box
        if word.box[0] < following.box[0] < word.box[2]:
            word.box = (*word.box[:2], following.box[0], word.box[3])
    return words
