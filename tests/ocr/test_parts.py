"""Each part of the scan reader by itself, on pictures drawn here."""

import io
from contextlib import closing
from itertools import product
from unittest.mock import patch

import cv2
import numpy as np
import onnxruntime
import pytest
from PIL import Image, ImageDraw, ImageFont

from pipeline.config.dependencies import model_file
from pipeline.language import load_language
from pipeline.model.geometry import View, bounds, corners, decoded, grey, mapped
from pipeline.model.png import png
from pipeline.model.reading import Lettering, Word
from pipeline.ocr.scan.cards.borrowed import grids_to_borrow
from pipeline.ocr.scan.cards.lattice import find_lattice
from pipeline.ocr.scan.cards.pairing import overleaf
from pipeline.ocr.scan.cards.shapes import find_shapes
from pipeline.ocr.scan.layout.illustration import find_illustration
from pipeline.ocr.scan.lines import pictures
from pipeline.ocr.scan.lines.blots import blots_of
from pipeline.ocr.scan.lines.detect import PaddleDetector
from pipeline.ocr.scan.lines.engines import Sign, Transcript
from pipeline.ocr.scan.lines.figures import figure_in
from pipeline.ocr.scan.lines.linecut import LineCut, whole_lines
from pipeline.ocr.scan.lines.models import answer, without_subnormals
from pipeline.ocr.scan.lines.panels import Panels
from pipeline.ocr.scan.lines.phrase import UNREADABLE, Phrase
from pipeline.ocr.scan.lines.ppocr import PaddleReader
from pipeline.ocr.scan.lines.skipped import is_a_plus, with_digits_on_their_ink
from pipeline.ocr.scan.lines.strip import Mark, Strip
from pipeline.ocr.scan.lines.tesseract import Tesseract, _side_by_side
from pipeline.ocr.scan.load import straighten
from pipeline.ocr.scan.load.textlayer import is_sound
from pipeline.ocr.scan.records import CardScan, Cut, PageScan
from pipeline.ocr.scan.tables.rules import enclosed, find_rulings, tables_of
from pipeline.render.html.fonts import font_files

FONT = ImageFont.truetype(font_files(["Fira Sans"])[0].path, 32)
LINE = "Défaussez 12 cartes du deck"
SIGNS = PaddleReader(load_language("fr"))


def written(size, texts, ink="black", ground="white"):
    """The picture, and the box of each text. A text is placed by the start of its baseline."""
    draw = ImageDraw.Draw(picture := Image.new("RGB", size, ground))
    for place, text in texts.items():
        draw.text(place, text, ink, FONT, "ls")
    return np.array(picture), np.array([draw.textbbox(place, text, FONT, "ls") for place, text in texts.items()])


def strip_of(image, box):
    return Strip(image, corners(np.add(box, [-8, -9, 8, 9])))


def turned(image, degrees):
    rotation = cv2.getRotationMatrix2D((image.shape[1] / 2, len(image) / 2), degrees, 1)
    return cv2.warpAffine(image, rotation, image.shape[1::-1], borderValue=(255, 255, 255))


@pytest.mark.parametrize("degrees", [0, 9])
def test_the_detector_gives_each_line_with_its_slant(degrees):
    image, _ = written((640, 400), {(90, 150): LINE, (90, 260): LINE})
    quads = PaddleDetector().find(turned(image, degrees), 640)
    slants = [-np.degrees(np.arctan2(*(quad[1] - quad[0])[::-1])) for quad in quads]
    assert slants == pytest.approx([degrees] * 2, abs=1)


@pytest.mark.parametrize(("ink", "ground"), [("black", "white"), ("white", "#203870"), ("#701010", "#d8c090")])
def test_a_strip_finds_its_baseline_and_colours_and_both_readers_read_it(ink, ground):
    image, [box] = written((700, 200), {(90, 110): LINE}, ink, ground)
    strip = strip_of(image, box)
    assert mapped(np.array([[strip.left, strip.baseline]]), strip.to_picture)[0, 1] == pytest.approx(110, abs=1.5)
    assert strip.size / strip.scale == pytest.approx(23, abs=2)
    assert abs(strip.ground - image[0, 0]).max() < 4
    assert SIGNS.read(pictures.in_colour(strip).pixels).text == LINE
    with closing(Tesseract("fra")) as tesseract:
        assert [word.text for word in tesseract.read([pictures.in_black(strip).pixels])[0]] == LINE.split()


def test_a_line_that_was_detected_in_part_is_taken_out_to_its_ends():
    image, [box] = written((700, 200), {(90, 110): LINE})
    [line] = whole_lines(image, [corners(np.add(box, [90, -9, -90, 9]))])
    assert bounds(line.strip.quad)[::2] == pytest.approx(box[::2].tolist(), abs=12)


def test_a_coloured_disc_is_a_blot_and_the_letters_are_not():
    image, (left, right) = written((700, 200), {(90, 110): "Gagnez", (270, 110): "par tour"})
    box = (left[0], min(left[1], right[1]), *right[2:])
    assert not blots_of(strip_of(image, box))
    cv2.circle(image, (235, 98), 15, (230, 170, 20), -1)
    [blot] = blots_of(strip := strip_of(image, box))
    assert strip.placed(blot.box) == pytest.approx((220, 83, 251, 114), abs=3)


@pytest.mark.parametrize("points", [5, 8])
@pytest.mark.parametrize("pair", ["()", "[]"])
def test_an_icon_keeps_the_brackets_around_it(reader, pair, points):
    start = f"Subissez les dégâts {pair[0]}"
    end = round(90 + FONT.getlength(start))
    image, (left, right) = written((800, 200), {(90, 110): start, (end + 34, 110): f"{pair[1]} de ce tour"})
    turns = np.arange(2 * points) * np.pi / points
    star = np.column_stack([np.sin(turns), -np.cos(turns)]) * np.tile([16, 8], points)[:, None] + (end + 17, 98)
    cv2.fillPoly(image, [star.round().astype(np.int32)], (0, 0, 0))
    [[phrase]] = reader.read([[LineCut.of(image, corners(np.add((*left[:2], *right[2:]), [-8, -9, 8, 9])))]])
    assert phrase.text == f"{start} {UNREADABLE} {pair[1]} de ce tour"


def test_a_square_initial_o_is_a_letter(reader):
    image, [box] = written((600, 200), {(128, 110): "RAGE SOLAIRE"})
    cv2.rectangle(image, (94, 82), (122, 108), (0, 0, 0), 2)
    [[phrase]] = reader.read([[LineCut.of(image, corners((84, 74, box[2] + 8, 119)))]])
    assert (phrase.text, phrase.icons) == ("ORAGE SOLAIRE", [])


def test_quotation_marks_do_not_lift_the_baseline():
    image, [box] = written((400, 200), {(90, 110): "“Roi” “As”"})
    strip = strip_of(image, box)
    assert mapped(np.array([[strip.left, strip.baseline]]), strip.to_picture)[0, 1] == pytest.approx(110, abs=1.5)


@pytest.mark.parametrize(("text", "ink"), [("4", "white"), ("4", "#e02020"), ("3", "#30c030"), ("12", "yellow")])
def test_a_zone_is_read_in_any_ink_and_with_a_digit_more(reader, text, ink):
    image, [box] = written((200, 200), {(90, 110): text}, ink, "#202428")
    last_digit = (box[2] - 18, 87, box[2], 110)
    assert figure_in(image, last_digit, True, reader).phrase.text == text


@pytest.mark.parametrize("sign", "+×t4-#†=")
def test_a_plus_is_told_by_its_shape(sign):
    image, _ = written((200, 200), {(90, 110): sign})
    left, top, width, height = cv2.boundingRect(ink := (grey(image) < 128).view(np.uint8))
    mark = Mark((left, top, left + width, top + height), ink[top : top + height, left : left + width] > 0)
    assert is_a_plus(mark, 23) == (sign == "+")


def test_a_transcript_scores_a_text_over_all_its_spreads():
    transcript = Transcript(["", "1", "l"], np.array([[0.1, 0.6, 0.3], [0.8, 0.1, 0.1]]), np.array([4, 12]))
    assert transcript.text == "1"
    assert 10 ** transcript.likelihood("l") == pytest.approx(0.3 * 0.8 + 0.3 * 0.1 + 0.1 * 0.1)


@pytest.mark.parametrize("quarters", range(4))
def test_which_way_is_up(quarters):
    image = np.ascontiguousarray(np.rot90(written((640, 320), {(90, 120): LINE, (90, 200): LINE})[0], quarters))
    assert straighten.quarter_turns(View.of(image), PaddleDetector().find(image, 640), SIGNS) == quarters


@pytest.mark.parametrize("degrees", [-6, 0, 0.8])
def test_skew_is_undone(degrees):
    image, _ = written((900, 900), {(200, y): LINE for y in range(200, 750, 50)})
    matrix = straighten.deskewed(View.of(turned(image, degrees))).matrix
    assert np.degrees(np.arctan2(matrix[1, 0], matrix[0, 0])) == pytest.approx(degrees, abs=0.15)


def test_a_card_s_corners_are_where_its_sides_meet_although_they_are_round():
    ImageDraw.Draw(picture := Image.new("RGB", (700, 800), "#504030")).rounded_rectangle(
        (150, 100, 550, 660), 30, "white"
    )
    [shape] = find_shapes(np.array(picture))
    assert shape.is_card_shaped
    assert abs(shape.quad - corners((150, 100, 550, 660))).max() < 3


@pytest.mark.parametrize("bite", [(140, 160, 178, 330), (380, 632, 520, 670), (525, 400, 560, 600)])
def test_pale_art_at_a_card_s_edge_does_not_tilt_its_side(bite):
    draw = ImageDraw.Draw(picture := Image.new("RGB", (700, 800), "white"))
    draw.rectangle((150, 100, 550, 660), "#504030")
    draw.rectangle(bite, "white")
    [shape] = find_shapes(np.array(picture))
    assert abs(shape.quad - corners((150, 100, 550, 660))).max() < 3


def test_a_lattice_leaves_out_its_empty_cell():
    cells = [(60 + 260 * x, 60 + 360 * y, 320 + 260 * x, 420 + 360 * y) for y, x in product(range(3), range(3))]
    image, lines = written((900, 1200), {(x + 30, y + dy): "Le phare" for x, y, _, _ in cells[:8] for dy in (60, 200)})
    for cell in cells:
        cv2.rectangle(image, cell[:2], cell[2:], (0, 0, 0), 1)
    assert abs(np.array(find_lattice(image, lines)) - cells[:8]).max() <= 3


def test_a_ruled_table_keeps_its_merged_cells():
    image = np.full((1000, 1400, 3), 255, np.uint8)
    for box in [(100, 100, 700, 160), (100, 160, 400, 280), (400, 160, 700, 220), (400, 220, 700, 280)]:
        cv2.rectangle(image, box[:2], box[2:], (0, 0, 0), 2)
    [table] = tables_of(enclosed(*find_rulings(image, 1400), 1400), 1400, grey(image).shape)
    wanted = [(0, 0, 1, 2), (1, 0, 2, 1), (1, 1, 1, 1), (2, 1, 1, 1)]
    assert [(cell.row, cell.column, cell.rowspan, cell.colspan) for cell in table] == wanted


def test_the_art_is_found_inside_its_frame_and_a_plain_card_has_none():
    image, texts = written((630, 880), {(60, 80): "LE PHARE", (60, 640): LINE})
    assert find_illustration(image, texts.tolist()) is None
    art = np.full((360, 510, 3), 190, np.uint8)
    for x, y, *colour in np.random.default_rng(0).integers(0, [510, 360, 255, 255, 255], (90, 5)).tolist():
        cv2.circle(art, (x, y), 28, colour, -1)
    image[140:500, 60:570] = art
    cv2.rectangle(image, (58, 138), (572, 502), (0, 0, 0), 4)
    assert find_illustration(image, texts.tolist()) == pytest.approx((60, 140, 570, 500), abs=12)


def test_degrees_keep_their_scale():
    image, [box] = written((500, 200), {(90, 110): "Il fait -12°C dehors"})
    assert "12°C" in SIGNS.read(pictures.in_colour(strip_of(image, box)).pixels).text.replace("°°", "°")


def test_one_picture_cut_in_two_lends_its_grid_to_no_other():
    def page(*boxes):
        words = [Word(text, (0, 0, 9, 9), 99) for text in ("Piochez", "deux", "cartes", "de", "plus", "ce", "tour.")]
        phrase = Phrase(words, Lettering([], ((0, 0), (9, 0)), 9, "#000000", "#ffffff"), 1, True)
        sizes = [(box[2] - box[0], box[3] - box[1]) for box in boxes]
        cards = [CardScan([phrase], "", *each, None, b"", False, Cut([])) for each in zip(sizes, boxes, strict=True)]
        return PageScan("", (63, 88), [], cards, loaded=(63, 88))

    grids = grids_to_borrow([*[page((0, 0, 63, 88))] * 3, page((0, 0, 63, 44), (0, 44, 63, 88))])
    assert {index: grid.is_all_card for index, grid in grids.items()} == {3: True}


def test_backs_on_the_next_page_are_mirrored_first():
    def page(*lefts):
        cards = [CardScan([], str(x), (60, 90), (x, 10, x + 60, 100), None, b"", True, Cut([])) for x in lefts]
        return PageScan("", (210, 297), [], cards)

    pairs = overleaf(page(15, 75), page(75, 135))[0]
    assert [(front.crop, back.crop) for front, back in pairs] == [("15", "135"), ("75", "75")]


@pytest.mark.parametrize(
    ("text", "is_believed"),
    [
        ("Chaque joueur pioche deux cartes puis passe son tour", True),
        ("Fkdtxh mrxhxu slrfkh ghxa fduwhv sxlv sdvvh vrq wrxu", False),
    ],
)
def test_a_text_layer_must_spell_a_language(text, is_believed):
    assert is_sound([Word(word) for word in text.split()], None) == is_believed


@pytest.mark.parametrize(
    ("middle", "radius", "detected"),
    [((330, 120), 30, [(268, 103, 366, 137)]), ((320, 226), 11, [])],
    ids=["a sign and a coin, detected badly", "a small icon close under a line"],
)
def test_a_row_of_an_icon_is_cut_out_whole(middle, radius, detected):
    image, boxes = written((640, 400), {(90, 200): LINE} | ({(275, 131): "+"} if detected else {}))
    cv2.circle(image, middle, radius, (220, 40, 30), -1)
    cv2.rectangle(image, (20, 20), (620, 380), (0, 0, 0), 3)
    cuts = Panels(image).lines([corners(box) for box in (np.add(boxes[0], [-8, -9, 8, 12]), *detected)])
    assert len(cuts) == 2
    corner, opposite = np.reshape(bounds(cuts[1].strip.quad), (2, 2))
    assert (corner < np.subtract(middle, radius)).all() and (opposite > np.add(middle, radius)).all()


def test_no_word_s_box_runs_over_the_next_word():
    words = [Word("armé", (10, 0, 600, 30)), Word("©", (150, 0, 170, 30)), Word("ici", (190, 0, 600, 30))]
    assert [word.box[::2] for word in _side_by_side(words)] == [(10, 150), (150, 170), (190, 600)]


def test_a_faded_disc_is_still_a_blot():
    image, (left, right) = written((700, 200), {(90, 110): "Gagnez", (270, 110): "par tour"}, "#707070", "#d0d0d0")
    cv2.circle(image, (235, 98), 15, (218, 206, 172), -1)
    assert len(blots_of(strip_of(image, (left[0], min(left[1], right[1]), *right[2:])))) == 1


def test_a_digit_that_was_placed_on_the_next_icon_goes_back_to_its_ink():
    image, [box] = written((300, 200), {(90, 110): "Tirez 1"})
    digit = (strip := strip_of(image, box)).marks[-1]
    signs = [Sign("z", strip.marks[-2].x, 1), Sign("1", digit.box[2] + 4, 1)]
    assert [sign.x for sign in with_digits_on_their_ink(signs, strip)] == [signs[0].x, digit.x]


def test_only_a_page_s_own_words_are_familiar_to_it(reader):
    def page(text):
        image, [box] = written((700, 200), {(90, 110): text})
        return [LineCut.of(image, corners(np.add(box, [-8, -9, 8, 9])))]

    seen = []
    with patch("pipeline.ocr.scan.lines.reader.narrow", lambda line, lexicon, familiar: seen.append(familiar) or True):
        reader.read([page("Piochez deux cartes"), page("Lancez trois jetons")])
    assert seen == [{"Piochez", "deux", "cartes"}, {"Lancez", "trois", "jetons"}]


@pytest.mark.parametrize("shape", [(1, 1), (37, 5), (2100, 1500)])
def test_a_crop_is_kept_without_loss_and_opens_in_both_libraries(shape):
    picture = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)[::-1]
    content = png(picture)
    assert np.array_equal(decoded(content), picture)
    assert np.array_equal(Image.open(io.BytesIO(content)), picture)


def test_a_slope_across_the_art_is_no_side_of_a_card():
    image = np.full((700, 500, 3), 220, np.uint8)
    cv2.fillPoly(image, [np.array([(20, 20), (480, 500), (480, 680), (20, 680)])], (40, 60, 40))
    assert [shape.is_quad for shape in find_shapes(image)] == [False]


def test_the_detector_finds_the_same_without_its_subnormal_weights():
    stock = model_file("det").read_bytes()
    cleaned = without_subnormals(stock)
    assert len(cleaned) == len(stock) and cleaned.count(0) > stock.count(0) + 400_000
    assert without_subnormals(cleaned) == cleaned
    image, _ = written((640, 192), {(90, 110): LINE})
    before, after = (answer(onnxruntime.InferenceSession(model), image) for model in (stock, cleaned))
    assert before.max() > 0.9 and abs(after - before).max() < 1e-6
