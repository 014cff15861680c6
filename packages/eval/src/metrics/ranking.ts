// Scores sorted once into groups of ties. Every rank-based measure reads the same tally, and a bootstrap
// resample only changes the tally's weights.
import { InputError } from '@parlance/core';

/** Whether each trial has one speaker: true or 1 if so. */
export type Labels = ArrayLike<boolean | number>;

/** The weight of each class at each distinct score, from the lowest score to the highest. */
export interface Tally {
  positive: Float64Array;
  negative: Float64Array;
  positives: number;
  negatives: number;
}

export interface Ranking extends Tally {
  /** The distinct scores, ascending. */
  thresholds: Float64Array;
  /** For each trial, the position of its score in `thresholds`. */
  groupOf: Uint32Array;
}

export function checkScores(scores: ArrayLike<number>, same: Labels): void {
  if (scores.length !== same.length) {
    throw new InputError(
      `There are ${scores.length} scores and ${same.length} labels. Give one of each per trial.`,
    );
  }
  for (let trial = 0; trial < scores.length; trial++) {
    if (Number.isNaN(scores[trial])) throw new InputError(`The score of trial ${trial + 1} is not a number.`);
  }
}

export function rank(scores: ArrayLike<number>, same: Labels): Ranking {
  checkScores(scores, same);
  const sorted = new Float64Array(scores).sort();
  let distinct = 0;
  for (let position = 0; position < sorted.length; position++) {
    if (position === 0 || sorted[position] !== sorted[distinct - 1]) sorted[distinct++] = sorted[position];
  }
  const thresholds = sorted.subarray(0, distinct);
  const groupOf = new Uint32Array(scores.length).map((_, trial) => positionOf(scores[trial], thresholds));
  const positive = new Float64Array(thresholds.length);
  const negative = new Float64Array(thresholds.length);
  let positives = 0;
  groupOf.forEach((group, trial) => {
    (same[trial] ? positive : negative)[group]++;
    if (same[trial]) positives++;
  });
  return { thresholds, groupOf, positive, negative, positives, negatives: scores.length - positives };
}

function positionOf(score: number, sorted: Float64Array): number {
  let low = 0;
  let high = sorted.length - 1;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < score) low = middle + 1;
    else high = middle;
  }
  return low;
}
