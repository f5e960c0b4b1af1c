"""Pictures as people really save them: HEIC, sixteen bits deep, or in another colour space."""

import contextlib
import io
from typing import IO

from PIL import Image, ImageCms

from pipeline.errors import MissingDependencyError

_DEEP_TO_PLAIN = 1 / 257


def opened(stream: IO[bytes], where: object = None) -> Image.Image:
    """The HEIC reader is loaded for HEIC files only, so that all others open without it."""
    is_heif = stream.read(12)[4:] in (
        b"ftyp" + brand for brand in (b"heic", b"heix", b"hevc", b"heim", b"mif1", b"msf1")
    )
    stream.seek(0)
    if is_heif:
        try:
            import pillow_heif
        except ImportError as error:
            raise MissingDependencyError.of(
                "not-installed", where, what="The HEIC reader", command="pip install pillow-heif"
            ) from error
        pillow_heif.register_heif_opener()
    return Image.open(stream)


def in_srgb(picture: Image.Image) -> Image.Image:
    """Eight bits of RGB or RGBA, in the colours that its profile gives."""
    mode, profile = "RGBA" if picture.has_transparency_data else "RGB", picture.info.get("icc_profile")
    if picture.mode.startswith("I"):
        picture = picture.convert("I").point(lambda value: value * _DEEP_TO_PLAIN).convert("L")
    if profile and picture.mode in ("CMYK", "RGB", "RGBA") and b"sRGB" not in profile:
        # A damaged profile, or one for another kind of picture, is passed over, as viewers do.
        with contextlib.suppress(ImageCms.PyCMSError, OSError):
            own = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            picture = (
                ImageCms.profileToProfile(picture, own, ImageCms.createProfile("sRGB"), outputMode=mode) or picture
            )
    return picture if picture.mode == mode else picture.convert(mode)
