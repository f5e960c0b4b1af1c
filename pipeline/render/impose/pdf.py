"""Makes a PDF by placing pages of others. Each is stored once, however often it is placed."""

import io
from collections.abc import Iterable
from dataclasses import dataclass

import pikepdf

from pipeline.config.sizes import Size
from pipeline.render.press import PageRef

_POINTS_PER_MM = 72 / 25.4
_COSINE_AND_SINE = {0: (1, 0), 90: (0, 1), 180: (-1, 0), 270: (0, -1)}


@dataclass(frozen=True)
class Placement:
    """Millimetres from the paper's top left corner."""

    page: PageRef
    centre: tuple[float, float]
    # Clockwise, in degrees.
    turn: int = 0
    # Left, top, right and bottom of what shows.
    clip: tuple[float, float, float, float] | None = None


class Binder:
    def __init__(self, title: str, lang: str) -> None:
        self._out = pikepdf.new()
        self._out.Root.ViewerPreferences = pikepdf.Dictionary(PrintScaling=pikepdf.Name("/None"))
        self._out.Root.Lang = lang
        self._out.docinfo["/Title"] = title
        self._sources: dict[bytes, pikepdf.Pdf] = {}
        self._forms: dict[PageRef, tuple[str, pikepdf.Object, str]] = {}
        self.page_count = 0

    def pages_of(self, pdf: bytes) -> list[PageRef]:
        if pdf not in self._sources:
            self._sources[pdf] = pikepdf.open(io.BytesIO(pdf))
        return [(pdf, index) for index in range(len(self._sources[pdf].pages))]

    def add_page(self, paper: Size, placements: Iterable[Placement], bleed: float | None = None) -> None:
        """With `bleed`, the page is one card, and says where it is trimmed."""
        forms, drawing = {}, []
        for placement in placements:
            name, forms[name], to_centre = self._form(placement.page)
            clip = ""
            if placement.clip:
                left, top, right, bottom = placement.clip
                clip = f"{_points(left, paper.height - bottom, right - left, bottom - top)} re W n "
            cos, sin = _COSINE_AND_SINE[placement.turn]
            centre = _points(placement.centre[0], paper.height - placement.centre[1])
            drawing.append(f"q {clip}{cos} {-sin} {sin} {cos} {centre} cm {to_centre} cm {name} Do Q\n")
        page = self._out.add_blank_page(page_size=(paper.width * _POINTS_PER_MM, paper.height * _POINTS_PER_MM))
        page.Resources = pikepdf.Dictionary(XObject=pikepdf.Dictionary(forms))
        page.Contents = self._out.make_stream("".join(drawing).encode())
        if bleed is not None:
            page.BleedBox = page.MediaBox
            page.TrimBox = [_POINTS_PER_MM * mm for mm in (bleed, bleed, paper.width - bleed, paper.height - bleed)]
        self.page_count += 1

    def add_pdf(self, pdf: bytes, paper: Size, is_one_sided: bool = False) -> None:
        """With `is_one_sided`, a blank page follows each, for a job that is printed on both sides."""
        for page in self.pages_of(pdf):
            self.add_page(paper, [Placement(page, (paper.width / 2, paper.height / 2))])
            if is_one_sided:
                self.add_page(paper, [])

    def move_to_front(self, count: int) -> None:
        """Moves the last `count` pages to the front."""
        for _ in range(count):
            page = self._out.pages[-1]
            del self._out.pages[-1]
            self._out.pages.insert(0, page)

    def ask_for_duplex(self, flip: str) -> None:
        self._out.Root.ViewerPreferences.Duplex = pikepdf.Name(f"/DuplexFlip{flip.capitalize()}Edge")

    def save(self) -> bytes:
        saved = io.BytesIO()
        self._out.save(saved, deterministic_id=True, object_stream_mode=pikepdf.ObjectStreamMode.generate)
        for pdf in (self._out, *self._sources.values()):
            pdf.close()
        return saved.getvalue()

    def _form(self, page: PageRef) -> tuple[str, pikepdf.Object, str]:
        """Its name, the form itself, and the matrix that puts its centre at the origin."""
        if page not in self._forms:
            self.pages_of(page[0])
            source = self._sources[page[0]].pages[page[1]]
            _, _, width, height = map(float, source.MediaBox.as_list())
            form = self._out.copy_foreign(source.as_form_xobject())
            self._forms[page] = f"/P{len(self._forms)}", form, f"1 0 0 1 {-width / 2:.3f} {-height / 2:.3f}"
        return self._forms[page]


def _points(*lengths: float) -> str:
    return " ".join(f"{length * _POINTS_PER_MM:.3f}" for length in lengths)
