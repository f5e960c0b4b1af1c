import io
import re
from collections import Counter

import pdfplumber
import pikepdf
import pytest

from pipeline.errors import RetirageError
from pipeline.model.document import Card, Cell, Deck, Section, Sheet, Table, Variant
from pipeline.render import render
from pipeline.workspace import Workspace

MM = 72 / 25.4
SENTENCE = "Lancez 2D6 contre la VOL-3 du gardien, puis reculez. "
THEMES = ["historical", "science-fiction"]


@pytest.fixture
def pdf_of(tmp_path):
    return lambda document, theme=None: render(document, Workspace(tmp_path, tmp_path), theme)


def card(name="essai", text=SENTENCE, **fields):
    return Card(id=name, title=name.upper(), sections=[Section("objective", text, "Objectif")], **fields)


def letters(pdf):
    with pdfplumber.open(io.BytesIO(pdf)) as document:
        return [char for page in document.pages for char in page.chars]


def test_nine_cards_of_63_by_88_on_a4(pdf_of):
    with pdfplumber.open(io.BytesIO(pdf_of(Deck(cards=[card(copies=10)])))) as pdf:
        assert [page.extract_text().count("ESSAI") for page in pdf.pages] == [9, 1]
        page = pdf.pages[0]
        assert (page.width / MM, page.height / MM) == pytest.approx((210, 297), abs=0.1)
        ticks = [line for line in page.lines if 4.9 < max(line["width"], line["height"]) / MM < 5.1]
    assert sorted({round(t["x0"] / MM, 1) for t in ticks if t["width"] < 0.1}) == [10.5, 73.5, 136.5, 199.5]
    assert sorted({round(t["top"] / MM, 1) for t in ticks if t["height"] < 0.1}) == [
        16.5,
        104.5,
        192.5,
        280.5,
    ]


@pytest.mark.parametrize("theme", THEMES)
def test_text_is_fitted_card_by_card_and_none_is_clipped(pdf_of, theme):
    sections = [Section("text", SENTENCE * 4, f"Partie {index}") for index in range(3)] + [Section("text", "Zzz.")]
    printed = letters(pdf_of(Deck(cards=[Card(id="long", title="LONG", sections=sections), card()]), theme))
    long, short = (
        [c for c in printed if left < c["x0"] / MM < left + 63 and c["top"] / MM < 105] for left in (10.5, 73.5)
    )
    assert Counter(c["text"] for c in long)["z"] == 12 * SENTENCE.count("z") + 2
    assert max(c["bottom"] for c in long) / MM < 104.5 - 2.5
    sizes = [max(c["size"] for c in chars if c["text"] == "z") for chars in (long, short)]
    assert 6.49 <= sizes[0] < sizes[1]


def test_fonts_are_embedded_and_the_bytes_repeat(pdf_of):
    deck = Deck(
        cards=[card(text="Cœur\u202f: « À l’été… » ★", number="7", variant="vert")],
        variants={"vert": Variant("#207030")},
    )
    content = pdf_of(deck)
    with pikepdf.open(io.BytesIO(content)) as pdf:
        fonts = [o for o in pdf.objects if isinstance(o, pikepdf.Dictionary) and o.get("/Type") == "/FontDescriptor"]
        assert fonts
        assert all("/FontFile2" in font and re.search("Crimson|Fira|Cardo", str(font.FontName)) for font in fonts)
    assert pdf_of(deck) == content


def test_users_text_is_never_markup(pdf_of):
    text = "<img src=x> {{ 7*7 }} &amp;"
    assert text.replace(" ", "") in "".join(c["text"] for c in letters(pdf_of(Deck(cards=[card(text=text)])))).replace(
        " ", ""
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SENTENCE * 40, "does not fit .* essai"),
        ("W" * 90, "does not fit"),
        ("Un 龍.", 'U\\+9F8D.*"essai"'),
        ("[[axe]]", "no icon"),
    ],
)
def test_what_cannot_be_printed_is_an_error(pdf_of, text, message):
    with pytest.raises(RetirageError, match=message):
        pdf_of(Deck(cards=[card(text=text)]))


def test_a_theme_loads_nothing_from_outside_its_folder(pdf_of, write):
    write("templates/mine/theme.toml", 'fonts = ["Fira Sans"]\ncolours = ["#000000"]')
    write("templates/mine/theme.css", f"p {{ background: url({write('outside.svg', '<svg/>').as_uri()}) }}")
    with pytest.raises(RetirageError, match="outside its folder"):
        pdf_of(Deck(cards=[card()]), "mine")


def test_a_long_sheet_runs_on_rather_than_shrinking(pdf_of):
    table = Table(caption="Tirs", rows=[[Cell(f"Ligne {row}"), Cell(SENTENCE)] for row in range(120)])
    printed = letters(pdf_of(Sheet(title="Aide", blocks=[table])))
    assert "".join(c["text"] for c in printed).count("Ligne") == 120
    assert min(c["size"] for c in printed) >= 8
