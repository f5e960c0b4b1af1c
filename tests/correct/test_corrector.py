import random
import re
import subprocess
import sys

import pytest
import wordfreq
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.sheets import sentence
from pipeline import RetirageError, fix_text
from pipeline.correct import correct_reading
from pipeline.correct.glossary import draft_game
from pipeline.language.lexicon import load_lexicon
from pipeline.model.game import Game
from pipeline.model.reading import Line, Origin, Paragraph, Reading, Region, Word

# Enough lost accents to show that the English model read the text.
DAMAGED = "Aprés la derniére manche, il peut méme étre trop tard.\n\n"


def fixed(text, **options):
    return fix_text(text, game="none", typography=False, **options)


@pytest.mark.parametrize(
    ("read", "right"),
    [
        ("Le héros va a la forét.", "Le héros va à la forêt."),
        ("Le joueur qui a la main a déja gagné.", "Le joueur qui a la main a déjà gagné."),
        (
            "A chaque tour, visez |a case ou se trouve I'archer.",
            "À chaque tour, visez la case où se trouve l'archer.",
        ),
        ("Le controle du chateau cofite cher.", "Le contrôle du château coûte cher."),
        ("Placez le rnarqueur sur le GEuf.", "Placez le marqueur sur le Œuf."),
        ("EPEE MAGIQLE", "ÉPÉE MAGIQUE"),
        ("Il faut lactiver dés que possible.", "Il faut l'activer dès que possible."),
        (
            "Prenez-\nle et dépla-\ncez le pion au-\ndela du pont.",
            "Prenez-le\net déplacez\nle pion au-delà\ndu pont.",
        ),
        ("Une cible non-\nJoueur.", "Une cible non-Joueur."),
    ],
)
def test_misreadings_are_mended(read, right):
    assert fixed(DAMAGED + read).text.split("\n\n")[1] == right


@pytest.mark.parametrize(
    "text",
    [
        "Zorglub lance 2D6+1 contre la CA de Kervazec, sur 4+ (VOL-3, LdV).",
        "Voyez https://exemple.org/regles/etat?a=1 ou **[[etre]]** <b>ici</b>.",
        "Piochez 4 cartes et gagnez 4 PV.",
    ],
)
def test_names_dice_and_addresses_survive_in_damaged_text(text):
    assert fixed(DAMAGED + text).text.endswith(text)


def test_both_official_spellings_are_right():
    text = "Le maitre connait le cout de la chaine ; le maître connaît le coût de l'évènement, même à l'aube."
    result = fixed(text)
    assert (result.text, result.doubts) == (text, [])


def test_an_authors_slip_is_a_doubt_with_suggestions():
    result = fixed("Après la dernière manche, il reste beacoup de cartes à mélanger.")
    assert result.changes == []
    assert [(doubt.text, doubt.suggestions[0]) for doubt in result.doubts] == [("beacoup", "beaucoup")]


def test_a_digit_that_changes_is_a_doubt():
    result = fixed(DAMAGED + "Il recule, 4 moins que vous ne payiez.")
    assert result.text.endswith("recule, à moins que vous ne payiez.")
    assert [(doubt.reason, doubt.suggestions) for doubt in result.doubts] == [("number-changed", ["4"])]


def test_french_typography():
    text = fix_text('Il dit "oui": l\'oeuf roule... Vraiment? À 10:30, de 6" !', game="none").text
    assert text.startswith('Il dit «\u00a0oui\u00a0»\u00a0: l’œuf roule… Vraiment\u202f? À 10:30, de 6"')


def test_english_is_detected_and_mended():
    assert (
        fixed("Place the rnarker on the tab|e and draw a card.").text
        == "Place the marker on the table and draw a card."
    )


def test_the_glossary_has_recurring_terms_and_no_misreadings():
    draft = draft_game(
        "Le Zorglub peut étre en Zone de Tir. Un Zorglub doit étre en Zone de Tir. Plouf.", "x", "fr", []
    )
    assert re.findall(r'    "(.*)"', draft) == ["Zorglub", "Zone de Tir"]


@st.composite
def damaged_texts(draw):
    rng = random.Random(draw(st.integers(0, 10_000)))
    slips = {
        "è": "é",
        "ê": "é",
        "à": rng.choice("a4&"),
        "û": "i",
        "l": "|",
        "m": "rn",
        " ": "\n",
        "2": "Z",
        "e": "e-\n",
    }
    text = " ".join(sentence(rng) for _ in range(4))
    return "".join(slips[c] if c in slips and rng.random() < (0.03 if c.isascii() else 0.9) else c for c in text)


TEXTS = damaged_texts() | st.text("aàéls'\"-+14 \n.:|*", max_size=30)


@given(TEXTS)
def test_a_second_pass_changes_nothing(text):
    once = fix_text(text, lang="fr", game="none").text
    assert fix_text(once, lang="fr", game="none").text == once


@given(TEXTS)
def test_the_log_replays_and_no_number_changes_silently(text):
    result = fix_text(text, lang="fr", game="none")
    replayed = text
    for change in result.changes:
        assert replayed[change.at :].startswith(change.before)
        replayed = replayed[: change.at] + change.after + replayed[change.at + len(change.before) :]
    assert replayed == result.text
    if re.findall(r"\d|\+", text) != re.findall(r"\d|\+", result.text):
        assert any(doubt.reason == "number-changed" for doubt in result.doubts)


ACCENTLESS = "Apres la derniere manche, il peut meme etre trop tard.\n\n"


@pytest.mark.parametrize(
    ("opening", "read", "right"),
    [
        (DAMAGED, "Lancez les trois dés, dés que possible.", "Lancez les trois dés, dès que possible."),
        (DAMAGED, "Une batterie lourde a une portée de 8 cases.", None),
        (DAMAGED, "Un bonus a la défense.", "Un bonus à la défense."),
        (DAMAGED, "Il recule, méme A cause du vent.", "Il recule, même à cause du vent."),
        (DAMAGED, "Allez du point A au point B.", None),
        (DAMAGED, "Il choisit Ihexagone libre. 11 est sauf.", "Il choisit l'hexagone libre. Il est sauf."),
        (DAMAGED, "Gagnez S points et I PA.", "Gagnez 5 points et 1 PA."),
        (DAMAGED, "Napoléon I gagne la phase I avec X points, taille S.", None),
        (ACCENTLESS, "Payez, ou vous perdez. Passez, ou il est pris.", None),
        (ACCENTLESS, "Lancez un de. Gardez 2 des et un de vos des.", "Lancez un dé. Gardez 2 dés et un de vos dés."),
        (ACCENTLESS, "Prenez-le de la main, avec 2 des cartes et un de plus.", None),
        (ACCENTLESS, "Defaussez une carte.", "Défaussez une carte."),
    ],
)
def test_context_tells_real_words_apart(opening, read, right):
    assert fixed(opening + read).text.partition("\n\n")[2] == (right or read)


@pytest.mark.parametrize(
    ("read", "right", "reason"),
    [
        ("Lancez 2D1O.", "Lancez 2D10.", "number-changed"),
        ("Lancez ld6.", "Lancez 1d6.", "number-changed"),
        ("Force + l.", "Force + 1.", "number-changed"),
        ("Gagnez S points.", None, "number-unsure"),
        ("Payez I PA.", None, "number-unsure"),
        ("Le joueur qui à la main commence.", None, "ambiguous-accent"),
    ],
)
def test_a_short_text_with_one_slip_is_never_silent(read, right, reason):
    result = fixed(read)
    assert (result.text, [doubt.reason for doubt in result.doubts]) == (right or read, [reason])


def test_typography_alone_loads_no_dictionary():
    code = """from pipeline.correct import typeset_text
from pipeline.language.lexicon import load_lexicon
typeset_text("L'arc: oui", "fr")
print({"_spellers", "_bands"} & set(vars(load_lexicon("fr"))))"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_frequencies_are_those_of_wordfreq():
    assert load_lexicon("fr").frequency("carte") == pytest.approx(wordfreq.word_frequency("carte", "fr"), rel=0.01)


def test_an_endless_line_is_refused():
    with pytest.raises(RetirageError, match="line 2 has over 1,000,000"):
        fixed("Titre\n" + "mot " * 250_001)


def test_a_printed_typo_is_doubted_however_clearly_it_was_read():
    words = [Word(text, None, 96) for text in ["Brûlez", "une", "chandele", "pour", "avancer."]]
    paragraph = Paragraph([Line(" ".join(word.text for word in words), words)])
    correct_reading(Reading("", "deck", "fr", "ocr", [Region("card", [paragraph], Origin())]), Game())
    assert [(doubt.text, "chandelle" in doubt.suggestions) for doubt in paragraph.doubts] == [("chandele", True)]


@pytest.mark.parametrize(
    ("read", "right"),
    [
        ("Payez LApothicaire. II gagne 2 points.", "Payez L'Apothicaire. Il gagne 2 points."),
        ("Avancez de 15cm.", "Avancez de 15 cm."),
        ("DEFENSE A LA BASE", "DÉFENSE À LA BASE"),
        ("Visez la zone ou se déroule le combat.", "Visez la zone où se déroule le combat."),
        ("Il choisit la case ou le pion arrive.", "Il choisit la case où le pion arrive."),
        ("Choisissez le moment ou le lieu.", None),
        ("Vous gagnez une carte ou vous en perdez une.", None),
        ("Jouez The Secret Temple en free-for-all, avec Heroes of the Desert.", None),
    ],
)
def test_damaged_text_is_mended_around_its_english_names(read, right):
    assert fixed(DAMAGED + read).text.partition("\n\n")[2] == (right or read)


@pytest.mark.parametrize(
    "text", ["Die Armee des Feindes verliert eine Region.", "Roba una carta de tu mazo y descarta la de tu rival."]
)
def test_another_language_is_left_alone(text):
    assert (fixed(text).text, fixed(text).doubts) == (text, [])


@pytest.mark.parametrize(
    ("text", "confidence", "doubted"),
    [
        ("Une carte POUVOR vaut deux cartes POUVOR.", 87, ["POUVOR"]),
        ("Une carte POUVOR vaut deux cartes POUVOR.", 99, []),
        ("Tous les joueurs) ayant une carte la jouent.", 99, ["joueurs)"]),
        ("Choisissez : 1) piochez (deux cartes) ou 2) passez.", 99, []),
        ("Subissez les dégâts (2 au plus de ce tour.", 99, ["(2"]),
        ("Subissez les dégâts (2 au plus) de ce tour.", 99, []),
    ],
)
def test_one_reader_s_repeated_slip_and_a_lost_bracket_are_doubted(text, confidence, doubted):
    paragraph = Paragraph([Line(text, [Word(word, None, confidence) for word in text.split()])])
    correct_reading(Reading("", "deck", "fr", "ocr", [Region("card", [paragraph], Origin())]), Game())
    assert [doubt.text for doubt in paragraph.doubts] == doubted


@pytest.mark.parametrize(("half", "doubted"), [("luil", ["infligezluil"]), ("lui", [])])
def test_an_unknown_word_that_was_joined_across_lines_is_doubted(half, doubted):
    lines = [
        Line(text, [Word(word, None, 99) for word in text.split()]) for text in ("Puis infligez-", f"{half} un coup.")
    ]
    paragraph = Paragraph(lines)
    correct_reading(Reading("", "deck", "fr", "ocr", [Region("card", [paragraph], Origin())]), Game())
    assert [doubt.text for doubt in paragraph.doubts] == doubted


def scanned(text, lang, confidence):
    paragraph = Paragraph([Line(text, [Word(word, None, confidence) for word in text.split()])])
    correct_reading(Reading("", "deck", lang, "ocr", [Region("card", [paragraph], Origin())]), Game())
    return [(doubt.text, doubt.suggestions) for doubt in paragraph.doubts]


@pytest.mark.parametrize(("word", "doubts"), [("tum", [("tum", ["turn"])]), ("turn", []), ("tome", [])])
def test_a_rare_word_that_is_a_usual_misreading_of_a_common_one_is_doubted(word, doubts):
    assert scanned(f"Discard one card for each {word} you take.", "en", 99) == doubts


def test_a_rare_word_is_not_doubted_for_a_misreading_that_is_seldom_made():
    assert scanned("Le navire a réduit sa voilure.", "fr", 99) == []


def test_a_hard_name_does_not_become_a_common_word_unannounced():
    assert ["KAD"] in [suggestions for _, suggestions in scanned("KAD THE BOLD", "en", 57)]


def test_a_letter_o_after_a_sign_is_a_zero():
    assert fixed("Elle gagne +1/+O, puis -O.").text == "Elle gagne +1/+0, puis -0."


def test_a_doubt_on_a_stop_takes_in_the_whole_icon_before_it():
    words = [Word("Gagnez", None, 99), Word("[[icon-1]]", None, 99), Word(".", None, 87, "")]
    paragraph = Paragraph([Line("Gagnez [[icon-1]].", words)])
    correct_reading(Reading("", "deck", "fr", "ocr", [Region("card", [paragraph], Origin())]), Game())
    assert [doubt.text for doubt in paragraph.doubts] == ["[[icon-1]]."]


@pytest.mark.parametrize(("read", "doubts"), [("LE RENE", 1), ("LE DERNIER FLEAU", 0)])
def test_scanned_capitals_that_take_their_accents_in_two_ways_are_doubted(read, doubts):
    paragraph = Paragraph([Line(read, [Word(word, None, 99) for word in read.split()])], "title")
    correct_reading(Reading("", "deck", "fr", "ocr", [Region("card", [paragraph], Origin())]), Game())
    assert not paragraph.text.isascii()
    assert len(paragraph.doubts) == doubts


def test_a_doubled_word_is_doubted():
    doubts = fixed("Vous vous éloignez de de la côte.").doubts
    doubts += fixed("Avancez de de 2 cases.").doubts
    assert [(doubt.text, doubt.suggestions[0]) for doubt in doubts] == [("de de", "de")] * 2


def test_one_scanned_word_opens_no_text_layer_to_correction():
    typed = [Word(text) for text in ["Le", "heros", "qui", "perd", "a", "la", "priorité"]]
    lines = [typed, [*typed, Word("aprés", None, 80)]]
    paragraphs = [Paragraph([Line(" ".join(word.text for word in words), words)]) for words in lines]
    correct_reading(Reading("", "deck", "fr", "ocr", [Region("card", paragraphs, Origin())]), Game())
    assert [p.text for p in paragraphs] == ["Le heros qui perd a la priorité", "Le heros qui perd a la priorité après"]


def test_a_lone_digit_stays_in_prose(data_of, write):
    data = data_of(
        write("d.txt", "Le total de vos points est alors de\n\n0\n\nFin de la partie.\n\n1 2\n"), kind="text"
    )
    assert re.findall(r"\d", " ".join(block["text"] for block in data["blocks"])) == ["0", "1", "2"]


@pytest.mark.parametrize(
    ("read", "right"),
    [
        ("Turn this card face-\nup now.", "Turn this card face-up\nnow."),
        ("Gain 1 [[star]] ; or draw.", "Gain 1 [[star]]; or draw."),
    ],
)
def test_english_keeps_a_compound_s_hyphen_and_has_no_space_before_a_sign(read, right):
    assert fix_text(read, lang="en", game="none").text == right


def scanned_title(text):
    paragraph = Paragraph([Line(text, [Word(word, None, 99) for word in text.split()])], "title")
    correct_reading(Reading("", "deck", "fr", "ocr", [Region("card", [paragraph], Origin())]), Game())
    return paragraph.text, [(doubt.text, doubt.suggestions) for doubt in paragraph.doubts]


def test_a_title_that_is_respelt_is_a_doubt():
    assert scanned_title("Pont de Picrre") == ("Pont de Pierre", [("Pierre", ["Picrre"])])


@pytest.mark.parametrize(("word", "doubts"), [("Maitre", [("Maitre", ["Maître"])]), ("Maître", [])])
def test_a_title_that_may_have_lost_a_circumflex_is_a_doubt(word, doubts):
    assert scanned_title(f"Rançon du {word}") == (f"Rançon du {word}", doubts)
