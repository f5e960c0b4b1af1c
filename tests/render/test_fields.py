"""Fields and the scan's own icons, on the real PDF."""

import base64
import io
import json

import pdfplumber
import pytest
from PIL import Image

from pipeline import build_document, compare_documents, print_document


def disc():
    saved = io.BytesIO()
    Image.new("RGBA", (40, 40), "#e6b91e").save(saved, "png")
    return {
        "picture": "icons/icon-1.png",
        "look": " ".join(["e" * 16] * 4),
        "png": base64.b64encode(saved.getvalue()).decode(),
    }


@pytest.fixture
def source(write):
    sections = [
        {"role": "top-left", "text": "7", "place": "top-left"},
        {"role": "middle", "text": "Créature", "place": "middle"},
        {"role": "text", "text": "Gagnez +[[icon-1:2]], puis piochez."},
        {"role": "bottom-left", "text": "9", "place": "bottom-left", "label": "Prix"},
        {"role": "bottom-right", "text": "4/5", "place": "bottom-right"},
    ]
    cards = [{"id": "corsaire", "title": "Corsaire", "sections": sections}]
    return write("raw/d.json", json.dumps({"kind": "deck", "icons": {"icon-1": disc()}, "cards": cards}))


@pytest.mark.parametrize("theme", ["historical", "science-fiction", "ink-saving"])
def test_fields_print_where_players_look(source, tmp_path, pages_of, theme):
    build_document(source, workspace=tmp_path)
    pdf = print_document("d", workspace=tmp_path, layout="shop", theme=theme)
    page = pages_of(pdf)[0]
    at = {
        w.text.lower(): ((w.box[0] + w.box[2]) / 2 / page.size[0], (w.box[1] + w.box[3]) / 2 / page.size[1])
        for w in page.words
    }
    assert max(at["7"]) < 0.2
    assert at["7"][0] < at["corsaire"][0]
    assert at["corsaire"][1] < at["créature"][1] < at["gagnez"][1] < min(at["9"][1], at["4/5"][1])
    assert at["prix"][0] < at["9"][0] < 0.35 < 0.7 < at["4/5"][0]
    assert "top-left" not in page.text.lower()
    with pdfplumber.open(io.BytesIO(pdf)) as document:
        (icon,), (value,) = document.pages[0].images, [c for c in document.pages[0].chars if c["text"] == "2"]
    assert icon["x0"] < value["x0"] < value["x1"] < icon["x1"]
    assert icon["top"] < (value["top"] + value["bottom"]) / 2 < icon["bottom"]


def test_a_game_names_fields_and_entries_may_use_either_name(source, write, data_of):
    write(
        "corrections/games/g.toml",
        '[[field]]\nrole = "top-left"\nname = "cost"\n[[field]]\nrole = "middle"\ndrop = true\n',
    )
    entries = [
        'game = "g"\n[[icon]]\nid = "icon-1"\nname = "coin"\npicture = ""',
        '[[set]]\ncard = "corsaire"\nrole = "top-left"\ntext = "6"',
        '[[fix]]\nfind = "[[icon-1:2]]"\nreplace = "[[icon-1:3]]"',
        '[[field]]\nrole = "nowhere"\nname = "x"',
    ]
    write("corrections/d.toml", "\n".join(entries))
    data = data_of(source)
    assert [(s["role"], s["text"]) for s in data["cards"][0]["sections"]][:2] == [
        ("cost", "6"),
        ("text", "Gagnez +[[coin:3]], puis piochez."),
    ]
    assert data["icons"] == {}
    assert ["add look" in data["notices"][0], 'no card has the field "nowhere"' in data["notices"][1]] == [True, True]


def test_an_erratum_on_an_icons_value_shows_in_the_differences(source, write, tmp_path):
    old = write("old.json", (build_document(source, workspace=tmp_path) / "data.json").read_bytes())
    write("corrections/d.toml", '[[erratum]]\ndate = 2026-03-01\nfind = "[[icon-1:2]]"\nreplace = "[[icon-1:3]]"\n')
    build_document(source, workspace=tmp_path)
    (difference,) = compare_documents(old, "d", workspace=tmp_path)
    assert [words.strip() for edit, words in difference.passages[0].runs if edit == "added"] == ["[[icon-1:3]]"]
