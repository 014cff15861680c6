"""Replays the XLA programs of `npm run bench:xla` beside the PyTorch peers, and prints the result as JSON.

Usage, from tools/: python -m bench.replay FOLDER [--device gpu]
"""

import argparse
import json
import math
import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

TOLERANCES = {"float32": 2e-3, "bfloat16": 0.1}
WARM_UPS = 2
# More groups hold less padding, but a GPU then waits for Python to launch their kernels.
LENGTH_GROUPS = (1, 2, 4, 8)


def time_steps(name: str, step: Callable[[], object], repeats: int) -> dict[str, float]:
    print(f"Timing {name}", file=sys.stderr)
    times = []
    for _ in range(WARM_UPS + repeats):
        begun = time.perf_counter()
        step()
        times.append(time.perf_counter() - begun)
    timed = times[WARM_UPS:]
    return {"seconds": statistics.median(timed), "low": min(timed), "high": max(timed), "first": times[0]}


def time_peers(job: dict[str, Any], precision: str, repeats: int) -> dict[str, dict[str, float]]:
    import torch

    from bench.peers.luar import CompiledPeer, TunedPeer

    def time_peer(name: str, peer: TunedPeer) -> dict[str, float]:
        peer.prepare(0)
        if peer.device == "cpu":
            return time_steps(name, lambda: peer.run(0), repeats)
        torch.cuda.reset_peak_memory_stats()
        timing = time_steps(name, lambda: peer.run(0), repeats)
        return {**timing, "peakBytes": torch.cuda.max_memory_allocated()}

    return {
        (name := f"{kind} {groups}"): time_peer(name, build(job, precision, groups))
        for kind, build in {"eager": TunedPeer, "compiled": CompiledPeer}.items()
        for groups in LENGTH_GROUPS
    }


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
    from bench.xla_program import Step

    step = Step(args.folder, "step", args.device)
    losses = {"with dropout": {"replay": step.take()[0], "tensorflow": written["loss"]}}
    norms = {}
    timings = {"replay": time_steps("the replay", step.take, args.repeats)}
    timings["replay"]["compiling"] = step.compile_seconds
    if peak_bytes := step.peak_bytes():
        timings["replay"]["peakBytes"] = peak_bytes
    speedups = {}
    if not args.no_peer:
        from bench.peers.luar import TunedPeer

        job = json.loads((args.folder / "job.json").read_text(encoding="utf-8"))
        job.update(device=args.device, folder=args.folder, model=str(args.folder / "backbone"))
        loss, norm = Step(args.folder, "no-dropout", args.device).take()
        [peer_loss], [peer_norm] = TunedPeer(job, written["precision"]).results()
        losses["without dropout"] = {"replay": loss, "pytorch": peer_loss}
        norms["without dropout"] = {"replay": norm, "pytorch": peer_norm}
        timings |= time_peers(job, written["precision"], args.repeats)
        for kind in ("eager", "compiled"):
            fastest = min(timing["seconds"] for name, timing in timings.items() if name.startswith(kind))
            speedups[kind] = fastest / timings["replay"]["seconds"]

    speedup = min(speedups.values(), default=None)
    ours = timings["replay"]["seconds"]
    result = {
        "device": args.device,
        "deviceKind": step.device.device_kind,
        "flags": os.environ["XLA_FLAGS"].split(),
        "losses": losses,
        "gradientNorms": norms,
        "repeatable": step.is_repeatable(),
        "timings": timings,
        "seconds": {"replay": ours, **({"pytorch": ours * speedup} if speedup else {})},
        "speedups": speedups,
        "speedup": speedup,
    }
    print(json.dumps(result, indent=2))
    for what, pairs in {"losses": losses, "gradients' norms": norms}.items():
        for name, pair in pairs.items():
            if not math.isclose(*pair.values(), rel_tol=TOLERANCES[written["precision"]]):
                raise SystemExit(f"The {what} {name} differ.")
    if not result["repeatable"]:
        raise SystemExit("The same step gave other bits the second time.")


if __name__ == "__main__":
    main()
