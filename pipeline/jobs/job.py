"""One open document: what people decided about it, and what it says once that is replayed.

Stages are imported where they are needed, so that a build with nothing to do is instant.
"""

import datetime
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pipeline.config import lookup
from pipeline.errors import Notice
from pipeline.jobs.attachment import Attached, attached_to, parsed
from pipeline.model.corrections import Corrections, Entry, Settings, Withdraw
from pipeline.model.document import Card, Deck, Document
from pipeline.model.doubt import Doubt
from pipeline.model.game import Game
from pipeline.model.reading import Reading
from pipeline.storage.cache import Cache
from pipeline.storage.textfile import read_json
from pipeline.storage.workspace import Workspace

if TYPE_CHECKING:
    from pipeline.jobs.translation import Lender

# Told what is under way, and how much of the document is done, from 0 to 1.
Progress = Callable[[str, float], None]


@dataclass
class Job:
    workspace: Workspace
    name: str
    flags: Settings = field(default_factory=Settings)
    use_fixes: bool = True
    as_of: datetime.date | None = None
    paper: str | None = None
    progress: Progress = lambda stage, done: None
    # Corrections to try, in place of those in the file.
    draft: str | None = None
    # The folder of a data.json that was named by its path.
    elsewhere: Path | None = None
    # Those of the reading, which wait in the cache.
    pictures: dict[str, Path] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    proposals: list[tuple[Doubt, Entry]] = field(default_factory=list)
    withdrawn: list[tuple[Card, Withdraw]] = field(default_factory=list)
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
        is_its_own = self.corrections_file and not (self.attached and self.attached.is_a_twins)
        name = self.corrections_file.name if self.corrections_file and is_its_own else f"{self.name}.toml"
        return self.workspace.root / "corrections" / name

    @cached_property
    def cache(self) -> Cache:
        return Cache(self.workspace.check_output(self.workspace.out) / self.workspace.cache_folder.name)

    def replay(self, reading: Reading) -> Document:
        """The document, after its fixes and errata."""
        from pipeline.errata.replay import Replay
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

    def load(self, file_name: str, record_type: Any, made_by: str) -> Any:
        """An earlier stage's file."""
        return read_json(self.folder / file_name, record_type, made_by)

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
