"""Sets whole pages at the largest size of type that keeps them fewest."""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from pipeline.config.sizes import Size
from pipeline.errors import Message, RetirageError
from pipeline.render.html.theme import Theme

if TYPE_CHECKING:
    from pipeline.render.html.engine import LaidOut

_SIZE_STEP = 0.25
# A page's content grows about as this power of its type size.
_GROWTH = 1.4
# In pages. It keeps a divisor above zero.
_LEAST_LENGTH = 0.01


def fitted_pages(
    theme: Theme,
    template: str,
    paper: Size,
    sizes: tuple[float, float],
    variables: dict[str, object],
    name: str = "",
    is_a_preview: bool = False,
) -> bytes:
    """At the largest of `sizes` that takes no more pages than the smallest.

    A preview keeps the size that was last found for `name` while that takes as many pages, and so needs one layout.
    """
    (largest, smallest), subject = sizes, (template, paper, sizes, name)

    @cache
    def lay_out(step: int) -> "LaidOut":
        return theme.lay_out(template, paper=paper, size=smallest + step * _SIZE_STEP, **variables)

    def fits(step: int, page_count: int) -> bool:
        return lay_out(step).page_count <= page_count and not lay_out(step).runs_off_the_page()

    def pdf(step: int) -> bytes:
        return theme.pdf(lay_out(step), lambda page: Message.of("page", number=page + 1))

    def fitted() -> tuple[bytes, int, int]:
        if lay_out(0).runs_off_the_page():
            raise RetirageError.of("too-wide", points=smallest)
        count, most = lay_out(0).page_count, round((largest - smallest) / _SIZE_STEP)
        filling = smallest * (count / max(lay_out(0).length(), _LEAST_LENGTH)) ** (1 / _GROWTH)
        step = last_that_holds(lambda step: fits(step, count), most, int((filling - smallest) / _SIZE_STEP))
        return pdf(step), step, count

    inputs = (template, paper, sizes, variables)
    if is_a_preview and not theme.has_cached(inputs) and (last := theme.recalled(subject, tuple[int, int])):
        step, count = last
        if fits(step, count) and lay_out(step).page_count == count:
            return pdf(step)
    content, step, count = theme.cached(inputs, tuple[bytes, int, int], fitted)
    theme.note(subject, (step, count))
    return content


def last_that_holds(holds: Callable[[int], bool], most: int, guess: int) -> int:
    """The last step from 0 to `most` for which `holds` is true. It is taken to be true at 0.

    It tries the guess and its neighbour, and then halves what is left.
    """
    low, high, tried = 0, most, 0
    while low < high:
        step = min(high, max(low + 1, guess)) if tried < 2 else (low + high + 1) // 2
        low, high = (step, high) if holds(step) else (low, step - 1)
        tried += 1
    return low
