"""LUAR's training step on transformers, with every utterance padded to one length as in the paper."""

from typing import Any

import torch
import torch.nn.functional as functional
from transformers import AutoModel, AutoTokenizer

from bench.peers.training import TrainingPeer, first_weights, linear

TEMPERATURE = 0.01


class Luar(torch.nn.Module):
    def __init__(self, job: dict[str, Any]) -> None:
        super().__init__()
        weights = first_weights(job)
        self.backbone = AutoModel.from_pretrained(job["model"], add_pooling_layer=False)
        self.head = linear(weights["head.kernel"], weights["head.bias"])
        # Parlance folds the one token type that is used into the positions, so it is no weight of its own.
        self.backbone.embeddings.token_type_embeddings.requires_grad_(False)

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """Both are [episodes, utterances, tokens]. Episodes 2k and 2k + 1 share a speaker."""
        states = self.backbone(ids.flatten(0, 1), mask.flatten(0, 1)).last_hidden_state
        x = (states.unflatten(0, ids.shape[:2]) * mask.unsqueeze(-1)).sum(2) / mask.sum(2, keepdim=True)
        with torch.autocast(ids.device.type, enabled=False):
            vectors = self.head(functional.scaled_dot_product_attention(x, x, x).amax(1))
            unit = functional.normalize(vectors)
            logits = (unit @ unit.T / TEMPERATURE).fill_diagonal_(-torch.inf)
            return functional.cross_entropy(logits, torch.arange(len(ids), device=ids.device) ^ 1)


class Peer(TrainingPeer):
    def __init__(self, job: dict[str, Any], precision: str) -> None:
        tokenizer = AutoTokenizer.from_pretrained(job["model"])

        def tokenise(passages: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
            texts = [text for passage in passages for text in passage["utterances"]]
            tokens = tokenizer(
                texts, padding="max_length", truncation=True, max_length=job["tokens"], return_tensors="pt"
            )
            shape = (len(passages), -1, job["tokens"])
            return {"ids": tokens["input_ids"].view(shape), "mask": tokens["attention_mask"].view(shape)}

        batches = [tokenise(passages) for passages in job["batches"]]
        super().__init__(job, precision, lambda: Luar(job), batches, lr=2e-5, weight_decay=0.01)
