"""An edit gives the wording that was typed, and changes nothing else."""

import datetime
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.errata import entries
from pipeline.errata.drafting import Proposal
from pipeline.errors import RetirageError
from pipeline.jobs.documents import open_named
from pipeline.jobs.editing import Editor
from pipeline.model.corrections import Corrections
from pipeline.review import actions
from pipeline.storage.tomlfile import parse_toml
from pipeline.storage.workspace import Workspace
from pipeline.text.merge import carried

MARCH, JUNE = datetime.date(2026, 3, 1), datetime.date(2026, 6, 1)
DECK = "titre;conditions;texte;bonus\nTir;Ingénieur.;Avancez de 2 casse.;Fuyez.\nÉcu;;Parez.;\n"
JUNES = '[[erratum]]\ndate = 01/06/2026\ncard = "tir"\nfind = "{}"\nreplace = "{}"\nnote = "FAQ"\n'


@pytest.fixture
def page(tmp_path, write):
    class Page:
        def job(self):
            return open_named(Workspace(tmp_path, tmp_path / "build"), "d")

        def start(self, corrections=None, source=DECK, name="d.csv"):
            write(f"raw/{name}", source)
            if corrections:
                write("corrections/d.toml", corrections)

        def decide(self, item="tir", action="edit", date=None, **form):
            job = self.job()
            editor = Editor(job)
            form = {key.replace("_", "-"): value for key, value in form.items()}
            form |= {"kind": "erratum", "date": str(date)} if date else {}
            actions.decide(job, editor, {"item": item, "action": action, **form}, None)
            editor.save()
            return editor

        def document(self, date=None):
            job = self.job()
            return replace(job, as_of=date).replay(job.reading)

        def texts(self, item="tir", date=None):
            return [s.text for card in self.document(date).cards if card.id == item for s in card.sections]

    return Page()


def test_a_sentence_is_added_changed_and_deleted(page):
    page.start()
    long = "Vous pouvez, si vous le souhaitez et si nul ne s’y oppose, rejouer aussitôt cette carte au même prix."
    for text in (
        f"Avancez de 2 casse. {long} Gagnez 1 point.",
        f"Reculez de 2 casse. {long} Gagnez 5 points.",
        "Reculez.",
    ):
        page.decide(field_1=text)
        assert page.texts() == ["Ingénieur.", text, "Fuyez."]


def test_every_section_of_the_users_deck_can_be_rewritten_over_its_shipped_fixes(page, shared):
    page.start(source=(shared / "sheets/objectifs-classifies.txt").read_bytes(), name="d.txt")
    for item in ("scan-de-donnees-vert", "sauvetage-vert", "drogue-experimentale-rouge"):
        wanted = [f"Tout autre chose, en {index} mots." for index in range(len(page.texts(item)))]
        page.decide(item, **{f"field_{index}": text for index, text in enumerate(wanted)})
        assert page.texts(item) == wanted
    assert page.texts("hvt-inoculation-rouge")[0].startswith("Médecin ou")


def test_a_fix_beside_an_erratum_is_no_erratum(page):
    page.start(JUNES.format("2 casse", "3 casse"))
    page.decide(field_1="Avancez de 3 cases.")
    assert (page.texts(date=MARCH)[1], page.texts()[1]) == ("Avancez de 2 cases.", "Avancez de 3 cases.")
    assert [(each.date, each.note) for each in page.document().revisions] == [(JUNE, "FAQ")]


def test_a_fix_to_copies_or_number_holds_after_an_erratum(page):
    page.start('[[set]]\ndate = 01/06/2026\ncard = "tir"\ncopies = 2\nnumber = 4\n')
    page.decide(copies="3", number="7")
    assert [(c.copies, c.number) for c in (page.document(MARCH).cards[0], page.document().cards[0])] == [
        (1, None),
        (3, "7"),
    ]


def test_a_back_dated_erratum_gives_what_was_typed(page):
    page.start(JUNES.format("Ingénieur", "Ingénieur ou Pilote"))
    editor = Editor(page.job())
    with pytest.raises(RetirageError, match="erratum of 01/06/2026 changes the same words"):
        editor.enter([Proposal("erratum", {"find": "Ingénieur", "replace": "Ingénieur ou Médecin"})], MARCH)
    assert page.decide(date=MARCH, field_0="Ingénieur ou Médecin.").voided == [JUNE]
    eve = MARCH - datetime.timedelta(1)
    assert [page.texts(date=date)[0] for date in (eve, MARCH, None)] == ["Ingénieur.", *["Ingénieur ou Médecin."] * 2]


def test_an_emptied_section_goes_with_its_heading(page):
    page.start('[[fix]]\ncard = "tir"\nfind = "Ingénieur."\nreplace = ""\n')
    assert page.texts() == ["Avancez de 2 casse.", "Fuyez."]
    page.decide(field_0="")
    assert page.texts() == ["Fuyez."]


def test_a_move_and_an_edit_spare_other_sections_of_their_role(page):
    source = "titre;texte;bonus;texte\nTir;Visez.;Rien.;Fuyez.\nÉcu;Parez.;Tout.;Tenez.\n"
    page.start('[[move]]\ncard = "tir"\nfind = "Fuyez"\nto = "ecu"\n', source)
    assert (page.texts(), page.texts("ecu")) == (["Visez.", "Rien."], ["Parez.", "Tout.", "Tenez.\n\nFuyez."])
    page.decide("ecu", field_0="", field_2="Tenez bon.\n\nFuyez.")
    assert page.texts("ecu") == ["Tout.", "Tenez bon.\n\nFuyez."]


def test_cells_with_errata_merge_and_split_with_their_texts(page):
    erratum = '[[cell]]\ndate = 01/06/2026\ntable = "vent"\nrow = 2\ncolumn = 2\ntext = "Violent"\n'
    page.start(erratum, "Vent\t\t\nLieu\tJour\tNuit\nMer\tFort\tNul\n", "d.txt")

    def row(date=None):
        return [cell.text for cell in page.document(date).tables[0].rows[1][1:]]

    page.decide("vent", "right:2-2")
    assert (row(MARCH), row()) == (["Fort\nNul"], ["Violent\nNul"])
    page.decide("vent", "split:2-2")
    assert (row(MARCH), row()) == (["Fort", "Nul"], ["Violent", "Nul"])


def test_accepting_a_bonus_does_not_accept_a_malus(page):
    page.start('[[accept]]\ntext = "VOL+1"\n', "LE TIR\nLancez à VOL+l puis à VOL-l.\n\nLA FUITE\nFuyez.\n", "d.txt")
    assert [doubt.text for doubt in page.document().cards[0].doubts] == ["VOL-1"]


def test_a_renaming_stays_one_entry_and_the_other_cards_follow_their_source(page):
    source = "titre;texte\nTir;Le Héros tire.\nÉcu;Le Héros paie 3 pièces.\n"
    page.start('[[erratum]]\ndate = 01/03/2026\nfind = "Héros"\nreplace = "Champion"\neverywhere = true\n', source)
    page.decide(field_0="Le Cavalier tire.")
    page.start(source=source.replace("3", "9") + "Arc;Le Héros vise.\n")
    texts = [page.texts(item)[0] for item in ("tir", "ecu", "arc")]
    assert texts == ["Le Cavalier tire.", "Le Champion paie 9 pièces.", "Le Champion vise."]


def test_a_proposed_erratum_stays_on_the_cards_that_it_still_fits(page):
    proposal = '[[erratum]]\ndate = 01/03/2026\nproposed = true\ncard = ["tir", "ecu"]\n'
    proposal += 'find = "2 cases"\nreplace = "3 cases"\n'
    page.start(proposal, "titre;texte\nTir;Tirez à 2 cases.\nÉcu;Parez à 2 cases.\n")
    page.decide(field_0="Tirez à 5 cases.")
    page.decide("ecu", "accept", question="0")
    assert page.texts() + page.texts("ecu") == ["Tirez à 5 cases.", "Parez à 3 cases."]


def test_a_doubt_inside_a_word_is_answered(page):
    page.start(source="titre;texte\nTir;Lancez 2D1O.\n")
    page.decide(action="suggestion:0", question="0")
    assert (page.texts(), page.document().cards[0].doubts) == (["Lancez 2D10."], [])


def test_a_caption_changes_although_a_cell_has_its_word(page):
    page.start(source="Vent\t\t\nLieu\tJour\tNuit\nMer\tVent fort\tNul\n", name="d.txt")
    page.decide("vent", field_caption="Brise")
    table = page.document().tables[0]
    assert (table.caption, table.rows[1][1].text) == ("Brise", "Vent fort")


TRICKY = '''backs = [
  2,  # Le verso.
  4,
]
title = « Mon jeu »

[[set]]
date = 1/3/2026
card = "tir"
text = """
X=2
[[coin]]
date = 3 jours
"""

[[fix]]  # À voir
find = "a"
replace = "b"
'''


def test_only_statements_are_mended_and_edited(tmp_path):
    text = entries.with_key(entries.with_setting(TRICKY, "backs", [6]), "pins", "tir", {"slot": 1})
    read = parse_toml(entries.with_setting(text, "theme", "mine"), tmp_path / "d.toml", Corrections)
    assert (read.backs, read.title, read.theme, list(read.pins)) == ([6], "Mon jeu", "mine", ["tir"])
    assert (read.set[0].text, read.set[0].date) == ("X=2\n[[coin]]\ndate = 3 jours\n", MARCH)
    assert read.fix[0].where.endswith("d.toml:14")
    assert TRICKY.partition("title")[2] in text


WORDS = st.lists(st.sampled_from(["un", "deux", "3", "+1", "case", "puis", "dé."]), max_size=8).map(" ".join)


@given(WORDS, WORDS, st.booleans())
def test_a_change_carries_over_whole_and_no_change_changes_nothing(old, new, overrule):
    assert carried(old, new, old, overrule) == (new, False)
    assert carried(old, old, new, overrule) == (new, False)
