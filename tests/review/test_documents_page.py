import json
import threading

from playwright.sync_api import expect

DECK = "titre;texte\nPHARE;Avancez de 2 cases.\nBRUME;Reculez de 3 cases.\n"
FIXES = (
    '[[fix]]\ncard = "phare"\nfind = "Avancez"\nreplace = "Filez"\n[[fix]]\ncard = "brume"\nfind = "3"\nreplace = "4"\n'
)
CARDS = {"LE PHARE": "Avancez de deux cases vers le port.", "LA BRUME": "Chaque joueur recule vers le port."}
OTHERS = {"LE QUAI": "Le capitaine prend une carte et la donne.", "LA HOULE": "Chaque joueur passe son tour."}


def sources_in(folder):
    return {path.read_text("utf-8") for path in (folder / "raw").rglob("*.csv")}


def titles_in(folder, name):
    return [card["title"] for card in json.loads((folder / f"build/{name}/data.json").read_bytes())["cards"]]


def test_a_document_shows_its_state_and_is_renamed_removed_and_restored(opened, write, tmp_path):
    event = write("corrections/events/e.toml", '# Mon tournoi\nname = "E"\neach_player = "2x d"\n')
    opened("vide.csv", "a;b\n1;2\n").close()
    page = opened("d.csv", DECK, FIXES).visit()
    good, bad = (page.locator(".documents > li").nth(index) for index in (0, 1))
    expect(good).to_contain_text("Prêt à imprimer")
    expect(good.locator("img")).to_be_visible()
    expect(bad).to_contain_text("Lecture impossible")
    good.get_by_text("Renommer").click()
    good.get_by_label("Nouveau nom").fill("vide")
    page.button("OK").click()
    expect(page.get_by_role("alert")).to_contain_text("déjà pris")
    good.get_by_label("Nouveau nom").fill("Mon jeu")
    page.press("OK")
    assert event.read_text("utf-8") == '# Mon tournoi\nname = "E"\neach_player = ["2x Mon jeu"]\n'
    page.button("Supprimer").click()
    expect(page.get_by_role("dialog")).to_contain_text("sert à")
    page.press("Le mettre à la corbeille")
    assert not list(tmp_path.glob("corrections/*.toml"))
    page.get_by_text("Corbeille (1)").click()
    page.press("Restaurer")
    page.follow("Mon jeu")
    expect(page.get_by_role("textbox", name="Texte")).to_have_value("Filez de 2 cases.")


def test_no_drop_loses_a_source_and_stale_corrections_are_set_aside(opened, tmp_path):
    page, other = opened("d.csv", DECK, FIXES).visit(), DECK.replace("PHARE;Avancez", "QUAI;Restez")
    page.drop({"d.csv": "rien;du\ntout;ici\n"})
    page.button("Le remplacer").click()
    expect(page.get_by_role("alert")).to_contain_text("rien n’a été remplacé")
    assert sources_in(tmp_path) == {DECK}
    page.drop({"d.csv": other})
    page.press("Garder les deux")
    expect(page.locator("header h1")).to_have_text("d-2")
    page.visit().drop({"d.csv": other + "ÎLE;Attendez.\n"})
    page.press("Le remplacer")
    assert sources_in(tmp_path) == {DECK, other, other + "ÎLE;Attendez.\n"}
    expect(page.locator(".stale li")).to_have_text(
        ["PHARE · correction Avancez → Filez Sa carte ou son tableau n’a pas été retrouvé."], use_inner_text=True
    )
    page.press("Les mettre de côté")
    page.follow("BRUME")
    expect(page.get_by_role("textbox", name="Texte")).to_have_value("Reculez de 4 cases.")
    assert '# find = "Avancez"' in (tmp_path / "corrections/d.toml").read_text("utf-8")


def test_a_setting_that_strands_corrections_lists_them_and_can_be_undone(opened):
    page = opened("d.csv", DECK, FIXES)
    page.follow("Source")
    page.get_by_label("Type de document").select_option("sheet")
    page.press("relancer la lecture")
    expect(page.locator(".stale li")).to_have_count(2)
    page.press("Annuler : les réglages")
    expect(page.get_by_role("link", name="Cartes")).to_be_visible()


def test_a_file_dropped_during_a_build_waits_for_its_turn(new_tab, server):
    page, release = new_tab().visit(), threading.Event()
    server.app.config["DESK"].tasks.start("long", lambda: release.wait(60))
    page.drop({"a.csv": DECK})
    page.drop({"b.csv": DECK.replace("2", "5")})
    expect(page.locator("#tasks li", has_text="En attente")).to_have_count(2)
    release.set()
    expect(page.locator(".badge.good")).to_have_count(2)


def test_columns_are_chosen_for_a_sheet_that_names_none(opened, tmp_path):
    page = opened("d.csv", "bidule;machin;privé\nPHARE;Avancez de 2 cases.;à revoir\n")
    for name, use in (("bidule", "title"), ("machin", "text"), ("privé", "hidden")):
        page.get_by_label(name).select_option(use)
    page.press("Enregistrer les colonnes")
    expect(page.locator(".editor textarea")).to_have_text(["PHARE", "Avancez de 2 cases."])


def test_photos_make_a_new_deck_or_more_pages_which_can_be_removed_and_outlined(new_tab, scan_of, tmp_path):
    first, second = scan_of(CARDS), scan_of(OTHERS)
    page = new_tab().visit()
    with page.expect_navigation():
        page.drop({"IMG_5.jpg": first, "IMG_6.jpg": second})
    page.visit().drop({"IMG_5.jpg": second + b"\0"})
    page.press("Un nouveau paquet")
    assert (titles_in(tmp_path, "IMG"), titles_in(tmp_path, "IMG-2")) == ([*CARDS, *OTHERS], [*OTHERS])
    page.follow("Source")
    with page.expect_navigation():
        page.drop({"IMG_1.jpg": first})
    assert titles_in(tmp_path, "IMG-2") == [*OTHERS, *CARDS]
    page.press("Retirer")
    assert titles_in(tmp_path, "IMG-2") == [*CARDS]

    page.follow("Ajuster les contours")
    expect(page.locator("polygon")).to_have_count(2)
    page.button("Supprimer celui-ci").click()
    page.press("relancer la lecture")
    assert titles_in(tmp_path, "IMG-2") == ["LA BRUME"]
    page.follow("Ajuster les contours")
    page.drag((4, 8), (30, 60))
    page.drag((30, 60), (34, 88))
    page.drag((30, 8), (34, 8))
    page.drag((4, 60), (4, 88))
    page.press("relancer la lecture")
    page.press("Remettre")
    assert titles_in(tmp_path, "IMG-2") == [*OTHERS, "LA BRUME", "LE PHARE"]
