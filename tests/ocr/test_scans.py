import random
import re

import numpy as np
import pytest
from PIL import Image

from benchmarks.accuracy import measure
from benchmarks.sheets import FONTS, ICONS, TITLES, designed, generate, rasterised, typeset, worn
from pipeline.ocr.scan.load.files import load_pages
from pipeline.render.html.fonts import font_faces

CSS = f"""{font_faces(FONTS)} @page {{ size: A4; margin: 15mm 10mm }} body {{ margin: 0; font: 10pt/1.3 "Fira Sans" }}
div {{ float: left; width: 53mm; height: 78mm; padding: 4mm; margin: 0 1mm 1mm 0; border: .3mm solid }}
h1 {{ margin: 0; font-size: 13pt }} section {{ height: 250mm; break-after: page }}"""
ONE_CARD = CSS + "@page { size: 63mm 88mm; margin: 0 } div { border: none }"


def card(title="Brume épaisse", text="Avancez de 3 cases vers la rivière.", style=""):
    return f'<div style="{style}"><h1>{title}</h1><p>{text}</p></div>'


def summary(data):
    return [(c["title"], c["sections"][0]["text"], c["copies"]) for c in data["cards"]]


@pytest.mark.parametrize("seed", [7, 12, 13, 19, 20, 523])
def test_generated_sheets(tmp_path, data_of, seed):
    sheet = generate(seed)
    result = measure(sheet.truth, data_of(sheet.save(tmp_path), game="none"))
    assert (result.found, result.extra) == (result.cards, 0)
    assert result.character_errors <= 0.005 * result.characters


@pytest.mark.parametrize("form", ["cmyk.jpg", "alpha.png", "16-bit.tif", "exif.jpg", "x.webp"])
def test_picture_formats(tmp_path, data_of, form):
    picture, options = rasterised(card(), ONE_CARD), {"dpi": (72, 72)}
    tones = np.asarray(picture.convert("L"))
    if form == "cmyk.jpg":
        picture = picture.convert("CMYK")
    elif form == "alpha.png":
        picture = Image.fromarray(np.dstack([np.zeros_like(tones), 255 - tones]))
    elif form == "16-bit.tif":
        picture = Image.fromarray(tones.astype(np.uint16) * 257)
    elif form == "exif.jpg":
        picture, options["exif"] = picture.rotate(90, expand=True), Image.Exif()
        options["exif"][0x0112] = 6
    picture.save(tmp_path / form, **options)
    assert summary(data_of(tmp_path / form)) == [("Brume épaisse", "Avancez de 3 cases vers la rivière.", 1)]


def test_a_folder_and_a_tiff_of_cards_keep_their_order(tmp_path, data_of):
    titles = {"2": "Premier pas", "10": "Second souffle"}
    pictures = [rasterised(card(title), ONE_CARD) for title in titles.values()]
    (tmp_path / "deck").mkdir()
    for name, picture in zip(titles, pictures, strict=True):
        picture.copy().save(tmp_path / f"deck/carte {name}.png")
    pictures[0].save(tmp_path / "pages.tiff", save_all=True, append_images=pictures[1:])
    for source in ("deck", "pages.tiff"):
        assert [c["title"] for c in data_of(tmp_path / source)["cards"]] == list(titles.values())


def test_a_text_layer_gives_styles_copies_twins_and_the_back(write, data_of, tmp_path, monkeypatch):
    text = "Avancez de <b>{} cases</b> vers la <i>vieille rivière</i> du nord."
    fronts = card(text=text.format(3)) * 2 + card(text=text.format(4))
    backs = '<div style="background: linear-gradient(navy, orange)"></div>' * 3
    source = write("d.pdf", typeset(f"<section>{fronts}</section><section>{backs}</section>", CSS))
    monkeypatch.setenv("PATH", "")
    data = data_of(source)
    marked = "Avancez de **{} cases** vers la *vieille rivière* du nord."
    assert summary(data) == [("Brume épaisse", marked.format(3), 2), ("Brume épaisse", marked.format(4), 1)]
    assert "page 2" in data["notices"][0]
    for picture in (data["back"], data["cards"][0]["source"]["crop"], "pages/1.jpg"):
        assert (tmp_path / "build/d" / picture).stat().st_size > 1000


def test_the_grid_can_be_overridden(write, data_of):
    source = write("d.pdf", typeset(card() + card("Vent du nord") + card("Pont de bois"), CSS))
    assert len(data_of(source)["cards"]) == 3
    assert len(data_of(source, grid="1x1")["cards"]) == 1


def test_a_banded_table_among_prose(tmp_path, data_of):
    rows = [
        ["Arme", "Portée", "Dégâts"],
        ["Arc long", "12 cases", "1D8"],
        ["Fronde", "6 cases", "1D4"],
        ["Lance", "2 cases", "1D6"],
    ]
    table = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    prose = "Une arme ne peut servir que si sa cible est visible depuis la case du tireur."
    html = f"<h1>Aide de jeu</h1><p>{prose}</p><h2>Armes de jet</h2><table>{table}</table>"
    css = CSS + "table { width: 100%; border-spacing: 0 } td { padding: 2mm } tr:nth-child(odd) { background: #dde }"
    worn(rasterised(html, css), "scan", random.Random(1)).save(tmp_path / "s.jpg")
    data = data_of(tmp_path / "s.jpg")
    assert (data["kind"], data["title"], data["blocks"][0]["text"]) == ("sheet", "Aide de jeu", prose)
    assert data["blocks"][1]["caption"] == "Armes de jet"
    assert [[cell["text"] for cell in row] for row in data["blocks"][1]["rows"]] == rows


def test_a_page_of_prose_in_two_columns(tmp_path, data_of):
    paragraphs = [
        f"{opening} le joueur actif choisit une région voisine, puis il y déplace toutes les unités qui n’ont pas "
        "encore combattu. Les autres joueurs peuvent alors répondre dans le sens horaire."
        for opening in ("Au printemps,", "En été,", "En automne,", "En hiver,")
    ]
    html = "".join(f"<p>{text}</p>" for text in paragraphs)
    css = CSS + "body { columns: 2; column-gap: 9mm } p { margin: 0 0 3mm; break-inside: avoid }"
    worn(rasterised(html, css), "scan", random.Random(1)).save(tmp_path / "p.png")
    data = data_of(tmp_path / "p.png")
    assert (data["kind"], [block["text"] for block in data["blocks"]]) == ("text", paragraphs)


@pytest.mark.parametrize("force_ocr", [False, True])
def test_inline_icons_are_cut_out_with_one_doubt_to_each_kind(write, data_of, force_ocr):
    wordings = ["Gagnez 2 @ au début du tour.", "Défaussez un jeton @", "@ : relancez un dé."] * 3
    icons = [f'<svg width="13" height="13" viewBox="0 0 12 12">{icon}</svg>' for icon in ICONS + ICONS[:3]]
    cards = "".join(
        card(title, text.replace("@", icon)) for title, text, icon in zip(TITLES, wordings, icons, strict=False)
    )
    found = data_of(write("d.pdf", typeset(cards, CSS)), force_ocr=force_ocr)["cards"]
    kinds = [f"[[icon-{number}]]" for number in (1, 2, 3, 4, 5, 6, 1, 2, 3)]
    wanted = [text.replace("@", kind) for text, kind in zip(wordings, kinds, strict=True)]
    assert [" ".join(c["sections"][0]["text"].split()) for c in found] == wanted
    assert [(d["text"], d["reason"]) for c in found for d in c["doubts"]] == [(k, "icon-unsure") for k in kinds[:6]]


def test_bullets_and_capital_i_are_told_by_their_shapes(tmp_path, data_of):
    text = "Après le jet d'Initiative :<br>• piochez une carte ;<br>• perdez un point d'initiative."
    rasterised(card(text=text), ONE_CARD).save(tmp_path / "c.png")
    read = "\n".join(section["text"] for section in data_of(tmp_path / "c.png")["cards"][0]["sections"])
    assert re.findall(r"[Ii]nitiative|(?m:^- \w+)", read) == ["Initiative", "- piochez", "- perdez", "initiative"]


def test_a_short_title_and_a_line_that_is_only_an_icon_are_kept(tmp_path, data_of):
    coin = f'<svg width="14" height="14" viewBox="0 0 12 12">{ICONS[0]}</svg>'
    rasterised(card("Feu", f"Piochez une carte.<br>+{coin}<br>Passez votre tour."), ONE_CARD).save(tmp_path / "c.png")
    (found,) = data_of(tmp_path / "c.png")["cards"]
    assert found["title"] == "Feu"
    assert found["sections"][0]["text"].replace("\n\n", " ") == "Piochez une carte. +[[icon-1]] Passez votre tour."


def test_costs_statistics_and_art(tmp_path, data_of):
    sheet = designed("coins")
    data = data_of(sheet.save(tmp_path), game="none")
    assert data["doubts"] == []
    for true, found in zip(sheet.truth["cards"], data["cards"], strict=True):
        assert (found["title"].replace("’", "'"), found["number"]) == (true["title"], None)
        fields = {section["place"]: section["text"] for section in found["sections"] if "place" in section}
        assert fields == {"top-right": true["number"], "bottom-right": true["sections"][0]["text"][-3:]}
        with Image.open(tmp_path / "build" / sheet.name / found["source"]["crop"]) as crop:
            assert np.divide(found["source"]["illustration"], crop.size * 2) == pytest.approx(true["art"], abs=0.03)


@pytest.mark.parametrize("design", ["black-frames", "unmarked-centred", "ruled"])
def test_harder_designs(write, data_of, design):
    sheet = designed(design)
    data = data_of(write("d.pdf", sheet.pdf), game="none")
    assert measure(sheet.truth, data)[:3] == (9, 9, 0)
    assert {bool(c["source"].get("illustration")) for c in data["cards"]} == {bool(sheet.truth["cards"][0]["art"])}


def test_a_page_of_short_identical_fronts_is_not_backs(write, data_of):
    fronts = card() + card("Vent du nord") + card("Pont de bois")
    coins = card("CUIVRE", "+1 Pièce", "background: #eb8; padding-top: 30mm; height: 52mm") * 3
    data = data_of(write("d.pdf", typeset(f"<section>{fronts}</section><section>{coins}</section>", CSS)))
    assert summary(data)[3:] == [("CUIVRE", "+1 Pièce", 3)]


def test_a_number_out_of_its_run_is_doubted(write, data_of):
    badge = '<b style="float: right">{}</b>'
    cards = "".join(card().replace("<h1>", badge.format(number) + "<h1>") for number in (1, 2, 3, 9, 5, 6))
    found = data_of(write("d.pdf", typeset(cards, CSS)))["cards"]
    assert [(d["text"], d["suggestions"]) for c in found for d in c["doubts"]] == [("9", ["4"])]


@pytest.mark.parametrize(("mode", "name"), [("RGB", "c.tif"), ("L", "c.png")])
def test_a_very_fine_scan_is_reduced(tmp_path, mode, name):
    picture = Image.new(mode, (300, 14_000), "white")
    picture.paste("black", (0, 7000, 300, 14_000))
    picture.save(tmp_path / name)
    (page,) = load_pages([tmp_path / name], use_layer=False)
    assert page.image.shape[1:] == (100, 3)
    assert (page.image[:2300].min(), page.image[2400:].max()) == (255, 0)


@pytest.mark.parametrize("name", ["long.pdf", "long.tif"])
def test_the_pages_of_a_long_file_come_in_order(tmp_path, name):
    first, *others = (Image.new("L", (40, 60), 20 * number) for number in range(12))
    first.save(tmp_path / name, save_all=True, append_images=others)
    pages = load_pages([tmp_path / name] * 2, use_layer=False, only={0, 4, 5, 11, 12, 22})
    assert [round(page.image.mean() / 20) for page in pages] == [0, 4, 5, 11, 0, 10]
