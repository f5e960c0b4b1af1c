"""Players' names, from a list that an organiser exported or typed."""

import re
from itertools import zip_longest
from pathlib import Path

from pipeline.errors import Message, Notice, RetirageError
from pipeline.ocr.data.delimited import Rows, csv_rows
from pipeline.ocr.data.workbook import read_workbook
from pipeline.storage.textfile import read_text, without_fences
from pipeline.text.normalise import slug, visible

_FIRST_NAMES = {"prenom", "prenoms", "first-name", "firstname"}
_NAMES = {
    *("nom", "noms", "name", "names", "nom-de-famille", "last-name", "lastname", "surname", "nom-complet", "full-name"),
    *("nom-prenom", "prenom-nom", "nom-et-prenom", "prenom-et-nom", "joueur", "joueurs", "joueuse", "player"),
    *("players", "player-name", "participant", "participants", "inscrit", "inscrits"),
}
_NICKNAMES = {"pseudo", "pseudos", "nickname", "nick"}
# A form's columns are its questions: "Votre nom et prénom".
_AROUND_A_HEADING = re.compile(
    r"^(?:quel-est-|what-is-)?(?:votre|vos|ton|your)-|-d(?:u|e-la)-(?:joueur|joueuse|participante?)|-\d$"
)
_MOST_ROWS_ABOVE_HEADER = 6


def read_players(path: Path, notices: list[Notice] | None = None, is_pasted: bool = False) -> list[str]:
    """From the columns with a name's heading, or else one name to a line. Each row that is left out is a notice."""
    notices = [] if notices is None else notices
    rows = [cells for row in _rows_in(path, notices) if any(cells := [" ".join(visible(cell).split()) for cell in row])]
    header = _header_row(rows)
    # People type names on one line. In a file that is one player's row, and two cells may be one player's two names.
    if is_pasted and header is None and len(rows) == 1 and _width(rows[0]) > 2 and not _holds_an_address(rows[0]):
        rows = [[cell] for cell in rows[0] if cell]
    if header is None and any(
        sum(bool(c) and not c.isdigit() for c in row) > 2 or _holds_an_address(row) for row in rows
    ):
        raise RetirageError.of("names-unclear", path)
    head = [] if header is None else rows[header]
    names, left_out = [], rows[: header or 0]
    for row in (row for row in rows[0 if header is None else header + 1 :] if row != head):
        own = [name for name in _names_in(row, head) if name and slug(name) != "total"]
        names += own
        left_out += [] if own else [row]
    notices += [Message.of("no-player", file=path, row=" ".join(filter(None, row))) for row in left_out]
    if not names:
        raise RetirageError.of("no-names", path)
    return names


def _rows_in(path: Path, notices: list[Notice]) -> Rows:
    if path.suffix.lower() != ".xlsx":
        text = without_fences(read_text(path))
        return csv_rows(text, path, lambda rows: len(rows[_header_row(rows) or 0]) > 1, keeps_stray_quotes=True)
    if not path.is_file():
        raise RetirageError.of("no-file", path)
    tabs = read_workbook(path, notices)
    notices += [Message.of("first-tab-only", file=path)] if len(tabs) > 1 else []
    return tabs[0].rows if tabs else []


def _header_row(rows: Rows) -> int | None:
    """Only a title may stand above it, and a title is narrower or is itself a heading: a player may be called Nick."""
    found = None
    for index, row in enumerate(rows[:_MOST_ROWS_ABOVE_HEADER]):
        # "Joueur 1", by itself, is a player.
        if _width(row) == 1 and re.search(r"\d", "".join(row)):
            continue
        is_widest = all(_width(row) > _width(above) for above in rows[:index])
        if _names_a_player(row) and (is_widest or (_width(row) == 1 and _headed(row, _NAMES) and index < 2)):
            found = index
    return found


def _width(row: list[str]) -> int:
    return sum(map(bool, row))


def _holds_an_address(row: list[str]) -> bool:
    return any(re.fullmatch(r"\S+@\S+\.\w+", cell) for cell in row)


def _names_in(row: list[str], head: list[str]) -> list[str]:
    """Several, where the headings come again: a team, or a table's pairing. One who gave no name goes by a nickname."""
    if not head:
        groups = [[cell for cell in row if cell and not cell.isdigit()] or list(filter(None, row))[-1:]]
    else:
        cells = dict(enumerate(row))
        columns = zip_longest(*(_headed(head, names) for names in (_FIRST_NAMES, _NAMES, _NICKNAMES)), fillvalue=-1)
        groups = [[cells.get(x, "") for x in own] for own in columns]
        groups = [own[:2] if any(own[:2]) else own[2:] for own in groups]
    return [re.sub(r"^(?:\d+\s*[.)-]|[-•*])\s+", "", " ".join(filter(None, own))) for own in groups]


def _names_a_player(row: list[str]) -> bool:
    return bool(_headed(row, _FIRST_NAMES | _NAMES | _NICKNAMES))


def _headed(row: list[str], names: set[str]) -> list[int]:
    """The first column with one of those headings, and any that repeat it."""
    keys = [_AROUND_A_HEADING.sub("", slug(cell)) for cell in row]
    first = next((key for key in keys if key in names), None)
    return [x for x, key in enumerate(keys) if key == first]
