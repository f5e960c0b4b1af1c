"""Scores the sheets and texts in ../shared, which hold other people's work and are not ours to ship.

python -m benchmarks.shared
"""

import importlib
import json
import sys
import tempfile
from pathlib import Path

from pipeline import fix_text
from pipeline.jobs.build import Build
from pipeline.jobs.job import Job
from pipeline.model.corrections import Settings
from pipeline.storage.workspace import Workspace

SHARED = Path(__file__).parents[2] / "shared"


def scorer(name: str = "score"):
    """One of the scoring scripts, which import one another."""
    if str(SHARED / "tools") not in sys.path:
        sys.path.append(str(SHARED / "tools"))
    return importlib.import_module(name)


def data_of(source: Path, use_fixes: bool, **flags: object) -> dict:
    with tempfile.TemporaryDirectory() as name:
        job = Job(Workspace(Path(name), Path(name)), source.stem, Settings(**flags), use_fixes)
        (build := Build(job)).write_text(source)
    return json.loads(build.files["data.json"])


def main() -> None:
    if not SHARED.is_dir():
        print("../shared is absent")
        return
    score = scorer()
    for path in sorted(
        path for folder in ("sheets", "scans", "real", "aids") for path in SHARED.glob(f"{folder}/*.truth.json")
    ):
        truth = json.loads(path.read_text("utf-8"))
        source = next(each for each in path.parent.glob(path.name.replace("truth.json", "*")) if each != path)
        ways = [(True, {}), (False, {})] if path.parent.name == "sheets" else [(False, {"game": "none"})]
        ways += [(False, {"game": "none", "force_ocr": True})] * (source.stem == "fresque")
        for use_fixes, flags in ways:
            scored = getattr(score, f"score_{truth['kind']}")
            print(source.name, "with fixes" * use_fixes, flags, scored(truth, data_of(source, use_fixes, **flags)))
    for path in sorted([*SHARED.glob("text/*.ocr.txt"), *SHARED.glob("text/*.clean.txt")]):
        text, truth = (each.read_text("utf-8") for each in (path, path.with_name(path.name.replace("ocr", "truth"))))
        print(path.name, score.score_text(truth, fix_text(text, game="none").text, text))


if __name__ == "__main__":
    main()
