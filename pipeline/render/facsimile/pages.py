"""Writes the PDF pages of the original theme: a scan or a drawing, what was repainted, and text to search."""

import io
import re
from dataclasses import dataclass
from itertools import groupby

import cv2
import numpy as np
import pikepdf
from pikepdf import Dictionary, Name

from pipeline.config.sizes import Size
from pipeline.model.geometry import Array, bounds, corners, mapped
from pipeline.model.reading import Drawing
from pipeline.render.facsimile.painting import PlacedWord

_POINTS_PER_MM = 72 / 25.4
_PRINT_QUALITY = 95
_FULL_COLOUR = [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
# Pixels: how long a stretch of a drawing's edge gives one colour to the bleed, and the rim that is left out of it.
_BLEED_STEP, _RIM = 4, 2
# Millimetres.
_SOFTENING = 0.8
# What touches the edge along less than about half this many such pens is not carried into the bleed.
_SPECKS, _WIDEST_MEDIAN = 7, 201
# Of an em: the width of each invisible letter, and the height of a capital.
_LETTER_WIDTH, _CAPITAL = 0.5, 0.7
_MOST_LETTERS = 255
_CMAP = """/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapName /Retirage def /CMapType 2 def
1 begincodespacerange <{low}> <{high}> endcodespacerange
{entries}
endcmap CMapName currentdict /CMap defineresource pop end end"""


class Pages:
    def __init__(self) -> None:
        self._pdf = pikepdf.new()
        self._drawings: dict[str, pikepdf.Object] = {}
        self._sources: list[pikepdf.Pdf] = []
        self.count = 0

    def add(self, paper: Size, to_page: Array) -> "Page":
        """Starts a page. `to_page` goes from a scan's pixels to millimetres from the page's top left corner."""
        page = self._pdf.add_blank_page(page_size=(paper.width * _POINTS_PER_MM, paper.height * _POINTS_PER_MM))
        page.Resources, page.Contents = Dictionary(XObject=Dictionary()), self._pdf.make_stream(b"")
        self.count += 1
        return Page(self, self._pdf, page, paper, to_page)

    def drawing(self, name: str, content: bytes) -> pikepdf.Object:
        """Its own words are taken out of searches, as they may be old ones or another card's."""
        if name not in self._drawings:
            self._sources.append(source := pikepdf.open(io.BytesIO(content)))
            for font in [
                each for each in source.objects if isinstance(each, Dictionary) and each.get("/Type") == "/Font"
            ]:
                font.ToUnicode = source.make_stream(_all_spaces(font))
            self._drawings[name] = self._pdf.copy_foreign(source.pages[0].as_form_xobject(handle_transformations=False))
        return self._drawings[name]

    def save(self) -> bytes:
        self._pdf.save(saved := io.BytesIO(), deterministic_id=True)
        for pdf in (self._pdf, *self._sources):
            pdf.close()
        return saved.getvalue()


@dataclass
class Page:
    pages: Pages
    pdf: pikepdf.Pdf
    page: pikepdf.Page
    paper: Size
    to_page: Array

    def scan(self, picture: Array, has_bleed: bool, quality: int = _PRINT_QUALITY) -> None:
        height, width = picture.shape[:2]
        left, top, right, bottom = self._whole(picture) if has_bleed else (0, 0, width, height)
        whole = cv2.copyMakeBorder(picture, -top, bottom - height, -left, right - width, cv2.BORDER_REPLICATE)
        if has_bleed:
            # Softened, so that the grain of an edge draws no streaks.
            pen = int(_SOFTENING / np.hypot(*self.to_page[0, :2])) | 1
            for side in (np.s_[:-top], np.s_[height - top :], np.s_[:, :-left], np.s_[:, width - left :]):
                whole[side] = cv2.blur(cv2.medianBlur(whole[side], min(_SPECKS * pen, _WIDEST_MEDIAN)), (pen, pen))
        settings = [cv2.IMWRITE_JPEG_QUALITY, quality, *_FULL_COLOUR]
        content = cv2.imencode(".jpg", cv2.cvtColor(whole, cv2.COLOR_RGB2BGR), settings)[1].tobytes()
        image = self._image(content, whole.shape, Name.DeviceRGB, Filter=Name.DCTDecode)
        self._place(image, self.to_page @ _unit_square((left, top, right, bottom)))

    def drawing(self, drawing: Drawing, content: bytes, picture: Array, cleaned: Array | None, radius: float) -> None:
        """`picture` is its rendering. `cleaned` gives the colours of its bleed, if any, and `radius` its corners."""
        height, width = picture.shape[:2]
        rim = 0 if cleaned is None else _RIM
        if cleaned is not None:
            self._draw(self.to_page, _bleed(cleaned, self._whole(picture), round(radius)))
        to_crop = np.reshape(drawing.to_crop, (3, 3))
        name = self._named(self.pages.drawing(drawing.pdf, content))
        middles = corners((rim + radius, rim + radius, width - rim - radius, height - rim - radius))
        arcs = (np.radians(np.linspace(180, 270, 10 if radius else 1) + 90 * turn) for turn in range(4))
        points = [
            f"{x + radius * np.cos(a):.2f} {y + radius * np.sin(a):.2f}"
            for (x, y), arc in zip(middles, arcs, strict=True)
            for a in arc
        ]
        clip = f"{points[0]} m {' l '.join(points[1:])} l h W"
        self._draw(self.to_page, f"{clip} 1 g f 0 g {_matrix(to_crop / to_crop[2, 2])} cm {name} Do")

    def overlay(self, layers: Array, to_page: Array) -> None:
        """Lays an RGBA picture over the page, without loss. `to_page` goes from its own pixels."""
        mask = self._image(layers[..., 3].tobytes(), layers.shape, Name.DeviceGray)
        image = self._image(layers[..., :3].tobytes(), layers.shape, Name.DeviceRGB, SMask=mask)
        self._place(image, to_page @ _unit_square((0, 0, *layers.shape[1::-1])))

    def searchable(self, words: list[PlacedWord]) -> None:
        """Writes the words over the page, in a font whose letters draw nothing."""
        letters = list(dict.fromkeys(" " + "".join(word.text for word in words)))[:_MOST_LETTERS]
        codes = {letter: code for code, letter in enumerate(letters, 1)}
        self.page.Resources.Font = Dictionary(Unseen=self._unseen_font(letters))
        shown = []
        for text, start, end, size in words:
            run = np.subtract(end, start) if start != end else np.array([1, 0])
            along, up = (
                run / (len(text) * _LETTER_WIDTH),
                np.array([run[1], -run[0]]) / np.hypot(*run) * size / _CAPITAL,
            )
            matrix = _matrix(np.column_stack([along, up, start]))
            shown.append(f"{matrix} Tm <{bytes(codes.get(letter, 1) for letter in text + ' ').hex()}> Tj")
        self._draw(self.to_page, f"BT 3 Tr /Unseen 1 Tf {' '.join(shown)} ET")

    def _unseen_font(self, letters: list[str]) -> pikepdf.Object:
        entries = (
            f"1 beginbfchar <{code:02x}> <{letter.encode('utf-16-be').hex()}> endbfchar"
            for code, letter in enumerate(letters, 1)
        )
        width, names = round(1000 * _LETTER_WIDTH), [f"/g{code}" for code in range(len(letters))]
        blank = self.pdf.make_stream(f"{width} 0 0 -200 {width} 800 d1".encode())
        font = Dictionary(Type=Name.Font, Subtype=Name.Type3, FontMatrix=[0.001, 0, 0, 0.001, 0, 0])
        font.FontBBox, font.FirstChar, font.LastChar, font.Widths = (
            [0, -200, width, 800],
            1,
            len(names),
            [width] * len(names),
        )
        font.CharProcs, font.Encoding = (
            Dictionary(dict.fromkeys(names, blank)),
            Dictionary(Differences=[1, *map(Name, names)]),
        )
        font.ToUnicode = self.pdf.make_stream(_CMAP.format(low="00", high="ff", entries="\n".join(entries)).encode())
        return self.pdf.make_indirect(font)

    def _whole(self, picture: Array) -> tuple[int, int, int, int]:
        """The page, in the picture's pixels."""
        left, top, right, bottom = bounds(mapped(corners((0, 0, *self.paper)), np.linalg.inv(self.to_page)))
        return min(0, left) - 1, min(0, top) - 1, max(picture.shape[1], right) + 1, max(len(picture), bottom) + 1

    def _image(self, content: bytes, shape: tuple[int, ...], space: Name, **more: object) -> pikepdf.Object:
        keys = {"Type": Name.XObject, "Subtype": Name.Image, "ColorSpace": space, "BitsPerComponent": 8}
        return self.pdf.make_stream(content, Width=shape[1], Height=shape[0], **keys, **more)

    def _named(self, thing: pikepdf.Object) -> str:
        name = f"/X{len(self.page.Resources.XObject.keys())}"
        self.page.Resources.XObject[name] = thing
        return name

    def _place(self, image: pikepdf.Object, to_page: Array) -> None:
        self._draw(to_page, f"{self._named(image)} Do")

    def _draw(self, to_page: Array, operators: str) -> None:
        to_points = np.array([[1, 0, 0], [0, -1, self.paper.height]]) * _POINTS_PER_MM @ to_page
        self.page.Contents.write(
            self.page.Contents.read_bytes() + f"q {_matrix(to_points)} cm {operators} Q\n".encode()
        )


def _matrix(matrix: Array) -> str:
    return " ".join(f"{number:.6f}" for number in matrix[:2].T.ravel())


def _unit_square(box: tuple[int, ...]) -> Array:
    left, top, right, bottom = box
    return np.array([[right - left, 0, left], [0, top - bottom, bottom], [0, 0, 1]])


def _bleed(picture: Array, whole: tuple[int, int, int, int], radius: int) -> str:
    """Bands of flat colour, which carry each edge outwards."""
    bands = []
    for axis, edges in ((1, picture.swapaxes(0, 1)), (0, picture)):
        length, inset = edges.shape[1], _RIM + 1
        depth = inset + radius // 2
        for edge, start, end in ((inset, whole[1 - axis], depth), (-1 - inset, len(edges) - depth, whole[3 - axis])):
            places = range(inset, length - inset, _BLEED_STEP)
            for colour, own in groupby(((edges[edge, at].tobytes(), at) for at in places), key=lambda each: each[0]):
                first = next(own)[1]
                first = whole[axis] if first == inset else first
                box = (first, start, whole[2 + axis] - first, end - start)
                x, y, width, height = box if not axis else (box[1], box[0], box[3], box[2])
                bands.append(f"{' '.join(f'{level / 255:.3f}' for level in colour)} rg {x} {y} {width} {height} re f")
    return " ".join(bands)


def _all_spaces(font: pikepdf.Object) -> bytes:
    """A table from which each of a font's letters reads as a space."""
    pages = [""]
    if font.get("/Subtype") == "/Type0":
        table = font.get("/ToUnicode")
        known = table.read_bytes().decode("latin-1").lower() if isinstance(table, pikepdf.Stream) else ""
        pages = sorted({"00", "01", "02", *re.findall(r"<([0-9a-f]{2})[0-9a-f]{2}>", known)})
    entries = (f"1 beginbfrange <{page}00> <{page}ff> [{'<0020>' * 256}] endbfrange" for page in pages)
    digits = len(pages[0]) + 2
    return _CMAP.format(low="0" * digits, high="f" * digits, entries="\n".join(entries)).encode()
