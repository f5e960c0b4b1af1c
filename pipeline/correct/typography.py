"""Apostrophes, quotes, no-break spaces, ellipses and ligatures. No letter or digit changes meaning here."""

import re

from pipeline.correct.draft import Draft, Edit
from pipeline.language import Language
from pipeline.language.lexicon import Lexicon
from pipeline.text.tokens import cased_like

_SPACE = "[ \u00a0\u202f]"
_LETTER = r"[^\W\d_]"


def typeset(draft: Draft, lexicon: Lexicon) -> None:
    language = lexicon.language

    def substitute(pattern: str, new: str) -> None:
        draft.substitute(pattern, new, "typography")

    # Wider gaps line up columns, and those after a list's mark set its indent.
    if not re.search(r"\S {3,}\S", draft.text):
        substitute(r"(?m)(?<=\S)(?<!^[-*+>])(?<!^\d[.)])(?<!\s[-*+]) {2}(?=\S)", " ")
    substitute(rf"(?<={_LETTER})(?:'|[‘´](?={_LETTER}))", "’")
    substitute(rf"(?<={_LETTER}) (?=[,.](?:\s|$))", "")
    substitute(r"(?<!\.)\.{3}(?!\.)", "…")
    substitute(rf"(?<={_LETTER}|[)\ufffc])\.\.(?=\s|$)", ".")
    substitute(rf"(?<={_LETTER}),(?={_LETTER})", ", ")
    if not language.space_before:
        substitute(r"(?<=\ufffc) (?=[:;!?](?:\s|$))", "")
    _pair_quotes(draft, language)
    if language.space_before:
        substitute(rf"«{_SPACE}*(?=[^\s»])", language.quotes[0])
        substitute(rf"(?<=[^\s«]){_SPACE}*»", language.quotes[1])
        substitute(r"(?<=\d) (?=%)", "\u00a0")
    for mark, space in language.space_before.items():
        substitute(rf"(?<=[\w)\]»”%+…*’\ufffc]){_SPACE}*(?={re.escape(mark)}(?:[\s!?*»”\")…]|$))", space)
    for letters, ligature in language.ligatures.items():
        _tie(draft, lexicon, letters, ligature)


def _tie(draft: Draft, lexicon: Lexicon, letters: str, ligature: str) -> None:
    def tied(match: re.Match[str]) -> str:
        word = match[0].lower().replace(letters, ligature)
        return cased_like(match[0], word) if lexicon.is_word(word) else match[0]

    if letters in draft.text.lower():
        draft.substitute(rf"(?i)\b{_LETTER}*{letters}{_LETTER}*", tied, "typography")


def _pair_quotes(draft: Draft, language: Language) -> None:
    """Only where a paragraph's quotes pair up: a guess could turn a quotation inside out."""
    text = draft.masked()
    edits = []
    for paragraph in re.finditer(r"(?s)\S.*?(?=\n\s*\n|\Z)", text):
        if "«" in paragraph[0] or "»" in paragraph[0]:
            continue
        marks: list[int] = []
        for mark in re.finditer('["“”]', paragraph[0]):
            at = paragraph.start() + mark.start()
            is_inches = len(marks) % 2 == 0 and text[at - 1 : at].isdigit()
            if not is_inches:
                marks.append(at)
        pairs = list(zip(marks[::2], marks[1::2], strict=False))
        if len(marks) % 2 == 0 and all(_encloses(text, *pair) for pair in pairs):
            for opening, closing in pairs:
                edits.append(Edit(opening, opening + 1, language.quotes[0][0], "typography"))
                edits.append(Edit(closing, closing + 1, language.quotes[1][-1], "typography"))
    draft.apply(edits)


def _encloses(text: str, opening: int, closing: int) -> bool:
    touches_word = text[opening - 1 : opening].isalnum() or text[closing + 1 : closing + 2].isalnum()
    return not touches_word and any(character.isalnum() for character in text[opening:closing])
