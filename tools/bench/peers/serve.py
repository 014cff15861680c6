"""A peer's side of a contest. Usage, from tools/: python -m bench.peers.serve JOB.json SIDE PRECISION"""

import importlib
import json
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any


def processor_time() -> float:
    """Children count too, because torch.compile starts a C++ compiler."""
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def time_batch(peer: Any, batch: int, now: Callable[[], float]) -> dict[str, float]:
    """A run that compiles a program is repeated, to tell the two times apart."""

    def seconds_of(work: Callable[[int], object]) -> float:
        begun = now()
        work(batch)
        return now() - begun

    compilations = getattr(peer, "compilations", lambda: 0)
    compiled = compilations()
    preparing = seconds_of(peer.prepare) if hasattr(peer, "prepare") else 0
    first = seconds_of(peer.run)
    running = first if compilations() == compiled else seconds_of(peer.run)
    return {"seconds": preparing + running, "compiling": max(first - running, 0)}


def main() -> None:
    answers, sys.stdout = sys.stdout, sys.stderr  # What a library prints is no answer.
    job = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    side, precision = sys.argv[2:]
    peers = importlib.import_module(f"bench.peers.{job['work']}")
    peer = getattr(peers, "Peer" if side == "peer" else f"{side.title()}Peer")(job, precision)
    now = processor_time if job.get("clock") == "cpu" else time.perf_counter

    for line in sys.stdin:
        request, batch = json.loads(line)
        answer: object = None
        if request == "run":
            answer = time_batch(peer, batch, now)
        elif request == "peak":
            answer = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
                1 if sys.platform == "darwin" else 1024
            )
        elif request == "results":
            answer = peer.results()
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main()
