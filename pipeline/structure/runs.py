"""A column's run, such as -9, -8, -7 or 01-05, 06-10, checks its cells. A break is a doubt, and is never mended."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

_VALUE = re.compile(r"([-+]?\d{1,4})(?:(?:-|à|to)(\d{1,4}))?\+?")
_FEWEST_STEPS, _REGULAR = 3, 0.6


class _Value(NamedTuple):
    low: int
    high: int


def breaks_in(texts: list[str]) -> Iterator[tuple[int, list[str]]]:
    """The index of each cell that breaks the run of these, with the value that would keep it."""
    values = list(map(_value_of, texts))
    steps = [other.low - one.high if one and other else None for one, other in pairwise(values)]
    known = [step for step in steps if step is not None]
    if not known:
        return
    step, count = Counter(known).most_common(1)[0]
    fewest = _FEWEST_STEPS - 1 if len(known) < len(steps) - 1 else _FEWEST_STEPS
    if not step or count < max(fewest, _REGULAR * (len(known) - 2), 2):
        return
    has_ranges = any(value and value.low != value.high for value in values)
    for index in range(len(values)):
        before, value, after = (values[at] if 0 <= at < len(values) else None for at in range(index - 1, index + 2))
        low, high = before and before.high + step, after and after.low - step
        if low is not None and high is not None:
            # Both neighbours must agree on what stands between them.
            is_implied = low == high or (has_ranges and low < high)
            is_off = value != (low, high) and (not has_ranges or not _is_blamed_on_the_next(values, index, step))
            if (
                is_implied
                and is_off
                and texts[index]
                and (value or any(map(str.isdigit, texts[index])) or len(texts[index]) < 3)
            ):
                yield index, [_written(low, high, texts)]
        elif value and not has_ranges and count >= _FEWEST_STEPS and index in (0, len(values) - 1):
            wanted, inner = (high, steps[1]) if not index else (low, steps[-2])
            if wanted is not None and inner == step and value.low != wanted and not texts[index].endswith("+"):
                yield index, [_written(wanted, wanted, texts)]


def _is_blamed_on_the_next(values: list[_Value | None], index: int, step: int) -> bool:
    """Whether a gap after this range is doubted on the next cell instead.

    Two ranges that do not meet are one doubt, on the second, unless the first runs backwards.
    """
    before, value = values[index - 1], values[index]
    return bool(before and value and value.low == before.high + step and value.low <= value.high)


def is_a_value(text: str) -> bool:
    return _value_of(text) is not None


def _value_of(text: str) -> _Value | None:
    found = _VALUE.fullmatch(re.sub(r"[\s*\\]", "", text).replace("–", "-").replace("−", "-"))
    if not found:
        return None
    # On a hundred-sided die, 00 is 100.
    low, high = (100 if part == "00" else int(part) for part in (found[1], found[2] or found[1]))
    return _Value(low, high)


def _written(low: int, high: int, texts: list[str]) -> str:
    width = 2 if any(re.match(r"0\d", text) for text in texts) else 1
    sign = "+" if low > 0 and any(text.startswith("+") for text in texts) else ""
    return f"{sign}{low:0{width}}" + (f"-{high:0{width}}" if high != low else "")
