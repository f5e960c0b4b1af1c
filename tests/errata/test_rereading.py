"""Corrections that were written against an earlier reading of a scan."""

import datetime

import pytest

from pipeline import RetirageError
from pipeline.errata.replay import Replay
from pipeline.model.corrections import Corrections, Erratum, Fix, SetFields
from pipeline.model.document import Card, Deck, Section
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.game import Game
from pipeline.model.reading import Reading

TEXT = "Gagnez +[[icon-1:1]], puis 2 cartes et 2 jetons."


def replayed(fingerprint="f", doubts=(), **entries):
    cards = [
        Card(id="havre-gris", title="HAVRE", variant="gris", sections=[Section("text", TEXT)], doubts=list(doubts)),
        Card(id="phare-vert", title="PHARE", variant="vert"),
        Card(id="phare-rouge", title="PHARE", variant="rouge"),
    ]
    replay = Replay(Deck(cards=cards), Reading("", "deck", "fr", "ocr", [], "f"), str)
    replay.run(Corrections(fingerprint=fingerprint, **entries), datetime.date.max, Game())
    return cards[0], replay.notices


@pytest.mark.parametrize("name", ["havre-blanc-2", "havre", "havrre-gris"])
def test_an_id_goes_back_to_the_one_card_that_it_fits(name):
    card, notices = replayed(set=[SetFields(card=name, copies=10)])
    assert (card.id, card.copies, len(notices)) == (name, 10, 1)


@pytest.mark.parametrize(("name", "fingerprint"), [("phare-bleu", "f"), ("havre-vert", "other"), ("quai", "f")])
def test_but_never_to_a_twin(name, fingerprint):
    with pytest.raises(RetirageError, match="no card has the id"):
        replayed(fingerprint, set=[SetFields(card=name, copies=10)])


@pytest.mark.parametrize(
    ("find", "replace"), [("Gagnez+ [[blank]] SJ", "gagnez +1 [[coin]]"), ("jetons À]", "jetons"), ("AI", "")]
)
def test_a_fix_that_is_needless_now_is_a_notice(find, replace):
    card, notices = replayed(fix=[Fix(card="havre-gris", find=find, replace=replace)])
    assert card.sections[0].text == TEXT
    assert "can be removed" in notices[0]


def test_a_change_that_is_not_in_the_text_still_stops_the_build():
    with pytest.raises(RetirageError, match="is not in"):
        replayed(fix=[Fix(card="havre-gris", find="2 cartês", replace="3 cartes")])


def test_an_erratum_on_a_blank_finds_the_icon_and_doubts_follow_their_words():
    start = TEXT.rindex("2")
    doubt = Doubt("2", Reason.NUMBER_UNSURE, ["7"], repeat=1, section=0, span=(start, start + 1))
    entry = Erratum(date=datetime.date(2026, 1, 1), card="havre-gris", find="[[blank]], puis", replace="4 ou 2, puis")
    card, _ = replayed(doubts=[doubt], erratum=[entry])
    assert card.sections[0].text == "Gagnez +4 ou 2, puis 2 cartes et 2 jetons."
    assert card.sections[0].text[card.doubts[0].span[0] :] == "2 jetons."


@pytest.mark.parametrize(
    "entries",
    [
        {"fix": [Fix(card="havre-gris", find="2 cartes", replace="3 cartes")]},
        {"erratum": [Erratum(date=datetime.date(2026, 1, 1), card="havre-gris", find="2 cartes", replace="3 cartes")]},
        {"set": [SetFields(card="havre-gris", title="LES jetons")]},
    ],
)
def test_an_entry_leaves_the_doubts_that_it_does_not_touch(entries):
    doubts = [
        Doubt("bottom-right", Reason.FIELD_UNSURE, []),
        Doubt("[[icon-1:1]]", Reason.ICON_UNSURE, []),
        Doubt("Tempête", Reason.LOW_CONFIDENCE, []),
    ]
    card, _ = replayed(doubts=doubts, **entries)
    assert card.doubts == doubts


@pytest.mark.parametrize(
    "entries",
    [
        {"fix": [Fix(card="havre-gris", find="2 jetons", replace="2 pions")]},
        {"fix": [Fix(card="havre-gris", find="2 pions", replace="2 jetons")]},
        {"set": [SetFields(card="havre-gris", text="Gagnez 3 pions.")]},
    ],
)
def test_a_missing_field_stays_in_doubt_when_the_rules_use_its_name(entries):
    card, _ = replayed(doubts=[Doubt("jetons", Reason.FIELD_UNSURE, [])], **entries)
    assert [(doubt.text, doubt.span) for doubt in card.doubts] == [("jetons", None)]


def test_giving_the_missing_field_settles_its_doubt():
    entry = SetFields(card="havre-gris", role="cost", place="top-left", text="3")
    card, _ = replayed(doubts=[Doubt("cost", Reason.FIELD_UNSURE, [])], set=[entry])
    assert card.doubts == []
