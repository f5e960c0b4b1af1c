"""Keeps slow results, each under a key made of all that went into it."""

import contextlib
import hashlib
import os
import shutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, TypeVar

import msgspec

from pipeline.storage.workspace import write_atomic

Result = TypeVar("Result")
_CODE_SUFFIXES = (".py", ".toml", ".json", ".html", ".css")
Stage = Literal["ocr", "correct", "render", "build"]
_PACKAGE = Path(__file__).parents[1]
_SHARED_ROOMS = ("model", "text", "storage", "language", "config")
_OWN_ROOMS: dict[Stage, tuple[str, ...]] = {
    "ocr": ("ocr",),
    "correct": ("correct", "jobs"),
    # Repainted lines are read back.
    "render": ("render", "ocr"),
    "build": ("compare", "ocr", "correct", "structure", "errata", "render", "report", "jobs"),
}
LARGEST_FILE = 2_000_000_000
_LARGEST_CACHE = 1_000_000_000
# A smaller file is read every time, since it could be rewritten within one tick of the clock.
_SLOW_TO_READ = 200_000


@cache
def _code_version(stage: Stage) -> bytes:
    """Its own code, Tesseract, and the packages beside msgspec, whose folders are named after their versions."""
    rooms = (_PACKAGE / room for room in (*_SHARED_ROOMS, *_OWN_ROOMS[stage]))
    files = [
        _PACKAGE / "errors.py",
        *sorted(p for room in rooms for p in room.rglob("*.*") if p.suffix in _CODE_SUFFIXES),
    ]
    packages = sorted(path.name for path in Path(msgspec.__file__).parents[1].glob("*.dist-info"))
    # This changes when Tesseract does, without the cost of starting it.
    program = shutil.which("tesseract")
    tesseract = program and (program, Path(program).stat().st_mtime_ns, os.environ.get("TESSDATA_PREFIX"))
    return hashlib.sha256(
        b"".join(path.read_bytes() for path in files) + ascii((packages, tesseract)).encode()
    ).digest()


def digest_of(path: Path) -> str:
    """Empty for a file that cannot be read, or is too large to be used."""
    try:
        if not path.is_file() or (state := path.stat()).st_size > LARGEST_FILE:
            return ""
        read = _digest if state.st_size > _SLOW_TO_READ else _digest.__wrapped__
        return read(path, (state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns))
    except OSError:
        return ""


@lru_cache(4096)
def _digest(path: Path, _state: object) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def digests_under(*folders: Path) -> list[tuple[str, str]]:
    return [(ascii(path), digest_of(path)) for f in folders for path in sorted(f.rglob("*")) if path.is_file()]


@dataclass
class Cache:
    folder: Path
    stage: Stage = "build"
    # Files that turn out to be inputs only during the work, such as pictures.
    _tracked: dict[str, str] = field(default_factory=dict)

    def of(self, stage: Stage) -> "Cache":
        """For results that only this stage's code can change."""
        return replace(self, stage=stage)

    def track(self, path: Path) -> None:
        self._tracked[str(path)] = digest_of(path)

    def has(self, inputs: object) -> bool:
        """A quick guess: the entry may yet turn out to be stale."""
        return self._place(inputs)[1].exists()

    def _place(self, inputs: object) -> tuple[bytes, Path]:
        key = hashlib.sha256(_code_version(self.stage) + msgspec.msgpack.encode(inputs)).digest()
        return key, self.folder / key.hex()[:32]

    def keep(self, content: bytes) -> str:
        """Puts a large result in a file of its own, so that it need not stay in memory. Returns its name."""
        name = hashlib.sha256(content).hexdigest()
        write_atomic(self.folder / name, content)
        return name

    def get(
        self,
        inputs: object,
        result_type: type[Result],
        compute: Callable[[], Result],
        kept: Callable[[Result], Iterable[str]] = lambda result: (),
    ) -> Result:
        """`kept` names the files from `keep` that a result needs."""
        # The work may change its inputs.
        inputs = msgspec.Raw(msgspec.msgpack.encode(inputs))
        result = self.find(inputs, result_type, kept)
        return self.put(inputs, compute()) if result is None else result

    def find(self, inputs: object, result_type: type[Result], kept: Callable[[Result], Iterable[str]]) -> Result | None:
        key, path = self._place(inputs)
        with contextlib.suppress(OSError):
            stored = path.read_bytes()
            # The seal covers the content too, so a damaged file is just a miss.
            if stored[:32] == hashlib.sha256(key + stored[32:]).digest():
                tracked, content = msgspec.msgpack.decode(stored[32:], type=tuple[dict[str, str], msgspec.Raw])
                if all(digest_of(Path(name)) == digest for name, digest in tracked.items()):
                    result = msgspec.msgpack.decode(content, type=result_type)
                    if all(digest_of(self.folder / name) == name for name in kept(result)):
                        self._tracked |= tracked
                        for used in (path, *(self.folder / name for name in kept(result))):
                            used.touch()
                        return result
        return None

    def put(self, inputs: object, result: Result) -> Result:
        key, path = self._place(inputs)
        stored = msgspec.msgpack.encode((self._tracked, result))
        write_atomic(path, hashlib.sha256(key + stored).digest() + stored)
        return result

    def prune(self) -> None:
        """Drops what was used longest ago."""
        with contextlib.suppress(OSError):
            size = 0
            for path in sorted(self.folder.glob("[0-9a-f]*"), key=lambda path: -path.stat().st_mtime):
                size += path.stat().st_size
                if size > _LARGEST_CACHE:
                    path.unlink()
