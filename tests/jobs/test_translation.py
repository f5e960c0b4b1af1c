"""A deck beside its original: pairs, checks, borrowed art, and the sheet to fill in."""

import csv
import io
import json
import random
import shutil
from pathlib import Path

import openpyxl
import pypdfium2 as pdfium
import pytesseract
import pytest
from openpyxl.comments import Comment

from pipeline import RetirageError, build_document, print_document
from pipeline.model.worksheet import COLUMN

SAMPLE = Path(__file__).parents[2] / "raw/exemple-cartes.pdf"
ENGLISH = """title;colour;number;cost;text
Ambush;green;1;2;Deal 3 damage to a raider. Draw a card.
Ambush;red;1;2;Deal 3 damage to a raider. Draw a card.
Old Well;green;2;4;Heal up to 2 wounds. Draw a card.
Beacon;green;3;5;If you have less than 6 coins, roll 2D6.
"""
FRENCH = """titre;couleur;numéro;texte
Vieux puits;vert;2;Soignez jusqu’à deux blessures. Piochez une carte.
Embuscade;rouge;1;Infligez 3 dégâts à un pillard. Piochez une carte.
Fanal;vert;3;Si vous avez moins de 6 pièces, lancez 2D6.
Embuscade;vert;1;Infligez 3 dégâts à un pillard. Piochez une carte.
"""
TYPED = {
    "Ambush": "Embuscade",
    "Deal 3 damage to a raider.": "Infligez 3 dégâts à un pillard.",
    "Draw a card.": "Piochez _une_ carte.",
    "Old Well": "Vieux puits",
    "Heal up to 2 wounds.": "Soignez jusqu’à 2 blessures.",
    "Beacon": "Fanal",
    "If you have less than 6 coins, roll 2D6.": "Si vous avez moins de 6 pièces, lancez 2D6.",
}


def erratum(card, find, put, date="2026-03-01"):
    return f'[[erratum]]\ndate = {date}\ncard = "{card}"\nfind = "{find}"\nreplace = "{put}"\n'


def doubts_of(data):
    found = [("", doubt) for doubt in data["doubts"]] + [(c["id"], d) for c in data["cards"] for d in c["doubts"]]
    return [(name, d["reason"]) for name, d in found if d["reason"].startswith(("translation", "untrans", "pair"))]


@pytest.fixture
def built(write, tmp_path):
    write("raw/en.csv", ENGLISH)

    def built(source=FRENCH, corrections="", name="fr.csv"):
        path = write(f"raw/{name}", source) if source else tmp_path / "raw" / name
        write("corrections/fr.toml", ('original = "en"\n' if source else "") + corrections)
        return json.loads((build_document(path, workspace=tmp_path) / "data.json").read_text("utf-8"))

    return built


def test_twins_stay_apart_and_borrow_their_fields(built, tmp_path):
    data = built()
    assert [card["original"] for card in data["cards"]] == [
        "old-well-green",
        "ambush-red",
        "beacon-green",
        "ambush-green",
    ]
    assert [card["sections"][-1]["text"] for card in data["cards"]] == ["4", "2", "5", "2"]
    assert doubts_of(data) == []
    assert "Heal up to 2 wounds." in (tmp_path / "build/fr/report.html").read_text("utf-8")


def test_a_wrong_number_shows_both_texts_and_stops_printing(built, tmp_path):
    wrong = FRENCH.replace("moins de 6", "au moins 6")
    (doubt,) = built(wrong)["cards"][2]["doubts"]
    assert (doubt["reason"], doubt["text"], doubt["original"]) == ("translation-number", "au moins 6", "less than 6")
    with pytest.raises(RetirageError, match="less than 6"):
        print_document("fr", workspace=tmp_path)
    assert doubts_of(built(wrong, '[[accept]]\ncard = "fanal-vert"\ntext = "au moins 6"')) == []


def test_an_unsure_pair_is_set_by_hand_and_the_rest_is_listed(built):
    vague = "titre;texte\nGuet-apens;Infligez 3 dégâts à un pillard. Piochez une carte.\n"
    assert sorted(reason for _, reason in doubts_of(built(vague))) == ["pair-unsure"] + ["untranslated"] * 3
    data = built(vague, '[pairs]\nguet-apens = "ambush-red"')
    assert [doubt["text"] for doubt in data["doubts"]] == ["ambush-green", "old-well-green", "beacon-green"]
    assert (data["cards"][0]["original"], data["cards"][0]["doubts"]) == ("ambush-red", [])
    with pytest.raises(RetirageError, match="ambush-red"):
        built(vague, '[pairs]\nguet-apens = "ambush-rde"')


def test_a_glossary_term_has_one_translation(built, write):
    write("corrections/games/raid.toml", '[glossary]\nraider = "pillard"\nwound = ["blessure", "plaie"]')
    data = built(FRENCH.replace("pillard", "brigand", 1), 'game = "raid"')
    assert doubts_of(data) == [("embuscade-rouge", "translation-term")]


def test_an_erratum_makes_its_translation_stale_until_it_is_followed(built, write):
    write("corrections/en.toml", first := erratum("old-well-green", "2 wounds", "4 wounds"))
    assert doubts_of(built()) == [("vieux-puits-vert", f"translation-{what}") for what in ("stale", "number")]
    followed = FRENCH.replace("deux", "quatre")
    assert doubts_of(built(followed)) == []
    write("corrections/en.toml", (second := erratum("beacon-green", "roll", "you may roll")) + first)
    (doubt,) = built(followed)["cards"][2]["doubts"]
    assert doubts_of(built(followed, erratum("fanal-vert", "lancez", "vous pouvez lancer"))) == []
    accept = f'[[accept]]\ncard = "fanal-vert"\nreason = "translation-stale"\ntext = "{doubt["text"]}"'
    assert doubts_of(built(followed, accept)) == []
    write("corrections/en.toml", first + second + erratum("beacon-green", "coins", "gems", "2026-04-01"))
    assert doubts_of(built(followed, accept)) == [("fanal-vert", "translation-stale")]


def test_a_missing_original_is_named(built, write):
    write("raw/fr.csv", FRENCH)
    with pytest.raises(RetirageError, match='the original "anglais" was not found'):
        built(None, 'original = "anglais"')


def rows_in(path):
    if path.suffix == ".csv":
        return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig")), delimiter=";"))
    names, *rows = openpyxl.load_workbook(path).worksheets[0].values
    return [{name: cell or "" for name, cell in zip(names, row, strict=True)} for row in rows]


def fill(path, typed, source="Original (en)", target="Traduction (fr)"):
    """As a translator would: with a column of notes, and in a workbook a filter, a comment and another tab."""
    rows = [row | {target: typed.get(row[source], row[target]), "Notes": "vu"} for row in rows_in(path)]
    if path.suffix == ".csv":
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.DictWriter(file, rows[0], delimiter=";")
            writer.writeheader()
            writer.writerows(reversed(rows))
        return
    book = openpyxl.load_workbook(path)
    sheet = book.worksheets[0]
    for y, cells in enumerate([list(rows[0]), *(row.values() for row in rows)], 1):
        for x, text in enumerate(cells, 1):
            sheet.cell(y, x, text)
    sheet.row_dimensions[3].hidden = sheet.column_dimensions["G"].hidden = True
    sheet["E2"].comment = Comment("à discuter", "")
    book.create_sheet("Lexique")["A1"] = "pillard"
    book.save(path)


@pytest.mark.parametrize("name", ["fr.xlsx", "fr.csv"])
def test_a_round_trip_loses_nothing(built, write, retirage, tmp_path, name):
    def translate():
        done = retirage("translate", "en", "--lang", "fr", "-o", f"raw/{name}")
        assert done.returncode == 0, done.stderr
        return {row["Original (en)"]: row for row in rows_in(path)}

    path = tmp_path / "raw" / name
    assert [sentence for sentence in translate() if sentence] == list(TYPED)
    assert [reason for _, reason in doubts_of(built(None, name=name))] == ["untranslated"] * 4
    fill(path, TYPED)
    data = built(None, name=name)
    assert (data["lang"], data["original"], doubts_of(data)) == ("fr", "en", [])
    assert [style["label"] for style in data["variants"].values()] == ["vert", "rouge"]
    assert [(s.get("label"), s["text"]) for s in data["cards"][1]["sections"]] == [
        ("Coût", "2"),
        (None, "Infligez 3 dégâts à un pillard. Piochez *une* carte."),
    ]
    errata = erratum("beacon-green", "roll", "you may roll") + erratum(
        "old-well-green", "Heal up to 2 wounds.", "Rest."
    )
    write("corrections/en.toml", errata)
    assert ("beacon-green", "translation-stale") in doubts_of(built(None, name=name))
    rows = translate()
    assert rows == translate()
    assert {row["Traduction (fr)"] for row in rows.values()} >= set(TYPED.values())
    assert [sentence for sentence, row in rows.items() if not row["Notes"]] == ["Rest."]
    reworded = "If you have less than 6 coins, you may roll 2D6."
    assert "coins, roll" in rows[reworded]["À revoir"]
    assert doubts_of(built(None, name=name)) == [
        ("old-well-green", "untranslated"),
        ("beacon-green", "translation-stale"),
    ]
    if name.endswith("xlsx"):
        book = openpyxl.load_workbook(path)
        assert (book["Lexique"]["A1"].value, book.worksheets[0]["E2"].comment.text) == ("pillard", "à discuter")
    fill(path, {"Rest.": "Reposez-vous.", reworded: "Si vous avez moins de 6 pièces, vous pouvez lancer 2D6."})
    assert doubts_of(built(None, name=name)) == []


def test_a_half_translated_card_is_checked_too(built, retirage, tmp_path):
    retirage("translate", "en", "-o", "raw/fr.csv")
    fill(tmp_path / "raw/fr.csv", TYPED | {"Heal up to 2 wounds.": "", "Ambush": ""})
    assert {reason for _, reason in doubts_of(built(None))} == {"untranslated"}
    fill(tmp_path / "raw/fr.csv", {"Draw a card.": "Piochez 4 cartes."})
    wrong = [name for name, reason in doubts_of(built(None)) if reason == "translation-number"]
    assert wrong == ["ambush-green", "ambush-red", "old-well-green"]


def test_a_sheet_follows_the_originals_cost(built, write, retirage, tmp_path):
    retirage("translate", "en", "-o", "raw/fr.csv")
    fill(tmp_path / "raw/fr.csv", TYPED)
    write("corrections/en.toml", '[[set]]\ndate = 2026-03-01\ncard = "beacon-green"\nrole = "cost"\ntext = "7"')
    data = built(None)
    assert (data["cards"][3]["sections"][0]["text"], doubts_of(data)) == ("7", [])


def test_rows_that_are_sorted_without_the_last_column_keep_their_sentences(built, write, retirage, tmp_path):
    retirage("translate", "en", "-o", "raw/fr.csv")
    fill(path := tmp_path / "raw/fr.csv", TYPED)
    before, rows = built(None)["cards"], rows_in(path)
    moved = [row | {COLUMN: other[COLUMN]} for row, other in zip(rows, reversed(rows), strict=True)]
    csv.writer(text := io.StringIO()).writerows([map(str.upper, rows[0]), *(row.values() for row in moved)])
    write("raw/fr.csv", text.getvalue())
    assert [card["sections"] for card in built(None)["cards"]] == [card["sections"] for card in before]


def test_translate_writes_over_no_other_file(built, write, retirage):
    other = write("notes.csv", "a;b\n1;2\n")
    done = retirage("translate", "en", "-o", "notes.csv")
    assert (done.returncode, "no sheet of" in done.stderr, other.read_text()) == (1, True, "a;b\n1;2\n")


def test_a_scan_is_printed_in_the_new_language_on_its_own_art(write, retirage, tmp_path):
    write("raw/deck.pdf", SAMPLE.read_bytes())
    write("corrections/deck.toml", 'game = "none"')
    assert retirage("translate", "deck", "--lang", "en", "-o", "raw/deck.xlsx").returncode == 0
    sheet = tmp_path / "raw/deck.xlsx"
    assert len(openpyxl.load_workbook(sheet).worksheets[0]._images) > 5
    card = rows_in(sheet)[0]["Card"]
    title, rule, *others = [row["Original (fr)"] for row in rows_in(sheet) if row["Card"] == card]
    typed = {title: "QUIET HARBOUR", rule: "Every sailor rests until dawn."} | dict.fromkeys(others, "Then pass.")
    fill(sheet, typed, "Original (fr)", "Translation (en)")
    folder = build_document(sheet, workspace=tmp_path)
    assert (folder / json.loads((folder / "data.json").read_text("utf-8"))["cards"][0]["borrowed"]["crop"]).is_file()
    pdf = print_document(folder.name, workspace=tmp_path, theme="original", layout="shop", only=[card], force=True)
    with pdfium.PdfDocument(pdf) as pages:
        seen = pytesseract.image_to_string(pages[0].render(6).to_pil(), "eng+fra")
    assert "sailor rests" in seen
    assert [word for word in rule.split() if len(word) > 4 and word in seen] == []


@pytest.mark.corpus
def test_the_users_deck_on_the_published_art(shared, tmp_path, pages_of):
    source, original = shared / "sheets/objectifs-classifies.txt", shared / "published/infinity-green"
    folder = build_document(source, workspace=tmp_path, original=str(original), theme="original")
    data = json.loads((folder / "data.json").read_text("utf-8"))
    assert [card["variant"] for card in data["cards"] if card["original"]] == ["vert"] * 12
    assert doubts_of(data) == [("sauvetage-vert", "translation-number")]
    assert [d["original"] for card in data["cards"] for d in card["doubts"] if "original" in d] == ["less than 10"]
    pages = pages_of(folder / "cards.pdf")
    assert min(char["size"] for page in pages for char in page.letters if char["text"] == "p") >= 6
    assert not any(word in page.text for page in pages for word in ("Requirements", " the "))


@pytest.mark.corpus
def test_two_scans_are_paired_and_five_slips_are_caught(shared, write, tmp_path):
    files = sorted((shared / "published/tokyo-duel-fr").iterdir())
    order = random.Random(1).sample(range(20), 20)
    for rank, index in enumerate(order):
        write(f"raw/fr/{rank:02}{files[index].suffix}", files[index].read_bytes())
    shutil.copytree(shared / "published/tokyo-duel-en", tmp_path / "en", copy_function=shutil.copyfile)

    def built(corrections=""):
        write("corrections/fr.toml", 'original = "en"\n' + corrections)
        return json.loads((build_document(tmp_path / "raw/fr", workspace=tmp_path) / "data.json").read_text("utf-8"))

    data = built()
    english = json.loads((build_document(tmp_path / "en", workspace=tmp_path) / "data.json").read_text("utf-8"))
    assert [card["original"] for card in data["cards"]] == [english["cards"][index]["id"] for index in order]
    assert len(doubts_of(data)) <= 3
    cards = [card["id"] for _, card in sorted(zip(order, data["cards"], strict=True))]
    icons = [
        next(n for n in data["icons"] if n in data["cards"][order.index(i)]["sections"][-1]["text"]) for i in (0, 17)
    ]
    slips = {
        cards[3]: ("au moins 5", "moins de 5"),
        cards[5]: ("Tirez 1", "Tirez +1"),
        cards[9]: ("de 7", "de 8"),
        cards[10]: ("un dé", "deux dés"),
        cards[0]: tuple(f"[[{name}]]" for name in icons),
    }
    caught = set(doubts_of(built("".join(erratum(name, *slip) for name, slip in slips.items())))) - set(doubts_of(data))
    assert caught == {(name, "translation-number") for name in slips}
