"""From an event's file to its print job."""

import datetime
from functools import cache
from pathlib import Path

from pipeline.errors import Message, Notice, RetirageError, did_you_mean
from pipeline.jobs.allotment import Share, shares_of
from pipeline.jobs.build import Job
from pipeline.jobs.changes import changes_since, notice_pdf
from pipeline.jobs.documents import open_document
from pipeline.jobs.printing import check_numbers
from pipeline.jobs.roster import read_players
from pipeline.language import load_language
from pipeline.model.document import open_doubts
from pipeline.model.event import MOST_PLAYERS, Event
from pipeline.render.faces.sheets import render_sheet
from pipeline.render.html.fonts import listed_characters
from pipeline.render.html.theme import Theme
from pipeline.render.impose.eventjob import Handout, Pile, bind_event
from pipeline.report.listings import open_doubts_line
from pipeline.storage.workspace import Workspace
from pipeline.text.markup import plain
from pipeline.text.normalise import fold, visible

_STAND_IN = "□"


def print_event(
    workspace: Workspace, event: Event, folder: Path, late: str | None, force: bool
) -> tuple[bytes, list[str]]:
    """The PDF, and what to tell the organiser. `folder` holds the event's file; `late` is one player to print alone."""
    if event.layout == "stickers":
        raise RetirageError.of("event-stickers")
    # The cards must be right on the day.
    as_of = event.date if event.date and event.date > datetime.date.today() else None
    job_of = cache(lambda name: open_document(workspace, name, None if name.endswith(".json") else as_of))
    shares = {"players": shares_of(event.each_player, job_of), "tables": shares_of(event.each_table, job_of)}
    jobs = list({id(share.job): share.job for group in shares.values() for share in group}.values())
    if not jobs:
        raise RetirageError.of("event-empty")
    phrases = load_language(jobs[0].result.lang).phrases
    notices: list[Notice] = []
    owners = _owners(event, folder, late, phrases, notices)
    owners = _printable(owners, jobs[0].press(event).theme, notices)
    piles, handouts = _piles_and_handouts(event, shares, owners, phrases, force)
    handouts += [] if late else _notices(event, jobs, max(1, len(owners["tables"])), phrases)

    press = jobs[0].press(event)
    logo = None
    if event.logo:
        logo = press.pictures.load(str((folder / event.logo).resolve()), Message("the-event"), also_in=folder)
    counts = {group: len(names) for group, names in owners.items()}
    roster = owners["players"] if late or not isinstance(event.players, int) else []
    doubts = {job.name: len(open_doubts(job.result)) for job in jobs}
    warnings = [
        phrases["open_doubts"].format(name=plain(job.result.title), count=doubts[job.name])
        for job in jobs
        if doubts[job.name]
    ]
    pdf, pages = bind_event(event, press, piles, handouts, counts, roster, logo, warnings)
    said = [f"{', '.join(f'{group}: {count}' for group, count in counts.items())}; {pages} pages"]
    said += [f"players go from {roster[0]} to {roster[-1]}"] if len(roster) > 1 else []
    said += [f"note: {notice}" for notice in dict.fromkeys([*notices, *(each for job in jobs for each in job.notices)])]
    return pdf, said + [f"? {name}: {open_doubts_line(count)}" for name, count in doubts.items() if count]


def _printable(owners: dict[str, list[str]], theme: Theme, notices: list[Notice]) -> dict[str, list[str]]:
    """A name with a character that no font has still prints, with a box in its place."""
    names = [visible(name) for name in owners["players"]]
    missing = theme.missing_characters("".join(names))
    if missing:
        concerned = ", ".join(name for name in names if missing.intersection(name))
        notices.append(
            Message.of("name-unprintable", letters=listed_characters(missing), box=_STAND_IN, names=concerned)
        )
    stand_ins = str.maketrans(dict.fromkeys(missing, _STAND_IN))
    return owners | {"players": [name.translate(stand_ins) for name in names]}


def _owners(
    event: Event, folder: Path, late: str | None, phrases: dict[str, str], notices: list[Notice]
) -> dict[str, list[str]]:
    players = _players(event, folder, phrases["player"], notices)
    if late:
        return {"players": [_late_player(late, players, phrases["player"])], "tables": [], "spares": []}
    tables = (len(players) + 1) // 2 if event.tables is None else event.tables
    return {
        "players": players,
        "tables": _numbered(phrases["table"], tables),
        "spares": _numbered(phrases["spare"], event.spares),
    }


def _numbered(word: str, count: int) -> list[str]:
    return [f"{word} {number + 1}" for number in range(count)]


def _piles_and_handouts(
    event: Event, shares: dict[str, list[Share]], owners: dict[str, list[str]], phrases: dict[str, str], force: bool
) -> tuple[list[Pile], list[Handout]]:
    piles, handouts = [], []
    spared = "players" if shares["players"] else "tables"
    for group, own in shares.items():
        names = owners[group] + owners["spares"] * (group == spared)
        for share in own if names else []:
            if not force:
                check_numbers(share.job, share.cards)
            press, label = share.job.press(event), f"{share.job.result.title} · {phrases[group]}"
            if share.cards:
                piles.append(Pile(label, press, share.cards, names))
            else:
                handouts.append(Handout(label, render_sheet(press), share.sheets * len(names)))
    if not piles and not handouts:
        raise RetirageError.of("event-nobody")
    return piles, handouts


def _notices(event: Event, jobs: list[Job], copies: int, phrases: dict[str, str]) -> list[Handout]:
    notices = []
    for job in jobs:
        since = event.errata_since or min((revision.date for revision in job.result.revisions), default=None)
        if since and job.reading and (comparison := changes_since(job, since)).differences:
            label = f"{phrases['errata']} · {comparison.title}"
            notices.append(Handout(label, notice_pdf(job, comparison, event), copies))
    return notices


def _players(event: Event, folder: Path, word: str, notices: list[Notice]) -> list[str]:
    """Numbered, since two may share a name."""
    players = event.players
    if isinstance(players, int) or (isinstance(players, str) and players.isdecimal() and len(players) < 4):
        return _numbered(word, int(players))
    names = read_players(folder / players, notices) if isinstance(players, str) else [n for n in players if n.strip()]
    if len(names) > MOST_PLAYERS:
        raise RetirageError.of("too-many-players", count=len(names), most=MOST_PLAYERS)
    return [f"{number}. {name.strip()}" for number, name in enumerate(names, 1)]


def _late_player(wanted: str, players: list[str], word: str) -> str:
    """One on the list, by name or number, or else a newcomer, who takes the next number."""
    if wanted.isdecimal():
        return players[int(wanted) - 1] if 0 < int(wanted) <= len(players) else f"{word} {wanted}"
    found = [player for player in players if fold(wanted.strip()) in (fold(player), fold(player.partition(". ")[2]))]
    if len(found) > 1:
        raise RetirageError.of("which-player", name=wanted, hint=did_you_mean(wanted, found))
    return found[0] if found else f"{len(players) + 1}. {wanted.strip()}"
