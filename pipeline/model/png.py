"""Writes a crop as a PNG. OpenCV's and Pillow's deflate take five times as long as ISA-L's, for no smaller a file."""

import io
import struct

import numpy as np
from isal import isal_zlib
from PIL.PngImagePlugin import putchunk

from pipeline.model.geometry import Array

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_BITS, _RGB, _FROM_THE_ROW_ABOVE = 8, 2, 2
# Some releases of OpenCV refuse a chunk of several megabytes.
_CHUNK_BYTES = 1 << 20


def png(image: Array) -> bytes:
    height, width, _ = image.shape
    rows = np.diff(image.reshape(height, -1), axis=0, prepend=np.uint8(0))
    data = isal_zlib.compress(np.insert(rows, 0, _FROM_THE_ROW_ABOVE, axis=1).tobytes(), 1)
    file = io.BytesIO()
    file.write(_SIGNATURE)
    putchunk(file, b"IHDR", struct.pack(">2I2B3x", width, height, _BITS, _RGB))
    for start in range(0, len(data), _CHUNK_BYTES):
        putchunk(file, b"IDAT", data[start : start + _CHUNK_BYTES])
    putchunk(file, b"IEND")
    return file.getvalue()
