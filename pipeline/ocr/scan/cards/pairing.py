"""The ways in which backs may lie to their fronts: on the next page, beside them, or across a fold."""

from collections.abc import Iterator

import numpy as np

from pipeline.model.boxes import centre, union
from pipeline.model.geometry import Array
from pipeline.ocr.scan.records import CardScan, PageScan

Pairs = list[tuple[CardScan, CardScan]]
# As a share of a card.
SAME_PLACE = 0.3


def overleaf(fronts: PageScan, backs: PageScan) -> list[Pairs]:
    """The ways in which the next page's cards may back these.

    The likeliest first: mirrored across the page or across the cards' block, then upturned, then as they lie.
    """
    if not fronts.cards or not backs.cards:
        return []
    ours, theirs = _places(fronts), _places(backs)
    block = np.add(*(np.divide(centre(union(card.box for card in page.cards)), page.size) for page in (fronts, backs)))
    turns = [((-1, 1), (1, 0)), ((-1, 1), (block[0], block[1] - 2 * ours[:, 1].mean())), ((1, -1), (0, 1))]
    if not _is_a_block(fronts):
        del turns[1]
    ways = (_matched(fronts, backs, ours * flip + shift, theirs) for flip, shift in [*turns, ((1, 1), (0, 0))])
    return list(filter(None, ways))


def misfit(fronts: PageScan, backs: PageScan, is_mirrored: bool) -> float:
    """How far the worst card of either page is from a card of the other, in cards."""
    ours = _places(fronts) * (-1, 1) + (1, 0) if is_mirrored else _places(fronts)
    distances = _distances(fronts, ours, _places(backs))
    return float(max(distances.min(axis=0).max(), distances.min(axis=1).max()))


def _places(page: PageScan) -> Array:
    return np.asarray(np.array([centre(card.box) for card in page.cards]) / page.size)


def _distances(page: PageScan, ours: Array, theirs: Array) -> Array:
    box = page.cards[0].box
    return np.asarray((abs(ours[:, None] - theirs) * page.size / np.subtract(box[2:], box[:2])).max(axis=2))


def _matched(fronts: PageScan, backs: PageScan, ours: Array, theirs: Array) -> Pairs:
    distances = _distances(fronts, ours, theirs)
    if distances.min(axis=1).max() > SAME_PLACE:
        return []
    return [(card, backs.cards[index]) for card, index in zip(fronts.cards, distances.argmin(axis=1), strict=True)]


def _is_a_block(page: PageScan) -> bool:
    return len({len(row) for row in _lines_of(page.cards, 1)}) == 1


def on_one_page(cards: list[CardScan]) -> Iterator[Pairs]:
    """The ways in which fronts and backs may share a page.

    Across a fold down the middle of the cards, or each beside the next; and the same from top to bottom.
    """
    if cards and all(card.is_a_half for card in cards):
        yield list(zip(cards[::2], cards[1::2], strict=True))
        return
    for axis in (1, 0):
        lines = _lines_of(cards, axis)
        if lines and all(len(line) % 2 == 0 for line in lines):
            yield [pair for line in lines for pair in zip(line[: len(line) // 2], line[::-1], strict=False)]
            yield [pair for line in lines for pair in zip(line[::2], line[1::2], strict=True)]


def _lines_of(cards: list[CardScan], axis: int) -> list[list[CardScan]]:
    """Groups the cards into rows for axis 1, and into columns for axis 0."""
    lines: list[list[CardScan]] = []
    for card in sorted(cards, key=lambda card: card.box[axis]):
        if lines and card.box[axis] < centre(lines[-1][0].box)[axis]:
            lines[-1].append(card)
        else:
            lines.append([card])
    return [sorted(line, key=lambda card: card.box[1 - axis]) for line in lines]
