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
            return Picture(_data_url("svg+xml", content), 1.5)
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
        picture.save(saved, kind, quality=90, icc_profile=None)
        url = _data_url(kind, saved.getvalue())
        return Picture(url, picture.width / picture.height, _ground(picture), cropping.subject_of(picture))


def _ground(picture: Image.Image) -> str | None:
    # NumPy is slow to import, and most decks have no picture.
    import numpy as np

    small = picture.convert("RGBA").resize((32, 32), Image.Resampling.NEAREST)
    rim = np.concatenate([np.asarray(small, int)[side] for side in (0, -1, np.s_[:, 0], np.s_[:, -1])])
    colour = np.median(rim, axis=0).astype(int)
    is_plain = (abs(rim - colour).max(axis=1) < 20).mean() > 0.55 and np.asarray(small).std(axis=(0, 1)).max() > 8
    return "#" + bytes(colour.tolist()).hex() if is_plain else None


def _data_url(kind: str, content: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
