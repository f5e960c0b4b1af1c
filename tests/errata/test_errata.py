import datetime
import json
import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.sheets import rasterised, sentence, worn
from pipeline.compare.worddiff import word_diff
from pipeline.errata import entries
from pipeline.errors import RetirageError
from pipeline.jobs.changes import changes_between
from pipeline.model.corrections import Corrections
from pipeline.model.document import Card, Deck, Document, Section
from pipeline.render.html.fonts import font_faces
from pipeline.storage.textfile import read_json
from pipeline.storage.tomlfile import parse_toml
from pipeline.text.dates import parse_date
from pipeline.text.search import occurrences

DECK = """titre;couleur;objectif
PHARE;vert;Le Gardien avance de 2 cases.
PHARE;rouge;Le Gardien avance de 3 cases.
GARDIEN;vert;Piochez une carte.
BRUME;rouge;Reculez.
"""
ERRATA = """# Mes errata
[[erratum]]
date = 01/03/2026
card = "phare-vert"
find = "2 cases"
replace = "4 cases"

[[withdraw]]
date = "1er avril 2026"
card = "brume-rouge"

[[add]]
date = 2026-04-01
title = "QUAI"
sections = [{ role = "objective", text = "Accostez." }]

[[erratum]]
date = 2026-05-01
find = "Gardien"
replace = "Veilleur"
everywhere = true

[[set]]
date = 2026-06-01
card = "phare-rouge"
copies = 2
proposed = true
"""


@pytest.fixture
def deck(write):
    write("raw/d.csv", DECK)
    return write("corrections/d.toml", ERRATA.replace("\n", "\r\n"))


def cards_in(tmp_path):
    data = json.loads((tmp_path / "build/d/data.json").read_text("utf-8"))
    return [(card["title"], card["sections"][0]["text"], card["revised"]) for card in data["cards"]]


def test_a_deck_is_built_as_it_stood_on_any_day(retirage, deck, tmp_path):
    retirage("build", "--as-of", "31/03/2026")
    assert [(title, revised) for title, _, revised in cards_in(tmp_path)] == [
        ("PHARE", "2026-03-01"),
        *(("PHARE", None), ("GARDIEN", None), ("BRUME", None)),
    ]
    assert 'phare-rouge: "PHARE": an erratum is proposed' in retirage("build").stderr
    assert cards_in(tmp_path) == [
        ("PHARE", "Le Veilleur avance de 4 cases.", "2026-05-01"),
        ("PHARE", "Le Veilleur avance de 3 cases.", "2026-05-01"),
        ("VEILLEUR", "Piochez une carte.", "2026-05-01"),
        ("QUAI", "Accostez.", "2026-04-01"),
    ]


def test_changes_since_a_day_in_the_terminal_on_a_forum_and_on_paper(retirage, deck, tmp_path, pages_of):
    shown = retirage("diff", "d", "--since", "01/03/2026").stdout
    assert "Le [-Gardien-] {+Veilleur+} avance de [-2-] {+4+} cases." in shown
    assert re.findall(r"(?m)^(\S+): (\w+)", shown)[-2:] == [("quai", "added"), ("brume-rouge", "withdrawn")]
    assert "avance de 4 cases" in retirage("diff", "d", "--since", "02/03/2026").stdout
    assert "~~Gardien~~ **Veilleur**" in retirage("diff", "d", "--since", "2026-05-01", "--format", "markdown").stdout
    retirage("diff", "d", "--since", "2026-04-01", "-o", "notice.pdf")
    [notice] = pages_of(tmp_path / "notice.pdf")
    printed = " ".join(word.text for word in notice.words)
    assert all(words in printed for words in ("depuis le 01/04/2026", "Gardien Veilleur", "BRUME rouge · retrait"))
    assert "nothing to print" in retirage("print", "d", "--since", "2026-05-02").stderr


def test_adding_an_erratum_checks_it_and_keeps_the_file(retirage, deck):
    before = deck.read_bytes()
    refused = retirage("erratum", "add", "d", "--card", "phare-rouge", "--find", "3 casses", "--replace", "5 cases")
    assert (refused.returncode, 'nearest match is "3 cases' in refused.stderr, deck.read_bytes()) == (1, True, before)
    done = retirage(
        "erratum", "add", "d", "--card", "phare-rouge", "--set", 'objective=Dites "non".', "--date", "2/7/26"
    )
    assert done.returncode == 0, done.stderr
    assert retirage("erratum", "accept", "d").returncode == 0
    kept = iter(deck.read_bytes().split(b"\r\n"))
    assert all(line in kept for line in before.split(b"\r\n") if line != b"proposed = true")
    assert "{+Dites «\u00a0non\u00a0»+}" in retirage("diff", "d", "--since", "2026-07-02").stdout
    assert "Exemplaires: [-1-]{+2+}" in retirage("diff", "d", "--since", "2026-06-01").stdout


def test_a_new_edition_is_compared_with_a_saved_one(retirage, write, tmp_path, pages_of):
    write("raw/d.csv", DECK)
    retirage("build")
    write("raw/d.csv", DECK.replace("3 cases", "6 cases").replace("Reculez.", "**Reculez**"))
    assert retirage("edition", "save", "d", "v1").returncode == 0
    assert re.findall(r"(?m)^(\S+): ", retirage("diff", "v1", "d").stdout) == ["phare-rouge"]
    retirage("print", "d", "--changed-from", "v1", "-o", "new.pdf", "--layout", "duplex")
    front, _ = pages_of(tmp_path / "new.pdf")
    assert (front.text.count("PHARE"), "6 cases" in front.text, "rév." in front.text) == (1, True, True)


def test_an_entry_that_no_longer_applies_leaves_the_earlier_output(retirage, deck, write, tmp_path):
    retirage("build")
    earlier = {path: path.read_bytes() for path in (tmp_path / "build/d").iterdir()}
    write("raw/d.csv", DECK.replace("2 cases", "deux cases"))
    assert re.search(r'd\.toml:2: "2 cases" is not in .*nearest match', retirage("build").stderr)
    assert {path: path.read_bytes() for path in (tmp_path / "build/d").iterdir()} == earlier


def test_a_source_that_includes_two_successive_errata(write, data_of):
    entry = '[[erratum]]\ndate = 2026-0{}-01\ncard = "phare-vert"\nfind = "{} cases"\nreplace = "{} cases"\n'
    write("corrections/d.toml", entry.format(1, 8, 9) + entry.format(2, 9, 2))
    assert ["already includes" in notice for notice in data_of(write("d.csv", DECK))["notices"]] == [True, True]


def test_the_proposed_erratum_of_the_users_deck(shared, retirage, write, tmp_path, pages_of):
    write("raw/paquet.txt", (shared / "sheets/objectifs-classifies.txt").read_bytes())
    accepted = retirage("erratum", "accept", "paquet", "--date", "01/03/2026")
    assert re.findall(r"(?m)^(\S+): ", accepted.stdout) == ["sauvetage-vert", "sauvetage-rouge"]
    retirage("print", "paquet", "--since", "01/03/2026", "-o", "new.pdf")
    [page] = pages_of(tmp_path / "new.pdf")
    assert [page.text.count(words) for words in ("SAUVETAGE", "OBJECTIF", "10 Points", "rév. 01/03/2026")] == [2] * 4


def test_two_scans_of_a_shuffled_deck_differ_by_just_the_edited_cards(data_of, tmp_path):
    rng = random.Random(1)
    texts = {title: sentence(rng) for title in ("LE PONT", "LA TOUR", "LE GUET")} | {"LE PUITS": "Piochez 3 cartes."}
    old = [[title, colour, text] for title, text in texts.items() for colour in ("#1f6b38", "#8c1c24")]
    new = [list(card) for card in old]
    new[7][2], new[0][0], new[3][2] = "Piochez 8 cartes.", "LE GRAND PONT", new[3][2] + " Rejouez ensuite."
    css = f"""{font_faces(["Fira Sans"])} @page {{ size: A4; margin: 15mm 10mm }}
        body {{ margin: 0; font: 10pt "Fira Sans" }}
        div {{ float: left; width: 62mm; height: 87mm; border: .4mm solid }} p {{ margin: 4mm }}
        h1 {{ margin: 0; padding: 4mm; color: white; font-size: 12pt }}"""
    editions = []
    for name, cards in (("old", old), ("new", rng.sample(new, len(new)))):
        html = "".join(f'<div><h1 style="background: {c}">{title}</h1><p>{text}</p></div>' for title, c, text in cards)
        worn(rasterised(html, css), "scan", rng).save(tmp_path / f"{name}.jpg")
        data_of(tmp_path / f"{name}.jpg")
        editions.append(read_json(tmp_path / "build" / name / "data.json", Document, "build"))
    found = {(each.id, each.kind) for each in changes_between(*editions).differences}
    assert found == {(name, "changed") for name in ("le-puits-rouge", "le-grand-pont-vert", "la-tour-rouge")}


def test_a_twin_that_becomes_like_the_other_is_still_told_apart():
    def edition(*cards):
        return Deck(cards=[Card(id=v, title="TIR", variant=v, sections=[Section("text", text)]) for v, text in cards])

    old, new = (
        edition(("a", "Jet de VOL+3."), ("b", "Jet de VOL-3.")),
        edition(("b", "Jet de VOL-3."), ("a", "Jet de VOL-3.")),
    )
    assert [each.id for each in changes_between(old, new).differences] == ["a"]


@pytest.mark.parametrize(
    ("old", "new", "differs"),
    [
        ('L\'ETAT: "oeuf"... VOL -3', "L’État\u00a0: «\u00a0**œuf**\u00a0»… VOL−3.", False),
        ("VOL+3", "VOL-3", True),
        ("sur 4", "sur 4+", True),
        ("de 1,5 cm", "de 15 cm", True),
        ("la ou", "là où", True),
        ("[[die-1]]", "[[die-2]]", True),
    ],
)
def test_only_typography_is_ignored(old, new, differs):
    assert bool(word_diff(old, new)) == differs


@pytest.mark.parametrize("text", ["Malus de -1.", "Sur 1+.", "De 1,5 cm.", "De 0,1 cm.", "VOL+1", "11"])
def test_a_number_is_not_found_inside_another(text):
    assert not occurrences("1", text)


@given(
    st.dates(datetime.date(2000, 1, 1), datetime.date(2099, 12, 31)),
    st.sampled_from(["%d/%m/%Y", "%d.%m.%y", "%F", "%d %B %Y"]),
)
def test_dates_are_read_day_first(date, form):
    assert parse_date(date.strftime(form)) == date


@given(st.text(st.characters(codec="utf-8"), min_size=1).filter(str.strip))
def test_any_words_survive_being_written_to_the_file(tmp_path_factory, words):
    text = entries.with_entry(ERRATA, "fix", {"find": words, "replace": words})
    text = entries.with_setting(entries.with_key(text, "pins", "un é", {"words": words}), "title", words)
    read = parse_toml(text, tmp_path_factory.getbasetemp(), Corrections)
    assert (read.fix[0].find, read.title, read.pins["un é"].words, len(read.erratum)) == (words, words, words, 2)


@given(st.lists(st.sampled_from([*ERRATA.split("\n"), "[pins]", "a = { line = 0 }", "date = 1", "x = «", "[[cell]]"])))
def test_any_corrections_file_is_read_or_refused_with_its_name(tmp_path_factory, lines):
    path = tmp_path_factory.getbasetemp() / "d.toml"
    try:
        assert all(entry.line for entry in parse_toml("\n".join(lines), path, Corrections).edits)
    except RetirageError as error:
        assert str(error).startswith(str(path))


def test_a_value_that_moves_to_another_section_and_a_new_picture_are_changes():
    def edition(label, picture):
        sections = [Section("text", "Tirez."), Section(label.lower(), "3", label)]
        return Deck(cards=[Card(id="a", title="ARC", picture=picture, sections=sections)])

    [difference] = changes_between(edition("Attaque", "a.png"), edition("Défense", "b.png")).differences
    edits = [(passage.label, passage.runs[0][0]) for passage in difference.passages]
    assert edits == [("Image", "removed"), ("Attaque", "removed"), ("Défense", "added")]


def test_a_renamed_term_names_what_it_leaves_and_doubts_its_article(write, data_of):
    write("corrections/d.toml", '[[erratum]]\ndate = 2026-01-01\nfind = "Troupe"\nreplace = "Unité"\neverywhere = true')
    data = data_of(write("d.csv", "titre;texte\nARC;Visez la Troupe, ou deux troupes.\n"))
    assert [(doubt["text"], doubt["suggestions"]) for doubt in data["cards"][0]["doubts"]] == [
        ("la Unité", ["l’Unité"])
    ]
    assert '"troupes" (1)' in data["notices"][0]


def test_a_section_goes_by_its_label_and_a_mistyped_one_is_refused(write, data_of):
    source, entry = write("d.csv", "titre;Coût\nARC;3\n"), '[[set]]\ncard = "arc"\nrole = "{}"\ntext = "2"'
    write("corrections/d.toml", entry.format("Coût"))
    assert [section["text"] for section in data_of(source)["cards"][0]["sections"]] == ["2"]
    write("corrections/d.toml", entry.format("titel"))
    with pytest.raises(RetirageError, match='no card has a section "titel"'):
        data_of(source)
