// Compares how often two texts use each term, and needs no average to compare them with. That suits a kind of speech
// whose averages are unknown. The root of a term's rate differs between two texts by sampling noise, plus a share of the
// rate itself that is larger for two speakers than for one. The difference follows Student's t, so no one term rules.
import { z } from 'zod';
import { sum } from '@parlance/core';
import type { Scorer, StoredPart } from '../parts.js';
import { settingsOf } from '../stored-values.js';

const FREEDOM = 4;

export const ratesShape = {
  within: z
    .number()
    .min(0)
    .default(0.04)
    .describe("The variance of the difference between one speaker's two roots, as a share of the rate."),
  between: z.number().positive().default(0.08).describe('What a second speaker adds to that share.'),
};

/** A vector holds the roots of the rates, and then 1 / the text's words. */
export function loadRatesScorer(stored: StoredPart): Scorer<Float32Array> {
  const { within, between } = settingsOf(stored, z.object(ratesShape));
  const effects = (left: Float32Array, right: Float32Array): Float64Array => {
    const terms = left.length - 1;
    const sampling = (left[terms] + right[terms]) / 4;
    const ratios = new Float64Array(left.length);
    for (let term = 0; term < terms; term++) {
      const rate = ((left[term] + right[term]) / 2) ** 2;
      if (rate === 0) continue;
      const gap = (left[term] - right[term]) ** 2 / FREEDOM;
      const one = sampling + within * rate;
      const two = one + between * rate;
      ratios[term] = Math.log((two / one) * ((1 + gap / two) / (1 + gap / one)) ** (FREEDOM + 1)) / 2;
    }
    return ratios;
  };
  return { prepare: (vector) => vector, compare: (left, right) => sum(effects(left, right)), effects };
}
