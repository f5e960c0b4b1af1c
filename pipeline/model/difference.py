"""How two editions of a document differ."""

from typing import Literal

from msgspec import Struct

Edit = Literal["same", "removed", "added"]


class Passage(Struct):
    """One field, as runs of words that stay, go or come."""

    label: str
    runs: list[tuple[Edit, str]]


class Difference(Struct):
    """Of one card, table or paragraph. `id` is that of the new edition, if it is still there."""

    id: str
    title: str
    # What tells it from its twin: the variant and the number.
    detail: str
    kind: Literal["changed", "added", "withdrawn"]
    passages: list[Passage]
    # The reasons of the errata that changed it.
    notes: list[str] = []


class Comparison(Struct):
    title: str
    # Since when, in the document's language.
    period: str
    # Those that are about no one card or table.
    notes: list[str]
    differences: list[Difference]
