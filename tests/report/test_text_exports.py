import docx
import pytest
from docx.oxml.ns import qn
from hypothesis import given
from hypothesis import strategies as st

from pipeline import export_document
from pipeline.compare.worddiff import word_diff
from pipeline.errors import RetirageError
from pipeline.model.document import Card, Deck, Section
from pipeline.report.bbcode import as_bbcode
from pipeline.text.markup import escape, pieces_to_strike

DECK = """titre;coût;effet
PHARE;2;"Gagnez 2 [[coin]] et **avancez** :
- vers le port ;
- ou [url=x]ici[/url] <b>."
BRUME;3;Subissez -1 au dé.
"""
SHEET = "Vent\t\t\nLieu\tJour\tNuit\nMer\tFort\t\nPort\tNul\tNul\n"
ERRATUM = (
    '[[erratum]]\ndate = 2026-03-01\ncard = "brume"\nfind = "-1 au dé"\nreplace = "+2 en tout"\nnote = "Trop dur."\n'
)


@pytest.fixture
def exported(write, tmp_path):
    def exported(name, content, to):
        [path] = export_document(write(f"raw/{name}", content).stem, tmp_path / "out", to=to, workspace=tmp_path)
        return path

    return exported


def test_a_deck_has_real_headings_lists_and_icons(exported):
    file = docx.Document(exported("d.csv", DECK, "docx"))
    styled = [(p.style.name, " ".join(p.text.split())) for p in file.paragraphs]
    assert [text for style, text in styled if style == "Heading 1"] == ["PHARE", "BRUME"]
    assert [text for style, text in styled if style == "List Bullet"] == ["vers le port ;", "ou [url=x]ici[/url] <b>."]
    assert ("Normal", "Coût : 2") in styled
    assert "avancez" in [run.text for p in file.paragraphs for run in p.runs if run.bold]
    assert [shape._inline.docPr.get("descr") for shape in file.inline_shapes] == ["coin"]
    assert {each.get(qn("w:val")) for each in file.styles.element.iter(qn("w:lang"))} == {"fr"}


def test_merged_cells_are_merged_or_repeated(exported, write):
    write("corrections/d.toml", '[[cell]]\ntable = "vent"\nrow = 2\ncolumn = 2\ncolspan = 2\n')
    [table] = docx.Document(exported("d.txt", SHEET, "docx")).tables
    assert [[(tc.grid_span, len(tc.p_lst)) for tc in row._tr.tc_lst] for row in table.rows][1] == [(1, 1), (2, 1)]
    assert "[td]Fort[/td][td]Fort[/td][/tr]" in exported("d.txt", SHEET, "bbcode").read_text("utf-8")


def test_a_forum_gets_lists_and_none_of_the_users_tags(exported):
    text = exported("d.csv", DECK, "bbcode").read_text("utf-8")
    assert all(each in text for each in ("[b]avancez[/b]", "[list]\n[*]vers le port", "(coin)"))
    assert "[url" not in text and "[/url" not in text


@given(st.text("[]/*burl= ", max_size=20))
def test_no_text_opens_a_tag(text):
    card = Card(id="a", title="", sections=[Section("text", escape(f"x{text}"))])
    body = as_bbcode(Deck(cards=[card]), [card]).split("\n")[-2]
    assert body.replace("\u2060", "") == f"x{text}"
    assert not any(f"[{start}" in body for start in "/*burl")


def test_text_has_no_scan_to_search(exported):
    with pytest.raises(RetirageError, match="no scan"):
        exported("d.csv", DECK, "searchable")


def test_a_notice_is_a_real_document_with_its_note_and_legible_signs(retirage, write, tmp_path, pages_of):
    write("raw/d.csv", DECK)
    write("corrections/d.toml", ERRATUM)
    assert [retirage("diff", "d", "-o", name).returncode for name in ("x.docx", "x.pdf", "x.odt")] == [0, 0, 1]
    assert not (tmp_path / "x.odt").exists()
    *_, title, change, note = docx.Document(tmp_path / "x.docx").paragraphs
    assert (title.text, note.text) == ("BRUME", "Trop dur.")
    assert [run.text.strip() for run in change.runs if run.font.strike and run.text.strip()] == ["au dé"]
    [page] = pages_of(tmp_path / "x.pdf")
    assert page.text.index("BRUME") < page.text.index("Trop dur.")
    (left, top, right, bottom), (x, y, *_) = (next(w.box for w in page.words if w.text == t) for t in ("-1", "au"))
    level = [line for line in page.lines if top + 1 < line[1] == line[3] < bottom - 1]
    assert any(line[0] <= x + 0.5 < line[2] for line in level) and y
    assert not any(line[0] < right - 0.3 and line[2] > left + 0.3 for line in level)


@pytest.mark.parametrize(
    ("old", "new"), [("Gagnez 2 ETATS ici", "Gagnez 3 ÉTATS là"), ("au port: deux", "au quai\u00a0: trois")]
)
def test_the_old_text_keeps_its_spaces_and_accents(old, new):
    runs = word_diff(old, new)
    assert "".join(words for edit, words in runs if edit != "added") == old
    assert "".join(words for edit, words in runs if edit != "removed") == new


@given(st.text("ab 12+-−,", max_size=15))
def test_no_digit_and_no_plus_is_struck(words):
    pieces = pieces_to_strike(words)
    assert "".join(piece for piece, _ in pieces) == words
    assert not set("12+−") & set("".join(piece for piece, is_struck in pieces if is_struck))
