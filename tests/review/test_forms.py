"""What the page's forms do, posted without a browser."""

import io
import json
import re
from urllib.parse import urlsplit

import pytest

DECK = "titre;texte\nPHARE;Avancez de 2 cases.\nBRUME;Reculez de 3 cases.\n"
ENGLISH = "title;text\nLIGHTHOUSE;Move 2 spaces.\nFOG;Lose 3 points.\n"
FIX = '[[fix]]\ncard = "phare"\nfind = "Avancez"\nreplace = "Filez"\n'
ERRATUM = {"kind": "erratum", "date": "2026-03-01"}


class Desk:
    def __init__(self, server, folder):
        self.client, self.root, self.folder = server.app.test_client(), urlsplit(server.address).path, folder

    def get(self, path):
        return self.client.get(self.root + path).text

    def post(self, path, status=200, **form):
        answer = self.client.post(self.root + path, data=form)
        assert answer.status_code == status, answer.text
        return answer.json

    def drop(self, files):
        return self.post("upload", files=[(io.BytesIO(text.encode()), name) for name, text in files.items()])

    def decide(self, name, action, status=200, **form):
        return self.post(f"doc/{name}/decide", status, action=action, seen="", **form)

    def translate(self, sentence, was, typed):
        self.post("doc/en-fr/sentences", sentence=sentence, was=was, typed=typed)

    def cards(self, name):
        return {
            card["id"]: card for card in json.loads((self.folder / f"build/{name}/data.json").read_bytes())["cards"]
        }

    def text(self, name, card):
        return self.cards(name)[card]["sections"][0]["text"]


@pytest.fixture
def desk(server, tmp_path):
    return Desk(server, tmp_path)


@pytest.fixture
def translating(desk):
    desk.drop({"en.csv": ENGLISH})
    desk.post("doc/en/translate", lang="fr")
    desk.translate("Move 2 spaces.", "", "Avancez de 2 cases.")
    return desk


def test_a_copy_under_another_name_has_corrections_of_its_own(desk):
    desk.drop({"a.csv": DECK})
    desk.decide("a", "edit", item="phare", **{"field-0": "Filez de 2 cases."})
    desk.drop({"b.csv": DECK})
    desk.decide("b", "edit", item="phare", **{"field-0": "Filez de 5 cases."})
    desk.post("doc/a/read")
    assert (desk.text("a", "phare"), desk.text("b", "phare")) == ("Filez de 2 cases.", "Filez de 5 cases.")


def test_a_bad_file_in_a_drop_is_named_and_the_others_are_kept(desk):
    answer = desk.drop({"a.csv": DECK, "b.exe": "MZ", "c.csv": ENGLISH})
    assert "b.exe" in answer["error"]
    assert sorted(path.name for path in (desk.folder / "raw").glob("[!.]*")) == ["a.csv", "c.csv"]


def test_a_correction_that_was_set_aside_is_taken_up_once_it_applies(desk, write):
    write("corrections/d.toml", FIX + "# Un vrai commentaire.\n")
    write("raw/d.csv", DECK.replace("PHARE", "QUAI"))
    desk.decide("d", "aside")
    (action,) = re.findall('value="(resume:.*?)"', desk.get("doc/d/?tab=pages"))
    assert desk.decide("d", action, 400)["code"] == "still-stale"
    write("raw/d.csv", DECK)
    desk.post("doc/d/read")
    desk.decide("d", action)
    assert desk.text("d", "phare") == "Filez de 2 cases."
    assert (desk.folder / "corrections/d.toml").read_text("utf-8") == FIX + "# Un vrai commentaire.\n"


def test_a_withdrawal_keeps_what_was_typed_and_a_dated_one_is_not_erased_unasked(desk):
    desk.drop({"d.csv": DECK})
    desk.decide("d", "withdraw", item="phare", **ERRATUM, **{"field-0": "Restez."})
    assert desk.decide("d", "restore:phare", 409)["code"] == "withdrawal-dated"
    desk.decide("d", "restore:phare", choice="restore")
    assert desk.text("d", "phare") == "Restez."


def test_an_added_card_has_its_text_as_rules_and_can_be_withdrawn(desk):
    desk.drop({"d.csv": "titre;texte;ambiance\nPHARE;Avancez.;Sa lumière perce la nuit la plus noire.\n"})
    desk.decide("d", "add", title="ÎLE", text="Attendez.", like="phare", **ERRATUM)
    assert [each["role"] for each in desk.cards("d")["ile"]["sections"]] == ["text"]
    desk.decide("d", "withdraw", item="ile")
    assert list(desk.cards("d")) == ["phare"]


def test_a_named_icon_keeps_its_place_and_a_taken_name_is_asked_about(desk):
    desk.drop({"d.csv": "titre;texte\nPHARE;Gagnez 1 [pas] et 2 [flot].\n"})
    desk.decide("d", "icon:pas", title="foulee")
    assert re.findall('value="icon:(.*?)"', desk.get("doc/d/?tab=cards")) == ["foulee", "flot"]
    assert desk.decide("d", "icon:flot", 409, title="foulee")["code"] == "icon-name-taken"


def test_a_sentence_that_is_translated_anew_reads_as_typed(translating):
    translating.decide("en-fr", "edit", item="lighthouse", **{"field-0": "Filez de 2 cases."})
    assert "Filez" in translating.get("doc/en-fr/?tab=translate&item=lighthouse")
    translating.translate("Move 2 spaces.", "Avancez de 2 cases.", "Avancez-vous de 2 cases.")
    assert translating.text("en-fr", "lighthouse") == "Avancez-vous de 2 cases."
    translating.post("doc/en-fr/undo")
    assert translating.text("en-fr", "lighthouse") == "Filez de 2 cases."


def test_an_erratum_on_the_original_dates_its_translation(translating):
    translating.decide("en", "edit", item="lighthouse", **ERRATUM, **{"field-0": "Move 4 spaces."})
    translating.translate("Move 4 spaces.", "Avancez de 2 cases.", "Avancez de 4 cases.")
    assert [card["revised"] for card in translating.cards("en-fr").values()] == ["2026-03-01", None]
    assert 'value="changed" >' in translating.get("doc/en-fr/?tab=print")
    assert translating.post("doc/en/remove", 409)["code"] == "document-in-use"


def test_a_card_that_comes_back_to_the_original_is_left_to_do(translating):
    for sentence, typed in {"LIGHTHOUSE": "PHARE", "FOG": "BRUME", "Lose 3 points.": "Perdez 3 points."}.items():
        translating.translate(sentence, "", typed)
    translating.decide("en", "withdraw", item="fog")
    translating.translate("LIGHTHOUSE", "PHARE", "LE PHARE")
    translating.post("doc/en/undo")
    assert "Toutes les cartes" not in translating.get("doc/en-fr/?tab=translate")
    translating.translate("FOG", "BRUME", "BRUME")
    assert translating.text("en-fr", "fog") == "Perdez 3 points."


def test_a_deck_with_no_card_left_is_not_translated(desk):
    desk.drop({"en.csv": ENGLISH})
    for card in desk.cards("en"):
        desk.decide("en", "withdraw", item=card)
    assert desk.post("doc/en/translate", 400, lang="fr")["code"] == "nothing-to-translate"


def test_a_tournament_takes_names_on_one_line_and_is_deleted_when_confirmed(desk):
    desk.post("events/+", name="Coupe", names="Joueur A, Joueur B, Joueur C")
    file = desk.folder / "corrections/events/coupe.toml"
    assert 'players = ["Joueur A", "Joueur B", "Joueur C"]' in file.read_text("utf-8")
    desk.post("events/coupe/delete", 409)
    desk.post("events/coupe/delete", choice="delete")
    assert not file.exists()
