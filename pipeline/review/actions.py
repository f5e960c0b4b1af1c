"""The forms about a card, a table or a whole deck, as entries in its corrections."""

import datetime
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from pipeline.config.sizes import Size
from pipeline.errors import RetirageError
from pipeline.jobs.editing import Editor
from pipeline.jobs.job import Job
from pipeline.jobs.presses import press_for
from pipeline.jobs.stale import set_aside_in
from pipeline.language import load_language
from pipeline.model.document import Card, Copies, Deck, Section
from pipeline.model.naming import Area
from pipeline.model.printing import PrintOptions
from pipeline.model.reading import Percent
from pipeline.model.wording import wording_of
from pipeline.report.proofs import Proof, proofs_of
from pipeline.review.choices import Chooser
from pipeline.review.forms import Form, converted, given, picked, value_for, wrong
from pipeline.review.terms import with_term
from pipeline.review.web import QuestionError
from pipeline.storage.workspace import ORIGINAL_THEME
from pipeline.text.dates import parse_date
from pipeline.text.markup import plain
from pipeline.text.normalise import slug


@dataclass
class Outcome:
    # The kind and the subject of its step.
    step: tuple[str, str]
    # Files to write beside the corrections, after which the text is corrected again.
    others: dict[Path, str] = field(default_factory=dict)
    # A card to go to.
    item: str | None = None


def decide(job: Job, editor: Editor, form: Form, extent: Size | None) -> Outcome:
    """`extent` is that of the card's scan, for a text area."""
    action, _, argument = form["action"].partition(":")
    if action == "resume":
        return _resume(job, editor, argument)
    if action in ("add", "restore", "icon", "field"):
        return _on_the_deck(job, editor, form, action, argument)
    chooser = _chooser(job, editor, form)
    proof = chooser.proof
    fields = {each.key: each for each in proof.fields}
    if action == "edit":
        retype(job, editor, form)
        return Outcome(("erratum" if chooser.date else "edit", proof.title))
    if action == "revert":
        key, _, index = argument.partition(":")
        text, word = picked(fields, key, "action").text, picked(fields[key].words, index, "action")
        chooser.edit({key: text[: word.start] + word.before + text[word.end :]})
    elif action == "move":
        key, _, index = given(form, "paragraph").partition(":")
        paragraph = picked(picked(fields, key, "paragraph").text.split("\n\n"), index, "paragraph")
        chooser.move(fields[key], paragraph, given(form, "to"))
    elif action in ("right", "down", "split"):
        chooser.respan(picked({key: each for key, each in fields.items() if each.cell}, argument, "action"), action)
    elif action == "withdraw":
        # What was typed is kept, for the day that the card is put back.
        retype(job, editor, form)
        editor.withdraw(proof.key, chooser.date, chooser.note)
    elif action == "pair":
        editor.pair(proof.key, given(form, "original"))
    elif action == "area" and extent:
        _draw_area(editor, proof, form, extent)
    else:
        return _on_a_doubt(job, chooser, form, action, argument)
    return Outcome(("edit" if action in ("revert", "right", "down", "split") else action, proof.title))


def _chooser(job: Job, editor: Editor, form: Form) -> Chooser:
    return Chooser(job, editor, _proof(job, form), _date(form), form.get("note", "").strip() or None)


def _proof(job: Job, form: Form) -> Proof:
    assert job.reading
    key = given(form, "item")
    return picked({each.key: each for each in proofs_of(job.result, job.reading, only=key)}, key, "item")


def _date(form: Form) -> datetime.date | None:
    date = parse_date(given(form, "date")) if form.get("kind") == "erratum" else None
    if date and date > datetime.date.today():
        raise RetirageError.of("future-erratum")
    return date


def retype(job: Job, editor: Editor, form: Form) -> None:
    chooser = _chooser(job, editor, form)
    texts = {key.removeprefix("field-"): text for key, text in form.items() if key.startswith("field-")}
    # A card with no text yet has a box for some.
    if not texts.keys() <= {*(each.key for each in chooser.proof.fields), *(["0"] if chooser.proof.card else [])}:
        raise wrong("text")
    texts |= {key: form[key] for key in ("number", "variant", "copies") if key in form and chooser.proof.card}
    if "copies" in texts:
        texts["copies"] = str(converted(texts["copies"].strip(), Copies, "copies"))
    chooser.edit(texts)


def _on_a_doubt(job: Job, chooser: Chooser, form: Form, action: str, argument: str) -> Outcome:
    question = picked(chooser.proof.questions, given(form, "question"), "question")
    doubt, editor, everywhere = question.doubt, chooser.editor, "everywhere" in form
    if action == "term":
        path, text = with_term(job, doubt.text)
        if not job.result.game:
            editor.set("game", path.stem)
        return Outcome(("term", doubt.text), {path: text})
    if action in ("accept", "refuse"):
        proposal = picked([entry for own, entry in job.proposals if own is doubt], "0", "question")
        editor.accept(proposal, None) if action == "accept" else editor.refuse(proposal)
        return Outcome((action, chooser.proof.title))
    if action == "keep":
        chooser.keep(question, everywhere)
    elif action == "suggestion":
        chooser.answer(question, picked(doubt.suggestions, argument, "action"), everywhere)
    elif action == "type":
        chooser.answer(question, given(form, "text"), everywhere)
    else:
        raise wrong("action")
    return Outcome(("doubt", plain(doubt.text)[:40].strip() or chooser.proof.title))


def _resume(job: Job, editor: Editor, line: str) -> Outcome:
    editor.take_up(picked({str(each): each for each in set_aside_in(editor)}, line, "action"))
    try:
        editor.tried()
    except RetirageError as error:
        raise RetirageError.of("still-stale", why=error.message) from error
    return Outcome(("resume", ""))


def _on_the_deck(job: Job, editor: Editor, form: Form, action: str, argument: str) -> Outcome:
    if action == "restore":
        card, entry = picked({each[0].id: each for each in job.withdrawn}, argument, "action")
        if entry.date and "choice" not in form:
            raise QuestionError.of("withdrawal-dated", date=f"{entry.date:%d/%m/%Y}").asking("restore")
        editor.restore(card.id)
        return Outcome(("restore", plain(card.title)))
    if not slug(name := given(form, "title")):
        raise wrong("title")
    if action == "icon":
        if slug(name) in job.result.icons.keys() - {argument} and "choice" not in form:
            raise QuestionError.of("icon-name-taken", name=slug(name)).asking("merge")
        editor.name_icon(argument, slug(name))
    elif action == "field":
        roles = {
            slug(label): role for role, labels in load_language(job.result.lang).labels.items() for label in labels
        }
        cards = job.result.faces if isinstance(job.result, Deck) else []
        is_labelled = any(each.label for card in cards for each in card.sections if each.role == argument)
        editor.name_field(argument, roles.get(slug(name), slug(name)), name if is_labelled else None, None)
    else:
        return Outcome(("add", name), item=_add_card(job, editor, form, name))
    return Outcome(("name", name))


def _add_card(job: Job, editor: Editor, form: Form, title: str) -> str | None:
    """It has its model's fields, and its rules too unless others are typed."""
    if not isinstance(deck := job.result, Deck):
        raise RetirageError.of("no-deck")
    models = {"": Card(id="", title=""), **{card.id: card for card in deck.cards}}
    model, text = picked(models, form.get("like", ""), "like"), form.get("text", "").replace("\r\n", "\n").strip()
    sections = model.sections
    if text:
        texts = [each for each in sections if not each.place]
        rules = max(texts, key=lambda each: (each.role == "text", not each.label, len(each.text)), default=None)
        own = Section(rules.role, text, rules.label) if rules else Section("text", text)
        sections = [own if each is rules else each for each in sections if each.place or each is rules]
        sections += [] if rules else [own]
    like = model.like or (model.id if model.source and model.source.crop else None)
    fields = {"title": title, "variant": model.variant, "like": like, "sections": msgspec.to_builtins(sections) or None}
    editor.add("add", date=_date(form), **fields, note=form.get("note", "").strip() or None)
    after = editor.tried()
    assert isinstance(after, Deck)
    return next((card.id for card in reversed(after.cards) if card.id not in models), None)


def extent_of(job: Job, form: Form) -> Size:
    card, original = _proof(job, form).card, press_for(job, PrintOptions(theme=ORIGINAL_THEME)).original
    if not (card and card.scan and original and original.has(card)):
        raise wrong("item")
    return original.extent_of(card.scan)


def _draw_area(editor: Editor, proof: Proof, form: Form, extent: Size) -> None:
    """The form's box is in percent of the scan."""
    assert proof.card
    part = picked({name: name for name in wording_of(proof.card)}, given(form, "part"), "part")
    shares = converted(given(form, "box").split(","), tuple[Percent, Percent, Percent, Percent], "box")
    box = [round(share * side / 100, 1) for share, side in zip(shares, (*extent, *extent), strict=True)]
    card = None if "everywhere" in form else proof.key
    editor.add("area", card=card, part=part, box=box, align=value_for(form, "align", Area))
