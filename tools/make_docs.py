"""Rebuilds what docs/ derives from the code: the JSON Schema, and the picture in the README.

.venv/bin/python -m tools.make_docs
"""

import tempfile
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image, ImageDraw

from pipeline import build_document
from pipeline.structure.outputs import json_schema

ROOT = Path(__file__).parent.parent


def first_page(path: Path) -> Image.Image:
    with pdfium.PdfDocument(path) as pdf:
        return pdf[0].render(scale=1.1).to_pil()


def main() -> None:
    (ROOT / "docs/data.schema.json").write_bytes(json_schema())
    scan = ROOT / "raw/exemple-cartes.pdf"
    with tempfile.TemporaryDirectory() as out:
        before, after = (
            first_page(scan),
            first_page(build_document(scan, workspace=ROOT, out=out) / "cards.pdf"),
        )
    # One row of cards is enough, and leaves the README's commands on its first screen.
    width, height = before.width, round(0.355 * before.height)
    picture = Image.new("RGB", (2 * width + 60, height), "white")
    picture.paste(before, (0, 0))
    picture.paste(after, (width + 60, 0))
    middle = height // 2
    ImageDraw.Draw(picture).polygon(
        [(width + 20, middle - 22), (width + 48, middle), (width + 20, middle + 22)], "#666"
    )
    picture.save(ROOT / "docs/before-after.jpg", quality=88)


if __name__ == "__main__":
    main()
