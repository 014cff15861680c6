"""Writes the weights that torch.optim.AdamW reaches from given gradients, with each kind of clipping.

python tools/reference/adamw.py
"""

import torch
from torch.nn.utils import clip_grad_norm_
from training_fixtures import write_fixture

SHAPES = {"kernel": (3, 2), "bias": (2,)}
RATES = [0.1, 0.05, 0.2, 0.01, 0.1]
# Some steps are clipped, some are not, and in one epsilon matters.
GRADIENT_SCALES = [1e-3, 3, 0.2, 1, 0.5]
BETAS, EPSILON, DECAY, CLIP_NORM = (0.8, 0.95), 1e-3, 0.1, 1.0

Tensors = dict[str, torch.Tensor]


def optimise(start: Tensors, gradients: list[Tensors], clip_each: str | None) -> Tensors:
    weights = {name: torch.nn.Parameter(tensor.clone()) for name, tensor in start.items()}
    groups = [
        {"params": [weights["kernel"]], "weight_decay": DECAY},
        {"params": [weights["bias"]], "weight_decay": 0},
    ]
    optimiser = torch.optim.AdamW(groups, betas=BETAS, eps=EPSILON)
    for rate, step in zip(RATES, gradients, strict=True):
        for name, weight in weights.items():
            weight.grad = step[name].clone()
            if clip_each == "tensor":
                clip_grad_norm_(weight, CLIP_NORM)
        if clip_each == "model":
            clip_grad_norm_(weights.values(), CLIP_NORM)
        for group in optimiser.param_groups:
            group["lr"] = rate
        optimiser.step()
    return weights


def main() -> None:
    torch.manual_seed(0)
    start, *gradients = (
        {name: scale * torch.randn(shape, dtype=torch.float64) for name, shape in SHAPES.items()}
        for scale in [1, *GRADIENT_SCALES]
    )
    shared = {"beta1": BETAS[0], "beta2": BETAS[1], "epsilon": EPSILON, "weightDecay": DECAY}
    cases = [
        {
            "settings": shared | ({"clipNorm": CLIP_NORM, "clipEach": each} if each else {"clipNorm": 0}),
            "weights": optimise(start, gradients, each),
        }
        for each in [None, "tensor", "model"]
    ]
    write_fixture("adamw", {"start": start, "rates": RATES, "gradients": gradients, "cases": cases})


if __name__ == "__main__":
    main()
