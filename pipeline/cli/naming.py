"""name icon and name field."""

from pathlib import Path
from typing import get_args

import click

from pipeline.cli import options
from pipeline.model.reading import Spot
from pipeline.storage.workspace import Workspace


@click.group()
def name() -> None:
    """Name an icon or a field, once for a whole deck."""


@name.command()
@click.argument("doc")
@click.argument("old", metavar="ICON")
@click.argument("new", metavar="NAME")
@click.option("--picture", metavar="FILE", help='Print this in its place; "" for the theme\'s icon of that name.')
@options.out
def icon(doc: str, old: str, new: str, picture: str | None, out: Path | None) -> None:
    """Call ICON, such as icon-1, by NAME. build/DOC/icons/ shows each."""
    from pipeline.jobs.documents import open_document
    from pipeline.jobs.editing import Editor

    editor = Editor(open_document(Workspace.find(out=out), doc))
    editor.name_icon(old, new, picture)
    editor.save()
    click.echo(f"Added to {editor.path}. Next: retirage build", err=True)


@name.command()
@click.argument("doc")
@click.argument("old", metavar="FIELD")
@click.argument("new", metavar="NAME")
@click.option("--label", metavar="TEXT", help="Print this beside its value.")
@click.option("--place", type=click.Choice(get_args(Spot)), help="Print it elsewhere.")
@options.out
def field(doc: str, old: str, new: str, label: str | None, place: str | None, out: Path | None) -> None:
    """Call FIELD, such as bottom-left, by NAME. They are the columns of cards.csv."""
    from pipeline.jobs.documents import open_document
    from pipeline.jobs.editing import Editor

    editor = Editor(open_document(Workspace.find(out=out), doc))
    editor.name_field(old, new, label, place)
    editor.save()
    click.echo(f"Added to {editor.path}. Next: retirage build", err=True)
