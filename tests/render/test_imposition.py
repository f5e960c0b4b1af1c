import io
import json
from itertools import product

import numpy as np
import pikepdf
import pytest
from PIL import Image

from pipeline.config.sizes import card_size
from pipeline.errors import RetirageError
from pipeline.model.document import Card, Deck, Section, Variant
from pipeline.model.printing import PrintOptions
from pipeline.render.exports import export
from pipeline.render.impose.grid import Grid
from pipeline.render.impose.imposition import calibration_page, print_cards

# Each card has a variant, and so a back, of its own.
DECK = Deck(
    title="Jeu",
    card_back="variants",
    variants={name: Variant(label=f"DOS{name}") for name in "ABC"},
    cards=[Card(id=name, title=f"FACE{name}", variant=name, sections=[Section("text", "Piochez.")]) for name in "ABC"],
)


def cards(count):
    return [DECK.cards[index % 3] for index in range(count)]


def faces_on(pdf, page):
    """Where each placed face's centre is, in millimetres from the bottom left, and where its head points."""
    with pikepdf.open(io.BytesIO(pdf)) as document:
        matrices = [list(map(float, args)) for args, op in pikepdf.parse_content_stream(document.pages[page], "cm")]
    return [(np.array(m[4:]) * 25.4 / 72, np.array(m[2:4])) for m in matrices[::2]]


def test_nine_cards_of_63_by_88_on_a4_with_a_true_ruler(press_of, pages_of):
    pages = pages_of(print_cards(press_of(DECK), cards(10)))
    assert [page.text.count("FACE") for page in pages] == [9, 1]
    assert pages[0].size == pytest.approx((210, 297), abs=0.1)
    ticks = [line for line in pages[0].lines if round(line[2] - line[0] + line[3] - line[1], 1) == 3]
    assert sorted({round(x0, 1) for x0, _, x1, _ in ticks if x0 == x1}) == [10.5, 73.5, 136.5, 199.5]
    assert sorted({round(y0, 1) for _, y0, _, y1 in ticks if y0 == y1}) == [16.5, 104.5, 192.5, 280.5]
    assert [round(x1 - x0, 1) for x0, y0, x1, _ in pages[0].lines if y0 > 285 and x1 > x0 + 1] == [50]
    assert "100 %" in pages[0].text


@pytest.mark.parametrize(
    ("size", "options", "count"),
    [
        ("standard", {"bleed": 3}, 8),
        ("poker", {"paper": "letter"}, 9),
        ("standard", {"paper": "a3"}, 18),
        ("tarot", {}, 4),
        ("mini", {}, 16),
        ("88x63", {"layout": "duplex"}, 9),
        ("standard", {"layout": "fold"}, 4),
        ("standard", {"margin": 12}, 8),
    ],
)
def test_the_fullest_grid_stays_inside_the_margins(size, options, count):
    grid = Grid.best(card_size(size), PrintOptions(**options))
    assert grid.count == len(grid.slots) == count
    assert min(grid.slots[0]) - grid.bleed >= grid.margin - 0.001


def test_a_card_larger_than_the_paper_is_refused():
    with pytest.raises(RetirageError, match="does not fit on A5"):
        Grid.best(card_size("200x200"), PrintOptions(paper="a5"))


@pytest.mark.parametrize(("flip", "size"), list(product(["long", "short"], ["standard", "88x63"])))
def test_each_back_is_behind_its_front_and_the_same_way_up(press_of, flip, size):
    mirror = np.array([-1, 1] if flip == "long" else [1, -1])
    for count in range(1, 11):
        pdf = print_cards(press_of(DECK, layout="duplex", flip=flip, size=size, offset=(1.5, -2)), cards(count))
        last = 2 * ((count - 1) // 9)
        fronts, backs = faces_on(pdf, last)[:-1], faces_on(pdf, last + 1)
        assert len(fronts) == (count - 1) % 9 + 1
        for (front, head), (back, back_head) in zip(fronts, backs, strict=True):
            assert back - [1.5, 2] == pytest.approx((front - [105, 148.5]) * mirror + [105, 148.5], abs=0.01)
            assert list(back_head) == list(head * mirror)


@pytest.mark.parametrize("flip", ["long", "short"])
def test_a_part_filled_sheet_held_to_the_light_matches_colour_for_colour(press_of, pixels_of, flip):
    pdf = print_cards(press_of(DECK, layout="duplex", flip=flip, marks="none"), cards(5))
    front, back = pixels_of(pdf, 0)[:2800], np.flip(pixels_of(pdf, 1), 1 if flip == "long" else 0)[:2800]
    for x, y in Grid.best(card_size(None), PrintOptions(layout="duplex")).slots:
        # Half a millimetre outside the trim is bleed.
        at = round(10 * y + 400), round(10 * x - 5)
        assert abs(front[at] - back[at]).max() < 4
    assert ((front.min(axis=2) > 250) & (back.max(axis=2) < 150)).mean() < 0.005


def test_folded_cards_stand_beside_their_backs(press_of, pages_of):
    page = pages_of(print_cards(press_of(DECK, layout="fold"), cards(3)))[0]
    middles = [(w.text, (w.box[0] + w.box[2]) / 2, w.box[1]) for w in page.words]
    for name in "ABC":
        _, x, y = next(word for word in middles if word[0] == f"FACE{name}")
        assert any(text == f"DOS{name}" and abs(at - x - 63) < 0.5 and abs(top - y) < 10 for text, at, top in middles)


def test_a_shop_gets_a_page_to_each_face_with_its_boxes(press_of):
    with pikepdf.open(io.BytesIO(print_cards(press_of(DECK, layout="shop"), cards(3)))) as pdf:
        assert len(pdf.pages) == 6
        for page in pdf.pages:
            assert [float(side) * 25.4 / 72 for side in page.TrimBox] == pytest.approx([3, 3, 66, 91], abs=0.01)
            assert [float(side) * 25.4 / 72 for side in page.BleedBox] == pytest.approx([0, 0, 69, 94], abs=0.01)


@pytest.mark.parametrize("flip", ["long", "short"])
def test_the_calibration_page_reads_the_offset_that_undoes_the_printers_shift(press_of, pages_of, flip):
    front, back = pages_of(calibration_page(press_of(DECK, theme="ink-saving", flip=flip, offset=(2, 1))))
    # A printer that moves backs 3 mm right and 6 mm up.
    x = next(x0 for x0, _, x1, _ in back.lines if x0 == x1) + 3
    y = next(y0 for _, y0, _, y1 in back.lines if y0 == y1) - 6
    x, y = (210 - x, y) if flip == "long" else (x, 297 - y)
    labels = [(w.text, (w.box[0] + w.box[2]) / 2, (w.box[1] + w.box[3]) / 2) for w in front.words if w.box[1] > 100]
    assert [text for text, across, down in labels if abs(across - x) < 1 and 108 < down < 113] == ["-3"]
    assert [text for text, across, down in labels if abs(down - y) < 1 and 62 < across < 68] == ["+6"]


@pytest.mark.parametrize(
    ("target", "size", "pixels"),
    [
        ("png", None, (744, 1039)),
        ("mpc", None, (816, 1110)),
        ("mpc", "poker", (822, 1122)),
        ("tgc", None, (825, 1125)),
        ("tgc", "square", (900, 900)),
    ],
)
def test_pictures_have_each_shops_size(press_of, target, size, pixels):
    files = dict(export(press_of(DECK, size=size, back="theme"), DECK.cards[:1], target, ""))
    assert list(files) == ["001-a.png", "back.png"]
    for content in files.values():
        picture = Image.open(io.BytesIO(content))
        assert picture.size == pixels
        assert max(sum(picture.getpixel(corner)) for corner in ((0, 0), (pixels[0] - 1, pixels[1] - 1))) < 450


def test_tabletop_simulator_ids_lead_to_the_right_slots(press_of):
    deck = Deck(variants=DECK.variants, cards=[*DECK.cards[:2], Card(id="C", title="C", variant="C", copies=3)])
    files = dict(export(press_of(deck), deck.cards, "tts", "file:///x/"))
    saved = json.loads(files["deck.json"])["ObjectStates"][0]
    assert saved["DeckIDs"] == [card["CardID"] for card in saved["ContainedObjects"]] == [100, 101, 102, 102, 102]
    info = saved["CustomDeck"]["1"]
    sheet, back = (
        np.array(Image.open(io.BytesIO(files[info[key].removeprefix("file:///x/")]))) for key in ("FaceURL", "BackURL")
    )
    height, width = back.shape[:2]
    assert sheet.shape == (info["NumHeight"] * height, info["NumWidth"] * width, 3)
    assert (sheet[-height:, -width:] == back).all()
    colours = [press_of(deck).look(name).colour for name in "ABC"]
    assert ["#" + bytes(sheet[400, slot * width + 5]).hex() for slot in range(3)] == colours
    deck.cards[2].title = "D"
    changed = dict(export(press_of(deck), deck.cards, "tts", "file:///x/"))
    assert [name[:5] for name in changed if name not in files] == ["sheet"]
