"""The page's forms, as decisions and as print jobs."""

import datetime
from collections.abc import Mapping
from pathlib import Path

import msgspec

from pipeline.errors import RetirageError
from pipeline.jobs.build import Job
from pipeline.jobs.editing import Editor
from pipeline.jobs.events import print_event
from pipeline.jobs.printing import Selection, print_document
from pipeline.model.corrections import Settings
from pipeline.model.document import Copies, Deck
from pipeline.model.event import Event
from pipeline.model.printing import PrintOptions
from pipeline.report.proofs import proofs_of
from pipeline.review.choices import Chooser
from pipeline.review.terms import with_term
from pipeline.text.dates import parse_date

Form = Mapping[str, str]
_SETTINGS = ("grid", "rotate", "kind", "theme")


def decide(job: Job, editor: Editor, others: dict[Path, str], form: Form) -> bool:
    """Whether the source must be read or corrected again before the page is shown."""
    assert job.reading
    action, _, argument = form["action"].partition(":")
    if action == "settings":
        now = job.decisions(job.reading.fingerprint)[0]
        chosen = msgspec.convert({key: form.get(key) or None for key in _SETTINGS}, Settings, strict=False)
        for key in (key for key in _SETTINGS if getattr(chosen, key) != getattr(now, key)):
            editor.set(key, getattr(chosen, key))
            # What is chosen here now wins over the flag of an earlier build.
            job.flags = msgspec.structs.replace(job.flags, **{key: None})
        return True
    proof = {each.key: each for each in proofs_of(job.result, job.reading)}[form["item"]]
    date = parse_date(form["date"]) if form.get("kind") == "erratum" else None
    if date and date > datetime.date.today():
        raise RetirageError.of("future-erratum")
    chooser = Chooser(job, editor, proof, date, (form.get("note") or "").strip() or None)
    fields = {field.key: field for field in proof.fields}
    if action == "edit":
        _edit(chooser, form)
    elif action == "revert":
        key, _, index = argument.partition(":")
        field, word = fields[key], fields[key].words[int(index)]
        chooser.edit({key: field.text[: word.start] + word.before + field.text[word.end :]})
    elif action == "move":
        key, _, index = form["paragraph"].partition(":")
        chooser.move(fields[key], fields[key].text.split("\n\n")[int(index)], form["to"])
    elif action in ("right", "down", "split"):
        chooser.respan(fields[argument], action)
    else:
        question, everywhere = proof.questions[int(form["question"])], "everywhere" in form
        if action == "term":
            path, others[path] = with_term(job, question.doubt.text)
            if not job.result.game:
                editor.set("game", path.stem)
            return True
        if action == "accept":
            editor.accept(next(entry for doubt, entry in job.proposals if doubt is question.doubt), None)
        elif action == "keep":
            chooser.keep(question, everywhere)
        else:
            text = question.doubt.suggestions[int(argument)] if action == "suggestion" else form["text"].strip()
            chooser.answer(question, text, everywhere)
    return False


def _edit(chooser: Chooser, form: Form) -> None:
    texts = {key.removeprefix("field-"): text for key, text in form.items() if key.startswith("field-")}
    texts |= {key: form[key] for key in ("number", "variant", "copies") if key in form and chooser.proof.card}
    if "copies" in texts:
        texts["copies"] = str(msgspec.convert(int(texts["copies"]), Copies))
    chooser.edit(texts)


def print_options(form: Form) -> PrintOptions:
    keys = ("layout", "paper", "size", "theme", "flip")
    return msgspec.convert({key: form[key] for key in keys if form.get(key)}, PrintOptions)


def printed(job: Job, form: Form) -> bytes:
    options, force = print_options(form), "force" in form
    variant = form.get("variant") if isinstance(job.result, Deck) else None
    if form.get("what") == "event":
        plan = {"name": form.get("event", "").strip() or job.result.title, "players": form["players"]}
        plan["each_player"] = f"{job.name}:{variant}" if variant else job.name
        event = msgspec.convert(msgspec.structs.asdict(options) | plan | {"players": int(plan["players"])}, Event)
        return print_event(job.workspace, event, job.workspace.root, None, force).files[None]
    since = parse_date(form["since"]) if form.get("what") == "changed" else None
    selection = Selection([variant] if variant else [], since, None, min(1000, max(1, int(form.get("copies") or 1))))
    if not (result := print_document(job, options, selection, force)):
        raise RetirageError.of("nothing-changed")
    return result[0]
