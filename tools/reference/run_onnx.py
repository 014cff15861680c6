"""Runs an ONNX file on Python's onnxruntime, and prints its outputs and metadata as JSON.

Usage: python run_onnx.py MODEL.onnx < inputs.json, where each input is {"shape": [...], "values": [...]}.
"""

import json
import os
import sys

import numpy as np


def main() -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    session = onnxruntime.InferenceSession(sys.argv[1], providers=["CPUExecutionProvider"])
    inputs = {
        name: np.array(tensor["values"], np.int32).reshape(tensor["shape"])
        for name, tensor in json.load(sys.stdin).items()
    }
    results = zip(session.get_outputs(), session.run(None, inputs), strict=True)
    outputs = {port.name: values.tolist() for port, values in results}
    json.dump({"outputs": outputs, "metadata": session.get_modelmeta().custom_metadata_map}, sys.stdout)


if __name__ == "__main__":
    main()
