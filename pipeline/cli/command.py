"""The group of commands, and how the process starts and ends."""

import atexit
import gc
import io
import os
import signal
import sys

import click

from pipeline.cli import diff, erratum, naming, printing, review, setup, stages, text, translate
from pipeline.cli.failures import report_failure


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="retirage")
def retirage() -> None:
    """Turn scanned cards and rules into corrected text, clean data and print-ready PDFs."""


for command in (
    *stages.COMMANDS,
    *printing.COMMANDS,
    erratum.erratum,
    naming.name,
    *diff.COMMANDS,
    translate.translate,
    review.review,
    text.fix,
    text.glossary,
    *setup.COMMANDS,
):
    retirage.add_command(command)


def collect_seldom() -> None:
    """Layout makes millions of small objects. Frequent collections cost a tenth of its time, and the last is no use."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def main() -> None:
    if sys.getfilesystemencoding() == "ascii" and not sys.flags.utf8_mode:
        # Under the C locale, no accented file name could be written.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    collect_seldom()
    # So that a plain kill also stops Tesseract and removes drafts.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        retirage(standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        click.echo("Interrupted. Earlier output is whole, and the next run carries on from here.", err=True)
        sys.exit(130)
    except Exception as error:
        sys.exit(report_failure(error))
