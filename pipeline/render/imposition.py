"""Places card faces on paper, with cut marks. Each face is stored once, however many its copies."""

import io
from dataclasses import dataclass

import pikepdf

from pipeline.language import load_language
from pipeline.model.document import Deck
from pipeline.render.cards import BLEED, TRIM
from pipeline.render.theme import Theme

A4 = (210.0, 297.0)
_PRINTER_MARGIN = 6.35
# Cards are butted, so that one cut serves two; only the block's outer edge bleeds.
_OUTER_BLEED = 1.0
_POINTS_PER_MM = 72 / 25.4


@dataclass(frozen=True)
class Grid:
    """Where the cuts fall, in millimetres from the paper's top left corner."""

    xs: list[float]
    ys: list[float]

    @classmethod
    def centred_on(cls, paper: tuple[float, float]) -> "Grid":
        def cuts(length: float, pitch: float) -> list[float]:
            count = int((length - 2 * _PRINTER_MARGIN) // pitch)
            return [(length - count * pitch) / 2 + index * pitch for index in range(count + 1)]

        return cls(cuts(paper[0], TRIM[0]), cuts(paper[1], TRIM[1]))

    @property
    def slots(self) -> list[tuple[float, float]]:
        return [(x, y) for y in self.ys[:-1] for x in self.xs[:-1]]


def impose(faces_pdf: bytes, deck: Deck, theme: Theme) -> bytes:
    grid = Grid.centred_on(A4)
    phrases = load_language(deck.lang).phrases
    marks_pdf = theme.lay_out("marks.html.j2", deck=deck, grid=grid, paper=A4, phrases=phrases).pdf()
    with (
        pikepdf.open(io.BytesIO(faces_pdf)) as faces,
        pikepdf.open(io.BytesIO(marks_pdf)) as marks,
        pikepdf.new() as out,
    ):
        forms = [out.copy_foreign(page.as_form_xobject()) for page in faces.pages]
        overlay = out.copy_foreign(marks.pages[0].as_form_xobject())
        copies = [card.copies for card in deck.cards if card.copies]
        run = [index for index, count in enumerate(copies) for _ in range(count)]
        for first in range(0, len(run), len(grid.slots)):
            placed = dict(zip(grid.slots, run[first:], strict=False))
            page = out.add_blank_page(page_size=(A4[0] * _POINTS_PER_MM, A4[1] * _POINTS_PER_MM))
            used = {f"/Card{index}": forms[index] for index in placed.values()}
            page.Resources = pikepdf.Dictionary(XObject=pikepdf.Dictionary({**used, "/Marks": overlay}))
            drawing = "".join(_placement(slot, placed) for slot in placed) + "/Marks Do"
            page.Contents = out.make_stream(drawing.encode())
        out.Root.ViewerPreferences = pikepdf.Dictionary(PrintScaling=pikepdf.Name("/None"))
        out.Root.Lang = deck.lang
        out.docinfo["/Title"] = deck.title
        saved = io.BytesIO()
        out.save(saved, deterministic_id=True, object_stream_mode=pikepdf.ObjectStreamMode.generate)
    return saved.getvalue()


def _placement(slot: tuple[float, float], placed: dict[tuple[float, float], int]) -> str:
    x, y = slot
    width, height = TRIM
    steps = ((-width, 0), (width, 0), (0, -height), (0, height))
    left, right, top, bottom = (0 if (x + dx, y + dy) in placed else _OUTER_BLEED for dx, dy in steps)
    base = A4[1] - y - height
    clip = _points(x - left, base - bottom, width + left + right, height + top + bottom)
    return f"q {clip} re W n 1 0 0 1 {_points(x - BLEED, base - BLEED)} cm /Card{placed[slot]} Do Q\n"


def _points(*lengths: float) -> str:
    return " ".join(f"{length * _POINTS_PER_MM:.3f}" for length in lengths)
