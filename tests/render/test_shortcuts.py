"""What makes cards quick to lay out must not change how they look."""

import shutil
from pathlib import Path

import pytest

from pipeline.model.document import Card, Deck, Section
from pipeline.render.html import bulk, engine
from pipeline.render.impose.imposition import print_cards

TEMPLATES = Path(__file__).parents[2] / "templates"
SENTENCE = "Reculez de deux cases, puis piochez une carte. "
DECK = Deck(cards=[Card(id=str(n), title="Repli " * n, sections=[Section("text", SENTENCE * n)]) for n in (1, 3, 3, 6)])


@pytest.mark.parametrize("theme", ["historical", "science-fiction", "ink-saving"])
def test_drawings_that_are_held_back_print_the_same(press_of, pixels_of, theme, tmp_path, monkeypatch):
    quick = print_cards(press_of(DECK, theme=theme, cache=tmp_path / "quick"), DECK.cards)
    monkeypatch.setattr(engine, "slimmed", lambda html: bulk.Slimmed(html, {}, []))
    plain = print_cards(press_of(DECK, theme=theme, cache=tmp_path / "plain"), DECK.cards)
    assert quick != plain
    assert abs(pixels_of(quick) - pixels_of(plain)).max() <= 2


@pytest.mark.parametrize(
    "inner", ["<text>A</text>", '<path fill="url(#a)"/>', '<g opacity="0.5"/>', "<path d=M0>", "<svg><g/></svg>"]
)
def test_other_drawings_stay_in_the_page(inner):
    html = f'<p><svg width="1mm">{inner}</svg></p>'
    assert bulk.slimmed(html) == (html, {}, [])


def test_most_cards_are_laid_out_once(press_of, tmp_path, monkeypatch):
    pages, lay_out = [], engine.Engine.lay_out

    def counted(self, html):
        pages.append(html.count("<article"))
        return lay_out(self, html)

    monkeypatch.setattr(engine.Engine, "lay_out", counted)
    press_of(DECK, cache=tmp_path / "cache").fronts(DECK.cards)
    assert len(DECK.cards) <= sum(pages) <= len(DECK.cards) + 1


def test_a_theme_that_sets_its_text_small_is_not_shrunk_for_nothing(press_of, pages_of, tmp_path):
    shutil.copytree(TEMPLATES / "historical", tmp_path / "templates/mine")
    with (tmp_path / "templates/mine/theme.css").open("a") as css:
        css.write(".text p { font-size: 0.5em }")
    deck = Deck(cards=[Card(id="long", title="LONG", sections=[Section("text", SENTENCE * 14)])])
    page = pages_of(print_cards(press_of(deck, theme="mine", layout="shop"), deck.cards))[0]
    assert max(letter["size"] for letter in page.letters if letter["text"] == "z") == pytest.approx(5.5, abs=0.3)
