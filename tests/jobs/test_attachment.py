"""Corrections stay with their source, and no output is left to contradict another."""

import json
from pathlib import Path

import pytest

from pipeline import RetirageError, build_document, print_document
from pipeline.jobs.attachment import loose_ends
from pipeline.jobs.documents import open_document
from pipeline.storage.workspace import Workspace

DECK = "titre;texte\nTir;Avancez de 2 cases.\n"
ERRATUM = '[[erratum]]\ndate = 2026-03-01\nfind = "2 cases"\nreplace = "3 cases"\n'


@pytest.fixture
def space(tmp_path, write, data_of):
    write("corrections/deck.toml", ERRATUM)
    data_of(write("raw/deck.csv", DECK))
    return Workspace(tmp_path, tmp_path / "build")


def wording(space, name):
    job = open_document(space, name)
    return job.result.cards[0].sections[0].text, " ".join(job.notices)


def test_a_namesake_takes_nothing_away(space, write):
    write("raw/deck.tsv", DECK.replace(";", "\t").replace("Avancez", "Reculez"))
    assert wording(space, "deck-csv") == ("Avancez de 3 cases.", "")
    assert wording(space, "deck") == ("Avancez de 3 cases.", "deck is deck.csv now.")
    text, notices = wording(space, "deck-tsv")
    assert (text, "deck.toml is for deck.csv" in notices) == ("Reculez de 2 cases.", True)
    assert ["out of date" in notice for notice in loose_ends(space)] == [True]


def test_a_renamed_source_keeps_its_errata(space, write, data_of):
    (space.root / "raw/deck.csv").rename(space.root / "raw/paquet.csv")
    for name in ("paquet", "deck"):
        text, notices = wording(space, name)
        assert (text, "seems to be renamed" in notices) == ("Avancez de 3 cases.", True)
    write("raw/paquet.csv", DECK + "Écu;Parez.\n")
    assert "deck.toml was for this source" in wording(space, "paquet")[1]
    data_of(write("raw/paquet.csv", DECK))
    write("raw/paquet.csv", DECK + "Écu;Parez.\n")
    assert wording(space, "paquet")[0] == "Avancez de 3 cases."


def test_an_edit_ties_the_file_to_its_source_for_good(retirage, write, tmp_path):
    write("raw/deck.csv", "id;titre;texte\ntir;Tir;Avancez de 2 cases.\n")
    retirage("erratum", "add", "deck", "--find", "2 cases", "--replace", "3 cases", "--out", "elsewhere")
    (tmp_path / "raw/deck.csv").rename(tmp_path / "raw/paquet.csv")
    assert wording(Workspace(tmp_path, tmp_path / "build"), "paquet") == ("Avancez de 3 cases.", "")


def test_what_has_lost_its_source_is_named(space, write, retirage):
    (space.root / "raw/deck.csv").unlink()
    write("raw/autre.csv", "titre;texte\nÉcu;Parez.\n")
    assert "raw/deck.csv, is gone" in wording(space, "deck")[1]
    said = retirage("ocr").stderr
    assert ("raw/deck.csv, is gone" in said, "deck.toml goes with no source" in said) == (True, True)


def test_a_build_with_no_fixes_is_no_lasting_choice(space, data_of):
    assert "2 cases" in json.dumps(data_of(space.root / "raw/deck.csv", fixes=False))
    assert wording(space, "deck")[0] == "Avancez de 3 cases."


def test_a_new_file_adds_to_the_shipped_corrections(shared, write, data_of):
    source = write("raw/objectifs-classifies.txt", (shared / "sheets/objectifs-classifies.txt").read_bytes())
    own = 'edition = "v2"\n\n[[set]]\ncard = "scan-de-donnees-vert"\nrole = "requirements"\ntext = "Pilote."\n'
    write("corrections/objectifs-classifies.toml", own)
    data = data_of(source)
    cards = {card["id"]: card for card in data["cards"]}
    assert (len(cards), data["edition"], data["title"]) == (41, "v2", "Objectifs Classifiés")
    assert cards["scan-de-donnees-vert"]["sections"][0]["text"] == "Pilote."
    write("corrections/objectifs-classifies.toml", own.replace('"requirements"', '"zzz"'))
    with pytest.raises(RetirageError, match=r"objectifs-classifies\.toml:3: no card has a section"):
        data_of(source)
    write("corrections/objectifs-classifies.toml", "shipped = false\n")
    assert data_of(source)["title"] != "Objectifs Classifiés"


def test_outputs_are_replaced_all_together_or_not_at_all(space, write, monkeypatch):
    folder = build_document(space.root / "raw/deck.csv", workspace=space.root)
    write("build/deck/print.pdf", "an earlier print")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    write("corrections/deck.toml", ERRATUM.replace("3 cases", "4 cases"))
    replace = Path.replace

    def as_on_windows(draft, path):
        if Path(path).name == "cards.pdf":
            raise PermissionError(13, "in use by another program")
        return replace(draft, path)

    with monkeypatch.context() as patch, pytest.raises(RetirageError, match=r"cards\.pdf: cannot be written"):
        patch.setattr(Path, "replace", as_on_windows)
        build_document(space.root / "raw/deck.csv", workspace=space.root)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
    build_document(space.root / "raw/deck.csv", workspace=space.root)
    assert [path.name for path in folder.glob("*.pdf")] == ["cards.pdf"]


@pytest.mark.parametrize(("text", "blocks"), [("3", True), ("Coût 3", True), ("Kovalic", False), ("[[icon-1]]", False)])
def test_a_value_that_may_have_been_dropped_blocks_printing(tmp_path, write, text, blocks):
    card = {"id": "x", "title": "Tir", "doubts": [{"text": text, "reason": "stray-text", "suggestions": []}]}
    path = write("d/data.json", json.dumps({"kind": "deck", "cards": [card]}))
    if blocks:
        with pytest.raises(RetirageError, match="a number is still in doubt"):
            print_document(path, workspace=tmp_path)
    else:
        assert print_document(path, workspace=tmp_path).startswith(b"%PDF")


def test_an_export_tells_of_open_doubts(retirage, write):
    write("raw/d.csv", "titre;texte\nTir;Visez beacoup.\n")
    assert "1 doubt still open" in retirage("export", "d").stderr
