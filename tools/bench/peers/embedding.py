"""Embeds documents with sentence-transformers: all utterances in one call, which sorts them by length.

The tuned peers encode each distinct utterance once, and remember it for later batches as Parlance does.
"""

import subprocess
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from transformers import AutoModel
from transformers.modeling_outputs import BaseModelOutput

from bench.peers.training import choose_device


class Peer:
    def __init__(self, job: dict[str, Any], precision: str) -> None:
        self.model = SentenceTransformer(job["model"], device=choose_device(job))
        self.batches = job["batches"]
        self.vectors: list[np.ndarray] = []

    def encode(self, texts: list[str]) -> np.ndarray:
        return self.model.encode(texts)

    def run(self, batch: int) -> None:
        documents = [passage["utterances"] for passage in self.batches[batch]]
        vectors = self.encode([text for document in documents for text in document])
        ends = np.cumsum([len(document) for document in documents])
        self.vectors += [rows.mean(0) for rows in np.split(vectors, ends[:-1])]

    def results(self) -> list[list[float]]:
        return [vector.tolist() for vector in self.vectors]


class TunedPeer(Peer):
    def __init__(self, job: dict[str, Any], precision: str) -> None:
        super().__init__(job, precision)
        self.known: dict[str, np.ndarray] = {}

    def encode(self, texts: list[str]) -> np.ndarray:
        missing = [text for text in dict.fromkeys(texts) if text not in self.known]
        self.known.update(zip(missing, self.model.encode(missing), strict=True))
        return np.stack([self.known[text] for text in texts])


class OnnxPeer(TunedPeer):
    """What `backend="onnx"` does: the exported transformer on ONNX Runtime, inside the same `encode`.

    That backend itself needs optimum-onnx, which cannot be installed beside transformers 5.
    """

    def __init__(self, job: dict[str, Any], precision: str) -> None:
        import onnxruntime

        super().__init__(job, precision)
        path = str(Path(job["folder"]) / "peer.onnx")
        # In a process of its own, so that the export's memory does not count against the peer.
        subprocess.run([sys.executable, "-m", __name__, job["model"], path], check=True, stdout=sys.stderr)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = job["threads"]
        provider = "CUDAExecutionProvider" if job["device"] == "gpu" else "CPUExecutionProvider"
        if provider not in onnxruntime.get_available_providers():
            raise SystemExit(f"This onnxruntime has no {provider}.")
        session = onnxruntime.InferenceSession(path, options, [provider])

        def forward(input_ids: torch.Tensor, attention_mask: torch.Tensor, **_: object) -> BaseModelOutput:
            [states] = session.run(
                None, {"ids": input_ids.cpu().numpy(), "mask": attention_mask.cpu().numpy()}
            )
            return BaseModelOutput(torch.from_numpy(states).to(input_ids.device))

        self.model[0].auto_model.forward = forward


class LastStates(torch.nn.Module):
    def __init__(self, folder: str) -> None:
        super().__init__()
        self.backbone = AutoModel.from_pretrained(folder, attn_implementation="eager")

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        return self.backbone(input_ids=ids, attention_mask=mask).last_hidden_state


def export(folder: str, path: str) -> None:
    mask = torch.tensor([[1, 1, 1], [1, 1, 0]])
    axes = {name: {0: "rows", 1: "tokens"} for name in ("ids", "mask", "states")}
    names = {"input_names": ["ids", "mask"], "output_names": ["states"]}
    torch.onnx.export(
        LastStates(folder).eval(), (mask * 5, mask), path, dynamic_axes=axes, dynamo=False, **names
    )


if __name__ == "__main__":
    warnings.simplefilter(
        "ignore"
    )  # The tracer doubts every branch on a shape. The benchmark checks the vectors.
    export(*sys.argv[1:])
