"""A comparison as text: for the terminal, and as Markdown for a forum."""

import re
from collections.abc import Callable

from pipeline.model.difference import Comparison, Difference, Edit, Passage
from pipeline.text.markup import plain


def as_text(comparison: Comparison, colour: Callable[[Edit, str], str]) -> str:
    def marked(edit: Edit, words: str) -> str:
        return colour(edit, {"same": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}[edit].format(words))

    lines = []
    for difference in comparison.differences:
        lines.append(f"{difference.id or difference.title}: {difference.kind}  {heading_of(difference)}".rstrip())
        lines += [f"  {_line(passage, marked, ': ')}" for passage in difference.passages]
        lines += [f"  ({plain(note)})" for note in difference.notes]
    return "".join(f"{line}\n" for line in lines)


def as_markdown(comparison: Comparison, phrases: dict[str, str]) -> str:
    def marked(edit: Edit, words: str) -> str:
        # A mark that touches a word on one side and punctuation on the other is not read as a mark.
        gap = " " if edit != "same" and not words[:1].isalnum() else ""
        return gap + {"same": "{}", "removed": "~~{}~~", "added": "**{}**"}[edit].format(_escaped(words))

    parts = [f"# {phrases['errata']}{phrases['colon']}{_escaped(comparison.title)}", comparison.period]
    parts += map(_escaped, comparison.notes)
    for difference in comparison.differences:
        kind = "" if difference.kind == "changed" else phrases["colon"] + phrases[difference.kind]
        parts.append(f"## {_escaped(heading_of(difference))}{kind}")
        passages = (Passage(_escaped(passage.label), passage.runs) for passage in difference.passages)
        parts.append("\n".join(f"- {_line(passage, marked, phrases['colon'])}" for passage in passages))
        parts += (f"> {_escaped(note)}" for note in difference.notes)
    return "\n\n".join(parts if comparison.differences else [*parts, phrases["no_change"]]) + "\n"


def heading_of(difference: Difference) -> str:
    return f"{difference.title} ({difference.detail})" if difference.detail else difference.title


def _line(passage: Passage, marked: Callable[[Edit, str], str], colon: str) -> str:
    """A passage with its edits marked. Leading spaces stay outside the marks, as Markdown requires."""
    words = "".join(text[: len(text) - len(text.lstrip())] + marked(edit, text.lstrip()) for edit, text in passage.runs)
    return (passage.label + colon if passage.label else "") + words.strip()


def _escaped(text: str) -> str:
    text = re.sub(r"\[\[([\w:+*/?-]+)\]\]", r"(\1)", text)
    return re.sub(r"[\\*_~`<#|]|\](?=[(\[])", r"\\\g<0>", text)
