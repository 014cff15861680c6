"""Writes the files that test the reader of torch.save's formats, and what PyTorch reads from them."""

import json
from collections import OrderedDict
from pathlib import Path

import torch

FOLDER = Path(__file__).parents[2] / "packages/models/test/torch"


class Prints:
    """Python would call print() while loading this."""

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return print, ("this was run",)


def main() -> None:
    torch.manual_seed(0)
    flat = torch.randn(24)
    state: OrderedDict[str, torch.Tensor] = torch.nn.Linear(3, 2).state_dict()
    state.update(
        position_ids=torch.arange(5).expand(1, -1),
        tied=state["weight"],
        transposed=flat.view(2, 3, 4).permute(2, 0, 1),
        sliced=flat.view(4, 6)[1:3, 2::2],
        expanded=flat[5:7].expand(3, 2),
        half=torch.randn(2, 2).half(),
        brain=torch.randn(3).bfloat16(),
        double=torch.randn(2).double(),
        scalar=torch.tensor(1.5),
        empty=torch.zeros(0, 3),
        parameter=torch.nn.Parameter(torch.randn(2)),
    )
    FOLDER.mkdir(exist_ok=True)
    torch.save(state, FOLDER / "zip.bin")
    torch.save({**state, "step": 3, "code": Prints()}, FOLDER / "protocol-4.bin", pickle_protocol=4)
    torch.save(state, FOLDER / "legacy.bin", _use_new_zipfile_serialization=False)
    torch.save(torch.nn.Linear(3, 2), FOLDER / "module.bin")
    expected = {
        name: {"shape": list(tensor.shape), "values": tensor.float().flatten().tolist()}
        for name, tensor in torch.load(FOLDER / "zip.bin").items()
        if tensor.is_floating_point()
    }
    (FOLDER / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main()
