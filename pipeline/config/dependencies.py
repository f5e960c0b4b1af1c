"""The programs and models that reading and printing need, and the command that installs each."""

import contextlib
import ctypes.util
import io
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from importlib import util
from pathlib import Path

from pipeline.errors import MissingDependencyError

_PANGO_ON_DEBIAN = "libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0"
_FOREIGN_LIBRARY = re.compile(r"^lib|-\d$")


def _missing(what: str, apt: str, brew: str, conda: str) -> MissingDependencyError:
    if sys.platform == "darwin":
        command = f"brew install {brew}"
    elif sys.platform == "win32":
        command = f"conda install -c conda-forge {conda}"
    else:
        command = f"sudo apt-get install {apt}"
    return MissingDependencyError.of("not-installed", what=what, command=command)


def patience_seconds() -> int:
    """After this long, a short run of Tesseract is taken to hang."""
    asked = os.environ.get("RETIRAGE_PATIENCE", "")
    return int(asked) if asked.isdecimal() else 60


@cache
def tesseract_languages() -> list[str]:
    if not (program := shutil.which("tesseract")):
        raise _missing("Tesseract", "tesseract-ocr tesseract-ocr-fra", "tesseract tesseract-lang", "tesseract")
    try:
        command = [program, "--list-langs"]
        listing = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=patience_seconds())
    except (subprocess.TimeoutExpired, OSError) as error:
        raise MissingDependencyError.of("tesseract-dead") from error
    return [line.strip() for line in listing.stdout.splitlines()[1:]]


def require_tesseract(model: str) -> None:
    if model not in tesseract_languages():
        package = f"tesseract-ocr-{model.replace('_', '-')}"
        raise _missing(f'Tesseract\'s "{model}" language', package, "tesseract-lang", "tesseract")


def model_file(kind: str) -> Path:
    """One of PP-OCRv6's networks, in the rapidocr wheel. The package is not imported: its loader may go online."""
    package = util.find_spec("rapidocr")
    path = Path(package.origin).parent / f"models/PP-OCRv6_{kind}_small.onnx" if package and package.origin else None
    if not path or not path.is_file():
        raise MissingDependencyError.of("not-installed", what="PP-OCRv6", command="pip install 'rapidocr==3.10.*'")
    return path


@contextlib.contextmanager
def _without_hopeless_searches() -> Iterator[None]:
    """Skips the names that libraries have on other systems. WeasyPrint tries those first.

    On Linux, Python runs the compiler and the linker to look for each, which is a third of WeasyPrint's import.
    """
    search = ctypes.util.find_library
    if sys.platform == "linux":
        ctypes.util.find_library = lambda name: None if _FOREIGN_LIBRARY.search(name) else search(name)
    try:
        yield
    finally:
        ctypes.util.find_library = search


@cache
def require_pango() -> None:
    try:
        # WeasyPrint prints its own advice before it raises.
        with contextlib.redirect_stdout(io.StringIO()), _without_hopeless_searches():
            import weasyprint  # noqa: F401
    except OSError as error:
        raise _missing("Pango, which lays out the PDFs,", _PANGO_ON_DEBIAN, "pango", "pango") from error
