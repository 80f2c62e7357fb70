"""Run the networks that ship in the package."""

import hashlib
import importlib
import os
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from ..arrays import Floats, Grey


def onnx_runtime() -> ModuleType:
    """ONNX Runtime, with its reports to Microsoft turned off. Nothing else in the project may import it."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # only read as it loads, so the library's own switch comes too late
    return importlib.import_module("onnxruntime")


class Network:
    """An ONNX model with one input and one output. It runs on the calling thread, and loads when first used."""

    def __init__(self, path: Path) -> None:
        self.path = path

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.path.read_bytes()).hexdigest()[:16]

    @cached_property
    def _session(self) -> Any:
        onnxruntime = onnx_runtime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every width of input
        return onnxruntime.InferenceSession(self.path, options, providers=["CPUExecutionProvider"])

    def __call__(self, batch: Floats | Grey) -> Floats:
        return np.asarray(self._session.run(None, {"input": batch})[0])
