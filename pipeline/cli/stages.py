"""build, and each stage by itself."""

import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pipeline.cli import options
from pipeline.cli.failures import report_failure
from pipeline.errors import RetirageError
from pipeline.model.corrections import GRID, Settings
from pipeline.model.document import Document, open_doubts
from pipeline.model.reading import Reading
from pipeline.storage.workspace import Workspace

if TYPE_CHECKING:
    from pipeline.jobs.build import Build


def _grid(context: click.Context, option: click.Parameter, value: str | None) -> str | None:
    if value and not re.fullmatch(GRID, value):
        raise click.BadParameter("write columns x rows, as in 3x3")
    return value


def _pages(context: click.Context, option: click.Parameter, value: str | None) -> list[int] | None:
    if value and not re.fullmatch(r"none|\d+(,\d+)*", value):
        raise click.BadParameter('write page numbers, as in 2,4, or "none"')
    return [int(page) for page in re.findall(r"\d+", value)] if value else None


_OPTIONS = [
    options.out,
    click.option("--lang", metavar="CODE", help="The language: fr, en, or any that Tesseract has."),
    click.option("--game", metavar="NAME", help='A game in corrections/games/, or "none".'),
    click.option("--original", metavar="DOC", help="The deck that this one translates."),
    click.option("--kind", type=click.Choice(["deck", "sheet", "text"]), help="What the document is."),
    click.option("--grid", metavar="3x3", callback=_grid, help="Columns and rows of cards on a page."),
    click.option("--rotate", type=click.Choice([0, 90, 180, 270]), help="Turn the pages clockwise."),
    click.option("--backs", metavar="2,4", callback=_pages, help='The pages of card backs, or "none".'),
    *(options.theme, options.size, options.paper, options.overflow, options.as_of),
    click.option("--no-fixes", is_flag=True, help="Ignore the document's corrections."),
    click.option("--no-typography", is_flag=True, help="Leave apostrophes, quotes and spaces as they are."),
    click.option("--encoding", metavar="NAME", help="Of a text file, where its accents come out wrong."),
    click.option("--force-ocr", is_flag=True, help="Ignore a PDF's text layer."),
    click.option("--strict", is_flag=True, help="Fail while any doubt is open."),
    click.option("--jobs", type=click.IntRange(1), metavar="N", help="Cores to use (all)."),
]


def _command(name: str, summary: str, step: Callable[["Build", Path], object]) -> click.Command:
    takes_sources = name in ("build", "ocr")

    def run(targets: tuple[Path, ...], out: Path | None, jobs: int | None, strict: bool, **flags: Any) -> None:
        from pipeline.cli import terminal
        from pipeline.jobs.attachment import loose_ends
        from pipeline.jobs.build import Build
        from pipeline.jobs.job import Job

        workspace = Workspace.find(out=out)
        use_fixes, as_of, paper = not flags.pop("no_fixes"), flags.pop("as_of"), flags.pop("paper")
        flags |= {
            "typography": False if flags.pop("no_typography") else None,
            "force_ocr": flags["force_ocr"] or None,
        }
        exit_code = 0
        for path, space, document in (_sources if takes_sources else _documents)(workspace, list(targets)):
            job = Job(space, document, Settings(**flags), use_fixes, as_of, paper)
            build = Build(job, jobs or os.cpu_count() or 1)
            try:
                with terminal.progress_bar(document) as job.progress:
                    step(build, path)
                    if build.files:
                        build.save()
                terminal.summarise(build, has_pdf=name in ("build", "render"))
                if strict and job.document and (count := len(open_doubts(job.document))):
                    raise RetirageError.of("strict", count=count)
            except Exception as error:
                # One document's failure must not stop the others.
                exit_code = max(exit_code, report_failure(error, path))
        if takes_sources:
            for notice in loose_ends(workspace):
                click.echo(f"note: {notice}", err=True)
        sys.exit(exit_code)

    metavar = "[SOURCE]..." if takes_sources else "[DOC]..."
    targets = click.argument("targets", nargs=-1, metavar=metavar, type=click.Path(path_type=Path, readable=False))
    return click.command(name, help=summary)(targets(options.together(*_OPTIONS)(run)))


def _sources(workspace: Workspace, paths: list[Path]) -> list[tuple[Path, Workspace, str]]:
    if not paths or [path.resolve() for path in paths] == [(workspace.root / "raw").resolve()]:
        paths = workspace.sources()
    if not paths:
        raise RetirageError.of("nothing-to-build", workspace.root / "raw")
    return [(path, workspace, workspace.name_of(path, paths)) for path in paths]


def _documents(workspace: Workspace, paths: list[Path]) -> list[tuple[Path, Workspace, str]]:
    """A document goes by its name, its source, its build folder or a file in that folder."""
    paths = paths or sorted(path.parent for path in workspace.out.glob("*/ocr.json"))
    if not paths:
        raise RetirageError.of("nothing-read", workspace.out)
    documents = []
    for path in paths:
        is_stage_file = path.name in ("ocr.json", "corrected.json", "data.json")
        folder = path.resolve().parent if is_stage_file else path.resolve()
        if is_stage_file or (folder / "ocr.json").is_file():
            documents.append((path, Workspace(workspace.root, folder.parent), folder.name))
        else:
            documents.append((path, workspace, workspace.name_of(path, paths) if path.exists() else path.name))
    return documents


COMMANDS = [
    _command(
        "build",
        "Run every stage on each SOURCE, or on all of raw/.",
        lambda build, path: build.run(path),
    ),
    _command("ocr", "Read each SOURCE into ocr.json and ocr.txt.", lambda build, path: build.ocr(path)),
    _command(
        "correct",
        "Correct ocr.json into corrected.json and changes.txt.",
        lambda build, path: build.correct(build.job.load("ocr.json", Reading, "ocr")),
    ),
    _command(
        "structure",
        "Turn corrected.json into data.json, text.md and cards.csv.",
        lambda build, path: build.structure(build.job.load("corrected.json", Reading, "correct")),
    ),
    _command(
        "render",
        "Turn data.json into a print-ready PDF.",
        lambda build, path: build.render(build.job.load("data.json", Document, "structure")),
    ),
]
