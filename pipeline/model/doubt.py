"""What the program changed by itself, and what it is unsure of."""

from msgspec import Struct

# A doubt's reason is a code, so that it can be translated.
REASONS = {
    "unknown-word": "not in the dictionary or the game's terms",
    "low-confidence": "hard to read on the page",
    "unusual-phrase": "this may have to be worded differently",
    "ambiguous-accent": "the accent may be missing",
    "unreadable": "an icon or some words could not be read",
    "number-changed": "a digit or a sign was changed",
    "number-unsure": "a digit or a sign may be misread",
    "card-number": "the card's number may be misread, missed, or really a cost",
    "lost-title": "the card has no title",
    "woven-columns": "lines of several cards were woven together",
    "displaced-paragraph": "a paragraph may belong to another card",
    "stray-text": "text outside every card is not printed",
    "blank-card": "no text was found on this card, so it is left out",
    "ambiguous-merge": "an empty cell may be part of a merged one",
    "lost-picture": "a column of pictures was lost",
    "stand-in": "a stand-in, marked as unsure in the corrections",
    "proposed-erratum": "an erratum is proposed, and not printed",
}


class Doubt(Struct, omit_defaults=True):
    """`text` is the words in question, and is empty when a card's make-up is in doubt."""

    text: str
    reason: str
    suggestions: list[str]
    table: str | None = None
    cell: tuple[int, int] | None = None
    # How often the same words come before these in their paragraph.
    repeat: int = 0

    @property
    def is_about_a_number(self) -> bool:
        return "number" in self.reason


class Change(Struct):
    """`before` became `after` at offset `at`, in the text as the earlier changes left it."""

    at: int
    before: str
    after: str
    reason: str
