import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline import fix_text
from pipeline.correct.markdown import parts_of

HEADING = "# Aprés la derniére manche, il peut méme étre trop tard\n\n"


@pytest.mark.parametrize(
    "text",
    [
        'Voir [ceci][etre], [etre la] et [cela](etre "Un titre: etre").\n\n[etre]: /a "B: c"\n[etre la]: b\n',
        "Une note[^etre].\n\n[^etre]: La note.\n",
        "Bravo :smile: :+1: et `etre` ou ``a ` etre`` ou etre_la.\n",
        '```python\nx = "etre"\n\nprint(\'a\',b)...\n```\n\n~~~\netre: "a"\n~~~\n',
        "    etre:  'a'\n\n    etre...\n",
        "| Arme   | Effet |\n|:-------|------:|\n| Arc    |     2 |\n|la|lame|\n",
        "Une ligne  \net une autre.  \nFin.\n\n-   Un\n1.  Deux\n\n> [!NOTE]\n> Trois.\n",
        "$$\netre: 'a'\n$$\n\n- Un\n\n  ```\n  etre: 'a'\n  ```\n",
        "<!-- etre: a\netre -->\n",
    ],
)
def test_markdown_is_left_whole(text):
    result = fix_text(HEADING + text, game="none")
    assert (result.text.partition("\n\n")[2], result.doubts) == (text, [])


def test_cells_are_corrected_and_stay_aligned():
    table = "| Arme     | Effet |\n|----------|-------|\n| {} | {}  |\n"
    result = fix_text(HEADING + table.format("Tir: oui", "étre").replace("oui |", "oui  |"), game="none")
    assert result.text.endswith(table.format("Tir\u00a0: oui", "être"))


def test_an_indented_paragraph_of_plain_text_is_corrected():
    assert fix_text("    Il doit étre prét.\n", game="none").text == "    Il doit être prêt.\n"


@given(
    st.lists(st.sampled_from(["```", "~~~", "\n", "\n\n", "    ", "|", "|-|", "a", "[a]: b", "# ", "- "])).map("".join)
)
def test_the_parts_are_the_text(text):
    assert "".join(part.text for part in parts_of(text)) == text
