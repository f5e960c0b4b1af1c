"""print, export, event and calibrate."""

import datetime
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import click

from pipeline.cli import options
from pipeline.errors import Message, RetirageError, first_few
from pipeline.model.printing import ExportFormat, Layout, Marks, PrintOptions
from pipeline.storage.workspace import Workspace, write_atomic, write_together
from pipeline.text.normalise import slug


def _output(default: str) -> Callable[[options.Command], options.Command]:
    return click.option("-o", "--output", type=options.FILE, metavar="FILE", help=f"The PDF to write ({default}).")


@click.command("print")
@click.argument("doc")
@options.together(_output("build/DOC/print.pdf"), options.paper, options.size, options.theme, options.only)
@click.option(
    "--layout", type=click.Choice(get_args(Layout)), default="home", help="Fronts, backs too, or changes only."
)
@click.option("--copies", type=click.IntRange(1, 1000), default=1, metavar="N", help="Of all that is chosen.")
@click.option("--since", type=options.DATE, help="Only cards that errata changed, from that day on.")
@click.option("--changed-from", metavar="OLD", help="Only cards that differ from a data.json or a saved edition.")
@click.option("--marks", type=click.Choice(get_args(Marks)), default="auto", help="Cut marks (ticks and crosses).")
@click.option("--bleed", type=click.FloatRange(0, 3), metavar="MM", help="Around each card; 0 butts them.")
@click.option("--margin", type=click.FloatRange(0, 50), metavar="MM", help="What the printer leaves blank (6.35).")
@options.together(
    options.back, options.overflow, options.flip, options.offset, options.as_of, options.force, options.out
)
def print_(
    doc: str,
    output: Path | None,
    only: tuple[str, ...],
    copies: int,
    since: datetime.date | None,
    changed_from: str | None,
    as_of: datetime.date | None,
    force: bool,
    out: Path | None,
    **flags: Any,
) -> None:
    """Lay out DOC for a printer or a shop. DOC is a document's name, or a data.json."""
    from pipeline.cli import terminal
    from pipeline.config.lookup import with_printer
    from pipeline.jobs.documents import open_document, open_edition
    from pipeline.jobs.printing import Selection, print_document, select_cards
    from pipeline.model.document import Deck

    workspace = Workspace.find(out=out)
    job = open_document(workspace, doc, as_of)
    old = open_edition(workspace, changed_from, job.name).document if changed_from else None
    output = workspace.check_output(output or workspace.out / job.name / "print.pdf")
    selection = Selection(options.listed(only), since, old, copies)
    printed = print_document(job, PrintOptions(**flags), selection, force)
    if printed is None:
        click.echo(f"{job.name}: no card has changed, so there is nothing to print and no file is written.", err=True)
        return
    write_atomic(output, printed[0])
    if (since or old) and isinstance(job.result, Deck):
        changed = [card.id for card in select_cards(job.result, selection)]
        job.notices.append(Message.of("cards-changed", cards=first_few(changed, 30)))
    edge = with_printer(workspace, PrintOptions(**flags)).flip or "long"
    how = f", on both sides, flipped on the {edge} edge" if flags["layout"] == "duplex" else ""
    terminal.report_output(job, printed[1], f"Print at 100%{how}: {output}")


@click.command()
@click.argument("doc")
@click.option("--to", "target", type=click.Choice(get_args(ExportFormat)), default="png", help="For what.")
@click.option("-o", "--output", type=options.FILE, metavar="DIR", help="Where to write (build/DOC/<to>/).")
@click.option("--url", metavar="URL", help="Where you will host the pictures, for Tabletop Simulator.")
@options.together(options.size, options.theme, options.back, options.only, options.as_of, options.out)
def export(
    doc: str,
    target: ExportFormat,
    output: Path | None,
    url: str | None,
    only: tuple[str, ...],
    as_of: datetime.date | None,
    out: Path | None,
    **flags: Any,
) -> None:
    """Write DOC's cards as pictures, or its corrected text.

    Pictures are plain, or for MakePlayingCards, The Game Crafter or Tabletop Simulator. Text is for a word processor,
    for a forum, or under the scan itself.
    """
    from pipeline.cli import terminal
    from pipeline.jobs.documents import open_document
    from pipeline.jobs.exporting import export_document

    workspace = Workspace.find(out=out)
    job = open_document(workspace, doc, as_of)
    folder = workspace.check_output(output or workspace.out / job.name / target)
    written, count = export_document(job, PrintOptions(**flags), options.listed(only), target, folder, url)
    terminal.report_output(
        job, count, f"Wrote {len(written)} files in {folder}" if written[1:] else f"Wrote {written[0]}"
    )


@click.command()
@click.argument("file", type=options.FILE, default="event.toml")
@_output("build/<event>.pdf")
@click.option("--player", metavar="NAME|N", help="Only this player's set, even if they are not on the list.")
@click.option("--separate", is_flag=True, help="One file for card stock, and one for plain paper.")
@options.together(options.force, options.out)
def event(file: Path, output: Path | None, player: str | None, separate: bool, force: bool, out: Path | None) -> None:
    """Make the whole print job of the event in FILE."""
    from pipeline.jobs.events import print_event
    from pipeline.model.event import Event
    from pipeline.report.listings import open_doubts_line
    from pipeline.storage.tomlfile import load_toml

    workspace, plan = Workspace.find(out=out), load_toml(file, Event)
    name = "-".join(filter(None, [slug(plan.name) or "event", slug(player or "")]))
    output = workspace.check_output(output or workspace.out / f"{name}.pdf")
    plan.separate |= separate
    try:
        printed = print_event(workspace, plan, file.parent, player, force)
    except RetirageError as error:
        error.where = error.where or file
        raise
    files = {
        output.with_name(printed.name_of(part, output.stem)) if part else output: pdf
        for part, pdf in printed.files.items()
    }
    write_together(files.items(), output.parent)
    counts = ", ".join(f"{group}: {count}" for group, count in printed.counts.items())
    lines = [f"{plan.name}: {counts}; {printed.pages} pages"]
    lines += [f"players go from {printed.roster[0]} to {printed.roster[-1]}"] if len(printed.roster) > 1 else []
    lines += [f"note: {notice}" for notice in printed.notices]
    lines += [f"? {name}: {open_doubts_line(count)}" for name, count in printed.doubts.items()]
    click.echo("\n  ".join([*lines, f"Print as its first page says: {', '.join(map(str, files))}"]), err=True)


@click.command()
@options.together(_output("build/calibration.pdf"), options.offset, options.flip, options.paper, options.out)
@click.option("--lang", default="fr", metavar="CODE", help="Of the page's instructions (fr).")
def calibrate(output: Path | None, out: Path | None, lang: str, **flags: Any) -> None:
    """Write a page that measures how far the printer shifts backs. With --offset, save what it showed."""
    from pipeline.config.lookup import printer_file
    from pipeline.jobs.editing import save_settings
    from pipeline.jobs.printing import calibration_pdf

    workspace = Workspace.find(out=out)
    if flags["offset"]:
        save_settings(printer_file(workspace), flags | {"offset": list(flags["offset"])})
        click.echo(
            f"Saved in {printer_file(workspace)}. On a new test page, the cross should meet the long lines.", err=True
        )
    output = workspace.check_output(output or workspace.out / "calibration.pdf")
    write_atomic(output, calibration_pdf(workspace, lang, PrintOptions(**flags)))
    click.echo(f"Print at 100%, on both sides: {output}", err=True)


COMMANDS = [print_, export, event, calibrate]
