"""From an event's file to its print job."""

import datetime
import re
from pathlib import Path

from pipeline.build import Job
from pipeline.errors import RetirageError, did_you_mean
from pipeline.jobs.changes import changes_since, notice_pdf
from pipeline.jobs.documents import open_document
from pipeline.jobs.printing import cards_called, check_numbers
from pipeline.jobs.roster import read_players
from pipeline.language import load_language
from pipeline.model.document import Card, Deck
from pipeline.model.event import Event
from pipeline.names import fold
from pipeline.render.eventjob import Handout, Pile, bind_event
from pipeline.render.sheets import render_sheet
from pipeline.workspace import Workspace

_ITEM = re.compile(r"\s*(?:([1-9]\d?)\s*[x×]\s+)?(.+?)\s*(?::\s*([^:\\/]+?))?\s*")


def print_event(
    workspace: Workspace, event: Event, folder: Path, late: str | None, force: bool
) -> tuple[bytes, list[str]]:
    """The PDF, and what to tell the organiser. `folder` holds the event's file; `late` is one player to print alone."""
    jobs: dict[str, Job] = {}
    # The cards must be right on the day.
    as_of = event.date if event.date and event.date > datetime.date.today() else None
    for_players, for_tables = (
        _allotted(workspace, items, jobs, as_of) for items in (event.each_player, event.each_table)
    )
    if not jobs:
        raise RetirageError("nobody gets anything", 'Add a line such as each_player = "my-deck".')
    first = next(iter(jobs.values()))
    phrases = load_language(first.result.lang).phrases
    players = _players(event, folder, phrases["player"])
    tables = [
        f"{phrases['table']} {n + 1}" for n in range((len(players) + 1) // 2 if event.tables is None else event.tables)
    ]
    spares = [f"{phrases['spare']} {n + 1}" for n in range(event.spares)]
    if late:
        players, tables, spares = [_late_player(late, players, phrases["player"])], [], []
    piles, handouts = [], []
    groups = [("players", players + spares, for_players), ("tables", tables + spares * (not for_players), for_tables)]
    for group, owners, allotted in (each for each in groups if each[1]):
        for name, (cards, count) in allotted.items():
            if not force:
                check_numbers(jobs[name], cards)
            press = jobs[name].press(event)
            label = f"{press.document.title} · {phrases[group]}"
            if cards:
                piles.append(Pile(label, press, cards, owners))
            else:
                handouts.append(Handout(label, render_sheet(press), count * len(owners)))
    if not piles and not handouts:
        raise RetirageError(
            "there is nobody to print for", "Give players, with each_player, or tables, with each_table."
        )
    for job in jobs.values():
        since = event.errata_since or min((revision.date for revision in job.result.revisions), default=None)
        if since and job.reading and not late and (comparison := changes_since(job, since)).differences:
            label = f"{phrases['errata']} · {comparison.title}"
            handouts.append(Handout(label, notice_pdf(job, comparison, event), max(1, len(tables))))
    press = first.press(event)
    logo = (
        press.pictures.load(str((folder / event.logo).resolve()), "the event", also_in=folder) if event.logo else None
    )
    counts = {"players": len(players), "tables": len(tables), "spares": len(spares)}
    roster = players if late or not isinstance(event.players, int) else []
    pdf, pages = bind_event(event, press, piles, handouts, counts, roster, logo)
    said = [f"{', '.join(f'{group}: {count}' for group, count in counts.items())}; {pages} pages"]
    said += [f"players go from {roster[0]} to {roster[-1]}"] if len(roster) > 1 else []
    return pdf, said + [f"note: {notice}" for job in jobs.values() for notice in dict.fromkeys(job.notices)]


def _allotted(
    workspace: Workspace, items: str | list[str], jobs: dict[str, Job], as_of: datetime.date | None
) -> dict[str, tuple[list[Card], int]]:
    """By document: its cards, one for each copy, or else how many of the sheet."""
    allotted: dict[str, tuple[list[Card], int]] = {}
    for item in filter(str.strip, [items] if isinstance(items, str) else items):
        match = _ITEM.fullmatch(item.replace("\n", " "))
        assert match
        count, name, parts = int(match[1] or 1), match[2], re.split(r"\s*[,+]\s*", match[3]) if match[3] else []
        job = jobs[name] = jobs.get(name) or open_document(workspace, name, None if name.endswith(".json") else as_of)
        cards, sheets = allotted.get(name, ([], 0))
        if isinstance(deck := job.document, Deck):
            chosen = {card.id for part in parts for card in cards_called(deck, part)}
            # A card with no variant, such as a rules card, goes with any variant, and just once.
            is_by_variant = any(card.variant for card in deck.cards if card.id in chosen) and len(chosen) > len(parts)
            own = (
                c
                for c in deck.cards
                if not parts or c.id in chosen or (is_by_variant and not c.variant and c not in cards)
            )
            cards = cards + [card for card in own for _ in range(card.copies)] * count
            if not cards:
                raise RetirageError(f'"{item}" holds no card', "Give at least one of its cards a copy.")
        elif parts:
            raise RetirageError(f'"{name}" is a sheet, and has no variant', f'Write just "{name}".')
        allotted[name] = cards, sheets + count
    return allotted


def _players(event: Event, folder: Path, word: str) -> list[str]:
    """Numbered, since two may share a name."""
    players = event.players
    if isinstance(players, int) or (isinstance(players, str) and players.isdecimal() and len(players) < 4):
        return [f"{word} {number + 1}" for number in range(int(players))]
    names = read_players(folder / players) if isinstance(players, str) else [n for n in players if n.strip()]
    return [f"{number}. {name.strip()}" for number, name in enumerate(names, 1)]


def _late_player(wanted: str, players: list[str], word: str) -> str:
    """One on the list, by name or number, or else a newcomer, who takes the next number."""
    if wanted.isdecimal():
        return players[int(wanted) - 1] if 0 < int(wanted) <= len(players) else f"{word} {wanted}"
    found = [player for player in players if fold(wanted.strip()) in (fold(player), fold(player.partition(". ")[2]))]
    if len(found) > 1:
        raise RetirageError(f'several players are called "{wanted}"', f"Give the number. {did_you_mean(wanted, found)}")
    return found[0] if found else f"{len(players) + 1}. {wanted.strip()}"
