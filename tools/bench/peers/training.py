"""What the two training peers share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch.utils._pytree import tree_map_only


def choose_device(job: dict[str, Any]) -> str:
    torch.set_num_threads(job["threads"])
    return "cuda" if job["device"] == "gpu" else "cpu"


def first_weights(job: dict[str, Any]) -> dict[str, torch.Tensor]:
    weights = load_file(Path(job["folder"]) / "weights.safetensors")
    return {name.removeprefix("encoder/"): weight.clone() for name, weight in weights.items()}


def linear(kernel: torch.Tensor, bias: torch.Tensor) -> torch.nn.Linear:
    layer = torch.nn.Linear(*kernel.shape)
    layer.load_state_dict({"weight": kernel.T, "bias": bias})
    return layer


class TrainingPeer:
    """`build` makes a network whose forward pass takes what `read` gives, and returns the loss."""

    def __init__(
        self,
        job: dict[str, Any],
        precision: str,
        build: Callable[[], torch.nn.Module],
        read: Callable[[list[dict[str, Any]]], dict[str, Any]],
        clip_norm: float = 0,
        **optimiser: float,
    ) -> None:
        self.device, self.build, self.clip_norm = choose_device(job), build, clip_norm
        self.is_mixed = precision == "bfloat16"
        self.read, self.passages = read, job["batches"]
        self.inputs: dict[str, Any] = {}
        self.network = build().to(self.device).train()
        self.optimiser = torch.optim.AdamW(self.network.parameters(), fused=True, **optimiser)

    def prepare(self, batch: int) -> None:
        self.inputs = tree_map_only(
            torch.Tensor, lambda x: x.to(self.device), self.read(self.passages[batch])
        )

    def backward(self, network: torch.nn.Module) -> torch.Tensor:
        with torch.autocast(self.device, torch.bfloat16, enabled=self.is_mixed):
            loss = network(**self.inputs)
        loss.backward()
        return loss

    def run(self, batch: int) -> float:
        loss = self.backward(self.network)
        if self.clip_norm:
            for parameter in self.network.parameters():
                torch.nn.utils.clip_grad_norm_(parameter, self.clip_norm)
        self.optimiser.step()
        self.optimiser.zero_grad()
        return loss.item()

    def results(self) -> list[list[float]]:
        """The loss and the gradient's norm at the first weights, without dropout."""
        network = self.build().to(self.device).train()
        for module in network.modules():
            module.training = isinstance(module, torch.nn.LSTM)  # cuDNN differentiates only in training mode.
        self.prepare(0)
        loss = self.backward(network)
        gradients = [each.grad for each in network.parameters() if each.grad is not None]
        return [[loss.item()], [torch.nn.utils.get_total_norm(gradients).item()]]
