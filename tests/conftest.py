import io
import json
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pdfplumber
import pytest
from hypothesis import HealthCheck, settings

from benchmarks.shared import SHARED, scorer
from pipeline.jobs.build import Build
from pipeline.jobs.job import Job
from pipeline.model.corrections import Settings
from pipeline.storage.workspace import Workspace

MM = 72 / 25.4

# A suite that is run in the background ignores Ctrl-C. So would the commands that it starts, and has to stop.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("../shared is absent: it holds other people's text and art, which we cannot ship")
    return SHARED


@pytest.fixture(scope="session")
def score(shared):
    return scorer()


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def data_of(tmp_path):
    """Every stage but the last, in a workspace of the test's own. Gives data.json, and the notices."""

    def data_of(source, fixes=True, **flags):
        job = Job(Workspace(tmp_path, tmp_path / "build"), source.stem, Settings(**flags), fixes)
        (build := Build(job)).write_text(source)
        build.save()
        return json.loads(build.files["data.json"]) | {"notices": list(map(str, job.notices))}

    return data_of


@pytest.fixture(scope="session")
def pages_of():
    def pages_of(pdf):
        """Each page's size in millimetres, and its words with their boxes."""
        with pdfplumber.open(io.BytesIO(pdf if isinstance(pdf, bytes) else pdf.read_bytes())) as document:
            return [
                SimpleNamespace(
                    size=(page.width / MM, page.height / MM),
                    text=" ".join("".join(char["text"] for char in page.chars).split()),
                    words=[
                        SimpleNamespace(text=w["text"], box=[w[side] / MM for side in ("x0", "top", "x1", "bottom")])
                        for w in page.extract_words(use_text_flow=True, x_tolerance=1.5)
                    ],
                    letters=page.chars,
                    lines=[[line[side] / MM for side in ("x0", "top", "x1", "bottom")] for line in page.lines],
                )
                for page in document.pages
            ]

    return pages_of


@pytest.fixture
def retirage(tmp_path):
    """The installed command, as a user runs it."""

    def retirage(*arguments, stdin=b"", env=None):
        command = [Path(sys.executable).parent / "retirage", *arguments]
        done = subprocess.run(command, cwd=tmp_path, input=stdin, capture_output=True, env=env)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.stderr
        assert "RETIRAGE_DEBUG" not in done.stderr
        return done

    return retirage
