import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errata.matching import pending
from pipeline.errors import RetirageError
from pipeline.text.search import occurrences

DECK = """LE PHARE
Choisissez un cab aprés l'aube : avancez de 12 cases, puis de 2 cases.

LA BRUME
Reculez de 2 cases vers le port de Zorglub.
"""


@pytest.fixture
def corrected(write, data_of):
    def corrected(entries, text=DECK):
        write("corrections/d.toml", entries)
        return data_of(write("d.txt", text))

    return corrected


def entry(kind, find, replace, card="le-phare", more=""):
    return f'[[{kind}]]\ncard = "{card}"\nfind = "{find}"\nreplace = "{replace}"\n{more}\n'


def text_of(data, index=0):
    return data["cards"][index]["sections"][0]["text"]


def test_a_fix_is_blind_to_typography_and_matches_whole_numbers(corrected):
    data = corrected(entry("fix", "l'aube: avancez", "l'été: avancez") + entry("fix", "2 cases", "3 cases"))
    assert text_of(data) == "Choisissez un cab après l’été\u00a0: avancez de 12 cases, puis de 3 cases."
    assert "2 cases" in text_of(data, 1)


def test_a_fix_may_quote_the_uncorrected_reading(corrected):
    assert "un cap avant l’aube" in text_of(corrected(entry("fix", "cab aprés", "cap avant")))


def test_a_satisfied_fix_never_applies_twice(corrected):
    assert text_of(corrected(entry("fix", "un cab", "un cab sûr") * 2)).count("sûr") == 1


def test_an_id_survives_a_fixed_title_and_errata_apply_in_date_order(corrected):
    later = entry("erratum", "7 cases", "8 cases", more='date = "02/03/2026"')
    earlier = entry("erratum", "12 cases", "7 cases", more="date = 2026-03-01")
    card = corrected(entry("fix", "LE PHARE", "LE FANAL") + later + earlier)["cards"][0]
    assert (card["id"], card["title"], card["revised"]) == ("le-phare", "LE FANAL", "2026-03-02")
    assert "8 cases" in card["sections"][0]["text"]


def test_a_pin_follows_its_card_into_a_new_source(corrected):
    entries = 'fingerprint = "old"\n[pins]\nbrume = { line = 1, words = "vers le port" }\n'
    data = corrected(entries + entry("fix", "Reculez", "Fuyez", card="brume"))
    assert [card["id"] for card in data["cards"]] == ["le-phare", "brume"]
    assert text_of(data, 1).startswith("Fuyez")


def test_proposed_future_and_included_errata_are_not_applied(corrected):
    data = corrected(
        entry("erratum", "12 cases", "9 cases", more="date = 2026-01-01\nproposed = true")
        + entry("erratum", "12 cases", "5 cases", more="date = 2999-01-01")
        + entry("erratum", "Visez", "Choisissez", more="date = 2026-01-01")
    )
    assert "12 cases" in text_of(data)
    doubts = [(doubt["text"], doubt["reason"], doubt["suggestions"]) for doubt in data["cards"][0]["doubts"]]
    assert ("12 cases", "proposed-erratum", ["9 cases"]) in doubts
    assert ["already includes" in data["notices"][0], "2999" in data["notices"][1]] == [True, True]


def test_accepting_a_doubt(corrected):
    accept = '[[accept]]\ncard = "la-brume"\ntext = "Zorglub"\n'
    assert [doubt["text"] for doubt in corrected("")["cards"][1]["doubts"]] == ["Zorglub"]
    assert corrected(accept)["cards"][1]["doubts"] == []
    assert "no longer arises" in corrected(accept, DECK.replace("Zorglub", "Brest"))["notices"][0]


def test_set_add_and_withdraw(corrected):
    data = corrected(
        '[[set]]\ncard = "le-phare"\nthrough = "la-brume"\nvariant = "vert"\ncopies = 2\n'
        '[[withdraw]]\ncard = "le-phare"\n'
        '[[add]]\ntitle = "LE QUAI"\nsections = [{ role = "text", text = "Jetez l\'ancre." }]\n'
    )
    assert [(c["id"], c["variant"], c["copies"]) for c in data["cards"]] == [
        ("la-brume", "vert", 2),
        ("le-quai", None, 1),
    ]
    assert text_of(data, 1) == "Jetez l’ancre."


def test_merging_cells_never_covers_text(corrected):
    table = "Vent\t\t\nLieu\tJour\tNuit\nMer\tFort\tNul\nPort\t\tFaible\n"
    merge = '[[cell]]\ntable = "vent"\nrow = 2\ncolumn = 2\n{} = 2\n'
    rows = corrected(merge.format("rowspan"), table)["blocks"][0]["rows"]
    assert (rows[1][1], len(rows[2])) == ({"text": "Fort", "rowspan": 2}, 2)
    with pytest.raises(RetirageError, match="would cover row 2, column 3"):
        corrected(merge.format("colspan"), table)


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        (
            "\n\n" + entry("fix", "un cob", "un cap"),
            r'd\.toml:3: "un cob" is not in .*nearest match is "un cab"',
        ),
        (entry("fix", "cases", "pas"), r"d\.toml:1: .*ambiguous"),
        (entry("fix", "cab", "cap", card="le-fare"), r'd\.toml:1: .*Did you mean "le-phare"'),
        (entry("fix", "cab", "cap").replace("replace", "remplace"), r'd\.toml:4: .*Did you mean "replace"'),
        (entry("erratum", "cab", "cap"), r'd\.toml:1: .*no "date"'),
        ("\n[[fix]\n", r"d\.toml:2: this is not valid TOML"),
        ("format = 2", "newer Retirage"),
        (entry("fix", "Choisisez un cab", "un cab"), 'nearest match is "Choisissez un cab"'),
        (entry("fix", "cab", "cap", more='grid = "3x3"'), r"d\.toml:5: .*move that line to the top"),
        (entry("erratum", "cab", "cap", more="date = 31/02/2026"), r'd\.toml:5: "31/02/2026" is not a date'),
        ('[[add]]\ntitle = "A"\nsections = [{ role = "texte", text = "Un." }]', 'Did you mean "text"'),
    ],
)
def test_a_bad_entry_names_its_file_line_and_remedy(corrected, entries, message):
    with pytest.raises(RetirageError, match=message):
        corrected(entries)


WORDS = st.lists(st.sampled_from(["un", "dé", "12", "2", "l'or", "(a)", "+1"]), min_size=1, max_size=4).map(" ".join)


@given(WORDS, WORDS, WORDS)
def test_a_replacement_is_not_pending_again(find, extra, before):
    text = f"{before} ; {find} {extra}."
    start = len(before) + 3
    assert any(a <= start < b for a, b in occurrences(f"; {find}", text))
    assert all(b <= start for _, b in pending(f"; {find}", f"; {find} {extra}", text))


def test_quotes_curled_by_a_word_processor(corrected):
    assert "un cap" in text_of(corrected("[[fix]]\nfind\u00a0= «\u00a0un cab\u00a0»\nreplace = “un cap”\n"))
