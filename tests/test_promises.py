"""What release fe734ad offered to programs, and what users stored with it, still work."""

import json
import shutil
import subprocess
import sys

import pytest

from pipeline import build_document, compare_documents, print_document, print_event
from pipeline.text.markup import plain
from pipeline.text.normalise import words_and_signs


@pytest.fixture(scope="module")
def released(shared):
    return shared / "released/fe734ad"


@pytest.fixture(scope="module")
def workspace(released, tmp_path_factory):
    folder = shutil.copytree(
        released / "workspace", tmp_path_factory.mktemp("old") / "w", copy_function=shutil.copyfile
    )
    for each in (folder, *folder.rglob("*/")):
        each.chmod(0o755)
    return folder


def test_every_line_of_its_surface_is_still_there(shared, released):
    now = subprocess.check_output([sys.executable, shared / "tools/surface.py"], text=True)
    assert set((released / "surface.txt").read_text("utf-8").splitlines()) - set(now.splitlines()) == set()


def rules_of(data, with_fields):
    def rules(card):
        sections = [each["text"] for each in card["sections"] if with_fields or "place" not in each]
        return words_and_signs(plain(" ".join(sections)))

    return [(card["id"], card["copies"], card["revised"], rules(card)) for card in data.get("cards", [])]


@pytest.mark.parametrize("source", ["flotte.csv", "exemple-aide-de-jeu.txt", "exemple-cartes.pdf"])
def test_its_workspace_gives_the_same_rules(released, workspace, source):
    folder = build_document(workspace / "raw" / source, workspace=workspace)
    old, new = (json.loads(p.read_bytes()) for p in (released / f"data/{folder.name}.json", folder / "data.json"))
    # That release read no field on a scan.
    with_fields = not source.endswith(".pdf")
    assert rules_of(new, with_fields) == rules_of(old, with_fields)
    assert new.get("blocks") == old.get("blocks")


def test_its_published_deck_keeps_its_errata_and_copies(workspace):
    data = json.loads((build_document(workspace / "raw/dominion", workspace=workspace) / "data.json").read_bytes())
    cards = {card["id"]: card for card in data["cards"]}
    assert "3 exemplaires" in cards["carte-blanc"]["sections"][0]["text"]
    assert "moins 5 cartes" in cards["2-cartes-blanc"]["sections"][0]["text"]
    assert [card["copies"] for card in data["cards"]] == [1, 1, 1, 10, 1, 1]


def test_its_theme_event_edition_and_data_still_print(released, workspace, pages_of):
    old = released / "data/flotte.json"
    printed = {
        "flotte": print_document(old, workspace=workspace, theme="club"),
        "exemple-cartes": print_event(workspace / "event.toml", workspace=workspace, force=True),
    }
    for name, pdf in printed.items():
        cards = json.loads((released / f"data/{name}.json").read_bytes())["cards"]
        text = " ".join(" ".join(page.text for page in pages_of(pdf)).upper().split())
        assert [card["title"] for card in cards if card["copies"] and card["title"].upper() not in text] == []
    assert compare_documents("flotte@v1", "flotte", workspace=workspace) == compare_documents(
        "flotte@v1", old, workspace=workspace
    )
