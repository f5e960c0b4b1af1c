"""Sheets of cards as publishers lay them out, and their backs."""

import json

import pytest

from benchmarks.sheets import FONTS, rasterised, typeset
from pipeline import build_document, print_document
from pipeline.render.html.fonts import font_faces

CSS = f"""{font_faces(FONTS)} @page {{ size: A4; margin: 0 }} body {{ margin: 0; font: 10pt/1.3 "Fira Sans" }}
section {{ height: 296mm; break-after: page; position: relative }} h1 {{ margin: 0; font-size: 13pt }}
div {{ position: absolute; box-sizing: border-box; width: 63mm; height: 88mm; padding: 5mm; border: .3mm solid }}"""
FRONTS = {
    "Le gué": "Quelle rivière traverse la vallée du nord ?",
    "La forge": "Quel métal faut-il pour réparer une armure ?",
    "Le moulin": "Combien de sacs le meunier garde-t-il pour lui ?",
}
ANSWERS = [
    "La rivière blanche, qui descend des monts.",
    "Du fer, et un peu de charbon.",
    "Un sac sur dix, jamais plus.",
]


def card(x, y, title, text, style=""):
    heading = f"<h1>{title}</h1>" * bool(title)
    return f'<div style="left: {x}mm; top: {y}mm; {style}">{heading}<p>{text}</p></div>'


def pdf_of(*pages):
    return typeset("".join(f"<section>{''.join(cards)}</section>" for cards in pages), CSS)


def overleaf():
    fronts = [card(10.5 + 63 * index, 15, *front) for index, front in enumerate(FRONTS.items())]
    return pdf_of(fronts, [card(136.5 - 63 * index, 15, "Réponse", text) for index, text in enumerate(ANSWERS)])


def beside():
    fronts = [card(42, 15 + 88 * index, *front) for index, front in enumerate(FRONTS.items())]
    return pdf_of(fronts + [card(105, 15 + 88 * index, "Réponse", text) for index, text in enumerate(ANSWERS)])


def head_to_head():
    fronts = [card(10.5 + 63 * index, 60, *front) for index, front in enumerate(FRONTS.items())]
    turned = "transform: rotate(180deg); background: #def"
    return pdf_of(fronts + [card(10.5 + 63 * index, 148, "Indice", text, turned) for index, text in enumerate(ANSWERS)])


def text_of(face):
    return " ".join(" ".join(section["text"] for section in face["sections"]).split())


def pairs_in(data):
    backs = {back["id"]: text_of(back) for back in data["backs"]}
    return [(card["title"], backs[card["back"]]) for card in data["cards"]]


@pytest.mark.parametrize("layout", [overleaf, beside, head_to_head])
def test_each_front_has_its_own_back(write, data_of, layout):
    assert pairs_in(data_of(write("quiz.pdf", layout()))) == list(zip(FRONTS, ANSWERS, strict=True))


def test_backs_are_printed_behind_their_fronts_and_survive_every_file(write, data_of, tmp_path, pages_of):
    erratum = '[[erratum]]\ndate = 2026-01-05\ncard = "la-forge-dos"\nfind = "fer"\nreplace = "cuivre"\n'
    write("corrections/quiz.toml", erratum)
    folder = build_document(write("raw/quiz.pdf", overleaf()), workspace=tmp_path)
    front, back = pages_of(print_document("quiz", workspace=tmp_path, layout="duplex"))[:2]

    def across(page, *words):
        return [next(each.box[0] for each in page.words if word in each.text.lower()) for word in words]

    assert sorted(places := across(front, "vallée", "armure", "meunier")) == places
    assert sorted(places := across(back, "blanche", "cuivre", "jamais"), reverse=True) == places
    for layout in ("fold", "shop"):
        printed = " ".join(page.text for page in pages_of(print_document("quiz", workspace=tmp_path, layout=layout)))
        assert all(word in printed for word in ("blanche", "cuivre", "jamais"))
    built = pairs_in(json.loads((folder / "data.json").read_text("utf-8")))
    for name in ("data.json", "cards.csv"):
        assert pairs_in(data_of(folder / name)) == built


def test_cards_with_no_title_are_no_doubt(write, data_of):
    cards = [card(10.5 + 63 * index, 15, "", text) for index, text in enumerate(FRONTS.values())]
    found = data_of(write("d.pdf", pdf_of(cards)))["cards"]
    assert [(each["title"], text_of(each), each["doubts"]) for each in found] == [("", q, []) for q in FRONTS.values()]


@pytest.mark.parametrize("force_ocr", [False, True])
def test_a_wide_card_is_read_column_by_column(write, data_of, force_ocr):
    text = "{} le joueur actif choisit une région voisine, puis il y déplace toutes les unités qui sont encore prêtes."
    texts = [text.format(season) for season in ("Au printemps,", "En automne,")]
    columns = f'<span style="display: block; columns: 2; column-gap: 8mm">{" ".join(texts)}</span>'
    cards = [card(45, 20 + 80 * i, title, columns, "width: 120mm; height: 70mm") for i, title in enumerate(FRONTS)]
    found = data_of(write("d.pdf", pdf_of(cards)), force_ocr=force_ocr)["cards"]
    assert [(each["title"], text_of(each)) for each in found] == [(title, " ".join(texts)) for title in FRONTS]


def test_strips_of_cards_leave_their_gutters_out(write, data_of):
    style = "width: 40mm; height: 44mm; background: #bde"
    cards = [
        card(25 + 40 * (n % 4), 20 + 54 * (n // 4), f"Lot {n + 1}", "Piochez une carte.", style) for n in range(12)
    ]
    found = data_of(write("d.pdf", pdf_of(cards)))["cards"]
    assert [each["title"] for each in found] == [f"Lot {n + 1}" for n in range(12)]
    assert found[5]["source"]["size"] == pytest.approx([40, 44], abs=1)


def test_a_publishers_file_keeps_its_back_and_groups_its_icons(shared, data_of):
    data = data_of(shared / "print-and-play/choix.pdf", fixes=False, game="none")
    assert (len(data["cards"]), len(data["icons"]), bool(data["back"])) == (20, 3, True)
    assert [each["title"] for each in data["cards"][:2]] == ["Apple Watch", "iPhone 11"]


@pytest.mark.parametrize("stated", [{}, {"dpi": (200, 200)}])
def test_a_card_with_art_over_its_rules_is_not_folded(tmp_path, data_of, stated):
    title, text = next(iter(FRONTS.items()))
    style = "padding: 0; border: 2mm solid #111; background: linear-gradient(#254 50%, #eee 50%)"
    heading = f'<span style="display: block; height: 44mm; padding: 3mm; color: white">{title}</span>'
    page = f'<section style="background: #aaa">{card(35, 50, heading, text, style)}</section>'
    rasterised(page, CSS + "@page { size: 135mm 180mm } section { height: 179mm }").save(tmp_path / "d.png", **stated)
    data = data_of(tmp_path / "d.png")
    assert ([(each["title"], text_of(each)) for each in data["cards"]], data["backs"]) == ([(title, text)], [])
