"""The commands and examples in the manual run, in its order, on a new workspace."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from pipeline.cli import retirage

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(kind):
    return [block for page in PAGES for block in re.findall(rf"(?s)```{kind}\n(.*?)```", page.read_text("utf-8"))]


def run(command):
    done = CliRunner().invoke(retirage, shlex.split(command, comments=True)[1:], catch_exceptions=False)
    assert done.exit_code == 0, f"{command}\n{done.output}"


def test_every_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("retirage init")
    run("retirage build --strict")
    text = (tmp_path / "build/exemple-cartes/text.md").read_text("utf-8")
    assert all(words in text for words in ("## CŒUR VAILLANT (8, nuit)", "une chandelle", "que deux fois par partie"))
    commands = [line for block in blocks("sh") for line in block.split("\n") if line.startswith("retirage ")]
    assert len(commands) > 20
    for command in commands:
        run(command)
    for block in blocks("toml"):
        if named := re.match(r"# (\S+\.toml)\n", block):
            Path(named[1]).write_text(block, "utf-8")
    run("retirage structure")
    run("retirage event")
    for block in blocks("python"):
        exec(block)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w ]", "", heading).lower().replace(" ", "-") for heading in headings]
