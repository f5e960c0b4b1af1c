"""Runs the stages on one document. Earlier output is replaced only once they have all succeeded.

Stages are imported where they are needed, so that a build with nothing to do is instant.
"""

import datetime
import math
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.errors import Notice, RetirageError
from pipeline.jobs.attachment import Recipe
from pipeline.jobs.folder import DRAFT, locked, save_files
from pipeline.jobs.job import Job
from pipeline.jobs.presses import press_for
from pipeline.jobs.reading import corrected, identity_of, read_source
from pipeline.model.document import Deck, Document
from pipeline.model.printing import PrintOptions
from pipeline.model.reading import Reading
from pipeline.report import listings
from pipeline.storage.cache import digests_under
from pipeline.storage.workspace import SHIPPED, readable, visible_files, write_atomic

if TYPE_CHECKING:
    from pipeline.render.helpers import Helpers

_Outcome = tuple[Document, list[Notice], int | None, str]


@dataclass
class Build:
    """Each stage adds to `files`, and `save` writes them."""

    job: Job
    # Without a number, all cores read, and one renders: a script may not be able to start processes.
    cores: int | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    change_count: int | None = None

    def run(self, path: Path) -> None:
        """Runs every stage and saves, unless no input and no output has changed."""
        job, said_once = self.job, list[str]()

        def run() -> _Outcome:
            document = self._run_stages(path)
            said_once.extend(save_files(job.workspace, job.name, self.files | job.pictures))
            # The corrections too, in case they were edited during the build.
            for file in (*(job.folder / name for name in self.files | job.pictures), job.corrections_file):
                if file:
                    job.cache.track(file)
            job.cache.prune()
            return document, job.notices, self.change_count, str(job.corrections_file or "")

        outcome: Any = _Outcome
        inputs = self._inputs(path)
        with locked(job.workspace, job.name, partial(job.progress, "waiting for another build", 0)):
            job.document, notices, self.change_count, file = job.cache.get(inputs, outcome, run)
        job.notices, job.corrections_file = notices + said_once, Path(file) if file else None
        self.files, job.pictures = {}, {}
        # What is printed next must not depend on the outputs tracked above.
        del job.cache

    def _inputs(self, path: Path) -> object:
        job, sources = self.job, self.job.workspace.named_sources()
        roots = (job.workspace.root, SHIPPED)
        decided = digests_under(*(root / folder for root in roots for folder in ("corrections", "templates")))
        # An original may gain a page, which no digest of its other pages would tell.
        pages = [(name, len(visible_files(each)) if each.is_dir() else 1) for name, each in sources.items()]
        request = job.name, job.flags, job.use_fixes, job.as_of, job.paper, datetime.date.today()
        return identity_of(path), decided, pages, request

    def _run_stages(self, path: Path) -> Document:
        from pipeline.render.press import BATCH

        reading = self.ocr(path)
        with closing(self._helpers):
            if not (self.job.folder / "data.json").exists():
                # Every card is to be rendered, and correcting takes one core only.
                self._helpers.stand_by(math.ceil(len(reading.regions) / BATCH) if reading.kind == "deck" else 0)
            document = self.structure(self.correct(reading))
            self._render_or_draft(document)
        return document

    @cached_property
    def _helpers(self) -> "Helpers":
        from pipeline.render.helpers import Helpers

        return Helpers(self.cores or 1)

    def _render_or_draft(self, document: Document) -> None:
        from pipeline.render.faces.fitting import DoesNotFitError

        try:
            self.render(document)
        except RetirageError as error:
            # The text is needed to write the fix, and with no earlier PDF there is nothing for it to contradict.
            if not self.job.pdf.exists():
                self.save()
            if isinstance(error, DoesNotFitError):
                self._save_draft(error)
            raise

    def _save_draft(self, error: RetirageError) -> None:
        from pipeline.render.impose.imposition import print_cards

        press, path = press_for(self.job, PrintOptions(paper=self.job.paper, overflow="draft")), self.job.folder / DRAFT
        write_atomic(path, print_cards(press, press.deck.cards))
        error.remedy += f" See {path}."

    def write_text(self, path: Path) -> Document:
        """Every stage but the last."""
        return self.structure(self.correct(self.ocr(path)))

    def ocr(self, path: Path) -> Reading:
        job = self.job
        reading = read_source(job, path, self.cores)
        root, whole = job.workspace.root.resolve(), path.resolve()
        place = whole.relative_to(root) if whole.is_relative_to(root) else whole
        recipe = Recipe(readable(place.as_posix()), job.flags, job.use_fixes, job.paper)
        recipe.corrections = job.corrections_file.name if job.corrections_file else None
        self.files |= {"recipe.json": listings.as_json(recipe), "ocr.json": listings.as_json(reading)}
        self.files["ocr.txt"] = listings.reading_listing(reading).encode()
        return reading

    def correct(self, reading: Reading) -> Reading:
        reading = corrected(self.job, reading)
        self.change_count = sum(len(paragraph.changes) for paragraph in reading.paragraphs)
        self.files["corrected.json"] = listings.as_json(reading)
        self.files["changes.txt"] = listings.change_listing(reading).encode()
        return reading

    def structure(self, reading: Reading) -> Document:
        self.job.progress("structuring", 0.85)
        self.describe(document := self.job.replay(reading), reading)
        return document

    def describe(self, document: Document, reading: Reading) -> None:
        from pipeline.report import outputs
        from pipeline.report.report import report_html

        if isinstance(document, Deck):
            self.files["cards.csv"] = outputs.as_csv(document)
        self.files |= {"data.json": listings.as_json(document), "text.md": outputs.as_markdown(document).encode()}
        self.files["report.html"] = report_html(document, reading, self.job.original).encode()

    def render(self, document: Document) -> None:
        from pipeline.render.faces.sheets import render_sheet
        from pipeline.render.impose.imposition import print_cards

        job, flags = self.job, self.job.flags
        job.progress("rendering", 0.88)
        job.document = document
        press = press_for(
            job, PrintOptions(theme=flags.theme, size=flags.size, paper=job.paper, overflow=flags.overflow)
        )
        press.helpers = self._helpers
        self.files[job.pdf.name] = (
            print_cards(press, document.cards) if isinstance(document, Deck) else render_sheet(press)
        )
        if press.doubts and job.reading:
            from pipeline.errata.repainting import add_doubts

            add_doubts(document, press.doubts, job.decisions(job.reading.fingerprint)[0].accept)
            self.describe(document, job.reading)

    def save(self) -> None:
        self.job.notices += save_files(self.job.workspace, self.job.name, self.files | self.job.pictures)
