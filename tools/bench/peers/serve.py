"""A peer's side of a contest. Usage, from tools/: python -m bench.peers.serve JOB.json PRECISION"""

import importlib
import json
import resource
import sys
import time
from pathlib import Path


def main() -> None:
    answers, sys.stdout = sys.stdout, sys.stderr  # What a library prints is no answer.
    job = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    peer = importlib.import_module(f"bench.peers.{job['work']}").Peer(job, sys.argv[2])

    for line in sys.stdin:
        request, batch = json.loads(line)
        answer: object = None
        if request == "run":
            begun = time.perf_counter()
            peer.run(batch)
            answer = time.perf_counter() - begun
        elif request == "peak":
            answer = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
                1 if sys.platform == "darwin" else 1024
            )
        elif request == "results":
            answer = peer.results()
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    main()
