// Fits the line from score to ratio at several lengths, each on the pairs of about that length.
import { sum } from '@parlance/core';
import { type Conditions, type LengthFit, MIN_WORDS, pairLengths, shareOf } from '@parlance/models/internal';
import { type Observation, fitLikelihoodRatio } from './linear-fit.js';
import { FITTED_LENGTHS } from './probes.js';

/** A length with fewer pairs of either class gives them to its neighbour. */
const FEWEST_PAIRS = 12;
/** With fewer, a fit of how the ratio moves with the lengths would be mostly noise. */
const FEWEST_FOR_DRIFT = 60;
/** The longest length that counts as tested is one that this many same-speaker pairs reach, or a tenth of them. */
const PAIRS_AT_LONGEST = 10;

export interface SizedObservation extends Observation {
  words: readonly [number, number];
}

/** Every log ratio is multiplied by `caution`. */
export function fitLengths(
  observations: readonly SizedObservation[],
  prior: number,
  caution: number,
): Pick<Conditions, 'lengths' | 'longest'> {
  const pairs = observations
    .filter(({ words }) => Math.min(...words) > MIN_WORDS)
    .map((observation) => ({ observation, ...pairLengths(...observation.words) }));
  const around = (places: readonly number[], index: number): { near: Observation[]; counts: number[] } => {
    const near = pairs.flatMap(({ observation: { scores, same, speakers }, size, imbalance }) => {
      const weight = shareOf(places, index, size);
      return weight > 0
        ? [{ scores, same, speakers, weight, covariates: [size - places[index], imbalance] }]
        : [];
    });
    const counts = [true, false].map((same) =>
      sum(near.map((pair) => (pair.same === same ? pair.weight : 0))),
    );
    return { near, counts };
  };

  const places = FITTED_LENGTHS.map(Math.log);
  while (places.length > 1) {
    const support = places.map((_, index) => Math.min(...around(places, index).counts));
    const least = Math.min(...support);
    if (least >= FEWEST_PAIRS) break;
    places.splice(support.lastIndexOf(least), 1);
  }
  const lengths = places.flatMap((size, index): LengthFit[] => {
    const { near, counts } = around(places, index);
    const [positives, negatives] = counts;
    if (Math.min(...counts) < 1) return [];
    const isAmple = Math.min(...counts) >= FEWEST_FOR_DRIFT;
    const fit = fitLikelihoodRatio(isAmple ? near : near.map((pair) => ({ ...pair, covariates: [] })), prior);
    const [scale, drift = 0, imbalance = 0] = fit.weights.map((weight) => caution * weight);
    return [{ size, scale, offset: caution * fit.bias, drift, imbalance, positives, negatives }];
  });

  const sizes = pairs
    .flatMap(({ observation, size }) => (observation.same ? [size] : []))
    .sort((one, other) => other - one);
  const longest = Math.exp(sizes[Math.min(PAIRS_AT_LONGEST, Math.floor(sizes.length / 10))] ?? places[0]);
  return { lengths, longest };
}
