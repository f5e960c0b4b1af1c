"""translate."""

from pathlib import Path

import click

from pipeline.cli import options
from pipeline.language import DEFAULT
from pipeline.storage.workspace import Workspace


@click.command()
@click.argument("doc")
@click.option("--lang", metavar="CODE", default=DEFAULT, help="The language to translate into (fr).")
@click.option("-o", "--output", type=options.FILE, metavar="FILE", help="An .xlsx or a .csv file (DOC-LANG.xlsx).")
@options.out
def translate(doc: str, lang: str, output: Path | None, out: Path | None) -> None:
    """Write the sheet in which to translate DOC. Run again, it keeps what was typed and adds what is new."""
    from pipeline.jobs.documents import open_document
    from pipeline.jobs.worksheet import write_worksheet
    from pipeline.model.document import open_doubts
    from pipeline.report.listings import open_doubts_line

    job = open_document(workspace := Workspace.find(out=out), doc)
    usual = Path(f"{job.name}-{lang}.xlsx")
    output = output or (moved if (moved := workspace.root / "raw" / usual).exists() else usual)
    tally = write_worksheet(job, lang, output)
    lines = [f"{output}: {tally.sentences} sentences, {tally.empty} to translate, {tally.to_check} to check"]
    if tally.unused:
        lines.append(f"  note: translations that no card uses any more are kept at the end: {tally.unused}.")
    if doubts := open_doubts(job.result):
        lines.append(f"  ? {job.name} has {open_doubts_line(len(doubts))} Settle them first.")
    lines.append("  Next: fill it in, put it in raw/, and run `retirage build`.")
    click.echo("\n".join(lines), err=True)
