"""AUC and EER with 1,000 bootstrap resamples, in scikit-learn. One ROC curve serves both measures."""

from typing import Any

import numpy as np
from sklearn.metrics import auc, roc_curve


def measure(same: np.ndarray, scores: np.ndarray) -> list[float]:
    false_alarms, hits, _ = roc_curve(same, scores)
    return [float(auc(false_alarms, hits)), float(np.interp(0, false_alarms - (1 - hits), false_alarms))]


class Peer:
    def __init__(self, job: dict[str, Any], precision: str) -> None:
        self.same, self.scores = np.array(job["trials"]["same"]), np.array(job["trials"]["scores"])

    def run(self, batch: int) -> None:
        random = np.random.default_rng(0)
        draws = (random.integers(len(self.same), size=len(self.same)) for _ in range(1000))
        values = [measure(self.same[draw], self.scores[draw]) for draw in draws]
        self.intervals = np.percentile(values, [2.5, 97.5], axis=0).T.ravel().tolist()

    def results(self) -> list[list[float]]:
        return [measure(self.same, self.scores), self.intervals]
