"""Finds and opens the deck that a document translates."""

import datetime
from dataclasses import replace
from pathlib import Path

from pipeline.config import lookup
from pipeline.errors import Message, RetirageError, did_you_mean
from pipeline.jobs.attachment import fingerprint_of, recipe_of
from pipeline.jobs.job import Job
from pipeline.jobs.reading import corrected, read_source
from pipeline.jobs.translation import Lender, Translation
from pipeline.model.document import Deck, Document
from pipeline.model.game import Game
from pipeline.model.reading import Reading
from pipeline.storage.workspace import visible_files
from pipeline.structure.variants import describe_variants
from pipeline.text.normalise import fold


def set_beside_original(job: Job, name: str, deck: Document, reading: Reading, game: Game) -> None:
    """An original's own original is not followed."""
    if job.lenders is None:
        return
    corrections, settings = job.decisions(reading.fingerprint)
    if name not in job.lenders:
        job.lenders[name] = _open_original(job, name, reading, is_required=bool(settings.original))
    if not (lender := job.lenders[name]):
        return
    if not isinstance(deck, Deck):
        raise RetirageError.of("original-of-sheet", job.name)
    describe_variants(deck, game)
    glossary = lookup.load_game(job.workspace, lender.deck.game).glossary | game.glossary
    translation = Translation(deck, reading, job.pictures, lender, job.notices)
    translation.settle(corrections.pairs, glossary, job.corrections_file)


def _open_original(job: Job, name: str, reading: Reading, is_required: bool) -> Lender | None:
    """With the flags of its last build. None for the document itself, as when --original is given for all of raw/."""
    workspace = job.workspace
    if not (found := _source_of(job, name, "" if is_required else reading.original_fingerprint)):
        if is_required:
            raise RetirageError.of(
                "no-original",
                job.corrections_file or job.name,
                name=name,
                hint=did_you_mean(name, workspace.named_sources()),
            )
        job.notices.append(Message.of("original-gone", name=name))
        return None
    name, source = found
    if name == job.name:
        return None
    other = Job(workspace, name, as_of=job.as_of, progress=job.progress, lenders=None)
    if recipe := recipe_of(workspace, name):
        other.flags = recipe.flags
    theirs = corrected(other, read_source(other, source))
    for file in (*(visible_files(source) if source.is_dir() else [source]), other.folder / "recipe.json"):
        job.cache.track(file)

    def as_of(date: datetime.date | None) -> Deck:
        if not isinstance(deck := replace(other, as_of=date, notices=[]).replay(theirs), Deck):
            raise RetirageError.of("original-no-deck", job.name, name=name)
        return deck

    return Lender(name, as_of(job.as_of), theirs, other.pictures, as_of)


def _source_of(job: Job, name: str, fingerprint: str) -> tuple[str, Path] | None:
    workspace, sources = job.workspace, job.workspace.named_sources()
    others = {known: path for known, path in sources.items() if known != job.name}
    for matches in (str, fold):
        for known, path in (others if fingerprint else others | sources).items():
            if matches(name) in (matches(known), matches(path.name)):
                return known, path
    if fingerprint and (known := next((k for k, path in others.items() if fingerprint_of(path) == fingerprint), "")):
        return known, others[known]
    built = Path(name).parent.name if Path(name).name == "data.json" else Path(name).name
    recipe = recipe_of(workspace, built)
    paths = [workspace.root / recipe.source] if recipe else []
    source = next((each for each in (*paths, Path(name), workspace.root / name) if each.exists()), None)
    return (workspace.name_of(source, []), source) if source else None
