"""The retirage command. Stages are imported late, so that --help is instant."""

import io
import sys

import click

from pipeline.cli import setup, stages, text
from pipeline.errors import RetirageError


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="retirage")
def retirage() -> None:
    """Turn scanned cards and rules into corrected text, clean data and print-ready PDFs."""


for command in (*stages.COMMANDS, text.fix, text.glossary, setup.init, setup.doctor):
    retirage.add_command(command)


def main() -> None:
    if isinstance(sys.stderr, io.TextIOWrapper):
        sys.stderr.reconfigure(errors="replace")
    try:
        retirage()
    except RetirageError as error:
        click.echo(f"error: {error}", err=True)
        sys.exit(error.exit_code)
