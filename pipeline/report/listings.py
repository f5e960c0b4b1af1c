"""The files that let a person follow a stage: its JSON, ocr.txt and changes.txt."""

import msgspec

from pipeline.model.doubt import Change, Doubt, Reason
from pipeline.model.reading import Reading, Region

# In characters, with the ellipsis that ends a longer text.
_LONGEST_QUOTE = 45


def as_json(record: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(record), indent=2) + b"\n"


def reading_listing(reading: Reading) -> str:
    lines = [f"{reading.source}: {reading.kind}, {reading.lang}, fingerprint {reading.fingerprint}"]
    for region in reading.regions:
        lines += ["", _heading(region)]
        for paragraph in region.paragraphs:
            for index, line in enumerate(paragraph.lines):
                lines.append(f"{line.number or '':>5} {'' if index else paragraph.use:<7}{line.text}")
    return "\n".join(lines) + "\n"


def change_listing(reading: Reading) -> str:
    lines = [f"{reading.source}: automatic changes, with the game {reading.game or 'none'}"]
    for region in reading.regions:
        entries = [describe_change(change) for p in region.paragraphs for change in p.changes]
        entries += [f"doubt: {describe_doubt(doubt)}" for p in region.paragraphs for doubt in p.doubts]
        if entries:
            title = " ".join(p.text for p in region.paragraphs if p.use == "title")
            lines += ["", f"{_heading(region)} {title}".rstrip(), *(f"  {entry}" for entry in entries)]
    return "\n".join(lines) + "\n"


def describe_change(change: Change) -> str:
    before, after = (text.replace("\n", "⏎") for text in (change.before, change.after))
    return f'{change.reason}: "{before}" → "{after}"'


def open_doubts_line(count: int) -> str:
    return f"{count} {'doubt' if count == 1 else 'doubts'} still open: `retirage review` shows them."


def describe_doubt(doubt: Doubt) -> str:
    text, original = (
        each if len(each) <= _LONGEST_QUOTE else each[: _LONGEST_QUOTE - 1] + "…"
        for each in (doubt.text, doubt.original)
    )
    words = f'"{text}": ' if text else ""
    perhaps = f" (or: {', '.join(doubt.suggestions)})" if any(doubt.suggestions) else ""
    source = (
        f' ({"it said" if doubt.reason == Reason.TRANSLATION_STALE else "original"}: "{original}")' if original else ""
    )
    return f"{words}{doubt.reason.meaning}{perhaps}{source}"


def _heading(region: Region) -> str:
    if place := region.place:
        return f"[table {place.table + 1}, row {place.row + 1}, column {place.column + 1}]"
    origin = region.origin
    position = f", slot {origin.slot}" if origin.slot else f", line {origin.line}" if origin.line else ""
    return f"[{region.kind}, page {origin.page}{position}]"
