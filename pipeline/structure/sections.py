"""Gives each paragraph of a card its role: from a printed label, or else from the game's cues."""

import re
from collections import Counter

from pipeline.language import Language
from pipeline.model.document import Section
from pipeline.model.game import Game
from pipeline.model.reading import Paragraph, Region
from pipeline.text.markup import plain
from pipeline.text.normalise import fold, slug

PLAIN = "text"
_LABEL = re.compile(r"(\**)([^\W\d_][\w’'-]*(?: [\w’'-]+){0,2})(\**)\s*(:|$)(\**)\s*")
# A label that nobody listed must open a paragraph on this many cards.
_RECURRING = 3
# It must also do so on one card out of this many, and have at most this many words.
_CARDS_PER_LABEL, _MOST_WORDS_IN_LABEL = 5, 2
_MOST_WORDS_IN_VALUE = 5


class Roles:
    def __init__(self, regions: list[Region], game: Game, language: Language) -> None:
        self._game = game
        listed = {**language.labels, **{rule.role: rule.labels for rule in game.section if rule.labels}}
        self._printed = {role: labels[0] for role, labels in listed.items()}
        pairs = [*language.labels.items(), *((rule.role, rule.labels) for rule in game.section)]
        self._by_label = {slug(label): (role, label) for role, labels in pairs for label in labels}
        openings = [
            {m[2] for p in r.paragraphs if p.use == "body" and (m := _LABEL.match(p.text)) and m[4]} for r in regions
        ]
        for label, count in Counter(label for labels in openings for label in labels).items():
            is_recurring = count >= max(_RECURRING, len(regions) / _CARDS_PER_LABEL)
            if is_recurring and len(label.split()) <= _MOST_WORDS_IN_LABEL and label[0].isupper():
                self._by_label.setdefault(slug(label), (slug(label), label.capitalize() if label.isupper() else label))

    def sections(self, paragraphs: list[Paragraph], title: str) -> list[Section]:
        """One section for each paragraph; `merged` joins them."""
        flowing = iter(self._flowing([paragraph for paragraph in paragraphs if not paragraph.place], title))
        return [Section(p.role or p.place, p.text, p.label, p.place) if p.place else next(flowing) for p in paragraphs]

    def _flowing(self, paragraphs: list[Paragraph], title: str) -> list[Section]:
        labelled = [self._labelled(paragraph) for paragraph in paragraphs]
        has_cues = self._game.section and slug(title) not in map(slug, self._game.rules_cards)
        use_cues = has_cues and not any(labelled)
        sections: list[Section] = []
        for paragraph, section in zip(paragraphs, labelled, strict=True):
            if section is None:
                if use_cues:
                    role = self._by_cue(paragraph.text, is_last=paragraph is paragraphs[-1])
                    section = Section(role, paragraph.text, self._printed.get(role))
                elif sections and not _is_complete(sections, paragraph.text):
                    section = Section(sections[-1].role, paragraph.text)
                else:
                    section = Section(PLAIN, paragraph.text)
            elif sections and sections[-1].role == section.role and not paragraph.role and sections[-1].text:
                # Two abilities with one label are one section, in which the label is printed again.
                section = Section(section.role, paragraph.text)
            sections.append(section)
        return sections

    def _labelled(self, paragraph: Paragraph) -> Section | None:
        if paragraph.role:
            role, label = self._by_label.get(slug(paragraph.role), (paragraph.role, paragraph.label))
            return Section(role, paragraph.text, paragraph.label or self._printed.get(role) or label)
        match = _LABEL.match(paragraph.text)
        if not match or slug(match[2]) not in self._by_label:
            return None
        role, label = self._by_label[slug(match[2])]
        still_open = "*" * max(0, len(match[1]) - len(match[3]) - len(match[5]))
        reopened = match[5] if not match[1] or match[3] else ""
        return Section(role, still_open + reopened + paragraph.text[match.end() :], label)

    def _by_cue(self, text: str, is_last: bool) -> str:
        words = fold(plain(text))
        for rule in self._game.section:
            opens = any(re.match(rf"{re.escape(fold(start))}\b", words) for start in rule.starts)
            is_short = rule.max_words is not None and len(words.split()) <= rule.max_words and not is_last
            if opens or is_short:
                return rule.role
        return self.main or PLAIN

    @property
    def main(self) -> str | None:
        return next((rule.role for rule in self._game.section if rule.main), None)

    def restarts(self, sections: list[Section]) -> list[int]:
        """Where the game's first section comes again after its main one: another card, whose title was lost."""
        if not self.main or self._game.section[0].main:
            return []
        roles = [section.role for section in sections]
        first = self._game.section[0].role
        return [
            i
            for i in range(1, len(roles))
            if roles[i] == first != roles[i - 1] and self.main in roles[:i] and self.main in roles[i:]
        ]


def _is_complete(sections: list[Section], following: str) -> bool:
    """Whether the last label has its value ("Coût : 3"), so that the rule which follows is no part of it."""
    last = sections[-1]
    is_under_bare_label = len(sections) > 1 and sections[-2].role == last.role and not sections[-2].text
    value = plain(last.text).strip()
    if not value or not (last.label or is_under_bare_label) or following.startswith("- "):
        return False
    is_sentence = value.endswith((".", "!", "?", "…")) and not re.match(r"[-+−–]? ?(?:\d|X\b)", value)
    return len(value.split()) <= _MOST_WORDS_IN_VALUE and not is_sentence and not value.endswith((":", ",", ";"))
