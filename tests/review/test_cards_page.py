import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

DECK = "titre;coût;texte\nPHARE;2;Avancez de 2 cases.\nBRUME;3;Reculez de 3 [pas].\n"
PLAIN = DECK.replace("[pas]", "cases")
FIX = '[[fix]]\ncard = "phare"\nfind = "Avancez"\nreplace = "Filez"\n'
SAMPLE = Path(__file__).parents[2] / "raw/exemple-cartes.pdf"


def text_box(page):
    return page.get_by_role("textbox", name="Texte")


def pixels_of(page):
    expect(page.locator(".preview")).to_have_attribute("aria-busy", "false")
    return page.locator(".preview img").screenshot()


@pytest.fixture
def cards(tmp_path, server):
    def cards(name="d"):
        # A change that is saved during a build reaches the data with the next one.
        server.app.config["DESK"].close()
        return {c["id"]: c for c in json.loads((tmp_path / f"build/{name}/data.json").read_bytes())["cards"]}

    return cards


def test_a_card_is_added_withdrawn_and_restored_with_its_corrections(opened, cards):
    page = opened("d.csv", PLAIN, FIX)
    page.press("Retirer cette carte")
    expect(page.locator(".gallery img")).to_have_count(1)
    page.get_by_text("Ajouter une carte").click()
    page.get_by_label("Titre").fill("ÎLE")
    page.get_by_label("Texte").fill("Attendez.")
    page.get_by_label("Sur le modèle de").select_option(label="BRUME")
    page.press("Ajouter")
    expect(page.locator(".editor textarea")).to_have_text(["ÎLE", "3", "Attendez."])
    page.follow("Cartes")
    page.press("Remettre")
    expect(page.locator(".gallery img")).to_have_count(3)
    assert cards()["phare"]["sections"][1]["text"] == "Filez de 2 cases."


def test_a_proposed_erratum_gives_its_reason_and_is_refused(opened, cards):
    proposal = FIX.replace("[[fix]]", '[[erratum]]\ndate = 2026-03-01\nproposed = true\nnote = "Selon la FAQ."')
    page = opened("d.csv", PLAIN, proposal)
    expect(page.locator(".question")).to_contain_text("Selon la FAQ.")
    page.press("Le refuser")
    expect(page.locator(".done")).to_be_visible()
    assert (cards()["phare"]["sections"][1]["text"], cards()["phare"]["revised"]) == ("Avancez de 2 cases.", None)


def test_icons_and_fields_are_named_for_the_whole_deck(opened, cards):
    page = opened("d.csv", DECK)
    page.follow("Cartes")
    for label, name in (("Nom de pas", "arrow"), ("Nom de Coût", "Force")):
        page.get_by_label(label).fill(name)
        with page.expect_navigation():
            page.keyboard.press("Enter")
    assert [(each["role"], each["text"]) for each in cards()["brume"]["sections"]] == [
        ("force", "3"),
        ("text", "Reculez de 3 [[arrow]]."),
    ]


def test_the_preview_follows_the_typing_which_outlives_a_visit_elsewhere(opened, tmp_path):
    page = opened("d.csv", PLAIN)
    before = pixels_of(page)
    with page.expect_response(lambda response: response.request.method == "POST"):
        text_box(page).fill("Avancez de 7 cases, puis piochez.")
    assert pixels_of(page) != before
    text_box(page).fill("Prenez [[inconnue]].")
    expect(page.locator(".preview .problem")).to_contain_text("[[inconnue]] n’existe pas")
    page.follow("Imprimer")
    page.follow("pas encore enregistré")
    expect(text_box(page)).to_have_value("Prenez [[inconnue]].")
    page.button("Abandonner ma saisie").click()
    expect(page.locator(".preview .problem")).to_have_count(0)
    assert pixels_of(page) == before
    assert not list(tmp_path.glob("corrections/*.toml"))


def test_two_tabs_save_two_cards_and_undo_asks_before_it_takes_the_others(opened, new_tab, cards):
    one = opened("d.csv", PLAIN)
    other, third = (new_tab().visit(f"doc/d/?item={item}") for item in ("brume", "phare"))
    for page, text in ((third, "Nagez."), (other, "Fuyez."), (one, "Volez.")):
        text_box(page).fill(text)
    one.press("Enregistrer")
    other.press("Enregistrer")
    third.button("Enregistrer").click()
    expect(third.get_by_role("alert")).to_contain_text("modifié entre-temps")
    third.reload()
    expect(text_box(third)).to_have_value("Nagez.")
    expect(third.locator("[data-changed]")).to_contain_text("Volez.")

    one.button(re.compile("Annuler.*PHARE")).click()
    expect(one.get_by_role("alert")).to_contain_text("BRUME")
    one.reload()
    one.button(re.compile("Annuler.*BRUME")).click()
    expect(one.get_by_role("dialog")).to_contain_text("un autre onglet")
    one.press("L’annuler quand même")
    assert [card["sections"][1]["text"] for card in cards().values()] == ["Volez.", "Reculez de 3 cases."]
    one.press(re.compile("Rétablir.*BRUME"))
    assert cards()["brume"]["sections"][1]["text"] == "Fuyez."


def test_a_table_is_mended_in_english_with_no_button_over_a_cell(opened, new_tab, tmp_path):
    page = opened("aide.txt", "Vent\t\t\nDé\tJour\tNuit\n\tFort\tNul\n", locale="en-GB")
    stale = new_tab("en-GB").visit("doc/aide/")
    expect(page.locator("#question")).to_contain_text("a column of pictures was lost")
    page.get_by_role("textbox", name="Row 2, column 1").focus()
    tools, table = page.get_by_role("toolbar").bounding_box(), page.locator(".editor table").bounding_box()
    assert tools["y"] + tools["height"] <= table["y"] + 1
    page.get_by_text("Insert an icon").click()
    page.button("die-5").click()
    page.keyboard.press("Control+Enter")
    expect(page.locator(".done")).to_be_visible()
    saved = (tmp_path / "corrections/aide.toml").read_text("utf-8")
    assert 'text = "[[die-5]]"' in saved
    stale.keyboard.press("k")
    expect(stale.get_by_role("alert")).to_contain_text("changed meanwhile")
    assert (tmp_path / "corrections/aide.toml").read_text("utf-8") == saved
    page.get_by_role("textbox", name="Row 2, column 2").focus()
    page.press(re.compile("Merge.*right"))
    expect(page.locator("td[colspan='2']")).to_have_count(1)
    for _ in range(2):
        with page.expect_navigation():
            page.keyboard.press("u")
    expect(page.locator("#question")).to_be_visible()
    assert not (tmp_path / "corrections/aide.toml").exists()


def test_a_deck_is_translated_beside_its_original(opened, cards):
    page = opened("d.csv", "title;text\nLIGHTHOUSE;Move 2 spaces. Draw a card.\nFOG;Lose 3 points. Draw a card.\n")
    page.follow("Traduire")
    page.press("Commencer une traduction")
    for box, text in zip(
        page.locator(".sentence textarea").all(), ("PHARE", "Avancez de 3 cases.", "Piochez."), strict=True
    ):
        box.fill(text)
    expect(page.locator(".preview .notes")).to_contain_text("diffère de l’original")
    page.get_by_label("Move 2 spaces.").fill("Avancez de 2 cases.")
    page.press("Enregistrer et passer")
    expect(page.locator(".sentence textarea")).to_have_text(["", "", "Piochez."])
    card = cards("d-fr")["lighthouse"]
    assert (card["title"], card["sections"][0]["text"], card["doubts"]) == ("PHARE", "Avancez de 2 cases. Piochez.", [])
    page.press("Annuler")
    assert cards("d-fr")["lighthouse"]["title"] == "LIGHTHOUSE"


def test_an_original_is_chosen_and_a_card_paired_by_hand(opened, cards):
    opened("en.csv", "title;cost;text\nLIGHTHOUSE;2;Move 2 spaces.\nFOG;3;Go back 3 spaces.\n").close()
    page = opened("d.csv", PLAIN)
    page.follow("Traduire")
    page.get_by_label("Original").select_option("en")
    page.press("Enregistrer l’original")
    expect(page.locator(".source")).to_contain_text("Move 2 spaces.")
    page.get_by_text("Choisir son original").click()
    page.locator("[name=original]").select_option(label="FOG")
    page.press("Appliquer")
    assert cards()["phare"]["original"] == "fog"


def test_a_deck_with_art_prints_like_the_original_and_takes_a_drawn_area(new_tab, tmp_path):
    page = new_tab().visit()
    with page.expect_navigation():
        page.drop({"d.pdf": SAMPLE.read_bytes()})
    page.follow("Tracer une zone de texte")
    page.drag((10, 50), (90, 75))
    page.press("Enregistrer la zone")
    data = json.loads((tmp_path / "build/d/data.json").read_bytes())
    assert data["theme"] == "original"
    assert data["areas"][0]["box"] == pytest.approx([6.3, 44, 56.7, 66], abs=0.8)
