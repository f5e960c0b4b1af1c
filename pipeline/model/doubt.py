"""What the program changed by itself, and what it is unsure of."""

import re
from enum import Enum

from msgspec import Struct

_ICON_NAME = r"\[\[[\w-]+"


class Reason(str, Enum):
    """Why something is in doubt: a code that can be translated, its meaning, and whether it stops a print job."""

    meaning: str
    blocks_printing: bool

    def __new__(cls, code: str, meaning: str = "", blocks_printing: bool = False) -> "Reason":
        reason = str.__new__(cls, code)
        reason._value_, reason.meaning, reason.blocks_printing = code, meaning, blocks_printing
        return reason

    def __str__(self) -> str:
        return str(self.value)

    UNKNOWN_WORD = "unknown-word", "not in the dictionary or the game's terms"
    LOW_CONFIDENCE = "low-confidence", "hard to read on the page"
    UNUSUAL_PHRASE = "unusual-phrase", "this may have to be worded differently"
    AMBIGUOUS_ACCENT = "ambiguous-accent", "the accent may be missing"
    UNREADABLE = "unreadable", "an icon or some words could not be read"
    NUMBER_CHANGED = "number-changed", "a digit or a sign was changed", True
    NUMBER_UNSURE = "number-unsure", "a digit or a sign may be misread", True
    CARD_NUMBER = "card-number", "the card's number may be misread, missed, or really a cost", True
    BROKEN_RUN = "number-out-of-run", "this value breaks the run of its column or row", True
    LOST_TITLE = "lost-title", "the card has no title"
    WOVEN_COLUMNS = "woven-columns", "lines of several cards were woven together"
    DISPLACED_PARAGRAPH = "displaced-paragraph", "a paragraph may belong to another card"
    STRAY_TEXT = "stray-text", "text outside the cards or their rules: check whether it should be printed"
    BLANK_CARD = "blank-card", "no text was found on this card, so it is left out"
    AMBIGUOUS_MERGE = "ambiguous-merge", "an empty cell may be part of a merged one"
    LOST_PICTURE = "lost-picture", "a column of pictures was lost"
    STAND_IN = "stand-in", "a stand-in, marked as unsure in the corrections"
    PROPOSED_ERRATUM = "proposed-erratum", "an erratum is proposed, and not printed"
    FIELD_UNSURE = "field-unsure", "a cost or another field may be misread or missing", True
    ICON_UNSURE = "icon-unsure", "an icon was cut from the scan: check it, and name it if you wish"
    NO_CARD = "no-card", "no card was found on this picture or page"
    REPAINT_UNSURE = "repaint-unsure", "these words were repainted, and do not read back right: look at the card"
    UNKNOWN_MARK = "unknown-mark", "this mark has no picture, and prints as a word: name its icon"
    PAIR_UNSURE = "pair-unsure", "this may not be the card's original"
    UNTRANSLATED = "untranslated", "this has no translation"
    TRANSLATION_NUMBER = "translation-number", "a number, a sign or an icon differs from the original's", True
    TRANSLATION_TERM = "translation-term", "this term of the original is not translated as in the glossary"
    TRANSLATION_STALE = "translation-stale", "the original says this since an erratum: check the translation"


class Doubt(Struct, omit_defaults=True, eq=False):
    """`text` is the words in question, and is empty when a card's make-up is in doubt."""

    text: str
    reason: Reason
    suggestions: list[str]
    table: str | None = None
    cell: tuple[int, int] | None = None
    # How often the same words come before these in their paragraph.
    repeat: int = 0
    # Where the words start and end: in the card's section of this index, or else in its title.
    section: int | None = None
    span: tuple[int, int] | None = None
    # In a translation: what the original says, or said.
    original: str = ""

    def __eq__(self, other: object) -> bool:
        """A doubt stays the same when an edit moves its words along."""
        keys = ("text", "reason", "suggestions", "table", "cell", "repeat")
        return isinstance(other, Doubt) and all(getattr(self, key) == getattr(other, key) for key in keys)

    def __ne__(self, other: object) -> bool:
        # msgspec's own would compare identities.
        return not self == other

    @property
    def holds_a_value(self) -> bool:
        """Whether a number may be wrong or missing because of it."""
        is_misread = self.reason in (Reason.STRAY_TEXT, Reason.UNREADABLE, Reason.LOW_CONFIDENCE, Reason.UNKNOWN_WORD)
        return self.reason.blocks_printing or (
            is_misread and any(map(str.isdecimal, re.sub(_ICON_NAME, "", self.text)))
        )

    @property
    def is_a_missing_field(self) -> bool:
        """Whether its text is the role of a field that the card lacks, and not words of the card."""
        return self.reason == Reason.FIELD_UNSURE and self.section is None

    @property
    def is_about_a_number(self) -> bool:
        return "number" in self.reason


class Change(Struct):
    """`before` became `after` at offset `at`, in the text as the earlier changes left it."""

    at: int
    before: str
    after: str
    reason: str
