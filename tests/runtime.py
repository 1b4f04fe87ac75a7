"""Running an ONNX model in ONNX Runtime."""

import os

import onnx
import pytest

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # It is read when the library loads.
onnxruntime = pytest.importorskip("onnxruntime")  # It has no build for Python 3.15.


def session(source):
    """Check and open a file, or the bytes of one."""
    onnx.checker.check_model(source, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(source, options, ["CPUExecutionProvider"])
