import re
import string
from pathlib import Path

import pytest

from pipeline.errors import Message, RetirageError, english, read_catalogue
from pipeline.report.wording import FOLDER, Teller

SOURCE = "".join(path.read_text("utf-8") for path in (Path(__file__).parents[1] / "pipeline").rglob("*.py"))
FRENCH, PAGE = (read_catalogue(FOLDER / f"words/errors.{lang}.toml") for lang in ("fr", "en"))


def values_in(entry):
    return {name for text in ([entry] if isinstance(entry, str) else entry) for _, name, *_ in parsed(text) if name}


def parsed(text):
    return string.Formatter().parse(text)


def test_every_code_is_worded_in_both_languages():
    used = set(re.findall(r'(?:Error\.of|Message\.of|Message)\(\s*"([\w-]+)"', SOURCE))
    assert len(used) > 150
    assert used <= english().keys() == FRENCH.keys()


@pytest.mark.parametrize("catalogue", [FRENCH, PAGE], ids=["fr", "en"])
def test_a_translation_asks_for_no_value_that_is_not_given(catalogue):
    for code, entry in catalogue.items():
        assert isinstance(entry, str) == isinstance(english()[code], str), code
        given = "".join(re.findall(rf'(?s)"{code}",(.{{,400}})', SOURCE))
        assert {name for name in values_in(entry) - values_in(english()[code]) if f"{name}=" not in given} == set()


def test_the_page_sends_nobody_to_a_flag():
    assert [code for code, entry in FRENCH.items() if re.search(r"--\w", "".join(entry))] == []


def test_the_page_names_a_card_by_its_title_and_a_file_without_its_folder():
    place = Message.of("card", card="le-phare")
    error = RetirageError.of("words-not-found", "a/b/d.toml:12", find="quai", place=place, nearest="port")
    said = Teller("fr", {"le-phare": "LE PHARE"}).explain(error)
    assert said.startswith("d.toml, ligne 12")
    assert ("LE PHARE" in said, "le-phare" in said, "le-phare" in str(error)) == (True, False, True)
