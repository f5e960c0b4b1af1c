"""Scores the published games in ../shared, and times one of them beside stock RapidOCR.

python -m benchmarks.published [speed | altered | composed [FIRST_SEED]]
"""

import json
import shutil
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from PIL import Image, ImageFilter

from benchmarks.illustrated import DESIGNS, illustrated
from benchmarks.shared import SHARED, data_of, scorer
from benchmarks.speed import RUNS, cold, cost, typical

STOCK = "import sys, rapidocr; read = rapidocr.RapidOCR(); [read(path) for path in sys.argv[1:]]"
SEED = 41
COUNTED = ("cards", "perfect", "wrong_and_silent", "doubts")
CHANGES = {"smaller": (0.7,), "larger": (1.33,), "worn": (0.95, True), "blurred": (1, False, 1 / 490)}


def accuracy(folder: Path) -> None:
    score = scorer("score_published").score_published
    for path in sorted(SHARED.glob("published/*.truth.json")):
        source = path.with_name(path.name.removesuffix(".truth.json"))
        print(source.name, score(json.loads(path.read_text("utf-8")), data_of(source, False, game="none")), flush=True)
    for deck in (illustrated(name, SEED, 16) for name in DESIGNS):
        print(deck.name, score({"cards": deck.cards}, data_of(deck.save(folder), False, game="none")), flush=True)


def composed(folder: Path, first: str = "100") -> None:
    """Twenty designs that are drawn at random. Seeds that nobody has looked at show what a new game can expect."""
    score, total = scorer("score_published").score_published, Counter()
    for deck in (illustrated("composed", seed, 14) for seed in range(int(first), int(first) + 20)):
        result = score({"cards": deck.cards}, data_of(deck.save(folder), False, game="none"))
        print(deck.name, result, flush=True)
        total.update({key: result[key] for key in COUNTED})
    print(dict(total))


def alter(source: Path, target: Path, scale: float, is_worn: bool = False, blur: float = 0) -> Path:
    """Saves the pictures again as JPEG at another size. Worn ones are blurred, yellowed, grainy and a little askew.

    `blur` is a share of a picture's longer side, as in a photo that is out of focus.
    """
    target.mkdir()
    rng = np.random.default_rng(SEED)
    for path in sorted(source.iterdir()):
        with Image.open(path) as file:
            picture = file.convert("RGBA").convert("RGB")
        picture = picture.resize(
            (round(picture.width * scale), round(picture.height * scale)), Image.Resampling.LANCZOS
        )
        picture = picture.filter(ImageFilter.GaussianBlur(blur * max(picture.size)))
        if is_worn:
            tones = (np.asarray(picture.filter(ImageFilter.GaussianBlur(0.7))) / 255) ** 1.25 * [242, 230, 204] + 10
            picture = Image.fromarray((tones + rng.normal(0, 4, tones.shape)).clip(0, 255).astype(np.uint8))
            edge = picture.getpixel((8, picture.height // 2))
            picture = picture.rotate(rng.uniform(-1, 1), Image.Resampling.BICUBIC, fillcolor=edge)
        picture.save(target / f"{path.stem}.jpg", quality=80)
    return target


def altered(folder: Path) -> None:
    """The published games again: at other sizes, worn, and a few cards at a time."""
    score, totals = scorer("score_published").score_published, defaultdict(Counter)
    for path in sorted(SHARED.glob("published/*.truth.json")):
        source = path.with_name(path.name.removesuffix(".truth.json"))
        cards = json.loads(path.read_text("utf-8"))["cards"]
        trials = [(name, cards, alter(source, folder / f"{source.name} {name}", *how)) for name, how in CHANGES.items()]
        for name, some in [("five cards", cards[5:10]), *(("one card", [card]) for card in cards[1::4])]:
            few = Path(tempfile.mkdtemp(dir=folder))
            for card in some:
                shutil.copy(source / Path(card["file"]).name, few)
            trials.append((name, some, few))
        for name, some, pictures in trials:
            result = score({"cards": some}, data_of(pictures, False, game="none"))
            totals[name].update({key: result[key] for key in COUNTED})
    for name, total in totals.items():
        print(name, dict(total))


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
            which, *arguments = sys.argv[1:] or [""]
            {"speed": speed, "altered": altered, "composed": composed, "": accuracy}[which](Path(name), *arguments)
