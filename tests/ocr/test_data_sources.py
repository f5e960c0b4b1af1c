import openpyxl
import pytest

from pipeline.errors import RetirageError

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
        ("a;b\n1;2\n", "no column of card titles"),
    ],
)
def test_an_ambiguous_csv_is_named(write, data_of, text, message):
    with pytest.raises(RetirageError, match=message):
        data_of(write("d.csv", text))
