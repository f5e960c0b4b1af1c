"""Turns the words that a block should have into passages to lay out, each new word in the style of its place."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, groupby
from statistics import median
from typing import NamedTuple

import numpy as np

from pipeline.model.boxes import centre
from pipeline.render.facsimile.block import Block
from pipeline.render.facsimile.changes import (
    BULLET,
    Change,
    Piece,
    Token,
    corrected_words,
    label_length,
    pieces_of,
    spoken,
    tokens_of,
)
from pipeline.render.facsimile.icons import Icons
from pipeline.render.facsimile.layout import Item, Passage, Row
from pipeline.render.facsimile.sprite import Sprite
from pipeline.render.facsimile.strokes import InkedLine, InkedWord
from pipeline.render.facsimile.type.cutting import CutWord
from pipeline.render.facsimile.type.setting import set_word
from pipeline.render.facsimile.type.style import USUAL_SLANT, Style

# As logarithms of a word's ink: bold, and a difference that is only the scan's.
_BOLD, _SAME_WEIGHT = 0.38, 0.16
_MOSTLY = 0.7
# More new words in a row than this are a new sentence, which does not take after the words that it replaces.
_A_TERM = 3
# In heights of a capital, between a word and an icon that touches it.
_TOUCHING = 0.09
_TIGHT_SPACE = 0.75
# In heights of a capital.
_BULLET_ROOM = 0.55
# A word's width leaves out the tail of these letters, so they are spaced as their stem is.
_STEMS = {"j": "i", "J": "I"}
_SET_APART, _PARAGRAPH_GAP = 1.15, 1.35
_ENDS_A_LINE = re.compile(r"[.!?:»”\")]$")
# In comparing words' looks, a slant counts for 1. So do this many levels of 255 of ink; weight is multiplied.
_INK_LEVELS, _WEIGHT_MATTERS = 80, 3


class Said(NamedTuple):
    """What an item says, the line whose halo it has, and the printed word that it is."""

    text: str
    line: InkedLine
    word: InkedWord | None
    is_icon: bool


@dataclass
class Composer:
    block: Block
    is_heading: bool
    icons: Icons
    pitch: float
    measure: float
    # Whether the block's words are another card's, or another cell's, and only lend their style.
    is_borrowed: bool = False
    printed_label: Callable[[Change], str] = lambda change: change.label
    _labels: list[InkedWord] = field(default_factory=list)
    said: dict[Item, Said] = field(default_factory=dict)

    def passages(self, changes: list[Change]) -> list[Passage]:
        for change in changes:
            words = self.block.words.get(change.part, [])
            self._labels += words[: label_length([word.text for word in words], change.printed_label, change.shown)]
        passages: list[Passage] = []
        claimed: set[Row] = set()
        for change in changes:
            for gap, items, is_changed in self._runs(change):
                homes = dict.fromkeys(item.home for item in items)
                rows = [
                    row for row in homes if row not in claimed and (self.is_borrowed or change.part in self.block.words)
                ]
                claimed.update(rows)
                if not rows or (passages and not rows[0].advance):
                    first = passages[-1].rows[0] if passages else self.block.rows[self.block.lines[0]]
                    gaps = [row.advance for row in self.block.rows.values() if row.advance > _SET_APART * self.pitch]
                    gaps = gaps or [_PARAGRAPH_GAP * self.pitch]
                    own = replace(rows[0] if rows else first, advance=self.pitch if gap == "line" else median(gaps))
                    rows = [own, *rows[1:]]
                passages.append(Passage(items, rows, is_changed))
        return passages

    def _runs(self, change: Change) -> list[tuple[str, list[Item], bool]]:
        """From one forced break to the next: the break, the items, and whether they differ from what is printed."""
        printed = [] if self.is_borrowed else self.block.words.get(change.part, [])
        texts = [word.text for word in printed]
        is_anew = change.foreign_label is not None and not self.is_heading
        if is_anew:
            pieces = [Piece(token, near=[0][: len(printed)], is_anew=True) for token in tokens_of(change.wanted)]
        else:
            pieces = pieces_of(texts, change.shown if printed else "", change.wanted, change.label)
        if pieces and (is_anew or not printed) and change.label and not self.is_heading:
            label = tokens_of((BULLET if self._has_bullets else "") + " " + self.printed_label(change))
            pieces[:0] = [Piece(token, near=pieces[0].near, is_a_label=True) for token in label]
        corrected = corrected_words(texts, change.shown, change.label)
        ranks = [rank for _, own in groupby(pieces, lambda piece: piece.kept is None) for rank in _ranks(list(own))]
        runs: list[tuple[str, list[Item], bool]] = []
        for index, piece in enumerate(pieces):
            before = pieces[index - 1].kept if index else -1
            follows = piece.kept is not None and before == piece.kept - 1
            if piece.kept is None:
                item = self._new(piece, printed, *ranks[index], is_first=not index)
            else:
                item = self._kept(piece, printed, corrected[piece.kept])
            is_forced = follows and index and self._starts_its_line(printed[piece.kept or 0], printed[before or 0])
            if not index or piece.token.gap in ("line", "paragraph") or is_forced:
                runs.append((piece.token.gap if index else "paragraph", [], False))
            if index:
                space = self._printed_space(pieces[index - 1], piece, printed)
                item.space = (
                    self._space(pieces[index - 1].token, piece.token, item.home.size) if space is None else space
                )
            for whole in item.rejoined or []:
                whole.space = item.space
            runs[-1][1].append(item)
        return [(gap, items, change.differs) for gap, items, _ in runs]

    @cached_property
    def _usual_slant(self) -> float:
        """The slant of the deck's headings. Where most lean, one that seems upright was measured badly."""
        slants = [word.slant for word in self.block.case.norms.words]
        return median(slants) if sum(map(bool, slants)) > _MOSTLY * len(slants) else 0

    @cached_property
    def _has_bullets(self) -> bool:
        """Whether the text has bullets before its labels. A bullet is no word, but its line starts with it."""
        firsts = [text.lines[0] for text in self.block.texts if text.lines[0].words]
        leads = [(line.words[0].box[0] - min(x for x, _ in line.polygon)) / line.size for line in firsts]
        return bool(self._labels) and max(leads, default=0) > _BULLET_ROOM

    @cached_property
    def _word_space(self) -> float:
        return self.block.case.spacing.space(list(self.block.cuts.values()))

    def _space(self, before: Token, token: Token, size: float) -> float:
        one, other = before.text[-1], _STEMS.get(token.text[0], token.text[0])
        has_an_icon = before.is_icon or token.is_icon
        gap = _TOUCHING * size if has_an_icon else self.block.case.spacing.gap(one, other, Style(size, ()))
        share = {"none": 0, "tied": _TIGHT_SPACE}.get(token.gap, _TIGHT_SPACE if has_an_icon else 1)
        return max(gap, _TOUCHING * size / 2) + share * self._word_space * size

    def _printed_space(self, before: Piece, piece: Piece, printed: list[InkedWord]) -> float | None:
        """The printed space between two words that were neighbours, or that each take the place of one."""
        one, other = (
            each.kept if each.kept is not None else each.near[0] if each.replaced and len(each.near) == 1 else None
            for each in (before, piece)
        )
        is_alike = piece.kept is not None or (piece.replaced and piece.replaced.gap == piece.token.gap)
        if one is None or other != one + 1 or not is_alike:
            return None
        block, words = self.block, printed[one : one + 2]
        is_one_line = block.line_of[words[0]] is block.line_of[words[1]]
        return block.span(words[1])[0] - block.span(words[0])[1] if is_one_line else None

    def _starts_its_line(self, word: InkedWord, before: InkedWord) -> bool:
        """Whether a word was put on a new line by choice, since there was room for it on the line above."""
        block, line = self.block, self.block.line_of[before]
        needed = block.span(word)[1] - block.span(word)[0] + 2 * line.size
        has_room = block.rows[line].right - block.rows[line].left + needed < self.measure
        return (
            block.line_of[word] is not line
            and (has_room or word.text[0] in "—–")
            and bool(_ENDS_A_LINE.search(before.text))
        )

    def _kept(self, piece: Piece, printed: list[InkedWord], text: str) -> Item:
        block, rank = self.block, piece.kept or 0
        word, line = printed[rank], block.line_of[printed[rank]]
        item = self._item(block.sprite(word), line, piece.token, Said(text, line, word, word.is_icon))
        item.x = block.span(word)[0]
        item.may_break &= word.text not in ":;!?»"
        if piece.whole:
            item.rejoined = [self._new(Piece(piece.whole, near=[rank], replaced=piece.whole), printed, 0, 1, False)]
        item.rejoined = [] if piece.is_second_half else item.rejoined
        return item

    def _item(self, sprite: Sprite, line: InkedLine, token: Token, said: Said) -> Item:
        item = Item(sprite, self.block.rows[line], 0, token.gap not in ("none", "tied"))
        self.said[item] = said
        return item

    def _new(self, piece: Piece, printed: list[InkedWord], rank: int, count: int, is_first: bool) -> Item:
        """Sets a new word, which is of that rank among `count` in a row."""
        block, token = self.block, piece.token
        near = [printed[each] for each in piece.near]
        if not near and self.is_borrowed:
            near = list(block.line_of) if self.is_heading else block.lines[0].words[:1]
        beside = near[rank * len(near) // count] if near else block.lines[-1].words[-1]
        line = block.line_of[beside]
        if self.is_heading:
            models = [beside, *line.words] if beside.is_icon else [beside]
        elif piece.is_a_label and self._labels:
            models = self._labels
        elif piece.is_anew and printed:
            models = self._ordinary(printed)
        elif piece.replaced and count <= _A_TERM and not all(word.is_icon for word in near):
            models = near
        else:
            at = block.lines.index(line)
            models = [word for each in block.lines[max(0, at - 1) : at + 2] for word in each.words]
            models = [word for word in models if word in printed] or list(block.line_of)
            models = [word for word in models if word not in self._labels] or models
            token = token._replace(bold=token.bold or piece.is_a_label)
        style = self._style(models, line)
        if self.is_heading and not style.slant:
            style = replace(style, slant=self._usual_slant)
        style = self._marked(style, token, piece.replaced)
        if token.is_icon:
            is_alike = piece.replaced and beside.text.partition(":")[0] == token.text.partition(":")[0]
            place = (beside.box[3] - beside.box[1], line.baseline(beside.box[0]) - centre(beside.box)[1])
            old = block.view.image[beside.box[1] : beside.box[3], beside.box[0] : beside.box[2]]
            sprite = self.icons.sprite(token.text[2:-2], style, self._word, (*place, old) if is_alike else None)
        else:
            sprite = self._word(self._in_its_case(token.text, style, is_first), style)
        return self._item(sprite, line, token, Said(spoken(token), line, None, token.is_icon))

    def _ordinary(self, printed: list[InkedWord]) -> list[InkedWord]:
        """The block's upright words, unless this text is all in italics, as a quotation is."""
        cuts = {word: cut for word, cut in self.block.cuts.items() if word not in self._labels}
        own = [word for word in printed if word in cuts]
        is_labelled = any(word in self._labels for word in printed)
        if own and not is_labelled and sum(cuts[word].slant > 0 for word in own) > _MOSTLY * len(own):
            return own
        upright = [word for word, cut in cuts.items() if not cut.slant]
        return [word for word in upright if word in own] or upright or printed

    def _word(self, text: str, style: Style) -> Sprite:
        return set_word(text, style, self.block.case, list(self.block.cuts.values()))

    def _style(self, models: list[InkedWord], line: InkedLine) -> Style:
        """The style of the most ordinary of these words."""
        own = [self.block.cuts[word] for word in models if word in self.block.cuts]
        others = list(self.block.cuts.values())
        if not own:
            fallback = others or self.block.case.norms.words
            return (
                replace(Style.of(_most_ordinary(fallback)), size=line.size) if fallback else Style(line.size, (0,) * 3)
            )
        model = _most_ordinary(own)
        alike = [each for each in others if abs(each.weight - model.weight) < _SAME_WEIGHT]
        return replace(Style.of(model), weight=median(each.weight for each in alike))

    def _marked(self, style: Style, token: Token, old: Token | None) -> Style:
        """A style with its markup applied, where that departs from the old word's."""
        usual = median([each.weight for each in self.block.cuts.values()] or [0])
        if token.bold != bool(old and old.bold):
            style = replace(style, weight=max(style.weight, usual + _BOLD) if token.bold else min(usual, 0))
        if token.italic != bool(old and old.italic):
            slants = Counter(each.slant for each in self.block.case.norms.words if each.slant).most_common(1)
            style = replace(
                style, slant=(style.slant or (slants[0][0] if slants else USUAL_SLANT)) if token.italic else 0
            )
        return style

    def _in_its_case(self, text: str, style: Style, is_first: bool) -> str:
        if not self.is_heading:
            return text
        if style.is_small_capitals and text.isupper():
            later = [w for w in self.block.case.norms.words if w.word is not w.line.words[0] and len(w.sorts) > _A_TERM]
            has_initials = 3 * sum(word.sorts[0].glyph.letter.isupper() for word in later) > len(later)
            return text.capitalize() if is_first or (has_initials and len(text) > _A_TERM) else text.lower()
        letters = [c for each in self.block.cuts.values() for c in each.word.text if c.isalpha()]
        is_in_capitals = len(letters) > 2 and all(map(str.isupper, letters)) and not style.is_small_capitals
        return text.upper() if is_in_capitals else text


def _ranks(run: list[Piece]) -> list[tuple[int, int]]:
    """Each piece's rank, and their number. Pieces that no line may part are one."""
    ranks = list(accumulate((piece.token.gap not in ("none", "tied") for piece in run[1:]), initial=0))
    return [(rank, ranks[-1] + 1) for rank in ranks]


def _most_ordinary(words: list[CutWord]) -> CutWord:
    looks = np.array([(*word.word.ink / _INK_LEVELS, _WEIGHT_MATTERS * word.weight, word.slant > 0) for word in words])
    distances = abs(looks[:, None] - looks).sum(axis=2) @ np.array([len(word.word.text) for word in words])
    return words[int(distances.argmin())]
