"""Rebuilds what docs/ derives from the code: the JSON Schema, and the pictures of our sample.

.venv/bin/python -m tools.make_docs
"""

import json
import shutil
import tempfile
import threading
from pathlib import Path

import pypdfium2 as pdfium
from PIL import Image, ImageDraw, ImageFont
from playwright.sync_api import sync_playwright

from benchmarks.illustrated import illustrated
from pipeline import build_document, print_document
from pipeline.render.facsimile.type.typeface import faces
from pipeline.report.outputs import json_schema
from pipeline.review.server import finish, start_server
from pipeline.storage.workspace import Workspace, create_workspace

DOCS = Path(__file__).parent.parent / "docs"
GAP = 14
MARK = "#0050d0"
ERRATUM = "Erratum\nCost 3, not 2\n“que deux fois”, not “qu’une fois”"


def page_of(pdf: Path | bytes | None, index: int, height: int) -> Image.Image:
    with pdfium.PdfDocument(pdf) as document:
        page = document[index]
        page.set_cropbox(*page.get_trimbox())
        return page.render(scale=height / page.get_height()).to_pil()


def before_and_after(folder: Path) -> Image.Image:
    """A card as scanned, its erratum, and its reprint like the original and in a theme."""
    height, card = 340, "coeur-vaillant-nuit"
    built = build_document(folder / "raw/exemple-cartes.pdf", workspace=folder)
    reprints = [
        page_of(print_document("exemple-cartes", workspace=folder, only=[card], layout="shop", theme=theme), 0, height)
        for theme in ("original", "historical")
    ]
    width, middle = reprints[0].width, 330
    picture = Image.new("RGB", (3 * width + middle + GAP, height), "white")
    picture.paste(Image.open(built / "crops/1-8.png").resize((width, height), Image.Resampling.LANCZOS))
    for index, reprint in enumerate(reprints):
        picture.paste(reprint, (width + middle + index * (width + GAP), 0))
    draw, font = ImageDraw.Draw(picture), ImageFont.truetype(faces()["Fira Sans"][0].path, 19)
    x, y = width + middle // 2, height // 2
    draw.multiline_text((x, y - 20), ERRATUM, "#222", font, "md", spacing=8, align="center")
    draw.line((x - 110, y + 10, x + 95, y + 10), "#666", 6)
    draw.polygon([(x + 90, y - 4), (x + 115, y + 10), (x + 90, y + 24)], "#666")
    return picture


def how_it_is_read(folder: Path) -> Image.Image:
    """An invented card, then its lines, then the part that each plays."""
    built = build_document(illustrated("tavern", 1, 5).save(folder), workspace=folder, game="none")
    card = json.loads((built / "data.json").read_text("utf-8"))["cards"][0]
    scan = Image.open(built / card["source"]["crop"]).convert("RGB")
    lines, parts = scan.copy(), Image.blend(scan, Image.new("RGB", scan.size, "white"), 0.6)
    font, draw = ImageFont.truetype(faces()["Fira Sans"][0].path, 30), ImageDraw.Draw(parts)
    places = {section["role"] for section in card["sections"] if "place" in section}
    for text in card["source"]["texts"]:
        for line in text["lines"]:
            ImageDraw.Draw(lines).polygon([tuple(point) for point in line["polygon"]], outline=MARK, width=4)
        xs, ys = zip(*(point for line in text["lines"] for point in line["polygon"]), strict=True)
        draw.rectangle((min(xs), min(ys), max(xs), max(ys)), outline=MARK, width=4)
        name = "title" if text["part"] == "title" else "field" if text["part"] in places else "rules"
        draw.text((min(xs), max(ys) + 2), name, MARK, font, stroke_width=3, stroke_fill="white")
    picture = Image.new("RGB", (3 * scan.width + 4 * GAP, scan.height), "white")
    for index, step in enumerate((scan, lines, parts)):
        picture.paste(step, (index * (scan.width + 2 * GAP), 0))
    return picture.reduce(2)


def gallery(folder: Path) -> Image.Image:
    rows = []
    for theme in ("historical", "science-fiction", "ink-saving"):
        cards = print_document("exemple-cartes", workspace=folder, only=["3", "7"], layout="shop", theme=theme)
        sheet = page_of(print_document("exemple-aide-de-jeu", workspace=folder, theme=theme), 0, 880)
        rows.append([*(page_of(cards, index, 440) for index in (0, 2, 1)), sheet.crop((0, 0, sheet.width, 440))])
    picture = Image.new("RGB", (sum(each.width + GAP for each in rows[0]) + GAP, 3 * (440 + GAP) + GAP), "#d9d9d9")
    for y, row in enumerate(rows):
        for x, each in enumerate(row):
            picture.paste(each, (GAP + x * (row[0].width + GAP), GAP + y * (440 + GAP)))
    return picture


def review_page(folder: Path, target: Path) -> None:
    """The sample without its corrections, so that it has a doubt to show."""
    (folder / "corrections/exemple-cartes.toml").unlink()
    build_document(folder / "raw/exemple-cartes.pdf", workspace=folder)
    server, address = start_server(Workspace.find(folder), 0)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(locale="fr-FR", viewport={"width": 1280, "height": 660})
        page.goto(f"{address}doc/exemple-cartes/?item=vol-de-nuit-nuit")
        page.wait_for_selector(".result img")
        page.screenshot(path=target, quality=85)
    finish(server)


def main() -> None:
    (DOCS / "data.schema.json").write_bytes(json_schema())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        create_workspace(folder)
        before_and_after(folder).save(DOCS / "before-after.jpg", quality=88)
        how_it_is_read(folder).save(DOCS / "reading.jpg", quality=85)
        gallery(folder).save(DOCS / "themes.jpg", quality=85)
        review_page(folder, DOCS / "review.jpg")


if __name__ == "__main__":
    main()
