"""The progress bar and the summary. Both go to stderr."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from pipeline.jobs.build import Build
from pipeline.jobs.job import Job, Progress
from pipeline.model.document import Deck, Document, open_doubts
from pipeline.model.wording import has_art, scans_of
from pipeline.report.listings import describe_doubt, open_doubts_line

_MOST_DOUBTS_SHOWN = 12


@contextmanager
def progress_bar(name: str) -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield lambda stage, done: None
        return
    import rich.console
    import rich.progress

    console = rich.console.Console(stderr=True)
    columns = (
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
    )
    with rich.progress.Progress(*columns, console=console, transient=True) as bar:
        task = bar.add_task(name, total=1)
        yield lambda stage, done: bar.update(task, description=f"{name}: {stage}", completed=done)


def summarise(build: Build, has_pdf: bool) -> None:
    job = build.job
    doubts = open_doubts(job.document) if job.document else []
    facts = [_contents(job.document)] if job.document else []
    facts += [_count(build.change_count, "change")] if build.change_count is not None else []
    facts += [_count(len(doubts), "doubt")] if job.document else []
    lines = [click.style(job.name, bold=True) + ": " + (", ".join(facts) or "read")]
    lines += [f"  note: {notice}" for notice in job.notices]
    lines += [
        "  ? " + ": ".join(filter(None, [where, describe_doubt(doubt)])) for where, doubt in doubts[:_MOST_DOUBTS_SHOWN]
    ]
    if len(doubts) > _MOST_DOUBTS_SHOWN:
        lines.append(f"  ? and {len(doubts) - _MOST_DOUBTS_SHOWN} more, in {job.folder / 'report.html'}")
    if doubts:
        lines.append(f"  Next: settle them with `retirage review`, or in {job.own_corrections_file}.")
    if has_pdf and has_art(job.result) and not job.workspace.is_original(job.flags.theme or job.result.theme):
        is_lent = any(origin.foreign for _, origin in scans_of(job.result))
        what = (
            "sets your text on the originals" if is_lent else "prints them as they are, and repaints only your errata"
        )
        lines.append(f"  These cards have art: --theme original {what}.")
    if has_pdf:
        lines.append(f"  Print at 100%: {job.pdf}")
    else:
        lines.append(f"  Wrote {', '.join(build.files)} in {job.folder}")
    click.echo("\n".join(lines), err=True)


def report_output(job: Job, cards: int, where: str) -> None:
    """The summary of a print or an export."""
    lines = [click.style(job.name, bold=True) + ": " + (_count(cards, "card") if cards else _contents(job.result))]
    lines += [f"  note: {notice}" for notice in dict.fromkeys(job.notices)]
    if doubts := open_doubts(job.result):
        lines.append(f"  ? {open_doubts_line(len(doubts))}")
    click.echo("\n".join([*lines, f"  {where}"]), err=True)


def _contents(document: Document) -> str:
    if isinstance(document, Deck):
        total = sum(card.copies for card in document.cards)
        return _count(len(document.cards), "card") + (f" ({total} with copies)" if total != len(document.cards) else "")
    return _count(len(document.tables), "table") if document.tables else _count(len(document.blocks), "paragraph")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
