"""Illustrations, backs and logos, made ready to embed."""

import base64
import io
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageOps

from pipeline.errors import Message, RetirageError
from pipeline.model.reading import Box, Focus
from pipeline.render.html import cropping
from pipeline.storage.cache import Cache
from pipeline.storage.picturefile import in_srgb, opened

_LONGEST_SIDE = 1400
# Width over height, assumed for an SVG file, which is not measured.
_SVG_SHAPE = 1.5
_JPEG_QUALITY = 90
# A plain ground is looked for on a copy of this size, in pixels. It takes more than this share of the rim.
_GROUND_SAMPLE, _MOST_OF_THE_RIM = (32, 32), 0.55
# In levels of 255: colours that are one, and the standard deviation under which a picture is blank.
_SAME_COLOUR, _BLANK = 20, 8


class Picture(NamedTuple):
    url: str
    # Width over height.
    shape: float
    # For a drawing on a plain ground, which must not be cropped: that ground's colour.
    ground: str | None = None
    subject: cropping.Subject = (0.5, 0.4, 0.4)

    def position(self, window: float, focus: Focus | None) -> str:
        """For CSS, where it fills a window of that shape: around the focus, or else with its subject's head."""
        return "{:.1%} {:.1%}".format(*cropping.shares(self.shape, window, cropping.around(focus) or self.subject))


class Pictures:
    def __init__(self, folders: list[Path], unsaved: Mapping[str, Path], cache: Cache, is_grey: bool) -> None:
        """A picture is sought among those of the build under way, then in each folder."""
        self._folders, self._unsaved, self._cache, self._is_grey = folders, unsaved, cache, is_grey

    def load(self, name: str, owner: Message, box: Box | None = None, also_in: Path | None = None) -> Picture:
        return self.prepare(self._read(name, owner, also_in), name, owner, box)

    def prepare(self, content: bytes, name: str, owner: Message, box: Box | None = None) -> Picture:
        if name.lower().endswith(".svg"):
            return Picture(_data_url("svg+xml", content), _SVG_SHAPE)
        try:
            return self._cache.get((content, box, self._is_grey), Picture, lambda: self._prepared(content, box))
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
            raise RetirageError.of("damaged-picture", name=name, owner=owner) from error

    def find(self, name: str, also_in: Path | None = None) -> Path | None:
        folders = [folder.resolve() for folder in (*self._folders, also_in) if folder]
        paths = ((folder / name.replace("\\", "/")).resolve() for folder in folders)
        inside = (path for path in paths if any(map(path.is_relative_to, folders)) and path.is_file())
        return self._unsaved.get(name) or next(inside, None)

    def _read(self, name: str, owner: Message, also_in: Path | None) -> bytes:
        if path := self.find(name, also_in):
            if name not in self._unsaved:
                self._cache.track(path)
            return path.read_bytes()
        raise RetirageError.of("no-picture", name=name, owner=owner)

    def _prepared(self, content: bytes, box: Box | None) -> Picture:
        with opened(io.BytesIO(content)) as file:
            picture = in_srgb(ImageOps.exif_transpose(file).crop(box))
        is_clear = picture.has_transparency_data
        picture = picture.convert("LA" if is_clear else "L") if self._is_grey else picture
        picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE), Image.Resampling.LANCZOS)
        kind, saved = "png" if is_clear else "jpeg", io.BytesIO()
        picture.save(saved, kind, quality=_JPEG_QUALITY, icc_profile=None)
        url = _data_url(kind, saved.getvalue())
        return Picture(url, picture.width / picture.height, _ground(picture), cropping.subject_of(picture))


def _ground(picture: Image.Image) -> str | None:
    # NumPy is slow to import, and most decks have no picture.
    import numpy as np

    small = picture.convert("RGBA").resize(_GROUND_SAMPLE, Image.Resampling.NEAREST)
    rim = np.concatenate([np.asarray(small, int)[side] for side in (0, -1, np.s_[:, 0], np.s_[:, -1])])
    colour = np.median(rim, axis=0).astype(int)
    has_an_even_rim = (abs(rim - colour).max(axis=1) < _SAME_COLOUR).mean() > _MOST_OF_THE_RIM
    is_plain = has_an_even_rim and np.asarray(small).std(axis=(0, 1)).max() > _BLANK
    return "#" + bytes(colour.tolist()).hex() if is_plain else None


def _data_url(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
