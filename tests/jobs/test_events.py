import re
from collections import Counter, defaultdict

import pypdfium2 as pdfium
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline import print_event
from pipeline.errors import RetirageError
from pipeline.jobs.roster import read_players
from pipeline.render.impose.eventjob import in_cutting_order

DECK = (
    "titre;couleur;texte\n"
    + "".join(f"CARTE{n};{'vert' if n < 20 else 'rouge'};Piochez.\n" for n in range(40))
    + "CARTE40;;Règles.\n"
)


def texts_of(path):
    with pdfium.PdfDocument(path) as pdf:
        return [" ".join(page.get_textpage().get_text_bounded().split()) for page in pdf]


def slots_of(path):
    """Page by page and slot by slot: the card's number and its owner."""
    with pdfium.PdfDocument(path) as pdf:
        for page in list(pdf)[1:]:
            words = page.get_textpage()
            boxes = ((10.5 + 63 * x, 192.5 - 88 * y, 73.5 + 63 * x, 280.5 - 88 * y) for y in range(3) for x in range(3))
            texts = (words.get_text_bounded(*(side * 72 / 25.4 for side in box)) for box in boxes)
            yield [
                (int(m[1]), m[2].strip()) if (m := re.search(r"(?s)CARTE(\d+).*Open · ([^\r\n]*)", t)) else None
                for t in texts
            ]


def test_64_players_get_every_card_once_and_cut_stacks_are_sorted_decks(retirage, write, tmp_path):
    write("raw/d.csv", DECK)
    write("event.toml", 'name = "Open"\nplayers = 64\neach_player = "d"\ntheme = "ink-saving"\n')
    assert retirage("event", "event.toml", "-o", "open.pdf").returncode == 0
    pages = list(slots_of(tmp_path / "open.pdf"))
    cover = texts_of(tmp_path / "open.pdf")[0]
    stacks = [(int(a) - 2, int(b) - 1) for a, b in re.findall(r"(\d+)–(\d+)", cover.partition("ces liasses")[2])]
    piled = [page[slot] for start, end in stacks for slot in range(9) for page in pages[start:end] if page[slot]]
    assert piled == [(card, f"Joueur {player}") for player in range(1, 65) for card in range(41)]
    assert (len(pages), "2624 cartes" in cover, "Total 292" in cover) == (292, True, True)
    assert (tmp_path / "open.pdf").stat().st_size < 10_000_000

    write("joueurs.csv", "Inscriptions\n\nNom;Prénom;Mail\nÉluard;Zoé;z@example.org\n<b>;*Lu*;\n".encode("cp1252"))
    write("event.toml", 'name = "Open"\nplayers = "joueurs.csv"\neach_player = "d:rouge"\ntheme = "ink-saving"\n')
    for late, owners in (([], ["1. Zoé Éluard", "2. *Lu* <b>"]), (["--player", "Léa"], ["3. Léa"])):
        retirage("event", "-o", "open.pdf", *late)
        hands = defaultdict(Counter)
        for card, owner in (slot for page in slots_of(tmp_path / "open.pdf") for slot in page if slot):
            hands[owner][card] += 1
        assert hands == {owner: Counter(range(20, 41)) for owner in owners}


def test_a_duplex_job_keeps_sheets_and_the_notice_on_paper_of_their_own(retirage, write, tmp_path):
    write("raw/d.csv", "titre;texte\nARC;Tirez 2 fois.\n")
    write("raw/aide.txt", "Aide\n\nVent\tEffet\nNord\tFroid\n")
    write("corrections/d.toml", '[[erratum]]\ndate = 2026-01-01\nfind = "2 fois"\nreplace = "3 fois"\n')
    write("logo.svg", '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle cx="4" cy="4" r="4"/></svg>')
    plan = 'name = "Open"\ndate = 14/03/2027\nlogo = "logo.svg"\nplayers = ["A", "B"]\nspares = 1\nlayout = "duplex"\n'
    write("event.toml", plan + 'each_player = "d"\neach_table = "2x aide"\n')
    assert retirage("event").returncode == 0
    cover, *pages = texts_of(tmp_path / "build/open.pdf")
    assert all(words in cover for words in ("14/03/2027", "recto verso", "3–4", "5–8", "9–10"))
    assert (pages[1].count("ARC"), "Réserve 1" in pages[1]) == (3, True)
    assert [page.partition(" ")[0] for page in (pages[0], *pages[3:])] == ["", "Aide", "", "Aide", "", "Errata", ""]


def test_a_doubted_number_is_not_printed_unless_forced(retirage, write):
    doubt = '{"text": "2", "reason": "number-unsure", "suggestions": []}'
    write(
        "data.json",
        f'{{"kind": "deck", "cards": [{{"id": "a", "title": "A", "doubts": [{doubt}]}}, {{"id": "b", "title": "B"}}]}}',
    )
    write("event.toml", 'name = "Open"\nplayers = 1\neach_player = "data.json"\n')
    for command in (["print", "data.json"], ["event"]):
        assert "a number is still in doubt" in retirage(*command).stderr
    assert [retirage("print", "data.json", *more).returncode for more in (["--force"], ["--only", "b"])] == [0, 0]


@given(st.integers(1, 200), st.integers(1, 20))
def test_piles_put_together_are_in_order(count, slots):
    order = in_cutting_order(range(1, count + 1), slots)
    assert [item for slot in range(slots) for item in order[slot::slots] if item] == list(range(1, count + 1))
    assert len(order) - count < slots


@pytest.mark.parametrize(
    "content",
    [
        "Zoé Roy\r\nLéo Blanc\r\n",
        "Joueurs\n\nZoé Roy\n\nLéo Blanc",
        "N°,PRÉNOM,NOM,Club\n1,Zoé,Roy,A\n2,Léo,Blanc,B\n,,,\n",
        'sep=;\n"Name";"Faction"\n"Zoé Roy";"x, y"\n"Léo Blanc";"z, t"\n',
        "1. Zoé Roy\n2. Léo Blanc\n",
        "Horodateur,Votre nom et prénom,Club\n1/3,Zoé Roy,A\n2/3,Léo Blanc,B\n",
        "1\tZoé Roy\n2\tLéo Blanc\n",
    ],
)
def test_lists_of_players_as_people_save_them(write, content):
    assert read_players(write("j.csv", content.encode("utf-16"))) == ["Zoé Roy", "Léo Blanc"]


def test_a_list_with_no_clear_column_of_names_is_refused(write):
    with pytest.raises(RetirageError, match="which column"):
        read_players(write("j.csv", "Zoé Roy;Lyon;Rouge\n"))


SMALL = (
    "titre;couleur;texte\nPHARE;vert;Avancez de 2 cases.\nBRUME;rouge;Reculez de 2 cases.\nQUAI;bleu;Restez 2 tours.\n"
)
ROUNDS = "".join(f'[[round]]\neach_player = "d:{variant}"\n' for variant in ("vert", "vert", "rouge"))


@pytest.fixture
def event_of(write, tmp_path, pages_of):
    write("raw/d.csv", SMALL)
    write("raw/aide.txt", "Vent\t\nLieu\tJour\nMer\tFort\n")
    erratum = '[[erratum]]\ndate = 2026-03-01\ncard = "{}"\nfind = "2"\nreplace = "3"\nnote = "{}"\n'
    write("corrections/d.toml", erratum.format("phare-vert", "Trop lent.") + erratum.format("quai-bleu", "Trop court."))

    def event_of(keys, **options):
        file = write("e.toml", f'name = "Été"\nplayers = 2\neach_table = "aide"\ntheme = "ink-saving"\n{keys}')
        return pages_of(print_event(file, workspace=tmp_path, **options))

    return event_of


def test_rounds_print_each_deck_once_and_the_notice_only_what_is_in_play(event_of):
    cover, green, red, _, notice = event_of(ROUNDS)
    assert "vert · Joueurs · rondes 1, 2" in cover.text
    assert (green.text.count("PHARE"), green.text.count("rondes 1, 2"), red.text.count("ronde 3")) == (2, 2, 2)
    assert [words in notice.text for words in ("PHARE", "Trop lent", "QUAI", "Trop court")] == [True] * 2 + [False] * 2


def test_card_stock_and_plain_paper_are_two_files_of_their_own_sizes(event_of):
    keys = 'each_player = "d"\npaper = "a3"\nplain_paper = "a4"\nlayout = "duplex"\n'
    cards, paper = event_of(keys, part="cards"), event_of(keys, part="paper")
    assert [round(max(page.size)) for page in (*cards, *paper)] == [420] * 2 + [297] * 3
    assert all(words in paper[0].text for words in ("1–2 (cartes)", "A3 cartonné", "2 (papier)", "A4 ordinaire"))


@pytest.mark.parametrize("bleed", [0, 1.5])
def test_a_shops_cover_gives_both_sides_the_trim_and_the_bleed(event_of, bleed):
    cover, front, *_ = event_of(f'each_player = "d"\nlayout = "shop"\nbleed = {bleed}\n')
    assert all(words in cover.text for words in ("recto verso", "63 × 88 mm", f"{bleed} mm".replace(".", ",")))
    assert "recto seul" not in cover.text and "A4 cartonné" not in cover.text
    assert front.size == pytest.approx((63 + 2 * bleed, 88 + 2 * bleed), abs=0.01)


def test_an_accent_on_a_capital_is_whole_in_the_owners_mark(write, tmp_path):
    write("raw/d.csv", SMALL)

    def ink_of(name):
        keys = f'name = "{name}"\nplayers = 1\neach_player = "d:vert"\nlayout = "shop"\ntheme = "ink-saving"\n'
        with pdfium.PdfDocument(print_event(write("e.toml", keys), workspace=tmp_path)) as pdf:
            return pdf[1].render(scale=20 * 25.4 / 72).to_numpy().min(axis=2) < 160

    accent = (ink_of("É") != ink_of("E")).any(axis=1)
    # Some 0.3 mm, at 20 pixels to a millimetre.
    assert accent.sum() >= 5
