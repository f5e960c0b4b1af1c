"""init, doctor and theme."""

import shlex
import sys
from collections.abc import Callable
from pathlib import Path

import click

from pipeline.config import dependencies
from pipeline.errors import MissingDependencyError
from pipeline.language import known_codes, load_language
from pipeline.language.dictionaries import dictionary_file
from pipeline.storage.workspace import DEFAULT_THEME, Workspace, copy_theme, create_workspace


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), default=".")
def init(folder: Path) -> None:
    """Make FOLDER a workspace, with a sample deck, sheet and event. No file is replaced."""
    create_workspace(folder)
    click.echo(
        f"{folder} is ready. Run `retirage build` there: its raw/ folder holds two samples, and takes your scans.",
        err=True,
    )


@click.command()
def doctor() -> None:
    """Name what is missing, and the command that installs it."""
    checks: dict[str, Callable[[], object]] = {
        "Tesseract": dependencies.tesseract_languages,
        "Tesseract's French": lambda: dependencies.require_tesseract("fra"),
        "Tesseract's English": lambda: dependencies.require_tesseract("eng"),
        "PP-OCRv6": lambda: [dependencies.model_file(kind) for kind in ("det", "rec")],
        "Hunspell's dictionaries": lambda: [
            dictionary_file(name) for code in known_codes() for name in load_language(code).dictionaries
        ],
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


@click.group()
def theme() -> None:
    """List themes, or start a new one."""


@theme.command()
@click.argument("name")
@click.option("--from", "model", default=DEFAULT_THEME, metavar="THEME", help=f"The one to copy ({DEFAULT_THEME}).")
def new(name: str, model: str) -> None:
    """Copy a theme into templates/NAME, to edit."""
    folder = copy_theme(Workspace.find(), name, model)
    click.echo(
        f"Edit {folder / 'theme.css'} or any file beside it, then: retirage build --theme {shlex.quote(name)}", err=True
    )


@theme.command("list")
def list_() -> None:
    """Name the themes."""
    for name in Workspace.find().theme_names():
        click.echo(name)


COMMANDS = [init, doctor, theme]
