"""PDFs and pictures as RGB pages. Stated resolutions are often false, so reading goes by pixels alone."""

import itertools
import warnings
from collections import Counter
from collections.abc import Container, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pypdfium2 as pdfium
from PIL import ExifTags, Image, ImageOps, ImageSequence

from pipeline.errors import RetirageError
from pipeline.model.geometry import Array, shrunk
from pipeline.model.reading import Outline, Word
from pipeline.ocr.scan.load.drawn import Drawn, drawn_on
from pipeline.ocr.scan.load.textlayer import layer_words
from pipeline.ocr.scan.records import PageGrid
from pipeline.storage.picturefile import in_srgb, opened
from pipeline.storage.workspace import readable

# A4 at 300 dpi and at 400. More pixels cost time and memory, and read no better.
_PDF_SIDE, _LONGEST_SIDE = 3508, 4700
_MOST_PIXELS = 300_000_000
_MOST_PAGES, _PAGES_TO_AN_OPENING = 500, 5
_INCH = 25.4
_FEWEST_WORDS_OF_A_DIGITAL_PAGE = 20
# Cameras and editors write 72 or 96, whatever the picture shows.
_LEAST_TRUE_DPI = 140
_BAND = 128
_ORIENTATION, _EXPOSURE = ExifTags.Base.Orientation, ExifTags.Base.ExposureTime
_PREVIEW_OR_MASK = 0b101
# A page shorter than this many points is drawn at _PDF_SIDE pixels, or at _HIGHEST_DPI if that gives fewer.
_LARGE_PAGE, _HIGHEST_DPI = 1000, 450
# Reducing a picture by a whole factor may leave it this many times smaller than was asked.
_REDUCTION_SLACK = 1.1
# Guards a division by zero.
_TINY = 1e-6
_FROM_CAMERAS = ("JPEG", "MPO", "HEIF")

Image.MAX_IMAGE_PIXELS = _MOST_PIXELS


@dataclass
class Page:
    image: Array
    layer: list[Word]
    name: str = ""
    # In millimetres, where the file states a resolution that is no mere default.
    pixel: float | None = None
    is_photo: bool = False
    drawn: Drawn = field(default_factory=Drawn)
    # Another page's grid, for a second reading.
    grid: PageGrid | None = None
    # Its cards, where the corrections give them.
    outlines: list[Outline] | None = None

    @property
    def is_digital(self) -> bool:
        """Whether the page was typeset. A scan may carry a few words of text too, such as a stamp."""
        return len(self.layer) >= _FEWEST_WORDS_OF_A_DIGITAL_PAGE


def count_pages(files: list[Path]) -> Counter[Path]:
    """Counts each file's pages by opening it, so that a bad one is refused before any work is done."""
    counts, runs = Counter[Path](), []
    for path, run in _runs(files):
        runs.append((path, run))
        counts[path] += len(run)
        if counts.total() > _MOST_PAGES:
            raise RetirageError.of("too-many-pages", path, most=_MOST_PAGES)
    for path, run in runs:
        with _opened(path) as file:
            if any(width * height > _MOST_PIXELS for width, height in _picture_sizes(file, run)):
                raise Image.DecompressionBombError
    return counts


def _picture_sizes(file: Any, indexes: list[int]) -> Iterator[tuple[int, int]]:
    """The size of those frames of a picture, or of every picture on those pages of a PDF, without decoding any."""
    for index in indexes:
        if isinstance(file, Image.Image):
            file.seek(index)
            yield file.size
            continue
        with closing(file[index]) as page:
            yield from (picture.get_px_size() for picture in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))


def load_pages(files: list[Path], use_layer: bool, only: Container[int] | None = None) -> Iterator[Page]:
    """Decodes the pages one at a time. `only` are indexes in the whole document."""
    positions = itertools.count()
    for path, run in _runs(files):
        with _opened(path) as file:
            indexes = [index for index in run if only is None or next(positions) in only]
            if not isinstance(file, Image.Image) or not indexes:
                yield from (_pdf_page(file, index, use_layer, path) for index in indexes)
                continue
            *others, final = indexes
            for frame in others:
                file.seek(frame)
                yield _picture_page(file, path)
            file.seek(final)
            last = [_picture_page(file, path)]
        # Closing the file frees its full-size pixels before the page is read.
        yield last.pop()


def _runs(files: list[Path]) -> Iterator[tuple[Path, list[int]]]:
    """Each file's pages, a few to an opening: PDFium keeps every picture that it has met until the file is closed."""
    for path in files:
        with _opened(path) as file:
            indexes = _indexes(file)
        for start in range(0, len(indexes), _PAGES_TO_AN_OPENING):
            yield path, indexes[start : start + _PAGES_TO_AN_OPENING]


def _indexes(file: Any) -> list[int]:
    """The frames that are pages. A TIFF may hold previews and masks too, and so may a JPEG or a HEIC."""
    if not isinstance(file, Image.Image):
        return list(range(len(file)))
    if file.format != "TIFF":
        return [file.tell()]
    kinds = [frame.getexif().get(ExifTags.Base.NewSubfileType, 0) for frame in ImageSequence.Iterator(file)]
    return [index for index, kind in enumerate(kinds) if not kind & _PREVIEW_OR_MASK] or [0]


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with path.open("rb") as stream, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            is_pdf = b"%PDF-" in stream.read(1024)
            stream.seek(0)
            with closing(pdfium.PdfDocument(stream) if is_pdf else opened(stream, path)) as file:
                if isinstance(file, pdfium.PdfDocument):
                    file.init_forms()
                yield file
    except Image.DecompressionBombError as error:
        raise RetirageError.of("picture-too-large", path) from error
    except (pdfium.PdfiumError, OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
        if "password" in str(error).lower():
            raise RetirageError.of("encrypted-pdf", path) from error
        raise RetirageError.of("damaged-scan", path, kind=path.suffix[1:].upper()) from error


def each_page(files: list[Path]) -> Iterator[tuple[Path, int, Any]]:
    """Each page with its file and its index there: a picture at that frame, or a PDF's page. None is decoded yet."""
    for path, run in _runs(files):
        with _opened(path) as file:
            for index in run:
                if isinstance(file, Image.Image):
                    file.seek(index)
                    yield path, index, file
                else:
                    with closing(file[index]) as page:
                        yield path, index, page


def reading_scale(page: Any) -> float:
    """Pixels to a PDF's point. A page the size of one card needs far fewer pixels than a sheet of them."""
    longest = max(page.get_size())
    return float(min(_PDF_SIDE / longest, _HIGHEST_DPI / 72) if longest < _LARGE_PAGE else _LONGEST_SIDE / longest)


def _pdf_page(file: Any, index: int, use_layer: bool, path: Path) -> Page:
    with closing(file[index]) as page:
        scale = reading_scale(page)
        with closing(page.render(scale=scale, rev_byteorder=True)) as bitmap:
            image = np.array(bitmap.to_numpy()[..., :3])
        loaded = Page(image, [], readable(path.name), _INCH / 72 / scale)
        loaded.drawn = drawn_on(page, pdfium.PdfPosConv(page, (0, 0, *image.shape[1::-1], 0)).to_bitmap)
        if use_layer and not pdfium.raw.FPDFPage_GetAnnotCount(page):
            return _with_layer(loaded, page)
        if not use_layer:
            return loaded
        # Annotations and filled fields become part of the page, and so of its text, once it is loaded again.
        pdfium.raw.FPDFPage_Flatten(page, pdfium.raw.FLAT_NORMALDISPLAY)
    with closing(file[index]) as page:
        return _with_layer(loaded, page)


def _with_layer(loaded: Page, page: Any) -> Page:
    loaded.layer = layer_words(page, pdfium.PdfPosConv(page, (0, 0, *loaded.image.shape[1::-1], 0)).to_bitmap)
    return loaded


def _picture_page(picture: Image.Image, path: Path) -> Page:
    longest, dpi = max(picture.size), float(picture.info.get("dpi", [0])[0])
    is_photo = picture.format in _FROM_CAMERAS and _EXPOSURE in picture.getexif().get_ifd(ExifTags.IFD.Exif)
    image = rgb_of(picture, path, _PDF_SIDE, _LONGEST_SIDE)
    pixel = _INCH / dpi * longest / max(image.shape) if dpi >= _LEAST_TRUE_DPI and not is_photo else None
    return Page(image, [], readable(path.name), pixel, is_photo)


def rgb_of(picture: Image.Image, path: Path, enough: int, longest: int) -> Array:
    """A picture's pixels, with a longer side of `longest` at most, and halved for as long as that leaves `enough`.

    A scan at 1200 dpi is half a gigabyte, so it is never copied whole before it is made smaller.
    """
    width, height = (side * enough // max(picture.size) or 1 for side in picture.size)
    picture.draft(None, (width, height))
    factor = max(1, int(_REDUCTION_SLACK * max(picture.size) / longest))
    if (pixels := _decoded_in_place(picture, path) if factor > 1 else None) is not None:
        return shrunk(_reduced(pixels, factor), longest)[0]
    ImageOps.exif_transpose(picture, in_place=True)
    is_deep = picture.mode.startswith(("I", "F"))
    white = max(float(np.asarray(band).max()) for band in _bands(picture, factor)) if is_deep else None
    pixels = np.vstack([np.asarray(_flat(band, white).reduce(factor)) for band in _bands(picture, factor)])
    return shrunk(pixels, longest)[0]


def _decoded_in_place(picture: Image.Image, path: Path) -> Array | None:
    """Decodes a plain picture with OpenCV, which keeps three bytes to a pixel where Pillow keeps four."""
    if picture.format not in ("PNG", "TIFF") or picture.mode != "RGB" or picture.has_transparency_data:
        return None
    # Asked for the orientation of a PNG that states none, Pillow decodes it.
    is_turned = (picture.format == "TIFF" or "exif" in picture.info) and picture.getexif().get(_ORIENTATION, 1) != 1
    if is_turned or picture.tell() or not str(path).isascii():
        return None
    pixels = np.empty((picture.height, picture.width, 3), np.uint8)
    decoded = cv2.imread(str(path), pixels, cv2.IMREAD_COLOR_RGB)
    return decoded if decoded is not None and decoded.shape == pixels.shape else None


def _reduced(pixels: Array, factor: int) -> Array:
    whole = pixels[: len(pixels) // factor * factor, : pixels.shape[1] // factor * factor]
    return cv2.resize(whole, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


def _bands(picture: Image.Image, factor: int) -> Iterator[Image.Image]:
    for top in range(0, picture.height, _BAND * factor):
        yield picture.crop((0, top, picture.width, min(top + _BAND * factor, picture.height)))


def _flat(picture: Image.Image, white: float | None) -> Image.Image:
    """Eight bits of RGB, on white. `white` is the brightest value of a deeper picture."""
    if white is not None:
        picture = Image.fromarray((np.asarray(picture) / max(_TINY, white / 255)).astype(np.uint8))
    if (picture := in_srgb(picture)).mode == "RGBA":
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture)
    return picture if picture.mode == "RGB" else picture.convert("RGB")
