"""diff and edition."""

import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli import options
from pipeline.errors import RetirageError
from pipeline.model.printing import PrintOptions
from pipeline.storage.workspace import Workspace, write_atomic

if TYPE_CHECKING:
    from pipeline.jobs.job import Job
    from pipeline.model.difference import Comparison

_SUFFIXES = {"text": ".txt", "markdown": ".md", "pdf": ".pdf", "docx": ".docx"}
# Programs would take plain text under these names for a damaged file.
_NOT_TEXT = (".pdf", ".docx", ".doc", ".odt", ".rtf", ".xlsx", ".xls", ".ods", ".png", ".jpg", ".html", ".json")


@click.command()
@click.argument("first", metavar="DOC|OLD")
@click.argument("second", metavar="[NEW]", required=False)
@click.option("--since", type=options.DATE, help="What errata changed, from that day on.")
@click.option("--format", "form", type=click.Choice(list(_SUFFIXES)), help="By default, from -o's suffix.")
@click.option("-o", "--output", type=options.FILE, metavar="FILE", help="A .md for a forum, a .docx, or a .pdf.")
@options.together(options.only, options.as_of, options.paper, options.theme, options.out)
def diff(
    first: str,
    second: str | None,
    since: datetime.date | None,
    form: str | None,
    output: Path | None,
    only: tuple[str, ...],
    as_of: datetime.date | None,
    out: Path | None,
    **flags: Any,
) -> None:
    """Show what changed, word by word: by all the errata of DOC, by those --since a date, or from OLD to NEW.

    OLD and NEW are each a data.json, a document's name or a saved edition's.
    """
    from pipeline.compare.announcement import as_markdown, as_text
    from pipeline.jobs.changes import notice_pdf
    from pipeline.jobs.exporting import notice_docx
    from pipeline.language import load_language

    workspace = Workspace.find(out=out)
    suffix = output.suffix.lower() if output else ""
    form = form or next((name for name, own in _SUFFIXES.items() if own == suffix), "text")
    if suffix in _NOT_TEXT and suffix != _SUFFIXES[form]:
        raise RetirageError.of("wrong-suffix", output, form=form, suffixes=list(_SUFFIXES.values()))
    job, comparison = _compared(workspace, first, second, since, as_of, options.listed(only))
    if form in ("pdf", "docx"):
        output = output or workspace.out / job.name / f"errata.{form}"
        content = (notice_pdf if form == "pdf" else notice_docx)(job, comparison, PrintOptions(**flags))
    elif form == "markdown":
        content = as_markdown(comparison, load_language(job.result.lang).phrases).encode()
    else:
        content = as_text(comparison, lambda edit, words: words).encode()
    if output:
        write_atomic(workspace.check_output(output), content)
    elif form == "text":
        show(comparison)
    else:
        click.echo(content, nl=False)
    kinds = [difference.kind for difference in comparison.differences]
    counts = ", ".join(f"{kinds.count(kind)} {kind}" for kind in dict.fromkeys(kinds)) or "no change"
    click.echo(f"{job.name}: {counts}" + (f". Wrote {output}" if output else ""), err=True)


def _compared(
    workspace: Workspace,
    first: str,
    second: str | None,
    since: datetime.date | None,
    as_of: datetime.date | None,
    only: list[str],
) -> tuple["Job", "Comparison"]:
    from pipeline.jobs.changes import changes_between, changes_since, first_erratum
    from pipeline.jobs.documents import find_edition, known_names, open_document, open_edition
    from pipeline.jobs.printing import Selection, select_cards
    from pipeline.model.document import Deck

    names = known_names(workspace)
    if not second and not since and first not in names and (saved := find_edition(workspace, first)):
        second = saved.parent.name
    if not second:
        job = open_document(workspace, first, as_of or datetime.date.today())
        cards = select_cards(job.result, Selection(only)) if only and isinstance(job.result, Deck) else None
        return job, changes_since(job, since or first_erratum(job.result), cards)
    if since or only:
        raise click.UsageError("--since and --only go with one DOC, and not with OLD and NEW")
    if first in names and second not in names and find_edition(workspace, second, first):
        # A saved edition is older than the document itself, in whichever order they are typed.
        first, second = second, first
    job = (
        open_document(workspace, second, as_of) if as_of else open_edition(workspace, second, first.rpartition("@")[0])
    )
    return job, changes_between(open_edition(workspace, first, job.name).result, job.result)


def show(comparison: "Comparison") -> None:
    from pipeline.compare.announcement import as_text

    colours = {"removed": "red", "added": "green"}
    click.echo(as_text(comparison, lambda edit, words: click.style(words, fg=colours.get(edit))), nl=False)


@click.group()
def edition() -> None:
    """Keep a document's data outside build/, to compare with later."""


@edition.command()
@click.argument("doc")
@click.argument("name")
@click.option("--force", is_flag=True, help="Replace an edition of that name.")
@options.out
def save(doc: str, name: str, force: bool, out: Path | None) -> None:
    """Save DOC, from the source that was last built, as the edition NAME."""
    from pipeline.jobs.documents import open_document, save_edition

    path = save_edition(open_document(Workspace.find(out=out), doc, as_built=True), name, force)
    click.echo(f"Saved {path}. Later: retirage diff {path.stem} {path.parent.name}", err=True)


@edition.command("list")
def list_() -> None:
    """Name the saved editions."""
    from pipeline.jobs.documents import editions

    for name in editions(Workspace.find()):
        click.echo(name)


COMMANDS = [diff, edition]
