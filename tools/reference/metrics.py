"""Writes scikit-learn's and SciPy's values for packages/eval's tests.

Run from the repository root: python tools/reference/metrics.py
"""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, special, stats
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.isotonic import IsotonicRegression

Floats = NDArray[np.float64]
FIXTURE = Path("packages/eval/test/fixtures/metrics.json")


def measures(llrs: Floats, same: NDArray[np.int64]) -> dict[str, Any]:
    balanced = np.where(same == 1, 0.5 / same.sum(), 0.5 / (1 - same).sum())
    false_alarms, hits, _ = metrics.roc_curve(same, llrs)
    misses = 1 - hits
    nearest = np.argmin(np.abs(misses - false_alarms))
    along = false_alarms + hits
    crossing = optimize.brentq(lambda at: np.interp(at, along, misses - false_alarms), 0, 2)
    isotonic = IsotonicRegression().fit_transform(llrs, same, sample_weight=balanced)
    probabilities = special.expit(llrs)
    observed, predicted = calibration_curve(same, probabilities, n_bins=10)
    return {
        "llrs": llrs.tolist(),
        "same": same.tolist(),
        "auc": metrics.roc_auc_score(same, llrs),
        "eer": np.interp(crossing, along, false_alarms),
        "nearestEer": (misses[nearest] + false_alarms[nearest]) / 2,
        "minDcf": np.min(0.05 * misses + 0.95 * false_alarms) / 0.05,
        "cllr": metrics.log_loss(same, probabilities, sample_weight=balanced) / np.log(2),
        "minCllr": metrics.log_loss(same, isotonic, sample_weight=balanced) / np.log(2),
        "observed": observed.tolist(),
        "predicted": predicted.tolist(),
    }


def paired(differences: Floats) -> dict[str, Any]:
    t_test = stats.ttest_rel(differences, np.zeros_like(differences))
    wilcoxon = stats.wilcoxon(differences)
    return {
        "differences": differences.tolist(),
        "tTest": [t_test.statistic, t_test.pvalue],
        "wilcoxon": [wilcoxon.statistic, wilcoxon.pvalue],
        "percentiles": np.percentile(differences, [2.5, 97.5]).tolist(),
        "deviation": differences.std(),
    }


def main() -> None:
    random = np.random.default_rng(1)
    scores = []
    for count, share, decimals in [(120, 0.5, 3), (150, 0.8, 1), (90, 0.3, 0), (40, 0.5, 2)]:
        same = (random.random(count) < share).astype(np.int64)
        scores.append(measures(random.normal(2 * same - 1, 1.5).round(decimals), same))
    shapes = [(8, 0.5, 4), (12, 0.8, 0), (30, 0.4, 1), (50, 0.3, 5), (51, 0, 5), (1000, 0.5, 2)]
    tests = [paired(random.normal(shift, 1, n).round(decimals)) for n, shift, decimals in shapes]
    FIXTURE.write_text(json.dumps({"scores": scores, "tests": tests}) + "\n")


if __name__ == "__main__":
    main()
