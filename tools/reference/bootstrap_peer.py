"""Times 1,000 bootstrap resamples of AUC with scikit-learn. Usage: bootstrap_peer.py SCORES.csv"""

import csv
import sys
import time

import numpy as np
from sklearn.metrics import roc_auc_score

with open(sys.argv[1], newline="") as file:
    rows = list(csv.DictReader(file))
scores = np.array([float(row["score"]) for row in rows])
same = np.array([int(row["same"]) for row in rows])
random = np.random.default_rng(0)

start = time.process_time()
draws = (random.integers(len(rows), size=len(rows)) for _ in range(1000))
aucs = [roc_auc_score(same[draw], scores[draw]) for draw in draws]
seconds = time.process_time() - start
low, high = np.percentile(aucs, [2.5, 97.5])
print(f"scikit-learn, trials: {seconds:.3f} s of CPU, AUC {low:.4f} to {high:.4f}")
