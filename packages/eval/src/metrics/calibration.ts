// How far likelihood ratios and probabilities can be taken at face value.
// Cllr and its minimum: Brümmer and du Preez (2006), "Application-independent evaluation of speaker detection".
import { range, softplus, sum } from '@parlance/core';
import { type Labels, type Tally, checkScores, rank } from './ranking.js';

const BINS = 10;

/** The cost in bits of natural-log likelihood ratios, both classes weighted equally. Saying nothing costs 1. */
export function cllr(llrs: ArrayLike<number>, same: Labels): number {
  checkScores(llrs, same);
  const cost = [0, 0];
  const count = [0, 0];
  for (let trial = 0; trial < llrs.length; trial++) {
    const label = same[trial] ? 1 : 0;
    cost[label] += softplus(label ? -llrs[trial] : llrs[trial]);
    count[label]++;
  }
  return (cost[0] / count[0] + cost[1] / count[1]) / (2 * Math.LN2);
}

/** The Cllr after the best monotonic recalibration on these very trials. */
export function minCllr(scores: ArrayLike<number>, same: Labels): number {
  return minCllrOf(rank(scores, same));
}

export function minCllrOf({ positive, negative, positives, negatives }: Tally): number {
  // Pool adjacent violators: merge neighbours until the share of positives rises with the score.
  const pools: { hits: number; others: number }[] = [];
  for (let group = 0; group < positive.length; group++) {
    const pool = { hits: positive[group] / positives, others: negative[group] / negatives };
    for (
      let last = pools.at(-1);
      last && last.hits * pool.others >= pool.hits * last.others;
      last = pools.at(-1)
    ) {
      pool.hits += last.hits;
      pool.others += last.others;
      pools.pop();
    }
    pools.push(pool);
  }
  const bits = (own: number, other: number): number => (own === 0 ? 0 : own * Math.log2(1 + other / own));
  return sum(pools.map(({ hits, others }) => bits(hits, others) + bits(others, hits))) / 2;
}

/** Odds of 9 to 1 make a probability of 90% from an even prior: enough for people to act on. */
const STRONG_EVIDENCE = Math.log(9);

/** The shares of different-speaker and of same-speaker trials that are taken for a match. */
export interface MatchRates {
  /** The share of different-speaker trials that are given 9 to 1 or more for one speaker. */
  falseMatchRate: number;
  /** The share of same-speaker trials that are. */
  trueMatchRate: number;
}

/** How often natural-log likelihood ratios give strong evidence for one speaker, wrongly and rightly. */
export function matchRates(llrs: ArrayLike<number>, same: Labels): MatchRates {
  checkScores(llrs, same);
  const matches = [0, 0];
  const count = [0, 0];
  for (let trial = 0; trial < llrs.length; trial++) {
    const label = same[trial] ? 1 : 0;
    if (llrs[trial] >= STRONG_EVIDENCE) matches[label]++;
    count[label]++;
  }
  return { falseMatchRate: matches[0] / count[0], trueMatchRate: matches[1] / count[1] };
}

/** What `calibrationError` gives. */
export interface CalibrationError {
  /** ECE: the mean gap between confidence and accuracy. */
  expected: number;
  /** MCE: the gap in the worst bin. */
  maximum: number;
}

export interface BinningOptions {
  /**
   * Weights the trials so that this share of them is same-speaker: the prior that the probabilities assume.
   * Without it every trial counts once.
   */
  prior?: number;
}

/** The gap between confidence, max(p, 1 − p), and accuracy in ten equal bins that are closed on the right. */
export function calibrationError(
  probabilities: ArrayLike<number>,
  same: Labels,
  options: BinningOptions = {},
): CalibrationError {
  checkScores(probabilities, same);
  const bins = fillBins(same, options, (trial) => {
    const probability = probabilities[trial];
    return [Math.max(probability, 1 - probability), probability > 0.5 === Boolean(same[trial])];
  });
  const gaps = bins.map(({ predicted, observed }) => Math.abs(predicted - observed));
  return { expected: sum(bins.map(({ share }, bin) => share * gaps[bin])), maximum: Math.max(...gaps) };
}

/** Trials of similar probability: what was predicted for them, and what was observed. */
export interface ReliabilityBin {
  /** The mean probability in the bin. */
  predicted: number;
  /** The share of its trials that are same-speaker. */
  observed: number;
  count: number;
  /** Its share of the total weight. */
  share: number;
}

/** The points of a reliability diagram: the bins, out of ten equal ones, that hold a trial. */
export function reliabilityCurve(
  probabilities: ArrayLike<number>,
  same: Labels,
  options: BinningOptions = {},
): ReliabilityBin[] {
  checkScores(probabilities, same);
  return fillBins(same, options, (trial) => [probabilities[trial], Boolean(same[trial])]);
}

function fillBins(
  same: Labels,
  { prior }: BinningOptions,
  forecastOf: (trial: number) => [probability: number, cameTrue: boolean],
): ReliabilityBin[] {
  let positives = 0;
  for (let trial = 0; trial < same.length; trial++) if (same[trial]) positives++;
  const weights = prior === undefined ? [1, 1] : [(1 - prior) / (same.length - positives), prior / positives];
  const bins = range(BINS).map(() => ({ value: 0, outcome: 0, weight: 0, count: 0 }));
  for (let trial = 0; trial < same.length; trial++) {
    const [value, cameTrue] = forecastOf(trial);
    const weight = weights[same[trial] ? 1 : 0];
    const bin = bins.find((_, index) => value <= (index + 1) / BINS) ?? bins[BINS - 1];
    bin.value += weight * value;
    bin.outcome += cameTrue ? weight : 0;
    bin.weight += weight;
    bin.count++;
  }
  const total = sum(bins.map(({ weight }) => weight));
  return bins
    .filter(({ count }) => count > 0)
    .map(({ value, outcome, weight, count }) => ({
      predicted: value / weight,
      observed: outcome / weight,
      count,
      share: weight / total,
    }));
}
