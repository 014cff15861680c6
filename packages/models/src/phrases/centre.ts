// The average text's habits of phrase. A text of stock phrases overlaps with every other, so that is taken off first.
import { sum } from '@parlance/core';
import type { StoredPart } from '../parts.js';
import { tensorOf } from '../stored-values.js';
import { type RunSet, forEachRun, keptId } from './packing.js';
import { readUsage } from './usage.js';

/** Beyond this, a larger cosine counts only by its logarithm. */
export const CENTRED_UNIT = 0.01;

/** The mean weight in `texts` of each of the runs `ids`. */
export function meanWeights(ids: readonly number[], texts: readonly RunSet[]): Float32Array {
  const means = new Map<number, number>();
  for (const text of texts)
    forEachRun(text, (id, weight) => means.set(id, (means.get(id) ?? 0) + weight / texts.length));
  return Float32Array.from(ids, (id) => means.get(keptId({ id })) ?? 0);
}

/**
 * The function gives a text's half of what centring takes from a product: (a − μ)·(b − μ) is a·b less two such halves.
 * Undefined for a part that has no means.
 */
export function readCentre(stored: StoredPart): ((text: RunSet) => number) | undefined {
  if (!stored.weights.means) return undefined;
  const { ids } = readUsage(stored);
  const values = tensorOf(stored, 'means', [ids.length]);
  const means = new Map(ids.map((id, row) => [keptId({ id }), values[row]]));
  const square = sum(Array.from(means.values(), (mean) => mean * mean));
  return (text) => {
    let product = 0;
    forEachRun(text, (id, weight) => (product += weight * (means.get(id) ?? 0)));
    return product - square / 2;
  };
}
