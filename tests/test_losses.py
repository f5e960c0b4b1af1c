"""The files in tests/faults, each of which was once misread or refused with no good reason."""

import datetime
import io
import json
import re
import shutil
from pathlib import Path
from urllib.request import urlopen

import numpy as np
import openpyxl
import pypdfium2 as pdfium
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font
from PIL import Image

from benchmarks.games import GAMES
from benchmarks.illustrated import illustrated
from pipeline import RetirageError, build_document, compare_documents, fix_text, print_document, print_event
from pipeline.jobs.events import print_event as event_job
from pipeline.jobs.roster import read_players
from pipeline.model.event import Event
from pipeline.render.html.pictures import Pictures
from pipeline.storage.cache import Cache
from pipeline.storage.workspace import Workspace

FAULTS = Path(__file__).parent / "faults"


def last_texts(data):
    return [card["sections"][-1]["text"] for card in data["cards"]]


def workbook(path, rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    book.save(path)
    return path


def test_numbers_read_as_the_spreadsheet_shows_them(data_of):
    shown = ["12 cm", "3+", "25%", "33%", "3", "007", "1/2", "2/4", "TRUE", "1:30", "Piochez une carte.", "1.5"]
    assert last_texts(data_of(FAULTS / "formats.xlsx")) == shown


@pytest.mark.parametrize(
    ("value", "pattern", "shown"),
    [
        (2.5, "?/4", "2 2/4"),
        (-3, '[>=2]0" pts";0" pt"', "-3 pt"),
        (12345, "#,##0", "12 345"),
        (3, "+0;-0", "+3"),
        (0.25, "[$-40C]0%", "25%"),
        (datetime.date(2026, 3, 1), "[$-40C]mmmm yyyy", "mars 2026"),
        (CellRichText("10", TextBlock(InlineFont(vertAlign="superscript"), "3")), "General", "10³"),
        (datetime.date(2026, 4, 2), "mm-dd-yy", "02/04/2026"),
        (datetime.timedelta(hours=26), "[h]:mm", "26:00"),
    ],
)
def test_other_number_formats(data_of, tmp_path, value, pattern, shown):
    path = workbook(
        tmp_path / "d.xlsx", [["titre", "x"], ["Arc", value]], lambda s: setattr(s["B2"], "number_format", pattern)
    )
    assert last_texts(data_of(path))[0].split() == shown.split()


def test_what_is_hidden_or_struck_out_is_left_out_with_a_note(data_of):
    data = data_of(FAULTS / "hidden-merged-struck.xlsx")
    assert [(card["title"], card["variant"]) for card in data["cards"]] == [
        ("Archer", "vert"),
        ("Garde", "vert"),
        ("Mage", "rouge"),
    ]
    assert [section["text"] for section in data["cards"][0]["sections"]] == ["Infligez 2 **blessures**."]
    assert [notice.rpartition(": ")[2] for notice in data["notices"]] == [
        "hidden row 4.",
        "hidden column D.",
        "struck-out text in cell C2.",
    ]


def test_a_merged_title_makes_one_card_and_a_hidden_row_parts_no_table(data_of, tmp_path):
    def change(sheet):
        sheet.merge_cells("A2:A3")
        sheet["A4"].font = sheet["B4"].font = Font(strike=True)

    deck = workbook(
        tmp_path / "d.xlsx", [["titre", "texte"], ["Arc", "Visez."], [None, "Tirez."], ["Écu", "Parez."]], change
    )
    assert last_texts(data_of(deck)) == ["Visez.\nTirez."]
    rows = [["Lieu", "Effet"], ["Mer", "Aucun"], ["Bois", "Secret"], ["Ville", "Abri"]]
    sheet = workbook(tmp_path / "s.xlsx", rows, lambda sheet: setattr(sheet.row_dimensions[3], "hidden", True))
    assert [[row[0]["text"] for row in table["rows"]] for table in data_of(sheet)["blocks"]] == [
        ["Lieu", "Mer", "Ville"]
    ]


def test_a_far_cell_with_only_a_colour_does_not_count(data_of):
    assert last_texts(data_of(FAULTS / "formatted-empty-cell.xlsx")) == ["Tirez."]


@pytest.mark.parametrize(
    "name", ["Nb exemplaires", "Nombre de cartes", "Qté", "Copies (par deck)", "Nbre d'exemplaires"]
)
def test_usual_names_for_the_copies(data_of, write, name):
    text = (FAULTS / "nb-exemplaires.csv").read_text("utf-8").replace("Nb exemplaires", name)
    assert [(card["copies"], len(card["sections"])) for card in data_of(write("d.csv", text))["cards"]] == [(3, 1)]


def test_other_counts_are_no_copies(data_of, write):
    assert data_of(write("d.csv", "Titre;Nb de joueurs;Quantité d'or\nTir;3;2\n"))["cards"][0]["copies"] == 1


@pytest.mark.parametrize("ending", [".", ""])
def test_a_stray_quote_is_named(data_of, write, ending):
    text = (FAULTS / "stray-quote-and-inch.csv").read_text("utf-8").replace('6".', f'6"{ending}')
    with pytest.raises(RetirageError, match=r"d\.csv:2: a quote"):
        data_of(write("d.csv", text))


def test_quotes_that_open_a_sentence_stay(data_of, write):
    assert last_texts(data_of(write("d.csv", 'titre;texte\nTir;"Feu" puis fuyez.\n'), typography=False)) == [
        '"Feu" puis fuyez.'
    ]


def test_encodings_are_guessed_or_stated(data_of, write):
    assert "«\u00a0Charge\u00a0»" in last_texts(data_of(FAULTS / "cp1252-curly-quotes.csv"))[0]
    source = write("d.csv", "titre;texte\nÉpée;Frappez l'écu.\n".encode("cp850"))
    write("corrections/d.toml", 'encoding = "cp850"\n')
    assert data_of(source)["cards"][0]["title"] == "Épée"
    with pytest.raises(RetirageError, match=r"d\.csv: .* not in klingon"):
        data_of(source, encoding="klingon")


def test_too_many_cards_are_refused(data_of, write):
    with pytest.raises(RetirageError, match="over the limit of 5000"):
        data_of(write("d.csv", "titre;copies\n" + "Arc;pas un nombre\n" * 5001))


@pytest.mark.parametrize("name", ["clean-dump.txt", "correct-french.txt"])
def test_correct_french_is_left_alone(name):
    text = (FAULTS / name).read_text("utf-8")
    for each in [text, *text.splitlines()]:
        assert fix_text(each, game="none", typography=False).text == each


@pytest.mark.parametrize(
    ("name", "players"),
    [
        ("players-nick.csv", ["Zoé Lefèvre", "Nick Durand", "Marc Petit"]),
        ("players-digits.csv", ["Zoé", "1337", "Noël"]),
        ("players-stray-quote.txt", ["Zoé", '"Le Boucher', "Noël", "Marc"]),
        ("players.xlsx", ["Zoé"]),
        ("players-emoji.txt", ["Zoé", "Kiki 😎"]),
        ("players-invisible-mark.txt", ["Zoé", "Noël"]),
    ],
)
def test_no_player_is_lost(name, players):
    notices = []
    assert (read_players(FAULTS / name, notices), notices) == (players, [])


def test_a_row_that_is_no_player_is_named(write):
    notices = []
    path = write("j.csv", "Inscrits;;\nNom;Pseudo;Club\nRoy;;A\n;Kiki;B\n;;C\nTotal;;\n")
    assert read_players(path, notices) == ["Roy", "Kiki"]
    assert [re.findall('"(.*)"', str(notice)) for notice in notices] == [["Inscrits"], ["C"], ["Total"]]
    assert read_players(write("k.txt", "Zoé\nNick\n42\n@moi\n")) == ["Zoé", "Nick", "42", "@moi"]


@pytest.mark.parametrize("head", ["Nom;Club;Nom;Club", "Joueur 1;Club;Joueur 2;Club", "Nom du participant;;Nom"])
def test_a_row_may_hold_a_team(write, head):
    assert read_players(write("j.csv", f"{head}\nAlice;A;Bob;B\n")) == ["Alice", "Bob"]


def test_an_event_prints_any_name_and_tells_of_what_is_amiss(write, tmp_path, pages_of):
    write("raw/d.csv", "titre;texte\nTir;Visez Zorglubb, beacoup.\n")
    event = Event(name="Open", players=["Kiki 😎", "龍 [[die]]", "\u202aNoël\u202c", "虎"], each_player="d")
    printed = event_job(Workspace(tmp_path, tmp_path / "build"), event, tmp_path, None, False)
    cover, cards = (page.text for page in pages_of(printed.files[None]))
    assert all(name in cards for name in ("Kiki 😎", "□ [[die]]", "3. Noël"))
    assert "comporte encore des doutes" in cover
    assert [line for line in map(str, printed.notices) if "U+864E" in line and "U+9F8D" in line]
    assert printed.doubts == {"d": 1}


def test_symbols_print_and_a_long_card_continues(tmp_path, write, pages_of):
    write("raw/d.csv", (FAULTS / "toolong.csv").read_text("utf-8") + "Signes,▲ ◆ ☆ ⇒ ① a\u200eb\n")
    write("event.toml", 'name = "Open"\nplayers = 1\neach_player = "d"\n')
    folder = build_document(tmp_path / "raw/d.csv", workspace=tmp_path)
    text = pages_of(folder / "cards.pdf")[0].text
    typed = json.loads((folder / "data.json").read_text("utf-8"))["cards"][1]["sections"][0]["text"]
    assert all(words in text for words in ("(1/2)", "(2/2)", "▲ ◆ ☆ ⇒ ① ab"))
    assert text.count("Lorsque") == typed.count("Lorsque")
    front, back = pages_of(print_document("d", workspace=tmp_path, layout="duplex", overflow="back"))
    assert ("(1/2)" in front.text, "(2/2)" in front.text, "(2/2)" in back.text) == (True, False, True)
    assert "(2/2)" in pages_of(print_event(tmp_path / "event.toml", workspace=tmp_path))[1].text
    assert pages_of(print_document("d", workspace=tmp_path, overflow="draft"))[0].text.count("Brouillon") == 1


def test_the_triangle_prints(tmp_path, pages_of):
    assert "▲" in pages_of(build_document(FAULTS / "triangle.csv", workspace=tmp_path) / "cards.pdf")[0].text


def test_a_build_that_fails_to_fit_leaves_a_marked_draft(tmp_path, write, pages_of):
    source = write("raw/d.csv", f"titre;texte\nBon;Piochez.\nLarge;{'W' * 90}\nUn;龍\nDeux;虎\n")
    with pytest.raises(RetirageError, match=r'does not fit .*"large".*U\+864E.*U\+9F8D.*draft\.pdf'):
        build_document(source, workspace=tmp_path)
    assert pages_of(tmp_path / "build/d/draft.pdf")[0].text.count("Brouillon") == 3
    build_document(write("raw/d.csv", "titre;texte\nBon;Piochez.\n"), workspace=tmp_path)
    assert [path.name for path in tmp_path.glob("build/d/*.pdf")] == ["cards.pdf"]


def test_text_that_a_theme_hides_is_no_overflow(tmp_path, write, pages_of):
    shutil.copytree(Path(__file__).parents[1] / "templates/historical", tmp_path / "templates/mine")
    with (tmp_path / "templates/mine/theme.css").open("a") as css:
        css.write("[data-role=notes] { display: none }")
    source = write("raw/d.csv", "titre;texte;notes\nTir;Visez.;À revoir\n")
    text = pages_of(build_document(source, workspace=tmp_path, theme="mine") / "cards.pdf")[0].text
    assert ("Visez." in text, "revoir" in text, "1/2" in text) == (True, False, False)


def middle_of(name, tmp_path):
    url = Pictures([FAULTS, tmp_path], {}, Cache(tmp_path / "cache"), False).load(name, "a card").url
    with Image.open(urlopen(url)) as picture:
        return np.array(picture.convert("RGB").getpixel((picture.width // 2, picture.height // 2)))


def test_pictures_keep_their_colours(tmp_path):
    assert abs(middle_of("red.heic", tmp_path) - (200, 40, 40)).max() < 6
    assert abs(middle_of("cmyk-green.jpg", tmp_path) - (0, 167, 84)).max() < 6
    with Image.open(FAULTS / "grey16.png") as deep:
        grey = deep.getpixel((deep.width // 2, deep.height // 2)) / 257
    assert abs(middle_of("grey16.png", tmp_path) - grey).max() < 4 < grey < 200


def test_half_a_jpeg_is_reported_even_after_a_first_print(tmp_path, write):
    build_document(write("raw/a.csv", "titre;texte\nTir;Visez.\n"), workspace=tmp_path)
    saved = io.BytesIO()
    Image.effect_noise((200, 200), 50).save(saved, "jpeg")
    write("half.jpg", saved.getvalue()[: saved.tell() // 2])
    with pytest.raises(RetirageError, match=r'"half\.jpg" .* damaged'):
        build_document(write("raw/b.csv", "titre;image\nTir;half.jpg\n"), workspace=tmp_path)


def test_cards_csv_of_a_scan_builds_into_the_same_pdf(tmp_path, write):
    scan = illustrated(next(iter(GAMES)), 3, 4).save(write("raw/.keep", "").parent)
    write(f"corrections/{scan.stem}.toml", 'title = "Mon jeu"\ntheme = "science-fiction"\n')
    first = build_document(scan, workspace=tmp_path)
    copy = write("raw/copie.csv", (first / "cards.csv").read_bytes())
    second = build_document(copy, workspace=tmp_path)

    def pixels(folder):
        with pdfium.PdfDocument(folder / "cards.pdf") as pdf:
            return pdf[0].render().to_pil().tobytes()

    assert pixels(second) == (printed := pixels(first))
    assert compare_documents(first / "data.json", second / "data.json", workspace=tmp_path) == []
    shutil.rmtree(first)
    shutil.rmtree(second)
    assert pixels(build_document(copy, workspace=tmp_path)) == printed


def test_roles_are_not_printed_as_labels_and_diff_sees_a_label_change(data_of, write, tmp_path):
    old = data_of(write("a.csv", "id;title;variant;number;copies;requirements;cost;top-left\nx;Tir;;;1;Un arc.;2;3\n"))
    sections = old["cards"][0]["sections"]
    assert [(each.get("label"), each.get("place")) for each in sections] == [
        ("Conditions", None),
        ("Coût", None),
        (None, "top-left"),
    ]
    sections[0]["label"] = "Requirements"
    changes = compare_documents(tmp_path / "build/a/data.json", write("b.json", json.dumps(old)), workspace=tmp_path)
    assert [passage.label for passage in changes[0].passages] == ["Intitulé"]
