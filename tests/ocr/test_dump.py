import re
import textwrap
from collections import Counter
from itertools import zip_longest

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import RetirageError
from pipeline.language.lexicon import load_lexicon
from pipeline.ocr.data.tabular import read_tables
from pipeline.ocr.dump.reader import Dump

LEFT = "Chaque joueur qui se trouve dans la tour doit lancer un dé et reculer de deux cases vers la porte du château."
RIGHT = "Le gardien du pont peut demander un péage de trois pièces à tout marchand qui veut passer la rivière."


def card(title, text):
    return f"{title}\n\n{textwrap.fill(text, 38)}\n\n"


def texts(data):
    return [(c["title"], " ".join(s["text"] for s in c["sections"])) for c in data["cards"]]


def test_debris_and_false_blank_lines(write, data_of):
    source = write("d.txt", "LA TOUR (z)\n\n®\n\nChaque joueur recule de deux\n\ncases.\n\n" + card("LE PONT", RIGHT))
    assert texts(data_of(source)) == [("LA TOUR", "Chaque joueur recule de deux cases."), ("LE PONT", RIGHT)]


def test_titles_need_not_be_in_capitals(write, data_of):
    data = data_of(write("d.txt", card("La tour", LEFT) + card("Le pont", RIGHT)))
    assert texts(data) == [("La tour", LEFT), ("Le pont", RIGHT)]


def test_woven_columns_are_parted_and_doubted(write, data_of):
    left, right = LEFT.replace("deux", "six"), RIGHT.replace("trois", "cinq")
    woven = "\n".join(map(" ".join, zip_longest(*(textwrap.wrap(t, 38) for t in (left, right)), fillvalue="")))
    others = card("LA TOUR", LEFT) + card("LE PONT", RIGHT) + card("LE GUET", LEFT + " " + RIGHT) * 2
    data = data_of(write("d.txt", f"{others}\f\nLA TOUR () LE PONT\n\n{woven}\n"))
    assert texts(data)[-2:] == [("LA TOUR", left), ("LE PONT", right)]
    assert [[d["reason"] for d in c["doubts"]] for c in data["cards"][-2:]] == [["woven-columns"]] * 2


def test_a_card_with_no_text_is_doubted(write, data_of):
    data = data_of(write("d.txt", "LA TOUR\n\n" + card("LE PONT", RIGHT)))
    assert [d["reason"] for d in data["cards"][0]["doubts"]] == ["displaced-paragraph"]


def test_gather_applies_only_to_its_own_source(write, data_of):
    source = write("d.txt", "LA TOUR\n\nLE PONT\n\nReculez vite. Payez le péage.\n")
    entries = '[[gather]]\ntitle = "1"\nparagraphs = ["3:1-2"]\n'
    write("corrections/d.toml", f'fingerprint = "other"\n{entries}')
    skipped = data_of(source)
    assert texts(skipped)[0] == ("LA TOUR", "")
    fingerprint = skipped["notices"][0].split('"')[1]
    write("corrections/d.toml", f'fingerprint = "{fingerprint}"\n{entries}')
    assert texts(data_of(source)) == [("LA TOUR", "Reculez vite."), ("LE PONT", "Payez le péage.")]
    write("corrections/d.toml", f'fingerprint = "{fingerprint}"\n{entries.replace("1-2", "1-9")}')
    with pytest.raises(RetirageError, match=r"d\.toml:2: .*past the 5 words"):
        data_of(source)


def test_prose_is_text(write, data_of):
    data = data_of(write("d.txt", f"{textwrap.fill(LEFT, 60)}\n\n{RIGHT}"))
    assert (data["kind"], [block["text"] for block in data["blocks"]]) == ("text", [LEFT, RIGHT])


PIECES = st.sampled_from(["TITRE", "LE PONT ()", "mot", "Fin.", "®", "de-", "4", "\n", "\n\n", "\f", "\t", " ", LEFT])


@given(st.lists(PIECES, max_size=30).map(" ".join).filter(str.strip))
def test_no_word_of_a_dump_is_lost(text):
    cards, doubts = Dump(text, load_lexicon("fr")).cards([])
    kept = " ".join([p.as_read for c in cards for p in c.paragraphs] + [doubt.text for doubt in doubts])
    assert not Counter(word for word in text.split() if len(word) > 3) - Counter(kept.split())


@given(st.lists(st.sampled_from(["mot", "\t", "\n", "\n\n", " ", "* ", "<b>", "</b>", '"']), max_size=30).map("".join))
def test_no_word_of_a_table_is_lost(text):
    assert sum(p.as_read.count("mot") for r in read_tables(text) for p in r.paragraphs) == text.count("mot")


@given(st.text(max_size=60) | st.text("AÉa1+-*\\ .:/\n\f#[]", max_size=60))
def test_any_text_is_a_dump_that_keeps_its_words(text):
    text += "\nmot"
    dump = Dump(text, load_lexicon("fr"))
    cards, doubts = dump.cards([])
    for regions, stray in ((cards, doubts), (dump.prose(), [])):
        kept = " ".join([p.as_read for r in regions for p in r.paragraphs] + [doubt.text for doubt in stray])
        assert not Counter(re.findall(r"\w{3,}", text)) - Counter(re.findall(r"\w{3,}", kept))


@given(st.text(max_size=60) | st.text('ab1|-*\\ :"\n\t#•', max_size=60))
def test_any_text_is_a_table_that_keeps_its_words(text):
    kept = " ".join(p.as_read for region in read_tables(text) for p in region.paragraphs)
    assert not Counter(re.findall(r"\w+", text)) - Counter(re.findall(r"\w+", kept))


def titles(data):
    return [card["title"] for card in data["cards"]]


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("names", [["GOBELIN", "ORQUE", "TROLL"], ["Gobelin", "Orque", "Troll"], ["LOT 1", "LOT 2"]])
@pytest.mark.parametrize(
    "body",
    [
        ["FORCE {}", "Piochez une carte, puis passez."],
        ["Piochez une carte, puis passez.", "ATQ {} / DEF 1"],
        ["Piochez une carte, puis passez.", "FORCE {}", "PV 2"],
        ["Piochez une carte, puis passez.", "FORCE {}", "Défaussez ensuite toute votre main."],
    ],
)
def test_stat_lines_are_no_titles(write, data_of, gap, names, body):
    cards = [gap.join([name, *body]).format(value) for value, name in enumerate(names, 3)]
    data = data_of(write("d.txt", "\n\n".join(cards)))
    assert texts(data) == [(name, "\n\n".join(body).format(value)) for value, name in enumerate(names, 3)]


@pytest.mark.parametrize("width", [38, 200])
def test_mixed_case_titles_need_no_blank_lines(write, data_of, width):
    cards = [("La tour", LEFT), ("Le pont levis", RIGHT), ("Guet", LEFT)]
    source = "\n".join(f"{title}\n{textwrap.fill(text, width)}" for title, text in cards)
    assert texts(data_of(write("d.txt", source))) == cards


def test_very_short_cards_are_not_taken_for_wrapped_ones(write, data_of):
    cards = [("Potion de soin", "Regagnez 3 points de vie."), ("Boule de feu", "Infligez 2 dégâts."), ("Écu", "Parez.")]
    assert texts(data_of(write("a.txt", "\n".join(map("\n".join, cards))))) == cards
    data = data_of(write("b.txt", "ORQUE\nFORCE X\nPORTÉE 2 CASES\nIl frappe.\n\nTROLL\nPV 3 / PA 1\nIl dort."))
    assert texts(data) == [("ORQUE", "FORCE X\n\nPORTÉE 2 CASES\n\nIl frappe."), ("TROLL", "PV 3 / PA 1\n\nIl dort.")]


def test_titles_keep_their_numbers(write, data_of):
    names = ["LA TOUR", "ÉPÉE +1", "1805", "LE PONT", "ÉPÉE +2", "ZONE 51", "LE GUET", "FLÉAU -1"]
    data = data_of(write("d.txt", "".join(card(name, LEFT) for name in names)))
    assert titles(data) == names
    assert [card["title"] for card in data["cards"] if card["doubts"]] == ["1805"]
    assert titles(data_of(write("e.txt", card("1", LEFT) + card("2", RIGHT)))) == ["1", "2"]


def test_a_page_number_is_no_title(write, data_of):
    assert data_of(write("d.txt", f"{LEFT}\n\n1\n\n{RIGHT}\n\n2\n\n{LEFT}"))["kind"] == "text"


def test_a_minus_sign_or_a_footnote_is_no_bullet(write, data_of):
    source = (
        "LA TOUR\n- 1 en défense.\n\nLE PONT\nAu choix :\n- Passez.\n- 2 cartes.\n\nLE GUET\nTirez*.\n* Sauf de nuit."
    )
    assert [text for _, text in texts(data_of(write("d.txt", source)))] == [
        "\\- 1 en défense.",
        "Au choix\u00a0:\n- Passez.\n- 2 cartes.",
        "Tirez\\*.\n\n\\* Sauf de nuit.",
    ]
