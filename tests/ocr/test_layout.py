"""Which part each phrase of a card is given, on phrases that are set out here."""

from copy import copy
from pathlib import Path

import numpy as np
import pytest

from pipeline.language import load_language
from pipeline.language.lexicon import load_lexicon
from pipeline.model.doubt import Reason
from pipeline.model.reading import Lettering, Origin, Word
from pipeline.ocr.scan.layout import badges, fields, roles
from pipeline.ocr.scan.layout.cardface import card_region
from pipeline.ocr.scan.layout.credits import find_credits
from pipeline.ocr.scan.layout.doubles import without_doubles
from pipeline.ocr.scan.layout.face import Face, Field
from pipeline.ocr.scan.layout.rereading import _spell_alike
from pipeline.ocr.scan.layout.titlelines import ends_the_title
from pipeline.ocr.scan.layout.titles import find_titles
from pipeline.ocr.scan.layout.typelines import find_type_lines, reclaim_fields, reclaim_from_titles
from pipeline.ocr.scan.layout.zones import zones_of
from pipeline.ocr.scan.lines.figures import Figure
from pipeline.ocr.scan.lines.phrase import UNREADABLE, UNSURE, Cutout, Phrase
from pipeline.ocr.scan.records import CardScan, Cut

SIZE, TYPE = (630, 880), 22


def phrase(text, left, top, size=TYPE, confidence=99, other=None, ink="#000000", is_calm=True):
    words, x = [], left
    for word in text.split():
        words.append(Word(word, (x, top, x := x + len(word) * size * 2 // 3, top + size), confidence, other))
        x += size // 2
    polygon = [(left, top), (x, top), (x, top + size), (left, top + size)]
    return Phrase(words, Lettering(polygon, (polygon[3], polygon[2]), size, ink, "#f0e8d8"), size / 7, is_calm)


def rules(top=600):
    return [phrase("Piochez deux cartes puis", 100, top), phrase("passez votre tour.", 100, top + 36)]


def face_of(*phrases):
    scan = CardScan(list(phrases), "", SIZE, (0, 0, *SIZE), None, b"", False, Cut([], False), "#ffffff")
    return Face(scan, Origin(), Path())


def laid_out(*phrases):
    faces = [face := face_of(*phrases)]
    find_titles(faces, sizes := {face: TYPE})
    roles.find_rules(faces, sizes)
    fields.find_lines(faces, sizes, load_lexicon("fr"))
    return face


def texts(lines):
    return [line.text for line in lines]


@pytest.mark.parametrize(("garbled", "title"), [("TEMPÊTE C", ["TEMPÊTE", "SOLAIRE"]), ("XQ WR-K", ["SOLAIRE"])])
def test_a_garbled_line_by_the_title_gives_its_real_words_and_a_doubt(garbled, title):
    face = laid_out(phrase(garbled, 120, 230, 60, 25, is_calm=False), phrase("SOLAIRE", 150, 300, 60), *rules())
    assert texts(face.title) == title
    assert face.title[0].words[0].confidence == UNSURE


def test_a_cost_that_reads_as_letters_is_no_line_of_the_title():
    face = laid_out(phrase("BS", 30, 30, 130, 65), phrase("SOLAIRE", 220, 190, 55, is_calm=False), *rules())
    assert texts(face.title) == ["SOLAIRE"]


def test_a_value_across_the_art_is_a_field_although_it_lines_up_with_the_rules():
    face = laid_out(phrase("SOLAIRE", 150, 60, 50), *rules(180), phrase("2 niveaux", 100, 745))
    assert (len(face.rules), texts(face.fields)) == (2, ["2 niveaux"])


@pytest.mark.parametrize(("confidence", "count"), [(45, 1), (95, 2)])
def test_the_echo_of_a_line_is_dropped_and_a_like_line_is_kept(confidence, count):
    lines = [phrase("dans votre main.", 100, 300), phrase("dans notre main.", 100, 326, confidence=confidence)]
    assert len(without_doubles(lines)) == count


@pytest.mark.parametrize(("left", "count"), [(20, 1), (380, 2)])
def test_a_badge_that_was_read_with_the_start_of_the_title_is_dropped(left, count):
    lines = [phrase("ÉCLAIREUR ÉGARÉ", 100, 40), phrase("(4)ÉCLAIE", left, 40, confidence=20)]
    assert texts(without_doubles(lines)) == texts(lines[:count])


@pytest.mark.parametrize(("panel", "ends_it"), [(1, True), (2, False)])
def test_a_line_set_loosely_under_the_title_ends_it_if_it_is_in_its_frame(panel, ends_it):
    face, last = face_of(), phrase("PHARE", 200, 110, 26)
    face.title, face.rules = [phrase("GARDIENNE DU", 150, 40, 26)], rules()
    face.title[0].panel, last.panel = 1, panel
    assert ends_the_title(face, [last], TYPE) == ends_it


def test_a_number_takes_its_sign_from_the_row_that_it_was_also_read_in():
    face = face_of(phrase("6 3+ 2", 100, 400, 30))
    face.fields = [Field([phrase(digit, left, 400, 30)]) for digit, left in zip("632", (100, 135, 190), strict=True)]
    fields.find_lines([face], {face: TYPE}, load_lexicon("fr"))
    assert texts(face.fields) == ["6", "3+", "2"]


def deck_with(values):
    faces = [face_of(*rules()) for _ in values]
    for face, value in zip(faces, values, strict=True):
        face.rules, face.fields = face.scan.phrases, [Field([value])] if value else []
    fields.name_fields(faces)
    return faces


@pytest.mark.parametrize(("read", "other", "cost"), [("67", "6", "6"), ("12", "1", "12"), ("40", None, "40")])
def test_a_symbol_beside_a_cost_is_no_second_digit(read, other, cost):
    faces = deck_with([*(phrase(digit, 30, 30, 90) for digit in "23456"), phrase(read, 30, 30, 90, other=other)])
    [word] = faces[-1].fields[0].phrases[0].words
    assert (word.text, word.other is None) == (cost, other is None)


def test_a_missing_type_line_is_a_doubt_although_the_others_stand_at_several_heights():
    faces = deck_with([*(phrase("ACTION", 250, top, 30) for top in (330, 390, 450, 510, 560)), None])
    assert [[doubt.reason for doubt in face.doubts] for face in faces] == [[]] * 5 + [[Reason.FIELD_UNSURE]]


def doubted(face):
    face.picture = lambda: np.full((*SIZE[::-1], 3), 240, np.uint8)
    return [doubt.text for doubt in card_region(face, load_language("fr")).doubts]


def test_a_paragraph_that_opens_with_a_colon_has_lost_its_icon():
    assert doubted(laid_out(phrase("SOLAIRE", 150, 60, 50), phrase(": piochez deux cartes.", 100, 600))) == ["piochez"]


def test_a_signed_number_that_is_left_in_the_rules_frame_is_a_doubt():
    face = laid_out(phrase("SOLAIRE", 150, 60, 50), *rules(), phrase("+02", 200, 510, confidence=50, is_calm=False))
    assert doubted(face) == ["Piochez"]


@pytest.mark.parametrize(("left", "count"), [(100, 3), (340, 2)])
def test_an_icon_above_the_rules_is_art_unless_it_lines_up_with_them(left, count):
    icon = phrase(UNREADABLE, left, 566)
    icon.icons = [Cutout(icon.box, b"")]
    assert len(laid_out(phrase("SOLAIRE", 150, 60, 50), icon, *rules()).rules) == count


def test_a_speck_that_reads_as_a_dash_is_no_rule():
    speck = phrase("-", 130, 668)
    speck.words[0].box = (130, 668, 133, 690)
    assert texts(laid_out(phrase("SOLAIRE", 150, 60, 50), *rules(), speck).rules) == texts(rules())


def test_an_icon_inside_a_title_is_a_doubt():
    face = laid_out(phrase(f"FORÊT PÉTRI {UNREADABLE} ÉE", 60, 60, 40), *rules())
    assert [word.text for word in face.title[0].words if word.confidence == UNSURE] == ["PÉTRI"]


def deck_and_its_last(*own):
    """Six cards, of which the last has these phrases too."""
    titles = ["AURORE", "BRUME", "CHEMIN", "DONJON", "ÉCUME", "MARCHÉ"]
    faces = [face_of(phrase(title, 60, 60, 30), *rules(), phrase("Brumex", 60, 840, 10)) for title in titles]
    faces[-1].scan.phrases[-1:] = own
    sizes = dict.fromkeys(faces, TYPE)
    for face in faces:
        find_credits([face], {face: TYPE}, load_lexicon("fr"))
    find_titles(faces, sizes)
    roles.find_rules(faces, sizes)
    fields.find_lines(faces, sizes, load_lexicon("fr"))
    return faces[-1]


def test_words_that_the_art_parts_from_their_title_go_back_to_it():
    assert texts(deck_and_its_last(phrase("NOIR", 250, 60, 30)).title) == ["MARCHÉ", "NOIR"]


@pytest.mark.parametrize(("read", "confidences"), [("VALISE", [UNSURE]), ("BRUME", [])])
def test_a_guess_on_one_card_is_a_doubted_field_unless_it_is_the_signature(read, confidences):
    face = deck_and_its_last(phrase(read, 400, 820, confidence=87, is_calm=False))
    assert [field.phrases[0].words[0].confidence for field in face.fields] == confidences


@pytest.mark.parametrize(("left", "numbers"), [(92, ["12"]), (400, ["1", "2"])])
def test_two_digits_side_by_side_are_one_doubted_number(left, numbers):
    face = face_of()
    face.fields = [Field([phrase("1", 30, 30, 90)]), Field([phrase("2", left, 30, 90)])]
    badges._join_digits(face)
    assert texts(face.fields) == numbers
    assert face.fields[0].phrases[0].words[0].is_sure == (len(numbers) == 2)


NAMES = ["Albatros", "Bourrasque", "Cormoran", "Dauphin", "Espadon", "Frégate", "Goéland", "Harpon"]


def titled(*cards):
    faces = [face_of(*card) for card in cards]
    find_titles(faces, dict.fromkeys(faces, TYPE))
    return [" ".join(texts(face.title)) for face in faces]


def test_a_name_is_the_title_although_the_kind_under_it_is_larger():
    kinds = ["CORVETTE", "GALION", "CORVETTE", "BRICK", "GALION", "GOÉLETTE", "CHALOUPE", "FLÛTE"]
    cards = [
        [phrase(f"•{name.upper()}", 200, 300, 20), phrase(kind, 200, 370, 28), *rules()]
        for name, kind in zip(NAMES, kinds, strict=True)
    ]
    assert titled(*cards) == [f"•{name.upper()}" for name in NAMES]


@pytest.mark.parametrize(("ink", "titles"), [("#000000", NAMES[:3]), ("#c02020", ["CORVETTE", "GALION", "BRICK"])])
def test_of_two_framed_headings_that_are_set_alike_the_upper_is_the_title(ink, titles):
    pairs = zip(NAMES, ["CORVETTE", "GALION", "BRICK"], strict=False)
    cards = [[phrase(name, 200, 300, 22, ink=ink), phrase(kind, 200, 370, 28), *rules()] for name, kind in pairs]
    for card in cards:
        card[0].panel, card[1].panel = 1, 2
    assert titled(*cards) == titles


@pytest.mark.parametrize(("lefts", "count"), [((150, 152, 149), 1), ((150, 260, 370), 0)])
@pytest.mark.parametrize("top", [300, 100])
def test_a_lone_card_s_column_of_numbers_gives_fields(lefts, count, top):
    places = zip("352", lefts, (top, 400, 500), strict=True)
    first, *others = (Figure(phrase(text, left, top, 40), None, True) for text, left, top in places)
    badges._try_column(face := face_of(*rules()), first, others)
    assert len(face.fields) == (count if top == 300 else 0)


@pytest.mark.parametrize(("read", "count"), [(".2", 0), (". WM-", 0), ("2 PV", 1)])
def test_a_symbol_that_reads_as_a_stop_and_a_sign_is_no_field(read, count):
    faces = [face_of(phrase(read, 500, 800)) for _ in range(3)]
    fields.find_lines(faces, dict.fromkeys(faces, TYPE), load_lexicon("fr"))
    assert len(faces[0].fields) == count


def test_a_code_is_a_title_where_the_others_stand_and_small_capitals_take_the_deck_s_case():
    read = [*(name.upper() for name in NAMES), "•K7-B2", "Le GRand MÂt"]
    assert titled(*([phrase(text, 200, 60, 26), *rules()] for text in read))[-2:] == ["•K7-B2", "LE GRAND MÂT"]


def test_a_gap_in_a_column_of_numbers_is_a_doubt_and_shifts_no_role():
    faces = [face_of(*rules()) for _ in range(6)]
    for face in faces:
        face.rules = face.scan.phrases
        face.fields = [Field([phrase(text, 40, top, 40)]) for text, top in (("3", 300), ("1", 400), ("5", 500))]
    del faces[-1].fields[1]
    fields.name_fields(faces)
    assert {field.role: field.text for field in faces[0].fields} == {"left": "3", "left-2": "1", "left-3": "5"}
    assert {field.role: field.text for field in faces[-1].fields} == {"left": "3", "left-3": "5"}
    assert [[doubt.text for doubt in face.doubts] for face in faces] == [[]] * 5 + [["left-2"]]


@pytest.mark.parametrize(("twin", "other"), [("10", None), ("1", "1"), ("18", "18")])
def test_twin_corners_are_one_field_and_doubted_where_they_differ(twin, other):
    faces = [face_of(*rules()) for _ in range(6)]
    for face, pair in zip(faces, [*zip("23456", "23456", strict=True), ("10", twin)], strict=True):
        face.fields = [Field([phrase(text, left, 40, 40)]) for text, left in zip(pair, (40, 545), strict=True)]
    fields.name_fields(faces)
    assert [(field.text, field.phrases[0].words[0].other) for field in faces[-1].fields] == [("10", other)]


def test_a_range_is_not_cut_down_to_the_digit_that_was_found_by_its_shape():
    face = face_of(*rules(), phrase("1–3", 500, 400, 30, other="3"))
    digit = Figure(phrase("3", 540, 400, 30), np.zeros((1, 1)), True)
    assert [figure.phrase.text for figure in badges._with_detected(face, [digit])] == ["1–3"]


def test_two_lines_in_the_room_of_one_type_line_are_one_field():
    faces = [face_of(*rules()) for _ in range(6)]
    for face in faces:
        face.fields = [Field([phrase("GALION", 250, 400, 28)])]
    faces[-1].fields = [Field([phrase("VAISSEAU", 240, 388, 22)]), Field([phrase("DE LIGNE", 240, 416, 22)])]
    fields.name_fields(faces)
    assert texts(faces[-1].fields) == ["VAISSEAU DE LIGNE"]


def test_a_copyright_whose_sign_is_misread_is_known_by_the_other_cards():
    notices = ["OQZX", "© QZX", "OQZX", "CQZK", "QZX"]
    faces = [face_of(*rules(), phrase(notice, 80, 740, 11), phrase("Niveau", 400, 740, 11)) for notice in notices]
    find_credits(faces, dict.fromkeys(faces, TYPE), load_lexicon("fr"))
    assert [texts(face.credits) for face in faces] == [[notice] for notice in notices]


def test_a_cost_beside_a_round_symbol_is_no_copyright():
    face = face_of(*rules(), phrase("© 30", 500, 800, 30), phrase("© 2026", 80, 840, 11))
    find_credits([face], {face: TYPE}, load_lexicon("fr"))
    assert texts(face.credits) == ["© 2026"]


@pytest.mark.parametrize("read", ["[au lieu de trois).", "(au lieu de trois]."])
def test_a_square_bracket_that_pairs_with_a_round_one_is_round(read):
    face = laid_out(phrase("SOLAIRE", 150, 60, 50), phrase("Piochez deux cartes", 100, 600), phrase(read, 100, 636))
    assert not doubted(face)
    assert face.rules[-1].text == "(au lieu de trois)."


def test_a_short_code_is_the_second_line_of_a_title():
    assert titled([phrase("PROTOTYPE", 200, 60, 40), phrase("K7", 290, 115, 40), *rules()]) == ["PROTOTYPE K7"]


def test_a_hard_word_on_the_title_s_line_joins_it_with_a_doubt():
    face = laid_out(phrase("IEM", 100, 60, 40, confidence=55), phrase("PORTATIVE", 260, 60, 40), *rules())
    assert (texts(face.title), face.title[0].words[0].confidence) == (["IEM", "PORTATIVE"], UNSURE)


@pytest.mark.parametrize(("gap", "is_doubted"), [(4, True), (30, False)])
def test_an_icon_against_a_title_s_first_word_may_be_its_initial(gap, is_doubted):
    title = phrase("RAGE", 200, 60, 50)
    title.words.insert(0, Word(UNREADABLE, (150 - gap, 60, 200 - gap, 110)))
    assert (laid_out(title, *rules()).title[0].words[1].confidence == UNSURE) == is_doubted


@pytest.mark.parametrize(("values", "is_doubted"), [("7", True), ("77", True), ("37", False), ("7777", False)])
def test_a_digit_that_few_cards_have_may_be_a_symbol(values, is_doubted):
    faces = [face_of(*rules()) for _ in range(16)]
    for face, value in zip(faces, values, strict=False):
        face.fields = [Field([phrase(value, 40, 800, 40)])]
    badges._doubt_rare_numbers(faces, len(faces))
    assert (faces[0].fields[0].phrases[0].words[0].other is not None) == is_doubted


@pytest.mark.parametrize("larger", [0, 3, 4, 8])
@pytest.mark.parametrize("names", [NAMES, [*NAMES[:7], NAMES[0]]])
def test_all_the_titles_are_in_one_place_whichever_line_is_larger_on_each_card(names, larger):
    kinds = ["CORVETTE", "GALION", "CORVETTE", "BRICK", "FRÉGATE", "GOÉLETTE", "CHALOUPE", "FLÛTE"]
    cards = [
        [phrase(name.upper(), 200, 300, 30 if index < larger else 22), phrase(kind, 200, 370, 28), *rules()]
        for index, (name, kind) in enumerate(zip(names, kinds, strict=True))
    ]
    for card in cards:
        card[0].panel = 1
    assert titled(*cards) == [name.upper() for name in names]


def test_a_title_that_a_small_line_has_pushed_down_is_still_the_title():
    last = [phrase("Mort-vivant", 200, 66, 26), phrase("SPECTRE", 200, 120, 50), *rules()]
    assert titled(*([phrase(name, 200, 60, 40), *rules()] for name in NAMES), last)[-1] == "SPECTRE"


def test_a_heading_in_the_frame_of_the_rules_is_no_line_of_the_title():
    title, heading = phrase("HIVERNAGE", 150, 430, 60), phrase("POUVOIR", 180, 535, 50)
    title.panel, heading.is_on_calm_ground = 1, False
    assert titled([title, heading, *rules()]) == ["HIVERNAGE"]


def with_type_lines(*heads):
    """The last card of a deck whose rules open with those lines."""
    faces = [face_of(*(phrase(text, 100, 490 + 32 * at) for at, text in enumerate(head)), *rules()) for head in heads]
    for face in faces:
        face.rules = face.scan.phrases
    find_type_lines(faces, load_language("fr"))
    return faces[-1]


@pytest.mark.parametrize(
    ("head", "wanted"),
    [
        (["BRICK-12 SEULEMENT."], ["BRICK-12 SEULEMENT."]),
        (["VAISSEAU DE LIGNE", "SEULEMENT."], ["VAISSEAU DE LIGNE SEULEMENT."]),
        (["Tant que vous avez le"], []),
    ],
)
def test_a_type_line_may_hold_a_code_or_take_two_rows_but_does_not_stop_in_mid_sentence(head, wanted):
    assert texts(with_type_lines(*[["GALION SEULEMENT."]] * 4, head).fields) == wanted


def test_a_line_of_capitals_above_one_card_s_rules_is_doubted():
    face = with_type_lines(*[["Jouez cette carte."]] * 7, ["Port SEULEMENT."])
    assert [doubt.text for doubt in face.doubts] == ["Port SEULEMENT."]


def test_a_sign_that_both_readers_give_is_kept_although_the_shape_has_none():
    face = face_of(*rules(), phrase("-3", 500, 800, 30))
    [figure] = badges._with_detected(face, [Figure(phrase("3", 515, 800, 30), np.zeros((1, 1)), True)])
    assert (figure.phrase.text, figure.phrase.words[0].other) == ("-3", "3")


@pytest.mark.parametrize(("plain", "is_shared"), [("345", True), ("333", False), ("3", False)])
def test_a_place_that_shows_several_plain_numbers_holds_a_field_although_most_are_misread(plain, is_shared):
    faces = [face_of() for _ in range(20)]
    read = [*((digit, True) for digit in plain), *[("14", False)] * (20 - len(plain))]
    figures = [Figure(phrase(text, 30, 800, 40), np.zeros((1, 1)), is_plain) for text, is_plain in read]
    [zone] = zones_of((face, figure.phrase.box, figure) for face, figure in zip(faces, figures, strict=True))
    assert badges._is_shared(zone, faces) == is_shared


@pytest.mark.parametrize(("is_inked", "doubts"), [(True, ["left"]), (False, [])])
def test_a_card_that_lacks_a_usual_type_line_is_doubted_if_it_has_ink_there(is_inked, doubts):
    faces = [face_of(*rules()) for _ in range(9)]
    for index, face in enumerate(faces):
        face.rules, face.fields = face.scan.phrases[:], [Field([phrase("LIEU", 40, 400)])] if index < 6 else []
    faces[-1].scan.phrases += [phrase(UNREADABLE, 55, 400)] if is_inked else []
    fields.name_fields(faces)
    assert [doubt.text for doubt in faces[-1].doubts] == doubts


@pytest.mark.parametrize("top", [300, 312])
def test_a_line_that_was_read_twice_equally_well_is_kept_once(top):
    lines = [phrase("prendre un objet.", 100, 300), phrase("prendre un objet.", 102, top)]
    assert len(without_doubles(lines)) == 1


TITLES = ["Héraut", "Moulin", "Archère", "Golem", "Voleur", "Dragon", "Pont-levis", "Forgeron"]
KINDS = [f"{kind} • {trait}" for kind in ("ALLIÉ", "LIEU", "SORT", "OBJET") for trait in ("NOBLE", "ELFE")]


def test_a_name_under_the_rules_is_the_title_and_the_type_line_above_them_is_not():
    lines = [phrase("Piochez deux cartes puis passez votre tour.", 60, top) for top in range(520, 700, 36)]
    faces = [
        face_of(phrase(kind, 200, 470), *lines, phrase(name, 220, 770, 28))
        for kind, name in zip(KINDS, TITLES, strict=True)
    ]
    find_titles(faces, dict.fromkeys(faces, TYPE))
    assert [texts(face.title) for face in faces] == [[name] for name in TITLES]


def test_twins_that_share_their_names_keep_them_as_titles():
    faces = [
        face_of(phrase(name.upper(), 200, 60), *rules(), phrase(f"Bonus {number} Gagnez", 200, 770, 28))
        for number, name in enumerate(TITLES * 2)
    ]
    find_titles(faces, dict.fromkeys(faces, TYPE))
    assert [texts(face.title) for face in faces] == [[name.upper()] for name in TITLES * 2]


def test_a_title_that_alone_has_no_capital_is_doubted():
    faces = [face_of(phrase(name, 200, 60, 50), *rules()) for name in [*TITLES, "solde"]]
    find_titles(faces, dict.fromkeys(faces, TYPE))
    assert [face.title[0].words[0].confidence == UNSURE for face in faces] == [False] * 8 + [True]


def with_rules_under(heads, tops):
    faces = [face_of(phrase(head, 100, top), *rules(top + 36)) for head, top in zip(heads, tops, strict=True)]
    for face in faces:
        face.rules = list(face.scan.phrases)
    return faces


def test_a_type_line_that_is_set_like_the_rules_is_known_by_its_few_words():
    heads = ["Allié", "Lieu", "Sort"] * 3
    find_type_lines(faces := with_rules_under(heads, [500] * 9), load_language("fr"))
    assert [texts(face.fields) for face in faces] == [[head] for head in heads]


def test_a_type_line_that_moves_with_its_rules_is_known_by_its_words():
    faces = with_rules_under(KINDS, [500] * 7 + [640])
    find_type_lines(faces, load_language("fr"))
    reclaim_fields(faces)
    assert [(texts(face.fields), face.doubts) for face in faces] == [([kind], []) for kind in KINDS]


def test_art_that_passes_for_an_icon_does_not_hide_the_type_line():
    faces = with_rules_under(KINDS, [500] * 8)
    faces[0].rules.insert(0, phrase(UNREADABLE, 100, 420))
    find_type_lines(faces, load_language("fr"))
    assert (texts(faces[0].fields), texts(faces[0].rules)) == ([KINDS[0]], texts(rules()))


@pytest.mark.parametrize(
    ("read", "text", "other"),
    [("VIE4", "VIE 4", None), ("VIEO", "VIE 0", "VIEO"), ("VE3", "VIE 3", "VE3"), ("VIE",) * 2 + ("",)],
)
def test_a_statistic_is_spelt_as_on_the_other_cards(read, text, other):
    _spell_alike(own := [Field([phrase(each, 400, 780)]) for each in ("VIE 1", "VIE 2", "VIE 5", read)])
    assert (own[-1].text, own[-1].phrases[0].words[0].other) == (text, other)


def test_a_card_with_one_of_two_statistics_that_go_together_is_doubted():
    faces = [face_of(*rules()) for _ in range(12)]
    for index, face in enumerate(faces):
        face.rules = face.scan.phrases
        face.fields = [Field([phrase(str(index + 1), 40, 780, 40)])] if index < 5 else []
        face.fields += [Field([phrase("9", 560, 780, 40)])] if index < 4 else []
    fields.name_fields(faces)
    assert [(index, d.text) for index, face in enumerate(faces) for d in face.doubts] == [(4, "bottom-right")]


def test_a_doubt_is_raised_once_and_equals_its_like():
    face = face_of(*rules())
    for _ in range(2):
        face.doubt("top-left", Reason.FIELD_UNSURE)
    [doubt] = face.doubts
    assert (doubt == copy(doubt), doubt != copy(doubt)) == (True, False)


@pytest.mark.parametrize(("size", "is_doubted"), [(26, True), (18, False)])
def test_a_lone_card_s_title_is_doubted_if_a_larger_line_at_its_foot_may_be_the_name(size, is_doubted):
    face = laid_out(phrase("CRÉATURE", 200, 470), *rules(520), phrase("Archère", 220, 770, size))
    assert (texts(face.title), face.title[0].words[0].confidence == UNSURE) == (["CRÉATURE"], is_doubted)


def test_a_copyright_that_lost_its_sign_and_measures_too_much_is_known_by_the_other_cards():
    notices = [*[("© 2026 Retirage", 11)] * 3, ("02026 Retirage", 20), ("Niveau 3", 20)]
    faces = [face_of(*rules(), phrase(notice, 80, 840, size)) for notice, size in notices]
    find_credits(faces, dict.fromkeys(faces, TYPE), load_lexicon("fr"))
    assert [texts(face.credits) for face in faces[3:]] == [["02026 Retirage"], []]


@pytest.mark.parametrize(
    ("other", "ink", "is_a_field"), [("3", "#000000", True), ("1", "#000000", False), ("3", "#ff0000", False)]
)
def test_a_one_is_a_field_where_one_other_card_has_a_number_in_that_ink(other, ink, is_a_field):
    lines = [phrase("1", 570, 400, 30), phrase(other, 570, 400, 30, ink=ink)]
    members = [(face_of(*rules()), Figure(line, np.zeros((1, 1)), True)) for line in lines]
    [zone] = zones_of((face, figure.phrase.box, figure) for face, figure in members)
    assert badges._is_one_of_a_pair(*members[0], zone) == is_a_field


def test_a_name_in_a_frame_of_its_own_is_the_title_although_it_is_no_larger_than_the_rules():
    faces = []
    for kind, name in zip(KINDS, TITLES, strict=True):
        (framed := phrase(name, 220, 770, TYPE - 2)).panel = 2
        faces.append(face_of(phrase(kind, 200, 470), *rules(520), framed))
    find_titles(faces, dict.fromkeys(faces, TYPE))
    assert [texts(face.title) for face in faces] == [[name] for name in TITLES]


@pytest.mark.parametrize(("text", "is_a_credit"), [("2026 Qzx", True), ("2000 Écus", False), ("2000 Gold", False)])
def test_a_year_and_a_name_at_the_foot_are_a_copyright_that_lost_its_sign(text, is_a_credit):
    faces = [face_of(*rules(), phrase(text, 80, 840, 18))]
    find_credits(faces, dict.fromkeys(faces, TYPE), load_lexicon("fr"))
    assert texts(faces[0].credits) == [text] * is_a_credit


def test_of_two_places_that_stand_out_alike_the_titles_is_the_one_with_varied_words():
    kinds = ["ALLIÉ", "LIEU", "SORT", "OBJET", "ALLIÉ", "LIEU", "SORT", "SORT"]
    faces = [
        face_of(phrase(kind, 200, 470), *rules(520), phrase(name.upper(), 220, 770))
        for kind, name in zip(kinds, TITLES, strict=True)
    ]
    find_titles(faces, dict.fromkeys(faces, TYPE))
    assert [texts(face.title) for face in faces] == [[name.upper()] for name in TITLES]


def test_rules_that_open_on_a_small_letter_have_lost_a_line():
    assert doubted(laid_out(phrase("SOLAIRE", 150, 60, 50), phrase("Piochez, puis passez.", 100, 600))) == []
    assert doubted(laid_out(phrase("SOLAIRE", 150, 60, 50), phrase("deux cartes, puis passez.", 100, 600))) == ["deux"]


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        (["Perdez [[a]] . [[b]] ou [[c]] ."], "Perdez [[a]], [[b]] ou [[c]]."),
        (["Perdez [[a]] . [[b]] , [[c]] : piochez."], "Perdez [[a]]. [[b]], [[c]] : piochez."),
        (["Perdez 50 %,", "Tous les joueurs passent leur tour."], "Perdez 50 %. Tous les joueurs passent leur tour."),
        (["Perdez une carte Action,", "Trésor ou Victoire."], "Perdez une carte Action, Trésor ou Victoire."),
    ],
)
def test_a_stop_and_a_comma_are_told_apart_by_what_follows(lines, wanted):
    face = face_of()
    face.rules = [phrase(line, 100, 600 + 36 * index) for index, line in enumerate(lines)]
    face.picture = lambda: np.full((*SIZE[::-1], 3), 240, np.uint8)
    paragraphs = card_region(face, load_language("fr")).paragraphs
    assert " ".join(line.text for paragraph in paragraphs for line in paragraph.lines) == wanted


@pytest.mark.parametrize(("name", "title"), [("Vigie", "Vigie"), ("Force 3", "ACTION")])
def test_a_title_in_the_place_and_the_words_of_the_type_lines_is_one_of_them(name, title):
    faces = [face_of() for _ in range(5)]
    for face, own in zip(faces, ["Corsaire", "Phare", "Marché", "Forge"], strict=False):
        face.title, face.fields = [phrase(own, 150, 60, 50)], [Field([phrase("ACTION", 250, 500, 30)])]
    faces[-1].title, faces[-1].fields = [phrase("ACTION", 250, 500, 30)], [Field([phrase(name, 150, 140, 50)])]
    reclaim_from_titles(faces)
    assert [*texts(faces[-1].title), *texts(faces[-1].fields)] == [title, "ACTION" if title == name else name]
    assert [face.title[0].words[0].confidence == UNSURE for face in faces] == [False] * 4 + [True]


@pytest.mark.parametrize("count", [2, 3, 4])
def test_a_few_cards_are_enough_to_tell_a_name_in_its_frame_from_a_type_line(count):
    faces = []
    for kind, name in zip(KINDS[::2][:count], TITLES, strict=False):
        (framed := phrase(name, 220, 770, TYPE + 2)).panel = 2
        faces.append(face_of(phrase(kind, 200, 470), *rules(520), framed))
    find_titles(faces, dict.fromkeys(faces, TYPE))
    assert [texts(face.title) for face in faces] == [[name] for name in TITLES[:count]]


@pytest.mark.parametrize(("size", "are_doubted"), [(36, True), (18, False)])
def test_every_title_is_doubted_where_two_places_of_the_deck_may_hold_the_names(size, are_doubted):
    faces = [
        face_of(phrase(one, 200, 60, 30), *rules(), phrase(other, 200, 770, size))
        for one, other in zip(TITLES, NAMES, strict=True)
    ]
    find_titles(faces, dict.fromkeys(faces, TYPE))
    assert {face.title[0].words[0].confidence == UNSURE for face in faces} == {are_doubted}


@pytest.mark.parametrize(("text", "fields_left"), [("0", []), ("3", ["3"])])
def test_a_nought_where_no_other_card_has_a_number_is_a_ring_of_the_art(text, fields_left):
    faces = [face_of() for _ in range(8)]
    faces[0].fields = [Field([phrase(text, 500, 100, 40)])]
    badges._doubt_rare_numbers(faces, len(faces))
    assert (texts(faces[0].fields), len(faces[0].doubts)) == (fields_left, int(not fields_left))


@pytest.mark.parametrize(("inside", "wanted"), [("7", "7"), ("1", "0")])
def test_a_nought_with_a_digit_inside_it_is_the_rim_of_a_badge(inside, wanted):
    figure = Figure(phrase(inside, 36, 36, 28, other=""), np.zeros((1, 1)), False)
    assert [each.phrase.text for each in badges._with_detected(face_of(phrase("0", 30, 30, 40)), [figure])] == [wanted]
