"""The original theme, on the sample scan: what is printed is measured on the real PDF."""

import datetime
import io
import json
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pikepdf
import pypdfium2 as pdfium
import pytesseract
import pytest
from PIL import Image

from pipeline import RetirageError, export_document, print_document, print_event
from pipeline.cli.terminal import summarise
from pipeline.jobs.build import Build
from pipeline.jobs.job import Job
from pipeline.model.corrections import Settings
from pipeline.model.printing import PrintOptions
from pipeline.render.facsimile.type.typeface import faces
from pipeline.review.previews import preview
from pipeline.storage.workspace import Workspace

SAMPLE = Path(__file__).parents[2] / "raw/exemple-cartes.pdf"
MM = 72 / 25.4
NIGHT, HEART, STORM = "vol-de-nuit-nuit", "coeur-vaillant-nuit", "orage-d-ete-nuit"
# Pixels of a shop page, at ten to a millimetre: the bleed, and the band in which the date goes.
BLEED, FOOT = 30, 65


@pytest.fixture(scope="session")
def read_once(tmp_path_factory):
    return tmp_path_factory.mktemp("original")


@pytest.fixture
def built(tmp_path, read_once, pixels_of):
    """Builds the sample with these corrections. Tests share the cache, so that it is read once."""
    (tmp_path / "corrections").mkdir()

    def built(corrections="", **flags):
        (tmp_path / "corrections/deck.toml").write_text(f'game = "exemple"\n{corrections}', "utf-8")
        job = Job(Workspace(tmp_path, read_once), "deck", Settings(**{"theme": "original"} | flags))
        Build(job).run(SAMPLE)
        ids = [card.id for card in job.result.cards]

        def printed(**options):
            return print_document(job.folder / "data.json", workspace=tmp_path, out=read_once, force=True, **options)

        pdf = printed(layout="shop")
        return SimpleNamespace(
            job=job,
            notes=" ".join(map(str, job.notices)),
            printed=printed,
            pdf=pdf,
            ids=ids,
            face=lambda name: pixels_of(pdf, 2 * ids.index(name))[BLEED:-BLEED, BLEED:-BLEED],
        )

    return built


def erratum(card, find, put, more="date = 2026-01-02"):
    kind = "erratum" if "date" in more else "fix"
    return f'[[{kind}]]\ncard = "{card}"\nfind = "{find}"\nreplace = "{put}"\n{more}\n'


def changed(one, other):
    return abs(one - other).max(axis=2) > 24


def read(pixels):
    picture = Image.fromarray(pixels.astype(np.uint8)).resize((pixels.shape[1] * 3 // 2, len(pixels) * 3 // 2))
    return " ".join(pytesseract.image_to_string(picture, "fra", "--psm 6").replace("’", "'").split())


def rules(face):
    return read(face[450 : -FOOT + BLEED, 34:-15])


def hidden_text(pdf, page):
    with pdfium.PdfDocument(pdf) as document:
        return " ".join(document[page].get_textpage().get_text_range().split())


def test_an_unchanged_card_is_its_scan_at_its_size_and_can_be_searched(built):
    deck = built()
    with pikepdf.open(io.BytesIO(deck.pdf)) as pdf:
        left, bottom, right, top = (float(side) / MM for side in pdf.pages[0].TrimBox)
    assert (right - left, top - bottom) == pytest.approx((63, 88), abs=0.1)
    face = deck.face(NIGHT)
    scan = Image.open(deck.job.folder / deck.job.result.cards[6].source.crop).resize(face.shape[1::-1])
    assert abs(face - np.asarray(scan))[20:-20, 20:-20].mean() < 8
    assert "Brûlez une chandele pour avancer de 2 cases." in hidden_text(deck.pdf, 12)
    assert "contrôler" in hidden_text(deck.pdf, 12)


def test_the_lines_between_cards_stay_out_of_the_bleed(built, pixels_of):
    deck = built()
    for index in range(len(deck.ids)):
        assert pixels_of(deck.pdf, 2 * index)[830:-2, 2:-2].min() > 180


def test_an_erratum_changes_its_word_and_nothing_else(built, tmp_path):
    before, after = built(), built(erratum(NIGHT, "2 cases", "7 cases"))
    assert all(np.array_equal(before.face(name), after.face(name)) for name in before.ids if name != NIGHT)
    difference = changed(before.face(NIGHT), after.face(NIGHT))
    assert 0 < difference.mean() < 0.03
    assert not difference[:450].any()
    assert "de 7 cases" in rules(after.face(NIGHT))
    assert "de 2 cases" in rules(before.face(NIGHT))
    text = hidden_text(after.pdf, 12)
    assert ("de 7 cases" in text, "de 2 cases" in text, "rév. 02/01/2026" in text) == (True, False, True)
    assert difference[-FOOT + BLEED :].any()
    assert after.job.result.cards[6].doubts == before.job.result.cards[6].doubts
    # With no cache at all.
    shutil.copytree(after.job.folder, tmp_path / "copy")
    assert print_document(tmp_path / "copy/data.json", workspace=tmp_path, layout="shop", force=True) == after.pdf


def test_a_title_a_cost_and_a_longer_paragraph(built):
    longer = "par partie, et seulement si votre ballon vole encore"
    entries = f'[[set]]\ndate = 2026-01-02\ncard = "{HEART}"\ntitle = "Sang froid"\nrole = "top-left"\ntext = "5"\n'
    before, after = built(), built(entries + erratum(HEART, "par partie", longer))
    face = after.face(HEART)
    assert "SANG FROID" in read(255 - face[10:105, 115:520])
    assert "VAILLANT" not in read(255 - face[10:105, 115:520])
    assert read(face[33:82, 45:90]) == "5"
    assert all(words in rules(face) for words in ("seulement si votre ballon vole encore.", "Sur un 6"))
    assert not changed(before.face(HEART), face)[125:435].any()
    assert "read back" not in after.notes


def test_a_fix_repaints_only_what_the_scan_really_shows(built):
    scan = built().face(NIGHT)
    typo = built(erratum(NIGHT, "chandele", "chandelle", ""))
    assert "une chandelle pour" in rules(typo.face(NIGHT))
    assert "rév." not in hidden_text(typo.pdf, 12)
    kept = built(erratum(NIGHT, "chandele", "chandelle", "repaint = false"))
    assert np.array_equal(kept.face(NIGHT), scan)
    assert "une chandelle pour" in hidden_text(kept.pdf, 12)
    stop = built(erratum(NIGHT, "tour-ci.", "tour-ci !", ""))
    assert np.array_equal(stop.face(NIGHT), scan)
    assert f"not repainted, on {NIGHT}" in stop.notes
    assert changed(built(erratum(NIGHT, "tour-ci.", "tour-ci !", "repaint = true")).face(NIGHT), scan).any()


def test_too_long_a_text_shrinks_and_then_is_an_error(built):
    before = built().face(NIGHT)
    face = built(erratum(NIGHT, "tour-ci.", "tour-ci." + " Le vent tourne au nord." * 11)).face(NIGHT)
    assert rules(face).count("tourne") == 11
    # It was broken at a line's end.
    assert re.search(r"vous contr.ler", rules(face))
    assert not changed(before, face)[:440].any()
    with pytest.raises(RetirageError, match=f'"objective" is too long .* on card "{NIGHT}"'):
        built(erratum(NIGHT, "tour-ci.", "tour-ci." + " Le vent tourne au nord." * 50))
    with pytest.raises(RetirageError, match=f"U\\+5B57.*{NIGHT}"):
        built(erratum(NIGHT, "2 cases", "2 字"))


def test_a_box_and_a_font_of_the_users(built, tmp_path):
    shutil.copy(faces()["Lilita One"][0].path, tmp_path / "mine.ttf")
    entries = erratum(STORM, "un colis", "deux colis") + f'[[area]]\ncard = "{STORM}"\npart = "objective"\n'
    before, moved = built().face(STORM), built(entries + "box = [5, 69, 58, 84]").face(STORM)
    assert "deux colis" in read(moved[685:845, 15:-15])
    assert moved[455:600, 20:-20].min() > 150 > before[455:600, 20:-20].min()
    usual, heavy = (built(entries + more).face(STORM) for more in ("", 'font = "mine.ttf"'))
    assert (heavy[450:].max(axis=2) < 100).sum() > (usual[450:].max(axis=2) < 100).sum() + 200
    for wrong, message in (('font = "none.ttf"', "none.ttf"), ("box = [9, 9, 2, 2]", r"deck\.toml:7.*no size")):
        with pytest.raises(RetirageError, match=message):
            built(entries + wrong)
    with pytest.raises(RetirageError, match=r'no part "objectif".*objective'):
        built('[[area]]\npart = "objectif"')


def test_words_that_do_not_read_back_are_a_doubt(built):
    # The last line is set on the night sky, in dark ink.
    entries = erratum(STORM, "annule cet effet", "supprime ce danger") + f'[[area]]\ncard = "{STORM}"\npart = "bonus"\n'
    entries += "box = [2, 14, 61, 18]\n"
    deck = built(entries)
    (doubt,) = deck.job.result.cards[4].doubts
    assert (doubt.reason, "supprime" in doubt.text) == ("repaint-unsure", True)
    assert "repaint-unsure" in (deck.job.folder / "data.json").read_text("utf-8")
    assert not built(f'{entries}[[accept]]\ncard = "{STORM}"\nreason = "repaint-unsure"').job.result.cards[4].doubts


def test_an_added_card_borrows_another_or_falls_back_on_the_theme(built, tmp_path):
    Image.new("RGB", (300, 200), "#e00000").save(tmp_path / "red.png")
    added = '[[add]]\ndate = 2026-01-02\ntitle = "{}"\nsections = [{{role = "Objectif", text = "{}"}}]\n'
    entries = added.format("Brume", "Perdez un tour et 1 [[icon-1]].") + f'like = "{STORM}"\npicture = "red.png"\n'
    deck = built(entries + added.format("Calme", "Rien ne bouge."))
    face = deck.face("brume")
    assert "Objectif : Perdez un tour" in rules(face)
    assert not any(word in rules(face) for word in ("pilote", "Bonus", "paratonnerre"))
    assert "BRUME" in read(255 - face[10:105, 115:520])
    assert abs(face[130:430, 20:-20] - (224, 0, 0)).max() < 12
    assert ((face[450:, :, 0] > 140) & (face[450:, :, 1] < 80)).sum() > 150
    assert "drawn by the deck's theme: calme" in deck.notes
    assert "Rien ne bouge." in hidden_text(deck.pdf, 20)


def test_stickers_are_the_changed_areas_at_their_true_size(built, pixels_of, pages_of):
    deck = built(erratum(NIGHT, "2 cases", "7 cases"), theme="historical")
    pdf = deck.printed(layout="stickers", copies=2)
    (page,) = pages_of(pdf)
    assert page.text.count("02/01/2026 · vol-de-nuit-nuit") == 2
    pixels = pixels_of(pdf)
    rows, columns = np.nonzero((pixels[..., 0] - pixels[..., 2] > 12) & (pixels[..., 0] > 200))
    assert 30 < np.ptp(rows) < 90
    assert "avancer de 7 cases" in read(pixels[rows.min() : rows.max(), columns.min() : columns.min() + 560])
    whole = pages_of(deck.printed(layout="shop", theme="original", only=[NIGHT]))[0]
    widths = [next(w.box[2] - w.box[0] for w in each.words if w.text == "avancer") for each in (page, whole)]
    assert widths[0] == pytest.approx(widths[1], abs=0.01)
    assert built(theme="historical").printed(layout="stickers") is None


def test_layouts_exports_events_and_the_preview(built, tmp_path, monkeypatch, read_once, pixels_of, pages_of):
    deck = built(erratum(NIGHT, "2 cases", "7 cases"))
    face, data = deck.face(NIGHT), deck.job.folder / "data.json"
    for layout, count in (("home", 1), ("duplex", 2), ("fold", 1)):
        pages = pages_of(deck.printed(layout=layout, since=datetime.date(2026, 1, 1)))
        assert (len(pages), "de 7 cases" in pages[0].text, "pilote" in pages[0].text) == (count, True, False)
    files = export_document(data, tmp_path / "png", workspace=tmp_path, out=read_once)
    for picture in (files[6], io.BytesIO(preview(deck.job, NIGHT, PrintOptions()))):
        assert abs(np.asarray(Image.open(picture).resize(face.shape[1::-1]), int) - face).mean() < 6
    shutil.copytree(deck.job.folder, tmp_path / "copy")
    (tmp_path / "event.toml").write_text(
        'name = "Coupe"\nplayers = 64\neach_player = "copy/data.json"\nlayout = "shop"'
    )
    monkeypatch.chdir(tmp_path)
    event = print_event(tmp_path / "event.toml", workspace=tmp_path, out=read_once, force=True)
    with pikepdf.open(io.BytesIO(event)) as pdf:
        streams = [each for each in pdf.objects if isinstance(each, pikepdf.Stream)]
        assert sum(each.get("/Filter") == "/DCTDecode" for each in streams) == 9
    assert "Coupe · Joueur 1" in hidden_text(event, 13)
    marked = changed(pixels_of(event, 13)[BLEED:-BLEED, BLEED:-BLEED], face)
    assert marked.any()
    assert not marked[35:-35, 35:-35].any()


def test_the_summary_offers_it_and_a_users_own_theme_of_that_name_comes_first(built, tmp_path, capsys):
    for theme, is_offered in (("historical", True), ("original", False)):
        summarise(Build(built(theme=theme).job), has_pdf=True)
        assert ("--theme original" in capsys.readouterr().err) == is_offered
    scan = built().face(NIGHT)
    shutil.copytree(SAMPLE.parents[1] / "templates/ink-saving", tmp_path / "templates/original")
    assert changed(built().face(NIGHT), scan).mean() > 0.3


def test_a_number_that_equals_the_cost_is_no_twin_of_it(built):
    card = json.loads((built().job.folder / "data.json").read_text("utf-8"))["cards"][2]
    assert (card["number"], card["sections"][0]["text"]) == ("3", "3")
