// How well scores separate the classes, whatever their scale. Each measure is NaN if a class is missing.
import { InputError } from '@parlance/core';
import { type Labels, type Tally, rank } from './ranking.js';

/** The area under the ROC curve: the chance that a positive trial outscores a negative, ties counting half. */
export function auc(scores: ArrayLike<number>, same: Labels): number {
  return aucOf(rank(scores, same));
}

/** The error rate at which the ROC curve, with its points joined by straight lines, has as many misses as false alarms. */
export function eer(scores: ArrayLike<number>, same: Labels): number {
  return eerOf(rank(scores, same));
}

/**
 * The lowest detection cost at any threshold, with both errors costing the same and `prior` the share of
 * same-speaker trials. It is normalised so that always giving the better fixed answer costs 1.
 */
export function minDcf(scores: ArrayLike<number>, same: Labels, prior: number): number {
  return minDcfOf(rank(scores, same), prior);
}

export function aucOf({ positive, negative, positives, negatives }: Tally): number {
  let negativesBelow = 0;
  let wins = 0;
  for (let group = 0; group < positive.length; group++) {
    wins += positive[group] * (negativesBelow + negative[group] / 2);
    negativesBelow += negative[group];
  }
  return wins / (positives * negatives);
}

export function eerOf({ positive, negative, positives, negatives }: Tally): number {
  if (positives === 0 || negatives === 0) return NaN;
  // Each count is scaled by the other class's size, so the gap between the two rates is exact.
  let gap = positives * negatives;
  let misses = 0;
  for (let group = 0; ; group++) {
    const step = positive[group] * negatives + negative[group] * positives;
    if (step >= gap || group === positive.length - 1)
      return (misses + (positive[group] * gap) / step) / positives;
    gap -= step;
    misses += positive[group];
  }
}

/**
 * The EER as Aggazzotti et al. compute it: the mean of both error rates at the corner of the ROC curve where they
 * are closest, without interpolation. Like scikit-learn's `roc_curve`, it skips a point between two equal steps.
 */
export function nearestPointEerOf({ positive, negative, positives, negatives }: Tally): number {
  if (positives === 0 || negatives === 0) return NaN;
  let best = { gap: 1, rate: 0.5 };
  let hits = 0;
  let falseAlarms = 0;
  let previous = -1;
  let steps = 0;
  const visit = (): void => {
    const miss = 1 - hits / positives;
    const falseAlarm = falseAlarms / negatives;
    const gap = Math.abs(miss - falseAlarm);
    if (gap < best.gap) best = { gap, rate: (miss + falseAlarm) / 2 };
  };
  for (let group = positive.length - 1; group >= 0; group--) {
    if (positive[group] + negative[group] === 0) continue;
    const turns = positive[group] !== positive[previous] || negative[group] !== negative[previous];
    if (steps === 1 || (steps > 1 && turns)) visit();
    hits += positive[group];
    falseAlarms += negative[group];
    previous = group;
    steps++;
  }
  return best.rate;
}

export function minDcfOf({ positive, negative, positives, negatives }: Tally, prior: number): number {
  checkPrior(prior);
  let misses = 0;
  let falseAlarms = negatives;
  let lowest = 1 - prior;
  for (let group = 0; group < positive.length; group++) {
    misses += positive[group];
    falseAlarms -= negative[group];
    lowest = Math.min(lowest, (prior * misses) / positives + ((1 - prior) * falseAlarms) / negatives);
  }
  return lowest / Math.min(prior, 1 - prior);
}

export function checkPrior(prior: number): void {
  if (!(prior > 0 && prior < 1)) {
    throw new InputError(`A prior is a probability strictly between 0 and 1, such as 0.5, not ${prior}.`);
  }
}
