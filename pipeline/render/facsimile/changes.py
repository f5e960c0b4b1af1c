"""Ties the words that a text should have to those that are printed, through what the scan is taken to say."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

from pipeline.text.markup import parse, tied
from pipeline.text.normalise import fold, visible

# What comes before a word. One that is `tied` never starts a line.
Gap = Literal["none", "tied", "space", "line", "paragraph"]
BULLET = "•"
_ONE_ICON = "\ufffc"
_ALIKE = str.maketrans({"«": '"', "»": '"', "“": '"', "”": '"', "−": "-", "–": "-", "—": "-", "\\": None})
# A label has fewer printed words than this. It may be misread in one letter out of so many.
_TOO_MANY_LABEL_WORDS, _LETTERS_PER_SLIP = 8, 3


class Token(NamedTuple):
    """A word with its stops, or an icon."""

    text: str
    gap: Gap
    bold: bool = False
    italic: bool = False

    @property
    def is_icon(self) -> bool:
        return self.text.startswith("[[") and self.text.endswith("]]")


class Change(NamedTuple):
    """One part of a card or a sheet: what its scan says, and what it should say."""

    part: str
    shown: str
    wanted: str
    label: str
    # Where the scan is in another language: the label that it prints, or "". None of its words stays.
    foreign_label: str | None = None

    @property
    def printed_label(self) -> str:
        return self.label if self.foreign_label is None else self.foreign_label

    @property
    def differs(self) -> bool:
        if self.label != self.printed_label:
            return True
        return self.shown != self.wanted and _loosely(tokens_of(self.shown)) != _loosely(tokens_of(self.wanted))


@dataclass
class Piece:
    """One printed word that stays, or one new word. Printed words are known by their rank in the text."""

    token: Token
    kept: int | None = None
    # The printed words that a new one takes the place of, or else the one before it; and how they were marked up.
    near: list[int] = field(default_factory=list)
    replaced: Token | None = None
    # For each half of a word that is broken at the end of a line: the whole word, for the first.
    whole: Token | None = None
    is_second_half: bool = False
    is_a_label: bool = False
    # Of a text that is set again as a whole, in its ordinary style.
    is_anew: bool = False


def tokens_of(text: str) -> list[Token]:
    tokens: list[Token] = []
    gap: Gap = "space"
    for run in parse(re.sub(r"(?m)^- ", f"{BULLET}\u00a0", tied(visible(text)).replace("\u00ad", ""))):
        for piece in [f"[[{run.text}]]"] if run.icon else re.findall(r"\s+|\S+", run.text):
            if piece.isspace():
                breaks = piece.count("\n")
                gap = "paragraph" if breaks > 1 else "line" if breaks else "space" if " " in piece else "tied"
            else:
                tokens.append(Token(piece, gap, run.bold, run.italic))
                gap = "none"
    return tokens


def _loosely(tokens: list[Token]) -> list[Token]:
    """A text without its typography, whose choices are no change."""
    return [
        token._replace(text=token.text.replace("'", "’"), gap="space" if token.gap == "tied" else token.gap)
        for token in tokens
    ]


def pieces_of(printed: list[str], shown: str, wanted: str, label: str = "") -> list[Piece]:
    """What to set, in order. Printed words that the text does not hold, such as its label, stay."""
    old, new = tokens_of(shown), tokens_of(wanted)
    if not new:
        return [] if old else [Piece(Token(word, "space"), rank) for rank, word in enumerate(printed)]
    first = label_length(printed, label, shown)
    groups = _groups(printed, first, old)
    spelt = ([token._replace(gap="none") for token in _loosely(each)] for each in (old, new))
    moves = {b.a + i: b.b + i for b in Indel.editops(*spelt).as_matching_blocks() for i in range(b.size)}
    pieces = [Piece(Token(printed[rank], "space"), rank) for rank in range(first)]
    done = 0
    dropped: list[int] = []
    dropped_tokens: list[Token] = []
    for ranks, own in [*groups, ([], [])]:
        places = [moves[index] for index in own if index in moves]
        stays = not own or (len(places) == len(own) and places[-1] - places[0] == len(own) - 1)
        if not stays or (not own and ranks and dropped):
            dropped += ranks
            dropped_tokens += [old[index] for index in own]
            continue
        until = places[0] if own else done if ranks else len(new)
        before = [piece.kept for piece in pieces if piece.kept is not None][-1:] or ranks[:1]
        pieces += _new(new[done:until], dropped or before, dropped_tokens)
        pieces += _kept(ranks, printed, [new[place] for place in places])
        done, dropped, dropped_tokens = until + len(own), [], []
    return pieces


def _new(tokens: list[Token], near: list[int], replaced: list[Token]) -> list[Piece]:
    """The pieces for new words. Each takes after one old word if there are as many, and else after them all."""
    shares = [near] * len(tokens)
    if replaced and len(tokens) == len(near) and all(any(map(str.isalnum, token.text)) for token in tokens):
        shares = [[rank] for rank in near]
    olds = replaced if len(replaced) == len(tokens) else [next(iter(replaced), None)] * len(tokens)
    return [Piece(token, None, share, old) for token, share, old in zip(tokens, shares, olds, strict=True)]


def _kept(ranks: list[int], printed: list[str], tokens: list[Token]) -> list[Piece]:
    first = tokens[0].gap if tokens else "space"
    pieces = [Piece(Token(printed[rank], first if rank == ranks[0] else "tied"), rank) for rank in ranks]
    if len(tokens) == 1 and len(ranks) == 2 and re.search(r"\w-$", printed[ranks[0]]):
        pieces[0].whole, pieces[1].is_second_half = tokens[0], True
    return pieces


def _key(text: str) -> str:
    return re.sub(r"\[\[.*?\]\]", _ONE_ICON, fold(text).translate(_ALIKE))


def label_length(printed: list[str], label: str, shown: str) -> int:
    """How many printed words a label takes."""
    name = _key(label).replace(" ", "")
    if not name or _key(shown).replace(" ", "").startswith(_key("".join(printed))[: len(name) + 2]):
        return 0
    distances = [
        Levenshtein.distance(_key("".join(printed[:count])).strip("•-:."), name)
        for count in range(_TOO_MANY_LABEL_WORDS)
    ]
    count = max(count for count, distance in enumerate(distances) if distance == min(distances))
    return min(count, len(printed)) if min(distances) <= len(name) / _LETTERS_PER_SLIP else 0


def _groups(printed: list[str], first: int, tokens: list[Token]) -> list[tuple[list[int], list[int]]]:
    """The least runs of printed words and of tokens that say the same. A printed word may say no token."""
    sides = []
    for texts, start in ((printed[first:], first), ([token.text for token in tokens], 0)):
        keys = [(_key(text) or "?") + " " for text in texts]
        sides.append(("".join(keys), [index for index, key in enumerate(keys, start) for _ in key]))
    (ours, ranks), (theirs, indices) = sides
    links = sorted(
        {
            (ranks[a], indices[b])
            for op in Indel.opcodes(ours, theirs)
            if op.tag == "equal"
            for a, b in zip(range(op.src_start, op.src_end), range(op.dest_start, op.dest_end), strict=True)
            if " " not in (ours[a], theirs[b])
        }
    )
    groups: list[tuple[list[int], list[int]]] = []
    next_rank, next_index = first, 0
    for rank, index in [*links, (len(printed), len(tokens))]:
        is_last = rank == len(printed)
        if groups and (rank < next_rank or index < next_index):
            groups[-1][0].extend(range(next_rank, rank + 1))
            groups[-1][1].extend(range(next_index, index + 1))
        else:
            stray, lost = list(range(next_rank, rank)), list(range(next_index, index))
            if stray and lost:
                groups.append((stray, lost))
                stray, lost = [], []
            elif lost and groups and groups[-1][1]:
                # Words that no reader saw are printed all the same, and go with the word before them.
                groups[-1][1].extend(lost)
                lost = []
            groups += [([each], []) for each in stray]
            groups += [] if is_last else [([rank], [*lost, index])]
        next_rank, next_index = rank + 1, index + 1
    return groups


def corrected_words(printed: list[str], shown: str, label: str = "") -> list[str]:
    """What each printed word says, once misreadings are mended. Icons and stray marks say nothing."""
    tokens, first = tokens_of(shown), label_length(printed, label, shown)
    words = printed[:first] + [""] * (len(printed) - first)
    for ranks, own in _groups(printed, first, tokens):
        words[ranks[0]] = "".join((" " if tokens[i].gap != "none" else "") + spoken(tokens[i]) for i in own).strip()
    return words


def spoken(token: Token) -> str:
    """What a word says when it is read back: of an icon, only its value."""
    return token.text[2:-2].partition(":")[2] if token.is_icon else token.text
