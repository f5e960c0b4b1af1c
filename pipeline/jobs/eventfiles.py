"""A workspace's event files, and what they hand out as one flat list."""

import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec

from pipeline.errata import entries
from pipeline.errors import RetirageError
from pipeline.jobs.allotment import Item, items_in
from pipeline.jobs.editing import write_like
from pipeline.model.event import Event, Round
from pipeline.storage.textfile import read_text
from pipeline.storage.tomlfile import load_toml, parse_toml
from pipeline.storage.workspace import Workspace

GROUPS = ("each_player", "each_table")


class Allotment(NamedTuple):
    group: str
    item: Item
    # None, for the whole event.
    rounds: list[int]


def events_folder(workspace: Workspace) -> Path:
    return workspace.root / "corrections/events"


def event_files(workspace: Workspace) -> dict[str, Path]:
    paths = [*workspace.root.glob("event.toml"), *sorted(events_folder(workspace).glob("[!.]*.toml"))]
    return {path.stem: path for path in paths}


def allotments_of(event: Event) -> list[Allotment]:
    found = [Allotment(group, item, []) for group in GROUPS for item in items_in(getattr(event, group))]
    for number, played in enumerate(event.round, 1):
        for group, item in ((own, item) for own in GROUPS for item in items_in(getattr(played, own))):
            same = (a for a in found if (a.group, a.item) == (group, item) and a.rounds and number not in a.rounds)
            if first := next(same, None):
                first.rounds.append(number)
            else:
                found.append(Allotment(group, item, [number]))
    return found


def as_keys(allotments: list[Allotment]) -> dict[str, object]:
    def handed_out(number: int | None) -> dict[str, list[str]]:
        own = [each for each in allotments if (number in each.rounds if number else not each.rounds)]
        return {group: [str(each.item) for each in own if each.group == group] for group in GROUPS}

    last = max((number for each in allotments for number in each.rounds), default=0)
    return {**handed_out(None), "round": [Round(**handed_out(number + 1)) for number in range(last)]}


def save_event(path: Path, values: Mapping[str, object]) -> Event:
    """Only what differs is written, so that the file's comments and its other keys stay."""
    text = read_text(path) if path.is_file() else 'format = 1\nname = "?"\n'
    old = parse_toml(text, path, Event)
    for key, value in values.items():
        now = getattr(old, key)
        if key == "round" and value != now:
            rounds = [{group: items or None for group, items in each.items()} for each in msgspec.to_builtins(value)]
            text = entries.with_table(text, key, list(rounds))
        elif value != ([now] if key in GROUPS and isinstance(now, str) else now):
            text = entries.with_setting(text, key, None if value == [] else value)
    event = parse_toml(text, path, Event)
    write_like(path, text)
    return event


def events_with(workspace: Workspace, name: str) -> list[str]:
    """The names of those that hand that document out."""
    found = []
    for path in event_files(workspace).values():
        with contextlib.suppress(RetirageError):
            event = load_toml(path, Event)
            found += [event.name] if any(each.item.name == name for each in allotments_of(event)) else []
    return found


def rename_in_events(workspace: Workspace, old: str, new: str) -> None:
    for path in event_files(workspace).values():
        with contextlib.suppress(RetirageError):
            before = allotments_of(load_toml(path, Event))
            after = [a._replace(item=a.item._replace(name=new)) if a.item.name == old else a for a in before]
            if after != before:
                save_event(path, as_keys(after))
