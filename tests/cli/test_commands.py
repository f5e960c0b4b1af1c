import json
import os
from pathlib import Path

import pikepdf
import pytest

ROOT = Path(__file__).parents[2]
DECK = "LE PHARE\nAvancez aprés l'aube.\n\nLA BRUME\nReculez vers le port de Zorglub.\n"


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_the_stages_one_by_one_equal_a_build(retirage, write, tmp_path):
    write("raw/d.txt", DECK)
    assert "Run `retirage correct` first" in retirage("structure", "d").stderr
    assert [retirage(stage).returncode for stage in ("ocr", "correct", "structure", "render")] == [0] * 4
    retirage("build", "--out", "whole")
    assert files_in(tmp_path / "build/d") == files_in(tmp_path / "whole/d")
    assert 'accent: "aprés" → "après"' in (tmp_path / "build/d/changes.txt").read_text("utf-8")


def test_bad_files_get_one_message_each_and_harm_nothing(retirage, write, tmp_path):
    write("raw/good.txt", DECK)
    write("raw/later.txt", DECK)
    retirage("build")
    earlier = files_in(tmp_path / "build/later")
    scan = (ROOT / "raw/exemple-cartes.pdf").read_bytes()
    bad = {
        "later.txt": b" \n",
        "empty.pdf": b"",
        "cut.pdf": scan[:300],
        "fake.png": b"hello",
        "notes.docx": b"PK",
        "zip.xlsx": b"PK",
    }
    for name, content in bad.items():
        write(f"raw/{name}", content)
    with pikepdf.open(ROOT / "raw/exemple-cartes.pdf") as pdf:
        pdf.save(tmp_path / "raw/locked.pdf", encryption=pikepdf.Encryption(user="a", owner="a"))
    done = retirage("build")
    errors = [line for line in done.stderr.splitlines() if line.startswith("error: ")]
    assert done.returncode == 1
    assert sorted(Path(line.split(": ")[1]).name for line in errors) == sorted([*bad, "locked.pdf"])
    assert "locked.pdf: this PDF is encrypted" in done.stderr
    assert "good: 2 cards" in done.stderr
    assert str(Path("build/good/cards.pdf")) in done.stderr
    assert files_in(tmp_path / "build/later") == earlier


def test_strict_fails_on_a_doubt_and_wrong_usage_is_2(retirage, write):
    write("d.txt", DECK)
    assert retirage("build", "d.txt", "--strict").returncode == 1
    assert retirage("build", "d.txt", "--grid", "nine").returncode == 2
    assert 'Did you mean "infinity"' in retirage("build", "d.txt", "--game", "infinty").stderr


@pytest.mark.parametrize("arguments", [["doctor"], ["ocr", str(ROOT / "raw/exemple-cartes.pdf")]])
def test_a_missing_tesseract_is_named_with_its_command(retirage, arguments):
    done = retirage(*arguments, env=os.environ | {"PATH": ""})
    assert done.returncode == 3
    assert "Tesseract is not installed. Install it with: " in done.stdout + done.stderr


def test_fix_is_a_filter_with_a_diff_and_a_log(retirage, tmp_path):
    text = "Il doit étre prét.\r\n\r\nFin.\r\n".encode("cp1252")
    bare = os.environ | {"PATH": "", "LC_ALL": "C"}
    assert retirage("fix", "--log", "log.json", stdin=text, env=bare).stdout == "Il doit être prêt.\n\nFin.\n"
    assert [c["after"] for c in json.loads((tmp_path / "log.json").read_text("utf-8"))["changes"]] == [
        "être",
        "prêt",
    ]
    assert "\n+Il doit être prêt.\n" in retirage("fix", "-", "--diff", stdin=text).stdout


def test_a_drafted_glossary_is_a_game_that_settles_its_terms(retirage, write):
    write("raw/d.txt", DECK + "Saluez Zorglub.\n")
    retirage("build")
    write("corrections/games/mine.toml", retirage("glossary", "d").stdout)
    write("raw/d.txt", DECK)
    assert retirage("build", "--game", "mine", "--strict").returncode == 0


def test_several_processes_render_the_same_bytes_as_one(retirage, write, tmp_path):
    write("raw/d.csv", "titre;texte\n" + "".join(f"CARTE {number};Piochez.\n" for number in range(19)))
    for jobs in "12":
        retirage("build", "--jobs", jobs, "--out", jobs, "--theme", "ink-saving")
    assert files_in(tmp_path / "1/d") == files_in(tmp_path / "2/d")
