"""One document, with the theme, size and pictures that it is printed with."""

import math
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from pipeline.config.sizes import Size, card_size
from pipeline.errors import Message, Notice, RetirageError
from pipeline.model.document import Card, Deck, Document, Variant
from pipeline.model.doubt import Doubt
from pipeline.model.printing import Overflow, PrintOptions
from pipeline.model.reading import Origin
from pipeline.render.faces.continuation import continued
from pipeline.render.faces.fitting import DoesNotFitError, Face, fit_faces
from pipeline.render.faces.frame import Frame, Look
from pipeline.render.helpers import Helpers
from pipeline.render.html.pictures import Picture, Pictures
from pipeline.render.html.theme import Cutout, Theme, lacking
from pipeline.storage.cache import Cache
from pipeline.storage.workspace import DEFAULT_THEME, Workspace

if TYPE_CHECKING:
    from pipeline.render.facsimile.checking import ReadBack
    from pipeline.render.facsimile.original import Original
    from pipeline.render.facsimile.reprint import Outcome

# Faces are rendered and cached this many at a time: an erratum redoes one batch, and each embeds its fonts once.
BATCH = 6
_BACKS = ("theme", "variants", "scan")
# A PDF and the index of a page in it.
PageRef = tuple[bytes, int]
# Left, top, right and bottom, in millimetres from the corner of a face's bleed.
Area = tuple[float, float, float, float]
# To one card.
_MOST_FACES = 8
# A back's shape over the card's: beyond these, the user is told that the picture is cropped.
_NARROWEST_BACK, _WIDEST_BACK = 0.88, 1.14


class Front(NamedTuple):
    pages: list[PageRef]
    is_a_draft: bool
    # What was repainted on it.
    areas: Sequence[Area] = ()


class _Outcome(NamedTuple):
    """Of one card in its batch."""

    pages: list[int]
    # Whether its picture had no room.
    is_crowded: bool
    failure: Message | None
    # The characters that no font has.
    missing: str


def _faces_needed(tried: list[Face], count: int) -> int:
    """How many faces to try next. It stays at `count` if they hold the rules, or if no number of faces will."""
    excess = max(face.excess for face in tried)
    needed = max(count + 1, math.ceil(count * excess))
    return needed if excess and needed <= _MOST_FACES else count


def _faces_of(face: Face, count: int) -> list[Face]:
    """A card spread over `count` faces. They are new objects, since fitting changes them."""
    cards = continued(face.card, count) if count > 1 else [face.card]
    return [Face(card, face.look, None if index else face.picture) for index, card in enumerate(cards)]


@dataclass
class Press:
    document: Document
    workspace: Workspace
    cache: Cache
    options: PrintOptions = field(default_factory=PrintOptions)
    # Where the document was built, and pictures of the build under way.
    folder: Path | None = None
    unsaved: Mapping[str, Path] = field(default_factory=dict)
    terms: Sequence[str] = ()
    notices: list[Notice] = field(default_factory=list)
    # With more than one core they start processes, which a script can allow only behind a __main__ guard.
    helpers: Helpers = field(default_factory=Helpers)
    # For the original theme: the one that draws what has no scan, what reads repainted lines, and their doubts.
    game_theme: str | None = None
    read_back: "ReadBack" = lambda line: ()
    doubts: list[tuple[str, Doubt]] = field(default_factory=list)

    def __post_init__(self) -> None:
        names = [name for name in (self.options.theme, self.document.theme, self.game_theme) if name]
        self._theme_name = next((name for name in names if not self.workspace.is_original(name)), DEFAULT_THEME)
        self.theme = Theme(self._theme_name, self.workspace, self.cache, self.document.lang, self.terms)
        size = self.options.size or (self.document.size if isinstance(self.document, Deck) else None)
        folders = [self.workspace.root, self.workspace.root / "raw", *filter(None, [self.folder])]
        self.pictures = Pictures(folders, self.unsaved, self.cache, self.theme.settings.grey)
        for name, icon in self.document.icons.items():
            owner = Message.of("icon", name=name)
            if not icon.picture:
                self.theme.cutouts[name] = Cutout("", 1, None)
                continue
            picture = (
                self.pictures.prepare(icon.png, icon.picture, owner)
                if icon.png
                else self.pictures.load(icon.picture, owner)
            )
            self.theme.cutouts[name] = Cutout(
                picture.url, 1 if icon.picture.lower().endswith(".svg") else picture.shape, icon.ink, icon.height
            )
        self.original: Original | None = None
        if self.options.layout == "stickers" or any(map(self.workspace.is_original, names[:1])):
            self.original = self._facsimile(card_size(size) if size else None)
        self.size = (self.original and self.original.size) or card_size(size)
        self.frame = Frame.of(self.size)

    def _facsimile(self, size: Size | None) -> "Original":
        # It is slow to import, and other themes do without it.
        from pipeline.render.facsimile import assets, original

        own = assets.Assets(self.document, self.pictures, self.theme, self.cache)
        return original.Original(own, self.read_back, size)

    @property
    def deck(self) -> Deck:
        if not isinstance(self.document, Deck):
            raise RetirageError.of("no-deck")
        return self.document

    @property
    def _heading(self) -> Deck:
        """What templates know of the deck: nothing that an erratum on another card would change."""
        title = "" if self.deck.is_untitled else self.deck.title
        return replace(self.deck, title=title, cards=[], backs=[], doubts=[], revisions=[])

    @property
    def overflow(self) -> Overflow:
        return self.options.overflow or self.deck.overflow or "card"

    def fronts(self, cards: Sequence[Card]) -> list[Front]:
        """For each card, its page with bleed, and those on which its rules continue."""
        if not self.original:
            return self._drawn_fronts(cards)
        scanned = list(filter(self.original.has, cards))
        others = [card for card in cards if not self.original.has(card)]
        printed = self.original.faces(scanned, self.helpers.cores)
        self.notices += [note for note in self.original.notes(scanned, others) if note not in self.notices]
        self.tell_of_scans({Message.of("card", card=name): each for name, (_, each) in printed.items()})
        self.doubts += [(name, doubt) for name, (_, each) in printed.items() for doubt in each.doubts]
        fronts = dict(zip((card.id for card in others), self._drawn_fronts(others), strict=True))
        for name, (pdf, each) in printed.items():
            fronts[name] = Front([(pdf, each.page)], bool(each.failure or each.missing), each.areas)
        return [fronts[card.id] for card in cards]

    def front_as_built(self, card: Card) -> Front:
        """From the batch that the last build has left in the cache, unless another card of it fails."""
        printed = [each for each in self.deck.cards if each.copies]
        if card in printed and not self.original:
            start, at = divmod(printed.index(card), BATCH)
            with suppress(DoesNotFitError):
                return self._drawn_fronts(printed[start * BATCH :][:BATCH])[at]
        return self.fronts([card])[0]

    def tell_of_scans(self, outcomes: "dict[Message, Outcome]") -> None:
        faults = {name: (each.failure, each.missing) for name, each in outcomes.items()}
        self._refuse(faults, Message("shorten-or-place"), Message("name-a-font"))
        self.notices += [
            Message.of("repaint-misread", place=name, text=doubt.text)
            for name, each in outcomes.items()
            for doubt in each.doubts
        ]

    def _drawn_fronts(self, cards: Sequence[Card]) -> list[Front]:
        with ThreadPoolExecutor(self.helpers.cores) as pool:
            pictures = list(pool.map(self._picture, cards))
        bare = [replace(card, doubts=[], source=None, borrowed=None, copies=1, back=None) for card in cards]
        faces = [Face(card, self.look(card.variant), picture) for card, picture in zip(bare, pictures, strict=True)]
        batches = [faces[start : start + BATCH] for start in range(0, len(faces), BATCH)]
        with closing(self.helpers):
            if self.helpers.cores > 1:
                missing = (batch for batch in batches if not self.theme.has_cached(self._inputs(batch)))
                self.helpers.share([partial(self._batch, batch) for batch in missing])
            outcomes = [(pdf, outcome) for pdf, own in map(self._batch, batches) for outcome in own]
        self._tell({card.id: outcome for card, (_, outcome) in zip(cards, outcomes, strict=True)})
        return [
            Front([(pdf, page) for page in each.pages], bool(each.failure or each.missing)) for pdf, each in outcomes
        ]

    def _refuse(self, faults: dict[Message, tuple[Message | None, str]], remedy: Message, font_remedy: Message) -> None:
        """Each failure and all missing characters, in one list. It is an error, unless a draft was asked for."""
        causes = [Message.of("fault-on", fault=failure, place=name) for name, (failure, _) in faults.items() if failure]
        remedies = [remedy] if causes else []
        if missing := {name: set(letters) for name, (_, letters) in faults.items() if letters}:
            causes.append(lacking(missing))
            remedies.append(font_remedy)
        if causes and not isinstance(self.document, Deck):
            raise RetirageError.of("unprintable", causes=causes, remedies=remedies)
        if causes and self.overflow != "draft":
            raise DoesNotFitError.of("does-not-fit", causes=causes, remedies=remedies)
        self.notices += [Message.of("marked-as-draft", why=cause) for cause in causes]

    def _tell(self, outcomes: dict[str, _Outcome]) -> None:
        faults = {Message.of("card", card=name): (each.failure, each.missing) for name, each in outcomes.items()}
        self._refuse(faults, Message("shorten-or-enlarge"), Message("add-a-font"))
        for name, each in outcomes.items():
            if each.is_crowded:
                self.notices.append(Message.of("no-room-for-picture", card=name))
            if len(each.pages) > 1:
                self.notices.append(Message.of("continued", card=name, count=len(each.pages)))

    def __reduce__(self) -> tuple[type["Press"], tuple[object, ...]]:
        """Pickles only what another process needs to make its own press and theme."""
        options = replace(
            self.options, theme=self._theme_name, size=f"{self.size.width}x{self.size.height}", layout="home"
        )
        return Press, (self._heading, self.workspace, self.cache, options, self.folder, {}, self.terms)

    def _inputs(self, faces: list[Face]) -> object:
        return faces, self._heading, self.frame, self.overflow == "draft"

    def _batch(self, faces: list[Face]) -> tuple[bytes, list[_Outcome]]:
        return self.theme.cached(self._inputs(faces), tuple[bytes, list[_Outcome]], partial(self._render_fronts, faces))

    def _render_fronts(self, faces: list[Face]) -> tuple[bytes, list[_Outcome]]:
        counts = [1] * len(faces)
        while True:
            groups = [_faces_of(face, count) for face, count in zip(faces, counts, strict=True)]
            layout = fit_faces([face for group in groups for face in group], self._heading, self.frame, self.theme)
            needed = list(map(_faces_needed, groups, counts))
            if needed == counts or self.overflow == "draft":
                break
            counts = needed
        missing, outcomes, start = self.theme.missing_on(layout), [], 0
        for group in groups:
            pages = list(range(start, start := start + len(group)))
            lacked = "".join(sorted(set().union(*(missing.get(page, ()) for page in pages))))
            failure = next((face.failure for face in group if face.failure), None)
            outcomes.append(_Outcome(pages, bool(group[0].picture and not group[0].room), failure, lacked))
        return self.theme.pdf(layout, None), outcomes

    def backs(self, cards: Sequence[Card]) -> list[PageRef]:
        """A back for each card: the source's own, unless others are asked for.

        Cards without one share a back, so that it gives no card away.
        """
        own = {back.id: back for back in self.deck.backs}
        if (self.options.back or "scan") != "scan":
            self._tell_of_rules_left_out(cards, Message("keep-own-backs"))
            own = {}
        elif (self.deck.card_back or "scan") != "scan":
            own = {name: back for name, back in own.items() if back.title or back.sections}
        used = {card.back: own[card.back] for card in cards if card.back in own}
        pages = self._own_backs(list(used.values()))
        others = [card for card in cards if card.back not in pages]
        common = iter(self._common_backs(others) if others else [])
        return [pages.get(card.back or "") or next(common) for card in cards]

    def _own_backs(self, backs: list[Card]) -> dict[str, PageRef]:
        worded = [back for back in backs if back.title or back.sections]
        pages = {}
        for back, front in zip(worded, self.fronts(worded), strict=True):
            if len(front.pages) > 1:
                raise RetirageError.of("back-too-long", card=back.id)
            pages[back.id] = front.pages[0]
        for back in backs:
            if back.id not in pages and back.scan and back.scan.crop:
                pages[back.id] = self._scanned_back(back.scan)
        return pages

    def _scanned_back(self, origin: Origin) -> PageRef:
        original = self.original if self.original and self.original.size else self._facsimile(self.size)
        return original.back(origin), 0

    def _tell_of_rules_left_out(self, cards: Sequence[Card], remedy: Message) -> None:
        worded = {back.id for back in self.deck.backs if back.title or back.sections}
        notice = Message.of("backs-left-out", hint=remedy)
        if any(card.back in worded for card in cards) and notice not in self.notices:
            self.notices.append(notice)

    def _common_backs(self, cards: Sequence[Card]) -> list[PageRef]:
        has_one = self.deck.back and not self.deck.backs
        choice = self.options.back or self.deck.card_back or ("scan" if has_one else "theme")
        if choice == "scan" and not self.deck.back:
            raise RetirageError.of("no-backs")
        if choice == "scan":
            return [self._scanned_back(Origin(crop=self.deck.back))] * len(cards)
        name = None if choice in _BACKS else choice
        picture = self.pictures.load(name, Message("the-backs")) if name else None
        if picture and not _NARROWEST_BACK < picture.shape * self.size.height / self.size.width < _WIDEST_BACK:
            self.notices.append(Message.of("back-cropped", name=name))
        own = [self.look(card.variant if choice == "variants" else None) for card in cards]
        looks = list(dict.fromkeys(own))
        pdf = self.theme.pages(
            "backs.html.j2", Message("the-backs"), deck=self._heading, looks=looks, frame=self.frame, picture=picture
        )
        return [(pdf, looks.index(look)) for look in own]

    def backs_if_needed(self, cards: Sequence[Card]) -> Sequence[PageRef | None]:
        if self.options.layout != "home":
            return self.backs(cards)
        self._tell_of_rules_left_out(cards, Message("print-both-sides"))
        return [None] * len(cards)

    def look(self, variant: str | None) -> Look:
        names = list(dict.fromkeys([*self.deck.variants, *(c.variant for c in self.deck.cards if c.variant)]))
        index = names.index(variant) + 1 if variant else 0
        style = self.deck.variants.get(variant or "", Variant())
        colours = self.theme.settings.colours
        colour = (None if self.theme.settings.grey else style.colour) or colours[index % len(colours)]
        return Look.of(index, style.label or variant or "", colour)

    def _picture(self, card: Card) -> Picture | None:
        owner = Message.of("card", card=card.id)
        if card.picture is not None:
            return self.pictures.load(card.picture, owner) if card.picture else None
        if card.scan and card.scan.crop and card.scan.illustration:
            return self.pictures.load(card.scan.crop, owner, card.scan.illustration)
        return None
