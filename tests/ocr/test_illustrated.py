"""Decks that look published, one card to a picture."""

import json
import re
import shutil
from functools import cache

import numpy as np
import pytest
from PIL import Image, ImageDraw

from benchmarks.games import GAMES, KEPT_ASIDE
from benchmarks.illustrated import illustrated
from benchmarks.ornate import ORNATE
from benchmarks.sheets import FONTS, rasterised
from pipeline import RetirageError, build_document, print_document
from pipeline.render.html.fonts import font_faces

ONE_CARD = f"""{font_faces(FONTS)} @page {{ size: 63mm 88mm; margin: 5mm }}
body {{ margin: 0; font: 10pt/1.3 "Fira Sans" }} h1 {{ font-size: 14pt; margin: 0 0 30mm }}"""
# A field may lose a space, or be joined to its neighbour with a doubt. Small print may lose its year.
IMPERFECT = ("circuit", "duel", "harvest")
# `make test` reads these designs whole, and `make bench` the others.
QUICK = ("tavern", "grimoire", "arena", "caravan")
deck_of = cache(lambda name: illustrated(name, 1, 5))


def designs(names):
    return [name if name in QUICK else pytest.param(name, marks=pytest.mark.corpus) for name in names]


def rules_of(card):
    return " ".join(" ".join(s["text"] for s in card["sections"] if "place" not in s).replace("’", "'").split())


def unnamed(text):
    return re.sub(r"\[\[[\w-]+", "[[", " ".join(text.split()))


@pytest.mark.parametrize("name", designs(name for name in GAMES if name not in IMPERFECT))
def test_titles_rules_fields_and_icons(tmp_path, data_of, name):
    deck = deck_of(name)
    data = data_of(deck.save(tmp_path), game="none")
    assert [card["title"].replace("’", "'").lower() for card in data["cards"]] == [
        c["title"].lower() for c in deck.cards
    ]
    kinds = set()
    for true, card in zip(deck.cards, data["cards"], strict=True):
        assert unnamed(rules_of(card)) == unnamed(true["sections"][0]["text"])
        fields = sorted((s["text"].lower(), s["place"]) for s in card["sections"] if "place" in s)
        assert fields == sorted((value.lower(), GAMES[name].fields[key][1]) for key, value in true["fields"].items())
        assert "2026" in card["small_print"]
        assert card["source"]["size"] == pytest.approx([63, 88], abs=0.3)
        kinds |= set(
            zip(*(re.findall(r"\[\[([\w-]+)", t) for t in (true["sections"][0]["text"], rules_of(card))), strict=True)
        )
    assert len(kinds) == len(dict(kinds)) == len(data["icons"])
    doubts = [doubt["reason"] for card in data["cards"] for doubt in card["doubts"]]
    assert doubts.count("icon-unsure") == len(kinds)


@pytest.mark.parametrize("name", designs([*KEPT_ASIDE, *IMPERFECT]))
def test_unfamiliar_and_hard_designs_have_no_silent_error(tmp_path, data_of, name):
    def letters(texts):
        return sorted(unnamed(text).replace("’", "'").replace(" ", "").lower() for text in texts)

    deck, perfect = illustrated(name, 2, 6), 0
    for true, card in zip(deck.cards, data_of(deck.save(tmp_path), game="none")["cards"], strict=True):
        fields = {index: each["text"] for index, each in enumerate(card["sections"]) if "place" in each}
        expected = [true["title"], true["sections"][0]["text"], *true["fields"].values()]
        is_right = letters([card["title"], rules_of(card), *fields.values()]) == letters(expected)
        # Each kind of icon in the rules has a doubt, which says nothing of the card.
        assert is_right or any(d["reason"] != "icon-unsure" or d["section"] in fields for d in card["doubts"]), card
        perfect += is_right
    assert perfect >= (5 if name in KEPT_ASIDE else 3)


@pytest.mark.corpus
@pytest.mark.parametrize("name", ORNATE)
def test_ornate_designs_are_mostly_perfect_and_doubted_where_not(tmp_path, data_of, name):
    def words(*texts):
        return sorted(re.findall(r"\[\[|[+-]?\w+", unnamed(" ".join(texts)).lower().replace("*", "")))

    deck, perfect = illustrated(name, 1, 12), 0
    for true, card in zip(deck.cards, data_of(deck.save(tmp_path), game="none")["cards"], strict=True):
        read = words(card["title"] or "", *(f"{s.get('label', '')} {s['text']}" for s in card["sections"]))
        is_right = read == words(true["title"], true["sections"][0]["text"], *true["fields"].values())
        assert is_right or card["doubts"], (true, read)
        perfect += is_right
    assert perfect >= 9


def test_an_upright_cost_is_no_part_of_a_sideways_title(tmp_path, data_of):
    deck = illustrated("circuit", 41, 6)
    for true, card in zip(deck.cards, data_of(deck.save(tmp_path), game="none")["cards"], strict=True):
        assert card["title"].replace("’", "'") == true["title"].upper()
        assert [s["text"] for s in card["sections"] if s.get("place") == "top-left"] == [true["fields"]["cost"]]
        lines = {text["part"]: text["lines"][0] for text in card["source"]["texts"]}
        # Or repainting the title would erase the cost.
        assert min(y for _, y in lines["title"]["polygon"]) > max(y for _, y in lines["top-left"]["polygon"])


def test_a_small_value_is_no_credit_where_one_card_hides_its_number(tmp_path, data_of):
    deck = illustrated("harvest", 41, 6)
    cards = data_of(deck.save(tmp_path), game="none")["cards"]
    codes = [next(s["text"] for s in card["sections"] if s.get("place") == "bottom-right") for card in cards]
    assert [code[-1] for code in codes] == [true["fields"]["code"][-1] for true in deck.cards]


@pytest.mark.corpus
def test_outlined_letters_in_a_title_are_no_icons(tmp_path, data_of):
    deck = illustrated("crypt", 41, 16)
    cards = data_of(deck.save(tmp_path), game="none")["cards"]
    assert [cards[index]["title"] for index in (5, 14)] == ["PIÈGE À LOUPS", "HÉRITAGE MAUDIT"]


def test_each_text_keeps_its_place_and_the_crop_its_pixels(tmp_path, data_of):
    deck = illustrated("tavern", 1, 1)
    source = deck.save(tmp_path) / "01.jpg"
    (card,) = data_of(source, game="none")["cards"]
    with Image.open(source) as scan, Image.open(tmp_path / "build/01" / card["source"]["crop"]) as crop:
        assert np.array_equal(scan, crop)
    texts = {text["part"]: text["lines"] for text in card["source"]["texts"]}
    assert texts.keys() == {"title", *(section["role"] for section in card["sections"])}
    (title,) = texts["title"]
    assert " ".join(word["text"] for word in title["words"]) == deck.cards[0]["title"]
    # The title is black on parchment, and the cost is white on red.
    assert (title["ink"] < "#40", title["ground"] > "#d0", texts["top-left"][0]["ink"] > "#e0") == (True, True, True)
    (left, foot), (right, _) = title["baseline"]
    assert [left, right] == pytest.approx([title["polygon"][0][0], title["polygon"][1][0]], abs=2)
    assert 5 < foot * 25.4 / 250 < 11
    assert 2.4 < title["size"] * 25.4 / 250 < 3.8
    for doubt in card["doubts"]:
        assert card["sections"][doubt["section"]]["text"][slice(*doubt["span"])] == doubt["text"]


def test_a_missing_cost_is_a_doubt_that_stops_printing(tmp_path, write):
    source = deck_of("tavern").save(tmp_path / "raw")
    with Image.open(source / "03.jpg") as picture:
        ImageDraw.Draw(picture).ellipse((46, 44, 110, 108), fill="#b8322a")
        picture.save(source / "03.jpg")
    cards = json.loads((build_document(source, workspace=tmp_path) / "data.json").read_text("utf-8"))["cards"]
    gaps = [(index, d["text"]) for index, c in enumerate(cards) for d in c["doubts"] if "span" not in d]
    assert gaps == [(2, "top-left")]
    with pytest.raises(RetirageError, match="top-left"):
        print_document(source.name, workspace=tmp_path, only=[cards[2]["id"]])
    write(f"corrections/{source.name}.toml", f'[[set]]\ncard = "{cards[2]["id"]}"\nrole = "top-left"\ntext = "4"\n')
    card = json.loads((build_document(source, workspace=tmp_path) / "data.json").read_text("utf-8"))["cards"][2]
    assert {"role": "top-left", "text": "4", "place": "top-left"} in card["sections"]
    assert "top-left" not in [doubt["text"] for doubt in card["doubts"]]


def test_names_hold_when_a_new_reading_numbers_the_icons_otherwise(tmp_path, retirage, data_of):
    source = deck_of("tavern").save(tmp_path / "raw")

    def icons_by_title():
        cards = data_of(source)["cards"]
        return {card["title"]: re.findall(r"\[\[([\w-]+)", rules_of(card)) for card in cards}, cards

    before, _ = icons_by_title()
    assert retirage("name", "icon", source.name, "icon-1", "or").returncode == 0
    assert retirage("name", "field", source.name, "top-left", "cost", "--label", "Coût").returncode == 0
    assert 'Did you mean "icon-2"' in retirage("name", "icon", source.name, "icon-22", "x").stderr
    # The cards that do not start with that icon now come first.
    for picture, icons in zip(sorted(source.iterdir()), before.values(), strict=True):
        shutil.move(picture, picture.with_stem(f"{'z' if 'icon-1' in icons else 'a'}{picture.stem}"))
    after, cards = icons_by_title()
    assert list(after) != list(before)
    assert {t: [icon == "or" for icon in icons] for t, icons in after.items()} == {
        t: [icon == "icon-1" for icon in icons] for t, icons in before.items()
    }
    assert not any("[[or" in d["text"] and d["reason"] == "icon-unsure" for card in cards for d in card["doubts"])
    assert all(("cost", "Coût") in [(s["role"], s.get("label")) for s in card["sections"]] for card in cards)


def test_superscripts_are_no_digits(tmp_path, data_of):
    html = "<h1>Le canon</h1><p>Infligez 3<sup>1</sup> dégâts sur un champ de 10 m<sup>2</sup> ou plus.</p>"
    rasterised(html, ONE_CARD + "@page { background: #235 } body { color: white }").save(tmp_path / "c.png")
    (card,) = data_of(tmp_path / "c.png")["cards"]
    assert rules_of(card) == "Infligez 3¹ dégâts sur un champ de 10 m² ou plus."


def test_copies_fold_twins_stay_apart_and_a_picture_with_no_card_is_named(tmp_path, data_of):
    (tmp_path / "deck").mkdir()
    for name, words in (("1", "le bâtiment"), ("2", "le bâtiment"), ("3", "les bâtiments")):
        html = f"<h1>Sabotage</h1><p>Détruisez {words} de la région où se trouve Zorglb, puis piochez.</p>"
        rasterised(html, ONE_CARD).rotate(int(name) / 3, fillcolor="white", resample=3).save(
            tmp_path / f"deck/{name}.png"
        )
    Image.new("RGB", (900, 700), "#876").save(tmp_path / "deck/table.png")
    data = data_of(tmp_path / "deck")
    assert [(rules_of(card).split(" de la")[0], card["copies"]) for card in data["cards"]] == [
        ("Détruisez le bâtiment", 2),
        ("Détruisez les bâtiments", 1),
    ]
    assert [(doubt["text"], doubt["reason"]) for doubt in data["doubts"]] == [("table.png (page 4)", "no-card")]


@pytest.mark.parametrize(
    ("seed", "as_printed"),
    [(2, str), (3, str), (163, str.upper)],
    ids=["labelled statistics", "title at the foot", "outlined at the foot"],
)
def test_a_design_that_is_composed_at_random(tmp_path, data_of, seed, as_printed):
    deck = illustrated("composed", seed, 14)
    for true, card in zip(deck.cards, data_of(deck.save(tmp_path), game="none")["cards"], strict=True):
        assert card["title"].replace("’", "'").lower() == true["title"].lower()
        fields = (section["text"].replace("–", "-") for section in card["sections"] if "place" in section)
        assert sorted(fields) == sorted(map(as_printed, true["fields"].values()))
