"""Reads one line that we printed ourselves, with each reader in turn."""

from collections.abc import Iterator

import cv2
import numpy as np

from pipeline.config.dependencies import tesseract_languages
from pipeline.language import load_language
from pipeline.model.geometry import Array, grey
from pipeline.ocr.scan.lines.ppocr import PaddleReader
from pipeline.ocr.scan.lines.tesseract import Tesseract

_HEIGHT, _MARGIN = 56, 12


def readings(line: Array, lang: str) -> Iterator[str]:
    language = load_language(lang)
    yield PaddleReader(language).read(line).text
    if language.tesseract in tesseract_languages():
        shades = cv2.resize(grey(line), None, None, _HEIGHT / len(line), _HEIGHT / len(line), cv2.INTER_CUBIC)
        shades = shades if np.median(shades) > shades.mean() else 255 - shades
        padded = np.pad(shades, _MARGIN, constant_values=np.median(shades))
        yield " ".join(word.text for word in Tesseract(language.tesseract).read([padded])[0])
