import io
import re

import pikepdf
import pytest
from PIL import Image

from pipeline.errors import RetirageError
from pipeline.model.document import Card, Cell, Deck, Section, Sheet, Table, Variant
from pipeline.model.reading import Origin
from pipeline.render.faces.sheets import render_sheet
from pipeline.render.impose.imposition import print_cards
from pipeline.storage.workspace import copy_theme

SENTENCE = "Lancez 2D6 contre la VOL-3 du gardien, puis reculez. "
THEMES = ["historical", "science-fiction", "ink-saving"]


def card(name="essai", text=SENTENCE, **fields):
    return Card(id=name, title=name.upper(), sections=[Section("objective", text, "Objectif")], **fields)


DECK = Deck(
    title="Jeu d’essai",
    credit="© Personne",
    variants={"vert": Variant("#207030", "Forêt"), "rouge": Variant("#a02020")},
    cards=[
        card(
            "court", "Cœur\u202f: « À l’été… » **gras** *penché*\n- [[sword]] un\n- ♥ deux", number="7", variant="vert"
        ),
        card("un titre qui tient sur deux lignes", SENTENCE * 5, number="EXT-042b", variant="rouge"),
        Card(id="long", title="LONG", sections=[Section("text", SENTENCE * 4, f"Partie {n}") for n in range(3)]),
    ],
)


@pytest.fixture
def printed(press_of):
    def printed(*cards, deck=None, **options):
        deck = deck or Deck(cards=list(cards))
        return print_cards(press_of(deck, ["gardien"], **options), deck.cards)

    return printed


def letters_in(text):
    return re.sub(r"[^\w]", "", re.sub(r"\[\[\w+\]\]", "", text)).lower()


@pytest.mark.parametrize("theme", THEMES)
def test_every_word_is_printed_inside_the_safe_zone_at_a_size_of_its_own(printed, pages_of, theme):
    pages = pages_of(printed(deck=DECK, theme=theme, layout="shop"))
    for each, page in zip(DECK.cards, pages[::2], strict=True):
        for text in (each.title, each.number or "", DECK.credit, *(section.text for section in each.sections)):
            assert letters_in(text) in letters_in(page.text)
        assert page.text.count("VOL-3") == sum(section.text.count("VOL-3") for section in each.sections)
        assert sum("VOL-3" in word.text for word in page.words) == page.text.count("VOL-3")
    for left, top, right, bottom in (word.box for page in pages for word in page.words):
        assert min(left, top, 69 - right, 94 - bottom) > 3 + 3
    short, long = (max(c["size"] for c in page.letters if c["text"] == "g") for page in (pages[0], pages[4]))
    assert 6.49 <= long < short


@pytest.mark.parametrize("theme", THEMES)
def test_fonts_are_ours_and_embedded_and_the_bytes_repeat(printed, theme, tmp_path, caplog):
    content = printed(deck=DECK, theme=theme, layout="shop", cache=tmp_path)
    with pikepdf.open(io.BytesIO(content)) as pdf:
        fonts = [o for o in pdf.objects if isinstance(o, pikepdf.Dictionary) and o.get("/Type") == "/FontDescriptor"]
        assert fonts
        assert all("/FontFile2" in f and re.search("Crimson|Fira|Chakra|Marcellus", str(f.FontName)) for f in fonts)
        assert pdf.Root.ViewerPreferences.PrintScaling == "/None"
    assert printed(deck=DECK, theme=theme, layout="shop") == content
    assert not caplog.records


@pytest.mark.parametrize("theme", THEMES[:2])
def test_the_bleed_carries_the_background(printed, pixels_of, theme):
    for page in range(2):
        pixels = pixels_of(printed(deck=DECK, theme=theme, layout="shop"), page)
        edges = [pixels[1, 1:-2], pixels[-3, 1:-2], pixels[1:-2, 1], pixels[1:-2, -3]]
        assert max(abs(edge - pixels[35, 345]).max() for edge in edges) < 6
        assert pixels[35, 345].mean() < 150


def test_ink_saving_is_grey_and_mostly_blank_with_a_shape_to_each_variant(printed, pixels_of):
    twins = Deck(
        variants={"a": Variant("#207030", "X"), "b": Variant("#a02020", "X")}, cards=[card(variant=v) for v in "ab"]
    )
    one, other = (pixels_of(printed(deck=twins, theme="ink-saving", layout="shop"), page) for page in (0, 2))
    assert (one.max(axis=2) - one.min(axis=2)).max() < 8
    assert one.mean() > 0.88 * 255
    assert (abs(one - other).max(axis=2) > 100).sum() > 1000


@pytest.mark.parametrize(
    ("size", "trim"), [("mini", (44, 68)), ("tarot", (70, 120)), ("poker-landscape", (88.9, 63.5))]
)
def test_other_sizes_keep_the_safe_zone(printed, pages_of, size, trim):
    for page in pages_of(printed(card(number="3", variant="vert"), size=size, layout="shop")):
        assert page.size == pytest.approx((trim[0] + 6, trim[1] + 6), abs=0.1)
        for left, top, right, bottom in (word.box for word in page.words):
            assert min(left, top, page.size[0] - right, page.size[1] - bottom) > 6


def test_pictures_come_from_the_scan_or_from_a_file(printed, pixels_of, tmp_path):
    scan = Image.new("RGB", (600, 900), "#00f")
    scan.paste("#f0f", (50, 100, 550, 400))
    scan.save(tmp_path / "crop.png")
    Image.new("RGB", (300, 200), "#0f0").save(tmp_path / "mon image.png")
    source = Origin(crop="crop.png", illustration=(50, 100, 550, 400))
    pdf = printed(card("a", source=source), card("b", source=source, picture="mon image.png"), layout="shop")

    def area(page, colour):
        return (abs(pixels_of(pdf, page) - colour).max(axis=2) < 20).sum() / 100

    assert (area(0, (255, 0, 255)) > 1200, area(0, (0, 0, 255)), area(2, (0, 255, 0)) > 1200) == (True, 0, True)


def test_users_text_is_never_markup(printed, pages_of):
    assert "<img src=x> {{ 7*7 }} &amp;" in pages_of(printed(card(text="<img src=x> {{ 7*7 }} &amp;")))[0].text


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"text": "W" * 90}, "text does not fit"),
        ({"name": "un titre sans fin " * 9}, "title does not fit"),
        ({"text": "Un 龍."}, 'U\\+9F8D.*"essai"'),
        ({"text": "[[axe]]"}, r"no icon \[\[axe\]\]"),
        ({"picture": "absent.png"}, '"absent.png" of card "essai" is missing'),
        ({"picture": "../outside.png"}, "is missing"),
        ({"picture": "fake.png"}, "is damaged"),
    ],
)
def test_what_cannot_be_printed_is_an_error(printed, write, fields, message):
    write("fake.png", "words")
    write("../outside.png", "words")
    with pytest.raises(RetirageError, match=message):
        printed(card(**fields))


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        (
            "theme.css",
            'body { font-family: "Cardo" } p { background: url(../../../outside.svg) }',
            "outside the workspace",
        ),
        ("theme.css", 'body { font-family: "Cardo" } p { background: url(https://example.invalid/a.png) }', "outside"),
        ("theme.css", 'body { font-family: "Comic" }', 'font "Comic", which is missing'),
        ("theme.toml", 'fonts = ["mine.ttf"]\ncolours = ["#000000"]', '"mine.ttf" is missing'),
        ("cards.html.j2", "{{ deck.__class__.__mro__ }}", "unsafe"),
        ("cards.html.j2", '{% include "../../../outside.svg" %}', "template fails"),
        ("ornaments.j2", "\n{% if %}", r"ornaments\.j2:2: this template fails"),
    ],
)
def test_a_theme_is_confined_and_its_faults_are_named(press_of, printed, write, file, content, message):
    copy_theme(press_of(DECK).workspace, "mine", "historical")
    write("../outside.svg", "<svg/>")
    write(f"templates/mine/{file}", content)
    with pytest.raises(RetirageError, match=message):
        printed(card(), theme="mine")


def test_a_copied_theme_prints_as_its_model(press_of, printed):
    copy_theme(press_of(DECK).workspace, "mine", "science-fiction")
    assert printed(card(), theme="mine") == printed(card(), theme="science-fiction")


def test_a_long_sheet_runs_on_rather_than_shrinking(press_of, pages_of):
    table = Table(caption="Tirs", rows=[[Cell(f"Ligne {row}"), Cell(SENTENCE)] for row in range(70)])
    pages = pages_of(render_sheet(press_of(Sheet(title="Aide", blocks=[table]), paper="letter")))
    assert sum(page.text.count("Ligne") for page in pages) == 70
    assert min(letter["size"] for page in pages for letter in page.letters) >= 8
    assert [page.size for page in pages] == [pytest.approx((215.9, 279.4), abs=0.1)] * 2
