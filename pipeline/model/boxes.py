"""Upright boxes, as plain tuples. Unlike geometry.py, this is quick to import."""

from collections.abc import Iterable

from pipeline.model.reading import Box


def union(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def centre(box: Box) -> tuple[float, float]:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


def holds(box: Box, point: tuple[float, float]) -> bool:
    return box[0] <= point[0] < box[2] and box[1] <= point[1] < box[3]


def grown(box: Box, by: int) -> Box:
    return box[0] - by, box[1] - by, box[2] + by, box[3] + by


def overlap(one: Box, other: Box) -> bool:
    """Whether either holds the middle of the other."""
    return holds(one, centre(other)) or holds(other, centre(one))


def shared_height(one: Box, other: Box) -> float:
    """As a share of the shorter box's height."""
    return (min(one[3], other[3]) - max(one[1], other[1])) / max(1, min(one[3] - one[1], other[3] - other[1]))
