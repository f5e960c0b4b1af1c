"""Tables with few rules or none: rows of phrases, with blank channels running down between their columns."""

import re
import statistics
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from pipeline.model.boxes import centre, shared_height, union
from pipeline.model.geometry import colour_distance, runs
from pipeline.model.reading import Box
from pipeline.ocr.lines import BULLETS, ends_sentence
from pipeline.ocr.scan.layout.flow import Row
from pipeline.ocr.scan.lines.phrase import Phrase
from pipeline.ocr.scan.tables.rules import RuledCell

# In heights of a capital: the narrowest channel, a blank that no space between words is as wide as, a blank that
# makes a table of only two rows, and the most that one row lies under another.
_CHANNEL, _WIDE, _VERY_WIDE, _FAR = 0.4, 1.2, 3, 5
# Of a table's rows: those that must have a wide blank at a channel, and those that may run across one.
_OFTEN, _MOST_SPANNING = 0.25, 0.3
# Lines of one cell are closer than rows by this much, and a row has at most this many.
_CLOSER, _MOST_LINES = 1.18, 4
# In levels of a colour.
_STRIPE = 10
_VALUE = re.compile(r"[-+–]?[\d\W]+\w?|\w{1,2}")
_ITEM_MARK = re.compile(rf"[{BULLETS}*–-]|\w[.)]")
_Stretch = tuple[int, int]
# As multiples of the usual type: a heading's size, and the largest that still names columns.
_HEADING_SIZE, _HEADER_SIZE = 1.25, 1.05
# A bold stroke, as a share of its type's size; and the words from which a line is prose.
_BOLD, _LONGEST_HEADING = 0.17, 16
# In heights of a capital: a smaller step down is within one line.
_LEAST_PITCH = 1.25
# In heights of a capital: the most that a one-piece header stands above its table, and the room around a table.
_FAR_HEADER, _ROOM = 3.5, 0.3
# In heights of a capital: a rule between two rows is at least this far above the lower one's baseline.
_RULE_ABOVE = 0.7
# A phrase of this many words is too long for a header.
_LONG_HEADER = 8
# The quantile of the steps from line to line that is taken for the closest leading.
_CLOSEST_PITCH = 0.1
# Lines that share this much of their height stand side by side.
_BESIDE = 0.2
# In rows: how far into the best table another may start without more columns, and the fewest full rows of a table
# that has two columns and no very wide blank.
_LATEST_START, _FEWEST_CLOSE_ROWS = 3, 4


@dataclass
class Run:
    """Rows `start` to `end` make a table, whose columns are parted at `cuts`."""

    start: int
    end: int
    cuts: list[int]
    cells: int


def best_run(rows: list[Row], size: float) -> Run | None:
    """The table with the most cells, and the headings that stand over its columns."""
    stretches = [_stretches(row, size) for row in rows]
    best = None
    for start in range(len(rows) - 1):
        is_within = (
            best
            and start < best.end
            and len(stretches[start]) <= len(best.cuts) + 1
            and start > best.start + _LATEST_START
        )
        if not is_within and (run := _grown(rows, stretches, start, size)) and (not best or run.cells > best.cells):
            best = run
    while best and best.start and _heads(rows[best.start - 1], rows[best.start], best.cuts, size):
        best.start -= 1
    return best


def _stretches(row: Row, size: float) -> list[_Stretch]:
    """The stretches across the page that a row's words cover."""
    found: list[_Stretch] = []
    for left, _, right, _ in sorted(word.box for word in row.words if word.box):
        if found and left - found[-1][1] < _CHANNEL * size:
            found[-1] = found[-1][0], max(right, found[-1][1])
        else:
            found.append((max(0, left), right))
    return found


def _blanks(stretches: list[_Stretch], least: float) -> list[_Stretch]:
    return [(one[1], other[0]) for one, other in pairwise(stretches) if other[0] - one[1] >= least]


def _grown(rows: list[Row], stretches: list[list[_Stretch]], start: int, size: float) -> Run | None:
    """Grows a table down from one row, for as long as its wide blanks stay open."""
    channels = _blanks(stretches[start], _WIDE * size)
    if not channels:
        return None
    used = np.zeros(max(own[-1][1] for own in stretches) + 1, bool)
    plain, end = [], start
    for index in range(start, len(rows)):
        more = used.copy()
        for left, right in stretches[index]:
            more[left:right] = True
        closed = sum(
            max((b - a for a, b in runs(~more[left:right])), default=0) < _CHANNEL * size for left, right in channels
        )
        is_parted = bool(_blanks(stretches[index], _WIDE * size))
        if index > start and rows[index].box[1] - rows[index - 1].box[3] > _FAR * size:
            break
        if closed == len(channels) or (not is_parted and (closed or _runs_across(stretches[index], used, size))):
            break
        if len(stretches[index]) < 2 and rows[index].main.size > _HEADING_SIZE * size:
            break
        if not closed:
            used = more
            plain.append(index)
        end = index + 1
    cuts = _cuts(used, [stretches[index] for index in plain], size)
    filled = [len({int(np.searchsorted(cuts, left)) for left, _ in own}) for own in stretches[start:end]]
    # What follows the last row is a note, unless it carries on one of its cells.
    while filled and filled[-1] < 2 and (stretches[end - 1][0][0] < min(cuts, default=0) or end - 1 not in plain):
        filled, end = filled[:-1], end - 1
    full = sum(count > 1 for count in filled)
    if full < 2 or end - start - sum(index < end for index in plain) > _MOST_SPANNING * (end - start):
        return None
    if len(cuts) == 1:
        widths = [max((b - a for a, b in _blanks(own, 0)), default=0) for own in stretches[start:end]]
        is_clear = sum(width > _VERY_WIDE * size for width in widths) >= 2
        marks = [row.words[0].text for row, count in zip(rows[start:end], filled, strict=True) if count > 1]
        is_a_list = all(_ITEM_MARK.fullmatch(mark) for mark in marks) and stretches[start][0][1] < cuts[0]
        if is_a_list or (not is_clear and (full < _FEWEST_CLOSE_ROWS or full < (end - start) / 2)):
            return None
    return Run(start, end, cuts, sum(count for count in filled if count > 1))


def _runs_across(own: list[_Stretch], used: np.ndarray, size: float) -> bool:
    """Whether a line is prose that crosses the columns.

    A line of prose has spaces in a wide channel too, but no word of it starts with the next column.
    """
    wide = _blanks(runs(used), _VERY_WIDE * size)
    crossed = [right for left, right in wide if own[0][0] < left + size and right < own[-1][1]]
    return len(crossed) > 1 or any(all(abs(start - right) > size / 3 for start, _ in own) for right in crossed)


def _cuts(used: np.ndarray, stretches: list[list[_Stretch]], size: float) -> list[int]:
    """The middle of each channel that is wide in enough rows: spaces between words fall in line by chance too."""
    cuts = []
    for left, right in _blanks(runs(used), _CHANNEL * size):
        middle = (left + right) // 2
        widths = [b - a for own in stretches for a, b in _blanks(own, 0) if a <= middle < b]
        if sum(width >= _WIDE * size for width in widths) >= max(2, _OFTEN * len(widths)):
            cuts.append(middle)
    # The spaces in one long cell leave channels too, with no cell of its own between them.
    starts = {own[0][0] for own in stretches} | {end for own in stretches for _, end in _blanks(own, _WIDE * size)}
    return [cut for cut, end in pairwise([*cuts, len(used)]) if any(cut < start < end for start in starts)]


def _heads(row: Row, below: Row, cuts: list[int], size: float) -> bool:
    """Whether a row names the columns under it, or groups of them. A title is larger, and prose is longer."""
    parts = _blanks(_stretches(row, size), _WIDE * size)
    is_close = below.box[1] - row.box[3] < (_FAR if parts else _FAR_HEADER) * size
    is_short = all(
        len(phrase.words) < _LONG_HEADER and not re.search(r"\w\w[.!?]$", phrase.text) for phrase in row.phrases
    )
    is_in_columns = all(any(a <= cut <= b for a, b in _blanks(_stretches(row, size), 0)) for cut in cuts)
    if parts or is_in_columns:
        return is_close and (is_short or is_in_columns)
    return (
        is_close and is_short and len(cuts) > 1 and row.box[0] > cuts[0] - size and row.main.size < _HEADER_SIZE * size
    )


def is_heading(row: Row, size: float) -> bool:
    is_heavy = all(word.bold for word in row.words) or row.main.weight > _BOLD * row.main.size
    is_heavy &= not row.text[0].islower()
    return (
        (row.main.size > _HEADING_SIZE * size or is_heavy)
        and len(row.words) < _LONGEST_HEADING
        and not ends_sentence(row.text.rstrip(":"))
    )


def cells_of(rows: list[Row], cuts: list[int], size: float, rules: list[Box]) -> list[tuple[RuledCell, list[Phrase]]]:
    """Every cell of the grid, with its phrases. A phrase that runs across a cut merges the cells on both sides."""
    left, top, right, bottom = union(row.box for row in rows)
    rows = [Row([part for phrase in row.phrases for part in _parted(phrase, cuts, size)]) for row in rows]
    groups = _table_rows(
        rows, cuts, size, [r for r in rules if min(r[2], right) - max(r[0], left) > (right - left) / 2]
    )
    boxes = [union(row.box for row in group) for group in groups]
    room = round(_ROOM * size)
    xs = [left - room, *cuts, right + room]
    ys = [top - room, *((one[3] + other[1]) // 2 for one, other in pairwise(boxes)), bottom + room]
    cells = []
    for y, group in enumerate(groups):
        phrases = [phrase for row in group for phrase in row.phrases]
        starts = [0, *(x for x, cut in enumerate(cuts, 1) if not _is_spanned(cut, phrases, size))]
        for x, end in pairwise([*starts, len(cuts) + 1]):
            own = [phrase for phrase in phrases if xs[x] <= centre(phrase.box)[0] < xs[end]]
            cells.append((RuledCell((xs[x], ys[y], xs[end], ys[y + 1]), y, x, 1, end - x), own))
    return cells


def _is_spanned(cut: int, phrases: list[Phrase], size: float) -> bool:
    """Whether a phrase runs across a cut.

    A heading may be a little wider than its column, where the next has room to spare.
    """
    is_between_two = len({centre(phrase.box)[0] < cut for phrase in phrases}) == 2
    return any(_crosses(phrase, cut, _VERY_WIDE * size if is_between_two else size) for phrase in phrases)


def _crosses(phrase: Phrase, cut: int, size: float) -> bool:
    return phrase.box[0] < cut - size / 2 and phrase.box[2] > cut + size / 2


def _parted(phrase: Phrase, cuts: list[int], size: float) -> list[Phrase]:
    """Parts a phrase at each cut that falls between two of its words, unless some other cut runs through one."""
    boxes = [word.box or phrase.box for word in phrase.words]
    met = [cut for cut in cuts if phrase.box[0] < cut < phrase.box[2]]
    breaks = [
        at
        for at, (one, other) in enumerate(pairwise(boxes), 1)
        if any(one[2] <= cut <= other[0] for cut in met) and other[0] - one[2] >= _CHANNEL * size
    ]
    if not breaks or len(breaks) < len(met):
        return [phrase]
    parts = []
    for start, end in pairwise([0, *breaks, len(boxes)]):
        left, top, right, bottom = union(boxes[start:end])
        foot = phrase.lettering.baseline[0][1]
        polygon = [(left, top), (right, top), (right, bottom), (left, bottom)]
        lettering = replace(phrase.lettering, polygon=polygon, baseline=((left, foot), (right, foot)))
        parts.append(replace(phrase, words=phrase.words[start:end], lettering=lettering))
    return parts


def _table_rows(rows: list[Row], cuts: list[int], size: float, rules: list[Box]) -> list[list[Row]]:
    """Groups lines into rows: by rules, stripes and leading where they tell, and else by what the lines hold."""
    feet = [statistics.median(phrase.lettering.baseline[0][1] for phrase in row.phrases) for row in rows]
    pitches = np.diff(feet)
    closest = np.quantile(
        [pitch for pitch in pitches.tolist() if pitch > _LEAST_PITCH * size] or [size], _CLOSEST_PITCH
    )
    is_ruled = [any(above < centre(r)[1] < foot - _RULE_ABOVE * size for r in rules) for above, foot in pairwise(feet)]
    is_ruled = [ruled or _is_striped(*pair) for ruled, pair in zip(is_ruled, pairwise(rows), strict=True)]
    is_apart = pitches > _CLOSER * closest if sum(is_ruled) < 2 else np.array(is_ruled)
    bands = [rows[start:end] for start, end in pairwise([0, *(np.flatnonzero(is_apart) + 1), len(rows)])]
    is_banded = len(bands) > 2 and statistics.median(map(len, bands)) <= _MOST_LINES
    groups = []
    for band in bands:
        groups.append([band[0]])
        for above, row in pairwise(band):
            texts, earlier = _texts([row], cuts), _texts(groups[-1], cuts)
            is_beside = shared_height(row.main.box, above.main.box) > _BESIDE and texts.keys().isdisjoint(earlier)
            is_under_a_span = len(row.phrases) > 1 and any(_crosses(p, c, size) for p in above.phrases for c in cuts)
            is_in_one_band = is_banded and len(band) <= _MOST_LINES
            if is_under_a_span or (not is_beside and _starts_a_row(texts, earlier, is_in_one_band)):
                groups.append([])
            groups[-1].append(row)
    return groups


def _is_striped(above: Row, row: Row) -> bool:
    """Whether most of a line's phrases stand on another ground than those over them."""
    pairs = [(min(above.phrases, key=lambda p: abs(centre(p.box)[0] - centre(own.box)[0])), own) for own in row.phrases]
    return statistics.median(colour_distance(a.lettering.ground, b.lettering.ground) for a, b in pairs) > _STRIPE


def _texts(rows: list[Row], cuts: list[int]) -> dict[int, str]:
    """The last text in each column."""
    return {int(np.searchsorted(cuts, centre(p.box)[0])): p.text for row in rows for p in row.phrases}


def _starts_a_row(texts: dict[int, str], above: dict[int, str], is_in_one_band: bool) -> bool:
    stacked = [x for x in texts if x in above]
    if any(_VALUE.fullmatch(texts[x]) and _VALUE.fullmatch(above[x]) and not texts[x].islower() for x in stacked):
        return True
    carries_on = [texts[x][0].islower() or texts[x][0] == "(" or above[x][-1] in "-,/&" for x in stacked]
    is_new_in_case = any(texts[x][0].islower() and above[x][0].islower() for x in stacked if not x)
    if is_in_one_band:
        return len(stacked) == len(texts) == len(above) > 1 and not any(carries_on)
    if 0 not in texts:
        return len(stacked) > 1 and not any(carries_on)
    return 0 in above and len(texts) > 1 and (not carries_on[stacked.index(0)] or is_new_in_case)
