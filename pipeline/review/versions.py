"""What a form relied on, so that it overwrites nothing that its tab has not shown."""

import hashlib

import msgspec

from pipeline.jobs.job import Job
from pipeline.model.corrections import Settings
from pipeline.report.proofs import Proof
from pipeline.storage.cache import digests_under


def _digest(state: object) -> str:
    return hashlib.sha256(repr(state).encode()).hexdigest()[:20]


def version_of(job: Job) -> str:
    """Changes with any decision on the document."""
    games, own = digests_under(job.workspace.root / "corrections/games"), job.own_corrections_file
    return _digest((games, own.is_file() and own.read_bytes(), job.reading and job.reading.fingerprint, job.result))


def version_of_item(proof: Proof) -> str:
    """Of one card or table, so that a decision on another does not stand in its way."""
    facts = proof.card and (proof.card.number, proof.card.variant, proof.card.copies)
    texts = [(field.key, field.text, field.cell) for field in proof.fields]
    return _digest((facts, texts, [(each.doubt.text, each.doubt.reason) for each in proof.questions]))


def version_of_settings(settings: Settings) -> str:
    return _digest([getattr(settings, field.name) for field in msgspec.structs.fields(Settings)])
