"""Cuts crops again at the source's own resolution, for printing. Pages are read at a lower one."""

import io
from contextlib import closing
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pypdfium2 as pdfium
from msgspec.structs import replace
from PIL import Image

from pipeline.model.geometry import Array, View, corners, decoded
from pipeline.model.png import png
from pipeline.model.reading import Drawing, Lettering, Line, Reading, Region
from pipeline.ocr.scan.load.drawn import matrix_on_page
from pipeline.ocr.scan.load.files import each_page, reading_scale, rgb_of
from pipeline.ocr.scan.records import CardScan, PageScan
from pipeline.storage.cache import Cache

# A4 at 600 dpi, and a photo of 48 million pixels. Paper shows no more.
_FINE_ENOUGH, _FINEST = 6400, 8200
_WORTH_CUTTING_AGAIN = 1.1
# As a share of its page's area.
_LARGE_PICTURE = 0.03
_LIGHT_CELLS = (24, 24)
# The focal length of a phone's usual lens, in lengths of its picture; and the least foreshortening that is undone.
_FOCAL_LENGTH, _ASLANT = 0.8, 0.04
# In tones: two crops that differ by no more are lit alike.
_SAME_LIGHT = 1
# Gains are held in bytes, in which this stands for a gain of 1.
_UNIT_GAIN = 64


def keep_at_their_best(
    reading: Reading, pictures: dict[str, str], pages: list[PageScan], files: list[Path], cache: Cache
) -> None:
    """Replaces crops, scales their boxes to match, and keeps each page that is drawn and not scanned as a PDF."""
    for number, (page, (path, index, source)) in enumerate(zip(pages, each_page(files), strict=True), 1):
        regions = [region for region in reading.regions if region.origin.page == number]
        origins = [origin for origin in (*(r.origin for r in regions), *reading.pages) if origin.page == number]
        own = [*(origin.crop for origin in origins), reading.back]
        scans = {scan.crop: scan for scan in (*page.cards, page.whole) if scan}
        crops = {name: scans[pictures[name]] for name in own if name and pictures[name] in scans}
        for origin in (origin for origin in origins if origin.is_photo and origin.slot):
            origin.stretch = _foreshortening(page.cards[(origin.slot or 1) - 1], page.loaded)
        if _is_drawn(source, page) and (pdf := _page_alone(path, index)):
            pictures[f"pages/{number}.pdf"] = cache.keep(pdf)
            for origin in (origin for origin in origins if origin.crop):
                scan = page.cards[origin.slot - 1] if origin.slot else page.whole
                assert scan
                to_crop = np.reshape(scan.cut.matrix, (3, 3)) @ _to_pixels(source)
                origin.drawing = Drawing(f"pages/{number}.pdf", to_crop.ravel().tolist())
        elif crops and (finer := _finer(source, path, max(page.loaded))) is not None:
            scale = max(finer.shape) / max(page.loaded)
            for name, scan in crops.items():
                pictures[name] = cache.keep(png(_cut_again(scan, finer, scale, cache)))
                # A sheet's boxes are those of its page too, and the review page draws them there.
                for each in {name, f"pages/{number}.jpg"} if scan is page.whole else {name} & reading.sizes.keys():
                    reading.sizes[each] = _scaled(reading.sizes[each], scale)
            for region in regions:
                _scale_region(region, scale)


def _foreshortening(scan: CardScan, photo: tuple[int, int]) -> float:
    """How much perspective has changed a card's shape in its crop."""
    to_photo = np.array([[1, 0, -photo[0] / 2], [0, 1, -photo[1] / 2], [0, 0, 1]]) @ np.linalg.inv(
        np.reshape(scan.cut.matrix, (3, 3))
    )
    across, down, _ = np.linalg.norm(np.diag([1, 1, _FOCAL_LENGTH * max(photo)]) @ to_photo, axis=0)
    return round(float(down / across), 3) if abs(down / across - 1) > _ASLANT else 1


def _is_drawn(source: Any, page: PageScan) -> bool:
    if isinstance(source, Image.Image):
        return False
    typed = sum(phrase.is_typed for phrase in page.all_phrases)
    return typed > len(page.all_phrases) / 2 or not _resolutions(source)


def _resolutions(page: Any) -> list[float]:
    """Pixels to a point, of each of its large pictures."""
    found = []
    for picture in page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]):
        matrix = matrix_on_page(picture)
        if (area := abs(matrix.a * matrix.d - matrix.b * matrix.c)) > _LARGE_PICTURE * np.prod(page.get_size()):
            found.append(float(np.sqrt(np.prod(picture.get_px_size()) / area)))
    return found


def _page_alone(path: Path, index: int) -> bytes | None:
    """A page as a PDF of its own.

    None if it would look different inside another, where layers and annotations do not follow.
    """
    # It is slow to import, and pictures do without it.
    import pikepdf

    try:
        with pikepdf.open(path) as whole, pikepdf.new() as alone:
            page = whole.pages[index]
            if "/OCProperties" in whole.Root or any(
                each.get("/Subtype") != "/Link" for each in page.get("/Annots", [])
            ):
                return None
            page.Annots = pikepdf.Array()
            alone.pages.append(page)
            alone.remove_unreferenced_resources()
            alone.save(saved := io.BytesIO(), deterministic_id=True)
    except pikepdf.PdfError:
        return None
    return saved.getvalue()


def _to_pixels(page: Any) -> Array:
    """From a PDF's points to its page as it was loaded."""
    width, height = (int(np.ceil(side * reading_scale(page))) for side in page.get_size())
    convert = pdfium.PdfPosConv(page, (0, 0, width, height, 0))
    pixels = corners((0, 0, width, height))
    points = np.array([convert.to_page(int(x), int(y)) for x, y in pixels], np.float32)
    return np.vstack([cv2.getAffineTransform(points[:3], pixels[:3]), [0, 0, 1]])


def _finer(source: Any, path: Path, side: int) -> Array | None:
    if isinstance(source, Image.Image):
        is_finer = max(source.size) > _WORTH_CUTTING_AGAIN * side
        return rgb_of(source, path, _FINE_ENOUGH, _FINEST) if is_finer else None
    scale = min(max(_resolutions(source), default=0), _FINEST / max(source.get_size()))
    if scale < _WORTH_CUTTING_AGAIN * reading_scale(source):
        return None
    with closing(source.render(scale=scale, rev_byteorder=True)) as bitmap:
        return np.array(bitmap.to_numpy()[..., :3])


def _cut_again(scan: CardScan, finer: Array, scale: float, cache: Cache) -> Array:
    """Cuts a finer crop, and lights it as the first was, which may have been evened out."""
    zoom = np.array([[scale, 0, (scale - 1) / 2], [0, scale, (scale - 1) / 2], [0, 0, 1]])
    step = zoom @ np.reshape(scan.cut.matrix, (3, 3)) @ np.linalg.inv(zoom)
    crop = View.of(finer).warped(step, _scaled(scan.size, scale)).image
    first = decoded((cache.folder / scan.crop).read_bytes())
    wanted, found = (cv2.resize(each, _LIGHT_CELLS, interpolation=cv2.INTER_AREA) + 1.0 for each in (first, crop))
    if np.median(abs(wanted - found)) <= _SAME_LIGHT:
        return crop
    gain = cv2.convertScaleAbs(cv2.GaussianBlur(wanted / found, (0, 0), 1), alpha=_UNIT_GAIN)
    return cv2.multiply(crop, cv2.resize(gain, crop.shape[1::-1]), scale=1 / _UNIT_GAIN)


def _scale_region(region: Region, scale: float) -> None:
    region.origin.illustration = region.origin.illustration and _scaled(region.origin.illustration, scale)
    if region.kind != "card":
        region.origin.box = region.origin.box and _scaled(region.origin.box, scale)
    for paragraph in region.paragraphs:
        paragraph.lines, paragraph.twin = (
            [_scaled_line(line, scale) for line in lines] for lines in (paragraph.lines, paragraph.twin)
        )


def _scaled_line(line: Line, scale: float) -> Line:
    words = [replace(word, box=word.box and _scaled(word.box, scale)) for word in line.words]
    if not (old := line.lettering):
        return replace(line, words=words)
    polygon, baseline = _scaled(old.polygon, scale), _scaled(old.baseline, scale)
    return replace(
        line, words=words, lettering=Lettering(polygon, baseline, round(old.size * scale, 1), old.ink, old.ground)
    )


def _scaled(numbers: Any, scale: float) -> Any:
    """Scales a size, a box or several points."""
    if isinstance(numbers, int | float):
        return round(numbers * scale)
    return type(numbers)(_scaled(each, scale) for each in numbers)
