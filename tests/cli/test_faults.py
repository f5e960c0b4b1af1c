"""Interruptions, a failing Tesseract, a full disk, rival builds and oversized input."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import openpyxl
import pikepdf
import psutil
import pytest
from PIL import Image

from benchmarks.sheets import rasterised
from pipeline import RetirageError, build_document
from pipeline.render.html.fonts import font_faces

RETIRAGE = Path(sys.executable).parent / "retirage"
DECK = "LE PHARE\nAvancez vers le port.\n\nLA BRUME\nReculez.\n"
# Logs each picture that it is given. Once the first page is in the cache, it does as $FAULT says.
TESSERACT = """#!/bin/sh
case $1 in -*) exec {real} "$@";; esac
cksum < "$1" >> {folder}/read.log
if [ -n "$FAULT" ] && ls {folder}/build/.cache/ | grep -Eq '^[0-9a-f]{{32}}$'; then
    echo $$ > {folder}/pid
    [ "$FAULT" = crash ] && kill -9 $$
    exec {python} -c 'import time; time.sleep(50)' "$@"
fi
exec {real} "$@"
"""


@pytest.fixture(scope="module")
def pages():
    css = f"""{font_faces(["Fira Sans"])} @page {{ size: 63mm 88mm; margin: 5mm }} body {{ font: 10pt "Fira Sans" }}"""
    return [rasterised(f"<h2>{title}</h2><p>Avancez vers le {title.lower()}.</p>", css) for title in ("PHARE", "QUAI")]


@pytest.fixture
def start(pages, write, tmp_path):
    """Starts reading a scan of two pages, with a Tesseract that may fail on the second."""
    script = TESSERACT.format(real=shutil.which("tesseract"), folder=tmp_path, python=sys.executable)
    write("bin/tesseract", script).chmod(0o755)
    pages[0].save(write("raw/d.tif", b""), save_all=True, append_images=pages[1:])

    def start(fault, **more):
        env = os.environ | {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}", "FAULT": fault, **more}
        command = [RETIRAGE, "ocr", "--jobs", "1", "--lang", "fr"]
        return subprocess.Popen(command, cwd=tmp_path, env=env, stderr=subprocess.PIPE, text=True)

    return start


def stuck_tesseract(folder):
    for _ in range(1200):
        if (folder / "pid").exists() and (pid := (folder / "pid").read_text()):
            return psutil.Process(int(pid))
        time.sleep(0.05)
    pytest.fail("Tesseract was never given the second page")


@pytest.mark.parametrize(
    ("fault", "sent", "code", "message"),
    [
        ("crash", None, 1, "d.tif: Tesseract failed"),
        ("hang", None, 1, "d.tif: Tesseract failed (Tesseract process timeout)"),
        ("hang", signal.SIGINT, 130, "Interrupted"),
        ("hang", signal.SIGTERM, 130, "Interrupted"),
        ("hang", signal.SIGKILL, -9, ""),
    ],
)
def test_after_a_fault_the_next_run_carries_on(start, tmp_path, fault, sent, code, message):
    source = (tmp_path / "raw/d.tif").read_bytes()
    process = start(fault, **({} if sent else {"RETIRAGE_PATIENCE": "3"}))
    if sent:
        tesseract = stuck_tesseract(tmp_path)
        process.send_signal(sent)
    said = process.communicate(timeout=40)[1]
    assert (process.returncode, message in said, "Traceback" in said) == (code, True, False)
    if sent == signal.SIGKILL:
        # Nothing can be done on a kill. A real Tesseract ends by itself, with its few lines.
        tesseract.kill()
    else:
        assert not psutil.pid_exists(int((tmp_path / "pid").read_text()))
    assert not (tmp_path / "build/d").exists()
    first_page = (tmp_path / "read.log").read_text().split("\n")[0]
    assert "d: read" in start("").communicate()[1]
    assert (tmp_path / "read.log").read_text().split("\n").count(first_page) == 1
    assert all(title in (tmp_path / "build/d/ocr.txt").read_text("utf-8") for title in ("PHARE", "QUAI"))
    assert ((tmp_path / "raw/d.tif").read_bytes(), (tmp_path / "corrections").exists()) == (source, False)


def test_a_full_disk_leaves_the_earlier_output(write, tmp_path, monkeypatch):
    folder = build_document(write("raw/d.txt", DECK), workspace=tmp_path)
    earlier = {path: path.read_bytes() for path in folder.iterdir()}
    write_bytes = Path.write_bytes

    def write_until_full(path, data):
        if data.startswith(b"%PDF"):
            write_bytes(path, data[:10])
            raise OSError(errno.ENOSPC, "No space left on device")
        return write_bytes(path, data)

    source = write("raw/d.txt", DECK + "Fuyez.")
    monkeypatch.setattr(Path, "write_bytes", write_until_full)
    with pytest.raises(RetirageError, match=r"cards\.pdf: cannot be written \(No space"):
        build_document(source, workspace=tmp_path)
    assert {path: path.read_bytes() for path in folder.iterdir()} == earlier
    assert not list(tmp_path.rglob("*.part"))


def test_two_builds_at_once_in_the_c_locale_leave_one_whole_set(write, tmp_path, pages_of):
    write("raw/jeu d’été.txt", DECK)
    write("raw/jeu d’été.csv", "titre;texte\nArc;Tirez.\n")
    env = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    commands = ([RETIRAGE, "build", "--size", size] for size in ("mini", "tarot"))
    rivals = [subprocess.Popen(command, cwd=tmp_path, env=env, stderr=subprocess.PIPE) for command in commands]
    said = [rival.communicate()[1] for rival in rivals]
    assert [rival.returncode for rival in rivals] == [0, 0], said
    folder = tmp_path / "build/jeu d’été-txt"
    title = next(word for word in pages_of(folder / "cards.pdf")[0].words if word.text == "PHARE")
    assert (title.box[3] - title.box[1] < 4.2) == ('"size": "mini"' in (folder / "data.json").read_text("utf-8"))
    assert (tmp_path / "build/jeu d’été-csv/cards.pdf").exists()


def too_many_pages(path):
    with pikepdf.new() as pdf:
        for _ in range(501):
            pdf.add_blank_page()
        pdf.save(path)


def huge_picture_inside(path):
    with pikepdf.new() as pdf:
        picture = pdf.make_stream(
            b"", Subtype=pikepdf.Name.Image, Width=60_000, Height=60_000, BitsPerComponent=1, ImageMask=True
        )
        page = pdf.add_blank_page()
        page.Resources, page.Contents = pikepdf.Dictionary(XObject={"/I": picture}), pdf.make_stream(b"/I Do")
        pdf.save(path)


def huge_merge(path):
    workbook = openpyxl.Workbook()
    workbook.active.merged_cells.add("A1:B2")
    workbook.save(path.with_suffix(".zip"))
    with zipfile.ZipFile(path.with_suffix(".zip")) as small, zipfile.ZipFile(path, "w") as large:
        for name in small.namelist():
            large.writestr(name, small.read(name).replace(b"A1:B2", b"A1:XFD1048576"))


def sparse(path):
    with path.open("wb") as file:
        file.truncate(2_100_000_000)


@pytest.mark.parametrize(
    ("name", "make", "message"),
    [
        ("d.pdf", too_many_pages, "over the limit of 500"),
        ("d.pdf", huge_picture_inside, "over 300 million pixels"),
        ("d.png", lambda path: Image.new("1", (18_000, 18_000)).save(path), "over 300 million pixels"),
        ("d.tif", sparse, "over 2000 MB"),
        ("d.txt", sparse, "over 20 MB"),
        ("d.xlsx", huge_merge, "over 200,000 cells"),
        ("d.csv", lambda path: path.write_text("titre;copies\nArc;1001"), "up to 1000"),
        ("d.csv", lambda path: path.write_text("titre;texte\n" + "Arc;Tirez.\n" * 5001), "over the limit of 5000"),
    ],
)
def test_what_is_past_a_limit_is_refused_before_any_work(tmp_path, name, make, message):
    make(tmp_path / name)
    with pytest.raises(RetirageError, match=message):
        build_document(tmp_path / name, workspace=tmp_path)


def test_review_prints_its_address_and_stops_on_ctrl_c(tmp_path):
    command = [RETIRAGE, "review", "--no-browser"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        assert server.stdout.readline().startswith("http://127.0.0.1:")
        server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.communicate(timeout=20)[1]
