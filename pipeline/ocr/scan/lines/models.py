"""The one onnxruntime boundary: PP-OCRv6's two networks, opened from the rapidocr wheel."""

from threading import Lock
from typing import Any

import numpy as np
import onnxruntime
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet

from pipeline.config.dependencies import model_file
from pipeline.model.geometry import Array

_OPEN: dict[str, Any] = {}
_OPENING = Lock()
_ERRORS_ONLY = 3
# Field numbers in ONNX's format: a model's graph, a graph's tensors, a tensor's type and its data.
_GRAPH, _TENSORS, _TYPE, _DATA = 7, 5, 2, 9
_FLOAT = 1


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
    model = without_subnormals(model_file(kind).read_bytes()) if kind == "det" else model_file(kind)
    return onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])


def without_subnormals(model: bytes) -> bytes:
    """Makes zeros of the weights that are under 1e-38. With them, the detector is three times slower on Intel.

    onnxruntime's own setting would do it for one thread only, and for all that thread's sums, ours or not.
    """
    (graph,) = _fields(model, _GRAPH)
    floats = (tensor for tensor in _fields(graph, _TENSORS) if _fields(tensor, _TYPE) == [_FLOAT])
    for data in (data for tensor in floats for data in _fields(tensor, _DATA)):
        weights = np.frombuffer(data, "<f4").copy()
        weights[(weights != 0) & (abs(weights) < np.finfo(np.float32).smallest_normal)] = 0
        if weights.tobytes() != data:
            model = model.replace(data, weights.tobytes())
    return model


def _fields(message: bytes, number: int) -> list[Any]:
    return [field.data for field in UnknownFieldSet(Empty.FromString(message)) if field.field_number == number]


def answer(session: Any, picture: Array) -> Array:
    """Runs a network on one RGB picture. The networks take blue, green and red planes, from -1 to 1."""
    planes = picture[..., ::-1].transpose(2, 0, 1).astype(np.float32, order="C") / 127.5 - 1
    return np.asarray(session.run(None, {"x": planes[None]})[0][0])
