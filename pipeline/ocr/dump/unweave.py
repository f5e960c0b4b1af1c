"""Parts the lines of cards that stood side by side and were read straight across.

A cut is likely where the words on either side never meet elsewhere in the document, and a piece
belongs to the column whose last word it follows best. The result is a guess, and always a doubt.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import combinations, pairwise

from pipeline.model.doubt import Doubt, Reason
from pipeline.model.reading import Line, Origin, Paragraph, Region
from pipeline.ocr.dump.twins import body_of, find_twins, likeness
from pipeline.ocr.lines import ends_sentence
from pipeline.text.normalise import folded_words

_TOO_WIDE = 1.45
_MOST_COLUMNS = 4
_BEAM = 30
# In characters. Longer lines are not those of a card's column.
_WIDEST_COLUMN = 100
# Scores for reading on: into a known or an unknown word after a hyphen, and into a sentence with no capital.
_KNOWN_WORD, _UNKNOWN_WORD, _NO_CAPITAL = 4, -1, -4
# Likewise, for two words that the document has side by side: never, once, and at best.
_UNSEEN_PAIR, _SEEN_PAIR, _BEST_PAIR = -1.5, 1.5, 3
# Of the column's width: the longest piece, and the misfit that costs a score of 1.
_LONGEST_PIECE, _USUAL_MISFIT = 1.2, 0.15
# Scores: at or under the first, no cut follows a piece; the second is the most that a cut gains from a bad join.
_HOPELESS, _MOST_GAIN = -9, 1.5
Columns = tuple[tuple[Line | None, ...], ...]
Paragrapher = Callable[[list[Line | None]], list[Paragraph]]


class _Phrases:
    def __init__(self, lines: list[Line]) -> None:
        words = folded_words("\n".join(line.text for line in lines).replace("-\n", ""))
        self._words = Counter(words)
        self._pairs = Counter(pairwise(words))

    def fit(self, text: str, following: str) -> float:
        """Above zero where the second text reads on from the first."""
        last, first = (folded_words(text) or [""])[-1], (folded_words(following) or [""])[0]
        if text.endswith("-") and text[-2:-1].isalpha():
            return _KNOWN_WORD if self._words[last + first] else _UNKNOWN_WORD
        if not text or ends_sentence(text):
            return 0 if following[0].isupper() else _NO_CAPITAL
        return min(_BEST_PAIR, _SEEN_PAIR + math.log(count)) if (count := self._pairs[last, first]) else _UNSEEN_PAIR


def part_columns(cards: list[Region], width: int, paragrapher: Paragrapher) -> list[Region]:
    lines = [line for card in cards for paragraph in body_of(card) for line in paragraph.lines]
    phrases = _Phrases([line for line in lines if len(line.text) < _TOO_WIDE * width])
    twins = find_twins(cards)
    parted: list[Region] = []
    for card in cards:
        lines = [line for paragraph in body_of(card) for line in paragraph.lines]
        wide = sum(len(line.text) >= _TOO_WIDE * width for line in lines)
        count = round(max((len(line.text) for line in lines), default=0) / width)
        if wide < 2 or not 2 <= count <= _MOST_COLUMNS or width > _WIDEST_COLUMN:
            card.doubts += [Doubt("", Reason.WOVEN_COLUMNS, [])] if wide else []
            parted.append(card)
            continue
        titled = [card]
        while parted and not body_of(parted[-1]) and len(titled) < count:
            titled.insert(0, parted.pop())
        columns = [paragrapher(list(column)) for column in _unweave(lines, count, width, phrases) if column]
        parted += _deal(columns, titled, twins)
    return parted


def _unweave(lines: list[Line], count: int, width: int, phrases: _Phrases) -> Columns:
    beam: list[tuple[float, Columns]] = [(0, ((),) * count)]
    for line in lines:
        cuts = sorted(_cuts(line.text.split(), count, width, phrases), reverse=True)[:_BEAM]
        options = []
        for score, columns in beam:
            for cut_score, pieces in cuts or [(0, [line.text])]:
                for places in combinations(range(count), len(pieces)):
                    grown, total = list(columns), score + cut_score
                    for place, piece in zip(places, pieces, strict=True):
                        last = columns[place][-1] if columns[place] else None
                        total += phrases.fit(last.text if last else "", piece)
                        grown[place] += (Line(piece, number=line.number),)
                    options.append((total, tuple(grown)))
        beam = sorted(options, key=lambda option: -option[0])[:_BEAM]
    return beam[0][1]


def _cuts(words: list[str], most: int, width: int, phrases: _Phrases) -> Iterator[tuple[float, list[str]]]:
    """Every way to cut a line into pieces that fit a column, with its score."""
    for end in range(1, len(words) + 1):
        piece = " ".join(words[:end])
        if len(piece) > _LONGEST_PIECE * width:
            return
        # Only a paragraph's last line falls short of the column's width.
        misfit = max(0, len(piece) - width) if ends_sentence(piece) else abs(len(piece) - width)
        score = -((misfit / (_USUAL_MISFIT * width)) ** 2) if any(map(str.isalnum, piece)) else -1
        if end == len(words):
            yield score, [piece]
        elif most > 1 and score > _HOPELESS:
            across = max(-_MOST_GAIN, phrases.fit(piece, words[end]))
            for rest_score, rest in _cuts(words[end:], most - 1, width, phrases):
                yield score + rest_score - across - 1, [piece, *rest]


def _deal(columns: list[list[Paragraph]], titled: list[Region], twins: dict[int, list[Region]]) -> list[Region]:
    """Makes a card of each column. Titles go to the columns in order; where some are lost, twins tell which."""

    def agreement(places: tuple[int, ...]) -> float:
        pairs = zip(places, titled, strict=False)
        return sum(max(likeness(p, twins[id(card)]) for p in columns[place]) for place, card in pairs)

    places = max(combinations(range(len(columns)), min(len(titled), len(columns))), key=agreement)
    owners = dict(zip(places, titled, strict=False))
    origin = titled[-1].origin
    dealt = []
    for place, column in enumerate(columns):
        card = owners.get(place) or Region("card", [], Origin(origin.page, line=origin.line))
        card.paragraphs = [p for p in card.paragraphs if p.use != "body"] + column
        card.doubts.append(Doubt("", Reason.WOVEN_COLUMNS, []))
        dealt.append(card)
    return dealt + titled[len(columns) :]
