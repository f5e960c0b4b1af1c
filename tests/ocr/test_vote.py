"""How two readings become one, given what each reader said."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.language.lexicon import load_lexicon
from pipeline.model.reading import Word
from pipeline.ocr.scan.lines import vote, weigh
from pipeline.ocr.scan.lines.engines import Transcript

ALPHABET = ["", *" abcdefghijklmnopqrstuvwxyzéèêàûœIRS0123456789+-–.,'%"]


def transcript_of(text, sureness=0.99, rivals=None):
    """Two steps to a character. `rivals` gives, by index, a character that takes nearly half the chance."""
    chances = np.full((2 * len(text) + 1, len(ALPHABET)), (1 - sureness) / len(ALPHABET))
    chances[::2, 0] = sureness
    for index, character in enumerate(text):
        chances[2 * index + 1, ALPHABET.index(character)] = sureness
    for index, character in (rivals or {}).items():
        chances[2 * index + 1, [ALPHABET.index(text[index]), ALPHABET.index(character)]] = 0.55, 0.45
    return Transcript(ALPHABET, chances, 8.0 * np.arange(len(chances)))


def voted(ours, theirs, **how):
    transcript = transcript_of(ours, **how)
    words = [Word(text, None, 90) for text in theirs.split()]
    return vote.voted(transcript, transcript.signs, words, [], load_lexicon("fr"))


@pytest.mark.parametrize(
    ("ours", "theirs", "how", "wanted"),
    [
        ("la meme carte", "la même carte", {}, [("la", None), ("même", None), ("carte", None)]),
        ("une carte", "une carle", {}, [("une", None), ("carte", None)]),
        ("SIRIS", "eSIRIS", {"sureness": 0.6}, [("SIRIS", None)]),
        ("la mort", "la mont", {"rivals": {5: "n"}, "sureness": 0.9}, [("la", None), ("mont", None)]),
        ("gagnez 3 points", "gagnez 8 points", {}, [("gagnez", None), ("3", "8"), ("points", None)]),
        (
            "un bonus accorde",
            "un bonus accorde",
            {"rivals": {15: "é"}},
            [("un", None), ("bonus", None), ("accordé", "accorde")],
        ),
        ("payez 1s louis", "payez 1s louis", {"rivals": {7: "5"}}, [("payez", None), ("15", "1s"), ("louis", None)]),
        ("brick-31", "brick-3 1", {"sureness": 0.6}, [("brick-31", "brick-3 1")]),
        ("tirez 1. si", "tirez 1% si", {"rivals": {7: "%"}}, [("tirez", None), ("1%", "1."), ("si", None)]),
        ("acteII", "acte I", {"rivals": {4: " "}}, [("acte", None), ("II", None)]),
        ("un +1", "un -1", {}, [("un", None), ("+1", "-1")]),
        ("tirez 1 carte", "tirez1 carte", {}, [("tirez", None), ("1", None), ("carte", None)]),
    ],
)
def test_the_dictionary_chooses_and_a_number_keeps_both_readings(ours, theirs, how, wanted):
    assert [(word.text, word.other) for word in voted(ours, theirs, **how)] == wanted


@pytest.mark.parametrize(
    ("read", "meant"),
    [
        ("il y a Il cartes", "il y a 11 cartes"),
        ("gagnez donc ! niveau", "gagnez donc 1 niveau"),
        ("Fin. Il part !",) * 2,
        ("au moins O carte", "au moins 0 carte"),
    ],
)
def test_strokes_in_a_sentence_are_ones_with_a_doubt(read, meant):
    words = [Word(text, None, 99) for text in read.split()]
    vote.with_lone_ones(words, load_lexicon("fr"))
    assert " ".join(word.text for word in words) == meant
    assert [word.other is not None for word in words] == [word.text.isdecimal() for word in words]


@pytest.mark.parametrize(("ours", "theirs", "wanted"), [("1–3", "1-3", "1–3"), ("–2", "-2", "-2")])
def test_the_length_of_a_dash_is_no_doubt_about_a_number(ours, theirs, wanted):
    assert [(word.text, word.other) for word in voted(ours, theirs)] == [(wanted, None)]


def test_ranges_take_the_dash_that_many_of_them_have():
    words = [Word(text, None, 99) for text in ("1–3", "2–3,", "1-2", "sous-sol", "-1")]
    vote.settle_by_vocabulary(words, load_lexicon("fr"))
    assert [word.text for word in words] == ["1–3", "2–3,", "1–2", "sous-sol", "-1"]


def test_a_capital_l_in_a_sentence_may_be_a_one():
    words = [Word(text, None, 99) for text in ("Revenez", "au", "niveau", "L.")]
    vote.with_lone_ones(words, load_lexicon("fr"))
    assert (words[-1].text, words[-1].other) == ("L.", "1.")


def test_capitals_that_are_shaped_as_small_letters():
    words = [Word(text, None, 99, "I" if text == "II" else None) for text in ("(LI,", "Ml,", "CoRSAIRES", "MK", "II")]
    vote.settle_by_vocabulary(words, load_lexicon("fr"))
    assert [word.text for word in words] == ["(LI,", "MI,", "CORSAIRES", "MK", "II"]


@pytest.mark.parametrize(("read", "meant"), [("ATtaQue", "ATTAQUE"), *((w, w) for w in ("CivEvac", "LdV", "ARMEs"))])
def test_small_capitals_that_were_read_in_both_cases(read, meant):
    vote.settle_by_vocabulary(words := [Word(read, None, 99)], load_lexicon("fr"))
    assert words[0].text == meant


def test_two_real_words_that_nothing_tells_apart_keep_both():
    transcript = transcript_of("la mort", rivals={5: "n"})
    words = vote.voted(
        transcript, transcript.signs, [Word("la", None, 90), Word("mont", None, 50)], [], load_lexicon("fr")
    )
    assert {words[1].text, words[1].other} == {"mort", "mont"}


def test_the_decks_own_words_settle_a_name():
    words = [Word("Kervazec", None, 99), Word("Kervazee", None, 80, "Kervazec"), Word("2", None, 80, "7")]
    vote.settle_by_vocabulary(words, load_lexicon("fr"))
    assert [(word.text, word.other) for word in words] == [("Kervazec", None), ("Kervazec", None), ("2", "7")]


LINES = st.lists(st.sampled_from(["un", "dé", "1", "12", "+3", "-3", "carte", "l", "2d6", "."]), min_size=1, max_size=5)


@given(LINES, LINES)
def test_numbers_on_which_the_readers_differ_are_always_in_doubt(ours, theirs):
    one, other = " ".join(ours), " ".join(theirs)
    words = voted(one, other)
    if weigh.numbers_in(one) != weigh.numbers_in(other) and weigh.numbers_in(" ".join(word.text for word in words)):
        assert any(word.other is not None for word in words)
    if one == other:
        assert [(word.text, word.other) for word in words] == [(text, None) for text in ours]


def test_a_lost_space_leaves_both_readers_agreed_on_real_words():
    assert all(word.is_sure for word in voted("1 bis", "1bis"))
    assert not any(word.is_sure for word in voted("1 2", "12")[:1])


def test_a_common_word_beats_a_very_rare_one_that_was_read_with_less_than_certainty():
    assert [word.text for word in voted("une tarte", "une carte", sureness=0.999)] == ["une", "tarte"]
    assert [word.text for word in voted("une carne", "une carte", sureness=0.9)] == ["une", "carte"]


def test_a_digit_that_is_a_mere_guess_is_doubted_although_both_readers_give_it():
    assert [word.other for word in voted("ou 7", "ou 7", sureness=0.3)] == [None, ""]


def test_a_full_stop_under_an_r_is_kept_although_tesseract_has_none():
    assert [word.text for word in voted("du tour.", "du tour", sureness=0.8, rivals={7: ""})] == ["du", "tour."]


def test_a_range_that_opens_on_an_i_opens_on_a_one():
    vote.with_lone_ones(words := [Word("range"), Word("I-2")], load_lexicon("en"))
    assert (words[1].text, words[1].other) == ("1-2", "I-2")


@pytest.mark.parametrize(
    ("glued", "wanted"), [("pontdelamort", "pont de la mort"), ("portefort", "portefort"), ("radelu", "radelu")]
)
def test_a_title_that_lost_its_spaces_is_parted_only_into_a_phrase(glued, wanted):
    transcript = transcript_of(glued, 0.9999)
    for at, part in enumerate(wanted.replace("portefort", "porte fort").split()[:-1]):
        transcript.chances[2 * (glued.index(part, at) + len(part)), ALPHABET.index(" ")] = 0.001
    words = vote.voted(transcript, transcript.signs, [], [], load_lexicon("fr"))
    assert " ".join(word.text for word in words) == wanted


@pytest.mark.parametrize(("theirs", "wanted"), [("1D6", ("1D6,", "106,")), ("106", ("106,", None))])
def test_a_die_that_any_reading_has_is_no_hundred(theirs, wanted):
    vote.with_dice(words := [Word("106,", None, 99)], [[Word("106")], [Word(theirs)]])
    assert (words[0].text, words[0].other) == wanted
