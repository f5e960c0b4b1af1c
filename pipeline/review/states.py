"""How far each document has got: what its last build made, or why it failed."""

import contextlib
from pathlib import Path

import msgspec

from pipeline.errors import Message, RetirageError
from pipeline.jobs.folder import work_folder
from pipeline.jobs.stale import Stale
from pipeline.model.document import Deck, Document, open_doubts
from pipeline.model.doubt import Reason
from pipeline.storage.textfile import read_json
from pipeline.storage.workspace import Workspace, visible_files, write_atomic
from pipeline.text.markup import plain


class Failure(msgspec.Struct):
    message: Message
    where: str
    # Of the source that failed.
    stamp: str
    # Then only the PDF failed, and the document can be opened to mend it.
    has_text: bool = False
    stale: list[Stale] = []

    @property
    def error(self) -> RetirageError:
        return RetirageError.of(self.message.code, self.where, **self.message.values)


def stamp_of(source: Path) -> str:
    """Changes when the source does."""
    files = visible_files(source) if source.is_dir() else [source]
    return ascii([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.exists()])


def _failure_file(workspace: Workspace, name: str) -> Path:
    return work_folder(workspace, name) / "failure.json"


def failure_of(workspace: Workspace, name: str, source: Path) -> Failure | None:
    """A later build, from a terminal too, outdates it."""
    path, built = _failure_file(workspace, name), list((workspace.out / name).glob("*.pdf"))
    with contextlib.suppress(OSError, msgspec.DecodeError):
        failure = msgspec.json.decode(path.read_bytes(), type=Failure)
        if failure.stamp == stamp_of(source) and all(pdf.stat().st_mtime <= path.stat().st_mtime for pdf in built):
            return failure
    return None


def keep_failure(workspace: Workspace, name: str, failure: Failure | None) -> None:
    if failure:
        write_atomic(_failure_file(workspace, name), msgspec.json.encode(failure))
    else:
        _failure_file(workspace, name).unlink(missing_ok=True)


def last_built(workspace: Workspace, name: str) -> Document | None:
    with contextlib.suppress(RetirageError):
        document: Document = read_json(workspace.out / name / "data.json", Document, "build", "utf-8")
        return document
    return None


def doubts_to_settle(document: Document) -> int:
    """Those about repainting are told beside the card's preview instead."""
    return sum(doubt.reason != Reason.REPAINT_UNSURE for _, doubt in open_doubts(document))


def titles_of(document: Document | None) -> dict[str, str]:
    """By id. Twins are told apart by their variant."""
    if not isinstance(document, Deck):
        tables = document.tables if document else []
        return {
            table.id: plain(table.caption or next((c.text for *_, c in table.placed() if c.text), ""))
            for table in tables
        }
    titles = [card.title for card in document.faces]
    return {
        card.id: " ".join(filter(None, [plain(card.title), card.variant if titles.count(card.title) > 1 else None]))
        or " ".join(plain(" ".join(each.text for each in card.sections)).split()[:4]) + "…"
        for card in document.faces
    }
