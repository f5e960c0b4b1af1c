"""The files that the original theme draws on: scans, the user's pictures and fonts, and icons."""

import io
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from pipeline.errors import Message, RetirageError, did_you_mean
from pipeline.model.document import Document
from pipeline.model.geometry import Array, decoded
from pipeline.model.naming import Area
from pipeline.model.reading import Origin
from pipeline.render.facsimile.sizing import Scan
from pipeline.render.facsimile.type.typeface import Font, faces
from pipeline.render.html.pictures import Pictures
from pipeline.render.html.theme import Theme
from pipeline.storage.cache import Cache, digest_of
from pipeline.storage.picturefile import in_srgb, opened

_SCANS_KEPT_OPEN = 3
_DRAWN_WIDTH = 1200


@dataclass
class Assets:
    document: Document
    pictures: Pictures
    theme: Theme
    cache: Cache
    _digests: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._opened = lru_cache(_SCANS_KEPT_OPEN)(self._open)

    def has(self, origin: Origin) -> bool:
        return bool(origin.crop and self.pictures.find(origin.crop))

    def path(self, name: str | None) -> Path:
        if not (path := self.pictures.find(name or "")):
            raise RetirageError.of("crop-missing", name=name)
        return path

    def digest(self, name: str | None) -> str:
        if name and name not in self._digests:
            self._digests[name] = digest_of(self.path(name))
        return self._digests.get(name or "", "")

    def scan(self, origin: Origin) -> Scan:
        try:
            with Image.open(self.path(origin.crop)) as picture:
                return Scan(picture.size, origin.size, origin.stretch)
        except OSError as error:
            raise _damaged(origin.crop) from error

    def picture(self, origin: Origin) -> Array:
        return self._opened(origin.crop)

    def _open(self, name: str | None) -> Array:
        if (picture := decoded(self.path(name).read_bytes())).ndim != 3:
            raise _damaged(name)
        return picture

    def layers(self, name: str, owner: Message) -> Array:
        """One of the user's pictures, in RGBA."""
        picture = self.pictures.load(name, owner)
        if name.lower().endswith(".svg"):
            return self._drawn(url=picture.url)
        return _layers(self.path(name).read_bytes())

    def icon(self, name: str) -> Array:
        if not (icon := self.document.icons.get(name)) or not icon.picture:
            return self._drawn(icon=f"[[{name}]]")
        return _layers(icon.png) if icon.png else self.layers(icon.picture, Message.of("icon", name=name))

    def _drawn(self, url: str = "", icon: str = "") -> Array:
        # It is slow to import, and only drawings need it.
        import pypdfium2 as pdfium

        with pdfium.PdfDocument(self.theme.pages("picture.html.j2", Message("a-picture"), url=url, icon=icon)) as pdf:
            bitmap = pdf[0].render(_DRAWN_WIDTH / pdf[0].get_width(), fill_color=(0, 0, 0, 0))
            picture = bitmap.to_pil().convert("RGBA")
        return np.array(picture.crop(picture.getbbox()))

    def fonts(self, area: Area) -> list[Font] | None:
        if not area.font:
            return None
        if known := next((name for name in faces() if name.lower() == area.font.lower()), None):
            return faces()[known]
        path = self.pictures.find(area.font)
        try:
            if path and (font := Font(path.stem, path)).has_letters:
                return [font]
        except OSError:
            pass
        raise RetirageError.of("no-area-font", name=area.font, hint=did_you_mean(area.font, faces()))

    @cached_property
    def own_files(self) -> list[str]:
        """The digests of the fonts and icons that the corrections name."""
        names = [
            *(area.font for area in self.document.areas),
            *(i.picture for i in self.document.icons.values() if not i.png),
        ]
        paths = [path for name in names if name and (path := self.pictures.find(name))]
        for path in paths:
            self.cache.track(path)
        return list(map(digest_of, paths))


def _layers(content: bytes) -> Array:
    with opened(io.BytesIO(content)) as file:
        return np.array(in_srgb(ImageOps.exif_transpose(file)).convert("RGBA"))


def _damaged(name: str | None) -> RetirageError:
    return RetirageError.of("crop-damaged", name=name)
