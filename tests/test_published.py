"""What we promise of published cards and of the last release's workspace, on the material in ../shared."""

import json

import pytest

from benchmarks.published import alter
from benchmarks.shared import scorer


@pytest.mark.parametrize(
    ("name", "perfect", "silent"),
    [
        ("dominion-fr", 19, 0),
        pytest.param("munchkin-fr", 16, 1, marks=pytest.mark.corpus),
        pytest.param("imperial-assault-en", 17, 0, marks=pytest.mark.corpus),
        pytest.param("tokyo-duel-fr", 17, 1, marks=pytest.mark.corpus),
    ],
)
def test_published_games(shared, data_of, name, perfect, silent):
    truth = json.loads((shared / f"published/{name}.truth.json").read_text("utf-8"))
    result = scorer("score_published").score_published(
        truth, data_of(shared / "published" / name, fixes=False, game="none")
    )
    assert (result["found"], result["extra"]) == (20, 0)
    assert (result["perfect"] >= perfect, result["wrong_and_silent"] <= silent) == (True, True), result
    assert result["fields"][0] >= 0.95 * result["fields"][1]
    assert result["icons"][0] >= 0.85 * result["icons"][1]


@pytest.mark.corpus
@pytest.mark.parametrize(("name", "scale"), [("tokyo-duel-fr", 0.62), ("tokyo-duel-en", 0.82), ("dominion-fr", 0.88)])
def test_smaller_pictures_keep_their_costs_signs_and_title_lines(shared, tmp_path, data_of, name, scale):
    truth = json.loads((shared / f"published/{name}.truth.json").read_text("utf-8"))
    pictures = alter(shared / "published" / name, tmp_path / "smaller", scale)
    result = scorer("score_published").score_published(truth, data_of(pictures, fixes=False, game="none"))
    assert (result["fields"], result["titles"] >= 19, result["wrong_and_silent"]) == ([40, 40], True, 0), result


@pytest.mark.corpus
@pytest.mark.parametrize("name", ["13.jpg", "15.jpg"])
def test_a_card_by_itself_keeps_the_cost_that_its_symbol_dents(shared, data_of, name):
    truth = json.loads((shared / "published/tokyo-duel-en.truth.json").read_text("utf-8"))
    [true] = [card for card in truth["cards"] if card["file"].endswith(name)]
    [card] = data_of(shared / "published/tokyo-duel-en" / name, fixes=False, game="none")["cards"]
    assert sorted(s["text"].lower() for s in card["sections"] if "place" in s) == sorted(
        str(value).lower() for value in true["fields"].values()
    )


@pytest.mark.corpus
def test_one_photo_gives_one_card_with_its_strength(shared, data_of):
    cards = data_of(shared / "photos/one-each", fixes=False, game="none")["cards"]
    strengths = [[s["text"] for s in card["sections"] if s.get("place") == "bottom-right"] for card in cards]
    assert strengths == [["5/6"], ["4/4"], []]


@pytest.mark.corpus
def test_a_symbol_in_a_corner_is_no_number(shared, data_of):
    [card] = data_of(shared / "real/photo-one-card.jpg", fixes=False, game="none")["cards"]
    assert ([s["text"] for s in card["sections"] if "place" in s], card["doubts"]) == (["Éphémère"], [])


def test_outlined_type_on_a_busy_ground(shared, data_of):
    cards = data_of(shared / "faults/pages/outlined.jpg", fixes=False, game="none")["cards"]
    assert [card["title"] for card in cards] == ["LE GUÉ", "LA FORGE", "LE MOULIN"]
    assert cards[2]["sections"][0]["text"] == "Chaque joueur reçoit 1 sac de farine au début de son prochain tour."
