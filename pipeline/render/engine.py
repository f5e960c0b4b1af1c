"""The one WeasyPrint boundary: lays out HTML, measures it, and writes the PDF."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlparse
from urllib.request import url2pathname

import weasyprint
from weasyprint.formatting_structure import boxes
from weasyprint.text.fonts import FontConfiguration
from weasyprint.urls import URLFetcher

from pipeline.errors import RetirageError

_TOLERANCE_PX = 0.5


class Fit(NamedTuple):
    """How a box marked data-fit holds its text. `fill` is over 1 when the text does not fit."""

    name: str
    fill: float


class _ConfinedFetcher(URLFetcher):  # type: ignore[misc]
    """WeasyPrint only logs a file that it cannot load, so failures are kept here to be raised."""

    def __init__(self, folders: list[Path]) -> None:
        super().__init__(allowed_protocols=["file", "data"])
        self._folders = [folder.resolve() for folder in folders]
        self.refused: list[str] = []

    def fetch(self, url: str, headers: Any = None) -> Any:
        parts = urlparse(url)
        path = Path(url2pathname(parts.path)).resolve() if parts.scheme == "file" and not parts.netloc else None
        if parts.scheme == "data" or (path and path.is_file() and any(map(path.is_relative_to, self._folders))):
            return super().fetch(url, headers)
        self.refused.append(str(path or url))
        raise ValueError(url)


class Engine:
    def __init__(self, css: str, folders: list[Path]) -> None:
        """Only files inside `folders` can be loaded. Relative addresses start from the first."""
        logging.getLogger("fontTools").setLevel(logging.ERROR)
        self._fetcher = _ConfinedFetcher(folders)
        self._base = folders[0].resolve().as_uri() + "/"
        self._fonts = FontConfiguration()
        self._css = weasyprint.CSS(string=css, base_url=self._base, url_fetcher=self._fetcher, font_config=self._fonts)

    def lay_out(self, html: str) -> "Layout":
        source = weasyprint.HTML(string=html, base_url=self._base, url_fetcher=self._fetcher)
        document = source.render(font_config=self._fonts, stylesheets=[self._css])
        if self._fetcher.refused:
            cause = f"the theme needs {self._fetcher.refused[0]}, which is missing or outside its folder"
            raise RetirageError(cause, "Put the file in the theme's folder.")
        return Layout(document)


class Layout:
    def __init__(self, document: Any) -> None:
        self._document = document
        self.page_count = len(document.pages)

    def with_pages(self, pages: list[tuple["Layout", int]]) -> "Layout":
        """One document made of pages from several, which share their fonts."""
        return Layout(self._document.copy([layout._document.pages[index] for layout, index in pages]))

    def pdf(self) -> bytes:
        return bytes(self._document.write_pdf())

    def fits(self) -> Iterator[list[Fit]]:
        """Page by page."""
        for page in self._document.pages:
            marked = (
                box for box in _walk(page._page_box) if isinstance(box, boxes.BlockBox) and box.element is not None
            )
            seen = {box.element: box for box in reversed(list(marked)) if box.element.get("data-fit")}
            yield [Fit(element.get("data-fit"), _fill(box)) for element, box in seen.items()]

    def runs_off_the_page(self) -> bool:
        return any(_width_used(page._page_box) > 1 for page in self._document.pages)

    def letters_by_font(self) -> Iterator[tuple[int, tuple[str, ...], str]]:
        """Page index, font families and text, for every run of text."""
        for index, page in enumerate(self._document.pages):
            for box in _walk(page._page_box):
                if isinstance(box, boxes.TextBox):
                    yield index, tuple(box.style["font_family"]), box.text


def _walk(box: Any) -> Iterator[Any]:
    # An absolutely positioned box stands in the tree behind a placeholder.
    box = getattr(box, "_box", box)
    yield box
    for child in getattr(box, "children", ()):
        yield from _walk(child)


def _fill(box: Any) -> float:
    lines = [line for line in _walk(box) if isinstance(line, boxes.LineBox)]
    bottom = max((line.position_y + line.height for line in lines), default=0)
    height_used = float((bottom - box.content_box_y() - _TOLERANCE_PX) / box.height) if box.height else 0
    width_used = _width_used(box)
    laid_out = "".join(text.text for text in _walk(box) if isinstance(text, boxes.TextBox))
    is_cut_short = sum(map(str.isalnum, laid_out)) < sum(map(str.isalnum, "".join(box.element.itertext())))
    return max(height_used, width_used if width_used > 1 else 0, 1.3 * is_cut_short)


def _width_used(box: Any) -> float:
    right = max((text.position_x + text.width for text in _walk(box) if isinstance(text, boxes.TextBox)), default=0)
    return float((right - box.content_box_x() - _TOLERANCE_PX) / box.width)
