"""Opens a prepared ONNX model for single-threaded inference."""

from pathlib import Path

import onnxruntime


def open_onnx_session(path: Path, *, prepack: bool = True) -> onnxruntime.InferenceSession:
    """Without `prepack`, a model loads in half the time and takes half as long again to run."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    # The graph was optimised when it was prepared.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.disable_prepacking", str(int(not prepack)))
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
