"""Files dropped on the page. They are checked before they enter raw/, and no source is ever lost to one."""

import re
import shutil
import tempfile
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from pipeline.errors import RetirageError
from pipeline.jobs import library
from pipeline.jobs.attachment import fingerprint_of
from pipeline.jobs.editing import CorrectionsFile
from pipeline.jobs.reading import open_source, read_source
from pipeline.model.document import Deck
from pipeline.model.wording import has_art
from pipeline.ocr import Source
from pipeline.review.desk import Desk
from pipeline.review.web import QuestionError
from pipeline.storage.cache import digest_of
from pipeline.storage.workspace import ORIGINAL_THEME, Workspace, natural_order, visible_files

LARGEST_UPLOAD = 500_000_000
_DEVICES = re.compile(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


@dataclass
class Drop:
    """One document's worth of files."""

    files: list[Path]
    name: str
    is_pages: bool = False
    # The document that is there already under that name.
    rival: str | None = None

    @property
    def question(self) -> QuestionError:
        if self.is_pages:
            return QuestionError.of("pictures-exist", name=self.rival).asking("new", "add")
        return QuestionError.of("file-exists", name=self.rival).asking("both", "replace")


def safe_name(name: str) -> str:
    name = unicodedata.normalize("NFC", re.split(r"[\\/]", name)[-1])
    name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", name).lstrip(".~ ").rstrip(". ")
    name = name.encode(errors="replace")[-200:].decode(errors="ignore")
    return f"_{name}" if not name or _DEVICES.match(name) else name


def staged(workspace: Workspace, files: list[tuple[str, IO[bytes]]]) -> list[Path]:
    """In a new folder, which the caller removes."""
    names = [safe_name(name) for name, _ in files]
    if not names:
        raise RetirageError.of("bad-form", input="files")
    if len({name.casefold() for name in names}) < len(names):
        raise RetirageError.of("same-names")
    workspace.cache_folder.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=".drop-", dir=workspace.cache_folder))
    for name, (_, stream) in zip(names, files, strict=True):
        with (folder / name).open("wb") as copy:
            shutil.copyfileobj(stream, copy)
    return sorted((folder / name for name in names), key=natural_order)


def drops_of(workspace: Workspace, files: list[Path], by_stem: bool) -> list[Drop]:
    """Pictures dropped together are the pages of one document. `by_stem` makes deck.png a rival of deck.pdf."""
    sources = workspace.named_sources()
    pictures = [path for path in files if _is_a_picture(path)]
    prefix = pictures and (pictures[0].stem.rstrip("0123456789 _-.()") or pictures[0].stem)
    folders = {name.casefold(): name for name, path in sources.items() if path.is_dir()}
    drops = []
    if prefix and (len(pictures) > 1 or prefix.casefold() in folders):
        drops.append(Drop(pictures, prefix, True, folders.get(prefix.casefold())))
        files = [path for path in files if path not in pictures]
    for path in files:
        same = [name for name, own in sources.items() if own.name.casefold() == path.name.casefold()]
        alike = [
            name for name, own in sources.items() if by_stem and library.stem_of(own).casefold() == path.stem.casefold()
        ]
        drops.append(Drop([path], path.stem, False, next(iter(same + alike), None)))
    return drops


def _is_a_picture(path: Path) -> bool:
    try:
        return Source(path).is_scanned and path.suffix.lower() != ".pdf"
    except RetirageError:
        return False


def is_there_already(desk: Desk, drop: Drop) -> bool:
    if not drop.rival:
        return False
    source = desk.source(drop.rival)
    return set(map(digest_of, drop.files)) <= set(
        map(digest_of, visible_files(source) if source.is_dir() else [source])
    )


def store(desk: Desk, drop: Drop, choice: str | None) -> str:
    """The name of its document. `choice` answers the drop's question."""
    workspace, raw = desk.workspace, desk.workspace.root / "raw"
    if drop.rival and is_there_already(desk, drop):
        return drop.rival
    if drop.rival and not choice:
        raise drop.question
    for file in drop.files:
        Source(file).check()
    if drop.rival and choice in ("add", "replace") and drop.is_pages:
        add_pages(desk, drop.rival, drop.files)
        return drop.rival
    if drop.rival and choice == "replace":
        _read_first(desk, drop.rival, drop.files[0])
        library.replace_source(workspace, drop.rival, desk.source(drop.rival), drop.files[0])
        return drop.rival
    is_taken = drop.rival or (drop.is_pages and drop.name.casefold() in map(str.casefold, desk.sources()))
    name = library.free_name(workspace, drop.name) if is_taken else drop.name
    target = raw / (name if drop.is_pages else name + drop.files[0].suffix)
    library.move_all([(file, target / file.name if drop.is_pages else target) for file in drop.files])
    name = workspace.name_of(target, [])
    _start_corrections(desk, name)
    return name


def add_pages(desk: Desk, name: str, files: list[Path]) -> None:
    """Those that it has already are left out."""
    source = desk.source(name)
    for scan in map(Source, [source, *files]):
        if not scan.is_scanned:
            raise RetirageError.of("pages-are-scans", scan.path)
        scan.check()
    known = set(map(digest_of, visible_files(source) if source.is_dir() else [source]))
    if new := [file for file in files if digest_of(file) not in known]:
        library.add_pages(desk.workspace, name, source, new)
        # Its steps would bring back the fingerprint of the shorter source.
        desk.journals.pop(name, None)


def _read_first(desk: Desk, name: str, file: Path) -> None:
    """With the document's settings, or failing that with none."""
    try:
        read_source(desk.unread(name), file)
    except RetirageError:
        try:
            read_source(replace(desk.unread(name), use_fixes=False), file)
        except RetirageError as error:
            raise RetirageError.of("not-replaced", file, why=error.message) from error


def _start_corrections(desk: Desk, name: str) -> None:
    """A deck with art prints like the original, and a twin gets a copy of its own. The build tells of a failure."""
    job = desk.unread(name)
    try:
        document = open_source(job, desk.source(name))
    except RetirageError:
        return
    file = CorrectionsFile(job, fingerprint_of(desk.source(name)))
    if isinstance(document, Deck) and has_art(document) and not job.corrections_file:
        file.set("theme", ORIGINAL_THEME)
    if file.is_changed or (job.attached and job.attached.is_a_twins):
        file.save()
