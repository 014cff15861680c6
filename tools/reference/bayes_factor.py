"""Writes two-covariance log-likelihood ratios as SciPy's joint Gaussian densities give them.

python tools/reference/bayes_factor.py
"""

import json
from pathlib import Path

import numpy as np
from scipy.linalg import block_diag
from scipy.stats import multivariate_normal

FIXTURE = Path(__file__).parents[2] / "packages/train/test/fixtures/bayes-factor.json"
SIZE, SAMPLES = 4, 5


def main() -> None:
    random = np.random.default_rng(0)
    precisions = [
        (factor @ factor.T + 0.3 * np.eye(SIZE)).round(2) for factor in random.normal(size=(2, SIZE, SIZE))
    ]
    mean = random.normal(size=SIZE).round(2)
    # Not negative, as after the layer's ReLU.
    samples = random.uniform(0, 2, size=(SAMPLES, SIZE)).round(2)

    between, within = (np.linalg.inv(each) for each in precisions)
    one_speaker = multivariate_normal(np.tile(mean, 2), np.tile(between, (2, 2)) + block_diag(within, within))
    alone = multivariate_normal(mean, between + within)
    ratios = [
        [one_speaker.logpdf(np.r_[a, b]) - alone.logpdf(a) - alone.logpdf(b) for b in samples]
        for a in samples
    ]
    content = {
        "between": precisions[0],
        "within": precisions[1],
        "mean": mean,
        "samples": samples,
        "ratios": ratios,
    }
    FIXTURE.write_text(json.dumps(content, default=np.ndarray.tolist) + "\n")


if __name__ == "__main__":
    main()
