"""Times AUC and EER on 1,000 bootstrap resamples with scikit-learn. Usage: bootstrap_peer.py SCORES.csv"""

import csv
import json
import sys
import time

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import auc, roc_curve

RESAMPLES = 1000


def measure(same: NDArray[np.int64], scores: NDArray[np.float64]) -> tuple[float, float]:
    """Both from one ROC curve, so that the scores are sorted only once."""
    false_alarms, hits, _ = roc_curve(same, scores)
    return float(auc(false_alarms, hits)), float(np.interp(1, false_alarms + hits, false_alarms))


def main() -> None:
    with open(sys.argv[1], newline="") as file:
        rows = list(csv.DictReader(file))
    scores = np.array([float(row["score"]) for row in rows])
    same = np.array([int(row["same"]) for row in rows])
    random = np.random.default_rng(0)

    start = time.perf_counter()
    area, error_rate = measure(same, scores)
    draws = (random.integers(len(rows), size=len(rows)) for _ in range(RESAMPLES))
    resampled = [measure(same[draw], scores[draw]) for draw in draws]
    auc_interval, eer_interval = np.percentile(resampled, [2.5, 97.5], axis=0).T.tolist()
    seconds = time.perf_counter() - start
    result = {"auc": area, "eer": error_rate, "aucInterval": auc_interval, "eerInterval": eer_interval}
    print(json.dumps({"seconds": seconds, **result}))


if __name__ == "__main__":
    main()
