"""Tournaments, each saved as an event file."""

import contextlib
import shutil
import tempfile
from pathlib import Path
from typing import Annotated

import flask
from flask import request
from flask.typing import ResponseReturnValue as Reply
from msgspec import Meta

from pipeline.config.sizes import card_size, formats, paper_size
from pipeline.errors import Message, Notice, RetirageError
from pipeline.jobs.allotment import Item, items_in
from pipeline.jobs.editing import ConflictError
from pipeline.jobs.eventfiles import GROUPS, Allotment, allotments_of, as_keys, event_files, events_folder, save_event
from pipeline.jobs.events import print_event
from pipeline.jobs.job import Job
from pipeline.jobs.presses import press_for
from pipeline.jobs.roster import read_players
from pipeline.model.document import Deck, Sheet
from pipeline.model.event import MOST_ROUNDS, Count, Event
from pipeline.model.printing import PrintOptions
from pipeline.review import web
from pipeline.review.forms import converted, given, numbers_in, picked, value_for, wrong
from pipeline.review.routes.library import staged_files
from pipeline.review.states import last_built
from pipeline.storage.cache import digest_of
from pipeline.storage.tomlfile import load_toml
from pipeline.storage.workspace import write_atomic
from pipeline.text.normalise import slug, unique

routes = flask.Blueprint("events", __name__)
_NEW = "+"
_KEYS = ("name", "date", "tables", "errata_since", "paper", "plain_paper", "size", "theme", "flip", "bleed")
_LOGOS = (".png", ".jpg", ".jpeg", ".svg", ".webp")


@routes.get("/events/")
def listing() -> Reply:
    events: dict[str, Event | None] = dict.fromkeys(files := event_files(web.desk().workspace))
    for key, path in files.items():
        with contextlib.suppress(RetirageError):
            events[key] = load_toml(path, Event)
    return web.page("events.html", events=events, new=_NEW)


def _path_of(key: str) -> Path | None:
    return None if key == _NEW else picked(event_files(web.desk().workspace), key, "event")


@routes.get("/events/<key>")
def event(key: str) -> Reply:
    desk, path = web.desk(), _path_of(key)
    choices = {}
    for name in desk.sources():
        choices[str(Item(1, name, []))] = name
        deck = last_built(desk.workspace, name)
        for variant, style in deck.variants.items() if isinstance(deck, Deck) else []:
            choices[str(Item(1, name, [variant]))] = f"{name} · {style.label or variant}"
    first = [str(Item(1, name, [])) for name in [request.args.get("doc"), *desk.sources()] if name][:1]
    plan = load_toml(path, Event) if path else Event(name="", players=8, each_player=first)
    allotments = [(each, str(each.item._replace(times=1))) for each in allotments_of(plan)]
    return web.page(
        "event.html",
        key=key,
        plan=plan,
        names=_names_of(plan, path),
        allotments=allotments,
        choices={text: _label(each.item) for each, text in allotments} | choices,
        seen=digest_of(path) if path else "",
        themes=desk.workspace.theme_names(),
        formats=formats(),
    )


def _label(item: Item) -> str:
    label = " · ".join([item.name, *item.parts])
    return label if item.name in web.desk().sources() else web.word("missing", name=label)


def _names_of(plan: Event, path: Path | None) -> list[str]:
    if isinstance(plan.players, str) and not plan.players.isdecimal() and path:
        return read_players(path.parent / plan.players)
    return plan.players if isinstance(plan.players, list) else []


@routes.post("/players")
def players() -> Reply:
    """The names in a dropped list."""
    files, notices = staged_files(), list[Notice]()
    try:
        return {"names": read_players(files[0], notices), "notices": web.told(notices)}
    finally:
        shutil.rmtree(files[0].parent)


@routes.post("/events/<key>")
def save(key: str) -> Reply:
    workspace, form, notices = web.desk().workspace, request.form, list[Notice]()
    values = {key: value_for(form, key, Event) for key in _KEYS}
    if not values["name"]:
        raise wrong("event_name")
    paper_size(values["paper"]), paper_size(values["plain_paper"]), card_size(values["size"])
    values |= {"spares": value_for(form, "spares", Event) or 0, "layout": value_for(form, "layout", Event) or "home"}
    values |= {"separate": "separate" in form, **as_keys(_allotments())}
    if not (path := _path_of(key)):
        path = (
            events_folder(workspace)
            / f"{unique(slug(values['name']) or 'event', {*event_files(workspace), 'event'})}.toml"
        )
    elif form.get("seen") != digest_of(path):
        raise ConflictError.of("changed-meanwhile")
    names = [name for line in given(form, "names").split("\n") if (name := line.strip())]
    if not names:
        values["players"] = converted(form.get("players") or 0, Count, "players")
    elif not path.is_file() or names != _names_of(load_toml(path, Event), path):
        values["players"] = _pasted(form["names"], notices)
    logo = staged_files("logo")[0] if request.files.get("logo") else None

    def saved() -> web.Answer:
        if logo or "no_logo" in form:
            values["logo"] = logo and _kept_logo(logo, path)
        plan, here = save_event(path, values), flask.url_for(".event", key=path.stem)
        if "print" not in form:
            return {"go": here, "said": web.word("saved"), "notices": web.told(notices)}
        try:
            printed = print_event(workspace, plan, path.parent, form.get("late", "").strip() or None, "force" in form)
        except RetirageError as error:
            return {"go": here, "error": web.explained(error)[0]["error"]}
        files = [(printed.name_of(part, path.stem), pdf) for part, pdf in printed.files.items()]
        said = [web.word("doubts_in", name=name, total=count) for name, count in printed.doubts.items()]
        return {"go": here} | web.downloads(files, web.word("event_ready"), said + web.told(notices + printed.notices))

    return web.slowly(values["name"], saved)


@routes.post("/events/<key>/delete")
def delete(key: str) -> Reply:
    path = picked(event_files(web.desk().workspace), key, "event")
    if request.form.get("choice") != "delete":
        raise web.QuestionError.of("delete-event").asking("delete")
    for each in (path, *(path.with_name(f"{path.stem}-logo{suffix}") for suffix in _LOGOS)):
        each.unlink(missing_ok=True)
    return {}


def _allotments() -> list[Allotment]:
    allotments = []
    for item, group, times, rounds in zip(
        *map(request.form.getlist, ("item", "group", "times", "rounds")), strict=False
    ):
        count = converted(times, Annotated[int, Meta(ge=1, le=99)], "copies")
        allotments += [
            Allotment(
                picked(dict(zip(GROUPS, GROUPS, strict=True)), group, "group"),
                each._replace(times=count),
                numbers_in({"rounds": rounds}, "rounds", MOST_ROUNDS),
            )
            for each in items_in(item)
        ]
    return allotments


def _pasted(text: str, notices: list[Notice]) -> list[str]:
    """They may be a spreadsheet's cells, headings included."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, web.word("players"))).write_text(text, "utf-8")
        return read_players(path, notices, is_pasted=True)


def _kept_logo(logo: Path, event_file: Path) -> str:
    """Beside the event's file, once it is known to be a picture."""
    try:
        if logo.suffix.lower() not in _LOGOS:
            raise RetirageError.of("damaged-picture", name=logo.name, owner=Message("the-event"))
        press = press_for(Job(web.desk().workspace, "", document=Sheet(blocks=[])), PrintOptions())
        press.pictures.prepare(content := logo.read_bytes(), logo.name, Message("the-event"))
    finally:
        shutil.rmtree(logo.parent)
    write_atomic(kept := event_file.with_name(f"{event_file.stem}-logo{logo.suffix.lower()}"), content)
    return kept.name
