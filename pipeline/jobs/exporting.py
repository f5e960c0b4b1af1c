"""A document as files for somewhere else: pictures of its cards, or its corrected text."""

import io
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from pipeline.config.sizes import paper_size
from pipeline.errors import Message, RetirageError
from pipeline.jobs.job import Job
from pipeline.jobs.presses import press_for
from pipeline.jobs.printing import Selection, check_numbers, select_cards
from pipeline.language import load_language
from pipeline.model.difference import Comparison
from pipeline.model.document import Card, Deck
from pipeline.model.printing import ExportFormat, PrintOptions, TextFormat
from pipeline.storage.workspace import write_together

if TYPE_CHECKING:
    from pipeline.render.press import Press
    from pipeline.report.docx import IconPicture

# In pixels: enough for an icon in a line of text.
_ICON_SIDE = 160


def export_document(
    job: Job, options: PrintOptions, only: Sequence[str], target: ExportFormat, folder: Path, url: str | None
) -> tuple[list[Path], int]:
    """The files written, and the number of cards in them."""
    files, count = exported(job, options, only, target, url or folder.resolve().as_uri())
    written = write_together(((folder / name, content) for name, content in files), folder)
    if target not in get_args(TextFormat) and (others := sorted(set(folder.glob("*.png")) - set(written))):
        job.notices.append(f"{folder} also holds pictures that are not of this export, such as {others[0].name}.")
    return written, count


def exported(
    job: Job, options: PrintOptions, only: Sequence[str], target: ExportFormat, url: str
) -> tuple[Iterable[tuple[str, bytes]], int]:
    """File names and contents, and the number of cards. `url` is where Tabletop Simulator will find its sheets."""
    from pipeline.render.exports import export

    is_text, document = target in get_args(TextFormat), job.result
    if not isinstance(document, Deck):
        if only or not is_text:
            raise RetirageError.of("no-deck", job.name)
        cards = []
    elif not (cards := select_cards(document, Selection(only))):
        raise RetirageError.of("nothing-to-export", job.name)
    try:
        check_numbers(job, cards)
    except RetirageError as error:
        job.notices.append(
            Message.of("before-you-share" if is_text or target == "tts" else "before-you-order", why=error.message)
        )
    if is_text:
        return [_as_text(job, options, cards, target)], len(cards)
    return export(press_for(job, options), cards, target, url.rstrip("/") + "/"), len(cards)


def _as_text(job: Job, options: PrintOptions, cards: list[Card], target: ExportFormat) -> tuple[str, bytes]:
    if target == "searchable":
        return f"{job.name}.pdf", _searchable(job)
    document, used = job.result, {card.back for card in cards}
    backs = document.backs if isinstance(document, Deck) else []
    faces = cards + [back for back in backs if back.id in used and (back.title or back.sections)]
    if target == "bbcode":
        from pipeline.report.bbcode import as_bbcode

        return f"{job.name}.txt", as_bbcode(document, faces).encode()
    from pipeline.report.docx import as_docx

    press = press_for(job, options)
    return f"{job.name}.docx", as_docx(document, faces, paper_size(press.options.paper), _icons_of(press))


def _searchable(job: Job) -> bytes:
    from pipeline.ocr import Source
    from pipeline.report.searchable import as_searchable

    if not (job.reading and job.reading.scanned and job.source):
        raise RetirageError.of("searchable-no-scan", job.name)
    return as_searchable(job.result, job.reading, Source(job.source).pages())


def notice_docx(job: Job, comparison: Comparison, options: PrintOptions) -> bytes:
    from pipeline.report.docx import notice_as_docx

    press, phrases = press_for(job, options), load_language(job.result.lang).phrases
    return notice_as_docx(comparison, job.result, phrases, paper_size(press.options.paper), _icons_of(press))


def _icons_of(press: "Press") -> "IconPicture":
    from PIL import Image

    from pipeline.render.facsimile.assets import Assets

    assets, own = Assets(press.document, press.pictures, press.theme, press.cache), press.document.icons

    @cache
    def picture_of(name: str) -> bytes | None:
        if name in own and not own[name].picture:
            return None
        picture = Image.fromarray(assets.icon(name))
        if name not in own or not own[name].height:
            picture.thumbnail((_ICON_SIDE, _ICON_SIDE))
        picture.save(saved := io.BytesIO(), "png")
        return saved.getvalue()

    return picture_of
