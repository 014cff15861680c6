// Makes a scorer from its stored form, whether it is built in or comes from a plugin.
import { InputError } from '@parlance/core';
import type { Scorer, StoredPart } from '../parts.js';
import { PLUGIN, type PluginOptions, findStoredPart } from '../plugins/find.js';
import { loadBayesScorer } from './bayes.js';
import { loadCompressionScorer } from './compression.js';
import { cosineScorer, distanceScorer } from './geometric.js';
import { loadMlpScorer } from './mlp.js';
import { loadRatesScorer } from './rates.js';
import { loadTwoCovarianceScorer } from './two-covariance.js';

export interface StoredScorer {
  /** `dimension` is the length of the vectors to be scored. */
  load(stored: StoredPart, dimension: number): Scorer | Promise<Scorer>;
}

/** `isPlain`: it has no settings and no weights, so it needs no fitting. */
const SCORERS = new Map<string, StoredScorer & { isPlain?: true }>([
  ['cosine', { load: () => cosineScorer, isPlain: true }],
  ['distance', { load: () => distanceScorer, isPlain: true }],
  ['bayes', { load: loadBayesScorer }],
  ['two-covariance', { load: loadTwoCovarianceScorer }],
  ['rates', { load: loadRatesScorer }],
  ['compression', { load: loadCompressionScorer }],
  ['mlp', { load: loadMlpScorer }],
]);

export function isPlainScorer(kind: string): boolean {
  return SCORERS.get(kind)?.isPlain === true;
}

/** `dimension` is the length of the vectors to be scored. */
export async function loadScorer(
  stored: StoredPart,
  dimension: number,
  options: PluginOptions = {},
): Promise<Scorer> {
  if (stored.kind === PLUGIN) {
    const { part, own } = await findStoredPart<StoredScorer>(stored, 'scorers', options);
    return part.load(own, dimension);
  }
  const scorer = SCORERS.get(stored.kind);
  if (!scorer) throw new InputError(`this release has no scorer "${stored.kind}". Upgrade Parlance.`);
  return scorer.load(stored, dimension);
}
