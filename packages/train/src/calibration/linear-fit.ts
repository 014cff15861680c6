// Maps one or several scores to a log-likelihood ratio by prior-weighted logistic regression (Brümmer and du Preez 2006).
import { Random, mean, range, sum } from '@parlance/core';
import { type Linear, fitLogistic } from '../algebra/logistic.js';

/** On standardised scores: enough to settle members that agree exactly, too little to bias a real fit. */
const PENALTY = 1e-2;

export interface Observation {
  /** One for each system. */
  scores: readonly number[];
  same: boolean;
  speakers: readonly [string, string];
  /** Further inputs, whose weights follow the scores' and may have either sign. */
  covariates?: readonly number[];
  /** 1 by default. */
  weight?: number;
}

/** No score's weight is negative: a higher score never counts against one speaker. Both classes must occur. */
export function fitLikelihoodRatio(observations: readonly Observation[], prior: number): Linear {
  const [positives, negatives] = [true, false].map((wanted) =>
    sum(observations.map(({ same, weight = 1 }) => (same === wanted ? weight : 0))),
  );
  const total = positives + negatives;
  const systems = observations[0].scores.length;
  const rows = observations.map(({ scores, covariates = [] }) => [...scores, ...covariates]);
  const inputs = range(rows[0].length);
  const centres = inputs.map((input) => mean(rows.map((row) => row[input])));
  const spreads = inputs.map((input) =>
    Math.sqrt(mean(rows.map((row) => (row[input] - centres[input]) ** 2))),
  );
  // Platt's (1999) targets keep the ratio finite, and modest, when a few trials separate perfectly.
  const positive = { target: (positives + 1) / (positives + 2), weight: (total * prior) / positives };
  const negative = { target: 1 / (negatives + 2), weight: (total * (1 - prior)) / negatives };

  let active = inputs.filter((input) => spreads[input] > 1e-12 * Math.abs(centres[input]));
  while (active.some((input) => input < systems)) {
    const examples = observations.map(({ same, weight = 1 }, index) => ({
      features: active.map((input) => (rows[index][input] - centres[input]) / spreads[input]),
      target: (same ? positive : negative).target,
      weight: weight * (same ? positive : negative).weight,
    }));
    const fit = fitLogistic(examples, PENALTY);
    const lowest = Math.min(...fit.weights.filter((_, index) => active[index] < systems));
    if (lowest >= 0) {
      const weights = inputs.map((input) =>
        active.includes(input) ? fit.weights[active.indexOf(input)] / spreads[input] : 0,
      );
      const shift = sum(weights.map((weight, input) => weight * centres[input]));
      return { weights, bias: fit.bias - shift - Math.log(prior / (1 - prior)) };
    }
    active = active.filter((_, index) => fit.weights[index] !== lowest);
  }
  return { weights: inputs.map(() => 0), bias: 0 };
}

/**
 * For each of the `trials`, what a fit says that saw neither of its speakers. The fits also get those of `extra` that
 * have neither. Undefined if there are too few speakers for every fit to have both classes.
 */
export function crossFit<Trial extends Observation>(
  trials: readonly Trial[],
  folds: number,
  fit: (rest: Trial[]) => (trial: Trial) => number,
  extra: readonly Trial[] = [],
): number[] | undefined {
  const speakers = [...new Set(trials.flatMap(({ speakers }) => speakers))].sort();
  const foldOf = new Map(
    new Random(0, 'folds').shuffled(speakers).map((speaker, index) => [speaker, index % folds]),
  );
  const foldsOf = ({ speakers: [left, right] }: Trial): number =>
    (1 << foldOf.get(left)!) | (1 << foldOf.get(right)!);
  const touched = trials.map(foldsOf);
  const fits = new Map<number, (trial: Trial) => number>();
  for (const held of new Set(touched)) {
    const rest = trials.filter((_, index) => (touched[index] & held) === 0);
    if (new Set(rest.map(({ same }) => same)).size < 2) return undefined;
    fits.set(held, fit([...rest, ...extra.filter((trial) => (foldsOf(trial) & held) === 0)]));
  }
  return trials.map((trial, index) => fits.get(touched[index])!(trial));
}
