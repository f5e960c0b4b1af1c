"""Icons in the text's own ink, what stands beside them, and drawings that look like values."""

import io

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from pipeline.model.geometry import corners
from pipeline.model.reading import Reading, Word
from pipeline.ocr.scan.layout.icons import IconSet
from pipeline.ocr.scan.lines.cutouts import is_a_value
from pipeline.ocr.scan.lines.engines import Transcript
from pipeline.ocr.scan.lines.focus import Line
from pipeline.ocr.scan.lines.linecut import LineCut
from pipeline.ocr.scan.lines.panels import Panels
from pipeline.ocr.scan.lines.phrase import UNREADABLE
from pipeline.ocr.scan.lines.skipped import with_lost_digits
from pipeline.ocr.scan.lines.stops import without_ghosts
from pipeline.ocr.scan.lines.strip import Mark
from pipeline.render.html.fonts import font_files

FONT = ImageFont.truetype(font_files(["Fira Sans"])[0].path, 32)
BLACK, WHITE, RED = (0, 0, 0), (255, 255, 255), (200, 30, 30)
# In pixels: an icon's width, and the height of its middle.
ICON, MIDDLE = 34, 99


def shape(image, x, points, colour):
    cv2.fillPoly(image, [np.add(points, (x, MIDDLE))], colour, cv2.LINE_AA)


def lozenge(image, x):
    shape(image, x, [(-15, 0), (0, -15), (15, 0), (0, 15)], BLACK)


def red_disc(image, x):
    cv2.circle(image, (x, MIDDLE), 15, RED, -1, cv2.LINE_AA)


def arrow(image, x):
    shape(image, x, [(0, -13), (7, -2), (2, -2), (2, 11), (-2, 11), (-2, -2), (-7, -2)], BLACK)


def key(image, x):
    cv2.circle(image, (x - 10, MIDDLE), 11, RED, -1)
    shape(image, x, [(0, -3), (20, -3), (20, 10), (10, 10), (10, 3), (0, 3)], RED)


def bolt_in_a_disc(image, x):
    cv2.circle(image, (x, MIDDLE), 17, BLACK, -1, cv2.LINE_AA)
    shape(image, x, [(3, -11), (-7, 2), (-1, 2), (-3, 11), (7, -2), (1, -2)], WHITE)


def dagger_in_a_ring(image, x):
    cv2.circle(image, (x, MIDDLE), 16, BLACK, 2, cv2.LINE_AA)
    shape(image, x, [(-7, -8), (7, -8), (2, 0), (0, 14), (-2, 0)], BLACK)


def four_in_a_disc(image, x):
    cv2.circle(image, (x, MIDDLE), 17, BLACK, -1, cv2.LINE_AA)
    ImageDraw.Draw(picture := Image.fromarray(image)).text((x, MIDDLE), "4", WHITE, FONT.font_variant(size=28), "mm")
    image[:] = picture


def read(reader, *parts, space=9, detected=None):
    """The phrases of a line of texts and icons, of which only the first so many were detected."""
    image, ends = np.full((240, 1100, 3), 255, np.uint8), [90]
    for part in parts:
        if callable(part):
            part(image, ends[-1] + ICON // 2)
            ends.append(ends[-1] + ICON)
            continue
        draw, left = ImageDraw.Draw(picture := Image.fromarray(image)), ends[-1]
        for word in part.split(" "):
            draw.text((left, 110), word, BLACK, FONT, "ls")
            left += round(FONT.getlength(word)) + space
        image, ends = np.array(picture), [*ends, left - space]
    cuts = Panels(image).lines([corners((82, 76, ends[detected or len(parts)] + 6, 124))])
    return [phrase for line in reader.read([cuts]) for phrase in line]


def text_of(phrases):
    return " ".join(phrase.text for phrase in phrases).replace(UNREADABLE, "@")


def test_an_undetected_icon_at_the_end_of_a_justified_line_is_read(reader):
    phrases = read(reader, "Gagnez deux points pour chaque", " ", lozenge, space=24, detected=1)
    assert text_of(phrases) == "Gagnez deux points pour chaque @"


def test_undetected_words_at_the_end_of_a_justified_line_are_read(reader):
    phrases = read(reader, "Choisissez une option et gagnez", " 2 ", red_disc, space=32, detected=1)
    assert text_of(phrases) == "Choisissez une option et gagnez 2 @"


@pytest.mark.parametrize("icon", [lozenge, red_disc])
@pytest.mark.parametrize("sign", ";,:")
def test_the_sign_after_an_icon_is_read_once(reader, icon, sign):
    assert text_of(read(reader, "Gagnez 3 ", icon, f"{sign} ou piochez")) == f"Gagnez 3 @ {sign} ou piochez"


@pytest.mark.parametrize("icon", [lozenge, red_disc])
def test_a_slash_between_icons_is_kept(reader, icon):
    assert text_of(read(reader, "Vous payez ", icon, "/", icon, " pour agir")) == "Vous payez @ / @ pour agir"


@pytest.mark.parametrize("icon", [arrow, key])
def test_an_arrow_is_no_letter_and_a_key_is_one_icon(reader, icon):
    assert text_of(read(reader, "Vous recevez un ", icon, " par tour")) == "Vous recevez un @ par tour"


@pytest.mark.parametrize(("icon", "value"), [(bolt_in_a_disc, ""), (dagger_in_a_ring, ""), (four_in_a_disc, ":4")])
def test_a_drawing_in_a_disc_is_no_value(reader, icon, value):
    IconSet().name(phrases := read(reader, "Vous recevez ", icon, " par tour"))
    assert text_of(phrases) == f"Vous recevez [[icon-1{value}]] par tour"


@pytest.mark.parametrize(
    ("text", "outline", "is_believed"),
    [
        ("4", [(3, -11), (-7, 2), (-1, 2), (-3, 11), (7, -2), (1, -2)], False),
        ("4", [(2, -11), (-8, 5), (2, 5), (2, 11), (5, 11), (5, -11)], True),
        ("0", [(-13, 0), (0, -13), (13, 0), (0, 13)], False),
        ("0", [(-7, 0), (0, -11), (7, 0), (0, 11)], True),
    ],
)
def test_a_value_has_the_build_of_its_digit_whatever_it_reads_as(text, outline, is_believed):
    figure = cv2.fillPoly(np.zeros((ICON, ICON), np.uint8), [np.add(outline, ICON // 2)], 1) > 0
    reading = Transcript(["", text], np.array([[0.0, 1.0]]), np.array([0]))
    assert is_a_value(reading, reading, figure) == is_believed


def test_a_drawing_that_one_reader_took_for_a_value_is_printed_whole(reader):
    phrases = read(reader, "Vous recevez ", four_in_a_disc, " par tour")
    phrases[0].icons[0].value = Word("1", other="")
    (icons := IconSet()).name(phrases)
    icons.finish(reading := Reading("scan", "deck", "fr", "ocr", []))
    opacity = np.array(Image.open(io.BytesIO(reading.icons["icon-1"].png)))[10:-10, 10:-10, 3]
    assert opacity.min() < 100


@pytest.mark.parametrize(("ink", "kept"), [([], "un tour"), ([Mark((150, 60, 160, 63), None)], "un - tour")])
def test_a_sign_with_no_ink_beside_an_icon_is_dropped(ink, kept):
    words = [Word("un", (40, 0, 70, 0)), Word("-", (152, 0, 153, 0)), Word("tour", (180, 0, 240, 0))]
    icon = Mark((100, 40, 140, 80), None)
    assert " ".join(word.text for word in without_ghosts(words, [icon], ink)) == kept


@pytest.mark.parametrize(("has_ink", "wanted"), [(True, [("lui", None), ("1", "")]), (False, [("lui", None)])])
def test_a_digit_that_was_lost_with_the_icon_after_it_is_given_back_with_a_doubt(has_ink, wanted):
    image = np.full((200, 300, 3), 255, np.uint8)
    image[84:110, 100:105] = 0
    image[92:110, 130:134] = 0 if has_ink else 255
    lozenge(image, 170)
    cut = LineCut.of(image, corners((90, 76, 200, 124)))
    first, *_, icon = cut.strip.marks
    theirs = [Word("1", (first.box[0] + 28, 0, first.box[0] + 36, 0))]
    words = with_lost_digits([Word("lui", first.box)], Line(cut, [theirs], icons=[icon]))
    assert [(word.text, word.other) for word in words] == wanted
