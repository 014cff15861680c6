// Maps one or several scores to a log-likelihood ratio by prior-weighted logistic regression (Brümmer and du Preez 2006).
import { Random, mean, range, sum } from '@parlance/core';
import { type Linear, applyLinear, fitLogistic } from '../algebra/logistic.js';

/** On standardised scores: enough to settle members that agree exactly, too little to bias a real fit. */
const PENALTY = 1e-2;

export interface Observation {
  /** One for each system. */
  scores: readonly number[];
  same: boolean;
  speakers: readonly [string, string];
}

/** No weight is negative: a higher score never counts against one speaker. Both classes must occur. */
export function fitLikelihoodRatio(observations: readonly Observation[], prior: number): Linear {
  const total = observations.length;
  const positives = observations.filter(({ same }) => same).length;
  const negatives = total - positives;
  const systems = range(observations[0].scores.length);
  const centres = systems.map((system) => mean(observations.map(({ scores }) => scores[system])));
  const spreads = systems.map((system) =>
    Math.sqrt(mean(observations.map(({ scores }) => (scores[system] - centres[system]) ** 2))),
  );
  // Platt's (1999) targets keep the ratio finite, and modest, when a few trials separate perfectly.
  const positive = { target: (positives + 1) / (positives + 2), weight: (total * prior) / positives };
  const negative = { target: 1 / (negatives + 2), weight: (total * (1 - prior)) / negatives };

  let active = systems.filter((system) => spreads[system] > 0);
  while (active.length > 0) {
    const examples = observations.map(({ scores, same }) => ({
      features: active.map((system) => (scores[system] - centres[system]) / spreads[system]),
      ...(same ? positive : negative),
    }));
    const fit = fitLogistic(examples, PENALTY);
    const lowest = Math.min(...fit.weights);
    if (lowest >= 0) {
      const weights = systems.map((system) =>
        active.includes(system) ? fit.weights[active.indexOf(system)] / spreads[system] : 0,
      );
      const shift = sum(weights.map((weight, system) => weight * centres[system]));
      return { weights, bias: fit.bias - shift - Math.log(prior / (1 - prior)) };
    }
    active = active.filter((_, index) => fit.weights[index] !== lowest);
  }
  return { weights: systems.map(() => 0), bias: 0 };
}

/**
 * Each trial's log-likelihood ratio under a fit that saw neither of its speakers.
 * Undefined if there are too few speakers for every such fit to have both classes.
 */
export function crossFit(
  observations: readonly Observation[],
  prior: number,
  folds: number,
): number[] | undefined {
  const speakers = [...new Set(observations.flatMap(({ speakers }) => speakers))].sort();
  const foldOf = new Map(
    new Random(0, 'folds').shuffled(speakers).map((speaker, index) => [speaker, index % folds]),
  );
  const touched = observations.map(
    ({ speakers: [left, right] }) => (1 << foldOf.get(left)!) | (1 << foldOf.get(right)!),
  );
  const fits = new Map<number, Linear>();
  for (const held of new Set(touched)) {
    const rest = observations.filter((_, index) => (touched[index] & held) === 0);
    if (new Set(rest.map(({ same }) => same)).size < 2) return undefined;
    fits.set(held, fitLikelihoodRatio(rest, prior));
  }
  return observations.map(({ scores }, index) => applyLinear(fits.get(touched[index])!, scores));
}
