"""What the other cards of a deck settle about an icon that one card's reading missed, or invented."""

from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from pipeline.model.geometry import corners
from pipeline.model.png import png
from pipeline.model.reading import Origin
from pipeline.ocr.scan.layout.face import Face
from pipeline.ocr.scan.layout.flow import Row
from pipeline.ocr.scan.layout.lookalikes import review_icons
from pipeline.ocr.scan.lines.linecut import LineCut
from pipeline.ocr.scan.lines.phrase import UNREADABLE
from pipeline.ocr.scan.records import CardScan, Cut
from pipeline.render.html.fonts import font_files

FONT = ImageFont.truetype(font_files(["Fira Sans"])[0].path, 32)
SIZE = (800, 300)


def cross(image, x):
    for side in (-1, 1):
        cv2.line(image, (x - 12, 138 - 11 * side), (x + 12, 138 + 11 * side), (0, 0, 0), 4, cv2.LINE_AA)


@pytest.fixture
def card(reader, tmp_path):
    """A card with one line, in which a * is a drawn cross. It is read with an icon at `taken`, and nowhere else."""

    def make(text, taken=None):
        draw = ImageDraw.Draw(picture := Image.new("RGB", SIZE, "white"))
        left, boxes = 90, {}
        for word in text.split():
            width = 28 if word == "*" else round(FONT.getlength(word))
            draw.text((left, 150), word.strip("*"), "black", FONT, "ls")
            boxes[word], left = (left - 1, 123, left + width + 1, 153), left + width + 10
        image = np.array(picture)
        if "*" in boxes:
            cross(image, boxes["*"][0] + 15)
        cut = LineCut.of(image, corners((82, 116, left, 164)))
        cut.known_icons = [cut.strip.mark_at(boxes[taken])] if taken else []
        [phrases] = reader.read([[cut]])
        (crop := Path(tmp_path, f"{len(list(tmp_path.iterdir()))}.png")).write_bytes(png(image))
        scan = CardScan(phrases, "", SIZE, (0, 0, *SIZE), None, b"", False, Cut([], False), "#ffffff")
        return Face(scan, Origin(), crop, rules=list(phrases))

    return make


def text_of(face):
    return Row(face.rules).text


def test_an_icon_that_was_read_as_a_letter_is_known_from_the_other_cards(card, reader):
    faces = [card("Gagnez 2 * par tour", "*"), card("Perdez 1 * maintenant", "*"), card("Chaque * vaut 3 points")]
    assert text_of(faces[2]).lower().replace("×", "x") == "chaque x vaut 3 points"
    review_icons(faces, reader)
    assert text_of(faces[2]) == f"Chaque {UNREADABLE} vaut 3 points"
    assert [len(phrase.icons) for face in faces for phrase in face.scan.phrases] == [1, 1, 1]


def test_a_true_letter_of_that_shape_is_kept(card, reader):
    faces = [card("Gagnez 2 * par tour", "*"), card("Perdez 1 * maintenant", "*"), card("Payez X pièces ce tour")]
    review_icons(faces, reader)
    assert text_of(faces[2]) == "Payez X pièces ce tour"


def test_one_sighting_changes_nothing_but_is_a_doubt(card, reader):
    faces = [card("Gagnez 2 * par tour", "*"), card("Perdez une * par tour")]
    before = text_of(faces[1])
    review_icons(faces, reader)
    assert text_of(faces[1]) == before
    assert [word.other is not None for word in Row(faces[1].rules).words] == [False, False, True, False, False]


def test_a_word_that_was_taken_for_an_icon_is_known_from_the_other_cards(card, reader):
    faces = [card("Gagnez une carte", "une"), card("Perdez une pièce"), card("Piochez une tuile")]
    assert text_of(faces[0]) == f"Gagnez {UNREADABLE} carte"
    review_icons(faces, reader)
    assert list(map(text_of, faces)) == ["Gagnez une carte", "Perdez une pièce", "Piochez une tuile"]


def test_a_number_that_comes_or_goes_with_an_icon_is_a_doubt(card, reader):
    faces = [card("Gagnez 200 pièces", "200"), card("Perdez 200 pièces"), card("Payez 200 pièces")]
    review_icons(faces, reader)
    assert [(word.text, word.is_sure) for word in Row(faces[0].rules).words][1] == ("200", False)
