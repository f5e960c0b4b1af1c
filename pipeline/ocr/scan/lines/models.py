"""The one onnxruntime boundary: PP-OCRv6's two networks, opened from the rapidocr wheel."""

from threading import Lock
from typing import Any

import numpy as np
import onnxruntime

from pipeline.config.dependencies import model_file
from pipeline.model.geometry import Array

_OPEN: dict[str, Any] = {}
_OPENING = Lock()
_ERRORS_ONLY = 3


def network(kind: str, threads: int = 1) -> Any:
    """The detector or the reader, opened once. `kind` is "det" or "rec". Threads may share it."""
    with _OPENING:
        if kind not in _OPEN:
            _OPEN[kind] = _opened(kind, threads)
        return _OPEN[kind]


def release(kind: str) -> None:
    """Gives back a network's memory, which for the detector is a few hundred MB."""
    _OPEN.pop(kind, None)


def _opened(kind: str, threads: int) -> Any:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, _ERRORS_ONLY
    # Pictures differ in size, so a memory pattern would never be reused.
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model_file(kind), options, ["CPUExecutionProvider"])


def answer(session: Any, picture: Array) -> Array:
    """Runs a network on one RGB picture. The networks take blue, green and red planes, from -1 to 1."""
    planes = picture[..., ::-1].transpose(2, 0, 1).astype(np.float32, order="C") / 127.5 - 1
    return np.asarray(session.run(None, {"x": planes[None]})[0][0])
