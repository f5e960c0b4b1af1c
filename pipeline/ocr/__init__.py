"""The ocr stage: any source in; regions of words, with boxes and confidence where there is a page, out."""

from pipeline.ocr.source import Source

__all__ = ["Source"]
