"""Scores the published games in ../shared, and times one of them beside stock RapidOCR.

python -m benchmarks.published [speed]
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks.illustrated import DESIGNS, illustrated
from benchmarks.shared import SHARED, data_of, scorer
from benchmarks.speed import RUNS, cold, cost, typical

STOCK = "import sys, rapidocr; read = rapidocr.RapidOCR(); [read(path) for path in sys.argv[1:]]"
SEED = 41


def accuracy(folder: Path) -> None:
    score = scorer("score_published").score_published
    for path in sorted(SHARED.glob("published/*.truth.json")):
        source = path.with_name(path.name.removesuffix(".truth.json"))
        print(source.name, score(json.loads(path.read_text("utf-8")), data_of(source, False, game="none")), flush=True)
    for deck in (illustrated(name, SEED, 16) for name in DESIGNS):
        print(deck.name, score({"cards": deck.cards}, data_of(deck.save(folder), False, game="none")), flush=True)


def speed(folder: Path) -> None:
    source = SHARED / "published/munchkin-fr"
    stock = [sys.executable, "-c", STOCK, *map(str, sorted(source.iterdir()))]
    pairs = [(cost(folder, *stock), cold(folder, "build", str(source), "--game", "none")) for _ in range(RUNS)]
    theirs, ours = (typical(list(costs)) for costs in zip(*pairs, strict=True))
    print(f"Stock RapidOCR, OCR alone: {theirs.seconds:.1f} s, {theirs.megabytes:.0f} MB")
    print(f"Pictures to PDF: {ours.seconds:.1f} s, {ours.megabytes:.0f} MB, {ours.seconds / theirs.seconds:.2f} of it")


if __name__ == "__main__":
    if not SHARED.is_dir():
        print("../shared is absent")
    else:
        with tempfile.TemporaryDirectory() as name:
            (speed if sys.argv[1:] == ["speed"] else accuracy)(Path(name))
