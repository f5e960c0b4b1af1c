"""Players' names, from a list that an organiser exported or typed."""

import csv
import io
import re
from pathlib import Path

from pipeline.errors import RetirageError
from pipeline.storage.textfile import read_text, without_fences
from pipeline.text.normalise import slug

_FIRST_NAMES = {"prenom", "prenoms", "first-name", "firstname"}
_NAMES = {
    *("nom", "noms", "name", "names", "nom-de-famille", "last-name", "lastname", "surname", "nom-complet", "full-name"),
    *(
        "nom-prenom",
        "prenom-nom",
        "nom-et-prenom",
        "prenom-et-nom",
        "joueur",
        "joueurs",
        "joueuse",
        "nom-du-joueur",
        "player",
    ),
    *("players", "player-name", "participant", "participants", "inscrit", "inscrits"),
}
_NICKNAMES = {"pseudo", "pseudos", "nickname", "nick"}


def read_players(path: Path) -> list[str]:
    """From the columns with a name's heading, or else one name to a line."""
    text = re.sub(r"(?i)\Asep=.\n", "", without_fences(read_text(path)))
    separator = max(";\t,", key=lambda mark: sum(mark in line for line in text.split("\n")))
    try:
        table = [[" ".join(cell.split()) for cell in row] for row in csv.reader(io.StringIO(text), delimiter=separator)]
    except csv.Error as error:
        raise RetirageError(f"not valid CSV ({error})", "Save it again from the spreadsheet.", path) from error
    rows = [row for row in table if any(row)]
    heads = [index for index, row in enumerate(rows[:6]) if _name_columns(row)]
    if heads:
        head, body = rows[heads[-1]], rows[heads[-1] + 1 :]
        rows = [[row[x] for x in _name_columns(head) if x < len(row)] for row in body if row != head]
    elif any(sum(bool(cell) and not cell.isdigit() for cell in row) > 2 or "@" in "".join(row) for row in rows):
        raise RetirageError("it is not clear which column holds the names", 'Head it "nom" or "name".', path)
    names = [" ".join(cell for cell in row if cell and not cell.isdigit()) for row in rows]
    names = [re.sub(r"^(?:\d+\s*[.)-]|[-•*])\s+", "", name) for name in names]
    if not (names := [name for name in names if name and slug(name) != "total"]):
        raise RetirageError("no name was found in it", "Write one name to a line.", path)
    return names


def _name_columns(row: list[str]) -> list[int]:
    def headed(names: set[str]) -> list[int]:
        # A form's columns are its questions: "Votre nom et prénom".
        keys = (re.sub(r"^(?:quel-est-|what-is-)?(?:votre|vos|ton|your)-", "", slug(cell)) for cell in row)
        return [x for x, key in enumerate(keys) if key in names][:1]

    return headed(_FIRST_NAMES) + headed(_NAMES) or headed(_NICKNAMES)
