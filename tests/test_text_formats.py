import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errors import RetirageError
from pipeline.storage.textfile import decode
from pipeline.text import markup

FRENCH = "L’œuf à 5 €, « déjà » reçu.\nÉté\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "mac_roman"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_usual_encoding_gives_the_same_text(encoding, line_end):
    assert decode(FRENCH.replace("\n", line_end).encode(encoding), "x") == FRENCH


def test_decomposed_accents_are_composed():
    assert decode(unicodedata.normalize("NFD", FRENCH).encode(), "x") == FRENCH


@given(st.binary(max_size=60))
def test_any_bytes_give_text_or_a_clear_error(data):
    try:
        assert "\r" not in decode(data, "x.txt")
    except RetirageError as error:
        assert str(error).startswith("x.txt: ")


@given(st.text("ab *\\[]-é\n"))
def test_escaped_text_comes_back_unchanged(text):
    assert markup.plain(markup.escape(text)) == text


def test_styles_icons_and_lone_stars():
    assert markup.parse("**a *b* c** 2 * 3 [[die]]") == [
        markup.Run("a ", bold=True),
        markup.Run("b", bold=True, italic=True),
        markup.Run(" c", bold=True),
        markup.Run(" 2 * 3 "),
        markup.Run("die", icon=True),
    ]


@given(st.text(max_size=30) | st.text("a2 *\\[]-()\n", max_size=30))
def test_any_text_is_markup_that_keeps_its_letters(text):
    assert re.findall(r"\w", "".join(run.text for run in markup.parse(text))) == re.findall(r"\w", text)
    escaped = markup.with_plain_stars_escaped(text)
    assert markup.parse(escaped) == markup.parse(text)
    assert markup.with_plain_stars_escaped(escaped) == escaped


@pytest.mark.parametrize("text", ["2*X puis 3*Y", "Tir*, charge*", "Force (*) et Ruse (*)", "(1+X)*2 ou Y*(2+Z)"])
def test_products_and_footnote_calls_are_no_italics(text):
    assert markup.parse(text) == [markup.Run(text)]
