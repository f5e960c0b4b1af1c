"""The entries that could give one part its wanted text, the smallest first."""

from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz import fuzz, process

from pipeline.errata.parts import NO_PICTURE, Part, Parts
from pipeline.text.markup import plain
from pipeline.text.merge import rewordings
from pipeline.text.search import occurrences

_MOST_REWORDINGS = 6
_OPENING_WORDS = 3
_SAME_PARAGRAPH = 50


class Proposal(NamedTuple):
    """An entry's table and its keys."""

    kind: str
    fields: dict[str, object]


def entries_for(part: Part, text: str, now: Parts) -> Iterator[Proposal]:
    is_a_card = Part(part.owner, "copies") in now
    target: dict[str, object] = {"card" if is_a_card else "table": part.owner or None}
    old = now.get(part, "")
    if part.is_worded and old and (text or not is_a_card):
        texts = [each for other, each in now.items() if other.is_worded and part.owner in ("", other.owner)]
        unique = (
            (find, words)
            for find, words in dict.fromkeys(rewordings(old, text))
            if sum(len(occurrences(find, each)) for each in texts) == 1 and (part.kind, find) != ("cell", old)
        )
        for _, (find, words) in zip(range(_MOST_REWORDINGS), unique, strict=False):
            yield Proposal("fix", target | {"find": find, "replace": words})
    if part.kind == "cell":
        yield Proposal("cell", target | {"row": part.at[0], "column": part.at[1], "text": text})
    elif part.kind == "caption":
        yield Proposal("caption", target | {"text": text})
    elif part.kind == "section":
        has_namesakes = part.at[0] or part._replace(at=(1,)) in now
        repeat = part.at[0] if has_namesakes else None
        yield Proposal("set", target | {"role": part.role, "repeat": repeat, "text": text})
    elif part.kind == "copies":
        yield Proposal("set", target | {"copies": int(text)})
    elif is_a_card:
        yield Proposal("set", target | {part.kind: "" if (part.kind, text) == ("picture", NO_PICTURE) else text})
    elif old:
        yield Proposal("fix", target | {"find": old, "replace": text})


def span_entry(part: Part, span: str) -> Proposal:
    rows, columns = map(int, span.split("x"))
    place = {"table": part.owner, "row": part.at[0], "column": part.at[1]}
    return Proposal("cell", place | {"colspan": columns, "rowspan": rows, "join": rows * columns > 1 or None})


def move_entry(section: Part, paragraph: str, to: str, now: Parts) -> Proposal | None:
    """Drafts a [[move]] entry for the paragraph as it is worded in `now`, which may be another date's wording."""
    own = [(part, text) for part, text in now.items() if (part.owner, part.kind) == (section.owner, "section")]
    alike = [each for part, text in own if part.role == section.role for each in text.split("\n\n")]
    if not (nearest := process.extractOne(paragraph, alike, scorer=fuzz.ratio, score_cutoff=_SAME_PARAGRAPH)):
        return None
    words = plain(nearest[0]).removeprefix("- ").split()
    others = [each for _, text in own for each in text.split("\n\n") if each != nearest[0]]
    openings = (" ".join(words[:count]) for count in range(min(_OPENING_WORDS, len(words)), len(words) + 1))
    find = next((opening for opening in openings if not any(occurrences(opening, p) for p in others)), nearest[0])
    return Proposal("move", {"card": section.owner, "find": find, "to": to})
