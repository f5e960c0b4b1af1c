"""A cards.csv or a data.json that is built as a source takes its art from the scan that it came from."""

from collections.abc import Callable
from pathlib import Path

from pipeline.errors import Message
from pipeline.jobs.attachment import built_fingerprint, fingerprint_of
from pipeline.model.reading import Reading
from pipeline.storage.textfile import read_json
from pipeline.storage.workspace import Workspace

Pictures = dict[str, Path]


def borrow_art(
    reading: Reading, workspace: Workspace, read: Callable[[str, Path], tuple[Reading, Pictures]]
) -> Pictures:
    """The pictures by name. Cards whose art is not to be had lose it, with a notice. `read` reads a source again."""
    wanted = {region.origin.crop for region in reading.regions} | {reading.back}
    wanted |= {region.origin.drawing.pdf for region in reading.regions if region.origin.drawing}
    scan, pictures = _lender(reading.scan, workspace, read)
    found = {name: path for name, path in pictures.items() if name in wanted and path.is_file()}
    reading.sizes |= {name: size for name, size in scan.sizes.items() if name in found} if scan else {}
    lost = [region.origin for region in reading.regions if region.origin.crop and region.origin.crop not in found]
    for origin in lost:
        origin.crop = origin.illustration = origin.drawing = None
        origin.texts = []
    if reading.back not in found:
        reading.back, reading.card_back = None, None if reading.card_back == "scan" else reading.card_back
    if lost:
        reading.notices.append(Message.of("art-gone", count=len(lost)))
    return found


def _lender(
    fingerprint: str | None, workspace: Workspace, read: Callable[[str, Path], tuple[Reading, Pictures]]
) -> tuple[Reading | None, Pictures]:
    for listing in sorted(workspace.out.glob("*/ocr.json")) if fingerprint else []:
        if built_fingerprint(workspace, listing.parent.name) == fingerprint:
            scan: Reading = read_json(listing, Reading, "build")
            names = [*scan.sizes, scan.back, *(r.origin.drawing.pdf for r in scan.regions if r.origin.drawing)]
            return scan, {name: listing.parent / name for name in names if name}
    for name, source in workspace.named_sources().items() if fingerprint else []:
        if fingerprint_of(source) == fingerprint:
            return read(name, source)
    return None, {}
