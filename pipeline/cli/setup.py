"""init and doctor."""

import sys
from collections.abc import Callable
from pathlib import Path

import click

from pipeline import dependencies
from pipeline.errors import MissingDependencyError
from pipeline.workspace import create_workspace


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), default=".")
def init(folder: Path) -> None:
    """Make FOLDER a workspace, with a sample deck and sheet. No file is replaced."""
    create_workspace(folder)
    click.echo(f"{folder} is ready. Put your scans in its raw/ folder, and run `retirage build` there.", err=True)


@click.command()
def doctor() -> None:
    """Name what is missing, and the command that installs it."""
    checks: dict[str, Callable[[], object]] = {
        "Tesseract": dependencies.tesseract_languages,
        "Tesseract's French": lambda: dependencies.require_tesseract("fra"),
        "Tesseract's English": lambda: dependencies.require_tesseract("eng"),
        "Pango": dependencies.require_pango,
    }
    problems: list[str] = []
    for name, check in checks.items():
        try:
            check()
            click.echo(f"ok       {name}")
        except MissingDependencyError as error:
            if str(error) not in problems:
                click.echo(f"missing  {error}")
            problems.append(str(error))
    sys.exit(MissingDependencyError.exit_code if problems else 0)
