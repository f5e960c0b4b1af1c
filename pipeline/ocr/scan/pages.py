"""PDFs and pictures as RGB pages. Stated resolutions are often false, so only pixels count."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pi_heif
import pypdfium2 as pdfium
from PIL import Image, ImageOps, ImageSequence

from pipeline.errors import RetirageError
from pipeline.model.reading import Word
from pipeline.ocr.scan.geometry import Array, shrunk
from pipeline.ocr.scan.textlayer import layer_words

# A4 at 300 dpi and at 400. More pixels cost time and memory, and read no better.
_PDF_SIDE, _LONGEST_SIDE = 3508, 4700
_MOST_PIXELS = 300_000_000
_MOST_PAGES = 500

pi_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = _MOST_PIXELS


@dataclass
class Page:
    image: Array
    layer: list[Word]


def count_pages(files: list[Path]) -> int:
    """Opens every file, so that a bad one is refused before any work is done."""
    count = 0
    for path in files:
        with _opened(path) as file:
            count += _frame_count(file) if isinstance(file, Image.Image) else len(file)
    if count > _MOST_PAGES:
        raise RetirageError(f"{count} pages are over the limit of {_MOST_PAGES}", "Split the document.", files[0])
    return count


def load_pages(files: list[Path], use_layer: bool) -> Iterator[Page]:
    for path in files:
        with _opened(path) as file:
            if isinstance(file, Image.Image):
                frames = ImageSequence.Iterator(file) if _frame_count(file) > 1 else [file]
                yield from (Page(_rgb(frame), []) for frame in frames)
            else:
                yield from (_pdf_page(page, use_layer) for page in file)


def _frame_count(picture: Image.Image) -> int:
    # The further frames of a phone's JPEG or HEIC are previews and depth maps, not pages.
    return getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with path.open("rb") as stream, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            is_pdf = b"%PDF-" in stream.read(1024)
            stream.seek(0)
            with closing(pdfium.PdfDocument(stream) if is_pdf else Image.open(stream)) as file:
                if not is_pdf and file.width * file.height > _MOST_PIXELS:
                    raise Image.DecompressionBombError
                yield file
    except Image.DecompressionBombError as error:
        raise RetirageError("this picture has over 300 million pixels", "Scan it at 300 to 600 dpi.", path) from error
    except (pdfium.PdfiumError, OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
        if "password" in str(error).lower():
            remedy = "Open it with its password, and save or print it as a new PDF."
            raise RetirageError("this PDF is encrypted", remedy, path) from error
        cause = f"this file is damaged, or is no {path.suffix[1:].upper()}"
        raise RetirageError(cause, "Download, export or scan it again.", path) from error


def _pdf_page(page: Any, use_layer: bool) -> Page:
    width, height = page.get_size()
    # A page the size of one card needs far fewer pixels than a sheet of them.
    scale = (
        min(_PDF_SIDE / max(width, height), 450 / 72)
        if max(width, height) < 1000
        else _LONGEST_SIDE / max(width, height)
    )
    with closing(page), closing(page.render(scale=scale, rev_byteorder=True)) as bitmap:
        return Page(np.array(bitmap.to_numpy()[..., :3]), layer_words(page, bitmap) if use_layer else [])


def _rgb(picture: Image.Image) -> Array:
    picture.draft(None, (_LONGEST_SIDE, _LONGEST_SIDE))
    picture = ImageOps.exif_transpose(picture)
    if picture.mode.startswith(("I", "F")):
        values = np.asarray(picture)
        picture = Image.fromarray((values / max(1e-6, float(values.max()) / 255)).astype(np.uint8))
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    picture = picture if picture.mode in ("L", "RGB") else picture.convert("L" if picture.mode == "1" else "RGB")
    picture = picture.reduce(max(1, max(picture.size) // _LONGEST_SIDE))
    return shrunk(np.asarray(picture.convert("RGB")), _LONGEST_SIDE)[0]
