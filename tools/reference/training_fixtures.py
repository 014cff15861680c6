"""What the scripts that write packages/train/test/fixtures share."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import torch

FIXTURES = Path(__file__).parents[2] / "packages/train/test/fixtures"

# Reads either a parameter's values or its gradient.
Reader = Callable[[torch.Tensor], torch.Tensor]


def values_of(parameter: torch.Tensor) -> torch.Tensor:
    return parameter.detach()


def gradient_of(parameter: torch.Tensor) -> torch.Tensor:
    return torch.zeros_like(parameter) if parameter.grad is None else parameter.grad


@torch.no_grad()
def randomise(parameters: Iterable[torch.Tensor], deviation: float) -> None:
    """Two decimals, so that the fixture holds the values exactly."""
    for parameter in parameters:
        parameter.copy_((deviation * torch.randn_like(parameter)).round(decimals=2))


def supervised_contrastive(vectors: torch.Tensor, speakers: list[str], temperature: float) -> torch.Tensor:
    """Khosla et al. 2020, anchor by anchor."""
    logits = torch.cosine_similarity(vectors[:, None], vectors[None], dim=2) / temperature
    losses = []
    for anchor, speaker in enumerate(speakers):
        others = [index for index in range(len(speakers)) if index != anchor]
        partners = torch.tensor([speakers[index] == speaker for index in others])
        if partners.any():
            losses.append(-logits[anchor, others].log_softmax(0)[partners].mean())
    return torch.stack(losses).mean()


def write_fixture(name: str, content: dict[str, Any]) -> None:
    def encode(tensor: torch.Tensor) -> dict[str, Any]:
        values = [float(f"{value:.7g}") for value in tensor.flatten().tolist()]
        return {"shape": list(tensor.shape), "values": values}

    FIXTURES.mkdir(exist_ok=True)
    (FIXTURES / f"{name}.json").write_text(json.dumps(content, default=encode, separators=(",", ":")) + "\n")
