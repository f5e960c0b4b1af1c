"""Scans, photos and PDFs: reads their pages on all cores, and puts them together."""

import hashlib
import os
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from pipeline.language import DEFAULT, Language, detect_language, load_language
from pipeline.language.lexicon import load_lexicon
from pipeline.model.corrections import Settings
from pipeline.model.doubt import Doubt
from pipeline.model.reading import Reading, Region
from pipeline.ocr.scan.cards.backs import pages_of_backs
from pipeline.ocr.scan.layout.cardnumbers import settle_numbers
from pipeline.ocr.scan.lines.recognise import Reader
from pipeline.ocr.scan.lines.tesseract import Tesseract
from pipeline.ocr.scan.load.files import Page, count_pages, load_pages
from pipeline.ocr.scan.load.textlayer import is_sound
from pipeline.ocr.scan.page import PageReading, read_page
from pipeline.storage.cache import Cache
from pipeline.text.markup import plain

_WORDS_TO_TELL_THE_LANGUAGE = 25
# Each takes some 150 MB. Further cores run more Tesseracts on each page.
_MOST_PAGES_AT_ONCE = 3


def read_scans(
    files: list[Path], settings: Settings, jobs: int | None, cache: Cache, progress: Callable[[float], None]
) -> tuple[Reading, dict[str, bytes]]:
    # The cores are shared out by page already.
    cv2.setNumThreads(1)
    count = count_pages(files)
    language = load_language(settings.lang or DEFAULT)
    is_settled = settings.lang is not None
    pages: list[PageReading] = []
    while len(pages) < count:
        with closing(_read_pages(files, count, settings, language, jobs or os.cpu_count() or 1, cache)) as readings:
            for page in readings:
                pages.append(page)
                progress(len(pages) / count)
                if is_settled:
                    continue
                text = " ".join(_text_of(region) for each in pages for region in each.regions)
                is_settled = len(text.split()) >= _WORDS_TO_TELL_THE_LANGUAGE or len(pages) == count
                if is_settled and (found := detect_language(text)) is not language:
                    language, pages = found, []
                    break
    return _assembled(pages, settings, language)


def _read_pages(
    files: list[Path], count: int, settings: Settings, language: Language, jobs: int, cache: Cache
) -> Generator[PageReading, None, None]:
    """PDFium allows one thread only, so pages are loaded here, no further ahead than there are workers."""
    workers = min(jobs, _MOST_PAGES_AT_ONCE)
    reader = Reader(Tesseract(language.tesseract, -(-jobs // min(workers, count))), load_lexicon(language.code))

    def read(page: Page) -> PageReading:
        pixels = (page.image.shape, hashlib.sha256(np.ascontiguousarray(page.image).data).digest())
        inputs = (pixels, page.layer, language.tesseract, settings.kind, settings.grid, settings.rotate)
        return cache.get(inputs, PageReading, lambda: read_page(page, settings, reader))

    waiting: deque[Future[PageReading]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        try:
            for page in load_pages(files, use_layer=not settings.force_ocr):
                page.layer = page.layer if is_sound(page.layer, settings.lang and language.code) else []
                waiting.append(pool.submit(read, page))
                del page
                if len(waiting) >= workers:
                    yield waiting.popleft().result()
            while waiting:
                reader.tesseract.processes = -(-jobs // len(waiting))
                yield waiting.popleft().result()
        finally:
            reader.tesseract.stop()


def _text_of(region: Region) -> str:
    return " ".join(paragraph.as_read for paragraph in region.paragraphs)


def _assembled(pages: list[PageReading], settings: Settings, language: Language) -> tuple[Reading, dict[str, bytes]]:
    regions = [region for page in pages for region in page.regions]
    on_cards, in_cells, in_all = (
        sum(len(_text_of(r)) for r in regions if kind in (r.kind, None)) for kind in ("card", "cell", None)
    )
    is_deck = on_cards > 0.15 * in_all and on_cards > in_cells / 2
    kind = settings.kind or ("deck" if is_deck else "sheet" if in_cells else "text")
    method = "ocr" if any(page.used_ocr for page in pages) else "typed"
    reading = Reading("", kind, language.code, "ocr" if method == "ocr" else "typed", [])
    backs = (pages_of_backs(pages) if settings.backs is None else settings.backs) if kind == "deck" else []
    pictures = {}
    for number, page in enumerate(pages, 1):
        pictures[f"pages/{number}.jpg"] = page.overlay
        reading.sizes[f"pages/{number}.jpg"] = page.size
        if number in backs:
            if page.crops and not reading.back:
                reading.back = "crops/back.jpg"
                pictures[reading.back] = page.crops[0].jpeg
            # Words on the backs may mean that they are fronts after all.
            wording = " ".join(plain(max(map(_text_of, page.regions), key=len, default="")).split())
            doubt = Doubt(wording, "stray-text", [])
            if wording and settings.backs is None and doubt not in reading.doubts:
                reading.doubts.append(doubt)
            continue
        for index, region in enumerate(page.regions):
            region.origin.page = number
            if region.place:
                region.place.table += 1000 * (number - 1)
            if region.kind == "card":
                region.origin.crop = f"crops/{number}-{region.origin.slot}.jpg"
                pictures[region.origin.crop], reading.sizes[region.origin.crop], _ = page.crops[index]
        _add_page(reading, page, number)
    reading.doubts += settle_numbers([region for region in reading.regions if region.kind == "card"])
    if backs:
        listed = ", ".join(map(str, backs))
        reading.notices.append(f"Taken for card backs: page {listed}. If that is wrong, use --backs.")
    return reading, pictures


def _add_page(reading: Reading, page: PageReading, number: int) -> None:
    stray = list(page.stray)
    for region in page.regions:
        if reading.kind == "deck" and region.kind != "card":
            stray.append(_text_of(region))
        elif region.paragraphs:
            reading.regions.append(region)
        else:
            reading.doubts.append(Doubt(f"page {number}, slot {region.origin.slot}", "blank-card", []))
    if text := " ".join(" ".join(stray).split()):
        reading.doubts.append(Doubt(text, "stray-text", []))
