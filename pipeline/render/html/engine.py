"""The one WeasyPrint boundary: lays out HTML, measures it, and writes the PDF."""

import logging
import mimetypes
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlparse
from urllib.request import url2pathname
from xml.etree.ElementTree import Element

import weasyprint
from PIL import ImageFile
from weasyprint.css import get_all_computed_styles
from weasyprint.formatting_structure import boxes
from weasyprint.images import SVGImage
from weasyprint.text.fonts import FontConfiguration
from weasyprint.urls import URLFetcher, URLFetcherResponse

from pipeline.errors import RetirageError
from pipeline.render.html.bulk import HELD_DRAWING, slimmed

# WeasyPrint turns this on for the whole process, and half a JPEG would print with a grey foot.
ImageFile.LOAD_TRUNCATED_IMAGES = False
# Python's own table, and not the system's.
_TYPES = mimetypes.MimeTypes()
_TOLERANCE_PX = 0.3
# The share of its box that text is taken to need when the layout has dropped some of it.
_CUT_SHORT = 1.3
_MM_PER_PX = 25.4 / 96
_MOST_SHAPES_KEPT = 4000
# How many of WeasyPrint's errors are held, and how many characters of the first are shown.
_MOST_ERRORS, _LONGEST_ERROR = 10_000, 200
# PDF operators, and the opacities that they name.
_Recorded = tuple[list[bytes], dict[str, Any]]


class Fit(NamedTuple):
    """How a box marked data-fit holds its text. A share over 1 does not fit."""

    height: float
    height_share: float
    width_share: float

    @property
    def overflows(self) -> bool:
        return max(self.height_share, self.width_share) > 1


class _ConfinedFetcher(URLFetcher):  # type: ignore[misc]
    def __init__(self, folders: list[Path], on_load: Callable[[Path], None]) -> None:
        super().__init__(allowed_protocols=["file", "data"])
        self._folders = [folder.resolve() for folder in folders]
        self._hosts = {"", *(urlparse(folder.as_uri()).netloc.lower() for folder in self._folders)}
        self._on_load = on_load
        self.refused: list[str] = []
        self.held: dict[str, str] = {}

    def fetch(self, url: str, headers: Any = None) -> Any:
        parts = urlparse(url)
        if parts.scheme == "data" or url in self.held:
            return super().fetch(self.held.get(url, url), headers)
        # A host is a Windows share. Only one that holds our folders is looked at, since a look would connect to it.
        is_ours = parts.scheme == "file" and parts.netloc.lower() in self._hosts
        path = (
            Path(url2pathname(f"//{parts.netloc}{parts.path}" if parts.netloc else parts.path)).resolve()
            if is_ours
            else None
        )
        if not (path and any(map(path.is_relative_to, self._folders)) and path.is_file()):
            self.refused.append(str(path or url))
            raise ValueError(url)
        self._on_load(path)
        return URLFetcherResponse(url, path.read_bytes(), {"Content-Type": _TYPES.guess_type(path.name)[0] or ""})


class _Drawing:
    """Stands in for an emptied <svg>. Cards share most of their shapes, so each is turned into PDF operators once."""

    def __init__(self, empty: Any, svg: Element, kept: dict[object, _Recorded]) -> None:
        self.get_intrinsic_size, self._svg, self._kept = empty.get_intrinsic_size, svg, kept

    def draw(self, stream: Any, width: float, height: float, style: Any) -> None:
        for shape in self._svg:
            key = width, height, *self._svg.items(), *((each.tag, len(each), *each.items()) for each in shape.iter())
            if key not in self._kept:
                alone = Element("svg", self._svg.attrib)
                alone.append(shape)
                opacities: dict[str, Any] = {}
                blank = stream.clone(resources={"ExtGState": opacities})
                SVGImage(alone, "", None, None).draw(blank, width, height, style)
                self._kept[key] = blank.stream, opacities
            operators, opacities = self._kept[key]
            with stream.stacked():
                stream.stream += operators
            stream._resources["ExtGState"].update(opacities)


class Engine:
    def __init__(self, css: str, folders: list[Path], on_load: Callable[[Path], None]) -> None:
        """Only files inside `folders` can be loaded. Relative addresses start from the first."""
        logging.getLogger("fontTools").setLevel(logging.ERROR)
        self._fetcher = _ConfinedFetcher(folders, on_load)
        self._base = folders[0].resolve().as_uri() + "/"
        self._fonts = FontConfiguration()
        self._shapes: dict[object, _Recorded] = {}
        with self._failures_raised():
            self._css = weasyprint.CSS(
                string=css, base_url=self._base, url_fetcher=self._fetcher, font_config=self._fonts
            )

    def lay_out(self, html: str) -> "LaidOut":
        html, self._fetcher.held, drawings = slimmed(html)
        with self._failures_raised():
            source = weasyprint.HTML(string=html, base_url=self._base, url_fetcher=self._fetcher)
            styles = cache(partial(get_all_computed_styles, source, [self._css], font_config=self._fonts))
            document = source.render(font_config=self._fonts, stylesheets=[self._css])
        if len(self._shapes) > _MOST_SHAPES_KEPT:
            self._shapes.clear()
        for box in (box for page in document.pages for box in _walk(page._page_box)):
            if isinstance(box, boxes.ReplacedBox) and (index := box.element.get(HELD_DRAWING)):
                box.replacement = _Drawing(box.replacement, drawings[int(index)], self._shapes)
        return LaidOut(document, styles)

    def pdf(self, layout: "LaidOut") -> bytes:
        with self._failures_raised():
            return bytes(layout.document.write_pdf())

    @contextmanager
    def _failures_raised(self) -> Iterator[None]:
        """Raises an error for a file that WeasyPrint cannot load or draw, which it only logs."""
        log = BufferingHandler(_MOST_ERRORS)
        log.setLevel(logging.ERROR)
        logging.getLogger("weasyprint").addHandler(log)
        try:
            yield
        finally:
            logging.getLogger("weasyprint").removeHandler(log)
        if self._fetcher.refused:
            raise RetirageError.of("theme-file-missing", name=str(self._fetcher.refused[0]))
        if log.buffer:
            raise RetirageError.of("theme-undrawable", error=log.buffer[0].getMessage()[:_LONGEST_ERROR])


class LaidOut:
    def __init__(self, document: Any, styles: Callable[[], Any]) -> None:
        """`styles` works out every element's style again, which is seldom needed."""
        self.document, self._styles = document, styles
        self.page_count = len(document.pages)

    def with_pages(self, pages: list[tuple["LaidOut", int]]) -> "LaidOut":
        """One document made of pages from several, which share their fonts."""
        return LaidOut(self.document.copy([layout.document.pages[index] for layout, index in pages]), self._styles)

    def fits(self) -> Iterator[dict[str, Fit]]:
        """Page by page, and by the name in data-fit."""
        for page in self.document.pages:
            blocks = (b for b in _walk(page._page_box) if isinstance(b, boxes.BlockBox) and b.element is not None)
            # An element may make several boxes, the outermost first.
            marked = {name: box for box in reversed(list(blocks)) if (name := box.element.get("data-fit"))}
            yield {name: _fit(box, self._styles) for name, box in marked.items()}

    def length(self) -> float:
        """In pages, the last one counting for the share of it that is used."""
        page = self.document.pages[-1]._page_box
        foot = max((b.position_y + b.height for b in _walk(page) if isinstance(b, boxes.LineBox)), default=0)
        return float(self.page_count - 1 + max(0, foot - page.content_box_y()) / page.height)

    def runs_off_the_page(self) -> bool:
        return any(_width_share(page._page_box) > 1 for page in self.document.pages)

    def letters_by_font(self) -> Iterator[tuple[int, tuple[str, ...], str]]:
        """Page index, font families and text, for every run of text."""
        for index, page in enumerate(self.document.pages):
            for box in _walk(page._page_box):
                if isinstance(box, boxes.TextBox):
                    yield index, tuple(box.style["font_family"]), box.text


def _walk(box: Any) -> Iterator[Any]:
    # An absolutely positioned box stands in the tree behind a placeholder.
    box = getattr(box, "_box", box)
    yield box
    for child in getattr(box, "children", ()):
        yield from _walk(child)


def _fit(box: Any, styles: Callable[[], Any]) -> Fit:
    inside = list(_walk(box))
    top = box.content_box_y()
    height = max((line.position_y + line.height for line in inside if isinstance(line, boxes.LineBox)), default=top)
    height = max(0, height - top - _TOLERANCE_PX)
    laid_out = "".join(text.text for text in inside if isinstance(text, boxes.TextBox))
    is_cut_short = _letters(laid_out) < _letters("".join(box.element.itertext()))
    is_cut_short = is_cut_short and _letters(laid_out) < _letters(_displayed(box.element, styles()))
    return Fit(
        height * _MM_PER_PX, max(height / max(1, box.height), _CUT_SHORT if is_cut_short else 0), _width_share(box)
    )


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))


def _displayed(element: Any, style_of: Any) -> str:
    """Its text, less what the theme hides."""
    style = style_of(element)
    if not style or style["display"] == ("none",):
        return ""
    return (element.text or "") + "".join(_displayed(child, style_of) + (child.tail or "") for child in element)


def _width_share(box: Any) -> float:
    ends = (b.position_x + b.width for b in _walk(box) if isinstance(b, boxes.TextBox | boxes.InlineReplacedBox))
    return float((max(ends, default=0) - box.content_box_x() - _TOLERANCE_PX) / max(1, box.width))
