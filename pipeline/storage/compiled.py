"""Keeps templates compiled from one run to the next, which is a tenth of a short build."""

from pathlib import Path

import jinja2

from pipeline.storage.cache import digest_of


def compiled_templates(module: str) -> jinja2.BytecodeCache:
    """In the user's own temporary folder: it is code, so it must not travel with a workspace.

    `module` is the file that sets Jinja's options, which the compiled code depends on.
    """
    version = f"{jinja2.__version__}-{digest_of(Path(module))[:12]}"
    return jinja2.FileSystemBytecodeCache(pattern=f"retirage-{version}-%s.cache")
