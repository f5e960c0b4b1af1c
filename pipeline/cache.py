"""Keeps a slow stage's last result, under a key made of all that went into it."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec

from pipeline.workspace import write_atomic

Result = TypeVar("Result")


@cache
def _code_version() -> bytes:
    files = sorted(path for path in Path(__file__).parent.rglob("*.*") if path.suffix in (".py", ".toml", ".json"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).digest()


def cached(path: Path, inputs: object, result_type: type[Result], compute: Callable[[], Result]) -> Result:
    key = _code_version() + msgspec.msgpack.encode(inputs)
    try:
        stored = path.read_bytes()
        # The seal covers the content too, so a damaged file is just a miss.
        if stored[:32] == hashlib.sha256(key + stored[32:]).digest():
            return msgspec.msgpack.decode(stored[32:], type=result_type)
    except OSError:
        pass
    result = compute()
    content = msgspec.msgpack.encode(result)
    write_atomic(path, hashlib.sha256(key + content).digest() + content)
    return result
