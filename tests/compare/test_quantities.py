"""What a translation may not change."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.compare.translation.quantities import quantities_of, unmatched
from pipeline.language import load_language
from pipeline.model.worksheet import pieces_of


def differences(english, french):
    sides = (quantities_of(text, load_language(code), {}) for text, code in ((english, "en"), (french, "fr")))
    return [
        [text[slice(*each.span)] for each in own]
        for text, own in zip((english, french), unmatched(*sides), strict=True)
    ]


@pytest.mark.parametrize(
    ("english", "french"),
    [
        ("Draw two cards.", "Piochez 2 cartes."),
        ("Draw 1 card, then discard a card.", "Piochez une carte, puis défaussez 1 carte."),
        ("Roll twice.", "Lancez deux fois."),
        ("Roll a D6 or 2d8.", "Lancez 1D6 ou 2D8."),
        ("Make a STR-3 test.", "Faites un jet de FOR −3."),
        ("It gets a **+3** bonus.", "Il a un bonus de + 3."),
        ("On a 4+, gain 1,000 gold.", "Sur 4 ou plus, gagnez 1 000 pièces."),
        ("If you have 3 or more cards, stop.", "Si vous avez au moins trois cartes, arrêtez."),
        ("If you have 3 cards or less, draw.", "Si vous avez 3 cartes ou moins, piochez."),
        ("Move up to 2 spaces.", "Avancez de 2 cases au maximum."),
        ("Pay 1 less, to a minimum of 1.", "Payez 1 de moins, jusqu’à un minimum de 1."),
        ("Move 8 inches, or 1.5 spaces.", "Avancez de 20 cm, ou de 1,5 case."),
        ("On 1-3, lose 50%.", "Sur 1–3, perdez 50 %."),
        ("Deal X damage. Gain +[[coin:2]].", "Infligez X dégâts. Gagnez +[[coin:2]]."),
        ("No other player may act.", "Il y a un tour sans autre action."),
    ],
)
def test_a_right_translation_raises_nothing(english, french):
    assert differences(english, french) == [[], []]


@pytest.mark.parametrize(
    ("english", "french", "found"),
    [
        ("Draw two cards.", "Piochez trois cartes.", [["two"], ["trois"]]),
        ("Draw 2 cards.", "Piochez une carte.", [["2"], []]),
        ("Draw a card.", "Piochez 2 cartes.", [[], ["2"]]),
        ("Make a STR-3 test.", "Faites un jet de FOR+3.", [["-3"], ["+3"]]),
        ("Gain +1 point.", "Gagnez 1 point.", [["+1"], ["1"]]),
        ("Roll 2D6.", "Lancez 2D8.", [["2D6"], ["2D8"]]),
        ("With less than 10 points.", "Avec au moins 10 points.", [["less than 10"], ["au moins 10"]]),
        ("With more than 2 cards.", "Avec 2 cartes ou plus.", [["more than 2"], ["2 cartes ou plus"]]),
        ("Draw up to 3 cards.", "Piochez 3 cartes.", [["up to 3"], ["3"]]),
        ("Keep at least one card.", "Gardez au plus une carte.", [["at least one"], []]),
        ("Gain 1 [[coin]].", "Gagnez 1 [[heart]].", [["[[coin]]"], ["[[heart]]"]]),
        ("Gain [[coin:2]].", "Gagnez [[coin:3]].", [["[[coin:2]]"], ["[[coin:3]]"]]),
        ("Deal 2, and heal 4.", "Infligez 4, et soignez 2.", [["2", "4"], ["4", "2"]]),
    ],
)
def test_a_wrong_one_is_named(english, french, found):
    assert differences(english, french) == found


@given(st.lists(st.integers(0, 99), min_size=1, max_size=5), st.data())
def test_any_changed_number_is_found(numbers, data):
    index, step = data.draw(st.integers(0, len(numbers) - 1)), data.draw(st.integers(1, 9))
    changed = [number + step * (at == index) for at, number in enumerate(numbers)]
    english = " ".join(f"Gain {number} points." for number in numbers)
    right, wrong = (" ".join(f"Gagnez {number} points." for number in own) for own in (numbers, changed))
    assert differences(english, right) == [[], []]
    assert differences(english, wrong) == [[str(numbers[index])], [str(changed[index])]]


@given(st.lists(st.sampled_from(["Draw", "two", "cards.", "**", "*", " ", " ", "\n", "\n- ", "[[coin]]", "!"])))
def test_sentences_join_into_their_text(words):
    text = "".join(words)
    assert "".join(pieces_of(text)) == text


def test_a_stop_inside_bold_cuts_nothing():
    assert pieces_of("Draw. **Stop. Then rest.** Go.\n- Pass")[::2] == ["Draw.", "**Stop. Then rest.** Go.", "Pass"]
