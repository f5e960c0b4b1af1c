"""Which part of a picture shows in a window of another shape."""

from PIL import Image

from pipeline.model.reading import Focus

# As shares of a picture: its middle across and down, and its top, where a figure has its head.
Subject = tuple[float, float, float]
_SIDE = 48
# As shares: of a picture's detail, what may lie above its subject; and of the window, the air over the subject.
_ABOVE_THE_SUBJECT, _HEADROOM = 0.025, 0.06
# Keeps a divisor above zero.
_EPSILON = 1e-6


def subject_of(picture: Image.Image) -> Subject:
    # NumPy is slow to import, and most decks have no picture.
    import numpy as np

    pixels = np.asarray(picture.convert("RGB").resize((_SIDE, _SIDE), Image.Resampling.BOX), float)
    edges = np.hypot(*np.gradient(pixels, axis=(0, 1))).max(axis=2)
    # A figure stands out from what is at the sides of its rows.
    sides = np.concatenate([pixels[:, :3], pixels[:, -3:]], axis=1)
    oddness = abs(pixels[:, :, None] - sides[:, None]).max(axis=3).min(axis=2)
    detail = (edges + oddness) ** 2 + _EPSILON
    places = (np.arange(_SIDE) + 0.5) / _SIDE
    x, y = (float(np.average(places, weights=detail.sum(axis=axis))) for axis in (0, 1))
    top = np.searchsorted(np.cumsum(detail.sum(axis=1)) / detail.sum(), _ABOVE_THE_SUBJECT) / _SIDE
    return x, y, float(top)


def around(focus: Focus | None) -> Subject | None:
    return (focus[0] / 100, focus[1] / 100, 1) if focus else None


def shares(shape: float, window: float, subject: Subject) -> tuple[float, float]:
    """Of what is cut off, the share at the left and the share at the top. The shapes are widths over heights."""
    x, y, top = subject
    seen = min(shape / window, window / shape)
    start = x - seen / 2 if shape > window else min(y - seen / 2, top - _HEADROOM * seen)
    share = min(1, max(0, start / max(_EPSILON, 1 - seen)))
    return (share, 0.5) if shape > window else (0.5, share)
