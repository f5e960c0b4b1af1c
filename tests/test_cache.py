import datetime
import io
import shutil

import pytest
from PIL import Image

from pipeline import build_document
from pipeline.storage.cache import Cache, digest_of
from pipeline.storage.workspace import Workspace, copy_theme

DECK = "LE PHARE\nAvancez aprés l'aube vers Zorglub.\n\nLA BRUME\nReculez de 2 cases.\n"
FIXES = 'game = "g"\ntheme = "t"\n[[set]]\ncard = "le-phare"\npicture = "p.png"\n'


def png(colour):
    saved = io.BytesIO()
    Image.new("RGB", (30, 20), colour).save(saved, "png")
    return saved.getvalue()


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_after_any_change_a_warm_build_equals_a_cold_one(write, tmp_path):
    source = write("raw/d.txt", DECK)
    write("corrections/d.toml", FIXES)
    write("corrections/games/g.toml", "")
    write("p.png", png("red"))
    write("paper.png", png("white"))
    css = (copy_theme(Workspace.find(tmp_path), "t", "ink-saving") / "theme.css").read_text("utf-8")
    erratum = '[[erratum]]\ndate = 2026-03-01\nfind = "2 cases"\nreplace = "3 cases"\n'
    changes = [
        ("raw/d.txt", DECK.replace("Reculez", "Fuyez"), {}),
        ("corrections/games/g.toml", 'terms = ["Zorglub"]', {}),
        ("corrections/d.toml", FIXES + erratum, {}),
        ("templates/t/theme.css", css + "p { background: url(../../paper.png) }", {}),
        ("paper.png", png("grey"), {}),
        ("p.png", png("blue"), {}),
        (None, None, {"as_of": datetime.date(2026, 1, 1)}),
        (None, None, {"size": "poker"}),
    ]
    before = files_in(build_document(source, workspace=tmp_path))
    for name, content, flags in changes:
        if name:
            write(name, content)
        warm = files_in(build_document(source, workspace=tmp_path, **flags))
        shutil.rmtree(tmp_path / "cold", ignore_errors=True)
        assert warm == files_in(build_document(source, workspace=tmp_path, out=tmp_path / "cold", **flags)), name
        assert warm["cards.pdf"] != before["cards.pdf"], name
        before = warm
    (tmp_path / "build/d/text.md").unlink()
    assert files_in(build_document(source, workspace=tmp_path, size="poker")) == before


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-1], lambda data: data[:-1] + b"!"])
def test_a_damaged_entry_is_a_miss(tmp_path, damage):
    cache = Cache(tmp_path)
    assert [cache.get("key", str, lambda: "first"), cache.get("key", str, lambda: "second")] == ["first"] * 2
    [entry] = tmp_path.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert cache.get("key", str, lambda: "third") == "third"


@pytest.mark.parametrize("size", [10, 300_000])
def test_a_file_that_is_replaced_at_once_by_another_of_its_size_has_another_digest(write, size):
    before = digest_of(path := write("scan", b"a" * size))
    write("new", b"b" * size).replace(path)
    assert digest_of(path) != before
