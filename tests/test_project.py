import ast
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
DOCS = "".join(path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md"))


@pytest.mark.parametrize("path", sorted(ROOT.glob("pipeline/**/__init__.py")), ids=lambda path: path.parent.name)
def test_an_init_file_holds_a_docstring_and_exports_only(path):
    assert {type(each) for each in ast.parse(path.read_text("utf-8")).body} <= {ast.Expr, ast.ImportFrom, ast.Assign}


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
    modules = (corrections, event, game, naming)
    records = [
        value
        for module in modules
        for value in vars(module).values()
        if getattr(value, "__module__", "") == module.__name__
    ]
    keys = {key for record in records for key in getattr(record, "__struct_fields__", ())} - {"where", "line"}
    blocks = "".join(re.findall(r"(?s)```\w*\n(.*?)```", DOCS))
    spans = re.findall(r"`([^`\n]+)`", re.sub(r"(?s)```.*?```", "", DOCS))
    # A key counts where it is set, opens a table or stands alone in code type, and not inside another word.
    named = {
        *re.findall(r"(?<![\w-])([\w-]+) = ", blocks + " ".join(spans)),
        *re.findall(r"\[(\w+)\]", blocks + " ".join(spans)),
        *spans,
    }
    named |= set(re.findall(r"--[\w-]+", DOCS))
    assert sorted((options | keys | {reason.value for reason in Reason}) - named) == []
