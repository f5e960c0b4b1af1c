"""The one Tesseract boundary: many pictures of single lines, read in few processes."""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytesseract
from PIL import Image

from pipeline.dependencies import require_tesseract
from pipeline.errors import RetirageError
from pipeline.model.reading import Word
from pipeline.ocr.scan.geometry import Array

# Page segmentation modes.
LINE, RAW_LINE = 7, 13
# Fewer lines than this are read sooner than a process starts.
_SMALLEST_BATCH = 15


@dataclass(frozen=True)
class Tesseract:
    model: str
    processes: int = 1

    def read(self, lines: list[Array], mode: int) -> list[list[Word]]:
        if not lines:
            return []
        require_tesseract(self.model)
        # Tesseract's own threads make it three times slower; one process to a core is the quick way.
        os.environ["OMP_THREAD_LIMIT"] = "1"
        size = max(_SMALLEST_BATCH, -(-len(lines) // self.processes))
        batches = [lines[start : start + size] for start in range(0, len(lines), size)]
        with ThreadPoolExecutor(self.processes) as pool:
            return [
                words for batch in pool.map(lambda batch: self._read_batch(batch, mode), batches) for words in batch
            ]

    def _read_batch(self, lines: list[Array], mode: int) -> list[list[Word]]:
        pictures = [Image.fromarray(line) for line in lines]
        try:
            with tempfile.TemporaryDirectory(prefix="retirage-") as folder:
                path = Path(folder) / "lines.tif"
                pictures[0].save(path, save_all=True, append_images=pictures[1:], dpi=(300, 300))
                config = f"--psm {mode} -c tessedit_do_invert=0"
                table = pytesseract.image_to_data(str(path), self.model, config, timeout=60 + len(lines))
        except (RuntimeError, OSError) as error:
            remedy = "Run `retirage doctor`, check the free disk space, and try again."
            raise RetirageError(f"Tesseract failed ({error})", remedy) from error
        found: list[list[Word]] = [[] for _ in lines]
        for row in (line.split("\t") for line in table.splitlines()[1:]):
            if len(row) == 12 and row[11].strip():
                left, top, width, height = map(int, row[6:10])
                box = (left, top, left + width, top + height)
                found[int(row[1]) - 1].append(Word(row[11].strip(), box, round(float(row[10]))))
        return found
