import contextlib
import re
from collections import Counter
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import RetirageError
from pipeline.model.corrections import Settings
from pipeline.ocr.data.datafiles import read_data

ROWS = [
    ["Titre", "Quantité", "Objectif", "Texte"],
    ["Épée", "2", "Frappez, puis reculez.", ""],
    ["Écu", "", "", "Parez."],
]


def essentials(data):
    return [(c["id"], c["title"], c["variant"], c["number"], c["copies"], c["sections"]) for c in data["cards"]]


EXPECTED = [
    (
        "epee",
        "Épée",
        None,
        None,
        2,
        [{"role": "objective", "text": "Frappez, puis reculez.", "label": "Objectif"}],
    ),
    ("ecu", "Écu", None, None, 1, [{"role": "text", "text": "Parez."}]),
]


@pytest.mark.parametrize(
    ("separator", "encoding", "above"),
    [(";", "cp1252", ""), (",", "utf-8", "Mon paquet\n\n"), ("\t", "utf-16", "")],
)
def test_a_deck_in_csv(write, data_of, separator, encoding, above):
    lines = (separator.join(f'"{cell}"' if "," in cell else cell for cell in row) for row in ROWS)
    assert essentials(data_of(write("d.csv", (above + "\r\n\r\n".join(lines)).encode(encoding)))) == EXPECTED


def test_a_deck_and_a_merged_table_in_xlsx(tmp_path, data_of):
    def workbook(name, rows, merges=()):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for merge in merges:
            book.active.merge_cells(merge)
        book.save(tmp_path / name)
        return tmp_path / name

    assert essentials(data_of(workbook("d.xlsx", ROWS))) == EXPECTED
    sheet = data_of(workbook("s.xlsx", [["Terrain", "Jour", "Nuit"], ["Mer", "Jamais"], ["Ville", 2, 4]], ["B2:C2"]))
    assert sheet["blocks"][0]["rows"][1] == [
        {"text": "Mer", "header": True},
        {"text": "Jamais", "colspan": 2},
    ]
    assert sheet["doubts"] == []


@pytest.mark.parametrize("name", ["cards.csv", "data.json"])
def test_our_own_output_builds_again_with_nothing_lost(write, data_of, tmp_path, name):
    text = "titre;couleur;n°;copies;Ruse;texte\n"
    text += '=A1;vert;07;3;+2 en **force**;"- un\n- deux\n\nFin."\n@moi;;;0;;-1 [[die]]\n'
    first = data_of(write("d.csv", text))
    output = (tmp_path / "build/d" / name).read_bytes()
    assert essentials(data_of(write(f"again/{name}", output))) == essentials(first)
    assert first["cards"][0]["title"] == "=A1"
    assert b";'=A1;" in (tmp_path / "build/d/cards.csv").read_bytes()


def test_a_csv_edited_in_build_is_kept(write, data_of, tmp_path):
    source = write("d.csv", "titre;texte\nÉpée;Frappez.\n")
    data_of(source)
    assert data_of(write("d.csv", "titre;texte\nÉpée;Parez.\n"))["notices"] == []
    write("build/d/cards.csv", "my work")
    assert "had been edited" in data_of(source)["notices"][0]
    assert [path.read_text() for path in tmp_path.glob("build/d/cards-edited-*")] == ["my work"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("titre;copies\nÉpée;deux\n", r'd\.csv:2: "deux" is not a number'),
        ("titre,texte\nÉpée,Frappez, puis reculez\n", r"d\.csv:2: .*column with no name"),
        ('titre;texte\nÉpée;"Frappez\nÉcu;Parez\n', "never closed"),
        ("titre;coût\nÉpée;#DIV/0!\n", r"d\.csv:2: a formula gives #DIV/0!"),
        ("a;b\n1;2\n", "no column of card titles"),
    ],
)
def test_an_ambiguous_csv_is_named(write, data_of, text, message):
    with pytest.raises(RetirageError, match=message):
        data_of(write("d.csv", text))


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("- 1", "\\- 1"),
        ("- 1 au tir\n- 2 en mêlée", "\\- 1 au tir\n\\- 2 en mêlée"),
        ("• 1 carte\n• 2 pions", "- 1 carte\n- 2 pions"),
        ("2*X puis 3*Y", "2\\*X puis 3\\*Y"),
        ("Tir*, charge*", "Tir\\*, charge\\*"),
        ("**- 1 au tir**", "**- 1 au tir**"),
        ("+1 au tir\n-1 en mêlée", "+1 au tir\n-1 en mêlée"),
        ("* 2", "\\* 2"),
        ("* Sauf de nuit.", "\\* Sauf de nuit."),
        ("* Tirez. * Gagnez 2 * X.", "- Tirez.\n- Gagnez 2 \\* X."),
        ("**Tir** à 2*X, *vite*", "**Tir** à 2\\*X, *vite*"),
        *((text, text) for text in ("=2+2", "+1 PV", "-1 PV", "@tous", "- Tirez.")),
    ],
)
def test_signs_and_stars_survive_in_cells_and_through_cards_csv(write, data_of, tmp_path, typed, text):
    deck = data_of(write("d.csv", f'titre;texte\nArc;"{typed}"\n'))
    assert deck["cards"][0]["sections"][0]["text"] == text
    output = (tmp_path / "build/d/cards.csv").read_bytes()
    assert not re.search(rb'(?:;|;")[-=+@]', output)
    assert essentials(data_of(write("again.csv", output))) == essentials(deck)
    sheet = data_of(write("s.tsv", "Arme\tEffet\nArc\t" + typed.replace("\n", "<br>")))
    assert sheet["blocks"][0]["rows"][1][1]["text"] == text


def cell_texts(data):
    return [[cell["text"] for cell in row] for row in data["blocks"][0]["rows"]]


def test_a_lone_star_is_a_bullet_only_beside_lists_and_away_from_footnotes(write, data_of):
    table = "Arme\tEffet\nArc\t* Tirez. * Fuyez.\nPique\t* Chargez.\n"
    assert cell_texts(data_of(write("a.tsv", table)))[2][1] == "- Chargez."
    assert cell_texts(data_of(write("b.tsv", table + "* Sauf de nuit.\t\n")))[3][0] == "\\* Sauf de nuit."
    assert cell_texts(data_of(write("c.tsv", table.replace("Pique", "Pique*"))))[2][1] == "\\* Chargez."


def test_a_stray_quote_and_an_inch_mark_swallow_nothing(write, data_of):
    rows = [["Arme", "Note", "Portée"], ["Arc", '"Long', '12"'], ["Pique", "Courte", '"2'], ['3"', "Dague", "1"]]
    assert cell_texts(data_of(write("a.tsv", "\n".join(map("\t".join, rows))))) == rows
    deck = data_of(write("b.tsv", 'titre\ttexte\tportée\nArc\t"Long\t12"\n'))
    assert [section["text"] for section in deck["cards"][0]["sections"]] == ['"Long', '12"']


def test_a_quoted_cell_may_hold_lines_and_quotes(write, data_of):
    data = data_of(write("a.tsv", 'Arme\tNote\nArc\t"- Tirez à 6"".\n- Fuyez."\nPique\tNon\n'))
    assert cell_texts(data_of(write("b.tsv", 'Arme\tNote\nArc\t"Oui\tvite"\n')))[1] == ["Arc", "Oui vite"]
    assert cell_texts(data)[1:] == [["Arc", '- Tirez à 6".\n- Fuyez.'], ["Pique", "Non"]]


@pytest.mark.parametrize(
    ("text", "message"), [("mot " * 250_001, "line 1 has over"), ("a\tb\n" * 100_001, "over 200,000 cells")], ids="ab"
)
def test_limits_are_named(write, data_of, text, message):
    with pytest.raises(RetirageError, match=rf"d\.txt: .*{message}"):
        data_of(write("d.txt", text))


@given(st.text(max_size=40) | st.text("ab1;,\"'\n*-\\", max_size=40))
def test_any_csv_keeps_its_words_or_gives_a_clear_error(text):
    with contextlib.suppress(RetirageError):
        reading = read_data(Path("d.csv"), f"titre;texte;effet\nArc;{text}", Settings(lang="fr"))
        kept = " ".join(paragraph.as_read for paragraph in reading.paragraphs)
        assert not Counter(re.findall(r"[^\W_]+", text)) - Counter(re.findall(r"[^\W_]+", kept))


def test_a_row_of_totals_is_left_out_with_a_notice(write, data_of):
    data = data_of(write("d.csv", "titre;copies;coût\nArc;900;2\nÉcu;900;1\nTotal;1800;3\n"))
    assert [card["title"] for card in data["cards"]] == ["Arc", "Écu"]
    assert "d.csv:4: the row of totals" in data["notices"][0]


def test_a_formula_with_no_result_is_named(tmp_path, data_of):
    book = openpyxl.Workbook()
    for row in (["titre", "coût"], ["Arc", "=1+1"]):
        book.active.append(row)
    book.save(tmp_path / "d.xlsx")
    with pytest.raises(RetirageError, match="formula in B2"):
        data_of(tmp_path / "d.xlsx")
