"""Pictures of the real PDFs and of the scans, for the page."""

import io
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image

from pipeline.jobs.job import Job
from pipeline.jobs.presses import press_for
from pipeline.model.document import Deck
from pipeline.model.geometry import jpeg
from pipeline.model.printing import PrintOptions
from pipeline.ocr import Source
from pipeline.render.exports import picture_of
from pipeline.render.faces.sheets import render_sheet

_PIXELS_PER_MM, _SMALL_PIXELS_PER_MM = 10, 6
_MOST_PAGES = 4
# In pixels.
_PAGE_SIDE = 1800


def preview(job: Job, key: str, options: PrintOptions, is_small: bool = False) -> bytes:
    """A card's faces, or a sheet's first pages, as PNG. A small one is the first of them alone."""
    press, scale = press_for(job, options), _SMALL_PIXELS_PER_MM if is_small else _PIXELS_PER_MM
    if isinstance(deck := job.result, Deck):
        card = next((card for card in deck.faces if card.id == key), deck.cards[0])
        pixels = round(press.size.width * scale), round(press.size.height * scale)
        front = press.front_as_built(card) if is_small else press.fronts([card])[0]
        pages = [picture_of(page, pixels) for page in front.pages[: 1 if is_small else None]]
    else:
        with pdfium.PdfDocument(render_sheet(press, is_a_preview=True)) as pdf:
            count = 1 if is_small else min(len(pdf), _MOST_PAGES)
            pages = [pdf[index].render(scale=0.7 if is_small else 1.7).to_pil() for index in range(count)]
    picture = Image.new("RGB", (max(page.width for page in pages), sum(page.height for page in pages)), "white")
    for index, page in enumerate(pages):
        picture.paste(page, (0, sum(above.height for above in pages[:index])))
    saved = io.BytesIO()
    picture.save(saved, "png", compress_level=1)
    return saved.getvalue()


def page_picture(source: Path, number: int) -> bytes | None:
    scan = Source(source)
    pages = [jpeg(page.image, _PAGE_SIDE) for page in scan.pages({number - 1})] if scan.is_scanned else []
    return next(iter(pages), None)
