"""The original theme on other kinds of source, and its parts on generated cards whose truth is known."""

import io
import random

import cv2
import numpy as np
import pikepdf
import pytesseract
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from benchmarks.facsimile import GROUNDS, erasing_error, specimens, stock_of
from benchmarks.illustrated import illustrated
from benchmarks.sheets import FONTS, rasterised, typeset, worn
from pipeline import build_document, print_document
from pipeline.config.sizes import Size
from pipeline.model.geometry import View, bounds, corners, mapped, quad_size
from pipeline.model.reading import PrintedLine, PrintedWord
from pipeline.render.facsimile.changes import corrected_words, pieces_of, tokens_of
from pipeline.render.facsimile.checking import misread_words
from pipeline.render.facsimile.cleaning import evenly_lit, without_surroundings
from pipeline.render.facsimile.margins import date_mark
from pipeline.render.facsimile.painting import Check
from pipeline.render.facsimile.sizing import Scan, laid_on, size_of
from pipeline.render.facsimile.strokes import lifted
from pipeline.render.facsimile.type.stock import BODY
from pipeline.render.facsimile.type.typeface import faces
from pipeline.render.html.fonts import font_faces, font_files

WORDS = st.lists(st.sampled_from(["le", "vent", "2", "+3", "cases.", "[[coin:2]]", "l’été", "de", "la"]), max_size=9)


def read(pixels):
    return " ".join(pytesseract.image_to_string(Image.fromarray(pixels.astype(np.uint8)), "fra", "--psm 6").split())


def test_the_right_face_is_chosen_nine_times_in_ten():
    names, grounds = random.Random(7).sample(sorted(faces()), 10), list(GROUNDS) * 3
    decks = [specimens(faces()[name][0], ground, 7, 2) for name, ground in zip(names, grounds, strict=False)]
    assert sum(stock_of(deck).case(BODY).face() == name for name, deck in zip(names, decks, strict=True)) >= 9


@pytest.mark.parametrize("ground", GROUNDS)
def test_erasing_gives_back_the_true_ground(ground):
    before, after, worst = erasing_error(ground, 7)
    assert before > 35
    assert after < 6
    assert worst < 20


@given(WORDS, WORDS, st.sampled_from([[], ["Bonus", ":"]]))
def test_the_pieces_say_the_wanted_words_and_keep_the_printed_ones_in_order(old, new, label):
    printed = label + old
    pieces = pieces_of(printed, " ".join(old), " ".join(new), "Bonus" if label else "")
    assert [piece.token.text for piece in pieces] == (label + new if new else [])
    kept = [piece.kept for piece in pieces if piece.kept is not None]
    assert kept == sorted(set(kept))
    assert all(printed[piece.kept] == piece.token.text for piece in pieces if piece.kept is not None)
    if old == new and new:
        assert kept == list(range(len(printed)))


def test_misread_broken_and_missed_words_keep_their_pixels():
    printed, shown = ["Gagnez", "2", "p0ints", "de", "re-", "nom"], "Gagnez 2 points de renom ici"
    pieces = pieces_of(printed, shown, shown.replace("2", "3"))
    assert [piece.kept for piece in pieces] == [0, None, 2, 3, 4, 5]
    assert corrected_words(printed, shown) == ["Gagnez", "2", "points", "de", "renom ici", ""]
    assert [(token.text, token.gap, token.bold) for token in tokens_of("- **A**\n\n2 [[or]].")] == [
        ("•", "space", False),
        ("A", "tied", True),
        ("2", "paragraph", False),
        ("[[or]]", "tied", False),
        (".", "none", False),
    ]


@pytest.mark.parametrize(
    ("words", "is_erased", "readings", "faults"),
    [
        (["3", "cases"], False, ["de 3cases"], ""),
        (["3"], False, ["de 23 cases", "de 8 cases"], "3"),
        (["+3"], False, ["-3"], "+3"),
        (["+3"], False, ["-3", "+ 3"], ""),
        (["chandele"], True, ["chandeIe"], "chandele"),
        (["chandele"], True, ["c"], ""),
    ],
)
def test_reading_back(words, is_erased, readings, faults):
    assert (
        misread_words(Check(np.tile(np.uint8([0, 255])[:, None], (9, 9, 3)), words, is_erased), lambda line: readings)
        == faults
    )


@pytest.mark.parametrize(
    ("scan", "size"),
    [
        (Scan((742, 1041), (62.8, 88.1)), (63, 88)),
        (Scan((700, 1018), (59.2, 86.4)), (59, 86.4)),
        (Scan((880, 630), None), (88, 63)),
        (Scan((700, 1190), None), (70, 120)),
        (Scan((1450, 1620), None, 1.27), (63, 88)),
    ],
)
def test_true_size_or_the_nearest_standard(scan, size):
    assert size_of([scan]) == (size, not scan.millimetres)


@given(st.integers(300, 900), st.integers(300, 900))
def test_a_scan_is_never_stretched_nor_cut(width, height):
    quad = mapped(corners((0, 0, width, height)), laid_on(Scan((width, height), None), Size(63, 88), 0, True))
    assert np.divide(*quad_size(quad)) == pytest.approx(width / height)
    assert (quad > -1e-6).all()
    assert (quad < (63 + 1e-6, 88 + 1e-6)).all()


def test_no_table_in_the_corners_and_no_lamp_on_one_side():
    card = Image.new("RGB", (630, 880), "#f4f4f4")
    ImageDraw.Draw(card).rounded_rectangle((6, 0, 629, 879), 34, "#203060")
    ImageDraw.Draw(card).rectangle((60, 60, 570, 820), "#d8c8a0")
    cleaned = without_surroundings(np.asarray(card), 10, is_photo=False)
    assert cleaned.max(axis=2)[:50].max() == cleaned.max(axis=2)[:, :50].max() == 0x60
    assert np.array_equal(cleaned[40:-40, 40:-40], np.asarray(card)[40:-40, 40:-40])
    lit = evenly_lit((cleaned * np.linspace(0.6, 1, 630)[:, None]).astype(np.uint8)).astype(int)
    assert abs(lit[400, 80] - lit[400, 550]).max() < 10
    assert abs(evenly_lit(cleaned).astype(int) - cleaned).max() <= 3


def test_no_lid_is_left_where_a_scan_is_cut_beside_its_card():
    scan = Image.new("RGB", (630, 880), "#f4f4f4")
    ImageDraw.Draw(scan).rounded_rectangle((0, 0, 620, 866), 40, "#14141c")
    ImageDraw.Draw(scan).rounded_rectangle((0, 872, 620, 1700), 40, "#14141c")
    ImageDraw.Draw(scan).rectangle((50, 50, 570, 810), "#d8c8a0")
    cleaned = without_surroundings(cv2.GaussianBlur(np.asarray(scan), (0, 0), 2.5), 10, is_photo=False)
    assert max(cleaned[-55:].max(), cleaned[:, -45:].max()) < 0x48


def test_the_date_keeps_off_the_credits_and_is_legible_on_two_grounds():
    card = Image.new("RGB", (630, 880))
    for left in (20, 400):
        ImageDraw.Draw(card).text((left, 850), "Illustration et droits", "white", font_size=18)
    to_trim = np.diag([0.1, 0.1, 1])
    layers, place = date_mark("rév. 01/03/2026", np.asarray(card), to_trim, [], Size(63, 88), None)
    left, top, right, bottom = bounds(mapped(corners((0, 0, *layers.shape[1::-1])), place) * 10)
    assert not np.asarray(card)[top:bottom, left:right].any()
    stripes = np.repeat(np.uint8(np.indices((880, 630)).sum(axis=0) // 90 % 2 * 255)[..., None], 3, axis=2)
    layers, _ = date_mark("rév. 01/03/2026", stripes, to_trim, [], Size(63, 88), None)
    assert np.ptp(layers[..., 0][layers[..., 3] > 128]) > 200


def test_a_tail_that_touches_the_frame_is_lifted_whole_and_the_frame_is_not():
    card, font = Image.new("RGB", (400, 120), "white"), ImageFont.truetype(font_files(["Fira Sans"])[0].path, 48)
    draw = ImageDraw.Draw(card)
    draw.text((100, 70), "qui", "black", font, "ls")
    letters = np.asarray(card)[..., 0] < 128
    left, top, right, bottom = draw.textbbox((100, 70), "qui", font, "ls")
    draw.rectangle((0, bottom, 400, bottom + 12), "black")
    # As the readers give it: cut off at the baseline.
    word = PrintedWord("qui", (left, top, right, 72))
    line = PrintedLine(corners(word.box).tolist(), ((left, 70), (right, 70)), 33, "#000000", "#ffffff", [word])
    (inked,) = lifted(View.of(np.asarray(card)), [line])[0].words
    found = np.zeros(letters.shape, bool)
    found[inked.window] = inked.alpha > 0.5
    assert found[74 : bottom - 3].sum() > 0.9 * letters[74 : bottom - 3].sum()
    assert not found[bottom + 3 :].any()


def test_small_print_in_a_black_border_is_left_as_it_is():
    card = Image.new("RGB", (630, 880))
    ImageDraw.Draw(card).rounded_rectangle((12, 12, 617, 850), 30, "#d8c8a0")
    ImageDraw.Draw(card).text((30, 856), "Illustration et droits " * 3, "white", font_size=18)
    assert np.array_equal(without_surroundings(np.asarray(card), 10, is_photo=False), np.asarray(card))


def test_a_vector_pdf_stays_vector_and_keeps_its_backs(tmp_path, write, pixels_of, pages_of):
    css = f"""{font_faces(FONTS)} @page {{ size: A4; margin: 16mm 10mm }} body {{ margin: 0; font: 10pt "Fira Sans" }}
    div {{ float: left; width: 63mm; height: 88mm; box-sizing: border-box; border: 2mm solid #246; padding: 3mm }}
    section {{ height: 264mm; break-after: page }} h1 {{ font-size: 13pt }} .back {{ background: #a22 }}"""
    names = ["Nord", "Sud", "Est", "Ouest", "Pont", "Gué"]
    fronts = "".join(
        f"<div><h1>{name}</h1><p>Avancez de {at} cases vers la rivière.</p></div>" for at, name in enumerate(names, 2)
    )
    source = write(
        "deck.pdf", typeset(f"<section>{fronts}</section><section>{'<div class=back></div>' * 6}</section>", css)
    )
    write(
        "corrections/deck.toml", '[[erratum]]\ndate = 2026-01-02\ncard = "nord"\nfind = "Avancez"\nreplace = "Reculez"'
    )
    build_document(source, workspace=tmp_path, theme="original", game="none", backs=[2])
    changed, plain = (
        print_document("deck", workspace=tmp_path, layout="shop", only=[name]) for name in ("Nord", "Sud")
    )
    with pikepdf.open(io.BytesIO(plain)) as pdf:
        assert sum(isinstance(each, pikepdf.Stream) and each.get("/Subtype") == "/Image" for each in pdf.objects) == 1
    assert pages_of(plain)[0].text == "Sud Avancez de 3 cases vers la rivière."
    assert "Reculez de 2 cases" in read(pixels_of(changed)[60:400, 60:-60])
    assert "Avancez" not in pages_of(changed)[0].text
    assert abs(pixels_of(plain)[5, 300] - (0x22, 0x44, 0x66)).max() < 4
    assert abs(pixels_of(plain, 1)[400, 300] - (0xAA, 0x22, 0x22)).max() < 4


def test_a_scanned_sheet_is_repainted_cell_by_cell(tmp_path, write, pixels_of):
    rows = [("Terrain", "Coût", "Effet"), ("Plaine", "1", "Aucun effet sur le combat"), ("Forêt", "2", "")]
    rows += [("Marais", "3", "Les chariots restent dehors"), ("Colline", "2", "Le défenseur gagne un dé")]
    table = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    css = f"""{font_faces(FONTS)} @page {{ size: A5; margin: 12mm }} body {{ font: 11pt "Fira Sans" }}
    table {{ width: 100%; border-collapse: collapse }} td {{ border: .3mm solid; padding: 2mm }}"""
    worn(rasterised(f"<table>{table}</table>", css), "scan", random.Random(1)).save(
        tmp_path / "aid.pdf", resolution=300
    )
    flags = {"workspace": tmp_path, "theme": "original", "game": "none"}
    before = pixels_of((build_document(tmp_path / "aid.pdf", **flags) / "sheet.pdf").read_bytes())
    cell = '[[cell]]\ndate = 2026-01-02\ntable = "terrain"\nrow = {}\ncolumn = 3\ntext = "{}"\n'
    write("corrections/aid.toml", cell.format(3, "Aucun tir") + cell.format(4, "Les cavaliers restent dehors"))
    after = pixels_of((build_document(tmp_path / "aid.pdf", **flags) / "sheet.pdf").read_bytes())
    left, top, width, height = cv2.boundingRect((abs(before - after).max(axis=2) > 40)[:-100].astype(np.uint8))
    assert (width < 600, height < 160) == (True, True)
    text = read(after[top - 10 : top + height + 10, left - 10 : left + 600])
    assert ("Aucun tir" in text, "Les cavaliers restent dehors" in text, "chariots" in text) == (True, True, False)


def test_a_slanted_title_and_a_number_in_two_corners(tmp_path, write, pixels_of, data_of):
    deck = illustrated("starport", 1, 4)
    source = deck.save(tmp_path / "raw")
    card = data_of(source, game="none")["cards"][0]
    level = "8" if deck.cards[0]["fields"]["level"] == "4" else "4"
    entry = f'[[set]]\ndate = 2026-01-02\ncard = "{card["id"]}"\ntitle = "Comète"\nrole = "top-left"\ntext = "{level}"'
    write(f"corrections/{deck.name}.toml", entry)
    folder = build_document(source, workspace=tmp_path, theme="original", game="none")
    assert "repaint-unsure" not in (folder / "data.json").read_text("utf-8")
    face = pixels_of(print_document(deck.name, workspace=tmp_path, layout="shop", force=True))[30:-30, 30:-30]
    assert [read(face[25:95, left : left + 70]) for left in (25, 535)] == [level, level]
    level_title = Image.fromarray(face.astype(np.uint8)).rotate(-6, Image.Resampling.BICUBIC, center=(365, 455))
    assert "COMÈTE" in read(255 - np.asarray(level_title)[425:490, 140:590, 1])
