"""Icons that no one mark shows, the stops beside icons, and digits that look like something else."""

from importlib import resources

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from pipeline.language.lexicon import load_lexicon
from pipeline.model.geometry import corners
from pipeline.model.reading import Word
from pipeline.ocr.scan.lines.checks import is_a_letter, vouched
from pipeline.ocr.scan.lines.engines import Sign, Transcript
from pipeline.ocr.scan.lines.figures import figure_in
from pipeline.ocr.scan.lines.focus import Line
from pipeline.ocr.scan.lines.linecut import LineCut
from pipeline.ocr.scan.lines.oldstyle import with_ones_before_icons
from pipeline.ocr.scan.lines.panels import Panels
from pipeline.ocr.scan.lines.phrase import UNREADABLE
from pipeline.ocr.scan.lines.pictures import of_figure
from pipeline.ocr.scan.lines.sevens import with_sevens
from pipeline.ocr.scan.lines.skipped import with_first_digits
from pipeline.render.html.fonts import font_files

FONT = ImageFont.truetype(font_files(["Fira Sans"])[0].path, 32)


def read_around(reader, before, draw_icon, after, ink="black", ground="white"):
    """Reads two texts with 28 pixels between them, on whose middle `draw_icon` is called."""
    draw = ImageDraw.Draw(picture := Image.new("RGB", (900, 200), ground))
    left = round(90 + FONT.getlength(before))
    draw.text((90, 110), before, ink, FONT, "ls")
    draw.text((left + 28, 110), after, ink, FONT, "ls")
    draw_icon(image := np.array(picture), left + 14, 98)
    [phrases] = reader.read([[LineCut.of(image, corners((82, 76, left + 36 + FONT.getlength(after), 124)))]])
    return " ".join(phrase.text for phrase in phrases)


def four_lozenges(image, x, y):
    for middle in [(x - 8, y), (x + 8, y), (x, y - 8), (x, y + 8)]:
        cv2.fillPoly(image, [np.add(middle, [(-5, 0), (0, -5), (5, 0), (0, 5)])], (0, 0, 0))


def faint_bolt(image, x, y):
    cv2.polylines(image, [np.add((x, y), [(6, -12), (-6, 0), (6, 0), (-6, 12)])], False, (40, 80, 130), 2)


def test_an_icon_that_is_drawn_in_pieces_is_one_icon(reader):
    assert read_around(reader, "Gagnez 2 ", four_lozenges, " par tour") == f"Gagnez 2 {UNREADABLE} par tour"


def test_a_faint_icon_between_plain_words_is_found(reader):
    text = read_around(reader, "Vous dépensez ", faint_bolt, " pour annuler cet effet", "white", "#402838")
    assert text == f"Vous dépensez {UNREADABLE} pour annuler cet effet"


def test_a_wide_space_holds_no_icon(reader):
    assert read_around(reader, "Gagnez 2", lambda *_: None, "pièces par tour") == "Gagnez 2 pièces par tour"


@pytest.mark.parametrize("has_a_stop", [True, False])
def test_a_stop_that_touches_its_icon_is_kept_and_none_is_invented(reader, has_a_stop):
    def disc(image, x, y):
        cv2.circle(image, (x, y + 3), 15, (30, 110, 200), -1)
        if has_a_stop:
            cv2.circle(image, (x + 15, 107), 3, (0, 0, 0), -1)

    text = read_around(reader, "Chaque joueur perd 2 ", disc, "")
    assert text == f"Chaque joueur perd 2 {UNREADABLE}" + (" ." if has_a_stop else "")


def test_two_short_strokes_between_words_are_no_icon(reader):
    def old_style_eleven(image, x, y):
        for left in (x - 9, x + 2):
            image[y - 5 : y + 12, left + 2 : left + 6] = 0
            image[[y - 5, y + 11], left : left + 8] = 0

    assert UNREADABLE not in read_around(reader, "si le joueur obtient ", old_style_eleven, " ou plus")


@pytest.mark.parametrize("digit", "17")
def test_a_narrow_seven_is_no_one(reader, digit):
    font = ImageFont.truetype(next((resources.files("fontpkg_oswald") / "files").iterdir()), 48)
    font.set_variation_by_name("Bold")
    draw = ImageDraw.Draw(picture := Image.new("RGB", (200, 200)))
    draw.text((80, 60), digit, "white", font)
    assert figure_in(np.array(picture), draw.textbbox((80, 60), digit, font), True, reader).phrase.text == digit
    strip = LineCut.of(np.array(picture), corners(np.add(draw.textbbox((80, 60), digit, font), [-9, -9, 9, 9]))).strip
    with_sevens(words := [Word("1", strip.marks[0].box, 99)], strip.marks)
    assert (words[0].text, words[0].other) == (digit, "1" if digit == "7" else None)


def test_a_last_line_of_one_digit_is_found_close_under_the_line_before(reader):
    draw = ImageDraw.Draw(picture := Image.new("RGB", (700, 400), "white"))
    draw.text((60, 110), text := "Piochez 2 cartes, puis défaussez-en", "black", FONT, "ls")
    draw.text((60, 144), "1.", "black", FONT, "ls")
    cuts = Panels(np.array(picture)).lines([corners((54, 78, 66 + FONT.getlength(text), 124))])
    assert [phrase.text for line in reader.read([cuts]) for phrase in line] == [text, "1."]


def test_a_last_line_of_one_icon_keeps_its_full_stop(reader):
    draw = ImageDraw.Draw(picture := Image.new("RGB", (700, 400), "white"))
    draw.text((60, 110), text := "Tous les joueurs sauf vous perdent 1", "black", FONT, "ls")
    draw.ellipse((300, 122, 328, 150), "black")
    draw.text((334, 148), ".", "black", FONT, "ls")
    cuts = Panels(np.array(picture)).lines([corners((54, 78, 66 + FONT.getlength(text), 120))])
    assert [phrase.text for line in reader.read([cuts]) for phrase in line] == [text, f"{UNREADABLE} ."]


@pytest.mark.parametrize(("width", "is_a_one"), [(5, True), (22, False)])
def test_a_bare_stroke_that_reads_as_a_one_is_no_icon_whatever_its_colour(reader, width, is_a_one):
    image = np.full((200, 300, 3), 255, np.uint8)
    image[86:112, 100 : 100 + width] = 0
    cut = LineCut.of(image, corners((90, 76, 140, 122)))
    cut.blots = [mark] = cut.strip.marks
    alphabet, chances = ["", "1"], np.array([[0.0, 1.0]])
    line = Line(cut, [[]], transcript=Transcript(alphabet, chances, np.array([mark.x])))
    assert is_a_letter(mark, line, reader.lexicon) == is_a_one


@pytest.mark.parametrize(("thickness", "is_a_zero"), [(2, True), (-1, False)])
def test_a_ring_that_ends_a_number_is_a_zero_and_a_disc_is_an_icon(reader, thickness, is_a_zero):
    image = np.full((200, 300, 3), 255, np.uint8)
    image[86:112, 100:104] = 0
    cv2.circle(image, (122, 99), 11, (0, 0, 0), thickness)
    cut = LineCut.of(image, corners((90, 76, 150, 122)))
    one, ring = cut.strip.marks
    line = Line(cut, [[]], transcript=Transcript(["", "1", "0"], np.eye(3)[1:], np.array([one.x, ring.x])))
    assert is_a_letter(ring, line, reader.lexicon) == is_a_zero


def test_a_tiny_one_with_a_long_flag_is_no_seven(reader):
    rows = ["..###", ".##.#", "##..#", *["....#"] * 6]
    assert reader.read_alone(of_figure(np.array([[sign == "#" for sign in row] for row in rows]))).text == "1"


@pytest.mark.parametrize(("text", "is_a_letter"), [("Gagnez 2 X par tour", False), ("Les 2 X-47 volent", True)])
def test_an_x_after_a_number_is_an_icon_unless_it_opens_a_name(text, is_a_letter):
    signs = [Sign(sign, 10 * at, 1) for at, sign in enumerate(text)]
    assert (signs[text.index("X")] in vouched(signs, [Word(text)], load_lexicon("fr"))) == is_a_letter


def read_in_old_style(reader, text):
    files = (resources.files("fontpkg_eb_garamond") / "files").iterdir()
    font, features = ImageFont.truetype(next(file for file in files if "Italic" not in file.name), 34), ["onum"]
    draw = ImageDraw.Draw(picture := Image.new("RGB", (1100, 200), "white"))
    draw.text((90, 110), text, "black", font, "ls", features=features)
    image = np.array(picture)
    box = np.add(draw.textbbox((90, 110), text, font, "ls", features=features), [-8, -6, 8, 6])
    [phrases] = reader.read([[LineCut.of(image, corners(box))]])
    return [word for phrase in phrases for word in phrase.words]


@pytest.mark.parametrize("text", ["Réparer demande 1 action", "vous lancez 1D6 et"])
def test_old_style_digits_are_read_with_no_doubt(reader, text):
    words = read_in_old_style(reader, text)
    assert [(word.text, word.other) for word in words] == [(word, None) for word in text.split()]


@pytest.mark.parametrize("number", ["0", "5", "50", "+11", "+15"])
def test_old_style_digits_that_both_readers_take_for_letters_are_digits(reader, number):
    words = read_in_old_style(reader, f"il gagne {number} louis de plus")
    assert "".join(word.text for word in words[2:-3]) == number


@pytest.mark.parametrize(
    ("text", "lookalike"),
    [("Passez en phase I du tour", "1"), ("Ajoutez un s au mot", "5"), ("Rongez un os de loup", "05")],
)
def test_a_letter_is_not_confirmed_as_the_old_style_digit_that_it_looks_like(reader, text, lookalike):
    words = read_in_old_style(reader, text)
    assert len(words) == len(text.split())
    assert not any(word.text == lookalike and (word.other is None or lookalike != "1") for word in words)


def test_a_stem_that_hairlines_join_to_its_bowl_is_no_word():
    image = np.full((200, 500, 3), 255, np.uint8)
    for left in (100, 150, 166, 220):
        image[84:110, left : left + 5] = 0
    image[[84, 109], 155:166] = 170
    strip = LineCut.of(image, corners((90, 76, 235, 120))).strip
    assert [len(word) for word in strip.in_words(strip.marks)] == [1, 2, 1]


@pytest.mark.parametrize("pair", ["2/1", "3/1"])
def test_a_pair_whose_one_leans_on_its_slash_is_confirmed(reader, pair):
    font = ImageFont.truetype(next(f for f in font_files(["Fira Sans"]) if f.path.stem.endswith("-Bold")).path, 40)
    ImageDraw.Draw(picture := Image.new("L", (120, 70))).text((10, 10), pair, 255, font)
    mask = np.array(picture.crop(picture.getbbox())) > 127
    right, wrong = Word(pair, other=""), Word("5/1", other="")
    reader.confirm([(right, of_figure(mask)), (wrong, of_figure(mask))])
    assert right.is_sure and not wrong.is_sure


def test_a_blurred_value_is_whole_although_its_hairlines_are_faint(reader):
    draw = ImageDraw.Draw(picture := Image.new("RGB", (700, 200), "#d0d0d0"))
    draw.text((90, 110), "Chaque joueur gagne", "black", FONT, "ls")
    draw.ellipse((410, 80, 446, 116), "#d8b830")
    draw.text((428, 98), "2", "black", FONT, "mm")
    image = np.array(picture)
    image[94:104, 416:440] = 0.4 * image[94:104, 416:440] + 0.6 * image[98, 414]
    [[phrase]] = reader.read([[LineCut.of(image, corners((82, 76, 452, 124)))]])
    assert [icon.value and icon.value.text for icon in phrase.icons] == ["2"]


def test_a_digit_that_was_read_before_the_icons_were_erased_is_kept():
    draw = ImageDraw.Draw(picture := Image.new("RGB", (500, 200), "white"))
    draw.text((90, 110), "ou 1", "black", FONT, "ls")
    line = Line(LineCut.of(np.array(picture), corners((82, 76, 160, 124))), [[]])
    o, u, one = (mark.x for mark in line.letters)
    line.first_signs = [Sign("o", o, 1), Sign("u", u, 1), Sign(" ", (u + one) / 2, 1), Sign("1", one, 0.9)]
    signs = with_first_digits([Sign("o", o, 1), Sign("u", u, 1), Sign("i", one, 0.9)], line)
    assert "".join(sign.text for sign in signs).strip() == "ou 1"


@pytest.mark.parametrize("read", [["lui"], ["luii"], ["lui", "I"]])
def test_a_short_stem_before_an_icon_is_an_old_style_one(read):
    draw = ImageDraw.Draw(picture := Image.new("RGB", (500, 200), "white"))
    draw.text((90, 110), "lui", "black", FONT, "ls")
    draw.rectangle((142, 94, 145, 109), "black")
    draw.ellipse((158, 84, 186, 112), "black")
    line = Line(LineCut.of(np.array(picture), corners((82, 76, 194, 124))), [[]])
    first, *_, stem, icon = line.cut.strip.marks
    line.icons = [icon]
    words = [Word(read[0], (round(first.x), 0, round(stem.x) if len(read) == 1 else stem.box[0] - 12, 0), 99)]
    words += [Word(text, (round(stem.x), 0, round(stem.x) + 1, 0), 99) for text in read[1:]]
    assert [(word.text, word.is_sure) for word in with_ones_before_icons(words, line)] == [("lui", True), ("1", False)]
