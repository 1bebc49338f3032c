"""The one way to run an ONNX model."""

import threading
from pathlib import Path
from typing import Any

import cv2

from lookalike.methods.networks import telemetry

_AVX512_VNNI = 23  # OpenCV's number for it
_sessions: dict[tuple[Path, int], Any] = {}
_loading = threading.Lock()


def session_for(graph: Path, *, may_overflow: bool = True) -> Any:
    """Loaded once for as long as the file is unchanged."""
    with _loading:
        if (key := (graph, graph.stat().st_ctime_ns)) not in _sessions:
            runtime = telemetry.onnx_runtime()
            options = runtime.SessionOptions()
            options.log_severity_level = 4
            options.intra_op_num_threads = cv2.getNumThreads()  # 1 in a worker
            options.add_session_config_entry("session.force_spinning_stop", "1")  # the scan needs the cores next
            # Without VNNI, the quick 8-bit products overflow.
            if may_overflow and not cv2.checkHardwareSupport(_AVX512_VNNI):
                options.add_session_config_entry("session.x64quantprecision", "1")
            _sessions[key] = runtime.InferenceSession(str(graph), options, ["CPUExecutionProvider"])
        return _sessions[key]
