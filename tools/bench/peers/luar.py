"""LUAR's training step on transformers.

The plain peer pads every utterance to one length, as in the paper. The tuned one encodes each distinct
utterance once, in groups of similar length, and the compiled one adds torch.compile.
"""

from typing import Any

import torch
import torch.nn.functional as functional
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModel, AutoTokenizer

from bench.peers.training import TrainingPeer, first_weights, linear

TEMPERATURE = 0.01
LENGTH_GROUPS = 8


class Luar(torch.nn.Module):
    def __init__(self, job: dict[str, Any]) -> None:
        super().__init__()
        weights = first_weights(job)
        self.backbone = AutoModel.from_pretrained(job["model"], add_pooling_layer=False)
        self.head = linear(weights["head.kernel"], weights["head.bias"])
        # Parlance folds the one token type that is used into the positions, so it is no weight of its own.
        self.backbone.embeddings.token_type_embeddings.requires_grad_(False)

    def encode(self, ids: Tensor, mask: Tensor) -> Tensor:
        states = self.backbone(ids, mask).last_hidden_state
        return (states * mask.unsqueeze(-1)).sum(1) / mask.sum(1, keepdim=True)

    def forward(self, groups: list[tuple[Tensor, Tensor]], episodes: Tensor) -> Tensor:
        """`episodes` [episodes, utterances] names rows of the groups. Rows 2k and 2k + 1 share a speaker."""
        x = torch.cat([self.encode(*group) for group in groups])[episodes]
        with torch.autocast(x.device.type, enabled=False):
            vectors = self.head(functional.scaled_dot_product_attention(x, x, x).amax(1))
            unit = functional.normalize(vectors)
            logits = (unit @ unit.T / TEMPERATURE).fill_diagonal_(-torch.inf)
            return functional.cross_entropy(logits, torch.arange(len(x), device=x.device) ^ 1)


class Peer(TrainingPeer):
    def __init__(self, job: dict[str, Any], precision: str) -> None:
        self.tokenizer, self.tokens = AutoTokenizer.from_pretrained(job["model"]), job["tokens"]
        super().__init__(job, precision, lambda: Luar(job), self.tokenise, lr=2e-5, weight_decay=0.01)

    def tokenise(self, passages: list[dict[str, Any]]) -> dict[str, Any]:
        texts = [text for passage in passages for text in passage["utterances"]]
        tokens = self.tokenizer(
            texts, padding="max_length", truncation=True, max_length=self.tokens, return_tensors="pt"
        )
        episodes = torch.arange(len(texts)).view(len(passages), -1)
        return {"groups": [(tokens["input_ids"], tokens["attention_mask"])], "episodes": episodes}


class TunedPeer(Peer):
    def __init__(self, job: dict[str, Any], precision: str, groups: int = LENGTH_GROUPS) -> None:
        super().__init__(job, precision)
        self.groups = groups

    def tokenise(self, passages: list[dict[str, Any]]) -> dict[str, Any]:
        texts = [text for passage in passages for text in passage["utterances"]]
        rows = [
            tuple(ids) for ids in self.tokenizer(texts, truncation=True, max_length=self.tokens).input_ids
        ]
        distinct = sorted(dict.fromkeys(rows), key=len)
        places = {row: place for place, row in enumerate(distinct)}
        padding, size = self.tokenizer.pad_token_id, -(-len(distinct) // self.groups)
        groups = []
        for start in range(0, len(distinct), size):
            ids = pad_sequence([torch.tensor(row) for row in distinct[start : start + size]], True, padding)
            groups.append((ids, (ids != padding).long()))
        episodes = torch.tensor([places[row] for row in rows]).view(len(passages), -1)
        return {"groups": groups, "episodes": episodes}


class CompiledPeer(TunedPeer):
    def __init__(self, job: dict[str, Any], precision: str, groups: int = LENGTH_GROUPS) -> None:
        super().__init__(job, precision, groups)
        # The layers share one program, for any number of rows and tokens, so that little is compiled.
        for layer in self.network.backbone.encoder.layer:
            layer.compile(dynamic=True)

    def compilations(self) -> int:
        return torch._dynamo.utils.counters["stats"]["unique_graphs"]
