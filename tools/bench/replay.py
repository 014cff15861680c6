"""Replays the XLA programs of `npm run bench:xla` beside the PyTorch peer, and prints the result as JSON.

Usage, from tools/: python -m bench.replay FOLDER [--device gpu]
"""

import argparse
import json
import math
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

TOLERANCES = {"float32": 2e-3, "bfloat16": 0.1}
WARM_UPS = 2


def module_of(hlo_proto: bytes) -> bytes:
    """A dump is an HloProto, whose first field is the module: a tag, a varint length, then the bytes."""
    end = next(place for place in range(1, 11) if hlo_proto[place] < 0x80) + 1
    length = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(hlo_proto[1:end]))
    return hlo_proto[end : end + length]


def load_step(folder: Path, name: str, platform: str) -> Callable[[], float]:
    """Each call takes one step on the same batch, and returns its loss."""
    import jax
    from jaxlib import _jax, xla_client

    device = jax.devices(platform)[0]
    program = _jax.mlir.hlo_to_stablehlo(module_of((folder / f"{name}.hlo.pb").read_bytes()))
    executable = device.client.compile_and_load(program, [device], xla_client.CompileOptions())
    with (folder / f"{name}.inputs").open("rb") as file:
        inputs = [
            jax.device_put(
                np.fromfile(file, each["dtype"], math.prod(each["shape"])).reshape(each["shape"]), device
            )
            for each in json.loads((folder / f"{name}.json").read_text())["inputs"]
        ]

    def step() -> float:
        *state, report = executable.execute(inputs)
        inputs[: len(state)] = jax.block_until_ready(state)
        return float(np.asarray(report)[0])

    return step


def seconds_of(step: Callable[[], float], repeats: int) -> float:
    times = []
    for _ in range(WARM_UPS + repeats):
        begun = time.perf_counter()
        step()
        times.append(time.perf_counter() - begun)
    return statistics.median(times[WARM_UPS:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--device", choices=["cpu", "gpu"], default="cpu")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--no-peer", action="store_true")
    args = parser.parse_args()
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # PyTorch shares the card.

    written = json.loads((args.folder / "step.json").read_text())
    # With other flags XLA would compile another program than users run. JAX reads them when it is imported.
    os.environ["XLA_FLAGS"] = " ".join([*written["flags"], os.environ.get("XLA_FLAGS", "")])
    step = load_step(args.folder, "step", args.device)
    losses = {"with dropout": {"replay": step(), "tensorflow": written["loss"]}}
    seconds = {"replay": seconds_of(step, args.repeats)}
    if not args.no_peer:
        from bench.peers.luar import TunedPeer

        job = json.loads((args.folder / "job.json").read_text(encoding="utf-8"))
        job.update(device=args.device, folder=args.folder, model=str(args.folder / "backbone"))
        peer = TunedPeer(job, written["precision"])
        plain = load_step(args.folder, "no-dropout", args.device)
        losses["without dropout"] = {"replay": plain(), "pytorch": peer.results()[0][0]}
        peer.prepare(0)
        seconds["pytorch"] = seconds_of(lambda: peer.run(0), args.repeats)

    speedup = seconds["pytorch"] / seconds["replay"] if "pytorch" in seconds else None
    print(
        json.dumps(
            {
                "device": args.device,
                "flags": os.environ["XLA_FLAGS"].split(),
                "losses": losses,
                "seconds": seconds,
                "speedup": speedup,
            },
            indent=2,
        )
    )
    for name, pair in losses.items():
        one, other = pair.values()
        if not math.isclose(one, other, rel_tol=TOLERANCES[written["precision"]]):
            raise SystemExit(f"The losses {name} differ.")


if __name__ == "__main__":
    main()
