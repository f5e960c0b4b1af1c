"""[[field]] and [[icon]] entries. They come before all others, which may then use the old names or the new."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from msgspec.structs import replace

from pipeline.errata.targets import TextSlot, targets_of
from pipeline.errors import Notice
from pipeline.model import looks
from pipeline.model.corrections import CardEntry, Entry
from pipeline.model.document import Deck, Document
from pipeline.model.doubt import Doubt, Reason
from pipeline.model.naming import NameField, NameIcon
from pipeline.model.reading import Icon, Origin
from pipeline.model.wording import scans_of
from pipeline.text.markup import ICON_NAME

AnyEntry = TypeVar("AnyEntry", bound=Entry)
_WORDED = ("find", "replace", "text", "title")


@dataclass
class Names:
    """Changes the document in place."""

    document: Document
    notices: list[Notice]
    # By the name that entries may still use.
    _roles: dict[str, str] = field(default_factory=dict)
    _icons: dict[str, str] = field(default_factory=dict)

    def name_fields(self, entries: list[NameField]) -> None:
        cards = self.document.faces if isinstance(self.document, Deck) else []
        for entry in entries:
            role = self._roles.get(entry.role, entry.role)
            found = [
                section
                for card in cards
                for section in card.sections
                if section.role == role and (section.place or entry.place)
            ]
            for section in found:
                section.role, section.place = entry.name or role, entry.place or section.place
                section.label = section.label if entry.label is None else entry.label or None
            for card in cards:
                gone = [section for section in card.sections if entry.drop and any(section is each for each in found)]
                card.sections = [section for section in card.sections if not any(section is each for each in gone)]
                about = [
                    d
                    for d in card.doubts
                    if d.reason == Reason.FIELD_UNSURE and (d.text == role or any(d.text in s.text for s in gone))
                ]
                for doubt in about:
                    doubt.text = entry.name or role
                card.doubts = [doubt for doubt in card.doubts if not (entry.drop and doubt in about)]
                if card.source and any(section is each for section in [*card.sections, *gone] for each in found):
                    _rename_part(card.source, role, None if entry.drop else entry.name or role)
            self._roles[entry.role] = entry.name or role
            if entry.where and not found:
                roles = ", ".join(dict.fromkeys(role for card in cards for role in card.fields)) or "none"
                self.notices.append(f'{entry.where}: no card has the field "{entry.role}". The fields are: {roles}.')

    def name_icons(self, entries: list[NameIcon]) -> None:
        """Renames the icons, all at once, since a new reading may have swapped two ids."""
        icons, renamed = self.document.icons, dict[str, str]()
        kept: dict[str, Icon | None] = {}
        for entry in entries:
            if old := self._icon_of(entry):
                former, name = renamed.get(old), "" if entry.drop else entry.name or old
                renamed[old] = name
                if former and former not in renamed.values():
                    kept.pop(former, None)
                    self._icons = {key: name if now == former else now for key, now in self._icons.items()}
                self._icons[entry.id or old] = name
                icon = icons[old] if entry.picture is None else Icon(entry.picture, icons[old].look, icons[old].ink)
                kept.setdefault(name, icon if entry.picture != "" and name else None)
            if entry.where and not old:
                self.notices.append(
                    f"{entry.where}: no icon of the scan is this one; data.json lists them under icons."
                )
            elif entry.where and old and icons[old].look and not entry.look:
                self.notices.append(
                    f'{entry.where}: add look = "{icons[old].look}", so that this holds for a new scan.'
                )
        named = {name: icon for name, icon in icons.items() if name not in renamed}
        named |= {name: icon for name, icon in kept.items() if icon}
        # Each keeps its place in the list.
        self.document.icons = {now: named[now] for name in icons if (now := renamed.get(name, name)) in named} | named
        for target in targets_of(self.document, CardEntry(), None):
            target.settle(
                lambda d: d.reason == Reason.ICON_UNSURE and _with_names(d.text, dict.fromkeys(renamed, "")) != d.text
            )
            for text in (*target.fields, *_texts_in(target.doubts, target.table)):
                text.text = _with_names(text.text, renamed) if "[[" in text.text else text.text
            for doubt in (doubt for doubt in target.doubts if doubt.table == target.table):
                doubt.suggestions = [_with_names(words, renamed) for words in doubt.suggestions]
        for _, origin in scans_of(self.document) if renamed else []:
            origin.shown = {part: _with_names(text, renamed) for part, text in origin.shown.items()}
            for word in (word for text in origin.texts for line in text.lines for word in line.words):
                word.text = _with_names(word.text, renamed)

    def doubt_marks(self, known: Container[str]) -> None:
        """A spreadsheet's marks are the theme's icons of those names. Any other is a doubt, at its first use."""
        icons = self.document.icons
        self.document.icons = {name: icon for name, icon in icons.items() if icon.picture or name not in known}
        unknown = {name for name, icon in self.document.icons.items() if not icon.picture}
        for target in targets_of(self.document, CardEntry(), None) if unknown else []:
            for name in (name for each in target.fields for name in ICON_NAME.findall(each.text or "")):
                target.doubts += [Doubt(f"[[{name}]]", Reason.UNKNOWN_MARK, [])] if name in unknown else []
                unknown.discard(name)

    def role(self, name: str) -> str:
        return self._roles.get(name, name)

    def _icon_of(self, entry: NameIcon) -> str | None:
        icons = self.document.icons
        if not entry.look:
            # Each of a game's documents numbers its icons in its own way.
            return entry.id if entry.id in icons and (entry.where or not icons[entry.id].picture) else None
        distances = {name: looks.distance(entry.look, icon.look) for name, icon in icons.items()}
        return min((name for name in icons if distances[name] < looks.SAME), key=distances.__getitem__, default=None)

    def updated(self, entry: AnyEntry) -> AnyEntry:
        """The entry, with the names that things have now."""
        changes = {key: _with_names(words, self._icons) for key in _WORDED if (words := getattr(entry, key, None))}
        changes |= {
            key: self._roles[role] for key in ("role", "text") if (role := getattr(entry, key, None)) in self._roles
        }
        return replace(entry, **changes) if self._icons or self._roles else entry


def _rename_part(origin: Origin, old: str, new: str | None) -> None:
    """Renames a part on a scan. With no new name, the part is forgotten and counts as the card's art."""
    origin.shown = {new or "" if part == old else part: t for part, t in origin.shown.items() if new or part != old}
    origin.texts = [replace(t, part=new or "") if t.part == old else t for t in origin.texts if new or t.part != old]


def _texts_in(doubts: list[Doubt], table: str | None) -> Iterator[TextSlot]:
    return (TextSlot(doubt, "text") for doubt in doubts if doubt.table == table)


def _with_names(text: str, names: dict[str, str]) -> str:
    """The text with its icons renamed. An icon whose new name is "" is removed, and its value stays."""

    def named(match: re.Match[str]) -> str:
        space, name, value = match[1], names.get(match[2], match[2]), match[3] or ""
        return f"{space}[[{name}{value}]]" if name else space + value[1:] if value else ""

    changed = re.sub(r"( ?)\[\[([\w-]+)(:[^\]]*)?\]\]", named, text)
    return changed if changed == text else changed.strip(" ")
