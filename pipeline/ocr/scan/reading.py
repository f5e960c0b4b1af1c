"""Reads all the pages of a scan, several at a time."""

import dataclasses
import hashlib
import math
import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from msgspec.structs import replace

from pipeline.config.dependencies import tesseract_languages
from pipeline.errors import Notice
from pipeline.language import DEFAULT, Language, load_language
from pipeline.language.detection import detect_language
from pipeline.language.lexicon import load_lexicon
from pipeline.model.corrections import Settings
from pipeline.model.reading import Outline, Reading, check_card_count
from pipeline.ocr.scan import memory
from pipeline.ocr.scan.assemble import assembled
from pipeline.ocr.scan.cards.borrowed import grids_to_borrow, is_better
from pipeline.ocr.scan.choices import chosen_outlines, pages_in, record_outlines
from pipeline.ocr.scan.lines import models
from pipeline.ocr.scan.lines.detect import PaddleDetector
from pipeline.ocr.scan.lines.ppocr import PaddleReader
from pipeline.ocr.scan.lines.reader import Reader
from pipeline.ocr.scan.lines.tesseract import Tesseract
from pipeline.ocr.scan.load.files import Page, load_pages
from pipeline.ocr.scan.load.textlayer import is_sound
from pipeline.ocr.scan.masters import keep_at_their_best
from pipeline.ocr.scan.page import read_pages
from pipeline.ocr.scan.records import PageGrid, PageScan
from pipeline.storage.cache import Cache

_WORDS_TO_TELL_THE_LANGUAGE = 25
# Each page takes some 150 MB. Further cores share the work on each page.
_MOST_PAGES_AT_ONCE = 3
_GROUP_BYTES, _LARGEST_GROUP = 24_000_000, 10
_STEP = 0.25


def read_scans(
    files: list[Path], settings: Settings, jobs: int | None, cache: Cache, progress: Callable[[float], None]
) -> tuple[Reading, dict[str, str]]:
    # The cores are shared out by page already.
    cv2.setNumThreads(1)
    memory.map_large_arrays()
    language = load_language(settings.lang or DEFAULT)
    is_settled = settings.lang is not None
    scanned, notices = pages_in(files), list[Notice]()
    count, jobs = len(scanned), jobs or os.cpu_count() or 1
    outlines = chosen_outlines(scanned, settings.page or [], notices)
    pages: list[PageScan] = []
    bar = _Bar(progress, count)
    while len(pages) < count:
        todo = dict.fromkeys(range(count)) | outlines
        with closing(_read_pages(files, todo, settings, language, jobs, cache, bar.step)) as scans:
            for page in scans:
                pages.append(page)
                # Every other page may turn out to hold backs.
                check_card_count(sum(len(each.cards) for each in pages) // 2, files[0])
                bar.reach(len(pages))
                if is_settled:
                    continue
                text = " ".join(phrase.text for each in pages for phrase in each.all_phrases if phrase.is_legible)
                is_settled = len(text.split()) >= _WORDS_TO_TELL_THE_LANGUAGE or len(pages) == count
                if is_settled and (found := detect_language(text)).code != language.code:
                    language, pages = _readable(found), []
                    break
    grids = {} if settings.grid else grids_to_borrow(pages)
    if grids := {index: grid for index, grid in grids.items() if index not in outlines}:
        with closing(_read_pages(files, grids, settings, language, jobs, cache, bar.step)) as scans:
            for index, again in zip(grids, scans, strict=True):
                pages[index] = again if is_better(again, pages[index]) else pages[index]
    models.release("det")
    memory.give_back()
    with (
        ThreadPoolExecutor(min(jobs, _MOST_PAGES_AT_ONCE)) as pool,
        closing(Tesseract(language.tesseract, jobs)) as tesseract,
    ):
        reading, pictures = assembled(pages, settings, _reader(language, tesseract, pool), cache)
    models.release("rec")
    keep_at_their_best(reading, pictures, pages, files, cache)
    for record, page in zip(scanned, pages, strict=True):
        record_outlines(record, page)
    reading.scanned = scanned
    reading.notices += notices
    return reading, pictures


@dataclass
class _Bar:
    """Reports progress. Within a page, each step advances by a share of what is left of that page."""

    progress: Callable[[float], None]
    count: int
    _pages: float = 0

    def step(self) -> None:
        self.reach(self._pages + _STEP * (math.floor(self._pages) + 1 - self._pages))

    def reach(self, pages: float) -> None:
        self._pages = min(self.count, max(self._pages, pages))
        self.progress(self._pages / self.count)


def _readable(language: Language) -> Language:
    """Gives a detected language Tesseract's English model, if its own is not installed."""
    is_installed = language.dictionaries or language.tesseract in tesseract_languages()
    return language if is_installed else replace(language, tesseract=load_language("en").tesseract)


def _reader(language: Language, tesseract: Tesseract, pool: Executor, threads: int = 1) -> Reader:
    return Reader(PaddleDetector(threads), PaddleReader(language), tesseract, load_lexicon(language.code), pool)


def _read_pages(
    files: list[Path],
    todo: Mapping[int, PageGrid | list[Outline] | None],
    settings: Settings,
    language: Language,
    jobs: int,
    cache: Cache,
    step: Callable[[], None],
) -> Generator[PageScan, None, None]:
    """The pages of those indexes, each with the grid or the outlines of its cards if they are known.

    PDFium allows one thread only, so pages are loaded here, no further ahead than there are workers.
    """

    def read(group: list[Page]) -> list[PageScan]:
        keys = [_inputs(page, settings, language) for page in group]
        scans = {index: cache.find(key, PageScan, lambda scan: scan.kept) for index, key in enumerate(keys)}
        new = [index for index, scan in scans.items() if scan is None]
        for index, scan in zip(new, read_pages([group[i] for i in new], settings, reader, cache), strict=True):
            scans[index] = cache.put(keys[index], scan)
        memory.give_back()
        return [
            replace(scan, name=page.name, loaded=page.image.shape[1::-1], is_skipped=page.outlines == [])
            for page, scan in zip(group, scans.values(), strict=True)
            if scan
        ]

    count = len(todo)
    workers = min(jobs, count, _MOST_PAGES_AT_ONCE)
    threads = -(-jobs // workers)
    waiting: deque[Future[list[PageScan]]] = deque()
    with (
        ThreadPoolExecutor(jobs) as for_lines,
        ThreadPoolExecutor(workers) as for_pages,
        closing(Tesseract(language.tesseract, threads)) as tesseract,
    ):
        # The detector looks at one page at a time, so it may use every core.
        reader = dataclasses.replace(_reader(language, tesseract, for_lines, jobs), step=step)
        known = iter(todo.values())
        for group in _groups(load_pages(files, not settings.force_ocr, todo), count, workers):
            step()
            for page in group:
                cards = next(known)
                page.grid, page.outlines = (cards, None) if isinstance(cards, PageGrid) else (None, cards)
                page.layer = page.layer if is_sound(page.layer, settings.lang and language.code) else []
            waiting.append(for_pages.submit(read, group))
            del page, group
            while len(waiting) >= workers:
                yield from waiting.popleft().result()
        while waiting:
            tesseract.processes = -(-jobs // len(waiting))
            yield from waiting.popleft().result()


def _groups(pages: Iterator[Page], count: int, workers: int) -> Iterator[list[Page]]:
    """Groups the pages for the workers.

    Small pictures go together, since Tesseract is slow to start. The first go alone, to tell the language.
    """
    group: list[Page] = []
    number = 0
    # Each worker gets as many groups as the others, and of one size.
    rounds = math.ceil(max(1, count - workers) / workers / _LARGEST_GROUP)
    share = math.ceil((count - workers) / workers / rounds)
    while number < count:
        group.append(next(pages))
        number += 1
        is_full = sum(page.image.size for page in group) > _GROUP_BYTES or len(group) == share
        if number <= workers or is_full or number == count:
            yield group
            group = []


def _inputs(page: Page, settings: Settings, language: Language) -> object:
    pixels = (page.image.shape, hashlib.sha256(np.ascontiguousarray(page.image).data).digest(), page.pixel)
    told = settings.kind, settings.grid, settings.rotate, settings.backs == []
    return pixels, page.is_photo, page.layer, page.drawn, page.grid, page.outlines, language.tesseract, told
