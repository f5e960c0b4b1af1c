import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.model.document import Cell, Prose, Sheet, Table
from pipeline.render.faces.bands import bands_of
from pipeline.render.faces.paging import last_that_holds
from pipeline.render.faces.sheets import render_sheet
from pipeline.storage.workspace import Workspace, copy_theme


def table(name, rows, span=1):
    cells = [[Cell(f"{name}{row}x"), Cell("Avancez de deux cases", colspan=span)] for row in range(rows)]
    return Table(id=name, caption=name, rows=cells)


def type_size(page):
    return next(round(letter["size"], 2) for letter in page.letters if letter["text"] == "z")


@given(st.integers(0, 20), st.integers(0, 20), st.integers(-5, 30))
def test_the_search_finds_the_last_size_that_fits_whatever_its_guess(last, more, guess):
    tried = []
    assert last_that_holds(lambda step: tried.append(step) or step <= last, last + more, guess) == last
    assert len(tried) <= (2 if guess == last else 8)


@pytest.mark.parametrize(
    ("blocks", "turn"),
    [
        ([table("a", 12), table("b", 4), table("c", 4), table("d", 4)], 1),
        ([table("a", 4), table("b", 4), table("c", 10)], 2),
        ([table("a", 6), Prose("Tir", heading=True), table("b", 8)], 1),
        ([table("a", 4), Prose("Avancez. " * 80), table("b", 4)], None),
        ([table(name, 24) for name in "abcd"], None),
    ],
)
def test_columns_turn_where_they_are_most_even_and_never_after_a_heading(blocks, turn):
    [band] = bands_of(Sheet(blocks=blocks))
    assert (band.columns, band.turn) == (2, turn)


@pytest.mark.parametrize("above", [20, 38, 50])
def test_two_columns_that_reach_the_foot_of_a_page_lose_no_row(press_of, pages_of, above):
    tables = [table("w", above, span=2), *(table(name, 12) for name in "abcd")]
    pages = pages_of(render_sheet(press_of(Sheet(title="Aide", blocks=tables))))
    words = [word for page in pages for word in page.words if word.box[2] < 205 and word.box[3] < 292]
    wanted = [row[0].text for each in tables for row in each.rows]
    assert sorted(word.text for word in words if word.text in wanted) == sorted(wanted)


def test_a_preview_keeps_the_last_size_only_while_it_fits(press_of, pages_of, tmp_path):
    def pages(rows, is_a_preview):
        press = press_of(Sheet(title="Aide", blocks=[table("a", rows)]), cache=tmp_path / "cache")
        return pages_of(render_sheet(press, is_a_preview=is_a_preview))

    [short], [longer] = pages(10, False), pages(46, True)
    assert type_size(longer) < type_size(short)
    assert type_size(longer) == type_size(pages(46, False)[0])


def test_a_constant_in_a_template_is_set_with_each_document_s_own_terms(press_of, pages_of, tmp_path):
    theme = copy_theme(Workspace(tmp_path, tmp_path / "build"), "t", "ink-saving")
    cell = '<table><td>{{ "Un Zorglub" | inline }}</table>'
    (theme / "sheet.html.j2").write_text('{% extends "page.html.j2" %}{% block content %}' + cell + "{% endblock %}")

    def face(terms):
        [page] = pages_of(render_sheet(press_of(Sheet(blocks=[]), terms=terms, theme="t")))
        return next(letter["fontname"].split("+")[1] for letter in page.letters if letter["text"] == "Z")

    assert face(()) != face(("Zorglub",))
