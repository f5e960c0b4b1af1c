"""From an event's file to its print job."""

import datetime
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from pipeline.errors import Message, Notice, RetirageError, did_you_mean
from pipeline.jobs.allotment import Share, shares_by_round
from pipeline.jobs.changes import changes_since, first_erratum, notice_pdf
from pipeline.jobs.documents import open_document
from pipeline.jobs.job import Job
from pipeline.jobs.presses import press_for
from pipeline.jobs.printing import check_numbers
from pipeline.jobs.roster import read_players
from pipeline.language import load_language
from pipeline.model.document import open_doubts
from pipeline.model.event import MOST_PLAYERS, Event
from pipeline.model.printing import Stock
from pipeline.render.faces.sheets import render_sheet
from pipeline.render.html.fonts import listed_characters
from pipeline.render.html.theme import Theme
from pipeline.render.impose.eventjob import Handout, Pile, bind_event
from pipeline.storage.workspace import Workspace
from pipeline.text.markup import escape, plain
from pipeline.text.normalise import fold, visible

_STAND_IN = "□"


@dataclass
class EventPrint:
    """`files` has one PDF under None, or one for each stock. The rest is to tell the organiser."""

    files: dict[Stock | None, bytes]
    pages: int
    counts: dict[str, int]
    roster: list[str]
    notices: list[Notice]
    # By document, how many are open.
    doubts: dict[str, int]
    phrases: dict[str, str]

    def name_of(self, part: Stock | None, stem: str) -> str:
        return f"{stem}-{self.phrases[f'file_{part}']}.pdf" if part else f"{stem}.pdf"


def print_event(workspace: Workspace, event: Event, folder: Path, late: str | None, force: bool) -> EventPrint:
    """`folder` holds the event's file; `late` is one player to print alone."""
    if event.layout == "stickers":
        raise RetirageError.of("event-stickers")
    # The cards must be right on the day.
    as_of = event.date if event.date and event.date > datetime.date.today() else None
    job_of = cache(lambda name: open_document(workspace, name, None if name.endswith(".json") else as_of))
    shares = {
        "players": shares_by_round(event.each_player, [each.each_player for each in event.round], job_of),
        "tables": shares_by_round(event.each_table, [each.each_table for each in event.round], job_of),
    }
    jobs = list({id(share.job): share.job for group in shares.values() for share in group}.values())
    if not jobs:
        raise RetirageError.of("event-empty")
    phrases = load_language(jobs[0].result.lang).phrases
    notices: list[Notice] = []
    owners = _owners(event, folder, late, phrases, notices)
    owners = _printable(owners, press_for(jobs[0], event).theme, notices)
    piles, handouts = _piles_and_handouts(event, shares, owners, phrases, force)
    handouts += [] if late else _notices(event, jobs, piles, max(1, len(owners["tables"])), phrases)

    press = press_for(jobs[0], event)
    logo = None
    if event.logo:
        logo = press.pictures.load(str((folder / event.logo).resolve()), Message("the-event"), also_in=folder)
    counts = {group: len(names) for group, names in owners.items()}
    roster = owners["players"] if late or not isinstance(event.players, int) else []
    doubts = {job.name: count for job in jobs if (count := len(open_doubts(job.result)))}
    warnings = [
        phrases["open_doubts"].format(name=plain(job.result.title), count=doubts[job.name])
        for job in jobs
        if job.name in doubts
    ]
    cover = {"counts": counts, "roster": roster, "logo": logo, "warnings": warnings}
    files, pages = bind_event(event, press, piles, handouts, cover)
    notices = list(dict.fromkeys([*notices, *(each for job in jobs for each in job.notices)]))
    return EventPrint(files, pages, counts, roster, notices, doubts, phrases)


def _on_plain_paper(event: Event) -> Event:
    return replace(event, paper=event.plain_paper or event.paper)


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
        names = owners[group] + (owners["spares"] if group == spared else [])
        for share in own if names else []:
            if not force:
                check_numbers(share.job, share.cards)
            rounds = ", ".join(map(str, share.rounds))
            rounds = rounds and f"{phrases['rounds' if share.rounds[1:] else 'round']} {rounds}"
            facts = (escape(", ".join(share.parts)), phrases[group], rounds)
            label = " · ".join(filter(None, [share.job.result.title, *facts]))
            if share.cards:
                marks = [f"{name} · {rounds}" if rounds else name for name in names]
                piles.append(Pile(label, press_for(share.job, event), share.cards, marks))
            else:
                sheet = render_sheet(press_for(share.job, _on_plain_paper(event)))
                handouts.append(Handout(label, sheet, share.sheets * len(names)))
    if not piles and not handouts:
        raise RetirageError.of("event-nobody")
    return piles, handouts


def _notices(event: Event, jobs: list[Job], piles: list[Pile], copies: int, phrases: dict[str, str]) -> list[Handout]:
    notices = []
    for job in jobs:
        if not job.reading or not job.result.revisions:
            continue
        in_play = [card for pile in piles if pile.press.document is job.result for card in pile.cards]
        if (comparison := changes_since(job, event.errata_since or first_erratum(job.result), in_play)).differences:
            label = f"{phrases['errata']} · {comparison.title}"
            notices.append(Handout(label, notice_pdf(job, comparison, _on_plain_paper(event)), copies))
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
