"""The two slow stages of a document, each kept in the cache: its source as read, and as corrected."""

from functools import partial
from pathlib import Path

from msgspec.structs import replace

from pipeline.config import lookup
from pipeline.jobs.borrowing import borrow_art
from pipeline.jobs.job import Job
from pipeline.model.document import Document
from pipeline.model.reading import Reading
from pipeline.storage.cache import digest_of, digests_under

# Of a build's time.
_READING_SHARE = 0.75


def identity_of(source: Path) -> object:
    return ascii(source), digests_under(source) if source.is_dir() else digest_of(source)


def open_source(job: Job, path: Path) -> Document:
    return job.replay(corrected(job, read_source(job, path)))


def read_source(job: Job, path: Path, cores: int | None = None) -> Reading:
    from pipeline.ocr import Source

    job.progress("reading", 0)
    job.source, source = path, Source(path, job.flags.encoding)
    corrections, settings = job.decisions(source.fingerprint)
    if settings.encoding != job.flags.encoding:
        source = Source(path, settings.encoding)
    gathers = corrections.gather
    if gathers and corrections.fingerprint != source.fingerprint:
        gathers = []
        job.notices.append(
            f"{job.corrections_file}: [[gather]] entries are skipped, as they are for another source."
            f' If they do fit this one, write fingerprint = "{source.fingerprint}".'
        )
    settings = replace(settings, game=None, theme=None, size=None, typography=None, overflow=None, original=None)
    cache = job.cache.of("ocr")
    read = partial(
        source.read, settings, gathers, cores, cache, lambda done: job.progress("reading", _READING_SHARE * done)
    )
    inputs = (identity_of(path), settings, [replace(entry, where="", line=0) for entry in gathers])
    reading, pictures = cache.get(inputs, tuple[Reading, dict[str, str]], read, lambda result: result[1].values())
    job.pictures = {name: cache.folder / kept for name, kept in pictures.items()}
    if not source.is_scanned:
        job.pictures |= borrow_art(reading, job.workspace, partial(_read_another, job))
    job.notices += reading.notices
    return reading


def _read_another(job: Job, name: str, source: Path) -> tuple[Reading, dict[str, Path]]:
    other = Job(job.workspace, name, progress=job.progress)
    return read_source(other, source), other.pictures


def corrected(job: Job, reading: Reading) -> Reading:
    job.progress("correcting", _READING_SHARE)
    workspace, (_, settings) = job.workspace, job.decisions(reading.fingerprint)

    def correct() -> Reading:
        from pipeline.correct import correct_reading

        name = settings.game or reading.game or lookup.pick_game(workspace, lookup.text_of(reading), reading.lang)
        reading.game = None if not name or name.lower() == lookup.NO_GAME else name
        correct_reading(reading, lookup.load_game(workspace, name), settings.typography is not False)
        return reading

    games = {name: digest_of(path) for name, path in workspace.lookup("corrections/games/*.toml").items()}
    return job.cache.of("correct").get((reading, settings.game, games, settings.typography), Reading, correct)
