"""AdHominem's training step on nn.LSTM, with the contrastive, cross-entropy and Bayes factor losses.

Each direction is its own nn.LSTM on padded input, because packed sequences miss PyTorch's fused CPU kernel.
nn.LSTM has no recurrent dropout, so the peer is spared that work.
The plain peer convolves the characters of every token, and the tuned one those of each distinct word once.
"""

import json
import unicodedata
from pathlib import Path
from typing import Any

import numpy as np
import regex
import torch
import torch.nn.functional as functional
from torch import Tensor, nn

from bench.peers.training import TrainingPeer, first_weights, linear
from bench.peers.words import WORD

Weights = dict[str, Tensor]


def lstm(kernel: Tensor, bias: Tensor) -> nn.LSTM:
    hidden = len(bias) // 4
    layer = nn.LSTM(len(kernel) - hidden, hidden)
    matrices = {"weight_ih_l0": kernel[:-hidden].T, "weight_hh_l0": kernel[-hidden:].T}
    layer.load_state_dict({**matrices, "bias_ih_l0": bias, "bias_hh_l0": torch.zeros_like(bias)})
    layer.bias_hh_l0.requires_grad_(False)
    return layer


class Level(nn.Module):
    """A BiLSTM and attention, with one dropout mask for each sequence."""

    def __init__(self, weights: Weights, level: str) -> None:
        super().__init__()
        self.ahead, self.behind = (
            lstm(weights[f"{level}.{way}.kernel"], weights[f"{level}.{way}.bias"])
            for way in ("forward", "backward")
        )
        self.keys = linear(weights[f"{level}.attention.kernel"], weights[f"{level}.attention.bias"])
        self.query = nn.Parameter(weights[f"{level}.attention.query"])

    def drop(self, x: Tensor) -> Tensor:
        return x * functional.dropout(x.new_ones(x.shape[1:]), 0.1, self.training)

    def forward(self, x: Tensor, counts: Tensor) -> Tensor:
        """[steps, sequences, features] to [sequences, 2 * hidden]."""
        steps, sequences = (torch.arange(size, device=x.device) for size in x.shape[:2])
        is_real = steps[:, None] < counts
        order = torch.where(is_real, counts - 1 - steps[:, None], steps[:, None]) * len(sequences) + sequences

        def reverse(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, order.flatten()).view_as(values)

        states = torch.cat([self.ahead(self.drop(x))[0], reverse(self.behind(self.drop(reverse(x)))[0])], 2)
        scores = self.drop(self.keys(self.drop(states)).tanh()) @ self.query
        return (states * scores.masked_fill(~is_real[..., None], -torch.inf).softmax(0)).sum(0)


class BayesLayer(nn.Module):
    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.project = linear(weights["bayes/projection"], weights["bayes/bias"])
        self.mean = nn.Parameter(weights["bayes/mean"])
        self.factors = nn.ParameterList([weights["bayes/betweenFactor"], weights["bayes/withinFactor"]])

    def forward(self, y: Tensor) -> Tensor:
        """The log-likelihood ratio of rows 2k and 2k + 1."""
        uppers = [factor.triu(1) + factor.diag().exp().diag() for factor in self.factors]
        between, within = (
            upper @ upper.T + 1e-6 * torch.eye(len(upper), device=y.device) for upper in uppers
        )
        evidence = (self.project(functional.dropout(y, 0.2, self.training)).relu() - self.mean) @ within

        def log_marginal(total: Tensor, count: int) -> Tensor:
            precision = between + count * within
            return ((total @ precision.inverse() * total).sum(1) - precision.logdet() + between.logdet()) / 2

        left, right = evidence[0::2], evidence[1::2]
        return log_marginal(left + right, 2) - log_marginal(left, 1) - log_marginal(right, 1)


class Adhominem(nn.Module):
    def __init__(self, weights: Weights, is_tuned: bool) -> None:
        super().__init__()
        self.is_tuned = is_tuned
        self.words, self.characters = (
            nn.Embedding.from_pretrained(weights[name], freeze=False, padding_idx=0)
            for name in ("words", "characters")
        )
        width, size, filters = weights["convolution.kernel"].shape
        self.convolve = nn.Conv1d(size, filters, width, padding=width - 1)
        self.convolve.load_state_dict(
            {"weight": weights["convolution.kernel"].permute(2, 1, 0), "bias": weights["convolution.bias"]}
        )
        self.by_word, self.by_window = Level(weights, "word"), Level(weights, "window")
        self.metric = linear(weights["metric.kernel"], weights["metric.bias"])
        self.slope, self.offset = nn.Parameter(weights["bce/slope"]), nn.Parameter(weights["bce/offset"])
        self.bayes = BayesLayer(weights)

    def forward(
        self,
        words: Tensor,
        characters: Tensor,
        tokens: Tensor,
        token_counts: Tensor,
        windows: Tensor,
        window_counts: Tensor,
        same: Tensor,
    ) -> Tensor:
        """`tokens` [tokens, windows] names rows of `words` and `characters`. windows: [places, documents]."""
        if not self.is_tuned:
            words, characters = words[tokens.flatten()], characters[tokens.flatten()]
        letters = functional.dropout(self.characters(characters), 0.2, self.training)
        spelling = self.convolve(letters.transpose(1, 2)).max(2).values.tanh()
        table = torch.cat([self.words(words), spelling], 1)
        x = functional.embedding(tokens, table) if self.is_tuned else table.unflatten(0, tokens.shape)
        by_window = self.by_word(x, token_counts)
        documents = self.by_window(by_window[windows], window_counts)
        y = self.metric(functional.dropout(documents, 0.2, self.training)).tanh()

        distances = (y[0::2] - y[1::2]).square().sum(1)
        contrastive = torch.where(same > 0, distances - 1, 3 - distances).relu().square().mean()
        cross_entropy = functional.binary_cross_entropy_with_logits
        return (
            contrastive
            + cross_entropy(self.offset - self.slope * distances, same)
            + cross_entropy(self.bayes(y), same)
        )


TOKEN = regex.compile(rf"({WORD}(?:'{WORD})*|(\S)\p{{M}}*\2*)", regex.VERSION1)
LONG_MARKS, LONG_LETTERS = regex.compile(r"([^\p{L}\p{N}\s])\1{2,}"), regex.compile(r"(.)\1{3,}")
UNKNOWN_ID = 1


class Reader:
    """From text to tensors, by Parlance's rule for tokens and with its vocabulary."""

    def __init__(self, job: dict[str, Any]) -> None:
        given = json.loads((Path(job["folder"]) / "vocabulary.json").read_text(encoding="utf-8"))
        self.word_ids, self.character_ids = (
            {entry: UNKNOWN_ID + 1 + place for place, entry in enumerate(given[name])}
            for name in ("words", "characters")
        )
        self.length, self.hop, self.slots = (
            given["windowLength"],
            given["hopLength"],
            given["charactersPerWord"],
        )

    def __call__(self, passages: list[dict[str, Any]]) -> dict[str, Tensor]:
        rows = {"": 0}  # Each distinct word's row. The first is padding.
        documents = []
        for passage in passages:
            text = unicodedata.normalize("NFC", " ¶ ".join([*passage["utterances"], ""]))
            text = LONG_LETTERS.sub(
                r"\1\1\1", LONG_MARKS.sub(r"\1\1", text.replace("‘", "'").replace("’", "'"))
            )
            ids = [rows.setdefault(token, len(rows)) for token, _ in TOKEN.findall(text)]
            padded = np.array(ids + [0] * (self.length - 1))
            documents.append(np.lib.stride_tricks.sliding_window_view(padded, self.length)[:: self.hop])
        tokens = torch.from_numpy(np.concatenate(documents).T.copy())
        counts = torch.tensor([len(windows) for windows in documents])
        places = torch.arange(counts.max())[:, None]
        spellings = [
            [self.character_ids.get(each, UNKNOWN_ID) for each in word[: self.slots]] for word in rows
        ]
        speakers = [passage["speaker"] for passage in passages]
        return {
            "words": torch.tensor([self.word_ids.get(word, UNKNOWN_ID) if word else 0 for word in rows]),
            "characters": torch.tensor([ids + [0] * (self.slots - len(ids)) for ids in spellings]),
            "tokens": tokens,
            "token_counts": (tokens > 0).sum(0),
            "windows": torch.where(places < counts, counts.cumsum(0) - counts + places, 0),
            "window_counts": counts,
            "same": torch.tensor(
                [float(a == b) for a, b in zip(speakers[0::2], speakers[1::2], strict=True)]
            ),
        }


class Peer(TrainingPeer):
    is_tuned = False

    def __init__(self, job: dict[str, Any], precision: str) -> None:
        super().__init__(
            job,
            precision,
            lambda: Adhominem(first_weights(job), self.is_tuned),
            Reader(job),
            clip_norm=5,
            lr=6e-4,
            weight_decay=0,
        )


class TunedPeer(Peer):
    is_tuned = True
