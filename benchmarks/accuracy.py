"""Reads generated sheets with no settings, and counts what is wrong.

python -m benchmarks.accuracy [FIRST_SEED [COUNT]]
python -m benchmarks.accuracy designs [SEED]
"""

import json
import os
import re
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pytesseract
from rapidfuzz.distance import Levenshtein

from benchmarks.sheets import DESIGNS, Sheet, designed, generate
from pipeline.jobs.build import Build
from pipeline.jobs.job import Job
from pipeline.model.corrections import Settings
from pipeline.storage.workspace import Workspace
from pipeline.text.markup import plain


class Result(NamedTuple):
    cards: int
    found: int
    extra: int
    characters: int
    character_errors: int
    wrong_and_undoubted: int
    right_but_doubted: int
    # Of the peer: Tesseract on the whole page.
    whole_page_errors: int = 0


def _text_of(card: dict) -> str:
    # The truths have a badge as the card's number, which is not judged here.
    sections = (section for section in card["sections"] if not section.get("place", "").startswith("top"))
    text = " ".join([card["title"], *(plain(section["text"]) for section in sections)])
    return re.sub(r"\s+", " ", text.replace("’", "'"))


def measure(truth: dict, data: dict) -> Result:
    unmatched = list(data.get("cards", []))
    found = errors = silent = doubted = 0
    for text in map(_text_of, truth["cards"]):
        card = min(unmatched, key=lambda card: Levenshtein.distance(text, _text_of(card)), default=None)
        distance = Levenshtein.distance(text, _text_of(card)) if card else len(text)
        if card and distance < len(text) / 4:
            unmatched.remove(card)
            found += 1
        errors += distance
        silent += bool(distance) and not (card and card["doubts"])
        doubted += not distance and bool(card and card["doubts"])
    characters = sum(len(_text_of(card)) for card in truth["cards"])
    return Result(len(truth["cards"]), found, len(unmatched), characters, errors, silent, doubted)


def _run(make: Callable[[], Sheet]) -> tuple[str, Result]:
    sheet = make()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        job = Job(Workspace(folder, folder), sheet.name, Settings(game="none"), use_fixes=False)
        (build := Build(job, cores=1)).write_text(sheet.save(folder))
    os.environ["OMP_THREAD_LIMIT"] = "1"
    page = re.sub(r"\s+", " ", pytesseract.image_to_string(sheet.picture, "fra", "--psm 1").replace("’", "'"))
    # Our data holds printed labels as roles, so the peer is not blamed for them.
    page = re.sub(r"(?:Conditions|Objectif) ?: ", "", page)
    errors = Levenshtein.distance(" ".join(map(_text_of, sheet.truth["cards"])), page)
    return sheet.name, measure(sheet.truth, json.loads(build.files["data.json"]))._replace(whole_page_errors=errors)


def _sheets(first: str = "600", second: str | None = None) -> list[Callable[[], Sheet]]:
    if first == "designs":
        return [partial(designed, name, int(second or 0)) for name in DESIGNS]
    return [partial(generate, int(first) + index) for index in range(int(second or 40))]


def main(*arguments: str) -> None:
    results = []
    with ProcessPoolExecutor() as pool:
        for name, result in pool.map(_run, _sheets(*arguments)):
            results.append(result)
            errors = result.character_errors / result.characters
            print(f"{name:<40} {result.found}/{result.cards} cards, {result.extra} extra, {errors:.2%} errors")
    total = Result(*map(sum, zip(*results, strict=True)))
    print(f"All: {total}, {total.character_errors / total.characters:.2%} errors")
    print(f"Tesseract on whole pages: {total.whole_page_errors / total.characters:.0%} errors")


if __name__ == "__main__":
    main(*sys.argv[1:])
