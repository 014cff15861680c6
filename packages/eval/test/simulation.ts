// Trials whose scores depend on who speaks, as real ones do, with an AUC that is known in closed form.
import { Random, range } from '@parlance/core';
import type { ScoredTrial } from '@parlance/data';

/** Positives are N(2, 1) and negatives N(0, 1), so the AUC is Φ(2 / √2) and the EER Φ(−1). */
export const TRUE_AUC = 0.9213503964748574;
export const TRUE_EER = 0.15865525393145707;

/** `clustering` is the share of a score's variance that its speakers explain. */
export function simulatedTrials({
  speakers = 60,
  perSpeaker = 10,
  clustering = 0.4,
  seed = 0,
} = {}): ScoredTrial[] {
  const random = new Random(seed, 'simulated trials');
  const consistency = range(speakers).map(() => random.normal());
  const typicality = range(speakers).map(() => random.normal());
  const noisy = (effect: number): number =>
    Math.sqrt(clustering) * effect + Math.sqrt(1 - clustering) * random.normal();
  return range(speakers * perSpeaker).flatMap((index) => {
    const one = index % speakers;
    const other = (one + 1 + random.below(speakers - 1)) % speakers;
    const trial = (partner: number, score: number): ScoredTrial => ({
      left: `${one}.${index}`,
      right: `${partner}.${index}b`,
      same: partner === one,
      score,
      llr: 2 * score - 2,
      leftSpeaker: `s${one}`,
      rightSpeaker: `s${partner}`,
    });
    return [
      trial(one, 2 + noisy(consistency[one])),
      trial(other, noisy((typicality[one] + typicality[other]) / Math.SQRT2)),
    ];
  });
}
