from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from pipeline.language import load_language
from pipeline.language.lexicon import load_lexicon
from pipeline.ocr.scan.lines.detect import PaddleDetector
from pipeline.ocr.scan.lines.ppocr import PaddleReader
from pipeline.ocr.scan.lines.reader import Reader
from pipeline.ocr.scan.lines.tesseract import Tesseract


@pytest.fixture
def reader():
    with closing(Tesseract("fra")) as tesseract, ThreadPoolExecutor(1) as pool:
        yield Reader(PaddleDetector(), PaddleReader(load_language("fr")), tesseract, load_lexicon("fr"), pool)
