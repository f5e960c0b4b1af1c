"""Runs the stages on one document. Earlier output is replaced only once they have all succeeded.

Stages are imported where they are needed, so that a build with nothing to do is instant.
"""

import datetime
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from pipeline.config import lookup
from pipeline.errors import Notice, RetirageError
from pipeline.jobs.attachment import Attached, Recipe, attached_to, parsed
from pipeline.jobs.borrowing import borrow_art
from pipeline.jobs.folder import DRAFT, locked, save_files
from pipeline.model.corrections import Corrections, Entry, Settings, Withdraw
from pipeline.model.document import Card, Deck, Document
from pipeline.model.doubt import Doubt
from pipeline.model.game import Game
from pipeline.model.printing import PrintOptions
from pipeline.model.reading import Reading
from pipeline.report import listings
from pipeline.storage.cache import Cache, digest_of, digests_under
from pipeline.storage.textfile import read_json
from pipeline.storage.workspace import SHIPPED, Workspace, readable, visible_files, write_atomic

if TYPE_CHECKING:
    from pipeline.jobs.translation import Lender
    from pipeline.render.press import Press

# Told what is under way, and how much of the document is done, from 0 to 1.
Progress = Callable[[str, float], None]
_Outcome = tuple[Document, list[Notice], int | None, str]


@dataclass
class Job:
    """One document's way through the stages. Each stage adds to `files`, and `save` writes them."""

    workspace: Workspace
    name: str
    flags: Settings = field(default_factory=Settings)
    use_fixes: bool = True
    as_of: datetime.date | None = None
    paper: str | None = None
    progress: Progress = lambda stage, done: None
    render_cores: int = 1
    # Corrections to try, in place of those in the file.
    draft: str | None = None
    # The folder of a data.json that was named by its path.
    elsewhere: Path | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    # Those of the reading, which wait in the cache.
    pictures: dict[str, Path] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    proposals: list[tuple[Doubt, Entry]] = field(default_factory=list)
    withdrawn: list[tuple[Card, Withdraw]] = field(default_factory=list)
    change_count: int | None = None
    # Once it has been read.
    source: Path | None = None
    reading: Reading | None = None
    document: Document | None = None
    corrections_file: Path | None = None
    attached: Attached | None = None
    # By name, the originals that were opened. Copies of a job share them. None where it is itself one.
    lenders: "dict[str, Lender | None] | None" = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        return self.elsewhere or self.workspace.out / self.name

    @property
    def result(self) -> Document:
        assert self.document
        return self.document

    @property
    def pdf(self) -> Path:
        return self.folder / ("cards.pdf" if isinstance(self.document, Deck) else "sheet.pdf")

    @property
    def own_corrections_file(self) -> Path:
        """The first edit to a shipped file copies it here."""
        return self.workspace.root / "corrections" / (self.corrections_file or Path(f"{self.name}.toml")).name

    @cached_property
    def cache(self) -> Cache:
        return Cache(self.workspace.check_output(self.workspace.out) / self.workspace.cache_folder.name)

    def build(self, path: Path, jobs: int | None = None) -> None:
        """Runs every stage and saves, unless no input and no output has changed."""
        roots = (self.workspace.root, SHIPPED)
        decided = digests_under(*(root / folder for root in roots for folder in ("corrections", "templates")))
        sources = self.workspace.named_sources()
        request = (
            self.name,
            list(sources),
            self.flags,
            self.use_fixes,
            self.as_of,
            self.paper,
            datetime.date.today(),
            # An original may gain a page, which no digest of its other pages would tell.
            [(name, len(visible_files(each))) for name, each in sources.items() if each.is_dir()],
        )
        said_once: list[str] = []

        def run() -> _Outcome:
            document = self._run_stages(path, jobs)
            said_once.extend(save_files(self.workspace, self.name, self.files | self.pictures))
            # The corrections too, in case they were edited during the build.
            for file in [
                *(self.folder / name for name in self.files | self.pictures),
                *filter(None, [self.corrections_file]),
            ]:
                self.cache.track(file)
            self.cache.prune()
            return document, self.notices, self.change_count, str(self.corrections_file or "")

        outcome: Any = _Outcome
        with locked(self.workspace, self.name, partial(self.progress, "waiting for another build", 0)):
            self.document, notices, self.change_count, file = self.cache.get(
                (_identity(path), decided, request), outcome, run
            )
        self.notices, self.corrections_file, self.files = notices + said_once, Path(file) if file else None, {}
        self.pictures = {}
        # What is printed next must not depend on the outputs tracked above.
        del self.cache

    def _run_stages(self, path: Path, jobs: int | None) -> Document:
        from pipeline.render.faces.fitting import DoesNotFitError

        document = self.structure(self.correct(self.ocr(path, jobs)))
        try:
            self.render(document)
        except RetirageError as error:
            # The text is needed to write the fix, and with no earlier PDF there is nothing for it to contradict.
            if not self.pdf.exists():
                self.save()
            if isinstance(error, DoesNotFitError):
                self._save_draft(error)
            raise
        return document

    def _save_draft(self, error: RetirageError) -> None:
        from pipeline.render.impose.imposition import print_cards

        press = self.press(PrintOptions(paper=self.paper, overflow="draft"))
        write_atomic(self.folder / DRAFT, print_cards(press, press.deck.cards))
        error.remedy += f" See {self.folder / DRAFT}."

    def ocr(self, path: Path, jobs: int | None = None) -> Reading:
        from pipeline.ocr import Source

        self.progress("reading", 0)
        self.source, source = path, Source(path, self.flags.encoding)
        corrections, settings = self.decisions(source.fingerprint)
        if settings.encoding != self.flags.encoding:
            source = Source(path, settings.encoding)
        gathers = corrections.gather
        if gathers and corrections.fingerprint != source.fingerprint:
            gathers = []
            self.notices.append(
                f"{self.corrections_file}: [[gather]] entries are skipped, as they are for another source."
                f' If they do fit this one, write fingerprint = "{source.fingerprint}".'
            )
        settings = replace(settings, game=None, theme=None, size=None, typography=None, overflow=None, original=None)
        read = partial(
            source.read,
            settings,
            gathers,
            jobs,
            self.cache.of("ocr"),
            lambda done: self.progress("reading", 0.75 * done),
        )
        inputs = (_identity(path), settings, [replace(entry, where="", line=0) for entry in gathers])
        reading, pictures = self.cache.of("ocr").get(
            inputs, tuple[Reading, dict[str, str]], read, lambda result: result[1].values()
        )
        self.pictures = {name: self.cache.folder / kept for name, kept in pictures.items()}
        if not source.is_scanned:
            self.pictures |= borrow_art(reading, self.workspace, self._read_another)
        self.notices += reading.notices
        root, whole = self.workspace.root.resolve(), path.resolve()
        place = whole.relative_to(root) if whole.is_relative_to(root) else whole
        recipe = Recipe(readable(place.as_posix()), self.flags, self.use_fixes, self.paper)
        recipe.corrections = self.corrections_file.name if self.corrections_file else None
        self.files |= {"recipe.json": listings.as_json(recipe), "ocr.json": listings.as_json(reading)}
        self.files["ocr.txt"] = listings.reading_listing(reading).encode()
        return reading

    def _read_another(self, name: str, source: Path) -> tuple[Reading, dict[str, Path]]:
        other = Job(self.workspace, name, progress=self.progress)
        return other.ocr(source), other.pictures

    def correct(self, reading: Reading) -> Reading:
        self.progress("correcting", 0.75)
        _, settings = self.decisions(reading.fingerprint)

        def corrected() -> Reading:
            from pipeline.correct import correct_reading

            name = settings.game or reading.game
            name = name or lookup.pick_game(self.workspace, lookup.text_of(reading), reading.lang)
            reading.game = None if not name or name.lower() == lookup.NO_GAME else name
            correct_reading(reading, lookup.load_game(self.workspace, name), settings.typography is not False)
            return reading

        games = {name: digest_of(path) for name, path in self.workspace.lookup("corrections/games/*.toml").items()}
        result = self.cache.of("correct").get((reading, settings.game, games, settings.typography), Reading, corrected)
        self.change_count = sum(len(paragraph.changes) for paragraph in result.paragraphs)
        self.files["corrected.json"] = listings.as_json(result)
        self.files["changes.txt"] = listings.change_listing(result).encode()
        return result

    def structure(self, reading: Reading) -> Document:
        self.progress("structuring", 0.85)
        self._describe(document := self.replay(reading), reading)
        return document

    def _describe(self, document: Document, reading: Reading) -> None:
        from pipeline.report import outputs
        from pipeline.report.report import report_html

        if isinstance(document, Deck):
            self.files["cards.csv"] = outputs.as_csv(document)
        self.files |= {"data.json": listings.as_json(document), "text.md": outputs.as_markdown(document).encode()}
        self.files["report.html"] = report_html(document, reading, self.original).encode()

    def replay(self, reading: Reading) -> Document:
        """The document, after its fixes and errata."""
        from pipeline.errata import Replay
        from pipeline.structure import structure
        from pipeline.structure.variants import describe_variants

        corrections, settings = self.decisions(reading.fingerprint)
        game = lookup.load_game(self.workspace, reading.game)
        document = structure(reading, game, self.name)
        icons = self.workspace.lookup("templates/*/icons/*") if reading.icons else ()
        replay = Replay(document, reading, self.typesetter(reading), icons)
        translate = partial(self._translate, document, reading, game)
        replay.run(corrections, self.as_of or datetime.date.today(), game, translate)
        document.theme = settings.theme or document.theme
        if isinstance(document, Deck):
            document.size = settings.size or document.size
            document.overflow = settings.overflow
            describe_variants(document, game)
        self.notices += replay.notices
        self.reading, self.document, self.proposals = reading, document, replay.proposals
        self.withdrawn = replay.withdrawn
        return document

    def _translate(self, document: Document, reading: Reading, game: Game) -> None:
        if name := self.decisions(reading.fingerprint)[1].original or reading.original:
            from pipeline.jobs.originals import set_beside_original

            set_beside_original(self, name, document, reading, game)

    @property
    def original(self) -> Deck | None:
        """The deck that this one translates, once it has been replayed."""
        return next((lender.deck for lender in (self.lenders or {}).values() if lender), None)

    def render(self, document: Document) -> None:
        from pipeline.render.faces.sheets import render_sheet
        from pipeline.render.impose.imposition import print_cards

        self.progress("rendering", 0.88)
        self.document = document
        press = self.press(
            PrintOptions(theme=self.flags.theme, size=self.flags.size, paper=self.paper, overflow=self.flags.overflow)
        )
        press.cores = self.render_cores
        self.files[self.pdf.name] = (
            print_cards(press, document.cards) if isinstance(document, Deck) else render_sheet(press)
        )
        if press.doubts and self.reading:
            from pipeline.errata.repainting import add_doubts

            add_doubts(document, press.doubts, self.decisions(self.reading.fingerprint)[0].accept)
            self._describe(document, self.reading)

    def press(self, options: PrintOptions) -> "Press":
        from pipeline.render.press import Press

        # A data.json from elsewhere may name a game that is not here.
        games = [name.lower() for name in self.workspace.lookup("corrections/games/*.toml")]
        name = (self.result.game or "").lower()
        game = lookup.load_game(self.workspace, name if name in games else None)
        options = lookup.with_printer(self.workspace, options)
        places = (self.workspace, self.cache.of("render"), options, self.folder, self.pictures)
        return Press(self.result, *places, game.terms, self.notices, game_theme=game.theme, read_back=self._read_back)

    def _read_back(self, line: Any) -> Iterator[str]:
        from pipeline.ocr.scan.lines.readback import readings

        return readings(line, self.result.lang)

    def load(self, file_name: str, record_type: Any, made_by: str) -> Any:
        """An earlier stage's file."""
        return read_json(self.folder / file_name, record_type, made_by)

    def save(self) -> None:
        self.notices += save_files(self.workspace, self.name, self.files | self.pictures)

    def decisions(self, fingerprint: str) -> tuple[Corrections, Settings]:
        """The document's corrections, and its settings with the flags on top."""
        if self.use_fixes and not self.attached:
            self.attached = attached_to(self.workspace, self.name, fingerprint)
            self.corrections_file = self.attached.file
            self.notices += self.attached.notices
        corrections = self.attached.corrections if self.attached and self.use_fixes else Corrections()
        if self.draft is not None and self.use_fixes:
            corrections = parsed(self.draft, self.own_corrections_file)
        chosen = {key: getattr(self.flags, key) for key in Settings.__struct_fields__}
        return corrections, Settings(**{k: getattr(corrections, k) if v is None else v for k, v in chosen.items()})

    def typesetter(self, reading: Reading) -> Callable[[str], str]:
        """For the words that a person types."""
        from pipeline.correct import typeset_text

        is_wanted = self.decisions(reading.fingerprint)[1].typography is not False
        return partial(typeset_text, lang=reading.lang) if is_wanted else str


def _identity(source: Path) -> object:
    return ascii(source), digests_under(source) if source.is_dir() else digest_of(source)
