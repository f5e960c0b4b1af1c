"""The accuracy that we promise, on the material in ../shared."""

import json

import pdfplumber
import pytest

from pipeline import build_document, fix_text
from pipeline.model.document import Document, texts_of
from pipeline.storage.textfile import read_json


def truth_of(source):
    return json.loads(source.with_suffix(".truth.json").read_text("utf-8"))


def smallest_size(pdf, text):
    return min(char["size"] for page in pdf.pages for char in page.chars if char["text"] in text)


def test_the_users_deck_is_finished_under_any_name_and_encoding(shared, score, write, tmp_path):
    source = shared / "sheets/objectifs-classifies.txt"
    copy = write("raw/mon paquet é.TXT", ("\n\n" + source.read_text("utf-8")).replace("\n", "\r\n").encode("utf-16"))
    folder = build_document(copy, workspace=tmp_path)
    data = json.loads((folder / "data.json").read_text("utf-8"))
    result = score.score_deck(truth_of(source), data)
    assert [result[key] for key in ("found", "exact", "roles", "card_numbers", "variants")] == [41] * 5
    assert result["extra"] == 0
    assert sorted(str(card["variant"]) for card in data["cards"]) == ["None"] + ["rouge"] * 20 + ["vert"] * 20
    doubts = sorted(doubt["reason"] for card in data["cards"] for doubt in card["doubts"])
    assert doubts == ["proposed-erratum"] * 2 + ["stand-in"] * 2
    with pdfplumber.open(folder / "cards.pdf") as pdf:
        assert len(pdf.pages) == 5
        assert smallest_size(pdf, "aeiou") >= 6.49


def test_the_users_deck_with_no_fixes(shared, score, data_of):
    source = shared / "sheets/objectifs-classifies.txt"
    result = score.score_deck(truth_of(source), data_of(source, fixes=False))
    assert result["exact"] >= 22
    assert result["wrong_and_silent"] <= 3
    assert result["right_but_doubted"] <= 10


def test_the_users_sheet(shared, score, tmp_path):
    source = shared / "sheets/alexandre-et-bayard.txt"
    folder = build_document(source, workspace=tmp_path)
    data = json.loads((folder / "data.json").read_text("utf-8"))
    result = score.score_sheet(truth_of(source), data)
    assert (result["found"], result["cell_f1"], result["neighbour_f1"], result["misplaced"]) == (8, 1, 1, 0)
    assert {doubt["reason"] for doubt in data["doubts"]} == {"ambiguous-merge", "lost-picture"}
    assert list(texts_of(read_json(folder / "data.json", Document, "build"))).count("[[die]]") == 6
    with pdfplumber.open(folder / "sheet.pdf") as pdf:
        assert len(pdf.pages) == 1
        assert smallest_size(pdf, "aeiou") >= 8


@pytest.mark.corpus
def test_the_scan_of_the_users_deck(shared, score, data_of):
    source = shared / "scans/classifies-flatbed.pdf"
    result = score.score_deck(truth_of(source), data_of(source))
    assert (result["found"], result["extra"], result["wrong_numbers"], result["variants"]) == (41, 0, 0, 41)
    assert result["exact"] >= 39
    assert result["cer"] <= 0.002


@pytest.mark.corpus
@pytest.mark.parametrize(
    ("name", "flags", "cer", "least"),
    [
        ("scans/contrebande-flatbed.pdf", {}, 0.002, {"exact": 17, "variants": 18}),
        ("scans/contrebande-text-layer.pdf", {}, 0, {"exact": 18}),
        ("scans/contrebande-200dpi-sideways.jpg", {}, 0.005, {}),
        ("scans/contrebande-loose-cards.jpg", {}, 0.005, {}),
        ("scans/contrebande-no-borders.jpg", {}, 0.005, {}),
        ("scans/contrebande-photo.jpg", {}, 0.005, {}),
        ("real/phoneimpact.pdf", {}, 0.005, {}),
        ("real/fresque.pdf", {}, 0.005, {}),
        ("real/fresque.pdf", {"force_ocr": True}, 0.005, {}),
        ("real/infinity-en.pdf", {}, 0.015, {"titles": 8, "roles": 8, "variants": 9}),
        ("real/photo-one-card.jpg", {}, 0.005, {"titles": 1}),
    ],
)
def test_the_decks_that_the_reader_was_tuned_on_need_no_settings(shared, score, data_of, name, flags, cer, least):
    result = score.score_deck(truth_of(shared / name), data_of(shared / name, fixes=False, game="none", **flags))
    assert (result["found"], result["extra"]) == (result["cards"], 0)
    assert (result["wrong_numbers"], result["wrong_and_silent"]) == (0, 0)
    assert result["cer"] <= cer
    assert all(result[key] >= value for key, value in least.items()), result


def test_scanned_tables(shared, score, data_of):
    source = shared / "scans/bayard-flatbed.pdf"
    result = score.score_sheet(truth_of(source), data_of(source, fixes=False, game="none"))
    assert result["found"] in (7, 8)
    assert result["cell_f1"] >= 0.92
    assert result["neighbour_f1"] >= 0.85


@pytest.mark.corpus
def test_faint_tables_inside_frames(shared, data_of):
    blocks = data_of(shared / "real/dungeon-squad-ecran.pdf", fixes=False, game="none")["blocks"]
    tables = {block["caption"]: block["rows"] for block in blocks if "rows" in block}
    assert len(tables) >= 14
    assert [[cell["text"] for cell in row] for row in tables["Actions"]][:2] == [
        ["Difficulté", "Seuil"],
        ["Facile", "2"],
    ]


def test_text_read_by_the_english_model(shared, score):
    def result(name):
        source, truth = ((shared / f"text/{name}.{kind}.txt").read_text("utf-8") for kind in ("ocr", "truth"))
        return score.score_text(truth, fix_text(source, game="none").text, source)

    assert result("contrebande")["removed"] >= 0.9
    assert result("contrebande")["broken"] == 0
    assert result("netrunner")["removed"] >= 0.8


@pytest.mark.parametrize(
    "name", ["text/dominion.clean.txt", "sheets/objectifs-classifies.txt", "sheets/alexandre-et-bayard.txt"]
)
def test_clean_text_is_left_alone(shared, score, name):
    path = shared / name
    if name.startswith("sheets"):
        truth = truth_of(path)
        parts = [part for card in truth.get("cards", []) for part in card["sections"]]
        parts += [cell for block in truth.get("blocks", []) for row in block["rows"] for cell in row]
        text = "\n\n".join(part["text"] for part in parts)
    else:
        text = path.read_text("utf-8")
    assert score.score_text(text, fix_text(text, game="none").text, text)["errors_after"] <= 2
