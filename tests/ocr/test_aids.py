"""Charts and screens, and pages whose file says something else than they show."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import charts
from benchmarks.sheets import rasterised
from pipeline.structure.runs import breaks_in

PIPS = {1: [(6, 6)], 2: [(3, 3), (9, 9)], 3: [(3, 3), (6, 6), (9, 9)], 4: [(3, 3), (3, 9), (9, 3), (9, 9)]}


def rows_of(table):
    return [[cell["text"] for cell in row] for row in table["rows"]]


def text_of(data):
    cards = [part for card in data.get("cards", []) for part in ({"text": card["title"]}, *card["sections"])]
    parts = [{"text": data["title"]}, *cards, *data.get("blocks", [])]
    return " ".join(" ".join(part["text"] for part in parts).split())


@pytest.mark.parametrize("seed", [1, 3, 6, 111, 229, 230])
def test_generated_charts(tmp_path, data_of, seed):
    chart = charts.generate(seed)
    data = data_of(chart.save(tmp_path), game="none")
    assert (data["kind"], data["title"]) == ("sheet", "Table des combats")
    assert chart.right(data) >= len(chart.rows) - 1


def test_die_faces_in_cells_are_icons(tmp_path, data_of):
    def die(face):
        pips = "".join(f'<circle cx="{x}" cy="{y}" r="1.2"/>' for x, y in PIPS[face])
        outline = '<rect x=".5" y=".5" width="11" height="11" rx="2" fill="none" stroke="black"/>'
        return f'<svg width="26" height="26" viewBox="0 0 12 12">{outline}{pips}</svg>'

    results = ["Coup manqué", "Recul immédiat", "Perte du tour", "Coup critique"]
    rows = "".join(f"<tr><td>{die(face)}<td>{result}" for face, result in zip(PIPS, results, strict=True))
    html = f"<h1>Table des tirs</h1><table><tr><th>Tirage<th>Résultat{rows}</table>"
    rasterised(html, charts.generate(0).css).save(tmp_path / "dice.png")
    (table,) = data_of(tmp_path / "dice.png")["blocks"]
    assert rows_of(table)[1:] == [[f"[[icon-{face}]]", result] for face, result in zip(PIPS, results, strict=True)]


@pytest.mark.parametrize("tab", ["", "\t"])
def test_a_heading_over_rules_is_a_captioned_list(write, data_of, tab):
    lines = ["Soutien", "Une unité en ville est soutenue.", "Un chariot ne soutient personne."]
    text = "Arme\tPortée\nArc\t4\nFronde\t2\n\n" + "".join(f"{line}{tab}\n" for line in lines)
    table = data_of(write("aide.txt", text))["blocks"][1]
    assert (table["caption"], rows_of(table)) == (lines[0], [[line] for line in lines[1:]])


def test_a_matrix_is_told_by_its_axes(write, data_of):
    text = "Cible\t\t\nTireur\tArcher\tCavalier\nArcher\tRecul\tAucun effet\nCavalier\tPerte\tRecul\n"
    (table,) = data_of(write("aide.txt", text))["blocks"]
    assert [(cell["text"], cell.get("colspan", 1)) for cell in table["rows"][0]] == [("", 1), ("Cible", 2)]


@given(st.integers(-20, 20), st.sampled_from([-1, 1, 2, 5]), st.integers(6, 15), st.data())
def test_a_run_finds_its_one_wrong_cell(start, step, count, data):
    texts = [str(start + step * index) for index in range(count)]
    assert list(breaks_in(texts)) == []
    index = data.draw(st.integers(1, count - 2))
    assert list(breaks_in([*texts[:index], "777", *texts[index + 1 :]])) == [(index, [texts[index]])]


def test_a_scanned_chart(shared, score, data_of):
    truth = json.loads((shared / "aids/disengagement.truth.json").read_text("utf-8"))
    assert score.score_rows(truth, data_of(shared / "aids/disengagement.jpg", game="none"))["right"] == 6


def test_a_striped_table_keeps_its_white_header(shared, data_of):
    (table,) = data_of(shared / "faults/pages/zebra.jpg", game="none")["blocks"]
    assert rows_of(table)[0] == ["Arme", "Portée", "Dégâts", "Effet"]
    assert [len(row) for row in table["rows"]] == [4] * 6


def test_a_preview_frame_is_not_read(shared, data_of):
    words = text_of(data_of(shared / "faults/pages/with-reduced-copy.tif", game="none")).split()
    assert len(words) > 5 and " ".join(words).count(" ".join(words[-5:])) == 1


@pytest.mark.parametrize(
    ("name", "shown", "hidden"),
    [
        ("patched-annotation.pdf", "inflige 2 blessures", "3"),
        ("ocr-under-image.pdf", "inflige 3 blessures", "8"),
        ("hidden-layer.pdf", "", " the "),
        ("annotation.pdf", "Payez 3 pièces", " the "),
        ("form-field.pdf", "Portée : 7", "_"),
        ("symbol-bullets.pdf", " - ", "[["),
        ("superscript-layer.pdf", "3¹", "31"),
        ("superscript.jpg", "3¹", "31"),
        ("fold-side.pdf", "Payez 3 pièces", "CARAVANE"),
    ],
)
def test_the_page_as_it_is_seen(shared, data_of, name, shown, hidden):
    text = text_of(data_of(shared / "faults/pages" / name, game="none"))
    assert text and shown in text and hidden not in text
