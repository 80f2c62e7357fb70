import os
import subprocess
import sys

# An audit hook sees the library's native module as it loads.
WATCH_THE_IMPORT = """
import os, sys
def note(event, arguments):
    if event == "import" and arguments[0].endswith("onnxruntime_pybind11_state"):
        print(os.environ["ORT_DISABLE_TELEMETRY"])
sys.addaudithook(note)
from newsspot.core.runtime.networks import onnx_runtime
onnx_runtime()
"""


def test_telemetry_is_off_before_onnx_runtime_loads():
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "0"}
    command = [sys.executable, "-c", WATCH_THE_IMPORT]
    printed = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout
    assert set(printed.split()) == {"1"}
