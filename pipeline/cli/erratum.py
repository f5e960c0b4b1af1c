"""erratum add, accept and refuse."""

import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli import options
from pipeline.cli.diff import show
from pipeline.errors import RetirageError
from pipeline.storage.workspace import Workspace
from pipeline.text.normalise import slug

if TYPE_CHECKING:
    from pipeline.jobs.job import Job
    from pipeline.model.corrections import Entry

_FIELDS = ("title", "number", "variant", "copies", "picture")
_IN_FRENCH = dict(zip(("titre", "numero", "variante", "exemplaires", "image"), _FIELDS, strict=True)) | {
    "texte": "text"
}


@click.group()
def erratum() -> None:
    """Add an erratum, or accept or refuse a proposed one."""


@erratum.command()
@click.argument("doc")
@click.option("--card", multiple=True, metavar="CARD", help="Its id, number or title; or several.")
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
    from pipeline.errata.drafting import Proposal
    from pipeline.jobs.changes import changes_by
    from pipeline.jobs.documents import open_document
    from pipeline.jobs.editing import Editor
    from pipeline.jobs.printing import card_id

    job = open_document(Workspace.find(out=out), doc)
    what["card"] = tuple(card_id(job.result, name) for name in options.listed(what["card"]))
    editor, proposals = Editor(job), [Proposal(*each) for each in _entries(**what)]
    comparison, notices = changes_by(Editor(job) if proposed else editor, proposals, date, note)
    for kind, fields in proposals if proposed else []:
        editor.add(kind, date=date, **fields, note=note, proposed=True)
    editor.save()
    show(comparison)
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
    if not given.get("copies", "1").isdecimal():
        raise click.UsageError("copies takes a whole number, as in --set copies=2")
    fields: dict[str, object] = {k: int(v) if k == "copies" else v for k, v in given.items() if k in _FIELDS}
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
    proposal, editor = _proposal(job, line), Editor(job)
    before = editor.tried()
    editor.accept(proposal, date)
    comparison = changes_between(before, editor.tried(), ids_hold=True)
    editor.save()
    show(comparison)
    click.echo(f"Accepted in {editor.path}. Next: retirage build", err=True)


@erratum.command()
@click.argument("doc")
@click.argument("line", type=int, required=False)
@options.out
def refuse(doc: str, line: int | None, out: Path | None) -> None:
    """Refuse DOC's proposed erratum, which stays in its file as a comment. LINE is as for accept."""
    from pipeline.jobs.documents import open_document
    from pipeline.jobs.editing import Editor

    job = open_document(Workspace.find(out=out), doc)
    proposal, editor = _proposal(job, line), Editor(job)
    editor.refuse(proposal)
    editor.save()
    click.echo(f"Refused in {editor.path}. Next: retirage build", err=True)


def _proposal(job: "Job", line: int | None) -> "Entry":
    proposed = {entry.line: (entry, doubt) for doubt, entry in job.proposals}
    if not proposed:
        raise RetirageError.of("no-proposal", job.name)
    if (line := line or (min(proposed) if len(proposed) == 1 else 0)) not in proposed:
        choices = "; ".join(f'{number} for "{doubt.text}"' for number, (_, doubt) in proposed.items())
        raise RetirageError.of("which-proposal", job.corrections_file, choices=choices)
    return proposed[line][0]
