"""Shares a card's rules out among several faces."""

import re

from msgspec.structs import replace

from pipeline.model.document import Card, Section
from pipeline.text.markup import plain

# Where a text may be cut, and how much further from the middle such a cut may be than one between words.
_CUTS = ((r"\n+", 0.25), (r"(?<=[.!?…])\** +", 0.15), (r"(?<!^-)(?<!\n-) ", 0))


def continued(card: Card, count: int) -> list[Card]:
    """Splits a card into at most `count` cards of about equal length. The first keeps the fields."""
    rules = [section for section in card.sections if not section.place]
    parts = []
    for left in range(count, 1, -1):
        head, rules = _cut(rules, sum(len(section.text) for section in rules) // left)
        parts.append(head)
    parts = [part for part in [*parts, rules] if part]
    parts[0] = [*(section for section in card.sections if section.place), *parts[0]]
    return [
        replace(card, title=f"{card.title} ({number}/{len(parts)})".strip(), sections=part)
        for number, part in enumerate(parts, 1)
    ]


def _cut(sections: list[Section], length: int) -> tuple[list[Section], list[Section]]:
    options = []
    start = 0
    for index, section in enumerate(sections):
        text, stars = section.text, plain(section.text).count("*")
        options.append((abs(start + len(text) - length) - _CUTS[0][1] * length, index, len(text)))
        for pattern, worth in _CUTS:
            ends = (
                match.end() for match in re.finditer(pattern, text) if abs(start + match.end() - length) < length / 2
            )
            # Not inside bold or italic.
            options += [
                (abs(start + end - length) - worth * length, index, end)
                for end in ends
                if "*" not in text or (plain(text[:end]) + plain(text[end:])).count("*") == stars
            ]
        start += len(text)
    if not options:
        return [], []
    _, index, end = min(options)
    text = sections[index].text
    head, tail = (
        [replace(sections[index], text=words)] if words else [] for words in (text[:end].strip(), text[end:].strip())
    )
    return [*sections[:index], *head], [*tail, *sections[index + 1 :]]
