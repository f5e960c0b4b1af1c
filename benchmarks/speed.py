"""Time and peak memory of builds and events, beside OCRmyPDF's on the same scan, in one run.

    python -m benchmarks.speed [SCAN.pdf...]

With no scan it uses five generated sheets, and ../shared/scans/classifies-flatbed.pdf if that is there.
"""

import contextlib
import csv
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import pikepdf
import pypdfium2 as pdfium
from PIL import Image, ImageDraw

from benchmarks.sheets import EFFECTS, OPENINGS, TITLES, generate

RETIRAGE = str(Path(sys.executable).parent / "retirage")
ROOT = Path(__file__).parents[1]
SHARED_SCAN = ROOT.parent / "shared/scans/classifies-flatbed.pdf"
SHARED_SHEET = ROOT.parent / "shared/sheets/alexandre-et-bayard.txt"
RUNS = 3
RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    seconds: float
    # Of the largest single process.
    megabytes: float
    cpu_seconds: float = 0


def cost(folder: Path, *command: str) -> Cost:
    """The system reports the peak, which is never under what this process itself holds."""
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return Cost(time.perf_counter() - start, usage.ru_maxrss * RSS_UNIT / 1e6, usage.ru_utime + usage.ru_stime)


def typical(costs: list[Cost]) -> Cost:
    return Cost(statistics.median(each.seconds for each in costs), max(each.megabytes for each in costs))


def cold(folder: Path, *arguments: str) -> Cost:
    shutil.rmtree(folder / "build", ignore_errors=True)
    return cost(folder, RETIRAGE, *arguments)


def after_an_erratum(folder: Path, index: int, *flags: str) -> Cost:
    card = json.loads((folder / "build/scan/data.json").read_text("utf-8"))["cards"][index]
    cost(folder, RETIRAGE, "erratum", "add", "scan", "--card", card["id"], "--set", "title=ERRATUM")
    return cost(folder, RETIRAGE, "build", *flags)


def edit_on_the_page(source: Path, folder: Path, *flags: str) -> float:
    """Seconds, in a workspace of its own."""
    workspace = Path(tempfile.mkdtemp(dir=folder))
    (workspace / "raw").mkdir()
    shutil.copy(source, workspace / "raw" / f"doc{source.suffix}")
    cost(workspace, RETIRAGE, "build")
    command = [sys.executable, "-m", "benchmarks.page", "doc", *flags]
    return float(subprocess.check_output(command, cwd=workspace, env=os.environ | {"PYTHONPATH": str(ROOT)}))


def spreadsheet(target: Path, count: int) -> None:
    rng = random.Random(0)
    with target.open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["Titre", "Coût", "Texte"])
        for number in range(count):
            rules = (f"{rng.choice(OPENINGS)} {each.format(n=rng.randint(2, 9))}." for each in rng.sample(EFFECTS, 2))
            rows.writerow([f"{rng.choice(TITLES)} {number}", rng.randint(1, 9), "\n".join(rules)])


def pictures_in(path: Path) -> int:
    with pikepdf.open(path) as pdf:
        return sum(isinstance(each, pikepdf.Stream) and each.get("/Subtype") == "/Image" for each in pdf.objects)


def tenfold(scan: Path, target: Path) -> None:
    """A speck makes each copy of a page a page of its own, which no cache has seen."""
    with pdfium.PdfDocument(scan) as source, pikepdf.new() as pdf, contextlib.ExitStack() as opened:
        for index in range(10 * len(source)):
            picture = source[index % len(source)].render(scale=300 / 72).to_pil()
            ImageDraw.Draw(picture).point((20 + index, 20), "black")
            picture.save(page := target.with_name(f".{index}.pdf"), resolution=300, quality=85)
            pdf.pages.extend(opened.enter_context(pikepdf.open(page)).pages)
        pdf.save(target)


def measure(scan: Path, folder: Path) -> None:
    (folder / "raw").mkdir()
    shutil.copy(scan, folder / "raw/scan.pdf")
    peer = ["ocrmypdf", "-l", "fra", "--deskew", "raw/scan.pdf", "peer.pdf"]
    has_peer = shutil.which("ocrmypdf")
    pairs = [(cost(folder, *peer) if has_peer else None, cold(folder, "build")) for _ in range(RUNS)]
    build = typical([ours for _, ours in pairs])
    base = typical([theirs for theirs, _ in pairs if theirs]) if has_peer else build

    def row(job: str, measured: Cost, against: Cost = base, of: str = "OCRmyPDF" if has_peer else "the cold build"):
        ratio = measured.seconds / against.seconds
        print(f"| {job} | {measured.seconds:.2f} s | {measured.megabytes:.0f} MB | {ratio:.3f} of {of} |", flush=True)

    asked = has_peer and subprocess.run([has_peer, "--version"], capture_output=True, text=True)
    version = (asked.stdout + asked.stderr).strip() if asked else "(not installed)"
    print(f"\n{scan.name}" + f", beside ocrmypdf {version}")
    row("ocrmypdf" if has_peer else "Baseline", base)
    row("Cold build", build)
    row("Rebuild after one erratum", typical([after_an_erratum(folder, index) for index in range(RUNS)]))
    row("Rebuild with nothing changed", typical([cost(folder, RETIRAGE, "build") for _ in range(RUNS)]))
    row("--help", typical([cost(folder, RETIRAGE, "--help") for _ in range(RUNS)]))
    edits = {"a card": (scan,), "a sheet": (SHARED_SHEET,), "a sheet with merged cells": (SHARED_SHEET, "merged")}
    for what, (source, *flags) in edits.items():
        if source.exists():
            seconds = edit_on_the_page(source, folder, *flags)
            print(f"| An edit on the page, to {what} | {seconds:.2f} s | {seconds / base.seconds:.3f} |", flush=True)
    spreadsheet(folder / "large.csv", 500)
    large = cost(folder, RETIRAGE, "build", "large.csv")
    print(f"| 500 cards from a spreadsheet | {large.cpu_seconds:.1f} s of CPU | {large.megabytes:.0f} MB |", flush=True)

    # From the data alone, so that both lay the cards out.
    shutil.copytree(folder / "build/scan", folder / "scan")
    (folder / "event.toml").write_text('name = "Open"\nplayers = 64\neach_player = "scan/data.json"\n')
    deck = typical([cold(folder, "print", "scan/data.json", "--force") for _ in range(RUNS)])
    row("Print one deck", deck)
    row("Event, 64 players", typical([cold(folder, "event", "--force") for _ in range(RUNS)]), deck, "one deck")
    print(f"| The event's file | {(folder / 'build/open.pdf').stat().st_size / 1e6:.1f} MB |")

    shutil.rmtree(folder / "scan")
    original = ("--theme", "original")
    cost(folder, RETIRAGE, "build", *original)
    repainted = [after_an_erratum(folder, RUNS + index, *original) for index in range(RUNS)]
    row("Rebuild after one erratum, like the original", typical(repainted))
    (folder / "event.toml").write_text('name = "Open"\nplayers = 64\neach_player = "scan"\ntheme = "original"\n')
    cost(folder, RETIRAGE, "event", "--force")
    cost(folder, RETIRAGE, "print", "scan", "--force")
    counts = (pictures_in(folder / "build" / name) for name in ("open.pdf", "scan/print.pdf"))
    print("| Pictures, like the original | {} for 64 players, {} for one deck |".format(*counts))

    shutil.rmtree(folder / "corrections")
    tenfold(scan, folder / "raw/scan.pdf")
    large = cold(folder, "build")
    row(
        "Ten times the pages",
        large,
        build,
        f"the cold build, with {large.megabytes / build.megabytes:.2f} of its memory",
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scans = [Path(argument) for argument in sys.argv[1:]]
        if not scans:
            scans = [Path(name, "generated.pdf"), *[SHARED_SCAN] * SHARED_SCAN.exists()]
            pages: list[Image.Image] = [generate(seed).picture for seed in (0, 3, 6, 12, 15)]
            pages[0].save(scans[0], save_all=True, append_images=pages[1:], resolution=300, quality=80)
        for scan in scans:
            measure(scan, Path(tempfile.mkdtemp(dir=name)))


if __name__ == "__main__":
    main()
