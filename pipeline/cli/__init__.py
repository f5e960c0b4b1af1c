"""The retirage command. Stages are imported late, so that --help is instant."""

from pipeline.cli.command import main, retirage

__all__ = ["main", "retirage"]
