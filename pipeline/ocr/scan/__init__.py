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
from pipeline.model.reading import Reading
from pipeline.ocr.scan.assemble import assembled
from pipeline.ocr.scan.lines import models
from pipeline.ocr.scan.lines.detect import PaddleDetector
from pipeline.ocr.scan.lines.ppocr import PaddleReader
from pipeline.ocr.scan.lines.reader import Reader
from pipeline.ocr.scan.lines.tesseract import Tesseract
from pipeline.ocr.scan.load.files import Page, count_pages, load_pages
from pipeline.ocr.scan.load.textlayer import is_sound
from pipeline.ocr.scan.page import PageReader
from pipeline.ocr.scan.records import PageScan
from pipeline.storage.cache import Cache

_WORDS_TO_TELL_THE_LANGUAGE = 25
# Each takes some 150 MB. Further cores share the work on each page.
_MOST_PAGES_AT_ONCE = 3
# In bytes.
_SMALL_PICTURE = 10_000_000


def read_scans(
    files: list[Path], settings: Settings, jobs: int | None, cache: Cache, progress: Callable[[float], None]
) -> tuple[Reading, dict[str, str]]:
    # The cores are shared out by page already.
    cv2.setNumThreads(1)
    count, jobs = count_pages(files), jobs or os.cpu_count() or 1
    workers = min(jobs, count, _MOST_PAGES_AT_ONCE)
    language = load_language(settings.lang or DEFAULT)
    is_settled = settings.lang is not None
    pages: list[PageScan] = []
    while len(pages) < count:
        with closing(_read_pages(files, settings, language, workers, -(-jobs // workers), cache)) as scans:
            for page in scans:
                pages.append(page)
                progress(len(pages) / count)
                if is_settled:
                    continue
                text = " ".join(phrase.text for each in pages for phrase in each.all_phrases)
                is_settled = len(text.split()) >= _WORDS_TO_TELL_THE_LANGUAGE or len(pages) == count
                if is_settled and (found := detect_language(text)) is not language:
                    language, pages = found, []
                    break
    models.release()
    with closing(Tesseract(language.tesseract, jobs)) as tesseract:
        return assembled(pages, settings, _reader(language, tesseract, 1), cache, min(jobs, _MOST_PAGES_AT_ONCE))


def _reader(language: Language, tesseract: Tesseract, threads: int) -> Reader:
    return Reader(PaddleDetector(threads), PaddleReader(language, threads), tesseract, load_lexicon(language.code))


def _read_pages(
    files: list[Path], settings: Settings, language: Language, workers: int, threads: int, cache: Cache
) -> Generator[PageScan, None, None]:
    """PDFium allows one thread only, so pages are loaded here, no further ahead than there are workers."""

    def read(page: Page) -> PageScan:
        pixels = (page.image.shape, hashlib.sha256(np.ascontiguousarray(page.image).data).digest(), page.pixel)
        inputs = (pixels, page.layer, language.tesseract, settings.kind, settings.grid, settings.rotate)
        scan = cache.get(inputs, PageScan, PageReader(page, settings, reader, cache).read, lambda scan: scan.kept)
        scan.name = page.name
        return scan

    waiting: deque[Future[PageScan]] = deque()
    with ThreadPoolExecutor(workers) as pool, closing(Tesseract(language.tesseract, threads)) as tesseract:
        reader = _reader(language, tesseract, threads)
        for page in load_pages(files, use_layer=not settings.force_ocr):
            page.layer = page.layer if is_sound(page.layer, settings.lang and language.code) else []
            waiting.append(pool.submit(read, page))
            # A small picture may wait for a worker, so that none is ever idle.
            ahead = workers + (page.image.size < _SMALL_PICTURE)
            del page
            while len(waiting) >= ahead:
                yield waiting.popleft().result()
        while waiting:
            tesseract.processes = -(-workers * threads // len(waiting))
            yield waiting.popleft().result()
