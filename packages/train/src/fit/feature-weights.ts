// Weighs each feature by how much of its variance is the speaker's, and how little is the conversation's.
import { groupBy, range } from '@parlance/core';
import type { DocumentLabels } from '@parlance/data';
import type { SparseRow } from '../algebra/products.js';
import { speakerKey } from './vocabulary.js';

/** Keeps a feature that no training speaker varies in from getting an endless weight. */
const LEAST_WITHIN_SHARE = 0.05;

export interface FeatureStatistics {
  mean: Float64Array;
  variance: Float64Array;
  /** The variance among one speaker's documents. All of `variance` if no speaker recurs. */
  within: Float64Array;
  /** The correlation between different speakers in one conversation. 0 without conversations. */
  partner: Float64Array;
}

export function featureStatistics(
  rows: readonly SparseRow[],
  labels: readonly DocumentLabels[],
  dimension: number,
): FeatureStatistics {
  const all = range(rows.length);
  const totals = (members: readonly number[]): { sums: Float64Array; squares: Float64Array } => {
    const [sums, squares] = [new Float64Array(dimension), new Float64Array(dimension)];
    for (const { indices, values } of members.map((member) => rows[member])) {
      for (let entry = 0; entry < indices.length; entry++) {
        sums[indices[entry]] += values[entry];
        squares[indices[entry]] += values[entry] ** 2;
      }
    }
    return { sums, squares };
  };
  const whole = totals(all);
  const mean = whole.sums.map((total) => total / rows.length);
  const variance = whole.squares.map((total, at) => Math.max(total / rows.length - mean[at] ** 2, 0));

  const scatter = new Float64Array(dimension);
  let freedom = 0;
  for (const members of groupBy(all, (row) => speakerKey(labels[row])).values()) {
    if (members.length < 2) continue;
    const { sums, squares } = totals(members);
    for (let at = 0; at < dimension; at++) scatter[at] += squares[at] - sums[at] ** 2 / members.length;
    freedom += members.length - 1;
  }

  // Each conversation counts once, with the mean product over its pairs of speakers.
  const products = new Float64Array(dimension);
  let conversations = 0;
  for (const sides of groupBy(all, (row) => labels[row].conversation).values()) {
    const members = [...new Map(sides.map((row) => [speakerKey(labels[row]), row])).values()];
    const { length } = members;
    if (length < 2) continue;
    const { sums, squares } = totals(members);
    for (let at = 0; at < dimension; at++) {
      const product = (sums[at] ** 2 - squares[at]) / (length * (length - 1));
      products[at] += product - (2 * mean[at] * sums[at]) / length + mean[at] ** 2;
    }
    conversations++;
  }
  return {
    mean,
    variance,
    within: freedom > 0 ? scatter.map((total) => total / freedom) : variance,
    partner: products.map((total, at) => (total && variance[at] ? total / conversations / variance[at] : 0)),
  };
}

export interface WeightSettings {
  speakerPower: number;
  conversationDiscount: number;
}

/** shareᵖ × exp(−d·r) / √within, where share is the speaker's part of the variance and r the partners' correlation. */
export function featureWeights(
  { variance, within, partner }: FeatureStatistics,
  { speakerPower, conversationDiscount }: WeightSettings,
): Float32Array {
  const shares = variance.map((total, at) => (total > 0 ? Math.max(1 - within[at] / total, 0) : 0));
  // Where no feature is seen to follow the speaker, none is preferred.
  const power = shares.some(Boolean) ? speakerPower : 0;
  return Float32Array.from(variance, (total, at) =>
    total > 0
      ? (shares[at] ** power * Math.exp(-conversationDiscount * Math.max(partner[at], 0))) /
        Math.sqrt(Math.max(within[at], LEAST_WITHIN_SHARE * total))
      : 0,
  );
}
