"""Decks as translators keep them."""

import io
import json

import numpy as np
import odfdo
import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageDraw

from pipeline import RetirageError, build_document, print_document

DECK = """Réf;Nom VO;Nom;Type;Coût;Force;Citation;Texte;Relecteur;Notes
a1;Scout;Éclaireur;Allié;2;1;Il voit loin.;Gagnez 1 [elan], puis _piochez_ une [card].;AB;à relire
a2;Ram;Bélier;Objet;4;3;;Payez 2 [elan] : **_ouvrez_** la porte_nord.;CD;
"""


def parts_of(card):
    return [(each["role"], each.get("place"), each["text"]) for each in card["sections"]]


def test_columns_are_guessed_and_the_guess_is_told(write, data_of):
    data = data_of(write("d.csv", DECK))
    assert [card["title"] for card in data["cards"]] == ["Éclaireur", "Bélier"]
    assert parts_of(data["cards"][0]) == [
        ("type", "left", "Allié"),
        ("cost", "top-left", "2"),
        ("force", "bottom-right", "1"),
        ("text", None, "Gagnez 1 [[elan]], puis *piochez* une [[card]]."),
        ("flavour", None, "Il voit loin."),
    ]
    assert "***ouvrez*** la porte_nord" in data["cards"][1]["sections"][-1]["text"]
    assert "fields: Type, Coût, Force; not printed: Réf, Nom VO, Relecteur, Notes" in data["notices"][0]
    assert [d["text"] for card in data["cards"] for d in card["doubts"] if d["reason"] == "unknown-mark"] == [
        "[[elan]]"
    ]


def test_what_is_printed(write, tmp_path, pages_of):
    (page,) = pages_of(build_document(write("raw/brouillon.csv", DECK), workspace=tmp_path) / "cards.pdf")
    assert [word for word in ("Scout", "a1", "relire", "[", "*", "CITATION", "brouillon") if word in page.text] == []
    assert "ELAN" in page.text
    assert "loin" in "".join(char["text"] for char in page.letters if "Italic" in char["fontname"])


def test_columns_and_marks_can_be_named(write, data_of):
    columns = (
        '[columns]\n"Nom VO" = "title"\nNom = "hidden"\nForce = "top-right"\nNotes = "flavour"\nCitation = "hidden"\n'
    )
    write("corrections/d.toml", columns + '[[icon]]\nid = "elan"\nname = "bolt"\n')
    data = data_of(write("d.csv", DECK))
    card = data["cards"][0]
    assert (card["title"], parts_of(card)[2][1], parts_of(card)[-1][2]) == ("Scout", "top-right", "à relire")
    assert ("[[bolt]]" in parts_of(card)[3][2], data["icons"]) == (True, {})
    write("corrections/d.toml", '[columns]\nForse = "field"')
    with pytest.raises(RetirageError, match="Force"):
        data_of(write("d.csv", DECK))


def test_a_deck_with_no_title_goes_by_its_suits(write, data_of):
    rows = "".join(f"{suit};{rank};Qui garde la tour numéro {rank} ?\n" for suit in ("Jour", "Nuit") for rank in "123")
    cards = data_of(write("d.csv", "Moment;Chiffre;Texte\n" + rows))["cards"]
    assert [(card["id"], card["variant"], card["doubts"]) for card in cards][2:4] == [
        ("jour-3", "Jour", []),
        ("nuit-1", "Nuit", []),
    ]


def test_cards_are_chosen_by_a_field_or_a_number(write, retirage, tmp_path, pages_of):
    build_document(write("raw/d.csv", DECK.replace("Réf", "N°").replace("\na", "\n1")), workspace=tmp_path)
    for value in ("objet", "force=3"):
        (page,) = pages_of(print_document("d", workspace=tmp_path, only=[value]))
        assert ("Bélier" in page.text, "Éclaireur" in page.text) == (True, False)
    assert retirage("erratum", "add", "d", "--card", "12", "--find", "Payez 2", "--replace", "Payez 3").returncode == 0
    assert 'card = "belier"' in (tmp_path / "corrections/d.toml").read_text("utf-8")


def test_an_ods_file_is_read_as_it_is_shown(write, data_of):
    document = odfdo.Document("spreadsheet")
    document.body.clear()
    document.body.append(table := odfdo.Table("Cartes"))
    for y, line in enumerate([*DECK.splitlines(), "a3;;Secret"]):
        table.set_row_values(y, [int(cell) if cell.isdecimal() else cell for cell in line.split(";")])
    table.get_elements("table:table-row")[-1].set_attribute("table:visibility", "collapse")
    table.append_row(odfdo.Row(width=1, repeated=1_000_000))
    document.save(saved := io.BytesIO())
    data, plain = data_of(write("d.ods", saved.getvalue())), data_of(write("e.csv", DECK))
    assert list(map(parts_of, data["cards"])) == list(map(parts_of, plain["cards"]))
    assert "hidden row 4" in data["notices"][0]
    with pytest.raises(RetirageError, match="damaged"):
        data_of(write("f.ods", saved.getvalue()[:500]))


def test_struck_raised_and_bold_words_in_an_ods_file(write, data_of):
    document = odfdo.Document("spreadsheet")
    document.body.clear()
    document.body.append(table := odfdo.Table("Cartes"))
    table.set_values([["Titre", "Texte"], ["Arc", "Infligez 721 dégâts."]])
    looks = {
        "7": {"style:text-line-through-type": "single"},
        "1": {"style:text-position": "super 58%"},
        "dégâts": {"fo:font-weight": "bold"},
    }
    for index, (words, look) in enumerate(looks.items()):
        (style := odfdo.Style("text", f"T{index}")).set_properties(look)
        document.insert_style(style, automatic=True)
        table.get_elements("descendant::text:p")[-1].set_span(f"T{index}", regex=words)
    document.save(saved := io.BytesIO())
    assert parts_of(data_of(write("d.ods", saved.getvalue()))["cards"][0])[0][2] == "Infligez 2¹ **dégâts**."


@pytest.mark.parametrize(
    ("entry", "seen"),
    [
        ("copies = 1", "head"),
        ("focus = [50, 95]", "feet"),
        ('fit = "whole"', "head feet"),
        ('fit = "card"', "head feet"),
    ],
)
def test_a_picture_keeps_its_head_or_the_point_that_is_named(write, tmp_path, entry, seen):
    colours = {"head": (0, 0, 255), "feet": (0, 255, 0)}
    picture = Image.merge("RGB", [Image.linear_gradient("L").resize((600, 840))] * 3)
    draw = ImageDraw.Draw(picture)
    draw.rectangle((200, 300, 400, 700), (200, 60, 0))
    draw.ellipse((230, 160, 370, 300), colours["head"])
    draw.rectangle((0, 700, 30, 740), colours["feet"])
    draw.rectangle((200, 700, 400, 740), colours["feet"])
    picture.save(tmp_path / "garde.png")
    write("corrections/d.toml", f'[[set]]\ncard = "garde"\n{entry}')
    build_document(write("raw/d.csv", "titre;image;texte\nGarde;garde.png;Bloquez une attaque.\n"), workspace=tmp_path)
    with pdfium.PdfDocument(print_document("d", workspace=tmp_path, layout="shop")) as pdf:
        pixels = np.asarray(pdf[0].render(2).to_pil().convert("RGB"), int)
    masks = {name: abs(pixels - colour).max(axis=2) < 40 for name, colour in colours.items()}
    assert " ".join(name for name, mask in masks.items() if mask.sum() > 20) == seen
    if "head" in seen:
        assert masks["head"].any(axis=1).sum() == pytest.approx(masks["head"].any(axis=0).sum(), rel=0.1)


@pytest.mark.parametrize(("name", "count"), [("marvel", 30), ("deep-forest", 52)])
def test_real_translators_sheets(shared, data_of, name, count):
    cards = data_of(shared / f"spreadsheets/{name}.csv")["cards"]
    texts = json.dumps([[card["title"], [each["text"] for each in card["sections"]]] for card in cards])
    assert len(cards) == count
    assert [stray for stray in ("<", "_", "\\\\*", "Backflip", "T1", "revoir", "01002") if stray in texts] == []
