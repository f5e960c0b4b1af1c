"""corrections/games/<game>.toml: a game's vocabulary."""

from typing import Literal

from msgspec import Struct

from pipeline.model.document import Variant
from pipeline.model.naming import NameField, NameIcon


class SectionRule(Struct, forbid_unknown_fields=True):
    """A kind of section: its printed labels, and the cues that give it away without one."""

    role: str
    labels: list[str] = []
    starts: list[str] = []
    max_words: int | None = None
    # Every card has this section, and a paragraph that fits no cue belongs to it.
    main: bool = False


class Game(Struct, forbid_unknown_fields=True):
    format: Literal[1] = 1
    name: str = ""
    lang: str = "fr"
    theme: str | None = None
    credit: str = ""
    back: str | None = None
    terms: list[str] = []
    titles: list[str] = []
    # Cards of running text, to which the sections' cues do not apply.
    rules_cards: list[str] = []
    section: list[SectionRule] = []
    field: list[NameField] = []
    icon: list[NameIcon] = []
    # By a term of the original, its translation, or those that are allowed.
    glossary: dict[str, str | list[str]] = {}
    variants: dict[str, Variant] = {}

    @property
    def all_titles(self) -> list[str]:
        return self.titles + self.rules_cards
