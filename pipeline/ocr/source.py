"""A source: checks it, tells its kind, and has it read."""

import hashlib
from collections.abc import Callable, Container, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.errors import RetirageError
from pipeline.language import load_language
from pipeline.language.detection import detect_language
from pipeline.language.lexicon import load_lexicon
from pipeline.model.corrections import Gather, Settings
from pipeline.model.reading import Reading, check_card_count
from pipeline.ocr.data import datafiles, tabular
from pipeline.ocr.data.headings import Column
from pipeline.ocr.dump.reader import Dump
from pipeline.storage.cache import LARGEST_FILE, Cache, digest_of
from pipeline.storage.textfile import LARGEST_TEXT, read_text, unreadable, without_fences
from pipeline.storage.workspace import readable, visible_files

if TYPE_CHECKING:
    from pipeline.ocr.scan.load.files import Page

_SCANS = (".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".heic", ".heif", ".bmp")
_TEXTS = (".txt", ".text", ".tsv", ".tab", ".md", ".markdown", ".csv", ".json", "")


class Source:
    """A file, or a folder of pages."""

    def __init__(self, path: Path, encoding: str | None = None) -> None:
        self.path = path
        self._suffix = path.suffix.lower()
        self._text = ""
        self.is_scanned = path.is_dir() or self._suffix in _SCANS
        try:
            self._files = self._checked_files()
            if not self.is_scanned and self._suffix not in datafiles.WORKBOOKS:
                self._text = without_fences(read_text(path, encoding=encoding))
            self.fingerprint = self._fingerprint()
        except OSError as error:
            raise unreadable(path, error) from error

    def _checked_files(self) -> list[Path]:
        path = self.path
        if not path.exists():
            raise RetirageError.of("no-file", path)
        files = visible_files(path) if path.is_dir() else [path]
        if not files:
            raise RetirageError.of("empty-folder", path)
        for file in files:
            if path.is_dir() and (not file.is_file() or file.suffix.lower() not in _SCANS):
                raise RetirageError.of("not-a-page", file)
            if file.suffix.lower() not in (*_SCANS, *_TEXTS, *datafiles.WORKBOOKS):
                raise RetirageError.of("unknown-kind", file)
            if file.stat().st_size == 0:
                raise RetirageError.of("empty-file", file)
            if file.stat().st_size > (largest := LARGEST_FILE if self.is_scanned else LARGEST_TEXT):
                raise RetirageError.of("file-too-large", file, megabytes=largest // 10**6)
        return files

    def check(self) -> None:
        """Refuses a damaged scan, without reading it."""
        if self.is_scanned:
            from pipeline.ocr.scan.load.files import count_pages

            count_pages(self._files)

    def pages(self, only: Container[int] | None = None) -> Iterator["Page"]:
        """A scan's, as they are loaded."""
        from pipeline.ocr.scan.load.files import load_pages

        return load_pages(self._files, False, only)

    def columns(self, settings: Settings) -> list[Column]:
        """A spreadsheet's, with what each is taken for."""
        return [] if self.is_scanned else datafiles.columns_in(self.path, self._text, settings.columns or {})

    def _fingerprint(self) -> str:
        """For text: blind to encoding, line ends, blank lines and the blank space around lines."""
        digest = hashlib.sha256()
        if self._text:
            digest.update("\n".join(filter(None, map(str.strip, self._text.split("\n")))).encode())
        else:
            for file in self._files:
                digest.update(digest_of(file).encode())
        return digest.hexdigest()[:16]

    def read(
        self,
        settings: Settings,
        gathers: list[Gather],
        jobs: int | None,
        cache: Cache,
        progress: Callable[[float], None],
    ) -> tuple[Reading, dict[str, str]]:
        """The reading, and for each picture that it refers to, its name in the cache."""
        pictures: dict[str, str] = {}
        if self.is_scanned:
            # The image libraries are slow to import, and text does without them.
            from pipeline.ocr.scan.reading import read_scans

            reading, pictures = read_scans(self._files, settings, jobs, cache, progress)
        else:
            reading = self._read_text(settings, gathers)
        if not any(paragraph.as_read.strip() for paragraph in reading.paragraphs):
            raise RetirageError.of("no-text" if self.is_scanned else "no-typed-text", self.path)
        check_card_count(sum(region.kind == "card" for region in reading.regions), self.path)
        reading.source, reading.fingerprint = readable(self.path.name), self.fingerprint
        return reading, pictures

    def _read_text(self, settings: Settings, gathers: list[Gather]) -> Reading:
        if self._suffix not in datafiles.WORKBOOKS and not self._text.strip():
            raise RetirageError.of("blank-file", self.path)
        if reading := datafiles.read_data(self.path, self._text, settings):
            return reading
        lang = (load_language(settings.lang) if settings.lang else detect_language(self._text)).code
        if settings.kind == "sheet" or (not settings.kind and tabular.holds_tables(self._text)):
            return Reading("", "sheet", lang, "dump", tabular.read_tables(self._text))
        dump = Dump(self._text, load_lexicon(lang))
        if (settings.kind or ("deck" if gathers else dump.kind)) == "text":
            return Reading("", "text", lang, "dump", dump.prose())
        cards, doubts = dump.cards(gathers)
        return Reading("", "deck", lang, "dump", cards, doubts=doubts)
