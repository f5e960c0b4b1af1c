"""Runs the stages on one document. Earlier output is replaced only once they have all succeeded."""

import datetime
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from pipeline import decisions, listings, render
from pipeline.cache import cached
from pipeline.correct import correct_reading, typeset_text
from pipeline.errata import apply_corrections
from pipeline.errors import RetirageError
from pipeline.model.corrections import Corrections, Settings
from pipeline.model.document import Deck, Document
from pipeline.model.reading import Reading
from pipeline.ocr import Source
from pipeline.structure import outputs, structure
from pipeline.structure.variants import describe_variants
from pipeline.textfile import read_json
from pipeline.workspace import Workspace, write_atomic

# Told what is under way, and how much of the document is done, from 0 to 1.
Progress = Callable[[str, float], None]


@dataclass
class Job:
    """One document's way through the stages. Each stage adds to `files`, and `save` writes them."""

    workspace: Workspace
    name: str
    flags: Settings = field(default_factory=Settings)
    use_fixes: bool = True
    progress: Progress = lambda stage, done: None
    files: dict[str, bytes | str] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    change_count: int | None = None
    document: Document | None = None
    corrections_file: Path | None = None

    @property
    def folder(self) -> Path:
        return self.workspace.out / self.name

    def build(self, path: Path, jobs: int | None = None) -> None:
        document = self.structure(self.correct(self.ocr(path, jobs)))
        try:
            self.render(document)
        except RetirageError:
            # The text is needed to write the fix, and with no earlier PDF there is nothing for it to contradict.
            if not any(self.folder.glob("*.pdf")):
                self.save()
            raise

    def ocr(self, path: Path, jobs: int | None = None) -> Reading:
        self.progress("reading", 0)
        source = Source(path)
        corrections, settings = self._decisions(source.fingerprint)
        gathers = corrections.gather
        if gathers and corrections.fingerprint != source.fingerprint:
            gathers = []
            self.notices.append(
                f"{self.corrections_file}: [[gather]] entries are skipped, as they are for another source."
                f' If they do fit this one, write fingerprint = "{source.fingerprint}".'
            )
        settings = msgspec.structs.replace(settings, game=None, theme=None, typography=None)
        read = partial(source.read, settings, gathers, jobs, lambda done: self.progress("reading", 0.75 * done))
        if source.is_scanned:
            inputs = (source.fingerprint, path.name, settings, source.reader_version())
            cache_file = self.workspace.out / ".cache" / f"{self.name}.ocr"
            reading, pictures = cached(cache_file, inputs, tuple[Reading, dict[str, bytes]], read)
        else:
            reading, pictures = read()
        self.notices += reading.notices
        self.files |= {
            **pictures,
            "ocr.json": outputs.as_json(reading),
            "ocr.txt": listings.reading_listing(reading),
        }
        return reading

    def correct(self, reading: Reading) -> Reading:
        self.progress("correcting", 0.75)
        _, settings = self._decisions(reading.fingerprint)
        name = (
            settings.game
            or reading.game
            or decisions.pick_game(self.workspace, decisions.text_of(reading), reading.lang)
        )
        game = decisions.load_game(self.workspace, name)
        reading.game = None if not name or name.lower() == decisions.NO_GAME else name

        def corrected() -> Reading:
            correct_reading(reading, game, settings.typography is not False)
            return reading

        cache_file = self.workspace.out / ".cache" / f"{self.name}.correct"
        reading = cached(cache_file, (reading, game, settings.typography), Reading, corrected)
        self.change_count = sum(len(paragraph.changes) for paragraph in reading.paragraphs)
        self.files |= {
            "corrected.json": outputs.as_json(reading),
            "changes.txt": listings.change_listing(reading),
        }
        return reading

    def structure(self, reading: Reading) -> Document:
        self.progress("structuring", 0.85)
        corrections, settings = self._decisions(reading.fingerprint)
        game = decisions.load_game(self.workspace, reading.game)
        document = self.document = structure(reading, game, self.name)
        typeset = str if settings.typography is False else partial(typeset_text, lang=reading.lang)
        self.notices += apply_corrections(document, corrections, reading, typeset, datetime.date.today())
        document.theme = settings.theme or document.theme
        if isinstance(document, Deck):
            describe_variants(document, game)
            self.files["cards.csv"] = outputs.as_csv(document)
        self.files |= {"data.json": outputs.as_json(document), "text.md": outputs.as_markdown(document)}
        return document

    def render(self, document: Document) -> None:
        self.progress("rendering", 0.88)
        self.document = document
        self.files[render.pdf_name(document)] = render.render(document, self.workspace, self.flags.theme)

    def load(self, file_name: str, record_type: Any, made_by: str) -> Any:
        """An earlier stage's file."""
        return read_json(self.folder / file_name, record_type, made_by)

    def save(self) -> None:
        if "cards.csv" in self.files:
            self._keep_edited_csv()
        for name, content in self.files.items():
            write_atomic(self.folder / name, content)
        stale = ["crops/*", "pages/*"] * ("ocr.json" in self.files)
        stale += ["cards.pdf", "sheet.pdf"] * any(name.endswith(".pdf") for name in self.files)
        for path in (path for pattern in stale for path in self.folder.glob(pattern)):
            if path.is_file() and path.relative_to(self.folder).as_posix() not in self.files:
                path.unlink()

    def _keep_edited_csv(self) -> None:
        path = self.folder / "cards.csv"
        if not path.is_file() or (found := path.read_bytes()) == self.files["cards.csv"]:
            return
        try:
            if found == outputs.as_csv(self.load("data.json", Deck, "structure")):
                return
        except RetirageError:
            pass
        copy = path.with_name(f"cards-edited-{datetime.datetime.now():%Y%m%d-%H%M%S-%f}.csv")
        write_atomic(copy, found)
        self.notices.append(f"{path} had been edited: it is kept as {copy.name}. To build from it, move it to raw/.")

    def _decisions(self, fingerprint: str) -> tuple[Corrections, Settings]:
        """The document's corrections, and its settings with the flags on top."""
        corrections = Corrections()
        if self.use_fixes:
            corrections, self.corrections_file = decisions.find_corrections(self.workspace, self.name, fingerprint)
        chosen = {key: getattr(self.flags, key) for key in Settings.__struct_fields__}
        return corrections, Settings(**{k: getattr(corrections, k) if v is None else v for k, v in chosen.items()})
