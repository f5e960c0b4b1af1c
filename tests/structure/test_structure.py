import json
from pathlib import Path
from types import SimpleNamespace

import jsonschema
import pytest

from pipeline.model.document import Card
from pipeline.structure.deck import _doubt_lost_titles

ROOT = Path(__file__).parents[2]
GAME = """
[[section]]
role = "cost"
labels = ["Prix"]
max_words = 3
[[section]]
role = "effect"
labels = ["Effet"]
main = true
"""


def roles(card):
    return [(section["role"], section["text"]) for section in card["sections"]]


def test_labels_become_roles_and_other_colons_stay(write, data_of):
    text = "LA TOUR\nOBJECTIF : Montez.\nBonus: Sautez.\n\nLE PONT\nPar exemple : passez.\n"
    tower, bridge = data_of(write("d.txt", text))["cards"]
    assert roles(tower) == [("objective", "Montez."), ("bonus", "Sautez.")]
    assert roles(bridge) == [("text", "Par exemple\u00a0: passez.")]


def test_a_games_cues_give_roles_and_reveal_a_lost_title(write, data_of):
    write("corrections/games/g.toml", GAME)
    effect = "Avancez de deux cases vers le nord."
    text = f"LA TOUR\n\nDeux louis.\n\n{effect}\n\nUn louis.\n\n{effect}\n\nLA TOUR\n\n{effect}\n"
    cards = data_of(write("d.txt", text), game="g")["cards"]
    assert [card["id"] for card in cards] == ["la-tour", "carte", "la-tour-2"]
    assert roles(cards[1]) == [("cost", "Un louis."), ("effect", effect)]
    assert [doubt["reason"] for doubt in cards[1]["doubts"]] == ["lost-title"]


def test_captions_headers_lists_bold_and_ambiguous_merges(data_of):
    data = data_of(ROOT / "raw/exemple-aide-de-jeu.txt", fixes=False)
    tables = {block["id"]: block["rows"] for block in data["blocks"]}
    assert data["game"] == "exemple"
    assert all(cell["header"] for cell in tables["atterrissage"][0])
    assert tables["atterrissage"][-1][1] == {"text": "Impossible", "colspan": 3}
    assert tables["fin-de-partie"][1][0]["text"] == "**Décompte**"
    assert tables["fin-de-partie"][1][1]["text"].count("\n- ") == 2
    assert [(d["reason"], d["table"], d["cell"]) for d in data["doubts"]] == [
        ("ambiguous-merge", "atterrissage", [5, 2])
    ]


def test_markdown_tables_read_as_tabbed_ones(write, data_of):
    markdown = "# Aide\n\n## Armes\n| Arme | Portée |\n|---|:-:|\n| Arc | **12** |\n"
    tabbed = "# Aide\n\nArmes\t\nArme\tPortée\nArc\t<b>12</b>\n"
    assert data_of(write("a.md", markdown)) == data_of(write("b.tsv", tabbed))


def test_data_follows_the_published_schema(write, data_of):
    validator = jsonschema.Draft202012Validator(json.loads((ROOT / "docs/data.schema.json").read_text("utf-8")))
    for source in (ROOT / "raw/exemple-aide-de-jeu.txt", write("d.csv", "titre;texte\nArc;Tirez.\n")):
        data = data_of(source)
        assert validator.is_valid(data)
        assert not validator.is_valid(data | {"format": 2})


def test_stray_blank_rows_and_a_title_row_change_no_table(write, data_of):
    text = (ROOT / "raw/exemple-aide-de-jeu.txt").read_text("utf-8")
    clean = data_of(write("a.txt", text))
    for saved in (text.replace("\n", "\n\n"), text.replace("\n3\t", "\n\t\t\n3\t"), text[2:].replace("\n\n", "\n", 1)):
        assert data_of(write("b.txt", saved)) == clean


def test_a_label_with_its_value_leaves_the_next_paragraph_alone(write, data_of):
    rule = "Avancez de deux cases vers le nord."
    text = f"LA TOUR\nCoût : 3\n{rule}\n\nLE PONT\nCoût :\n\n2 louis\n\n{rule}\n\nLE GUET\nEffet : Montez.\n\n{rule}\n"
    assert list(map(roles, data_of(write("d.txt", text))["cards"])) == [
        [("cost", "3"), ("text", rule)],
        [("cost", "2 louis"), ("text", rule)],
        [("effect", f"Montez.\n\n{rule}")],
    ]


def test_a_label_that_is_printed_twice_is_kept_twice(write, data_of):
    (card,) = data_of(write("d.txt", "LA TOUR\nEffet : Montez.\n\nEffet : Sautez.\n"))["cards"]
    assert [(s["label"], s["text"]) for s in card["sections"]] == [("Effet", "Montez.\n\nEffet\u00a0: Sautez.")]


@pytest.mark.parametrize(("titled", "doubted"), [(4, 6), (1, 0)])
def test_a_scan_doubts_its_missing_titles_unless_nearly_all_are_missing(titled, doubted):
    cards = [Card(id=str(number), title="La tour" if number < titled else "", sections=[]) for number in range(10)]
    _doubt_lost_titles(cards, SimpleNamespace(method="ocr"))
    assert sum(doubt.reason == "lost-title" for card in cards for doubt in card.doubts) == doubted
