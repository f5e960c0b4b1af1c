import base64
import random
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from benchmarks.sheets import rasterised, worn
from pipeline.render.html.fonts import font_faces

CARDS = {
    "LE PHARE": "Avancez de deux cases vers le port, puis piochez une cartte.",
    "LA BRUME": "Chaque joueur recule vers le port et défausse une carte.",
    "LE QUAI": "Le capitaine prend une cartte et la donne à son voisin.",
}
CSS = f"""{font_faces(["Fira Sans"])} @page {{ size: 210mm 110mm; margin: 10mm }}
body {{ margin: 0; font: 10pt "Fira Sans" }}
div {{ float: left; width: 62mm; height: 87mm; border: .4mm solid }} h1, p {{ margin: 4mm }} h1 {{ font-size: 13pt }}"""
DROP = """([name, content]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(atob(content), (c) => c.charCodeAt(0))], name));
    const event = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
    document.querySelector(".drop").dispatchEvent(event);
}"""
expect.set_options(timeout=60_000)


@pytest.fixture
def page_in():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not program and not shutil.which("apt-get"):
        pytest.skip("Chromium is not on the PATH")
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)

        def page_in(locale):
            page = browser.new_page(locale=locale, viewport={"width": 1280, "height": 720})
            page.on("pageerror", faults.append)
            page.on(
                "request", lambda r: r.url.startswith(("http://127.0.0.1", "blob:", "file:")) or faults.append(r.url)
            )
            return page

        yield page_in
        browser.close()
    assert not faults


def drop(page, name, content):
    page.evaluate(DROP, [name, base64.b64encode(content).decode()])


def test_from_a_dropped_scan_to_a_printed_erratum(server, page_in, retirage, tmp_path, pages_of):
    html = "".join(f"<div><h1>{title}</h1><p>{text}</p></div>" for title, text in CARDS.items())
    worn(rasterised(html, CSS), "scan", random.Random(1)).save(tmp_path / "scan.jpg")
    page = page_in("fr-FR")
    page.goto(server.address)
    drop(page, "faux.pdf", b"%PDF-1.4 nothing")
    expect(page.get_by_role("alert")).to_contain_text("ce fichier est abîmé")
    drop(page, "ma planche.jpg", (tmp_path / "scan.jpg").read_bytes())
    expect(page.locator("#question")).to_contain_text("Doute 1 sur 2")
    expect(page.locator(".source .spot")).to_have_count(1)
    expect(page.locator(".result img")).to_be_visible()
    page.keyboard.press("p")
    page.keyboard.press("1")
    expect(page.locator(".done")).to_be_visible()

    page.get_by_role("link", name="LA BRUME").click()
    page.get_by_role("textbox", name="Texte").fill(CARDS["LA BRUME"].replace("une carte", "trois <i>cartes"))
    page.get_by_label("d’un erratum").check()
    page.get_by_label("Date").fill("2026-03-01")
    with page.expect_navigation():
        page.get_by_role("button", name="Enregistrer").click()
    page.get_by_role("link", name="Imprimer").first.click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Télécharger le PDF").click()
    [printed] = pages_of(download.value.path())
    assert all(words in printed.text for words in ("trois <i>cartes", "rév. 01/03/2026"))
    assert "cartte" not in printed.text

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


def test_a_table_is_mended_in_english_and_a_stale_tab_overwrites_nothing(server, page_in, write, tmp_path):
    write("raw/aide.txt", "Vent\t\t\nDé\tJour\tNuit\n\tFort\tNul\n")
    page, stale = page_in("en-GB"), page_in("en-GB")
    for each in (page, stale):
        each.goto(server.address + "?open=aide")
        expect(each.locator("#question")).to_contain_text("a column of pictures was lost")
    page.get_by_role("textbox", name="Row 2, column 1").focus()
    page.get_by_text("Insert an icon").click()
    page.get_by_role("button", name="die-5").click()
    page.keyboard.press("Control+Enter")
    expect(page.locator(".done")).to_be_visible()
    saved = (tmp_path / "corrections/aide.toml").read_text("utf-8")
    assert 'text = "[[die-5]]"' in saved
    stale.keyboard.press("k")
    expect(stale.get_by_role("alert")).to_contain_text("changed meanwhile")
    assert (tmp_path / "corrections/aide.toml").read_text("utf-8") == saved
    page.keyboard.press("u")
    expect(page.locator("#question")).to_be_visible()
    assert not (tmp_path / "corrections/aide.toml").exists()
