"""erratum, diff and edition."""

import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli import options
from pipeline.errors import RetirageError
from pipeline.model.printing import PrintOptions
from pipeline.names import slug
from pipeline.workspace import Workspace, write_atomic

if TYPE_CHECKING:
    from pipeline.build import Job
    from pipeline.model.difference import Comparison

_FIELDS = ("title", "number", "variant", "copies", "picture")
_IN_FRENCH = dict(zip(("titre", "numero", "variante", "exemplaires", "image"), _FIELDS, strict=True))


@click.group()
def erratum() -> None:
    """Add an erratum, or accept a proposed one."""


@erratum.command()
@click.argument("doc")
@click.option("--card", multiple=True, metavar="ID", help="The card, or several.")
@click.option("--table", metavar="ID", help="The table, on a sheet.")
@click.option("--find", metavar="WORDS", help="The words to change...")
@click.option("--replace", metavar="WORDS", help="...and what they become.")
@click.option("--everywhere", is_flag=True, help="In every place: renames a term.")
@click.option("--set", "values", multiple=True, metavar="FIELD=VALUE", help="title, number, variant, copies or a role.")
@click.option("--cell", metavar="ROW,COLUMN", help="The cell whose text --replace gives.")
@click.option("--new-card", is_flag=True, help="Add the card that --set describes.")
@click.option("--withdraw", is_flag=True, help="Take the card out of the deck.")
@click.option("--date", type=options.DATE, default="today", help="From when it applies (today).")
@click.option("--note", metavar="TEXT", help="Its reason, printed on the errata notice.")
@click.option("--proposed", is_flag=True, help="Only a doubt, until it is accepted.")
@options.out
def add(doc: str, date: datetime.date, note: str | None, proposed: bool, out: Path | None, **what: Any) -> None:
    """Write an erratum into DOC's corrections, after checking that it applies."""
    from pipeline.jobs.changes import changes_by
    from pipeline.jobs.documents import open_document
    from pipeline.jobs.editing import Editor

    job = open_document(Workspace.find(out=out), doc)
    editor = Editor(job)
    entries = _entries(**what)
    comparison, notices = changes_by(job, [(kind, {"date": date} | fields) for kind, fields in entries])
    for kind, fields in entries:
        editor.add(kind, date=date, **fields, note=note, proposed=proposed or None)
    editor.save()
    _show(comparison)
    for notice in notices:
        click.echo(f"note: {notice}", err=True)
    click.echo(f"Added to {editor.path}. Next: retirage build", err=True)


def _entries(
    card: tuple[str, ...],
    table: str | None,
    find: str | None,
    replace: str | None,
    everywhere: bool,
    values: tuple[str, ...],
    cell: str | None,
    new_card: bool,
    withdraw: bool,
) -> list[tuple[str, dict[str, object]]]:
    ids = options.listed(card)
    cards = ids[0] if len(ids) == 1 else ids or None
    given = {_IN_FRENCH.get(slug(key), slug(key)): value for key, _, value in (each.partition("=") for each in values)}
    fields: dict[str, object] = {
        k: int(v) if k == "copies" and v.isdecimal() else v for k, v in given.items() if k in _FIELDS
    }
    sections: list[dict[str, object]] = [
        {"role": role, "text": text} for role, text in given.items() if role not in _FIELDS
    ]
    place = options.listed((cell or "",))
    if sum(map(bool, (find, values, cell, withdraw))) == 1 and all("=" in each for each in values):
        if find and replace is not None:
            return [
                (
                    "erratum",
                    {"card": cards, "table": table, "find": find, "replace": replace, "everywhere": everywhere or None},
                )
            ]
        if table and replace is not None and len(place) == 2 and all(map(str.isdecimal, place)):
            return [("cell", {"table": table, "row": int(place[0]), "column": int(place[1]), "text": replace})]
        if new_card and "title" in fields:
            return [("add", fields | {"sections": sections})]
        if cards and withdraw:
            return [("withdraw", {"card": cards})]
        if cards and values:
            return [("set", {"card": cards, **each}) for each in (fields, *sections) if each]
    raise click.UsageError(
        "give one of: --find with --replace; --card with --set or --withdraw; --new-card with --set title=...;"
        " --table with --cell and --replace"
    )


@erratum.command()
@click.argument("doc")
@click.argument("line", type=int, required=False)
@click.option("--date", type=options.DATE, help="From when it applies (the entry's own date).")
@options.out
def accept(doc: str, line: int | None, date: datetime.date | None, out: Path | None) -> None:
    """Accept DOC's proposed erratum. Where there are several, LINE is that of the entry in its file."""
    from pipeline.jobs.changes import changes_between
    from pipeline.jobs.documents import open_document
    from pipeline.jobs.editing import Editor

    job = open_document(Workspace.find(out=out), doc)
    proposed = {entry.line: (entry, doubt) for doubt, entry in job.proposals}
    if not proposed:
        raise RetirageError("no erratum is proposed", "Add one with `retirage erratum add`.", doc)
    if (line := line or (min(proposed) if len(proposed) == 1 else 0)) not in proposed:
        choices = "; ".join(f'{number} for "{doubt.text}"' for number, (_, doubt) in proposed.items())
        raise RetirageError(
            "it is not clear which erratum is meant", f"Give its line: {choices}.", job.corrections_file
        )
    editor = Editor(job)
    before = editor.tried()
    editor.accept(proposed[line][0], date)
    comparison = changes_between(before, editor.tried(), ids_hold=True)
    editor.save()
    _show(comparison)
    click.echo(f"Accepted in {editor.path}. Next: retirage build", err=True)


@click.command()
@click.argument("first", metavar="DOC|OLD")
@click.argument("second", metavar="[NEW]", required=False)
@click.option("--since", type=options.DATE, help="What errata changed, from that day on.")
@click.option("--format", "form", type=click.Choice(["text", "markdown", "pdf"]), help="By default, from -o's suffix.")
@click.option("-o", "--output", type=options.FILE, metavar="FILE", help="A .md for a forum, or a .pdf for players.")
@options.together(options.as_of, options.paper, options.theme, options.out)
def diff(
    first: str,
    second: str | None,
    since: datetime.date | None,
    form: str | None,
    output: Path | None,
    as_of: datetime.date | None,
    out: Path | None,
    **flags: Any,
) -> None:
    """Show what changed, word by word: in DOC --since a date, or from OLD to NEW.

    OLD and NEW are each a data.json, a document's name or a saved edition's.
    """
    from pipeline.errata.announcement import as_markdown, as_text
    from pipeline.jobs.changes import notice_pdf
    from pipeline.language import load_language

    workspace = Workspace.find(out=out)
    job, comparison = _compared(workspace, first, second, since, as_of)
    form = form or {".md": "markdown", ".pdf": "pdf"}.get(output.suffix.lower() if output else "", "text")
    if form == "pdf":
        output, content = (
            output or workspace.out / job.name / "errata.pdf",
            notice_pdf(job, comparison, PrintOptions(**flags)),
        )
    elif form == "markdown":
        content = as_markdown(comparison, load_language(job.result.lang).phrases).encode()
    else:
        content = as_text(comparison, lambda edit, words: words).encode()
    if output:
        write_atomic(workspace.check_output(output), content)
    elif form == "text":
        _show(comparison)
    else:
        click.echo(content, nl=False)
    kinds = [difference.kind for difference in comparison.differences]
    counts = ", ".join(f"{kinds.count(kind)} {kind}" for kind in dict.fromkeys(kinds)) or "no change"
    click.echo(f"{job.name}: {counts}" + f". Wrote {output}" * bool(output), err=True)


def _compared(
    workspace: Workspace, first: str, second: str | None, since: datetime.date | None, as_of: datetime.date | None
) -> tuple["Job", "Comparison"]:
    from pipeline.jobs.changes import changes_between, changes_since
    from pipeline.jobs.documents import find_edition, known_names, open_document, open_edition

    if since and not second:
        job = open_document(workspace, first, as_of or datetime.date.today())
        return job, changes_since(job, since)
    names = known_names(workspace)
    if not second and not since and first not in names and (saved := find_edition(workspace, first)):
        second = saved.parent.name
    if since or not second:
        raise click.UsageError("give DOC with --since DATE, or OLD and NEW")
    if first in names and second not in names and find_edition(workspace, second, first):
        # A saved edition is older than the document itself, in whichever order they are typed.
        first, second = second, first
    job = (
        open_document(workspace, second, as_of) if as_of else open_edition(workspace, second, first.rpartition("@")[0])
    )
    return job, changes_between(open_edition(workspace, first, job.name).result, job.result)


def _show(comparison: "Comparison") -> None:
    from pipeline.errata.announcement import as_text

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


COMMANDS = [erratum, diff, edition]
