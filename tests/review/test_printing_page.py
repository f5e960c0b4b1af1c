import io
import re
import zipfile

import docx
from PIL import Image
from playwright.sync_api import expect

from pipeline import print_event

DECK = "titre;couleur;texte\nPHARE;vert;Avancez de 2 cases.\nBRUME;rouge;Reculez de 2 cases.\nQUAI;rouge;Restez.\n"
ERRATUM = '[[erratum]]\ndate = {}\ncard = "{}"\nfind = "2"\nreplace = "3"\nnote = "{}"\n'
ERRATA = (
    'theme = "ink-saving"\n'
    + ERRATUM.format("2026-03-01", "phare-vert", "Trop lent.")
    + ERRATUM.format("2026-06-01", "brume-rouge", "Trop doux.")
)


def test_changed_cards_are_listed_from_the_first_erratum_and_the_notice_is_downloaded(opened, pages_of):
    page = opened("d.csv", DECK, ERRATA)
    page.follow("Imprimer")
    listed = page.locator(".changed-cards li:visible")
    expect(listed).to_contain_text(["PHARE", "BRUME"])
    [notice] = pages_of(page.download("Avis en PDF").content)
    assert sorted(order := [notice.text.index(w) for w in ("PHARE", "Trop lent", "BRUME", "Trop doux")]) == order
    page.get_by_label("Errata depuis le").fill("2026-04-01")
    expect(listed).to_have_count(1)
    [printed] = pages_of(page.download("Télécharger le PDF").content)
    assert [title in printed.text for title in ("PHARE", "BRUME", "QUAI")] == [False, True, False]
    expect(page.locator(".preview")).to_have_attribute("aria-busy", "false")
    with page.expect_response("**/preview?*variant=rouge*") as red:
        page.locator("[name=variant]").select_option("rouge")
    seen = [
        page.request.get(f"{page.address}doc/d/preview?item={item}").body() for item in ("phare-vert", "brume-rouge")
    ]
    assert [page.request.get(red.value.url).body() == each for each in seen] == [False, True]


def test_exports_and_the_printers_test_page(opened, pages_of, tmp_path):
    page = opened("d.csv", DECK, ERRATA)
    page.follow("Exporter")
    text = docx.Document(io.BytesIO(page.download("Traitement de texte").content))
    assert "Avancez de 3 cases." in [paragraph.text for paragraph in text.paragraphs]
    page.get_by_label("Format des cartes").select_option("square")
    with zipfile.ZipFile(io.BytesIO(page.download("The Game Crafter").content)) as archive:
        assert [Image.open(archive.open(name)).size for name in archive.namelist()] == [(900, 900)] * 4
    page.visit("printer").get_by_label("X (mm)").fill("1.5")
    assert "+1.5" in pages_of(page.download("page de test").content)[0].text
    assert "offset = [1.5, 0.0]" in (tmp_path / "corrections/settings/printer.toml").read_text("utf-8")


def test_a_tournament_is_saved_as_an_event_file_and_printed_in_two(opened, write, tmp_path, pages_of):
    write("raw/aide.txt", "Vent\t\nLieu\tJour\nMer\tFort\n")
    page = opened("d.csv", DECK, ERRATA)
    page.follow("Imprimer")
    page.follow("Préparer un tournoi")
    page.get_by_label("Nom du tournoi").fill("Coupe d’été")
    page.drop({"liste.csv": "Prénom;Nom;Club\nJoueuse;A;X\nJoueur;B;Y\n"})
    expect(page.get_by_label("Leurs noms")).to_have_value("Joueuse A\nJoueur B")
    Image.new("RGB", (40, 20), "red").save(logo := io.BytesIO(), "png")
    page.drop({"club.png": logo.getvalue()})
    rows = [("d:vert", "each_player", "1 et 2"), ("d:rouge", "each_player", "3"), ("aide", "each_table", "")]
    for index, (item, group, rounds) in enumerate(rows):
        if index:
            page.button("Ajouter un paquet").click()
        page.locator("[name=item]").last.select_option(item)
        page.locator("[name=group]").last.select_option(group)
        page.locator("[name=rounds]").last.fill(rounds)
    page.get_by_label("Papier cartonné").select_option("a3")
    page.locator("[name=plain_paper]").select_option("a4")
    page.get_by_label("Deux fichiers").check()
    cover = pages_of(page.download("Enregistrer et télécharger").content)[0]
    assert all(words in cover.text for words in ("rondes 1, 2", "ronde 3", "2. Joueur B", "A3 cartonné"))
    expect(page.get_by_role("status").get_by_role("link")).to_have_count(2)
    assert [box.input_value() for box in page.locator("[name=rounds]").all()] == ["", "1, 2", "3"]

    file = tmp_path / "corrections/events/coupe-d-ete.toml"
    assert 'logo = "coupe-d-ete-logo.png"' in (saved := file.read_text("utf-8"))
    assert pages_of(print_event(file, workspace=tmp_path, part="paper"))[0].text == cover.text
    page.press(re.compile("^Enregistrer$"))
    assert file.read_text("utf-8") == saved
