// Weighs each feature by how much of its variance is the speaker's, and how little is the conversation's.
import { groupBy, mean, range, sum } from '@parlance/core';
import type { DocumentLabels } from '@parlance/data';
import { speakerKey } from '../data/vocabulary.js';

/** Keeps a feature that no training speaker varies in from getting an endless weight. */
const LEAST_WITHIN_SHARE = 0.05;

export interface WeighedDocument {
  labels: DocumentLabels;
  /** How far its features are trusted: 1 / its noise. */
  precision: number;
  /** Worked out when asked for, so that they are never all in memory. */
  features: () => Float32Array;
}

/** One value for each feature, and the variance that sampling alone would give such values. */
export interface Estimates {
  values: Float64Array;
  samplingVariance: number;
}

export interface FeatureStatistics {
  variance: Float64Array;
  /** The share of `variance` that lies between speakers. */
  speakerShare: Estimates;
  /** The correlation between different speakers in one conversation. */
  partnerCorrelation: Estimates;
}

export function featureStatistics(
  documents: readonly WeighedDocument[],
  dimension: number,
): FeatureStatistics {
  const zeros = (): Float64Array => new Float64Array(dimension);
  const centres = new Map<string | undefined, Float64Array>();
  /** Σ weight·z and Σ precision·z², with z the features less their domain's centre. */
  const moments = (group: readonly WeighedDocument[], power: number): [Float64Array, Float64Array] => {
    const [sums, squares] = [zeros(), zeros()];
    for (const { labels, precision, features } of group) {
      const [values, weight] = [features(), precision ** power];
      const centre = centres.get(labels.domain) ?? zeros();
      for (let at = 0; at < dimension; at++) {
        const offset = values[at] - centre[at];
        sums[at] += weight * offset;
        squares[at] += precision * offset * offset;
      }
    }
    return [sums, squares];
  };
  const massOf = (group: readonly WeighedDocument[]): number => sum(group.map(({ precision }) => precision));
  for (const own of groupBy(documents, ({ labels }) => labels.domain ?? '').values()) {
    const mass = massOf(own);
    centres.set(
      own[0].labels.domain,
      moments(own, 1)[0].map((total) => total / mass),
    );
  }

  const [variance, scatter] = [zeros(), zeros()];
  const speakers = groupBy(documents, ({ labels }) => speakerKey(labels));
  for (const own of speakers.values()) {
    const [[sums, squares], mass] = [moments(own, 1), massOf(own)];
    for (let at = 0; at < dimension; at++) {
      variance[at] += squares[at] / documents.length;
      scatter[at] += squares[at] - sums[at] ** 2 / mass;
    }
  }

  // A conversation of m speakers counts m − 1 times, with the mean product over its pairs.
  const products = zeros();
  let partners = 0;
  for (const sides of groupBy(documents, ({ labels }) => labels.conversation).values()) {
    const members = [...new Map(sides.map((side) => [speakerKey(side.labels), side])).values()];
    if (members.length < 2) continue;
    const [sums, squares] = moments(members, 0.5);
    for (let at = 0; at < dimension; at++) products[at] += (sums[at] ** 2 - squares[at]) / members.length;
    partners += members.length - 1;
  }

  const freedom = documents.length - speakers.size;
  return {
    variance,
    speakerShare: {
      values: variance.map((total, at) => (total && freedom ? 1 - scatter[at] / freedom / total : 0)),
      samplingVariance: (2 * speakers.size) / (freedom * documents.length),
    },
    partnerCorrelation: {
      values: variance.map((total, at) => (total && partners ? products[at] / partners / total : 0)),
      samplingVariance: 1 / partners,
    },
  };
}

/**
 * Empirical Bayes: draws each estimate towards its view's trend over the logarithm of the frequency rank, as far as
 * sampling explains the scatter around that trend. A small corpus is drawn further.
 */
export function shrinkToTrend(
  { values, samplingVariance }: Estimates,
  viewOf: readonly number[],
): Float64Array {
  const shrunk = new Float64Array(values.length);
  for (const columns of groupBy(range(values.length), (column) => viewOf[column]).values()) {
    const logRanks = columns.map((_, rank) => Math.log(rank + 2));
    const middle = mean(logRanks);
    const xs = logRanks.map((x) => x - middle);
    const ys = columns.map((column) => values[column]);
    const slope = sum(xs.map((x, rank) => x * ys[rank])) / (sum(xs.map((x) => x * x)) || 1);
    const level = mean(ys);
    const residuals = ys.map((y, rank) => y - level - slope * xs[rank]);
    const pull = Math.min(samplingVariance / mean(residuals.map((residual) => residual ** 2)), 1);
    columns.forEach((column, rank) => (shrunk[column] = ys[rank] - pull * residuals[rank]));
  }
  return shrunk;
}

export interface WeightSettings {
  speakerPower: number;
  conversationDiscount: number;
  /** Added to the variance within a speaker. */
  noiseFloor: number;
}

/** shareᵖ × exp(−d·r) / √within, where share is the speaker's part of the variance and r the partners' correlation. */
export function featureWeights(
  { variance, speakerShare, partnerCorrelation }: FeatureStatistics,
  viewOf: readonly number[],
  { speakerPower, conversationDiscount, noiseFloor }: WeightSettings,
): Float32Array {
  const [shares, correlations] = [speakerShare, partnerCorrelation].map((estimates) =>
    shrinkToTrend(estimates, viewOf).map((value) => Math.max(value, 0)),
  );
  // Where no feature is seen to follow the speaker, none is preferred.
  const power = shares.some(Boolean) ? speakerPower : 0;
  return Float32Array.from(variance, (total, at) => {
    const within = total * Math.max(1 - speakerShare.values[at], LEAST_WITHIN_SHARE);
    return (
      within &&
      (shares[at] ** power * Math.exp(-conversationDiscount * correlations[at])) /
        Math.sqrt(within + noiseFloor)
    );
  });
}

/** 1 / noise for each text, where `share` of the noise follows the text's brevity. */
export function precisionsOf(brevities: readonly number[], share: number): number[] {
  const usual = mean(brevities);
  return brevities.map((brevity) => (share > 0 ? 1 / (1 - share + (share * brevity) / usual) : 1));
}
