"""Pictures of the real PDFs, for the page."""

import io

import pypdfium2 as pdfium
from PIL import Image

from pipeline.jobs.build import Job
from pipeline.model.document import Deck
from pipeline.model.printing import PrintOptions
from pipeline.render.exports import picture_of
from pipeline.render.faces.sheets import render_sheet

_PIXELS_PER_MM = 10
_MOST_PAGES = 4


def preview(job: Job, key: str, options: PrintOptions) -> bytes:
    """A card's faces, or a sheet's first pages, as PNG."""
    press = job.press(options)
    if isinstance(deck := job.result, Deck):
        card = next((card for card in deck.faces if card.id == key), deck.cards[0])
        pixels = round(press.size.width * _PIXELS_PER_MM), round(press.size.height * _PIXELS_PER_MM)
        pages = [picture_of(page, pixels) for page in press.fronts([card])[0].pages]
    else:
        with pdfium.PdfDocument(render_sheet(press)) as pdf:
            pages = [pdf[index].render(scale=1.7).to_pil() for index in range(min(len(pdf), _MOST_PAGES))]
    picture = Image.new("RGB", (pages[0].width, sum(page.height for page in pages)))
    for index, page in enumerate(pages):
        picture.paste(page, (0, index * page.height))
    saved = io.BytesIO()
    picture.save(saved, "png", compress_level=1)
    return saved.getvalue()
