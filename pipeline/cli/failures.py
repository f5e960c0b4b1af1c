"""A failure as one line, never a traceback."""

import os

import click

from pipeline.errors import as_users_error


def report_failure(error: Exception, where: object = None) -> int:
    """Returns the exit code."""
    failure = as_users_error(error)
    if failure is not error and os.environ.get("RETIRAGE_DEBUG"):
        raise error
    failure.where = failure.where or where
    click.echo(f"error: {failure}", err=True)
    return failure.exit_code
