import re
import subprocess
import sys
from pathlib import Path

import pytest

from pipeline.cli import retirage
from pipeline.model import corrections, event, game, naming
from pipeline.model.doubt import Reason
from pipeline.report.outputs import json_schema

ROOT = Path(__file__).parent.parent
STAGES = ["ocr", "correct", "structure", "errata", "render"]
ROOMS = [
    "errors",
    "model",
    "text",
    "storage",
    "language",
    "config",
    "compare",
    *STAGES,
    "report",
    "jobs",
    "review",
    "cli",
]
DOCS = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))


@pytest.mark.parametrize("room", ROOMS[1:])
def test_a_room_imports_only_those_before_it_and_no_stage_imports_another(room):
    source = "".join(path.read_text("utf-8") for path in (ROOT / "pipeline" / room).rglob("*.py"))
    imported = set(re.findall(r"(?:from|import) pipeline(?:\.| import )(\w+)", source))
    allowed = set(ROOMS[: ROOMS.index(room)]) - (set(STAGES) if room in STAGES else set())
    assert imported
    assert imported <= {room, *allowed, *(["fix_text"] if room == "cli" else [])}


def test_fixing_text_loads_no_image_or_pdf_library():
    heavy = "{'cv2', 'PIL', 'onnxruntime', 'pytesseract', 'weasyprint'}"
    code = f"import sys, pipeline; pipeline.fix_text('étre'); print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_published_schema_is_current():
    assert (ROOT / "docs/data.schema.json").read_bytes() == json_schema(), "run: python -m tools.make_docs"


def test_the_docs_name_every_option_key_and_doubt():
    commands = [
        each for command in retirage.commands.values() for each in getattr(command, "commands", {0: command}).values()
    ]
    options = {opt for command in commands for p in command.params for opt in p.opts if "--" in opt}
    records = [value for module in (corrections, event, game, naming) for value in vars(module).values()]
    keys = {key for record in records for key in getattr(record, "__struct_fields__", ())} - {"where", "line"}
    assert [name for name in sorted(options | keys | {reason.value for reason in Reason}) if name not in DOCS] == []
