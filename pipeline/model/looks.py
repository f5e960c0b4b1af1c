"""An icon's look: a few words of hexadecimal by which it is known again, whatever number a new reading gives it."""

from typing import Any

_CELLS = 4
PATTERN = r"^[0-9a-f]{16}(?: [0-9a-f]{16}){3}$"
# The most that two looks of one icon differ by, in sixteenths, on average.
SAME = 1.2


def look_of(pixels: Any) -> str:
    """A word each for red, green, blue and cover, with a digit to each cell of a square picture."""
    side = len(pixels) // _CELLS
    cells = pixels.reshape(_CELLS, side, _CELLS, side, 4).mean(axis=(1, 3)).reshape(-1, 4)
    return " ".join("".join(f"{int(value) // 16:x}" for value in plane) for plane in cells.T)


def distance(one: str, other: str) -> float:
    steps = [abs(int(a, 16) - int(b, 16)) for a, b in zip(one, other, strict=False) if a != " "]
    return sum(steps) / len(steps) if steps else float("inf")
