"""Embeds documents with sentence-transformers: all utterances in one call, which sorts them by length."""

from typing import Any

import numpy as np
from sentence_transformers import SentenceTransformer

from bench.peers.training import choose_device


class Peer:
    def __init__(self, job: dict[str, Any], precision: str) -> None:
        self.model = SentenceTransformer(job["model"], device=choose_device(job))
        self.batches = job["batches"]
        self.vectors: list[np.ndarray] = []

    def run(self, batch: int) -> None:
        documents = [passage["utterances"] for passage in self.batches[batch]]
        vectors = self.model.encode([text for document in documents for text in document])
        ends = np.cumsum([len(document) for document in documents])
        self.vectors += [rows.mean(0) for rows in np.split(vectors, ends[:-1])]

    def results(self) -> list[list[float]]:
        return [vector.tolist() for vector in self.vectors]
