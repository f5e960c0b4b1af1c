"""The main path, and how every screen behaves."""

import mimetypes
import shutil

import pytest
from playwright.sync_api import expect

CARDS = {
    "LE PHARE": "Avancez de deux cases vers le port, puis piochez une cartte.",
    "LA BRUME": "Chaque joueur recule vers le port et défausse une carte.",
    "LE QUAI": "Le capitaine prend une cartte et la donne à son voisin.",
}
DECK = "titre;couleur;texte\nPHARE;vert;Avancez vers Zorglub.\nBRUME;rouge;Reculez de 2 cases.\n"


def test_from_a_dropped_scan_to_a_printed_erratum(server, new_tab, scan_of, retirage, tmp_path, pages_of):
    page = new_tab().visit()
    page.drop({"faux.pdf": b"%PDF-1.4 nothing"})
    expect(page.get_by_role("alert")).to_contain_text("ce fichier est abîmé")
    page.drop({"ma planche.jpg": scan_of(CARDS)})
    expect(page.locator("#tasks")).to_contain_text("Lecture des pages")
    page.reload()
    page.wait_for_function("() => (v => v > 0 && v < 0.7)(document.querySelector('progress')?.value)", polling=50)
    expect(page.locator("#question")).to_contain_text("Doute 1 sur 2")
    expect(page.locator(".source .spot")).to_have_count(1)
    expect(page.locator(".result img")).to_be_visible()
    page.keyboard.press("p")
    page.keyboard.press("1")
    expect(page.locator(".done")).to_be_visible()

    page.follow("LA BRUME")
    page.get_by_role("textbox", name="Texte").fill(CARDS["LA BRUME"].replace("une carte", "trois <i>cartes"))
    page.get_by_label("d’un erratum").check()
    page.get_by_label("Date").fill("2026-03-01")
    page.press("Enregistrer")
    page.follow("Imprimer")
    [printed] = pages_of(page.download("Télécharger le PDF").content)
    assert all(words in printed.text for words in ("trois <i>cartes", "rév. 01/03/2026"))
    assert "cartte" not in printed.text
    page.follow("Exporter")
    [searchable] = pages_of(page.download("PDF avec recherche").content)
    [phare, brume] = (next(word for word in searchable.words if word.text == text) for text in ("PHARE", "BRUME"))
    assert (brume.box[0] - phare.box[0]) / searchable.size[0] == pytest.approx(63 / 210, abs=0.03)
    assert "piochez une carte." in searchable.text

    assert [path.name for path in (tmp_path / "raw").iterdir()] == ["ma planche.jpg"]
    assert 'find = "une carte"' in (tmp_path / "corrections/ma planche.toml").read_text("utf-8")
    server.app.config["DESK"].close()
    data = (tmp_path / "build/ma planche/data.json").read_bytes()
    shutil.rmtree(tmp_path / "build")
    assert retirage("build", "--strict").returncode == 0
    assert (tmp_path / "build/ma planche/data.json").read_bytes() == data

    page.goto((tmp_path / "build/ma planche/report.html").as_uri())
    expect(page.locator("article").nth(1)).to_contain_text("trois <i>cartes")
    assert page.locator(".pages img").evaluate("async (img) => { await img.decode(); return img.naturalWidth }") > 500


def test_every_screen_fits_a_phone_whatever_the_system_calls_a_script(opened, monkeypatch):
    monkeypatch.setattr(mimetypes, "guess_type", lambda *_, **__: ("text/plain", None))
    page = opened("d.csv", DECK, width=360)
    tabs = [f"doc/d/?tab={tab}" for tab in ("proof", "cards", "pages", "translate", "print", "export")]
    for path in ["", "events/", "events/+", "printer", *tabs]:
        page.visit(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        assert page.locator("main > *").first.bounding_box()["width"] > 300, path
        expect(page.locator("body")).to_have_attribute("aria-busy", "false")


def test_an_old_tab_says_what_to_do_and_keeps_what_was_typed(opened, server):
    page = opened("d.csv", DECK)
    page.get_by_role("textbox", name="Texte").fill("Un long travail.")
    server.shutdown()
    server.server_close()
    page.route("**/decide", lambda route: route.abort())
    page.button("Enregistrer").click()
    expect(page.get_by_role("alert")).to_contain_text("retirage review")
    expect(page.get_by_role("textbox", name="Texte")).to_have_value("Un long travail.")
