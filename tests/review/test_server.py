import io
import json
import re
from urllib.parse import urlsplit

import psutil
import pytest

from pipeline.model.doubt import Reason
from pipeline.report.wording import FOLDER, words_of

DECK = """LE PHARE
Avancez aprés l'aube vers Zorglub, de 2 cases ou de 2 pas.

Le port est fermé.

LA BRUME
Reculez vers le port de Kervazec.
"""
COMMENT = "# Mes notes\nformat = 1\n"


@pytest.fixture
def client(server):
    client = server.app.test_client()
    client.root = urlsplit(server.address).path
    return client


@pytest.fixture
def decide(client, write, tmp_path):
    def decide(source=None, status=200, **form):
        """Gives data.json, and what the corrections have gained."""
        if source:
            write("corrections/d.toml", COMMENT)
            write("raw/d.txt", source)
            client.post(f"{client.root}doc/d/read")
        version = re.search('name="version" value="(.*?)"', client.get(f"{client.root}doc/d/").text)[1]
        answer = client.post(f"{client.root}doc/d/decide", data={"version": version, **form})
        assert answer.status_code == status, answer.text
        text = (tmp_path / "corrections/d.toml").read_text("utf-8")
        assert text.startswith(COMMENT)
        return json.loads((tmp_path / "build/d/data.json").read_text("utf-8")), text[text.rfind("[[") :]

    return decide


def text_of(data, card=0):
    return data["cards"][card]["sections"][0]["text"]


def test_an_edit_is_saved_as_the_fewest_words_and_keeps_other_doubts(decide):
    text = "Avancez après l’aube vers Zorglub, de 2 cases ou de 3 pas.\r\n\r\nLe port est fermé."
    data, entry = decide(DECK, action="edit", item="le-phare", **{"field-0": text})
    assert entry == '[[fix]]\ncard = "le-phare"\nfind = "2 pas"\nreplace = "3 pas"\n'
    assert (text_of(data), len(data["cards"][0]["doubts"])) == (text.replace("\r", ""), 1)


def test_a_title_a_variant_and_an_automatic_change(decide):
    data, _ = decide(DECK, action="revert:0:1", item="le-phare")
    assert text_of(data).startswith("Avancez aprés")
    data, _ = decide(action="edit", item="le-phare", variant="vert", copies="2", **{"field-title": "LE FANAL"})
    assert [data["cards"][0][key] for key in ("id", "title", "variant", "copies")] == [
        "le-phare",
        "LE FANAL",
        "vert",
        2,
    ]


def test_doubts_are_kept_retyped_or_added_to_the_games_terms(decide, tmp_path):
    data, _ = decide(DECK, action="term", item="le-phare", question="0")
    assert (data["game"], data["cards"][0]["doubts"]) == ("d", [])
    assert '"Zorglub"' in (tmp_path / "corrections/games/d.toml").read_text("utf-8")
    data, entry = decide(action="keep", item="la-brume", question="0")
    assert (data["cards"][1]["doubts"], entry) == ([], '[[accept]]\ncard = "la-brume"\ntext = "Kervazec"\n')
    data, _ = decide(DECK, action="type", text="Brest", item="la-brume", question="0")
    assert (text_of(data, 1), data["cards"][1]["doubts"]) == ("Reculez vers le port de Brest.", [])


def test_a_paragraph_moves_to_its_card(decide):
    data, entry = decide(DECK, action="move", item="le-phare", paragraph="0:1", to="la-brume")
    assert ("fermé" in text_of(data), text_of(data, 1).endswith("\n\nLe port est fermé.")) == (False, True)
    assert 'find = "Le port est"' in entry


def test_a_proposed_erratum_is_accepted(decide, write):
    write("raw/d.txt", DECK)
    proposal = '[[erratum]]\ndate = 2026-03-01\nproposed = true # À voir\nfind = "2 pas"\nreplace = "4 pas"\n'
    decide(DECK, action="settings")
    write("corrections/d.toml", COMMENT + proposal)
    data, _ = decide(action="accept", item="le-phare", question="1")
    assert ("4 pas" in text_of(data), data["cards"][0]["revised"]) == (True, "2026-03-01")


def test_cells_merge_with_both_texts_and_split_again(decide):
    data, _ = decide("Vent\t\t\nLieu\tJour\tNuit\nMer\tFort\tNul\n", action="right:2-2", item="vent")
    assert data["blocks"][0]["rows"][1][1:] == [{"text": "Fort\nNul", "colspan": 2}]
    decide(action="down:1-2", item="vent", status=400)
    assert len(decide(action="split:2-2", item="vent")[0]["blocks"][0]["rows"][1]) == 3


def test_a_wrong_kind_is_corrected_and_a_wrong_grid_refused(decide):
    assert decide(DECK, action="settings", kind="text")[0]["kind"] == "text"
    decide(action="settings", grid="nine", status=400)


@pytest.mark.parametrize(
    "form", [{"what": "all", "layout": "duplex", "paper": "letter"}, {"what": "event", "players": "3"}]
)
def test_printing(decide, client, pages_of, form):
    decide(DECK, action="settings")
    pages = pages_of(client.post(f"{client.root}doc/d/print", data=form).data)
    assert [page.text.count("LE PHARE") for page in pages] == ([0, 3] if "players" in form else [1, 0])


def test_other_sites_and_addresses_without_the_token_are_refused(client, server):
    assert server.server_address[0] == "127.0.0.1"
    assert client.get(client.root).status_code == 200
    refused = [
        client.get("/"),
        client.get("/é/"),
        client.get(client.root, headers={"Host": "example.org"}),
        client.post(client.root + "upload", headers={"Origin": "http://example.org"}),
        client.post(client.root + "upload", headers={"Origin": "http://localhost:9"}),
        client.post(client.root + "upload", headers={"Origin": "null"}),
    ]
    assert {answer.status_code for answer in refused} == {403}


def test_uploads_stay_in_raw_within_a_size_and_replace_nothing_unasked(client, server, tmp_path):
    def upload(name, text=DECK, **form):
        return client.post(
            client.root + "upload", data={"files": (io.BytesIO(text.encode()), name), **form}
        ).status_code

    assert [upload("../../d.txt"), upload("d.txt", "AUTRE"), upload("run.exe")] == [200, 409, 400]
    assert {path.name: path.read_text("utf-8") for path in (tmp_path / "raw").iterdir()} == {"d.txt": DECK}
    assert upload("d.txt", DECK + "Fin.", replace="yes") == 200
    assert [path.read_text("utf-8") for path in tmp_path.glob("raw/.bin/*/source/*")] == [DECK]
    assert client.get(client.root + "doc/d/picture/..%2F..%2Fraw%2Fd.txt").status_code == 404
    server.app.config["MAX_CONTENT_LENGTH"] = 100
    assert upload("big.txt") == 400
    assert not (tmp_path / "raw/big.txt").exists()


def test_an_internal_fault_is_not_blamed_on_the_form(decide, client, monkeypatch):
    def posted(**form):
        answer = client.post(f"{client.root}doc/d/decide", data={"seen": "", "item": "le-phare", **form})
        return answer.status_code, answer.json["error"]

    decide(DECK, action="settings")
    status, error = posted(action="edit", copies="trop")
    assert (status, "Exemplaires" in error) == (400, True)
    monkeypatch.setattr("pipeline.review.choices.Chooser.edit", lambda *_: {}["lost"])
    status, error = posted(action="edit")
    assert (status, "erreur interne" in error) == (500, True)


def test_both_languages_have_every_word():
    french, english = words_of("fr"), words_of("en")
    assert (french.page.keys(), french.doubts.keys()) == (english.page.keys(), {reason.value for reason in Reason})
    assert french.changes.keys() == english.changes.keys()
    code = "".join(
        path.read_text("utf-8")
        for files in ("re*/pages/*.html", "review/**/*.py")
        for path in FOLDER.parent.glob(files)
    )
    assert set(re.findall(r"""(?:\bt\.|\bword\(")(\w+)""", code)) - {"get"} <= french.page.keys()


def test_words_that_an_erratum_wrote_are_mended_under_its_date(decide):
    edit = {"action": "edit", "item": "la-brume"}
    decide(DECK, kind="erratum", date="2026-03-01", **edit, **{"field-0": "Reculez vers le quai de Kervazec."})
    data, entry = decide(**edit, **{"field-0": "Reculez vers le pont de Kervazec."})
    assert ("le pont" in text_of(data, 1), "date = 2026-03-01" in entry) == (True, True)


def test_a_doubt_is_answered_in_its_own_place_and_a_digit_with_its_number(decide):
    source = "LE PHARE\nAprés la méme manche, ajoutez +1 au dé, puis +l au tir.\n\nLA BRUME\nReculez.\n"
    data, _ = decide(source, action="type", text="+7", item="le-phare", question="0")
    assert text_of(data).endswith("+1 au dé, puis +7 au tir.")
    assert data["cards"][0]["doubts"] == []


def test_a_setting_that_loses_a_corrected_card_is_taken_back(decide):
    decide(DECK, action="keep", item="la-brume", question="0")
    assert decide(action="settings", kind="text", status=400)[0]["kind"] == "deck"


def test_the_page_keeps_the_flags_of_the_build(decide, write, data_of, client, tmp_path):
    write("corrections/d.toml", COMMENT)
    data_of(write("raw/d.txt", DECK), kind="text", typography=False)
    client.post(f"{client.root}doc/d/read")
    assert json.loads((tmp_path / "build/d/data.json").read_text("utf-8"))["kind"] == "text"
    data, _ = decide(action="settings", kind="deck")
    assert (data["kind"], "l'aube" in text_of(data)) == ("deck", True)


def test_a_file_is_closed_even_if_the_browser_hangs_up(client):
    reply = client.get(f"{client.root}icon/card", buffered=False)
    assert not [file for file in psutil.Process().open_files() if file.path.endswith("card.svg")]
    assert "<svg" in reply.text
